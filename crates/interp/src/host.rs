//! What a running shader asks of the program that runs it.

use std::fmt;
use std::rc::Rc;

pub use hlslc_bitcode::dxil::{ComponentType, ResourceClass, ResourceKind};

use crate::Scalar;

/// Owns the resources. The interpreter checks each access against the [`Memory`] that `bind` returned.
pub trait Host {
    /// Called once for each slot and view that the shader makes a handle for.
    fn bind(&mut self, slot: Slot, view: View) -> Option<Resource>;

    /// `ty` is the type that the shader uses the value as.
    fn load(&mut self, memory: usize, offset: u64, ty: Scalar) -> u64;

    fn store(&mut self, memory: usize, offset: u64, ty: Scalar, bits: u64);

    /// The hidden counter of a structured buffer.
    fn counter(&mut self, memory: usize) -> &mut u32;

    fn input(&mut self, _component: StageComponent, _ty: Scalar) -> u64 {
        0
    }

    fn output(&mut self, _component: StageComponent, _ty: Scalar, _bits: u64) {}

    fn discard(&mut self, _invocation: u32) {}
}

/// One scalar that a vertex or pixel shader takes or gives.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct StageComponent<'a> {
    pub invocation: u32,
    pub semantic: &'a str,
    pub index: u32,
    pub column: u32,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug)]
pub enum Slot {
    Register { class: ResourceClass, space: u32, index: u32 },
    Heap { samplers: bool, index: u32 },
}

impl fmt::Display for Slot {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match *self {
            Slot::Register { class, space: 0, index } => write!(f, "register({}{index})", class.letter()),
            Slot::Register { class, space, index } => write!(f, "register({}{index}, space{space})", class.letter()),
            Slot::Heap { samplers: true, index } => write!(f, "SamplerDescriptorHeap[{index}]"),
            Slot::Heap { samplers: false, index } => write!(f, "ResourceDescriptorHeap[{index}]"),
        }
    }
}

/// A resource as the shader declares it.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct View {
    pub kind: ResourceKind,
    /// Of a texture or typed buffer.
    pub component: ComponentType,
    pub channels: u32,
    /// Of a structured buffer.
    pub stride: u32,
    pub writable: bool,
    pub globally_coherent: bool,
}

#[derive(Clone)]
pub enum Resource {
    Memory(Memory),
    Sampler(Sampler),
    Scene(Rc<[Instance]>),
}

/// A buffer or a texture. Texels lie in order of level, slice, row, column and sample, with no padding.
#[derive(Clone, Copy, Debug)]
pub struct Memory {
    /// The host's name for it.
    pub id: usize,
    pub bytes: u64,
    pub texel: Texel,
    /// Width, height, and depth or number of slices.
    pub extent: [u32; 3],
    pub levels: u32,
    pub samples: u32,
}

#[derive(Clone, Copy, Debug)]
pub struct Texel {
    pub ty: Scalar,
    pub signed: bool,
    pub channels: u32,
}

impl Texel {
    pub fn bytes(self) -> u64 {
        self.ty.bytes() * u64::from(self.channels)
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Debug, serde::Deserialize)]
pub enum Address {
    Repeat,
    Mirror,
    Clamp,
    Border,
    MirrorOnce,
}

/// In its code, bits 0 to 2 accept a reference that is less than, equal to and greater than the texel.
#[derive(Clone, Copy, Debug, serde::Deserialize)]
pub enum Comparison {
    Never,
    Less,
    Equal,
    LessEqual,
    Greater,
    NotEqual,
    GreaterEqual,
    Always,
}

/// How the texels in a filter's footprint are combined.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Reduction {
    Average,
    Minimum,
    Maximum,
}

#[derive(Clone, Copy, Debug)]
pub struct Sampler {
    pub linear_min: bool,
    pub linear_mag: bool,
    pub linear_mip: bool,
    pub reduction: Reduction,
    pub address: [Address; 3],
    pub border: [f32; 4],
    pub comparison: Comparison,
    pub lod_bias: f32,
    pub min_lod: f32,
    pub max_lod: f32,
}

impl Default for Sampler {
    fn default() -> Sampler {
        Sampler {
            linear_min: true,
            linear_mag: true,
            linear_mip: false,
            reduction: Reduction::Average,
            address: [Address::Clamp; 3],
            border: [0.0; 4],
            comparison: Comparison::Never,
            lod_bias: 0.0,
            min_lod: 0.0,
            max_lod: f32::MAX,
        }
    }
}

pub type Point = [f32; 3];

/// Three rows of four.
pub type Transform = [[f32; 4]; 3];

pub const IDENTITY: Transform = [[1.0, 0.0, 0.0, 0.0], [0.0, 1.0, 0.0, 0.0], [0.0, 0.0, 1.0, 0.0]];

/// `w` is 1 for a position, and 0 for a direction.
pub fn transform(matrix: &Transform, [x, y, z]: Point, w: f32) -> Point {
    matrix.map(|row| row[0] * x + row[1] * y + row[2] * z + row[3] * w)
}

pub struct Instance {
    pub geometries: Rc<[Geometry]>,
    pub to_world: Transform,
    pub id: u32,
    pub mask: u8,
    pub hit_group_offset: u32,
    pub flags: Vec<InstanceFlag>,
}

#[derive(Clone, Copy, PartialEq, Eq, Debug, serde::Deserialize)]
pub enum InstanceFlag {
    TriangleCullDisable,
    TriangleFrontCounterclockwise,
    ForceOpaque,
    ForceNonOpaque,
}

pub struct Geometry {
    pub primitives: Vec<Primitive>,
    pub opaque: bool,
}

#[derive(Clone, Copy)]
pub enum Primitive {
    Triangle([Point; 3]),
    /// Its least and greatest corners.
    Box([Point; 2]),
}
