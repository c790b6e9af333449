//! Unoptimised code keeps pointers and the numbers of bindings in variables, where legalisation cannot see them.
//!
//! The optimiser's own promotion needs typed addresses, so it cannot run yet.

use hlslc_ir::{Block, Builder, Context, Function, Op, Value};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Draft, Raw};
use crate::{Result, check_size};

/// Turns variables that are only loaded and stored whole into values, if the function has the need.
pub fn promote_variables(cx: &mut Context, func: &mut Function, draft: &Draft) -> Result<()> {
    let hides_something = |value: Value| match (func[value].op, draft.raw.get(&value)) {
        (Op::Alloca(ty), _) => cx.types.is_pointer(ty),
        (_, Some(Raw::Binding { .. })) => func[value].args[..3].iter().any(|number| !number.is_const()),
        _ => false,
    };
    if func.placed_insts().any(hides_something) {
        // Promoting a variable that holds an address can free the variable at that address.
        while let variables = promotable(cx, func, draft)
            && !variables.is_empty()
        {
            promote(cx, func, &variables)?;
        }
    }
    Ok(())
}

fn promotable(cx: &Context, func: &Function, draft: &Draft) -> FxHashSet<Value> {
    let is_simple = |value: &Value| matches!(func[*value].op, Op::Alloca(ty) if !cx.types.is_aggregate(ty));
    let mut variables: FxHashSet<Value> = func[Function::ENTRY].insts.iter().copied().filter(is_simple).collect();
    for value in func.placed_insts() {
        for (position, arg) in func[value].args.iter().enumerate() {
            let is_access = position == 0 && matches!(func[value].op, Op::Load | Op::Store);
            if !(is_access && draft.raw.get(&value) == draft.raw.get(arg)) {
                variables.remove(arg);
            }
        }
    }
    for returned in func.blocks.values().filter_map(|block| block.terminator.operand()) {
        variables.remove(&returned);
    }
    variables
}

struct Promoter<'a> {
    b: Builder<'a>,
    /// What each variable holds at the end of a block, or at the point reached in the current one.
    known: FxHashMap<(Block, Value), Value>,
    /// With their blocks and variables.
    phis: Vec<(Value, Block, Value)>,
}

fn promote(cx: &mut Context, func: &mut Function, variables: &FxHashSet<Value>) -> Result<()> {
    let order = func.reverse_postorder();
    let mut promoter =
        Promoter { b: Builder::new(cx, func, Function::ENTRY), known: FxHashMap::default(), phis: Vec::new() };
    let mut is_gone = vec![false; promoter.b.func.insts.len()];
    for block in order {
        for value in promoter.b.func[block].insts.clone() {
            let inst = &promoter.b.func[value];
            match (inst.op, &inst.args[..]) {
                (Op::Load, &[variable]) if variables.contains(&variable) => {
                    let held = promoter.held(block, variable);
                    if promoter.b.func.resolve(held) != value {
                        promoter.b.func.replace(value, held);
                    }
                }
                (Op::Store, &[variable, stored]) if variables.contains(&variable) => {
                    promoter.known.insert((block, variable), stored);
                    is_gone[value.index()] = true;
                }
                _ => is_gone[value.index()] = variables.contains(&value),
            }
        }
    }
    let mut done = 0;
    while let Some(&(phi, block, variable)) = promoter.phis.get(done) {
        let predecessors = promoter.b.func[block].predecessors.clone();
        promoter.b.func[phi].args = predecessors.into_iter().map(|from| promoter.held(from, variable)).collect();
        check_size(promoter.b.func, promoter.b.func.loc)?;
        done += 1;
    }
    let phis = promoter.phis;
    for &(phi, block, _) in &phis {
        func[block].insts.insert(0, phi);
    }
    remove_trivial_phis(cx, func, &phis);
    func.blocks.values_mut().for_each(|block| block.insts.retain(|value| is_gone.get(value.index()) != Some(&true)));
    func.resolve_aliases();
    Ok(())
}

impl Promoter<'_> {
    fn held(&mut self, block: Block, variable: Value) -> Value {
        let Op::Alloca(ty) = self.b.func[variable].op else { unreachable!("only variables are promoted") };
        let mut from = block;
        let value = loop {
            match (self.known.get(&(from, variable)), &self.b.func[from].predecessors[..]) {
                (Some(&value), _) => break value,
                (None, []) => break self.b.cx.undef(ty),
                (None, &[only]) => from = only,
                (None, _) => {
                    let phi = self.b.func.add_inst(hlslc_ir::Inst::new(
                        Op::Phi,
                        ty,
                        Default::default(),
                        self.b.func[variable].loc,
                    ));
                    self.phis.push((phi, from, variable));
                    self.known.insert((from, variable), phi);
                    break phi;
                }
            }
        };
        self.known.insert((block, variable), value);
        value
    }
}

fn remove_trivial_phis(cx: &mut Context, func: &mut Function, phis: &[(Value, Block, Value)]) {
    let mut has_changed = true;
    while std::mem::take(&mut has_changed) {
        for &(phi, ..) in phis.iter().rev() {
            let mut others = func[phi].args.iter().map(|&arg| func.resolve(arg)).filter(|&arg| arg != phi);
            let first = others.next().unwrap_or_else(|| cx.undef(func[phi].ty));
            if func[phi].op == Op::Phi && others.all(|other| other == first) {
                func.replace(phi, first);
                has_changed = true;
            }
        }
    }
}
