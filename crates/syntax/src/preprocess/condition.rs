//! The expressions of `#if`, evaluated as they are read.

use hlslc_source::Loc;

use super::{NESTING_LIMIT, Preprocessor, unquote};
use crate::lexer::Lexer;
use crate::symbols;
use crate::token::{Token, TokenKind};

#[derive(Clone, Copy)]
struct Value {
    bits: u64,
    is_unsigned: bool,
}

impl From<bool> for Value {
    fn from(value: bool) -> Self {
        Value { bits: value.into(), is_unsigned: false }
    }
}

struct Evaluator<'e, 'p, 't> {
    pp: &'e mut Preprocessor<'p>,
    lexer: &'e mut Lexer<'t>,
    token: Token,
    depth: u32,
}

impl Preprocessor<'_> {
    /// Reads the rest of the line. A wrong expression is reported, and is false.
    pub(super) fn condition(&mut self, lexer: &mut Lexer) -> bool {
        let token = self.next_expanded(lexer);
        let mut evaluator = Evaluator { pp: self, lexer, token, depth: 0 };
        let value = evaluator.expression(0, true);
        value.and_then(|value| evaluator.expect(TokenKind::End, "an operator").and(Some(value.bits != 0))) == Some(true)
    }
}

fn precedence(kind: TokenKind) -> Option<u8> {
    use TokenKind::*;
    Some(match kind {
        Comma => 0,
        Question => 1,
        PipePipe => 2,
        AmpAmp => 3,
        Pipe => 4,
        Caret => 5,
        Amp => 6,
        EqEq | BangEq => 7,
        Less | Greater | LessEq | GreaterEq => 8,
        Shl | Shr => 9,
        Plus | Minus => 10,
        Star | Slash | Percent => 11,
        _ => return None,
    })
}

const UNARY: u8 = 12;

impl Evaluator<'_, '_, '_> {
    fn advance(&mut self) -> Token {
        std::mem::replace(&mut self.token, self.pp.next_expanded(self.lexer))
    }

    fn expect(&mut self, kind: TokenKind, what: &str) -> Option<Token> {
        if self.token.kind == kind { Some(self.advance()) } else { self.expected(self.token.loc, what) }
    }

    fn expected<T>(&mut self, loc: Loc, what: &str) -> Option<T> {
        self.pp.fail(loc, format!("expected {what} in this `#if` expression"))
    }

    /// Takes operators that bind at least as tightly as `lowest`. Division by zero matters only where `is_live`.
    fn expression(&mut self, lowest: u8, is_live: bool) -> Option<Value> {
        if self.depth == NESTING_LIMIT {
            return self.pp.fail(self.token.loc, format!("this expression is nested more than {NESTING_LIMIT} deep"));
        }
        self.depth += 1;
        let mut left = self.operand(is_live)?;
        while let Some(level) = precedence(self.token.kind).filter(|&level| level >= lowest) {
            let operator = self.advance();
            let is_true = left.bits != 0;
            left = match operator.kind {
                TokenKind::Question => {
                    let then = self.expression(0, is_live && is_true)?;
                    self.expect(TokenKind::Colon, "`:`")?;
                    let other = self.expression(level, is_live && !is_true)?;
                    Value { is_unsigned: then.is_unsigned || other.is_unsigned, ..if is_true { then } else { other } }
                }
                TokenKind::AmpAmp => (is_true & (self.expression(level + 1, is_live && is_true)?.bits != 0)).into(),
                TokenKind::PipePipe => (is_true | (self.expression(level + 1, is_live && !is_true)?.bits != 0)).into(),
                kind => match binary(kind, left, self.expression(level + 1, is_live)?) {
                    None if is_live => return self.pp.fail(operator.loc, "division by zero in this `#if` expression"),
                    value => value.unwrap_or(left),
                },
            };
        }
        self.depth -= 1;
        Some(left)
    }

    fn operand(&mut self, is_live: bool) -> Option<Value> {
        if &self.pp.names[self.token.symbol] == "defined" {
            return self.defined();
        }
        let token = self.advance();
        match token.kind {
            TokenKind::Name => Some((token.symbol == symbols::TRUE).into()),
            TokenKind::Number => {
                integer(&self.pp.names[token.symbol]).or_else(|| self.expected(token.loc, "an integer"))
            }
            TokenKind::Char => match *unquote(&self.pp.names[token.symbol]).as_bytes() {
                [byte] => Some(Value { bits: byte.into(), is_unsigned: false }),
                [b'\\', b'0'] => Some(false.into()),
                _ => self.expected(token.loc, "one character"),
            },
            TokenKind::LParen => {
                let value = self.expression(0, is_live)?;
                self.expect(TokenKind::RParen, "`)`").and(Some(value))
            }
            TokenKind::Plus => self.expression(UNARY, is_live),
            TokenKind::Minus => self.expression(UNARY, is_live).map(|v| Value { bits: v.bits.wrapping_neg(), ..v }),
            TokenKind::Tilde => self.expression(UNARY, is_live).map(|v| Value { bits: !v.bits, ..v }),
            TokenKind::Bang => self.expression(UNARY, is_live).map(|v| (v.bits == 0).into()),
            _ => self.expected(token.loc, "a value"),
        }
    }

    fn defined(&mut self) -> Option<Value> {
        let first = self.pp.next_unexpanded(self.lexer);
        let has_parentheses = first.kind == TokenKind::LParen;
        let name = if has_parentheses { self.pp.next_unexpanded(self.lexer) } else { first };
        if name.kind != TokenKind::Name {
            return self.expected(name.loc, "a macro's name");
        }
        self.advance();
        if has_parentheses {
            self.expect(TokenKind::RParen, "`)`")?;
        }
        Some(self.pp.macros.is_defined(name.symbol).into())
    }
}

/// `None` for division by zero.
fn binary(operator: TokenKind, left: Value, right: Value) -> Option<Value> {
    use TokenKind::*;
    let is_unsigned = left.is_unsigned || (right.is_unsigned && !matches!(operator, Shl | Shr));
    let [a, b] = [left, right].map(|v| if is_unsigned { i128::from(v.bits) } else { i128::from(v.bits as i64) });
    let result = match operator {
        EqEq => return Some((a == b).into()),
        BangEq => return Some((a != b).into()),
        Less => return Some((a < b).into()),
        Greater => return Some((a > b).into()),
        LessEq => return Some((a <= b).into()),
        GreaterEq => return Some((a >= b).into()),
        Pipe => a | b,
        Caret => a ^ b,
        Amp => a & b,
        Shl => a << right.bits.min(64),
        Shr => a >> right.bits.min(64),
        Plus => a + b,
        Minus => a - b,
        Star => a.wrapping_mul(b),
        Slash => a.checked_div(b)?,
        Percent => a.checked_rem(b)?,
        _ => return Some(right),
    };
    Some(Value { bits: result as u64, is_unsigned })
}

fn integer(text: &str) -> Option<Value> {
    let digits = text.trim_end_matches(['u', 'U', 'l', 'L']);
    let (radix, prefix) = match digits.as_bytes() {
        [b'0', b'x' | b'X', ..] => (16, 2),
        [b'0', b'b' | b'B', ..] => (2, 2),
        [b'0', ..] => (8, 0),
        _ => (10, 0),
    };
    let bits = u64::from_str_radix(&digits[prefix..], radix).ok()?;
    Some(Value { bits, is_unsigned: text.contains(['u', 'U']) || bits > i64::MAX as u64 })
}
