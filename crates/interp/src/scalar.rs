//! Scalars are held as their bits, zero-extended to 64. Float operations are done in `f64` and rounded once.

use half::f16;

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Scalar {
    /// Of this many bits, from 1 to 64.
    Int(u8),
    F16,
    F32,
    F64,
}

impl Scalar {
    pub const I32: Scalar = Scalar::Int(32);

    pub fn bits(self) -> u32 {
        match self {
            Scalar::Int(bits) => bits.into(),
            Scalar::F16 => 16,
            Scalar::F32 => 32,
            Scalar::F64 => 64,
        }
    }

    /// In memory, where a `bool` takes four.
    pub fn bytes(self) -> u64 {
        if self == Scalar::Int(1) { 4 } else { self.bits().div_ceil(8).next_power_of_two().into() }
    }

    pub fn is_float(self) -> bool {
        !matches!(self, Scalar::Int(_))
    }

    pub fn truncate(self, bits: u64) -> u64 {
        bits & u64::MAX >> (64 - self.bits())
    }

    pub fn signed(self, bits: u64) -> i64 {
        (bits << (64 - self.bits())) as i64 >> (64 - self.bits())
    }

    pub fn decode(self, bits: u64) -> f64 {
        match self {
            Scalar::F16 => f16::from_bits(bits as u16).into(),
            Scalar::F32 => f32::from_bits(bits as u32).into(),
            Scalar::F64 => f64::from_bits(bits),
            Scalar::Int(_) => self.signed(bits) as f64,
        }
    }

    /// Rounds to the nearest.
    pub fn encode(self, value: f64) -> u64 {
        match self {
            Scalar::F16 => f16::from_f64(value).to_bits().into(),
            Scalar::F32 => (value as f32).to_bits().into(),
            Scalar::F64 => value.to_bits(),
            Scalar::Int(_) => self.truncate(value as i64 as u64),
        }
    }

    /// Converts between floats, or between integers. From one kind to the other, the bits are kept.
    pub fn resize(self, bits: u64, signed: bool, to: Scalar) -> u64 {
        match (self.is_float(), to.is_float()) {
            (true, true) if self != to => to.encode(self.decode(bits)),
            (false, false) if signed => to.truncate(self.signed(bits) as u64),
            _ => to.truncate(bits),
        }
    }

    pub fn is_subnormal(self, bits: u64) -> bool {
        match self {
            Scalar::F16 => f16::from_bits(bits as u16).classify() == std::num::FpCategory::Subnormal,
            Scalar::F32 => f32::from_bits(bits as u32).is_subnormal(),
            Scalar::F64 => f64::from_bits(bits).is_subnormal(),
            Scalar::Int(_) => false,
        }
    }
}

/// The little-endian number in up to eight bytes.
pub fn read_bytes(bytes: &[u8]) -> u64 {
    bytes.iter().rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte))
}

pub fn write_bytes(bytes: &mut [u8], bits: u64) {
    bytes.copy_from_slice(&bits.to_le_bytes()[..bytes.len()]);
}

/// The floating-point modes.
pub struct Fpu {
    /// Whether subnormal 32-bit operands and results are zero.
    pub flush: bool,
    /// The state of the generator, under random rounding.
    pub random: Option<u64>,
}

impl Fpu {
    pub fn operand(&self, ty: Scalar, bits: u64) -> f64 {
        ty.decode(self.flushed(ty, bits))
    }

    pub fn round(&mut self, ty: Scalar, exact: f64) -> u64 {
        // Which NaN an operation gives depends on the processor.
        let mut bits = ty.encode(if exact.is_nan() { f64::NAN } else { exact });
        if let Some(state) = &mut self.random {
            let nearest = ty.decode(bits);
            *state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
            if nearest != exact && nearest.is_normal() && *state >> 63 == 1 {
                bits = if exact.abs() > nearest.abs() { bits + 1 } else { bits - 1 };
            }
        }
        self.flushed(ty, bits)
    }

    fn flushed(&self, ty: Scalar, bits: u64) -> u64 {
        if self.flush && ty == Scalar::F32 && ty.is_subnormal(bits) { bits & 1 << 31 } else { bits }
    }
}
