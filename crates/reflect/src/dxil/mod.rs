//! DXIL: everything is in the metadata of the `STAT` part, but for a library's functions, which are in `RDAT`.

mod attach;
mod functions;
mod members;
mod resources;

use hlslc_bitcode::container::{self, Container, Tag, word_at};
use hlslc_bitcode::dxil::ComponentType;
use hlslc_bitcode::dxil::tags::entry as tag;
use hlslc_bitcode::{MdView, Module};

use crate::*;
pub use attach::attach_part;

const EARLY_DEPTH_REQUIREMENT: u64 = 2;

/// Takes a container, what `-Fre` writes, or the content of one program part.
pub fn reflect_dxil(bytes: &[u8]) -> Result<Shader, String> {
    let parts = parts(bytes)?;
    let part = |tag: Tag| parts.iter().find(|part| part.0 == tag).map(|part| part.1);
    let program = [*b"STAT", *b"ILDB", *b"DXIL"].into_iter().find_map(|tag| container::parse_program(part(tag)?));
    let (version, bitcode) = program.ok_or("this is neither DXIL nor SPIR-V")?;
    let module = hlslc_bitcode::read(bitcode).map_err(|error| error.to_string())?;

    let entry = first_named(&module, "dx.entryPoints");
    let flags = entry.at(4).tagged(tag::FLAGS).int().unwrap_or(0);
    let is_native_16bit = flags >> 23 & 1 == 1;
    let signature =
        |index| entry.at(2).at(index).operands().flat_map(|node| parameters(node, is_native_16bit)).collect();
    let resources = resources::read(&module, is_native_16bit)?;
    let counters: Vec<_> = first_named(&module, "dx.counters").operands().collect();
    Ok(Shader {
        format: "dxil",
        stage: stage(version.kind).ok_or("the shader's stage is unknown")?,
        version: [version.major, version.minor],
        creator: first_named(&module, "llvm.ident").at(0).str().to_owned(),
        requirements: requirements(flags),
        statistics: counters.chunks_exact(2).map(|pair| (pair[0].str().to_owned(), pair[1].u32())).collect(),
        primitives: primitives(entry.at(4)),
        entry_point: entry.at(1).str().to_owned(),
        threads: threads(entry.at(4)),
        inputs: signature(0),
        outputs: signature(1),
        patch_constants: signature(2),
        functions: part(*b"RDAT").and_then(|part| functions::read(part, &module, &resources)).unwrap_or_default(),
        resources,
        specialization_constants: Vec::new(),
    })
}

fn parts(mut bytes: &[u8]) -> Result<Vec<(Tag, &[u8])>, String> {
    if container::is_container(bytes) {
        return Container::parse(bytes).map(|container| container.parts).map_err(|error| error.to_string());
    } else if container::parse_program(bytes).is_some() {
        return Ok(vec![(*b"DXIL", bytes)]);
    }
    let next = || {
        let (tag, size) = (*bytes.first_chunk()?, word_at(bytes, 4)?);
        let (data, rest) = bytes[8..].split_at_checked(size as usize)?;
        bytes = rest;
        Some((tag, data))
    };
    Ok(std::iter::from_fn(next).collect())
}

fn first_named<'a>(module: &'a Module, name: &str) -> MdView<'a> {
    module.view(module.named(name).first().copied())
}

fn stage(code: u32) -> Option<Stage> {
    use Stage::*;
    let stages = [
        Pixel,
        Vertex,
        Geometry,
        Hull,
        Domain,
        Compute,
        Library,
        RayGeneration,
        Intersection,
        AnyHit,
        ClosestHit,
        Miss,
        Callable,
        Mesh,
        Amplification,
        Node,
    ];
    stages.get(code as usize).copied()
}

