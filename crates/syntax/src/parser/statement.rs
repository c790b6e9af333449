//! Statements.

use hlslc_source::Loc;
use smallvec::SmallVec;

use super::{Parsed, Parser};
use crate::ast::{Attribute, Condition, Decl, Expr, ExprKind, If, Loop, Stmt, StmtKind};
use crate::symbols;
use crate::token::TokenKind;

impl<'a> Parser<'a, '_> {
    /// `{ statements }`, and where it closes.
    pub(super) fn block(&mut self) -> Parsed<(&'a [Stmt<'a>], Loc)> {
        self.expect(TokenKind::LBrace)?;
        let (scope, depth) = (self.kinds.open_scope(), self.depth);
        let mut statements = SmallVec::<[Stmt; 16]>::new();
        while !matches!(self.peek().kind, TokenKind::RBrace | TokenKind::End) {
            let start = self.position;
            match self.statement() {
                Ok(statement) => statements.push(statement),
                Err(_) => self.recover(start),
            }
            self.depth = depth;
        }
        self.kinds.close_scope(scope);
        let end = self.peek().loc;
        self.expect(TokenKind::RBrace)?;
        Ok((self.slice(&statements), end))
    }

    fn statement(&mut self) -> Parsed<Stmt<'a>> {
        self.nested(|parser| {
            let attributes = parser.attributes()?;
            let loc = parser.peek().loc;
            let statement = Stmt { kind: parser.statement_kind(attributes)?, loc };
            if attributes.is_empty() || matches!(statement.kind, StmtKind::Decl(_)) {
                return Ok(statement);
            }
            Ok(Stmt { kind: StmtKind::Attributed(attributes, parser.alloc(statement)), loc })
        })
    }

    fn statement_kind(&mut self, attributes: &'a [Attribute<'a>]) -> Parsed<StmtKind<'a>> {
        let token = self.peek();
        match token.kind {
            TokenKind::LBrace => return Ok(StmtKind::Block(self.block()?.0)),
            TokenKind::Semicolon if self.eat(TokenKind::Semicolon) => return Ok(StmtKind::Empty),

            _ => {}
        }
        let kind = match token.symbol {
            symbols::IF | symbols::FOR | symbols::WHILE | symbols::DO | symbols::SWITCH => {
                let scope = self.kinds.open_scope();
                let statement = self.control_statement();
                self.kinds.close_scope(scope);
                return statement;
            }
            symbols::CASE | symbols::DEFAULT => {
                let value = if self.advance().symbol == symbols::CASE { Some(self.conditional()?) } else { None };
                self.expect(TokenKind::Colon)?;
                return Ok(StmtKind::Label(value.map(|value| self.alloc(value))));
            }
            symbols::BREAK if self.eat_word(symbols::BREAK) => StmtKind::Break,
            symbols::CONTINUE if self.eat_word(symbols::CONTINUE) => StmtKind::Continue,
            symbols::DISCARD if self.eat_word(symbols::DISCARD) => StmtKind::Discard,
            symbols::RETURN => {
                self.advance();
                let value = match self.peek().kind {
                    TokenKind::Semicolon => None,
                    _ => Some(self.expression()?),
                };
                StmtKind::Return(value.map(|value| self.alloc(value)))
            }
            symbols::GOTO => return Err(self.fail(token.loc, "HLSL has no `goto`")),
            _ if self.at_declaration() => {
                return Ok(self.declaration(attributes)?.map_or(StmtKind::Empty, StmtKind::Decl));
            }
            _ => {
                let expression = self.expression()?;
                StmtKind::Expr(self.alloc(expression))
            }
        };
        self.expect(TokenKind::Semicolon)?;
        Ok(kind)
    }

    /// Two names in a row can be nothing else.
    fn at_declaration(&mut self) -> bool {
        use symbols::{C_STATIC_ASSERT, CBUFFER, NAMESPACE, STATIC_ASSERT, TBUFFER, TEMPLATE, USING};
        if matches!(
            self.peek().symbol,
            USING | STATIC_ASSERT | C_STATIC_ASSERT | TEMPLATE | CBUFFER | TBUFFER | NAMESPACE
        ) || self.type_keyword_at(self.position)
        {
            return true;
        }
        match self.ahead(1).kind {
            TokenKind::Name | TokenKind::Less | TokenKind::ColonColon => {
                self.scan_path(self.position).is_some_and(|scan| self.token_at(scan.end).kind == TokenKind::Name)
            }
            _ => false,
        }
    }

    fn control_statement(&mut self) -> Parsed<StmtKind<'a>> {
        let keyword = self.advance().symbol;
        let (mut init, mut condition, mut step) = (None, None, None);
        let body = match keyword {
            symbols::IF => {
                let (condition, then) = (self.parenthesized_condition()?, self.statement()?);
                let otherwise = if self.eat_word(symbols::ELSE) { Some(self.statement()?) } else { None };
                return Ok(StmtKind::If(self.alloc(If { condition, then, otherwise })));
            }
            symbols::SWITCH => {
                let (value, mut body) = (self.parenthesized_condition()?, vec![self.statement()?]);
                while let Some(Stmt { kind: StmtKind::Label(_), .. }) = body.last() {
                    body.push(self.statement()?);
                }
                if body.len() > 1 {
                    body[0].kind = StmtKind::Block(self.slice(&body));
                }
                return Ok(StmtKind::Switch(self.alloc(value), self.alloc(body[0])));
            }
            symbols::WHILE => {
                condition = Some(self.parenthesized_condition()?);
                self.statement()?
            }
            symbols::DO => {
                let body = self.statement()?;
                if !self.eat_word(symbols::WHILE) {
                    return Err(self.expected("`while`"));
                }
                condition = Some(Condition { declaration: None, value: self.parenthesized()? });
                self.expect(TokenKind::Semicolon)?;
                body
            }
            _ => {
                self.expect(TokenKind::LParen)?;
                init = Some(self.statement()?);
                if !self.at(TokenKind::Semicolon) {
                    condition = Some(self.condition()?);
                }
                self.expect(TokenKind::Semicolon)?;
                if !self.at(TokenKind::RParen) {
                    step = Some(self.expression()?);
                }
                self.expect(TokenKind::RParen)?;
                self.statement()?
            }
        };
        Ok(StmtKind::Loop(self.alloc(Loop { init, condition, step, body, tests_first: keyword != symbols::DO })))
    }

    fn parenthesized_condition(&mut self) -> Parsed<Condition<'a>> {
        self.expect(TokenKind::LParen)?;
        let condition = self.condition()?;
        self.expect(TokenKind::RParen)?;
        Ok(condition)
    }

    fn condition(&mut self) -> Parsed<Condition<'a>> {
        if !self.at_declaration() {
            return Ok(Condition { declaration: None, value: self.expression()? });
        }
        let declaration = self.parameter()?;
        let declarator = declaration.declarators[0];
        if declarator.initializer.is_none() {
            return Err(self.missing(TokenKind::Eq));
        }
        let value = Expr { kind: ExprKind::Name(declarator.name.symbol), loc: declarator.name.loc };
        Ok(Condition { declaration: Some(self.alloc(declaration)), value })
    }

    /// Up to `end`, which is left in place.
    pub(super) fn declarations(&mut self, end: TokenKind) -> &'a [Decl<'a>] {
        self.declarations_before(usize::MAX, end)
    }

    /// Likewise, but only those that start before `position`.
    pub(super) fn declarations_before(&mut self, position: usize, end: TokenKind) -> &'a [Decl<'a>] {
        let (mut declarations, depth) = (Vec::new(), self.depth);
        while self.position < position && !self.at(end) && !self.at(TokenKind::End) {
            if self.eat(TokenKind::Semicolon) {
                continue;
            }
            let start = self.position;
            match self.attributes().and_then(|attributes| self.declaration(attributes)) {
                Ok(declaration) => declarations.extend(declaration),
                Err(_) => self.recover(start),
            }
            self.depth = depth;
        }
        self.slice(&declarations)
    }
}
