//! Text to tokens.

use std::borrow::Cow;

use hlslc_source::Loc;

use crate::{Result, error, is_name_byte};

#[derive(Clone, PartialEq, Debug)]
pub enum Kind<'a> {
    /// A keyword, a type or a number.
    Word(&'a str),
    Local(Cow<'a, str>),
    Global(Cow<'a, str>),
    /// `!name` or `!0`
    Metadata(&'a str),
    /// `#0`, or the start of a debug record.
    Hash(&'a str),
    Label(Cow<'a, str>),
    String(Cow<'a, [u8]>),
    Punctuation(u8),
    End,
}

#[derive(Clone, Debug)]
pub struct Token<'a> {
    pub kind: Kind<'a>,
    pub loc: Loc,
    /// Attribute lists have no closing mark, so the end of the line stands for one.
    pub starts_line: bool,
}

/// The last token is [`Kind::End`].
pub fn tokens(text: &str, start: Loc) -> Result<Vec<Token<'_>>> {
    let mut lexer = Lexer { text, start, at: if text.starts_with('\u{feff}') { 3 } else { 0 } };
    let mut tokens = Vec::with_capacity(text.len() / 6);
    loop {
        let starts_line = lexer.skip_blanks() || tokens.is_empty();
        let (loc, kind) = (lexer.loc(), lexer.token()?);
        let is_last = kind == Kind::End;
        tokens.push(Token { kind, loc, starts_line: starts_line || is_last });
        if is_last {
            return Ok(tokens);
        }
    }
}

pub fn into_text(bytes: Cow<[u8]>) -> Cow<str> {
    match bytes {
        Cow::Borrowed(bytes) => String::from_utf8_lossy(bytes),
        Cow::Owned(bytes) => String::from_utf8_lossy(&bytes).into_owned().into(),
    }
}

struct Lexer<'a> {
    text: &'a str,
    start: Loc,
    at: usize,
}

impl<'a> Lexer<'a> {
    fn loc(&self) -> Loc {
        self.start.offset(self.at as u32)
    }

    fn peek(&self) -> Option<u8> {
        self.text.as_bytes().get(self.at).copied()
    }

    fn eat(&mut self, byte: u8) -> bool {
        let is_next = self.peek() == Some(byte);
        if is_next {
            self.at += 1;
        }
        is_next
    }

    fn take_while(&mut self, accept: impl Fn(u8) -> bool) -> &'a str {
        let from = self.at;
        self.at += self.text.as_bytes()[from..].iter().take_while(|&&byte| accept(byte)).count();
        &self.text[from..self.at]
    }

    /// Whether a line ended.
    fn skip_blanks(&mut self) -> bool {
        let mut ends_line = false;
        loop {
            ends_line |= self.take_while(|byte| byte.is_ascii_whitespace()).contains('\n');
            if self.eat(b';') {
                self.take_while(|byte| byte != b'\n');
            } else if let Some(length) = self.text[self.at..].strip_prefix("/*").and_then(|rest| rest.find("*/")) {
                self.at += length + "/**/".len();
            } else {
                return ends_line;
            }
        }
    }

    fn token(&mut self) -> Result<Kind<'a>> {
        let Some(first) = self.peek() else { return Ok(Kind::End) };
        if first == b'"' {
            let bytes = self.string()?;
            return Ok(if self.eat(b':') { Kind::Label(into_text(bytes)) } else { Kind::String(bytes) });
        }
        if is_name_byte(first) || first == b'+' {
            let word = self.take_while(|byte| is_name_byte(byte) || byte == b'+');
            return Ok(if self.eat(b':') { Kind::Label(word.into()) } else { Kind::Word(word) });
        }
        if !first.is_ascii_punctuation() {
            return error(self.loc(), "unexpected character; the input must be LLVM IR as text");
        }
        self.at += 1;
        Ok(match first {
            b'%' => Kind::Local(self.name()?),
            b'@' => Kind::Global(self.name()?),
            b'!' if self.peek().is_some_and(is_name_byte) => Kind::Metadata(self.take_while(is_name_byte)),
            b'#' => Kind::Hash(self.take_while(is_name_byte)),
            _ => Kind::Punctuation(first),
        })
    }

    fn name(&mut self) -> Result<Cow<'a, str>> {
        match self.peek() {
            Some(b'"') => Ok(into_text(self.string()?)),
            Some(byte) if is_name_byte(byte) => Ok(self.take_while(is_name_byte).into()),
            _ => error(self.loc(), "expected a name"),
        }
    }

    fn string(&mut self) -> Result<Cow<'a, [u8]>> {
        let opening = self.loc();
        self.at += 1;
        let mut rest = self.take_while(|byte| byte != b'"').as_bytes();
        if !self.eat(b'"') {
            return error(opening, "the string does not end");
        }
        if !rest.contains(&b'\\') {
            return Ok(rest.into());
        }
        let (mut bytes, digit) = (Vec::new(), |byte: &u8| char::from(*byte).to_digit(16));
        while let [first, after @ ..] = rest {
            let (byte, skipped) = match after {
                [b'\\', ..] if *first == b'\\' => (b'\\', 1),
                [high, low, ..] if *first == b'\\' => {
                    digit(high).zip(digit(low)).map_or((*first, 0), |(high, low)| ((high * 16 + low) as u8, 2))
                }
                _ => (*first, 0),
            };
            bytes.push(byte);
            rest = &after[skipped..];
        }
        Ok(bytes.into())
    }
}
