//! Target triples and address space numbers.

use hlslc_ir::{AddressSpace, ShaderModel, Stage, Target, TargetKind};

const NEWEST_MODEL: u8 = 9;

/// A SPIR-V triple names no shader model. This one allows all that Vulkan can express.
const SPIRV_MODEL: ShaderModel = ShaderModel(8);

/// Reads a triple such as `dxil-pc-shadermodel6.6-compute` or `spirv1.6-unknown-vulkan1.3-pixel`.
/// Without a stage it means a library.
pub fn parse_triple(triple: &str) -> Result<Target, String> {
    let mut parts = triple.split('-');
    let (kind, mut model) = match parts.next().unwrap_or_default() {
        arch if arch.starts_with("dxil") => (TargetKind::Dxil, ShaderModel(0)),
        arch if arch.starts_with("spirv") => (TargetKind::Spirv, SPIRV_MODEL),
        _ => return Err(format!("the target `{triple}` is not supported; use a `dxil` or `spirv` triple")),
    };
    let mut stage = Stage::Library;
    for part in parts {
        if let Some(version) = part.strip_prefix("shadermodel") {
            let minor = version.strip_prefix("6.").and_then(|minor| minor.parse().ok());
            model = match minor.or(matches!(version, "" | "6").then_some(0)) {
                Some(minor @ 0..=NEWEST_MODEL) => ShaderModel(minor),
                _ => return Err(format!("shader model `{version}` is not supported; use 6.0 to 6.{NEWEST_MODEL}")),
            };
        }
        stage = Stage::from_name(part).unwrap_or(stage);
    }
    Ok(Target::new(kind, stage, model))
}

/// The version of Vulkan that a triple names or implies; else 1.1, the first with wave operations.
pub fn vulkan_minor(triple: &str) -> u8 {
    let minor = |prefix| triple.split('-').find_map(|part| part.strip_prefix(prefix)?.parse::<u8>().ok());
    minor("vulkan1.").unwrap_or(match minor("spirv1.").or(minor("spirvv1.")) {
        Some(6..) => 3,
        Some(4 | 5) => 2,
        _ => 1,
    })
}

pub fn triple(target: &Target) -> String {
    let (model, stage) = (target.model, target.stage.name());
    match target.kind {
        TargetKind::Dxil => format!("dxilv1.{}-pc-shadermodel{model}-{stage}", model.0),
        TargetKind::Spirv => format!("spirv-unknown-vulkan-{stage}"),
    }
}

const SPACES: [(AddressSpace, u32); 7] = [
    (AddressSpace::Private, 0),
    (AddressSpace::GroupShared, 3),
    (AddressSpace::Record, 6),
    (AddressSpace::Input, 7),
    (AddressSpace::Output, 8),
    (AddressSpace::Resource, 11),
    (AddressSpace::Physical, 5349),
];

pub fn space_number(space: AddressSpace, target: &Target) -> u32 {
    match space {
        AddressSpace::Other(number) => number.into(),
        AddressSpace::Resource if !target.is_spirv() => 0,
        _ => SPACES.iter().find(|row| row.0 == space).map_or(0, |row| row.1),
    }
}

pub fn space_from_number(number: u32) -> AddressSpace {
    /// Where Clang puts static variables for SPIR-V.
    const SPIRV_PRIVATE: u32 = 10;
    match SPACES.iter().find(|row| row.1 == number) {
        Some(row) => row.0,
        None if number == SPIRV_PRIVATE => AddressSpace::Private,
        None => AddressSpace::Other(number as u8),
    }
}
