//! `hlslc run`: a compute shader on the CPU.

use std::io::IsTerminal;

use hlslc_interp::pipeline::Pipeline;
use hlslc_interp::{ErrorKind, Options, Shader};
use hlslc_source::{Diagnostic, Loc, SourceMap, Style};

use crate::{Outcome, SUCCESS, compile, files};

const USAGE: &str = "\
usage: hlslc run [OPTIONS] PIPELINE.yaml SHADER [COMPILER FLAGS]

Runs a compute shader, in HLSL, LLVM IR or DXIL, and checks the pipeline's results.

  --dump            print the writable buffers afterwards
  --strict          fail if the sanitiser warns
  --wave-size N     lanes in a wave: 4, 8, 16, 32, 64 or 128
  --step-limit N    instructions to allow, summed over all threads

Exit status: 0 if all is well, 1 for a wrong result, 77 for what is not supported, 2 for any other error.
";

const EXIT_MISMATCH: u8 = 1;
const EXIT_ERROR: u8 = 2;
const EXIT_UNSUPPORTED: u8 = 77;

#[derive(Default)]
struct Request {
    dump: bool,
    strict: bool,
    options: Options,
    pipeline: Option<String>,
    /// The shader, and any flags for compiling it.
    shader: Vec<String>,
}

/// What to print, and the exit status.
struct Failure(String, u8);

impl From<String> for Failure {
    fn from(message: String) -> Failure {
        Failure(message, EXIT_ERROR)
    }
}

pub fn run(words: &[String]) -> Outcome {
    if words.iter().any(|word| word == "--help") {
        return files::write("-", USAGE.as_bytes()).map(|()| SUCCESS);
    }
    let status = parse(words).map_err(Failure::from).and_then(execute).unwrap_or_else(|Failure(message, status)| {
        files::print_error(&message);
        status
    });
    Ok(status)
}

fn parse(words: &[String]) -> Result<Request, String> {
    fn number<T: std::str::FromStr>(option: &str, word: Option<&str>) -> Result<T, String> {
        word.and_then(|word| word.parse().ok()).ok_or_else(|| format!("error: `{option}` needs a number"))
    }
    let mut request = Request::default();
    let mut words = words.iter().map(String::as_str);
    while let Some(word) = words.next() {
        let (name, attached) = word.split_once('=').map_or((word, None), |(name, value)| (name, Some(value)));
        match name {
            "--dump" => request.dump = true,
            "--strict" => request.strict = true,
            "--wave-size" => request.options.wave_size = Some(number(name, attached.or_else(|| words.next()))?),
            "--step-limit" => request.options.step_limit = number(name, attached.or_else(|| words.next()))?,
            _ if request.pipeline.is_some() => request.shader.push(word.into()),
            _ if word.starts_with('-') => return Err(format!("error: unknown option `{word}`\n{USAGE}")),
            _ => request.pipeline = Some(word.into()),
        }
    }
    Ok(request)
}

fn execute(request: Request) -> Result<u8, Failure> {
    let Some(path) = request.pipeline.filter(|_| !request.shader.is_empty()) else {
        return Err(format!("error: a pipeline and a shader are needed\n{USAGE}").into());
    };
    let no_sources = SourceMap::default();
    let in_pipeline = |error: hlslc_interp::Error| {
        failure(hlslc_interp::Error { message: format!("in `{path}`: {}", error.message), ..error }, &no_sources)
    };
    let text = files::read(&path)?;
    let mut pipeline =
        Pipeline::parse(String::from_utf8_lossy(&text).trim_start_matches('\u{FEFF}')).map_err(in_pipeline)?;
    if !request.dump && !request.strict && !pipeline.has_results() {
        return Err(format!("error: `{path}` has no `Results` to check; use `--dump` or `--strict`").into());
    }
    let object = object(&request.shader, pipeline.entry())?;
    let shader = Shader::load(&object, pipeline.entry()).map_err(|error| failure(error, &no_sources))?;
    let warnings = pipeline.run(&shader, &request.options).map_err(|error| failure(error, &shader.sources))?;

    warnings.iter().for_each(|warning| files::print_error(&render(warning, &shader.sources)));
    if !warnings.is_empty() && shader.sources.files().next().is_none() {
        let note = Diagnostic::note(Loc::NONE, "compile with `-Zi -Qembed_debug` to see source lines");
        files::print_error(&render(&note, &no_sources));
    }
    if request.dump {
        files::write("-", pipeline.dump().as_bytes())?;
    }
    let mismatches = pipeline.mismatches().map_err(in_pipeline)?;
    mismatches.iter().for_each(|mismatch| files::print_error(mismatch));
    Ok(if !mismatches.is_empty() || (request.strict && !warnings.is_empty()) { EXIT_MISMATCH } else { 0 })
}

/// The shader's DXIL: the file itself, or what it compiles to. The user's flags override those given here.
fn object(words: &[String], entry: &str) -> Result<Vec<u8>, String> {
    if let [path] = words {
        let bytes = files::read(path)?;
        if bytes.starts_with(b"DXBC") || bytes.starts_with(b"BC\xC0\xDE") {
            return Ok(bytes);
        }
    }
    let for_hlsl = ["-T", "cs_6_8", "-E", entry, "-Zi", "-Qembed_debug"].map(String::from);
    let defaults = if words.iter().any(|word| word.ends_with(".ll")) { &[] } else { &for_hlsl[..] };
    Ok(compile::compile_file(&[defaults, words].concat())?.object)
}

fn failure(error: hlslc_interp::Error, sources: &SourceMap) -> Failure {
    let mut diagnostic = Diagnostic::error(error.loc, error.message);
    diagnostic.help =
        (error.kind == ErrorKind::StepLimit).then(|| "if it only needs longer, raise `--step-limit`".into());
    Failure(
        render(&diagnostic, sources),
        if error.kind == ErrorKind::Unsupported { EXIT_UNSUPPORTED } else { EXIT_ERROR },
    )
}

fn render(diagnostic: &Diagnostic, sources: &SourceMap) -> String {
    let color = std::io::stderr().is_terminal() && std::env::var_os("NO_COLOR").is_none();
    hlslc_source::render(diagnostic, sources, Style { color, hide_flag: true, ..Style::default() })
}
