//! Structs.

use hlslc_source::{Loc, Symbol};
use hlslc_syntax::ast::{self, Annotation, Modifiers, Name};
use hlslc_syntax::{Version, symbols};

use super::Checker;
use super::scope::{Entity, ScopeId, ScopeKind};
use super::template::TemplateId;
use crate::attributes::{Attributes, Subject};
use crate::options::Fact;
use crate::scalar::Scalar;
use crate::tree::{BitRange, Contents, Decorations, Field, FunctionId, Record};
use crate::types::{Qualified, RecordId, Shape, Type};

/// What the checker keeps about a struct, beside the [`Record`].
#[derive(Clone)]
pub(super) struct RecordState {
    pub scope: ScopeId,
    pub is_started: bool,
    pub is_complete: bool,
    /// The template that it is an instance of.
    pub template: Option<TemplateId>,
    /// Their bodies are checked once the struct is complete.
    pub methods: Vec<FunctionId>,
}

impl<'a> Checker<'a> {
    pub(super) fn new_record(&mut self, name: Name, full_name: String) -> RecordId {
        let record = self.program.records.push(Record {
            name: self.arena.alloc_str(&full_name),
            outer: self.scopes.record(),
            arguments: &[],
            loc: name.loc,
            is_class: false,
            attributes: Attributes::default(),
            fields: Vec::new(),
            contents: Contents::default(),
        });
        let scope = self.new_scope(ScopeKind::Record(record), Some(name.symbol));
        self.record_states.push(RecordState {
            scope,
            is_started: false,
            is_complete: false,
            template: None,
            methods: Vec::new(),
        })
    }

    pub(super) fn record(&mut self, written: &'a ast::Record<'a>) -> Type {
        let record = match written.path {
            None => self.new_record(Name { symbol: symbols::EMPTY, loc: written.loc }, String::new()),
            Some(path) if path.as_symbol().is_none() => match self.named_type(&path).ty {
                Type::Record(record) => record,
                _ => return Type::Error,
            },
            Some(ast::Path { last: ast::Segment { name, .. }, .. }) => {
                let earlier = match written.members {
                    Some(_) => self.scopes.declared_here(name.symbol),
                    None => self.scopes.declared_here(name.symbol).or_else(|| self.lookup(name.symbol)),
                };
                match earlier {
                    Some(Entity::Type(Qualified { ty: Type::Record(record), .. })) => record,
                    _ => {
                        let record = self.new_record(name, self.qualified_name(name.symbol));
                        self.declare(name, Entity::Type(Type::Record(record).into()));
                        record
                    }
                }
            }
        };
        match written.path {
            _ if written.members.is_none() => {}
            Some(path) if self.record_states[record].is_started => {
                self.redefinition(path.last.name, Some(self.program.records[record].loc));
            }
            _ => self.define_record(record, written),
        }
        Type::Record(record)
    }

    pub(super) fn define_record(&mut self, record: RecordId, written: &'a ast::Record<'a>) {
        self.record_states[record].is_started = true;
        let position = self.scopes.enter(self.record_states[record].scope);
        let outer_block = self.block.take();
        self.program.records[record].attributes = self.attributes(written.attributes, Subject::Record);
        self.program.records[record].is_class = written.keyword != symbols::STRUCT;
        if let Some(path) = written.path {
            self.program.records[record].loc = path.last.name.loc;
            // A template's name stands for the instance, within it.
            let scope = self.record_states[record].scope;
            let outer = self.scopes.table[scope].parent.unwrap_or(scope);
            if self.scopes.table[outer].kind == ScopeKind::Bindings {
                self.scopes.insert(outer, path.last.name.symbol, Entity::Type(Type::Record(record).into()));
            }
        }
        for base in written.bases {
            self.add_base(record, base);
        }
        self.declarations(written.members.unwrap_or(&[]));
        self.record_states[record].is_complete = true;
        if !self.check_size(Type::Record(record), written.loc) {
            self.program.records[record].contents = Contents::default();
            self.scopes.table[self.record_states[record].scope].imports.clear();
        }
        self.check_payload_members(record);
        for method in std::mem::take(&mut self.record_states[record].methods) {
            self.check_body(method);
        }
        self.block = outer_block;
        self.scopes.leave(position);
    }

