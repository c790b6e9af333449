//! Variables, typedefs and constant buffers.

use hlslc_ir::{HandleFlags, ResourceClass};
use hlslc_source::Loc;
use hlslc_syntax::ast::{self, Modifiers, TypeKind};

use super::Checker;
use super::scope::{Entity, ScopeKind};
use crate::attributes::{AttributeKind, Attributes, Subject};
use crate::options::Fact;
use crate::tree::{Block, Expr, Register, Stmt, Storage, Uniform, Variable, VariableId};
use crate::types::{Object, ObjectKind, Qualified, Type};

impl<'a> Checker<'a> {
    pub(super) fn variables(&mut self, declaration: &'a ast::Declaration<'a>) {
        let written = &declaration.ty;
        if written.modifiers.contains(Modifiers::TYPEDEF) {
            return self.typedefs(declaration);
        }
        if declaration.declarators.is_empty() {
            let declared = self.base_type(written);
            return self.add_if_anonymous(declared.ty, written.loc);
        }
        let base = match written.kind {
            TypeKind::Auto => None,
            _ => Some(self.type_name(written)),
        };
        let attributes = self.attributes(declaration.attributes, Subject::Variable);
        for declarator in declaration.declarators {
            let Some(base) = base else {
                self.deduced_variable(written, declarator, attributes);
                continue;
            };
            let ty = self.with_dimensions(
                self.with_default_order(base, written),
                declarator.dimensions,
                declarator.name.loc,
            );
            let class = self.program.as_object(self.program.without_arrays(ty.ty)).map(|object| object.kind);
            match self.scopes.kind() {
                _ if let Some(ObjectKind::Subobject(kind)) = class => self.subobject(kind, ty.ty, declarator),
                _ if class == Some(ObjectKind::Effect) => {
                    self.warn("effects-syntax", declarator.name.loc, "an effect's object is ignored")
                }
                ScopeKind::Record(record) if !self.scopes.is_local() && !ty.has(Modifiers::STATIC) => {
                    self.field(record, ty, declarator, attributes);
                }
                _ if !declarator.qualifiers().is_empty() => self.define_static_member(declarator),
                _ => {
                    let variable = self.variable(ty, declarator, attributes);
                    self.initialize(variable, declarator);
                }
            }
        }
    }

    fn typedefs(&mut self, declaration: &'a ast::Declaration<'a>) {
        let base = self.aliased_type(&declaration.ty);
        let of_types =
            Modifiers::TYPEDEF | Modifiers::UNSIGNED | Modifiers::VOLATILE | Modifiers::INTERPOLATION | base.modifiers;
        self.forbid(declaration.ty.modifiers, !of_types, "a typedef", declaration.ty.loc);
        for declarator in declaration.declarators {
            if declarator.initializer.is_some() || !declarator.annotations.is_empty() {
                self.error(declarator.name.loc, "a typedef takes no initialiser, semantic or register");
            }
            if let Type::Record(record) = base.ty
                && self.program.records[record].name.is_empty()
            {
                self.program.records[record].name = self.arena.alloc_str(self.text(declarator.name.symbol));
            }
            let ty = self.with_dimensions(base, declarator.dimensions, declarator.name.loc);
            self.declare(declarator.name, Entity::Type(ty));
            self.alias_attributes(ty.ty, declaration.attributes);
        }
    }

    #[inline]
    pub(super) fn forbid(&mut self, modifiers: Modifiers, forbidden: Modifiers, what: &str, loc: Loc) {
        if modifiers.intersects(forbidden)
            && let Some((name, _)) = (modifiers & forbidden).iter_names().next()
        {
            let name = if name.ends_with("MAJOR") { name.to_lowercase() } else { name.to_lowercase().replace('_', "") };
            self.error(loc, format!("{what} cannot be `{name}`"));
        }
    }

    fn deduced_variable(
        &mut self,
        written: &ast::TypeName,
        declarator: &'a ast::Declarator<'a>,
        attributes: Attributes<'a>,
    ) {
        let effects_before = self.side_effects;
        let value = match declarator.initializer {
            Some(initializer) if declarator.dimensions.is_empty() => self.expression(initializer),
            _ => self.fail(declarator.name.loc, "`auto` needs an initialiser, and declares no array"),
        };
        let ty = Qualified { ty: value.ty.concrete(), modifiers: written.modifiers };
        let (variable, value) = (self.variable(ty, declarator, attributes), self.convert(value, ty.ty));
        self.set_initializer(variable, value, effects_before);
    }

