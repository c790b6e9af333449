//! Full unrolling: of loops marked `[unroll]`, of those that legality needs, and of small ones.

use cranelift_entity::EntityRef;
use hlslc_ir::BinaryOp::{AShr, LShr, Mul, SDiv, Shl, UDiv};
use hlslc_ir::{
    Block, Builder, Context, Dominators, Function, Hint, Inst, Intrinsic, LoopId, Loops, Op, ShaderModel, Terminator,
    Value,
};
use hlslc_source::{Diagnostic, Diagnostics, Loc};

use super::escapes::demote_escapes;
use super::normalize_loops;
use super::trip_count::{Motive, Simulator, TripCount, exit_after_unrolling};
use crate::copy::Copier;

/// The most iterations of a loop that must be unrolled.
const MAX_ITERATIONS: u32 = 1 << 16;

/// The same, where it is unmarked and an operand in it must be constant.
const MAX_UNMARKED_ITERATIONS: u32 = 1 << 10;

/// The most iterations that are followed in all the loops of one function, at one level of their nests.
const MAX_TOTAL_ITERATIONS: u32 = 1 << 20;

/// The most that an unmarked loop may cost once unrolled, in about the units of DXC's threshold.
const SMALL_LOOP: u32 = 150;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Policy {
    Required,
    /// Small loops too.
    Profitable,
}

struct Plan {
    id: LoopId,
    /// How often the header is copied.
    passes: u32,
    test: Option<Test>,
}

/// An exit test that the last pass takes whatever its condition.
#[derive(Clone, Copy)]
struct Test {
    block: Block,
    exit: Block,
    /// Where the passes between the first and the last are known to go.
    stay: Option<Block>,
}

/// Unrolls the outermost loops that it can, and says whether there were any. What they compute for later code is left
/// in locals, for `promote`.
pub(crate) fn unroll(cx: &mut Context, func: &mut Function, policy: Policy, diagnostics: &mut Diagnostics) -> bool {
    if !normalize_loops(func) {
        return false;
    }
    let dominators = Dominators::new(func);
    let loops = Loops::new(func, &dominators);
    let mut planner = Planner {
        simulator: Simulator::new(func, &dominators, &loops),
        func,
        dominators: &dominators,
        loops: &loops,
        policy,
        too_long: None,
    };
    let (mut plans, mut region) = (Vec::new(), vec![0; func.blocks.len()]);
    for id in loops.ids() {
        if region[loops[id].header.index()] == 0
            && let Some(plan) = planner.plan(cx, id)
        {
            let blocks = planner.blocks_to_copy(cx, id);
            blocks.iter().for_each(|block| region[block.index()] = plans.len() as u32 + 1);
            plans.push((plan, blocks));
        }
    }
    if let Some((loc, limit)) = planner.too_long {
        diagnostics.error(loc, format!("could not unroll loop: it makes more than {limit} iterations"));
        return false;
    }
    if plans.is_empty() {
        return false;
    }

    demote_escapes(cx, func, dominators.order(), &region);
    let original = func.clone();
    let mut copier = Copier::new(&original);
    let mut b = Builder::new(cx, func, Function::ENTRY);
    for (plan, blocks) in &plans {
        if !copy_passes(&mut b, &mut copier, &original, &loops, plan, blocks) {
            let header = &original[loops[plan.id].header];
            let limit = Function::MAX_INSTRUCTIONS;
            let message = format!("could not unroll loop: it makes more than {limit} instructions");
            diagnostics.error(header.loop_hint.map_or(header.loc, |(_, loc)| loc), message);
            break;
        }
    }
    func.remove_unreachable_blocks();
    true
}

