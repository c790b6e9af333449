//! Matching a call against the rows of an intrinsic.

use hlslc_ir::{HandleFlags, Intrinsic, ResourceKind};
use hlslc_source::Diagnostic;
use smallvec::{SmallVec, smallvec};

use super::call::{Call, Misfit};
use super::suggestion::{not_supported, suggest};
use super::template::Argument;
use super::{Checker, failed};
use crate::builtins::methods::METHODS;
use crate::builtins::names::RAY_DESC;
use crate::builtins::nodes::any_records;
use crate::builtins::{Builtin, Class, Lowering, Pattern, Special, overloads};
use crate::options::Fact;
use crate::scalar::Scalar;
use crate::tree::{BuiltinCall, Expr, ExprKind, Exprs, wide_literal_type};
use crate::types::{Object, ObjectKind, Shape, Type};

/// What one argument becomes.
#[derive(Clone, Copy)]
enum Slot {
    /// The parameter has no argument.
    Skipped,
    In(Type),
    Out,
}

struct Match {
    /// One for each parameter. Those not skipped take the arguments in order.
    slots: SmallVec<[Slot; 8]>,
    result: Type,
}

impl<'a> Checker<'a> {
    pub(super) fn builtin_method(&mut self, call: &Call<'a, '_>) -> Expr<'a> {
        let names = &self.program.names;
        let rows =
            *self.methods.entry(call.name.symbol).or_insert_with(|| overloads(METHODS, &names[call.name.symbol]));
        let Some((ty, &object)) = call.object.and_then(|object| Some((object.ty, self.program.as_object(object.ty)?)))
        else {
            return failed(call.name.loc);
        };
        if rows.iter().any(|row| (row.receiver)(&object)) {
            let checked = self.builtin_call(call, rows);
            return self.finish_node_method(checked, object);
        }
        let name = self.text(call.name.symbol);
        let error = Diagnostic::error(call.name.loc, format!("no method named `{name}` in `{}`", self.describe(ty)));
        let methods = METHODS.iter().filter(|row| (row.receiver)(&object)).map(|row| row.name);
        self.report(not_supported(name, call.name.loc).unwrap_or_else(|| suggest(error, name, methods)));
        failed(call.name.loc)
    }

    pub(super) fn fits_builtin(&self, call: &Call<'a, '_>, builtin: &Builtin) -> bool {
        self.match_builtin(call, builtin).is_ok()
    }

    pub(super) fn builtin_call(&mut self, call: &Call<'a, '_>, rows: &'static [Builtin]) -> Expr<'a> {
        let object = call.object.and_then(|object| self.program.as_object(object.ty)).copied();
        let mut misfits = SmallVec::<[Misfit; 4]>::new();
        for builtin in rows.iter().filter(|row| object.is_none_or(|object| (row.receiver)(&object))) {
            match self.match_builtin(call, builtin) {
                Ok(found) => return self.apply_builtin(call, builtin, found),
                Err(misfit) => misfits.push(misfit),
            }
        }
        let telling = misfits.iter().find(|misfit| !matches!(misfit, Misfit::Count { .. }));
        let error = match (telling, misfits.as_slice()) {
            (None, &[only]) => Diagnostic::error(call.name.loc, self.explain(only, call.args)),
            (Some(&misfit), _) | (None, &[misfit, ..]) => {
                self.no_match_error(call).help(self.explain(misfit, call.args))
            }
            (None, []) => self.no_match_error(call),
        };
        self.report(error);
        failed(call.name.loc)
    }

    fn apply_builtin(&mut self, call: &Call<'a, '_>, builtin: &'static Builtin, found: Match) -> Expr<'a> {
        let loc = call.name.loc;
        let absent = Expr { kind: ExprKind::Absent, ty: Type::Void, loc };
        let (mut given, mut args) = (call.args.iter().copied(), Exprs::new());
        for slot in found.slots {
            let arg = if let Slot::Skipped = slot { absent } else { given.next().unwrap_or(absent) };
            args.push(match slot {
                Slot::Skipped => absent,
                Slot::In(ty) => self.convert(arg, ty),
                Slot::Out => {
                    self.require_writable(&arg);
                    arg
                }
            });
        }
        let writes = match builtin.lowering {
            Lowering::Named(intrinsic) | Lowering::NamedWith(intrinsic, _) => {
                intrinsic.effects() == hlslc_ir::Effects::Write || intrinsic == Intrinsic::ObjectWithTableIndex
            }
            lowering => lowering == Lowering::Special(Special::Consume),
        };
        if matches!(
            builtin.lowering,
            Lowering::Named(Intrinsic::TraceRay | Intrinsic::ObjectTrace | Intrinsic::ObjectInvoke)
        ) {
            let payload = builtin.params.iter().zip(&args).find(|(param, _)| param.name == "payload");
            payload.into_iter().for_each(|(_, payload)| self.note_traced_payload(payload));
        }
        if builtin.lowering == Lowering::Named(Intrinsic::ObjectWithTableIndex) {
            call.object.iter().for_each(|object| _ = self.is_writable_place(object));
        }
        if builtin.name.starts_with("dx::") && !self.options.has(Fact::Model6_9) {
            self.warn("hlsl-availability", loc, format!("`{}` needs shader model 6.9", builtin.name));
        }
        self.side_effects += u32::from(writes);
        self.complete(found.result, loc);
        let call = BuiltinCall { builtin, object: call.object.unwrap_or(absent), args: self.slice(&args) };
        Expr { kind: ExprKind::Builtin(self.alloc(call)), ty: found.result, loc }
    }

    fn match_builtin(&self, call: &Call<'a, '_>, builtin: &Builtin) -> Result<Match, Misfit> {
        let object = call.object.and_then(|object| self.program.as_object(object.ty));
        match (builtin.lowering, object) {
            (Lowering::Special(Special::Dimensions), Some(object)) => return self.match_dimensions(call.args, object),
            (Lowering::Special(Special::Printf), _) => return self.match_printf(call.args),
            _ => {}
        }
        let (kind, flags) = object.and_then(Object::resource).unwrap_or((ResourceKind::Sampler, HandleFlags::empty()));
        let is_taken = |pattern: Pattern| match pattern {
            Pattern::Offset => !kind.is_cube(),
            Pattern::Sampler(_) => !flags.contains(HandleFlags::COMBINED),
            _ => true,
        };
        let patterns = || builtin.params.iter().map(|param| param.pattern);
        let least = patterns().take(builtin.required).filter(|&pattern| is_taken(pattern)).count();
        let most = patterns().filter(|&pattern| is_taken(pattern)).count();
        if !(least..=most).contains(&call.args.len()) {
            return Err(Misfit::Count { least, most });
        }
        if let Lowering::Special(special @ (Special::Mul | Special::Transpose | Special::Determinant)) =
            builtin.lowering
        {
            return self.match_matrix_function(special, builtin.class, call.args);
        }
        let generic = self.deduce_generic(builtin, patterns().filter(|&pattern| is_taken(pattern)), call.args)?;
        let resolve = |pattern, arg| self.resolve_pattern(pattern, generic, object, arg, call);
        let mut args = call.args.iter().enumerate();
        let mut slots = SmallVec::new();
        for pattern in patterns() {
            let Some((index, arg)) = is_taken(pattern).then(|| args.next()).flatten() else {
                slots.push(Slot::Skipped);
                continue;
            };
            let ty = resolve(pattern, Some(arg.ty)).ok_or(Misfit::Argument(index, None))?;
            let (slot, cost) = match pattern {
                Pattern::Out(_) | Pattern::InOut(_) => (Slot::Out, self.conversion_cost(ty, arg.ty)),
                _ => (Slot::In(ty), self.conversion_cost(arg.ty, ty)),
            };
            cost.ok_or(Misfit::Argument(index, Some(ty)))?;
            slots.push(slot);
        }
        let own = if builtin.lowering == Lowering::Special(Special::Select) { call.args[1].ty } else { Type::UINT };
        let result = resolve(builtin.result, Some(own)).ok_or(Misfit::Other("the result's type is not available"))?;
        let found = Match { slots, result };
        self.check_special(call, builtin, &found).map(|()| found)
    }

    /// The scalar and shape of `T`: the arguments' common scalar, and the smallest shape that is not a scalar's.
    fn deduce_generic(
        &self,
        builtin: &Builtin,
        patterns: impl Iterator<Item = Pattern>,
        args: &[Expr],
    ) -> Result<(Scalar, Shape), Misfit> {
        let (mut common, mut shape) = (None::<Scalar>, Shape::Scalar);
        for (index, (pattern, arg)) in patterns.zip(args).enumerate() {
            let is_atomic = matches!(builtin.lowering, Lowering::Atomic(_));
            let (Pattern::Generic(own_scalar, own_shape) | Pattern::InOut(&Pattern::Generic(own_scalar, own_shape))) =
                pattern
            else {
                continue;
            };
            let misfit = Misfit::Argument(index, None);
            let Type::Numeric(scalar, arg_shape) = self.program.underlying(arg.ty) else { return Err(misfit) };
            if own_scalar.is_none() && !(is_atomic && common.is_some()) {
                // Here the argument chooses between the signed operation and the unsigned one.
                let scalar = match (builtin.class, scalar) {
                    (Class::Signs32, Scalar::LiteralInt) if arg.literal_range().0 == 0 => Scalar::UInt,
                    (Class::Signs64, Scalar::LiteralInt) => wide_literal_type(&[*arg]).unwrap_or(scalar),
                    _ => scalar,
                };
                let fitted = builtin.class.fit(scalar).ok_or(misfit)?;
                if matches!(pattern, Pattern::InOut(_))
                    && (fitted != scalar || scalar.bits() < 32 || scalar == Scalar::Double || arg_shape.count() > 1)
                {
                    return Err(misfit);
                }
                common = Some(common.map_or(scalar, |common| common.combine(scalar)));
            }
            shape = match (shape, arg_shape) {
                _ if own_shape.is_some() => shape,
                (Shape::Scalar, other) | (other, Shape::Scalar) => other,
                (Shape::Vector(a), Shape::Vector(b)) => Shape::Vector(a.min(b)),
                (Shape::Matrix(a, b), Shape::Matrix(c, d)) => Shape::Matrix(a.min(c), b.min(d)),
                _ => return Err(misfit),
            };
            if matches!(shape, Shape::Matrix(..))
                && matches!(builtin.lowering, Lowering::Geometric(_) | Lowering::Special(Special::Dot))
            {
                return Err(misfit);
            }
        }
        let scalar = builtin.class.fit(common.unwrap_or(Scalar::Float)).unwrap_or(Scalar::Float);
        // A literal stays one only to give the result its type.
        let plain = if matches!(builtin.result, Pattern::Generic(None, _)) { scalar } else { scalar.concrete() };
        Ok(((scalar == Scalar::LiteralInt).then(|| wide_literal_type(args)).flatten().unwrap_or(plain), shape))
    }

    fn resolve_pattern(
        &self,
        pattern: Pattern,
        generic: (Scalar, Shape),
        object: Option<&Object>,
        arg: Option<Type>,
        call: &Call,
    ) -> Option<Type> {
        let kind = || Some(object?.resource()?.0);
        let arg_resource = || self.program.as_object(arg?)?.resource();
        let available = |scalar| self.available_scalar(scalar).or((scalar == Scalar::Float16).then_some(Scalar::Half));
        Some(match pattern {
            Pattern::Exact(Type::Numeric(scalar, shape)) => Type::Numeric(available(scalar)?, shape),
            Pattern::Exact(ty) => ty,
            Pattern::Generic(scalar, shape) => {
                Type::Numeric(scalar.map_or(Some(generic.0), available)?, shape.unwrap_or(generic.1))
            }
            Pattern::Own => match (call.template_args.first(), arg?) {
                (Some(Argument::Type(explicit)), _) => explicit.ty,
                (_, Type::Numeric(Scalar::LiteralInt, shape)) => Type::Numeric(Scalar::UInt, shape),
                (_, own) => own.concrete(),
            },
            Pattern::Element => object?.element.ty,
            Pattern::Gathered => Type::vector(object?.element.ty.scalar()?, 4),
            Pattern::Coordinates(scalar, extra) => Type::Numeric(scalar, Shape::lanes(kind()?.coordinates() + extra)),
            Pattern::Spatial(scalar) => Type::Numeric(scalar, Shape::lanes(kind()?.dimensions())),
            Pattern::Offset => Type::Numeric(Scalar::Int, Shape::lanes(kind()?.dimensions())),
            Pattern::Sampler(compares) => match arg_resource() {
                Some((ResourceKind::Sampler, flags)) => {
                    arg.filter(|_| compares.is_none_or(|it| it == flags.contains(HandleFlags::COMPARISON)))?
                }
                _ => self.heap_entry_as(arg?, ResourceKind::Sampler, compares == Some(true))?,
            },
            Pattern::Scene => match arg_resource() {
                Some((ResourceKind::AccelerationStructure, _)) => arg?,
                _ => self.heap_entry_as(arg?, ResourceKind::AccelerationStructure, false)?,
            },
            Pattern::HitObject => {
                Type::Object(crate::types::ObjectId(self.program.objects.get_index_of(&Object::hit())? as u32))
            }
            Pattern::Query => {
                arg.filter(|&ty| self.program.as_object(ty).is_some_and(|it| it.kind == ObjectKind::RayQuery))?
            }
            Pattern::Record => {
                arg.filter(|&ty| matches!(ty, Type::Record(_)) && self.program.contents(ty).fits_interfaces())?
            }
            Pattern::Ray => {
                arg.filter(|&ty| matches!(ty, Type::Record(record) if self.program.records[record].name == RAY_DESC))?
            }
            Pattern::Out(inner) | Pattern::InOut(inner) => self.resolve_pattern(*inner, generic, object, arg, call)?,
        })
    }

    /// The resource that a heap's entry becomes when it is passed straight to an intrinsic.
    fn heap_entry_as(&self, entry: Type, kind: ResourceKind, compares: bool) -> Option<Type> {
        let ObjectKind::HeapEntry { .. } = self.program.as_object(entry)?.kind else { return None };
        let flags = if compares { HandleFlags::COMPARISON } else { HandleFlags::empty() };
        let object = Object::plain(ObjectKind::Resource(kind, flags));
        Some(Type::Object(crate::types::ObjectId(self.program.objects.get_index_of(&object)? as u32)))
    }

    /// The rules that a row cannot state.
    fn check_special(&self, call: &Call, builtin: &Builtin, found: &Match) -> Result<(), Misfit> {
        let is_data = |ty: Type| ty != Type::Void && self.program.contents(ty).objects == 0;
        let first_resource = || self.program.as_object(call.args[0].ty).and_then(Object::resource);
        let problem = match (builtin.lowering, found.slots.as_slice()) {
            (Lowering::Special(Special::LoadBuffer | Special::PhysicalLoad), _) if !is_data(found.result) => {
                "only numbers can be loaded"
            }
            (Lowering::Special(Special::StoreBuffer | Special::PhysicalStore), [_, Slot::In(ty), ..])
                if !is_data(*ty) =>
            {
                "only numbers can be stored"
            }
            (Lowering::Named(Intrinsic::NodeBarrier), _)
                if !self.program.as_object(call.args[0].ty).is_some_and(any_records) =>
            {
                "it takes memory flags, a writable resource or a node's records"
            }
            (Lowering::Special(Special::AddUint64), _)
                if !matches!(found.result.shape(), Some(Shape::Vector(2 | 4))) =>
            {
                "it takes `uint2` or `uint4`"
            }
            (Lowering::Special(Special::Barrier), [Slot::In(ty), _])
                if *ty != Type::UINT
                    && !first_resource().is_some_and(|(_, flags)| flags.contains(HandleFlags::WRITABLE)) =>
            {
                "it takes memory flags or a writable resource"
            }
            (Lowering::Named(intrinsic), _)
                if (Intrinsic::WriteFeedback..=Intrinsic::WriteFeedbackGrad).contains(&intrinsic)
                    && !first_resource().is_some_and(|(kind, _)| kind.is_texture()) =>
            {
                "its first argument is the sampled texture"
            }
            _ if !call.template_args.is_empty()
                && builtin.result != Pattern::Own
                && !builtin.params.iter().any(|param| param.pattern == Pattern::Own) =>
            {
                "it takes no template arguments"
            }
            _ => return Ok(()),
        };
        Err(Misfit::Other(problem))
    }

    fn match_matrix_function(&self, special: Special, class: Class, args: &[Expr]) -> Result<Match, Misfit> {
        use Shape::{Matrix, Vector};
        let numeric = |index: usize| match self.program.underlying(args[index].ty) {
            Type::Numeric(scalar, shape) => Ok((scalar, shape)),
            _ => Err(Misfit::Argument(index, None)),
        };
        let ((a, left), (b, right)) = (numeric(0)?, numeric(args.len() - 1)?);
        let scalar = class.fit(a.combine(b)).unwrap_or(a);
        let inner = |a: u16, b: u16| a.min(b).min(4) as u8;
        let (left, right, result) = match (special, left, right) {
            (Special::Transpose, Matrix(rows, columns), _) => (left, right, Matrix(columns, rows)),
            (Special::Transpose, Shape::Scalar, _) => (Matrix(1, 1), right, Matrix(1, 1)),
            (Special::Determinant, Matrix(rows, columns), _) => {
                (Matrix(rows.min(columns), rows.min(columns)), right, Shape::Scalar)
            }
            (Special::Determinant, Shape::Scalar, _) => (Matrix(1, 1), right, Shape::Scalar),
            (Special::Transpose | Special::Determinant, ..) => return Err(Misfit::Argument(0, None)),
            (_, Shape::Scalar, other) | (_, other, Shape::Scalar) => (left, right, other),
            (_, Vector(a), Vector(b)) => (Vector(a.min(b)), Vector(a.min(b)), Shape::Scalar),
            (_, Vector(lanes), Matrix(rows, columns)) => {
                let inner = inner(lanes, rows.into());
                (Vector(inner.into()), Matrix(inner, columns), Vector(columns.into()))
            }
            (_, Matrix(rows, columns), Vector(lanes)) => {
                let inner = inner(lanes, columns.into());
                (Matrix(rows, inner), Vector(inner.into()), Vector(rows.into()))
            }
            (_, Matrix(rows, a), Matrix(b, columns)) => {
                (Matrix(rows, a.min(b)), Matrix(a.min(b), columns), Matrix(rows, columns))
            }
        };
        let slots =
            [left, right].into_iter().take(args.len()).map(|shape| Slot::In(Type::Numeric(scalar, shape))).collect();
        Ok(Match { slots, result: Type::Numeric(scalar, result) })
    }

    /// The first slot is the mip level; the others are the outputs.
    fn match_dimensions(&self, args: &[Expr], object: &Object) -> Result<Match, Misfit> {
        let (kind, flags) = object.resource().ok_or(Misfit::Other("the object has no dimensions"))?;
        let least = match kind {
            ResourceKind::RawBuffer => 1,
            ResourceKind::StructuredBuffer => 2,
            _ => (kind.coordinates() - u32::from(kind.is_cube()) + u32::from(kind.is_multisampled())) as usize,
        };
        let has_mips = kind.is_texture() && !kind.is_multisampled() && !flags.contains(HandleFlags::WRITABLE);
        let takes_level = has_mips && args.len() == least + 2;
        if !takes_level && args.len() != least {
            return Err(Misfit::Count { least, most: least });
        }
        let mut slots = smallvec![if takes_level { Slot::In(Type::UINT) } else { Slot::Skipped }];
        for (index, arg) in args.iter().enumerate() {
            if arg.ty.shape().is_none_or(|shape| shape.count() != 1) {
                return Err(Misfit::Argument(index, Some(Type::UINT)));
            }
            if index > 0 || !takes_level {
                SmallVec::push(&mut slots, Slot::Out);
            }
        }
        Ok(Match { slots, result: Type::Void })
    }

    fn match_printf(&self, args: &[Expr]) -> Result<Match, Misfit> {
        if args.first().is_none_or(|format| format.ty != Type::String) {
            return Err(Misfit::Other("its first argument is the format, a string"));
        }
        Ok(Match { slots: args.iter().map(|arg| Slot::In(arg.ty.concrete())).collect(), result: Type::Void })
    }
}
