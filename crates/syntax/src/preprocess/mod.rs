//! The C preprocessor: files to one vector of tokens.
//!
//! Text is lexed once, as it is needed. A skipped `#if` group, an unused macro's body and a guarded header that is
//! included again are never lexed at all.

mod condition;
mod define;
mod directive;
mod expand;
mod include;
mod pragma;
mod predefined;
mod print;
mod replay;
#[cfg(test)]
mod tests;

use hlslc_source::{Diagnostic, Diagnostics, FileId, Loc, Names, SourceMap};

use crate::Version;
use crate::lexer::Lexer;
use crate::token::{Token, TokenFlags, TokenKind};
use define::Macros;
use directive::Conditional;
pub use include::{Files, INCLUDE_DEPTH_LIMIT, SOURCE_SIZE_LIMIT};
pub use pragma::{WarningAction, WarningPragma};
pub use print::print;
pub use replay::Recordings;

/// Of the tokens that macros handle, and separately of those that reach the parser.
pub const TOKEN_LIMIT: usize = 1 << 24;
/// Of macro calls inside arguments, and of operators inside an `#if`.
pub const NESTING_LIMIT: u32 = 256;

#[derive(Default)]
pub struct Options<'a> {
    /// Each is `NAME` or `NAME=VALUE`.
    pub defines: Vec<&'a str>,
    pub include_dirs: Vec<&'a str>,
    pub version: Version,
    /// As DXIL numbers stages.
    pub stage: u8,
    /// The `x` of shader model 6.x.
    pub model: u8,
    pub native_16bit: bool,
    /// The `x` of SPIR-V 1.x, when that is the target.
    pub spirv: Option<u8>,
    pub root_signature_macro: Option<&'a str>,
    pub ignore_line_directives: bool,
    /// Expand the operands of `##` before pasting them, as FXC does.
    pub legacy_pasting: bool,
    /// For [`print()`]: each pragma becomes a stray token that spells the whole directive.
    pub keep_pragmas: bool,
}

pub struct Preprocessed {
    /// Ends in [`TokenKind::End`].
    pub tokens: Vec<Token>,
    /// The string that [`Options::root_signature_macro`] expands to, if that is defined.
    pub root_signature: Option<(String, Loc)>,
    pub warning_pragmas: Vec<WarningPragma>,
}

/// Preprocesses `main`, adding the files that it includes to `sources`.
///
/// `names` began as [`crate::symbols::new_names`]. `recordings` must always come with the same `sources` and `names`.
pub fn preprocess(
    main: FileId,
    options: &Options,
    files: &mut dyn Files,
    sources: &mut SourceMap,
    names: &mut Names,
    recordings: Option<&mut Recordings>,
    diagnostics: &mut Diagnostics,
) -> Preprocessed {
    // Growing would copy. What is left over is given back below.
    const TYPICAL_TOKENS: usize = 1 << 16;
    let mut pp = Preprocessor {
        options,
        files,
        sources,
        diagnostics,
        names: std::mem::take(names),
        recordings: recordings.filter(|_| !options.legacy_pasting),
        recording: None,
        output: Vec::with_capacity(TYPICAL_TOKENS),
        macros: Macros::default(),
        expansion: expand::State::default(),
        includes: include::State::default(),
        conditionals: Vec::new(),
        warning_pragmas: Vec::new(),
        stopped: false,
    };
    pp.predefine();
    pp.enter_main(main);
    let root_signature = options.root_signature_macro.and_then(|name| pp.string_macro(name));
    let file = pp.sources.file(main);
    pp.output.push(Token::end(file.start.offset(file.text.trim_end().len() as u32)));
    pp.output.shrink_to_fit();
    *names = pp.names;
    Preprocessed { tokens: pp.output, root_signature, warning_pragmas: pp.warning_pragmas }
}

