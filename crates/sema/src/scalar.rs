//! The scalar types, and how two of them meet.

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Kind {
    Bool,
    Signed,
    Unsigned,
    Float,
}

macro_rules! scalars {
    ($($(#[$doc:meta])* $scalar:ident $name:literal $kind:ident $bits:literal;)*) => {
        #[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
        pub enum Scalar { $($(#[$doc])* $scalar,)* }

        impl Scalar {
            pub fn name(self) -> &'static str {
                [$($name),*][self as usize]
            }

            #[inline]
            pub fn kind(self) -> Kind {
                [$(Kind::$kind),*][self as usize]
            }

            /// The least width that the type promises.
            #[inline]
            pub fn bits(self) -> u32 {
                [$($bits),*][self as usize]
            }
        }
    };
}

scalars! {
    Bool "bool" Bool 1;
    /// Before HLSL 202x, a number without a suffix. It takes the type of what it meets.
    LiteralInt "literal int" Signed 64;
    Min12Int "min12int" Signed 12;
    Min16Int "min16int" Signed 16;
    Min16UInt "min16uint" Unsigned 16;
    Int16 "int16_t" Signed 16;
    UInt16 "uint16_t" Unsigned 16;
    Int "int" Signed 32;
    UInt "uint" Unsigned 32;
    Int64 "int64_t" Signed 64;
    UInt64 "uint64_t" Unsigned 64;
    PackedS8 "int8_t4_packed" Unsigned 32;
    PackedU8 "uint8_t4_packed" Unsigned 32;
    LiteralFloat "literal float" Float 64;
    Min10Float "min10float" Float 10;
    Min16Float "min16float" Float 16;
    Float16 "half" Float 16;
    /// `half` without 16-bit types: a `float`, except to overloading.
    Half "half" Float 32;
    Float "float" Float 32;
    Double "double" Float 64;
}

impl Scalar {
    /// The narrowest type for these numbers and those between, if `int` cannot hold them.
    pub(crate) fn wider_than_int(least: i64, greatest: i64) -> Option<Scalar> {
        match (least, greatest) {
            (-0x8000_0000.., ..=0x7FFF_FFFF) => None,
            (0.., ..=0xFFFF_FFFF) => Some(Scalar::UInt),
            (0.., _) => Some(Scalar::UInt64),
            _ => Some(Scalar::Int64),
        }
    }

    #[inline]
    pub fn is_float(self) -> bool {
        self.kind() == Kind::Float
    }

    #[inline]
    pub fn is_integer(self) -> bool {
        matches!(self.kind(), Kind::Signed | Kind::Unsigned)
    }

    #[inline]
    pub fn is_signed(self) -> bool {
        self.kind() == Kind::Signed
    }

    #[inline]
    pub fn is_literal(self) -> bool {
        matches!(self, Self::LiteralInt | Self::LiteralFloat)
    }

    pub fn is_min_precision(self) -> bool {
        matches!(self, Self::Min12Int | Self::Min16Int | Self::Min16UInt | Self::Min10Float | Self::Min16Float)
    }

    /// What a literal becomes when nothing says otherwise.
    pub fn concrete(self) -> Scalar {
        match self {
            Self::LiteralInt => Self::Int,
            Self::LiteralFloat => Self::Float,
            other => other,
        }
    }

    /// Bytes in a buffer.
    pub fn size(self, native_16bit: bool) -> u32 {
        if self == Self::Bool || self.is_min_precision() && !native_16bit {
            4
        } else {
            self.concrete().bits().max(16) / 8
        }
    }

    /// The type in which an operator works on these two.
    #[inline]
    pub fn combine(self, other: Scalar) -> Scalar {
        use Scalar::*;
        match (self, other) {
            _ if self == other => self,
            (LiteralInt | LiteralFloat, LiteralInt | LiteralFloat) => LiteralFloat,
            (Half, other) | (other, Half) if other.is_min_precision() || other.is_integer() && !other.is_literal() => {
                Float
            }
            (float, integer) | (integer, float) if float.is_float() && !integer.is_float() => float.concrete(),
            (Bool, firm) | (firm, Bool) => firm.concrete(),
            (literal, firm) | (firm, literal) if literal.is_literal() => firm,
            _ if self.is_float() => std::cmp::max_by_key(self, other, |&scalar| scalar as u8),
            _ => {
                let is_min_precision = self.is_min_precision() && other.is_min_precision();
                let (signed, unsigned) = match self.bits().max(other.bits()) {
                    64 => (Int64, UInt64),
                    32 => (Int, UInt),
                    _ if is_min_precision => (Min16Int, Min16UInt),
                    _ => (Int16, UInt16),
                };
                if self.is_signed() && other.is_signed() { signed } else { unsigned }
            }
        }
    }
}
