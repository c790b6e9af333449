//! Handle types as LLVM's target extension types, in both directions.

use hlslc_ir::ResourceKind::{self, *};
use hlslc_ir::{Component, Field, HandleFlags, HandleType, Type, Types};

/// `target(name, element, numbers...)`
pub struct TargetType<'a> {
    pub name: &'a str,
    /// Without the `[0 x ...]` that a Vulkan storage buffer has around it.
    pub element: Option<Type>,
    pub numbers: Vec<u32>,
}

const UNIFORM: u32 = 2;
pub const STORAGE_BUFFER: u32 = 12;

/// In the order of DXIL's numbers, from 1.
#[rustfmt::skip]
const KINDS: [ResourceKind; 18] = [
    Texture1D, Texture2D, Texture2DMS, Texture3D, TextureCube, Texture1DArray, Texture2DArray, Texture2DMSArray,
    TextureCubeArray, TypedBuffer, RawBuffer, StructuredBuffer, CBuffer, Sampler, TBuffer, AccelerationStructure,
    FeedbackTexture2D, FeedbackTexture2DArray,
];

/// SPIR-V's `Dim` for each kind of image.
#[rustfmt::skip]
const DIMENSIONS: [(ResourceKind, u32); 12] = [
    (Texture1D, 0), (Texture1DArray, 0), (Texture2D, 1), (Texture2DArray, 1), (Texture2DMS, 1), (Texture2DMSArray, 1),
    (Texture3D, 2), (TextureCube, 3), (TextureCubeArray, 3), (TypedBuffer, 5), (SubpassInput, 6), (SubpassInputMS, 6),
];

/// SPIR-V's image formats from 1, as `[[vk::image_format]]` spells them.
const FORMATS: &str = "rgba32f rgba16f r32f rgba8 rgba8snorm rg32f rg16f r11g11b10f r16f rgba16 rgb10a2 rg16 rg8 r16 r8 \
    rgba16snorm rg16snorm rg8snorm r16snorm r8snorm rgba32i rgba16i rgba8i r32i rg32i rg16i rg8i r16i r8i rgba32ui \
    rgba16ui rgba8ui r32ui rgb10a2ui rg32ui rg16ui rg8ui r16ui r8ui r64ui r64i";

pub fn format_name(number: u32) -> Option<&'static str> {
    FORMATS.split(' ').nth(number.checked_sub(1)? as usize)
}

/// The format that a storage image has unless it asks for another.
fn default_format(types: &Types, handle: &HandleType) -> u32 {
    let texel = &handle.element;
    let bits = if handle.flags.contains(HandleFlags::NARROW) { 16 } else { types.bits(texel.ty) };
    let channels = ["", "r", "rg", "", "rgba"].get(types.lanes(texel.ty) as usize).unwrap_or(&"");
    let number = match texel.component {
        _ if types.is_float(texel.ty) => "f",
        Component::Signed => "i",
        _ => "ui",
    };
    let name = format!("{channels}{bits}{number}");
    FORMATS.split(' ').position(|format| format == name).map_or(0, |index| index as u32 + 1)
}

fn format_lanes(number: u32) -> u32 {
    match format_name(number) {
        Some("r11g11b10f") => 3,
        Some(name) if name.starts_with("rgb") => 4,
        Some(name) if name.starts_with("rg") => 2,
        Some(_) => 1,
        None => 4,
    }
}

