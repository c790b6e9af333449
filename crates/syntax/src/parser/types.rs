//! Types, paths and template arguments, and looking ahead over them.

use hlslc_source::Symbol;
use smallvec::SmallVec;

use super::{NESTING_LIMIT, NameKind, Parsed, Parser};
use crate::ast::{Dimensions, Modifiers, Name, Path, Segment, TemplateArg, TypeKind, TypeName};
use crate::symbols;
use crate::token::TokenKind;

fn modifier(word: Symbol) -> Option<Modifiers> {
    Some(match word {
        symbols::CONST | symbols::CONSTEXPR => Modifiers::CONST,
        symbols::STATIC => Modifiers::STATIC,
        symbols::EXTERN => Modifiers::EXTERN,
        symbols::UNIFORM => Modifiers::UNIFORM,
        symbols::GROUPSHARED => Modifiers::GROUPSHARED,
        symbols::SHARED => Modifiers::SHARED,
        symbols::VOLATILE => Modifiers::VOLATILE,
        symbols::PRECISE => Modifiers::PRECISE,
        symbols::INLINE => Modifiers::INLINE,
        symbols::EXPORT => Modifiers::EXPORT,
        symbols::TYPEDEF => Modifiers::TYPEDEF,
        symbols::IN => Modifiers::IN,
        symbols::OUT => Modifiers::OUT,
        symbols::INOUT => Modifiers::IN | Modifiers::OUT,
        symbols::ROW_MAJOR => Modifiers::ROW_MAJOR,
        symbols::COLUMN_MAJOR => Modifiers::COLUMN_MAJOR,
        symbols::SNORM => Modifiers::SNORM,
        symbols::UNORM => Modifiers::UNORM,
        symbols::UNSIGNED => Modifiers::UNSIGNED,
        symbols::GLOBALLYCOHERENT => Modifiers::GLOBALLY_COHERENT,
        symbols::REORDERCOHERENT => Modifiers::REORDER_COHERENT,
        symbols::LINEAR => Modifiers::LINEAR,
        symbols::CENTROID => Modifiers::CENTROID,
        symbols::CENTER => Modifiers::CENTER,
        symbols::NOINTERPOLATION => Modifiers::NO_INTERPOLATION,
        symbols::NOPERSPECTIVE => Modifiers::NO_PERSPECTIVE,
        symbols::SAMPLE => Modifiers::SAMPLE,
        symbols::POINT => Modifiers::POINT,
        symbols::LINE => Modifiers::LINE,
        symbols::TRIANGLE => Modifiers::TRIANGLE,
        symbols::LINEADJ => Modifiers::LINE_ADJ,
        symbols::TRIANGLEADJ => Modifiers::TRIANGLE_ADJ,
        symbols::VERTICES => Modifiers::VERTICES,
        symbols::PRIMITIVES => Modifiers::PRIMITIVES,
        symbols::INDICES => Modifiers::INDICES,
        symbols::PAYLOAD => Modifiers::PAYLOAD,
        _ => return None,
    })
}

/// What looking ahead over a path found.
pub(super) struct Scan {
    pub end: usize,
    pub kind: NameKind,
}

