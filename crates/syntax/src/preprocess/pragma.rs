//! `#pragma` and `_Pragma`. As in DXC, an unknown pragma is ignored, FXC's `#pragma warning` among them.

use hlslc_source::{Diagnostic, Loc};

use super::{Preprocessor, unquote};
use crate::lexer::Lexer;
use crate::symbols;
use crate::token::{Token, TokenKind};

/// A `#pragma dxc diagnostic`. It governs the text after it.
#[derive(Debug)]
pub struct WarningPragma {
    pub loc: Loc,
    pub action: WarningAction,
    /// Without `-W`; empty for `push` and `pop`.
    pub name: String,
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum WarningAction {
    Push,
    Pop,
    Ignore,
    Warn,
    Error,
}

impl Preprocessor<'_> {
    /// Reads the line after `#pragma`, and gives the token that stands for it, if any.
    pub(super) fn pragma(&mut self, loc: Loc, lexer: &mut Lexer) -> Option<Token> {
        let text = lexer.clone().rest_of_line();
        let token = match lexer.word() {
            "once" => {
                self.includes.set_once();
                return None;
            }
            "pack_matrix" => self.pack_matrix(loc, lexer),
            "message" => self.message(loc, lexer).and(None),
            "dxc" if lexer.word() == "diagnostic" => self.warning_pragma(loc, lexer).and(None),
            _ => None,
        };
        if self.options.keep_pragmas {
            let symbol = self.names.intern(&format!("#pragma {}", text.trim()));
            return Some(Token { kind: TokenKind::Stray, symbol, ..Token::end(loc) });
        }
        token
    }

    pub(super) fn pragma_operator(&mut self, text: &str, loc: Loc) -> Option<Token> {
        let file = self.add_file("<_Pragma>".into(), text.into(), loc)?;
        let mut lexer = Lexer::new(text, self.sources.file(file).start);
        lexer.in_directive = true;
        // The pragma's own macros must not read the tokens that wait behind the operator.
        let outer = self.expansion.suspend();
        let token = self.pragma(loc, &mut lexer);
        self.discard_pending();
        self.expansion.resume(outer);
        token
    }

    fn pack_matrix(&mut self, loc: Loc, lexer: &mut Lexer) -> Option<Token> {
        let [open, order, close] = std::array::from_fn(|_| self.next_expanded(lexer));
        let is_order = [symbols::ROW_MAJOR, symbols::COLUMN_MAJOR].contains(&order.symbol);
        if open.kind != TokenKind::LParen || !is_order || close.kind != TokenKind::RParen {
            return self.fail(loc, "expected `(row_major)` or `(column_major)` after `#pragma pack_matrix`");
        }
        Some(Token { kind: TokenKind::PackMatrix, loc, ..order })
    }

    fn message(&mut self, loc: Loc, lexer: &mut Lexer) -> Option<()> {
        let mut text = String::new();
        loop {
            let token = self.next_expanded(lexer);
            match token.kind {
                TokenKind::String => text += &unquote(&self.names[token.symbol]),
                TokenKind::LParen | TokenKind::RParen => {}
                TokenKind::End => break,
                _ => return self.fail(token.loc, "`#pragma message` takes a string"),
            }
        }
        // Builds with `-WX` print messages and go on.
        self.report(Diagnostic { flag: Some("#pragma-messages"), ..Diagnostic::note(loc, text) });
        Some(())
    }

    fn warning_pragma(&mut self, loc: Loc, lexer: &mut Lexer) -> Option<()> {
        let action = match lexer.word() {
            "push" => WarningAction::Push,
            "pop" => WarningAction::Pop,
            "ignored" => WarningAction::Ignore,
            "warning" => WarningAction::Warn,
            "error" | "fatal" => WarningAction::Error,
            _ => return None,
        };
        let flag = self.lex(lexer);
        let name = self.names[flag.symbol].trim_matches('"').trim_start_matches("-W").to_owned();
        self.warning_pragmas.push(WarningPragma { loc, action, name });
        Some(())
    }
}
