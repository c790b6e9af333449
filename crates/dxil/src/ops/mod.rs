//! DXIL's operations, and calls to them in the IR.

mod resource;
mod table;

use hlslc_ir::{
    Args, Builder, Context, External, ExternalId, Field, Inst, Op, Param, Stage, StructType, Type, TypeData, Value,
};
pub use resource::ResourceOp;
use rustc_hash::FxHashMap;
use table::Returns;
pub use table::{Attribute, DxOp};

use crate::build::Build;

/// A set of stages, with a bit for each [`Stage`]'s number.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Stages(pub u16);

impl Stages {
    pub const ANY: Stages = Stages(u16::MAX);
    const VERTEX: Stages = Self::of(&[Stage::Vertex]);
    const HULL: Stages = Self::of(&[Stage::Hull]);
    const DOMAIN: Stages = Self::of(&[Stage::Domain]);
    const GEOMETRY: Stages = Self::of(&[Stage::Geometry]);
    const PIXEL: Stages = Self::of(&[Stage::Pixel]);
    const MESH: Stages = Self::of(&[Stage::Mesh]);
    const AMPLIFICATION: Stages = Self::of(&[Stage::Amplification]);
    const NODE: Stages = Self::of(&[Stage::Node]);
    const ANY_HIT: Stages = Self::of(&[Stage::AnyHit]);
    const PATCH: Stages = Self::HULL.and(&[Stage::Domain]);
    const PRIMITIVES: Stages = Self::PATCH.and(&[Stage::Geometry]);
    const VIEWS: Stages = Self::PRIMITIVES.and(&[Stage::Vertex, Stage::Pixel, Stage::Mesh]);
    pub const GROUPS: Stages = Self::of(&[Stage::Compute, Stage::Mesh, Stage::Amplification, Stage::Node]);
    const QUADS: Stages = Self::GROUPS.and(&[Stage::Library, Stage::Pixel]);
    const FEEDBACK: Stages = Self::of(&[Stage::Library, Stage::Pixel]);
    const INTERSECTORS: Stages = Self::of(&[Stage::Library, Stage::Intersection]);
    const HITS: Stages = Self::INTERSECTORS.and(&[Stage::AnyHit, Stage::ClosestHit]);
    const RAYS: Stages = Self::HITS.and(&[Stage::Miss]);
    const RAY_TRACING: Stages = Self::RAYS.and(&[Stage::RayGeneration, Stage::Callable]);
    const TRACERS: Stages = Self::of(&[Stage::Library, Stage::RayGeneration, Stage::ClosestHit, Stage::Miss]);
    const GENERATORS: Stages = Self::of(&[Stage::Library, Stage::RayGeneration]);
    const CALLERS: Stages = Self::TRACERS.and(&[Stage::Callable]);

    pub const fn of(stages: &[Stage]) -> Stages {
        Stages(0).and(stages)
    }

    pub const fn and(self, stages: &[Stage]) -> Stages {
        match stages {
            [first, rest @ ..] => Stages(self.0 | 1 << *first as u16).and(rest),
            [] => self,
        }
    }

    pub fn contains(self, stage: Stage) -> bool {
        self.0 >> stage as u16 & 1 != 0
    }
}

const PREFIX: &str = "dx.op.";

/// The operation that `inst` calls, if any, and its operands after the opcode.
pub fn as_dx_op<'a>(cx: &Context, inst: &'a Inst) -> Option<(DxOp, &'a [Value])> {
    let Op::External(external) = inst.op else { return None };
    let (&code, operands) = inst.args.split_first().filter(|_| cx.externals[external].name.starts_with(PREFIX))?;
    Some((DxOp::from_code(cx.as_u32(code)?)?, operands))
}

/// The types of the parameters, and then of the result.
type Signature = smallvec::SmallVec<[Type; 6]>;

/// Declares each function of the back end once.
#[derive(Default)]
pub struct Declarations {
    operations: FxHashMap<(DxOp, Type), ExternalId>,
    resource_operations: FxHashMap<(ResourceOp, Signature), ExternalId>,
    names: FxHashMap<(Box<str>, Signature), ExternalId>,
    pointees: FxHashMap<ExternalId, Type>,
}

