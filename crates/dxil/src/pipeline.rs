//! The order of the passes, and what they hand on besides the IR.

use cranelift_entity::SecondaryMap;
use hlslc_ir::{Context, FuncId, Function, Linkage, Module, Terminator, Value};
use hlslc_opt::Effort;
use hlslc_source::Diagnostics;
use rustc_hash::FxHashMap;

use crate::Options;
use crate::abi::AbiTypes;
use crate::bindings::Bindings;
use crate::ops::Declarations;
use crate::passes::op_lower::Handle;
use crate::passes::{expand, member_arrays, memory, op_lower, resource_access, scalarize, stage_io};
use crate::signature::Interface;

pub struct Pass {
    pub name: &'static str,
    pub summary: &'static str,
    pub(crate) run: fn(&mut Module, &mut Backend),
}

pub const PASSES: &[Pass] = &[
    Pass {
        name: "dxil-intrinsic-expansion",
        summary: "spell out the intrinsics that DXIL has no operation for",
        run: |module, _| each_function(module, expand::expand_intrinsics),
    },
    Pass {
        name: "dxil-resource-access",
        summary: "turn accesses through resource pointers into resource operations",
        run: |module, Backend { declarations, diagnostics, .. }| {
            each_function(module, |cx, func| {
                hlslc_opt::resolve_handles(cx, func, diagnostics);
                resource_access::lower_resource_access(cx, func, declarations, diagnostics);
            })
        },
    },
    Pass {
        name: "dxil-stage-io",
        summary: "pack the signatures, and turn accesses of stage variables into operations",
        run: stage_io::lower_stage_variables,
    },
    Pass {
        name: "dxil-node-access",
        summary: "turn a work graph's intrinsics into operations, and access records scalar by scalar",
        run: crate::nodes::lower_nodes,
    },
    // The only memory left is that of variables and payloads.
    Pass {
        name: "dxil-legalize-memory",
        summary: "cut variables into scalars and flat arrays of scalars",
        run: memory::legalize_memory,
    },
    Pass {
        name: "dxil-scalarize",
        summary: "split vectors and matrices into scalars",
        run: |module, _| each_function(module, scalarize::scalarize),
    },
    // Also without optimisation: operands that must be constants only become so here.
    Pass {
        name: "dxil-simplify",
        summary: "fold, merge and remove what splitting has exposed",
        run: |module, backend| {
            let effort = if backend.options.optimize { Effort::Fast } else { Effort::Legal };
            each_function(module, |cx, func| {
                // A variable that has become a constant array needs memory again.
                if hlslc_opt::promote(cx, func) {
                    hlslc_opt::split_aggregates(cx, func);
                }
                hlslc_opt::simplify_with(cx, func, effort);
                hlslc_opt::remove_dead_code(cx, func);
            })
        },
    },
    Pass {
        name: "dxil-split-member-arrays",
        summary: "make each element of a resource array inside a struct or a cbuffer a resource of its own",
        run: |module, backend| member_arrays::split_member_arrays(module, backend.diagnostics),
    },
    // Last, since the optimiser knows nothing of DXIL's operations, and only live resources get registers.
    Pass {
        name: "dxil-op-lower",
        summary: "assign registers, and turn intrinsics into calls of DXIL's operations",
        run: op_lower::lower_operations,
    },
];

pub struct Backend<'a> {
    pub options: &'a Options,
    pub diagnostics: &'a mut Diagnostics,
    pub declarations: Declarations,
    pub abi: AbiTypes,
    /// One for each entry point.
    pub interfaces: Vec<Interface>,
    pub bindings: Bindings,
    pub handles: SecondaryMap<FuncId, FxHashMap<Value, Handle>>,
}

impl<'a> Backend<'a> {
    pub fn new(options: &'a Options, diagnostics: &'a mut Diagnostics) -> Self {
        let (declarations, abi, interfaces, bindings, handles) = Default::default();
        Backend { options, diagnostics, declarations, abi, interfaces, bindings, handles }
    }
}

fn each_function(module: &mut Module, mut run: impl FnMut(&mut Context, &mut Function)) {
    for id in defined_functions(module) {
        run(&mut module.cx, &mut module.functions[id]);
    }
}

/// The functions that inlining has not emptied.
pub fn defined_functions(module: &Module) -> Vec<FuncId> {
    let is_defined = |func: &Function| {
        func.linkage == Linkage::External || func[Function::ENTRY].terminator != Terminator::Unreachable
    };
    module.functions.iter().filter(|(_, func)| is_defined(func)).map(|(id, _)| id).collect()
}

/// The position of the first entry point that each function is or belongs to.
pub fn entries_by_function(module: &Module) -> SecondaryMap<FuncId, Option<usize>> {
    let mut entries = SecondaryMap::new();
    for (position, entry) in module.entry_points.iter().enumerate().rev() {
        entry.functions().for_each(|id| entries[id] = Some(position));
    }
    entries
}