    fn add_base(&mut self, record: RecordId, path: &'a ast::Path<'a>) {
        let (ty, name) = (self.named_type(path).ty, path.last.name);
        let is_complete = self.complete(ty, name.loc);
        let base = match ty {
            Type::Record(base) if is_complete => base,
            Type::Error => return,
            _ => {
                return self
                    .error(name.loc, format!("`{}` cannot be a base: it is not a complete struct", self.describe(ty)));
            }
        };
        let (scope, base_scope) = (self.record_states[record].scope, self.record_states[base].scope);
        self.scopes.table[scope].imports.push(base_scope);
        if self.program.records[record].fields.is_empty() {
            let name = Name { symbol: symbols::EMPTY, ..name };
            self.add_field(
                record,
                Field { name, ty: ty.into(), is_base: true, slot: 0, bits: None, decorations: Decorations::NONE },
            );
        } else if !self.program.records[base].fields.is_empty() {
            self.error(name.loc, "a struct can have only one base that holds data");
        }
    }

    /// A struct with neither a name nor a variable, inside another, lends that one its members.
    pub(super) fn add_if_anonymous(&mut self, ty: Type, loc: hlslc_source::Loc) {
        let (Type::Record(inner), ScopeKind::Record(outer)) = (ty, self.scopes.kind()) else { return };
        if self.scopes.is_local() || !self.program.records[inner].name.is_empty() {
            return;
        }
        let (scope, inner_scope) = (self.record_states[outer].scope, self.record_states[inner].scope);
        self.scopes.table[scope].imports.push(inner_scope);
        let slot = self.program.records[outer].fields.last().map_or(0, |previous| previous.slot + 1);
        let (name, decorations) = (Name { symbol: symbols::EMPTY, loc }, Decorations::NONE);
        self.add_field(outer, Field { name, ty: ty.into(), is_base: false, slot, bits: None, decorations });
    }

    pub(super) fn add_field(&mut self, record: RecordId, field: Field<'a>) {
        let added = self.program.contents(field.ty.ty);
        let Record { fields, contents, .. } = &mut self.program.records[record];
        contents.numbers = contents.numbers.saturating_add(added.numbers);
        contents.objects = contents.objects.saturating_add(added.objects);
        contents.members = contents.members.saturating_add(added.members.max(added.objects)).saturating_add(1);
        contents.has_long_vector |= added.has_long_vector;
        contents.depth = contents.depth.max(added.depth + 1);
        fields.push(field);
        let index = fields.len() as u32 - 1;
        self.declare(field.name, Entity::Field(record, index));
    }

