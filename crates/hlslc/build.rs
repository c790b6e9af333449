//! Shortens the command's start on Linux, where a page fault costs as much as checking a function.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    let is_static = std::env::var("CARGO_CFG_TARGET_FEATURE").is_ok_and(|features| features.contains("crt-static"));
    if !is_static && std::env::var("TARGET").is_ok_and(|target| target.ends_with("-linux-gnu")) {
        // At a fixed address its tables need no relocation.
        println!("cargo::rustc-link-arg-bins=-no-pie");
        // With the unwinder inside, libc is the only library to load.
        println!("cargo::rustc-link-arg-bins=-Wl,--push-state,-Bstatic,--whole-archive,-lgcc_eh,--pop-state");
    }
}
