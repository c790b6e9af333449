//! Parsing and checking once what several shaders start with.
//!
//! The tokens of earlier shaders are kept as a tree. Where a new shader parts from one of them, the front end's state is
//! saved, and later shaders that get that far go on from a copy of it.

use bumpalo::Bump;
use hlslc_sema::{Checker, Options};
use hlslc_source::{Diagnostics, Names};
use hlslc_syntax::parser;
use hlslc_syntax::token::Token;

/// How many shaders' remaining tokens each checkpoint remembers.
const TAIL_LIMIT: usize = 8;
/// A checkpoint costs a copy of all before it, so it must add this many tokens, and this fraction of those before.
const MINIMUM_STEP: (usize, usize) = (128, 16);

/// The front end between two declarations.
#[derive(Clone)]
pub struct State<'a> {
    pub parser: parser::Context,
    pub parser_warnings: Diagnostics,
    pub checker: Checker<'a>,
}

impl<'a> State<'a> {
    pub fn new(options: Options, arena: &'a Bump) -> Self {
        let parser = parser::Context::new(options.version, hlslc_sema::name_kind);
        State { parser, parser_warnings: Diagnostics::default(), checker: Checker::new(options, arena) }
    }

    /// The state after `tokens`, unless they have an error.
    fn after(&self, tokens: &[Token], names: &mut Names, arena: &'a Bump) -> Option<Self> {
        let State { parser, mut parser_warnings, mut checker } = self.clone();
        let tokens = [tokens, &[Token::end(tokens.last()?.loc)]].concat();
        let (declarations, parser) = parser::parse(tokens, parser, names, arena, &mut parser_warnings);
        if !parser_warnings.has_errors() {
            checker.check(declarations, names, arena);
        }
        (!parser_warnings.has_errors() && !checker.has_errors()).then_some(State { parser, parser_warnings, checker })
    }
}

struct Checkpoint<'a> {
    /// Those since its parent.
    tokens: Vec<Token>,
    state: State<'a>,
    children: Vec<usize>,
    /// How recent shaders went on from here.
    tails: Vec<Vec<Token>>,
}

#[derive(Default)]
struct Tree<'a> {
    roots: Vec<(Options, usize)>,
    nodes: Vec<Checkpoint<'a>>,
    /// The sum of the checkpoints' depths and the tails' lengths, in tokens.
    weight: usize,
}

self_cell::self_cell!(
    pub struct Checkpoints {
        owner: Bump,
        #[covariant]
        dependent: Tree,
    }
);

impl Default for Checkpoints {
    fn default() -> Self {
        Checkpoints::new(Bump::new(), |_| Tree::default())
    }
}

impl Checkpoints {
    /// Memory grows in proportion to this.
    pub fn token_count(&self) -> usize {
        self.borrow_dependent().weight
    }

    /// The furthest known state on the way through `tokens`, and how many of them it has taken.
    pub fn resume(&mut self, tokens: &[Token], options: Options, names: &mut Names) -> (State<'_>, usize) {
        let (node, done) = self.with_dependent_mut(|arena, tree| {
            let root = tree.root(options, arena);
            tree.descend(root, tokens, names, arena)
        });
        (self.borrow_dependent().nodes[node].state.clone(), done)
    }
}

impl<'a> Tree<'a> {
    fn root(&mut self, options: Options, arena: &'a Bump) -> usize {
        self.roots.iter().find(|root| root.0 == options).map(|root| root.1).unwrap_or_else(|| {
            let root = self.add(Vec::new(), State::new(options, arena));
            self.roots.push((options, root));
            root
        })
    }

    fn add(&mut self, tokens: Vec<Token>, state: State<'a>) -> usize {
        self.nodes.push(Checkpoint { tokens, state, children: Vec::new(), tails: Vec::new() });
        self.nodes.len() - 1
    }

    fn descend(&mut self, mut node: usize, tokens: &[Token], names: &mut Names, arena: &'a Bump) -> (usize, usize) {
        let mut done = 0;
        // A child is made only where none fits, so of those that fit the oldest is the longest.
        while let Some(&child) =
            self.nodes[node].children.iter().find(|&&child| tokens[done..].starts_with(&self.nodes[child].tokens))
        {
            (node, done) = (child, done + self.nodes[child].tokens.len());
        }

        let (rest, Checkpoint { state, children, tails, .. }) = (&tokens[done..], &self.nodes[node]);
        let earlier = children.iter().map(|&child| &self.nodes[child].tokens).chain(tails);
        let shared = earlier.map(|other| other.iter().zip(rest).take_while(|(a, b)| a == b).count()).max();
        let step = &rest[..parser::whole_declarations(&rest[..shared.unwrap_or(0)])];
        if step.len() >= MINIMUM_STEP.0.max(done / MINIMUM_STEP.1) {
            self.weight += done + step.len();
            if let Some(state) = state.after(step, names, arena) {
                let child = self.add(step.to_vec(), state);
                self.nodes[node].children.push(child);
                (node, done) = (child, done + step.len());
            }
        }

        let tails = &mut self.nodes[node].tails;
        tails.push(tokens[done..].to_vec());
        self.weight += tokens.len() - done;
        if tails.len() > TAIL_LIMIT {
            self.weight -= tails.remove(0).len();
        }
        (node, done)
    }
}
