//! Random reducible graphs must keep their behaviour, and come out obeying SPIR-V's rules.

use cranelift_entity::EntityRef;
use fastrand::Rng;
use hlslc_ir::*;
use hlslc_source::{Diagnostics, Loc};

use super::{Merge, Structure, nest_all};

/// Forward edges, and then edges back to dominators, which keep a graph reducible.
fn random_edges(random: &mut Rng) -> Vec<Vec<Block>> {
    let (count, reach) = (3 + random.usize(..30), 2 + random.usize(..8));
    let mut func = Function::new("".into(), Loc::NONE, Type::VOID, Vec::new());
    let mut edges = vec![Vec::new(); count];
    (1..count).for_each(|_| _ = func.add_block());
    for (from, own) in edges[..count - 1].iter_mut().enumerate() {
        let fan_out = if from == 0 { 1 } else { [1, 1, 1, 2, 2, 2, 2, 2, 2, 2, 4, 5, 0][random.usize(..13)] };
        *own = (0..fan_out).map(|_| Block::new((from + 1 + random.usize(..reach)).min(count - 1))).collect();
        let targets = own.as_slice().into();
        func.terminate(Block::new(from), Terminator::Switch { value: Value::from_inst(0), cases: [].into(), targets });
    }
    let dominators = Dominators::new(&func);
    for &from in &dominators.order()[1..] {
        if random.usize(..5) == 0 {
            let above: Vec<_> = std::iter::successors(Some(from), |&block| dominators.parent(block)).collect();
            let own = &mut edges[from.index()];
            own.truncate(1 + random.usize(..4));
            own.insert(random.usize(..own.len() + 1), above[random.usize(..above.len() - 1)]);
        }
    }
    edges
}

/// Each block mixes some variables, stores one where it can be seen, and branches on another.
fn random_module(seed: u64) -> Module {
    let mut random = Rng::with_seed(seed);
    let edges = random_edges(&mut random);
    let mut module = Module::new(Target::new(TargetKind::Spirv, Stage::Compute, ShaderModel(0)));
    let mut func = Function::new("main".into(), Loc::NONE, Type::VOID, Vec::new());
    func.linkage = Linkage::External;
    (1..edges.len()).for_each(|_| _ = func.add_block());
    let seen = module.cx.globals.push(Global::new(Field::unnamed(Type::I32), Loc::NONE, AddressSpace::GroupShared));
    let mut b = Builder::new(&mut module.cx, &mut func, Function::ENTRY);
    let (seen, variables) = (b.cx.global_address(seen), [(); 4].map(|()| b.alloca(Type::I32)));
    for variable in variables {
        let input = b.load(Type::I32, seen);
        b.store(variable, input);
    }
    for (index, targets) in edges.into_iter().enumerate() {
        b.block = Block::new(index);
        let [x, y] = [(); 2].map(|()| b.load(Type::I32, variables[random.usize(..4)]));
        let [factor, shift, three, one] = [2654435761 + 2 * index as u32, 20, 3, 1].map(|number| b.cx.u32(number));
        let product = b.binary(BinaryOp::Mul, x, factor);
        let mixed = b.binary(BinaryOp::Add, product, y);
        b.store(variables[random.usize(..4)], mixed);
        b.store(seen, mixed);
        if random.usize(..12) == 0 {
            b.intrinsic(Intrinsic::GroupMemoryBarrier, Type::VOID, &[]);
        }
        let high = b.binary(BinaryOp::LShr, mixed, shift);
        let choice = b.binary(BinaryOp::And, high, three);
        let terminator = match targets[..] {
            [] => Terminator::Return(None),
            [target] => Terminator::Jump(target),
            [yes, no] if random.usize(..10) == 0 => {
                Terminator::Branch(b.intrinsic(Intrinsic::LeaveLoop, Type::BOOL, &[]), [yes, no])
            }
            [yes, no] => Terminator::Branch(b.compare(Predicate::Ugt, choice, one), [yes, no]),
            _ => Terminator::Switch {
                value: choice,
                cases: (0..targets.len() as u64 - 1).collect(),
                targets: targets.into(),
            },
        };
        b.terminate(terminator);
    }
    func.remove_unreachable_blocks();
    hlslc_opt::promote(&mut module.cx, &mut func);
    module.functions.push(func);
    module
}

