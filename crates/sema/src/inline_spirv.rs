//! The types that a shader spells out in SPIR-V's own terms.

use crate::attributes::{AttributeKind, Attributes};
use crate::tree::Program;
use crate::types::{ObjectKind, Qualified, Type};

/// An instance of one of `vk`'s variadic or marking templates.
#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub enum InlineType {
    /// `vk::SpirvType`, or with a size of 0 `vk::SpirvOpaqueType`.
    Spelt { opcode: u32, size: u32, align: u32, operands: Vec<Qualified> },
    /// `vk::integral_constant`: as an operand, the id of this constant.
    Constant(Type, i64),
    /// `vk::Literal` of one: as an operand, its words.
    Literal(Type, i64),
}

/// What a `vk::BufferPointer` points to. The pointer itself is a scoped enum over the 64-bit address.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Pointee {
    pub ty: Qualified,
    /// 0 where the source gives none.
    pub alignment: u32,
}

#[derive(Clone, Default)]
pub struct InlineSpirv<'a> {
    /// The shader has one of the `vk::ext_*` attributes.
    pub is_used: bool,
    /// The attributes of typedefs and aliases, which apply wherever the type is used.
    pub aliases: Vec<(Type, Attributes<'a>)>,
    pub(crate) types: indexmap::IndexSet<InlineType, rustc_hash::FxBuildHasher>,
}

impl AttributeKind {
    pub fn is_inline_spirv(self) -> bool {
        self.name().starts_with("vk::ext_") || self == Self::VkSpvExecutionMode
    }
}

impl Program<'_> {
    pub fn as_inline_type(&self, ty: Type) -> Option<&InlineType> {
        let object = self.as_object(ty).filter(|object| object.kind == ObjectKind::InlineSpirv)?;
        self.inline_spirv.types.get_index(object.constants[0] as usize)
    }

    pub fn pointee(&self, ty: Type) -> Option<Pointee> {
        if let Type::Enum(id) = ty { self.enums[id].pointee } else { None }
    }

    pub(crate) fn describe_inline_type(&self, ty: &InlineType) -> String {
        match *ty {
            InlineType::Spelt { opcode, .. } => format!("vk::SpirvType<{opcode}, ...>"),
            InlineType::Constant(ty, value) => format!("vk::integral_constant<{}, {value}>", self.describe(ty)),
            InlineType::Literal(_, value) => format!("vk::Literal<{value}>"),
        }
    }
}
