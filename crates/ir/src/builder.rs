//! Appends instructions to a block.

use hlslc_source::Loc;

use crate::{
    Args, BinaryOp, Block, CastOp, Context, Function, InlineSiteId, Inst, InstFlags, Intrinsic, Op, Predicate,
    Terminator, Type, Value,
};

/// Everything but [`Builder::append`] folds what it can, exactly: fast math waits until `precise` is known.
pub struct Builder<'a> {
    pub cx: &'a mut Context,
    pub func: &'a mut Function,
    pub block: Block,
    /// Given to each new instruction, like the next two.
    pub loc: Loc,
    pub inlined_at: InlineSiteId,
    pub flags: InstFlags,
}

impl<'a> Builder<'a> {
    pub fn new(cx: &'a mut Context, func: &'a mut Function, block: Block) -> Self {
        Builder { cx, func, block, loc: Loc::NONE, inlined_at: InlineSiteId::NONE, flags: InstFlags::empty() }
    }

    /// Offers each instruction, with its operands resolved, to `visit`, in reverse postorder. What `visit` builds goes
    /// before it. Giving a value replaces the instruction; any value will do for one without a result. `visit`
    /// replaces nothing itself.
    pub fn rewrite(cx: &mut Context, func: &mut Function, mut visit: impl FnMut(&mut Builder, Value) -> Option<Value>) {
        let mut builder = Builder::new(cx, func, Function::ENTRY);
        let (mut old, mut replaced_any) = (Vec::new(), false);
        let (first_new, mut unvisited) = (builder.func.insts.len(), builder.func.placed_count());
        for block in builder.func.reverse_postorder() {
            builder.block = block;
            unvisited = unvisited.wrapping_sub(builder.func[block].insts.len());
            old.append(&mut builder.func[block].insts);
            for value in old.drain(..) {
                if replaced_any {
                    builder.func.resolve_operands(value);
                }
                builder.imitate(value);
                match visit(&mut builder, value) {
                    Some(new) if new != value => {
                        builder.func.replace(value, new);
                        replaced_any = true;
                    }
                    _ => builder.func[block].insts.push(value),
                }
            }
        }
        if replaced_any && unvisited == 0 {
            (first_new..func.insts.len()).for_each(|index| func.resolve_operands(Value::from_inst(index)));
            func.resolve_phis_and_terminators();
        } else if replaced_any {
            func.resolve_aliases();
        }
    }

    /// Gives what is built next the origin and the precision of `value`.
    #[inline]
    pub fn imitate(&mut self, value: Value) {
        let inst = &self.func[value];
        (self.loc, self.inlined_at, self.flags) = (inst.loc, inst.inlined_at, inst.flags & InstFlags::PRECISE);
    }

    #[inline]
    pub fn type_of(&self, value: Value) -> Type {
        self.func.type_of(self.cx, value)
    }

    /// Appends the instruction as it is.
    #[inline]
    pub fn append(&mut self, op: Op, ty: Type, args: &[Value]) -> Value {
        let value = self.unplaced(op, ty, args);
        self.func[self.block].insts.push(value);
        value
    }

    #[inline]
    fn unplaced(&mut self, op: Op, ty: Type, args: &[Value]) -> Value {
        let args = copy_args(args);
        self.func.add_inst(Inst { op, ty, flags: self.flags, args, loc: self.loc, inlined_at: self.inlined_at })
    }

    #[inline]
    pub fn emit(&mut self, op: Op, ty: Type, args: &[Value]) -> Value {
        crate::fold::fold(self, op, ty, args).unwrap_or_else(|| self.append(op, ty, args))
    }

    pub fn terminate(&mut self, terminator: Terminator) {
        self.func.terminate(self.block, terminator);
        (self.func[self.block].loc, self.func[self.block].inlined_at) = (self.loc, self.inlined_at);
    }

    /// Adds a phi to the current block, wherever the builder is in it.
    pub fn phi(&mut self, ty: Type, incoming: &[Value]) -> Value {
        let (value, position) = (self.unplaced(Op::Phi, ty, incoming), self.func.phis(self.block).len());
        self.func[self.block].insts.insert(position, value);
        value
    }

    /// Adds a local variable to the entry block.
    pub fn alloca(&mut self, ty: Type) -> Value {
        let value = self.unplaced(Op::Alloca(ty), Type::PTR, &[]);
        self.func[Function::ENTRY].insts.push(value);
        value
    }

    pub fn binary(&mut self, op: BinaryOp, a: Value, b: Value) -> Value {
        self.emit(Op::Binary(op), self.type_of(a), &[a, b])
    }

