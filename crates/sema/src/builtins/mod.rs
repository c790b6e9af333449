//! What HLSL declares before the first line, as static tables.

pub(crate) mod functions;
pub(crate) mod methods;
pub mod names;
pub(crate) mod nodes;
mod table;
pub(crate) mod unsupported;

use hlslc_ir::{AtomicOp, Intrinsic};

pub(crate) use self::table::{Table, overloads};
use crate::scalar::Scalar;
use crate::types::{Object, Shape, Type};

/// One overload of an intrinsic function or method. Rows with one name are neighbours, and the first that fits wins.
#[derive(Debug)]
pub struct Builtin {
    pub name: &'static str,
    /// What `T` ranges over.
    pub class: Class,
    pub params: &'static [Param],
    /// The parameters after this many are optional.
    pub required: usize,
    pub result: Pattern,
    pub lowering: Lowering,
    /// The objects that have this method.
    pub receiver: fn(&Object) -> bool,
}

#[derive(Debug)]
pub struct Param {
    pub name: &'static str,
    pub pattern: Pattern,
}

#[derive(Clone, Copy, PartialEq, Debug)]
pub enum Pattern {
    Exact(Type),
    /// `T`, perhaps with another scalar or another shape.
    Generic(Option<Scalar>, Option<Shape>),
    /// Any type: the argument's own, or the call's template argument. Its check is with its [`Special`].
    Own,
    /// The object's type argument.
    Element,
    /// Four lanes of the element's scalar.
    Gathered,
    /// One lane for each of the object's dimensions and its layer, and this many more.
    Coordinates(Scalar, u32),
    /// One lane for each of the object's dimensions.
    Spatial(Scalar),
    /// A texel offset. A cube has none, so its calls skip the parameter.
    Offset,
    /// Whether it compares, if that matters. A combined image and sampler skips the parameter.
    Sampler(Option<bool>),
    /// A struct of the user's.
    Record,
    Ray,
    Scene,
    HitObject,
    /// Any ray query.
    Query,
    Out(&'static Pattern),
    InOut(&'static Pattern),
}

/// A set of scalar types.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Class {
    Any,
    /// Not `bool`.
    Numeric,
    /// Any float.
    Floating,
    /// Not `double`.
    FloatLike,
    Single,
    Integer,
    /// An integer of 16 or 32 bits.
    Packable,
    /// `int` or `uint`.
    Signs32,
    Signs64,
    /// From here on, they take no argument of another type.
    Signed,
    Double,
    Unsigned,
    Bits16,
    Bits32,
}

impl Class {
    /// The member that a scalar becomes, if it may become one.
    pub(crate) fn fit(self, scalar: Scalar) -> Option<Scalar> {
        let is_plain_integer = scalar.is_integer() && !scalar.is_min_precision();
        let or = |is_member: bool, default| Some(if is_member { scalar } else { default });
        match self {
            Class::Any => Some(scalar),
            Class::Numeric => or(scalar != Scalar::Bool, Scalar::Float),
            Class::Floating => or(scalar.is_float(), Scalar::Float),
            Class::FloatLike => or(scalar.is_float() && scalar != Scalar::Double, Scalar::Float),
            Class::Single => or(scalar == Scalar::Half, Scalar::Float),
            Class::Integer => or(is_plain_integer, Scalar::Int),
            Class::Packable => or(is_plain_integer && scalar.bits() <= 32, Scalar::Int),
            Class::Signed => matches!(scalar, Scalar::Int16 | Scalar::Int | Scalar::LiteralInt).then_some(scalar),
            Class::Signs32 => or(scalar == Scalar::UInt, Scalar::Int),
            Class::Signs64 => or(scalar == Scalar::UInt64, Scalar::Int64),
            Class::Double => (scalar == Scalar::Double || scalar.is_literal()).then_some(Scalar::Double),
            Class::Unsigned if scalar.is_literal() => Some(Scalar::UInt),
            Class::Unsigned => matches!(scalar, Scalar::UInt | Scalar::UInt64).then_some(scalar),
            Class::Bits16 if scalar == Scalar::LiteralInt => Some(Scalar::Int16),
            Class::Bits16 if scalar == Scalar::LiteralFloat => Some(Scalar::Float16),
            Class::Bits16 => (scalar.bits() == 16 && !scalar.is_min_precision()).then_some(scalar),
            Class::Bits32 => (scalar.concrete().bits() == 32).then_some(scalar),
        }
    }
}

#[derive(Clone, Copy, PartialEq, Debug)]
pub enum Lowering {
    /// With the arguments as its operands. A matrix goes row by row.
    Op(Intrinsic),
    /// Likewise, for floats, signed integers and the rest.
    ByKind(Intrinsic, Intrinsic, Intrinsic),
    /// Likewise, for what works on a whole vector and takes no matrix.
    Geometric(Intrinsic),
    /// Each operand is the parameter of its name, and the first is otherwise the object.
    /// A parameter called `status` receives the status of a read.
    Named(Intrinsic),
    /// Likewise, with one more operand that is this constant: a gather's channel, whether a hit is committed.
    NamedWith(Intrinsic, i32),
    /// Likewise, with the resulting matrix transposed.
    Transposed(Intrinsic, i32),
    Atomic(Atomic),
    Tessellation(Tessellation, Reduction),
    Special(Special),
}

#[derive(Clone, Copy, PartialEq, Debug)]
pub enum Atomic {
    /// For signed and for unsigned operands.
    Update(AtomicOp, AtomicOp),
    Compare,
}

/// The patch of a `Process*TessFactors` function.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Tessellation {
    Isoline,
    Triangle,
    Quad,
    Quad2D,
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Reduction {
    Average,
    Max,
    Min,
}

/// What lowering spells out in several operations.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Special {
    Abs,
    AddUint64,
    All,
    And,
    Any,
    Append,
    Barrier,
    Bitcast,
    Clip,
    ColorToBytes,
    Consume,
    Determinant,
    Dimensions,
    Dot,
    Dst,
    Frexp,
    Ldexp,
    Lit,
    LoadBuffer,
    LoadTexel,
    Log10,
    Modf,
    Msad4,
    Mul,
    Nothing,
    Or,
    ExecutionMode,
    ExecutionModeId,
    PhysicalLoad,
    PhysicalStore,
    Printf,
    Rcp,
    RestartStrip,
    Select,
    Sign,
    SinCos,
    SplitDouble,
    StoreBuffer,
    Transpose,
}

