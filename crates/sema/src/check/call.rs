//! Calls, and choosing among the shader's own overloads.

use hlslc_source::{Diagnostic, Loc};
use hlslc_syntax::Version;
use hlslc_syntax::ast::{self, Modifiers, Name, Segment};
use smallvec::SmallVec;

use super::conversion::Cost;
use super::scope::{Entity, Overload};
use super::template::Argument;
use super::{Checker, failed};
use crate::attributes::AttributeKind;
use crate::builtins::Builtin;
use crate::builtins::names::VulkanTemplate;
use crate::tree::{Expr, ExprKind, Exprs, FunctionId, Variable, VariableId};
use crate::types::Type;

/// A call whose callee is still a name.
pub(super) struct Call<'a, 'c> {
    pub name: Name,
    pub template_args: &'c [Argument],
    pub object: Option<Expr<'a>>,
    pub args: &'c [Expr<'a>],
}

/// Why a function does not fit a call.
#[derive(Clone, Copy)]
pub(super) enum Misfit {
    Count {
        least: usize,
        most: usize,
    },
    /// With the type that the argument does not convert to, if there is just one.
    Argument(usize, Option<Type>),
    Other(&'static str),
}

/// Lower is better: the cost, then how many types differ, then a plain function, then a more specialised template.
type Rank = (Cost, u32, u32);

impl<'a> Checker<'a> {
    pub(super) fn call(&mut self, callee: &'a ast::Expr<'a>, written_args: &'a [ast::Expr<'a>]) -> Expr<'a> {
        let loc = callee.loc;
        let unqualified = |symbol| ast::Path {
            is_global: false,
            qualifiers: &[],
            last: Segment { name: Name { symbol, loc }, args: None },
        };
        let (object, path) = match callee.kind {
            ast::ExprKind::Name(symbol) => (None, Some(unqualified(symbol))),
            ast::ExprKind::Path(path) => (None, Some(*path)),
            ast::ExprKind::Member(object, symbol) => (Some(self.expression(object)), Some(unqualified(symbol))),
            ast::ExprKind::MemberPath(object, path) => (Some(self.expression(object)), Some(*path)),
            _ => (None, None),
        };
        // Collecting would copy the whole inline buffer.
        let mut args = Exprs::new();
        written_args.iter().for_each(|arg| args.push(self.expression(arg)));
        let callable = match (callee.kind, path) {
            (_, Some(path)) => match self.call_by_name(object, &path, &mut args) {
                Ok(call) => return call,
                Err(value) => value,
            },
            (ast::ExprKind::Type(ty), _) => {
                let ty = self.type_name(ty).ty;
                return self.constructor(ty, &mut args, loc);
            }
            _ => self.expression(callee),
        };
        args.insert(0, callable);
        match callable.ty {
            Type::Record(_) => self.overloaded_operator("()", args, loc),
            Type::Error => callable,
            other => self.fail(loc, format!("`{}` cannot be called", self.describe(other))),
        }
    }

    /// The call, or else the value that the name stands for.
    fn call_by_name(
        &mut self,
        object: Option<Expr<'a>>,
        path: &ast::Path<'a>,
        args: &mut Exprs<'a>,
    ) -> Result<Expr<'a>, Expr<'a>> {
        let (name, object) = (path.last.name, object.map(|object| self.view_contents(object)));
        if let Some(pointee) = object.and_then(|pointer| self.dereference(pointer, name, args)) {
            return Ok(pointee);
        }
        let entity = match &object {
            Some(Expr { ty: Type::Object(_), .. }) => None,
            Some(object) => Some(self.resolve_member(object, path).ok_or(failed(name.loc))?),
            None => Some(self.callee(path, args).ok_or(failed(name.loc))?),
        };
        let (overloads, builtins) = match (entity, object) {
            (None, _) => (&[][..], None),
            (Some(Entity::Functions(overloads, builtins)), _) => {
                let hides_builtins = object.is_some()
                    || !overloads.is_empty() && (!path.qualifiers.is_empty() || self.are_members(overloads));
                (overloads, Some(if hides_builtins { &[] } else { *builtins }))
            }
            (Some(entity), Some(object)) => return Err(self.member_entity(object, entity, &path.last)),
            (Some(entity @ (Entity::Variable(_) | Entity::Field(..) | Entity::Constant(..))), None) => {
                return Err(self.entity_as_value(entity, &path.last));
            }
            (Some(Entity::Vulkan(VulkanTemplate::PointerCast { is_static })), None) => {
                return Ok(self.pointer_cast(is_static, &path.last, args).unwrap_or(failed(name.loc)));
            }
            (Some(entity), None) => {
                let ty = self.entity_as_type(entity, &path.last).ty;
                self.complete(ty, name.loc);
                return Ok(self.constructor(ty, args, name.loc));
            }
        };
        let template_args = self.template_arguments(path.last.args.unwrap_or(&[])).ok_or(failed(name.loc))?;
        if args.iter().any(|arg| arg.ty == Type::Error) {
            return Ok(failed(name.loc));
        }
        let call = Call { name, template_args: &template_args, object, args };
        Ok(match builtins {
            Some(builtins) => self.resolve_call(&call, overloads, builtins, path.last.args.is_some()),
            None => self.builtin_method(&call),
        })
    }

    /// A function is also looked for in the namespaces of its arguments' types.
    fn callee(&mut self, path: &ast::Path<'a>, args: &[Expr<'a>]) -> Option<Entity<'a>> {
        if path.is_qualified() {
            return self.resolve(path);
        }
        let name = path.last.name;
        let mut found = self.lookup(name.symbol);
        for arg in args {
            let scope = match arg.ty {
                Type::Record(record) => self.record_states[record].scope,
                Type::Enum(id) => self.enum_scopes[id],
                _ => continue,
            };
            let Some(home) = self.scopes.home_namespace(scope) else { continue };
            match (found, self.scopes.own_member(home, name.symbol)) {
                (None, functions @ Some(Entity::Functions(..))) => found = functions,
                (Some(Entity::Functions(old, builtins)), Some(Entity::Functions(new, _))) if !self.are_members(old) => {
                    found = Some(Entity::Functions(self.merge_overloads(old, new), builtins));
                }
                _ => {}
            }
        }
        if found.is_none() {
            self.undeclared(None, name);
        }
        found
    }

    fn are_members(&self, overloads: &[Overload]) -> bool {
        match overloads.first() {
            Some(&Overload::Function(id)) => self.program.functions[id].owner.is_some(),
            Some(&Overload::Template(id)) => {
                matches!(self.scopes.table[self.templates.table[id].scope].kind, super::ScopeKind::Record(_))
            }
            None => false,
        }
    }

    /// The first of `args` is the left operand.
    pub(super) fn overloaded_operator(&mut self, op: &str, args: Exprs<'a>, loc: Loc) -> Expr<'a> {
        if args.iter().any(|arg| arg.ty == Type::Error) {
            return failed(loc);
        }
        let name = Name { symbol: self.program.names.intern(&format!("operator{op}")), loc };
        if let Type::Record(record) = args[0].ty
            && self.complete(args[0].ty, loc)
            && let Some(Entity::Functions(overloads, _)) = self.member_of(self.record_states[record].scope, name.symbol)
        {
            return self.resolve_call(
                &Call { name, template_args: &[], object: Some(args[0]), args: &args[1..] },
                overloads,
                &[],
                false,
            );
        }
        if self.options.version >= Version::V202x {
            let path = ast::Path { is_global: false, qualifiers: &[], last: Segment { name, args: None } };
            let trial = self.trial.replace(false);
            let entity = self.callee(&path, &args);
            self.trial = trial;
            if let Some(Entity::Functions(overloads, _)) =
                entity.filter(|entity| !matches!(entity, Entity::Functions(own, _) if self.are_members(own)))
            {
                return self.resolve_call(
                    &Call { name, template_args: &[], object: None, args: &args },
                    overloads,
                    &[],
                    false,
                );
            }
        }
        let types: Vec<String> = args.iter().map(|arg| format!("`{}`", self.describe(arg.ty))).collect();
        self.fail(loc, format!("there is no operator `{op}` for {}", types.join(" and ")))
    }

    fn resolve_call(
        &mut self,
        call: &Call<'a, '_>,
        overloads: &[Overload],
        builtins: &'static [Builtin],
        only_templates: bool,
    ) -> Expr<'a> {
        // As in DXC, an intrinsic that fits wins over the shader's own function of that name.
        if overloads.is_empty() || builtins.iter().any(|builtin| self.fits_builtin(call, builtin)) {
            return self.builtin_call(call, builtins);
        }
        let mut best: Option<(Rank, FunctionId)> = None;
        let mut rival = None;
        for &overload in overloads {
            let Ok((rank, id)) = self.rank(call, overload, only_templates) else { continue };
            match best {
                Some((best, other)) if rank == best && other != id => rival = Some(id),
                Some((best, _)) if rank >= best => {}
                _ => (best, rival) = (Some((rank, id)), None),
            }
        }

        match (best, rival) {
            (Some((_, id)), None) => self.function_call(call, id),
            (Some((_, id)), Some(rival)) => {
                let mut error = Diagnostic::error(
                    call.name.loc,
                    format!("the call to `{}` is ambiguous", self.text(call.name.symbol)),
                );
                for id in [id, rival] {
                    error = error.label(
                        self.program.functions[id].name.loc,
                        format!("`{}` fits as well as any", self.program.describe_function(id)),
                    );
                }
                self.report(error);
                failed(call.name.loc)
            }
            (None, _) => self.no_match(call, overloads, only_templates),
        }
    }

    fn rank(
        &mut self,
        call: &Call<'a, '_>,
        overload: Overload,
        only_templates: bool,
    ) -> Result<(Rank, FunctionId), Misfit> {
        let (id, generality) = match overload {
            Overload::Function(_) if only_templates => return Err(Misfit::Other("it is not a template")),
            Overload::Function(id) => (id, 0),
            Overload::Template(template) => {
                let types: SmallVec<[Type; 6]> = call.args.iter().map(|arg| arg.ty).collect();
                let instance = self.deduce_function(template, call.template_args, &types, None, call.name.loc);
                (instance.map_err(Misfit::Other)?, u32::MAX - self.specificity(template))
            }
        };
        let function = &self.program.functions[id];
        let has_default = |index: usize| self.program.variables[function.params[index]].initializer.is_some();
        let most = function.params.len();
        if call.args.len() > most || !(call.args.len()..most).all(has_default) {
            return Err(Misfit::Count { least: (0..most).filter(|&index| !has_default(index)).count(), most });
        }
        let (mut cost, mut differences) = (0, u32::from(function.is_const));
        for (index, (arg, &param)) in call.args.iter().zip(function.params).enumerate() {
            let param = self.program.variables[param].ty;
            let misfit = Misfit::Argument(index, Some(param.ty));
            if param.has(Modifiers::GROUPSHARED) && !self.is_group_shared(arg) {
                return Err(Misfit::Other("a `groupshared` parameter needs a `groupshared` variable"));
            }
            cost += match (param.has(Modifiers::IN), param.has(Modifiers::OUT)) {
                (_, false) => self.conversion_cost(arg.ty, param.ty).ok_or(misfit)?,
                (is_input, true) => {
                    let back = self.conversion_cost(param.ty, arg.ty).filter(|_| !is_input);
                    self.conversion_cost(arg.ty, param.ty).or(back).ok_or(misfit)?
                }
            };
            differences += 2 * u32::from(arg.ty.concrete() != param.ty);
        }
        Ok(((cost, differences, generality), id))
    }

    pub(super) fn explain(&self, misfit: Misfit, args: &[Expr]) -> String {
        match misfit {
            Misfit::Count { least, most } => {
                let (amount, limit, bound) =
                    if args.len() > most { ("many", most, "at most ") } else { ("few", least, "at least ") };
                let bound = if least == most { "" } else { bound };
                format!("too {amount} arguments to function call, expected {bound}{limit}, have {}", args.len())
            }
            Misfit::Argument(index, Some(wanted)) => {
                format!(
                    "cannot convert argument {} from `{}` to `{}`",
                    index + 1,
                    self.describe(args[index].ty),
                    self.describe(wanted)
                )
            }
            Misfit::Argument(index, None) => {
                format!("argument {} cannot be `{}`", index + 1, self.describe(args[index].ty))
            }
            Misfit::Other(reason) => reason.into(),
        }
    }

    pub(super) fn no_match_error(&self, call: &Call) -> Diagnostic {
        let types: Vec<String> = call.args.iter().map(|arg| self.describe(arg.ty)).collect();
        Diagnostic::error(
            call.name.loc,
            format!("no matching function for the call `{}({})`", self.text(call.name.symbol), types.join(", ")),
        )
    }

    #[cold]
    fn no_match(&mut self, call: &Call<'a, '_>, overloads: &[Overload], only_templates: bool) -> Expr<'a> {
        const MOST_SHOWN: usize = 12;
        let mut error = self.no_match_error(call);
        for &overload in overloads.iter().take(MOST_SHOWN) {
            let Err(misfit) = self.rank(call, overload, only_templates) else { continue };
            let loc = match overload {
                Overload::Function(id) => self.program.functions[id].name.loc,
                Overload::Template(id) => self.templates.table[id].name.loc,
            };
            error = error.label(loc, format!("this one does not fit: {}", self.explain(misfit, call.args)));
        }
        self.report(error);
        failed(call.name.loc)
    }

    fn function_call(&mut self, call: &Call<'a, '_>, id: FunctionId) -> Expr<'a> {
        let (function, loc) = (&self.program.functions[id], call.name.loc);
        let (params, ty, is_const) = (function.params, function.result.ty, function.is_const);
        let mut args = Exprs::new();
        if let Some(owner) = function.receiver {
            let object = call.object.unwrap_or_else(|| self.this(loc));
            let object = self.as_base(object, owner);
            if !matches!(object.ty, Type::Error) && object.ty != Type::Record(owner) {
                return self
                    .fail(loc, format!("this method needs an object of type `{}`", self.program.records[owner].name));
            }
            // A method may change its object, unless that cannot be changed: then it gets a copy.
            if !is_const {
                self.is_writable_place(&object);
            }
            args.push(object);
        }
        for (index, &variable) in params.iter().enumerate() {
            let param = &self.program.variables[variable];
            let is_referenced = param.decorations.attributes.has(AttributeKind::VkExtReference);
            let param = param.ty;
            if let Some(arg) = call.args.get(index).filter(|_| is_referenced) {
                self.is_writable_place(arg);
            }
            self.require_complete(param.ty, loc);
            args.push(match call.args.get(index) {
                Some(arg) if param.has(Modifiers::GROUPSHARED) => self.group_shared_argument(*arg, param.ty),
                Some(arg) if param.has(Modifiers::OUT) => self.output_argument(*arg, param.ty),
                Some(arg) => self.convert(*arg, param.ty),
                None => self.default_argument(variable, loc),
            });
        }
        self.side_effects += 1;
        self.require_complete(ty, loc);
        self.require_body(id, loc);
        let result = Expr { kind: ExprKind::Call(id, self.slice(&args)), ty, loc };
        match call.object {
            Some(object) if args.len() == params.len() => {
                Expr { kind: ExprKind::Comma(self.alloc([object, result])), ty, loc }
            }
            _ => result,
        }
    }

    fn default_argument(&mut self, param: VariableId, loc: Loc) -> Expr<'a> {
        let Variable { ty, initializer, .. } = self.program.variables[param];
        let Some(&(written, scope)) = self.templates.defaults.get(&param) else {
            return initializer.copied().unwrap_or(failed(loc));
        };
        let check = |this: &mut Self| Some(this.within(scope, |this| this.initializer(written, ty.ty)));
        self.instantiating(loc, check).unwrap_or(failed(loc))
    }

    fn output_argument(&mut self, arg: Expr<'a>, param: Type) -> Expr<'a> {
        // Objects such as streams and resources are passed `inout` by habit, also where they are constant.
        if matches!(self.program.without_arrays(arg.ty), Type::Object(_)) && !self.is_writable_place(&arg) {
            let arg = self.converted(arg, param);
            return Expr { kind: ExprKind::Convert(self.alloc(arg)), ..arg };
        }
        let arg = match (arg.ty, param) {
            (Type::Record(derived), Type::Record(base)) if self.bases_between(derived, base).is_some() => {
                self.as_base(arg, base)
            }
            (Type::Numeric(_, from), Type::Numeric(_, to)) if from.count() > to.count() => {
                return self.fail(
                    arg.loc,
                    format!("an output of `{}` cannot fill `{}`", self.describe(param), self.describe(arg.ty)),
                );
            }
            _ => arg,
        };
        self.require_writable(&arg);
        arg
    }

    fn group_shared_argument(&mut self, arg: Expr<'a>, param: Type) -> Expr<'a> {
        if arg.ty == param {
            return arg;
        }
        self.fail(arg.loc, format!("the argument must be a `groupshared` variable of type `{}`", self.describe(param)))
    }

    fn is_group_shared(&self, place: &Expr) -> bool {
        place.root_variable().is_some_and(|root| self.program.variables[root].ty.has(Modifiers::GROUPSHARED))
            && !matches!(place.kind, ExprKind::Swizzle(..))
    }
}
