//! Making a template's instances, by checking the same tree again with the parameters bound.

use hlslc_source::Loc;
use hlslc_syntax::ast::{self, Decl};
use smallvec::SmallVec;

use super::Checker;
use super::function::PendingBody;
use super::scope::{Entity, Overload};
use super::template::{Arguments, OutsideMember, Template, record_of};
use crate::tree::FunctionId;
use crate::types::{Argument, RecordId, TemplateId, Type};

/// How many instances may each be needed by the one before.
const DEPTH_LIMIT: u32 = 256;
const INSTANCE_LIMIT: usize = 100_000;

impl<'a> Checker<'a> {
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

    /// Does nothing if the instance comes from another specialisation than the member.
    fn define_outside_member(&mut self, record: RecordId, member: OutsideMember<'a>, loc: Loc) -> Option<()> {
        let (arguments, written) = (self.program.records[record].arguments, member.written);
        let (id, members) = (self.record_states[record].template?, self.record_states[record].scope);
        let given = match (self.specialization_for(id, arguments, loc), member.is_of_primary()) {
            (None, true) if written.params.len() == arguments.len() => arguments.iter().copied().map(Some).collect(),
            (Some((_, chosen)), false) => {
                let fit = self.fit(id, written.params, member.patterns, arguments, loc);
                fit.filter(|fit| fit.rank == chosen.rank)?.arguments
            }
            _ => return None,
        };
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
                let is_named = |member: &OutsideMember| matches!(member.written.decl, Decl::Function(it) if it.path.last.name.symbol == name);
                for member in self.templates.table[id].outside_members.clone().into_iter().filter(is_named) {
                    let trial = self.trial.replace(false);
                    self.define_outside_member(record, member, loc);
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
