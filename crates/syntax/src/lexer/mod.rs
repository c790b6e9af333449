//! Text to tokens, on demand. The lexer reports nothing: what starts no token becomes [`TokenKind::Stray`].

mod bytes;

use hlslc_source::{Loc, Names, Symbol, find_any_byte, find_byte};

use self::bytes::{IS_WORD, START, Start, head, may_join, punctuation, space_length, word_length};
use crate::token::{Token, TokenFlags, TokenKind};

#[derive(Clone)]
pub struct Lexer<'a> {
    text: &'a str,
    start: Loc,
    offset: usize,
    /// What the next token gets, apart from the white space before it.
    flags: TokenFlags,
    /// While set, the end of the line reads as [`TokenKind::End`].
    pub in_directive: bool,
    pub unterminated_comment: Option<Loc>,
}

impl<'a> Lexer<'a> {
    /// `text` lies at `start`.
    pub fn new(text: &'a str, start: Loc) -> Self {
        Lexer {
            text,
            start,
            offset: 0,
            flags: TokenFlags::STARTS_LINE,
            in_directive: false,
            unterminated_comment: None,
        }
    }

    pub fn loc(&self) -> Loc {
        self.start.offset(self.offset as u32)
    }

    /// Goes on as if `token`, which is a `#` or the end, had just been read.
    pub fn move_past(&mut self, token: Token) {
        self.offset = (token.loc.0 - self.start.0) as usize + usize::from(token.kind == TokenKind::Hash);
        self.flags = TokenFlags::empty();
    }

    /// Zero past the end.
    #[inline(always)]
    fn byte(&self, offset: usize) -> u8 {
        self.text.as_bytes().get(offset).copied().unwrap_or(0)
    }

    /// The byte right after the last token.
    pub fn next_byte(&self) -> u8 {
        self.byte(self.offset)
    }

    pub fn next(&mut self, names: &mut Names) -> Token {
        self.next_inline(names)
    }

    #[inline(always)]
    fn next_inline(&mut self, names: &mut Names) -> Token {
        let flags = self.skip_space();
        let (start, loc) = (self.offset, self.loc());
        let (kind, end) = self.scan(start);
        if self.byte(end) == b'\\' && self.after_splice(end).is_some() {
            let (kind, symbol) = self.scan_across_splices(names);
            return Token { kind, flags, symbol, loc };
        }
        self.offset = end;
        let symbol = match self.text.as_bytes()[start..].first_chunk() {
            _ if !kind.has_spelling() => Symbol::default(),
            Some(window) => names.intern_with_head(&self.text[start..end], head(window, end - start)),
            None => names.intern(&self.text[start..end]),
        };
        Token { kind, flags, symbol, loc }
    }

    /// Outside a directive: outputs some tokens, none of them a `#` or a macro's name, and gives the next.
    ///
    /// Short names and single marks are most of any text, and this takes them with few branches.
    #[inline]
    pub fn next_after_plain(
        &mut self,
        names: &mut Names,
        output: &mut Vec<Token>,
        is_macro: impl Fn(Symbol) -> bool,
    ) -> Token {
        /// So that the caller gets to check its limits.
        const STRETCH: usize = 1 << 16;
        let (text, mut at, mut flags) = (self.text, self.offset, std::mem::take(&mut self.flags));
        let bytes = &text.as_bytes()[..text.len().min(at + STRETCH)];
        while let Some(ahead) = bytes.get(at..).and_then(<[u8]>::first_chunk::<17>) {
            let spaces = u8::from(ahead[0] == b' ');
            let Some(window) = ahead[usize::from(spaces)..].first_chunk::<16>() else { break };
            at += usize::from(spaces);
            flags |= TokenFlags::from_bits_retain(spaces * TokenFlags::AFTER_SPACE.bits());
            let loc = self.start.offset(at as u32);
            // Made whole where it is used: copying a token that was just written field by field stalls the processor.
            let (kind, symbol) = match START[window[0] as usize] {
                Start::Name => {
                    let length = word_length(window);
                    if window.get(length).is_none_or(|next| matches!(next, b'\\' | b'$' | 0x80..)) {
                        break;
                    }
                    let symbol = names.intern_short(head(window, length), length);
                    at += length;
                    if is_macro(symbol) {
                        self.offset = at;
                        return Token { kind: TokenKind::Name, flags, symbol, loc };
                    }
                    (TokenKind::Name, symbol)
                }
                Start::Mark(kind) if !may_join(window[0], window[1]) => {
                    at += 1;
                    (kind, Symbol::default())
                }
                Start::Space => {
                    let (length, has_newline) = space_length(window);
                    at += length;
                    flags |= if has_newline {
                        TokenFlags::STARTS_LINE | TokenFlags::AFTER_SPACE
                    } else {
                        TokenFlags::AFTER_SPACE
                    };
                    continue;
                }
                _ => break,
            };
            output.push(Token { kind, flags, symbol, loc });
            flags = TokenFlags::empty();
        }
        (self.offset, self.flags) = (at, flags);
        self.next_inline(names)
    }

