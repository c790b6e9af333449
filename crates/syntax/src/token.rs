//! What the preprocessor hands to the parser.

use hlslc_source::{Loc, Symbol};

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Token {
    pub kind: TokenKind,
    pub flags: TokenFlags,
    /// The spelling of a name or literal; the empty symbol for punctuation.
    pub symbol: Symbol,
    pub loc: Loc,
}

const _: () = assert!(size_of::<Token>() == 12);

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
            /// A preprocessing number, so `1.0f`, `1.#INF` and `1.xxx` are one token each.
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
