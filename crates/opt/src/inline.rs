//! Inlining of every call.
//!
//! A function that is called once is copied straight into the outermost caller, so that its instructions are copied
//! only once. One that is called more often is first expanded and cleaned by itself.

use cranelift_entity::{EntityRef, PrimaryMap, SecondaryMap};
use hlslc_ir::{
    Args, Block, Builder, Context, FuncId, Function, InlineSite, InlineSiteId, InstFlags, Linkage, Module, Op,
    Terminator, Type, Value,
};
use hlslc_source::{Diagnostic, Diagnostics};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::copy::Copier;
use crate::memory::promote_to_aggregates;
use crate::{Effort, remove_dead_code, simplify_with};

/// A longer chain of calls is expanded in stages, which bounds the recursion here.
const MAX_NESTING: u32 = 32;

/// Cleaning a function this small costs more than it saves.
const TINY_FUNCTION: usize = 12;

/// Afterwards there is no `Op::Call` and no unreachable code, and internal functions are empty.
pub fn inline(module: &mut Module, diagnostics: &mut Diagnostics) {
    if let Err(error) = inline_all(module) {
        diagnostics.report(*error);
    }
}

type Fallible<T> = Result<T, Box<Diagnostic>>;

fn inline_all(module: &mut Module) -> Fallible<()> {
    let graph = CallGraph::new(module)?;
    let mut orders = SecondaryMap::<FuncId, Order>::new();
    let mut nesting = SecondaryMap::<FuncId, u32>::new();
    let mut budget = Function::MAX_INSTRUCTIONS;
    for &id in &graph.bottom_up {
        let func = &mut module.functions[id];
        orders[id] = Order::new(func);
        nesting[id] = graph.callees[id].iter().map(|&(callee, _)| nesting[callee] + 1).max().unwrap_or(0);
        let is_shared = graph.calls[id] > 1 && func.insts.len() > TINY_FUNCTION;
        if !is_shared && func.linkage == Linkage::Internal && nesting[id] < MAX_NESTING {
            continue;
        }
        if std::mem::take(&mut nesting[id]) > 0 {
            let mut inliner = Inliner { functions: &module.functions, orders: &orders, budget };
            let expanded = inliner.expand(&mut module.cx, id)?;
            budget = inliner.budget;
            module.functions[id] = expanded;
        }
        if is_shared {
            let func = &mut module.functions[id];
            promote_to_aggregates(&mut module.cx, func);
            // Which of it is precise depends on the caller.
            simplify_with(&mut module.cx, func, Effort::Legal);
            remove_dead_code(&mut module.cx, func);
        }
        if graph.calls[id] > 0 {
            orders[id] = Order::new(&mut module.functions[id]);
        }
    }
    for func in module.functions.values_mut().filter(|func| func.linkage == Linkage::Internal) {
        *func = empty_like(func);
    }
    Ok(())
}

fn empty_like(func: &Function) -> Function {
    let empty = Function::new(func.name.clone(), func.loc, func.result, func.params.clone());
    Function { mangled_name: func.mangled_name.clone(), linkage: func.linkage, ..empty }
}

/// Of the functions that external ones reach.
#[derive(Default)]
struct CallGraph {
    bottom_up: Vec<FuncId>,
    callees: SecondaryMap<FuncId, Vec<(FuncId, Value)>>,
    calls: SecondaryMap<FuncId, u32>,
}

impl CallGraph {
    fn new(module: &Module) -> Fallible<Self> {
        #[derive(Clone, Copy, PartialEq, Default)]
        enum State {
            #[default]
            Unseen,
            Open,
            Done,
        }
        let (mut graph, mut states) = (CallGraph::default(), SecondaryMap::<FuncId, State>::new());
        let externals = module.functions.iter().filter(|(_, func)| func.linkage == Linkage::External);
        let mut stack: Vec<(FuncId, usize)> = externals.map(|(id, _)| (id, 0)).rev().collect();
        while let Some((id, next)) = stack.pop() {
            let func = &module.functions[id];
            if next == 0 {
                if states[id] == State::Done {
                    continue;
                }
                states[id] = State::Open;
                let callee =
                    |call: Value| if let Op::Call(callee) = func[call].op { Some((callee, call)) } else { None };
                graph.callees[id] = func.placed_insts().filter_map(callee).collect();
            }
            let Some(&(callee, call)) = graph.callees[id].get(next) else {
                states[id] = State::Done;
                graph.bottom_up.push(id);
                continue;
            };
            if states[callee] == State::Open {
                let message = format!("recursive call of `{}`: shaders have no stack", module.functions[callee].name);
                return Err(Diagnostic::error(func[call].loc, message).into());
            }
            graph.calls[callee] += 1;
            stack.extend([(id, next + 1), (callee, 0)]);
        }
        Ok(graph)
    }
}

/// A function's blocks in reverse postorder, and whether each heads a loop.
#[derive(Clone, Default)]
struct Order(SmallVec<[(Block, bool); 2]>);

impl Order {
    fn new(func: &mut Function) -> Self {
        if func.blocks.len() == 1 {
            return Order(SmallVec::from_elem((Function::ENTRY, false), 1));
        }
        let mut is_seen = vec![false; func.blocks.len()];
        let order = func.remove_unreachable_blocks().into_iter().map(|block| {
            let is_header = func[block].predecessors.iter().any(|from| !is_seen[from.index()]);
            is_seen[block.index()] = true;
            (block, is_header)
        });
        Order(order.collect())
    }
}

