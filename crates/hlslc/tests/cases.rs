//! Runs the command on every case under `cases/`, and compares what it prints with the `.expected` file beside it.
//!
//! A case is a file that starts with one or more lines such as these (in LLVM IR, `;` starts them):
//!
//! ```text
//! // hlslc -T cs_6_0
//! // hlslc -T cs_6_0 -spirv | OpAtomic | OpControlBarrier
//! // hlslc run sum.yaml -T cs_6_0
//! ```
//!
//! Each runs in the case's folder, with the case's name as the last argument. Words after `|` keep only the lines of
//! standard output that contain one of them. Other files, such as headers, are not cases.
//!
//! `UPDATE_EXPECT=1` rewrites the expected files. `CASE=text` runs only the cases whose path contains the text.

use std::fmt::Write;
use std::path::Path;
use std::process::Command;
use std::sync::Mutex;

#[test]
fn cases() {
    let filter = std::env::var("CASE").unwrap_or_default();
    let files = walkdir::WalkDir::new(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/cases")).into_iter();
    let mut cases: Vec<_> = files.map(|entry| entry.unwrap().into_path()).collect();
    cases.retain(|path| path.to_string_lossy().contains(&filter) && !command_lines(path).is_empty());
    assert!(!cases.is_empty(), "no case matches `{filter}`");

    let (queue, failed) = (Mutex::new(cases), Mutex::new(Vec::new()));
    let next = || queue.lock().unwrap().pop();
    std::thread::scope(|scope| {
        for _ in 0..std::thread::available_parallelism().map_or(1, usize::from) {
            scope.spawn(|| {
                for case in std::iter::from_fn(next).filter(|case| std::panic::catch_unwind(|| check(case)).is_err()) {
                    failed.lock().unwrap().push(case);
                }
            });
        }
    });
    let failed = failed.into_inner().unwrap();
    assert!(failed.is_empty(), "these cases failed: {failed:#?}");
}

fn command_lines(case: &Path) -> Vec<String> {
    let text = std::fs::read_to_string(case).unwrap_or_default();
    let command = |line: &str| Some(line.strip_prefix("// hlslc").or(line.strip_prefix("; hlslc"))?.trim().to_owned());
    text.lines().map_while(command).collect()
}

fn check(case: &Path) {
    let mut transcript = String::new();
    for line in command_lines(case) {
        let mut parts = line.split('|').map(str::trim);
        let words = hlslc_flags::split_line(parts.next().unwrap());
        let kept: Vec<_> = parts.collect();
        let mut command = Command::new(env!("CARGO_BIN_EXE_hlslc"));
        let output =
            command.args(words).arg(case.file_name().unwrap()).current_dir(case.parent().unwrap()).output().unwrap();
        let (stdout, stderr) = (String::from_utf8_lossy(&output.stdout), String::from_utf8_lossy(&output.stderr));
        let crashed = !matches!(output.status.code(), Some(0..100)) || stderr.contains("internal compiler error");
        assert!(!crashed, "`hlslc {line}` crashed on {}:\n{stderr}", case.display());

        writeln!(transcript, "$ hlslc {line}").unwrap();
        let is_kept = |line: &&str| kept.is_empty() || kept.iter().any(|word| line.contains(word));
        transcript
            .extend(stderr.lines().chain(stdout.lines().filter(is_kept)).flat_map(|line| [line.trim_end(), "\n"]));
        if let Some(code @ 1..) = output.status.code() {
            writeln!(transcript, "[exit {code}]").unwrap();
        }
    }
    expect_test::expect_file![case.with_extension("expected")].assert_eq(&transcript);
}
