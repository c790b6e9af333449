//! Links the released command for a short life on Linux, where loading it is a quarter of a typical compilation.
//!
//! Any linker or flags of the user's own, as for profiling, give an ordinary program.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs, io};

/// From `.ci/hot-functions`: groups of mangled names, without their hashes.
const HOT_FUNCTIONS: &str = include_str!("hot-functions.txt");

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=link");
    let variable = |name: &str| env::var(name).unwrap_or_default();
    let is_native = ["HOST", "TARGET"].iter().all(|name| variable(name) == "x86_64-unknown-linux-gnu");
    let is_custom = !(variable("RUSTC_LINKER") + &variable("CARGO_ENCODED_RUSTFLAGS")).is_empty();
    if variable("PROFILE") == "release"
        && is_native
        && !is_custom
        && has_static_libc()
        && let Some(lld) = bundled_lld(&variable("RUSTC"))
    {
        let folder = PathBuf::from(variable("OUT_DIR"));
        pass(&format!("-B{}", lld.display()));
        pass("-fuse-ld=lld");
        // The first has LLD 22 write the file in one piece, which is then cached in huge pages. With the second, code lies
        // in memory as it does in the file, so that those pages can be mapped whole.
        pass("-Wl,--mmap-output-file,--no-rosegment,--icf=all");
        link_statically(&folder)?;
        arrange_sections(&folder)?;
    }
    Ok(())
}

fn pass(argument: &str) {
    println!("cargo::rustc-link-arg-bins={argument}");
}

fn has_static_libc() -> bool {
    let found = Command::new("cc").arg("-print-file-name=libc.a").output();
    found.is_ok_and(|found| found.stdout.starts_with(b"/"))
}

/// The folder of the toolchain's own LLD. GNU ld takes many minutes over the list of functions.
fn bundled_lld(rustc: &str) -> Option<PathBuf> {
    let libraries = Command::new(rustc).args(["--print", "target-libdir"]).output().ok()?.stdout;
    Some(Path::new(str::from_utf8(&libraries).ok()?.trim_end()).join("../bin/gcc-ld")).filter(|folder| folder.is_dir())
}

/// `crt-static` would rule out the workspace's shared library. So the shared libraries that rustc names are hidden
/// behind linker scripts that name the static ones.
fn link_statically(folder: &Path) -> io::Result<()> {
    for library in ["c", "dl", "m", "pthread", "rt", "util"] {
        fs::write(folder.join(format!("lib{library}.so")), format!("GROUP(-l:lib{library}.a -lgcc_eh -lgcc)"))?;
    }
    fs::write(folder.join("libgcc_s.so"), "INPUT(-lgcc_eh)")?;
    pass(&format!("-L{}", folder.display()));
    pass("-static");
    pass("-no-pie");
    // Nothing is relocated, and one writable segment loads sooner than two.
    pass("-Wl,-z,norelro");
    // The `process` crate stands in for these.
    pass("-Wl,--wrap=_dl_get_origin,--wrap=bcmp");
    Ok(())
}

/// Each page of code that a run maps costs half a microsecond, so the functions that run come first. The tables for
/// unwinding are a seventh of the file, and the command ends at a panic without them.
fn arrange_sections(folder: &Path) -> io::Result<()> {
    let sections = |group: &str| group.lines().map(|name| format!(" .text.*{name}17h*\n")).collect::<String>();
    let groups = HOT_FUNCTIONS.split("\n\n").filter(|group| !group.trim().is_empty());
    let hot: String = groups.map(|group| format!("*({})\n", sections(group))).collect();
    // The standard library comes with names in another mangling, which start with `_R`.
    let libraries = "*(.text .text.main .text.__wrap_* .iplt) *libc.a:*(.text.*) *(.text._R* .text.unlikely._R*)";
    let discarded = "/DISCARD/ : { *(.eh_frame .gcc_except_table*) }";
    let script = folder.join("sections.ld");
    fs::write(&script, format!("SECTIONS {{ .text.hot : {{ {hot} {libraries} }} {discarded} }} INSERT BEFORE .text;"))?;
    pass(&format!("-T{}", script.display()));
    pass("-Wl,--no-eh-frame-hdr");
    Ok(())
}
