//! Expressions, by precedence climbing.

use smallvec::SmallVec;

use super::{NameKind, Parsed, Parser};
use crate::ast::{BinaryOp, Expr, ExprKind, Modifiers, Path, TemplateArg, UnaryOp};
use crate::symbols;
use crate::token::TokenKind;

/// The operator and its precedence.
fn binary_operator(kind: TokenKind) -> Option<(BinaryOp, u8)> {
    Some(match kind {
        TokenKind::PipePipe => (BinaryOp::Or, 1),
        TokenKind::AmpAmp => (BinaryOp::And, 2),
        TokenKind::Pipe => (BinaryOp::BitOr, 3),
        TokenKind::Caret => (BinaryOp::BitXor, 4),
        TokenKind::Amp => (BinaryOp::BitAnd, 5),
        TokenKind::EqEq => (BinaryOp::Eq, 6),
        TokenKind::BangEq => (BinaryOp::Ne, 6),
        TokenKind::Less => (BinaryOp::Less, 7),
        TokenKind::Greater => (BinaryOp::Greater, 7),
        TokenKind::LessEq => (BinaryOp::LessEq, 7),
        TokenKind::GreaterEq => (BinaryOp::GreaterEq, 7),
        TokenKind::Shl => (BinaryOp::Shl, 8),
        TokenKind::Shr => (BinaryOp::Shr, 8),
        TokenKind::Plus => (BinaryOp::Add, 9),
        TokenKind::Minus => (BinaryOp::Sub, 9),
        TokenKind::Star => (BinaryOp::Mul, 10),
        TokenKind::Slash => (BinaryOp::Div, 10),
        TokenKind::Percent => (BinaryOp::Rem, 10),
        _ => return None,
    })
}

fn assignment_operator(kind: TokenKind) -> Option<Option<BinaryOp>> {
    Some(Some(match kind {
        TokenKind::Eq => return Some(None),
        TokenKind::PlusEq => BinaryOp::Add,
        TokenKind::MinusEq => BinaryOp::Sub,
        TokenKind::StarEq => BinaryOp::Mul,
        TokenKind::SlashEq => BinaryOp::Div,
        TokenKind::PercentEq => BinaryOp::Rem,
        TokenKind::ShlEq => BinaryOp::Shl,
        TokenKind::ShrEq => BinaryOp::Shr,
        TokenKind::AmpEq => BinaryOp::BitAnd,
        TokenKind::PipeEq => BinaryOp::BitOr,
        TokenKind::CaretEq => BinaryOp::BitXor,
        _ => return None,
    }))
}

fn step_operator(kind: TokenKind) -> BinaryOp {
    if kind == TokenKind::PlusPlus { BinaryOp::Add } else { BinaryOp::Sub }
}

