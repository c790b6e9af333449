//! Damages the project's own test inputs, and gives them to each reader. Any error will do, but no panic or hang.

use fastrand::Rng;
use hlslc::Options;

use crate::{Outcome, check_seeds};

const MUTANTS: u64 = 1000;

#[test]
fn hlsl() {
    let cases = cases("hlsl");
    let cases: Vec<_> = cases.iter().filter_map(|text| Some((flags(text)?, pieces(text, "//")))).collect();
    assert!(cases.len() > 20, "only {} cases were found", cases.len());
    check_text("mutant.hlsl", |random| {
        let ((flags, own), (_, other)) = (pick(&cases, random), pick(&cases, random));
        format!("// hlslc {}{}{}", flags.join(" "), target(random), mutate(own, other, random))
    });
}

#[test]
fn preprocessor() {
    const PARTS: &str = "#define |#if |#elif |#else|#endif|#include |#pragma |#line |#undef |\n|\n|\n|\\\n|\\|A|A(|B|\
        B(x)|x|(|)|,|#|##|...|__VA_ARGS__|\"|'|/*|*/|//|1|.|é|\u{a0}| |defined|_Pragma(|__has_include(|<|>|\"a\"|\
        message|?|:|/|0";
    let (parts, cases): (Vec<_>, _) = (PARTS.split('|').collect(), cases("hlsl"));
    let cases: Vec<_> = cases.iter().filter(|text| text.contains("\n#")).map(|text| pieces(text, "//")).collect();
    check_text("directives.hlsl", |random| {
        let text = match random.bool() {
            true => mutate(pick(&cases, random).as_slice(), &parts, random),
            false => (0..30).fold("#define A(x,...) ".to_owned(), |text, _| text + *pick(&parts, random)),
        };
        format!("// hlslc -P -Fi -\n{text}")
    });
}

#[test]
fn root_signature() {
    let lines = include_str!("../../../rootsig/tests/signatures.txt").lines().filter(|line| !line.is_empty());
    let cases: Vec<_> = lines.map(|line| pieces(line, "//")).collect();
    check_text("signature.hlsl", |random| {
        let (own, other) = (pick(&cases, random), pick(&cases, random));
        let text = mutate(own, other, random);
        format!("// hlslc -T rootsig_1_{} -E RS\n#define RS \"{}\"", random.u8(..2), text.trim())
    });
}

#[test]
fn llvm_text() {
    let emitted = compiled(&["-emit-llvm"]).into_iter().filter_map(|text| String::from_utf8(text).ok());
    let groups = [cases("ll"), emitted.collect()];
    let groups = groups.each_ref().map(|group| Vec::from_iter(group.iter().map(|text| pieces(text, "; hlslc"))));
    check_text("mutant.ll", |random| {
        let cases = pick(&groups, random);
        let (own, other) = (pick(cases, random), pick(cases, random));
        format!("; hlslc{}\n{}", target(random), mutate(own, other, random))
    });
}

#[test]
fn bitcode_and_spirv() {
    let objects = [compiled(&[]), compiled(&["-Zi", "-Qembed_debug"]), compiled(&["-spirv"])].concat();
    let mutant = |seed| {
        let random = &mut Rng::with_seed(seed);
        let mut bytes = pick(&objects, random).clone();
        for _ in 0..random.usize(1..4) {
            let at = random.usize(..bytes.len());
            bytes[at] ^= if random.bool() { 1 << random.u8(..8) } else { random.u8(..) };
        }
        Some(bytes)
    };
    check_seeds("mutant.o", MUTANTS, mutant, |bytes, _| {
        let _ = (hlslc_reflect::reflect(bytes), hlslc_interp::Shader::load(bytes, ""));
        is_handled(hlslc::disassemble(bytes))
    });
}

/// Each mutant starts with its command line, as a case does.
fn check_text(name: &str, mutant: impl Fn(&mut Rng) -> String + Sync) {
    let mutant = |seed| Some(mutant(&mut Rng::with_seed(seed)).into());
    check_seeds(name, MUTANTS, mutant, |bytes, path| {
        let text = str::from_utf8(bytes).unwrap();
        let flags = text.lines().next().unwrap().split_whitespace().skip(2);
        is_handled(Options::from_args(flags).and_then(|options| hlslc::compile(path, text, &options)))
    });
}

