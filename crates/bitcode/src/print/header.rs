//! The comments before a disassembly: features, signatures, the hash and bindings.

use std::fmt::{self, Formatter};

use crate::container::{Container, word_at};
use crate::dxil::{self, Resource, ResourceClass, ResourceKind, ShaderKind};
use crate::model::Module;

pub fn write(f: &mut Formatter, container: Option<&Container>, module: &Module) -> fmt::Result {
    let Some(container) = container else { return bindings(f, module) };
    let kind = dxil::shader_kind(module);
    let third = if kind == Some(ShaderKind::Mesh) { "Primitive" } else { "Patch Constant" };
    for &(tag, part) in &container.parts {
        match &tag {
            b"SFI0" => features(f, part.first_chunk().copied().map_or(0, u64::from_le_bytes))?,
            b"ISG1" => signature(f, "Input", part, true)?,
            b"OSG1" => signature(f, "Output", part, false)?,
            b"PSG1" => signature(f, third, part, kind == Some(ShaderKind::Domain))?,
            b"ILDN" => writeln!(f, "; shader debug name: {}", text_at(part, 4))?,
            b"HASH" => {
                let digest: String = part.iter().skip(4).map(|byte| format!("{byte:02x}")).collect();
                let note = if word_at(part, 0) == Some(1) { " (includes source)" } else { "" };
                writeln!(f, "; shader hash: {digest}{note}")?
            }
            _ => {}
        }
    }
    // Only the reflection part keeps the resources' names.
    let reflection = container.program(*b"STAT").and_then(|(_, bitcode)| crate::read(bitcode).ok());
    bindings(f, reflection.as_ref().unwrap_or(module))
}

/// A string that ends in NUL, made fit for a comment.
fn text_at(part: &[u8], offset: usize) -> String {
    let bytes = part.get(offset..).unwrap_or_default().split(|&byte| byte == 0).next().unwrap_or_default();
    String::from_utf8_lossy(bytes).replace(char::is_control, "?")
}

const FEATURES: [&str; 33] = [
    "Double-precision floating point",
    "Raw and Structured buffers",
    "UAVs at every shader stage",
    "64 UAV slots",
    "Minimum-precision data types",
    "Double-precision extensions for 11.1",
    "Shader extensions for 11.1",
    "Comparison filtering for feature level 9",
    "Tiled resources",
    "PS Output Stencil Ref",
    "PS Inner Coverage",
    "Typed UAV Load Additional Formats",
    "Raster Ordered UAVs",
    "Render target or viewport index before the rasterizer",
    "Wave level operations",
    "64-Bit integer",
    "View Instancing",
    "Barycentrics",
    "Use native low precision",
    "Shading Rate",
    "Raytracing tier 1.1 features",
    "Sampler feedback",
    "64-bit Atomics on Typed Resources",
    "64-bit Atomics on Group Shared",
    "Derivatives in mesh and amplification shaders",
    "Resource descriptor heap indexing",
    "Sampler descriptor heap indexing",
    "Wave Matrix",
    "64-bit Atomics on Heap Resources",
    "Advanced Texture Ops",
    "Writeable MSAA Textures",
    "SampleCmp with gradient or bias",
    "Extended command info",
];

fn features(f: &mut Formatter, bits: u64) -> fmt::Result {
    let mut required = FEATURES.iter().enumerate().filter(|(bit, _)| bits >> bit & 1 == 1).peekable();
    if required.peek().is_some() {
        writeln!(f, ";\n; Note: shader requires additional functionality:")?;
        required.try_for_each(|(_, name)| writeln!(f, ";       {name}"))?;
        writeln!(f, ";")?;
    }
    Ok(())
}

coded!(SystemValue {
    None = 0 "NONE", Position = 1 "POS", Clip = 2 "CLIPDST", Cull = 3 "CULLDST", TargetIndex = 4 "RTINDEX",
    Viewport = 5 "VPINDEX", Vertex = 6 "VERTID", Primitive = 7 "PRIMID", Instance = 8 "INSTID", Face = 9 "FFACE",
    Sample = 10 "SAMPLE", QuadEdge = 11 "QUADEDGE", QuadInside = 12 "QUADINT", TriangleEdge = 13 "TRIEDGE",
    TriangleInside = 14 "TRIINT", LineDetail = 15 "LINEDET", LineDensity = 16 "LINEDEN", Barycentrics = 23 "BARYCEN",
    ShadingRate = 24 "SHDINGRATE", CullPrimitive = 25 "CULLPRIM", Target = 64 "TARGET", Depth = 65 "DEPTH",
    Coverage = 66 "COVERAGE", DepthGe = 67 "DEPTHGE", DepthLe = 68 "DEPTHLE", Stencil = 69 "STENCILREF",
    InnerCoverage = 70 "INNERCOV",
});

