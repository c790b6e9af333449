//! The `AccelerationStructures` of a pipeline file.

use std::rc::Rc;

use serde::Deserialize;

use super::Pipeline;
use super::file::{Ignored, mappings};
use crate::host::{self, Geometry, IDENTITY, InstanceFlag, Point, Primitive, Transform};
use crate::scalar::read_bytes;
use crate::{Error, Result};

const MAX_PRIMITIVES: u32 = 1 << 20;

mappings! {
    Scene {
        #[serde(default, rename = "BLAS")] bottom_levels: Vec<BottomLevel>,
        #[serde(default, rename = "TLAS")] top_levels: Vec<TopLevel>,
    }
    BottomLevel {
        name: String,
        #[serde(default)] triangles: Vec<Triangles>,
        #[serde(default, rename = "AABBs")] boxes: Vec<Boxes>,
    }
    Triangles {
        vertex_buffer: String,
        vertex_format: Option<VertexFormat>,
        vertex_stride: Option<u32>,
        vertex_count: u32,
        index_buffer: Option<String>,
        index_format: Option<IndexFormat>,
        #[serde(default)] index_count: u32,
        opaque: Option<bool>,
        transform: Option<[f32; 12]>,
    }
    Boxes {
        #[serde(rename = "AABBBuffer")] buffer: String,
        #[serde(rename = "AABBCount")] count: u32,
        #[serde(rename = "AABBStride")] stride: Option<u32>,
        opaque: Option<bool>,
    }
    TopLevel { name: String, instances: Instances, _array_size: Ignored }
    Instance {
        #[serde(rename = "BLAS")] bottom_level: String,
        transform: Option<[f32; 12]>,
        #[serde(default, rename = "InstanceID")] id: u32,
        instance_mask: Option<u8>,
        #[serde(default)] instance_contribution_to_hit_group_index: u32,
        #[serde(default)] instance_flags: Vec<InstanceFlag>,
    }
}

#[derive(Clone, Copy, Deserialize)]
pub enum VertexFormat {
    #[serde(rename = "RGB32Float")]
    ThreeFloats = 12,
}

/// Each is its size in bytes.
#[derive(Clone, Copy, Deserialize)]
pub enum IndexFormat {
    Uint16 = 2,
    Uint32 = 4,
}

#[derive(Deserialize)]
#[serde(untagged)]
pub enum Instances {
    One(Vec<Instance>),
    Array(Vec<Vec<Instance>>),
}

/// The instances of each element of the top-level structure `name`.
pub fn build(pipeline: &Pipeline, name: &str) -> Result<Vec<Rc<[host::Instance]>>> {
    let missing = |name| Error::invalid(format!("there is no acceleration structure named `{name}`"));
    let scene = pipeline.file.acceleration_structures.as_ref().ok_or_else(|| missing(name))?;
    let bottom_levels: Vec<_> =
        scene.bottom_levels.iter().map(|level| geometries(pipeline, level)).collect::<Result<_>>()?;
    let elements =
        match &scene.top_levels.iter().find(|level| level.name == name).ok_or_else(|| missing(name))?.instances {
            Instances::One(instances) => std::slice::from_ref(instances),
            Instances::Array(elements) => elements,
        };
    let instance = |instance: &Instance| {
        let index = scene.bottom_levels.iter().position(|level| level.name == instance.bottom_level);
        let no_bottom_level = || Error::invalid(format!("there is no BLAS named `{}`", instance.bottom_level));
        Ok(host::Instance {
            geometries: bottom_levels[index.ok_or_else(no_bottom_level)?].clone(),
            to_world: matrix(instance.transform),
            id: instance.id,
            mask: instance.instance_mask.unwrap_or(u8::MAX),
            hit_group_offset: instance.instance_contribution_to_hit_group_index,
            flags: instance.instance_flags.clone(),
        })
    };
    elements.iter().map(|instances| instances.iter().map(instance).collect()).collect()
}

fn matrix(rows: Option<[f32; 12]>) -> Transform {
    rows.map_or(IDENTITY, |rows| std::array::from_fn(|row| rows.as_chunks().0[row]))
}

fn geometries(pipeline: &Pipeline, level: &BottomLevel) -> Result<Rc<[Geometry]>> {
    let geometry = |count: u32, opaque: Option<bool>, primitive: &dyn Fn(u64) -> Result<Primitive>| {
        if count > MAX_PRIMITIVES {
            return Err(Error::unsupported(format_args!("a geometry of more than {MAX_PRIMITIVES} primitives")));
        }
        Ok(Geometry {
            primitives: (0..count.into()).map(primitive).collect::<Result<_>>()?,
            opaque: opaque.unwrap_or(true),
        })
    };
    let triangles = level.triangles.iter().map(|mesh| {
        let corners = if mesh.index_buffer.is_some() { mesh.index_count } else { mesh.vertex_count };
        let corner = |index| corner(pipeline, mesh, index);
        geometry(corners / 3, mesh.opaque, &|i| {
            Ok(Primitive::Triangle([corner(3 * i)?, corner(3 * i + 1)?, corner(3 * i + 2)?]))
        })
    });
    let boxes = level.boxes.iter().map(|boxes| {
        let corner =
            |index, offset| point(pipeline, &boxes.buffer, index * u64::from(boxes.stride.unwrap_or(24)) + offset);
        geometry(boxes.count, boxes.opaque, &|index| Ok(Primitive::Box([corner(index, 0)?, corner(index, 12)?])))
    });
    triangles.chain(boxes).collect()
}

fn corner(pipeline: &Pipeline, mesh: &Triangles, index: u64) -> Result<Point> {
    let size = mesh.index_format.unwrap_or(IndexFormat::Uint32) as u64;
    let vertex =
        mesh.index_buffer.as_ref().map_or(Ok(index), |indices| number(pipeline, indices, index * size, size))?;
    let stride = mesh.vertex_stride.unwrap_or(mesh.vertex_format.unwrap_or(VertexFormat::ThreeFloats) as u32);
    Ok(host::transform(&matrix(mesh.transform), point(pipeline, &mesh.vertex_buffer, vertex * u64::from(stride))?, 1.0))
}

fn point(pipeline: &Pipeline, buffer: &str, offset: u64) -> Result<Point> {
    let float = |at| number(pipeline, buffer, offset + at, 4).map(|bits| f32::from_bits(bits as u32));
    Ok([float(0)?, float(4)?, float(8)?])
}

fn number(pipeline: &Pipeline, buffer: &str, offset: u64, size: u64) -> Result<u64> {
    let bytes = pipeline.arrays[pipeline.buffer(buffer)?.1.start].bytes.get(offset as usize..(offset + size) as usize);
    bytes.map(read_bytes).ok_or_else(|| Error::invalid(format!("`{buffer}` is too short for its geometry")))
}
