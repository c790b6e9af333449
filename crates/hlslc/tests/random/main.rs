//! Compiles random, well-defined programs in several ways, runs them, and compares what they write.
//!
//! `SEEDS=1000..21000` chooses the programs. The ignored test also needs `DXC_BIN`, a folder with Microsoft's `dxc`,
//! and `SHADER_RUN`, a program that runs SPIR-V and takes the arguments of `hlslc run`:
//!
//! ```text
//! SEEDS=0..2000 cargo test --release -p hlslc --test random -- --include-ignored
//! ```
//!
//! A program that fails stays in Cargo's `target/tmp`.

mod expressions;
mod program;
mod types;

use std::process::Command;
use std::sync::Mutex;

const HLSLC: &str = env!("CARGO_BIN_EXE_hlslc");
const PIPELINE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/random/pipeline.yaml");

type Outcome<T = ()> = Result<T, String>;

#[test]
fn optimisation_keeps_the_results() {
    check_each(
        "optimised",
        |_| true,
        |source| agree("-Od", source, &run(HLSLC, &["run", "--dump", PIPELINE, "-Od", source])?),
    );
}

#[test]
#[ignore = "needs DXC_BIN"]
fn dxc_gives_the_same_results() {
    let dxc = format!("{}/dxc", std::env::var("DXC_BIN").expect("DXC_BIN is set"));
    check_each(
        "dxc",
        |seed| !program::uses_waves(seed),
        |source| {
            let object = format!("{source}.dxil");
            // Without optimisation, since that has fewer faults of its own.
            run(&dxc, &["-T", "cs_6_6", "-Od", source, "-Fo", &object])?;
            agree("DXC", source, &run(HLSLC, &["run", "--dump", PIPELINE, &object])?)?;
            std::fs::remove_file(object).map_err(|error| error.to_string())
        },
    );
}

#[test]
#[ignore = "needs SHADER_RUN"]
fn spirv_gives_the_same_results() {
    let runner = std::env::var("SHADER_RUN").expect("SHADER_RUN is set");
    check_each(
        "spirv",
        |seed| !program::uses_waves(seed),
        |source| {
            let object = format!("{source}.spv");
            run(HLSLC, &["-T", "cs_6_6", "-spirv", source, "-Fo", &object])?;
            agree("SPIR-V", source, &run(&runner, &["--dump", PIPELINE, &object])?)?;
            std::fs::remove_file(object).map_err(|error| error.to_string())
        },
    );
}

/// Compares the results of optimised DXIL on the interpreter with those of another way.
fn agree(way: &str, source: &str, theirs: &str) -> Outcome {
    let ours = run(HLSLC, &["run", "--dump", PIPELINE, source])?;
    if ours == theirs && ours.starts_with("Out") {
        Ok(())
    } else {
        Err(format!("optimised DXIL gives {ours}{way} gives {theirs}"))
    }
}

fn run(program: &str, args: &[&str]) -> Outcome<String> {
    let output = Command::new(program).args(args).output().map_err(|error| format!("{program}: {error}"))?;
    match output.status.success() {
        true => Ok(String::from_utf8_lossy(&output.stdout).into_owned()),
        false => Err(format!("{program} {}: {}", args.join(" "), String::from_utf8_lossy(&output.stderr))),
    }
}

fn check_each(name: &str, is_suitable: fn(u64) -> bool, check: impl Fn(&str) -> Outcome + Sync) {
    let seeds = std::env::var("SEEDS").unwrap_or_else(|_| "0..48".into());
    let (start, end) = seeds.split_once("..").expect("SEEDS is a range");
    let seeds = Mutex::new((start.parse().unwrap()..end.parse().unwrap()).filter(|&seed| is_suitable(seed)));
    let (next, failures) = (|| seeds.lock().unwrap().next(), Mutex::new(Vec::new()));
    std::thread::scope(|scope| {
        for _ in 0..std::thread::available_parallelism().map_or(1, usize::from) {
            scope.spawn(|| {
                for seed in std::iter::from_fn(next) {
                    let source = format!("{}/{name}-{seed}.hlsl", env!("CARGO_TARGET_TMPDIR"));
                    std::fs::write(&source, program::generate(seed)).unwrap();
                    match check(&source) {
                        Ok(()) => std::fs::remove_file(source).unwrap(),
                        Err(message) => failures.lock().unwrap().push(format!("{source}: {message}")),
                    }
                }
            });
        }
    });
    let failures = failures.into_inner().unwrap();
    assert!(failures.is_empty(), "{} programs failed:\n{}", failures.len(), failures.join("\n"));
}
