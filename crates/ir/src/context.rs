//! The tables that all of a module's functions share.

use std::cell::RefCell;

use cranelift_entity::PrimaryMap;
use half::f16;
use hlslc_source::Loc;
use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};
use serde::{Deserialize, Serialize};

use crate::layout::{Rules, StructLayout};
use crate::{
    Const, Effects, FuncId, Global, GlobalId, Param, Resource, ResourceId, Target, Type, TypeData, Types, Value,
};

crate::entity!(ExternalId, "external");

/// A function that the module calls but does not define: a library import, or a back end's own operation.
#[derive(Clone, PartialEq, Debug, Serialize, Deserialize)]
pub struct External {
    pub name: Box<str>,
    pub result: Type,
    pub params: Vec<Param>,
    pub effects: Effects,
}

/// An index into [`Context::inline_sites`], plus one.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug, Default)]
pub struct InlineSiteId(pub u32);

impl InlineSiteId {
    pub const NONE: InlineSiteId = InlineSiteId(0);
}

/// A call that was inlined.
#[derive(Clone, Copy, PartialEq, Debug)]
pub struct InlineSite {
    pub callee: FuncId,
    pub call: Loc,
    pub parent: InlineSiteId,
}

#[derive(Clone)]
pub struct Context {
    pub target: Target,
    pub types: Types,
    pub globals: PrimaryMap<GlobalId, Global>,
    /// In the order of their declarations.
    pub resources: PrimaryMap<ResourceId, Resource>,
    pub externals: PrimaryMap<ExternalId, External>,
    pub inline_sites: Vec<InlineSite>,
    constants: IndexSet<Const, FxBuildHasher>,
    /// Lane and field indices are most of the constants that are asked for.
    small_numbers: [Option<Value>; 32],
    /// By rules, type, and whether 16-bit types are native.
    pub(crate) struct_layouts: RefCell<FxHashMap<(Rules, Type, bool), StructLayout>>,
}

impl Context {
    pub fn new(target: Target) -> Self {
        let (types, globals, resources, externals, inline_sites, constants, small_numbers, struct_layouts) =
            Default::default();
        Context { target, types, globals, resources, externals, inline_sites, constants, small_numbers, struct_layouts }
    }

    /// Prefer the typed constructors, which keep constants canonical.
    #[inline(never)]
    pub fn intern(&mut self, constant: Const) -> Value {
        Value::from_const(self.constants.insert_full(constant).0)
    }

    #[inline]
    pub fn constant(&self, value: Value) -> Option<&Const> {
        value.is_const().then(|| &self.constants[value.index()])
    }

    /// One more than the highest [`Value::index`] of a constant.
    pub fn constant_count(&self) -> usize {
        self.constants.len()
    }

    /// An integer, or a float given by its bits, cut to the width of `ty` and repeated in each lane or row.
    pub fn int(&mut self, ty: Type, bits: u64) -> Value {
        match self.types[ty] {
            TypeData::Int(width) | TypeData::Float(width) => {
                self.intern(Const::Scalar(ty, bits & (u64::MAX >> (64 - width.min(64)))))
            }
            _ => {
                let part = self.int(self.types.part(ty, 0), bits);
                self.composite(ty, &vec![part; self.types.part_count(ty).unwrap_or(0) as usize])
            }
        }
    }

    #[inline]
    pub fn u32(&mut self, number: u32) -> Value {
        self.small_numbers.get(number as usize).copied().flatten().unwrap_or_else(|| self.intern_u32(number))
    }

    fn intern_u32(&mut self, number: u32) -> Value {
        let value = self.intern(Const::Scalar(Type::I32, number.into()));
        self.small_numbers.get_mut(number as usize).into_iter().for_each(|known| *known = Some(value));
        value
    }

    pub fn bool(&mut self, truth: bool) -> Value {
        self.intern(Const::Scalar(Type::BOOL, truth.into()))
    }

    /// Rounded to the precision of `ty`, and repeated in each lane or row.
    pub fn float(&mut self, ty: Type, number: f64) -> Value {
        let bits = match self.types.bits(ty) {
            16 => f16::from_f64(number).to_bits().into(),
            32 => (number as f32).to_bits().into(),
            _ => number.to_bits(),
        };
        self.int(ty, bits)
    }

    pub fn zero(&mut self, ty: Type) -> Value {
        let is_number = matches!(self.types[ty], TypeData::Int(_) | TypeData::Float(_));
        self.intern(if is_number { Const::Scalar(ty, 0) } else { Const::Zero(ty) })
    }

    pub fn undef(&mut self, ty: Type) -> Value {
        self.intern(Const::Undef(ty))
    }

    pub fn composite(&mut self, ty: Type, parts: &[Value]) -> Value {
        if parts.iter().all(|&part| self.is_zero(part)) {
            self.zero(ty)
        } else if parts.iter().all(|&part| self.is_undef(part)) {
            self.undef(ty)
        } else {
            self.intern(Const::Composite(ty, parts.into()))
        }
    }

    pub fn global_address(&mut self, global: GlobalId) -> Value {
        let pointer = self.types.pointer(self.globals[global].space);
        self.intern(Const::Global(pointer, global))
    }

    /// A lane, row, element or field of a constant. Undefined past the end.
    pub fn constant_part(&mut self, value: Value, index: u32) -> Option<Value> {
        match *self.constant(value)? {
            Const::Composite(_, ref parts) if (index as usize) < parts.len() => Some(parts[index as usize]),
            Const::Zero(ty) => Some(self.zero(self.types.part(ty, index))),
            Const::Composite(ty, _) | Const::Undef(ty) | Const::Poison(ty) => {
                Some(self.undef(self.types.part(ty, index)))
            }
            _ => None,
        }
    }

    /// A scalar constant's bits, zero-extended.
    #[inline]
    pub fn as_bits(&self, value: Value) -> Option<u64> {
        if let Const::Scalar(_, bits) = *self.constant(value)? { Some(bits) } else { None }
    }

    #[inline]
    pub fn as_u32(&self, value: Value) -> Option<u32> {
        self.as_bits(value).map(|bits| bits as u32)
    }

    pub fn as_signed(&self, value: Value) -> Option<i64> {
        let Const::Scalar(ty, bits) = *self.constant(value)? else { return None };
        let unused = 64 - self.types.bits(ty).min(64);
        Some((bits << unused) as i64 >> unused)
    }

    pub fn as_float(&self, value: Value) -> Option<f64> {
        match *self.constant(value)? {
            Const::Scalar(Type::F16, bits) => Some(f16::from_bits(bits as u16).to_f64()),
            Const::Scalar(Type::F32, bits) => Some(f32::from_bits(bits as u32).into()),
            Const::Scalar(Type::F64, bits) => Some(f64::from_bits(bits)),
            _ => None,
        }
    }

    pub fn as_global(&self, value: Value) -> Option<GlobalId> {
        if let Const::Global(_, global) = *self.constant(value)? { Some(global) } else { None }
    }

    /// All bits clear, so not `-0.0`.
    pub fn is_zero(&self, value: Value) -> bool {
        matches!(self.constant(value), Some(Const::Scalar(_, 0) | Const::Zero(_)))
    }

    pub fn is_undef(&self, value: Value) -> bool {
        matches!(self.constant(value), Some(Const::Undef(_) | Const::Poison(_)))
    }
}
