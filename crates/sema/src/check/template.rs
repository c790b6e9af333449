//! Declaring templates, and making their instances by checking the same tree again with the parameters bound.

use cranelift_entity::PrimaryMap;
use hlslc_source::Loc;
use hlslc_syntax::ast::{self, Decl, Name, ParamKind, TemplateArg, TemplateParam, TypeKind, TypeName};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::Checker;
use super::function::PendingBody;
use super::scope::{Entity, Overload, ScopeId, ScopeKind};
use crate::constant::Number;
use crate::scalar::Scalar;
use crate::tree::{FunctionId, VariableId};
pub(super) use crate::types::{Argument, TemplateId};
use crate::types::{Qualified, RecordId, Type};

/// How many instances may each be needed by the one before.
const DEPTH_LIMIT: u32 = 256;
const INSTANCE_LIMIT: usize = 100_000;

pub(super) type Arguments = SmallVec<[Argument; 4]>;

#[derive(Clone)]
pub(super) struct Template<'a> {
    pub name: Name,
    /// The definition, once there is one. The parameters have the defaults of every declaration.
    pub written: ast::Template<'a>,
    pub scope: ScopeId,
    /// Of a struct: the partial ones.
    pub specializations: Vec<&'a ast::Template<'a>>,
    /// Of a struct: its members that are defined outside it.
    pub outside_members: Vec<&'a ast::Template<'a>>,
}

#[derive(Clone, Default)]
pub(super) struct Templates<'a> {
    pub table: PrimaryMap<TemplateId, Template<'a>>,
    instances: FxHashMap<(TemplateId, Arguments), Entity<'a>>,
    pub explicit_specializations: FxHashMap<(TemplateId, Arguments), &'a ast::Template<'a>>,
    /// The template and the arguments of each function instance that has no body yet.
    function_origins: FxHashMap<FunctionId, (TemplateId, Arguments)>,
    /// Instances that are called, with where and how deep. Their definitions may come later in the file.
    late_bodies: Vec<(FunctionId, Loc, u32)>,
    /// The default arguments of instances. Each need only be valid if a call uses it, so it is checked then.
    pub defaults: FxHashMap<VariableId, (&'a ast::Expr<'a>, ScopeId)>,
    /// Where the instance being made was needed.
    pub site: Option<Loc>,
    pub depth: u32,
    has_given_up: bool,
}

/// The struct that a template declares.
pub(super) fn record_of<'a>(template: &ast::Template<'a>) -> Option<&'a ast::Record<'a>> {
    match template.decl {
        Decl::Variables(ast::Declaration {
            ty: TypeName { kind: TypeKind::Record(record), .. },
            declarators: [],
            ..
        }) => Some(record),
        _ => None,
    }
}

/// The name and arguments of a struct or variable, if this is a specialisation of one.
pub(super) fn specialized_path<'a>(template: &ast::Template<'a>) -> Option<&'a ast::Path<'a>> {
    let path = match template.decl {
        Decl::Variables(ast::Declaration { declarators: [variable], .. }) => variable.path,
        _ => record_of(template)?.path.as_ref(),
    };
    path.filter(|path| path.last.args.is_some())
}

