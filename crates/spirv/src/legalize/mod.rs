//! Rewrites, as IR, what SPIR-V has no one instruction for.
//!
//! Afterwards system values are loads of built-in globals, a raw buffer's pointer counts words and not bytes, whatever
//! ends an invocation ends its block, and nothing computes on a vector of more than four lanes.

mod bits;
mod control;
mod expand;
mod flatten;
mod raw_buffers;
mod system_values;

use hlslc_ir::{Builder, Function, Linkage, Module, Op, Value};
use hlslc_source::Diagnostics;

use crate::Options;
use crate::interface::{Interface, Owner};

struct Legalizer<'a> {
    interface: &'a mut Interface,
    owner: Owner,
    options: &'a Options,
    diagnostics: &'a mut Diagnostics,
    /// Loads of built-ins that never change, which go at the start of the function.
    invariants: Vec<Value>,
}

pub fn run(module: &mut Module, interface: &mut Interface, options: &Options, diagnostics: &mut Diagnostics) {
    control::join_hull_phases(module, interface);
    for function in module.functions.keys() {
        if module.functions[function].linkage == Linkage::External {
            let node = module.entry_points.iter().find(|it| it.function == function).and_then(|it| it.node.as_deref());
            hlslc_opt::check_node_tokens(&module.cx, &module.functions[function], node, diagnostics);
            let owner = interface.owner(module, function);
            let mut legalizer = Legalizer { interface, owner, options, diagnostics, invariants: Vec::new() };
            let func = &mut module.functions[function];
            Builder::rewrite(&mut module.cx, func, |b, value| legalizer.rewrite(b, value));
            func[Function::ENTRY].insts.splice(..0, legalizer.invariants);
            if options.flatten_resource_arrays {
                flatten::branch_on_indices(&mut module.cx, func);
            }
            control::isolate_exits(&mut module.cx, func, options);
        }
    }
}

impl Legalizer<'_> {
    fn rewrite(&mut self, b: &mut Builder, value: Value) -> Option<Value> {
        let inst = &b.func[value];
        let (op, ty) = (inst.op, inst.ty);
        match op {
            Op::Load | Op::Store | Op::Atomic(_) | Op::CompareExchange => raw_buffers::access(b, value),
            Op::Intrinsic(intrinsic) if let Some(result) = self.system_value(b, intrinsic, value) => Some(result),
            Op::Phi | Op::Construct | Op::Element(_) | Op::Handle(_) => None,
            _ => {
                let args = b.func[value].args.clone();
                self.expand(b, op, ty, &args)
            }
        }
    }
}
