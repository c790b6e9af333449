//! The `hlslc` command: `dxc`'s command line, and subcommands for what `dxc` lacks.

mod arguments;
mod build;
mod compile;
mod files;
mod llvm;
mod outputs;
mod reflect;
mod run;

use std::process::ExitCode;

#[cfg(target_os = "linux")]
#[global_allocator]
static HEAP: hlslc_heap::Heap = hlslc_heap::Heap;

/// An error is text for the user, which already starts with its place or with `error:`.
type Outcome = Result<ExitCode, String>;

fn main() -> ExitCode {
    dispatch().unwrap_or_else(|message| {
        files::print_error(&message);
        ExitCode::FAILURE
    })
}

fn dispatch() -> Outcome {
    let words: Result<Vec<_>, _> = std::env::args_os().skip(1).map(|word| word.into_string()).collect();
    let words = words.map_err(|word| format!("error: the argument {word:?} is not Unicode"))?;
    let words = arguments::expand_response_files(words)?;
    match words.first().map(String::as_str) {
        Some("build") => build::run(&words[1..]),
        Some("reflect") => reflect::run(&words[1..]),
        Some("opt") => llvm::opt(&words[1..]),
        Some("llc") => llvm::llc(&words[1..]),
        Some("dis") => llvm::dis(&words[1..]),
        Some("run") => run::run(&words[1..]),
        _ => compile::run(&words),
    }
}
