//! Macro expansion.
//!
//! A macro's replacement is pushed, reversed, on a stack that is read before the file. The macro is active until its
//! tokens have been read, and its name met in that time is never expanded. That is why expansion ends.

use std::ops::Range;

use hlslc_source::{Diagnostic, Loc, Symbol};
use smallvec::SmallVec;

use super::define::{Kind, Macro, Piece, Role};
use super::predefined::Builtin;
use super::{NESTING_LIMIT, Preprocessor, TOKEN_LIMIT, escape, unquote};
use crate::lexer::{Lexer, single_token};
use crate::token::{Token, TokenFlags, TokenKind};

#[derive(Default)]
pub struct State {
    /// The next token is last. An `End` closes an argument that is being expanded on its own.
    pending: Vec<Token>,
    /// Each active macro, and how long `pending` was before its tokens.
    active: Vec<(usize, usize)>,
    /// The arguments and replacements of the calls in progress, innermost last.
    scratch: Vec<Token>,
    /// How many macro calls are in progress.
    pub depth: u32,
    pub work: usize,
    counter: u32,
}

/// The tokens that were pending, and the macros they came from.
pub struct Suspended(Vec<Token>, Vec<(usize, usize)>);

impl State {
    pub fn suspend(&mut self) -> Suspended {
        Suspended(std::mem::take(&mut self.pending), std::mem::take(&mut self.active))
    }

    pub fn resume(&mut self, outer: Suspended) {
        Suspended(self.pending, self.active) = outer;
    }
}

/// Both ranges are in [`State::scratch`].
struct Argument {
    written: Range<usize>,
    expanded: Option<Range<usize>>,
}

type Arguments = SmallVec<[Argument; 8]>;

fn set_spacing(token: &mut Token, like: Token) {
    token.flags.set(TokenFlags::AFTER_SPACE, like.flags.contains(TokenFlags::AFTER_SPACE));
}

