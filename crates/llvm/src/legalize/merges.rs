//! Pointers that meet in a phi or a select. Their offsets meet instead, and so do a resource's handles and indices.
//!
//! Where the roots differ, a number says which was chosen, and each access branches on it.

use cranelift_entity::EntityRef;
use hlslc_ir::{Args, BinaryOp, Block, Builder, Context, Function, Inst, Op, Terminator, Type, Value};
use indexmap::{IndexMap, IndexSet};
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::paths::{Place, sum};
use super::{Draft, byte_offset};
use crate::integers::gcd;
use crate::{Result, check_size};

/// One thing that a merged pointer may point into, and the constant part of the offset.
#[derive(Clone, PartialEq, Eq, Hash)]
enum Choice {
    Variable(Value, i64),
    /// The intrinsic that gives the pointer, its type, the types of its operands, and where its handle comes from.
    Resource(Op, Type, Vec<Type>, Option<Origin>, i64),
}

#[derive(Clone, PartialEq, Eq, Hash)]
enum Origin {
    Binding(Op),
    Global(Value),
}

fn origin(func: &Function, handle: Value) -> Option<Origin> {
    let inst = func.inst(handle)?;
    match (inst.op, &inst.args[..]) {
        (Op::Handle(_) | Op::HeapHandle(_), _) => Some(Origin::Binding(inst.op)),
        (Op::Load, &[global]) if global.is_const() => Some(Origin::Global(global)),
        _ => None,
    }
}

/// The pointer for each choice, and the number that picks one.
struct Split {
    selector: Value,
    pointers: Vec<Value>,
}

pub fn split_merged_pointers(
    cx: &mut Context,
    func: &mut Function,
    draft: &mut Draft,
    separates_resources: bool,
) -> Result<()> {
    let is_merge =
        |value: &Value| matches!(func[*value].op, Op::Phi | Op::Select) && cx.types.is_pointer(func[*value].ty);
    let in_block = |block: Block| func[block].insts.iter().copied().filter(is_merge).map(move |value| (value, block));
    let merges: IndexMap<Value, Block, FxBuildHasher> =
        func.reverse_postorder().into_iter().flat_map(in_block).collect();
    let mut splits = FxHashMap::default();
    for web in webs(cx, func, &merges) {
        split_web(&mut Builder::new(cx, func, Function::ENTRY), &web, separates_resources, &mut splits)?;
    }
    if !merges.is_empty() {
        func.resolve_aliases();
        branch_on_choices(cx, func, draft, &splits)?;
        func.blocks.values_mut().for_each(|block| block.insts.retain(|value| !splits.contains_key(value)));
        func.resolve_aliases();
    }
    Ok(())
}

fn incoming(inst: &Inst) -> &[Value] {
    &inst.args[usize::from(inst.op == Op::Select)..]
}

/// The merges that feed one another, in groups.
fn webs(cx: &Context, func: &Function, merges: &IndexMap<Value, Block, FxBuildHasher>) -> Vec<Vec<(Value, Block)>> {
    let mut leaders: Vec<usize> = (0..merges.len()).collect();
    fn leader(leaders: &mut [usize], mut index: usize) -> usize {
        while leaders[index] != index {
            leaders[index] = leaders[leaders[index]];
            index = leaders[index];
        }
        index
    }
    for (index, &merge) in merges.keys().enumerate() {
        for other in
            incoming(&func[merge]).iter().filter_map(|&arg| merges.get_index_of(&Place::of(cx, func, arg).root))
        {
            let (own, other) = (leader(&mut leaders, index), leader(&mut leaders, other));
            leaders[own] = other;
        }
    }
    let mut webs: IndexMap<usize, Vec<_>, FxBuildHasher> = IndexMap::default();
    for (index, (&merge, &block)) in merges.iter().enumerate() {
        webs.entry(leader(&mut leaders, index)).or_default().push((merge, block));
    }
    webs.into_values().collect()
}

/// A merge becomes one for each of these: the selector, the dynamic offset, then each resource's operands.
const SELECTOR: usize = 0;
const OFFSET: usize = 1;

