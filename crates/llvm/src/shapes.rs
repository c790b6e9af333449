//! A shape is an IR type together with the bytes that LLVM gives it.

use cranelift_entity::PrimaryMap;
use hlslc_ir::Type;

hlslc_ir::entity!(ShapeId, "shape");

pub type Shapes = PrimaryMap<ShapeId, Shape>;

#[derive(Clone, Debug)]
pub struct Shape {
    pub ty: Type,
    /// With the padding that follows.
    pub size: u32,
    pub align: u32,
    /// The width in LLVM of a number or of a vector's lanes, which may be less than that of `ty`; else 0.
    pub bits: u32,
    pub parts: Parts,
    /// Where each member of LLVM's struct lies, padding included.
    pub member_offsets: Vec<u32>,
}

#[derive(Clone, PartialEq, Debug)]
pub enum Parts {
    None,
    Padding,
    /// A vector or an array. A `count` of 0 means unbounded.
    Sequence {
        element: ShapeId,
        stride: u32,
        count: u32,
    },
    /// The offset and shape of each field of `ty`.
    Fields(Vec<(u32, ShapeId)>),
}

impl Shape {
    pub fn leaf(ty: Type, size: u32, bits: u32) -> Shape {
        Shape { ty, size, align: size.max(1), bits, parts: Parts::None, member_offsets: Vec::new() }
    }

    /// The bytes that a leaf's value takes.
    pub fn width(&self) -> u32 {
        if self.bits == 0 { self.size } else { self.bits.div_ceil(8) }
    }

    /// The offset and shape of each part.
    pub fn part_list(&self) -> Vec<(u32, ShapeId)> {
        match self.parts {
            Parts::Sequence { element, stride, count } => (0..count).map(|index| (index * stride, element)).collect(),
            Parts::Fields(ref fields) => fields.clone(),
            Parts::None | Parts::Padding => Vec::new(),
        }
    }
}
