//! Function declarations and bodies.

use hlslc_source::Loc;
use hlslc_syntax::ast::{self, Modifiers};
use hlslc_syntax::{Version, symbols};
use smallvec::SmallVec;

use super::scope::{Entity, Overload, ScopeId, ScopeKind};
use super::statement::Body;
use super::{Checker, failed};
use crate::attributes::{AttributeKind, Subject};
use crate::tree::{Decorations, Function, FunctionId, Storage, Variable, VariableId};
use crate::types::{ObjectKind, Qualified, Type};

const OVERLOAD_LIMIT: usize = 1024;

#[derive(Clone, Copy)]
pub(super) struct PendingBody<'a> {
    pub written: &'a ast::Function<'a>,
    pub scope: ScopeId,
    /// For a template instance: where it was first needed, and how many instances deep that is.
    pub needed_at: Option<(Loc, u32)>,
}

impl<'a> Checker<'a> {
    pub(super) fn function(&mut self, written: &'a ast::Function<'a>) {
        let name = written.path.last.name;
        if self.scopes.is_local() && written.body.is_some() {
            return self.error(name.loc, "a function cannot be defined inside another");
        }
        let Some(owner) = self.qualifying_scope(written.path.is_global, written.path.qualifiers) else { return };
        let (is_local, here) = (self.scopes.is_local(), self.scopes.current);
        let position =
            self.scopes.enter(owner.unwrap_or(if is_local { self.scopes.enclosing_namespace() } else { here }));
        let function = self.signature(written);
        if let Some(id) = self.declare_function(function, written, owner.is_some()) {
            self.schedule_body(id, written);
        }
        self.scopes.leave(position);
    }

    /// Checks the body now, unless its struct is unfinished or it belongs to a template.
    pub(super) fn schedule_body(&mut self, id: FunctionId, written: &'a ast::Function<'a>) {
        if written.body.is_none() {
            return;
        }
        self.pending_bodies[id] = Some(PendingBody { written, scope: self.scopes.current, needed_at: None });
        match self.scopes.kind() {
            _ if self.program.functions[id].is_template_instance => {}
            ScopeKind::Record(record) if !self.record_states[record].is_complete => {
                self.record_states[record].methods.push(id)
            }
            _ => self.check_body(id),
        }
    }

