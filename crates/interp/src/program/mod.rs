//! A shader in the form that is executed: one list of steps over one file of registers.
//!
//! DXIL has no recursion, so every value and every local variable has a fixed place for the whole run.

mod body;
mod layout;
mod order;
mod sources;
mod values;

use hlslc_bitcode::dxil::{self, OpCode, ResourceClass, ShaderKind};
use hlslc_bitcode::*;
use hlslc_source::{Loc, SourceMap};

use crate::host::View;
use crate::{Error, Result, Scalar};

/// A value's registers: one for each scalar in it, and never none.
#[derive(Clone, Copy, Debug)]
pub struct Operand {
    pub at: u32,
    pub len: u32,
    /// Of its first scalar. A pointer counts as 64 bits.
    pub ty: Scalar,
}

impl Operand {
    /// Register 0 always holds zero.
    pub const ZERO: Operand = Operand { at: 0, len: 1, ty: Scalar::I32 };
    /// Register 1 takes the results that nothing reads.
    pub const DISCARD: Operand = Operand { at: 1, len: 1, ty: Scalar::I32 };

    pub fn range(self) -> std::ops::Range<usize> {
        self.at as usize..(self.at + self.len) as usize
    }
}

pub struct Step {
    pub action: Action,
    pub result: Operand,
    pub args: Box<[Operand]>,
    pub loc: Loc,
}

impl Step {
    pub fn arg(&self, index: usize) -> Operand {
        self.args.get(index).copied().unwrap_or(Operand::ZERO)
    }
}

/// The arguments are those of the [`Op`] of the same name, unless a comment gives them.
pub enum Action {
    Binary(BinaryOp),
    Cast(CastOp),
    Compare(Predicate),
    Select,
    ExtractElement,
    InsertElement,
    ShuffleVector,
    /// Holds the member's first register within the aggregate.
    InsertValue(u32),
    /// `[base, indices...]`: adds `offset`, and each index times its stride.
    Gep {
        offset: i64,
        strides: Box<[i64]>,
    },
    Load(Fields),
    Store(Fields),
    AtomicRmw(RmwOp),
    CmpXchg,
    /// The arguments after the opcode.
    Dx(OpCode),
    /// The arguments, which are copied to the parameters of this entry of [`Program::functions`].
    Call(usize),
    Ret,
    /// `[selector, cases...]`: takes the edge of the first equal case, or else the last edge.
    Branch(Box<[Edge]>),
    Unreachable,
}

/// The offset and type of each scalar of a value in memory.
pub type Fields = Box<[(u64, Scalar)]>;

pub struct Edge {
    /// The index of a step.
    pub target: usize,
    /// The phis of the target: each register, and the register that it is set from.
    pub copies: Box<[(u32, u32)]>,
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Space {
    Private,
    Shared,
    Constant,
}

/// A global or local variable.
pub struct Object {
    pub name: String,
    pub space: Space,
    pub start: usize,
    pub bytes: u64,
}

/// A pointer keeps its object, however far its offset strays.
#[derive(Clone, Copy)]
pub struct Pointer {
    /// An index into [`Program::objects`].
    pub object: u32,
    pub offset: i32,
}

impl Pointer {
    pub fn from_bits(bits: u64) -> Pointer {
        Pointer { object: ((bits >> 32) as u32).wrapping_sub(1), offset: bits as i32 }
    }

    pub fn to_bits(self) -> u64 {
        u64::from(self.object.wrapping_add(1)) << 32 | u64::from(self.offset as u32)
    }