    fn storage(&mut self, ty: Qualified, attributes: Attributes, loc: Loc) -> Storage {
        let of_parameters = Modifiers::IN | Modifiers::OUT | Modifiers::PRIMITIVE | Modifiers::MESH | Modifiers::EXPORT;
        if self.scopes.is_local() {
            let of_globals = Modifiers::EXTERN | Modifiers::UNIFORM | Modifiers::SHARED | Modifiers::GROUPSHARED;
            self.forbid(ty.modifiers, of_parameters | of_globals | Modifiers::INTERPOLATION, "a local variable", loc);
            return if ty.has(Modifiers::STATIC) { Storage::StaticLocal } else { Storage::Local };
        }
        self.forbid(ty.modifiers, of_parameters | Modifiers::VOLATILE, "a global variable", loc);
        if ty.has(Modifiers::STATIC) {
            self.forbid(ty.modifiers, Modifiers::EXTERN | Modifiers::UNIFORM, "a static variable", loc);
        }
        match ty {
            _ if ty.has(Modifiers::GROUPSHARED) => Storage::GroupShared,
            _ if attributes.has(AttributeKind::VkPushConstant) => Storage::Uniform,
            _ if ty.has(Modifiers::STATIC) || ty.ty == Type::String => Storage::Static,
            _ => Storage::Uniform,
        }
    }

    fn variable(
        &mut self,
        mut ty: Qualified,
        declarator: &'a ast::Declarator<'a>,
        attributes: Attributes<'a>,
    ) -> VariableId {
        let name = declarator.name;
        let (storage, decorations) =
            (self.storage(ty, attributes, name.loc), self.decorations(attributes, declarator.annotations));
        let is_local = self.scopes.is_local();
        let problem = match ty.ty {
            _ if name.symbol == hlslc_syntax::symbols::EMPTY => Some("a variable needs a name"),
            Type::Void => Some("a variable cannot be `void`"),
            Type::Object(_) if self.is_heap(ty.ty) => Some("a descriptor heap's entry needs the type of a resource"),
            Type::String if is_local => Some("a string must be a global variable"),
            _ if is_local && decorations.semantic.is_some() => Some("a local variable has no semantic"),
            _ if is_local && decorations.register.is_some() => Some("a local variable has no register"),
            Type::Array(_) if self.is_unbounded(ty.ty) && declarator.initializer.is_none() => {
                let has_resources = storage == Storage::Uniform && self.program.contents(ty.ty).objects > 0;
                (!has_resources).then_some("an array without a size needs an initialiser")
            }
            _ if storage == Storage::Uniform && self.program.contents(ty.ty).has_long_vector => {
                Some("a constant buffer cannot hold a vector of more than four components")
            }
            _ if storage == Storage::GroupShared && self.program.contents(ty.ty).objects > 0 => {
                Some("`groupshared` memory cannot hold objects")
            }
            _ => None,
        };
        if let Some(problem) = problem {
            self.error(name.loc, problem);
            ty.ty = Type::Error;
        }
        let variable = self.program.variables.push(Variable {
            name,
            ty,
            storage,
            initializer: None,
            constant: None,
            is_written: self.body.is_in_switch_scope,
            has_side_effects: false,
            order: 0,
            decorations,
        });
        self.declare(name, Entity::Variable(variable));
        if !attributes.0.is_empty() {
            self.check_vulkan_attributes(variable);
        }
        if is_local {
            self.body.statements.push(Stmt::Declare(variable));
        } else if storage == Storage::Uniform {
            self.add_uniform(variable);
        }
        variable
    }

    fn add_uniform(&mut self, id: VariableId) {
        let Variable { ty, decorations, name, .. } = self.program.variables[id];
        if let Some(&object) = self.program.as_object(self.program.without_arrays(ty.ty)) {
            match object.resource() {
                Some((kind, flags)) => self.check_register(decorations.register, kind.class(flags)),
                None if self.program.contents(ty.ty).objects == 0 => {}
                None => self.error(name.loc, format!("`{}` cannot be a uniform global", self.describe(ty.ty))),
            }
        }
        match self.block.map(|block| &mut self.program.uniforms[block]) {
            Some(Uniform::Block(block)) => block.members.push(id),
            _ => self.program.uniforms.push(Uniform::Variable(id)),
        }
    }

