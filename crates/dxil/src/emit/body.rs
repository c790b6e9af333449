//! A function's instructions. Pointers get their element types back here.

use cranelift_entity::SecondaryMap;
use hlslc_bitcode as bc;
use hlslc_ir::{
    AtomicOp, BinaryOp, Block, CastOp, ExternalId, Function, Hint, Inst, InstFlags, Op, Predicate, Terminator, Type,
    TypeData, Value,
};
use smallvec::SmallVec;

use super::Emitter;
use crate::FlowControl;
use crate::ops::{Attribute, as_dx_op};
use crate::program::{Code, symbol_name};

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
    let mut builder = Builder { e: emitter, func, ty, body, blocks, values, phis, spills };
    for &block in &code.blocks {
        builder.body.begin_block(builder.blocks[block]);
        if block == Function::ENTRY {
            builder.allocate(code);
        }
        for &value in &func[block].insts {
            builder.body.set_location(builder.e.location(code.id, func[value].loc, func[value].inlined_at));
            builder.values[value.index()] = builder.instruction(block, value);
        }
        builder.body.set_location(builder.e.location(code.id, func[block].loc, func[block].inlined_at));
        builder.terminator(block);
    }
    for (phi, value) in std::mem::take(&mut builder.phis) {
        for (edge, &incoming) in func[value].args.iter().enumerate() {
            builder.body.operands_mut(phi)[2 * edge] = builder.value(incoming);
        }
    }
    emitter.module[id].body = Some(builder.body);
}

struct Builder<'a, 'b> {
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

impl Builder<'_, '_> {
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

    fn alloca(&mut self, ty: Type) -> bc::Value {
        let (pointer, one) = (self.e.pointer_to(ty, 0), self.e.module.i32(1));
        self.body.push(bc::Op::Alloca { align: self.e.alignment(ty) }, pointer, &[one]).into()
    }

