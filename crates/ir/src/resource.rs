//! Resources: the types of their handles, and their bindings as declared.

use hlslc_source::Loc;
use serde::{Deserialize, Serialize};

use crate::{Field, SpirvDecoration, Type};

crate::entity!(ResourceId, "resource");

/// Numbered as DXIL numbers them.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug, Serialize, Deserialize)]
pub enum ResourceKind {
    Texture1D = 1,
    Texture2D,
    Texture2DMS,
    Texture3D,
    TextureCube,
    Texture1DArray,
    Texture2DArray,
    Texture2DMSArray,
    TextureCubeArray,
    TypedBuffer,
    RawBuffer,
    StructuredBuffer,
    CBuffer,
    Sampler,
    TBuffer,
    AccelerationStructure,
    FeedbackTexture2D,
    FeedbackTexture2DArray,
    // Vulkan only.
    SubpassInput,
    SubpassInputMS,
}

impl ResourceKind {
    pub fn class(self, flags: HandleFlags) -> ResourceClass {
        match self {
            Self::CBuffer => ResourceClass::CBuffer,
            Self::Sampler => ResourceClass::Sampler,
            _ if flags.contains(HandleFlags::WRITABLE) => ResourceClass::Uav,
            _ => ResourceClass::Srv,
        }
    }

    /// How many coordinates address a texel, not counting the array layer. 0 for what has no texels.
    pub fn dimensions(self) -> u32 {
        use ResourceKind::*;
        match self {
            Texture1D | Texture1DArray | TypedBuffer => 1,
            Texture2D | Texture2DArray | Texture2DMS | Texture2DMSArray => 2,
            FeedbackTexture2D | FeedbackTexture2DArray | SubpassInput | SubpassInputMS => 2,
            Texture3D | TextureCube | TextureCubeArray => 3,
            RawBuffer | StructuredBuffer | CBuffer | Sampler | TBuffer | AccelerationStructure => 0,
        }
    }

    pub fn is_arrayed(self) -> bool {
        use ResourceKind::*;
        matches!(self, Texture1DArray | Texture2DArray | Texture2DMSArray | TextureCubeArray | FeedbackTexture2DArray)
    }

    pub fn coordinates(self) -> u32 {
        self.dimensions() + u32::from(self.is_arrayed())
    }

    pub fn is_cube(self) -> bool {
        matches!(self, Self::TextureCube | Self::TextureCubeArray)
    }

    pub fn is_multisampled(self) -> bool {
        matches!(self, Self::Texture2DMS | Self::Texture2DMSArray | Self::SubpassInputMS)
    }

    pub fn is_feedback(self) -> bool {
        matches!(self, Self::FeedbackTexture2D | Self::FeedbackTexture2DArray)
    }

    pub fn is_subpass(self) -> bool {
        matches!(self, Self::SubpassInput | Self::SubpassInputMS)
    }

    /// A `cbuffer` or a `tbuffer`.
    pub fn holds_constants(self) -> bool {
        matches!(self, Self::CBuffer | Self::TBuffer)
    }

    pub fn is_texture(self) -> bool {
        (self as u8) < Self::TypedBuffer as u8
    }
}

/// Numbered as DXIL numbers them.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord, Debug, Serialize, Deserialize)]
pub enum ResourceClass {
    Srv,
    Uav,
    CBuffer,
    Sampler,
}

impl ResourceClass {
    pub fn register_letter(self) -> char {
        ['t', 'u', 'b', 's'][self as usize]
    }
}

bitflags::bitflags! {
    #[derive(Clone, Copy, PartialEq, Eq, Hash, Debug, Default, Serialize, Deserialize)]
    pub struct HandleFlags: u8 {
        const WRITABLE = 1;
        const RASTERIZER_ORDERED = 2;
        /// A `SamplerComparisonState`.
        const COMPARISON = 4;
        const APPEND = 8;
        const CONSUME = 16;
        /// A `ConstantBuffer<T>` or `TextureBuffer<T>`, as opposed to a block of declarations.
        const VIEW = 32;
        /// A Vulkan combined image and sampler. It serves as both operands of a sampling operation.
        const COMBINED = 64;
        /// A Vulkan image of `half` or minimum precision: its texels are 32-bit values, stored in 16.
        const NARROW = 128;
    }
}

#[derive(Clone, PartialEq, Eq, Hash, Debug, Serialize, Deserialize)]
pub struct HandleType {
    pub kind: ResourceKind,
    pub flags: HandleFlags,
    /// A texel, a structured buffer's element or a constant buffer's struct; else `void`.
    pub element: Field,
    /// A multisampled texture's declared sample count, or a feedback texture's kind.
    pub detail: u32,
}

impl HandleType {
    pub fn is_writable(&self) -> bool {
        self.flags.contains(HandleFlags::WRITABLE)
    }

    pub fn class(&self) -> ResourceClass {
        self.kind.class(self.flags)
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug, Default, Serialize, Deserialize)]
#[repr(u32)]
pub enum Coherence {
    #[default]
    Group,
    Reorder,
    Global,
}

/// The `[[vk::...]]` attributes of a resource.
#[derive(Clone, PartialEq, Eq, Debug, Default, Serialize, Deserialize)]
pub struct VulkanBinding {
    pub binding: Option<u32>,
    pub set: Option<u32>,
    pub counter_binding: Option<u32>,
    pub input_attachment: Option<u32>,
    pub image_format: Option<Box<str>>,
    pub combined_image_sampler: bool,
    pub push_constant: bool,
    pub shader_record: Option<ShaderRecord>,
    pub decorations: Vec<SpirvDecoration>,
    /// As written. It need not suit the resource, and says which shift applies.
    pub register_letter: Option<char>,
    /// It belongs to the same variable as the resource before it, and takes the next binding.
    pub follows_previous: bool,
    /// For a `cbuffer`: how many of the next resources are declared inside it. They get their bindings first.
    pub inner_resources: u32,
}

#[derive(Clone, Copy, PartialEq, Eq, Debug, Serialize, Deserialize)]
pub enum ShaderRecord {
    Khr,
    Nv,
}

/// A declared resource, used or not. Back ends assign what the declaration leaves open.
#[derive(Clone, PartialEq, Debug, Serialize, Deserialize)]
pub struct Resource {
    /// Loose uniform globals form a constant buffer called `$Globals`, placed where the first of them is declared.
    /// A resource inside a global struct is called `variable.member`.
    pub name: Box<str>,
    pub loc: Loc,
    /// A handle type, or arrays of one.
    pub ty: Type,
    pub register: Option<u32>,
    pub space: Option<u32>,
    pub coherence: Coherence,
    pub vulkan: VulkanBinding,
    #[serde(skip)]
    pub spelling: Option<Box<LlvmSpelling>>,
}

/// How LLVM text referred to a resource, kept for printing.
#[derive(Clone, PartialEq, Debug)]
pub struct LlvmSpelling {
    /// The global that held its name.
    pub name_global: Option<Box<str>>,
    /// Its rank among implicit bindings.
    pub order: u32,
}

impl Resource {
    pub fn new(name: Box<str>, loc: Loc, ty: Type) -> Self {
        let (coherence, vulkan) = Default::default();
        Resource { name, loc, ty, register: None, space: None, coherence, vulkan, spelling: None }
    }
}
