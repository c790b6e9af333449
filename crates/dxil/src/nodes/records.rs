//! The memory of records. It has no vectors or matrices, only arrays, and is accessed scalar by scalar.

use hlslc_ir::{Args, Builder, Context, Op, Step, Type, TypeData, Value};
use rustc_hash::FxHashMap;

use crate::abi::AbiTypes;
use crate::build::Build;
use crate::ops::DxOp;
use crate::pipeline::Backend;

#[derive(Default)]
pub struct Records {
    /// Each struct as it is stored.
    stored_types: FxHashMap<Type, Type>,
    /// The stored type of each whole record that the current function points to.
    pointers: FxHashMap<Value, Type>,
}

/// A place in a record, with its path in the declared types.
struct Place {
    record: Value,
    stored: Type,
    path: Vec<Step>,
}

impl Records {
    pub fn forget_pointers(&mut self) {
        self.pointers.clear();
    }

    /// `operands` are the handle of the records and an index.
    pub fn pointer(&mut self, b: &mut Builder, backend: &mut Backend, record: Type, operands: &[Value]) -> Value {
        let stored = self.stored_type(b.cx, &mut backend.abi, record);
        let pointer = backend.declarations.call(b, DxOp::GetNodeRecordPtr, stored, operands);
        self.pointers.insert(pointer, stored);
        pointer
    }

    fn stored_type(&mut self, cx: &mut Context, abi: &mut AbiTypes, ty: Type) -> Type {
        if let Some(&known) = self.stored_types.get(&ty) {
            return known;
        }
        let (element, length) = match cx.types[ty].clone() {
            TypeData::Vector(element, length) | TypeData::Array(element, length) => (element, length),
            TypeData::Matrix { row, rows } => (cx.types.scalar(row), rows * cx.types.lanes(row)),
            TypeData::Struct(record) => {
                let members: Vec<Type> = record.fields.iter().map(|it| self.stored_type(cx, abi, it.ty)).collect();
                let stored = abi.unique_struct(cx, format!("struct.{}", record.name), &members);
                self.stored_types.insert(ty, stored);
                return stored;
            }
            _ => return stored_scalar(ty),
        };
        let element = self.stored_type(cx, abi, element);
        cx.types.array(element, length)
    }

    /// Rewrites `value` if it reads or writes a record.
    pub fn access(&self, b: &mut Builder, value: Value) -> Option<Value> {
        let op @ (Op::Load | Op::Store | Op::Atomic(_) | Op::CompareExchange) = b.func[value].op else { return None };
        let address = b.func.address(b.func[value].args[0]);
        let stored = *self.pointers.get(&address.root)?;
        let mut place = Place { record: address.root, stored, path: address.path.into_vec() };
        match op {
            Op::Load => Some(place.load(b, b.func[value].ty)),
            Op::Store => Some(place.store(b, b.func[value].args[1])),
            _ => {
                b.func[value].args[0] = place.address(b);
                None
            }
        }
    }
}

fn stored_scalar(scalar: Type) -> Type {
    if scalar == Type::BOOL { Type::I32 } else { scalar }
}

impl Place {
    /// Calls `visit` at each part of a place of type `container`.
    fn each_part(
        &mut self,
        b: &mut Builder,
        container: Type,
        mut visit: impl FnMut(&mut Self, &mut Builder, u32) -> Value,
    ) -> Option<Args> {
        let parts = (0..b.cx.types.part_count(container)?).map(|index| {
            self.path.push(Step { container, index: b.u32(index) });
            let result = visit(self, b, index);
            self.path.pop();
            result
        });
        Some(parts.collect())
    }

    fn load(&mut self, b: &mut Builder, ty: Type) -> Value {
        if let Some(parts) = self.each_part(b, ty, |part, b, index| part.load(b, b.cx.types.part(ty, index))) {
            return b.construct(ty, &parts);
        }
        let address = self.address(b);
        let stored = b.load(stored_scalar(ty), address);
        b.resize(stored, ty)
    }

    fn store(&mut self, b: &mut Builder, value: Value) -> Value {
        let ty = b.type_of(value);
        let store_part = |place: &mut Self, b: &mut Builder, index| {
            let part = b.part(value, index);
            place.store(b, part)
        };
        if self.each_part(b, ty, store_part).is_none() && !b.cx.is_undef(value) {
            let (stored, address) = (b.resize(value, stored_scalar(ty)), self.address(b));
            b.store(address, stored);
        }
        value
    }

    /// Of a scalar.
    fn address(&self, b: &mut Builder) -> Value {
        let (mut address, mut ty, mut row_major, mut steps) = (self.record, self.stored, false, self.path.iter());
        while let Some(&Step { container, mut index }) = steps.next() {
            if let Some((record, member)) = b.cx.types.as_struct(container).zip(b.cx.as_u32(index)) {
                row_major = record.fields[member as usize].row_major;
            } else if let TypeData::Matrix { row, rows } = b.cx.types[container]
                && let Some(column) = steps.next().map(|step| step.index)
            {
                index = match row_major {
                    true => b.scale_and_add(index, b.cx.types.lanes(row), column),
                    false => b.scale_and_add(column, rows, index),
                };
            }
            address = b.element(ty, address, index);
            ty = b.cx.types.part(ty, b.cx.as_u32(index).unwrap_or(0));
        }
        address
    }
}
