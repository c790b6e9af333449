//! The subcommands that stand in for LLVM's tools.

use crate::Outcome;

pub fn opt(_words: &[String]) -> Outcome {
    Err("error: `opt` is not supported".into())
}

pub fn llc(_words: &[String]) -> Outcome {
    Err("error: `llc` is not supported".into())
}

pub fn dis(_words: &[String]) -> Outcome {
    Err("error: `dis` is not supported".into())
}
