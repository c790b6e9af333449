//! The files that a command line asks for, and what goes in each.

use std::fmt::Write;
use std::path::Path;

use hlslc::Output;
use hlslc_bitcode::container::Container;
use hlslc_flags::{Arguments, Flag};

use crate::files;

/// Paths and contents.
type Files = Vec<(String, Vec<u8>)>;

pub fn plan(args: &Arguments, input: &str, mut output: Output) -> Result<Files, String> {
    let beside_input = |extension| Path::new(input).with_extension(extension).to_string_lossy().into_owned();
    let includes = std::mem::take(&mut output.includes);
    let mut files = if args.has(Flag::PrintDependencies) {
        Files::new()
    } else if args.has(Flag::Preprocess) {
        let default = || if input == "-" { input.into() } else { beside_input("i") };
        vec![(args.value(Flag::PreprocessFile).map_or_else(default, str::to_owned), output.object)]
    } else {
        compiled(args, output)?
    };

    let default_depfile = match args.last_of(&[Flag::PrintDependencies, Flag::WriteDependencies]) {
        Some(Flag::WriteDependencies) => Some(beside_input("d")),
        other => other.map(|_| "-".to_owned()),
    };
    if let Some(path) = args.value(Flag::DependencyFile).map(str::to_owned).or(default_depfile) {
        files.push((path, args.make_rule(input, &includes).into_bytes()));
    }
    if !args.has(Flag::DumpBinary) && input != "-" && files.iter().any(|(path, _)| path == input) {
        return Err(format!("error: `{input}` is both the input and an output"));
    }
    Ok(files)
}

fn compiled(args: &Arguments, mut output: Output) -> Result<Files, String> {
    let mut files = Files::new();
    let mut add = |flag: Flag, what: &str, content: Option<&[u8]>| {
        let Some(path) = args.value(flag) else { return Ok(()) };
        let content =
            content.ok_or_else(|| format!("error: `-{}` was given, but the shader has no {what}", flag.name()))?;
        files.push((path.to_owned(), content.to_vec()));
        Ok::<_, String>(())
    };
    add(
        Flag::GetPrivate,
        "private data",
        Container::parse(&output.object).ok().and_then(|whole| whole.part(*b"PRIV")),
    )?;
    add(Flag::ReflectionFile, "reflection data", output.reflection.as_deref())?;
    add(Flag::HashFile, "hash", output.hash.as_ref().map(|hash| &hash[..]))?;
    // Builds pass `-Frs` for every shader, with a root signature or not.
    if output.root_signature.is_some() {
        add(Flag::RootSignatureFile, "root signature", output.root_signature.as_deref())?;
    }
    if let Some(path) = args.value(Flag::DebugFile) {
        let pdb = output.pdb.take().ok_or("error: `-Fd` needs debug information; add `-Zi` or `-Zs`")?;
        files.push((
            if path.ends_with(['/', '\\']) { format!("{path}{}", pdb.name) } else { path.to_owned() },
            pdb.bytes,
        ));
    }

    let object = edit_container(args, output.object)?;
    if let Some(path) = args.value(Flag::Header) {
        let default = format!("g_{}", args.value(Flag::Entry).unwrap_or("main"));
        files.push((path.to_owned(), c_header(args.value(Flag::HeaderVariable).unwrap_or(&default), &object)?.into()));
    }
    let has_destination = args
        .last_of(&[Flag::Object, Flag::Header, Flag::DebugFile, Flag::GetPrivate, Flag::VerifyRootSignature])
        .is_some();
    if let Some(path) = args.value(Flag::Listing).or((!has_destination).then_some("-")) {
        let text =
            if args.has(Flag::EmitLlvm) { Ok(object.clone()) } else { hlslc::disassemble(&object).map(Vec::from) };
        files.push((path.to_owned(), text.map_err(|error| error.to_string())?));
    }
    files.extend(args.value(Flag::Object).map(|path| (path.to_owned(), object)));
    Ok(files)
}

fn edit_container(args: &Arguments, mut object: Vec<u8>) -> Result<Vec<u8>, String> {
    // A compilation has done its own stripping.
    if let Some(mut container) = Container::parse(&object).ok().filter(|_| args.has(Flag::DumpBinary)) {
        container.parts.retain(|&(tag, _)| !args.strips(tag));
        object = container.to_bytes();
    }
    for (flag, tag) in
        [(Flag::VerifyRootSignature, *b"RTS0"), (Flag::SetRootSignature, *b"RTS0"), (Flag::SetPrivate, *b"PRIV")]
    {
        let Some(path) = args.value(flag) else { continue };
        let edited = hlslc_reflect::attach_part(&object, tag, &files::read(path)?);
        let edited = edited.map_err(|reason| format!("error: `-{} {path}`: {reason}", flag.name()))?;
        if flag != Flag::VerifyRootSignature {
            object = edited;
        }
    }
    if args.has(Flag::ExtractRootSignature) {
        let mut container = Container::parse(&object).map_err(|error| format!("error: {error}"))?;
        container.parts = vec![(*b"RTS0", container.part(*b"RTS0").ok_or("error: the shader has no root signature")?)];
        object = container.to_bytes();
    }
    Ok(object)
}

fn c_header(variable: &str, bytes: &[u8]) -> Result<String, String> {
    let is_name = |part: &str| {
        part.starts_with(|c: char| !c.is_ascii_digit()) && part.chars().all(|c| c.is_alphanumeric() || c == '_')
    };
    if !variable.split("::").all(is_name) {
        return Err(format!("error: {variable:?} cannot name a C array; give another name with `-Vn`"));
    }
    let mut text = format!("const unsigned char {variable}[] = {{\n");
    for line in bytes.chunks(12) {
        text.push(' ');
        line.iter().for_each(|byte| _ = write!(text, " {byte:#04x},"));
        text.push('\n');
    }
    Ok(text + "};\n")
}

#[test]
fn a_header_takes_only_a_name() {
    assert_eq!(c_header("g_main", &[1, 255]).unwrap(), "const unsigned char g_main[] = {\n  0x01, 0xff,\n};\n");
    assert!(c_header("a; int b", &[]).is_err());
}
