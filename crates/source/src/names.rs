//! Interned text.

use std::hash::BuildHasher;
use std::ops::Index;

use hashbrown::HashTable;
use rustc_hash::FxBuildHasher;

/// A name or a literal's spelling. Symbols are dense, so a vector can serve as a map from them.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord, Debug, Default)]
pub struct Symbol(pub u32);

impl Symbol {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// The text of every [`Symbol`] of one compilation.
#[derive(Clone, Default)]
pub struct Names {
    text: String,
    /// Symbol `i` is `text[bounds[i]..bounds[i + 1]]`.
    bounds: Vec<u32>,
    table: HashTable<Symbol>,
}

impl Names {
    /// `predefined[i]` becomes `Symbol(i)`.
    pub fn new(predefined: &[&str]) -> Self {
        const TYPICAL_COUNT: usize = 1792;
        let mut names = Names { text: String::new(), bounds: vec![0], table: HashTable::with_capacity(TYPICAL_COUNT) };
        for name in predefined {
            names.intern(name);
        }
        names
    }

    #[inline]
    pub fn intern(&mut self, name: &str) -> Symbol {
        self.find(name).unwrap_or_else(|| self.insert(name))
    }

    #[inline]
    pub fn find(&self, name: &str) -> Option<Symbol> {
        let same = |&symbol: &Symbol| bytes_of(&self.text, &self.bounds, symbol) == name.as_bytes();
        self.table.find(FxBuildHasher.hash_one(name.as_bytes()), same).copied()
    }

    /// One more than the highest symbol.
    pub fn count(&self) -> usize {
        self.bounds.len() - 1
    }

    fn insert(&mut self, name: &str) -> Symbol {
        let symbol = Symbol(self.count() as u32);
        self.text.push_str(name);
        self.bounds.push(self.text.len() as u32);
        let rehash = |&symbol: &Symbol| FxBuildHasher.hash_one(bytes_of(&self.text, &self.bounds, symbol));
        self.table.insert_unique(FxBuildHasher.hash_one(name.as_bytes()), symbol, rehash);
        symbol
    }
}

#[inline]
fn bytes_of<'a>(text: &'a str, bounds: &[u32], symbol: Symbol) -> &'a [u8] {
    &text.as_bytes()[bounds[symbol.index()] as usize..bounds[symbol.index() + 1] as usize]
}

impl Index<Symbol> for Names {
    type Output = str;

    fn index(&self, symbol: Symbol) -> &str {
        &self.text[self.bounds[symbol.index()] as usize..self.bounds[symbol.index() + 1] as usize]
    }
}
