//! State that DXIL keeps in values: the number of a ray query, and before shader model 6.6 whether a lane is a helper.
//! It goes through variables, which then become values.

use hlslc_ir::Intrinsic::{Discard, IsHelperLane, QueryAllocate, QueryObjectRayDirection};
use hlslc_ir::{BinaryOp, Builder, Context, Function, Op, Stage, Type, Value};

use super::Lowering;
use crate::build::Build;
use crate::ops::DxOp;

impl Lowering<'_, '_> {
    pub(super) fn lower_state(&mut self, cx: &mut Context, func: &mut Function) {
        let has = |intrinsic| func.placed_insts().any(|value| func[value].op == Op::Intrinsic(intrinsic));
        let tracks_helpers = cx.target.model.0 < 6 && self.stage == Stage::Pixel && has(IsHelperLane);
        let is_query = |value: Value| matches!(func[value].op, Op::Intrinsic(it) if is_on_query(it));
        if !tracks_helpers && !func.placed_insts().any(is_query) {
            return;
        }
        let is_helper = tracks_helpers.then(|| self.helper_variable(cx, func));
        Builder::rewrite(cx, func, |b, value| {
            let (Op::Intrinsic(intrinsic), args) = (b.func[value].op, b.func[value].args.clone()) else { return None };
            match (intrinsic, is_helper) {
                (QueryAllocate, _) => {
                    let (op, count) =
                        if b.cx.is_zero(args[2]) { (DxOp::AllocateRayQuery, 1) } else { (DxOp::AllocateRayQuery2, 2) };
                    let number = self.call(b, op, Type::VOID, &args[1..=count]);
                    return Some(b.store(args[0], number));
                }
                (IsHelperLane, Some(variable)) => return Some(b.load(Type::BOOL, variable)),
                (Discard, Some(variable)) => {
                    let before = b.load(Type::BOOL, variable);
                    let after = b.binary(BinaryOp::Or, before, args[0]);
                    b.store(variable, after);
                }
                _ if is_on_query(intrinsic) => b.func[value].args[0] = b.load(Type::I32, args[0]),
                _ => {}
            }
            None
        });
        if hlslc_opt::promote(cx, func) {
            hlslc_opt::remove_dead_code(cx, func);
        }
    }

    /// A lane starts as a helper if it covers no sample.
    fn helper_variable(&mut self, cx: &mut Context, func: &mut Function) -> Value {
        let rest = std::mem::take(&mut func[Function::ENTRY].insts);
        let b = &mut Builder::new(cx, func, Function::ENTRY);
        let (variable, coverage) = (b.alloca(Type::BOOL), self.call(b, DxOp::Coverage, Type::I32, &[]));
        let is_covered = b.is_nonzero(coverage);
        let is_helper = b.not(is_covered);
        b.store(variable, is_helper);
        func[Function::ENTRY].insts.extend(rest);
        variable
    }
}

/// Whether the first operand is the address of a ray query.
pub fn is_on_query(intrinsic: hlslc_ir::Intrinsic) -> bool {
    (QueryAllocate..=QueryObjectRayDirection).contains(&intrinsic)
}
