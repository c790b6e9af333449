//! Preprocessed tokens as text that compiles to the same shader, with the same line numbers.

use std::fmt::Write;

use hlslc_source::{Names, SourceMap};

use super::escape;
use crate::lexer::single_token;
use crate::token::{Token, TokenFlags, TokenKind};

/// A longer gap is bridged by `#line`.
const BLANK_LINES: u32 = 8;

pub fn print(tokens: &[Token], names: &Names, sources: &SourceMap) -> String {
    let mut text = String::new();
    let (mut file, mut line, mut previous) = ("", 0, "");
    for token in tokens.iter().filter(|token| token.kind != TokenKind::End) {
        let spelling = token.spelling(names);
        let is_pragma = |spelling: &str| spelling.starts_with("#pragma");
        let needs_own_line = is_pragma(spelling) || is_pragma(previous);
        let Some(at) = sources.position(token.loc) else { continue };
        // A macro's body lies at its name, which can be lines before its arguments.
        let stays =
            at.name == file && (at.line == line || (at.line < line && !token.flags.contains(TokenFlags::STARTS_LINE)));
        if stays && !needs_own_line {
            if token.flags.contains(TokenFlags::AFTER_SPACE) || would_join(previous, spelling) {
                text.push(' ');
            }
        } else {
            if at.name == file && (1..=BLANK_LINES).contains(&at.line.saturating_sub(line)) {
                text.extend((line..at.line).map(|_| '\n'));
            } else {
                let newline = if text.is_empty() { "" } else { "\n" };
                _ = writeln!(text, "{newline}#line {} \"{}\"", at.line, escape(at.name));
            }
            text.extend((1..at.column.min(100)).map(|_| ' '));
            (file, line) = (at.name, at.line);
        }
        text += spelling;
        previous = spelling;
    }
    text + "\n"
}

/// Whether the two would read differently with nothing between them.
fn would_join(left: &str, right: &str) -> bool {
    let joined = [left, &right[..right.ceil_char_boundary(1)]].concat();
    single_token(&joined).is_some() || matches!(joined.as_str(), "//" | "/*" | "..")
}
