//! Initialiser lists and constructors. Both take the scalars of their items in order, whatever the braces say.

use hlslc_source::Loc;
use hlslc_syntax::ast;

use super::{Checker, failed};
use crate::tree::{Expr, ExprKind, Exprs};
use crate::types::{ObjectKind, Shape, Type};

impl<'a> Checker<'a> {
    /// The result has the length of an array that was declared without one.
    pub(super) fn initializer(&mut self, written: &'a ast::Expr<'a>, mut ty: Type) -> Expr<'a> {
        if !matches!(written.kind, ast::ExprKind::List(_)) {
            let value = self.expression(written);
            let takes_length = self.is_unbounded(ty) && self.conversion_cost(value.ty, ty).is_some();
            return if takes_length { value } else { self.convert(value, ty) };
        }
        let mut items = Vec::new();
        self.flatten_list(written, &mut items);
        if let Type::Array(array) = ty
            && self.is_unbounded(ty)
        {
            let element = self.program.array(array).element;
            let length = self.count_items(&items).div_ceil(self.program.contents(element).total().max(1));
            ty = self.array_of(element, length.clamp(1, u32::MAX.into()) as u32);
            if !self.check_size(ty, written.loc) {
                return failed(written.loc);
            }
        }
        self.construct(ty, &mut items, written.loc)
    }

    fn flatten_list(&mut self, written: &'a ast::Expr<'a>, items: &mut Vec<Expr<'a>>) {
        match written.kind {
            ast::ExprKind::List(inner) => inner.iter().for_each(|item| self.flatten_list(item, items)),
            _ => items.push(self.expression(written)),
        }
    }

    fn count_items(&self, items: &[Expr]) -> u64 {
        items.iter().fold(0, |count, item| count.saturating_add(self.program.contents(item.ty).total()))
    }

    /// `Type(args)`
    pub(super) fn constructor(&mut self, ty: Type, args: &mut Exprs<'a>, loc: Loc) -> Expr<'a> {
        match (ty, args.as_slice()) {
            (Type::Error, _) => failed(loc),
            (Type::Numeric(_, Shape::Scalar) | Type::Enum(_), &[value])
                if self.program.contents(value.ty).total() == 1 =>
            {
                self.cast(value, ty, loc)
            }
            (Type::Numeric(..), _) => self.construct(ty, args, loc),
            (Type::Record(_) | Type::Array(_) | Type::Object(_), &[value]) => self.cast(value, ty, loc),
            (_, []) if self.program.as_object(ty).is_some_and(|object| object.kind == ObjectKind::HitObject) => {
                let builtin =
                    &crate::builtins::overloads(crate::builtins::functions::FUNCTIONS, "dx::HitObject::MakeNop")[0];
                let object = Expr { kind: ExprKind::Absent, ty: Type::Void, loc };
                Expr {
                    kind: ExprKind::Builtin(self.alloc(crate::tree::BuiltinCall { builtin, object, args: &[] })),
                    ty,
                    loc,
                }
            }
            (_, []) if self.program.as_object(ty).is_some_and(|object| object.kind == ObjectKind::RayQuery) => {
                Expr { kind: ExprKind::Absent, ty, loc }
            }
            _ => {
                self.fail(loc, format!("`{}` has no constructor: use an initialiser list or a cast", self.describe(ty)))
            }
        }
    }

    fn construct(&mut self, ty: Type, items: &mut [Expr<'a>], loc: Loc) -> Expr<'a> {
        if ty == Type::Error || items.iter().any(|item| item.ty == Type::Error) {
            return failed(loc);
        }
        let (wanted, mut has_objects) = (self.program.contents(ty), false);
        for item in items.iter_mut() {
            if wanted.objects == 0 {
                *item = self.view_contents(*item);
            }
            has_objects |= self.program.contents(item.ty).objects > 0;
            if item.ty == Type::Void || self.is_unbounded(item.ty) {
                return self
                    .fail(item.loc, format!("`{}` cannot be an item of an initialiser", self.describe(item.ty)));
            }
        }
        let (expected, given) = (wanted.total(), self.count_items(items));
        if expected != given {
            let amount = if given < expected { "few" } else { "many" };
            return self.fail(
                loc,
                format!("too {amount} elements for `{}`: expected {expected}, have {given}", self.describe(ty)),
            );
        }
        let scalar = self.program.without_arrays(ty).scalar();
        if scalar.is_none() {
            self.convert_literals(ty, items);
        }
        if has_objects || wanted.objects > 0 {
            return self.construct_with_objects(ty, items, loc);
        }
        if let Some(scalar) = scalar {
            for item in items.iter_mut().filter(|item| item.ty.scalar().is_some_and(|own| own != scalar)) {
                *item = self.converted(*item, item.ty.with_scalar(scalar));
            }
        }
        match *items {
            [only] if only.ty == ty => Expr {
                kind: if matches!(only.kind, ExprKind::Constant(_)) {
                    only.kind
                } else {
                    ExprKind::Convert(self.alloc(only))
                },
                ty,
                loc,
            },
            _ => Expr { kind: ExprKind::Construct(self.slice(items)), ty, loc },
        }
    }

    /// Gives each literal the type of what it initialises, since it would otherwise pass through 32 bits.
    fn convert_literals(&mut self, ty: Type, items: &mut [Expr<'a>]) {
        let mut slots = self.leaves(ty);
        let target = |item: &Expr| {
            let own = slots.by_ref().take(self.program.contents(item.ty).total() as usize).map(Type::scalar);
            let common = own.reduce(|a, b| a.filter(|_| a == b))??;
            item.ty.scalar()?.is_literal().then(|| item.ty.with_scalar(common))
        };
        let targets: Vec<_> = items.iter().map(target).collect();
        drop(slots);
        for (item, target) in items.iter_mut().zip(targets) {
            *item = self.converted(*item, target.unwrap_or(item.ty));
        }
    }

    fn construct_with_objects(&mut self, ty: Type, items: &mut [Expr<'a>], loc: Loc) -> Expr<'a> {
        let mut slots = self.leaves(ty).collect::<Vec<_>>().into_iter();
        for item in items.iter_mut() {
            for leaf in self.leaves(item.ty).collect::<Vec<_>>() {
                let Some(slot) = slots.next() else { break };
                if self.conversion_cost(leaf, slot).is_none() {
                    return self.fail(
                        item.loc,
                        format!("cannot initialise `{}` with `{}`", self.describe(slot), self.describe(leaf)),
                    );
                }
                if self.is_heap_entry(leaf) {
                    *item = self.converted(*item, slot);
                }
            }
        }
        Expr { kind: ExprKind::Construct(self.slice(items)), ty, loc }
    }

    /// The type of each scalar and object, in order.
    pub(super) fn leaves(&self, ty: Type) -> impl Iterator<Item = Type> {
        let mut pending = vec![(ty, 1u32)];
        std::iter::from_fn(move || {
            loop {
                let (ty, repeats) = pending.pop()?;
                if repeats > 1 {
                    pending.push((ty, repeats - 1));
                }
                match self.program.underlying(ty) {
                    Type::Numeric(scalar, shape) if shape != Shape::Scalar => {
                        pending.push((Type::of(scalar), shape.count()))
                    }
                    _ if self.program.contents(ty).total() == 0 => {}
                    Type::Array(array) => {
                        pending.push((self.program.array(array).element, self.program.array(array).length))
                    }
                    Type::Record(record) => {
                        pending.extend(self.program.records[record].fields.iter().rev().map(|field| (field.ty.ty, 1)))
                    }
                    leaf => return Some(leaf),
                }
            }
        })
    }
}
