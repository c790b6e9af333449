//! Built-in names enter their scope when they are first looked up.

use hlslc_source::{Loc, Symbol};
use hlslc_syntax::ast::Name;
use hlslc_syntax::{Version, symbols};

use super::Checker;
use super::scope::{Entity, ScopeId, ScopeKind, Scopes};
use super::template::Argument;
use crate::builtins::functions::FUNCTIONS;
use crate::builtins::{Builtin, names, overloads};
use crate::options::Fact;
use crate::scalar::Scalar;
use crate::tree::{Decorations, Field};
use crate::types::{Object, ObjectKind, Type};

impl<'a> Checker<'a> {
    #[inline]
    pub(super) fn predefined(&mut self, scope: ScopeId, symbol: Symbol) -> Option<Entity<'a>> {
        let entity = match self.scopes.table[scope].path {
            _ if scope == Scopes::GLOBAL => self.global_name(symbol)?,
            [symbols::VK]
                if self.options.has(Fact::Spirv)
                    && let Some(template) = names::VulkanTemplate::named(self.text(symbol)) =>
            {
                Entity::Vulkan(template)
            }
            [symbols::VK] if self.options.has(Fact::Spirv) => {
                self.table_entry(&format!("vk::{}", self.text(symbol)))?
            }
            [symbols::DX, ..] if self.options.has(Fact::Spirv) => return None,
            [symbols::DX] => {
                // The rows of its intrinsics look this type up.
                self.object_type(Object::hit());
                self.table_entry(&format!("dx::{}", self.text(symbol)))?
            }
            &[symbols::DX, class] => self.table_entry(&format!("dx::{}::{}", self.text(class), self.text(symbol)))?,
            [symbols::STD] if self.text(symbol) == "is_same" => Entity::IsSame,
            _ => return None,
        };
        self.scopes.insert(scope, symbol, entity);
        Some(entity)
    }

    /// A scope for the static methods of `dx::HitObject`.
    pub(super) fn hit_object_scope(&mut self) -> ScopeId {
        let (class, namespace) = (self.program.names.intern("HitObject"), Some(symbols::DX));
        let outer = self.within(Scopes::GLOBAL, |this| this.new_scope(ScopeKind::Namespace, namespace));
        self.within(outer, |this| this.new_scope(ScopeKind::Namespace, Some(class)))
    }

    /// Whether the shader may take over the name, as it may an intrinsic's.
    pub(super) fn is_predefined(&self, symbol: Symbol, entity: Entity) -> bool {
        match entity {
            Entity::Functions(own, _) => own.is_empty(),
            Entity::Object(_) => self.text(symbol) == "sampler",
            Entity::IsSame => true,
            Entity::Type(ty) => self.program.as_object(ty.ty).is_some_and(|object| object.kind == ObjectKind::Effect),
            _ => false,
        }
    }

    fn global_name(&mut self, symbol: Symbol) -> Option<Entity<'a>> {
        let name = self.text(symbol);
        if let Some((scalar, shape)) = names::numeric_type(name) {
            return Some(Entity::Type(Type::Numeric(self.available_scalar(scalar)?, shape).into()));
        }
        Some(match name {
            "void" => Entity::Type(Type::Void.into()),
            "string" => Entity::Type(Type::String.into()),
            "vector" => Entity::Vector,
            "matrix" => Entity::Matrix,
            "ResourceDescriptorHeap" => Entity::Heap { of_samplers: false },
            "SamplerDescriptorHeap" => Entity::Heap { of_samplers: true },
            "vk" if !self.options.has(Fact::Spirv) => return None,
            "SubpassInput" | "SubpassInputMS" if self.options.has(Fact::Spirv) => {
                self.table_entry(&format!("vk::{name}"))?
            }
            "vk" | "dx" | "std" => Entity::Namespace(
                self.within(Scopes::GLOBAL, |this| this.new_scope(ScopeKind::Namespace, Some(symbol))),
            ),
            _ if self.options.version < Version::V202x && names::EFFECT_TYPES.contains(&name) => {
                Entity::Type(self.object_type(Object::plain(ObjectKind::Effect)).into())
            }
            _ if names::is_flag_type(name) => Entity::Type(Type::UINT.into()),
            _ => match names::record(name) {
                Some(fields) => {
                    Entity::Type(self.within(Scopes::GLOBAL, |this| this.predefined_record(symbol, fields)).into())
                }
                None => self.table_entry(name)?,
            },
        })
    }

    fn table_entry(&self, name: &str) -> Option<Entity<'a>> {
        let builtins = overloads(FUNCTIONS, name);
        if !builtins.is_empty() {
            return Some(Entity::Functions(&[], self.alloc(builtins)));
        }
        let class = names::OBJECTS.iter().find(|class| class.name == name).map(Entity::Object);
        let constant = || names::CONSTANTS.iter().find(|(constant, _)| *constant == name);
        class.or_else(|| constant().map(|&(_, value)| Entity::Constant(Type::UINT, value.into())))
    }

    /// With 16-bit types, `half` is one of them. Without, they do not exist.
    pub(super) fn available_scalar(&self, scalar: Scalar) -> Option<Scalar> {
        let is_native = || self.options.has(Fact::Native16Bit);
        Some(match scalar {
            Scalar::Half if is_native() => Scalar::Float16,
            Scalar::Float16 | Scalar::Int16 | Scalar::UInt16 if !is_native() => return None,
            _ => scalar,
        })
    }

    /// Bytes in a buffer.
    pub(super) fn scalar_size(&self, scalar: Scalar) -> u32 {
        scalar.size(scalar.is_min_precision() && self.options.has(Fact::Native16Bit))
    }

    fn predefined_record(&mut self, symbol: Symbol, fields: &[(&str, Type)]) -> Type {
        let record = self.new_record(Name { symbol, loc: Loc::NONE }, self.text(symbol).to_owned());
        for (slot, &(name, ty)) in (0..).zip(fields) {
            let name = Name { symbol: self.program.names.intern(name), loc: Loc::NONE };
            let field = Field { name, ty: ty.into(), is_base: false, slot, bits: None, decorations: Decorations::NONE };
            self.within(self.record_states[record].scope, |this| this.add_field(record, field));
        }
        self.record_states[record].is_complete = true;
        Type::Record(record)
    }

    /// `std::is_same<A, B>`, which DXC declares without any header.
    pub(super) fn is_same(&mut self, args: &[Argument], loc: Loc) -> Option<Entity<'a>> {
        let [Argument::Type(a), Argument::Type(b)] = args else {
            self.error(loc, "`is_same` takes two types");
            return None;
        };
        let record = self.within(Scopes::GLOBAL, |this| {
            this.new_record(Name { symbol: symbols::EMPTY, loc }, "std::is_same".into())
        });
        let value = self.program.names.intern("value");
        self.scopes.insert(
            self.record_states[record].scope,
            value,
            Entity::Constant(Type::BOOL, (a.ty == b.ty).into()),
        );
        self.record_states[record].is_complete = true;
        Some(Entity::Type(Type::Record(record).into()))
    }

    /// The intrinsics that a function declared in the current scope overloads.
    pub(super) fn builtins_named(&mut self, symbol: Symbol) -> &'a &'static [Builtin] {
        match self.scopes.own_member(Scopes::GLOBAL, symbol) {
            Some(Entity::Functions(_, builtins)) => builtins,
            _ => self.alloc(overloads(FUNCTIONS, self.text(symbol))),
        }
    }
}
