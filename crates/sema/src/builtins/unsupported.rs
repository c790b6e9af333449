//! The built-in names that DXC knows and hlslc does not.

const MODEL_6_10: &[&str] = &[
    "BuiltInTrianglePositions",
    "CandidateClusterID",
    "CandidateTriangleObjectPositions",
    "ClusterID",
    "CommittedClusterID",
    "CommittedTriangleObjectPositions",
    "DebugBreak",
    "GetClusterID",
    "GetGroupWaveCount",
    "GetGroupWaveIndex",
    "IsDebuggingEnabled",
    "TriangleObjectPositions",
    "linalg",
];

/// Why a function, method, type or namespace of this name is missing, if it is one of those.
pub fn reason(name: &str) -> Option<&'static str> {
    let sampling = ["tex1D", "tex2D", "tex3D", "texCUBE"].iter().find_map(|shape| name.strip_prefix(shape));
    if MODEL_6_10.contains(&name) || name.starts_with("__builtin_LinAlg") {
        Some("it belongs to shader model 6.10")
    } else if let Some("" | "bias" | "grad" | "lod" | "proj") = sampling {
        Some("it belongs to Direct3D 9; use a texture's `Sample` methods")
    } else {
        (name == "abort").then_some("a shader cannot stop its draw or dispatch")
    }
}
