//! The numbers in a pipeline file, and their bytes.

use std::fmt;

use serde::Deserialize;
use serde::de::{self, Deserializer};

use crate::Scalar;
use crate::scalar::read_bytes;

#[derive(Clone, Copy, PartialEq, Debug, Deserialize)]
pub enum Format {
    Bool,
    Hex8,
    Hex16,
    Hex32,
    Hex64,
    Int16,
    Int32,
    Int64,
    UInt16,
    UInt32,
    UInt64,
    /// Its numbers are written as their bits.
    Float16,
    Float32,
    Float64,
    Depth32,
}

impl Format {
    pub fn scalar(self) -> Scalar {
        use Format::*;
        match self {
            Hex8 => Scalar::Int(8),
            Hex16 | Int16 | UInt16 => Scalar::Int(16),
            Hex32 | Int32 | UInt32 | Bool => Scalar::I32,
            Hex64 | Int64 | UInt64 => Scalar::Int(64),
            Float16 => Scalar::F16,
            Float32 | Depth32 => Scalar::F32,
            Float64 => Scalar::F64,
        }
    }

    pub fn is_signed(self) -> bool {
        matches!(self, Format::Int16 | Format::Int32 | Format::Int64)
    }

    /// An error continues a sentence that starts with the buffer's name.
    pub fn encode(self, data: &Data) -> Result<Vec<u8>, String> {
        let items = if let Data::List(items) = data { items } else { std::slice::from_ref(data) };
        let mut bytes = Vec::new();
        for item in items {
            let Data::Number(text) = item else { return Err("has a list where a number should be".into()) };
            let bits = self.bits(text).ok_or_else(|| format!("has `{text}`, which is not a `{self:?}`"))?;
            bytes.extend(&bits.to_le_bytes()[..self.scalar().bytes() as usize]);
        }
        Ok(bytes)
    }

    fn bits(self, text: &str) -> Option<u64> {
        let ty = self.scalar();
        let unsigned = text.strip_prefix('-').unwrap_or(text).to_ascii_lowercase();
        let (is_negative, hex) = (unsigned.len() < text.len(), unsigned.strip_prefix("0x"));
        if matches!(ty, Scalar::F32 | Scalar::F64) {
            let magnitude = hex.map_or_else(|| unsigned.parse().ok(), hex_float)?;
            return Some(ty.encode(if is_negative { -magnitude } else { magnitude }));
        }
        let magnitude = hex.map_or_else(|| unsigned.parse(), |digits| u64::from_str_radix(digits, 16)).ok()?;
        let value = if is_negative { -i128::from(magnitude) } else { magnitude.into() };
        let bits = ty.truncate(value as u64);
        (value == if self.is_signed() { ty.signed(bits).into() } else { i128::from(bits) }).then_some(bits)
    }

    pub fn values(self, bytes: &[u8]) -> impl Iterator<Item = u64> {
        bytes.chunks(self.scalar().bytes() as usize).map(read_bytes)
    }

    pub fn show(self, bits: u64) -> String {
        match self.scalar() {
            _ if matches!(self, Format::Hex8 | Format::Hex16 | Format::Hex32 | Format::Hex64) => format!("{bits:#x}"),
            ty @ Scalar::Int(_) if self.is_signed() => ty.signed(bits).to_string(),
            Scalar::Int(_) => bits.to_string(),
            Scalar::F64 => format!("{:?}", f64::from_bits(bits)),
            ty => format!("{:?}", ty.decode(bits) as f32),
        }
    }
}

/// The part after `0x` of a float such as `0x1.8p-3`.
fn hex_float(text: &str) -> Option<f64> {
    let (digits, exponent) = text.split_once('p').unwrap_or((text, "0"));
    let places = digits.split_once('.').map_or(0, |(_, fraction)| fraction.len() as i32);
    let significand = u128::from_str_radix(&digits.replacen('.', "", 1), 16).ok()?;
    Some(libm::ldexp(significand as f64, exponent.parse::<i32>().ok()?.saturating_sub(4 * places)))
}

/// Numbers stay text until their format is known.
pub enum Data {
    Number(String),
    List(Vec<Data>),
}

impl<'de> Deserialize<'de> for Data {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Data, D::Error> {
        deserializer.deserialize_any(DataVisitor)
    }
}

struct DataVisitor;

macro_rules! visit_as_text {
    ($($method:ident($value:ident: $ty:ty) => $text:expr;)*) => {$(
        fn $method<E>(self, $value: $ty) -> Result<Data, E> {
            Ok(Data::Number($text))
        }
    )*};
}

impl<'de> de::Visitor<'de> for DataVisitor {
    type Value = Data;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("numbers")
    }

    visit_as_text! {
        visit_str(text: &str) => text.into();
        visit_u64(number: u64) => number.to_string();
        visit_u128(number: u128) => number.to_string();
        visit_i128(number: i128) => number.to_string();
        visit_f64(number: f64) => format!("{number:?}");
        // A plain zero comes as `u64`, so this one was written `-0`.
        visit_i64(number: i64) => if number == 0 { "-0".into() } else { number.to_string() };
    }

    fn visit_seq<A: de::SeqAccess<'de>>(self, items: A) -> Result<Data, A::Error> {
        Vec::deserialize(de::value::SeqAccessDeserializer::new(items)).map(Data::List)
    }
}
