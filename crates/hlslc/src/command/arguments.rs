//! What the command adds to the flag table: response files, colour and `--help`.

use std::io::IsTerminal;

use hlslc_flags::{Arguments, Flag};

use crate::files;

const RESPONSE_FILE_LIMIT: usize = 256;

const USAGE: &str = "\
hlslc compiles HLSL or LLVM IR to DXIL or SPIR-V. It takes dxc's flags, after `-` or `/`.

Usage:
  hlslc -T PROFILE [FLAGS] FILE   compile; without an output file, print the disassembly
  hlslc @FILE                     read arguments from a file
  hlslc build CONFIG              compile many shaders and permutations
  hlslc reflect FILE              print bindings, layouts and signatures as JSON
  hlslc run PIPELINE SHADER       run a compute shader on the CPU
  hlslc dis FILE                  disassemble DXIL or SPIR-V
  hlslc opt, hlslc llc            run passes or a back end on LLVM IR

Examples:
  hlslc -T cs_6_6 -E main sort.hlsl -Fo sort.dxil
  hlslc -T ps_6_0 -spirv blur.hlsl -Fo blur.spv -MD
";

pub fn help() -> String {
    USAGE.to_owned() + &hlslc_flags::help()
}

/// Replaces each `@FILE` by the words in it.
pub fn expand_response_files(mut words: Vec<String>) -> Result<Vec<String>, String> {
    for _ in 0..RESPONSE_FILE_LIMIT {
        let Some(index) = words.iter().position(|word| word.starts_with('@')) else { return Ok(words) };
        let text = files::read_text(&words[index][1..])?;
        words.splice(index..=index, text.as_str().lines().flat_map(hlslc_flags::split_line));
    }
    Err(format!("error: more than {RESPONSE_FILE_LIMIT} response files; does one name itself?"))
}

pub fn parse(words: &[String]) -> Result<Arguments, String> {
    Arguments::parse(words).map_err(|message| format!("error: {message}"))
}

/// Asks for colour if a person will read the diagnostics and no flag has decided.
pub fn choose_color(args: &mut Arguments) {
    let is_decided = args.last_of(&[Flag::Color, Flag::NoColor, Flag::ErrorFile]).is_some();
    let is_set = |name| std::env::var_os(name).is_some_and(|value| !value.is_empty() && value != "dumb");
    if !is_decided && !is_set("NO_COLOR") && (is_set("TERM") || is_set("WT_SESSION")) && std::io::stderr().is_terminal()
    {
        args.push(Flag::Color, &[]);
    }
}
