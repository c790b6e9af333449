//! Scopes, and declaring names in them.

use cranelift_entity::PrimaryMap;
use hlslc_ir::entity;
use hlslc_source::{Diagnostic, Loc, Symbol};
use hlslc_syntax::ast::Name;
use hlslc_syntax::symbols;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::Checker;
use super::template::TemplateId;
use crate::builtins::Builtin;
use crate::builtins::names::ObjectClass;
use crate::options::Fact;
use crate::tree::{FunctionId, VariableId};
use crate::types::{Qualified, RecordId, Type};

entity!(ScopeId, "scope");

pub(super) type Imports = SmallVec<[ScopeId; 4]>;

/// What a name stands for.
#[derive(Clone, Copy, Debug)]
pub(super) enum Entity<'a> {
    Variable(VariableId),
    /// An enumerator, or a template's constant argument.
    Constant(Type, i64),
    Field(RecordId, u32),
    /// The shader's overloads, and the intrinsics of the same name.
    Functions(&'a [Overload], &'a &'static [Builtin]),
    Type(Qualified),
    /// Of a struct, an alias or a variable.
    Template(TemplateId),
    Vector,
    IsSame,
    Vulkan(crate::builtins::names::VulkanTemplate),
    Matrix,
    Object(&'static ObjectClass),
    Heap {
        of_samplers: bool,
    },
    Namespace(ScopeId),
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(super) enum Overload {
    Function(FunctionId),
    Template(TemplateId),
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(super) enum ScopeKind {
    Namespace,
    Record(RecordId),
    /// A template's arguments, or an enum's enumerators.
    Bindings,
}

#[derive(Clone)]
pub(super) struct Scope<'a> {
    pub kind: ScopeKind,
    pub parent: Option<ScopeId>,
    /// The names of the namespaces and structs from the outermost to this.
    pub path: &'a [Symbol],
    /// Namespaces in use, or a struct's bases.
    pub imports: Imports,
}

#[derive(Clone)]
struct Local<'a> {
    name: Symbol,
    entity: Entity<'a>,
    /// The position, plus one, of the local that this one hides.
    hides: u32,
}

/// Where lookup stands, to come back to.
#[derive(Clone, Copy)]
pub(super) struct Position {
    current: ScopeId,
    floor: u32,
    block: Option<u32>,
}

/// Names in functions lie on a stack, and all others in tables.
#[derive(Clone)]
pub(super) struct Scopes<'a> {
    pub current: ScopeId,
    pub table: PrimaryMap<ScopeId, Scope<'a>>,
    entities: Vec<Entity<'a>>,
    /// For each symbol, the position of its global entity, plus one.
    globals: Vec<u32>,
    /// The same for the other scopes.
    members: FxHashMap<(ScopeId, Symbol), u32>,
    locals: Vec<Local<'a>>,
    /// For each symbol, the position of its innermost local, plus one.
    innermost: Vec<u32>,
    /// Locals below this belong to a function whose check was interrupted.
    floor: u32,
    /// Where the locals of the current block start. `None` outside functions.
    block: Option<u32>,
}

impl<'a> Scopes<'a> {
    pub const GLOBAL: ScopeId = ScopeId(0);

    pub fn new() -> Self {
        let global = Scope { kind: ScopeKind::Namespace, parent: None, path: &[], imports: SmallVec::new() };
        Scopes {
            current: Self::GLOBAL,
            table: std::iter::once(global).collect(),
            entities: Vec::new(),
            globals: Vec::new(),
            members: FxHashMap::default(),
            locals: Vec::new(),
            innermost: Vec::new(),
            floor: 0,
            block: None,
        }
    }

    pub fn make_room(&mut self, symbol_count: usize) {
        if self.entities.is_empty() {
            self.entities.reserve(symbol_count);
            self.members.reserve(symbol_count / 4);
        }
        self.globals.resize(symbol_count.max(self.globals.len()), 0);
        self.innermost.resize(symbol_count, 0);
    }

    /// Between declarations. A clone then has less to copy.
    pub fn release_room(&mut self) {
        self.innermost = Vec::new();
    }

    pub fn is_local(&self) -> bool {
        self.block.is_some()
    }

    pub fn kind(&self) -> ScopeKind {
        self.table[self.current].kind
    }

    /// A scope, and those around it.
    pub fn outward(&self, scope: ScopeId) -> impl Iterator<Item = ScopeId> {
        std::iter::successors(Some(scope), |&scope| self.table[scope].parent)
    }

    /// What a scope imports, and what those do, the nearest first.
    pub fn all_imports(&self, scope: ScopeId) -> Imports {
        let (mut reached, mut next) = (self.table[scope].imports.clone(), 0);
        while let Some(&import) = reached.get(next) {
            next += 1;
            for &further in &self.table[import].imports {
                if !reached.contains(&further) {
                    reached.push(further);
                }
            }
        }
        reached
    }

