//! The `Interlocked` functions and methods.

use hlslc_ir::{self as ir, AddressSpace, CastOp, Op, Value};
use hlslc_sema::builtins::Atomic;
use hlslc_sema::types::Type;

use super::Call;
use crate::body::Body;
use crate::body::place::PlaceKind;

impl Body<'_, '_, '_> {
    pub(super) fn atomic(&mut self, atomic: Atomic, call: &Call) -> Value {
        let (Some(address), Some(value), Some(ty)) =
            (self.atomic_address(call), call.input("value"), call.arg("value").map(|value| value.ty))
        else {
            let message = "an atomic works on a `groupshared` variable, or on a scalar in a writable resource";
            return self.fail(call.written.args[0].loc, message, Type::Void);
        };
        self.b.loc = call.loc;
        let own = self.b.type_of(value);
        let integer = if own == ir::Type::F32 { ir::Type::I32 } else { own };
        let mut operands = ir::Args::from_slice(&[address]);
        operands.extend(
            call.input("expected")
                .into_iter()
                .chain([value])
                .map(|operand| self.b.cast(CastOp::Bitcast, operand, integer)),
        );
        let op = match atomic {
            Atomic::Update(signed, unsigned) => Op::Atomic(self.by_kind(ty, [unsigned, signed, unsigned])),
            Atomic::Compare => Op::CompareExchange,
        };
        let original = self.b.append(op, integer, &operands);
        if let Some(target) = call.arg("original") {
            let original = self.b.cast(CastOp::Bitcast, original, own);
            self.output(target, original, ty);
        }
        original
    }

    fn atomic_address(&mut self, call: &Call) -> Option<Value> {
        let Some(destination) = call.arg("destination") else {
            return Some(self.resource_pointer(call.object, call.inputs[0]));
        };
        let (PlaceKind::Memory(address) | PlaceKind::Texel(address)) = self.place(destination).kind else {
            return None;
        };
        let root = self.b.func.root(address);
        match (self.b.func.inst(root).map(|inst| inst.op), self.b.cx.as_global(root)) {
            (Some(Op::Alloca(_)), _) => return None,
            (_, Some(global)) if self.b.cx.globals[global].space == AddressSpace::Private => return None,
            (Some(Op::Param(_)), _) => self.unit.atomic_params.extend(destination.root_variable()),
            _ => {}
        }
        Some(address)
    }
}
