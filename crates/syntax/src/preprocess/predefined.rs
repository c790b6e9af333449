//! The macros that exist before the first line: DXC's own, and those of `-D`.

use hlslc_source::Loc;

use super::Preprocessor;
use crate::Version;

/// A macro whose value depends on where it is used.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Builtin {
    Line,
    File,
    BaseFile,
    Counter,
    IncludeLevel,
    Pragma,
    HasInclude,
}

const BUILTINS: &[(&str, Builtin)] = &[
    ("__LINE__", Builtin::Line),
    ("__FILE__", Builtin::File),
    ("__BASE_FILE__", Builtin::BaseFile),
    ("__COUNTER__", Builtin::Counter),
    ("__INCLUDE_LEVEL__", Builtin::IncludeLevel),
    ("_Pragma", Builtin::Pragma),
    ("__has_include", Builtin::HasInclude),
];

/// Shaders test these to recognise DXC. The date is fixed so that equal input gives equal bytes.
const CONSTANTS: &str = "\
#define __hlslc__ 1
#define __hlsl_dx_compiler 1
#define __DXC_VERSION_MAJOR 1
#define __DXC_VERSION_MINOR 9
#define __DXC_VERSION_RELEASE 2607
#define __DXC_VERSION_COMMITS 0
#define __llvm__ 1
#define __clang__ 1
#define __clang_major__ 3
#define __clang_minor__ 7
#define __clang_patchlevel__ 0
#define __GNUC__ 4
#define __GNUC_MINOR__ 2
#define __GNUC_PATCHLEVEL__ 1
#define __DATE__ \"Jan  1 1970\"
#define __TIME__ \"00:00:00\"
#define __has_feature(x) 0
#define __has_extension(x) 0
#define __has_builtin(x) 0
#define __has_attribute(x) 0
#define __has_cpp_attribute(x) 0
#define __has_warning(x) 0
#define __SHADER_STAGE_PIXEL 0
#define __SHADER_STAGE_VERTEX 1
#define __SHADER_STAGE_GEOMETRY 2
#define __SHADER_STAGE_HULL 3
#define __SHADER_STAGE_DOMAIN 4
#define __SHADER_STAGE_COMPUTE 5
#define __SHADER_STAGE_LIBRARY 6
#define __SHADER_STAGE_MESH 13
#define __SHADER_STAGE_AMPLIFICATION 14
#define __SHADER_TARGET_MAJOR 6
";

/// A known feature expands to two arguments, and so pushes a 1 into the place of the 0.
const VULKAN_FEATURES: &str = "\
#undef __has_feature
#define __has_feature(x) __hlslc_probe(__hlslc_feature_##x, 0, 0)
#define __hlslc_probe(...) __hlslc_second(__VA_ARGS__)
#define __hlslc_second(first, second, ...) second
#define __hlslc_feature_hlsl_vk_buffer_pointer 0, 1
";

impl Preprocessor<'_> {
    pub(super) fn predefine(&mut self) {
        for &(name, builtin) in BUILTINS {
            self.macros.add_builtin(self.names.intern(name), builtin);
        }
        let options = self.options;
        let year = match options.version {
            Version::V2016 => 2016,
            Version::V2017 => 2017,
            Version::V2018 => 2018,
            Version::V2021 => 2021,
            Version::V202x => 2029,
        };
        let values = [
            ("__HLSL_VERSION", Some(year)),
            ("__SHADER_TARGET_STAGE", Some(options.stage.into())),
            ("__SHADER_TARGET_MINOR", Some(options.model.into())),
            ("__HLSL_ENABLE_16_BIT", options.native_16bit.then_some(1)),
            ("__spirv__", options.spirv.and(Some(1))),
            ("__SPIRV_MAJOR_VERSION__", options.spirv.and(Some(1))),
            ("__SPIRV_MINOR_VERSION__", options.spirv.map(u16::from)),
        ];
        self.run_text("<built-in>", CONSTANTS);
        if options.spirv.is_some() {
            self.run_text("<built-in>", VULKAN_FEATURES);
        }
        // Each is a file of its own, so that it has the same place in every compilation that defines it alike.
        for (name, value) in values {
            if let Some(value) = value {
                self.run_text("<built-in>", &format!("#define {name} {value}"));
            }
        }
        for define in &options.defines {
            let define = define.lines().next().unwrap_or(define);
            let (name, value) = define.split_once('=').unwrap_or((define, "1"));
            self.run_text("<command line>", &format!("#define {name} {value}"));
        }
    }

    fn run_text(&mut self, name: &str, text: &str) {
        if let Some(file) = self.add_file(name.to_owned(), text.into(), Loc::NONE) {
            self.run_file(file);
        }
    }
}
