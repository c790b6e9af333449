//! One compilation, as `dxc` does it.

use std::process::ExitCode;

use hlslc::{Options, Output};
use hlslc_flags::{Arguments, Flag};

use crate::{Outcome, files};

/// Compiles the file that `words` name, with the flags among them, and prints the warnings.
pub fn compile_file(words: &[String]) -> Result<Output, String> {
    let args = Arguments::parse(words).map_err(|message| format!("error: {message}"))?;
    let input = args.inputs.last().ok_or("error: no input file; see --help")?;
    let options = Options::from_args(words).map_err(|error| error.to_string())?;
    let output = hlslc::compile_file(input, &options).map_err(|error| error.to_string())?;
    output.diagnostics.iter().for_each(|diagnostic| files::print_error(&diagnostic.to_string()));
    files::print_error(&output.trace);
    Ok(output)
}

pub fn run(words: &[String]) -> Outcome {
    let args = Arguments::parse(words).map_err(|message| format!("error: {message}"))?;
    if args.has(Flag::Help) {
        return files::write("-", hlslc_flags::help().as_bytes()).map(|()| ExitCode::SUCCESS);
    }
    let output = compile_file(words)?;
    match args.value(Flag::Object) {
        Some(path) => files::write(path, &output.object)?,
        None if args.has(Flag::EmitLlvm) || args.has(Flag::Preprocess) => files::write("-", &output.object)?,
        None => files::write("-", hlslc::disassemble(&output.object).map_err(|error| error.to_string())?.as_bytes())?,
    }
    Ok(ExitCode::SUCCESS)
}