fn split_web(
    b: &mut Builder,
    web: &[(Value, Block)],
    separates_resources: bool,
    splits: &mut FxHashMap<Value, Split>,
) -> Result<()> {
    let members: FxHashMap<Value, usize> = web.iter().map(|&(merge, _)| merge).zip(0..).collect();
    let places: Vec<Vec<Place>> = web
        .iter()
        .map(|&(merge, _)| incoming(&b.func[merge]).iter().map(|&arg| Place::of(b.cx, b.func, arg)).collect())
        .collect();
    let choice_of = |b: &Builder, place: &Place| match b.func.inst(place.root) {
        _ if members.contains_key(&place.root) || b.cx.is_undef(place.root) => None,
        Some(inst) if matches!(inst.op, Op::Intrinsic(_)) => {
            let origin = inst.args.first().filter(|_| separates_resources).and_then(|&handle| origin(b.func, handle));
            Some(Choice::Resource(
                inst.op,
                inst.ty,
                inst.args.iter().map(|&arg| b.type_of(arg)).collect(),
                origin,
                place.offset,
            ))
        }
        _ => Some(Choice::Variable(place.root, place.offset)),
    };
    let choices: IndexSet<Choice, FxBuildHasher> =
        places.iter().flatten().filter_map(|place| choice_of(b, place)).collect();
    let step = |place: &Place| if members.contains_key(&place.root) { place.offset } else { 0 };
    let scales = places
        .iter()
        .flatten()
        .flat_map(|place| place.terms.iter().map(|term| term.scale).chain([step(place).unsigned_abs() as u32]));
    let unit = scales.fold(0, gcd);

    let (mut types, mut first_operands) = (vec![Type::I32; 2], Vec::new());
    for choice in &choices {
        first_operands.push(types.len());
        if let Choice::Resource(_, _, operands, ..) = choice {
            types.extend(operands);
        }
    }
    let is_needed = |slot| (slot != SELECTOR || choices.len() > 1) && (slot != OFFSET || unit != 0);
    let mut slots: Vec<Vec<Value>> = Vec::new();
    for &(merge, _) in web {
        check_size(b.func, b.func[merge].loc)?;
        let new_merge = |(slot, &ty)| match is_needed(slot) {
            true => b.func.add_inst(Inst { ty, args: Args::new(), ..b.func[merge] }),
            false => b.cx.u32(0),
        };
        slots.push(types.iter().enumerate().map(new_merge).collect());
    }

    for (index, &(merge, block)) in web.iter().enumerate() {
        b.imitate(merge);
        let is_phi = b.func[merge].op == Op::Phi;
        let position = if is_phi {
            b.func.phis(block).len()
        } else {
            b.func[block].insts.iter().position(|&v| v == merge).unwrap_or(0)
        };
        let mut tail = b.func[block].insts.split_off(position);
        let mut operands = vec![Args::from_slice(&b.func[merge].args[..usize::from(!is_phi)]); types.len()];
        let mut latch_code = Vec::new();
        for (edge, place) in places[index].iter().enumerate() {
            b.block = if is_phi { b.func[block].predecessors[edge] } else { block };
            let mut values: Vec<Value> = match members.get(&place.root) {
                Some(&other) => slots[other].clone(),
                None => types
                    .iter()
                    .map(|&ty| if b.cx.types.as_handle(ty).is_some() { b.cx.undef(ty) } else { b.cx.zero(ty) })
                    .collect(),
            };
            if let Some(number) = choice_of(b, place).and_then(|choice| choices.get_index_of(&choice)) {
                values[SELECTOR] = b.cx.u32(number as u32);
                if matches!(choices[number], Choice::Resource(..)) {
                    let args = &b.func[place.root].args;
                    values[first_operands[number]..][..args.len()].copy_from_slice(args);
                }
            }
            if unit != 0 {
                let added = sum(b, step(place), &place.terms, unit);
                values[OFFSET] = if b.cx.is_zero(added) {
                    values[OFFSET]
                } else {
                    b.append(Op::Binary(BinaryOp::Add), Type::I32, &[values[OFFSET], added])
                };
            }
            if is_phi && b.block == block {
                latch_code.append(&mut b.func[block].insts.split_off(position));
            }
            operands.iter_mut().zip(values).for_each(|(operands, value)| operands.push(value));
        }
        b.block = block;
        // Backwards, so that an element's index comes before the handle, as it does in LLVM's output.
        for (&slot, operands) in slots[index].iter().zip(operands).rev().filter(|(slot, _)| !slot.is_const()) {
            b.func[slot].args = operands;
            b.func[block].insts.push(slot);
        }
        let pointer_for = |(choice, &first): (&Choice, &usize)| {
            let (root, bytes) = match *choice {
                Choice::Variable(root, bytes) => (root, bytes),
                Choice::Resource(op, ty, ref operands, _, bytes) => {
                    (b.append(op, ty, &slots[index][first..][..operands.len()]), bytes)
                }
            };
            let bytes = b.cx.u32(bytes as u32);
            let start = byte_offset(b, root, bytes, 1, 0);
            byte_offset(b, start, slots[index][OFFSET], unit, 0)
        };
        let pointers = choices.iter().zip(&first_operands).map(pointer_for).collect();
        splits.insert(merge, Split { selector: slots[index][SELECTOR], pointers });
        b.func[block].insts.append(&mut tail);
        b.func[block].insts.append(&mut latch_code);
    }
    Ok(())
}