/// Rows of `name<Class>(param: PATTERN; optional: PATTERN) RESULT = lowering [if receiver];`.
macro_rules! builtins {
    ($($name:ident $(:: $inner:ident)* $(<$class:ident>)?
        ($($param:ident: $pattern:expr),* $(; $($optional:ident: $optional_pattern:expr),*)?)
        $result:ident = $lowering:expr $(, $receiver:ident)?;)*) => {
        &[$(Builtin {
            name: concat!(stringify!($name) $(, "::", stringify!($inner))*),
            class: [$(Class::$class,)? Class::Any][0],
            params: &[
                $(Param { name: stringify!($param), pattern: $pattern },)*
                $($(Param { name: stringify!($optional), pattern: $optional_pattern },)*)?
            ],
            required: <[&str]>::len(&[$(stringify!($param)),*]),
            result: $result,
            lowering: $lowering,
            receiver: [$($receiver as fn(&Object) -> bool,)? |_: &Object| true][0],
        },)*]
    };
}
use builtins;

/// The vocabulary of the rows.
mod patterns {
    pub use super::Pattern::*;
    use super::{Pattern, Scalar, Shape, Type};

    pub const T: Pattern = Generic(None, None);
    pub const T1: Pattern = Generic(None, Some(Shape::Scalar));
    pub const T3: Pattern = Generic(None, Some(Shape::Vector(3)));
    pub const T4: Pattern = Generic(None, Some(Shape::Vector(4)));
    // The shape of `T`, with these scalars.
    pub const BOOLS: Pattern = Generic(Some(Scalar::Bool), None);
    pub const INTS: Pattern = Generic(Some(Scalar::Int), None);
    pub const UINTS: Pattern = Generic(Some(Scalar::UInt), None);
    pub const FLOATS: Pattern = Generic(Some(Scalar::Float), None);
    pub const DOUBLES: Pattern = Generic(Some(Scalar::Double), None);
    pub const HALVES: Pattern = Generic(Some(Scalar::Float16), None);
    pub const SHORTS: Pattern = Generic(Some(Scalar::Int16), None);
    pub const USHORTS: Pattern = Generic(Some(Scalar::UInt16), None);

