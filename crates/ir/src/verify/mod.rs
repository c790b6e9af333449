//! Checks that a module is well formed. The rules:
//!
//! - Each edge is listed at both ends, and the entry block has no predecessor.
//! - The control-flow graph is reducible.
//! - An instruction lies in one block, is no alias, and dominates its uses. A phi uses an operand at the end of the
//!   predecessor that it comes from.
//! - Phis come first in their block and have an operand for each predecessor. Allocas lie in the entry block.
//! - Operands and results have the numbers and types that [`Op`] and [`crate::Intrinsic`] give them.
//! - A load, store or [`Op::Element`] agrees with the type that its pointer points to, where that is known.
//! - A branch tests an `i1`, a switch tests an integer against distinct cases, and a return gives the result type.
//! - An initialiser has its global's type.
//!
//! Blocks that cannot be reached are not checked.

mod intrinsics;
mod operands;

use cranelift_entity::EntityRef;
use hlslc_source::{Diagnostic, Loc};

use crate::{Block, Context, Dominators, FuncId, Function, Module, Op, Terminator, Type, TypeData, Value};

/// Gives the first fault found.
pub fn verify(module: &Module) -> Result<(), Box<Diagnostic>> {
    for global in module.cx.globals.values() {
        let has_type = |value| module.cx.constant(value).is_some_and(|constant| constant.ty() == global.field.ty);
        if !global.initializer.is_none_or(has_type) {
            let message = format!("the initialiser of `{}` does not have its type", global.field.name);
            return Err(Box::new(Diagnostic::error(global.loc, message)));
        }
    }
    let nodes = module.entry_points.iter().filter_map(|entry| entry.node.as_deref());
    for port in nodes.flat_map(|node| node.input.iter().chain(&node.outputs)) {
        let member = |ty, &index: &u32| Some(module.cx.types.as_struct(ty)?.fields.get(index as usize)?.ty);
        if port.grid_path.iter().try_fold(port.record, member).is_none() {
            return Err(Box::new(Diagnostic::error(port.loc, "the dispatch grid is no member of the node's record")));
        }
    }
    module.functions.keys().try_for_each(|function| verify_function(module, function))
}

pub fn verify_function(module: &Module, function: FuncId) -> Result<(), Box<Diagnostic>> {
    let func = &module.functions[function];
    let verifier = Verifier { module, cx: &module.cx, func };
    verifier.edges().and_then(|()| verifier.blocks()).map_err(|(loc, message)| {
        let loc = if loc == Loc::NONE { func.loc } else { loc };
        Box::new(Diagnostic::error(loc, format!("{message}, in `{}`", func.name)))
    })
}

/// Checks only the operands and result of one instruction, in a function that may still be growing.
pub fn verify_instruction(module: &Module, func: &Function, value: Value) -> Result<(), Box<Diagnostic>> {
    let verifier = Verifier { module, cx: &module.cx, func };
    verifier.operands(&func[value]).map_err(|complaint| {
        let (loc, message) = verifier.fault(value, complaint);
        Box::new(Diagnostic::error(loc, message))
    })
}

type Fault = (Loc, String);

/// What is wrong with one instruction.
type Check = Result<(), &'static str>;

fn require(holds: bool, complaint: &'static str) -> Check {
    if holds { Ok(()) } else { Err(complaint) }
}

struct Verifier<'a> {
    module: &'a Module,
    cx: &'a Context,
    func: &'a Function,
}

/// An instruction's block, and its position there.
type Place = (Block, usize);

