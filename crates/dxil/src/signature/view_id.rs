//! Which outputs depend on which inputs, and on `SV_ViewID`. Drivers use it to share work between views.

use std::ops::{BitOr, BitOrAssign};

use cranelift_entity::SecondaryMap;
use hlslc_ir::{Block, Context, Function, Op, PostDominators, Stage, Value};
use rustc_hash::FxHashMap;

use super::{Interface, Table, element_access};
use crate::ops::{DxOp, as_dx_op};

const SCALARS: usize = 128;
const STREAMS: usize = 4;

/// What a value depends on.
#[derive(Clone, Copy, PartialEq, Eq, Default)]
struct Sources {
    /// A bit for each scalar of the input signature, and of the patch constants.
    inputs: u128,
    patch_constants: u128,
    view_id: bool,
}

impl BitOr for Sources {
    type Output = Sources;

    fn bitor(self, other: Sources) -> Sources {
        Sources {
            inputs: self.inputs | other.inputs,
            patch_constants: self.patch_constants | other.patch_constants,
            view_id: self.view_id | other.view_id,
        }
    }
}

impl BitOrAssign for Sources {
    fn bitor_assign(&mut self, other: Sources) {
        *self = *self | other;
    }
}

/// One matrix of bits: for each input scalar, a mask of output scalars.
pub struct DependencyTable {
    pub input_scalars: u32,
    pub output_scalars: u32,
    /// The outputs that depend on the view, if the shader reads it and the format has this mask here.
    pub view_mask: Vec<u32>,
    pub masks: Vec<u32>,
}

/// The tables in the order of the metadata: one for each stream, then one from or to the patch constants.
pub fn dependency_tables(
    cx: &Context,
    functions: &[&Function],
    stage: Stage,
    interface: &Interface,
    uses_view_id: bool,
) -> Vec<DependencyTable> {
    if interface.tables.iter().all(Vec::is_empty) {
        return Vec::new();
    }
    let mut outputs = vec![Sources::default(); (STREAMS + 1) * SCALARS];
    for func in functions {
        Flow::new(cx, func, interface).solve(&mut outputs);
    }
    let table = |from: Table, to: Table, stream: usize| {
        let (input_scalars, output_scalars) =
            (interface.scalar_count(from, 0), interface.scalar_count(to, stream as u32));
        let outputs =
            &outputs[if to == Table::Patch { STREAMS } else { stream } * SCALARS..][..output_scalars as usize];
        let mask = |depends: &dyn Fn(&Sources) -> bool| -> Vec<u32> {
            let word = |bits: &[Sources]| bits.iter().rev().fold(0, |word, it| word << 1 | u32::from(depends(it)));
            outputs.chunks(32).map(word).collect()
        };
        let bits = |it: &Sources| if from == Table::Patch { it.patch_constants } else { it.inputs };
        let view_mask = if uses_view_id && from == Table::Input { mask(&|it| it.view_id) } else { Vec::new() };
        let masks = (0..input_scalars).flat_map(|input| mask(&|it| bits(it) >> input & 1 != 0)).collect();
        DependencyTable { input_scalars, output_scalars, view_mask, masks }
    };
    let streams = if stage == Stage::Geometry { STREAMS } else { 1 };
    let patch = match stage {
        Stage::Hull | Stage::Mesh => Some(table(Table::Input, Table::Patch, 0)),
        Stage::Domain => Some(table(Table::Patch, Table::Output, 0)),
        _ => None,
    };
    (0..streams).map(|stream| table(Table::Input, Table::Output, stream)).chain(patch).collect()
}

struct Flow<'a> {
    cx: &'a Context,
    func: &'a Function,
    interface: &'a Interface,
    /// For each instruction, a position in `sets`. Most share the set of an operand.
    values: Vec<u32>,
    sets: Vec<Sources>,
    /// What decides whether a block runs.
    control: SecondaryMap<Block, Sources>,
    /// By each variable's address.
    memory: FxHashMap<Value, Sources>,
}