fn scalar(component: ComponentType, is_native_16bit: bool) -> Option<Scalar> {
    use ComponentType::*;
    let by_mode = |native, minimum| if is_native_16bit { native } else { minimum };
    Some(match component {
        I1 => Scalar::Bool,
        I16 => by_mode(Scalar::Int16, Scalar::Min16Int),
        U16 => by_mode(Scalar::Uint16, Scalar::Min16Uint),
        F16 | SNormF16 | UNormF16 => by_mode(Scalar::Float16, Scalar::Min16Float),
        I32 => Scalar::Int,
        U32 | PackedS8 | PackedU8 => Scalar::Uint,
        F32 | SNormF32 | UNormF32 => Scalar::Float,
        I64 => Scalar::Int64,
        U64 => Scalar::Uint64,
        F64 | SNormF64 | UNormF64 => Scalar::Double,
        Invalid => return None,
    })
}

fn threads(properties: MdView) -> Option<[u32; 3]> {
    let lists = [
        properties.tagged(tag::THREADS),
        properties.tagged(tag::MESH).at(0),
        properties.tagged(tag::AMPLIFICATION).at(0),
    ];
    lists.into_iter().find(|list| list.id.is_some()).map(|list| [0, 1, 2].map(|axis| list.at(axis).u32()))
}

fn primitives(properties: MdView) -> Primitives {
    let [geometry, domain, hull] = [tag::GEOMETRY, tag::DOMAIN, tag::HULL].map(|tag| properties.tagged(tag));
    Primitives {
        input: geometry.at(0).u32(),
        max_vertices: geometry.at(1).u32(),
        output_topology: geometry.at(3).u32(),
        instances: geometry.at(4).u32(),
        input_control_points: hull.at(1).u32() | domain.at(1).u32(),
        output_control_points: hull.at(2).u32(),
        domain: hull.at(3).u32() | domain.at(0).u32(),
        partitioning: hull.at(4).u32(),
        tessellator_output: hull.at(5).u32(),
    }
}

fn requirements(flags: u64) -> u64 {
    /// Bit `i` of the requirements is bit `SOURCES[i]` of the shader flags.
    const SOURCES: [u8; 33] = [
        2, 3, 16, 15, 5, 6, 7, 14, 12, 11, 10, 13, 18, 9, 19, 20, 21, 22, 5, 24, 25, 26, 27, 28, 29, 30, 31, 36, 32,
        34, 35, 37, 38,
    ];
    let all = SOURCES.iter().enumerate().fold(0, |bits, (bit, source)| bits | (flags >> source & 1) << bit);
    // One flag says that 16-bit types are used, and another whether they are native or minimum precision.
    all & !if flags >> 23 & 1 == 1 { 1 << 4 } else { 1 << 18 }
}

fn parameters(element: MdView<'_>, is_native_16bit: bool) -> impl Iterator<Item = Parameter> {
    const STREAM_TAG: u32 = 0;
    const USAGE_TAG: u32 = 3;
    const SAMPLE_INDEX: u32 = 12;
    const SAMPLE_INTERPOLATIONS: [u32; 2] = [6, 7];
    let scalar = scalar(ComponentType::from_word(element.at(2).u32()), is_native_16bit);
    let (columns, first_row, tags) = (element.at(7).u32().min(4), element.at(8).u32(), element.at(10));
    let is_placed = first_row != u32::MAX;
    let shift = if is_placed { element.at(9).u32() & 3 } else { 0 };
    element.at(4).operands().zip(0..).map(move |(index, row)| Parameter {
        semantic: element.at(1).str().to_owned(),
        index: index.u32(),
        type_name: if columns > 1 { Shape::Vector(columns) } else { Shape::Scalar }.type_name(scalar),
        scalar,
        system_value: element.at(3).u32(),
        location: is_placed.then(|| first_row.saturating_add(row)),
        mask: (((1 << columns) - 1) << shift) as u8,
        used_mask: (tags.tagged(USAGE_TAG).u32() << shift) as u8,
        stream: tags.tagged(STREAM_TAG).u32(),
        built_in: None,
        per_sample: element.at(3).u32() == SAMPLE_INDEX || SAMPLE_INTERPOLATIONS.contains(&element.at(5).u32()),
    })
}
