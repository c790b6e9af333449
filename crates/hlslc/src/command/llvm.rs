//! The subcommands that stand in for LLVM's tools. Each turns LLVM's options into the compiler's own flags.

use hlslc_bitcode::container::Container;
use hlslc_spirv::IdStyle;

use crate::compile::compile_file;
use crate::{Outcome, SUCCESS, files};

const OPT_HELP: &str = "\
Runs passes on LLVM IR text, and prints the result.

usage: hlslc opt [-S] [-PASS]... [-passes=A,B] [-O3] [-mtriple=TRIPLE] [-print-after-all] [-o FILE] [FILE.ll]

passes:
";

const LLC_HELP: &str = "\
Compiles LLVM IR text for the target that its triple names.

usage: hlslc llc [-mtriple=TRIPLE] [--filetype=asm|obj] [-O0] [--stop-after=PASS] [-print-after-all] [-o FILE] [FILE.ll]

--stop-after prints the IR after `optimize` or a `dxil-` pass. After `dxil-write-bitcode` it writes bitcode alone.
";

const DIS_HELP: &str = "\
Prints a DXIL container, DXIL bitcode or a SPIR-V module, from any compiler.

usage: hlslc dis [-o FILE] [FILE]
";

/// Options that take a value, after `=` or as the next word.
const VALUED: &[&str] = &["o", "mtriple", "passes", "p", "filetype", "stop-after", "mcpu", "spirv-ext"];

/// LLVM's analyses and checks. What they do is always done here.
const IMPLIED: &[&str] = &[
    "S",
    "verify",
    "verify-each",
    "disable-verify",
    "verify-machineinstrs",
    "dxil-resource-type",
    "dxil-resource-binding",
    "dxil-resources",
    "dxil-metadata-analysis",
    "mcpu",
    "spirv-ext",
];

/// LLVM's names for passes, and ours. Reading the text does the work of those that have none.
const LLVM_PASSES: &[(&str, Option<&str>)] = &[
    ("scalarizer", Some("dxil-scalarize")),
    ("mem2reg", Some("promote")),
    ("sroa", Some("promote")),
    ("dce", Some("dead-code")),
    ("dxil-legalize", None),
    ("dxil-cbuffer-access", None),
    ("dxil-forward-handle-accesses", None),
];

/// A command line in LLVM's style: one dash or two, and standard input and output unless files are named.
struct CommandLine<'a> {
    input: &'a str,
    output: &'a str,
    options: Vec<(&'a str, &'a str)>,
}

impl<'a> CommandLine<'a> {
    fn parse(words: &'a [String]) -> Result<Self, String> {
        let (mut input, mut output, mut options) = (None, "-", Vec::new());
        let mut words = words.iter().map(String::as_str);
        while let Some(word) = words.next() {
            let Some(option) = word.strip_prefix('-').filter(|rest| !rest.is_empty()) else {
                input
                    .replace(word)
                    .map_or(Ok(()), |other| Err(format!("error: both `{other}` and `{word}` look like the input")))?;
                continue;
            };
            let option = option.strip_prefix('-').unwrap_or(option);
            let (name, value) = match option.split_once('=') {
                None if VALUED.contains(&option) => {
                    (option, words.next().ok_or(format!("error: `{word}` needs a value"))?)
                }
                split => split.unwrap_or((option, "")),
            };
            if name == "o" { output = value } else { options.push((name, value)) }
        }
        options.retain(|(name, _)| !IMPLIED.contains(name));
        Ok(CommandLine { input: input.unwrap_or("-"), output, options })
    }

    fn wants_help(&self) -> bool {
        self.options.iter().any(|(name, _)| matches!(*name, "help" | "h"))
    }

    fn compile(&self, flags: Vec<String>) -> Result<Vec<u8>, String> {
        let words: Vec<_> = flags.into_iter().chain(["-read-llvm", self.input].map(String::from)).collect();
        Ok(compile_file(&words)?.object)
    }

    fn write(&self, bytes: impl AsRef<[u8]>) -> Outcome {
        files::write(self.output, bytes.as_ref()).map(|()| SUCCESS)
    }
}

