//! The numbers by which metadata and the container give a stage's settings.

use hlslc_ir::{Domain, Geometry, Hull, Mesh, Primitive, WaveSize};

pub fn input_primitive(geometry: &Geometry) -> u32 {
    match geometry.input {
        _ if let Some(points) = geometry.input_patch => 7 + points,
        Primitive::Point => 1,
        Primitive::Line => 2,
        Primitive::Triangle => 3,
        Primitive::LineAdjacent => 6,
        Primitive::TriangleAdjacent => 7,
    }
}

/// Lines and triangles come as strips.
pub fn output_topology(geometry: &Geometry) -> u32 {
    match geometry.streams.first() {
        Some(Primitive::Line) => 3,
        Some(Primitive::Triangle) => 5,
        _ => 1,
    }
}

pub fn stream_mask(geometry: &Geometry) -> u32 {
    (1 << geometry.streams.len().min(4)) - 1
}

pub fn domain(domain: Domain) -> u32 {
    domain as u32 + 1
}

pub fn partitioning(hull: &Hull) -> u32 {
    hull.partitioning as u32 + 1
}

pub fn tessellator_output(hull: &Hull) -> u32 {
    hull.output as u32 + 1
}

pub fn mesh_topology(mesh: &Mesh) -> u32 {
    if mesh.topology == Primitive::Line { 1 } else { 2 }
}

/// The least and the greatest number of lanes.
pub fn lane_range(size: WaveSize) -> [u32; 2] {
    [size.min, size.max.unwrap_or(size.min)]
}
