//! `PSV0`: what the runtime checks a pipeline against, without reading the bitcode.

use hlslc_ir::{EntryPoint, ResourceClass, ResourceKind, Stage, SystemValue};

use super::Bytes;
use super::signature::component_code;
use crate::bindings::Binding;
use crate::emit::settings;
use crate::flags::Flags;
use crate::program::Program;
use crate::signature::{Element, Interface, InterpolationMode, Table};

/// By the part's version.
const INFO_SIZES: [usize; 5] = [24, 36, 48, 52, 56];
const ELEMENT_SIZE: u32 = 16;

pub fn write(program: &Program) -> Vec<u8> {
    let (entry, interface) = (&program.module.entry_points[0], &program.interfaces[0]);
    let version = [1, 6, 8, 10].iter().filter(|&&first| program.options.validator.0 >= first).count();
    let (mut strings, mut indices, mut elements) = (Bytes(vec![0]), Vec::new(), Bytes::default());
    for element in interface.tables.iter().flatten() {
        write_element(program, element, &mut strings, &mut indices, &mut elements);
    }
    let name = if version >= 3 { strings.string(&entry.name) } else { 0 };

    let mut part = Bytes::default();
    part.words([INFO_SIZES[version] as u32])
        .bytes(&runtime_info(program, entry, interface, name).0[..INFO_SIZES[version]]);
    let (count, binding_words) = (program.bindings.list.len() as u32, if version >= 2 { 6 } else { 4 });
    part.words([count]).words((count > 0).then_some(4 * binding_words as u32));
    for it in program.bindings.in_runtime_order() {
        let words = [resource_type(it), it.space, it.lower, it.upper(), it.kind as u32, it.has_atomic64.into()];
        part.words(words.into_iter().take(binding_words));
    }
    if version == 0 {
        return part.0;
    }
    part.words([strings.align().size()]).bytes(&strings.0).words([indices.len() as u32]).words(indices);
    part.words((elements.size() > 0).then_some(ELEMENT_SIZE)).bytes(&elements.0);
    part.words(program.dependencies.iter().flat_map(|table| table.view_mask.iter().copied()));
    for table in &program.dependencies {
        // Here inputs come in whole registers.
        let padding =
            (table.input_scalars.next_multiple_of(4) - table.input_scalars) * table.output_scalars.div_ceil(32);
        part.words(table.masks.iter().copied().chain((0..padding).map(|_| 0)));
    }
    part.0
}

/// The newest version of the record. Each older one is a prefix of it.
fn runtime_info(program: &Program, entry: &EntryPoint, interface: &Interface, name: u32) -> Bytes {
    let registers = |table, stream| interface.register_count(table, stream) as u8;
    let lanes = entry.wave_size.filter(|_| entry.stage == Stage::Compute).map_or([0, u32::MAX], settings::lane_range);
    let by_stage = match (&entry.geometry, &entry.mesh) {
        (Some(geometry), _) => (geometry.max_vertices as u16).to_le_bytes(),
        (_, mesh) => [registers(Table::Patch, 0), mesh.as_ref().map_or(0, settings::mesh_topology) as u8],
    };
    let mut info = Bytes::default();
    info.words(stage_info(program, entry, interface)).words(lanes);
    info.bytes(&[entry.stage as u8, program.flags.contains(Flags::VIEW_ID).into()]).bytes(&by_stage);
    info.bytes(&interface.tables.each_ref().map(|table| table.len() as u8)).bytes(&[registers(Table::Input, 0)]);
    info.bytes(&[0, 1, 2, 3].map(|stream| registers(Table::Output, stream)));
    let threads = entry.threads.filter(|_| entry.stage.has_thread_groups()).unwrap_or_default();
    info.words(threads).words([name, program.group_shared_bytes(entry)]);
    info
}

fn stage_info(program: &Program, entry: &EntryPoint, interface: &Interface) -> [u32; 4] {
    use SystemValue::{Depth, DepthGreaterEqual, DepthLessEqual, Position, SampleIndex};
    let (has_position, payload) = (interface.has(Table::Output, Position).into(), program.payload_bytes(entry)[0]);
    match entry {
        EntryPoint { geometry: Some(it), .. } => {
            [settings::input_primitive(it), settings::output_topology(it), settings::stream_mask(it), has_position]
        }
        EntryPoint { tessellation: Some(it), .. } => {
            let (points, domain) = (it.input_control_points, settings::domain(it.domain));
            match &it.hull {
                Some(hull) => [points, hull.output_control_points, domain, settings::tessellator_output(hull)],
                None => [points, has_position, domain, 0],
            }
        }
        EntryPoint { mesh: Some(it), .. } => {
            [program.group_shared_bytes(entry), 0, payload, it.max_vertices | it.max_primitives << 16]
        }
        EntryPoint { stage: Stage::Pixel, .. } => {
            let has_depth =
                [Depth, DepthLessEqual, DepthGreaterEqual].iter().any(|&it| interface.has(Table::Output, it));
            let is_per_sample = interface.has(Table::Input, SampleIndex)
                || interface[Table::Input].iter().any(|element| element.interpolation >= InterpolationMode::Sample);
            [u32::from(has_depth) | u32::from(is_per_sample) << 8, 0, 0, 0]
        }
        EntryPoint { stage: Stage::Amplification, .. } => [payload, 0, 0, 0],
        _ => [has_position, 0, 0, 0],
    }
}

fn write_element(program: &Program, element: &Element, strings: &mut Bytes, indices: &mut Vec<u32>, out: &mut Bytes) {
    const HAS_LOCATION: u32 = 0x40;
    let name = if element.system_value.is_none() { strings.string(&element.name) } else { 0 };
    let first_index =
        indices.windows(element.indices.len()).position(|run| run == element.indices).unwrap_or_else(|| {
            indices.extend(&element.indices);
            indices.len() - element.indices.len()
        });
    let (row, place) = element.location.map_or((0, 0), |at| (at.row, HAS_LOCATION | at.column << 4));
    let fields = [
        element.rows(),
        row,
        place | element.columns,
        element.kind().into(),
        component_code(program, element.component),
        element.interpolation as u32,
        element.stream << 4 | u32::from(element.indexed),
        0,
    ];
    out.words([name, first_index as u32]).bytes(&fields.map(|field| field as u8));
}

fn resource_type(binding: &Binding) -> u32 {
    let first = match binding.class {
        ResourceClass::Sampler => return 1,
        ResourceClass::CBuffer => return 2,
        ResourceClass::Srv => 3,
        ResourceClass::Uav => 6,
    };
    match binding.kind {
        ResourceKind::RawBuffer | ResourceKind::AccelerationStructure => first + 1,
        ResourceKind::StructuredBuffer => first + 2 + u32::from(binding.has_counter),
        _ => first,
    }
}
