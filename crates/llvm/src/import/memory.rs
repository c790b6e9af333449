//! Instructions that make or use addresses.
//!
//! In another front end's text an address is a root and a number of bytes, so the accesses made here are raw.

use hlslc_ir::{AddressSpace, AtomicOp, BinaryOp, GlobalId, Intrinsic, Op, ResourceId, Type, Value};

use super::body::{Body, Local};
use crate::integers::regroup;
use crate::legalize::{Raw, byte_offset};
use crate::parse::ast::{Inst, Opcode, Ty, TyData};
use crate::shapes::{Parts, Shape, ShapeId};
use crate::{Result, error};

impl<'a> Body<'_, 'a> {
    pub(super) fn memory(&mut self, inst: &'a Inst<'a>, args: &[Value]) -> Result<Value> {
        match (&inst.opcode, args) {
            (Opcode::Alloca, _) => self.alloca(inst.ty, args.first().copied()),
            (Opcode::GetElementPtr, _) if self.importer.is_own => self.typed_address(inst, args),
            (Opcode::GetElementPtr, _) => self.byte_address(inst, args),
            (Opcode::Load, &[pointer]) => self.access(Op::Load, inst.ty, &[pointer]),
            (Opcode::Store, &[value, pointer]) => self.access(Op::Store, inst.ty, &[pointer, value]),
            (Opcode::Atomic(name), &[pointer, value]) => self.atomic(name, inst.operands[1].ty, pointer, value),
            _ => error(inst.loc, "too many operands"),
        }
    }

    fn alloca(&mut self, ty: Ty, count: Option<Value>) -> Result<Value> {
        if count.is_some_and(|count| self.importer.module.cx.as_bits(count) != Some(1)) {
            return error(self.loc, "`alloca` with a count is not supported; allocate an array");
        }
        let shape = self.importer.memory_shape(ty, self.loc)?;
        let ty = self.importer.memory.shapes[shape].ty;
        let variable = self.builder().alloca(ty);
        self.draft.raw.insert(variable, Raw::Typed(shape));
        Ok(variable)
    }

    pub(super) fn check_pointer(&self, value: Value) -> Result<()> {
        let is_pointer = self.importer.module.cx.types.is_pointer(self.type_of(value));
        if is_pointer { Ok(()) } else { error(self.loc, "the address must be a pointer") }
    }

    /// A load, store or atomic of a value of type `accessed`.
    pub(super) fn access(&mut self, op: Op, accessed: Ty, args: &[Value]) -> Result<Value> {
        self.check_pointer(args[0])?;
        let (id, value_shape) = (self.importer.memory_shape(accessed, self.loc)?, self.shape_id(accessed)?);
        let ty = if op == Op::Store { Type::VOID } else { self.importer.memory.shapes[id].ty };
        Ok(match (op, args) {
            (Op::Load, _) => {
                let loaded = self.raw(op, ty, args, Raw::Typed(id));
                self.reshaped(loaded, id, value_shape)
            }
            (Op::Store, &[pointer, value]) => {
                let stored = self.reshaped(value, value_shape, id);
                self.raw(op, ty, &[pointer, stored], Raw::Typed(id))
            }
            _ => self.raw(op, ty, args, Raw::Typed(id)),
        })
    }

    /// The same bits, in another number or vector of numbers.
    pub(super) fn reshaped(&mut self, value: Value, from: ShapeId, to: ShapeId) -> Value {
        if from == to {
            return value;
        }
        let (from, &Shape { ty, bits, .. }) =
            (self.importer.memory.shapes[from].bits, &self.importer.memory.shapes[to]);
        let mut b = self.builder();
        let scalar = if b.cx.types.part_count(ty).is_some() { b.cx.types.part(ty, 0) } else { ty };
        let lanes = b.parts(value);
        let lanes = regroup(&mut b, &lanes, from, scalar, bits);
        if scalar == ty { lanes[0] } else { b.construct(ty, &lanes) }
    }

    pub(super) fn atomic(&mut self, name: &str, accessed: Ty, pointer: Value, mut value: Value) -> Result<Value> {
        let (ty, mut b) = (self.type_of(value), self.builder());
        let op = match AtomicOp::from_name(name) {
            None if name == "sub" && b.cx.types.bits(ty) > 0 && !b.cx.types.is_float(ty) => {
                let zero = b.cx.zero(ty);
                value = b.binary(BinaryOp::Sub, zero, value);
                AtomicOp::Add
            }
            Some(op) => op,
            None => return error(self.loc, format!("the atomic operation `{name}` is not supported")),
        };
        if (op, ty) != (AtomicOp::Exchange, Type::F32) {
            return self.access(Op::Atomic(op), accessed, &[pointer, value]);
        }
        let bits = b.cast(hlslc_ir::CastOp::Bitcast, value, Type::I32);
        let old = self.access(Op::Atomic(op), accessed, &[pointer, bits])?;
        self.func[old].ty = Type::I32;
        Ok(self.builder().cast(hlslc_ir::CastOp::Bitcast, old, ty))
    }

    pub(super) fn compare_exchange(&mut self, inst: &'a Inst<'a>) -> Result<Local> {
        let args = self.values(&inst.operands)?;
        let (old, expected) = (self.access(Op::CompareExchange, inst.operands[1].ty, &args)?, args[1]);
        Ok(if self.importer.is_own {
            Local::Exchange { old, expected }
        } else {
            Local::Value(self.exchange_result(old, expected))
        })
    }

    fn typed_address(&mut self, inst: &Inst, args: &[Value]) -> Result<Value> {
        let (mut pointer, mut container) = (args[0], self.shape(inst.ty)?.ty);
        if args.get(1).is_some_and(|&count| !self.importer.module.cx.is_zero(count)) {
            return error(inst.loc, "in text that has `!hlslc.target`, the first index of an address must be 0");
        }
        for &index in args.iter().skip(2) {
            pointer = self.checked(Op::Element(container), self.type_of(pointer), &[pointer, index])?;
            let cx = &self.importer.module.cx;
            container = cx.types.part(container, cx.as_u32(index).unwrap_or(0));
        }
        Ok(pointer)
    }

    fn byte_address(&mut self, inst: &Inst, args: &[Value]) -> Result<Value> {
        self.check_pointer(args[0])?;
        let (ast, mut pointer, mut ty, mut bytes) = (self.importer.ast, args[0], inst.ty, 0u32);
        for (position, (&index, operand)) in args.iter().zip(&inst.operands).enumerate().skip(1) {
            let index = self.index(index, operand.ty)?;
            let constant = self.importer.module.cx.as_u32(index);
            let bound = match *ast.definition(ty) {
                _ if position == 1 => 0,
                TyData::Array(element, count) | TyData::Vector(element, count) => {
                    ty = element;
                    count
                }
                TyData::Struct { ref members, .. }
                    if let Some(member) = constant.filter(|&n| (n as usize) < members.len()) =>
                {
                    bytes = bytes.wrapping_add(self.shape(ty)?.member_offsets[member as usize]);
                    ty = members[member as usize];
                    continue;
                }
                _ => return error(operand.loc, "the type has no part with this index"),
            };
            let stride = self.shape(ty)?.size;
            match constant {
                Some(count) => bytes = bytes.wrapping_add(count.wrapping_mul(stride)),
                None => pointer = byte_offset(&mut self.builder(), pointer, index, stride, bound),
            }
        }
        Ok(self.offset(pointer, bytes))
    }

    fn offset(&mut self, pointer: Value, bytes: u32) -> Value {
        let mut b = self.builder();
        let count = b.cx.u32(bytes);
        if bytes == 0 { pointer } else { byte_offset(&mut b, pointer, count, 1, 0) }
    }

    pub(super) fn resource_pointer(&mut self, intrinsic: Intrinsic, args: &[Value]) -> Result<Value> {
        let pointer = self.importer.module.cx.types.pointer(AddressSpace::Resource);
        self.checked(Op::Intrinsic(intrinsic), pointer, args)
    }

    fn base_pointer(&mut self, handle: Value) -> Value {
        let mut b = self.builder();
        let pointer = b.cx.types.pointer(AddressSpace::Resource);
        b.append(Op::Intrinsic(Intrinsic::BasePointer), pointer, &[handle])
    }

    /// `getpointer` on a constant buffer: DirectX counts bytes, and SPIR-V members.
    pub(super) fn constant_buffer_pointer(&mut self, handle: Value, index: Value) -> Result<Value> {
        let base = self.base_pointer(handle);
        if !self.importer.module.cx.target.is_spirv() {
            return Ok(byte_offset(&mut self.builder(), base, index, 1, 0));
        }
        let memory = &self.importer.memory;
        let contents = self.importer.declared_contents.get(&self.type_of(handle)).map(|&id| &memory.shapes[id]);
        match (contents, self.importer.module.cx.as_u32(index)) {
            (Some(&Shape { parts: Parts::Sequence { stride, .. }, .. }), _) => {
                Ok(byte_offset(&mut self.builder(), base, index, stride, 0))
            }
            (Some(shape), Some(member)) if let Some(&bytes) = shape.member_offsets.get(member as usize) => {
                Ok(self.offset(base, bytes))
            }
            _ => error(self.loc, "the index must be that of a member of the buffer"),
        }
    }

    pub(super) fn buffer_member(&mut self, global: GlobalId, offset: u32) -> Value {
        let (shape, cx) = (self.importer.memory.globals[&global], &mut self.importer.module.cx);
        let (ty, address) = (cx.globals[global].field.ty, cx.global_address(global));
        let handle = self.raw(Op::Load, ty, &[address], Raw::Typed(shape));
        let base = self.base_pointer(handle);
        self.offset(base, offset)
    }

    pub(super) fn push_constants(&mut self, resource: ResourceId) -> Value {
        let mut b = self.builder();
        let (ty, first) = (b.cx.resources[resource].ty, b.cx.u32(0));
        let handle = b.append(Op::Handle(resource), ty, &[first]);
        self.base_pointer(handle)
    }
}