    pub(super) fn signature(&mut self, written: &'a ast::Function<'a>) -> Function<'a> {
        let name = written.path.last.name;
        let result = self.base_type(&written.result);
        let result =
            self.with_dimensions(self.with_default_order(result, &written.result), written.result_dimensions, name.loc);
        let storage =
            Modifiers::GROUPSHARED | Modifiers::SHARED | Modifiers::UNIFORM | Modifiers::VOLATILE | Modifiers::EXTERN;
        self.forbid(
            result.modifiers,
            storage | Modifiers::IN | Modifiers::OUT | Modifiers::TYPEDEF,
            "a function",
            name.loc,
        );
        let params: SmallVec<[_; 8]> = written.params.iter().map(|param| self.parameter(param)).collect();
        let attributes = self.attributes(written.attributes, Subject::Function);
        let decorations = self.decorations(attributes, written.annotations);
        let owner = self.scopes.record();
        if self.text(name.symbol).starts_with("operator") {
            self.check_operator(name, owner.is_some());
        }
        if matches!(written.result.kind, ast::TypeKind::Record(ast::Record { members: Some(_), .. })) {
            self.error(written.result.loc, "a struct cannot be defined in a function's result: is a `;` missing?");
        }
        if result.ty == Type::String || self.is_unbounded(result.ty) {
            self.error(name.loc, format!("a function cannot return `{}`", self.describe(result.ty)));
        }
        Function {
            name,
            qualifiers: self.scopes.table[self.scopes.current].path,
            result,
            params: self.slice(&params),
            owner,
            receiver: owner.filter(|_| !result.has(Modifiers::STATIC)),
            is_const: written.is_const,
            decorations,
            body: None,
            is_template_instance: self.templates.depth > 0,
        }
    }

    fn check_operator(&mut self, name: ast::Name, is_member: bool) {
        let op = &self.text(name.symbol)["operator".len()..];
        let is_assignment = op.ends_with('=') && !matches!(op, "==" | "!=" | "<=" | ">=");
        let problem = match op {
            _ if op.starts_with(|first: char| first == '_' || first.is_alphanumeric()) => return,
            _ if self.options.version < Version::V2021 => "operator overloading needs HLSL 2021".into(),
            "" => "conversion operators are not supported".into(),
            _ if is_assignment || matches!(op, "++" | "--" | "->") => format!("`{op}` cannot be overloaded"),
            _ if !is_member && self.options.version < Version::V202x => {
                "an overloaded operator must be a member of a struct".into()
            }
            _ => return,
        };
        self.error(name.loc, problem);
    }

    fn parameter(&mut self, written: &'a ast::Declaration<'a>) -> VariableId {
        let declarator = &written.declarators[0];
        let (name, base) = (declarator.name, self.base_type(&written.ty));
        let mut ty = self.with_dimensions(
            self.with_default_order(base, &written.ty),
            declarator.dimensions,
            declarator.name.loc,
        );
        let storage =
            Modifiers::STATIC | Modifiers::EXTERN | Modifiers::SHARED | Modifiers::VOLATILE | Modifiers::TYPEDEF;
        self.forbid(ty.modifiers, storage, "a parameter", name.loc);
        if ty.has(Modifiers::OUT) {
            let constant = if ty.has(Modifiers::IN) { Modifiers::empty() } else { Modifiers::CONST };
            let forbidden = constant | Modifiers::UNIFORM | Modifiers::GROUPSHARED;
            self.forbid(written.ty.modifiers, forbidden, "an `out` parameter", name.loc);
        } else {
            ty.modifiers |= Modifiers::IN;
        }
        let is_stream = self.program.as_object(ty.ty).is_some_and(|object| object.kind.stream_primitive().is_some());
        if is_stream && !ty.modifiers.contains(Modifiers::IN | Modifiers::OUT) {
            self.error(name.loc, "a stream must be an `inout` parameter");
        }
        let is_open_data = self.is_unbounded(ty.ty) && self.program.contents(ty.ty).objects == 0;
        if matches!(ty.ty, Type::Void | Type::String) || is_open_data || self.is_heap(ty.ty) {
            ty.ty = self.fail(name.loc, format!("a parameter cannot have the type `{}`", self.describe(ty.ty))).ty;
        }
        let attributes = self.attributes(written.attributes, Subject::Variable);
        let decorations = self.decorations(attributes, declarator.annotations);
        let initializer = declarator.initializer.map(|default| {
            if self.templates.depth > 0 {
                self.templates.defaults.insert(self.program.variables.next_key(), (default, self.scopes.current));
                return self.alloc(failed(default.loc));
            }
            let default = self.initializer(default, ty.ty);
            self.alloc(default)
        });
        let (storage, is_written, has_side_effects) = (Storage::Local, false, false);
        self.program.variables.push(Variable {
            name,
            ty,
            storage,
            initializer,
            constant: None,
            is_written,
            has_side_effects,
            order: 0,
            decorations,
        })
    }

    pub(super) fn same_parameters(&self, a: &Function, b: &Function) -> bool {
        let key = |&param: &VariableId| {
            let ty = self.program.variables[param].ty;
            (ty.ty, ty.has(Modifiers::OUT), ty.has(Modifiers::GROUPSHARED))
        };
        a.is_const == b.is_const && a.params.iter().map(key).eq(b.params.iter().map(key))
    }

    /// Adds the function to the overloads of its name, or merges it with its earlier declaration.
    fn declare_function(
        &mut self,
        function: Function<'a>,
        written: &ast::Function,
        must_exist: bool,
    ) -> Option<FunctionId> {
        let name = function.name;
        let earlier = self.overloads_here(name.symbol).iter().find_map(|&overload| match overload {
            Overload::Function(id) if self.same_parameters(&self.program.functions[id], &function) => Some(id),
            _ => None,
        });
        match earlier {
            Some(id) => self.redeclare(id, function, written),
            None if must_exist => {
                self.error(
                    name.loc,
                    format!("no earlier declaration of `{}` has these parameters", self.text(name.symbol)),
                );
                None
            }
            None => {
                let id = self.program.functions.push(function);
                self.add_overload(name, Overload::Function(id));
                Some(id)
            }
        }
    }

    pub(super) fn overloads_here(&self, name: hlslc_source::Symbol) -> &'a [Overload] {
        if let Some(Entity::Functions(overloads, _)) = self.scopes.declared_here(name) { overloads } else { &[] }
    }

    pub(super) fn add_overload(&mut self, name: ast::Name, overload: Overload) {
        let earlier = self.overloads_here(name.symbol);
        if earlier.len() >= OVERLOAD_LIMIT {
            return self.error(name.loc, format!("a name can have at most {OVERLOAD_LIMIT} overloads"));
        }
        let overloads = self.arena.alloc_slice_fill_with(earlier.len() + 1, |i| *earlier.get(i).unwrap_or(&overload));
        let entity = Entity::Functions(overloads, self.builtins_named(name.symbol));
        match self.scopes.declared_here(name.symbol) {
            Some(Entity::Functions(..) | Entity::Type(Qualified { ty: Type::Record(_), .. })) => {
                self.scopes.bind(name.symbol, entity)
            }
            _ => self.declare(name, entity),
        }
    }

    pub(super) fn redeclare(
        &mut self,
        id: FunctionId,
        mut new: Function<'a>,
        written: &ast::Function,
    ) -> Option<FunctionId> {
        let old = self.program.functions[id];
        let is_defined = old.body.is_some() || self.pending_bodies[id].is_some();
        if old.result.ty != new.result.ty && new.result.ty != Type::Error {
            self.error(new.name.loc, "functions that differ only in their result cannot be overloaded");
            return None;
        }
        if is_defined && written.body.is_some() {
            self.redefinition(new.name, Some(old.name.loc));
        }
        if is_defined {
            return None;
        }
        for (&old, &new) in old.params.iter().zip(new.params) {
            let default = self.program.variables[old].initializer;
            self.program.variables[new].initializer = self.program.variables[new].initializer.or(default);
            if let Some(unchecked) = self.templates.defaults.remove(&old) {
                self.templates.defaults.insert(new, unchecked);
            }
        }
        if !old.decorations.attributes.0.is_empty() {
            let attributes = self.slice(&[old.decorations.attributes.0, new.decorations.attributes.0].concat());
            new.decorations =
                self.alloc(Decorations { attributes: crate::attributes::Attributes(attributes), ..*new.decorations });
        }
        new.result.modifiers |= old.result.modifiers & (Modifiers::STATIC | Modifiers::EXPORT);
        (new.receiver, new.is_template_instance) = (old.receiver, old.is_template_instance);
        self.program.functions[id] = new;
        Some(id)
    }

    /// Notes a call, so that a template instance gets its body.
    #[inline]
    pub(super) fn require_body(&mut self, id: FunctionId, loc: Loc) {
        if self.program.functions[id].is_template_instance && self.program.functions[id].body.is_none() {
            self.require_instance_body(id, loc);
        }
    }

    pub(super) fn check_needed_bodies(&mut self) {
        while self.find_late_bodies() {
            while let Some(id) = self.needed_bodies.pop_front() {
                self.check_body(id);
            }
        }
    }

    pub(super) fn check_body(&mut self, id: FunctionId) {
        let Some(PendingBody { written, scope, needed_at }) = self.pending_bodies[id].take() else { return };
        let Some((statements, end)) = written.body else { return };
        let Function { name, params, result, receiver, is_const, .. } = self.program.functions[id];
        let outer_instance = (self.templates.site, self.templates.depth);
        if let Some((site, depth)) = needed_at {
            (self.templates.site, self.templates.depth) = (Some(site), depth);
        }
        let position = self.scopes.enter(scope);
        let block = self.scopes.open_block();
        let outer = std::mem::replace(&mut self.body, Body::new(result.ty, receiver, is_const));
        self.require_complete(result.ty, name.loc);
        for &param in params {
            let Variable { name, ty, .. } = self.program.variables[param];
            self.require_complete(ty.ty, name.loc);
            self.declare(name, Entity::Variable(param));
        }
        let errors_before = self.diagnostics.error_count();
        let statements = self.statements(statements);
        self.program.functions[id].body = Some((statements, end));
        self.check_outputs(params);
        self.check_shader_payloads(id);
        if !matches!(result.ty, Type::Void | Type::Error)
            && self.diagnostics.error_count() == errors_before
            && self.can_finish(statements)
        {
            self.warn("return-type", end, format!("`{}` can end without returning a value", self.text(name.symbol)));
        }
        self.body = outer;
        self.scopes.close_block(block);
        self.scopes.leave(position);
        (self.templates.site, self.templates.depth) = outer_instance;
    }

    pub(super) fn require_complete(&mut self, ty: Type, loc: Loc) {
        if !self.complete(ty, loc) {
            self.error(loc, format!("`{}` is declared but not defined", self.describe(ty)));
        }
    }

    fn check_outputs(&mut self, params: &[VariableId]) {
        for &param in params {
            let Variable { name, ty, is_written, decorations, .. } = self.program.variables[param];
            let may_stay_unset =
                name.symbol == symbols::EMPTY || decorations.attributes.has(AttributeKind::MaybeUnused);
            let is_plain_output = ty.modifiers & (Modifiers::IN | Modifiers::OUT | Modifiers::MESH) == Modifiers::OUT;
            let is_query = self.program.as_object(ty.ty).is_some_and(|object| object.kind == ObjectKind::RayQuery);
            if is_plain_output && !is_written && !is_query && ty.ty.scalar().is_some() && !may_stay_unset {
                self.warn(
                    "parameter-usage",
                    name.loc,
                    format!("the `out` parameter `{}` is never set", self.text(name.symbol)),
                );
            }
        }
    }
}
