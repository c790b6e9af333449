//! A function's instructions, each of which has one counterpart in the bitcode.

mod calls;
mod memory;
mod opcodes;
mod terminators;

use cranelift_entity::SecondaryMap;
use hlslc_bitcode as bc;
use hlslc_ir::{Block, CastOp, Function, Inst, InstFlags, Op, Type, TypeData, Value};
use smallvec::SmallVec;

use self::opcodes::{binary_op, cast_op, compare_op};
use super::Emitter;
use crate::program::Code;

type Operands = SmallVec<[bc::Value; 20]>;

pub fn define(emitter: &mut Emitter, code: &Code) {
    let func = &emitter.program.module.functions[code.id];
    let Some(id) = emitter.functions[code.id] else { return };
    emitter.begin_scope(code.id);
    let mut body = bc::Body::with_capacity(code.blocks.iter().map(|&block| func[block].insts.len() + 1).sum());
    let (mut blocks, mut values) = (SecondaryMap::with_default(bc::BlockId(0)), vec![None; func.insts.len()]);
    code.blocks.iter().for_each(|&block| blocks[block] = body.new_block());
    (0..func.params.len()).for_each(|index| values[index] = Some(bc::Value::Arg(index as u32)));
    let (ty, phis, spills) = (emitter.module[id].ty, Vec::new(), Vec::new());
    let mut writer = Writer { e: emitter, func, ty, body, blocks, values, phis, spills };
    for &block in &code.blocks {
        writer.body.begin_block(writer.blocks[block]);
        if block == Function::ENTRY {
            writer.allocate(code);
        }
        for &value in &func[block].insts {
            writer.body.set_location(writer.e.location(code.id, func[value].loc, func[value].inlined_at));
            writer.values[value.index()] = writer.instruction(block, value);
        }
        writer.body.set_location(writer.e.location(code.id, func[block].loc, func[block].inlined_at));
        writer.terminator(block);
    }
    for (phi, value) in std::mem::take(&mut writer.phis) {
        for (edge, &incoming) in func[value].args.iter().enumerate() {
            writer.body.operands_mut(phi)[2 * edge] = writer.value(incoming);
        }
    }
    emitter.module[id].body = Some(writer.body);
}

struct Writer<'a, 'b> {
    e: &'a mut Emitter<'b>,
    func: &'b Function,
    /// The function's type.
    ty: bc::TypeId,
    body: bc::Body,
    blocks: SecondaryMap<Block, bc::BlockId>,
    values: Vec<Option<bc::Value>>,
    phis: Vec<(bc::InstId, Value)>,
    /// A matrix that is passed by value is a struct, which only memory can take apart. This is that memory, by type.
    spills: Vec<(Type, bc::Value)>,
}

impl Writer<'_, '_> {
    fn value(&mut self, value: Value) -> bc::Value {
        if value.is_const() {
            return self.e.constant(value);
        }
        // Only an instruction that has been reported is missing.
        self.values[value.index()].unwrap_or_else(|| {
            let ty = self.e.ty(self.func[value].ty);
            self.e.module.undef(ty)
        })
    }

    /// An operand where the validator allows no `undef`.
    fn defined(&mut self, value: Value) -> bc::Value {
        if !self.e.cx.is_undef(value) {
            return self.value(value);
        }
        let ty = self.e.ty(self.func.type_of(self.e.cx, value));
        self.e.module.zero(ty)
    }

    fn type_of(&self, value: bc::Value) -> bc::TypeId {
        self.e.module.type_of(value, self.ty, &self.body)
    }

    fn push(&mut self, op: bc::Op, ty: Type, operands: &[bc::Value]) -> bc::Value {
        let ty = self.e.ty(ty);
        self.body.push(op, ty, operands).into()
    }

    fn plain(&mut self, op: bc::Op, inst: &Inst) -> bc::Value {
        let operands: SmallVec<[_; 3]> = inst.args.iter().map(|&arg| self.defined(arg)).collect();
        self.push(op, inst.ty, &operands)
    }

    fn is_precise(&self, inst: &Inst) -> bool {
        inst.flags.contains(InstFlags::PRECISE) || self.e.cx.target.ieee_strict
    }

    fn math_flags(&self, inst: &Inst) -> bc::Flags {
        let is_float = self.e.cx.types.is_float(self.func.type_of(self.e.cx, inst.args[0]));
        if is_float && !self.is_precise(inst) { bc::Flags::FAST } else { bc::Flags::NONE }
    }

