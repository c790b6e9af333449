//! Declarations.

use hlslc_source::Loc;
use smallvec::SmallVec;

use super::{NameKind, Parsed, Parser};
use crate::ast::*;
use crate::token::TokenKind;
use crate::{Version, symbols};

impl<'a> Parser<'a, '_> {
    /// `None` for what declares nothing.
    pub(super) fn declaration(&mut self, attributes: &'a [Attribute<'a>]) -> Parsed<Option<Decl<'a>>> {
        let token = self.peek();
        Ok(Some(match token.symbol {
            symbols::CBUFFER | symbols::TBUFFER => self.nested(|parser| parser.buffer(attributes))?,
            symbols::NAMESPACE => self.nested(Self::namespace)?,
            symbols::TEMPLATE => return self.nested(|parser| parser.template(attributes)),
            symbols::USING => self.using()?,
            symbols::STATIC_ASSERT | symbols::C_STATIC_ASSERT => {
                self.advance();
                let mut args = SmallVec::new();
                self.arguments(&mut args)?;
                if !matches!(args.len(), 1 | 2) {
                    return Err(self.fail(token.loc, "a static assertion takes a condition and a message"));
                }
                self.expect(TokenKind::Semicolon)?;
                Decl::StaticAssert(self.slice(&args))
            }
            symbols::TECHNIQUE | symbols::TECHNIQUE10 | symbols::TECHNIQUE11 => {
                self.ignore_effect(token.loc)?;
                self.advance();
                self.optional_identifier();
                self.skip_braces()?;
                return Ok(None);
            }
            symbols::OPERATOR if self.ahead(1).kind == TokenKind::Name => {
                self.advance();
                let result = self.type_name(Modifiers::empty())?;
                let last = Segment { name: Name { symbol: symbols::OPERATOR, loc: token.loc }, args: None };
                self.function(attributes, result, Path { is_global: false, qualifiers: &[], last })?
            }
            _ => self.variables_or_function(attributes)?,
        }))
    }

    /// Modifiers may stand on either side of further attributes.
    fn attributed_type(&mut self, attributes: &mut &'a [Attribute<'a>]) -> Parsed<TypeName<'a>> {
        let mut modifiers = Modifiers::empty();
        self.modifiers(&mut modifiers);
        self.more_attributes(attributes)?;
        self.type_name(modifiers)
    }

    fn variables_or_function(&mut self, mut attributes: &'a [Attribute<'a>]) -> Parsed<Decl<'a>> {
        let ty = self.attributed_type(&mut attributes)?;
        let kind = if ty.modifiers.contains(Modifiers::TYPEDEF) { NameKind::TYPE } else { NameKind::VALUE };
        let mut declarators = SmallVec::<[Declarator; 2]>::new();
        let mut has_more = !self.at(TokenKind::Semicolon);
        while has_more {
            let declarator = if self.at(TokenKind::Colon) {
                self.declarator(self.no_name(), None, &mut attributes)?
            } else {
                let path = self.path(false)?;
                if self.at(TokenKind::LParen) && declarators.is_empty() {
                    return self.function(attributes, ty, path);
                }
                self.kinds.declare_variable(path.last.name.symbol, kind);
                self.declarator(path.last.name, path.as_symbol().is_none().then(|| self.alloc(path)), &mut attributes)?
            };
            declarators.push(declarator);
            has_more = self.eat(TokenKind::Comma);
        }
        self.expect(TokenKind::Semicolon)?;
        Ok(Decl::Variables(self.alloc(Declaration { attributes, ty, declarators: self.slice(&declarators) })))
    }

    pub(super) fn no_name(&self) -> Name {
        Name { symbol: symbols::EMPTY, loc: self.peek().loc }
    }

    /// What follows the name.
    fn declarator(
        &mut self,
        name: Name,
        path: Option<&'a Path<'a>>,
        attributes: &mut &'a [Attribute<'a>],
    ) -> Parsed<Declarator<'a>> {
        let dimensions = self.dimensions()?;
        self.more_attributes(attributes)?;
        let annotations = self.annotations()?;
        if self.at(TokenKind::Less) {
            self.ignore_effect(self.peek().loc)?;
            let mut is_between_items = true;
            while !(self.at(TokenKind::End) || is_between_items && self.eat(TokenKind::Greater)) {
                is_between_items = matches!(self.advance().kind, TokenKind::Less | TokenKind::Semicolon);
            }
        }
        let mut initializer = None;
        if self.at(TokenKind::Eq) && self.ahead(1).symbol == symbols::SAMPLER_STATE {
            self.position += 2;
        }
        if self.at(TokenKind::LBrace) {
            self.ignore_effect(self.peek().loc)?;
            self.skip_braces()?;
        } else if self.eat(TokenKind::Eq) {
            let value = self.initializer()?;
            initializer = Some(self.alloc(value));
        }
        Ok(Declarator { name, path, dimensions, annotations, initializer })
    }

    fn ignore_effect(&mut self, loc: Loc) -> Parsed<()> {
        if self.version >= Version::V202x {
            return Err(self.fail(loc, "HLSL 202x has no effect syntax"));
        }
        self.warn("effects-syntax", loc, "effect syntax is ignored");
        Ok(())
    }

    pub(super) fn parameter(&mut self) -> Parsed<Declaration<'a>> {
        let mut attributes = self.attributes()?;
        let ty = self.attributed_type(&mut attributes)?;
        let name = self.optional_identifier().unwrap_or(self.no_name());
        self.kinds.declare(name.symbol, NameKind::VALUE);
        let declarator = self.declarator(name, None, &mut attributes)?;
        Ok(Declaration { attributes, ty, declarators: self.slice(&[declarator]) })
    }

    fn function(&mut self, attributes: &'a [Attribute<'a>], result: TypeName<'a>, path: Path<'a>) -> Parsed<Decl<'a>> {
        self.kinds.declare_function(path.last.name.symbol);
        let scope = self.kinds.open_scope();
        let function = self.function_rest(attributes, result, path);
        self.kinds.close_scope(scope);
        Ok(Decl::Function(self.alloc(function?)))
    }

    fn function_rest(
        &mut self,
        attributes: &'a [Attribute<'a>],
        result: TypeName<'a>,
        path: Path<'a>,
    ) -> Parsed<Function<'a>> {
        self.expect(TokenKind::LParen)?;
        if self.ahead(1).kind == TokenKind::RParen {
            self.eat_word(symbols::VOID);
        }
        let mut params = SmallVec::<[Declaration; 6]>::new();
        let mut has_more = !self.at(TokenKind::RParen);
        while has_more {
            params.push(self.parameter()?);
            has_more = self.eat(TokenKind::Comma);
        }
        self.expect(TokenKind::RParen)?;
        let (result_dimensions, is_const) = (self.dimensions()?, self.eat_word(symbols::CONST));
        let annotations = self.annotations()?;
        let body = if self.at(TokenKind::LBrace) {
            Some(self.block()?)
        } else {
            self.expect(TokenKind::Semicolon).map(|()| None)?
        };
        Ok(Function {
            attributes,
            result,
            path,
            params: self.slice(&params),
            result_dimensions,
            annotations,
            is_const,
            body,
        })
    }

    fn members(&mut self) -> Parsed<&'a [Decl<'a>]> {
        self.expect(TokenKind::LBrace)?;
        let members = self.declarations(TokenKind::RBrace);
        self.expect(TokenKind::RBrace)?;
        Ok(members)
    }

    fn buffer(&mut self, attributes: &'a [Attribute<'a>]) -> Parsed<Decl<'a>> {
        let is_texture = self.advance().symbol == symbols::TBUFFER;
        let (name, annotations, members) = (self.identifier()?, self.annotations()?, self.members()?);
        Ok(Decl::Buffer(self.alloc(Buffer { attributes, is_texture, name, annotations, members })))
    }

    fn namespace(&mut self) -> Parsed<Decl<'a>> {
        self.advance();
        let name = self.optional_identifier();
        let members = if self.at(TokenKind::ColonColon) {
            let inner = self.nested(Self::namespace)?;
            self.slice(&[inner])
        } else {
            self.members()?
        };
        Ok(Decl::Namespace(self.alloc(Namespace { name, members })))
    }

    fn using(&mut self) -> Parsed<Decl<'a>> {
        self.advance();
        let declaration = if matches!(self.ahead(1).kind, TokenKind::Eq | TokenKind::LBracket) {
            let name = self.identifier()?;
            let attributes = self.attributes()?;
            self.expect(TokenKind::Eq)?;
            let ty = *self.abstract_type()?;
            self.kinds.declare(name.symbol, NameKind::TYPE);
            Decl::Alias(self.alloc(Alias { name, attributes, ty }))
        } else {
            let wrap = if self.eat_word(symbols::NAMESPACE) { Decl::UsingNamespace } else { Decl::Using };
            let path = self.path(true)?;
            wrap(self.alloc(path))
        };
        self.expect(TokenKind::Semicolon)?;
        Ok(declaration)
    }

    pub(super) fn record(&mut self) -> Parsed<TypeKind<'a>> {
        let keyword = self.advance();
        let attributes = self.attributes()?;
        let path = if Self::is_identifier(self.peek()) { Some(self.path(true)?) } else { None };
        if let Some(Path { last: Segment { name, .. }, .. }) = path
            && !self.kinds.get(name.symbol, false, self.names).contains(NameKind::TYPE)
        {
            self.kinds.declare(name.symbol, NameKind::TYPE);
        }
        let mut bases = Vec::new();
        if self.eat(TokenKind::Colon) {
            while bases.is_empty() || self.eat(TokenKind::Comma) {
                bases.push(self.path(true)?);
            }
        }
        let mut members = None;
        if self.at(TokenKind::LBrace) || path.is_none() {
            let scope = self.kinds.open_scope();
            let parsed = self.members();
            self.kinds.close_scope(scope);
            members = Some(parsed?);
        }
        let record =
            Record { attributes, path, bases: self.slice(&bases), members, keyword: keyword.symbol, loc: keyword.loc };
        Ok(TypeKind::Record(self.alloc(record)))
    }

    pub(super) fn enumeration(&mut self) -> Parsed<TypeKind<'a>> {
        let loc = self.advance().loc;
        self.require_version(Version::V2017, loc, "enums");
        let is_scoped = self.eat_word(symbols::CLASS) || self.eat_word(symbols::STRUCT);
        let name = self.optional_identifier();
        if let Some(name) = name {
            self.kinds.declare(name.symbol, NameKind::TYPE);
        }
        let underlying = if self.ahead(1).kind != TokenKind::Number && self.eat(TokenKind::Colon) {
            Some(self.type_name(Modifiers::empty())?)
        } else {
            None
        };
        let mut enumerators = None;
        if self.eat(TokenKind::LBrace) {
            let mut list = Vec::new();
            while !self.at(TokenKind::RBrace) {
                let name = self.identifier()?;
                list.push((name, if self.eat(TokenKind::Eq) { Some(self.conditional()?) } else { None }));
                if !self.eat(TokenKind::Comma) {
                    break;
                }
            }
            self.expect(TokenKind::RBrace)?;
            enumerators = Some(self.slice(&list));
        }
        Ok(TypeKind::Enum(self.alloc(Enum { name, is_scoped, underlying, enumerators, loc })))
    }
}
