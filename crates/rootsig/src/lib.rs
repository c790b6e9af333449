//! Direct3D 12 root signatures, versions 1.0 and 1.1: the text, the binary form of the `RTS0` part, and the rules.
//!
//! What [`parse`] returns is valid. What [`RootSignature::deserialize`] returns is only well formed, until it passes
//! [`RootSignature::validate`].

mod binary;
mod coverage;
pub mod keywords;
mod parse;
mod validate;

use std::fmt;

pub use coverage::Binding;
pub use parse::parse;

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Version {
    V1_0 = 1,
    V1_1 = 2,
}

impl Version {
    /// From the `x` of 1.x.
    pub fn from_minor(minor: u8) -> Version {
        if minor == 0 { Version::V1_0 } else { Version::V1_1 }
    }
}

/// Where a root signature was written, which decides its `LOCAL_ROOT_SIGNATURE` flag.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Scope {
    /// A shader's, or a `GlobalRootSignature` subobject: the flag is an error.
    Global,
    /// A `LocalRootSignature` subobject: the flag is implied.
    Local,
    /// Compiled on its own: the flag is as written.
    Any,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Debug)]
pub enum Class {
    Srv,
    Uav,
    Cbv,
    Sampler,
}

impl Class {
    /// In the order of their codes.
    pub const ALL: [Class; 4] = [Class::Srv, Class::Uav, Class::Cbv, Class::Sampler];

    fn letter(self) -> char {
        ['t', 'u', 'b', 's'][self as usize]
    }

    fn keyword(self) -> &'static str {
        ["SRV", "UAV", "CBV", "Sampler"][self as usize]
    }
}

/// The stages that see a parameter. A compute shader sees only those for `All`.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Visibility {
    All,
    Vertex,
    Hull,
    Domain,
    Geometry,
    Pixel,
    Amplification,
    Mesh,
}

impl Visibility {
    /// In the order of their codes.
    const EACH: [Visibility; 8] = {
        use Visibility::*;
        [All, Vertex, Hull, Domain, Geometry, Pixel, Amplification, Mesh]
    };
}

/// The count of a range that takes all the registers from its first.
pub const UNBOUNDED: u32 = u32::MAX;
/// The offset of a range that follows the one before it.
pub const APPEND: u32 = u32::MAX;

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Registers {
    pub class: Class,
    pub space: u32,
    pub first: u32,
    pub count: u32,
}

impl Registers {
    pub fn last(self) -> u32 {
        if self.count == UNBOUNDED { u32::MAX } else { self.first.saturating_add(self.count.saturating_sub(1)) }
    }
}

impl fmt::Display for Registers {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let letter = self.class.letter();
        write!(f, "`{letter}{}`", self.first)?;
        match self.count {
            0 | 1 => {}
            UNBOUNDED => f.write_str(" onwards")?,
            _ => write!(f, " to `{letter}{}`", self.last())?,
        }
        if self.space == 0 { Ok(()) } else { write!(f, " in space {}", self.space) }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Range {
    pub registers: Registers,
    pub flags: u32,
    /// In descriptors from the start of the table, or [`APPEND`].
    pub offset: u32,
}

#[derive(Clone, PartialEq, Eq, Debug)]
pub enum ParameterKind {
    Table(Vec<Range>),
    Constants { register: Registers, words: u32 },
    Descriptor { register: Registers, flags: u32 },
}

#[derive(Clone, PartialEq, Eq, Debug)]
pub struct Parameter {
    pub kind: ParameterKind,
    pub visibility: Visibility,
}

/// The numbers are those of `D3D12_STATIC_SAMPLER_DESC`.
#[derive(Clone, Copy, PartialEq, Debug)]
pub struct StaticSampler {
    pub filter: u32,
    pub address: [u32; 3],
    pub lod_bias: f32,
    pub max_anisotropy: u32,
    pub comparison: u32,
    pub border_color: u32,
    pub min_lod: f32,
    pub max_lod: f32,
    pub register: Registers,
    pub visibility: Visibility,
}

#[derive(Clone, PartialEq, Debug)]
pub struct RootSignature {
    pub version: Version,
    pub flags: u32,
    pub parameters: Vec<Parameter>,
    pub samplers: Vec<StaticSampler>,
}

/// Registers that a root signature binds.
#[derive(Clone, Copy)]
struct Bound {
    registers: Registers,
    visibility: Visibility,
    is_root_descriptor: bool,
}

impl RootSignature {
    fn bound(&self) -> Vec<Bound> {
        let mut all = Vec::new();
        for &Parameter { ref kind, visibility } in &self.parameters {
            let bound = |registers, is_root_descriptor| Bound { registers, visibility, is_root_descriptor };
            match *kind {
                ParameterKind::Table(ref ranges) => {
                    all.extend(ranges.iter().map(|range| bound(range.registers, false)))
                }
                ParameterKind::Constants { register, .. } => all.push(bound(register, false)),
                ParameterKind::Descriptor { register, .. } => all.push(bound(register, true)),
            }
        }
        for sampler in &self.samplers {
            all.push(Bound { registers: sampler.register, visibility: sampler.visibility, is_root_descriptor: false });
        }
        all
    }
}
