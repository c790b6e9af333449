//! Finding what a name or a path stands for.

use hlslc_source::Symbol;
use hlslc_syntax::ast::{Name, Path, Segment};

use super::Checker;
use super::scope::{Entity, Imports, Scope, ScopeId, ScopeKind, Scopes};
use crate::types::Type;

impl<'a> Checker<'a> {
    /// An unqualified name.
    #[inline]
    pub(super) fn lookup(&mut self, name: Symbol) -> Option<Entity<'a>> {
        self.scopes.at_hand(name).or_else(|| self.lookup_from(self.scopes.current, name))
    }

    /// The names of a namespace in use count as declared in the nearest one around both it and the `using`.
    pub(super) fn lookup_from(&mut self, mut scope: ScopeId, name: Symbol) -> Option<Entity<'a>> {
        let mut in_use = Imports::new();
        loop {
            let Scope { kind, ref imports, .. } = self.scopes.table[scope];
            let found = if matches!(kind, ScopeKind::Record(_)) || (imports.is_empty() && in_use.is_empty()) {
                self.member_of(scope, name)
            } else {
                in_use.extend(self.scopes.all_imports(scope));
                let is_near = |&import: &ScopeId| self.scopes.outward(import).any(|around| around == scope);
                let near: Imports;
                (near, in_use) = in_use.into_iter().partition(is_near);
                self.member_among(scope, &near, name)
            };
            match found {
                // No function hides the intrinsics of a namespace in use.
                Some(Entity::Functions(own, []))
                    if let Some(Entity::Functions(_, builtins)) =
                        in_use.iter().find_map(|&import| self.member_of(import, name)) =>
                {
                    return Some(Entity::Functions(own, builtins));
                }
                Some(_) => return found,
                None => {}
            }
            scope = self.scopes.table[scope].parent?;
        }
    }

    /// `Mode Mode;` hides the type, which is still found where no variable can stand.
    #[inline]
    pub(super) fn behind_variable(&mut self, found: Entity<'a>, name: Symbol) -> Entity<'a> {
        match found {
            Entity::Variable(_) | Entity::Field(..) => self.hidden_by_variable(name).unwrap_or(found),
            _ => found,
        }
    }

    #[cold]
    fn hidden_by_variable(&mut self, name: Symbol) -> Option<Entity<'a>> {
        let chain: Vec<_> = self.scopes.outward(self.scopes.current).collect();
        let own_type =
            |ty: Type| Some(Entity::Type(ty.into())).filter(|_| matches!(ty, Type::Record(_) | Type::Enum(_)));
        chain.into_iter().find_map(|scope| {
            let ty = match self.member_of(scope, name)? {
                Entity::Variable(id) => self.program.variables[id].ty.ty,
                Entity::Field(record, index) => self.program.records[record].fields[index as usize].ty.ty,
                other => return Some(other),
            };
            // In one scope the variable has taken the type's place, but is likely to be of it.
            own_type(ty).filter(|_| self.describe(ty).rsplit("::").next() == Some(self.text(name)))
        })
    }

    /// A name in one scope, or in those that it imports.
    #[inline]
    pub(super) fn member_of(&mut self, scope: ScopeId, name: Symbol) -> Option<Entity<'a>> {
        match self.scopes.table[scope].imports.is_empty() {
            true => self.scopes.own_member(scope, name).or_else(|| self.predefined(scope, name)),
            false => self.member_among(scope, &self.scopes.all_imports(scope), name),
        }
    }

    /// Namespaces pool their overloads. A base's method is hidden by any of its name.
    fn member_among(&mut self, scope: ScopeId, imports: &[ScopeId], name: Symbol) -> Option<Entity<'a>> {
        let (is_record, mut found) = (matches!(self.scopes.table[scope].kind, ScopeKind::Record(_)), None);
        for &next in std::iter::once(&scope).chain(imports) {
            match (found, self.scopes.own_member(next, name).or_else(|| self.predefined(next, name))) {
                (None, Some(entity)) if is_record || !matches!(entity, Entity::Functions(..)) => return Some(entity),
                (None, entity) => found = entity,
                (Some(Entity::Functions(old, own)), Some(Entity::Functions(new, imported))) => {
                    let builtins = if own.is_empty() { imported } else { own };
                    found = Some(Entity::Functions(self.merge_overloads(old, new), builtins));
                }
                _ => {}
            }
        }
        found
    }

    /// The scope that the qualifiers of a path lead to; `Some(None)` if it has none.
    pub(super) fn qualifying_scope(
        &mut self,
        is_global: bool,
        qualifiers: &'a [Segment<'a>],
    ) -> Option<Option<ScopeId>> {
        let mut scope = is_global.then_some(Scopes::GLOBAL);
        for segment in qualifiers {
            let entity = self.find(scope, segment.name)?;
            let entity = if scope.is_some() { entity } else { self.behind_variable(entity, segment.name.symbol) };
            let ty = match entity {
                Entity::Namespace(namespace) => {
                    scope = Some(namespace);
                    continue;
                }
                _ => self.entity_as_type(entity, segment).ty,
            };
            self.complete(ty, segment.name.loc);
            scope = Some(match ty {
                Type::Record(record) => self.record_states[record].scope,
                Type::Enum(id) => self.enum_scopes[id],
                _ if self.program.as_object(ty) == Some(&crate::types::Object::hit()) => self.hit_object_scope(),
                Type::Error => return None,
                _ => {
                    self.error(segment.name.loc, format!("`{}` has no members to name with `::`", self.describe(ty)));
                    return None;
                }
            });
        }
        Some(scope)
    }

    /// What a path names, before its last template arguments are applied. Reports failure.
    #[inline]
    pub(super) fn resolve(&mut self, path: &Path<'a>) -> Option<Entity<'a>> {
        let scope = if path.is_qualified() { self.qualifying_scope(path.is_global, path.qualifiers)? } else { None };
        self.find(scope, path.last.name)
    }

    #[inline]
    pub(super) fn find(&mut self, scope: Option<ScopeId>, name: Name) -> Option<Entity<'a>> {
        let entity = match scope {
            Some(scope) => self.member_of(scope, name.symbol),
            None => self.lookup(name.symbol),
        };
        if entity.is_none() {
            self.undeclared(scope, name);
        }
        entity
    }
}
