//! SPIR-V: names, decorations, types and variables, which all come before the first function.

use ::spirv::{BuiltIn, Decoration, Dim, ExecutionMode, ExecutionModel, MAGIC_NUMBER, Op, StorageClass};
use rustc_hash::FxHashMap;

use crate::*;

/// An id, and one of its members if it is a struct.
type Target = (u32, Option<u32>);

#[derive(Default)]
struct Module<'a> {
    names: FxHashMap<Target, String>,
    decorations: FxHashMap<(Target, u32), &'a [u32]>,
    /// Types and constants, with the operands after the result.
    definitions: FxHashMap<u32, (Op, &'a [u32])>,
    budget: Budget,
}

pub fn is_module(bytes: &[u8]) -> bool {
    bytes.starts_with(&MAGIC_NUMBER.to_le_bytes())
}

pub fn reflect(bytes: &[u8]) -> Result<Shader, String> {
    const DAMAGED: &str = "the SPIR-V module is cut short";
    let words: Vec<u32> = bytes.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)).collect();
    let (header, mut rest) = words.split_at_checked(5).ok_or(DAMAGED)?;
    let mut shader = Shader { format: "spirv", version: [header[1] >> 16, header[1] >> 8 & 0xff], ..Shader::default() };
    let (mut module, mut entries) = (Module::default(), Vec::new());
    while let Some(&first) = rest.first() {
        let (instruction, after) = rest.split_at_checked((first as usize >> 16).max(1)).ok_or(DAMAGED)?;
        rest = after;
        let Some(op) = Op::from_u32(first & 0xffff) else { continue };
        match (op, &instruction[1..]) {
            (Op::Function, _) => break,
            (Op::EntryPoint, [model, id, name @ ..]) => {
                entries.push((*id, Function { name: string(name), stage: stage(*model), ..Function::default() }));
            }
            (Op::ExecutionMode, &[id, mode, x, y, z]) if mode == ExecutionMode::LocalSize as u32 => {
                entries.iter_mut().filter(|entry| entry.0 == id).for_each(|entry| entry.1.threads = Some([x, y, z]));
            }
            (Op::Name, [id, name @ ..]) => _ = module.names.insert((*id, None), string(name)),
            (Op::MemberName, [id, member, name @ ..]) => _ = module.names.insert((*id, Some(*member)), string(name)),
            (Op::Decorate | Op::DecorateId | Op::DecorateString, [id, decoration, values @ ..]) => {
                module.decorations.insert(((*id, None), *decoration), values);
            }
            (Op::MemberDecorate, [id, member, decoration, values @ ..]) => {
                module.decorations.insert(((*id, Some(*member)), *decoration), values);
            }
            (Op::Constant, [_, id, value @ ..]) => _ = module.definitions.insert(*id, (op, value)),
            (Op::SpecConstant | Op::SpecConstantTrue | Op::SpecConstantFalse, &[ty, id, ..]) => {
                let (name, type_name) = (module.name((id, None)), module.member(ty, (0, None), 0)?.type_name);
                let constant = |id| SpecializationConstant { name, id, type_name };
                shader.specialization_constants.extend(module.number((id, None), Decoration::SpecId).map(constant));
            }
            (Op::Variable, &[pointer, id, class, ..]) => module.variable(pointer, id, class, &mut shader)?,
            (_, [id, operands @ ..]) if is_type(op) => _ = module.definitions.insert(*id, (op, operands)),
            _ => {}
        }
    }
    if let [(_, entry)] = &entries[..] {
        (shader.entry_point, shader.stage, shader.threads) = (entry.name.clone(), entry.stage, entry.threads);
    } else {
        // Before SPIR-V 1.4 an entry point does not list its resources, so each may use any.
        let resources: Vec<_> = (0..shader.resources.len()).collect();
        shader.stage = Stage::Library;
        shader.functions =
            entries.into_iter().map(|entry| Function { resources: resources.clone(), ..entry.1 }).collect();
        shader.functions.sort_by(|a, b| a.name.cmp(&b.name));
    }
    Ok(shader)
}

fn is_type(op: Op) -> bool {
    (Op::TypeVoid as u32..=Op::TypePointer as u32).contains(&(op as u32)) || op == Op::TypeAccelerationStructureKHR
}

fn string(words: &[u32]) -> String {
    let bytes: Vec<u8> = words.iter().flat_map(|word| word.to_le_bytes()).take_while(|&byte| byte != 0).collect();
    String::from_utf8_lossy(&bytes).into_owned()
}

fn stage(model: u32) -> Stage {
    use ExecutionModel::*;
    match ExecutionModel::from_u32(model) {
        Some(Vertex) => Stage::Vertex,
        Some(TessellationControl) => Stage::Hull,
        Some(TessellationEvaluation) => Stage::Domain,
        Some(Geometry) => Stage::Geometry,
        Some(Fragment) => Stage::Pixel,
        Some(TaskNV | TaskEXT) => Stage::Amplification,
        Some(MeshNV | MeshEXT) => Stage::Mesh,
        Some(RayGenerationKHR) => Stage::RayGeneration,
        Some(IntersectionKHR) => Stage::Intersection,
        Some(AnyHitKHR) => Stage::AnyHit,
        Some(ClosestHitKHR) => Stage::ClosestHit,
        Some(MissKHR) => Stage::Miss,
        Some(CallableKHR) => Stage::Callable,
        _ => Stage::Compute,
    }
}