impl<'a> Checker<'a> {
    pub(super) fn template(&mut self, written: &'a ast::Template<'a>) {
        if self.scopes.is_local() {
            return self.error(written.loc, "a template cannot be declared in a function");
        }
        let (qualifiers, name) = match (record_of(written), written.decl) {
            _ if let Some(path) = specialized_path(written) => return self.specialize(written, path),
            (Some(ast::Record { path: Some(path), .. }), _) => (path.qualifiers, path.last.name),
            (_, Decl::Function(function)) => (function.path.qualifiers, function.path.last.name),
            (_, Decl::Template(ast::Template { decl: Decl::Function(function), .. })) => {
                (function.path.qualifiers, function.path.last.name)
            }
            (_, Decl::Alias(alias)) => (&[][..], alias.name),
            (_, Decl::Variables(ast::Declaration { declarators: [variable], .. })) => {
                (variable.qualifiers(), variable.name)
            }
            _ => return self.error(written.loc, "this cannot be a template"),
        };
        if let [outer @ .., ast::Segment { name: owner, args: Some(_) }] = qualifiers
            && !written.params.is_empty()
        {
            let scope = self.qualifying_scope(false, outer).flatten();
            if let Some(Entity::Template(owner)) = self.find(scope, *owner) {
                self.templates.table[owner].outside_members.push(written);
            }
            return;
        }
        let Some(owner) = self.qualifying_scope(false, qualifiers) else { return };
        self.within(owner.unwrap_or(self.scopes.current), |this| match written.decl {
            Decl::Function(function) if written.params.is_empty() => this.specialize_function(function),
            Decl::Variables(variables) if written.params.is_empty() && owner.is_some() => this.variables(variables),
            _ => this.declare_template(name, written),
        });
    }

    fn declare_template(&mut self, name: Name, written: &'a ast::Template<'a>) {
        let is_undefined = |old: &ast::Template| match (old.decl, written.decl) {
            (Decl::Function(old), Decl::Function(new)) => old.body.is_none() && same_shape(old, new),
            _ => record_of(old).is_some_and(|record| record.members.is_none()),
        };
        let is_forward = record_of(written).is_some_and(|record| record.members.is_none());
        let earlier: Vec<TemplateId> = match self.scopes.declared_here(name.symbol) {
            Some(Entity::Template(_)) if is_forward => return,
            Some(Entity::Template(id)) => vec![id],
            _ => self.function_templates(self.overloads_here(name.symbol)),
        };
        let fits = |old: &ast::Template| old.params.len() == written.params.len() && is_undefined(old);
        if let Some(id) = earlier.into_iter().find(|&id| fits(&self.templates.table[id].written)) {
            let old = self.templates.table[id].written.params;
            let merge = |(new, old): (&TemplateParam<'a>, &TemplateParam<'a>)| TemplateParam {
                default: new.default.or(old.default),
                ..*new
            };
            let params = self.arena.alloc_slice_fill_iter(written.params.iter().zip(old).map(merge));
            self.templates.table[id].written = ast::Template { params, ..*written };
            return;
        }
        let (specializations, outside_members) = Default::default();
        let id = self.templates.table.push(Template {
            name,
            written: *written,
            scope: self.scopes.current,
            specializations,
            outside_members,
        });
        match written.decl {
            Decl::Function(_) => self.add_overload(name, Overload::Template(id)),
            _ => self.declare(name, Entity::Template(id)),
        }
    }

    fn function_templates(&self, overloads: &[Overload]) -> Vec<TemplateId> {
        overloads
            .iter()
            .filter_map(|&overload| if let Overload::Template(id) = overload { Some(id) } else { None })
            .collect()
    }

    fn specialize(&mut self, written: &'a ast::Template<'a>, path: &ast::Path<'a>) {
        match self.resolve(path) {
            Some(Entity::Template(id)) if self.is_variable_template(id) == record_of(written).is_some() => {
                self.redefinition(path.last.name, Some(self.templates.table[id].name.loc))
            }
            Some(Entity::Template(_)) if record_of(written).is_some_and(|record| record.members.is_none()) => {}
            Some(Entity::Template(id)) if written.params.is_empty() => {
                if let Some(arguments) = self.complete_arguments(id, path.last.args.unwrap_or(&[]), written.loc) {
                    self.templates.explicit_specializations.entry((id, arguments)).or_insert(written);
                }
            }
            Some(Entity::Template(id)) => self.templates.table[id].specializations.push(written),
            Some(_) => {
                self.error(path.last.name.loc, format!("`{}` is not a template", self.text(path.last.name.symbol)))
            }
            None => {}
        }
    }

