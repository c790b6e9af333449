//! The rules for a work graph's tokens, which can be checked once calls are inlined.

use cranelift_entity::SecondaryMap;
use hlslc_ir::barrier::{DEVICE_SCOPE, GROUP_SCOPE};
use hlslc_ir::{Block, Context, Function, Intrinsic, Node, NodeFlags, Op, Value};
use hlslc_source::{Diagnostic, Diagnostics};

fn node_operation(func: &Function, value: Value) -> Option<Intrinsic> {
    match func.inst(value)?.op {
        Op::Intrinsic(intrinsic) if intrinsic.is_node_operation() => Some(intrinsic),
        _ => None,
    }
}

/// Gives whether the function has node operations, and all of them are sound: then every token can be traced.
pub fn check_node_tokens(cx: &Context, func: &Function, node: Option<&Node>, diagnostics: &mut Diagnostics) -> bool {
    let Some(first) = func.placed_insts().find(|&value| node_operation(func, value).is_some()) else { return false };
    let Some(node) = node else {
        diagnostics.error(func[first].loc, "only a node shader can do this");
        return false;
    };
    let errors_before = diagnostics.error_count();
    for block in func.reverse_postorder() {
        for (position, &value) in func[block].insts.iter().enumerate() {
            if let Some(problem) = misuse(cx, func, node, value) {
                let loc = if func[value].op == Op::Phi { func.loc } else { func[value].loc };
                diagnostics.error(loc, problem);
                return false;
            }
            if node_operation(func, value) == Some(Intrinsic::NodeOutputComplete)
                && let Some(late) = later_use(func, func[value].args[0], block, position)
            {
                let error = Diagnostic::error(func[late].loc, "the records are used after they have been sent");
                diagnostics.report(error.label(func[value].loc, "sent here"));
            }
        }
    }
    diagnostics.error_count() == errors_before
}

fn misuse(cx: &Context, func: &Function, node: &Node, value: Value) -> Option<&'static str> {
    let (operation, args) = (node_operation(func, value), &func[value].args);
    let takes_token = operation.is_some_and(Intrinsic::takes_node_token);
    let is_token = |&arg: &Value| node_operation(func, arg).is_some_and(Intrinsic::gives_node_token);
    if args[usize::from(takes_token)..].iter().any(is_token) {
        return Some("a node's inputs, outputs and records cannot be chosen at run time, or kept in memory");
    }
    if matches!(func[value].op, Op::Store | Op::Atomic(_) | Op::CompareExchange) {
        let record = Some(func.root(args[0])).filter(|&it| node_operation(func, it) == Some(Intrinsic::NodeRecord))?;
        let (_, flags) = node.trace(cx, func, func[record].args[0])?;
        return (!flags.contains(NodeFlags::WRITABLE)).then_some("this writes to a read-only input record");
    }
    let token = *args.first().filter(|_| takes_token)?;
    let Some((_, flags)) = node.trace(cx, func, token) else {
        return Some("this object is none of the node's inputs, outputs or records");
    };
    let semantics = args.get(1).filter(|_| operation == Some(Intrinsic::NodeBarrier)).and_then(|&it| cx.as_u32(it))?;
    if semantics & DEVICE_SCOPE != 0 && flags.sharing() != NodeFlags::DISPATCH {
        Some("`DEVICE_SCOPE` needs records that the whole dispatch shares")
    } else if semantics & GROUP_SCOPE != 0 && flags.sharing() == NodeFlags::THREAD {
        Some("`GROUP_SCOPE` needs records that the group shares")
    } else {
        None
    }
}

/// A use of `records` that can follow the instruction at `position` of `start`, before they are allocated anew.
fn later_use(func: &Function, records: Value, start: Block, position: usize) -> Option<Value> {
    let refers = |&arg: &Value| {
        let root = func.root(arg);
        arg == records || node_operation(func, root) == Some(Intrinsic::NodeRecord) && func[root].args[0] == records
    };
    let (mut pending, mut is_seen) = (vec![(start, position + 1)], SecondaryMap::<Block, bool>::new());
    while let Some((block, from)) = pending.pop() {
        let ends_search = |&value: &Value| value == records || func[value].args.iter().any(refers);
        match func[block].insts[from..].iter().copied().find(ends_search) {
            Some(value) if value == records => {}
            Some(value) => return Some(value),
            None => {
                let successors = func[block].terminator.successors().iter().copied();
                let unseen = successors.filter(|&next| !std::mem::replace(&mut is_seen[next], true));
                pending.extend(unseen.map(|next| (next, 0)));
            }
        }
    }
    None
}
