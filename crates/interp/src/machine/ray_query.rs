//! Ray queries. A trace tests every primitive, and offers its candidates nearest first.

use std::rc::Rc;

use hlslc_bitcode::dxil::OpCode::{self, *};
use smallvec::smallvec;

use super::{Args, Machine, Scalars, Thread};
use crate::host::{IDENTITY, Instance, InstanceFlag, Point, Primitive, Transform, transform};
use crate::program::Step;
use crate::{Error, Result};

const FORCE_OPAQUE: u32 = 0x1;
const FORCE_NON_OPAQUE: u32 = 0x2;
const ACCEPT_FIRST_HIT: u32 = 0x4;
const CULL_BACK_FACES: u32 = 0x10;
const CULL_FRONT_FACES: u32 = 0x20;
const CULL_OPAQUE: u32 = 0x40;
const CULL_NON_OPAQUE: u32 = 0x80;
const SKIP_TRIANGLES: u32 = 0x100;
const SKIP_BOXES: u32 = 0x200;

#[derive(Clone, Copy, Default)]
struct Hit {
    instance: usize,
    geometry: u32,
    primitive: u32,
    /// For a box that is not yet committed, where the ray enters it.
    distance: f32,
    barycentrics: [f32; 2],
    is_box: bool,
    is_front: bool,
    is_opaque: bool,
}

#[derive(Default)]
pub struct Query {
    /// The register of its handle. A loop that allocates it again gets the same query.
    register: u32,
    constant_flags: u32,
    flags: u32,
    scene: Rc<[Instance]>,
    origin: Point,
    direction: Point,
    near: f32,
    /// Shrinks with each hit that is committed.
    far: f32,
    /// Furthest first.
    remaining: Vec<Hit>,
    candidate: Hit,
    committed: Option<Hit>,
}

/// `None` if `op` is not one of them.
pub fn evaluate(machine: &mut Machine, op: OpCode, thread: &mut Thread, step: &Step) -> Result<Option<Scalars>> {
    let args = Args::new(thread, step);
    let words: [u32; 12] = std::array::from_fn(|index| args.u32(index));
    if matches!(op, AllocateRayQuery | AllocateRayQuery2) {
        let known = thread.queries.iter().position(|query| query.register == step.result.at);
        if known.is_none() {
            thread.queries.push(Query { register: step.result.at, constant_flags: words[0], ..Query::default() });
        }
        return Ok(Some(smallvec![known.unwrap_or(thread.queries.len() - 1) as u64]));
    }
    if !op.name().starts_with("RayQuery") {
        return Ok(None);
    }
    let query =
        thread.queries.get_mut(words[0] as usize).ok_or_else(|| Error::invalid("a ray query is not allocated"))?;
    let [.., x, y, z, near, dx, dy, dz, far] = words.map(f32::from_bits);
    let mut result = 0;
    match op {
        RayQueryTraceRayInline => {
            query.scene = machine.handles.scene(words[1].into())?;
            (query.flags, query.committed) = (words[2] | query.constant_flags, None);
            (query.origin, query.direction, query.near, query.far) = ([x, y, z], [dx, dy, dz], near, far);
            machine.spend(query.trace(words[3] as u8))?;
        }
        RayQueryProceed => result = query.proceed().into(),
        RayQueryAbort => query.remaining.clear(),
        RayQueryCommitNonOpaqueTriangleHit => query.commit(query.candidate),
        RayQueryCommitProceduralPrimitiveHit => {
            query.commit(Hit { distance: f32::from_bits(words[1]), ..query.candidate })
        }
        _ => result = query.property(op, words[1] as usize, words[2] as usize),
    }
    Ok(Some(smallvec![result.into()]))
}

impl Query {
    /// Returns how many primitives it tested.
    fn trace(&mut self, mask: u8) -> u32 {
        let mut tested = 0;
        self.remaining.clear();
        for (index, instance) in self.scene.iter().enumerate().filter(|(_, instance)| instance.mask & mask != 0) {
            let to_object = inverse(&instance.to_world);
            let (origin, direction) =
                (transform(&to_object, self.origin, 1.0), transform(&to_object, self.direction, 0.0));
            for (geometry, content) in (0..).zip(instance.geometries.iter()) {
                for (primitive, &shape) in (0..).zip(&content.primitives) {
                    let hit = match shape {
                        Primitive::Triangle(corners) => hit_triangle(origin, direction, corners),
                        Primitive::Box(corners) => hit_box(origin, direction, corners, self.near),
                    };
                    let hit =
                        hit.map(|hit| Hit { instance: index, geometry, primitive, is_opaque: content.opaque, ..hit });
                    self.remaining.extend(hit.and_then(|hit| self.apply_flags(instance, hit)));
                    tested += 1;
                }
            }
        }
        self.remaining.sort_by(|a, b| a.distance.total_cmp(&b.distance));
        self.remaining.reverse();
        tested
    }

    /// `None` if the hit is culled.
    fn apply_flags(&self, instance: &Instance, mut hit: Hit) -> Option<Hit> {
        let (ray, has) = (|flag| self.flags & flag != 0, |flag| instance.flags.contains(&flag));
        hit.is_front ^= !hit.is_box && has(InstanceFlag::TriangleFrontCounterclockwise);
        hit.is_opaque = has(InstanceFlag::ForceOpaque) || (hit.is_opaque && !has(InstanceFlag::ForceNonOpaque));
        hit.is_opaque = ray(FORCE_OPAQUE) || (hit.is_opaque && !ray(FORCE_NON_OPAQUE));
        let faces_away = ray(if hit.is_front { CULL_FRONT_FACES } else { CULL_BACK_FACES });
        let is_culled = ray(if hit.is_opaque { CULL_OPAQUE } else { CULL_NON_OPAQUE })
            || ray(if hit.is_box { SKIP_BOXES } else { SKIP_TRIANGLES })
            || (!hit.is_box && (hit.distance <= self.near || (faces_away && !has(InstanceFlag::TriangleCullDisable))));
        (!is_culled).then_some(hit)
    }

