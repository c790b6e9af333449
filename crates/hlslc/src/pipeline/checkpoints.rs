//! Parsing and checking once what several shaders start with.
//!
//! The front end's state is saved at places along a shader's tokens, and a later shader with the same tokens up to such a
//! place goes on from a copy. The checkpoints form a tree, since each continues an earlier one.

use std::cell::Cell;
use std::ops::BitOr;
use std::rc::Rc;

use bumpalo::Bump;
use hlslc_sema::{Checker, Options};
use hlslc_source::{Diagnostics, Names};
use hlslc_syntax::parser;
use hlslc_syntax::token::Token;

/// The trees of real shaders take about this much for each token.
pub const TREE_BYTES_PER_TOKEN: usize = 60;
/// The same for a [`State`], which has tables of all that came before.
const STATE_BYTES_PER_TOKEN: usize = 16;
/// For how many more shaders each use keeps a checkpoint. Touching new memory is slow too, so what is seldom used must
/// soon make way.
const LIFE_PER_USE: u32 = 6;
/// Past this, every checkpoint's life is halved.
const BYTE_LIMIT: usize = 48 << 20;

/// A number of tokens that grows with those before, since a checkpoint costs a copy of all that they declare.
struct Distance {
    least: usize,
    divisor: usize,
}

impl Distance {
    fn after(&self, tokens: usize) -> usize {
        self.least.max(tokens / self.divisor)
    }
}

/// No two checkpoints are closer.
const MINIMUM_STEP: Distance = Distance { least: 128, divisor: 32 };
/// Between checkpoints in tokens that no earlier shader had.
const STRIDE: Distance = Distance { least: 4096, divisor: 2 };

/// The front end between two declarations.
#[derive(Clone)]
pub struct State<'a> {
    pub parser: parser::Context,
    pub parser_warnings: Diagnostics,
    pub checker: Checker<'a>,
}

impl<'a> State<'a> {
    pub fn new(options: &Options, arena: &'a Bump) -> Self {
        let parser = parser::Context::new(options.version, hlslc_sema::name_kind);
        State { parser, parser_warnings: Diagnostics::default(), checker: Checker::new(options, arena) }
    }

    /// The state after `tokens`, unless they have an error.
    fn after(self, tokens: &[Token], names: &mut Names, arena: &'a Bump) -> Option<Self> {
        let State { parser, mut parser_warnings, mut checker } = self;
        let tokens = [tokens, &[Token::end(tokens.last()?.loc)]].concat();
        let parser = parser::parse(tokens, parser, names, arena, &mut parser_warnings, &mut |declarations, names| {
            checker.check(declarations, names, arena)
        });
        (!parser_warnings.has_errors() && !checker.has_errors()).then_some(State { parser, parser_warnings, checker })
    }
}

/// The way from one checkpoint to the next.
struct Step {
    parent: Option<Rc<Checkpoint>>,
    /// How many tokens come before `tokens`.
    start: usize,
    tokens: Vec<Token>,
    arena: Bump,
    /// Counts down with each shader.
    life: Cell<u32>,
}

self_cell::self_cell!(
    struct Checkpoint {
        owner: Step,
        #[covariant]
        dependent: State,
    }
);

impl Checkpoint {
    /// `None` if `tokens` have an error.
    fn after(parent: Option<&Rc<Self>>, tokens: &[Token], options: &Options, names: &mut Names) -> Option<Rc<Self>> {
        let (start, arena) = (end_of(parent), Bump::with_capacity(tokens.len() * TREE_BYTES_PER_TOKEN));
        let step =
            Step { parent: parent.cloned(), start, tokens: tokens.to_vec(), arena, life: Cell::new(LIFE_PER_USE - 1) };
        let checkpoint = Checkpoint::try_new(step, |Step { parent, arena, .. }| {
            let state = parent.as_ref().map_or_else(|| State::new(options, arena), |parent| parent.state(options));
            state.after(tokens, names, arena).ok_or(())
        });
        checkpoint.ok().map(Rc::new)
    }

    fn state(&self, options: &Options) -> State<'_> {
        let mut state = self.borrow_dependent().clone();
        state.checker.set_options(options);
        state
    }

    fn bytes(&self) -> usize {
        let Step { start, tokens, arena, .. } = self.borrow_owner();
        (start + tokens.len()) * STATE_BYTES_PER_TOKEN + size_of_val(&tokens[..]) + arena.allocated_bytes()
    }
}