    pub(super) fn field(
        &mut self,
        record: RecordId,
        mut ty: Qualified,
        declarator: &'a ast::Declarator<'a>,
        attributes: Attributes<'a>,
    ) {
        let name = declarator.name;
        let storage =
            Modifiers::EXTERN | Modifiers::UNIFORM | Modifiers::SHARED | Modifiers::GROUPSHARED | Modifiers::VOLATILE;
        let of_parameters = Modifiers::IN | Modifiers::OUT | Modifiers::PRIMITIVE | Modifiers::MESH;
        self.forbid(ty.modifiers, storage | of_parameters | Modifiers::EXPORT, "a struct's member", name.loc);
        if let Some(initializer) = declarator.initializer {
            self.error(initializer.loc, "a struct's member cannot have a default value");
        }
        if matches!(ty.ty, Type::Void | Type::String) || self.is_unbounded(ty.ty) {
            ty.ty = self.fail(name.loc, format!("a struct cannot hold `{}`", self.describe(ty.ty))).ty;
        }
        let (width, annotations) = match declarator.annotations {
            [Annotation::BitWidth(width), rest @ ..] => (self.integer_constant(width), rest),
            [Annotation::Semantic(name), rest @ ..]
                if self.names_constant(name.symbol) && ty.ty.scalar().is_none_or(Scalar::is_integer) =>
            {
                (
                    self.integer_constant(
                        self.alloc(ast::Expr { kind: ast::ExprKind::Name(name.symbol), loc: name.loc }),
                    ),
                    rest,
                )
            }
            all => (None, all),
        };
        let decorations = self.decorations(attributes, annotations);
        if let Some(register) = decorations.register {
            self.error(register.loc, "a struct's member has no register of its own");
        }
        let previous = self.program.records[record].fields.last().copied();
        let slot = previous.map_or(0, |previous| previous.slot + 1);
        let mut field = Field { name, ty, is_base: false, slot, bits: None, decorations };
        if let Some(width) = width {
            self.place_bits(&mut field, width, previous);
        }
        // A width of 0 ends the member before it, and starts none.
        if field.bits.is_none_or(|bits| bits.width > 0 || bits.start > 0) {
            self.add_field(record, field);
        }
    }

    /// `member : NAME` has a width if the name is a constant's, and else a semantic.
    fn names_constant(&mut self, name: Symbol) -> bool {
        self.options.version >= Version::V2021
            && self.lookup_declared(name).is_some_and(|entity| match entity {
                Entity::Variable(variable) => self.program.variables[variable].constant.is_some(),
                Entity::Constant(ty, _) => !matches!(ty, Type::Enum(_)),
                _ => false,
            })
    }

    fn lookup_declared(&self, name: Symbol) -> Option<Entity<'a>> {
        self.scopes.outward(self.scopes.current).find_map(|scope| self.scopes.own_member(scope, name))
    }

    /// Bit-fields share a member while they fit, and their types have one size, or for SPIR-V are the same.
    fn place_bits(&mut self, field: &mut Field, width: i64, previous: Option<Field>) {
        let loc = field.name.loc;
        let scalar = match self.program.underlying(field.ty.ty) {
            Type::Numeric(scalar, Shape::Scalar) if !scalar.is_float() => scalar,
            _ => return self.error(loc, "a bit-field must have an integer or enum type"),
        };
        let capacity = 8 * self.scalar_size(scalar) as u8;
        if self.options.version < Version::V2021 {
            return self.error(loc, "bit-fields need HLSL 2021");
        }
        if !(i64::from(field.name.symbol != symbols::EMPTY)..=capacity.into()).contains(&width) {
            return self.error(loc, format!("a bit-field of this type has from 1 to {capacity} bits, not {width}"));
        }
        // A `bool` and a type of minimum precision are wider in memory than as values.
        let word = match scalar {
            _ if capacity != 32 || scalar.bits() == 32 => scalar,
            _ if scalar.is_signed() => Scalar::Int,
            _ => Scalar::UInt,
        };
        let is_signed =
            scalar.is_signed() && !matches!(field.ty.ty, Type::Enum(id) if self.program.enums[id].is_natural);
        let mut bits = BitRange { start: 0, width: width as u8, word, is_signed };
        if let Some(Field { bits: Some(before), slot, .. }) = previous
            && self.scalar_size(before.word) == self.scalar_size(word)
            && before.width > 0
            && before.start + before.width + bits.width <= capacity
            && (before.word.is_signed() == word.is_signed() || !self.options.has(Fact::Spirv))
        {
            (bits.start, field.slot) = (before.start + before.width, slot);
        }
        field.bits = Some(bits);
    }

    /// Makes a template instance's members, if that is still to do. False if the type has no definition.
    #[inline]
    pub(super) fn complete(&mut self, ty: Type, loc: Loc) -> bool {
        let Type::Record(record) = self.program.without_arrays(ty) else { return true };
        if !self.record_states[record].is_started {
            self.define_instance(record, loc);
        }
        self.record_states[record].is_complete
    }
}
