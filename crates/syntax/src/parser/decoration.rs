//! The attributes before a declaration or statement, and the annotations after a declarator.

use smallvec::SmallVec;

use super::{Parsed, Parser};
use crate::ast::{Annotation, Attribute, Expr, Register};
use crate::symbols;
use crate::token::TokenKind;

impl<'a> Parser<'a, '_> {
    #[inline]
    pub(super) fn attributes(&mut self) -> Parsed<&'a [Attribute<'a>]> {
        if self.at(TokenKind::LBracket) { self.attribute_lists() } else { Ok(&[]) }
    }

    fn attribute_lists(&mut self) -> Parsed<&'a [Attribute<'a>]> {
        let mut attributes = SmallVec::<[Attribute; 2]>::new();
        while self.eat(TokenKind::LBracket) {
            let is_double = self.eat(TokenKind::LBracket);
            loop {
                let (mut namespace, mut name) = (None, self.identifier()?);
                if self.eat(TokenKind::ColonColon) {
                    (namespace, name) = (Some(name.symbol), self.identifier()?);
                }
                let mut args = SmallVec::new();
                if self.at(TokenKind::LParen) {
                    self.arguments(&mut args)?;
                }
                attributes.push(Attribute { namespace, name, args: self.slice(&args) });
                if !self.eat(TokenKind::Comma) {
                    break;
                }
            }
            for _ in 0..=usize::from(is_double) {
                self.expect(TokenKind::RBracket)?;
            }
        }
        Ok(self.slice(&attributes))
    }

    pub(super) fn more_attributes(&mut self, attributes: &mut &'a [Attribute<'a>]) -> Parsed<()> {
        if self.at(TokenKind::LBracket) {
            let more = self.attribute_lists()?;
            *attributes = self.slice(&[*attributes, more].concat());
        }
        Ok(())
    }

    #[inline(always)]
    pub(super) fn annotations(&mut self) -> Parsed<&'a [Annotation<'a>]> {
        if self.at(TokenKind::Colon) { self.annotation_list() } else { Ok(&[]) }
    }

    fn annotation_list(&mut self) -> Parsed<&'a [Annotation<'a>]> {
        let mut annotations = SmallVec::<[Annotation; 2]>::new();
        while self.eat(TokenKind::Colon) {
            let token = self.peek();
            annotations.push(match token.symbol {
                symbols::REGISTER => self.register()?,
                symbols::PACKOFFSET => Annotation::PackOffset(self.pack_offset()?, token.loc),
                _ if token.kind == TokenKind::Name
                    && self.ahead(1).kind == TokenKind::LParen
                    && token.symbol != symbols::SIZEOF =>
                {
                    self.payload_access()?
                }
                _ if Self::is_identifier(token) && self.at_semantic_end() => Annotation::Semantic(self.identifier()?),
                _ => {
                    let width = self.conditional()?;
                    Annotation::BitWidth(self.alloc(width))
                }
            });
        }
        Ok(self.slice(&annotations))
    }

    fn at_semantic_end(&self) -> bool {
        use TokenKind::{Colon, Comma, End, Eq, LBrace, Less, Name, RBrace, RParen, Semicolon};
        matches!(self.ahead(1).kind, Semicolon | Comma | RParen | LBrace | RBrace | Colon | Eq | Less | Name | End)
    }

    fn payload_access(&mut self) -> Parsed<Annotation<'a>> {
        let (access, mut stages) = (self.identifier()?, Vec::new());
        self.expect(TokenKind::LParen)?;
        while let Some(stage) = self.optional_identifier() {
            stages.push(stage);
            self.eat(TokenKind::Comma);
        }
        self.expect(TokenKind::RParen)?;
        Ok(Annotation::PayloadAccess(access, self.slice(&stages)))
    }

    /// `register([profile,] t0[[n]] [, space1])`
    fn register(&mut self) -> Parsed<Annotation<'a>> {
        let mut offset = None;
        let mut register = Register { profile: None, slot: None, space: None, loc: self.advance().loc };
        self.expect(TokenKind::LParen)?;
        loop {
            let name = self.identifier()?;
            let text = &self.names[name.symbol];
            let is_first = register.slot.is_none() && register.space.is_none();
            if let Some(Ok(space)) = text.strip_prefix("space").map(str::parse).filter(|_| register.space.is_none()) {
                register.space = Some(space);
            } else if let Some(Ok(number)) = text
                .get(1..)
                .map(|digits| if digits.is_empty() { Ok(0) } else { digits.parse::<u32>() })
                .filter(|_| is_first)
            {
                let letter = char::from(text.as_bytes()[0].to_ascii_lowercase());
                (register.slot, offset) = (Some((letter, number)), self.register_offset()?);
            } else if is_first && register.profile.is_none() && text.get(1..2) == Some("s") && self.at(TokenKind::Comma)
            {
                register.profile = Some(name.symbol);
            } else {
                return Err(
                    self.fail(name.loc, format!("expected a register such as `t0`, or `space0`, found `{text}`"))
                );
            }
            if !self.eat(TokenKind::Comma) {
                return self.expect(TokenKind::RParen).map(|()| Annotation::Register(register, offset));
            }
        }
    }

    fn register_offset(&mut self) -> Parsed<Option<&'a Expr<'a>>> {
        match self.dimensions()? {
            [] => Ok(None),
            [Some(offset)] => Ok(Some(offset)),
            _ => Err(self.fail(self.peek().loc, "a register's offset must be one number")),
        }
    }

    /// `packoffset(c1.y)`
    fn pack_offset(&mut self) -> Parsed<u32> {
        self.advance();
        self.expect(TokenKind::LParen)?;
        let register = self.identifier()?;
        let row = match self.names[register.symbol].strip_prefix(['c', 'C']) {
            Some("") => Some(0),
            digits => digits.and_then(|digits| digits.parse::<u16>().ok()),
        };
        let mut lane = Some(0);
        if self.eat(TokenKind::Dot) {
            let letter = self.identifier()?.symbol;
            lane = ["x", "y", "z", "w", "r", "g", "b", "a"].iter().position(|&lane| lane == &self.names[letter]);
        }
        let Some((row, lane)) = row.zip(lane) else {
            return Err(self.fail(register.loc, "expected an offset such as `c2` or `c2.y`"));
        };
        self.expect(TokenKind::RParen)?;
        Ok(16 * u32::from(row) + 4 * (lane as u32 % 4))
    }
}
