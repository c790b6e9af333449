//! Reading a header once for many compilations.
//!
//! The text between two directives has no effect but its tokens, and those depend only on what its names mean as macros.
//! So it is recorded with those meanings, and replayed wherever they hold. Directives always run.

use hlslc_source::{Loc, Symbol};
use rustc_hash::FxHashMap;

use super::{Preprocessor, TOKEN_LIMIT};
use crate::lexer::Lexer;
use crate::token::{Token, TokenKind};

/// Of one text under different macros. The one that has gone unused for longest makes way.
const VARIANT_LIMIT: usize = 8;

#[derive(Default)]
pub struct Recordings {
    /// By where the text starts. The latest in use is first.
    texts: FxHashMap<Loc, Vec<Passage>>,
    tokens: usize,
}

impl Recordings {
    pub fn token_count(&self) -> usize {
        self.tokens
    }
}

/// The text between two directives, as it came out once.
struct Passage {
    /// Each name that it looks up, and where that macro is defined.
    macros: Vec<(Symbol, Option<Loc>)>,
    tokens: Vec<Token>,
    /// What it counts for against the limit on macro expansion.
    work: usize,
    end: Token,
}

/// The names that macro expansion has looked at.
pub type Recording = Vec<Symbol>;

impl Preprocessor<'_> {
    /// Does what [`Self::read_text`] does.
    pub(super) fn replay_or_read_text(&mut self, lexer: &mut Lexer) -> Token {
        let start = lexer.loc();
        if let Some(end) = self.replay(start) {
            lexer.move_past(end);
            return end;
        }
        self.recording = self.recordings.is_some().then(Recording::new);
        let (first, work) = (self.output.len(), self.expansion.work);
        let end = self.read_text(lexer);
        if let Some(names) = self.recording.take().filter(|_| lexer.unterminated_comment.is_none() && !self.stopped) {
            self.keep(start, names, first, self.expansion.work - work, end);
        }
        end
    }

    fn replay(&mut self, start: Loc) -> Option<Token> {
        let variants = self.recordings.as_mut()?.texts.get_mut(&start)?;
        let holds = |&(name, place): &(Symbol, Option<Loc>)| self.macros.place_of(name) == place;
        let index = variants.iter().position(|text| text.macros.iter().all(holds))?;
        variants[..=index].rotate_right(1);
        let text = &variants[0];
        if (self.output.len() + text.tokens.len()).max(self.expansion.work + text.work) > TOKEN_LIMIT {
            return None;
        }
        self.output.extend_from_slice(&text.tokens);
        self.expansion.work += text.work;
        Some(text.end)
    }

    fn keep(&mut self, start: Loc, mut names: Recording, first: usize, work: usize, end: Token) {
        let Some(recordings) = &mut self.recordings else { return };
        let tokens = self.output[first..].to_vec();
        names.extend(tokens.iter().filter(|token| token.kind == TokenKind::Name).map(|token| token.symbol));
        names.sort_unstable_by_key(|name| name.0);
        names.dedup();
        let macros = names.into_iter().map(|name| (name, self.macros.place_of(name))).collect();
        let variants = recordings.texts.entry(start).or_default();
        recordings.tokens += tokens.len();
        variants.insert(0, Passage { macros, tokens, work, end });
        if variants.len() > VARIANT_LIMIT {
            recordings.tokens -= variants.pop().map_or(0, |oldest| oldest.tokens.len());
        }
    }
}
