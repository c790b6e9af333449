// hlslc -P -Fi - -fno-caret-diagnostics
// hlslc -P -Fi - -fno-caret-diagnostics -WX
// hlslc -P -Fi - -fno-caret-diagnostics -WX -Wno-error=macro-redefined
// hlslc -P -Fi - -fno-caret-diagnostics -WX -Wno-macro-redefined | nothing
// hlslc -P -Fi - -fno-caret-diagnostics -WX -no-warnings | nothing
#define A 1
#pragma dxc diagnostic push
#pragma dxc diagnostic ignored "-Wmacro-redefined"
#define A 2
#pragma dxc diagnostic pop
#define A 3