    fn proceed(&mut self) -> bool {
        while let Some(hit) = self.remaining.pop().filter(|hit| hit.distance < self.far) {
            if hit.is_box || !hit.is_opaque {
                self.candidate = hit;
                return true;
            }
            self.commit(hit);
        }
        false
    }

    fn commit(&mut self, hit: Hit) {
        (self.committed, self.far) = (Some(hit), hit.distance);
        if self.flags & ACCEPT_FIRST_HIT != 0 {
            self.remaining.clear();
        }
    }

    fn property(&self, op: OpCode, row: usize, column: usize) -> u32 {
        let is_committed = op.name().starts_with("RayQueryCommitted");
        let hit = if is_committed { self.committed.unwrap_or_default() } else { self.candidate };
        let instance = self.scene.get(hit.instance);
        let to_world = instance.map_or(IDENTITY, |instance| instance.to_world);
        let (row, column) = (row % 3, column % 4);
        match op {
            RayQueryRayFlags => self.flags,
            RayQueryWorldRayOrigin => self.origin[row].to_bits(),
            RayQueryWorldRayDirection => self.direction[row].to_bits(),
            RayQueryRayTMin => self.near.to_bits(),
            RayQueryCommittedRayT => self.far.to_bits(),
            RayQueryCommittedStatus => self.committed.map_or(0, |hit| 1 + u32::from(hit.is_box)),
            RayQueryCandidateType => hit.is_box.into(),
            RayQueryCandidateTriangleRayT => hit.distance.to_bits(),
            RayQueryCandidateProceduralPrimitiveNonOpaque => (hit.is_box && !hit.is_opaque).into(),
            RayQueryCandidateTriangleFrontFace | RayQueryCommittedTriangleFrontFace => hit.is_front.into(),
            RayQueryCandidateTriangleBarycentrics | RayQueryCommittedTriangleBarycentrics => {
                hit.barycentrics[row % 2].to_bits()
            }
            RayQueryCandidateInstanceIndex | RayQueryCommittedInstanceIndex => hit.instance as u32,
            RayQueryCandidateInstanceID | RayQueryCommittedInstanceID => instance.map_or(0, |instance| instance.id),
            RayQueryCandidateGeometryIndex | RayQueryCommittedGeometryIndex => hit.geometry,
            RayQueryCandidatePrimitiveIndex | RayQueryCommittedPrimitiveIndex => hit.primitive,
            RayQueryCandidateObjectToWorld3x4 | RayQueryCommittedObjectToWorld3x4 => to_world[row][column].to_bits(),
            RayQueryCandidateWorldToObject3x4 | RayQueryCommittedWorldToObject3x4 => {
                inverse(&to_world)[row][column].to_bits()
            }
            RayQueryCandidateObjectRayOrigin | RayQueryCommittedObjectRayOrigin => {
                transform(&inverse(&to_world), self.origin, 1.0)[row].to_bits()
            }
            RayQueryCandidateObjectRayDirection | RayQueryCommittedObjectRayDirection => {
                transform(&inverse(&to_world), self.direction, 0.0)[row].to_bits()
            }
            _ => instance.map_or(0, |instance| instance.hit_group_offset),
        }
    }
}

fn minus(a: Point, b: Point) -> Point {
    [0, 1, 2].map(|axis| a[axis] - b[axis])
}

/// Never a negative zero.
fn dot(a: Point, b: Point) -> f32 {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2] + 0.0
}

fn cross(a: Point, b: Point) -> Point {
    [(1, 2), (2, 0), (0, 1)].map(|(i, j)| a[i] * b[j] - a[j] * b[i])
}

fn inverse(matrix: &Transform) -> Transform {
    let [x, y, z, translation] = [0, 1, 2, 3].map(|column| matrix.map(|row| row[column]));
    let determinant = dot(x, cross(y, z));
    [cross(y, z), cross(z, x), cross(x, y)].map(|row| {
        let [a, b, c] = row.map(|cofactor| cofactor / determinant + 0.0);
        [a, b, c, 0.0 - dot([a, b, c], translation)]
    })
}

/// Möller and Trumbore's test.
fn hit_triangle(origin: Point, direction: Point, [a, b, c]: [Point; 3]) -> Option<Hit> {
    let (to_b, to_c, from_a) = (minus(b, a), minus(c, a), minus(origin, a));
    let (p, q) = (cross(direction, to_c), cross(from_a, to_b));
    let determinant = dot(to_b, p);
    let [u, v, distance] = [dot(from_a, p), dot(direction, q), dot(to_c, q)].map(|volume| volume / determinant + 0.0);
    let hit = Hit { distance, barycentrics: [u, v], is_front: determinant > 0.0, ..Hit::default() };
    (u >= 0.0 && v >= 0.0 && u + v <= 1.0).then_some(hit)
}

fn hit_box(origin: Point, direction: Point, corners: [Point; 2], near: f32) -> Option<Hit> {
    let (enters, leaves) = (0..3).fold((near, f32::INFINITY), |(enters, leaves), axis| {
        let [a, b] = corners.map(|corner| (corner[axis] - origin[axis]) / direction[axis]);
        (enters.max(a.min(b)), leaves.min(a.max(b)))
    });
    (enters <= leaves).then_some(Hit { distance: enters, is_box: true, ..Hit::default() })
}