/// Reports the `[unroll]` loops that are left. To Vulkan the attribute is only a hint.
pub(crate) fn report_rolled_loops(
    cx: &Context,
    func: &Function,
    rounds_used_up: Option<usize>,
    diagnostics: &mut Diagnostics,
) {
    for block in func.blocks.values().filter(|_| !cx.target.is_spirv()) {
        if let Some((Hint::Unroll(_), loc)) = block.loop_hint {
            if let Some(rounds) = rounds_used_up {
                return diagnostics.error(loc, format!("could not unroll loop: it waits on more than {rounds} others"));
            }
            let message = "could not unroll loop: its bound is not known at compile time";
            let error = match cx.target.unroll_may_fail {
                true => Diagnostic::warning("loop-unroll", loc, message),
                false => Diagnostic::error(loc, message),
            };
            diagnostics
                .report(error.help("give the greatest number of iterations with `[unroll(n)]`, or use `[loop]`"));
        }
    }
}

struct Planner<'a> {
    simulator: Simulator<'a>,
    func: &'a Function,
    dominators: &'a Dominators,
    loops: &'a Loops,
    policy: Policy,
    /// The first `[unroll]` loop that is past a limit on iterations, and that limit.
    too_long: Option<(Loc, u32)>,
}

impl Planner<'_> {
    fn plan(&mut self, cx: &mut Context, id: LoopId) -> Option<Plan> {
        let (func, this) = (self.func, &self.loops[id]);
        let mut insts = this.blocks.iter().flat_map(|&block| &func[block].insts).map(|&value| &func[value]);
        let limit = match func[this.header].loop_hint {
            _ if self.simulator.total_passes() > MAX_TOTAL_ITERATIONS => {
                return self.refuse(cx, id, MAX_TOTAL_ITERATIONS);
            }
            Some((Hint::Unroll(Some(cap)), _)) if !cx.target.is_spirv() => return self.plan_capped(cx, id, cap),
            Some((Hint::Unroll(_), _)) if cx.target.is_spirv() && self.is_left_to_driver(cx, id) => return None,
            // The header runs once more than the body.
            Some((Hint::Unroll(_), _)) => MAX_ITERATIONS + 1,
            _ if insts.clone().any(|inst| needs_constants(cx, func, inst)) => MAX_UNMARKED_ITERATIONS,
            Some((Hint::Loop, _)) => return None,
            _ if self.policy == Policy::Required => return None,
            _ if this.blocks.iter().any(|&block| self.loops.innermost(block) != Some(id)) => return None,
            _ => {
                let size =
                    insts.try_fold(0, |sum, inst| Some(sum + cost(cx, func, inst)).filter(|&sum| sum <= SMALL_LOOP));
                SMALL_LOOP / size.unwrap_or(SMALL_LOOP).max(1) + 1
            }
        };
        let before = self.simulator.total_passes();
        let motive = if limit >= MAX_UNMARKED_ITERATIONS { Motive::Required } else { Motive::Speed };
        match self.simulator.trip_count(cx, id, limit, motive) {
            Some(count) => Some(self.plan_counted(id, count)),
            None if self.simulator.total_passes() - before >= MAX_ITERATIONS => self.refuse(cx, id, MAX_ITERATIONS),
            None if limit > MAX_ITERATIONS && !cx.target.is_spirv() => {
                self.simulator.greatest_trip_count(cx, id).map(|count| self.plan_counted(id, count))
            }
            None => None,
        }
    }

    /// The rounds of a reduction or a sort: a counter that doubles or halves around a barrier. Copies of them share
    /// nothing, so the driver gets the loop and its hint, as it does from DXC.
    fn is_left_to_driver(&self, cx: &Context, id: LoopId) -> bool {
        let (func, this) = (self.func, &self.loops[id]);
        let insts = || this.blocks.iter().flat_map(|&block| &func[block].insts).map(|&value| &func[value]);
        let is_scaled = |&counter: &Value| {
            let mut steps = func[counter].args.iter().filter_map(|&incoming| func.inst(incoming));
            steps.any(|step| {
                matches!(step.op, Op::Binary(Mul | UDiv | SDiv | Shl | LShr | AShr)) && step.args[0] == counter
            })
        };
        func.phis(this.header).iter().any(is_scaled)
            && insts().any(|inst| matches!(inst.op, Op::Intrinsic(intrinsic) if intrinsic.is_barrier()))
            && !insts().any(|inst| needs_constants(cx, func, inst) || gains_from_constants(cx, func, inst))
    }

    /// Leaves a loop rolled, which is an error if DXIL needs it unrolled.
    fn refuse(&mut self, cx: &Context, id: LoopId, limit: u32) -> Option<Plan> {
        if let Some((Hint::Unroll(_), loc)) =
            self.func[self.loops[id].header].loop_hint.filter(|_| !cx.target.is_spirv())
        {
            self.too_long.get_or_insert((loc, limit));
        }
        None
    }

    /// The loop's blocks, and those of its `break`s and `return`s that need the counter as a constant.
    fn blocks_to_copy(&self, cx: &Context, id: LoopId) -> Vec<Block> {
        let (func, loops) = (self.func, self.loops);
        let is_wanted = |&exit: &Block| {
            let mut insts = func[exit].insts.iter().map(|&value| &func[value]);
            let is_preheader = |&next: &Block| loops.headed_by(next).is_some_and(|other| !loops.contains(other, exit));
            func[exit].predecessors.len() == 1
                && !func[exit].terminator.successors().iter().any(is_preheader)
                && insts.clone().any(|inst| needs_constants(cx, func, inst))
                && !insts.any(|inst| matches!(inst.op, Op::Intrinsic(intrinsic) if joins_lanes(intrinsic)))
        };
        let mut blocks = loops[id].blocks.clone();
        if let Some((Hint::Unroll(_), _)) = func[loops[id].header].loop_hint {
            blocks.extend(loops.exits(func, id).into_iter().map(|(_, exit)| exit).filter(is_wanted));
        }
        blocks
    }

    fn plan_counted(&self, id: LoopId, count: TripCount) -> Plan {
        let bounded = count.bounded_test.and_then(|block| Some(Test { stay: None, ..self.test(id, block)? }));
        Plan { id, passes: count.passes, test: bounded.or_else(|| self.test(id, count.relative_test?)) }
    }

    /// The loop ends after `cap` iterations, at the test of a `do` loop's end or else at its first.
    fn plan_capped(&mut self, cx: &mut Context, id: LoopId, cap: u32) -> Option<Plan> {
        let (this, is_too_long, cap) = (&self.loops[id], cap > MAX_ITERATIONS, cap.clamp(1, MAX_ITERATIONS));
        let latch = this.latches[0];
        let always_run = this.blocks.iter().filter(|&&block| self.dominators.dominates(block, latch));
        let test = self.test(id, latch).or_else(|| always_run.filter_map(|&block| self.test(id, block)).next());
        let passes = cap + u32::from(test.is_none_or(|test| test.block != latch));
        match self.simulator.trip_count(cx, id, passes, Motive::Required) {
            Some(count) => Some(self.plan_counted(id, count)),
            None if is_too_long => self.refuse(cx, id, MAX_ITERATIONS),
            None => Some(Plan { id, passes, test: Some(Test { stay: None, ..test? }) }),
        }
    }

    fn test(&self, id: LoopId, block: Block) -> Option<Test> {
        let Terminator::Branch(_, [a, b]) = self.func[block].terminator else { return None };
        let (stay, exit) = if self.loops.contains(id, a) { (a, b) } else { (b, a) };
        let is_test = self.loops.innermost(block) == Some(id) && !self.loops.contains(id, exit);
        is_test.then_some(Test { block, exit, stay: Some(stay) })
    }
}

