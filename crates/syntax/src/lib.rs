//! HLSL text to an untyped tree: the lexer, the preprocessor and the parser.

pub mod ast;
mod lexer;
pub mod parser;
pub mod preprocess;
pub mod symbols;
pub mod token;

/// The edition of the language, as `-HV` names it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Debug, Default)]
pub enum Version {
    V2016,
    V2017,
    V2018,
    #[default]
    V2021,
    V202x,
}
