//! What a DXIL module's metadata says of its interface, for programs that consume a shader.

mod opcode;
pub mod tags;

pub use opcode::OpCode;

use crate::model::*;

coded!(ShaderKind {
    Pixel = 0 "ps", Vertex = 1 "vs", Geometry = 2 "gs", Hull = 3 "hs", Domain = 4 "ds", Compute = 5 "cs",
    Library = 6 "lib", Mesh = 13 "ms", Amplification = 14 "as",
});

coded!(ResourceClass { Srv = 0 "texture", Uav = 1 "UAV", CBuffer = 2 "cbuffer", Sampler = 3 "sampler" });

impl ResourceClass {
    /// The letter of a `register(...)`.
    pub fn letter(self) -> char {
        ['t', 'u', 'b', 's'][self as usize]
    }
}

coded!(ResourceKind {
    Invalid = 0 "invalid", Texture1D = 1 "1d", Texture2D = 2 "2d", Texture2DMs = 3 "2dMS", Texture3D = 4 "3d",
    TextureCube = 5 "cube", Texture1DArray = 6 "1darray", Texture2DArray = 7 "2darray",
    Texture2DMsArray = 8 "2darrayMS", TextureCubeArray = 9 "cubearray", TypedBuffer = 10 "buf",
    RawBuffer = 11 "rawbuf", StructuredBuffer = 12 "structbuf", CBuffer = 13 "cbuffer", Sampler = 14 "sampler",
    TBuffer = 15 "tbuffer", AccelerationStructure = 16 "ras", Feedback2D = 17 "fbtex2d",
    Feedback2DArray = 18 "fbtex2darray",
});

coded!(ComponentType {
    Invalid = 0 "invalid", I1 = 1 "i1", I16 = 2 "i16", U16 = 3 "u16", I32 = 4 "i32", U32 = 5 "u32", I64 = 6 "i64",
    U64 = 7 "u64", F16 = 8 "f16", F32 = 9 "f32", F64 = 10 "f64", SNormF16 = 11 "snorm_f16",
    UNormF16 = 12 "unorm_f16", SNormF32 = 13 "snorm_f32", UNormF32 = 14 "unorm_f32", SNormF64 = 15 "snorm_f64",
    UNormF64 = 16 "unorm_f64", PackedS8 = 17 "p32i8", PackedU8 = 18 "p32u8",
});

impl ComponentType {
    pub fn from_word(word: u32) -> ComponentType {
        ComponentType::from_code(word.into()).unwrap_or(ComponentType::Invalid)
    }

    pub fn is_float(self) -> bool {
        (ComponentType::F16..=ComponentType::UNormF64).contains(&self)
    }
}

#[derive(Clone, Debug)]
pub struct Resource<'a> {
    pub class: ResourceClass,
    pub id: u32,
    /// Empty where reflection is stripped.
    pub name: &'a str,
    pub space: u32,
    pub register: u32,
    /// `u32::MAX` if unbounded.
    pub count: u32,
    pub kind: ResourceKind,
    /// Of a texture or typed buffer.
    pub component: ComponentType,
    pub channels: u32,
    /// A structured buffer's stride, or a constant buffer's size.
    pub bytes: u32,
    pub globally_coherent: bool,
    pub has_counter: bool,
    pub is_comparison_sampler: bool,
}

#[derive(Clone, Debug)]
pub struct SignatureElement<'a> {
    pub semantic: &'a str,
    /// One for each row.
    pub indices: Vec<u32>,
    pub component: ComponentType,
    pub columns: u32,
}

#[derive(Clone, Debug)]
pub struct EntryPoint<'a> {
    pub function: FuncId,
    pub name: &'a str,
    /// In the order of their ids.
    pub inputs: Vec<SignatureElement<'a>>,
    pub outputs: Vec<SignatureElement<'a>>,
    pub threads: Option<[u32; 3]>,
    /// The least, greatest and preferred size; the last is 0 if there is none.
    pub wave_size: Option<[u32; 3]>,
    /// Whether `half` and `i16` are 16 bits wide in memory, rather than minimum precision.
    pub native_16_bit: bool,
}

