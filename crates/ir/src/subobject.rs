//! The parts of a ray tracing pipeline that a library declares beside its shaders.

use hlslc_source::Loc;
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug, Serialize, Deserialize)]
pub enum SubobjectKind {
    StateObjectConfig,
    GlobalRootSignature,
    LocalRootSignature,
    SubobjectToExportsAssociation,
    RaytracingShaderConfig,
    RaytracingPipelineConfig,
    RaytracingPipelineConfig1,
    TriangleHitGroup,
    ProceduralPrimitiveHitGroup,
}

/// Its members are all numbers or all texts, in the order of HLSL's initialiser.
#[derive(Clone, PartialEq, Debug, Serialize, Deserialize)]
pub struct Subobject {
    pub name: Box<str>,
    pub kind: SubobjectKind,
    pub numbers: Vec<u32>,
    pub texts: Vec<(String, Loc)>,
}
