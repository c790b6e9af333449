//! What bytes are to the lexer, one at a time and sixteen at once.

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

/// Also what starts a comment or a line splice.
pub static MAY_BE_SPACE: [bool; 256] = by_byte!(|byte| -> bool { matches!(byte, 0..=b' ' | b'/' | b'\\' | 0x80..) });

/// The token that a byte is by itself.
pub static ALONE: [Option<TokenKind>; 256] = by_byte!(|byte| -> Option<TokenKind> {
    match punctuation(byte, 0, 0) {
        Some((kind, _)) => Some(kind),
        None => None,
    }
});

/// Two bytes may belong to one token only if the low half for the first has a bit of the high half for the second.
pub static JOINS: [u8; 256] = by_byte!(|byte| -> u8 {
    match byte {
        b'(' | b')' | b'[' | b']' | b'{' | b'}' | b',' | b';' => 0,
        b'.' => 0x22,
        b'0'..=b'9' => 0x20,
        b'\\' => 0x30,
        _ if ALONE[byte as usize].is_some() => 0x11,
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

const ONES: u128 = u128::MAX / 0xff;
const HIGH: u128 = ONES << 7;

/// Sets the high bit of each byte that is in `low..=high`. The other bits mean nothing.
#[inline(always)]
fn within(bytes: u128, low: u8, high: u8) -> u128 {
    let ascii = bytes & !HIGH;
    (ascii + ONES * u128::from(0x80 - low)) & !(ascii + ONES * u128::from(0x7f - high)) & !bytes
}

#[inline(always)]
fn run_length(marks: u128) -> usize {
    (!marks & HIGH).trailing_zeros() as usize / 8
}

/// How many of the bytes, from the lowest, are ASCII letters, digits or underscores.
#[inline(always)]
pub fn word_length(bytes: u128) -> usize {
    run_length(within(bytes | (ONES * 0x20), b'a', b'z') | within(bytes, b'0', b'9') | within(bytes, b'_', b'_'))
}

/// How many spaces, tabs and carriage returns `text` starts with, up to 16.
#[inline(always)]
pub fn blank_length(text: &[u8]) -> usize {
    match text.first_chunk().copied().map(u128::from_le_bytes) {
        // A tab and a carriage return differ in one bit.
        Some(bytes) => run_length(within(bytes, b' ', b' ') | within(bytes | (ONES * 4), b'\r', b'\r')),
        None => text.iter().take_while(|byte| matches!(byte, b' ' | b'\t' | b'\r')).count(),
    }
}

#[test]
fn the_shortcuts_agree_with_the_rules() {
    for byte in 0..=255 {
        let mut text = [byte; 16];
        text[5] = b'(';
        assert_eq!(word_length(u128::from_le_bytes(text)) == 5, IS_WORD[byte as usize] && byte != b'$');
        assert_eq!(blank_length(&text), blank_length(&text[..6]));
        for second in (0..=255).filter(|&second| JOINS[byte as usize] & (JOINS[second as usize] >> 4) == 0) {
            assert_eq!(punctuation(byte, second, second), punctuation(byte, 0, 0));
        }
    }
}
