//! The rewrites that add control flow.

use hlslc_ir::{Builder, Context, Function, Intrinsic, Linkage, Module, Op, Predicate, Terminator, Type};

use crate::Options;
use crate::interface::Interface;

/// Vulkan has one hull phase: every control point is computed, and then the first invocation does the patch's work.
pub fn join_hull_phases(module: &mut Module, interface: &mut Interface) {
    for (index, entry) in module.entry_points.iter_mut().enumerate() {
        let Some(hull) = entry.hull() else {
            continue;
        };
        let mut func = Function::new(entry.name.clone(), entry.loc, Type::VOID, Vec::new());
        func.linkage = Linkage::External;
        module.functions[entry.function].name = format!("src.{}", entry.name).into();
        let (patch, end) = (func.add_block(), func.add_block());
        let mut b = Builder::new(&mut module.cx, &mut func, Function::ENTRY);
        b.loc = entry.loc;
        b.append(Op::Call(entry.function), Type::VOID, &[]);
        b.intrinsic(Intrinsic::GroupMemoryBarrierSync, Type::VOID, &[]);
        let (id, zero) = (b.intrinsic(Intrinsic::OutputControlPointId, Type::I32, &[]), b.cx.u32(0));
        let is_first = b.compare(Predicate::Eq, id, zero);
        b.terminate(Terminator::Branch(is_first, [patch, end]));
        b.block = patch;
        b.append(Op::Call(hull.patch_constant_function), Type::VOID, &[]);
        b.terminate(Terminator::Jump(end));
        b.block = end;
        b.terminate(Terminator::Return(None));

        let joined = module.functions.push(func);
        interface.entry_of[joined] = Some(index);
        interface.declared[joined] = std::mem::take(&mut interface.declared[entry.function]);
        entry.function = joined;
    }
}

/// Makes every `Discard` unconditional, and cuts off what follows an instruction that SPIR-V makes a terminator.
pub fn isolate_exits(cx: &mut Context, func: &mut Function, options: &Options) {
    for block in func.blocks.keys() {
        // Backwards, so that each instruction moves at most once.
        for position in (0..func[block].insts.len()).rev() {
            let value = func[block].insts[position];
            let ends_invocation = match func[value].op {
                Op::Intrinsic(Intrinsic::Discard) => !options.demotes(),
                Op::Intrinsic(Intrinsic::DispatchMesh) => true,
                _ => continue,
            };
            let condition = func[value].args[0];
            if func[value].op == Op::Intrinsic(Intrinsic::Discard) && cx.as_bits(condition) != Some(1) {
                let (rest, discard) = (func.split_block(block, position + 1), func.add_block_like(block));
                func[block].insts.pop();
                func[discard].insts.push(value);
                func[value].args[0] = cx.bool(true);
                func[block].loc = func[value].loc;
                func.terminate(block, Terminator::Branch(condition, [discard, rest]));
                func.terminate(discard, if ends_invocation { Terminator::Unreachable } else { Terminator::Jump(rest) });
            } else if ends_invocation {
                func[block].insts.truncate(position + 1);
                func.clear_terminator(block);
            }
        }
    }
}
