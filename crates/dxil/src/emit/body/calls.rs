//! Calls of DXIL's operations, and of the functions of other libraries.

use hlslc_bitcode as bc;
use hlslc_ir::{ExternalId, Function, Inst, Type, Value};

use super::{Operands, Writer};
use crate::ops::{Attribute, as_dx_op};
use crate::program::symbol_name;

impl Writer<'_, '_> {
    pub(super) fn call_external(&mut self, external: ExternalId, inst: &Inst) -> bc::Value {
        let cx = self.e.cx;
        let op = as_dx_op(cx, inst).map(|(op, _)| op);
        let operand =
            |&arg: &Value| if op.is_some() && cx.is_undef(arg) { self.value(arg) } else { self.argument(arg) };
        let operands: Operands = inst.args.iter().map(operand).collect();
        let result = match cx.types.is_pointer(inst.ty).then(|| self.e.program.declarations.pointee(external)).flatten()
        {
            Some(pointee) if op == Some(crate::ops::DxOp::GetNodeRecordPtr) => {
                self.e.pointer_to(pointee, crate::emit::RECORD)
            }
            Some(pointee) => self.e.pointer_to(pointee, 0),
            None => self.e.ty(inst.ty),
        };
        let callee = self.e.externals[external].unwrap_or_else(|| {
            let params: Vec<_> = operands.iter().map(|&operand| self.type_of(operand)).collect();
            let ty = self.e.module.function_type(result, &params);
            let attributes = self.e.module.function_attributes(op.map_or(&[], |op| attributes(op.row().attribute)));
            self.e.module.add_function(&symbol_name(&cx.externals[external].name), ty, attributes)
        });
        self.e.externals[external] = Some(callee);
        let call = self.body.call(result, callee, &operands);
        if op.is_some() && self.is_precise(inst) && is_float_work(cx, self.func, inst) {
            self.mark(call, "dx.precise");
        }
        call.into()
    }
}

/// Whether a call gives or stores a float of full precision. The validator refuses `precise` at minimum precision.
fn is_float_work(cx: &hlslc_ir::Context, func: &Function, inst: &Inst) -> bool {
    let ty = if inst.ty == Type::VOID { inst.args.get(4).map_or(inst.ty, |&it| func.type_of(cx, it)) } else { inst.ty };
    cx.types.is_float(ty) && (ty != Type::F16 || cx.target.native_16bit)
}

fn attributes(attribute: Attribute) -> &'static [bc::AttributeKind] {
    use bc::AttributeKind::*;
    match attribute {
        Attribute::None => &[NoUnwind],
        Attribute::ReadNone => &[NoUnwind, ReadNone],
        Attribute::ReadOnly => &[NoUnwind, ReadOnly],
        Attribute::NoDuplicate => &[NoDuplicate, NoUnwind],
        Attribute::NoReturn => &[NoReturn, NoUnwind],
        Attribute::ArgumentMemory => &[ArgMemOnly, NoUnwind],
    }
}
