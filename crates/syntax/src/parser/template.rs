//! The heads of templates.

use super::{NameKind, Parsed, Parser};
use crate::ast::{Attribute, Decl, Declaration, ParamKind, Template, TemplateParam, TypeKind, TypeName};
use crate::token::TokenKind;
use crate::{Version, symbols};

impl<'a> Parser<'a, '_> {
    pub(super) fn template(&mut self, mut attributes: &'a [Attribute<'a>]) -> Parsed<Option<Decl<'a>>> {
        let loc = self.advance().loc;
        self.require_version(Version::V2021, loc, "templates");
        if !self.eat(TokenKind::Less) {
            // An explicit instantiation changes nothing: every use instantiates.
            return self.declaration(attributes).map(|_| None);
        }
        let scope = self.kinds.open_scope();
        let params = self.template_params()?;
        self.more_attributes(&mut attributes)?;
        self.announce_template();
        let decl = self.declaration(attributes);
        self.kinds.close_scope(scope);
        let Some(decl) = decl? else { return Ok(None) };
        let declared = match decl {
            Decl::Function(function) => Some((function.path.last.name, NameKind::VALUE)),
            Decl::Alias(alias) => Some((alias.name, NameKind::TYPE)),
            Decl::Variables(Declaration { declarators: [variable], .. }) => Some((variable.name, NameKind::VALUE)),
            Decl::Variables(Declaration { ty: TypeName { kind: TypeKind::Record(record), .. }, .. }) => {
                record.path.map(|path| (path.last.name, NameKind::TYPE))
            }
            _ => None,
        };
        if let Some((name, kind)) = declared {
            self.kinds.declare(name.symbol, kind | NameKind::TEMPLATE);
        }
        Ok(Some(Decl::Template(self.alloc(Template { params: self.slice(&params), decl, loc }))))
    }

    /// A template can name itself in its own body, so its name must be known before it is parsed.
    fn announce_template(&mut self) {
        let is_record = matches!(self.peek().symbol, symbols::STRUCT | symbols::CLASS);
        let rest = &self.tokens[self.position..];
        let stop = |kind| {
            matches!(
                kind,
                TokenKind::LParen | TokenKind::LBrace | TokenKind::Eq | TokenKind::Semicolon | TokenKind::End
            )
        };
        let found = rest.windows(2).find(|pair| is_record || stop(pair[1].kind));
        match found {
            Some([_, name]) if is_record => self.kinds.declare(name.symbol, NameKind::TYPE | NameKind::TEMPLATE),
            Some([name, _]) => self.kinds.declare(name.symbol, NameKind::VALUE | NameKind::TEMPLATE),
            _ => {}
        }
    }

    /// From after the `<`.
    fn template_params(&mut self) -> Parsed<Vec<TemplateParam<'a>>> {
        let mut params = Vec::new();
        while !self.at(TokenKind::Greater) {
            params.push(self.template_param()?);
            if !self.eat(TokenKind::Comma) {
                break;
            }
        }
        self.close_angle().map(|()| params)
    }

    fn template_param(&mut self) -> Parsed<TemplateParam<'a>> {
        let is_type = matches!(self.peek().symbol, symbols::TYPENAME | symbols::CLASS)
            && !matches!(self.ahead(2).kind, TokenKind::ColonColon | TokenKind::Less);
        let (kind, name_kind) = if is_type {
            self.advance();
            (ParamKind::Type, NameKind::TYPE)
        } else if self.eat_word(symbols::TEMPLATE) {
            self.expect(TokenKind::Less)?;
            let scope = self.kinds.open_scope();
            self.nested(Self::template_params)?;
            self.kinds.close_scope(scope);
            if !self.eat_word(symbols::CLASS) && !self.eat_word(symbols::TYPENAME) {
                return Err(self.expected("`class`"));
            }
            (ParamKind::Template, NameKind::TYPE | NameKind::TEMPLATE)
        } else {
            (ParamKind::Value(self.abstract_type()?), NameKind::VALUE)
        };
        if self.at(TokenKind::Ellipsis) {
            return Err(self.fail(self.peek().loc, "HLSL has no variadic templates"));
        }
        let name = self.optional_identifier().unwrap_or(self.no_name());
        self.kinds.declare(name.symbol, name_kind);
        let default = if self.eat(TokenKind::Eq) { Some(self.template_arg()?) } else { None };
        Ok(TemplateParam { name, kind, default })
    }
}
