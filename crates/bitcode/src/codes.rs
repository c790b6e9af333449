//! The numbers of LLVM 3.7's blocks and records.

pub const MAGIC: [u8; 4] = *b"BC\xC0\xDE";

macro_rules! codes {
    ($($group:ident { $($name:ident = $code:literal),* $(,)? })*) => {$(
        pub mod $group {
            $(pub const $name: u32 = $code;)*
        }
    )*};
}

codes! {
    entry { END_BLOCK = 0, ENTER_BLOCK = 1, DEFINE_ABBREVIATION = 2, RECORD = 3, FIRST_ABBREVIATION = 4 }
    encoding { FIXED = 1, VBR = 2, ARRAY = 3, CHAR6 = 4, BLOB = 5 }
    block {
        INFO = 0, MODULE = 8, ATTRIBUTE_LISTS = 9, ATTRIBUTE_GROUPS = 10, CONSTANTS = 11, FUNCTION = 12, NAMES = 14,
        METADATA = 15, ATTACHMENTS = 16, TYPES = 17,
    }
    info { SET_BLOCK = 1 }
    module { VERSION = 1, TRIPLE = 2, DATA_LAYOUT = 3, GLOBAL = 7, FUNCTION = 8, ALIAS = 9 }
    attribute { LIST = 2, GROUP = 3 }
    attribute_form { FLAG = 0, INT = 1, KEY = 3, KEY_VALUE = 4 }
    ty {
        COUNT = 1, VOID = 2, FLOAT = 3, DOUBLE = 4, LABEL = 5, OPAQUE = 6, INT = 7, POINTER = 8, HALF = 10, ARRAY = 11,
        VECTOR = 12, METADATA = 16, LITERAL_STRUCT = 18, NAME = 19, NAMED_STRUCT = 20, FUNCTION = 21,
    }
    constant {
        SET_TYPE = 1, NULL = 2, UNDEF = 3, INT = 4, FLOAT = 6, AGGREGATE = 7, STRING = 8, C_STRING = 9, CAST = 11,
        GEP = 12, INBOUNDS_GEP = 20, DATA = 22,
    }
    name { VALUE = 1, BLOCK = 2 }
    metadata { STRING = 1, VALUE = 2, NODE = 3, NAME = 4, DISTINCT_NODE = 5, KIND = 6, NAMED = 10, ATTACHMENT = 11 }
    inst {
        BLOCK_COUNT = 1, BINARY = 2, CAST = 3, EXTRACT_ELEMENT = 6, INSERT_ELEMENT = 7, SHUFFLE_VECTOR = 8, RET = 10,
        BR = 11, SWITCH = 12, UNREACHABLE = 15, PHI = 16, ALLOCA = 19, LOAD = 20, EXTRACT_VALUE = 26,
        INSERT_VALUE = 27, COMPARE = 28, SELECT = 29, SAME_LOCATION = 33, CALL = 34, LOCATION = 35, FENCE = 36,
        ATOMIC_RMW = 38, GEP = 43, STORE = 44, CMPXCHG = 46,
    }
}

/// Bits that say a record names the pointee type, not the pointer's.
pub const EXPLICIT_GLOBAL_TYPE: u64 = 1 << 1;
pub const EXPLICIT_ALLOCA_TYPE: u64 = 1 << 6;
pub const EXPLICIT_CALL_TYPE: u64 = 1 << 15;

pub const FUNCTION_SLOT: u64 = 0xFFFF_FFFF;
pub const CROSS_THREAD: u64 = 1;

pub fn encode_alignment(bytes: u32) -> u64 {
    bytes.checked_ilog2().map_or(0, |log| log + 1).into()
}

pub fn decode_alignment(word: u64) -> u32 {
    (1u32 << (word & 31)) >> 1
}

/// The magnitude, then the sign in the lowest bit.
pub fn encode_signed(value: i64) -> u64 {
    value.unsigned_abs() << 1 | u64::from(value < 0)
}

pub fn decode_signed(word: u64) -> i64 {
    match word {
        1 => i64::MIN,
        _ if word & 1 == 1 => -((word >> 1) as i64),
        _ => (word >> 1) as i64,
    }
}

pub fn sign_extend(bits: u64, width: u32) -> i64 {
    (bits << (64 - width)) as i64 >> (64 - width)
}