struct Inliner<'a> {
    functions: &'a PrimaryMap<FuncId, Function>,
    orders: &'a SecondaryMap<FuncId, Order>,
    budget: usize,
}

/// The unterminated blocks in which a copied function returns, and their results.
type Returns = SmallVec<[(Block, Option<Value>); 2]>;

impl Inliner<'_> {
    fn expand(&mut self, cx: &mut Context, id: FuncId) -> Fallible<Function> {
        let original = &self.functions[id];
        let mut func = empty_like(original);
        let mut b = Builder::new(cx, &mut func, Function::ENTRY);
        let mut copier = Copier::new(original);
        for (block, result) in self.copy_body(&mut b, &mut copier, id, InlineSiteId::NONE)? {
            b.func.terminate(block, Terminator::Return(result));
        }
        let params = (0..original.params.len()).map(|index| original.param(index));
        func.value_names.extend(params.filter_map(|param| Some((param, original.value_names.get(&param)?.clone()))));
        Ok(func)
    }

    fn copy_body(&mut self, b: &mut Builder, copier: &mut Copier, id: FuncId, site: InlineSiteId) -> Fallible<Returns> {
        let source = &self.functions[id];
        let mut sites = Sites { outer: site, copies: FxHashMap::default() };
        let mut returns = Returns::new();
        'blocks: for &(block, is_header) in &self.orders[id].0 {
            if block != Function::ENTRY && !copier.enter(b, block, is_header) {
                continue;
            }
            let Some(budget) = self.budget.checked_sub(source[block].insts.len() + 1) else {
                let message = format!("inlining makes more than {} instructions", Function::MAX_INSTRUCTIONS);
                return Err(Diagnostic::error(source.loc, message)
                    .help("call large functions from fewer places")
                    .into());
            };
            self.budget = budget;
            for &value in copier.body(block) {
                let inst = &source[value];
                let inlined_at = sites.copy(b.cx, inst.inlined_at);
                let Op::Call(callee) = inst.op else {
                    copier.copy_inst(b, value, inlined_at);
                    continue;
                };
                let mut inner = Copier::new(&self.functions[callee]);
                inner.flags = copier.flags | (inst.flags & InstFlags::PRECISE);
                for (index, &arg) in inst.args.iter().enumerate() {
                    inner.bind(Value::from_inst(index), copier.value(arg));
                }
                let site = add_site(b.cx, InlineSite { callee, call: inst.loc, parent: inlined_at });
                let returns = self.copy_body(b, &mut inner, callee, site)?;
                (b.loc, b.inlined_at, b.flags) = (inst.loc, inlined_at, inner.flags);
                match join(b, inst.ty, &returns) {
                    Some(result) => copier.bind(value, result),
                    None => continue 'blocks,
                }
            }
            let inlined_at = sites.copy(b.cx, source[block].inlined_at);
            if let Terminator::Return(result) = source[block].terminator {
                (b.func[b.block].loc, b.func[b.block].inlined_at) = (source[block].loc, inlined_at);
                returns.push((b.block, result.map(|result| copier.value(result))));
            } else {
                copier.copy_terminator(b, block, None, inlined_at);
            }
        }
        Ok(returns)
    }
}

/// Moves the builder to where the returns meet, and gives the result, unless the callee never returns.
fn join(b: &mut Builder, ty: Type, returns: &Returns) -> Option<Value> {
    let results: Args = returns.iter().map(|&(_, result)| result.unwrap_or_else(|| b.cx.undef(ty))).collect();
    let first = *results.first()?;
    b.block = returns[0].0;
    if returns.len() > 1 {
        b.block = b.func.add_block();
        for &(block, _) in returns {
            b.func.terminate(block, Terminator::Jump(b.block));
        }
    }
    Some(if results.iter().all(|&result| result == first) { first } else { b.phi(ty, &results) })
}

fn add_site(cx: &mut Context, site: InlineSite) -> InlineSiteId {
    cx.inline_sites.push(site);
    InlineSiteId(cx.inline_sites.len() as u32)
}

/// The chains of calls already inlined into a callee, continued to the call being inlined.
struct Sites {
    outer: InlineSiteId,
    copies: FxHashMap<InlineSiteId, InlineSiteId>,
}

impl Sites {
    #[inline]
    fn copy(&mut self, cx: &mut Context, site: InlineSiteId) -> InlineSiteId {
        match (site, self.outer) {
            (InlineSiteId::NONE, only) | (only, InlineSiteId::NONE) => only,
            _ => self.copies.get(&site).copied().unwrap_or_else(|| self.copy_chain(cx, site)),
        }
    }

    fn copy_chain(&mut self, cx: &mut Context, mut site: InlineSiteId) -> InlineSiteId {
        let mut missing = SmallVec::<[InlineSiteId; 8]>::new();
        while site != InlineSiteId::NONE && !self.copies.contains_key(&site) {
            missing.push(site);
            site = cx.inline_sites[site.0 as usize - 1].parent;
        }
        missing.iter().rev().fold(self.copy(cx, site), |parent, &site| {
            let copy = add_site(cx, InlineSite { parent, ..cx.inline_sites[site.0 as usize - 1] });
            self.copies.insert(site, copy);
            copy
        })
    }
}