impl Preprocessor<'_> {
    pub(super) fn lex(&mut self, lexer: &mut Lexer) -> Token {
        lexer.next(&mut self.names)
    }

    /// Outputs what `token`, just read from the file, stands for.
    pub(super) fn expand_to_output(&mut self, mut token: Token, lexer: &mut Lexer) {
        loop {
            if !self.expand(&mut token, lexer) {
                self.output.push(token);
            }
            match self.next_pending() {
                Some(next) if !self.stopped => token = next,
                _ => return,
            }
        }
    }

    #[inline]
    fn next_pending(&mut self) -> Option<Token> {
        let state = &mut self.expansion;
        while let Some((index, _)) = state.active.pop_if(|&mut (_, floor)| floor >= state.pending.len()) {
            self.macros.list[index].is_active = false;
        }
        state.pending.pop()
    }

    /// Drops what is left of a directive's expansions.
    pub(super) fn discard_pending(&mut self) {
        while self.next_pending().is_some() {}
    }

    pub(super) fn next_unexpanded(&mut self, lexer: &mut Lexer) -> Token {
        while !self.stopped {
            if let Some(token) = self.next_pending() {
                return token;
            }
            let token = self.lex(lexer);
            if token.kind != TokenKind::Hash || lexer.in_directive || !token.flags.contains(TokenFlags::STARTS_LINE) {
                return token;
            }
            self.recording = None;
            self.directive(token.loc, lexer);
        }
        Token::end(lexer.loc())
    }

    pub(super) fn next_expanded(&mut self, lexer: &mut Lexer) -> Token {
        loop {
            let mut token = self.next_unexpanded(lexer);
            if !self.expand(&mut token, lexer) {
                return token;
            }
        }
    }

    /// Whether `token` began a macro's use, whose replacement is now pending.
    #[inline]
    fn expand(&mut self, token: &mut Token, lexer: &mut Lexer) -> bool {
        if let Some(names) = &mut self.recording {
            names.push(token.symbol);
        }
        let Some(index) = self.macro_named(*token) else { return false };
        if self.macros.list[index].is_active {
            token.flags |= TokenFlags::NO_EXPAND;
            return false;
        }
        self.invoke(index, *token, lexer)
    }

    #[inline]
    fn macro_named(&self, token: Token) -> Option<usize> {
        self.macros.find(token.symbol).filter(|_| !token.flags.contains(TokenFlags::NO_EXPAND))
    }

    fn invoke(&mut self, index: usize, name: Token, lexer: &mut Lexer) -> bool {
        let kind = self.macros.list[index].kind;
        if matches!(kind, Kind::Function | Kind::Variadic) {
            let is_call = match self.expansion.pending.last() {
                Some(next) => next.kind == TokenKind::LParen,
                None => lexer.peek_byte() == b'(',
            };
            if !is_call {
                return false;
            }
        }
        if self.expansion.depth == NESTING_LIMIT {
            self.stop(name.loc, format!("macro calls are nested more than {NESTING_LIMIT} deep"));
            return true;
        }
        let base = self.expansion.scratch.len();
        self.expansion.depth += 1;
        match kind {
            Kind::Builtin(builtin) => self.builtin(builtin, name, lexer),
            Kind::Object => self.replace(index, name, &mut [], lexer),
            _ => self.arguments(index, name, lexer).and_then(|mut list| self.replace(index, name, &mut list, lexer)),
        };
        self.expansion.depth -= 1;
        self.expansion.scratch.truncate(base);
        true
    }

    /// Counts tokens and bytes against the limit.
    fn spend(&mut self, work: usize, loc: Loc) -> Option<()> {
        self.expansion.work += work;
        if self.expansion.work > TOKEN_LIMIT {
            self.stop(loc, format!("macros expand to more than {TOKEN_LIMIT} tokens"));
        }
        (!self.stopped).then_some(())
    }

    /// Reads from `(` to `)`.
    fn arguments(&mut self, index: usize, name: Token, lexer: &mut Lexer) -> Option<Arguments> {
        let definition = &self.macros.list[index];
        let (expected, is_variadic) = (definition.parameters.len(), definition.kind == Kind::Variadic);
        let mut arguments = Arguments::new();
        let base = self.expansion.scratch.len();
        let (mut start, mut open) = (base, 0u32);
        self.next_unexpanded(lexer);
        loop {
            let token = self.next_unexpanded(lexer);
            let ends_argument = match token.kind {
                TokenKind::Comma => open == 0 && !(is_variadic && arguments.len() + 1 == expected),
                TokenKind::RParen => open == 0,
                TokenKind::End => {
                    self.stop(name.loc, format!("the arguments of macro `{}` have no `)`", &self.names[name.symbol]));
                    return None;
                }
                _ => false,
            };
            if ends_argument {
                let end = self.expansion.scratch.len();
                arguments.push(Argument { written: std::mem::replace(&mut start, end)..end, expanded: None });
                if token.kind == TokenKind::RParen {
                    break;
                }
            } else {
                open = open + u32::from(token.kind == TokenKind::LParen) - u32::from(token.kind == TokenKind::RParen);
                self.expansion.scratch.push(token);
            }
        }
        self.spend(start - base, name.loc)?;
        if let Some(names) = &mut self.recording {
            names.extend(self.expansion.scratch[base..].iter().map(|token| token.symbol));
        }
        if is_variadic && arguments.len() + 1 == expected {
            arguments.push(Argument { written: start..start, expanded: None });
        }
        if arguments.len() != expected && !(expected == 0 && arguments.len() == 1 && start == base) {
            let amount = if arguments.len() < expected { "few" } else { "many" };
            let (text, given) = (&self.names[name.symbol], arguments.len());
            let message = format!("too {amount} arguments for macro `{text}`: it takes {expected}, not {given}");
            self.report(Diagnostic::error(name.loc, message).label(self.macros.list[index].name_loc, "defined here"));
            return None;
        }
        Some(arguments)
    }

    /// Makes the macro's body pending, with the arguments put in.
    fn replace(&mut self, index: usize, name: Token, arguments: &mut [Argument], lexer: &mut Lexer) -> Option<()> {
        let pieces = self.pieces(index);
        self.spend(pieces.len() + 1, name.loc)?;
        if pieces.is_empty() {
            return Some(());
        }
        let Macro { body, body_bytes, is_plain, .. } = self.macros.list[index];
        let Some(start) = self.sources.add_expansion(body, body_bytes, name.loc) else {
            return self.spend(TOKEN_LIMIT, name.loc);
        };
        let place = |token: Token| Token { loc: start.offset(token.loc.0 - body.0), ..token };
        let floor = self.expansion.pending.len();
        if is_plain {
            self.expansion.pending.extend(self.macros.pieces[pieces].iter().rev().map(|piece| place(piece.token)));
        } else {
            self.expand_arguments(pieces.clone(), arguments, lexer);
            let result = self.expansion.scratch.len();
            self.substitute(index, pieces, arguments, place)?;
            self.expansion.pending.extend(self.expansion.scratch[result..].iter().rev());
        }
        if let Some(first) = self.expansion.pending[floor..].last_mut() {
            set_spacing(first, name);
        }
        self.expansion.active.push((index, floor));
        self.macros.list[index].is_active = true;
        Some(())
    }

    /// Whether the piece at `at` of a body that ends at `end` takes its argument as written.
    fn is_verbatim(&self, at: usize, end: usize) -> bool {
        !self.options.legacy_pasting && self.macros.pieces[at..end.min(at + 2)].iter().any(|piece| piece.is_pasted)
    }

    /// Expands, once each, the arguments that the body uses in that form.
    fn expand_arguments(&mut self, pieces: Range<usize>, arguments: &mut [Argument], lexer: &mut Lexer) {
        for at in pieces.clone() {
            let Role::Argument(parameter) = self.macros.pieces[at].role else { continue };
            let argument = &mut arguments[parameter as usize];
            if argument.expanded.is_some() || self.is_verbatim(at, pieces.end) {
                continue;
            }
            let written = &self.expansion.scratch[argument.written.clone()];
            if written.iter().all(|&token| self.macro_named(token).is_none()) {
                argument.expanded = Some(argument.written.clone());
                continue;
            }
            self.expansion.pending.push(Token::end(written[0].loc));
            self.expansion.pending.extend(written.iter().rev());
            let start = self.expansion.scratch.len();
            loop {
                match self.next_expanded(lexer) {
                    Token { kind: TokenKind::End, .. } => break,
                    token => self.expansion.scratch.push(token),
                }
            }
            argument.expanded = Some(start..self.expansion.scratch.len());
        }
    }

    /// Appends the replacement to the scratch tokens.
    fn substitute(
        &mut self,
        index: usize,
        pieces: Range<usize>,
        arguments: &[Argument],
        place: impl Fn(Token) -> Token,
    ) -> Option<()> {
        let variadic =
            (self.macros.list[index].kind == Kind::Variadic).then(|| Role::Argument(arguments.len() as u16 - 1));
        // Where the run of pieces joined by `##` starts.
        let mut run = 0;
        for at in pieces.clone() {
            let Piece { token, role, is_pasted } = self.macros.pieces[at];
            let token = place(token);
            let start = self.expansion.scratch.len();
            match role {
                Role::Literal => self.expansion.scratch.push(token),
                Role::Stringified(parameter) => {
                    let text = self.stringify(arguments[parameter as usize].written.clone());
                    self.spend(text.len(), token.loc)?;
                    let symbol = self.names.intern(&text);
                    self.expansion.scratch.push(Token { kind: TokenKind::String, symbol, ..token });
                }
                Role::Argument(parameter) => {
                    let Argument { written, expanded } = &arguments[parameter as usize];
                    let range = expanded.as_ref().filter(|_| !self.is_verbatim(at, pieces.end)).unwrap_or(written);
                    self.spend(range.len(), token.loc)?;
                    self.expansion.scratch.extend_from_within(range.clone());
                    if let Some(first) = self.expansion.scratch.get_mut(start) {
                        set_spacing(first, token);
                    }
                }
            }
            let is_empty = self.expansion.scratch.len() == start;
            if !is_pasted {
                run = start;
            } else if run < start
                && Some(role) == variadic
                && self.expansion.scratch[start - 1].kind == TokenKind::Comma
            {
                // In `, ## __VA_ARGS__` the comma goes when there are no arguments, and nothing is pasted.
                self.expansion.scratch.truncate(if is_empty { start - 1 } else { usize::MAX });
            } else if run < start && !is_empty {
                self.paste(start, token.loc)?;
            }
        }
        Some(())
    }

    /// Joins the scratch token at `right` to the one before it.
    fn paste(&mut self, right: usize, loc: Loc) -> Option<()> {
        let [left_token, right_token] = [right - 1, right].map(|at| self.expansion.scratch[at]);
        let text = [left_token.spelling(&self.names), right_token.spelling(&self.names)].concat();
        self.spend(text.len() / 4, loc)?;
        let Some(kind) = single_token(&text) else {
            self.error(loc, format!("pasting forms `{text}`, which is not one token"));
            return Some(());
        };
        let symbol = if kind.has_spelling() { self.names.intern(&text) } else { Symbol::default() };
        self.expansion.scratch[right - 1] =
            Token { kind, symbol, flags: left_token.flags - TokenFlags::NO_EXPAND, loc };
        self.expansion.scratch.remove(right);
        Some(())
    }

    fn stringify(&self, range: Range<usize>) -> String {
        let mut text = String::from('"');
        for token in &self.expansion.scratch[range] {
            if text.len() > TOKEN_LIMIT {
                break;
            } else if text.len() > 1 && token.flags.contains(TokenFlags::AFTER_SPACE) {
                text.push(' ');
            }
            match token.spelling(&self.names) {
                spelling if spelling.contains(['"', '\'']) => text += &escape(spelling),
                spelling => text += spelling,
            }
        }
        text + "\""
    }

    #[cold]
    fn builtin(&mut self, builtin: Builtin, name: Token, lexer: &mut Lexer) -> Option<()> {
        self.recording = None;
        let number = |value: u32| (TokenKind::Number, value.to_string());
        let string = |text: &str| (TokenKind::String, format!("\"{}\"", escape(text)));
        let (kind, text) = match builtin {
            Builtin::Line => number(self.sources.position(name.loc)?.line),
            Builtin::File => string(self.sources.position(name.loc)?.name),
            Builtin::BaseFile => string(&self.sources.files().next()?.name),
            Builtin::IncludeLevel => number(self.includes.depth() as u32),
            Builtin::Counter => {
                self.expansion.counter += 1;
                number(self.expansion.counter - 1)
            }
            Builtin::HasInclude => {
                self.operator_punctuation(name, TokenKind::LParen, lexer)?;
                let found = self.has_include(lexer);
                self.operator_punctuation(name, TokenKind::RParen, lexer)?;
                number(found?.into())
            }
            Builtin::Pragma => {
                self.operator_punctuation(name, TokenKind::LParen, lexer)?;
                let literal = self.next_expanded(lexer);
                let text = (literal.kind == TokenKind::String).then(|| unquote(&self.names[literal.symbol]));
                self.operator_punctuation(name, TokenKind::RParen, lexer)?;
                let text = text.or_else(|| self.fail(literal.loc, "`_Pragma` takes a string"))?;
                let token = self.pragma_operator(&text, name.loc)?;
                self.expansion.pending.push(token);
                return Some(());
            }
        };
        self.expansion.pending.push(Token { kind, symbol: self.names.intern(&text), ..name });
        Some(())
    }

    fn operator_punctuation(&mut self, operator: Token, kind: TokenKind, lexer: &mut Lexer) -> Option<()> {
        if self.next_unexpanded(lexer).kind != kind {
            self.stop(operator.loc, format!("`{}` takes one operand in parentheses", &self.names[operator.symbol]));
        }
        (!self.stopped).then_some(())
    }

    /// What a macro expands to, without the quotes of any strings, if it is defined.
    pub(super) fn string_macro(&mut self, name: &str) -> Option<(String, Loc)> {
        let symbol = self.names.find(name)?;
        let loc = self.macros.list[self.macros.find(symbol)?].name_loc;
        self.expansion.pending.push(Token { kind: TokenKind::Name, symbol, ..Token::end(loc) });
        let mut lexer = Lexer::new("", loc);
        let mut text = String::new();
        loop {
            let token = self.next_expanded(&mut lexer);
            match token.kind {
                TokenKind::String => text += &unquote(&self.names[token.symbol]),
                TokenKind::End => return Some((text, loc)),
                // No two words of a root signature stand side by side, so none needs a space.
                kind => text += kind.punctuation().unwrap_or(&self.names[token.symbol]),
            }
        }
    }
}
