//! The `hlslc` command: `dxc`'s command line, and subcommands for what `dxc` lacks.

#![cfg_attr(all(target_os = "linux", target_env = "gnu", not(test)), no_main)]

mod arguments;
mod build;
mod compile;
mod files;
mod llvm;
mod outputs;
mod reflect;
mod run;

const SUCCESS: u8 = 0;
const FAILURE: u8 = 1;
const INTERNAL_ERROR: i32 = 101;

/// The exit status, or text for the user that already starts with its place or with `error:`.
type Outcome = Result<u8, String>;

cfg_select! {
    all(target_os = "linux", target_env = "gnu", not(test)) => {
        #[global_allocator]
        static HEAP: hlslc_process::Heap = hlslc_process::Heap;

        hlslc_process::main!(status);
    }
    _ => {
        fn main() -> std::process::ExitCode {
            status().into()
        }
    }
}

fn status() -> u8 {
    // The released command cannot unwind.
    let describe_panic = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        files::print_error(&format!("error: internal compiler error\n{}", build::CURRENT_JOB.take()));
        describe_panic(panic);
        std::process::exit(INTERNAL_ERROR);
    }));
    dispatch().unwrap_or_else(|message| {
        files::print_error(&message);
        FAILURE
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