impl TargetType<'_> {
    pub fn of(handle: &HandleType, types: &Types, is_spirv: bool) -> TargetType<'static> {
        let HandleType { kind, flags, element: Field { ty, component, .. }, detail } = *handle;
        let has = |flag| u32::from(flags.contains(flag));
        let (writable, ordered) = (has(HandleFlags::WRITABLE), has(HandleFlags::RASTERIZER_ORDERED));
        let signed = u32::from(component == Component::Signed);
        let element = Some(if ty == Type::VOID { Type::I8 } else { ty });
        let (name, element, numbers) = match (is_spirv, kind) {
            (false, TypedBuffer) => ("dx.TypedBuffer", element, vec![writable, ordered, signed]),
            (false, RawBuffer | StructuredBuffer) => ("dx.RawBuffer", element, vec![writable, ordered]),
            (false, CBuffer) => ("dx.CBuffer", element, vec![]),
            (false, Sampler) => ("dx.Sampler", None, vec![has(HandleFlags::COMPARISON)]),
            (false, AccelerationStructure) => ("dx.RTAccelerationStructure", None, vec![]),
            (_, FeedbackTexture2D | FeedbackTexture2DArray) => ("dx.FeedbackTexture", None, vec![detail, kind as u32]),
            (false, Texture2DMS | Texture2DMSArray) => {
                ("dx.MSTexture", element, vec![writable, detail, signed, kind as u32])
            }
            (false, _) => ("dx.Texture", element, vec![writable, ordered, signed, kind as u32]),
            (true, RawBuffer | StructuredBuffer) => ("spirv.VulkanBuffer", element, vec![STORAGE_BUFFER, writable]),
            (true, CBuffer | TBuffer) => ("spirv.VulkanBuffer", element, vec![UNIFORM, 0]),
            (true, Sampler) => ("spirv.Sampler", None, vec![]),
            (true, AccelerationStructure) => ("spirv.AccelerationStructureKHR", None, vec![]),
            (true, _) => {
                let dimension = DIMENSIONS.iter().find(|row| row.0 == kind).map_or(1, |row| row.1);
                let format = if writable == 1 { default_format(types, handle) } else { 0 };
                let (arrayed, multisampled) = (kind.is_arrayed().into(), kind.is_multisampled().into());
                let name = if signed == 1 { "spirv.SignedImage" } else { "spirv.Image" };
                (
                    name,
                    element.map(|ty| types.scalar(ty)),
                    vec![dimension, 2, arrayed, multisampled, 1 + writable, format],
                )
            }
        };
        TargetType { name, element, numbers }
    }

    /// `None` for a type that is no resource. Missing numbers count as 0.
    pub fn handle(&self, types: &mut Types) -> Option<HandleType> {
        let number = |index: usize| self.numbers.get(index).copied().unwrap_or(0);
        let flag = |is_set: bool, flag| if is_set { flag } else { HandleFlags::empty() };
        let writable = |index| flag(number(index) != 0, HandleFlags::WRITABLE);
        let access = writable(0) | flag(number(1) != 0, HandleFlags::RASTERIZER_ORDERED);
        let kind = |index| KINDS.get((number(index) as usize).checked_sub(1)?).copied();
        let buffer = if matches!(self.element, Some(Type::I8 | Type::VOID)) { RawBuffer } else { StructuredBuffer };
        let none = HandleFlags::empty();
        let mut ty = self.element.filter(|&ty| ty != Type::I8).unwrap_or(Type::VOID);
        let (kind, flags, is_signed, detail) = match self.name {
            "dx.TypedBuffer" => (TypedBuffer, access, number(2) != 0, 0),
            "dx.RawBuffer" => (buffer, access, false, 0),
            "dx.Texture" => (kind(3).unwrap_or(Texture2D), access, number(2) != 0, 0),
            "dx.MSTexture" => (kind(3)?, writable(0), number(2) != 0, number(1)),
            "dx.FeedbackTexture" => (kind(1)?, HandleFlags::WRITABLE, false, number(0)),
            "dx.CBuffer" | "spirv.PushConstant" => (CBuffer, none, false, 0),
            "dx.TBuffer" => (TBuffer, none, false, 0),
            "dx.Sampler" | "spirv.Sampler" => (Sampler, flag(number(0) == 1, HandleFlags::COMPARISON), false, 0),
            "dx.RTAccelerationStructure" | "spirv.AccelerationStructureKHR" => (AccelerationStructure, none, false, 0),
            "spirv.VulkanBuffer" if number(0) == UNIFORM => (CBuffer, none, false, 0),
            "spirv.VulkanBuffer" => (buffer, writable(1), false, 0),
            "spirv.Image" | "spirv.SignedImage" => {
                let wanted = (number(0), number(2) != 0, number(3) != 0);
                let (kind, _) = DIMENSIONS
                    .iter()
                    .find(|(kind, dim)| (*dim, kind.is_arrayed(), kind.is_multisampled()) == wanted)?;
                ty = types.vector(types.scalar(ty), if types.bits(ty) == 0 { 1 } else { format_lanes(number(5)) });
                let is_storage = number(4) == 2 && !matches!(kind, SubpassInput | SubpassInputMS);
                (*kind, flag(is_storage, HandleFlags::WRITABLE), self.name == "spirv.SignedImage", 0)
            }
            _ => return None,
        };
        let component = if is_signed && !types.is_float(ty) { Component::Signed } else { Component::Plain };
        Some(HandleType { kind, flags, element: Field { component, ..Field::unnamed(ty) }, detail })
    }
}
