//! Operands: instruction results and interned constants.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::{GlobalId, Type};

/// An instruction of the current function, or a constant of the module. Equal constants are equal values.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Value(pub(crate) u32);

impl Value {
    const CONSTANT: u32 = 1 << 31;

    #[inline]
    pub fn from_inst(index: usize) -> Value {
        Value(index as u32)
    }

    #[inline]
    pub(crate) fn from_const(index: usize) -> Value {
        Value(index as u32 | Self::CONSTANT)
    }

    #[inline]
    pub fn is_const(self) -> bool {
        self.0 & Self::CONSTANT != 0
    }

    /// Dense among the function's instructions, or among the module's constants.
    #[inline]
    pub fn index(self) -> usize {
        (self.0 & !Self::CONSTANT) as usize
    }
}

impl fmt::Debug for Value {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}{}", if self.is_const() { 'c' } else { 'v' }, self.index())
    }
}

#[derive(Clone, PartialEq, Eq, Hash, Debug, Serialize, Deserialize)]
pub enum Const {
    /// An integer, zero-extended, or the bits of a float in its own format.
    Scalar(Type, u64),
    /// One constant for each part. Never all zero or all undefined.
    Composite(Type, Box<[Value]>),
    /// All zeros. Never a number.
    Zero(Type),
    Undef(Type),
    /// LLVM's `poison`, kept apart only so that it prints as it was read.
    Poison(Type),
    /// The address of a global.
    Global(Type, GlobalId),
    /// A Vulkan specialisation constant, by its `constant_id` and default. Folding knows nothing of its value.
    Specialization {
        ty: Type,
        id: u32,
        default: Value,
        name: Box<str>,
    },
    /// The format of a `printf`.
    String(Box<str>),
}

impl Const {
    #[inline]
    pub fn ty(&self) -> Type {
        match *self {
            Const::Scalar(ty, _) | Const::Composite(ty, _) | Const::Global(ty, _) => ty,
            Const::Zero(ty) | Const::Undef(ty) | Const::Poison(ty) | Const::Specialization { ty, .. } => ty,
            Const::String(_) => Type::PTR,
        }
    }
}
