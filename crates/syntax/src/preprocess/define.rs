//! Macro definitions. Most are never used, so a body stays text until its first use.

use std::ops::Range;

use hlslc_source::{Diagnostic, Loc, Symbol};

use super::Preprocessor;
use super::predefined::Builtin;
use crate::lexer::Lexer;
use crate::token::{Token, TokenFlags, TokenKind};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Object,
    Function,
    /// The last parameter takes the remaining arguments.
    Variadic,
    Builtin(Builtin),
}

pub struct Macro {
    pub kind: Kind,
    pub name_loc: Loc,
    /// In [`Macros::parameters`].
    pub parameters: Range<u32>,
    pub body: Loc,
    pub body_bytes: u32,
    /// In [`Macros::pieces`], once the body is lexed.
    pieces: Option<Range<u32>>,
    /// No piece needs more than copying.
    pub is_plain: bool,
    /// Set while its own expansion is being read.
    pub is_active: bool,
}

/// One step of a macro's body.
#[derive(Clone, Copy)]
pub struct Piece {
    pub token: Token,
    pub role: Role,
    /// `##` comes before it.
    pub is_pasted: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Literal,
    Argument(u16),
    Stringified(u16),
}

#[derive(Default)]
pub struct Macros {
    /// By symbol: one more than the index in `list`, or zero.
    by_name: Vec<u32>,
    pub list: Vec<Macro>,
    parameters: Vec<Symbol>,
    pub pieces: Vec<Piece>,
}

const PARAMETER_LIMIT: usize = 1024;

pub fn widen(range: &Range<u32>) -> Range<usize> {
    range.start as usize..range.end as usize
}

impl Macro {
    fn new(kind: Kind, name_loc: Loc, parameters: Range<u32>, body: Loc, body_bytes: u32) -> Self {
        Macro { kind, name_loc, parameters, body, body_bytes, pieces: None, is_plain: false, is_active: false }
    }
}

impl Macros {
    #[inline]
    pub fn find(&self, name: Symbol) -> Option<usize> {
        (*self.by_name.get(name.index())? as usize).checked_sub(1)
    }

    #[inline]
    pub fn is_defined(&self, name: Symbol) -> bool {
        self.find(name).is_some()
    }

    /// A definition is known by its place.
    #[inline]
    pub fn place_of(&self, name: Symbol) -> Option<Loc> {
        self.find(name).map(|index| self.list[index].name_loc)
    }

    pub fn remove(&mut self, name: Symbol) {
        if let Some(slot) = self.by_name.get_mut(name.index()) {
            *slot = 0;
        }
    }

    pub fn add_builtin(&mut self, name: Symbol, builtin: Builtin) {
        self.add(name, Macro::new(Kind::Builtin(builtin), Loc::NONE, 0..0, Loc::NONE, 0));
    }

    fn add(&mut self, name: Symbol, definition: Macro) -> usize {
        if self.by_name.len() <= name.index() {
            self.by_name.resize((name.index() + 1).next_multiple_of(1024), 0);
        }
        self.list.push(definition);
        self.by_name[name.index()] = self.list.len() as u32;
        self.list.len() - 1
    }
}

