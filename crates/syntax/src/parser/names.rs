//! What the parser must know about names to tell casts from parentheses, and template arguments from `<`.
//!
//! Namespaces are not told apart: the surrounding tokens settle nearly every case, and this only breaks ties.

use hlslc_source::{Names, Symbol};

bitflags::bitflags! {
    #[derive(Clone, Copy, PartialEq, Eq, Debug)]
    pub struct NameKind: u8 {
        const VALUE = 1;
        const TYPE = 2;
        const TEMPLATE = 4;
    }
}

#[derive(Clone, Copy)]
struct Meanings {
    /// In the current scope. Empty until the name is first looked up.
    innermost: NameKind,
    /// In any scope so far, for qualified names and members.
    anywhere: NameKind,
}

#[derive(Clone)]
pub(super) struct NameKinds {
    meanings: Vec<Meanings>,
    shadowed: Vec<(Symbol, NameKind)>,
    built_in: fn(&str) -> NameKind,
}

impl NameKinds {
    pub fn new(built_in: fn(&str) -> NameKind) -> Self {
        NameKinds { meanings: Vec::new(), shadowed: Vec::new(), built_in }
    }

    /// Called between declarations, where no scope is open.
    pub fn make_room(&mut self, symbol_count: usize) {
        self.meanings.resize(symbol_count, Meanings { innermost: NameKind::empty(), anywhere: NameKind::empty() });
        self.shadowed.clear();
    }

    #[inline]
    pub fn get(&mut self, symbol: Symbol, is_qualified: bool, names: &Names) -> NameKind {
        let meanings = &mut self.meanings[symbol.index()];
        if meanings.innermost.is_empty() {
            meanings.innermost = (self.built_in)(&names[symbol]);
            meanings.anywhere |= meanings.innermost;
        }
        if is_qualified { meanings.anywhere } else { meanings.innermost }
    }

    pub fn declare(&mut self, symbol: Symbol, kind: NameKind) {
        // An operator's name is interned after the table was sized, and is never looked up.
        let Some(meanings) = self.meanings.get_mut(symbol.index()) else { return };
        self.shadowed.push((symbol, meanings.innermost));
        meanings.innermost = kind;
        meanings.anywhere |= kind;
    }

    /// A variable template has just been announced, and stays one in its own initialiser.
    pub fn declare_variable(&mut self, symbol: Symbol, kind: NameKind) {
        let is_announced = self.shadowed.last().is_some_and(|&(last, _)| last == symbol)
            && self.meanings[symbol.index()].innermost.contains(NameKind::TEMPLATE);
        if !is_announced {
            self.declare(symbol, kind);
        }
    }

    /// A function does not hide the templates that it overloads.
    pub fn declare_function(&mut self, symbol: Symbol) {
        if self.meanings.get(symbol.index()).is_some_and(|meanings| !meanings.innermost.contains(NameKind::TEMPLATE)) {
            self.declare(symbol, NameKind::VALUE);
        }
    }

    pub fn open_scope(&self) -> usize {
        self.shadowed.len()
    }

    pub fn close_scope(&mut self, mark: usize) {
        for (symbol, kind) in self.shadowed.drain(mark..).rev() {
            self.meanings[symbol.index()].innermost = kind;
        }
    }
}
