//! LLVM's bit stream: blocks of records of variable-width integers.

use crate::codes::{MAGIC, encoding, entry};

/// The width of an entry's id in every block.
const ID_BITS: u32 = 3;

pub struct Stream {
    bytes: Vec<u8>,
    pending: u64,
    pending_bits: u32,
    /// Where the content of each open block starts.
    open: Vec<usize>,
}

impl Stream {
    pub fn with_capacity(bytes: usize) -> Stream {
        let mut stream = Stream { bytes: Vec::with_capacity(bytes), pending: 0, pending_bits: 0, open: Vec::new() };
        stream.bytes.extend(MAGIC);
        stream
    }

    /// `width` is at most 32.
    #[inline]
    fn fixed(&mut self, value: u32, width: u32) {
        self.pending |= u64::from(value) << self.pending_bits;
        self.pending_bits += width;
        if self.pending_bits >= 32 {
            self.bytes.extend_from_slice(&(self.pending as u32).to_le_bytes());
            self.pending >>= 32;
            self.pending_bits -= 32;
        }
    }

    #[inline]
    fn vbr(&mut self, mut value: u64, width: u32) {
        let more = 1 << (width - 1);
        while value >= more {
            self.fixed((value & (more - 1) | more) as u32, width);
            value >>= width - 1;
        }
        self.fixed(value as u32, width);
    }

    fn align(&mut self) {
        self.fixed(0, (32 - self.pending_bits) % 32);
    }

    pub fn enter(&mut self, block: u32) {
        self.fixed(entry::ENTER_BLOCK, if self.open.is_empty() { 2 } else { ID_BITS });
        self.vbr(block.into(), 8);
        self.vbr(ID_BITS.into(), 4);
        self.align();
        self.fixed(0, 32);
        self.open.push(self.bytes.len());
    }

    pub fn exit(&mut self) {
        self.fixed(entry::END_BLOCK, ID_BITS);
        self.align();
        let start = self.open.pop().expect("a block is open");
        let words = (self.bytes.len() - start) as u32 / 4;
        self.bytes[start - 4..start].copy_from_slice(&words.to_le_bytes());
    }

    pub fn record(&mut self, code: u32, words: &[u64]) {
        self.fixed(entry::RECORD, ID_BITS);
        self.vbr6(code.into());
        self.vbr6(words.len() as u64);
        for &word in words {
            self.vbr6(word);
        }
    }

    /// Nearly all that is written. Up to four chunks take no branch on their number.
    #[inline(always)]
    fn vbr6(&mut self, value: u64) {
        if value >= 1 << 20 {
            return self.vbr(value, 6);
        }
        let value = value as u32;
        let width = 6 * ((value | 1).ilog2() / 5);
        let chunks = value & 0x1f | (value & 0x3e0) << 1 | (value & 0x7c00) << 2 | (value & 0xf_8000) << 3;
        self.fixed(chunks | 0x2_0820 & ((1 << width) - 1), width + 6);
    }

    /// Defines the block's one abbreviation: a code, `leading` words, then bytes.
    pub fn allow_text(&mut self, leading: usize) {
        self.fixed(entry::DEFINE_ABBREVIATION, ID_BITS);
        self.vbr(leading as u64 + 3, 5);
        for _ in 0..=leading {
            self.fixed(encoding::VBR << 1, 4);
            self.vbr(6, 5);
        }
        self.fixed(encoding::ARRAY << 1, 4);
        self.fixed(encoding::FIXED << 1, 4);
        self.vbr(8, 5);
    }

    /// A record in the form that [`Stream::allow_text`] defined.
    pub fn text(&mut self, code: u32, leading: &[u64], text: impl AsRef<[u8]>) {
        let text = text.as_ref();
        self.fixed(entry::FIRST_ABBREVIATION, ID_BITS);
        self.vbr(code.into(), 6);
        for &word in leading {
            self.vbr(word, 6);
        }
        self.vbr(text.len() as u64, 6);
        let (words, rest) = text.as_chunks();
        for &word in words {
            self.fixed(u32::from_le_bytes(word), 32);
        }
        for &byte in rest {
            self.fixed(byte.into(), 8);
        }
    }

    pub fn finish(self) -> Vec<u8> {
        self.bytes
    }
}