    /// The first byte of the next token, or zero if there is none.
    pub fn peek_byte(&mut self) -> u8 {
        self.flags = self.skip_space();
        if self.next_byte() == b'\n' { 0 } else { self.next_byte() }
    }

    /// Reads a directive's name without interning it.
    pub fn word(&mut self) -> &'a str {
        self.skip_space();
        let start = self.offset;
        self.offset = self.word_end(start);
        &self.text[start..self.offset]
    }

    /// Reads `"name"` or `<name>`, in which a backslash is no escape, with its delimiters.
    pub fn header_name(&mut self) -> Option<&'a str> {
        let close = match self.peek_byte() {
            b'"' => '"',
            b'<' => '>',
            _ => return None,
        };
        let rest = &self.text[self.offset..];
        let name = &rest[..rest[1..].find([close, '\n'])? + 2];
        name.ends_with(close).then(|| {
            self.offset += name.len();
            name
        })
    }

    /// Moves to the end of the logical line, and gives the text that was passed.
    pub fn rest_of_line(&mut self) -> &'a str {
        let start = self.offset;
        let mut at = start;
        self.offset = loop {
            at = self.find(at, |rest| find_any_byte(b'\n', b'/', b'"', rest));
            at = match self.byte(at) {
                b'\n' if self.is_spliced(at) => at + 1,
                b'/' | b'"' => self.skip_comment_or_string(at),
                _ => break at,
            };
        };
        &self.text[start..self.offset]
    }

    /// Moves past the `#` of the next directive and gives its place, making no tokens on the way.
    pub fn skip_to_directive(&mut self) -> Option<Loc> {
        let mut at = self.offset;
        // The end of a comment that only white space precedes on its line.
        let mut blank_until = usize::MAX;
        while {
            at = self.find(at, |rest| find_any_byte(b'#', b'/', b'"', rest));
            at < self.text.len()
        } {
            let before = &self.text.as_bytes()[..at];
            let indent = before.iter().rposition(|byte| !matches!(byte, b' ' | b'\t')).map_or(0, |last| last + 1);
            let starts_line =
                indent == blank_until || (before[..indent].ends_with(b"\n") && !self.is_spliced(indent - 1));
            if self.byte(at) != b'#' {
                let is_comment = self.byte(at) == b'/' && self.byte(at + 1) == b'*';
                at = self.skip_comment_or_string(at);
                blank_until = if starts_line && is_comment { at } else { usize::MAX };
            } else if starts_line {
                self.offset = at + 1;
                return Some(self.start.offset(at as u32));
            } else {
                at += 1;
            }
        }
        self.offset = at;
        None
    }

    #[inline]
    fn skip_space(&mut self) -> TokenFlags {
        let mut flags = std::mem::take(&mut self.flags);
        let mut at = self.offset;
        loop {
            at = match self.byte(at) {
                b' ' | b'\t' | b'\r' => at + 1,
                b'\n' if !self.in_directive => {
                    flags |= TokenFlags::STARTS_LINE;
                    at + 1
                }
                b'/' if matches!(self.byte(at + 1), b'/' | b'*') => self.skip_comment_or_string(at),
                b'\\' if let Some(after) = self.after_splice(at) => {
                    at = after;
                    continue;
                }
                0 | 0x0b | 0x0c | 0x1a | 0x80.. if let Some(after) = self.after_rare_space(at) => after,
                _ => break,
            };
            flags |= TokenFlags::AFTER_SPACE;
        }
        self.offset = at;
        flags
    }

    #[cold]
    fn after_rare_space(&self, at: usize) -> Option<usize> {
        let c = self.text[at..].chars().next()?;
        (c.is_whitespace() || matches!(c, '\0' | '\x1a' | '\u{feff}' | '\u{200b}')).then_some(at + c.len_utf8())
    }

    /// The end of what starts with the `/` or `"` at `at`.
    fn skip_comment_or_string(&mut self, at: usize) -> usize {
        let mut end = at + 1;
        match (self.byte(at), self.byte(at + 1)) {
            (b'/', b'/') => loop {
                end = self.find(end + 1, |rest| find_byte(b'\n', rest));
                if end == self.text.len() || !self.is_spliced(end) {
                    return end;
                }
            },
            (b'/', b'*') => {
                end += 1;
                loop {
                    end = self.find(end + 1, |rest| find_byte(b'/', rest));
                    if end == self.text.len() {
                        self.unterminated_comment = Some(self.start.offset(at as u32));
                        return end;
                    } else if self.byte(end - 1) == b'*' {
                        return end + 1;
                    }
                }
            }
            (b'"', _) => loop {
                let (closed, stop) = self.quoted_end(end, b'"');
                match self.after_splice(stop) {
                    Some(after) if !closed => end = after,
                    _ => return stop,
                }
            },
            _ => end,
        }
    }

    /// Where `search` first succeeds from `from` on, or the end of the text.
    #[inline(always)]
    fn find(&self, from: usize, search: impl Fn(&[u8]) -> Option<usize>) -> usize {
        self.text.as_bytes().get(from..).and_then(search).map_or(self.text.len(), |distance| from + distance)
    }

    /// The start of the next line, if `at` holds a backslash that ends its own.
    fn after_splice(&self, at: usize) -> Option<usize> {
        let rest = self.text.as_bytes()[at..].strip_prefix(b"\\")?;
        let blanks = rest.iter().position(|byte| !matches!(byte, b' ' | b'\t' | b'\r'))?;
        (rest[blanks] == b'\n').then_some(at + blanks + 2)
    }

    fn is_spliced(&self, newline: usize) -> bool {
        self.text.as_bytes()[..newline].iter().rfind(|byte| !matches!(byte, b' ' | b'\t' | b'\r')) == Some(&b'\\')
    }

    /// Lexes a token that touches a line splice, from a copy without the splices.
    #[cold]
    fn scan_across_splices(&mut self, names: &mut Names) -> (TokenKind, Symbol) {
        // Doubling the copy until the token ends inside it keeps the work proportional to the token.
        let mut wanted = 8;
        loop {
            let (mut copy, mut ends, mut at) = (String::new(), vec![self.offset], self.offset);
            while let Some(c) = self.text[at..].chars().next().filter(|_| copy.len() < wanted) {
                if let Some(after) = self.after_splice(at) {
                    at = after;
                } else {
                    at += c.len_utf8();
                    copy.push(c);
                    ends.resize(copy.len() + 1, at);
                }
            }
            let (kind, length) = Lexer::new(&copy, Loc::NONE).scan(0);
            if length + 3 < copy.len() || at == self.text.len() {
                self.offset = ends[length];
                return (kind, if kind.has_spelling() { names.intern(&copy[..length]) } else { Symbol::default() });
            }
            wanted *= 2;
        }
    }

    /// The kind and end of the token that starts at `at`.
    #[inline(always)]
    fn scan(&self, at: usize) -> (TokenKind, usize) {
        use TokenKind::*;
        let first = self.byte(at);
        if IS_WORD[first as usize] {
            return if first.is_ascii_digit() { (Number, self.number_end(at)) } else { (Name, self.word_end(at + 1)) };
        }
        match (first, self.byte(at + 1)) {
            (b'.', b'0'..=b'9') => (Number, self.number_end(at)),
            (0 | b'\n', _) => (End, at),
            (_, second) => match punctuation(first, second, self.byte(at + 2)) {
                Some((kind, length)) => (kind, at + length),
                None => self.scan_rare(at),
            },
        }
    }

    #[cold]
    fn scan_rare(&self, at: usize) -> (TokenKind, usize) {
        match self.byte(at) {
            quote @ (b'"' | b'\'') => match self.quoted_end(at + 1, quote) {
                (true, end) => (if quote == b'"' { TokenKind::String } else { TokenKind::Char }, end),
                (false, end) => (TokenKind::Stray, end),
            },
            _ if self.word_end(at) > at => (TokenKind::Name, self.word_end(at)),
            _ => (TokenKind::Stray, self.text.ceil_char_boundary(at + 1)),
        }
    }

    /// Whether the closing quote was found, and where scanning stopped: after it, or at a splice or the line's end.
    fn quoted_end(&self, mut at: usize, quote: u8) -> (bool, usize) {
        loop {
            at = self.find(at, |rest| find_any_byte(quote, b'\\', b'\n', rest));
            match self.byte(at) {
                b'\\' if self.after_splice(at).is_none() => at += 2,
                byte if byte == quote => return (true, at + 1),
                _ => return (false, at),
            }
        }
    }

    #[inline(always)]
    fn word_end(&self, mut at: usize) -> usize {
        while let Some(window) = self.text.as_bytes()[at..].first_chunk()
            && let length @ 1.. = word_length(window)
        {
            at += length;
        }
        while IS_WORD[self.byte(at) as usize] {
            at += 1;
        }
        if self.byte(at).is_ascii() { at } else { self.unicode_word_end(at) }
    }

    #[cold]
    fn unicode_word_end(&self, at: usize) -> usize {
        let length = self.text[at..].find(|c: char| !c.is_alphanumeric() && c != '_' && c != '$');
        length.map_or(self.text.len(), |length| at + length)
    }

    /// A number stops before a swizzle, as in `1.xx` and `1.5.yy`, and takes in the `#` of `1.#INF`.
    fn number_end(&self, start: usize) -> usize {
        let is_hex = self.byte(start + 1) | 0x20 == b'x';
        let (mut at, mut has_point) = (start, false);
        loop {
            match self.byte(at) {
                byte if IS_WORD[byte as usize] => {}
                b'.' if !has_point && !matches!(self.byte(at + 1), b'x' | b'r') => has_point = true,
                b'#' if self.byte(at - 1) == b'.' && self.byte(at + 1).is_ascii_alphabetic() => {}
                b'+' | b'-' if self.byte(at - 1) | 0x20 == if is_hex { b'p' } else { b'e' } => {}
                _ => return at,
            }
            at += 1;
        }
    }
}

/// The kind of `text`, if it is exactly one token.
pub fn single_token(text: &str) -> Option<TokenKind> {
    let (kind, end) = Lexer::new(text, Loc::NONE).scan(0);
    (end == text.len()).then_some(kind)
}