pub fn opt(words: &[String]) -> Outcome {
    let line = CommandLine::parse(words)?;
    if line.wants_help() {
        let shared = hlslc_opt::PASSES.iter().map(|pass| (pass.name, pass.summary));
        let passes = shared.chain(hlslc_dxil::PASSES.iter().map(|pass| (pass.name, pass.summary)));
        return line
            .write(passes.fold(OPT_HELP.to_owned(), |help, (name, summary)| format!("{help}  {name:26}{summary}\n")));
    }
    let (mut flags, mut passes, mut is_silent) = (vec!["-emit-llvm".to_owned()], Vec::new(), false);
    for &(name, value) in &line.options {
        match name {
            "mtriple" => flags.push(format!("-mtriple={value}")),
            "print-after-all" => flags.push(format!("-{name}")),
            "disable-output" => is_silent = true,
            // A pipeline such as `function(a,b),c` is its passes, in order.
            "passes" | "p" => {
                passes.extend(value.split([',', '(', ')']).filter(|name| !matches!(*name, "" | "function" | "module")))
            }
            "O0" => {}
            "O1" | "O2" | "O3" => passes.push("optimize"),
            _ => passes.push(name),
        }
    }
    let our_name = |name| LLVM_PASSES.iter().find(|row| row.0 == name).map_or(Some(name), |row| row.1);
    let passes = passes.into_iter().filter(|name| !IMPLIED.contains(name)).filter_map(our_name);
    flags.extend(passes.map(|name| format!("-passes={name}")));
    let text = line.compile(flags)?;
    if is_silent { Ok(SUCCESS) } else { line.write(text) }
}

pub fn llc(words: &[String]) -> Outcome {
    let line = CommandLine::parse(words)?;
    if line.wants_help() {
        return line.write(LLC_HELP);
    }
    let (mut flags, mut file_type, mut last_pass) = (Vec::new(), "asm", None);
    for &option in &line.options {
        match option {
            ("mtriple", triple) => flags.push(format!("-mtriple={triple}")),
            (name @ ("O0" | "O1" | "O2" | "O3" | "print-after-all"), _) => flags.push(format!("-{name}")),
            ("O", level) => flags.push(format!("-O{level}")),
            ("filetype", kind @ ("asm" | "obj" | "null")) => file_type = kind,
            ("filetype", kind) => {
                return Err(format!("error: `{kind}` is not a file type; choose from asm, obj, null"));
            }
            ("stop-after", pass) => last_pass = Some(pass),
            (name, _) => return Err(format!("error: unknown option `-{name}`; see `hlslc llc --help`")),
        }
    }
    if let Some(last) = last_pass.filter(|&pass| pass != "dxil-write-bitcode") {
        let pipeline: Vec<_> =
            ["optimize"].into_iter().chain(hlslc_dxil::PASSES.iter().map(|pass| pass.name)).collect();
        let end = pipeline.iter().position(|&pass| pass == last);
        let end =
            end.ok_or_else(|| format!("error: cannot stop after `{last}`; choose from {}", pipeline.join(", ")))?;
        flags.extend(["-emit-llvm".into(), format!("-passes={}", pipeline[..=end].join(","))]);
        return line.write(line.compile(flags)?);
    }
    let object = line.compile(flags)?;
    let bitcode = Container::parse(&object).ok().and_then(|parts| parts.program(*b"DXIL")).map(|(_, code)| code);
    match (file_type, bitcode) {
        ("null", _) => Ok(SUCCESS),
        ("obj", Some(bitcode)) if last_pass.is_some() => line.write(bitcode),
        ("obj", _) => line.write(&object),
        (_, Some(_)) => line.write(hlslc::disassemble(&object).map_err(|error| error.to_string())?),
        (_, None) => {
            line.write(hlslc_spirv::disassemble(&object, IdStyle::Numeric).map_err(|error| format!("error: {error}"))?)
        }
    }
}

pub fn dis(words: &[String]) -> Outcome {
    let line = CommandLine::parse(words)?;
    match line.options.first() {
        _ if line.wants_help() => line.write(DIS_HELP),
        Some((name, _)) => Err(format!("error: unknown option `-{name}`; see `hlslc dis --help`")),
        None => line.write(hlslc::disassemble(&files::read(line.input)?).map_err(|error| error.to_string())?),
    }
}
