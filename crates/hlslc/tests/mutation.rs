//! Damages the project's own shaders at random and compiles them. Any error will do, but no panic.
//!
//! `MUTANTS=1000000` makes a long run. A mutant that fails stays in Cargo's `target/tmp`.

use std::path::{Path, PathBuf};

use hlslc::Options;

struct Random(u64);

impl Random {
    fn below(&mut self, bound: usize) -> usize {
        self.0 = self.0.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (self.0 >> 33) as usize % bound
    }
}

fn shaders_under(folder: &Path, found: &mut Vec<PathBuf>) {
    for entry in folder.read_dir().unwrap() {
        let path = entry.unwrap().path();
        if path.is_dir() {
            shaders_under(&path, found);
        } else if path.extension().is_some_and(|extension| extension == "hlsl") {
            found.push(path);
        }
    }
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
fn pieces(source: &str) -> Vec<&str> {
    let is_word = |character: char| character.is_alphanumeric() || character == '_';
    let mut pieces = Vec::new();
    for line in source.lines() {
        let mut rest = line.split("//").next().unwrap();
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
fn mutate(own: &[&str], other: &[&str], random: &mut Random) -> String {
    const EXTREMES: [&str; 6] = ["0", "1", "33", "2147483648", "4294967295", "1e39"];
    let class = |piece: &str| {
        piece.chars().next().map(|first| (first.is_alphabetic(), first.is_numeric(), first.is_whitespace()))
    };
    let mut mutant = own.to_vec();
    for _ in 0..=random.below(2) {
        let at = (0..8).map(|_| random.below(mutant.len())).find(|&at| !mutant[at].trim().is_empty()).unwrap_or(0);
        let donor = if random.below(4) == 0 { other } else { own };
        let alike: Vec<&str> = donor.iter().copied().filter(|piece| class(piece) == class(mutant[at])).collect();
        match random.below(8) {
            0 => mutant[at] = "",
            1 => mutant.insert(at, donor[random.below(donor.len())]),
            2 => mutant[at] = EXTREMES[random.below(EXTREMES.len())],
            _ if !alike.is_empty() => mutant[at] = alike[random.below(alike.len())],
            _ => {}
        }
    }
    mutant.concat()
}

#[test]
fn damaged_shaders_never_panic() {
    let mut paths = Vec::new();
    shaders_under(&Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/cases"), &mut paths);
    paths.sort();
    let sources: Vec<String> = paths.iter().filter_map(|path| std::fs::read_to_string(path).ok()).collect();
    let cases: Vec<_> = sources.iter().filter_map(|source| Some((flags(source)?, pieces(source)))).collect();
    assert!(cases.len() > 20, "only {} cases were found", cases.len());

    let mut failures = Vec::new();
    for seed in 0..std::env::var("MUTANTS").map_or(1000, |count| count.parse().unwrap()) {
        let mut random = Random(seed ^ 0x9E37_79B9_7F4A_7C15);
        let ((flags, own), (_, other)) = (&cases[random.below(cases.len())], &cases[random.below(cases.len())]);
        let mutant = mutate(own, other, &mut random);
        let flags = [flags.as_slice(), if random.below(3) == 0 { &["-spirv"] } else { &[] }].concat();
        let Ok(options) = Options::from_args(&flags) else { continue };
        let outcome = std::panic::catch_unwind(|| {
            hlslc::compile("mutant.hlsl", mutant.clone(), &options).map_err(|error| error.to_string())
        });
        if outcome
            .as_ref()
            .map_or(true, |result| result.as_ref().is_err_and(|error| error.contains("internal compiler error")))
        {
            let path = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("mutant-{seed}.hlsl"));
            std::fs::write(&path, format!("// hlslc {}{mutant}", flags.join(" "))).unwrap();
            failures.push(path);
        }
    }
    assert!(failures.is_empty(), "the compiler panicked on {failures:#?}");
}
