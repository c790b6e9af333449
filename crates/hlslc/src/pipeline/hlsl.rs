//! The HLSL front end: tokens to a module.

use hlslc_ir::Module;
use hlslc_source::{Loc, Names};
use hlslc_syntax::token::Token;

use super::Job;

/// What the preprocessor leaves.
#[expect(dead_code)]
pub struct Input {
    pub tokens: Vec<Token>,
    pub names: Names,
    /// The string that the macro of `-rootsig-define` expands to, without quotes.
    pub root_signature: Option<(String, Loc)>,
}

pub fn translate(_input: Input, job: &mut Job) -> Option<Module> {
    job.fail("HLSL input is not supported")
}
