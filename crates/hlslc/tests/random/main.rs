//! Tests on seeded random inputs: generated programs, and damaged files.
//!
//! `SEEDS=0..20000` chooses the inputs of each test; `docs/running-shaders.md` has the commands for long runs.
//! An input that fails, hangs or aborts the process stays in Cargo's `target/tmp`.

mod expressions;
mod mutants;
mod program;
mod results;
mod types;

use std::sync::Mutex;

type Outcome<T = ()> = Result<T, String>;

/// Saves each seed's input under a name that ends in `name`, and checks it by its bytes or its path.
fn check_seeds(
    name: &str,
    usual_count: u64,
    input: impl Fn(u64) -> Option<Vec<u8>> + Sync,
    check: impl Fn(&[u8], &str) -> Outcome + Sync,
) {
    let seeds = Mutex::new(std::env::var("SEEDS").map_or(0..usual_count, |range| {
        let (start, end) = range.split_once("..").expect("SEEDS is a range");
        start.parse().unwrap()..end.parse().unwrap()
    }));
    let (next, outcomes) = (|| seeds.lock().unwrap().next(), Mutex::new((0, Vec::new())));
    let check_one = |(seed, bytes): (u64, Vec<u8>)| {
        let path = format!("{}/{seed}-{name}", env!("CARGO_TARGET_TMPDIR"));
        std::fs::write(&path, &bytes).unwrap();
        let outcome = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| check(&bytes, &path)));
        let (passed, failures) = &mut *outcomes.lock().unwrap();
        match outcome.unwrap_or(Err("panicked".into())) {
            Ok(()) => {
                *passed += 1;
                std::fs::remove_file(path).unwrap();
            }
            Err(message) => failures.push(format!("{path}: {message}")),
        }
    };
    std::thread::scope(|scope| {
        for _ in 0..std::thread::available_parallelism().map_or(1, usize::from) {
            scope.spawn(|| std::iter::from_fn(next).filter_map(|seed| Some((seed, input(seed)?))).for_each(check_one));
        }
    });
    let (passed, failures) = outcomes.into_inner().unwrap();
    println!("{name}: {passed} passed");
    assert!(passed > 0 && failures.is_empty(), "{} failed:\n{}", failures.len(), failures.join("\n"));
}