fn is_handled<T>(result: Result<T, hlslc::Error>) -> Outcome {
    let error = result.err().map(|error| error.to_string());
    error.filter(|error| error.contains("internal compiler error")).map_or(Ok(()), Err)
}

fn pick<'a, T>(choices: &'a [T], random: &mut Rng) -> &'a T {
    &choices[random.usize(..choices.len())]
}

fn target(random: &mut Rng) -> &'static str {
    ["", "", " -spirv"][random.usize(..3)]
}

fn cases(extension: &str) -> Vec<String> {
    let files = walkdir::WalkDir::new(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/cases")).sort_by_file_name();
    let paths = files.into_iter().map(|entry| entry.unwrap().into_path());
    let wanted = paths.filter(|path| path.extension().is_some_and(|found| found == extension));
    wanted.filter_map(|path| std::fs::read_to_string(path).ok()).collect()
}

/// The objects of the HLSL cases that compile with these flags added.
fn compiled(added: &[&str]) -> Vec<Vec<u8>> {
    let compile = |text: &String| {
        let options = Options::from_args([&flags(text)?, added].concat()).ok()?;
        Some(hlslc::compile("case.hlsl", text.as_str(), &options).ok()?.object).filter(|object| !object.is_empty())
    };
    cases("hlsl").iter().filter_map(compile).collect()
}

/// The flags that a case's first line gives to the compiler.
fn flags(source: &str) -> Option<Vec<&str>> {
    let command = source.lines().next()?.strip_prefix("// hlslc ")?.split('|').next()?;
    let mut words: Vec<&str> = command.split_whitespace().collect();
    if words.first() == Some(&"run") {
        words.retain(|word| !matches!(*word, "run" | "--dump" | "--strict") && !word.ends_with(".yaml"));
        words.splice(..0, ["-T", "cs_6_8"]);
    }
    Some(words).filter(|words| Options::from_args(words).is_ok())
}

/// Words, and single characters between them. Comments are left out, since damage there changes nothing.
fn pieces<'a>(source: &'a str, comment: &str) -> Vec<&'a str> {
    let is_word = |character: char| character.is_alphanumeric() || "_%@".contains(character);
    let mut pieces = Vec::new();
    for line in source.lines() {
        let mut rest = line.split(comment).next().unwrap();
        while let Some(first) = rest.chars().next() {
            let length =
                if is_word(first) { rest.find(|next| !is_word(next)).unwrap_or(rest.len()) } else { first.len_utf8() };
            pieces.push(&rest[..length]);
            rest = &rest[length..];
        }
        pieces.push("\n");
    }
    pieces
}

/// Most changes swap like for like, so that the mutant gets past the parser.
fn mutate(own: &[&str], other: &[&str], random: &mut Rng) -> String {
    const EXTREMES: [&str; 8] = ["0", "1", "-1", "33", "16777215", "2147483648", "4294967295", "1e39"];
    let class = |piece: &str| {
        let first = piece.chars().next()?;
        Some((first.is_alphabetic(), first.is_numeric(), first.is_whitespace(), "%@".find(first)))
    };
    let mut mutant = own.to_vec();
    for _ in 0..random.usize(1..3) {
        let at = (0..8).map(|_| random.usize(..mutant.len())).find(|&at| !mutant[at].trim().is_empty()).unwrap_or(0);
        let donor = *pick(&[own, own, own, other], random);
        let wanted = class(mutant[at]);
        match random.u8(..8) {
            0 => mutant[at] = "",
            1 => mutant.insert(at, *pick(donor, random)),
            2 => mutant[at] = *pick(&EXTREMES, random),
            _ => mutant[at] = (0..64).map(|_| *pick(donor, random)).find(|piece| class(piece) == wanted).unwrap_or(""),
        }
    }
    mutant.concat()
}