impl<'a> Parser<'a, '_> {
    pub(super) fn expression(&mut self) -> Parsed<Expr<'a>> {
        let depth = self.depth;
        let mut left = self.assignment()?;
        while self.at(TokenKind::Comma) {
            self.deepen()?;
            let loc = self.advance().loc;
            let right = self.assignment()?;
            left = Expr { kind: ExprKind::Comma(self.alloc([left, right])), loc };
        }
        self.depth = depth;
        Ok(left)
    }

    /// An expression between brackets of some kind, where `>` is an operator again.
    pub(super) fn enclosed_expression(&mut self) -> Parsed<Expr<'a>> {
        let outer = std::mem::take(&mut self.in_template_args);
        let expression = self.expression();
        self.in_template_args = outer;
        expression
    }

    pub(super) fn parenthesized(&mut self) -> Parsed<Expr<'a>> {
        self.expect(TokenKind::LParen)?;
        let expression = self.enclosed_expression()?;
        self.expect(TokenKind::RParen)?;
        Ok(expression)
    }

    /// Most operands and arguments are just a name, which this takes without descending through the grammar.
    #[inline(always)]
    fn plain_name(&mut self, is_next: impl FnOnce(TokenKind) -> bool) -> Option<Expr<'a>> {
        let token = self.peek();
        if token.kind != TokenKind::Name || symbols::is_keyword(token.symbol) || !is_next(self.ahead(1).kind) {
            return None;
        }
        self.position += 1;
        Some(Expr { kind: ExprKind::Name(token.symbol), loc: token.loc })
    }

    #[inline(always)]
    pub(super) fn assignment(&mut self) -> Parsed<Expr<'a>> {
        use TokenKind::{Comma, RBracket, RParen, Semicolon};
        match self.plain_name(|next| matches!(next, Comma | RParen | RBracket | Semicolon)) {
            Some(name) => Ok(name),
            None => self.any_assignment(),
        }
    }

    fn any_assignment(&mut self) -> Parsed<Expr<'a>> {
        let left = self.conditional()?;
        let Some(op) = assignment_operator(self.peek().kind) else { return Ok(left) };
        let loc = self.advance().loc;
        let right = self.nested(Self::assignment)?;
        Ok(Expr { kind: ExprKind::Assign(op, self.alloc([left, right])), loc })
    }

    pub(super) fn initializer(&mut self) -> Parsed<Expr<'a>> {
        if !self.at(TokenKind::LBrace) {
            return self.assignment();
        }
        let loc = self.advance().loc;
        let mut items = Vec::new();
        while !self.at(TokenKind::RBrace) {
            items.push(self.nested(Self::initializer)?);
            if !self.eat(TokenKind::Comma) {
                break;
            }
        }
        self.expect(TokenKind::RBrace)?;
        Ok(Expr { kind: ExprKind::List(self.slice(&items)), loc })
    }

    #[inline(always)]
    pub(super) fn conditional(&mut self) -> Parsed<Expr<'a>> {
        let condition = self.binary(1)?;
        if !self.at(TokenKind::Question) {
            return Ok(condition);
        }
        let loc = self.advance().loc;
        let then = self.nested(Self::enclosed_expression)?;
        self.expect(TokenKind::Colon)?;
        let otherwise = self.nested(Self::assignment)?;
        Ok(Expr { kind: ExprKind::Conditional(self.alloc([condition, then, otherwise])), loc })
    }

    fn binary(&mut self, weakest: u8) -> Parsed<Expr<'a>> {
        use TokenKind::{Arrow, ColonColon, Dot, LBracket, LParen, Less, MinusMinus, PlusPlus};
        let depth = self.depth;
        let is_whole =
            |next| !matches!(next, Dot | LParen | LBracket | PlusPlus | MinusMinus | Arrow | ColonColon | Less);
        let mut left = match self.plain_name(is_whole) {
            Some(name) => name,
            None => self.unary()?,
        };
        self.depth = depth;
        while let Some((op, precedence)) = binary_operator(self.peek().kind)
            && precedence >= weakest
            && !(self.in_template_args && matches!(op, BinaryOp::Greater | BinaryOp::Shr))
        {
            self.deepen()?;
            let loc = self.advance().loc;
            let right = self.binary(precedence + 1)?;
            left = Expr { kind: ExprKind::Binary(op, self.alloc([left, right])), loc };
        }
        self.depth = depth;
        Ok(left)
    }

    /// Leaves `depth` raised, for `binary` to restore.
    fn unary(&mut self) -> Parsed<Expr<'a>> {
        self.deepen()?;
        let token = self.peek();
        let op = match token.kind {
            TokenKind::Plus => UnaryOp::Plus,
            TokenKind::Minus => UnaryOp::Minus,
            TokenKind::Bang => UnaryOp::Not,
            TokenKind::Tilde => UnaryOp::Complement,
            TokenKind::PlusPlus | TokenKind::MinusMinus => {
                self.advance();
                let kind =
                    ExprKind::Step { operand: self.operand()?, op: step_operator(token.kind), is_postfix: false };
                return Ok(Expr { kind, loc: token.loc });
            }
            TokenKind::Star | TokenKind::Amp => return Err(self.fail(token.loc, "HLSL has no pointers or references")),
            TokenKind::LParen if self.at_cast() => return self.cast(),
            _ => return self.postfix(),
        };
        self.advance();
        Ok(Expr { kind: ExprKind::Unary(op, self.operand()?), loc: token.loc })
    }

    fn operand(&mut self) -> Parsed<&'a Expr<'a>> {
        let operand = self.unary()?;
        Ok(self.alloc(operand))
    }

    fn at_cast(&mut self) -> bool {
        if self.type_keyword_at(self.position + 1) {
            return true;
        }
        let Some(scan) = self.scan_type(self.position + 1) else { return false };
        self.token_at(scan.end).kind == TokenKind::RParen
            && match self.token_at(scan.end + 1).kind {
                TokenKind::Name | TokenKind::Number => true,
                TokenKind::Semicolon | TokenKind::RParen | TokenKind::Comma => false,
                _ => scan.kind.contains(NameKind::TYPE),
            }
    }

    fn cast(&mut self) -> Parsed<Expr<'a>> {
        let loc = self.advance().loc;
        let ty = self.abstract_type()?;
        self.expect(TokenKind::RParen)?;
        if self.at(TokenKind::LBrace) {
            return Err(self.fail(self.peek().loc, "HLSL has no compound literals"));
        }
        Ok(Expr { kind: ExprKind::Cast(ty, self.operand()?), loc })
    }

    fn postfix(&mut self) -> Parsed<Expr<'a>> {
        let mut base = self.primary()?;
        loop {
            let token = self.peek();
            base = match token.kind {
                TokenKind::Dot => self.member(base)?,
                TokenKind::LParen => {
                    let mut parts = SmallVec::new();
                    parts.push(base);
                    self.arguments(&mut parts)?;
                    Expr { kind: ExprKind::Call(self.slice(&parts)), loc: base.loc }
                }
                TokenKind::LBracket => {
                    self.advance();
                    let index = self.enclosed_expression()?;
                    self.expect(TokenKind::RBracket)?;
                    Expr { kind: ExprKind::Index(self.alloc([base, index])), loc: token.loc }
                }
                TokenKind::PlusPlus | TokenKind::MinusMinus => {
                    let (operand, op) = (self.alloc(base), step_operator(self.advance().kind));
                    Expr { kind: ExprKind::Step { operand, op, is_postfix: true }, loc: token.loc }
                }
                TokenKind::Arrow => return Err(self.fail(token.loc, "HLSL has no `->`: use `.`")),
                _ => return Ok(base),
            };
            self.deepen()?;
        }
    }

    fn member(&mut self, base: Expr<'a>) -> Parsed<Expr<'a>> {
        self.advance();
        let (base, loc) = (self.alloc(base), self.peek().loc);
        let is_path = matches!(self.peek().symbol, symbols::TEMPLATE | symbols::OPERATOR)
            || self.ahead(1).kind == TokenKind::ColonColon
            || self.at_member_template();
        let kind = if is_path {
            let path = self.path(true)?;
            ExprKind::MemberPath(base, self.alloc(path))
        } else {
            ExprKind::Member(base, self.identifier()?.symbol)
        };
        Ok(Expr { kind, loc })
    }

    /// `( a, b )`
    pub(super) fn arguments(&mut self, list: &mut SmallVec<[Expr<'a>; 6]>) -> Parsed<()> {
        self.expect(TokenKind::LParen)?;
        let outer = std::mem::take(&mut self.in_template_args);
        let mut has_more = !self.at(TokenKind::RParen);
        while has_more {
            list.push(self.assignment()?);
            has_more = self.eat(TokenKind::Comma);
        }
        self.in_template_args = outer;
        self.expect(TokenKind::RParen)
    }

    fn primary(&mut self) -> Parsed<Expr<'a>> {
        let token = self.peek();
        let kind = match token.kind {
            TokenKind::Name => self.word()?,
            TokenKind::Number => return self.number(),
            TokenKind::LParen => return self.parenthesized(),
            TokenKind::String => ExprKind::String(self.string()),
            TokenKind::Char => ExprKind::Char(self.character()?),
            TokenKind::ColonColon => self.path_expression()?,
            _ => return Err(self.expected("an expression")),
        };
        Ok(Expr { kind, loc: token.loc })
    }

    #[inline]
    fn word(&mut self) -> Parsed<ExprKind<'a>> {
        let token = self.peek();
        let kind = match token.symbol {
            symbols::TRUE | symbols::FALSE => ExprKind::Bool(token.symbol == symbols::TRUE),
            symbols::THIS => ExprKind::This,
            symbols::SIZEOF => return self.size_of(),
            symbols::UNSIGNED | symbols::TYPENAME | symbols::SNORM | symbols::UNORM | symbols::DECLTYPE => {
                let ty = self.type_name(Modifiers::empty())?;
                return Ok(ExprKind::Type(self.alloc(ty)));
            }
            symbols::STATIC_CAST => return Err(self.fail(token.loc, "HLSL has no `static_cast`: write `(Type)value`")),
            symbols::OPERATOR => return self.path_expression(),
            symbol if symbols::is_reserved(symbol) => return Err(self.expected("an expression")),
            _ if matches!(self.ahead(1).kind, TokenKind::ColonColon | TokenKind::Less) => {
                return self.path_expression();
            }
            symbol => ExprKind::Name(symbol),
        };
        self.advance();
        Ok(kind)
    }

    fn path_expression(&mut self) -> Parsed<ExprKind<'a>> {
        let path: Path = self.path(false)?;
        Ok(path.as_symbol().map_or_else(|| ExprKind::Path(self.alloc(path)), ExprKind::Name))
    }

    fn size_of(&mut self) -> Parsed<ExprKind<'a>> {
        self.advance();
        let is_type = self.at(TokenKind::LParen)
            && (self.type_keyword_at(self.position + 1)
                || self
                    .scan_type(self.position + 1)
                    .is_some_and(|scan| self.token_at(scan.end).kind == TokenKind::RParen));
        let operand = if is_type {
            self.advance();
            let ty = self.abstract_type()?;
            self.expect(TokenKind::RParen)?;
            TemplateArg::Type(ty)
        } else {
            TemplateArg::Value(self.operand()?)
        };
        Ok(ExprKind::SizeOf(self.alloc(operand)))
    }
}
