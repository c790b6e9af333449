//! Variables, and the access chains into them.

use hlslc_ir::{AddressSpace, Component, Field, GlobalId, Inst, Intrinsic, Op, Stage, Type, TypeData, Value};
use spirv::{Capability, Decoration, Op as Opcode, StorageClass};

use super::retyping::Root;
use super::types::{MatrixForm, Stored, has_storage};
use super::writer::{Id, Words};
use super::{Emitter, Variable};

/// A part of a variable, and the way to it.
#[derive(Clone)]
pub struct Place {
    pub variable: Variable,
    pub indices: Words,
    pub stored: Stored,
    pub is_non_uniform: bool,
    pub is_coherent: bool,
    /// The place is a row of a matrix that is stored as columns, with the row's index if there are several.
    pub row: Option<Option<Id>>,
    /// The instruction that names just this place, whose slot keeps the access chain.
    name: Option<Value>,
    /// What is known of a device address.
    pub alignment: Option<u32>,
}

impl Place {
    pub fn new(variable: Variable, stored: Stored) -> Place {
        let indices = Words::new();
        Place {
            variable,
            indices,
            stored,
            is_non_uniform: false,
            is_coherent: false,
            row: None,
            name: None,
            alignment: None,
        }
    }
}

impl Emitter<'_> {
    pub fn global(&mut self, id: GlobalId) -> Place {
        let global = &self.cx.globals[id];
        let is_stage_variable = matches!(global.space, AddressSpace::Input | AddressSpace::Output);
        let is_shown =
            is_stage_variable || global.initializer.is_none() && self.retyped.signed.contains(&Root::Global(id));
        let is_signed = is_shown && global.field.component == Component::Signed;
        let mut stored = Stored {
            is_signed,
            as_bits: self.retyped.as_bits.contains(&Root::Global(id)),
            ..Stored::value(global.field.ty)
        };
        let payload_class = self.mesh_payload_class(id);
        if matches!(payload_class, Some(StorageClass::Input | StorageClass::Output)) {
            stored = Stored::in_buffer(&global.field, self.options.layout.storage_rules());
        }
        let variable = self.globals[id].unwrap_or_else(|| {
            let class = payload_class.unwrap_or(match global.space {
                AddressSpace::GroupShared => StorageClass::Workgroup,
                AddressSpace::Input => StorageClass::Input,
                AddressSpace::Output => StorageClass::Output,
                _ => StorageClass::Private,
            });
            let variable = self.declare_global(id, class, stored);
            *self.globals[id].insert(variable)
        });
        if variable.class == StorageClass::Workgroup {
            self.require_stage(&[Stage::Compute, Stage::Mesh, Stage::Amplification], "`groupshared` memory");
        }
        self.body.needs.variables.insert(variable);
        Place::new(variable, stored)
    }

    fn declare_global(&mut self, id: GlobalId, class: StorageClass, stored: Stored) -> Variable {
        let global = &self.cx.globals[id];
        let has_contents = |&value: &Value| class == StorageClass::Private && !self.cx.is_undef(value);
        let initializer = global.initializer.filter(has_contents).map(|value| self.constant(value));
        let ty = self.stored_type(stored);
        let variable = Variable { id: self.w.variable(class, ty, initializer, &global.field.name), class };
        if matches!(class, StorageClass::Input | StorageClass::Output) {
            let user = std::mem::replace(&mut self.loc, global.loc);
            self.describe_stage_variable(id, variable.id);
            self.loc = user;
        }
        variable
    }

    fn local(&mut self, value: Value, ty: Type) -> Place {
        let mut class = self.body.carried.get(&value).copied().unwrap_or(StorageClass::Function);
        if let Op::Param(index) = self.func[value].op
            && self.stage != Stage::Library
        {
            class = match index {
                0 if self.stage == Stage::Callable => StorageClass::IncomingCallableDataKHR,
                0 => StorageClass::IncomingRayPayloadKHR,
                _ => StorageClass::HitAttributeKHR,
            };
        }
        let is_signed = self.retyped.signed.contains(&Root::Local(self.structure.function, value));
        let stored = Stored { is_signed, ..Stored::value(ty) };
        if self.body.slots[value.index()].id == 0 {
            let pointee = self.stored_type(stored);
            self.body.slots[value.index()].id = self.new_variable(class, pointee).id;
        }
        Place::new(Variable { id: self.body.slots[value.index()].id, class }, stored)
    }

    pub fn new_variable(&mut self, class: StorageClass, pointee: Id) -> Variable {
        if class != StorageClass::Function {
            let variable = Variable { id: self.w.variable(class, pointee, None, ""), class };
            self.body.needs.variables.insert(variable);
            return variable;
        }
        let (ty, id) = (self.w.pointer_type(class, pointee), self.w.fresh());
        self.body.locals.push(Opcode::Variable, &[&[ty, id, class as u32]]);
        Variable { id, class }
    }

    /// `accessed` is the type that will be read or written, which decides how a raw buffer is seen.
    pub fn place(&mut self, pointer: Value, accessed: Type) -> Place {
        let address = self.func.address(pointer);
        let root = self.func.inst(address.root);
        let mut place = match (self.cx.as_global(address.root), root.map(|inst| inst.op)) {
            (Some(global), _) => self.global(global),
            (_, Some(Op::Alloca(ty))) => self.local(address.root, ty),
            (_, Some(Op::Param(index))) => self.local(address.root, self.func.params[index as usize].field.ty),
            (_, Some(Op::Intrinsic(Intrinsic::ResourcePointer | Intrinsic::BasePointer))) => {
                self.buffer_element(&self.func[address.root].args, accessed)
            }
            (_, Some(Op::Intrinsic(Intrinsic::NodeRecord))) => self.node_record(&self.func[address.root].args),
            (_, Some(Op::Intrinsic(Intrinsic::PhysicalPointer))) => self
                .device_address(&self.func[address.root], address.path.first().map_or(accessed, |step| step.container)),
            _ => return self.nowhere("SPIR-V must know which variable an address points into", accessed),
        };
        for step in &address.path {
            if !self.descend_to(&mut place, step.container) {
                return self.nowhere("SPIR-V cannot index memory as another type than it was declared with", accessed);
            }
            let index = self.bits_of(step.index);
            self.step(&mut place, index, self.cx.as_u32(step.index));
        }
        Place { name: Some(pointer).filter(|pointer| !pointer.is_const() && !place.indices.is_empty()), ..place }
    }

    /// The place that holds a `ty`, or else something of the same size.
    pub fn typed_place(&mut self, pointer: Value, ty: Type) -> Place {
        let (whole, types) = (self.place(pointer, ty), &self.cx.types);
        let is_punned = |ty| self.is_short_vector(ty) || types.part_count(ty).is_none();
        let size = |ty| Some(types.bits(ty) * types.lanes(ty)).filter(|&bits| bits >= 8 && is_punned(ty));
        if whole.stored.ty == ty || size(ty).is_some() && size(ty) == size(whole.stored.ty) {
            return whole;
        }
        let (wanted, mut place) = (size(ty), whole);
        if self.descend_to(&mut place, ty) || wanted == Some(types.bits(place.stored.ty)) {
            return place;
        }
        self.nowhere("SPIR-V cannot access memory as another type than it was declared with", ty)
    }

    pub fn device_address(&mut self, inst: &Inst, ty: Type) -> Place {
        let Some(alignment) = self.cx.as_u32(inst.args[1]).filter(|alignment| alignment.count_ones() <= 1) else {
            return self.nowhere("the alignment must be a constant power of two", ty);
        };
        self.require(Capability::PhysicalStorageBufferAddresses);
        if self.has_16bit_scalars(ty) {
            self.require(Capability::StorageBuffer16BitAccess);
        }
        let stored = Stored::in_buffer(&Field::unnamed(ty), self.options.layout.storage_rules());
        let (mut pointee, mut indices) = (self.stored_type(stored), Words::new());
        if stored.part(self.cx.types.without_arrays(ty)).matrix_form(self.cx).is_some() {
            // Only a member can be told how its matrices are laid out.
            pointee = self.w.new_struct(&[pointee], "");
            self.place_member(pointee, 0, 0, stored);
            indices.push(self.w.u32(0));
        }
        let class = StorageClass::PhysicalStorageBuffer;
        let (pointer_type, address) = (self.w.pointer_type(class, pointee), self.value(inst.args[0]));
        let variable = Variable { id: self.op(Opcode::ConvertUToPtr, pointer_type, &[address]), class };
        let alignment = Some(alignment);
        Place { indices, alignment, ..Place::new(variable, stored) }
    }

    pub fn nowhere(&mut self, message: &str, ty: Type) -> Place {
        Place::new(Variable { id: self.error(message), class: StorageClass::Private }, Stored::value(ty))
    }

    /// An opaque pointer to a composite is also one to its first part.
    fn descend_to(&mut self, place: &mut Place, ty: Type) -> bool {
        while place.stored.ty != ty && self.cx.types.part_count(place.stored.ty).is_some_and(|count| count > 0) {
            *place = self.part_of(place, 0);
        }
        place.stored.ty == ty
    }

    pub fn part_of(&mut self, place: &Place, index: u32) -> Place {
        let (mut part, id) = (Place { name: None, ..place.clone() }, self.w.u32(index));
        self.step(&mut part, id, Some(index));

        part
    }

    fn step(&mut self, place: &mut Place, index: Id, known: Option<u32>) {
        let (cx, stored) = (self.cx, place.stored);
        // Nothing is known of a part but that its scalars are aligned.
        place.alignment = place.alignment.and(Some(0));
        if let TypeData::Struct(record) = &cx.types[stored.ty] {
            let field = known.unwrap_or(0) as usize;
            let absent = self.absent_members.entry(stored.ty).or_insert_with(|| {
                (0..record.fields.len()).filter(|&field| !has_storage(cx, &record.fields[field])).collect()
            });
            place.indices.push(self.w.u32((field - absent.partition_point(|&other| other < field)) as u32));
            place.stored = stored.member(&record.fields[field]);
            return;
        }
        place.stored = stored.part(cx.types.part(stored.ty, 0));
        match stored.matrix_form(cx) {
            Some(MatrixForm::OneRow) => {}
            Some(MatrixForm::Columns) => place.row = Some((!self.is_one_row(stored.ty)).then_some(index)),
            _ => place.indices.extend([index].into_iter().chain(place.row.take().flatten())),
        }
    }

    pub fn chain(&mut self, place: &Place) -> Id {
        if place.indices.is_empty() {
            return place.variable.id;
        }
        if let Some(known) = place.name.and_then(|name| self.available(name)) {
            return known;
        }
        let pointee = self.stored_type(place.stored);
        let (ty, id) = (self.w.pointer_type(place.variable.class, pointee), self.w.fresh());
        self.body.code.push(Opcode::AccessChain, &[&[ty, id, place.variable.id], &place.indices]);
        if place.is_non_uniform {
            self.w.decorate(id, Decoration::NonUniform, &[]);
        }
        place.name.map_or(id, |name| self.remember(name, id))
    }

    pub fn address_of(&mut self, pointer: Value) -> Id {
        if let Some(texel) = self.texel_address(pointer) {
            return self.texel_pointer(&texel).0;
        }
        let place = self.place(pointer, Type::VOID);
        self.chain(&place)
    }

    /// A value, or the address of a whole local variable.
    pub fn argument(&mut self, argument: Value) -> Id {
        if !self.cx.types.is_pointer(self.type_of(argument)) {
            return self.value(argument);
        }
        match self.place(argument, Type::VOID) {
            Place { variable: Variable { id, class: StorageClass::Function }, indices, .. } if indices.is_empty() => id,
            _ => self.error("an exported function can only be passed a whole local variable by reference"),
        }
    }
}
