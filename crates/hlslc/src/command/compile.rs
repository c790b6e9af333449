//! One compilation, as `dxc` does it.

use std::fmt::Write;

use hlslc::{Batch, FileSystem, Includes, Options, Output};
use hlslc_flags::{Arguments, Flag};

use crate::{Outcome, SUCCESS, arguments, files, outputs};

pub fn run(words: &[String]) -> Outcome {
    let mut args = arguments::parse(words)?;
    // Before 2023 `dxc` wrote to the file that followed `-P`.
    if let Some(at) = words.iter().position(|word| word == "-P" || word == "/P")
        && args.inputs.len() == 2
        && let Some(output) = args.inputs.iter().position(|input| Some(input) == words.get(at + 1))
    {
        let output = args.inputs.remove(output);
        args.push(Flag::PreprocessFile, &[&output]);
    }
    if words.is_empty() {
        return Err(arguments::help());
    } else if args.has(Flag::Help) {
        files::write("-", arguments::help().as_bytes())?;
    } else if args.has(Flag::Version) {
        files::write("-", concat!("hlslc ", env!("CARGO_PKG_VERSION"), "\n").as_bytes())?;
    } else {
        files::print_error(&execute(args, &FileSystem::default(), None)?.messages);
    }
    Ok(SUCCESS)
}

/// Compiles the file that `words` name, with the flags among them, and prints the warnings.
pub fn compile_file(words: &[String]) -> Result<Output, String> {
    let mut args = arguments::parse(words)?;
    arguments::choose_color(&mut args);
    let output = compile(&args, &FileSystem::default(), None)?;
    files::print_error(&(warnings(&output) + &output.trace));
    Ok(output)
}

/// A command line that succeeded.
pub struct Done {
    /// For standard error.
    pub messages: String,
    /// Every file that it read or wrote.
    pub read: Vec<String>,
    pub written: Vec<String>,
}

/// Compiles, and writes the files that the flags name.
pub fn execute(mut args: Arguments, file_system: &FileSystem, batch: Option<&mut Batch>) -> Result<Done, String> {
    arguments::choose_color(&mut args);
    // Debug information that has no file to go to would be lost.
    if args.has(Flag::DebugInfo) && args.last_of(&[Flag::DebugFile, Flag::EmbedDebug, Flag::Spirv]).is_none() {
        args.push(Flag::EmbedDebug, &[]);
    }
    let args = &args;
    let result = if args.has(Flag::DumpBinary) { load_binary(args) } else { compile(args, file_system, batch) };
    let mut messages = result.as_ref().map_or_else(|errors| format!("{errors}\n"), warnings);
    if let Some(path) = args.value(Flag::ErrorFile) {
        files::write(path, std::mem::take(&mut messages).as_bytes())?;
    }
    let output = result?;
    let (input, includes) = (input(args)?, output.includes.clone());
    if args.has(Flag::ShowIncludes) {
        messages.extend(includes.iter().map(|path| format!("; Opening file [{path}]\n")));
    }
    messages += &output.trace;
    messages += &time_report(&output);
    let files = outputs::plan(args, input, output)?;
    files::write_all(&files)?;
    let attached = [Flag::SetPrivate, Flag::SetRootSignature, Flag::VerifyRootSignature].map(|flag| args.value(flag));
    let read = [input].into_iter().chain(attached.into_iter().flatten()).map(str::to_owned).chain(includes).collect();
    Ok(Done { messages, read, written: files.into_iter().map(|(path, _)| path).collect() })
}

fn input(args: &Arguments) -> Result<&str, String> {
    match args.inputs.as_slice() {
        [] => Err("error: no input file; see --help".into()),
        [inputs @ .., last] => match inputs.iter().find(|&other| other != last) {
            Some(other) => Err(format!("error: both `{other}` and `{last}` look like the input; give one file")),
            None => Ok(last),
        },
    }
}

fn load_binary(args: &Arguments) -> Result<Output, String> {
    let mut output = Output::default();
    output.object = files::read(input(args)?)?;
    Ok(output)
}

fn compile(args: &Arguments, mut file_system: &FileSystem, batch: Option<&mut Batch>) -> Result<Output, String> {
    let (name, source) = match input(args)? {
        "-" => ("<stdin>", files::read_text("-")?),
        path => (path, file_system.read(path).map_err(|error| format!("error: cannot read `{path}`: {error}"))?),
    };
    if source.as_str().starts_with("DXBC") {
        return Err(format!("error: `{name}` is a compiled shader; use -dumpbin to read it"));
    }
    let mut args = args.clone();
    if args.has(Flag::PrintDependencies) {
        args.push(Flag::Preprocess, &[]);
    }
    let options = Options::from_parsed(args);
    let result = match batch {
        Some(batch) => batch.compile(name, source, &options, file_system),
        None => hlslc::compile_with_includes(name, source, &options, file_system),
    };
    result.map_err(|error| error.to_string())
}

fn warnings(output: &Output) -> String {
    output.diagnostics.iter().map(|diagnostic| format!("{diagnostic}\n")).collect()
}

fn time_report(output: &Output) -> String {
    let total = output.timings.iter().map(|&(_, time)| time).sum();
    let mut text = String::new();
    for (name, time) in output.timings.iter().chain(output.timings.first().and(Some(&("total", total)))) {
        _ = writeln!(text, "{:9.3} ms {:5.1}%  {name}", time.as_secs_f64() * 1e3, time.div_duration_f64(total) * 100.0);
    }
    text
}
