//! Adds the phis that values need once flags have joined paths that were apart.

use hlslc_ir::{Args, Block, Context, Dominators, Function, Inst, Op, TypeData, Value};
use rustc_hash::FxHashMap;

use super::Structure;

struct Repairer<'a> {
    cx: &'a mut Context,
    func: &'a mut Function,
    dominators: &'a Dominators,
    /// By instruction: its block, unless it is a parameter or new.
    homes: Vec<Option<Block>>,
    /// What a value is on entry to a block.
    reaching: FxHashMap<(Value, Block), Value>,
    new_phis: Vec<(Block, Value)>,
}

pub fn restore_dominance(cx: &mut Context, func: &mut Function, structure: &Structure) {
    let dominators = &structure.dominators;
    let mut homes = vec![None; func.insts.len()];
    for &block in dominators.order() {
        func[block].insts.iter().for_each(|value| homes[value.index()] = Some(block));
    }
    let mut repairer = Repairer { cx, func, dominators, homes, reaching: FxHashMap::default(), new_phis: Vec::new() };
    for &block in dominators.order() {
        repairer.repair_uses(block);
    }
    for (block, phi) in repairer.new_phis {
        func[block].insts.insert(0, phi);
    }
}

impl Repairer<'_> {
    fn repair_uses(&mut self, block: Block) {
        for position in 0..self.func[block].insts.len() {
            let user = self.func[block].insts[position];
            for index in 0..self.func[user].args.len() {
                let at = if self.func[user].op == Op::Phi { self.func[block].predecessors[index] } else { block };
                self.func[user].args[index] = self.value_at(self.func[user].args[index], at);
            }
        }
        if let Some(operand) = self.func[block].terminator.operand() {
            let repaired = self.value_at(operand, block);
            self.func[block].terminator.operand_mut().into_iter().for_each(|operand| *operand = repaired);
        }
    }

    fn value_at(&mut self, value: Value, block: Block) -> Value {
        let home = if value.is_const() { None } else { self.homes.get(value.index()).copied().flatten() };
        let Some(home) = home.filter(|&home| !self.dominators.dominates(home, block)) else { return value };
        if matches!(self.cx.types[self.func[value].ty], TypeData::Pointer(_) | TypeData::Handle(_)) {
            // No phi may hold it. It is written where it is used, so only its operands must get there.
            let mut copy = self.func[value].clone();
            copy.args.iter_mut().for_each(|operand| *operand = self.value_at(*operand, block));
            return self.func.add_inst(copy);
        }
        // Every path from the definition to the use enters this block.
        let ancestors = std::iter::successors(Some(block), |&block| self.dominators.parent(block));
        let join = ancestors.take_while(|&block| !self.dominators.dominates(block, home)).last();
        match join.filter(|&join| self.dominators.position(join) > self.dominators.position(home)) {
            Some(join) => self.value_entering(value, join),
            None => self.cx.undef(self.func[value].ty),
        }
    }

    fn value_entering(&mut self, value: Value, join: Block) -> Value {
        if let Some(&known) = self.reaching.get(&(value, join)) {
            return known;
        }
        let mut result = self.cx.undef(self.func[value].ty);
        // A back edge finds this, and brings nothing new.
        self.reaching.insert((value, join), result);
        let predecessors = self.func[join].predecessors.clone();
        let args: Args = predecessors.iter().map(|&block| self.value_at(value, block)).collect();
        if args.iter().any(|&operand| operand != result) {
            result = self.func.add_inst(Inst { op: Op::Phi, args, ..self.func[value] });
            self.new_phis.push((join, result));
            self.reaching.insert((value, join), result);
        }
        result
    }
}
