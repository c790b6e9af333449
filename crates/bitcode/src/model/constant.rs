//! Constants and constant expressions.

use super::{CastOp, ConstId, Module, Type, TypeId, Value};

#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub struct Constant {
    pub ty: TypeId,
    pub kind: ConstantKind,
}

#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub enum ConstantKind {
    Undef,
    /// `zeroinitializer` or `null`. A scalar zero is `Scalar(0)`.
    Zero,
    /// The bits of an integer or a float, zero-extended.
    Scalar(u64),
    /// The members of a struct, array or vector.
    Aggregate(Box<[Value]>),
    /// The bits of each element of an array or vector of scalars. Cheaper than `Aggregate` for a table.
    Data(Box<[u64]>),
    Cast(CastOp, Value),
    /// The base, then the indices.
    Gep {
        inbounds: bool,
        operands: Box<[Value]>,
    },
}

impl ConstantKind {
    pub fn operands(&self) -> &[Value] {
        match self {
            ConstantKind::Aggregate(operands) | ConstantKind::Gep { operands, .. } => operands,
            ConstantKind::Cast(_, operand) => std::slice::from_ref(operand),
            _ => &[],
        }
    }
}

impl Module {
    pub fn constant(&mut self, ty: TypeId, kind: ConstantKind) -> Value {
        // LLVM 3.7 has no data form for these element types.
        if let ConstantKind::Data(elements) = &kind
            && let Some(element @ (TypeId::F16 | TypeId::I1)) = self.member_type(ty, 0)
        {
            let members = elements.iter().map(|&bits| self.scalar(element, bits)).collect();
            return self.constant(ty, ConstantKind::Aggregate(members));
        }
        Value::Const(ConstId(self.constants.insert_full(Constant { ty, kind }).0 as u32))
    }

    pub fn constants(&self) -> impl DoubleEndedIterator<Item = (ConstId, &Constant)> + ExactSizeIterator {
        self.constants.iter().enumerate().map(|(index, constant)| (ConstId(index as u32), constant))
    }

    /// An integer or a float from its bits. Bits beyond an integer's width are dropped.
    pub fn scalar(&mut self, ty: TypeId, bits: u64) -> Value {
        let bits = match self[ty] {
            Type::Int(width @ ..64) => bits & ((1 << width) - 1),
            _ => bits,
        };
        self.constant(ty, ConstantKind::Scalar(bits))
    }

    pub fn i1(&mut self, value: bool) -> Value {
        self.constant(TypeId::I1, ConstantKind::Scalar(value.into()))
    }

    pub fn i8(&mut self, value: u8) -> Value {
        self.constant(TypeId::I8, ConstantKind::Scalar(value.into()))
    }

    pub fn i32(&mut self, value: u32) -> Value {
        self.constant(TypeId::I32, ConstantKind::Scalar(value.into()))
    }

    pub fn i64(&mut self, value: u64) -> Value {
        self.constant(TypeId::I64, ConstantKind::Scalar(value))
    }

    pub fn f32(&mut self, value: f32) -> Value {
        self.constant(TypeId::F32, ConstantKind::Scalar(value.to_bits().into()))
    }

    pub fn undef(&mut self, ty: TypeId) -> Value {
        self.constant(ty, ConstantKind::Undef)
    }

    pub fn zero(&mut self, ty: TypeId) -> Value {
        let is_scalar = matches!(self[ty], Type::Int(_) | Type::Half | Type::Float | Type::Double);
        self.constant(ty, if is_scalar { ConstantKind::Scalar(0) } else { ConstantKind::Zero })
    }

    pub fn aggregate(&mut self, ty: TypeId, members: &[Value]) -> Value {
        self.constant(ty, ConstantKind::Aggregate(members.into()))
    }

    /// The bits of a scalar constant.
    pub fn as_scalar(&self, value: Value) -> Option<u64> {
        match *self.as_constant(value)? {
            ConstantKind::Scalar(bits) => Some(bits),
            _ => None,
        }
    }

    pub fn as_constant(&self, value: Value) -> Option<&ConstantKind> {
        match value {
            Value::Const(id) => Some(&self[id].kind),
            _ => None,
        }
    }
}