impl Declarations {
    /// The function's parameters take their types from the first call's `operands`.
    pub fn call(&mut self, b: &mut Builder, op: DxOp, overload: Type, operands: &[Value]) -> Value {
        let mut args = Args::with_capacity(operands.len() + 1);
        args.push(b.u32(op as u32));
        args.extend_from_slice(operands);
        let external = *self.operations.entry((op, overload)).or_insert_with(|| {
            let suffix = if overload == Type::VOID { String::new() } else { format!(".{}", type_name(b.cx, overload)) };
            let name: Box<str> = format!("{PREFIX}{}{suffix}", op.row().class).into();
            let result = result_type(b.cx, op.row().returns, overload);
            // Operations of one class share a function.
            *self
                .names
                .entry((name.clone(), signature(b, &args, result)))
                .or_insert_with(|| declare(b, name, result, op.effects(), &args))
        });
        if matches!(op.row().returns, Returns::Pointer | Returns::RecordPointer) {
            self.pointees.insert(external, overload);
        }
        let call = b.append(Op::External(external), b.cx.externals[external].result, &[]);
        b.func[call].args = args;
        call
    }

    pub fn call_resource(&mut self, b: &mut Builder, op: ResourceOp, result: Type, args: &[Value]) -> Value {
        let external = *self
            .resource_operations
            .entry((op, signature(b, args, result)))
            .or_insert_with(|| declare(b, op.name().into(), result, op.effects(), args));
        b.append(Op::External(external), result, args)
    }

    /// What the result of an operation that gives a pointer points to.
    pub fn pointee(&self, external: ExternalId) -> Option<Type> {
        self.pointees.get(&external).copied()
    }
}

fn signature(b: &Builder, args: &[Value], result: Type) -> Signature {
    args.iter().map(|&arg| b.type_of(arg)).chain([result]).collect()
}

fn declare(b: &mut Builder, name: Box<str>, result: Type, effects: hlslc_ir::Effects, args: &[Value]) -> ExternalId {
    let params = args.iter().map(|&arg| Param::by_value(b.type_of(arg))).collect();
    b.cx.externals.push(External { name, result, params, effects })
}

/// A type as the name of an overload spells it.
pub fn type_name(cx: &Context, ty: Type) -> String {
    match &cx.types[ty] {
        TypeData::Int(bits) => format!("i{bits}"),
        TypeData::Float(bits) => format!("f{bits}"),
        TypeData::Struct(record) => record.name.to_string(),
        _ => "void".into(),
    }
}

pub fn named_struct(cx: &mut Context, name: &str, members: &[Type]) -> Type {
    let fields = members.iter().map(|&ty| Field::unnamed(ty)).collect();
    cx.types.intern(TypeData::Struct(Box::new(StructType { name: name.into(), fields })))
}

pub fn handle_type(cx: &mut Context) -> Type {
    named_struct(cx, "dx.types.Handle", &[Type::PTR])
}

/// How many of `scalar` fill a row of a constant buffer.
pub fn row_lanes(cx: &Context, scalar: Type) -> u32 {
    16 / hlslc_ir::layout::scalar_size(cx, scalar)
}

fn result_type(cx: &mut Context, returns: Returns, overload: Type) -> Type {
    let of = type_name(cx, overload);
    let (name, members) = match returns {
        Returns::Void => return Type::VOID,
        Returns::Overload => return overload,
        Returns::Bool => return Type::BOOL,
        Returns::I32 => return Type::I32,
        Returns::F32 => return Type::F32,
        Returns::Pointer => return Type::PTR,
        Returns::HitObject => return cx.types.intern(TypeData::HitObject),
        Returns::Handle => return handle_type(cx),
        Returns::RecordPointer => return cx.types.pointer(hlslc_ir::AddressSpace::Record),
        Returns::NodeHandle => ("NodeHandle".into(), vec![Type::PTR]),
        Returns::RecordHandle => ("NodeRecordHandle".into(), vec![Type::PTR]),
        Returns::Texel => (format!("ResRet.{of}"), vec![overload, overload, overload, overload, Type::I32]),
        Returns::Row => {
            let lanes = row_lanes(cx, overload) as usize;
            (format!("CBufRet.{of}{}", if lanes == 8 { ".8" } else { "" }), vec![overload; lanes])
        }
        Returns::Unpacked => (format!("four{of}"), vec![overload; 4]),
        Returns::Dimensions => ("Dimensions".into(), vec![Type::I32; 4]),
        Returns::SamplePosition => ("SamplePos".into(), vec![Type::F32; 2]),
        Returns::WaveMask => ("fouri32".into(), vec![Type::I32; 4]),
        Returns::Carry => ("i32c".into(), vec![Type::I32, Type::BOOL]),
        Returns::Halves => ("splitdouble".into(), vec![Type::I32; 2]),
    };
    named_struct(cx, &format!("dx.types.{name}"), &members)
}