fn first_named<'a>(module: &'a Module, name: &str) -> MdView<'a> {
    module.view(module.named(name).first().copied())
}

pub fn shader_kind(module: &Module) -> Option<ShaderKind> {
    let name = first_named(module, "dx.shaderModel").at(0).str();
    (0..=ShaderKind::Amplification as u64).filter_map(ShaderKind::from_code).find(|kind| kind.name() == name)
}

/// In the order of the classes' codes.
pub fn resources(module: &Module) -> Vec<Resource<'_>> {
    let lists = (0..).map_while(ResourceClass::from_code).zip(first_named(module, "dx.resources").operands());
    lists.flat_map(|(class, list)| list.operands().map(move |node| resource(class, node))).collect()
}

fn resource(class: ResourceClass, node: MdView<'_>) -> Resource<'_> {
    let properties = node.at(node.operands().len().saturating_sub(1));
    // A view's shape, a constant buffer's size or a sampler's mode.
    let first_of_class = node.at(6).u32();
    Resource {
        class,
        id: node.at(0).u32(),
        name: node.at(2).str(),
        space: node.at(3).u32(),
        register: node.at(4).u32(),
        count: node.at(5).u32(),
        kind: match class {
            ResourceClass::CBuffer => ResourceKind::CBuffer,
            ResourceClass::Sampler => ResourceKind::Sampler,
            _ => ResourceKind::from_code(first_of_class.into()).unwrap_or(ResourceKind::Invalid),
        },
        component: ComponentType::from_word(properties.tagged(tags::resource::COMPONENT).u32()),
        channels: channels(node.at(1)).unwrap_or(1),
        bytes: if class == ResourceClass::CBuffer {
            first_of_class
        } else {
            properties.tagged(tags::resource::STRIDE).u32()
        },
        globally_coherent: class == ResourceClass::Uav && node.at(7).u32() == 1,
        has_counter: class == ResourceClass::Uav && node.at(8).u32() == 1,
        is_comparison_sampler: class == ResourceClass::Sampler && first_of_class == 1,
    }
}

/// Only the type of a resource's symbol has them: the vector that it starts with.
fn channels(symbol: MdView) -> Option<u32> {
    let module = symbol.module;
    let (content, _) = module.pointee(module.global_type(symbol.value()?)?)?;
    std::iter::successors(Some(content), |&ty| module.member_type(ty, 0)).find_map(|ty| match module[ty] {
        Type::Vector { len, .. } => Some(len),
        _ => None,
    })
}

pub fn entry_points(module: &Module) -> Vec<EntryPoint<'_>> {
    const NATIVE_16_BIT_FLAG: u32 = 1 << 23;
    // A library's flags are on its first entry, which has no function.
    let native_16_bit =
        first_named(module, "dx.entryPoints").at(4).tagged(tags::entry::FLAGS).u32() & NATIVE_16_BIT_FLAG != 0;
    let entry_point = |&id: &MdId| {
        let node = module.view(id);
        let Value::Function(function) = node.at(0).value()? else { return None };
        let triple = |tag| Some(node.at(4).tagged(tag)).filter(|list| list.id.is_some()).map(three_numbers);
        let range = triple(tags::entry::WAVE_SIZE_RANGE).or(triple(tags::entry::WAVE_SIZE));
        Some(EntryPoint {
            function,
            name: node.at(1).str(),
            inputs: node.at(2).at(0).operands().map(signature_element).collect(),
            outputs: node.at(2).at(1).operands().map(signature_element).collect(),
            threads: triple(tags::entry::THREADS),
            wave_size: range.map(|[least, greatest, preferred]| [least, greatest.max(least), preferred]),
            native_16_bit,
        })
    };
    module.named("dx.entryPoints").iter().filter_map(entry_point).collect()
}

fn three_numbers(list: MdView) -> [u32; 3] {
    std::array::from_fn(|index| list.at(index).u32())
}

fn signature_element(node: MdView<'_>) -> SignatureElement<'_> {
    SignatureElement {
        semantic: node.at(1).str(),
        component: ComponentType::from_word(node.at(2).u32()),
        indices: node.at(4).operands().map(MdView::u32).collect(),
        columns: node.at(7).u32(),
    }
}