    /// The struct or namespace that owns what is declared here.
    pub fn owner(&self) -> ScopeKind {
        let mut kinds = self.outward(self.current).map(|scope| self.table[scope].kind);
        kinds.find(|&kind| kind != ScopeKind::Bindings).unwrap_or(ScopeKind::Namespace)
    }

    /// The struct that owns what is declared here, if one does.
    pub fn record(&self) -> Option<RecordId> {
        if let ScopeKind::Record(record) = self.owner() { Some(record) } else { None }
    }

    /// The namespace around a scope, unless that is the global one.
    pub fn home_namespace(&self, scope: ScopeId) -> Option<ScopeId> {
        self.outward(scope)
            .find(|&scope| self.table[scope].kind == ScopeKind::Namespace)
            .filter(|&scope| scope != Self::GLOBAL)
    }

    pub fn enclosing_namespace(&self) -> ScopeId {
        self.home_namespace(self.current).unwrap_or(Self::GLOBAL)
    }

    /// Goes to a scope outside any function.
    pub fn enter(&mut self, scope: ScopeId) -> Position {
        let position = Position { current: self.current, floor: self.floor, block: self.block };
        (self.current, self.floor, self.block) = (scope, self.locals.len() as u32, None);
        position
    }

    pub fn leave(&mut self, position: Position) {
        Position { current: self.current, floor: self.floor, block: self.block } = position;
    }

    pub fn open_block(&mut self) -> Position {
        let position = Position { current: self.current, floor: self.floor, block: self.block };
        self.block = Some(self.locals.len() as u32);
        position
    }

    pub fn close_block(&mut self, position: Position) {
        for local in self.locals.drain(self.block.unwrap_or(0) as usize..).rev() {
            self.innermost[local.name.index()] = local.hides;
        }
        self.leave(position);
    }

    pub fn use_namespace(&mut self, namespace: ScopeId) {
        if self.is_local() {
            let Scope { path, .. } = self.table[self.current];
            self.current = self.table.push(Scope {
                kind: ScopeKind::Bindings,
                parent: Some(self.current),
                path,
                imports: SmallVec::new(),
            });
        }
        self.table[self.current].imports.push(namespace);
    }

    #[inline]
    fn local(&self, name: Symbol, floor: u32) -> Option<Entity<'a>> {
        let position = *self.innermost.get(name.index())?;
        (position > floor).then(|| self.locals[position as usize - 1].entity)
    }

    /// A local, or a global where no other scope can hide it.
    #[inline]
    pub fn at_hand(&self, name: Symbol) -> Option<Entity<'a>> {
        let is_only_global = self.current == Self::GLOBAL && self.table[Self::GLOBAL].imports.is_empty();
        self.local(name, self.floor).or_else(|| self.own_member(Self::GLOBAL, name).filter(|_| is_only_global))
    }

    #[inline]
    pub fn own_member(&self, scope: ScopeId, name: Symbol) -> Option<Entity<'a>> {
        let position =
            if scope == Self::GLOBAL { self.globals.get(name.index()) } else { self.members.get(&(scope, name)) };
        self.entities.get((*position? as usize).wrapping_sub(1)).copied()
    }

    pub fn insert(&mut self, scope: ScopeId, name: Symbol, entity: Entity<'a>) {
        self.entities.push(entity);
        let position = self.entities.len() as u32;
        if scope == Self::GLOBAL {
            self.globals.resize(self.globals.len().max(name.index() + 1), 0);
            self.globals[name.index()] = position;
        } else {
            self.members.insert((scope, name), position);
        }
    }

    /// What the name means in the innermost block or scope alone.
    pub fn declared_here(&self, name: Symbol) -> Option<Entity<'a>> {
        self.block.map_or_else(|| self.own_member(self.current, name), |block| self.local(name, block))
    }

    pub fn bind(&mut self, name: Symbol, entity: Entity<'a>) {
        match self.innermost.get_mut(name.index()).filter(|_| self.block.is_some()) {
            Some(innermost) => {
                self.locals.push(Local { name, entity, hides: *innermost });
                *innermost = self.locals.len() as u32;
            }
            None => self.insert(self.current, name, entity),
        }
    }

    /// The names in `scope` alone, or all that are in sight.
    pub fn visible_names(&self, scope: Option<ScopeId>) -> Vec<Symbol> {
        let chain: Vec<ScopeId> = match scope {
            Some(scope) => vec![scope],
            None => self.outward(self.current).collect(),
        };
        let locals = self.locals[self.floor as usize..].iter().filter(|_| scope.is_none()).map(|local| local.name);
        let globals = (0..).zip(&self.globals).filter(|&(_, &at)| at > 0).map(|(name, _)| (Self::GLOBAL, Symbol(name)));
        let members = globals.chain(self.members.keys().copied());
        locals.chain(members.filter(|(owner, _)| chain.contains(owner)).map(|(_, name)| name)).collect()
    }

    /// The types and constants of the enclosing blocks, which a struct declared there can use.
    fn local_declarations(&self) -> Vec<(Symbol, Entity<'a>)> {
        self.locals[self.floor as usize..].iter().map(|local| (local.name, local.entity)).collect()
    }
}

