//! `hlslc run`: a compute shader on the CPU.

use crate::Outcome;

pub fn run(_words: &[String]) -> Outcome {
    Err("error: `run` is not supported".into())
}
