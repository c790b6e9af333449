//! What each register and heap entry holds.

use hlslc_rootsig::{APPEND, ParameterKind, Registers, RootSignature, StaticSampler};
use rustc_hash::FxHashMap;

use super::Pipeline;
use super::file::{self, Filter, Kind, RootParameter};
use crate::host::{Address, Comparison, Memory, Reduction, Resource, ResourceClass, Sampler, Slot, Texel};
use crate::{Error, Result};

type Slots = FxHashMap<Slot, Resource>;

/// A shader's root signature overrides the file's `DirectXBinding`s.
pub fn slots(pipeline: &Pipeline, root_signature: Option<&RootSignature>) -> Result<Slots> {
    let mut slots = Slots::default();
    for resource in pipeline.file.resources() {
        if resource.is_reserved || resource.tiles_mapped.is_some() {
            return Err(Error::unsupported("a partially mapped resource"));
        }
        let class = resource.kind.class();
        for (descriptor, nth) in descriptors(pipeline, &resource.name, resource.kind)?.into_iter().zip(0..) {
            let slot = match (&resource.direct_x_binding, resource.heap_index) {
                (_, Some(first)) => {
                    Slot::Heap { samplers: class == ResourceClass::Sampler, index: first.wrapping_add(nth) }
                }
                (Some(at), None) if root_signature.is_none() => {
                    Slot::Register { class, space: at.space, index: at.register.wrapping_add(nth) }
                }
                _ => continue,
            };
            if slots.insert(slot, descriptor).is_some() {
                return Err(Error::invalid(format!("`{slot}` is bound twice")));
            }
        }
    }
    root_signature.map_or(Ok(()), |signature| bind_root_signature(pipeline, signature, &mut slots))?;
    Ok(slots)
}

fn bind_root_signature(pipeline: &Pipeline, signature: &RootSignature, slots: &mut Slots) -> Result<()> {
    let arguments = root_arguments(pipeline)?;
    if arguments.len() != signature.parameters.len() {
        let (taken, given) = (signature.parameters.len(), arguments.len());
        return Err(Error::invalid(format!(
            "the root signature takes {taken} arguments, but the pipeline gives {given}"
        )));
    }
    let mut bind = |registers: Registers, descriptors: &[Resource]| {
        let class = ResourceClass::from_code(registers.class as u64).expect("the two classes share their codes");
        let bound =
            (registers.first..=registers.last()).map(|index| Slot::Register { class, space: registers.space, index });
        slots.extend(bound.zip(descriptors.iter().cloned()));
    };
    for (parameter, descriptors) in signature.parameters.iter().zip(arguments) {
        match parameter.kind {
            ParameterKind::Constants { register, .. } | ParameterKind::Descriptor { register, .. } => {
                bind(register, &descriptors)
            }
            ParameterKind::Table(ref ranges) => {
                let mut end = 0;
                for range in ranges {
                    let start = if range.offset == APPEND { end } else { range.offset };
                    end = start.saturating_add(range.registers.count);
                    bind(range.registers, descriptors.get(start as usize..).unwrap_or_default());
                }
            }
        }
    }
    signature.samplers.iter().for_each(|sampler| bind(sampler.register, &[Resource::Sampler(static_sampler(sampler))]));
    Ok(())
}

/// The descriptors passed for each root parameter. Descriptor sets that no parameter names come last, as tables.
fn root_arguments(pipeline: &Pipeline) -> Result<Vec<Vec<Resource>>> {
    let mut tables = pipeline.file.descriptor_sets.iter().map(|set| {
        let in_table = set.resources.iter().filter(|resource| resource.heap_index.is_none());
        let each = in_table.map(|resource| descriptors(pipeline, &resource.name, resource.kind));
        Ok(each.collect::<Result<Vec<_>>>()?.concat())
    });
    let named = pipeline.file.root_parameters().iter().map(|parameter| match parameter {
        RootParameter::Constant { name } => descriptors(pipeline, name, Kind::ConstantBuffer),
        RootParameter::RootDescriptor { resource } => descriptors(pipeline, &resource.name, resource.kind),
        RootParameter::DescriptorTable => tables
            .next()
            .unwrap_or_else(|| Err(Error::invalid("there are more descriptor tables than `DescriptorSets`"))),
    });
    let named: Vec<_> = named.collect();
    named.into_iter().chain(tables).collect()
}

