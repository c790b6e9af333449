//! What a node's kind of launch rules out.

use hlslc_ir::{EntryPoint, Launch};
use hlslc_source::{Diagnostic, Diagnostics};

use super::with_calls;
use crate::flags::{Flags, barrier_needs_group};
use crate::ops::as_dx_op;
use crate::program::Program;

pub fn check(program: &Program, entry: &EntryPoint, diagnostics: &mut Diagnostics) {
    let Some(node) = entry.node.as_ref().filter(|node| node.launch != Launch::Broadcasting) else { return };
    let (cx, func, is_alone) = (program.cx(), &program.module.functions[entry.function], node.launch == Launch::Thread);
    for inst in program.code(entry.function).insts(func).map(|value| &func[value]) {
        let problem = match as_dx_op(cx, inst) {
            Some((op, _)) if op.takes_derivatives() => "of all nodes, only a broadcasting one has derivatives",
            Some((op, operands)) if is_alone && barrier_needs_group(cx, op, operands) => {
                "this barrier needs a thread group, and a thread node has none"
            }
            None if is_alone && Flags::of_instruction(cx, func, inst).contains(Flags::NEEDS_GROUP) => {
                "a thread node has no `groupshared` memory"
            }
            _ => continue,
        };
        return diagnostics.report(with_calls(cx, Diagnostic::error(inst.loc, problem), inst.inlined_at));
    }
}
