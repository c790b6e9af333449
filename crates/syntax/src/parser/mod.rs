//! Tokens to a tree, by recursive descent without backtracking.
//!
//! After an error the parser skips to the end of the statement or declaration, and goes on.

mod declaration;
mod decoration;
mod expression;
mod literal;
mod names;
mod statement;
mod template;
mod types;

use bumpalo::Bump;
use hlslc_source::{Diagnostic, Diagnostics, Loc, Names, Symbol};

use crate::ast::{Decl, Name};
use crate::token::{Token, TokenKind};
use crate::{Version, symbols};
pub use names::NameKind;
use names::NameKinds;

/// How deep expressions, statements and declarations may lie in each other. Chains such as `a + b + c` and
/// `else if` count one level a link.
pub const NESTING_LIMIT: u32 = 1024;

/// What earlier declarations mean for the parsing of later ones.
#[derive(Clone)]
pub struct Context {
    version: Version,
    kinds: NameKinds,
    /// What the latest `#pragma pack_matrix` said.
    row_major: Option<bool>,
}

impl Context {
    /// `built_in` says what a name means when nothing declares it.
    pub fn new(version: Version, built_in: fn(&str) -> NameKind) -> Self {
        Context { version, kinds: NameKinds::new(built_in), row_major: None }
    }
}

/// Parses the next declarations of a shader. `tokens` ends with [`TokenKind::End`].
///
/// Until there is an error, `consume` gets them a few at a time, while their trees are still in the processor's cache.
pub fn parse<'a>(
    mut tokens: Vec<Token>,
    context: Context,
    names: &mut Names,
    arena: &'a Bump,
    diagnostics: &mut Diagnostics,
    consume: &mut dyn FnMut(&'a [Decl<'a>], &mut Names),
) -> Context {
    // Each turn costs the checker a table of all names.
    let tokens_per_turn = names.count().max(2048);
    let Context { version, mut kinds, row_major } = context;
    kinds.make_room(names.count());
    let pragmas = row_major.map(|row_major| (0, row_major)).into_iter().chain(take_pragmas(&mut tokens)).collect();
    let mut parser = Parser {
        tokens,
        position: 0,
        names,
        version,
        arena,
        diagnostics,
        kinds,
        depth: 0,
        in_template_args: false,
        pragmas,
    };
    while !parser.at(TokenKind::End) {
        let declarations = parser.declarations_before(parser.position + tokens_per_turn, TokenKind::End);
        if !parser.diagnostics.has_errors() {
            consume(declarations, parser.names);
        }
    }
    let row_major = parser.pragmas.last().map(|&(_, row_major)| row_major);
    Context { version, kinds: parser.kinds, row_major }
}

/// How many of `tokens` form whole declarations, whatever follows. In wrong code it may cut anywhere.
pub fn whole_declarations(tokens: &[Token]) -> usize {
    let (mut length, mut depth, mut is_body) = (0, 0, false);
    for (index, token) in tokens.iter().enumerate() {
        match token.kind {
            TokenKind::LBrace if depth == 0 => {
                (depth, is_body) = (1, tokens[..index].last().is_some_and(|last| last.kind == TokenKind::RParen));
            }
            TokenKind::LBrace => depth += 1,
            TokenKind::RBrace if depth == 1 && is_body => (length, depth) = (index + 1, 0),
            TokenKind::RBrace => depth -= 1,
            TokenKind::Semicolon if depth == 0 => length = index + 1,
            _ => {}
        }
    }
    length
}

/// A pragma may stand between any two tokens.
fn take_pragmas(tokens: &mut Vec<Token>) -> Vec<(usize, bool)> {
    let (mut pragmas, mut kept) = (Vec::new(), 0);
    if tokens.iter().all(|token| token.kind != TokenKind::PackMatrix) {
        return pragmas;
    }
    tokens.retain(|token| {
        let is_pragma = token.kind == TokenKind::PackMatrix;
        if is_pragma {
            pragmas.push((kept, token.symbol == symbols::ROW_MAJOR));
        }
        kept += usize::from(!is_pragma);
        !is_pragma
    });
    pragmas
}

/// The error has been reported.
struct Failed;

type Parsed<T> = Result<T, Failed>;

struct Parser<'a, 'p> {
    tokens: Vec<Token>,
    position: usize,
    names: &'p mut Names,
    version: Version,
    arena: &'a Bump,
    diagnostics: &'p mut Diagnostics,
    kinds: NameKinds,
    depth: u32,
    /// A `>` closes a list here, and is no operator.
    in_template_args: bool,
    /// The position of the token after each `#pragma pack_matrix`, and whether it says `row_major`.
    pragmas: Vec<(usize, bool)>,
}

