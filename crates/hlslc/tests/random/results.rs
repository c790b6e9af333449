//! Compiles random, well-defined programs in several ways, runs them, and compares what they write.
//!
//! The ignored tests need `DXC_BIN`, a folder with Microsoft's `dxc`, and `SHADER_RUN`, a program that runs SPIR-V and
//! takes the arguments of `hlslc run`.

use std::process::Command;

use crate::program::{generate, uses_waves};
use crate::{Outcome, check_seeds};

const HLSLC: &str = env!("CARGO_BIN_EXE_hlslc");
const PIPELINE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/random/pipeline.yaml");
const NATIVE_16_BIT: &str = "-enable-16bit-types";
const PROGRAMS: u64 = 48;

#[test]
fn optimisation_keeps_them() {
    let program = |seed| Some(generate(seed).into());
    check_seeds("optimised.hlsl", PROGRAMS, program, |_, source| agree("-Od", source, &interpret(source, "-Od")?));
}

#[test]
#[ignore = "needs DXC_BIN"]
fn dxc_gives_the_same() {
    let dxc = format!("{}/dxc", std::env::var("DXC_BIN").expect("DXC_BIN is set"));
    // DXC has fewer faults without optimisation. It still hangs on a few programs, or makes invalid code.
    check_objects("dxc", &[HLSLC, "run"], |args| Ok(run("timeout", &[&["10", &dxc, "-Od"], args].concat()).is_ok()));
}

#[test]
#[ignore = "needs SHADER_RUN"]
fn spirv_gives_the_same() {
    let runner = std::env::var("SHADER_RUN").expect("SHADER_RUN is set");
    check_objects("spirv", &[&runner], |args| run(HLSLC, &[&["-spirv"], args].concat()).map(|_| true));
}

/// `compile` says whether there is an object to run.
fn check_objects(way: &str, runner: &[&str], compile: impl Fn(&[&str]) -> Outcome<bool> + Sync) {
    let program = |seed| (!uses_waves(seed)).then(|| generate(seed).into());
    check_seeds(&format!("{way}.hlsl"), PROGRAMS, program, |_, source| {
        let object = format!("{source}.o");
        if !compile(&["-T", "cs_6_6", NATIVE_16_BIT, source, "-Fo", &object])? {
            println!("{way} cannot compile {source}");
            return Ok(());
        }
        agree(way, source, &run(runner[0], &[&runner[1..], &["--dump", PIPELINE, &object]].concat())?)?;
        std::fs::remove_file(object).map_err(|error| error.to_string())
    });
}

/// Compares the results of optimised DXIL on the interpreter with those of another way. The sanitiser must be silent.
fn agree(way: &str, source: &str, theirs: &str) -> Outcome {
    let ours = interpret(source, "-O3")?;
    if ours == theirs && ours.starts_with("Out") {
        Ok(())
    } else {
        Err(format!("optimised DXIL gives {ours}{way} gives {theirs}"))
    }
}

fn interpret(source: &str, level: &str) -> Outcome<String> {
    run(HLSLC, &["run", "--strict", "--dump", PIPELINE, NATIVE_16_BIT, level, source])
}

fn run(program: &str, args: &[&str]) -> Outcome<String> {
    // Cargo puts our own `libdxcompiler` on this path, and `dxc` would load it.
    let output = Command::new(program).env_remove("LD_LIBRARY_PATH").args(args).output();
    let output = output.map_err(|error| format!("{program}: {error}"))?;
    match output.status.success() {
        true => Ok(String::from_utf8_lossy(&output.stdout).into_owned()),
        false => Err(format!("{program} {}: {}", args.join(" "), String::from_utf8_lossy(&output.stderr))),
    }
}
