//! LLVM text: what is written reads back, and what is damaged is refused without a panic.

use std::path::{Path, PathBuf};

use hlslc::Options;
use hlslc_llvm::ReadOptions;
use hlslc_source::Loc;

fn files_under(path: &Path, extension: &str) -> Vec<PathBuf> {
    let mut files: Vec<_> = match path.read_dir() {
        Ok(entries) => entries.flat_map(|entry| files_under(&entry.unwrap().path(), extension)).collect(),
        Err(_) => path.extension().filter(|found| *found == extension).map(|_| path.to_owned()).into_iter().collect(),
    };
    files.sort();
    files
}

fn examples() -> Vec<PathBuf> {
    files_under(&Path::new(env!("CARGO_MANIFEST_DIR")).join("../../examples"), "hlsl")
}

/// The flags for each entry point of an example, whose stage shows in its attributes and semantics.
fn entry_points(example: &Path) -> Vec<[String; 2]> {
    let text = std::fs::read_to_string(example).unwrap();
    let lines: Vec<_> = text.lines().collect();
    let entry_point = |pair: &[&str]| {
        let (head, tail) = pair[1].split_once('(').filter(|_| pair[1].starts_with(char::is_alphabetic))?;
        let profile = match tail.to_lowercase() {
            _ if pair[0].starts_with("[numthreads") => "cs",
            tail if tail.contains("sv_target") => "ps",
            tail if tail.contains("sv_position") || tail.contains("sv_vertexid") => "vs",
            _ => return None,
        };
        Some([format!("-T{profile}_6_6"), format!("-E{}", head.rsplit(' ').next()?)])
    };
    lines.windows(2).filter_map(entry_point).collect()
}

fn options(words: &[&[String]]) -> Options {
    // The examples of builds need the macros that those builds define.
    Options::from_args(words.concat()).unwrap().define("EXPOSURE", "2").define("GROUP_SIZE", "64")
}

fn emitted(example: &Path, flags: &[String]) -> String {
    let output = hlslc::compile_file(example, &options(&[flags, &["-emit-llvm".into()]]))
        .unwrap_or_else(|error| panic!("{error}"));
    String::from_utf8(output.object).unwrap()
}

#[test]
fn every_example_reads_back_to_the_same_result() {
    for example in examples() {
        let entry_points = entry_points(&example);
        assert!(!entry_points.is_empty(), "found no entry point in {}", example.display());
        let vulkan = ["-spirv".into(), "-fspv-target-env=vulkan1.1".into()];
        for (entry_point, target) in entry_points.iter().flat_map(|entry| [(entry, &[][..]), (entry, &vulkan[..])]) {
            let flags = [entry_point, target].concat();
            let text = emitted(&example, &flags);
            let read = hlslc_llvm::read(&text, Loc(1), ReadOptions::default()).unwrap();
            assert_eq!(hlslc_llvm::print(&read.module), text);

            let direct = hlslc::compile_file(&example, &options(&[&flags])).unwrap().object;
            let through_text = hlslc::compile("example.ll", text.as_str(), &options(&[target])).unwrap().object;
            let [direct, through_text] = [direct, through_text].map(|object| hlslc::disassemble(&object).unwrap());
            assert_eq!(direct, through_text, "{} {flags:?}", example.display());
        }
    }
}

/// Set `MUTATIONS` for a longer run.
#[test]
fn damaged_text_is_read_or_refused_with_a_place() {
    let cases = files_under(&Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/cases/llvm"), "ll");
    let own = examples().into_iter().map(|example| emitted(&example, &entry_points(&example)[0]));
    let seeds: Vec<String> = cases.iter().map(|case| std::fs::read_to_string(case).unwrap()).chain(own).collect();
    let is_break = |c: char| c.is_whitespace() || ",()<>[]{}".contains(c);
    let seeds: Vec<Vec<&str>> = seeds.iter().map(|text| text.split_inclusive(is_break).collect()).collect();

    let mut state = 0x9E37_79B9_7F4A_7C15_u64;
    let mut below = |bound: usize| {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (state >> 33) as usize % bound
    };
    let (mut accepted, mut panics) = (0, 0);
    let rounds = std::env::var("MUTATIONS").map_or(1500, |count| count.parse().unwrap());
    for _ in 0..rounds {
        let mut words = seeds[below(seeds.len())].clone();
        for _ in 0..=below(2) {
            let at = below(words.len());
            // Mostly a word like the one replaced, so that the text still parses and later steps are reached.
            let kind = |word: &str| {
                (word.chars().next().map(|c| if c.is_ascii_digit() { '0' } else { c }), word.chars().last())
            };
            let donors = &seeds[below(seeds.len())];
            let alike: Vec<_> = words.iter().chain(donors).filter(|word| kind(word) == kind(words[at])).collect();
            words[at] = match below(8) {
                0 => "",
                1 => donors[below(donors.len())],
                2 if words[at].starts_with(|c: char| c.is_ascii_digit()) => {
                    ["-1 ", "0 ", "4294967295 ", "16777215 "][below(4)]
                }
                _ => alike[below(alike.len())],
            };
        }
        let text = words.concat();
        let options = ReadOptions { triple: None, separates_resources: true };
        let read = || hlslc_llvm::read(&text, Loc(1), options).map(|read| hlslc_llvm::print(&read.module));
        match std::panic::catch_unwind(read) {
            Ok(Ok(_)) => accepted += 1,
            Ok(Err(error)) => assert_ne!(error.loc, Loc::NONE, "{}\n{text}", error.message),
            Err(_) if panics == 0 => (panics, _) = (1, eprintln!("the first text that panicked:\n{text}")),
            Err(_) => panics += 1,
        }
    }
    assert_eq!(panics, 0);
    assert!((rounds / 10..rounds * 9 / 10).contains(&accepted), "{accepted} of {rounds} were accepted");
}