struct Preprocessor<'a> {
    options: &'a Options<'a>,
    files: &'a mut dyn Files,
    sources: &'a mut SourceMap,
    diagnostics: &'a mut Diagnostics,
    names: Names,
    recordings: Option<&'a mut Recordings>,
    /// Of the text being read. What cannot be replayed drops it.
    recording: Option<replay::Recording>,
    output: Vec<Token>,
    macros: Macros,
    expansion: expand::State,
    includes: include::State,
    /// The open `#if`s of the current file.
    conditionals: Vec<Conditional>,
    warning_pragmas: Vec<WarningPragma>,
    /// After a fatal error every source of tokens is at its end.
    stopped: bool,
}

impl Preprocessor<'_> {
    fn run_file(&mut self, file: FileId) {
        let file = self.sources.file(file);
        let text = file.text.clone();
        let mut lexer = Lexer::new(&text, file.start);
        lexer.peek_byte();
        self.includes.note_first_token(lexer.loc());
        let outer_conditionals = std::mem::take(&mut self.conditionals);
        loop {
            let end = self.replay_or_read_text(&mut lexer);
            if end.kind == TokenKind::End || self.stopped {
                break;
            }
            self.directive(end.loc, &mut lexer);
        }
        let open = std::mem::replace(&mut self.conditionals, outer_conditionals);
        if let Some(loc) = lexer.unterminated_comment {
            self.error(loc, "unterminated `/*` comment");
        } else if let Some(conditional) = open.last() {
            self.error(conditional.loc, "unterminated conditional: this has no `#endif`");
        }
    }

    /// Outputs the text up to the next directive. Gives that directive's `#`, or the end.
    fn read_text(&mut self, lexer: &mut Lexer) -> Token {
        while !self.stopped {
            let token = lexer.next_after_plain(&mut self.names, &mut self.output, |name| self.macros.is_defined(name));
            match token.kind {
                _ if self.output.len() >= TOKEN_LIMIT => {
                    self.stop(token.loc, format!("the shader has more than {TOKEN_LIMIT} tokens"));
                }
                _ if self.macros.is_defined(token.symbol) => self.expand_to_output(token, lexer),
                TokenKind::Hash if token.flags.contains(TokenFlags::STARTS_LINE) => return token,
                TokenKind::End => break,
                _ => self.output.push(token),
            }
        }
        Token::end(lexer.loc())
    }

    #[cold]
    fn report(&mut self, diagnostic: Diagnostic) {
        self.recording = None;
        if !self.stopped {
            self.diagnostics.report(diagnostic);
        }
    }

    #[cold]
    fn error(&mut self, loc: Loc, message: impl Into<String>) {
        self.report(Diagnostic::error(loc, message));
    }

    #[cold]
    fn fail<T>(&mut self, loc: Loc, message: impl Into<String>) -> Option<T> {
        self.error(loc, message);
        None
    }

    /// Reports an error after which going on would be useless or endless.
    #[cold]
    fn stop(&mut self, loc: Loc, message: impl Into<String>) {
        self.error(loc, message);
        self.stopped = true;
    }
}

/// The value of a string literal, as far as pragmas, file names and root signatures need it.
fn unquote(literal: &str) -> String {
    let content = &literal[1..literal.len() - 1];
    if !content.contains('\\') {
        return content.to_owned();
    }
    let mut chars = content.chars();
    let mut text = String::with_capacity(literal.len());
    while let Some(c) = chars.next() {
        match (c == '\\').then(|| chars.next()).flatten() {
            None => text.push(c),
            Some('n') => text.push('\n'),
            Some('r') => text.push('\r'),
            Some('t') => text.push('\t'),
            Some(escaped @ ('\\' | '"' | '\'')) => text.push(escaped),
            Some(other) => text.extend(['\\', other]),
        }
    }
    text
}

fn escape(text: &str) -> String {
    text.replace('\\', r"\\").replace('"', "\\\"").replace('\n', r"\n")
}
