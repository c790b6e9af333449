//! Numbers, characters and strings.

use super::{Parsed, Parser};
use crate::ast::{Expr, ExprKind, FloatSuffix};
use crate::token::TokenKind;

impl<'a> Parser<'a, '_> {
    pub(super) fn number(&mut self) -> Parsed<Expr<'a>> {
        let token = self.advance();
        let text = &self.names[token.symbol];
        match number(text) {
            Ok(kind) => Ok(Expr { kind, loc: token.loc }),
            Err(problem) => Err(self.fail(token.loc, format!("`{text}` {problem}"))),
        }
    }

    /// Adjacent strings are one.
    pub(super) fn string(&mut self) -> &'a str {
        let mut text = String::new();
        while self.at(TokenKind::String) {
            let symbol = self.advance().symbol;
            unescape(&self.names[symbol], &mut text);
        }
        self.arena.alloc_str(&text)
    }

    pub(super) fn character(&mut self) -> Parsed<u8> {
        let (token, mut text) = (self.advance(), String::new());
        unescape(&self.names[token.symbol], &mut text);
        let mut characters = text.chars().map(u8::try_from);
        match (characters.next(), characters.next()) {
            (Some(Ok(byte)), None) => Ok(byte),
            _ => Err(self.fail(token.loc, "a character literal holds one ASCII character")),
        }
    }
}

fn number(text: &str) -> Result<ExprKind<'static>, &'static str> {
    const MALFORMED: &str = "is not a number";
    let (radix, body) = match text.as_bytes() {
        &[digit] => {
            return Ok(ExprKind::Int { value: (digit - b'0').into(), is_unsigned: false, longs: 0, is_decimal: true });
        }
        [b'0', b'x' | b'X', ..] if text.bytes().any(|byte| byte | 0x20 == b'p') => {
            return hex_float(&text[2..]).ok_or(MALFORMED);
        }
        [b'0', b'x' | b'X', ..] => (16, &text[2..]),
        [b'0', b'b' | b'B', ..] => (2, &text[2..]),
        _ if text.bytes().any(|byte| matches!(byte, b'.' | b'e' | b'E')) => return float(text).ok_or(MALFORMED),
        [b'0', b'0'..=b'9', ..] => (8, text),
        _ => (10, text),
    };
    let digits = body.trim_end_matches(['u', 'U', 'l', 'L']);
    let suffix = &body[digits.len()..];
    let longs = suffix.matches(['l', 'L']).count();
    if longs > 2 || suffix.len() - longs > 1 {
        return Err(MALFORMED);
    }
    match u64::from_str_radix(digits, radix) {
        Ok(value) => {
            Ok(ExprKind::Int { value, is_unsigned: suffix.len() > longs, longs: longs as u8, is_decimal: radix == 10 })
        }
        Err(error) if *error.kind() == std::num::IntErrorKind::PosOverflow => Err("does not fit in 64 bits"),
        Err(_) => Err(MALFORMED),
    }
}

/// What follows the `0x` of `0x1.8p-3`.
fn hex_float(text: &str) -> Option<ExprKind<'static>> {
    let (mantissa, rest) = text.split_once(['p', 'P'])?;
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let (exponent, suffix) = split_suffix(rest)?;
    let digits = u128::from_str_radix(&[whole, fraction].concat(), 16).ok()?;
    let exponent = exponent.parse::<i32>().ok()?.saturating_sub(4 * fraction.len() as i32);
    // In two steps, since the power alone may be out of range.
    let value =
        [exponent / 2, exponent - exponent / 2].iter().fold(digits as f64, |value, &half| value * 2f64.powi(half));
    Some(ExprKind::Float(value, suffix))
}

const INFINITY: &str = "1.#INF";

fn split_suffix(text: &str) -> Option<(&str, FloatSuffix)> {
    use FloatSuffix::{Double, Float, Half, Sized};
    const SUFFIXES: [(&str, FloatSuffix); 7] = [
        ("", FloatSuffix::None),
        ("f", Float),
        ("h", Half),
        ("l", Double),
        ("f16", Sized(16)),
        ("f32", Sized(32)),
        ("f64", Sized(64)),
    ];
    let suffix_start = || text.bytes().position(|byte| matches!(byte | 0x20, b'f' | b'h' | b'l')).unwrap_or(text.len());
    let (digits, suffix) = text.split_at(if text.starts_with(INFINITY) { INFINITY.len() } else { suffix_start() });
    let (_, suffix) = SUFFIXES.into_iter().find(|(spelling, _)| spelling.eq_ignore_ascii_case(suffix))?;
    Some((digits, suffix))
}

fn float(text: &str) -> Option<ExprKind<'static>> {
    let (digits, suffix) = split_suffix(text)?;
    let value = match suffix {
        _ if digits == INFINITY => f64::INFINITY,
        FloatSuffix::Float | FloatSuffix::Sized(32) => digits.parse::<f32>().ok()?.into(),
        _ => digits.parse().ok()?,
    };
    Some(ExprKind::Float(value, suffix))
}

fn unescape(quoted: &str, text: &mut String) {
    let content = quoted.get(1..quoted.len().saturating_sub(1)).unwrap_or("");
    let (plain, rest) = content.split_at(content.find('\\').unwrap_or(content.len()));
    text.push_str(plain);
    let mut characters = rest.chars().peekable();
    while let Some(character) = characters.next() {
        if character != '\\' {
            text.push(character);
            continue;
        }
        let (radix, most) = if characters.next_if_eq(&'x').is_some() { (16, 2) } else { (8, 3) };
        let digits = (0..most).map_while(|_| characters.next_if(|digit| digit.is_digit(radix))?.to_digit(radix));
        match digits.reduce(|code, digit| code * radix + digit) {
            Some(code) => text.extend(char::from_u32(code)),
            None => text.extend(characters.next().map(|letter| match "abtnvfr".find(letter) {
                Some(index) => char::from(7 + index as u8),
                None => letter,
            })),
        }
    }
}
