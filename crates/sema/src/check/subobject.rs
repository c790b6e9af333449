//! A library's subobjects. They are declared like globals, but no code can refer to them.

use hlslc_ir::{Subobject, SubobjectKind as Kind};
use hlslc_syntax::ast;

use super::Checker;
use super::scope::ScopeKind;
use crate::tree::{Expr, ExprKind};
use crate::types::Type;

#[derive(Clone, Copy, PartialEq)]
enum Member {
    Number,
    Text,
    /// Or an empty string.
    OptionalText,
}

fn members(kind: Kind) -> &'static [Member] {
    use Member::*;
    match kind {
        Kind::StateObjectConfig | Kind::RaytracingPipelineConfig => &[Number],
        Kind::RaytracingShaderConfig | Kind::RaytracingPipelineConfig1 => &[Number, Number],
        Kind::GlobalRootSignature | Kind::LocalRootSignature => &[Text],
        Kind::SubobjectToExportsAssociation => &[Text, OptionalText],
        Kind::TriangleHitGroup => &[OptionalText, OptionalText],
        Kind::ProceduralPrimitiveHitGroup => &[OptionalText, OptionalText, Text],
    }
}

impl<'a> Checker<'a> {
    pub(super) fn subobject(&mut self, kind: Kind, ty: Type, declarator: &'a ast::Declarator<'a>) {
        let (name, members) = (declarator.name, members(kind));
        let mut subobject = Subobject { name: self.text(name.symbol).into(), kind, numbers: vec![], texts: vec![] };
        let problem = match declarator.initializer.map(|initializer| initializer.kind) {
            _ if self.scopes.is_local() || self.scopes.kind() != ScopeKind::Namespace => {
                "a subobject must be declared at global scope".into()
            }
            _ if matches!(ty, Type::Array(_)) => "there are no arrays of subobjects".into(),
            _ if self.program.subobjects.iter().any(|other| other.name == subobject.name) => {
                format!("there is already a subobject called `{}`", subobject.name)
            }
            Some(ast::ExprKind::List(items)) if items.len() == members.len() => {
                for (item, &member) in items.iter().zip(members) {
                    self.subobject_member(&mut subobject, item, member);
                }
                return self.program.subobjects.push(subobject);
            }
            _ => format!("`{kind:?}` needs an initialiser list of length {}", members.len()),
        };
        self.error(name.loc, problem);
    }

    fn subobject_member(&mut self, subobject: &mut Subobject, written: &'a ast::Expr<'a>, member: Member) {
        if member == Member::Number {
            return subobject.numbers.extend(self.integer_constant(written).map(|number| number as u32));
        }
        let item = self.expression(written);
        match self.constant_text(&item) {
            Some(("", _)) if member == Member::Text => self.error(item.loc, "this string cannot be empty"),
            Some((text, loc)) => subobject.texts.push((text.into(), loc)),
            None if item.ty == Type::Error => {}
            None => self.error(item.loc, "expected a constant string"),
        }
    }

    /// A literal, or a global string that is initialised with one.
    fn constant_text(&self, expr: &Expr<'a>) -> Option<(&'a str, hlslc_source::Loc)> {
        let literal =
            if let ExprKind::Variable(id) = expr.kind { self.program.variables[id].initializer? } else { expr };
        if let ExprKind::String(text) = literal.kind { Some((text, literal.loc)) } else { None }
    }
}
