//! Lines that start with `#`, and conditional groups.

use hlslc_source::{Diagnostic, Loc, Symbol};

use super::Preprocessor;
use crate::lexer::Lexer;
use crate::token::TokenKind;

/// An open `#if`.
pub struct Conditional {
    pub loc: Loc,
    /// One of its groups has been taken.
    is_decided: bool,
    has_else: bool,
    /// The macro it tests, while it may yet prove to be the file's include guard.
    guard: Option<Symbol>,
}

impl Preprocessor<'_> {
    /// Runs the directive whose `#` was just read, and skips the groups that it rules out.
    pub(super) fn directive(&mut self, mut hash: Loc, lexer: &mut Lexer) {
        lexer.in_directive = true;
        let mut name = lexer.word();
        loop {
            let skips = self.run_directive(name, hash, lexer);
            self.discard_pending();
            lexer.rest_of_line();
            match skips.then(|| skip_group(lexer)).flatten() {
                Some(next) => (hash, name) = next,
                None => break,
            }
        }
        lexer.in_directive = false;
    }

    /// Whether the text that follows is skipped.
    fn run_directive(&mut self, name: &str, hash: Loc, lexer: &mut Lexer) -> bool {
        match name {
            "if" | "ifdef" | "ifndef" => return !self.open_conditional(name, hash, lexer),
            "elif" | "else" => return !self.next_group(name, hash, lexer),
            "endif" => self.close_conditional(hash, lexer),
            "define" => _ = self.define(lexer),
            "undef" => {
                if let Some(name) = self.macro_name(lexer) {
                    self.macros.remove(name.symbol);
                    self.expect_line_end("undef", lexer);
                }
            }
            "include" => _ = self.include(lexer),
            "pragma" => {
                let token = self.pragma(hash, lexer);
                self.output.extend(token);
            }
            "line" => {
                let number = self.next_expanded(lexer);
                let line = self.names[number.symbol].parse().ok();
                self.line(line, number.loc, lexer);
            }
            "error" | "warning" => {
                let words = lexer.rest_of_line().lines().map(|line| line.trim_end().trim_end_matches('\\').trim());
                let text = words.collect::<Vec<_>>().join(" ");
                let text = if text.is_empty() { format!("#{name}") } else { text };
                let is_error = name == "error";
                self.report(if is_error {
                    Diagnostic::error(hash, text)
                } else {
                    Diagnostic::warning("#warnings", hash, text)
                });
            }
            "" if lexer.peek_byte() == 0 => {}
            // The line markers of other preprocessors: `# 12 "file" 1`.
            _ if let Ok(line) = name.parse() => self.line(Some(line), hash, lexer),
            _ => self.error(hash, format!("unknown preprocessing directive `#{name}`")),
        }
        false
    }

    pub(super) fn expect_line_end(&mut self, directive: &str, lexer: &mut Lexer) {
        if lexer.peek_byte() != 0 {
            let message = format!("extra tokens after `#{directive}` are ignored");
            self.report(Diagnostic::warning("extra-tokens", lexer.loc(), message));
        }
    }

    fn line(&mut self, line: Option<u32>, loc: Loc, lexer: &mut Lexer) {
        let Some(line) = line else { return self.error(loc, "`#line` needs a line number") };
        let file = self.next_expanded(lexer);
        let name = match file.kind {
            TokenKind::End => None,
            // Tools write Windows paths with single backslashes too, so `\t` is no tab here.
            TokenKind::String => Some(self.names[file.symbol].trim_matches('"').replace(r"\\", r"\")),
            _ => return self.error(file.loc, "expected a file name in quotes"),
        };
        lexer.rest_of_line();
        if !self.options.ignore_line_directives {
            self.sources.add_line_directive(lexer.loc(), line, name);
        }
    }

    /// Whether the first group is taken.
    fn open_conditional(&mut self, directive: &str, loc: Loc, lexer: &mut Lexer) -> bool {
        let starts_file = self.includes.is_first_token(loc);
        let (is_decided, guard) = if directive == "if" {
            let guard = starts_file.then(|| self.negated_defined(lexer.clone())).flatten();
            (self.condition(lexer), guard)
        } else if let Some(name) = self.macro_name(lexer) {
            self.expect_line_end(directive, lexer);
            let negated = directive == "ifndef";
            (self.macros.is_defined(name.symbol) != negated, (starts_file && negated).then_some(name.symbol))
        } else {
            (false, None)
        };
        self.conditionals.push(Conditional { loc, is_decided, has_else: false, guard });
        is_decided
    }

    /// The `X` of a line that reads `!defined(X)`.
    fn negated_defined(&mut self, mut lexer: Lexer) -> Option<Symbol> {
        use TokenKind::*;
        let tokens: [_; 6] = std::array::from_fn(|_| self.lex(&mut lexer));
        let fits = tokens.map(|token| token.kind) == [Bang, Name, LParen, Name, RParen, End];
        (fits && &self.names[tokens[1].symbol] == "defined").then_some(tokens[3].symbol)
    }

    /// Whether the group after this `#elif` or `#else` is taken.
    fn next_group(&mut self, directive: &str, loc: Loc, lexer: &mut Lexer) -> bool {
        let Some(mut conditional) = self.conditionals.pop() else {
            self.error(loc, format!("`#{directive}` without `#if`"));
            return true;
        };
        if conditional.has_else {
            self.error(loc, format!("`#{directive}` after `#else`"));
        }
        let is_else = directive == "else";
        let is_taken = !conditional.is_decided && (is_else || self.condition(lexer));
        if is_else && is_taken {
            self.expect_line_end(directive, lexer);
        }
        conditional.is_decided |= is_taken;
        conditional.has_else |= is_else;
        self.conditionals.push(Conditional { guard: None, ..conditional });
        is_taken
    }

    fn close_conditional(&mut self, loc: Loc, lexer: &mut Lexer) {
        let Some(conditional) = self.conditionals.pop() else { return self.error(loc, "`#endif` without `#if`") };
        self.expect_line_end("endif", lexer);
        if let Some(guard) = conditional.guard {
            let mut rest = lexer.clone();
            rest.in_directive = false;
            if rest.peek_byte() == 0 {
                self.includes.set_guard(guard);
            }
        }
    }
}

/// Moves past the name of the `#elif`, `#else` or `#endif` that ends the current group.
fn skip_group<'a>(lexer: &mut Lexer<'a>) -> Option<(Loc, &'a str)> {
    let mut depth = 0u32;
    loop {
        let hash = lexer.skip_to_directive()?;
        match lexer.word() {
            "if" | "ifdef" | "ifndef" => depth += 1,
            name @ ("elif" | "else" | "endif") if depth == 0 => return Some((hash, name)),
            "endif" => depth -= 1,
            _ => {}
        }
    }
}