impl<'a> Checker<'a> {
    /// A scope inside the current one. One made in a function takes a copy of the locals in sight.
    pub(super) fn new_scope(&mut self, kind: ScopeKind, name: Option<Symbol>) -> ScopeId {
        let (mut parent, outer_path) = (self.scopes.current, self.scopes.table[self.scopes.current].path);
        let locals = self.scopes.local_declarations();
        if !locals.is_empty() {
            let copy =
                Scope { kind: ScopeKind::Bindings, parent: Some(parent), path: outer_path, imports: SmallVec::new() };
            parent = self.scopes.table.push(copy);
            for (name, entity) in locals {
                if !matches!(entity, Entity::Variable(variable) if !self.outlives_function(variable)) {
                    self.scopes.insert(parent, name, entity);
                }
            }
        }
        let path = name.map_or(outer_path, |name| self.slice(&[outer_path, &[name]].concat()));
        self.scopes.table.push(Scope { kind, parent: Some(parent), path, imports: SmallVec::new() })
    }

    pub(super) fn within<T>(&mut self, scope: ScopeId, work: impl FnOnce(&mut Self) -> T) -> T {
        let position = self.scopes.enter(scope);
        let result = work(self);
        self.scopes.leave(position);
        result
    }

    pub(super) fn declare(&mut self, name: Name, entity: Entity<'a>) {
        if name.symbol == symbols::EMPTY {
            return;
        }
        let names_heap = || self.text(name.symbol).ends_with("DescriptorHeap") && self.options.has(Fact::Model6_6);
        if self.scopes.current == Scopes::GLOBAL && !self.scopes.is_local() && names_heap() {
            self.predefined(Scopes::GLOBAL, name.symbol);
        }
        match (self.scopes.declared_here(name.symbol), entity) {
            (None, _) => {}
            (Some(Entity::Type(old)), Entity::Type(new)) if old.ty == new.ty => {}
            // As in C, a variable may share the name of a struct or an enum.
            (
                Some(Entity::Type(Qualified { ty: Type::Record(_) | Type::Enum(_), .. })),
                Entity::Variable(_) | Entity::Field(..),
            ) => {}
            (Some(old), _) if self.is_predefined(name.symbol, old) => {}
            (Some(Entity::Variable(old)), _) if self.body.leaked_counters.contains(&old) => {
                self.warn(
                    "for-redefinition",
                    name.loc,
                    format!("`{}` hides the counter of an earlier `for`", self.text(name.symbol)),
                );
            }
            (Some(old), _) => return self.redefinition(name, self.place_of(old)),
        }
        self.scopes.bind(name.symbol, entity);
    }

    /// `using a::b;`
    pub(super) fn import(&mut self, name: Name, entity: Entity<'a>) {
        match (self.scopes.declared_here(name.symbol), entity) {
            (Some(Entity::Functions(old, builtins)), Entity::Functions(new, _)) => {
                let merged = self.merge_overloads(old, new);
                self.scopes.bind(name.symbol, Entity::Functions(merged, builtins));
            }
            _ => self.scopes.bind(name.symbol, entity),
        }
    }

    pub(super) fn merge_overloads(&self, old: &[Overload], new: &[Overload]) -> &'a [Overload] {
        let merged: Vec<Overload> =
            old.iter().chain(new.iter().filter(|overload| !old.contains(overload))).copied().collect();
        self.slice(&merged)
    }

    pub(super) fn redefinition(&mut self, name: Name, earlier: Option<Loc>) {
        let mut error = Diagnostic::error(name.loc, format!("redefinition of `{}`", self.text(name.symbol)));
        if let Some(earlier) = earlier {
            error = error.label(earlier, "first defined here");
        }
        self.report(error);
    }

    pub(super) fn place_of(&self, entity: Entity) -> Option<Loc> {
        match entity {
            Entity::Variable(variable) => Some(self.program.variables[variable].name.loc),
            Entity::Field(record, index) => Some(self.program.records[record].fields[index as usize].name.loc),
            Entity::Functions([Overload::Function(function), ..], _) => {
                Some(self.program.functions[*function].name.loc)
            }
            Entity::Type(Qualified { ty: Type::Record(record), .. }) => Some(self.program.records[record].loc),
            _ => None,
        }
    }

    /// `a::b::name`, for a name declared in the current scope.
    pub(super) fn qualified_name(&self, name: Symbol) -> String {
        if let Some(outer) = self.scopes.record() {
            return format!("{}::{}", self.program.records[outer].name, self.text(name));
        }
        let path = self.scopes.table[self.scopes.current].path;
        path.iter().chain([&name]).map(|&symbol| self.text(symbol)).collect::<Vec<_>>().join("::")
    }
}