impl<'a> Flow<'a> {
    fn new(cx: &'a Context, func: &'a Function, interface: &'a Interface) -> Self {
        let (control, memory) = Default::default();
        Flow { cx, func, interface, values: vec![0; func.insts.len()], sets: vec![Sources::default()], control, memory }
    }

    fn solve(&mut self, outputs: &mut [Sources]) {
        let order = self.func.reverse_postorder();
        let post_dominators = PostDominators::new(self.func, &order);
        let mut is_seen = SecondaryMap::<Block, bool>::new();
        let has_loop = order.iter().any(|&block| {
            is_seen[block] = true;
            self.func[block].terminator.successors().iter().any(|&next| is_seen[next])
        });
        loop {
            let mut changed = false;
            for &block in &order {
                for &value in &self.func[block].insts {
                    let sources = self.transfer(block, value, outputs);
                    changed |= self.widen(value, sources);
                }
                let (decision, join) = (self.decision(block), post_dominators.parent(block));
                for &next in self.func[block].terminator.successors() {
                    let dependent = std::iter::successors(Some(next), |&at| post_dominators.parent(at));
                    for at in dependent.take_while(|&at| Some(at) != join) {
                        let sources = self.control[at] | decision;
                        changed |= std::mem::replace(&mut self.control[at], sources) != sources;
                    }
                }
            }
            if !changed || !has_loop {
                return;
            }
        }
    }

    /// Adds to what `value` depends on, and tells whether that is news.
    fn widen(&mut self, value: Value, sources: Sources) -> bool {
        let (old, operands) = (self.of(value), &self.func[value].args);
        let new = old | sources;
        if new != old {
            let shared = operands.iter().find(|&&operand| self.of(operand) == new).map(|it| self.values[it.index()]);
            self.values[value.index()] = shared.unwrap_or(self.sets.len() as u32);
            self.sets.extend(shared.is_none().then_some(new));
        }
        new != old
    }

    fn of(&self, value: Value) -> Sources {
        self.sets[if value.is_const() { 0 } else { self.values[value.index()] as usize }]
    }

    /// What decides which edge out of `block` is taken, if any.
    fn decision(&self, block: Block) -> Sources {
        self.control[block] | self.func[block].terminator.operand().map(|it| self.of(it)).unwrap_or_default()
    }

    fn transfer(&mut self, block: Block, value: Value, outputs: &mut [Sources]) -> Sources {
        let inst = &self.func[value];
        let mut sources = inst.args.iter().fold(Sources::default(), |all, &arg| all | self.of(arg));
        match inst.op {
            Op::Phi => self.func[block].predecessors.iter().for_each(|&from| sources |= self.decision(from)),
            Op::Load => sources |= self.memory.get(&self.func.root(inst.args[0])).copied().unwrap_or_default(),
            Op::Store | Op::Atomic(_) | Op::CompareExchange => {
                let contents = self.memory.entry(self.func.root(inst.args[0])).or_default();
                *contents |= sources | self.control[block];
                sources = *contents;
            }
            _ => {}
        }
        let Some((op, operands)) = as_dx_op(self.cx, inst) else { return sources };
        sources.view_id |= op == DxOp::ViewID;
        let Some((table, [id, row, column])) = element_access(op, operands) else { return sources };
        let Some(element) = self.cx.as_u32(id).and_then(|id| self.interface[table].get(id as usize)) else {
            return sources;
        };
        let Some((at, column)) = element.location.zip(self.cx.as_u32(column)) else { return sources };
        let first = if table == Table::Patch { STREAMS } else { element.stream as usize } * SCALARS;
        let mut read = Sources::default();
        for row in (0..element.rows()).filter(|&each| self.cx.as_u32(row).is_none_or(|row| row == each)) {
            let scalar = ((at.row + row) * 4 + at.column + column) as usize % SCALARS;
            match op {
                DxOp::LoadOutputControlPoint => read |= outputs[first + scalar],
                DxOp::LoadPatchConstant => read.patch_constants |= 1 << scalar,
                _ if table == Table::Input => read.inputs |= 1 << scalar,
                _ => outputs[first + scalar] |= sources | self.control[block],
            }
        }
        sources | read
    }
}