impl<'a> Module<'a> {
    fn name(&self, target: Target) -> String {
        self.names.get(&target).cloned().unwrap_or_default()
    }

    fn decoration(&self, target: Target, decoration: Decoration) -> Option<&'a [u32]> {
        self.decorations.get(&(target, decoration as u32)).copied()
    }

    fn number(&self, target: Target, decoration: Decoration) -> Option<u32> {
        self.decoration(target, decoration)?.first().copied()
    }

    fn definition(&self, id: u32) -> (Op, &'a [u32]) {
        self.definitions.get(&id).copied().unwrap_or((Op::Nop, &[]))
    }

    /// The innermost element, how many there are if that is known, and the innermost stride.
    fn peel_arrays(&self, mut ty: u32) -> (u32, Option<u32>, Option<u32>) {
        let (mut count, mut stride) = (Some(1u32), None);
        for _ in 0..DEPTH_LIMIT {
            let (Op::TypeArray | Op::TypeRuntimeArray, [element, length @ ..]) = self.definition(ty) else { break };
            let length = length.first().and_then(|&length| self.definition(length).1.first());
            count = count.zip(length).map(|(count, &length)| count.saturating_mul(length));
            (ty, stride) = (*element, Some(self.number((ty, None), Decoration::ArrayStride).unwrap_or(0)));
        }
        (ty, count, stride)
    }

    fn scalar(&self, ty: u32) -> Option<Scalar> {
        Some(match self.definition(ty) {
            (Op::TypeBool, _) => Scalar::Bool,
            (Op::TypeFloat, [16, ..]) => Scalar::Float16,
            (Op::TypeFloat, [32, ..]) => Scalar::Float,
            (Op::TypeFloat, [64, ..]) => Scalar::Double,
            (Op::TypeInt, [16, 0]) => Scalar::Uint16,
            (Op::TypeInt, [16, 1]) => Scalar::Int16,
            (Op::TypeInt, [32, 0]) => Scalar::Uint,
            (Op::TypeInt, [32, 1]) => Scalar::Int,
            (Op::TypeInt, [64, 0]) | (Op::TypePointer, _) => Scalar::Uint64,
            (Op::TypeInt, [64, 1]) => Scalar::Int64,
            _ => return None,
        })
    }

    /// `place` is the member of a struct that has the type, where the decorations are.
    fn member(&self, ty: u32, place: Target, depth: u32) -> Result<Member, String> {
        self.budget.spend(depth)?;
        let (ty, count, stride) = self.peel_arrays(ty);
        let (shape, scalar) = match self.definition(ty) {
            (Op::TypeVector, &[scalar, lanes]) => (Shape::Vector(lanes), scalar),
            // HLSL's rows are SPIR-V's columns.
            (Op::TypeMatrix, &[row, rows]) if let (_, &[scalar, columns]) = self.definition(row) => {
                (Shape::Matrix { rows, columns }, scalar)
            }
            (Op::TypeStruct, _) => (Shape::Struct, ty),
            _ => (Shape::Scalar, ty),
        };
        let scalar = self.scalar(scalar);
        let row_major = self.decoration(place, Decoration::ColMajor).is_some();
        let members = self.members(ty, depth + 1)?;
        let span =
            |count: u32, stride: u32, last: u32| count.saturating_sub(1).saturating_mul(stride).saturating_add(last);
        let line = |lanes: u32| lanes.saturating_mul(scalar.map_or(0, Scalar::bytes));
        let matrix_stride = self.number(place, Decoration::MatrixStride).unwrap_or(0);
        let one = match shape {
            Shape::Vector(lanes) => line(lanes),
            Shape::Matrix { rows, columns } if row_major => span(rows, matrix_stride, line(columns)),
            Shape::Matrix { rows, columns } => span(columns, matrix_stride, line(rows)),
            Shape::Struct => end_of(&members),
            _ => line(1),
        };
        Ok(Member {
            name: self.name(place),
            type_name: if shape == Shape::Struct { self.name((ty, None)) } else { shape.type_name(scalar) },
            offset: self.number(place, Decoration::Offset).unwrap_or(0),
            size: span(count.unwrap_or(1), stride.unwrap_or(0), one),
            shape,
            scalar,
            elements: stride.and(count).unwrap_or(0),
            row_major,
            unused: false,
            members,
        })
    }

    fn members(&self, ty: u32, depth: u32) -> Result<Vec<Member>, String> {
        let (Op::TypeStruct, fields) = self.definition(ty) else { return Ok(Vec::new()) };
        fields.iter().zip(0..).map(|(&field, index)| self.member(field, (ty, Some(index)), depth)).collect()
    }

    fn variable(&self, pointer: u32, id: u32, class: u32, shader: &mut Shader) -> Result<(), String> {
        use StorageClass::*;
        let (Op::TypePointer, &[_, ty]) = self.definition(pointer) else { return Ok(()) };
        match StorageClass::from_u32(class) {
            Some(Input) => shader.inputs.push(self.parameter(id, ty)?),
            Some(Output) => shader.outputs.push(self.parameter(id, ty)?),
            Some(class @ (UniformConstant | Uniform | StorageBuffer | PushConstant)) => {
                shader.resources.extend(self.resource(id, ty, class)?);
            }
            _ => {}
        }
        Ok(())
    }

    fn parameter(&self, id: u32, ty: u32) -> Result<Parameter, String> {
        let variable = (id, None);
        let name = self.decoration(variable, Decoration::UserSemantic).map_or_else(|| self.name(variable), string);
        let name = name.split_once(".var.").map_or(&*name, |(_, semantic)| semantic);
        let semantic = name.trim_end_matches(|c: char| c.is_ascii_digit());
        let Member { type_name, scalar, elements, .. } = self.member(ty, (0, None), 0)?;
        let built_in = self.number(variable, Decoration::BuiltIn).and_then(BuiltIn::from_u32);
        Ok(Parameter {
            semantic: semantic.to_owned(),
            index: name[semantic.len()..].parse().unwrap_or(0),
            type_name: if elements > 0 { format!("{type_name}[{elements}]") } else { type_name },
            scalar,
            location: self.number(variable, Decoration::Location),
            per_sample: self.decoration(variable, Decoration::Sample).is_some(),
            built_in: built_in.map(|built_in| format!("{built_in:?}")),
            ..Parameter::default()
        })
    }

    fn resource(&self, id: u32, ty: u32, class: StorageClass) -> Result<Option<Resource>, String> {
        let (ty, count, _) = self.peel_arrays(ty);
        let mut resource = Resource {
            name: self.name((id, None)),
            space: self.number((id, None), Decoration::DescriptorSet).unwrap_or(0),
            binding: self.number((id, None), Decoration::Binding).unwrap_or(0),
            count,
            ..Resource::default()
        };
        resource.kind = match self.definition(ty) {
            (Op::TypeSampler, _) => ResourceKind::Sampler,
            (Op::TypeSampledImage, _) => ResourceKind::CombinedImageSampler,
            (Op::TypeAccelerationStructureKHR, _) => ResourceKind::AccelerationStructure,
            (Op::TypeImage, &[element, dim, _, arrayed, multisampled, sampled, ..]) => {
                let kind = image_kind(dim, arrayed == 1, multisampled == 1);
                resource.element = self.scalar(element);
                resource.writable = sampled == 2 && kind != ResourceKind::SubpassInput;
                kind
            }
            (Op::TypeStruct, _) => self.buffer(ty, class, &mut resource)?,
            _ => return Ok(None),
        };
        Ok(Some(resource))
    }

    fn buffer(&self, ty: u32, class: StorageClass, resource: &mut Resource) -> Result<ResourceKind, String> {
        resource.members = self.members(ty, 0)?;
        resource.size = end_of(&resource.members);
        if class == StorageClass::PushConstant {
            return Ok(ResourceKind::PushConstants);
        } else if class == StorageClass::Uniform && self.decoration((ty, None), Decoration::Block).is_some() {
            return Ok(ResourceKind::ConstantBuffer);
        }
        resource.writable = self.decoration((ty, Some(0)), Decoration::NonWritable).is_none();
        if self.name((ty, None)).ends_with("ByteAddressBuffer") {
            (resource.size, resource.members) = Default::default();
            return Ok(ResourceKind::RawBuffer);
        }
        if let (_, &[array]) = self.definition(ty)
            && let (Op::TypeRuntimeArray, &[element]) = self.definition(array)
        {
            resource.size = self.number((array, None), Decoration::ArrayStride).unwrap_or(0);
            resource.members = vec![Member { name: "$Element".into(), ..self.member(element, (ty, Some(0)), 0)? }];
        } else if !resource.writable {
            return Ok(ResourceKind::TextureBuffer);
        }
        Ok(ResourceKind::StructuredBuffer)
    }
}

fn end_of(members: &[Member]) -> u32 {
    members.iter().map(|member| member.offset.saturating_add(member.size)).max().unwrap_or(0)
}

fn image_kind(dim: u32, is_array: bool, is_multisampled: bool) -> ResourceKind {
    use ResourceKind::*;
    let (single, array) = match Dim::from_u32(dim) {
        Some(Dim::Dim1D) => (Texture1D, Texture1DArray),
        Some(Dim::Dim3D) => (Texture3D, Texture3D),
        Some(Dim::DimCube) => (TextureCube, TextureCubeArray),
        Some(Dim::DimBuffer) => (TypedBuffer, TypedBuffer),
        Some(Dim::DimSubpassData) => (SubpassInput, SubpassInput),
        _ if is_multisampled => (Texture2DMs, Texture2DMsArray),
        _ => (Texture2D, Texture2DArray),
    };
    if is_array { array } else { single }
}
