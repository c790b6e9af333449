//! Variable indices into arrays of resources whose elements are variables of their own.

use cranelift_entity::EntityRef;
use hlslc_ir::{Args, Block, Builder, Context, Function, Op, Terminator, Type, TypeData, Value};

/// Past this many elements, or this many blocks in all, a variable index is left for the emitter to refuse.
const LONGEST_ARRAY: u32 = 256;
const MOST_BLOCKS: usize = 1 << 16;

/// Turns each instruction that uses such a resource into a switch, with a copy of it for every element.
pub fn branch_on_indices(cx: &mut Context, func: &mut Function) {
    let mut next = 0;
    while next < func.blocks.len().min(MOST_BLOCKS) {
        let block = Block::new(next);
        next += 1;
        let find = |(position, &user): (usize, &Value)| {
            let operands = func[user].args.iter().filter(|_| !is_reference(cx, func[user].ty));
            operands.enumerate().find_map(|(operand, &arg)| Some((position, operand, indexed_handle(cx, func, arg)?)))
        };
        if let Some((position, operand, (index, length))) = func[block].insts.iter().enumerate().find_map(find) {
            expand(&mut Builder::new(cx, func, block), position, operand, index, length);
        }
    }
}

fn is_reference(cx: &Context, ty: Type) -> bool {
    matches!(cx.types[ty], TypeData::Handle(_) | TypeData::Pointer(_))
}

/// The variable index of the resource that a handle or a pointer leads to, and the length of its array.
fn indexed_handle(cx: &Context, func: &Function, value: Value) -> Option<(Value, u32)> {
    let inst = func.inst(value).filter(|inst| is_reference(cx, inst.ty))?;
    let Op::Handle(resource) = inst.op else { return indexed_handle(cx, func, *inst.args.first()?) };
    let length = cx.types.flat_length(cx.resources[resource].ty);
    (cx.as_u32(inst.args[0]).is_none() && (1..=LONGEST_ARRAY).contains(&length)).then_some((inst.args[0], length))
}

fn expand(b: &mut Builder, position: usize, operand: usize, index: Value, length: u32) {
    let (block, user) = (b.block, b.func[b.block].insts[position]);
    let (inst, rest) = (b.func[user].clone(), b.func.split_block(block, position + 1));
    b.func[block].insts.pop();
    b.imitate(user);
    let targets: Vec<_> = (0..length).map(|_| b.func.add_block()).collect();
    b.terminate(Terminator::Switch {
        value: index,
        cases: (1..length.into()).collect(),
        targets: targets.as_slice().into(),
    });
    let mut results = Args::new();
    for (element, target) in (0..).zip(targets) {
        b.block = target;
        let mut args = inst.args.clone();
        args[operand] = for_element(b, args[operand], element);
        results.push(b.append(inst.op, inst.ty, &args));
        b.terminate(Terminator::Jump(rest));
    }
    if inst.ty != Type::VOID {
        (b.func[user].op, b.func[user].args) = (Op::Phi, results);
        b.func[rest].insts.insert(0, user);
    }
}

fn for_element(b: &mut Builder, reference: Value, element: u32) -> Value {
    let (op, ty, mut args) = (b.func[reference].op, b.func[reference].ty, b.func[reference].args.clone());
    args[0] = if matches!(op, Op::Handle(_)) { b.cx.u32(element) } else { for_element(b, args[0], element) };
    b.append(op, ty, &args)
}