impl<'a> Parser<'a, '_> {
    /// An unreserved word, such as `sample`, is a modifier only before another word.
    #[inline]
    fn modifier_at(&self, position: usize) -> Option<Modifiers> {
        let token = self.token_at(position);
        let modifiers = modifier(token.symbol).filter(|_| token.kind == TokenKind::Name)?;
        (symbols::is_reserved(token.symbol) || self.token_at(position + 1).kind == TokenKind::Name).then_some(modifiers)
    }

    /// Whether the token is a word that only a type can start with.
    #[inline]
    pub(super) fn type_keyword_at(&self, position: usize) -> bool {
        use symbols::{CLASS, DECLTYPE, ENUM, GNU_DECLTYPE, INTERFACE, STRUCT, TYPENAME};
        matches!(self.token_at(position).symbol, STRUCT | CLASS | INTERFACE | ENUM | TYPENAME | DECLTYPE | GNU_DECLTYPE)
            || self.modifier_at(position).is_some()
    }

    pub(super) fn scan_path(&mut self, mut position: usize) -> Option<Scan> {
        let mut is_qualified = self.token_at(position).kind == TokenKind::ColonColon;
        position += usize::from(is_qualified);
        loop {
            let is_marked = self.token_at(position).symbol == symbols::TEMPLATE;
            position += usize::from(is_marked);
            let token = Some(self.token_at(position)).filter(|&token| Self::is_identifier(token))?;
            let kind = self.kinds.get(token.symbol, is_qualified, self.names);
            position += 1;
            if (is_marked || kind.contains(NameKind::TEMPLATE)) && self.token_at(position).kind == TokenKind::Less {
                position = self.scan_template_args(position)?;
            }
            if self.token_at(position).kind != TokenKind::ColonColon {
                return Some(Scan { end: position, kind });
            }
            (position, is_qualified) = (position + 1, true);
        }
    }

    /// From a `<` to just after its `>`; or to a `>>` of which only the first half is its own.
    fn scan_template_args(&mut self, start: usize) -> Option<usize> {
        let (mut angles, mut brackets) = (1, 0);
        for position in start + 1..start + 8 * NESTING_LIMIT as usize {
            match self.token_at(position).kind {
                TokenKind::LParen | TokenKind::LBracket => brackets += 1,
                TokenKind::RParen | TokenKind::RBracket if brackets > 0 => brackets -= 1,
                TokenKind::RParen | TokenKind::RBracket | TokenKind::Semicolon | TokenKind::End => return None,
                _ if brackets > 0 => {}
                TokenKind::Less => {
                    let previous = self.tokens[position - 1];
                    let is_template = previous.kind == TokenKind::Name
                        && self.kinds.get(previous.symbol, true, self.names).contains(NameKind::TEMPLATE);
                    angles += i32::from(is_template);
                }
                TokenKind::Shr if angles == 1 => return Some(position),
                TokenKind::Shr => angles -= 2,
                TokenKind::Greater => angles -= 1,
                _ => {}
            }
            if angles == 0 {
                return Some(position + 1);
            }
        }
        None
    }

    /// A path, and the dimensions after it if it names a type.
    pub(super) fn scan_type(&mut self, position: usize) -> Option<Scan> {
        let mut scan = self.scan_path(position)?;
        let mut open = 0;
        while open > 0 || self.token_at(scan.end).kind == TokenKind::LBracket && scan.kind.contains(NameKind::TYPE) {
            match self.token_at(scan.end).kind {
                TokenKind::LBracket => open += 1,
                TokenKind::RBracket => open -= 1,
                TokenKind::End | TokenKind::Semicolon => return None,
                _ => {}
            }
            scan.end += 1;
        }
        Some(scan)
    }

    /// `in_type`: a `<` can only open template arguments.
    #[inline(always)]
    pub(super) fn path(&mut self, in_type: bool) -> Parsed<Path<'a>> {
        if !matches!(self.ahead(1).kind, TokenKind::ColonColon | TokenKind::Less)
            && let Some(name) = self.optional_identifier()
        {
            return Ok(Path { is_global: false, qualifiers: &[], last: Segment { name, args: None } });
        }
        self.any_path(in_type)
    }

    fn any_path(&mut self, in_type: bool) -> Parsed<Path<'a>> {
        let is_global = self.eat(TokenKind::ColonColon);
        let mut qualifiers = SmallVec::<[Segment; 2]>::new();
        loop {
            let last = self.segment(in_type, is_global || !qualifiers.is_empty())?;
            if !self.eat(TokenKind::ColonColon) {
                return Ok(Path { is_global, qualifiers: self.slice(&qualifiers), last });
            }
            qualifiers.push(last);
        }
    }

    fn segment(&mut self, in_type: bool, is_qualified: bool) -> Parsed<Segment<'a>> {
        let is_marked = self.eat_word(symbols::TEMPLATE);
        if self.at_word(symbols::OPERATOR) {
            return Ok(Segment { name: self.operator_name()?, args: None });
        }
        let name = self.identifier()?;
        let has_args = self.at(TokenKind::Less)
            && (in_type
                || is_marked
                || self.kinds.get(name.symbol, is_qualified, self.names).contains(NameKind::TEMPLATE)
                    && self.scan_template_args(self.position).is_some());
        Ok(Segment { name, args: if has_args { Some(self.template_args()?) } else { None } })
    }

    /// Whether a member's name, the next token, has template arguments: it is called, and some template has its name.
    pub(super) fn at_member_template(&mut self) -> bool {
        self.ahead(1).kind == TokenKind::Less
            && self.at(TokenKind::Name)
            && self.kinds.get(self.peek().symbol, true, self.names).contains(NameKind::TEMPLATE)
            && self
                .scan_template_args(self.position + 1)
                .is_some_and(|end| self.token_at(end).kind == TokenKind::LParen)
    }

    fn operator_name(&mut self) -> Parsed<Name> {
        let loc = self.advance().loc;
        let Some(first) = self.peek().kind.punctuation() else { return Err(self.expected("an operator")) };
        let closer = match self.advance().kind {
            TokenKind::LParen => self.expect(TokenKind::RParen).map(|()| ")")?,
            TokenKind::LBracket => self.expect(TokenKind::RBracket).map(|()| "]")?,
            _ => "",
        };
        Ok(Name { symbol: self.names.intern(&format!("operator{first}{closer}")), loc })
    }

    fn template_args(&mut self) -> Parsed<&'a [TemplateArg<'a>]> {
        self.expect(TokenKind::Less)?;
        let mut args = SmallVec::<[TemplateArg; 4]>::new();
        while !matches!(self.peek().kind, TokenKind::Greater | TokenKind::Shr) {
            args.push(self.nested(Self::template_arg)?);
            if !self.eat(TokenKind::Comma) {
                break;
            }
        }
        self.close_angle()?;
        Ok(self.slice(&args))
    }

    pub(super) fn template_arg(&mut self) -> Parsed<TemplateArg<'a>> {
        use TokenKind::{Comma, Greater, Shr};
        let is_type = self.type_keyword_at(self.position)
            || self
                .scan_type(self.position)
                .is_some_and(|scan| matches!(self.token_at(scan.end).kind, Comma | Greater | Shr));
        if is_type {
            return Ok(TemplateArg::Type(self.abstract_type()?));
        }
        let outer = std::mem::replace(&mut self.in_template_args, true);
        let value = self.conditional();
        self.in_template_args = outer;
        Ok(TemplateArg::Value(self.alloc(value?)))
    }

    pub(super) fn close_angle(&mut self) -> Parsed<()> {
        let token = &mut self.tokens[self.position];
        token.kind = match token.kind {
            TokenKind::Shr => TokenKind::Greater,
            TokenKind::GreaterEq => TokenKind::Eq,
            _ => return self.expect(TokenKind::Greater),
        };
        Ok(())
    }

    #[inline(always)]
    pub(super) fn modifiers(&mut self, all: &mut Modifiers) {
        if symbols::is_keyword(self.peek().symbol) {
            self.modifier_list(all);
        }
    }

    fn modifier_list(&mut self, all: &mut Modifiers) {
        while let Some(modifiers) = self.modifier_at(self.position) {
            let token = self.advance();
            if all.intersects(modifiers & (Modifiers::IN | Modifiers::OUT)) {
                self.fail(token.loc, format!("`{}` repeats the parameter's direction", &self.names[token.symbol]));
            }
            *all |= modifiers;
        }
    }

    /// Modifiers and a type, without dimensions.
    pub(super) fn type_name(&mut self, mut modifiers: Modifiers) -> Parsed<TypeName<'a>> {
        self.modifiers(&mut modifiers);
        let loc = self.peek().loc;
        let kind = match self.peek().symbol {
            symbols::STRUCT | symbols::CLASS | symbols::INTERFACE => self.nested(Self::record)?,
            symbols::ENUM => self.nested(Self::enumeration)?,
            symbols::DECLTYPE | symbols::GNU_DECLTYPE => {
                self.advance();
                let operand = self.parenthesized()?;
                TypeKind::Decltype(self.alloc(operand))
            }
            symbols::AUTO if self.eat_word(symbols::AUTO) => TypeKind::Auto,
            symbols::UNION | symbols::SIGNED => {
                return Err(self.fail(loc, format!("{} is reserved in HLSL", self.describe(self.peek()))));
            }
            _ if modifiers.contains(Modifiers::UNSIGNED) && !self.at_type_name() => {
                let last = Segment { name: Name { symbol: symbols::INT, loc }, args: None };
                TypeKind::Named(Path { is_global: false, qualifiers: &[], last })
            }
            _ => {
                self.eat_word(symbols::TYPENAME);
                if !Self::is_identifier(self.peek()) && !self.at(TokenKind::ColonColon) {
                    return Err(self.expected("a type"));
                }
                TypeKind::Named(self.path(true)?)
            }
        };
        self.modifiers(&mut modifiers);
        if matches!(self.peek().kind, TokenKind::Star | TokenKind::Amp | TokenKind::AmpAmp) {
            return Err(self.fail(self.peek().loc, "HLSL has no pointers or references"));
        }
        Ok(TypeName { kind, modifiers, pragma_row_major: self.pragma_row_major(), dimensions: &[], loc })
    }

    fn at_type_name(&mut self) -> bool {
        self.at(TokenKind::Name) && self.kinds.get(self.peek().symbol, false, self.names).contains(NameKind::TYPE)
    }

    /// A type that declares no name.
    pub(super) fn abstract_type(&mut self) -> Parsed<&'a TypeName<'a>> {
        let ty = self.type_name(Modifiers::empty())?;
        let dimensions = self.dimensions()?;
        Ok(self.alloc(TypeName { dimensions, ..ty }))
    }

    #[inline(always)]
    pub(super) fn dimensions(&mut self) -> Parsed<Dimensions<'a>> {
        if self.at(TokenKind::LBracket) { self.dimension_list() } else { Ok(&[]) }
    }

    fn dimension_list(&mut self) -> Parsed<Dimensions<'a>> {
        let mut dimensions = SmallVec::<[_; 2]>::new();
        while self.at(TokenKind::LBracket) && self.ahead(1).kind != TokenKind::LBracket {
            self.advance();
            dimensions.push(if self.at(TokenKind::RBracket) { None } else { Some(self.enclosed_expression()?) });
            self.expect(TokenKind::RBracket)?;
        }
        Ok(self.slice(&dimensions))
    }
}