    pub fn advance(self, bytes: i64) -> Pointer {
        let offset = bytes.saturating_add(self.offset.into()).clamp(i32::MIN.into(), i32::MAX.into());
        Pointer { offset: offset as i32, ..self }
    }
}

#[derive(Clone, Default)]
pub struct Callee {
    pub entry: usize,
    pub params: Vec<Operand>,
}

/// How the program reads a register.
#[derive(Clone, Copy, Default)]
pub struct Usage {
    pub is_read: bool,
    /// It is cast, bit for bit, to a float.
    pub as_float: bool,
}

/// A resource in the metadata.
pub struct Declared {
    pub class: ResourceClass,
    pub id: u32,
    pub name: String,
    pub space: u32,
    pub first: u32,
    pub view: View,
}

/// An element of a signature.
pub struct Element {
    pub semantic: String,
    pub indices: Vec<u32>,
}

pub struct Program {
    pub kind: ShaderKind,
    pub threads: [u32; 3],
    pub wave_size: Option<[u32; 3]>,
    pub native_16_bit: bool,
    pub flush_subnormals: bool,
    /// Whether quads are 2 by 2 threads of a group, rather than four in a row.
    pub tiled_quads: bool,
    pub resources: Vec<Declared>,
    pub inputs: Vec<Element>,
    pub outputs: Vec<Element>,
    pub steps: Vec<Step>,
    /// By `FuncId`.
    pub functions: Vec<Callee>,
    pub entry: FuncId,
    /// What each thread's registers start as: constants, and zeros.
    pub registers: Vec<u64>,
    pub usage: Vec<Usage>,
    pub objects: Vec<Object>,
    /// The first content of each [`Space`].
    pub images: [Vec<u8>; 3],
}

const MAX_GROUP_THREADS: u64 = 1024;

pub fn decode(module: &Module, entry: &str) -> Result<(Program, SourceMap)> {
    let kind = dxil::shader_kind(module).ok_or_else(|| Error::invalid("the module names no shader model"))?;
    let entry_points = dxil::entry_points(module);
    let is_wanted = |candidate: &&dxil::EntryPoint| kind != ShaderKind::Library || candidate.name == entry;
    let entry = entry_points.iter().find(is_wanted).filter(|entry| module[entry.function].body.is_some());
    let entry = entry.ok_or_else(|| Error::invalid("the entry point is missing"))?;
    let (kind, threads) = match (kind, entry.threads) {
        (ShaderKind::Compute | ShaderKind::Library, Some(threads)) => (ShaderKind::Compute, threads),
        (ShaderKind::Vertex | ShaderKind::Pixel, _) => (kind, [crate::GRAPHICS_GROUP, 1, 1]),
        _ => return Err(Error::unsupported(format_args!("running a `{}` shader", kind.name()))),
    };
    if !(1..=MAX_GROUP_THREADS).contains(&threads.iter().fold(1, |all: u64, &n| all.saturating_mul(n.into()))) {
        return Err(Error::invalid(format!("a group must have from 1 to {MAX_GROUP_THREADS} threads")));
    }

    let preserve = Attribute::String("fp32-denorm-mode".into(), "preserve".into());
    let attributes = module.attributes_at(module[entry.function].attributes, AttributeSlot::Function);
    let element = |element: &dxil::SignatureElement| Element {
        semantic: element.semantic.to_ascii_uppercase(),
        indices: element.indices.clone(),
    };
    let program = Program {
        kind,
        threads,
        wave_size: entry.wave_size,
        native_16_bit: entry.native_16_bit,
        flush_subnormals: !attributes.contains(&preserve),
        tiled_quads: false,
        resources: dxil::resources(module).iter().map(declared).collect(),
        inputs: entry.inputs.iter().map(element).collect(),
        outputs: entry.outputs.iter().map(element).collect(),
        steps: Vec::new(),
        functions: vec![Callee::default(); module.functions.len()],
        entry: entry.function,
        registers: vec![0; 2],
        usage: vec![Usage::default(); 2],
        objects: Vec::new(),
        images: Default::default(),
    };
    let mut decoder = values::Decoder::new(module, program);
    let mut seen = vec![false; module.functions.len()];
    decoder.called.push(entry.function);
    while let Some(function) = decoder.called.pop() {
        if !std::mem::replace(&mut seen[function.index()], true) {
            body::decode(&mut decoder, function)?;
        }
    }

    let mut program = decoder.program;
    let has_tiled_quads = module.view(module.named("dx.shaderModel")[0]).at(2).u32() >= 6;
    let uses_quads = program.steps.iter().any(|step| matches!(step.action, Action::Dx(op) if reads_its_quad(op)));
    program.tiled_quads = has_tiled_quads && uses_quads && threads[0] % 2 == 0 && threads[1] % 2 == 0;
    Ok((program, decoder.sources.map))
}

fn reads_its_quad(op: OpCode) -> bool {
    use OpCode::*;
    matches!(op, DerivCoarseX | DerivCoarseY | DerivFineX | DerivFineY | QuadOp | QuadReadLaneAt | QuadVote)
        || matches!(op, Sample | SampleBias | SampleCmp | SampleCmpBias | CalculateLOD)
}

fn declared(resource: &dxil::Resource) -> Declared {
    let &dxil::Resource { class, id, space, kind, component, channels, globally_coherent, .. } = resource;
    let view = View {
        kind,
        component,
        channels,
        stride: resource.bytes,
        writable: class == ResourceClass::Uav,
        globally_coherent,
    };
    Declared { class, id, name: resource.name.into(), space, first: resource.register, view }
}