fn joins_lanes(intrinsic: Intrinsic) -> bool {
    intrinsic.is_wave_operation() || intrinsic.is_barrier()
}

/// A texel offset that must be constant, or a choice among resources.
fn needs_constants(cx: &Context, func: &Function, inst: &Inst) -> bool {
    const OFFSET: usize = 3;
    match inst.op {
        Op::Select => {
            let resource = |position: usize| func.inst(inst.args[position]).map(|source| source.op);
            cx.types.as_handle(inst.ty).is_some() && resource(1) != resource(2)
        }
        Op::Intrinsic(intrinsic) if intrinsic == Intrinsic::LoadTexel || intrinsic.is_sample() => {
            !inst.args[OFFSET].is_const() && (cx.target.is_spirv() || cx.target.model < ShaderModel(7))
        }
        _ => false,
    }
}

/// With constant operands an array stays in registers, and a resource, a lane or a literal is known.
fn gains_from_constants(cx: &Context, func: &Function, inst: &Inst) -> bool {
    let varies = || inst.args.last().is_some_and(|index| !index.is_const());
    match inst.op {
        Op::Element(_) => {
            varies() && func.inst(func.root(inst.args[0])).is_some_and(|root| matches!(root.op, Op::Alloca(_)))
        }
        Op::Extract | Op::Insert | Op::Handle(_) | Op::Intrinsic(Intrinsic::QuadReadLane) => varies(),
        Op::Phi => cx.types.as_handle(inst.ty).is_some(),
        Op::Intrinsic(Intrinsic::SpirvInstruction) => true,
        _ => false,
    }
}

