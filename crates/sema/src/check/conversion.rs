//! Which types convert to which, and at what cost to an overload.

use hlslc_ir::{HandleFlags, ResourceKind};
use hlslc_source::{Diagnostic, Loc};
use hlslc_syntax::Version;

use super::{Checker, failed};
use crate::options::Fact;
use crate::scalar::Scalar;
use crate::tree::{Expr, ExprKind, wide_literal_type};
use crate::types::{ObjectKind, RecordId, Type};

/// Costs add up over a call's arguments. Any number of one kind is cheaper than one of the next.
pub(super) type Cost = u64;

const SPLAT: Cost = 1;
const PROMOTION: Cost = 1 << 8;
/// Each of the next two costs twice over: for the target, and more for the source.
const SIGN_CHANGE: Cost = 1 << 16;
const CAST: Cost = 1 << 32;
const TRUNCATION: Cost = 1 << 48;

impl<'a> Checker<'a> {
    /// An implicit conversion.
    #[inline]
    pub(super) fn convert(&mut self, value: Expr<'a>, to: Type) -> Expr<'a> {
        if value.ty == to { value } else { self.convert_implicitly(value, to) }
    }

    fn convert_implicitly(&mut self, value: Expr<'a>, to: Type) -> Expr<'a> {
        if self.conversion_cost(value.ty, to).is_none() {
            let mut error = Diagnostic::error(
                value.loc,
                format!("cannot convert `{}` to `{}`", self.describe(value.ty), self.describe(to)),
            );
            if self.can_cast(value.ty, to) {
                error = error.help(format!("a cast can: `({})value`", self.describe(to)));
            }
            self.report(error);
            return failed(value.loc);
        }
        self.warn_of_loss(&value, to);
        self.converted(value, to)
    }

    pub(super) fn warn_of_loss(&mut self, value: &Expr<'a>, to: Type) {
        let (Type::Numeric(from_scalar, from_shape), Type::Numeric(scalar, shape)) = (value.ty, to) else { return };
        let is_narrower = scalar.bits() < from_scalar.bits() && scalar.is_float() == from_scalar.is_float();
        let what = if shape.count() < from_shape.count() {
            "implicit truncation"
        } else if is_narrower
            && !from_scalar.is_literal()
            && scalar != Scalar::Bool
            && self.program.evaluate(value).is_none()
        {
            "possible loss of precision in the conversion"
        } else {
            return;
        };
        self.warn(
            "conversion",
            value.loc,
            format!("{what} of `{}` to `{}`", self.describe(value.ty), self.describe(to)),
        );
    }

    /// `(Type)value`
    pub(super) fn cast(&mut self, value: Expr<'a>, to: Type, loc: Loc) -> Expr<'a> {
        if !self.can_cast(value.ty, to) {
            return self.fail(loc, format!("cannot cast `{}` to `{}`", self.describe(value.ty), self.describe(to)));
        }
        self.converted(value, to)
    }

    fn can_cast(&self, from: Type, to: Type) -> bool {
        let from = self
            .program
            .as_object(from)
            .filter(|object| object.is_view() && from != to)
            .map_or(from, |view| view.element.ty);
        let (source, target) = (self.program.contents(from), self.program.contents(to));
        match (self.program.underlying(from), self.program.underlying(to)) {
            _ if to == Type::Void || self.conversion_cost(from, to).is_some() => true,
            (Type::Numeric(_, from), Type::Numeric(_, to)) => from.converts_to(to),
            (Type::Void | Type::String | Type::Object(_), _) | (_, Type::String | Type::Object(_)) => false,
            _ if self.is_unbounded(to) => false,
            (Type::Numeric(_, shape), _) if shape.count() == 1 => target.objects == 0 || self.options.has(Fact::Spirv),
            _ => {
                source.total() >= target.total()
                    && self.leaves_agree(from, to, |a, b| a == b || a.scalar().and(b.scalar()).is_some())
            }
        }
    }

    /// Compares the scalars and objects of two types, as far as the shorter goes.
    fn leaves_agree(&self, a: Type, b: Type, agree: impl Fn(Type, Type) -> bool) -> bool {
        self.leaves(a).zip(self.leaves(b)).all(|(a, b)| agree(a, b))
    }

    /// `None` if there is no implicit conversion.
    #[inline]
    pub(super) fn conversion_cost(&self, from: Type, to: Type) -> Option<Cost> {
        match (from, to) {
            _ if from == to => Some(0),
            (Type::Numeric(from_scalar, from), Type::Numeric(to_scalar, to)) => from.converts_to(to).then(|| {
                let shape =
                    if to.count() < from.count() { TRUNCATION } else { SPLAT * Cost::from(to.count() > from.count()) };
                shape + scalar_cost(from_scalar, to_scalar)
            }),
            _ => self.compound_conversion_cost(from, to),
        }
    }

    fn compound_conversion_cost(&self, from: Type, to: Type) -> Option<Cost> {
        match (from, to) {
            (Type::Error, _) | (_, Type::Error) => Some(0),
            (Type::Enum(id), Type::Numeric(..)) if !self.program.enums[id].is_scoped => {
                Some(SPLAT + self.conversion_cost(self.program.underlying(from), to)?)
            }
            (Type::Record(derived), Type::Record(base)) if self.bases_between(derived, base).is_some() => {
                Some(TRUNCATION * self.bases_between(derived, base)?)
            }
            (Type::Object(_), _) => self.object_conversion_cost(from, to),
            (Type::Array(source), Type::Array(target)) if self.is_unbounded(to) || self.is_unbounded(from) => {
                (self.program.array(source).element == self.program.array(target).element).then_some(SPLAT)
            }
            // Arrays and structs with the same scalars convert, but since HLSL 2021 two named structs do not.
            (Type::Array(_) | Type::Record(_), Type::Array(_) | Type::Record(_)) => {
                let is_named = |ty| matches!(ty, Type::Record(record) if !self.program.records[record].name.is_empty());
                let (source, target) = (self.program.without_arrays(from), self.program.without_arrays(to));
                let has_same_size = self.program.contents(from).total() == self.program.contents(to).total();
                match (source, target) {
                    _ if !has_same_size => None,
                    (Type::Numeric(a, from), Type::Numeric(b, to)) if from == to => Some(SPLAT + scalar_cost(a, b)),
                    _ if self.options.version >= Version::V2021 && is_named(from) && is_named(to) => None,
                    _ => self.leaves_agree(from, to, |a, b| a == b).then_some(CAST),
                }
            }
            _ => None,
        }
    }

    fn object_conversion_cost(&self, from: Type, to: Type) -> Option<Cost> {
        let source = self.program.as_object(from)?;
        let target = self.program.as_object(to).and_then(|object| object.resource());
        match (source.kind, target) {
            (ObjectKind::HeapEntry { is_sampler }, Some((kind, _))) => {
                (is_sampler == (kind == ResourceKind::Sampler)).then_some(CAST)
            }
            (_, None) if source.is_view() => Some(SPLAT + self.conversion_cost(source.element.ty, to)?),
            // `snorm`, `unorm` and matrix order belong to the declaration, not to the value.
            (ObjectKind::Resource(kind, flags), Some(other))
                if (kind, flags) == other && !flags.contains(HandleFlags::VIEW) =>
            {
                let target = self.program.as_object(to)?;
                (source.element.ty == target.element.ty && source.constants == target.constants).then_some(SPLAT)
            }
            _ => None,
        }
    }

    pub(super) fn is_heap_entry(&self, ty: Type) -> bool {
        self.program.as_object(ty).is_some_and(|object| matches!(object.kind, ObjectKind::HeapEntry { .. }))
    }

    /// A descriptor heap, or an entry of one. No variable can hold them.
    pub(super) fn is_heap(&self, ty: Type) -> bool {
        self.is_heap_entry(ty)
            || self.program.as_object(ty).is_some_and(|it| matches!(it.kind, ObjectKind::Heap { .. }))
    }

    pub(super) fn bases_between(&self, derived: RecordId, base: RecordId) -> Option<u64> {
        let mut chain = std::iter::successors(Some(derived), |&record| self.program.base_of(record));
        chain.position(|record| record == base).map(|steps| steps as u64)
    }

    /// A conversion that is known to be allowed.
    pub(super) fn converted(&mut self, value: Expr<'a>, to: Type) -> Expr<'a> {
        let (from, loc) = (value.ty, value.loc);
        if from == to || from == Type::Error || to == Type::Error {
            return if from == to { value } else { failed(loc) };
        }
        let scalars = self.program.underlying(from).scalar().zip(self.program.underlying(to).scalar());
        let kind = match (value.kind, scalars) {
            (ExprKind::Constant(number), Some((from, scalar))) => {
                let constant = ExprKind::Constant(number.convert(from, scalar));
                if self.program.underlying(to) == Type::of(scalar) {
                    constant
                } else {
                    ExprKind::Convert(self.alloc(Expr { kind: constant, ty: Type::of(scalar), loc }))
                }
            }
            // Literals take their type before a choice between them, so that they keep their range.
            (
                ExprKind::Conditional(&[condition, a, b]) | ExprKind::Select(&[condition, a, b]),
                Some((literal, scalar)),
            ) if literal.is_literal() && literal != scalar => {
                let ty = from.with_scalar(scalar);
                let operands = [condition, self.converted(a, ty), self.converted(b, ty)];
                let choose =
                    if matches!(value.kind, ExprKind::Select(_)) { ExprKind::Select } else { ExprKind::Conditional };
                return self.converted(Expr { kind: choose(self.alloc(operands)), ty, loc }, to);
            }
            _ if from.scalar() == Some(Scalar::LiteralInt)
                && self.program.underlying(to).scalar().is_none_or(Scalar::is_float)
                && let Some(wide) = wide_literal_type(&[value]) =>
            {
                let exact = self.converted(value, from.with_scalar(wide));
                ExprKind::Convert(self.alloc(exact))
            }
            _ if self.is_heap_entry(from) => ExprKind::HeapEntry(self.alloc(value)),
            _ => match (from, to) {
                (Type::Record(derived), Type::Record(base)) if self.bases_between(derived, base).is_some() => {
                    return self.as_base(value, base);
                }
                (Type::Object(_), Type::Record(_) | Type::Numeric(..) | Type::Array(_)) => {
                    let contents = self.view_contents(value);
                    // Any other object comes here only after an error.
                    return if contents.ty == from { failed(loc) } else { self.converted(contents, to) };
                }
                _ => ExprKind::Convert(self.alloc(value)),
            },
        };
        Expr { kind, ty: to, loc }
    }

    pub(super) fn as_base(&self, mut value: Expr<'a>, base: RecordId) -> Expr<'a> {
        while let Type::Record(record) = value.ty
            && let Some(next) = self.program.base_of(record).filter(|_| record != base)
        {
            value = Expr { kind: ExprKind::Field(self.alloc(value), 0), ty: Type::Record(next), loc: value.loc };
        }
        value
    }

    /// The struct in a `ConstantBuffer<T>`; any other value itself.
    #[inline]
    pub(super) fn view_contents(&self, value: Expr<'a>) -> Expr<'a> {
        match self.program.as_object(value.ty) {
            Some(view) if view.is_view() => {
                Expr { kind: ExprKind::Contents(self.alloc(value)), ty: view.element.ty, loc: value.loc }
            }
            _ => value,
        }
    }
}

/// Both types are measured against the one in which they meet.
fn scalar_cost(from: Scalar, to: Scalar) -> Cost {
    let common = from.combine(to);
    let widens = from.is_float() == common.is_float()
        && !from.is_literal()
        && from != Scalar::Bool
        && (from.bits() < common.bits() || from.is_float());
    let distance = |scalar: Scalar| match scalar {
        _ if scalar == common => 0,
        _ if scalar.is_literal() && scalar.is_float() == common.is_float() && !common.is_min_precision() => 0,
        _ if scalar.is_integer()
            && common.is_integer()
            && scalar.bits() == common.bits()
            && !scalar.is_min_precision() =>
        {
            SIGN_CHANGE
        }
        _ => CAST,
    };
    distance(to) + if widens && from != common { PROMOTION } else { distance(from) << 8 }
}