/// Repeats each use of a merged pointer for each of its choices, under a switch if there are several.
fn branch_on_choices(
    cx: &mut Context,
    func: &mut Function,
    draft: &mut Draft,
    splits: &FxHashMap<Value, Split>,
) -> Result<()> {
    let mut b = Builder::new(cx, func, Function::ENTRY);
    let mut index = 0;
    while index < b.func.blocks.len() {
        let (block, mut position) = (Block::new(index), 0);
        index += 1;
        while let Some(&user) = b.func[block].insts.get(position) {
            let is_use = !matches!(b.func[user].op, Op::Offset(_)) && !splits.contains_key(&user);
            let merged =
                |(operand, &arg): (usize, &Value)| Some((operand, splits.get(&Place::of(b.cx, b.func, arg).root)?));
            let Some((operand, split)) = b.func[user].args.iter().enumerate().filter(|_| is_use).find_map(merged)
            else {
                position += 1;
                continue;
            };
            check_size(b.func, b.func[user].loc)?;
            b.imitate(user);
            let address = b.func[user].args[operand];
            if split.pointers.len() < 2 {
                b.block = block;
                let mut tail = b.func[block].insts.split_off(position);
                let root = split.pointers.first().copied().unwrap_or_else(|| b.cx.undef(Type::PTR));
                b.func[user].args[operand] = rebased(&mut b, address, root);
                b.func[block].insts.append(&mut tail);
                continue;
            }
            let after = b.func.split_block(block, position + 1);
            b.func[block].insts.pop();
            let (mut targets, mut results) = (Vec::new(), Args::new());
            for &root in &split.pointers {
                b.block = b.func.add_block();
                let mut copy = b.func[user].clone();
                copy.args[operand] = rebased(&mut b, address, root);
                let copy = b.append(copy.op, copy.ty, &copy.args);
                draft.raw.extend(draft.raw.get(&user).map(|&raw| (copy, raw)));
                b.terminate(Terminator::Jump(after));
                targets.push(b.block);
                results.push(copy);
            }
            b.block = block;
            b.terminate(Terminator::Switch {
                value: split.selector,
                cases: (1..targets.len() as u64).collect(),
                targets: targets.into(),
            });
            if b.func[user].ty != Type::VOID {
                draft.raw.remove(&user);
                (b.func[user].op, b.func[user].args) = (Op::Phi, results);
                b.func[after].insts.insert(0, user);
            }
        }
    }
    Ok(())
}

/// The offsets of `address`, from another root.
fn rebased(b: &mut Builder, mut address: Value, root: Value) -> Value {
    let mut steps = Vec::new();
    while let Some(inst) = b.func.inst(address).filter(|inst| matches!(inst.op, Op::Offset(_))) {
        steps.push((inst.op, inst.args[1]));
        address = inst.args[0];
    }
    steps.into_iter().rev().fold(root, |pointer, (op, index)| b.append(op, b.type_of(pointer), &[pointer, index]))
}
