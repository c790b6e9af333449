//! Variables, addresses and accesses. Pointers get their element types back here.

use hlslc_bitcode as bc;
use hlslc_ir::{Function, Inst, InstFlags, Op, Type, TypeData, Value};
use smallvec::SmallVec;

use super::opcodes::atomic_op;
use super::{Operands, Writer};
use crate::program::Code;

impl Writer<'_, '_> {
    fn alloca(&mut self, ty: Type) -> bc::Value {
        let (pointer, one) = (self.e.pointer_to(ty, 0), self.e.module.i32(1));
        self.body.push(bc::Op::Alloca { align: self.e.alignment(ty) }, pointer, &[one]).into()
    }

    /// All variables come first.
    pub(super) fn allocate(&mut self, code: &Code) {
        let (func, cx) = (self.func, self.e.cx);
        for &value in &func[Function::ENTRY].insts {
            if let Op::Alloca(ty) = func[value].op {
                self.values[value.index()] = Some(self.alloca(ty));
            }
        }
        let values = (0..func.params.len()).map(Value::from_inst).chain(code.insts(func));
        for ty in values.take_while(|_| cx.target.stage == hlslc_ir::Stage::Library).map(|value| func[value].ty) {
            if matches!(cx.types[ty], TypeData::Matrix { .. }) && self.spills.iter().all(|spill| spill.0 != ty) {
                let spill = self.alloca(ty);
                self.spills.push((ty, spill));
            }
        }
    }

    pub(super) fn address(&mut self, pointer: Value) -> Option<bc::Value> {
        let address = self.func.address(pointer);
        let mut operands = Operands::from_slice(&[self.value(address.root), self.e.module.i32(0)]);
        if address.path.is_empty() {
            return Some(operands[0]);
        }
        address.path.iter().for_each(|step| operands.push(self.defined(step.index)));
        let Some(ty) = self.e.module.gep_type(self.type_of(operands[0]), &operands[1..]) else {
            return self.unsupported(&self.func[pointer], "reinterpreting memory");
        };
        // An index out of bounds must not make the whole shader undefined.
        let inbounds = address.path.iter().all(|step| step.index.is_const());
        if inbounds && address.root.is_const() {
            return Some(self.e.module.constant(ty, bc::ConstantKind::Gep { inbounds, operands: operands[..].into() }));
        }
        let gep = self.body.push(bc::Op::Gep { inbounds }, ty, &operands);
        if self.func[pointer].flags.contains(InstFlags::NON_UNIFORM) {
            self.mark(gep, "dx.nonuniform");
        }
        Some(gep.into())
    }

    fn pointer(&mut self, pointer: Value) -> Option<bc::Value> {
        let known = self.func.inst(pointer).and_then(|_| self.values[pointer.index()]);
        known.or_else(|| self.address(pointer))
    }

    pub(super) fn argument(&mut self, arg: Value) -> bc::Value {
        let is_pointer = self.e.cx.types.is_pointer(self.func.type_of(self.e.cx, arg));
        is_pointer.then(|| self.pointer(arg)).flatten().unwrap_or_else(|| self.defined(arg))
    }

    pub(super) fn access(&mut self, inst: &Inst) -> Option<bc::Value> {
        let ty = inst.args.get(1).map_or(inst.ty, |&stored| self.func.type_of(self.e.cx, stored));
        let (mut pointer, wanted, align) = (self.pointer(inst.args[0])?, self.e.ty(ty), self.e.alignment(ty));
        let (pointee, space) = self.e.module.pointee(self.type_of(pointer))?;
        if pointee != wanted {
            if bits(&self.e.module, pointee) != bits(&self.e.module, wanted) {
                return self.unsupported(inst, "reinterpreting memory as a type of another size");
            }
            let cast_type = self.e.module.pointer_type(wanted, space);
            pointer = self.body.push(bc::Op::Cast(bc::CastOp::Bitcast), cast_type, &[pointer]).into();
        }
        let mut operands: SmallVec<[_; 3]> = inst.args[1..].iter().map(|&arg| self.defined(arg)).collect();
        operands.insert(0, pointer);
        let ordering = if self.e.program.options.from_llvm { bc::Ordering::Monotonic } else { bc::Ordering::SeqCst };
        Some(match inst.op {
            Op::Load => self.push(bc::Op::Load { align, volatile: false }, ty, &operands),
            Op::Store => self.push(bc::Op::Store { align, volatile: false }, Type::VOID, &operands),
            Op::Atomic(op) => self.push(bc::Op::AtomicRmw(atomic_op(op), ordering), ty, &operands),
            _ => {
                let pair_type = self.e.module.literal_struct(&[wanted, bc::TypeId::I1]);
                let operands =
                    [self.body.push(bc::Op::CmpXchg(ordering), pair_type, &operands).into(), self.e.module.i32(0)];
                self.push(bc::Op::ExtractValue, ty, &operands)
            }
        })
    }

    /// The memory for a matrix, and the address of a row in it.
    pub(super) fn spill(&mut self, matrix: Type, row: bc::Value) -> Option<[bc::Value; 2]> {
        let (spill, zero) = (self.spills.iter().find(|spill| spill.0 == matrix)?.1, self.e.module.i32(0));
        let ty = self.e.pointer_to(self.e.cx.types.part(matrix, 0), 0);
        Some([spill, self.body.push(bc::Op::Gep { inbounds: true }, ty, &[spill, zero, zero, row]).into()])
    }
}

fn bits(module: &bc::Module, ty: bc::TypeId) -> Option<u32> {
    match module[ty] {
        bc::Type::Int(bits) => Some(bits),
        bc::Type::Half => Some(16),
        bc::Type::Float => Some(32),
        bc::Type::Double => Some(64),
        _ => None,
    }
}
