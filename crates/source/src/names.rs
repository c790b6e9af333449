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

/// The first 16 bytes of a name, padded with zeros. Most names have no more, and so compare without a loop.
pub type Head = [u8; 16];

#[derive(Clone, Copy)]
struct Entry {
    head: Head,
    length: u32,
    symbol: Symbol,
}

/// The text of every [`Symbol`].
#[derive(Clone, Default)]
pub struct Names {
    text: String,
    /// Symbol `i` is `text[bounds[i]..bounds[i + 1]]`.
    bounds: Vec<u32>,
    table: HashTable<Entry>,
}

impl Names {
    /// `predefined[i]` becomes `Symbol(i)`.
    pub fn new(predefined: &[&str]) -> Self {
        const TYPICAL_COUNT: usize = 3584;
        let mut names = Names { text: String::new(), bounds: vec![0], table: HashTable::with_capacity(TYPICAL_COUNT) };
        for name in predefined {
            names.intern(name);
        }
        names
    }

    pub fn intern(&mut self, name: &str) -> Symbol {
        self.intern_with_head(name, head_of(name))
    }

    /// For the lexer, which has the head at hand.
    pub fn intern_with_head(&mut self, name: &str, head: Head) -> Symbol {
        debug_assert_eq!(head, head_of(name));
        self.find_with_head(name, head).unwrap_or_else(|| self.insert(name, head))
    }

    /// Interns the first `length` bytes of `head`, which are ASCII.
    #[inline(always)]
    pub fn intern_short(&mut self, head: Head, length: usize) -> Symbol {
        match self.table.find(short_hash(head), |entry| entry.head == head) {
            Some(entry) if entry.length as usize == length => entry.symbol,
            _ => self.intern_new_short(head, length),
        }
    }

    #[inline(never)]
    fn intern_new_short(&mut self, head: Head, length: usize) -> Symbol {
        self.intern_with_head(str::from_utf8(&head[..length]).unwrap_or_default(), head)
    }

    pub fn find(&self, name: &str) -> Option<Symbol> {
        self.find_with_head(name, head_of(name))
    }

    #[inline]
    fn find_with_head(&self, name: &str, head: Head) -> Option<Symbol> {
        let is_same = |entry: &Entry| {
            entry.head == head
                && entry.length as usize == name.len()
                && (name.len() <= head.len() || &self[entry.symbol] == name)
        };
        self.table.find(hash(head, name.len(), || name), is_same).map(|entry| entry.symbol)
    }

    /// One more than the highest symbol.
    pub fn count(&self) -> usize {
        self.bounds.len() - 1
    }

    #[inline(never)]
    fn insert(&mut self, name: &str, head: Head) -> Symbol {
        let entry = Entry { head, length: name.len() as u32, symbol: Symbol(self.count() as u32) };
        self.text.push_str(name);
        self.bounds.push(self.text.len() as u32);
        let rehash =
            |entry: &Entry| hash(entry.head, entry.length as usize, || text_of(&self.text, &self.bounds, entry.symbol));
        self.table.insert_unique(rehash(&entry), entry, rehash);
        entry.symbol
    }
}

fn head_of(name: &str) -> Head {
    let (mut head, length) = (Head::default(), name.len().min(size_of::<Head>()));
    head[..length].copy_from_slice(&name.as_bytes()[..length]);
    head
}

#[inline(always)]
fn hash<'a>(head: Head, length: usize, name: impl FnOnce() -> &'a str) -> u64 {
    if length > head.len() { FxBuildHasher.hash_one(name().as_bytes()) } else { short_hash(head) }
}

#[inline(always)]
fn short_hash(head: Head) -> u64 {
    // No text has these bytes, so neither half is zero.
    let mixed = u128::from_le_bytes(head) ^ 0xff19_8a2e_0370_7345_ff3f_6a88_85a3_08d3;
    let product = (mixed & u128::from(u64::MAX)) * (mixed >> 64);
    product as u64 ^ (product >> 64) as u64
}

#[inline]
fn text_of<'a>(text: &'a str, bounds: &[u32], symbol: Symbol) -> &'a str {
    &text[bounds[symbol.index()] as usize..bounds[symbol.index() + 1] as usize]
}

impl Index<Symbol> for Names {
    type Output = str;

    #[inline]
    fn index(&self, symbol: Symbol) -> &str {
        text_of(&self.text, &self.bounds, symbol)
    }
}
