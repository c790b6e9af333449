//! LLVM text: what is written reads back.

use std::path::{Path, PathBuf};

use hlslc::Options;
use hlslc_llvm::ReadOptions;
use hlslc_source::Loc;

fn examples() -> impl Iterator<Item = PathBuf> {
    let files = walkdir::WalkDir::new(concat!(env!("CARGO_MANIFEST_DIR"), "/../../examples")).into_iter();
    files.map(|entry| entry.unwrap().into_path()).filter(|path| path.extension().is_some_and(|found| found == "hlsl"))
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
