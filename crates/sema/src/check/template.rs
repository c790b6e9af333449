//! Declaring templates and their specialisations, and binding their parameters.

use cranelift_entity::PrimaryMap;
use hlslc_source::{Loc, Symbol};
use hlslc_syntax::ast::{self, Decl, Name, ParamKind, TemplateArg, TemplateParam, TypeKind, TypeName};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::Checker;
use super::scope::{Entity, Overload, ScopeId, ScopeKind};
use crate::constant::Number;
use crate::scalar::Scalar;
use crate::tree::{FunctionId, VariableId};
pub(super) use crate::types::{Argument, TemplateId};
use crate::types::{Qualified, Type};

pub(super) type Arguments = SmallVec<[Argument; 4]>;

#[derive(Clone)]
pub(super) struct Template<'a> {
    pub name: Name,
    /// The definition, once there is one. The parameters have the defaults of every declaration.
    pub written: ast::Template<'a>,
    pub scope: ScopeId,
    /// Of a struct: the partial ones.
    pub specializations: Vec<&'a ast::Template<'a>>,
    pub outside_members: Vec<OutsideMember<'a>>,
}

/// `template <typename T> T S<T>::get() { ... }`
#[derive(Clone, Copy)]
pub(super) struct OutsideMember<'a> {
    pub written: &'a ast::Template<'a>,
    /// The struct's arguments, which tell the primary template from its partial specialisations.
    pub patterns: &'a [TemplateArg<'a>],
}

impl OutsideMember<'_> {
    pub fn is_of_primary(&self) -> bool {
        let name = |pattern: &TemplateArg| match pattern {
            TemplateArg::Type(TypeName { kind: TypeKind::Named(path), dimensions: [], modifiers, .. }) => {
                path.as_symbol().filter(|_| modifiers.is_empty())
            }
            _ => None,
        };
        self.patterns.iter().map(name).eq(self.written.params.iter().map(|param| Some(param.name.symbol)))
    }
}

pub(super) fn canonical(arguments: &[Argument]) -> Arguments {
    arguments.iter().map(|argument| argument.canonical()).collect()
}

#[derive(Clone, Default)]
pub(super) struct Templates<'a> {
    pub table: PrimaryMap<TemplateId, Template<'a>>,
    pub instances: FxHashMap<(TemplateId, Arguments), Entity<'a>>,
    pub explicit_specializations: FxHashMap<(TemplateId, Arguments), &'a ast::Template<'a>>,
    /// The template and the arguments of each function instance that has no body yet.
    pub function_origins: FxHashMap<FunctionId, (TemplateId, Arguments)>,
    /// Instances that are called, with where and how deep. Their definitions may come later in the file.
    pub late_bodies: Vec<(FunctionId, Loc, u32)>,
    /// The default arguments of instances. Each need only be valid if a call uses it, so it is checked then.
    pub defaults: FxHashMap<VariableId, (&'a ast::Expr<'a>, ScopeId)>,
    /// Where the instance being made was needed.
    pub site: Option<Loc>,
    pub depth: u32,
    pub has_given_up: bool,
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
        if let [outer @ .., ast::Segment { name: owner, args: Some(patterns) }] = qualifiers
            && !written.params.is_empty()
        {
            let scope = self.qualifying_scope(false, outer).flatten();
            if let Some(Entity::Template(owner)) = self.find(scope, *owner) {
                self.templates.table[owner].outside_members.push(OutsideMember { written, patterns });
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

    pub(super) fn declare_template(&mut self, name: Name, written: &'a ast::Template<'a>) {
        let is_forward = record_of(written).is_some_and(|record| record.members.is_none());
        let earlier: Vec<TemplateId> = match self.scopes.declared_here(name.symbol) {
            Some(Entity::Template(_)) if is_forward => return,
            Some(Entity::Template(id)) => vec![id],
            _ => self.function_templates(self.overloads_here(name.symbol)),
        };
        if let Some(id) =
            earlier.into_iter().find(|&id| self.is_declared_by(written, &{ self.templates.table[id].written }))
        {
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

    /// Whether `earlier` is a declaration without a definition, of the same template as `written`.
    fn is_declared_by(&mut self, written: &ast::Template<'a>, earlier: &ast::Template<'a>) -> bool {
        // Such a function needs no body.
        let is_instruction = |attribute: &ast::Attribute| self.text(attribute.name.symbol) == "ext_instruction";
        match earlier.decl {
            _ if earlier.params.len() != written.params.len() => false,
            Decl::Function(function) if function.body.is_some() || function.attributes.iter().any(is_instruction) => {
                false
            }
            Decl::Function(_) => self.outlines(earlier) == self.outlines(written),
            _ => record_of(earlier).is_some_and(|record| record.members.is_none()),
        }
    }

    /// Each with its number of dimensions.
    fn outlines(&mut self, template: &ast::Template<'a>) -> Vec<(Outline, usize)> {
        let Decl::Function(function) = template.decl else { return Vec::new() };
        let outline = |param: &ast::Declaration| {
            let name = if let TypeKind::Named(path) = param.ty.kind { Some(path.last.name.symbol) } else { None };
            let outline = match template.params.iter().position(|param| Some(param.name.symbol) == name) {
                Some(position) => Outline::Parameter(position),
                None if let Some(Entity::Type(ty)) = name.and_then(|name| self.lookup(name)) => Outline::Type(ty.ty),
                None => Outline::Other(name),
            };
            (outline, param.declarators[0].dimensions.len())
        };
        function.params.iter().map(outline).collect()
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
                    self.templates.explicit_specializations.entry((id, canonical(&arguments))).or_insert(written);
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
}

/// As much of a function template's parameter as is known without the template's arguments.
#[derive(PartialEq)]
enum Outline {
    /// By its position among the template's parameters.
    Parameter(usize),
    Type(Type),
    Other(Option<Symbol>),
}
