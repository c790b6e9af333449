//! What a module is compiled for.

use std::fmt;

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, PartialEq, Eq, Debug, Default, Serialize, Deserialize)]
pub enum TargetKind {
    #[default]
    Dxil,
    Spirv,
}

/// The `x` of shader model 6.x.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Debug, Default, Serialize, Deserialize)]
pub struct ShaderModel(pub u8);

impl fmt::Display for ShaderModel {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "6.{}", self.0)
    }
}

macro_rules! stages {
    ($($stage:ident = $number:literal, $name:literal, $profile:expr;)*) => {
        /// Numbered as DXIL numbers them.
        #[derive(Clone, Copy, PartialEq, Eq, Hash, Debug, Serialize, Deserialize)]
        pub enum Stage { $($stage = $number,)* }

        impl Stage {
            pub const ALL: &[Stage] = &[$(Stage::$stage,)*];

            /// As in `[shader("...")]` and in a triple.
            pub fn name(self) -> &'static str {
                match self { $(Stage::$stage => $name,)* }
            }

            /// The start of the stage's `-T` profile, if it has one.
            pub fn profile(self) -> Option<&'static str> {
                match self { $(Stage::$stage => $profile,)* }
            }
        }
    };
}

stages! {
    Pixel = 0, "pixel", Some("ps");
    Vertex = 1, "vertex", Some("vs");
    Geometry = 2, "geometry", Some("gs");
    Hull = 3, "hull", Some("hs");
    Domain = 4, "domain", Some("ds");
    Compute = 5, "compute", Some("cs");
    Library = 6, "library", Some("lib");
    RayGeneration = 7, "raygeneration", None;
    Intersection = 8, "intersection", None;
    AnyHit = 9, "anyhit", None;
    ClosestHit = 10, "closesthit", None;
    Miss = 11, "miss", None;
    Callable = 12, "callable", None;
    Mesh = 13, "mesh", Some("ms");
    Amplification = 14, "amplification", Some("as");
    Node = 15, "node", None;
}

impl Stage {
    pub fn from_name(name: &str) -> Option<Stage> {
        Self::ALL.iter().copied().find(|stage| stage.name() == name)
    }

    pub fn is_ray_tracing(self) -> bool {
        (Stage::RayGeneration as u8..=Stage::Callable as u8).contains(&(self as u8))
    }

    pub fn has_thread_groups(self) -> bool {
        matches!(self, Stage::Compute | Stage::Mesh | Stage::Amplification | Stage::Node)
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Debug, Serialize, Deserialize)]
pub enum DenormMode {
    Any,
    Preserve,
    FlushToZero,
}

#[derive(Clone, Copy, PartialEq, Eq, Debug, Serialize, Deserialize)]
pub struct Target {
    pub kind: TargetKind,
    /// The profile's stage. A library's entry points each have their own.
    pub stage: Stage,
    pub model: ShaderModel,
    /// Without it `half` and `i16` mean minimum precision, and take four bytes in a buffer.
    pub native_16bit: bool,
    /// `-Gis`: every operation is precise.
    pub ieee_strict: bool,
    /// HLSL 2016: an `[unroll]` that cannot be followed is a warning, not an error.
    pub unroll_may_fail: bool,
    pub denorm: Option<DenormMode>,
}

impl Target {
    pub fn new(kind: TargetKind, stage: Stage, model: ShaderModel) -> Self {
        Target { kind, stage, model, native_16bit: false, ieee_strict: false, unroll_may_fail: false, denorm: None }
    }

    pub fn is_spirv(&self) -> bool {
        self.kind == TargetKind::Spirv
    }
}