    pub const OWN: Pattern = Own;
    pub const HIT: Pattern = HitObject;
    pub const VOID: Pattern = Exact(Type::Void);
    pub const BOOL: Pattern = Exact(Type::BOOL);
    pub const INT: Pattern = Exact(Type::INT);
    pub const UINT: Pattern = Exact(Type::UINT);
    pub const FLOAT: Pattern = Exact(Type::FLOAT);
    pub const UINT64: Pattern = Exact(Type::of(Scalar::UInt64));
    pub const PACKED_S8: Pattern = Exact(Type::of(Scalar::PackedS8));
    pub const PACKED_U8: Pattern = Exact(Type::of(Scalar::PackedU8));
    pub const INT2: Pattern = Exact(Type::vector(Scalar::Int, 2));
    pub const INT4: Pattern = Exact(Type::vector(Scalar::Int, 4));
    pub const UINT2: Pattern = Exact(Type::vector(Scalar::UInt, 2));
    pub const UINT3: Pattern = Exact(Type::vector(Scalar::UInt, 3));
    pub const UINT4: Pattern = Exact(Type::vector(Scalar::UInt, 4));
    pub const SHORT4: Pattern = Exact(Type::vector(Scalar::Int16, 4));
    pub const USHORT4: Pattern = Exact(Type::vector(Scalar::UInt16, 4));
    pub const HALF2: Pattern = Exact(Type::vector(Scalar::Float16, 2));
    pub const FLOAT2: Pattern = Exact(Type::vector(Scalar::Float, 2));
    pub const FLOAT3: Pattern = Exact(Type::vector(Scalar::Float, 3));
    pub const FLOAT4: Pattern = Exact(Type::vector(Scalar::Float, 4));
    pub const FLOAT3X4: Pattern = Exact(Type::Numeric(Scalar::Float, Shape::Matrix(3, 4)));
    pub const FLOAT4X3: Pattern = Exact(Type::Numeric(Scalar::Float, Shape::Matrix(4, 3)));
}

mod atomics {
    use super::{Atomic, AtomicOp, Lowering};

    const fn update(signed: AtomicOp, unsigned: AtomicOp) -> Lowering {
        Lowering::Atomic(Atomic::Update(signed, unsigned))
    }

    pub const ADD: Lowering = update(AtomicOp::Add, AtomicOp::Add);
    pub const AND: Lowering = update(AtomicOp::And, AtomicOp::And);
    pub const OR: Lowering = update(AtomicOp::Or, AtomicOp::Or);
    pub const XOR: Lowering = update(AtomicOp::Xor, AtomicOp::Xor);
    pub const MIN: Lowering = update(AtomicOp::SMin, AtomicOp::UMin);
    pub const MAX: Lowering = update(AtomicOp::SMax, AtomicOp::UMax);
    pub const EXCHANGE: Lowering = update(AtomicOp::Exchange, AtomicOp::Exchange);
    pub const COMPARE: Lowering = Lowering::Atomic(Atomic::Compare);
}
