//! `hlslc reflect`: a shader's interface as JSON.

use hlslc_flags::Flag;

use crate::{Outcome, SUCCESS, arguments, compile, files};

const USAGE: &str = "\
Usage: hlslc reflect FILE                      a DXIL container or SPIR-V module, from any compiler
       hlslc reflect -T PROFILE [FLAGS] FILE   a source file, which is compiled first
";

pub fn run(words: &[String]) -> Outcome {
    let args = arguments::parse(words)?;
    let object = match args.inputs.as_slice() {
        _ if args.has(Flag::Help) => return files::write("-", USAGE.as_bytes()).and(Ok(SUCCESS)),
        [path] if args.has(Flag::Profile) || path.to_lowercase().ends_with(".ll") => {
            let output = compile::compile_file(words)?;
            output.reflection.unwrap_or(output.object)
        }
        [path] => files::read(path)?,
        _ => return Err(USAGE.into()),
    };
    let failure = |reason: String| format!("error: cannot reflect `{}`: {reason}", args.inputs[0]);
    let shader = hlslc_reflect::reflect(&object).map_err(failure)?;
    let json = serde_json::to_string_pretty(&shader).map_err(|error| failure(error.to_string()))?;
    files::write(args.value(Flag::Object).unwrap_or("-"), (json + "\n").as_bytes())?;
    Ok(SUCCESS)
}
