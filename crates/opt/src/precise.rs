//! Spreading `precise` from where it is written to everything that the value is computed from.

use cranelift_entity::EntityRef;
use hlslc_ir::{Block, Context, Dominators, Function, GlobalId, InstFlags, Intrinsic, Module, Op, Value};
use rustc_hash::FxHashMap;

/// Sets `PRECISE` on what markers, precise outputs and flagged instructions depend on: through operands, through
/// memory, and through the branches that choose between the operands of a phi. Afterwards no marker is left.
pub(crate) fn spread_precise(module: &mut Module) {
    let variables = module.entry_points.iter().flat_map(|entry| &entry.variables);
    let mut outputs: Vec<GlobalId> =
        variables.filter(|variable| variable.precise).map(|output| output.global).collect();
    let wholes = module.cx.globals.iter().filter(|(_, whole)| whole.members.iter().any(|id| outputs.contains(id)));
    outputs.extend(wholes.map(|(id, _)| id).collect::<Vec<_>>());
    for func in module.functions.values_mut() {
        spread(&module.cx, func, &outputs);
    }
}

const MARKER: Op = Op::Intrinsic(Intrinsic::Precise);

fn spread(cx: &Context, func: &mut Function, outputs: &[GlobalId]) {
    let is_seed = |&value: &Value| {
        let inst = &func[value];
        let target = || cx.as_global(func.root(inst.args[0]));
        let is_output = inst.op == Op::Store && !outputs.is_empty() && target().is_some_and(|id| outputs.contains(&id));
        inst.op == MARKER || inst.flags.contains(InstFlags::PRECISE) || is_output || cx.target.ieee_strict
    };
    let mut pending: Vec<Value> = func.placed_insts().filter(is_seed).collect();
    if pending.is_empty() {
        return;
    }
    let mut sources = Sources::new(func);
    let mut is_seen = vec![false; func.insts.len()];
    while let Some(value) = pending.pop() {
        if !value.is_const() && !std::mem::replace(&mut is_seen[value.index()], true) {
            func[value].flags |= InstFlags::PRECISE;
            sources.add(func, value, &mut pending);
        }
    }
    for marker in func.placed_insts().filter(|&value| func[value].op == MARKER).collect::<Vec<_>>() {
        func.replace(marker, func[marker].args[0]);
    }
    func.resolve_aliases();
}

struct Sources {
    dominators: Dominators,
    /// By the root of their address.
    stores: FxHashMap<Value, Vec<Value>>,
    phi_blocks: FxHashMap<Value, Block>,
    /// By block: its branch has been added.
    is_decided: Vec<bool>,
}

impl Sources {
    fn new(func: &Function) -> Self {
        let mut stores = FxHashMap::<_, Vec<_>>::default();
        for store in func.placed_insts().filter(|&value| func[value].op == Op::Store) {
            stores.entry(func.root(func[store].args[0])).or_default().push(store);
        }
        let phis = func.blocks.keys().flat_map(|block| func.phis(block).iter().map(move |&phi| (phi, block)));
        let is_decided = vec![false; func.blocks.len()];
        Sources { dominators: Dominators::new(func), stores, phi_blocks: phis.collect(), is_decided }
    }

    fn add(&mut self, func: &Function, value: Value, pending: &mut Vec<Value>) {
        let inst = &func[value];
        pending.extend(&inst.args);
        if inst.op == Op::Load {
            pending.extend(self.stores.remove(&func.root(inst.args[0])).unwrap_or_default());
        }
        let Some(&block) = self.phi_blocks.get(&value) else { return };
        let top = self.dominators.parent(block);
        for &from in &func[block].predecessors {
            let mut next = Some(from);
            while let Some(branch) = next {
                if !std::mem::replace(&mut self.is_decided[branch.index()], true) {
                    pending.extend(func[branch].terminator.operand());
                }
                next = self.dominators.parent(branch).filter(|_| Some(branch) != top && branch != block);
            }
        }
    }
}
