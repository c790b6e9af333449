//! Splits LLVM's bit stream into blocks and records, expanding abbreviations.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::Fallible;
use crate::codes::{MAGIC, block, encoding, entry, info};

pub enum Entry {
    /// A nested block, to be entered or skipped.
    Block(u32),
    Record(Record),
}

/// A record's words, consumed from the front.
pub struct Record {
    pub code: u32,
    pub words: std::vec::IntoIter<u64>,
}

impl Record {
    pub fn word(&mut self) -> Fallible<u64> {
        self.words.next().ok_or_else(|| format!("record {} is too short", self.code))
    }

    /// A word that old writers leave out.
    pub fn optional(&mut self) -> u64 {
        self.words.next().unwrap_or(0)
    }

    pub fn is_empty(&self) -> bool {
        self.words.len() == 0
    }

    pub fn bytes(&mut self) -> Vec<u8> {
        self.words.by_ref().map(|word| word as u8).collect()
    }

    pub fn text(&mut self) -> String {
        String::from_utf8_lossy(&self.bytes()).into_owned()
    }

    pub fn c_string(&mut self) -> Box<str> {
        let bytes: Vec<u8> = self.words.by_ref().take_while(|&word| word != 0).map(|word| word as u8).collect();
        String::from_utf8_lossy(&bytes).into()
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Field {
    Literal(u64),
    Fixed(u32),
    Vbr(u32),
    Char6,
    Array,
    Blob,
}

const MAX_ABBREVIATION_FIELDS: u64 = 64;
const MAX_SHARED_ABBREVIATIONS: usize = 256;

struct Scope {
    id_bits: u32,
    abbreviations: Vec<Rc<[Field]>>,
}

pub struct Stream<'a> {
    bytes: &'a [u8],
    bit: usize,
    scope: Scope,
    outer: Vec<Scope>,
    /// The abbreviations that the info block gives to every block of a kind.
    shared: FxHashMap<u32, Vec<Rc<[Field]>>>,
}

impl<'a> Stream<'a> {
    pub fn new(bytes: &'a [u8]) -> Option<Stream<'a>> {
        let scope = Scope { id_bits: 2, abbreviations: Vec::new() };
        bytes.starts_with(&MAGIC).then(|| Stream {
            bytes,
            bit: 32,
            scope,
            outer: Vec::new(),
            shared: Default::default(),
        })
    }

    pub fn offset(&self) -> usize {
        self.bit / 8
    }

    pub fn bits_left(&self) -> usize {
        (8 * self.bytes.len()).saturating_sub(self.bit)
    }

    /// `width` is at most 32.
    fn fixed(&mut self, width: u32) -> Fallible<u64> {
        if self.bits_left() < width.max(1) as usize {
            return Err("the bitcode is cut short".into());
        }
        let rest = &self.bytes[self.bit / 8..];
        let window = match rest.first_chunk() {
            Some(&window) => u64::from_le_bytes(window),
            None => rest.iter().rev().fold(0, |window, &byte| window << 8 | u64::from(byte)),
        };
        let value = window >> (self.bit % 8) & ((1 << width) - 1);
        self.bit += width as usize;
        Ok(value)
    }

    fn vbr(&mut self, width: u32) -> Fallible<u64> {
        let more = 1 << (width - 1);
        let mut value = 0;
        for shift in (0..64).step_by(width as usize - 1) {
            let chunk = self.fixed(width)?;
            value |= (chunk & (more - 1)) << shift;
            if chunk & more == 0 {
                return Ok(value);
            }
        }
        Err("a number has more than 64 bits".into())
    }

    fn align(&mut self) {
        self.bit = self.bit.next_multiple_of(32);
    }

    /// Returns the width of the block's ids, and its length in words.
    fn block_header(&mut self) -> Fallible<(u64, u64)> {
        let id_bits = self.vbr(4)?;
        self.align();
        Ok((id_bits, self.fixed(32)?))
    }

    pub fn enter(&mut self, block: u32) -> Fallible<()> {
        let (id_bits @ 2..=32, _) = self.block_header()? else { return Err("a block has a bad header".into()) };
        let abbreviations = self.shared.get(&block).cloned().unwrap_or_default();
        self.outer.push(std::mem::replace(&mut self.scope, Scope { id_bits: id_bits as u32, abbreviations }));
        Ok(())
    }

    pub fn skip(&mut self) -> Fallible<()> {
        let (_, words) = self.block_header()?;
        self.bit += (32 * words).min(self.bits_left() as u64) as usize;
        Ok(())
    }

    /// `None` at the end of the current block, which is then left.
    pub fn next(&mut self) -> Fallible<Option<Entry>> {
        loop {
            match self.fixed(self.scope.id_bits)? as u32 {
                entry::DEFINE_ABBREVIATION => {
                    let abbreviation = self.abbreviation()?;
                    self.scope.abbreviations.push(abbreviation);
                }
                id => return self.entry(id),
            }
        }
    }

    /// Like [`Stream::next`], skipping nested blocks.
    pub fn next_record(&mut self) -> Fallible<Option<Record>> {
        loop {
            match self.next()? {
                Some(Entry::Block(_)) => self.skip()?,
                Some(Entry::Record(record)) => return Ok(Some(record)),
                None => return Ok(None),
            }
        }
    }

    pub fn read_info_block(&mut self) -> Fallible<()> {
        self.enter(block::INFO)?;
        let mut subject = 0;
        loop {
            match self.fixed(self.scope.id_bits)? as u32 {
                entry::DEFINE_ABBREVIATION => {
                    let abbreviation = self.abbreviation()?;
                    let shared = self.shared.entry(subject).or_default();
                    if shared.len() == MAX_SHARED_ABBREVIATIONS {
                        return Err("a block has too many abbreviations".into());
                    }
                    shared.push(abbreviation);
                }
                id => match self.entry(id)? {
                    Some(Entry::Record(mut record)) if record.code == info::SET_BLOCK => {
                        subject = record.word()? as u32
                    }
                    Some(Entry::Record(_)) => {}
                    Some(Entry::Block(_)) => self.skip()?,
                    None => return Ok(()),
                },
            }
        }
    }

    fn entry(&mut self, id: u32) -> Fallible<Option<Entry>> {
        let mut words = Vec::new();
        match id {
            entry::END_BLOCK => {
                self.scope = self.outer.pop().ok_or("the bitcode holds no module")?;
                self.align();
                return Ok(None);
            }
            entry::ENTER_BLOCK => return Ok(Some(Entry::Block(self.vbr(8)? as u32))),
            entry::RECORD => {
                words.push(self.vbr(6)?);
                self.array(Field::Vbr(6), &mut words)?;
            }
            _ => {
                let abbreviation = self.scope.abbreviations.get((id - entry::FIRST_ABBREVIATION) as usize);
                let abbreviation = abbreviation.ok_or("a record uses an undefined abbreviation")?.clone();
                self.abbreviated(&abbreviation, &mut words)?;
            }
        }
        let mut words = words.into_iter();
        Ok(Some(Entry::Record(Record { code: words.next().ok_or("a record has no code")? as u32, words })))
    }

    fn abbreviation(&mut self) -> Fallible<Rc<[Field]>> {
        let count @ ..=MAX_ABBREVIATION_FIELDS = self.vbr(5)? else { return Err("an abbreviation is too long".into()) };
        (0..count).map(|_| self.field()).collect()
    }

    fn field(&mut self) -> Fallible<Field> {
        if self.fixed(1)? == 1 {
            return Ok(Field::Literal(self.vbr(8)?));
        }
        Ok(match self.fixed(3)? as u32 {
            encoding::ARRAY => Field::Array,
            encoding::CHAR6 => Field::Char6,
            encoding::BLOB => Field::Blob,
            kind => match (kind, self.vbr(5)?) {
                (encoding::FIXED | encoding::VBR, 0) => Field::Literal(0),
                (encoding::FIXED, width @ 1..=32) => Field::Fixed(width as u32),
                (encoding::VBR, width @ 2..=32) => Field::Vbr(width as u32),
                _ => return Err("an abbreviation has a bad field".into()),
            },
        })
    }

    fn abbreviated(&mut self, fields: &[Field], words: &mut Vec<u64>) -> Fallible<()> {
        for (index, &field) in fields.iter().enumerate() {
            match (field, &fields[index + 1..]) {
                (Field::Array, &[element]) => return self.array(element, words),
                (Field::Blob, _) => {
                    let len = self.vbr(6)?;
                    self.align();
                    for _ in 0..len {
                        words.push(self.fixed(8)?);
                    }
                    self.align();
                }
                _ => words.push(self.scalar(field)?),
            }
        }
        Ok(())
    }

    fn array(&mut self, element: Field, words: &mut Vec<u64>) -> Fallible<()> {
        let len = self.vbr(6)?;
        if len > 0 && matches!(element, Field::Literal(_)) {
            return Err("an array's elements take no space".into());
        }
        for _ in 0..len {
            words.push(self.scalar(element)?);
        }
        Ok(())
    }

    fn scalar(&mut self, field: Field) -> Fallible<u64> {
        const CHAR6: &[u8; 64] = b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._";
        match field {
            Field::Literal(value) => Ok(value),
            Field::Fixed(width) => self.fixed(width),
            Field::Vbr(width) => self.vbr(width),
            Field::Char6 => Ok(CHAR6[self.fixed(6)? as usize].into()),
            Field::Array | Field::Blob => Err("an abbreviation has a misplaced array".into()),
        }
    }
}
