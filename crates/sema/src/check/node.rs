//! The methods and subscripts of a work graph's objects, whose results a table's row cannot state.

use hlslc_ir::{Intrinsic, NodeFlags};
use hlslc_source::Loc;

use super::Checker;
use super::expression::constant;
use crate::attributes::AttributeKind;
use crate::builtins::Lowering;
use crate::builtins::nodes::{OUTPUT_ELEMENT, record_batch};
use crate::constant::Number;
use crate::tree::{BuiltinCall, Expr, ExprKind};
use crate::types::{Object, ObjectKind, Type};

impl<'a> Checker<'a> {
    /// Any other call is left as it is.
    pub(super) fn finish_node_method(&mut self, expr: Expr<'a>, object: Object) -> Expr<'a> {
        let ExprKind::Builtin(call) = expr.kind else { return expr };
        let sharing = match call.builtin.lowering {
            Lowering::Named(Intrinsic::NodeThreadRecords) => NodeFlags::THREAD,
            Lowering::Named(Intrinsic::NodeGroupRecords) => NodeFlags::GROUP,
            Lowering::Named(Intrinsic::NodeRecord) => {
                let given = call.args.first().filter(|index| !matches!(index.kind, ExprKind::Absent));
                let index = given.copied().unwrap_or(constant(Type::UINT, Number::Int(0), expr.loc));
                return Expr { kind: ExprKind::Element(self.alloc([call.object, index])), ..expr };
            }
            Lowering::Named(Intrinsic::NodeFinishSharing) if !self.is_tracked(object.element.ty) => {
                let record = self.describe(object.element.ty);
                return self.fail(expr.loc, format!("this needs `[NodeTrackRWInputSharing]` on the struct `{record}`"));
            }
            _ => return expr,
        };
        let kind = ObjectKind::Node(NodeFlags::OUTPUT | NodeFlags::WRITABLE | sharing);
        Expr { ty: self.object_type(Object { kind, ..object }), ..expr }
    }

    fn is_tracked(&self, ty: Type) -> bool {
        matches!(ty, Type::Record(id) if self.program.records[id].attributes.has(AttributeKind::NodeTrackInputSharing))
    }

    pub(super) fn node_subscript(&mut self, base: Expr<'a>, object: Object, index: Expr<'a>, loc: Loc) -> Expr<'a> {
        let index = self.convert(index, Type::UINT);
        match object.kind {
            ObjectKind::Node(flags) if flags.contains(NodeFlags::ARRAY) => {
                let call = BuiltinCall { builtin: &OUTPUT_ELEMENT[0], object: base, args: self.slice(&[index]) };
                let ty = self.object_type(Object { kind: ObjectKind::Node(flags - NodeFlags::ARRAY), ..object });
                Expr { kind: ExprKind::Builtin(self.alloc(call)), ty, loc }
            }
            _ if record_batch(&object) => {
                Expr { kind: ExprKind::Element(self.alloc([base, index])), ty: object.element.ty, loc }
            }
            _ => self.fail(loc, format!("`{}` cannot be indexed", self.describe(base.ty))),
        }
    }
}