    /// `value op bits`, in each lane.
    pub fn with_int(&mut self, op: BinaryOp, value: Value, bits: u64) -> Value {
        let constant = self.cx.int(self.type_of(value), bits);
        self.binary(op, value, constant)
    }

    /// `value op number`, in each lane.
    pub fn with_float(&mut self, op: BinaryOp, value: Value, number: f64) -> Value {
        let constant = self.cx.float(self.type_of(value), number);
        self.binary(op, value, constant)
    }

    pub fn not(&mut self, value: Value) -> Value {
        self.with_int(BinaryOp::Xor, value, u64::MAX)
    }

    pub fn compare(&mut self, predicate: Predicate, a: Value, b: Value) -> Value {
        let ty = self.cx.types.with_scalar(self.type_of(a), Type::BOOL);
        self.emit(Op::Compare(predicate), ty, &[a, b])
    }

    /// Compares each lane with the number that has these bits.
    pub fn compare_with(&mut self, predicate: Predicate, value: Value, bits: u64) -> Value {
        let constant = self.cx.int(self.type_of(value), bits);
        self.compare(predicate, value, constant)
    }

    /// `scalar` is the type of the result's lanes.
    pub fn cast(&mut self, op: CastOp, value: Value, scalar: Type) -> Value {
        let from = self.type_of(value);
        let to = self.cx.types.with_scalar(from, scalar);
        if from == to { value } else { self.emit(Op::Cast(op), to, &[value]) }
    }

    /// Integers to the width of `scalar`: by `extension` if that is greater.
    pub fn resize_int(&mut self, value: Value, scalar: Type, extension: CastOp) -> Value {
        let is_wider = self.cx.types.bits(scalar) > self.cx.types.bits(self.type_of(value));
        self.cast(if is_wider { extension } else { CastOp::Trunc }, value, scalar)
    }

    pub fn select(&mut self, condition: Value, a: Value, b: Value) -> Value {
        self.emit(Op::Select, self.type_of(a), &[condition, a, b])
    }

    pub fn construct(&mut self, ty: Type, parts: &[Value]) -> Value {
        self.emit(Op::Construct, ty, parts)
    }

    /// The scalar itself for one lane.
    pub fn vector(&mut self, lanes: &[Value]) -> Value {
        if let [scalar] = *lanes {
            return scalar;
        }
        let ty = self.cx.types.vector(self.type_of(lanes[0]), lanes.len() as u32);
        self.construct(ty, lanes)
    }

    pub fn splat(&mut self, scalar: Value, lanes: u32) -> Value {
        self.vector(&Args::from_elem(scalar, lanes as usize))
    }

    pub fn extract(&mut self, composite: Value, index: u32) -> Value {
        let index = self.cx.u32(index);
        self.extract_dynamic(composite, index)
    }

    pub fn extract_dynamic(&mut self, composite: Value, index: Value) -> Value {
        let ty = self.cx.types.part(self.type_of(composite), self.cx.as_u32(index).unwrap_or(0));
        self.emit(Op::Extract, ty, &[composite, index])
    }

    /// Every lane, row, element or field; a scalar itself.
    pub fn parts(&mut self, value: Value) -> Args {
        match self.cx.types.part_count(self.type_of(value)) {
            Some(count) => (0..count).map(|index| self.extract(value, index)).collect(),
            None => Args::from_slice(&[value]),
        }
    }

    pub fn element(&mut self, container: Type, pointer: Value, index: Value) -> Value {
        self.emit(Op::Element(container), self.type_of(pointer), &[pointer, index])
    }

    pub fn load(&mut self, ty: Type, pointer: Value) -> Value {
        self.emit(Op::Load, ty, &[pointer])
    }

    pub fn store(&mut self, pointer: Value, value: Value) -> Value {
        self.append(Op::Store, Type::VOID, &[pointer, value])
    }

    pub fn intrinsic(&mut self, intrinsic: Intrinsic, ty: Type, args: &[Value]) -> Value {
        self.emit(Op::Intrinsic(intrinsic), ty, args)
    }

    /// An intrinsic whose result has the type of its first operand.
    pub fn math(&mut self, intrinsic: Intrinsic, args: &[Value]) -> Value {
        self.intrinsic(intrinsic, self.type_of(args[0]), args)
    }
}

/// `Args::from_slice`, without the call of `memcpy` that costs more than all else about a small instruction.
#[inline(always)]
pub fn copy_args(args: &[Value]) -> Args {
    match *args {
        [first, ..] if args.len() <= 4 => {
            Args::from_buf_and_len(std::array::from_fn(|index| *args.get(index).unwrap_or(&first)), args.len())
        }
        _ => Args::from_slice(args),
    }
}
