//! What the preprocessor hands to the parser.

use hlslc_source::{Loc, Names, Symbol};

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Token {
    pub kind: TokenKind,
    pub flags: TokenFlags,
    /// The spelling of a name or literal; the empty symbol for punctuation.
    pub symbol: Symbol,
    pub loc: Loc,
}

const _: () = assert!(size_of::<Token>() == 12);

impl Token {
    pub fn end(loc: Loc) -> Self {
        Token { kind: TokenKind::End, flags: TokenFlags::empty(), symbol: Symbol::default(), loc }
    }

    pub fn spelling(self, names: &Names) -> &str {
        self.kind.punctuation().unwrap_or_else(|| &names[self.symbol])
    }
}

bitflags::bitflags! {
    #[derive(Clone, Copy, PartialEq, Eq, Debug, Default)]
    pub struct TokenFlags: u8 {
        const AFTER_SPACE = 1;
        const STARTS_LINE = 2;
        /// A macro's name met inside its own expansion.
        const NO_EXPAND = 4;
    }
}

macro_rules! token_kinds {
    ($($name:ident $text:literal)*) => {
        #[derive(Clone, Copy, PartialEq, Eq, Debug)]
        pub enum TokenKind {
            /// An identifier or a keyword.
            Name,
            /// A preprocessing number, so `1.0f` and `1.#INF` are one token each. It stops before the `.` of `1.xxx`.
            Number,
            /// Spelt with its quotes and escapes.
            String,
            /// Spelt with its quotes and escapes.
            Char,
            /// `#pragma pack_matrix`; the symbol is `row_major` or `column_major`.
            PackMatrix,
            /// A character that starts no token.
            Stray,
            End,
            $($name,)*
        }

        impl TokenKind {
            /// Whether a token of this kind has a symbol.
            pub fn has_spelling(self) -> bool {
                (self as u8) < Self::End as u8
            }

            pub fn punctuation(self) -> Option<&'static str> {
                match self {
                    $(Self::$name => Some($text),)*
                    _ => None,
                }
            }
        }
    };
}

token_kinds! {
    LParen "(" RParen ")" LBracket "[" RBracket "]" LBrace "{" RBrace "}"
    Comma "," Semicolon ";" Colon ":" ColonColon "::" Question "?" Dot "." Ellipsis "..." Arrow "->"
    Plus "+" Minus "-" Star "*" Slash "/" Percent "%" Amp "&" Pipe "|" Caret "^" Tilde "~" Bang "!"
    Shl "<<" Shr ">>" AmpAmp "&&" PipePipe "||" PlusPlus "++" MinusMinus "--"
    Less "<" Greater ">" LessEq "<=" GreaterEq ">=" EqEq "==" BangEq "!="
    Eq "=" PlusEq "+=" MinusEq "-=" StarEq "*=" SlashEq "/=" PercentEq "%="
    AmpEq "&=" PipeEq "|=" CaretEq "^=" ShlEq "<<=" ShrEq ">>="
    Hash "#" HashHash "##"
}