    /// `template <> float f<float>(float x) { ... }`, or the same for a member of one instance of a struct.
    fn specialize_function(&mut self, written: &'a ast::Function<'a>) {
        let (function, name) = (self.signature(written), written.path.last.name);
        let Some(explicit) = self.template_arguments(written.path.last.args.unwrap_or(&[])) else { return };
        let types: Vec<Type> = function.params.iter().map(|&param| self.program.variables[param].ty.ty).collect();
        for &overload in self.overloads_here(name.symbol) {
            let instance = match overload {
                Overload::Function(id) => Some(id).filter(|&id| self.program.functions[id].is_template_instance),
                Overload::Template(id) => {
                    self.deduce_function(id, &explicit, &types, Some(function.result.ty), name.loc).ok()
                }
            };
            if let Some(id) = instance.filter(|&id| self.same_parameters(&self.program.functions[id], &function)) {
                self.pending_bodies[id] = None;
                self.templates.function_origins.remove(&id);
                if self.redeclare(id, function, written).is_some() {
                    self.schedule_body(id, written);
                    self.check_body(id);
                }
                return;
            }
        }
        self.error(name.loc, format!("no template `{}` matches this specialisation", self.text(name.symbol)));
    }

    pub(super) fn template_arguments(&mut self, written: &'a [TemplateArg<'a>]) -> Option<Arguments> {
        written.iter().map(|&arg| self.template_argument(arg)).collect()
    }

    /// Those written, converted to their parameters' types, and then the defaults.
    pub(super) fn complete_arguments(
        &mut self,
        id: TemplateId,
        written: &'a [TemplateArg<'a>],
        loc: Loc,
    ) -> Option<Arguments> {
        let Template { written: primary, scope, .. } = self.templates.table[id];
        let given: Vec<_> = self.template_arguments(written)?.into_iter().map(Some).collect();
        Some(self.bind_parameters(scope, primary.params, &given, loc)?.1)
    }

    pub(super) fn template_argument(&mut self, written: TemplateArg<'a>) -> Option<Argument> {
        match self.disambiguate(written)? {
            TemplateArg::Value(value) => self.integer_constant(value).map(Argument::Value),
            // With defaults for all its parameters, the bare name is also an instance.
            TemplateArg::Type(TypeName { kind: TypeKind::Named(path), .. })
                if path.last.args.is_none()
                    && let Some(Entity::Template(id)) = self.resolve(path)
                    && self.templates.table[id].written.params.iter().any(|param| param.default.is_none()) =>
            {
                Some(Argument::Template(id))
            }
            TemplateArg::Type(ty) => {
                let ordered = self.aliased_type(ty);
                (ordered.ty != Type::Error).then_some(Argument::Type(ordered))
            }
        }
    }

    /// The parser takes any bare name for a type.
    pub(super) fn disambiguate(&mut self, written: TemplateArg<'a>) -> Option<TemplateArg<'a>> {
        let TemplateArg::Type(TypeName { kind: TypeKind::Named(path), dimensions: [], loc, .. }) = written else {
            return Some(written);
        };
        let is_value = match self.resolve(path)? {
            Entity::Variable(_) | Entity::Constant(..) | Entity::Field(..) => true,
            Entity::Template(id) => self.is_variable_template(id),
            _ => false,
        };
        Some(if is_value {
            TemplateArg::Value(self.alloc(ast::Expr { kind: ast::ExprKind::Path(path), loc: *loc }))
        } else {
            written
        })
    }

    pub(super) fn is_variable_template(&self, id: TemplateId) -> bool {
        matches!(self.templates.table[id].written.decl, Decl::Variables(variables) if !variables.declarators.is_empty())
    }

    /// Inside an instance, the template's name stands for the instance unless it has arguments.
    pub(super) fn as_template(&self, entity: Entity<'a>) -> Entity<'a> {
        match entity {
            Entity::Type(Qualified { ty: Type::Record(record), .. }) => {
                self.record_states[record].template.map_or(entity, Entity::Template)
            }
            _ => entity,
        }
    }

    /// A scope in `outer` where each parameter has its argument, or else its default; and all the arguments.
    pub(super) fn bind_parameters(
        &mut self,
        outer: ScopeId,
        params: &'a [TemplateParam<'a>],
        given: &[Option<Argument>],
        loc: Loc,
    ) -> Option<(ScopeId, Arguments)> {
        if given.len() > params.len() {
            self.error(loc, format!("too many template arguments, expected {}, have {}", params.len(), given.len()));
            return None;
        }
        let scope = self.within(outer, |this| this.new_scope(ScopeKind::Bindings, None));
        let bind = |this: &mut Self, index: usize| {
            let param = &params[index];
            let argument = match (given.get(index).copied().flatten(), param.default) {
                (Some(argument), _) => argument,
                (None, Some(default)) => this.template_argument(default)?,
                (None, None) => {
                    this.error(
                        loc,
                        format!("no argument for the template parameter `{}`", this.text(param.name.symbol)),
                    );
                    return None;
                }
            };
            this.bind_parameter(param, argument, loc)
        };
        let arguments =
            self.within(scope, |this| (0..params.len()).map(|index| bind(this, index)).collect::<Option<_>>())?;
        Some((scope, arguments))
    }

    fn bind_parameter(&mut self, param: &'a TemplateParam<'a>, mut argument: Argument, loc: Loc) -> Option<Argument> {
        let entity = match (&mut argument, param.kind) {
            (Argument::Type(ty), ParamKind::Type) => Entity::Type(*ty),
            (Argument::Template(id), ParamKind::Template) => Entity::Template(*id),
            (Argument::Type(ty), ParamKind::Template)
                if let Entity::Template(id) = self.as_template(Entity::Type(*ty)) =>
            {
                argument = Argument::Template(id);
                Entity::Template(id)
            }
            (Argument::Value(value), ParamKind::Value(ty)) => {
                let ty = self.type_name(ty).ty;
                let Some(scalar) = self.program.underlying(ty).scalar().filter(|scalar| !scalar.is_float()) else {
                    self.error(param.name.loc, "a template's constant parameter must be an integer, a bool or an enum");
                    return None;
                };
                *value = Number::Int(*value).convert(Scalar::Int64, scalar).as_int();
                Entity::Constant(ty, *value)
            }
            (_, wanted) => {
                let wanted = match wanted {
                    ParamKind::Type => "a type",
                    ParamKind::Value(_) => "a constant",
                    ParamKind::Template => "a template that the shader declares",
                };
                self.error(loc, format!("the template parameter `{}` needs {wanted}", self.text(param.name.symbol)));
                return None;
            }
        };
        self.scopes.bind(param.name.symbol, entity);
        Some(argument)
    }

    /// Runs `work` one instance deeper, unless that is too deep.
    pub(super) fn instantiating<T>(&mut self, loc: Loc, work: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        if self.templates.depth >= DEPTH_LIMIT || self.templates.instances.len() >= INSTANCE_LIMIT {
            self.templates.has_given_up = true;
            let message = format!("templates need more than {DEPTH_LIMIT} levels or {INSTANCE_LIMIT} instances");
            self.diagnostics.error(loc, message);
        }
        if self.templates.has_given_up {
            return None;
        }
        let outer = self.templates.site.replace(loc);
        self.templates.depth += 1;
        let result = work(self);
        self.templates.depth -= 1;
        self.templates.site = outer;
        result
    }

    pub(super) fn instantiate(&mut self, id: TemplateId, given: &[Argument], loc: Loc) -> Option<Entity<'a>> {
        let given: SmallVec<[_; 4]> = given.iter().copied().map(Some).collect();
        self.instantiate_with_defaults(id, &given, loc)
    }

    /// A struct's members and a function's body are left until they are needed.
    pub(super) fn instantiate_with_defaults(
        &mut self,
        id: TemplateId,
        given: &[Option<Argument>],
        loc: Loc,
    ) -> Option<Entity<'a>> {
        let known = given.iter().copied().collect::<Option<Arguments>>();
        if let Some(&instance) = known.and_then(|known| self.templates.instances.get(&(id, known))) {
            return Some(instance);
        }
        let Template { name, written, scope: outer, .. } = self.templates.table[id];
        let (scope, arguments) = self.instantiating(loc, |this| {
            this.templates.site = None;
            this.bind_parameters(outer, written.params, given, loc)
        })?;
        let key = (id, arguments);
        if let Some(&instance) = self.templates.instances.get(&key) {
            return Some(instance);
        }
        let instance = self.instantiating(loc, |this| {
            this.within(scope, |this| match written.decl {
                _ if record_of(&written).is_some() => Some(this.declare_instance(id, &key.1)),
                Decl::Function(function) => {
                    let signature = this.signature(function);
                    let function = this.program.functions.push(signature);
                    this.templates.function_origins.insert(function, key.clone());
                    Some(Entity::Functions(this.slice(&[Overload::Function(function)]), &(&[] as &[_])))
                }
                _ => {
                    let (chosen, scope) = this.best_specialization(id, &key.1, loc)?;
                    this.within(scope, |this| {
                        this.declaration(chosen.decl);
                        this.scopes.declared_here(name.symbol)
                    })
                }
            })
        })?;
        if self.trial == Some(true) {
            return None;
        }
        self.templates.instances.insert(key, instance);
        Some(instance)
    }

    fn declare_instance(&mut self, id: TemplateId, arguments: &[Argument]) -> Entity<'a> {
        const LONGEST_NAME: usize = 1024;
        let name = self.templates.table[id].name;
        let spell = |argument: &Argument| match argument {
            Argument::Type(ty) => self.describe(ty.ty),
            Argument::Value(value) => value.to_string(),
            Argument::Template(id) => self.text(self.templates.table[*id].name.symbol).into(),
        };
        let mut spelt = arguments.iter().map(spell).collect::<Vec<_>>().join(", ");
        if spelt.len() > LONGEST_NAME {
            spelt = format!("#{}", self.program.records.len());
        }
        let record = self.new_record(name, format!("{}<{spelt}>", self.qualified_name(name.symbol)));
        self.program.records[record].arguments = self.slice(arguments);
        self.record_states[record].template = Some(id);
        Entity::Type(Type::Record(record).into())
    }

    /// Gives an instance the members of the specialisation that fits it best.
    pub(super) fn define_instance(&mut self, record: RecordId, loc: Loc) {
        let Some(id) = self.record_states[record].template else { return };
        let arguments = self.program.records[record].arguments;
        // A mistake inside a struct is no failure of the substitution that named it.
        let trial = self.trial.take();
        self.instantiating(loc, |this| {
            let (written, scope) = this.best_specialization(id, arguments, loc)?;
            let written = record_of(&written).filter(|record| record.members.is_some())?;
            this.scopes.table[this.record_states[record].scope].parent = Some(scope);
            let body = std::mem::take(&mut this.body);
            this.define_record(record, written);
            this.body = body;
            for index in 0..this.templates.table[id].outside_members.len() {
                this.define_outside_member(record, this.templates.table[id].outside_members[index], loc);
            }
            Some(())
        });
        self.trial = trial;
    }

    /// `template <typename T> T S<T>::get() { ... }`, for one instance of `S`.
    fn define_outside_member(&mut self, record: RecordId, written: &'a ast::Template<'a>, loc: Loc) -> Option<()> {
        let arguments = self.program.records[record].arguments;
        let (members, given) =
            (self.record_states[record].scope, arguments.iter().copied().map(Some).collect::<Vec<_>>());
        if written.params.len() != given.len() {
            return None;
        }
        let (scope, _) = self.bind_parameters(members, written.params, &given, loc)?;
        match written.decl {
            Decl::Function(function) => {
                let signature = self.within(scope, |this| this.signature(function));
                let overloads = self.within(members, |this| this.overloads_here(function.path.last.name.symbol));
                let id = overloads.iter().find_map(|&overload| match overload {
                    Overload::Function(id) if self.same_parameters(&self.program.functions[id], &signature) => Some(id),
                    _ => None,
                })?;
                self.redeclare(id, signature, function)?;
                self.within(scope, |this| this.schedule_body(id, function));
            }
            Decl::Template(inner @ ast::Template { decl: Decl::Function(function), .. }) => {
                self.within(members, |this| this.declare_template(function.path.last.name, inner));
            }
            other => self.within(scope, |this| this.declaration(other)),
        }
        Some(())
    }

    /// Queues the body of a function instance, or of an instance's method.
    pub(super) fn require_instance_body(&mut self, function: FunctionId, loc: Loc) {
        if self.trial.is_some() {
            return;
        }
        self.instantiating(loc, |this| {
            let needed_at = Some((loc, this.templates.depth));
            match &mut this.pending_bodies[function] {
                Some(pending) if pending.needed_at.is_some() => {}
                Some(pending) => {
                    pending.needed_at = needed_at;
                    this.needed_bodies.push_back(function);
                }
                None => this.templates.late_bodies.push((function, loc, this.templates.depth)),
            }
            Some(())
        });
    }

    /// Finds the bodies that were not written yet when their first call was checked. False if there were none to find.
    pub(super) fn find_late_bodies(&mut self) -> bool {
        for (function, loc, depth) in std::mem::take(&mut self.templates.late_bodies) {
            self.templates.depth = depth;
            if let Some((id, arguments)) = self.templates.function_origins.remove(&function) {
                self.pending_bodies[function] = self.template_body(function, id, &arguments, loc);
            } else if let Some(record) = self.program.functions[function].owner
                && let Some(id) = self.record_states[record].template
                && self.program.functions[function].body.is_none()
                && self.pending_bodies[function].is_none()
            {
                let name = self.program.functions[function].name.symbol;
                let is_named = |written: &&ast::Template| matches!(written.decl, Decl::Function(member) if member.path.last.name.symbol == name);
                for written in self.templates.table[id].outside_members.clone().into_iter().filter(is_named) {
                    let trial = self.trial.replace(false);
                    self.define_outside_member(record, written, loc);
                    self.trial = trial;
                }
            }
            if let Some(pending) = self.pending_bodies[function].as_mut().filter(|pending| pending.needed_at.is_none())
            {
                pending.needed_at = Some((loc, depth));
                self.needed_bodies.push_back(function);
            }
        }
        self.templates.depth = 0;
        !self.needed_bodies.is_empty()
    }

    fn template_body(
        &mut self,
        function: FunctionId,
        id: TemplateId,
        arguments: &[Argument],
        loc: Loc,
    ) -> Option<PendingBody<'a>> {
        let Template { written, scope, .. } = self.templates.table[id];
        let Decl::Function(definition) = written.decl else { return None };
        let given: Vec<_> = arguments.iter().copied().map(Some).collect();
        let (scope, _) = self.bind_parameters(scope, written.params, &given, loc)?;
        // The definition may name its parameters otherwise than the declaration that was instantiated.
        for (&param, declaration) in self.program.functions[function].params.iter().zip(definition.params) {
            self.program.variables[param].name = declaration.declarators[0].name;
        }
        Some(PendingBody { written: definition, scope, needed_at: None })
    }
}

/// Whether two declarations of a function template can be of the same one.
fn same_shape(a: &ast::Function, b: &ast::Function) -> bool {
    let shape = |param: &ast::Declaration| match param.ty.kind {
        TypeKind::Named(path) => (path.last.args.map(<[_]>::len), param.declarators[0].dimensions.len()),
        _ => (None, 0),
    };
    a.params.iter().map(shape).eq(b.params.iter().map(shape))
}