impl<'a> Parser<'a, '_> {
    #[inline]
    fn token_at(&self, position: usize) -> Token {
        self.tokens[position.min(self.tokens.len() - 1)]
    }

    #[inline]
    fn peek(&self) -> Token {
        self.tokens[self.position]
    }

    #[inline]
    fn ahead(&self, distance: usize) -> Token {
        self.token_at(self.position + distance)
    }

    #[inline]
    fn advance(&mut self) -> Token {
        let token = self.peek();
        self.position += usize::from(token.kind != TokenKind::End);
        token
    }

    #[inline]
    fn at(&self, kind: TokenKind) -> bool {
        self.peek().kind == kind
    }

    // Not `position += usize::from(found)`: optimised by Rust 1.95, that leaves the token in place in `pack_offset`.
    #[inline]
    fn eat(&mut self, kind: TokenKind) -> bool {
        let found = self.at(kind);
        if found {
            self.position += 1;
        }
        found
    }

    #[inline]
    fn at_word(&self, word: Symbol) -> bool {
        self.peek().symbol == word && self.at(TokenKind::Name)
    }

    #[inline]
    fn eat_word(&mut self, word: Symbol) -> bool {
        let found = self.at_word(word);
        if found {
            self.position += 1;
        }
        found
    }

    #[inline]
    fn expect(&mut self, kind: TokenKind) -> Parsed<()> {
        if self.eat(kind) { Ok(()) } else { Err(self.missing(kind)) }
    }

    #[inline]
    fn is_identifier(token: Token) -> bool {
        token.kind == TokenKind::Name && !symbols::is_reserved(token.symbol)
    }

    #[inline]
    fn identifier(&mut self) -> Parsed<Name> {
        self.optional_identifier().ok_or_else(|| self.expected("a name"))
    }

    #[inline]
    fn optional_identifier(&mut self) -> Option<Name> {
        Self::is_identifier(self.peek()).then(|| {
            let Token { symbol, loc, .. } = self.advance();
            Name { symbol, loc }
        })
    }

    fn alloc<T>(&self, node: T) -> &'a T {
        self.arena.alloc(node)
    }

    fn slice<T: Copy>(&self, nodes: &[T]) -> &'a [T] {
        self.arena.alloc_slice_copy(nodes)
    }

    /// Parses a construct that can contain itself.
    #[inline]
    fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        let depth = self.depth;
        self.deepen()?;
        let result = parse(self);
        self.depth = depth;
        result
    }

    #[inline]
    fn deepen(&mut self) -> Parsed<()> {
        self.depth += 1;
        if self.depth <= NESTING_LIMIT {
            return Ok(());
        }
        let failed = self.fail(self.peek().loc, format!("the code is nested more than {NESTING_LIMIT} levels deep"));
        self.position = self.tokens.len() - 1;
        Err(failed)
    }

    #[cold]
    fn fail(&mut self, loc: Loc, message: impl Into<String>) -> Failed {
        // Once the input has run out, each open construct would complain in turn.
        if !(self.at(TokenKind::End) && self.diagnostics.has_errors()) {
            self.diagnostics.error(loc, message);
        }
        Failed
    }

    #[cold]
    fn expected(&mut self, what: &str) -> Failed {
        self.fail(self.peek().loc, format!("expected {what}, found {}", self.describe(self.peek())))
    }

    #[cold]
    fn missing(&mut self, kind: TokenKind) -> Failed {
        let wanted = kind.punctuation().unwrap_or_default();
        if kind != TokenKind::Semicolon || self.position == 0 {
            return self.expected(&format!("`{wanted}`"));
        }
        let previous = self.tokens[self.position - 1];
        self.fail(previous.loc, format!("expected `;` after {}", self.describe(previous)))
    }

    fn describe(&self, token: Token) -> String {
        match token.kind {
            TokenKind::End => "the end of the file".into(),

            TokenKind::Name if symbols::is_reserved(token.symbol) => {
                format!("the keyword `{}`", &self.names[token.symbol])
            }
            kind => format!("`{}`", kind.punctuation().unwrap_or(&self.names[token.symbol])),
        }
    }

    fn warn(&mut self, flag: &'static str, loc: Loc, message: &str) {
        self.diagnostics.report(Diagnostic::warning(flag, loc, message));
    }

    fn require_version(&mut self, version: Version, loc: Loc, what: &str) {
        if self.version < version {
            let year = &format!("{version:?}")[1..];
            let error = Diagnostic::error(loc, format!("{what} need HLSL {year}"));
            self.diagnostics.report(error.help(format!("compile with `-HV {year}`")));
        }
    }

    /// Skips the rest of the statement or declaration that began at `start`.
    #[cold]
    fn recover(&mut self, start: usize) {
        if self.at(TokenKind::End) {
            return;
        }
        let brace =
            |token: &Token| i32::from(token.kind == TokenKind::LBrace) - i32::from(token.kind == TokenKind::RBrace);
        let mut open: i32 = self.tokens[start..self.position].iter().map(brace).sum();
        let is_for = self.tokens[start].symbol == symbols::FOR;
        self.in_template_args = false;
        while !(self.at(TokenKind::End) || self.at(TokenKind::RBrace) && open <= 0 && self.position > start) {
            let token = self.advance();
            open += brace(&token);
            let ends = token.kind == TokenKind::RBrace || token.kind == TokenKind::Semicolon && !is_for;
            if ends && open <= 0 && !self.at_word(symbols::ELSE) {
                break;
            }
        }
    }

    fn skip_braces(&mut self) -> Parsed<()> {
        self.expect(TokenKind::LBrace)?;
        let mut open = 1;
        while open > 0 {
            match self.advance().kind {
                TokenKind::LBrace => open += 1,
                TokenKind::RBrace => open -= 1,
                TokenKind::End => return Err(self.missing(TokenKind::RBrace)),
                _ => {}
            }
        }
        Ok(())
    }

    /// What the latest `#pragma pack_matrix` says.
    fn pragma_row_major(&self) -> Option<bool> {
        let earlier = &self.pragmas[..self.pragmas.partition_point(|&(position, _)| position < self.position)];
        earlier.last().map(|&(_, row_major)| row_major)
    }
}