/// Roughly what the instruction becomes in DXIL, where a call counts one for each argument.
fn cost(cx: &Context, func: &Function, inst: &Inst) -> u32 {
    let lanes = cx.types.lanes(inst.ty);
    let is_resource = || func.pointee_resource(cx, inst.args[0]).is_some();
    match inst.op {
        Op::Phi
        | Op::Construct
        | Op::Element(_)
        | Op::Intrinsic(Intrinsic::ResourcePointer | Intrinsic::BasePointer) => 0,
        Op::Extract if inst.args[1].is_const() => 0,
        Op::Load if is_resource() => 5 + lanes,
        Op::Store if is_resource() => 10,
        Op::Store => 2 * cx.types.lanes(func.type_of(cx, inst.args[1])),
        Op::Load => 2 * lanes,
        Op::Intrinsic(_) if inst.op.is_lanewise() => lanes * (inst.args.len() as u32 + 2),
        Op::Intrinsic(_) => 2 + lanes + inst.args.iter().map(|&arg| cx.types.lanes(func.type_of(cx, arg))).sum::<u32>(),
        _ => lanes,
    }
}

/// Leaves the original loop unreachable. Fails if the function grows too large.
fn copy_passes(
    b: &mut Builder,
    copier: &mut Copier,
    original: &Function,
    loops: &Loops,
    plan: &Plan,
    blocks: &[Block],
) -> bool {
    let this = &loops[plan.id];
    for &exit in blocks.iter().flat_map(|&block| original[block].terminator.successors()) {
        copier.redirect(exit, Some(exit));
    }
    blocks.iter().for_each(|&block| _ = copier.redirect(block, None));
    let back_edge = original.edge_index(this.latches[0], this.header).unwrap_or(1);
    b.block = original[this.header].predecessors[1 - back_edge];
    b.func.clear_terminator(b.block);
    copier.copy_terminator(b, b.block, None, original[b.block].inlined_at);

    let mut fits = true;
    for pass in 1..=plan.passes {
        for &block in blocks {
            let stays_header = block != this.header && loops.headed_by(block).is_some();
            if !copier.enter(b, block, stays_header) {
                continue;
            }
            for &value in copier.body(block) {
                copier.copy_inst(b, value, original[value].inlined_at);
            }
            let forced = match plan.test.filter(|test| test.block == block) {
                Some(test) if pass == plan.passes => Some(test.exit),
                // The first test stays, and catches a counter that starts out wrapped around.
                Some(test) => test.stay.filter(|_| pass > 1),
                None => exit_after_unrolling(original, loops, plan.id, block),
            };
            copier.copy_terminator(b, block, forced, original[block].inlined_at);
        }
        blocks[1..].iter().for_each(|&block| _ = copier.redirect(block, None));
        fits = b.func.insts.len() + b.func.blocks.len() <= Function::MAX_INSTRUCTIONS;
        if !fits {
            break;
        }
    }
    // A back edge that is left can never be taken.
    if let Some(leftover) = copier.redirect(this.header, None) {
        b.func[leftover].insts.clear();
    }
    fits
}
