//! What bytes are to the lexer, one at a time and sixteen at once.

use hlslc_source::Head;
use wide::u8x16;

use crate::token::TokenKind;

/// A value for each byte.
macro_rules! by_byte {
    (|$byte:ident| -> $ty:ty { $value:expr }) => {{
        const fn of($byte: u8) -> $ty {
            $value
        }
        let (mut table, mut index) = ([of(0); 256], 0);
        while index < 256 {
            table[index] = of(index as u8);
            index += 1;
        }
        table
    }};
}

pub static IS_WORD: [bool; 256] =
    by_byte!(|byte| -> bool { byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'$') });

#[derive(Clone, Copy)]
pub enum Start {
    Name,
    Space,
    /// A token by itself, unless [`may_join`].
    Mark(TokenKind),
    Other,
}

/// What a byte starts.
pub static START: [Start; 256] = by_byte!(|byte| -> Start {
    match (byte, punctuation(byte, 0, 0)) {
        (b'a'..=b'z' | b'A'..=b'Z' | b'_', _) => Start::Name,
        (b' ' | b'\t' | b'\r' | b'\n', _) => Start::Space,
        (b'#', _) | (_, None) => Start::Other,
        (_, Some((kind, _))) => Start::Mark(kind),
    }
});

/// False only where the second byte has no bearing on the mark that the first starts.
#[inline(always)]
pub fn may_join(first: u8, second: u8) -> bool {
    JOINS[first as usize] & (JOINS[second as usize] >> 4) != 0
}

/// The low half is for a first byte, and the high half for a second.
static JOINS: [u8; 256] = by_byte!(|byte| -> u8 {
    match byte {
        b'(' | b')' | b'[' | b']' | b'{' | b'}' | b',' | b';' => 0,
        b'.' => 0x22,
        b'0'..=b'9' => 0x20,
        b'\\' => 0x30,
        _ if punctuation(byte, 0, 0).is_some() => 0x11,
        _ => 0,
    }
});

/// The token that starts with these bytes, and its length.
#[inline]
pub const fn punctuation(first: u8, second: u8, third: u8) -> Option<(TokenKind, usize)> {
    use TokenKind::*;
    Some(match (first, second) {
        (b'(', _) => (LParen, 1),
        (b')', _) => (RParen, 1),
        (b'[', _) => (LBracket, 1),
        (b']', _) => (RBracket, 1),
        (b'{', _) => (LBrace, 1),
        (b'}', _) => (RBrace, 1),
        (b',', _) => (Comma, 1),
        (b';', _) => (Semicolon, 1),
        (b'?', _) => (Question, 1),
        (b'~', _) => (Tilde, 1),
        (b':', b':') => (ColonColon, 2),
        (b':', _) => (Colon, 1),
        (b'.', b'.') if third == b'.' => (Ellipsis, 3),
        (b'.', _) => (Dot, 1),
        (b'+', b'+') => (PlusPlus, 2),
        (b'+', b'=') => (PlusEq, 2),
        (b'+', _) => (Plus, 1),
        (b'-', b'-') => (MinusMinus, 2),
        (b'-', b'=') => (MinusEq, 2),
        (b'-', b'>') => (Arrow, 2),
        (b'-', _) => (Minus, 1),
        (b'*', b'=') => (StarEq, 2),
        (b'*', _) => (Star, 1),
        (b'/', b'=') => (SlashEq, 2),
        (b'/', _) => (Slash, 1),
        (b'%', b'=') => (PercentEq, 2),
        (b'%', _) => (Percent, 1),
        (b'&', b'&') => (AmpAmp, 2),
        (b'&', b'=') => (AmpEq, 2),
        (b'&', _) => (Amp, 1),
        (b'|', b'|') => (PipePipe, 2),
        (b'|', b'=') => (PipeEq, 2),
        (b'|', _) => (Pipe, 1),
        (b'^', b'=') => (CaretEq, 2),
        (b'^', _) => (Caret, 1),
        (b'!', b'=') => (BangEq, 2),
        (b'!', _) => (Bang, 1),
        (b'=', b'=') => (EqEq, 2),
        (b'=', _) => (Eq, 1),
        (b'<', b'<') if third == b'=' => (ShlEq, 3),
        (b'<', b'<') => (Shl, 2),
        (b'<', b'=') => (LessEq, 2),
        (b'<', _) => (Less, 1),
        (b'>', b'>') if third == b'=' => (ShrEq, 3),
        (b'>', b'>') => (Shr, 2),
        (b'>', b'=') => (GreaterEq, 2),
        (b'>', _) => (Greater, 1),
        (b'#', b'#') => (HashHash, 2),
        (b'#', _) => (Hash, 1),
        _ => return None,
    })
}

#[inline(always)]
fn within(bytes: u8x16, low: u8, high: u8) -> u8x16 {
    let above_low = bytes - u8x16::splat(low);
    above_low.min(u8x16::splat(high - low)).simd_eq(above_low)
}

#[inline(always)]
fn equal(bytes: u8x16, byte: u8) -> u8x16 {
    bytes.simd_eq(u8x16::splat(byte))
}

/// How many ASCII letters, digits and underscores come first.
#[inline(always)]
pub fn word_length(window: &[u8; 16]) -> usize {
    let bytes = u8x16::from_array(*window);
    let is_word = within(bytes | u8x16::splat(0x20), b'a', b'z') | within(bytes, b'0', b'9') | equal(bytes, b'_');
    is_word.to_bitmask().trailing_ones() as usize
}

/// How many bytes of white space come first, and whether a line ends among them.
#[inline(always)]
pub fn space_length(window: &[u8; 16]) -> (usize, bool) {
    let bytes = u8x16::from_array(*window);
    let newlines = equal(bytes, b'\n');
    let length =
        (newlines | equal(bytes, b' ') | equal(bytes, b'\t') | equal(bytes, b'\r')).to_bitmask().trailing_ones();
    (length as usize, newlines.to_bitmask().trailing_zeros() < length)
}

/// Of the token that takes the first `length` bytes.
#[inline(always)]
pub fn head(window: &[u8; 16], length: usize) -> Head {
    const INDICES: u8x16 = u8x16::from_array([1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16]);
    (u8x16::from_array(*window) & INDICES.min(u8x16::splat(length.min(16) as u8)).simd_eq(INDICES)).to_array()
}

#[test]
fn the_shortcuts_agree_with_the_rules() {
    for byte in 0..=255 {
        let mut text = [byte; 16];
        text[5] = b'(';
        assert_eq!(word_length(&text) == 5, IS_WORD[byte as usize] && byte != b'$');
        assert_eq!(space_length(&text) == (5, byte == b'\n'), matches!(START[byte as usize], Start::Space));
        for second in (0..=255).filter(|&second| !may_join(byte, second)) {
            assert_eq!(punctuation(byte, second, second), punctuation(byte, 0, 0));
        }
    }
    assert!(may_join(b'/', b'/') && may_join(b'/', b'*') && may_join(b'.', b'5') && may_join(b'+', b'\\'));
}
