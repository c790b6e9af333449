//! What may be written.

use hlslc_source::Diagnostic;
use hlslc_syntax::ast::Modifiers;

use super::Checker;
use crate::options::Fact;
use crate::tree::{Expr, ExprKind, Storage, VariableId};
use crate::types::Type;

enum Obstacle {
    Const(VariableId),
    Uniform(VariableId),
    Other(&'static str),
}

impl<'a> Checker<'a> {
    /// Marks the variable as written, or reports why `place` cannot be.
    #[inline]
    pub(super) fn require_writable(&mut self, place: &Expr<'a>) {
        self.side_effects += 1;
        let Err(obstacle) = self.mark_written(place) else { return };
        let error = |reason: String| Diagnostic::error(place.loc, format!("cannot write to {reason}"));
        let declared = |id: VariableId| self.program.variables[id].name;
        self.report(match obstacle {
            Obstacle::Other(reason) => error(reason.into()),
            Obstacle::Const(id) => error(format!("`{}`, which is `const`", self.text(declared(id).symbol)))
                .label(declared(id).loc, "declared here"),
            Obstacle::Uniform(id) => error(format!("the uniform `{}`", self.text(declared(id).symbol)))
                .label(declared(id).loc, "declared here")
                .help("a global is constant unless it is `static` or `groupshared`"),
        });
    }

    pub(super) fn is_writable_place(&mut self, place: &Expr<'a>) -> bool {
        self.mark_written(place).is_ok()
    }

    fn mark_written(&mut self, place: &Expr<'a>) -> Result<(), Obstacle> {
        match place.kind {
            _ if place.ty == Type::Error => Ok(()),
            ExprKind::Variable(id) => {
                let variable = &mut self.program.variables[id];
                match variable.storage {
                    _ if variable.ty.has(Modifiers::CONST) => return Err(Obstacle::Const(id)),
                    Storage::Uniform if !self.options.has(Fact::Compatibility) => return Err(Obstacle::Uniform(id)),
                    _ => variable.is_written = true,
                }
                Ok(())
            }
            ExprKind::This if self.body.is_const => Err(Obstacle::Other("the object of a `const` method")),
            ExprKind::This => Ok(()),
            ExprKind::Field(base, index) => match base.ty {
                Type::Record(record)
                    if self.program.records[record].fields[index as usize].ty.has(Modifiers::CONST) =>
                {
                    Err(Obstacle::Other("a `const` member"))
                }
                _ => self.mark_written(base),
            },
            ExprKind::Index([base, _]) if matches!(base.ty, Type::Object(_)) => Err(Obstacle::Other("a patch")),
            ExprKind::Index([base, _]) => self.mark_written(base),
            ExprKind::Swizzle(base, lanes) => {
                let lanes = lanes.as_slice();
                if (1..lanes.len()).any(|i| lanes[..i].contains(&lanes[i])) {
                    return Err(Obstacle::Other("a swizzle that repeats a component"));
                }
                self.mark_written(base)
            }
            ExprKind::Element([resource, _]) | ExprKind::Subresource([resource, ..]) => {
                self.mark_resource_written(resource)
            }
            ExprKind::Contents(pointer) if self.program.pointee(pointer.ty).is_some() => Ok(()),
            ExprKind::Contents(_) => Err(Obstacle::Other("a constant buffer")),
            ExprKind::Assign([target, _]) | ExprKind::Update { operands: [target, _], gives_old_value: false, .. } => {
                self.mark_written(target)
            }
            ExprKind::Comma([_, last]) => self.mark_written(last),
            // A cast that keeps the scalars, as in `(float3)v = ...`, names a part of its operand.
            ExprKind::Convert(operand) if self.is_partial_view(operand.ty, place.ty) => self.mark_written(operand),
            _ => Err(Obstacle::Other("a temporary value")),
        }
    }

    fn mark_resource_written(&self, resource: &Expr) -> Result<(), Obstacle> {
        let is_writable = self.program.as_object(resource.ty).is_some_and(|object| self.is_writable(object));
        if is_writable { Ok(()) } else { Err(Obstacle::Other("a read-only resource")) }
    }

    fn is_partial_view(&self, whole: Type, part: Type) -> bool {
        let (given, taken) = (self.program.contents(whole), self.program.contents(part));
        let fits = taken.objects == 0 && given.objects == 0 && taken.numbers <= given.numbers;
        fits && !matches!((whole, part), (Type::Enum(_), _) | (Type::Numeric(..), Type::Enum(_)))
            && (whole.scalar().is_none() || part.scalar().is_some())
            && self.leaves(whole).zip(self.leaves(part)).all(|(a, b)| a == b)
    }
}
