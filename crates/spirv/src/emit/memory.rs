//! Loads, stores and atomics.

use hlslc_ir::layout::Rules;
use hlslc_ir::{AtomicOp, Inst, Op, Stage, Type, Value};
use spirv::{Capability, MemoryAccess, Op as Opcode, Scope, StorageClass};

use super::Emitter;
use super::places::Place;
use super::writer::{Id, Words};

impl Emitter<'_> {
    /// The operands that follow the pointer of a load, or the value of a store.
    fn access_operands(&mut self, place: &Place, publish: MemoryAccess) -> Words {
        let is_shared = place.variable.class == StorageClass::Workgroup;
        match place.alignment {
            Some(alignment) => Words::from_slice(&[
                MemoryAccess::ALIGNED.bits(),
                alignment.max(self.scalar_alignment(place.stored.ty)),
            ]),
            None if self.has_memory_model && (is_shared || place.is_coherent) => {
                let scope = self.scope(if is_shared { Scope::Workgroup } else { Scope::Device });
                Words::from_slice(&[(publish | MemoryAccess::NON_PRIVATE_POINTER).bits(), scope])
            }
            None => Words::new(),
        }
    }

    /// Whether one instruction can read or write the place, perhaps with a conversion.
    fn is_accessed_whole(&mut self, place: &Place) -> bool {
        let ty = place.stored.ty;
        let is_simple = self.is_short_vector(ty) || self.cx.types.part_count(ty).is_none();
        place.row.is_none() && (is_simple || self.stored_type(place.stored) == self.ty(ty))
    }

    fn load_stored(&mut self, place: &Place) -> Id {
        let (ty, pointer, id) = (self.stored_type(place.stored), self.chain(place), self.w.fresh());
        let operands = self.access_operands(place, MemoryAccess::MAKE_POINTER_VISIBLE);
        self.body.code.push(Opcode::Load, &[&[ty, id, pointer], &operands]);
        id
    }

    pub fn load(&mut self, value: Value) -> Id {
        let (pointer, ty) = (self.func[value].args[0], self.func[value].ty);
        if let Some(texel) = self.texel_address(pointer) {
            return self.read_texel(&texel, ty);
        }
        let place = self.typed_place(pointer, ty);
        if place.stored.is_signed
            && place.stored.ty == ty
            && self.is_accessed_whole(&place)
            && self.stored_type(place.stored) != self.ty(ty)
        {
            self.body.slots[value.index()].signed = self.load_stored(&place);
            return 0;
        }
        let loaded = self.load_from(&place);
        self.pun(loaded, place.stored.ty, ty)
    }

    fn pun(&mut self, id: Id, from: Type, to: Type) -> Id {
        let (from, to) = (self.ty(from), self.ty(to));
        self.bitcast(id, from, to)
    }

    pub fn bitcast(&mut self, id: Id, from: Id, to: Id) -> Id {
        if from == to { id } else { self.op(Opcode::Bitcast, to, &[id]) }
    }

    pub fn load_from(&mut self, place: &Place) -> Id {
        let ty = place.stored.ty;
        if !self.is_accessed_whole(place) {
            let count = self.cx.types.part_count(ty).unwrap_or(0);
            let load_part = |index| {
                let part = self.part_of(place, index);
                self.load_from(&part)
            };
            let parts: Words = (0..count).map(load_part).collect();
            return self.compose(ty, &parts);
        }
        let (loaded, from, to) = (self.load_stored(place), self.stored_type(place.stored), self.ty(ty));
        if from != to && self.cx.types.scalar(ty) == Type::BOOL {
            let zero = self.splat_constant(Type::I32, self.cx.types.lanes(ty), 0);
            return self.op(Opcode::INotEqual, to, &[loaded, zero]);
        }
        self.bitcast(loaded, from, to)
    }

    pub fn store(&mut self, pointer: Value, value: Value) -> Id {
        if let Some(texel) = self.texel_address(pointer) {
            return self.write_texel(&texel, value);
        }
        let (ty, place) = (self.type_of(value), self.typed_place(pointer, self.type_of(value)));
        if place.stored.is_signed && place.stored.ty == ty && place.row.is_none() {
            let is_number = self.cx.as_signed(value).is_some() && ty != Type::BOOL;
            if let Some(signed) = if is_number { Some(self.signed_constant(value)) } else { self.signed(value) } {
                return self.store_stored(&place, signed);
            }
        }
        let id = self.value(value);
        let id = self.pun(id, ty, place.stored.ty);
        self.store_to(&place, id)
    }

    pub fn store_to(&mut self, place: &Place, value: Id) -> Id {
        let ty = place.stored.ty;
        if !self.is_accessed_whole(place) {
            for index in 0..self.cx.types.part_count(ty).unwrap_or(0) {
                let (target, part) = (self.part_of(place, index), self.part(value, ty, index));
                self.store_to(&target, part);
            }
            return 0;
        }
        let (from, to) = (self.ty(ty), self.stored_type(place.stored));
        let converted = if from != to && self.cx.types.scalar(ty) == Type::BOOL {
            self.number_for_bool(value, Type::I32, self.cx.types.lanes(ty), 1)
        } else {
            self.bitcast(value, from, to)
        };
        self.store_stored(place, converted)
    }

    fn store_stored(&mut self, place: &Place, value: Id) -> Id {
        if matches!(place.variable.class, StorageClass::Input)
            || place.variable.class == StorageClass::HitAttributeKHR && self.stage != Stage::Intersection
        {
            return self.error("this input cannot be written");
        }
        let (pointer, operands) =
            (self.chain(place), self.access_operands(place, MemoryAccess::MAKE_POINTER_AVAILABLE));
        self.body.code.push(Opcode::Store, &[&[pointer, value], &operands]);
        0
    }

    pub fn atomic(&mut self, inst: &Inst) -> Id {
        let (pointer, stored, scope) = match self.texel_address(inst.args[0]) {
            Some(texel) => {
                let (pointer, stored) = self.texel_pointer(&texel);
                (pointer, stored, Scope::Device)
            }
            None => {
                let place = self.typed_place(inst.args[0], inst.ty);
                let scope = match place.variable.class {
                    StorageClass::Workgroup | StorageClass::TaskPayloadWorkgroupEXT => Scope::Workgroup,
                    StorageClass::Uniform | StorageClass::StorageBuffer | StorageClass::PhysicalStorageBuffer => {
                        Scope::Device
                    }
                    _ => return self.error("an atomic operation needs `groupshared` memory or a writable resource"),
                };
                (self.chain(&place), place.stored, scope)
            }
        };
        let opcode = match inst.op {
            Op::Atomic(AtomicOp::Exchange) => Opcode::AtomicExchange,
            _ if self.cx.types.is_float(stored.ty) && !stored.as_bits => {
                return self.error("Vulkan has no integer atomics on a resource of floats");
            }
            Op::Atomic(AtomicOp::Add) => Opcode::AtomicIAdd,
            Op::Atomic(AtomicOp::And) => Opcode::AtomicAnd,
            Op::Atomic(AtomicOp::Or) => Opcode::AtomicOr,
            Op::Atomic(AtomicOp::Xor) => Opcode::AtomicXor,
            Op::Atomic(AtomicOp::SMin) => Opcode::AtomicSMin,
            Op::Atomic(AtomicOp::SMax) => Opcode::AtomicSMax,
            Op::Atomic(AtomicOp::UMin) => Opcode::AtomicUMin,
            Op::Atomic(AtomicOp::UMax) => Opcode::AtomicUMax,
            _ => Opcode::AtomicCompareExchange,
        };
        if inst.ty == Type::I64 {
            self.require(Capability::Int64Atomics);
        }
        let (ty, memory_type, relaxed) = (self.ty(inst.ty), self.stored_type(stored), self.w.u32(0));
        let mut operands = Words::from_slice(&[pointer, self.scope(scope), relaxed]);
        operands.extend((inst.op == Op::CompareExchange).then_some(relaxed));
        // The new value comes before the expected one.
        for &operand in inst.args[1..].iter().rev() {
            let id = self.value(operand);
            operands.push(self.bitcast(id, ty, memory_type));
        }
        let old = self.op(opcode, memory_type, &operands);
        self.bitcast(old, memory_type, ty)
    }

    fn scalar_alignment(&self, ty: Type) -> u32 {
        Rules::Scalar.layout(self.cx, ty, true).align
    }
}