    fn check_register(&mut self, register: Option<Register>, class: ResourceClass) {
        let wanted = class.register_letter();
        if let Some(Register { slot: Some((letter, _)), loc, .. }) = register
            && letter != wanted
            && (class, letter) != (ResourceClass::Sampler, 't')
            && !self.options.has(Fact::Spirv)
        {
            self.error(loc, format!("this resource needs a `{wanted}` register, not a `{letter}` register"));
        }
    }

    pub(super) fn is_writable(&self, object: &Object) -> bool {
        object.resource().is_some_and(|(_, flags)| flags.contains(HandleFlags::WRITABLE))
            || matches!(object.kind, ObjectKind::Node(flags) if flags.contains(hlslc_ir::NodeFlags::WRITABLE))
    }

    fn initialize(&mut self, variable: VariableId, declarator: &'a ast::Declarator<'a>) {
        let Some(written) = declarator.initializer else { return };
        let effects_before = self.side_effects;
        // A variable is in scope in its own initialiser, where it has no value yet.
        let outer = self.body.initializing.replace(variable);
        let value = self.initializer(written, self.program.variables[variable].ty.ty);
        self.body.initializing = outer;
        self.set_initializer(variable, value, effects_before);
    }

    fn set_initializer(&mut self, id: VariableId, value: Expr<'a>, effects_before: u32) {
        let Variable { ty, storage, decorations, .. } = self.program.variables[id];
        if self.is_unbounded(ty.ty) {
            self.program.variables[id].ty.ty = value.ty;
        }
        if storage == Storage::Uniform && !decorations.attributes.has(AttributeKind::VkConstantId) {
            if self.program.contents(ty.ty).numbers > 0 {
                let message = "the initialiser of a uniform global is ignored: did you mean `static const`?";
                self.warn("uniform-initializer", value.loc, message);
            }
            return;
        }
        let is_constant = ty.has(Modifiers::CONST) && !matches!(storage, Storage::Uniform | Storage::GroupShared);
        let constant = is_constant.then(|| self.program.evaluate(&value)).flatten().map(|numbers| self.slice(&numbers));
        let (initializer, has_side_effects) = (Some(self.alloc(value)), self.side_effects != effects_before);
        self.initializers += 1;
        let variable = &mut self.program.variables[id];
        *variable = Variable { initializer, constant, has_side_effects, order: self.initializers, ..*variable };
    }

    /// `const float S::member = 1;`
    fn define_static_member(&mut self, declarator: &'a ast::Declarator<'a>) {
        let Some(Some(scope)) = self.qualifying_scope(false, declarator.qualifiers()) else { return };
        match self.find(Some(scope), declarator.name) {
            Some(Entity::Variable(variable)) => self.within(scope, |this| this.initialize(variable, declarator)),
            Some(other) => self.redefinition(declarator.name, self.place_of(other)),
            None => {}
        }
    }

    pub(super) fn outlives_function(&self, variable: VariableId) -> bool {
        let variable = &self.program.variables[variable];
        variable.storage != Storage::Local || variable.constant.is_some()
    }

    pub(super) fn buffer(&mut self, buffer: &'a ast::Buffer<'a>) {
        if self.scopes.is_local() || self.scopes.kind() != ScopeKind::Namespace {
            return self.error(buffer.name.loc, "a constant buffer must be declared at global scope");
        }
        let attributes = self.attributes(buffer.attributes, Subject::Variable);
        let outer = self.block.take();
        let register = self.decorations(attributes, buffer.annotations).register;
        self.check_register(register, if buffer.is_texture { ResourceClass::Srv } else { ResourceClass::CBuffer });
        let block =
            Block { name: buffer.name, is_texture: buffer.is_texture, register, attributes, members: Vec::new() };
        self.block = Some(self.program.uniforms.len());
        self.program.uniforms.push(Uniform::Block(block));
        self.declarations(buffer.members);
        self.block = outer;
    }
}
