//! SPIR-V that the source spells out itself. Only that back end looks inside it.

use serde::{Deserialize, Serialize};

use crate::Field;

/// `vk::SpirvType`. A value of it has no parts.
#[derive(Clone, PartialEq, Eq, Hash, Debug, Serialize, Deserialize)]
pub struct SpirvType {
    pub opcode: u32,
    pub operands: Vec<SpirvOperand>,
    /// In a buffer, like `align`.
    pub size: u32,
    pub align: u32,
}

#[derive(Clone, PartialEq, Eq, Hash, Debug, Serialize, Deserialize)]
pub enum SpirvOperand {
    Type(Field),
    /// The id of an integer or boolean constant, by its type and bits.
    Constant(Field, u64),
    /// The words of such a constant.
    Literal(Field, u64),
    /// The words of a string.
    Text(Box<str>),
}

/// `[[vk::ext_decorate]]`, or its form for ids or strings.
#[derive(Clone, PartialEq, Eq, Hash, Debug, Serialize, Deserialize)]
pub struct SpirvDecoration {
    pub number: u32,
    pub operands: Vec<SpirvOperand>,
}

/// How [`crate::Intrinsic::SpirvInstruction`] writes its result or an operand: one letter of its `forms` each.
pub mod spirv_form {
    pub const ID: u8 = b'i';
    /// An id whose integers, or those that it points to, have a signed type.
    pub const SIGNED: u8 = b's';
    pub const LITERAL: u8 = b'l';
    /// The id of the operand's type.
    pub const TYPE: u8 = b't';
}
