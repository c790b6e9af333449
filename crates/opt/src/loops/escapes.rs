//! Values that are computed in a loop and used after it.

use cranelift_entity::EntityRef;
use hlslc_ir::{Args, Block, Builder, Context, Function, Op, Value};
use rustc_hash::FxHashMap;

/// Passes each such value through a new local, so that the loop can be copied and `promote` can then place the phis.
/// `region` numbers the loops by block, with 0 for the rest. Phis on exit edges are left alone.
pub(super) fn demote_escapes(cx: &mut Context, func: &mut Function, order: &[Block], region: &[u32]) {
    let mut home = vec![0; func.insts.len()];
    for &block in order.iter().filter(|block| region[block.index()] != 0) {
        func[block].insts.iter().for_each(|value| home[value.index()] = region[block.index()]);
    }
    let mut demoter =
        Demoter { b: Builder::new(cx, func, Function::ENTRY), home, locals: FxHashMap::default(), here: 0 };
    for &block in order {
        (demoter.b.block, demoter.here) = (block, region[block.index()]);
        demoter.reload_in_block(block);
    }

    let Demoter { mut b, locals, .. } = demoter;
    if locals.is_empty() {
        return;
    }
    let mut allocas: Vec<Value> = locals.values().copied().collect();
    allocas.sort_unstable();
    b.func[Function::ENTRY].insts.splice(..0, allocas);
    for &block in order.iter().filter(|block| region[block.index()] != 0) {
        b.block = block;
        let mut unsaved = Args::new();
        for value in std::mem::take(&mut b.func[block].insts) {
            if b.func[value].op != Op::Phi {
                save(&mut b, &mut unsaved, &locals);
            }
            b.func[block].insts.push(value);
            unsaved.extend(locals.contains_key(&value).then_some(value));
        }
        save(&mut b, &mut unsaved, &locals);
    }
}

fn save(b: &mut Builder, values: &mut Args, locals: &FxHashMap<Value, Value>) {
    for value in values.drain(..) {
        b.imitate(value);
        b.store(locals[&value], value);
    }
}

struct Demoter<'a> {
    b: Builder<'a>,
    /// By instruction: its region.
    home: Vec<u32>,
    locals: FxHashMap<Value, Value>,
    here: u32,
}

impl Demoter<'_> {
    fn reload_in_block(&mut self, block: Block) {
        for value in std::mem::take(&mut self.b.func[block].insts) {
            if self.b.func[value].op != Op::Phi {
                for position in 0..self.b.func[value].args.len() {
                    self.b.func[value].args[position] = self.reload(self.b.func[value].args[position]);
                }
            }
            self.b.func[block].insts.push(value);
        }
        let mut terminator = std::mem::take(&mut self.b.func[block].terminator);
        terminator.operand_mut().into_iter().for_each(|operand| *operand = self.reload(*operand));
        for &successor in terminator.successors() {
            let phis = self.b.func.live_phis(successor);
            for edge in 0..if phis.is_empty() { 0 } else { self.b.func[successor].predecessors.len() } {
                if self.b.func[successor].predecessors[edge] == block {
                    phis.iter().for_each(|&phi| self.b.func[phi].args[edge] = self.reload(self.b.func[phi].args[edge]));
                }
            }
        }
        self.b.func[block].terminator = terminator;
    }

    #[inline]
    fn reload(&mut self, value: Value) -> Value {
        let escapes =
            !value.is_const() && self.home.get(value.index()).is_some_and(|&home| home != 0 && home != self.here);
        if escapes { self.reload_escaped(value) } else { value }
    }

    fn reload_escaped(&mut self, value: Value) -> Value {
        let inst = self.b.func[value].clone();
        // An address is made again, since its variable would otherwise count as given away.
        if let Op::Element(_) = inst.op {
            let args: Args = inst.args.iter().map(|&arg| self.reload(arg)).collect();
            self.b.imitate(value);
            return self.b.append(inst.op, inst.ty, &args);
        }
        let alloca = hlslc_ir::Inst::new(Op::Alloca(inst.ty), hlslc_ir::Type::PTR, Args::new(), inst.loc);
        let local = *self.locals.entry(value).or_insert_with(|| self.b.func.add_inst(alloca));
        self.b.imitate(value);
        self.b.load(inst.ty, local)
    }
}