impl Verifier<'_> {
    fn edges(&self) -> Result<(), Fault> {
        let (mut out, mut into) = (Vec::new(), Vec::new());
        for (block, data) in &self.func.blocks {
            out.extend(data.terminator.successors().iter().map(|&to| (block, to)));
            into.extend(data.predecessors.iter().map(|&from| (from, block)));
        }
        if let Some(&(from, _)) = out.iter().find(|(_, to)| *to == Function::ENTRY) {
            return Err((self.func[from].loc, "the entry block must not be branched to".into()));
        }
        out.sort_unstable();
        into.sort_unstable();
        match (0..out.len().max(into.len())).find(|&i| out.get(i) != into.get(i)) {
            Some(i) => {
                let edge = out.get(i).into_iter().chain(into.get(i)).min();
                Err((Loc::NONE, format!("the edge {edge:?} is not listed at both ends")))
            }
            None => Ok(()),
        }
    }

    fn blocks(&self) -> Result<(), Fault> {
        let func = self.func;
        let dominators = Dominators::new(func);
        if let Some((from, _)) = dominators.irreducible_edge(func) {
            return Err((
                func[from].loc,
                "irreducible control flow: this branch is part of a loop with two entries".into(),
            ));
        }
        let mut places: Vec<Option<Place>> = vec![None; func.insts.len()];
        places[..func.params.len()].fill(Some((Function::ENTRY, 0)));
        for &block in dominators.order() {
            for (position, &value) in func[block].insts.iter().enumerate() {
                if places[value.index()].replace((block, position + 1)).is_some() {
                    return Err(self.fault(value, "it is placed twice"));
                }
            }
        }
        let reaches = |operand: Value, (block, position): Place| {
            operand.is_const()
                || places[operand.index()].is_some_and(|(home, defined)| {
                    if home == block { defined < position } else { dominators.dominates(home, block) }
                })
        };
        for &block in dominators.order() {
            let data = &func[block];
            let phi_count = func.phis(block).len();
            for (position, &value) in data.insts.iter().enumerate() {
                let inst = &func[value];
                let is_dominated = if inst.op == Op::Phi {
                    let mut incoming = inst.args.iter().zip(&data.predecessors);
                    incoming.all(|(&arg, &from)| !dominators.is_reachable(from) || reaches(arg, (from, usize::MAX)))
                } else {
                    inst.args.iter().all(|&arg| reaches(arg, (block, position + 1)))
                };
                let placement = match inst.op {
                    Op::Phi if position >= phi_count => Err("it follows an instruction that is no phi"),
                    Op::Phi => {
                        require(inst.args.len() == data.predecessors.len(), "it needs one value for each predecessor")
                    }
                    Op::Alloca(_) => require(block.index() == 0, "it is outside the entry block"),
                    _ => Ok(()),
                };
                placement
                    .and_then(|()| require(is_dominated, "an operand's definition does not dominate it"))
                    .and_then(|()| self.operands(inst))
                    .map_err(|complaint| self.fault(value, complaint))?;
            }
            let is_dominated = data.terminator.operand().is_none_or(|operand| reaches(operand, (block, usize::MAX)));
            require(is_dominated, "its operand's definition does not dominate it")
                .and_then(|()| self.terminator(&data.terminator))
                .map_err(|complaint| (data.loc, format!("invalid terminator: {complaint}")))?;
        }
        Ok(())
    }

    fn terminator(&self, terminator: &Terminator) -> Check {
        let ty = terminator.operand().map_or(Type::VOID, |operand| self.type_of(operand));
        match terminator {
            Terminator::Branch(..) => require(ty == Type::BOOL, "the condition must be an `i1`"),
            Terminator::Return(_) => require(ty == self.func.result, "the value must have the function's result type"),
            Terminator::Switch { cases, targets, .. } => {
                let mut sorted = cases.to_vec();
                sorted.sort_unstable();
                require(matches!(self.cx.types[ty], TypeData::Int(_)), "a switch needs an integer")?;
                require(targets.len() == cases.len() + 1, "a switch needs a target for each case, and a default")?;
                require(sorted.windows(2).all(|pair| pair[0] != pair[1]), "a case is repeated")
            }
            Terminator::Jump(_) | Terminator::Unreachable => Ok(()),
        }
    }

    fn type_of(&self, value: Value) -> Type {
        self.func.type_of(self.cx, value)
    }

    #[cold]
    fn fault(&self, value: Value, complaint: &str) -> Fault {
        let inst = &self.func[value];
        let name = match inst.op {
            Op::Binary(op) => op.name().into(),
            Op::Compare(predicate) => predicate.name().into(),
            Op::Cast(op) => op.name().into(),
            Op::Intrinsic(intrinsic) => intrinsic.name().trim_start_matches("*.").into(),
            Op::Call(callee) => format!("call {}", self.module.functions[callee].name),
            Op::External(callee) => format!("call {}", self.cx.externals[callee].name),
            Op::Element(container) => format!("element of {}", self.describe(container)),
            op => format!("{op:?}").to_lowercase(),
        };
        let operands: Vec<_> = inst.args.iter().map(|&arg| self.describe(self.type_of(arg))).collect();
        (inst.loc, format!("invalid `{name}({}) -> {}`: {complaint}", operands.join(", "), self.describe(inst.ty)))
    }

    fn describe(&self, ty: Type) -> String {
        match &self.cx.types[ty] {
            TypeData::Int(bits) => format!("i{bits}"),
            TypeData::Float(bits) => format!("f{bits}"),
            TypeData::Pointer(_) => "ptr".into(),
            TypeData::Vector(lane, count) => format!("<{count} x {}>", self.describe(*lane)),
            TypeData::Matrix { row, rows } => format!("matrix [{rows} x {}]", self.describe(*row)),
            TypeData::Array(element, count) => format!("[{count} x {}]", self.describe(*element)),
            TypeData::Struct(record) => format!("struct {}", record.name).trim_end().into(),
            TypeData::Handle(handle) => format!("{:?}", handle.kind),
            other => format!("{other:?}").to_lowercase(),
        }
    }
}