/// One for each element of the resource.
fn descriptors(pipeline: &Pipeline, name: &str, kind: Kind) -> Result<Vec<Resource>> {
    if kind == Kind::AccelerationStructure {
        return Ok(super::scene::build(pipeline, name)?.into_iter().map(Resource::Scene).collect());
    }
    if kind == Kind::Sampler {
        let found = pipeline.file.samplers.iter().find(|sampler| sampler.name == name);
        let found = found.ok_or_else(|| Error::invalid(format!("there is no sampler named `{name}`")))?;
        return Ok(vec![Resource::Sampler(sampler(found))]);
    }
    let (buffer, ids) = pipeline.buffer(name)?;
    let texel =
        Texel { ty: buffer.format.scalar(), signed: buffer.format.is_signed(), channels: buffer.channels.unwrap_or(1) };
    let props = buffer.output_props.as_ref();
    let extent = props.map_or([1; 3], |props| [props.width, props.height, props.depth].map(|size| size.max(1).into()));
    let levels = props.and_then(|props| props.mip_levels).unwrap_or(1).into();
    let memory =
        |id: usize| Memory { id, bytes: pipeline.arrays[id].bytes.len() as u64, texel, extent, levels, samples: 1 };
    Ok(ids.map(memory).map(Resource::Memory).collect())
}

fn sampler(described: &file::Sampler) -> Sampler {
    let default = Sampler::default();
    let is_linear = |filter: Option<Filter>, default| filter.map_or(default, |filter| filter == Filter::Linear);
    Sampler {
        linear_min: is_linear(described.min_filter, default.linear_min),
        linear_mag: is_linear(described.mag_filter, default.linear_mag),
        linear_mip: is_linear(described.mip_filter, default.linear_mip),
        address: described.address.map_or(default.address, |mode| [mode; 3]),
        comparison: described.comparison_op.unwrap_or(default.comparison),
        lod_bias: described.lod_bias.unwrap_or(default.lod_bias),
        min_lod: described.min_lod.unwrap_or(default.min_lod),
        max_lod: described.max_lod.unwrap_or(default.max_lod),
        ..default
    }
}

/// Each table is in the order of Direct3D's codes.
fn static_sampler(sampler: &StaticSampler) -> Sampler {
    use Comparison::*;
    const MODES: [Address; 5] =
        [Address::Repeat, Address::Mirror, Address::Clamp, Address::Border, Address::MirrorOnce];
    const COMPARISONS: [Comparison; 9] =
        [Never, Never, Less, Equal, LessEqual, Greater, NotEqual, GreaterEqual, Always];
    const REDUCTIONS: [Reduction; 4] = [Reduction::Average, Reduction::Average, Reduction::Minimum, Reduction::Maximum];
    const BLACK: [f32; 4] = [0.0, 0.0, 0.0, 1.0];
    const BORDERS: [[f32; 4]; 5] = [[0.0; 4], BLACK, [1.0; 4], BLACK, [1.0; 4]];
    fn pick<T: Copy>(table: &[T], code: u32) -> T {
        table[code as usize % table.len()]
    }
    Sampler {
        linear_mip: sampler.filter & 0x01 != 0,
        linear_mag: sampler.filter & 0x04 != 0,
        linear_min: sampler.filter & 0x10 != 0,
        reduction: pick(&REDUCTIONS, sampler.filter >> 7),
        address: sampler.address.map(|mode| pick(&MODES, mode.wrapping_sub(1))),
        border: pick(&BORDERS, sampler.border_color),
        comparison: pick(&COMPARISONS, sampler.comparison),
        lod_bias: sampler.lod_bias,
        min_lod: sampler.min_lod,
        max_lod: sampler.max_lod,
    }
}
