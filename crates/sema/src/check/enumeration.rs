//! Enums.

use hlslc_syntax::ast;

use super::Checker;
use super::scope::{Entity, ScopeKind};
use crate::constant::Number;
use crate::scalar::Scalar;
use crate::tree::Enum;
use crate::types::{Qualified, Shape, Type};

impl<'a> Checker<'a> {
    pub(super) fn enumeration(&mut self, written: &'a ast::Enum<'a>) -> Type {
        let earlier = written.name.and_then(|name| match written.enumerators {
            Some(_) => self.scopes.declared_here(name.symbol),
            None => self.lookup(name.symbol),
        });
        let id = match earlier {
            Some(Entity::Type(Qualified { ty: Type::Enum(id), .. })) => id,
            _ => {
                if written.enumerators.is_none() && !written.is_scoped && written.underlying.is_none() {
                    self.error(written.loc, "an enum that is defined later needs its underlying type here");
                }
                let underlying = self.underlying_scalar(written);
                let name = written.name.map_or("enum".into(), |name| self.qualified_name(name.symbol));
                let scope = self.new_scope(ScopeKind::Bindings, written.name.map(|name| name.symbol));
                self.enum_scopes.push(scope);
                let id = self.program.enums.push(Enum {
                    name: self.arena.alloc_str(&name),
                    underlying,
                    is_scoped: written.is_scoped,
                    is_natural: false,
                    pointee: None,
                });
                if let Some(name) = written.name {
                    self.declare(name, Entity::Type(Type::Enum(id).into()));
                }
                id
            }
        };
        let (scope, mut underlying) = (self.enum_scopes[id], self.program.enums[id].underlying);
        let (mut values, is_fixed) = (Vec::new(), written.is_scoped || written.underlying.is_some());
        let (mut least, mut greatest) = (0, 0);
        self.within(scope, |this| {
            let mut next = 0;
            for (name, value) in written.enumerators.unwrap_or(&[]) {
                let value = value.as_ref().and_then(|value| this.integer_constant(value)).unwrap_or(next);
                (least, greatest) = (least.min(value), greatest.max(value));
                if !is_fixed {
                    // As in DXC, a value that only `uint` holds wraps around beside a negative one.
                    let greatest = if least < 0 && greatest <= u32::MAX.into() { 0 } else { greatest };
                    underlying = Scalar::wider_than_int(least, greatest).unwrap_or(Scalar::Int);
                }
                let value = Number::Int(value).convert(Scalar::Int64, underlying).as_int();
                // Within its own list, an enumerator is a plain integer.
                this.declare(*name, Entity::Constant(Type::of(underlying), value));
                values.push((*name, value));
                next = value.wrapping_add(1);
            }
        });
        self.program.enums[id] = Enum { underlying, is_natural: !is_fixed && least == 0, ..self.program.enums[id] };
        for (name, value) in values {
            let enumerator =
                Entity::Constant(Type::Enum(id), Number::Int(value).convert(Scalar::Int64, underlying).as_int());
            self.scopes.insert(scope, name.symbol, enumerator);
            if !written.is_scoped {
                self.declare(name, enumerator);
            }
        }
        Type::Enum(id)
    }

    fn underlying_scalar(&mut self, written: &'a ast::Enum<'a>) -> Scalar {
        match written.underlying.as_ref().map(|ty| self.type_name(ty).ty) {
            Some(Type::Numeric(scalar, Shape::Scalar)) if !scalar.is_float() => return scalar,
            Some(Type::Error) | None => {}
            Some(other) => self.error(written.loc, format!("an enum cannot be based on `{}`", self.describe(other))),
        }
        Scalar::Int
    }
}