impl Preprocessor<'_> {
    pub(super) fn define(&mut self, lexer: &mut Lexer) -> Option<()> {
        let name = self.macro_name(lexer)?;
        if &self.names[name.symbol] == "defined" {
            return self.fail(name.loc, "`defined` cannot be a macro's name");
        }
        let first_parameter = self.macros.parameters.len();
        let has_parameters = match lexer.next_byte() {
            b'\\' => {
                let token = lexer.clone().next(&mut self.names);
                token.kind == TokenKind::LParen && !token.flags.contains(TokenFlags::AFTER_SPACE)
            }
            byte => byte == b'(',
        };
        let kind = if has_parameters { self.parameters(lexer)? } else { Kind::Object };
        let parameters = first_parameter as u32..self.macros.parameters.len() as u32;
        let body = lexer.loc();
        let text = lexer.rest_of_line();
        let old = self.macros.find(name.symbol);
        let new = self.macros.add(name.symbol, Macro::new(kind, name.loc, parameters, body, text.len() as u32));
        // Only `#` and `##` can make a body wrong.
        if text.contains('#') {
            self.pieces(new);
        }
        if let Some(old) = old.filter(|&old| !self.same_definition(old, new)) {
            let message = format!("macro `{}` redefined", &self.names[name.symbol]);
            let warning = Diagnostic::warning("macro-redefined", name.loc, message);
            self.report(warning.label(self.macros.list[old].name_loc, "the earlier definition"));
        }
        Some(())
    }

    pub(super) fn macro_name(&mut self, lexer: &mut Lexer) -> Option<Token> {
        let token = self.lex(lexer);
        if token.kind == TokenKind::Name { Some(token) } else { self.fail(token.loc, "expected a macro's name") }
    }

    fn parameters(&mut self, lexer: &mut Lexer) -> Option<Kind> {
        let first = self.macros.parameters.len();
        self.lex(lexer);
        loop {
            let mut token = self.lex(lexer);
            let earlier = &self.macros.parameters[first..];
            let name = match token.kind {
                TokenKind::RParen if earlier.is_empty() => return Some(Kind::Function),
                _ if earlier.len() == PARAMETER_LIMIT => {
                    return self.fail(token.loc, format!("a macro may have at most {PARAMETER_LIMIT} parameters"));
                }
                TokenKind::Ellipsis => self.names.intern("__VA_ARGS__"),
                TokenKind::Name if earlier.contains(&token.symbol) => {
                    return self.fail(token.loc, format!("duplicate macro parameter `{}`", &self.names[token.symbol]));
                }
                TokenKind::Name => std::mem::replace(&mut token, self.lex(lexer)).symbol,
                _ => return self.fail(token.loc, "expected the name of a macro parameter"),
            };
            self.macros.parameters.push(name);
            match token.kind {
                TokenKind::Comma => {}
                TokenKind::RParen => return Some(Kind::Function),
                TokenKind::Ellipsis if self.lex(lexer).kind == TokenKind::RParen => return Some(Kind::Variadic),
                _ => return self.fail(token.loc, "expected `)` to end the macro's parameters"),
            }
        }
    }

    /// The body of a macro, as a range of [`Macros::pieces`].
    #[inline]
    pub(super) fn pieces(&mut self, index: usize) -> Range<usize> {
        widen(&self.macros.list[index].pieces.clone().unwrap_or_else(|| self.lex_body(index)))
    }

    fn lex_body(&mut self, index: usize) -> Range<u32> {
        let Macro { kind, body, body_bytes, ref parameters, .. } = self.macros.list[index];
        let parameters = &self.macros.parameters[widen(parameters)];
        let parameter = |token: Token| parameters.iter().position(|&name| name == token.symbol).map(|at| at as u16);
        let pieces = &mut self.macros.pieces;
        let first = pieces.len();
        let mut lexer = Lexer::new(&self.sources.text_from(body)[..body_bytes as usize], body);
        let mut paste = None;
        loop {
            let token = lexer.next(&mut self.names);
            let role = match token.kind {
                TokenKind::End => break,
                TokenKind::HashHash => {
                    paste = Some(token.loc);
                    if pieces.len() == first { break } else { continue }
                }
                TokenKind::Hash if kind != Kind::Object => match parameter(lexer.next(&mut self.names)) {
                    Some(parameter) => Role::Stringified(parameter),
                    None => {
                        self.diagnostics.error(token.loc, "`#` is not followed by a macro parameter");
                        break;
                    }
                },
                TokenKind::Name => parameter(token).map_or(Role::Literal, Role::Argument),
                _ => Role::Literal,
            };
            pieces.push(Piece { token, role, is_pasted: paste.take().is_some() });
        }
        if let Some(loc) = paste {
            self.diagnostics.error(loc, "`##` cannot start or end a macro's body");
        }
        let definition = &mut self.macros.list[index];
        definition.is_plain = pieces[first..].iter().all(|piece| piece.role == Role::Literal && !piece.is_pasted);
        definition.pieces.insert(first as u32..pieces.len() as u32).clone()
    }

    fn same_definition(&mut self, a: usize, b: usize) -> bool {
        let bodies = [self.pieces(a), self.pieces(b)];
        let [a_body, b_body] = bodies.map(|range| {
            self.macros.pieces[range].iter().enumerate().map(|(index, Piece { token, role, is_pasted })| {
                let spaced = index > 0 && token.flags.contains(TokenFlags::AFTER_SPACE);
                (token.kind, token.symbol, spaced, *role, *is_pasted)
            })
        });
        let [a, b] = [a, b]
            .map(|index| &self.macros.list[index])
            .map(|definition| (definition.kind, &self.macros.parameters[widen(&definition.parameters)]));
        a == b && a_body.eq(b_body)
    }
}