    fn instruction(&mut self, block: Block, value: Value) -> Option<bc::Value> {
        let inst = &self.func[value];
        Some(match inst.op {
            Op::Binary(op) => self.plain(bc::Op::Binary(binary_op(op), self.math_flags(inst)), inst),
            Op::Compare(predicate) => self.plain(bc::Op::Compare(compare_op(predicate), self.math_flags(inst)), inst),
            Op::Cast(op) => self.cast(op, inst),
            Op::Select if !self.e.cx.types.is_pointer(inst.ty) => self.plain(bc::Op::Select, inst),
            Op::FNeg => {
                let ty = self.e.ty(inst.ty);
                let operands =
                    [self.e.module.scalar(ty, 1 << (self.e.cx.types.bits(inst.ty) - 1)), self.defined(inst.args[0])];
                self.push(bc::Op::Binary(bc::BinaryOp::FSub, self.math_flags(inst)), inst.ty, &operands)
            }
            Op::Phi if !self.e.cx.types.is_pointer(inst.ty) => {
                let edges = self.func[block].predecessors.iter().flat_map(|&from| [self.blocks[from].into(); 2]);
                let (edges, ty): (Operands, _) = (edges.collect(), self.e.ty(inst.ty));
                let phi = self.body.push(bc::Op::Phi, ty, &edges);
                self.phis.push((phi, value));
                phi.into()
            }
            Op::Alloca(_) => return self.values[value.index()],
            // One instruction takes a whole path. What needs a shorter one asks for it.
            Op::Element(container) => {
                let part = self.e.cx.types.part(container, self.e.cx.as_u32(inst.args[1]).unwrap_or(0));
                return self.e.cx.types.part_count(part).is_none().then(|| self.address(value)).flatten();
            }
            Op::Load | Op::Store | Op::Atomic(_) | Op::CompareExchange => self.access(inst)?,
            Op::Extract => self.extract(inst)?,
            Op::Construct if !self.e.cx.types.is_aggregate(inst.ty) => self.construct(inst)?,
            Op::External(external) => self.call_external(external, inst),
            Op::Call(callee) => {
                let operands: Operands = inst.args.iter().map(|&arg| self.argument(arg)).collect();
                let ty = self.e.ty(inst.ty);
                self.body.call(ty, self.e.functions[callee]?, &operands).into()
            }
            Op::Intrinsic(intrinsic) => {
                return self.unsupported(inst, &format!("`{}`", intrinsic.name().replace('*', "llvm.dx")));
            }
            Op::Phi | Op::Select => return self.unsupported(inst, "choosing between pointers"),
            _ => return self.unsupported(inst, "this operation"),
        })
    }

    fn unsupported(&mut self, inst: &Inst, what: &str) -> Option<bc::Value> {
        self.e.diagnostics.error(inst.loc, format!("{what} is not supported in DXIL"));
        None
    }

    fn cast(&mut self, op: CastOp, inst: &Inst) -> bc::Value {
        let cx = self.e.cx;
        if op == CastOp::Bitcast && cx.types.bits(inst.ty) == 16 && !cx.target.native_16bit {
            self.e.diagnostics.error(inst.loc, "a minimum-precision value has no fixed bits to reinterpret");
        }
        self.plain(bc::Op::Cast(cast_op(op)), inst)
    }

    fn extract(&mut self, inst: &Inst) -> Option<bc::Value> {
        let whole = self.func.type_of(self.e.cx, inst.args[0]);
        match self.e.cx.types[whole] {
            TypeData::Struct(_) => Some(self.plain(bc::Op::ExtractValue, inst)),
            TypeData::Vector(..) => Some(self.plain(bc::Op::ExtractElement, inst)),
            TypeData::Matrix { .. } => {
                let (matrix, row) = (self.value(inst.args[0]), self.value(inst.args[1]));
                let [spill, row] = self.spill(whole, row)?;
                self.push(bc::Op::Store { align: 4, volatile: false }, Type::VOID, &[spill, matrix]);
                Some(self.push(bc::Op::Load { align: 4, volatile: false }, inst.ty, &[row]))
            }
            _ => self.unsupported(inst, "an array as a value"),
        }
    }

    fn construct(&mut self, inst: &Inst) -> Option<bc::Value> {
        let (ty, is_vector) = (self.e.ty(inst.ty), self.e.cx.types.lanes(inst.ty) > 1);
        let mut whole = self.e.module.undef(ty);
        for (index, &part) in (0..).zip(&inst.args) {
            let (part, index) = (self.defined(part), self.e.module.i32(index));
            if is_vector {
                whole = self.push(bc::Op::InsertElement, inst.ty, &[whole, part, index]);
            } else {
                let [spill, row] = self.spill(inst.ty, index)?;
                self.push(bc::Op::Store { align: 4, volatile: false }, Type::VOID, &[row, part]);
                whole = spill;
            }
        }
        Some(if is_vector { whole } else { self.push(bc::Op::Load { align: 4, volatile: false }, inst.ty, &[whole]) })
    }

    fn mark(&mut self, inst: bc::InstId, kind: &str) {
        let (kind, node) = (self.e.module.md_kind(kind), self.e.module.md_i32s(&[1]));
        self.body.attach(inst, kind, node);
    }
}