    /// All variables come first.
    fn allocate(&mut self, code: &Code) {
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

    fn address(&mut self, pointer: Value) -> Option<bc::Value> {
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

    fn argument(&mut self, arg: Value) -> bc::Value {
        let is_pointer = self.e.cx.types.is_pointer(self.func.type_of(self.e.cx, arg));
        is_pointer.then(|| self.pointer(arg)).flatten().unwrap_or_else(|| self.defined(arg))
    }

    fn access(&mut self, inst: &Inst) -> Option<bc::Value> {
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
    fn spill(&mut self, matrix: Type, row: bc::Value) -> Option<[bc::Value; 2]> {
        let (spill, zero) = (self.spills.iter().find(|spill| spill.0 == matrix)?.1, self.e.module.i32(0));
        let ty = self.e.pointer_to(self.e.cx.types.part(matrix, 0), 0);
        Some([spill, self.body.push(bc::Op::Gep { inbounds: true }, ty, &[spill, zero, zero, row]).into()])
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

    fn call_external(&mut self, external: ExternalId, inst: &Inst) -> bc::Value {
        let cx = self.e.cx;
        let op = as_dx_op(cx, inst).map(|(op, _)| op);
        let operand =
            |&arg: &Value| if op.is_some() && cx.is_undef(arg) { self.value(arg) } else { self.argument(arg) };
        let operands: Operands = inst.args.iter().map(operand).collect();
        let result = match cx.types.is_pointer(inst.ty).then(|| self.e.program.declarations.pointee(external)).flatten()
        {
            Some(pointee) if op == Some(crate::ops::DxOp::GetNodeRecordPtr) => {
                self.e.pointer_to(pointee, super::RECORD)
            }
            Some(pointee) => self.e.pointer_to(pointee, 0),
            None => self.e.ty(inst.ty),
        };
        let callee = self.e.externals[external].unwrap_or_else(|| {
            let params: Vec<_> = operands.iter().map(|&operand| self.type_of(operand)).collect();
            let ty = self.e.module.function_type(result, &params);
            let attributes = self.e.module.function_attributes(op.map_or(&[], |op| attributes(op.row().attribute)));
            self.e.module.add_function(&symbol_name(&cx.externals[external].name), ty, attributes)
        });
        self.e.externals[external] = Some(callee);
        let call = self.body.call(result, callee, &operands);
        if op.is_some() && self.is_precise(inst) && is_float_work(cx, self.func, inst) {
            self.mark(call, "dx.precise");
        }
        call.into()
    }

    fn mark(&mut self, inst: bc::InstId, kind: &str) {
        let (kind, node) = (self.e.module.md_kind(kind), self.e.module.md_i32s(&[1]));
        self.body.attach(inst, kind, node);
    }

    fn terminator(&mut self, block: Block) {
        let data = &self.func[block];
        let mut operands: Operands =
            data.terminator.operand().map(|operand| self.defined(operand)).into_iter().collect();
        let op = match &data.terminator {
            Terminator::Jump(_) | Terminator::Branch(..) => {
                operands.extend(data.terminator.successors().iter().map(|&target| self.blocks[target].into()));
                bc::Op::Br
            }
            Terminator::Switch { cases, targets, .. } => {
                let ty = self.type_of(operands[0]);
                operands.push(self.blocks[targets[0]].into());
                for (&case, &target) in cases.iter().zip(&targets[1..]) {
                    operands.extend([self.e.module.scalar(ty, case), self.blocks[target].into()]);
                }
                bc::Op::Switch
            }
            Terminator::Return(_) => bc::Op::Ret,
            Terminator::Unreachable if self.ends_shader(block) => bc::Op::Unreachable,
            // DXIL allows no other `unreachable`.
            Terminator::Unreachable => {
                let result = self.e.ty(self.func.result);
                operands.extend((result != bc::TypeId::VOID).then(|| self.e.module.zero(result)));
                bc::Op::Ret
            }
        };
        let terminator = self.body.push(op, bc::TypeId::VOID, &operands);
        self.attach_hints(block, terminator);
    }

    fn ends_shader(&self, block: Block) -> bool {
        let last = self.func[block].insts.last().and_then(|&last| as_dx_op(self.e.cx, &self.func[last]));
        last.is_some_and(|(op, _)| op.row().attribute == Attribute::NoReturn)
    }

    fn attach_hints(&mut self, block: Block, terminator: bc::InstId) {
        const HINTS: &str = "dx.controlflow.hints";
        let (data, m) = (&self.func[block], &mut self.e.module);
        let hint = match (data.branch_hint, self.e.program.options.flow_control) {
            _ if data.terminator.successors().len() < 2 => None,
            (Some(Hint::Branch), _) | (None, Some(FlowControl::Prefer)) => Some(1),
            (Some(Hint::Flatten), _) | (None, Some(FlowControl::Avoid)) => Some(2),
            _ => None,
        };
        if let Some(hint) = hint {
            let operands = [m.md_string(HINTS), m.md_i32(hint)];
            self.body.attach(terminator, m.md_kind(HINTS), m.md_self_referring(&operands));
        }
        let closes_kept_loop = |&header: &Block| {
            self.blocks[header] <= self.blocks[block] && matches!(self.func[header].loop_hint, Some((Hint::Loop, _)))
        };
        if data.terminator.successors().iter().any(closes_kept_loop) {
            let name = m.md_string("llvm.loop.unroll.disable");
            let request = m.md_node([name]);
            self.body.attach(terminator, m.md_kind("llvm.loop"), m.md_self_referring(&[request]));
        }
    }
}

/// Whether a call gives or stores a float of full precision. The validator refuses `precise` at minimum precision.
fn is_float_work(cx: &hlslc_ir::Context, func: &Function, inst: &Inst) -> bool {
    let ty = if inst.ty == Type::VOID { inst.args.get(4).map_or(inst.ty, |&it| func.type_of(cx, it)) } else { inst.ty };
    cx.types.is_float(ty) && (ty != Type::F16 || cx.target.native_16bit)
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

fn attributes(attribute: Attribute) -> &'static [bc::AttributeKind] {
    use bc::AttributeKind::*;
    match attribute {
        Attribute::None => &[NoUnwind],
        Attribute::ReadNone => &[NoUnwind, ReadNone],
        Attribute::ReadOnly => &[NoUnwind, ReadOnly],
        Attribute::NoDuplicate => &[NoDuplicate, NoUnwind],
        Attribute::NoReturn => &[NoReturn, NoUnwind],
        Attribute::ArgumentMemory => &[ArgMemOnly, NoUnwind],
    }
}

/// Maps one enum to another: the variants that share a name, then the others.
macro_rules! translate {
    ($function:ident: $from:ident -> $to:ty, [$($same:ident)*] $(, $old:ident => $new:ident)*) => {
        fn $function(op: $from) -> $to {
            match op {
                $($from::$same => <$to>::$same,)*
                $($from::$old => <$to>::$new,)*
            }
        }
    };
}

translate!(binary_op: BinaryOp -> bc::BinaryOp,
    [Add Sub Mul UDiv SDiv URem SRem Shl LShr AShr And Or Xor FAdd FSub FMul FDiv FRem]);
translate!(cast_op: CastOp -> bc::CastOp, [Trunc ZExt SExt FpTrunc FpExt FpToUi FpToSi UiToFp SiToFp Bitcast]);
translate!(atomic_op: AtomicOp -> bc::RmwOp, [Add And Or Xor UMin UMax], SMin => Min, SMax => Max, Exchange => Xchg);
translate!(compare_op: Predicate -> bc::Predicate,
    [Eq Ne Ult Ule Ugt Uge Slt Sle Sgt Sge FUeq FUne FUlt FUle FUgt FUge],
    Oeq => FOeq, One => FOne, Olt => FOlt, Ole => FOle, Ogt => FOgt, Oge => FOge, Ord => FOrd, Uno => FUno);