fn signature(f: &mut Formatter, title: &str, part: &[u8], is_input: bool) -> fmt::Result {
    const FORMATS: [&str; 10] =
        ["unknown", "uint", "int", "float", "uint16", "int16", "fp16", "uint64", "int64", "double"];
    let letters = |mask: u32| {
        String::from_iter(('x'..='z').chain(['w']).zip(0..).map(|(c, i)| if mask >> i & 1 == 1 { c } else { ' ' }))
    };
    writeln!(f, ";\n; {title} signature:\n;")?;
    writeln!(f, "; Name                 Index   Mask Register SysValue  Format   Used")?;
    writeln!(f, "; -------------------- ----- ------ -------- -------- ------- ------")?;
    let [count, start] = [0, 4].map(|offset| word_at(part, offset).unwrap_or(0) as usize);
    for row in part.get(start..).unwrap_or_default().chunks_exact(32).take(count) {
        let [stream, name, index, system, format, register, masks] =
            std::array::from_fn(|field| word_at(row, 4 * field).unwrap_or(0));
        let name = text_at(part, name as usize);
        let name = if stream == 0 { name } else { format!("m{stream}:{name}") };
        let used = if is_input { masks >> 8 } else { !masks >> 8 } & masks;
        let (mask, register, used) = match register {
            u32::MAX => ("N/A".into(), "special".into(), String::from(if used & 15 == 0 { "NO" } else { "YES" })),
            _ => (letters(masks), register.to_string(), letters(used)),
        };
        let system = SystemValue::from_code(system.into()).unwrap_or(SystemValue::None).name();
        let format = FORMATS.get(format as usize).unwrap_or(&FORMATS[0]);
        let line = format!("; {name:20} {index:5} {mask:>6} {register:>8} {system:>8} {format:>7} {used:>6}");
        writeln!(f, "{}", line.trim_end())?;
    }
    writeln!(f, "{}", if count == 0 { "; no parameters" } else { ";" })
}

fn bindings(f: &mut Formatter, module: &Module) -> fmt::Result {
    let mut resources = dxil::resources(module);
    resources.sort_by_key(|resource| resource.class < ResourceClass::CBuffer);
    writeln!(f, ";\n; Resource Bindings:\n;")?;
    writeln!(f, "; Name                                 Type  Format         Dim      ID      HLSL Bind  Count")?;
    writeln!(f, "; ------------------------------ ---------- ------- ----------- ------- -------------- ------")?;
    for resource in &resources {
        let (format, dimension) = format_and_dimension(resource);
        let prefix = ["t", "u", "cb", "s"][resource.class as usize];
        let id = format!("{}{}", prefix.to_uppercase(), resource.id);
        let space = if resource.space == 0 { String::new() } else { format!(",space{}", resource.space) };
        let bind = format!("{prefix}{}{space}", resource.register);
        let count = if resource.count == u32::MAX { "unbounded".into() } else { resource.count.to_string() };
        let (name, class) = (text_at(resource.name.as_bytes(), 0), resource.class.name());
        writeln!(f, "; {name:30} {class:>10} {format:>7} {dimension:>11} {id:>7} {bind:>14} {count:>5}")?;
    }
    writeln!(f, ";")
}

fn format_and_dimension(resource: &Resource) -> (&'static str, &'static str) {
    let access = match resource.class {
        ResourceClass::Uav if resource.has_counter => "r/w+cnt",
        ResourceClass::Uav => "r/w",
        _ => "r/o",
    };
    match resource.kind {
        ResourceKind::CBuffer | ResourceKind::Sampler => ("NA", "NA"),
        ResourceKind::RawBuffer => ("byte", access),
        ResourceKind::StructuredBuffer => ("struct", access),
        kind => (resource.component.name(), kind.name()),
    }
}
