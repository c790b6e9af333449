//! Adding a part to a finished container. A root signature must fit the shader's interface, since the new container
//! gets the validator's hash.

use hlslc_bitcode::container::{Container, Tag};
use hlslc_bitcode::dxil::{self, ResourceKind as Kind};
use hlslc_rootsig::{Binding, Class, Registers, RootSignature, Visibility};

use crate::Stage;

/// `object` with `content` as its part `tag`. A root signature may come in a container of its own.
pub fn attach_part(object: &[u8], tag: Tag, mut content: &[u8]) -> Result<Vec<u8>, String> {
    let mut container = Container::parse(object).map_err(|error| error.to_string())?;
    if tag == *b"RTS0" {
        content = Container::parse(content).ok().and_then(|alone| alone.part(tag)).unwrap_or(content);
        check_root_signature(&container, content)?;
    }
    container.parts.retain(|part| part.0 != tag);
    container.parts.push((tag, content));
    // Private data is the one part that need not fill whole words.
    container.parts.sort_by_key(|part| part.0 == *b"PRIV");
    Ok(container.to_bytes())
}

/// Checks that `root_signature`, the content of an `RTS0` part, is valid and binds all that `shader` uses.
fn check_root_signature(shader: &Container, root_signature: &[u8]) -> Result<(), String> {
    let root_signature = RootSignature::deserialize(root_signature).ok_or("the root signature is damaged")?;
    root_signature.validate()?;
    let (version, bitcode) = shader.program(*b"DXIL").ok_or("the container holds no shader")?;
    let module = hlslc_bitcode::read(bitcode).map_err(|error| error.to_string())?;
    let visibility = match super::stage(version.kind) {
        Some(Stage::Vertex) => Visibility::Vertex,
        Some(Stage::Hull) => Visibility::Hull,
        Some(Stage::Domain) => Visibility::Domain,
        Some(Stage::Geometry) => Visibility::Geometry,
        Some(Stage::Pixel) => Visibility::Pixel,
        Some(Stage::Amplification) => Visibility::Amplification,
        Some(Stage::Mesh) => Visibility::Mesh,
        Some(Stage::Compute) => Visibility::All,
        _ => return Err("a library cannot hold a root signature".into()),
    };
    let binding = |resource: &dxil::Resource| {
        let (class, space) = (Class::ALL[resource.class as usize], resource.space);
        let is_plain_buffer = [Kind::CBuffer, Kind::RawBuffer, Kind::StructuredBuffer, Kind::AccelerationStructure];
        Binding {
            registers: Registers { class, space, first: resource.register, count: resource.count },
            needs_table: resource.has_counter || (class != Class::Sampler && !is_plain_buffer.contains(&resource.kind)),
        }
    };
    let bindings: Vec<_> = dxil::resources(&module).iter().map(binding).collect();
    root_signature.check_covers(visibility, &bindings).map_err(|(_, message)| message)
}