/// How many tokens lead to a checkpoint.
fn end_of(checkpoint: Option<&Rc<Checkpoint>>) -> usize {
    checkpoint.map_or(0, |checkpoint| checkpoint.borrow_owner().start + checkpoint.borrow_owner().tokens.len())
}

fn common_length(a: &[Token], b: &[Token]) -> usize {
    const BLOCK: usize = 16;
    // The parser ignores flags. A block of tokens takes one branch.
    let bits = |token: &Token| u64::from(token.loc.0) << 32 | u64::from(token.symbol.0);
    let difference = |(a, b): (&Token, &Token)| (bits(a) ^ bits(b)) | (a.kind as u64 ^ b.kind as u64);
    let blocks = a.as_chunks::<BLOCK>().0.iter().zip(b.as_chunks::<BLOCK>().0);
    let start = BLOCK * blocks.take_while(|(a, b)| a.iter().zip(*b).map(difference).fold(0, BitOr::bitor) == 0).count();
    start + a[start..].iter().zip(&b[start..]).take_while(|&pair| difference(pair) == 0).count()
}

#[derive(Default)]
pub struct Checkpoints {
    /// Each comes after its parent.
    all: Vec<Rc<Checkpoint>>,
    /// The one that the current shader goes on from.
    last: Option<Rc<Checkpoint>>,
}

impl Checkpoints {
    /// Goes as far through `tokens` as it can without an error. Gives the state there, and how many it has taken.
    pub fn advance(&mut self, tokens: &[Token], options: &Options, names: &mut Names) -> Option<(State<'_>, usize)> {
        let fork;
        (self.last, fork) = self.search(tokens, options);
        self.age();
        while let Some(step) = next_step(tokens, end_of(self.last.as_ref()), fork)
            && let Some(next) = Checkpoint::after(self.last.as_ref(), step, options, names)
        {
            self.all.push(next.clone());
            self.last = Some(next);
        }
        Some((self.last.as_ref()?.state(options), end_of(self.last.as_ref())))
    }

    /// The furthest checkpoint on the way through `tokens`, and where they part from those of all earlier shaders.
    fn search(&self, tokens: &[Token], options: &Options) -> (Option<Rc<Checkpoint>>, usize) {
        let (mut passed, mut fork) = (Vec::new(), 0);
        for checkpoint in &self.all {
            let Step { parent, start, tokens: own, .. } = checkpoint.borrow_owner();
            if parent.as_ref().is_none_or(|parent| passed.iter().any(|&other| Rc::ptr_eq(other, parent)))
                && checkpoint.borrow_dependent().checker.holds_under(options)
            {
                let shared = common_length(own, &tokens[*start..]);
                fork = fork.max(start + shared);
                passed.extend((shared == own.len()).then_some(checkpoint));
            }
        }
        (passed.into_iter().max_by_key(|&checkpoint| end_of(Some(checkpoint))).cloned(), fork)
    }

    /// Prolongs the way to [`Self::last`], and drops what has had its time.
    fn age(&mut self) {
        for checkpoint in std::iter::successors(self.last.as_ref(), |next| next.borrow_owner().parent.as_ref()) {
            checkpoint.borrow_owner().life.update(|life| life.saturating_add(LIFE_PER_USE));
        }
        let is_full = self.all.iter().map(|checkpoint| checkpoint.bytes()).sum::<usize>() > BYTE_LIMIT;
        self.all.retain(|checkpoint| {
            let life = &checkpoint.borrow_owner().life;
            life.update(|life| if is_full { life / 2 } else { life.saturating_sub(1) });
            life.get() > 0
        });
    }
}

/// The tokens from `done` to the next place for a checkpoint. Where two shaders have parted, at `fork`, more will.
fn next_step(tokens: &[Token], done: usize, fork: usize) -> Option<&[Token]> {
    let rest = &tokens[done..];
    let ends = [fork.saturating_sub(done), STRIDE.after(done).min(rest.len()), rest.len()];
    let mut steps = ends.into_iter().map(|end| &rest[..parser::whole_declarations(&rest[..end])]);
    steps.find(|step| step.len() >= MINIMUM_STEP.after(done))
}