/// The first values that the function stores.
fn trace(module: &Module, mut input: u32) -> Vec<u32> {
    let (cx, func) = (&module.cx, &module.functions[FuncId::new(0)]);
    let (mut values, mut stored) = (vec![0u32; func.insts.len()], Vec::new());
    let read = |values: &[u32], value: Value| {
        if value.is_const() { cx.as_u32(value).unwrap_or(0) } else { values[value.index()] }
    };
    let (mut previous, mut block) = (Function::ENTRY, Function::ENTRY);
    loop {
        let before = values.clone();
        for &value in &func[block].insts {
            let operand = |index: usize| read(&values, func[value].args[index]);
            values[value.index()] = match func[value].op {
                Op::Phi => read(&before, func[value].args[func.edge_index(previous, block).unwrap()]),
                Op::Binary(BinaryOp::Mul) => operand(0).wrapping_mul(operand(1)),
                Op::Binary(BinaryOp::Add) => operand(0).wrapping_add(operand(1)),
                Op::Binary(BinaryOp::LShr) => operand(0) >> operand(1),
                Op::Binary(BinaryOp::And) => operand(0) & operand(1),
                Op::Compare(Predicate::Ugt) => (operand(0) > operand(1)).into(),
                Op::Compare(Predicate::Ult) => (operand(0) < operand(1)).into(),
                Op::Load => {
                    input = input.wrapping_mul(747796405).wrapping_add(1);
                    input
                }
                Op::Store => {
                    stored.push(operand(1));
                    0
                }
                _ => 1,
            };
            if stored.len() == 40 {
                return stored;
            }
        }
        previous = block;
        block = match &func[block].terminator {
            Terminator::Jump(target) => *target,
            Terminator::Branch(condition, targets) => targets[usize::from(read(&values, *condition) == 0)],
            Terminator::Switch { value, cases, targets } => {
                targets[cases.iter().position(|&case| case == read(&values, *value).into()).map_or(0, |at| at + 1)]
            }
            Terminator::Return(_) => return stored,
            Terminator::Unreachable => panic!("reached an unreachable block"),
        };
    }
}

fn check_dominance(func: &Function, Structure { order, dominators, .. }: &Structure) {
    let home = |value| order.iter().copied().find(|&block| func[block].insts.contains(&value)).unwrap();
    for &block in order {
        for inst in func[block].insts.iter().map(|&value| &func[value]) {
            for (index, &operand) in inst.args.iter().enumerate().filter(|(_, operand)| !operand.is_const()) {
                let user = if inst.op == Op::Phi { func[block].predecessors[index] } else { block };
                assert!(dominators.dominates(home(operand), user));
            }
        }
    }
}

/// Every edge stays in its construct, or takes one of the ways out that SPIR-V allows.
fn check_edges(func: &Function, Structure { order, merges, .. }: &Structure) {
    let position = |block| order.iter().position(|&other| other == block).unwrap();
    let merge_of = |header: Block| merges[header].targets().next().unwrap();
    let is_loop = |header: &Block| matches!(merges[*header], Merge::Loop { .. });
    let mut open: Vec<Block> = Vec::new();
    for &block in order {
        open.pop_if(|&mut header| merge_of(header) == block);
        open.extend((merges[block] != Merge::None).then_some(block));
        let innermost_loop = open.iter().copied().rfind(is_loop);
        let breakable =
            open.iter().copied().rfind(|it| is_loop(it) || matches!(func[*it].terminator, Terminator::Switch { .. }));
        let mut exits: Vec<_> = open.last().copied().into_iter().chain(breakable).map(merge_of).collect();
        exits.extend(innermost_loop.into_iter().flat_map(|header| merges[header].targets()));
        let repeats = innermost_loop.filter(|&header| merges[header].targets().nth(1) == Some(block));
        let end = open.last().map_or(order.len(), |&header| position(merge_of(header)));
        let successors = func[block].terminator.successors();
        for &target in successors {
            assert!(
                exits.contains(&target)
                    || repeats == Some(target)
                    || (position(block) + 1..end).contains(&position(target))
            );
        }
        if successors.len() > 1 && !matches!(merges[block], Merge::Selection(_)) {
            assert!(successors.len() == 2 && successors.iter().any(|target| exits.contains(target)));
        }
    }
    assert!(open.is_empty());
}

#[test]
fn random_graphs_keep_their_behaviour_and_obey_the_rules() {
    for seed in 0..500 {
        println!("seed {seed}");
        let mut module = random_module(seed);
        let expected = [1, 2, 3, 4, 5, 6].map(|input| trace(&module, input));
        let structures = nest_all(&mut module, &mut Diagnostics::default());
        check_dominance(&module.functions[FuncId::new(0)], &structures[0]);
        check_edges(&module.functions[FuncId::new(0)], &structures[0]);
        assert_eq!([1, 2, 3, 4, 5, 6].map(|input| trace(&module, input)), expected);
    }
}
