//! The types of buffers as reflection sees them, and `dx.typeAnnotations`, which says what LLVM's types do not.

use hlslc_bitcode::dxil::tags::field as tag;
use hlslc_bitcode::{MdId, TypeId};
use hlslc_ir::layout::Rules;
use hlslc_ir::{Context, Field, HandleFlags, ResourceKind, StructType, Type, TypeData};
use rustc_hash::FxHashMap;

use super::Emitter;
use super::usage::{Usage, used_offsets};
use crate::bindings::{Binding, OPEN};
use crate::component::{ComponentType, component_type};
use crate::program::Program;
use crate::symbols::canonical_name;

/// What opens the list of annotated structs.
const STRUCTS: u32 = 0;

pub struct Annotations {
    usage: Usage,
    structs: FxHashMap<Type, TypeId>,
    name_counts: FxHashMap<String, u32>,
    holds_matrix: FxHashMap<Type, bool>,
    /// An undefined value of each struct, followed by its annotation.
    list: Vec<MdId>,
}

impl Annotations {
    pub fn new(program: &Program) -> Self {
        let (structs, name_counts, holds_matrix, list) = Default::default();
        Annotations { usage: used_offsets(program), structs, name_counts, holds_matrix, list }
    }
}

impl Emitter<'_> {
    /// For a buffer that has members: a struct of them, or of its one element, in the resource's arrays.
    pub(super) fn annotated_type(
        &mut self,
        notes: &mut Annotations,
        binding: &Binding,
        symbol_type: Type,
    ) -> Option<TypeId> {
        let (cx, resource) = (self.cx, &self.cx.resources[binding.resource]);
        let handle = cx.types.as_handle(binding.ty)?;
        let alone = |name: &str| StructType {
            name: "".into(),
            fields: vec![Field { name: name.into(), ..handle.element.clone() }],
        };
        let used = notes.usage.remove(&binding.resource).unwrap_or_default();
        let mut ty = match (handle.kind, cx.types.as_struct(handle.element.ty)) {
            (ResourceKind::CBuffer | ResourceKind::TBuffer, Some(block))
                if !handle.flags.contains(HandleFlags::VIEW) =>
            {
                self.annotated_struct(notes, &resource.name, block, &used)
            }
            (ResourceKind::CBuffer | ResourceKind::TBuffer, _) => {
                self.annotated_struct(notes, &resource.name, &alone(&resource.name), &used)
            }
            (ResourceKind::StructuredBuffer, _) => {
                let class = cx.types.as_struct(cx.types.without_arrays(symbol_type))?;
                self.annotated_struct(notes, &class.name, &alone("h"), &[])
            }
            _ => return None,
        };
        if resource.ty != binding.ty {
            ty = self.module.array_type(ty, if binding.count == OPEN { 0 } else { binding.count.into() });
        }
        Some(ty)
    }

    pub(super) fn finish_annotations(&mut self, notes: Annotations) {
        if !notes.list.is_empty() {
            let kind = self.module.md_i32(STRUCTS);
            let node = self.module.md_node([kind].into_iter().chain(notes.list));
            self.module.add_named_metadata("dx.typeAnnotations", &[node]);
        }
    }

    /// `used` has the offsets that the code reads, in order. Each counts for the last member that starts before it.
    fn annotated_struct(&mut self, notes: &mut Annotations, name: &str, record: &StructType, used: &[u32]) -> TypeId {
        let cx = self.cx;
        let offsets = Rules::CBuffer.field_offsets(cx, record);
        let mut starts = offsets.clone();
        starts.sort_unstable();
        let is_used = |start: u32| {
            let first_read = used.get(used.partition_point(|&offset| offset < start));
            let next_start = starts.get(starts.partition_point(|&other| other <= start));
            first_read.is_some_and(|read| next_start.is_none_or(|next| read < next))
        };
        let (mut types, mut nodes, mut size) = (Vec::new(), Vec::new(), 0);
        for (field, &offset) in record.fields.iter().zip(&offsets) {
            let bytes = Rules::CBuffer.field_layout(cx, field).size;
            if cx.types.as_handle(cx.types.without_arrays(field.ty)).is_none() && !(field.is_base && bytes == 0) {
                types.push(self.member_type(notes, field, field.ty));
                nodes.push(self.field_annotation(field, offset, bytes > 0 && is_used(offset)));
                size = offset.saturating_add(bytes).max(size);
            }
        }
        let count = notes.name_counts.entry(name.into()).or_default();
        let name = if *count == 0 { name.into() } else { format!("{name}.{}", *count - 1) };
        *count += 1;
        let m = &mut self.module;
        let ty = m.named_struct(&name, &types);
        if !nodes.is_empty() {
            let (value, size) = (m.undef(ty), m.md_i32(size));
            notes.list.extend([m.md_value(value), m.md_node([size].into_iter().chain(nodes))]);
        }
        ty
    }

    /// As the host lays it out: a matrix is an array of the vectors that it is stored as.
    fn member_type(&mut self, notes: &mut Annotations, field: &Field, ty: Type) -> TypeId {
        let cx = self.cx;
        match cx.types[ty] {
            TypeData::Array(element, length) => {
                let element = self.member_type(notes, field, element);
                self.module.array_type(element, length.into())
            }
            TypeData::Vector(scalar, lanes) => self.host_vector(scalar, lanes),
            TypeData::Matrix { row, rows } => {
                let columns = cx.types.lanes(row);
                let (count, lanes) = if field.row_major { (rows, columns) } else { (columns, rows) };
                let vector = self.host_vector(cx.types.scalar(row), lanes);
                if count == 1 { vector } else { self.module.array_type(vector, count.into()) }
            }
            TypeData::Struct(_) if let Some(&known) = notes.structs.get(&ty) => known,
            TypeData::Struct(ref record) => {
                // As in DXC. Without it, Direct3D's reflection takes a name such as `ConstantBufferData` for an object's.
                let prefix = if holds_matrix(cx, ty, &mut notes.holds_matrix) { "hostlayout." } else { "" };
                let name = format!("{prefix}struct.{}", canonical_name(&record.name));
                let made = self.annotated_struct(notes, &name, record, &[]);
                *notes.structs.entry(ty).or_insert(made)
            }
            _ if field.is_one_lane_vector => self.host_vector(ty, 1),
            _ => self.host_scalar(ty),
        }
    }

    fn host_vector(&mut self, scalar: Type, lanes: u32) -> TypeId {
        let scalar = self.host_scalar(scalar);
        self.module.vector_type(scalar, lanes)
    }

    fn host_scalar(&mut self, scalar: Type) -> TypeId {
        let is_widened = !self.cx.target.native_16bit;
        self.ty(match scalar {
            Type::BOOL => Type::I32,
            Type::I16 if is_widened => Type::I32,
            Type::F16 if is_widened => Type::F32,
            _ => scalar,
        })
    }

    fn field_annotation(&mut self, field: &Field, offset: u32, is_used: bool) -> MdId {
        let (types, validator) = (&self.cx.types, self.program.options.validator.0);
        let inner = types.without_arrays(field.ty);
        let component = component_type(types.scalar(inner), field.component);
        let mut bit_fields = Vec::new();
        for (name, start, width) in field.bit_fields.iter().filter(|_| validator >= 7) {
            let numbers = [
                (tag::CBUFFER_OFFSET, u32::from(*start)),
                (tag::COMPONENT, component as u32),
                (tag::BIT_WIDTH, (*width).into()),
            ];
            let numbers = numbers.map(|(tag, number)| (tag, self.module.md_i32(number)));
            let name = (tag::NAME, self.module.md_string(name));
            bit_fields.extend(self.tagged([name].into_iter().chain(numbers)));
        }
        let bit_fields = self.list(bit_fields);

        let (m, mut pairs) = (&mut self.module, Vec::new());
        let base = types
            .as_struct(inner)
            .filter(|_| field.is_base)
            .and_then(|base| base.name.split('<').next()?.rsplit("::").next());
        pairs.extend(bit_fields.is_none().then(|| (tag::NAME, m.md_string(base.unwrap_or(&field.name)))));
        if let TypeData::Matrix { row, rows } = types[inner] {
            pairs.push((tag::MATRIX, m.md_i32s(&[rows, types.lanes(row), if field.row_major { 1 } else { 2 }])));
        }
        pairs.push((tag::CBUFFER_OFFSET, m.md_i32(offset)));
        pairs.extend((component != ComponentType::Invalid).then(|| (tag::COMPONENT, m.md_i32(component as u32))));
        pairs.extend((is_used && validator >= 5).then(|| (tag::USED, m.md_i1(true))));
        pairs.extend(bit_fields.map(|node| (tag::BIT_FIELDS, node)));
        if validator >= 8 && (types.lanes(inner) > 1 || field.is_one_lane_vector) {
            pairs.push((tag::LANES, m.md_i32(types.lanes(inner))));
        }
        self.tagged(pairs).expect("every field has an offset")
    }
}

fn holds_matrix(cx: &Context, ty: Type, known: &mut FxHashMap<Type, bool>) -> bool {
    let ty = cx.types.without_arrays(ty);
    match cx.types[ty] {
        _ if let Some(&holds) = known.get(&ty) => holds,
        TypeData::Struct(ref record) => {
            let holds = record.fields.iter().any(|field| holds_matrix(cx, field.ty, known));
            *known.entry(ty).or_insert(holds)
        }
        ref other => matches!(other, TypeData::Matrix { .. }),
    }
}
