//! Filtering and gathering. Weights are exact, anisotropic filtering is trilinear, and a cube's faces clamp at their edges.

use hlslc_bitcode::dxil::OpCode::{self, *};
use smallvec::smallvec;

use super::cross_lane::Neighbours;
use super::resource::Bound;
use super::{Args, Machine, Scalars};
use crate::host::{Address, Reduction, ResourceKind, Sampler};
use crate::{Result, Scalar};

const COORDINATES: usize = 2;
const OFFSETS: usize = 6;
/// The argument after the coordinates and three offsets.
const REST: usize = 9;

/// `None` if `op` is not one of them.
pub fn evaluate(machine: &mut Machine, op: OpCode, wave: Neighbours) -> Result<Option<Scalars>> {
    let compares = matches!(op, SampleCmp | SampleCmpLevelZero | SampleCmpLevel | SampleCmpGrad | SampleCmpBias);
    let gathers = matches!(op, TextureGather | TextureGatherCmp | TextureGatherRaw);
    if !compares && !gathers && !matches!(op, Sample | SampleBias | SampleLevel | SampleGrad | CalculateLOD) {
        return Ok(None);
    }
    let args = wave.own();
    let (texture, sampler) = (machine.handles.memory(args.bits(0))?, machine.handles.sampler(args.bits(1))?);
    let reference = (compares || op == TextureGatherCmp).then(|| args.float(REST));
    let offsets = [0, 1, 2].map(|axis| if gathers && axis == 2 { 0 } else { args.signed(OFFSETS + axis) });
    let mut lookup = Lookup { machine, texture, sampler, coordinates: args.floats(COORDINATES), offsets, reference };
    let ty = args.step.result.ty;
    if gathers {
        return Ok(Some(lookup.gather(if op == TextureGatherRaw { 0 } else { args.u32(REST - 1) % 4 }, ty)));
    }

    let rest = REST + usize::from(compares);
    let implicit = || {
        let [origin, right, below] = [0, 1, 2].map(|corner| wave.for_derivative(corner).floats::<3>(COORDINATES));
        lookup.level_of_detail([right, below].map(|to| std::array::from_fn(|axis| to[axis] - origin[axis])))
    };
    let (level, least) = match op {
        SampleLevel | SampleCmpLevel => (args.float(rest), 0.0),
        SampleCmpLevelZero => (0.0, 0.0),
        SampleBias | SampleCmpBias => (implicit() + args.float(rest), args.float(rest + 1)),
        SampleGrad | SampleCmpGrad => {
            (lookup.level_of_detail([args.floats(rest), args.floats(rest + 3)]), args.float(rest + 6))
        }
        _ => (implicit(), args.float(rest)),
    };
    let level = level + f64::from(sampler.lod_bias);
    let clamped = level.min(sampler.max_lod.into()).max(sampler.min_lod.into()).max(least);
    let existing = clamped.min(f64::from(texture.memory.levels) - 1.0).max(0.0);
    Ok(Some(match op {
        CalculateLOD => smallvec![ty.encode(if is_clamped(args) { existing } else { level })],
        _ => {
            let colour = lookup.sample(existing, if clamped > 0.0 { sampler.linear_min } else { sampler.linear_mag });
            colour.into_iter().map(|channel| lookup.machine.fpu.round(ty, channel)).collect()
        }
    }))
}

fn is_clamped(calculate_lod: Args) -> bool {
    calculate_lod.bits(COORDINATES + 3) != 0
}

struct Lookup<'a, 'm> {
    machine: &'a mut Machine<'m>,
    texture: Bound,
    sampler: Sampler,
    coordinates: [f64; 4],
    offsets: [i64; 3],
    /// Of a comparison.
    reference: Option<f64>,
}

impl Lookup<'_, '_> {
    fn is_cube(&self) -> bool {
        matches!(self.texture.view.kind, ResourceKind::TextureCube | ResourceKind::TextureCubeArray)
    }

    fn level_of_detail(&self, gradients: [[f64; 3]; 2]) -> f64 {
        let extent = self.texture.extent(0).map(f64::from);
        let major = self.coordinates[..3].iter().fold(0.0, |major: f64, coordinate| major.max(coordinate.abs()));
        let (axes, scale) =
            if self.is_cube() { (3, [extent[0] / (2.0 * major); 3]) } else { (self.texture.dimensions().0, extent) };
        let [x, y] =
            gradients.map(|gradient| (0..axes).map(|axis| (gradient[axis] * scale[axis]).powi(2)).sum::<f64>());
        libm::log2(x.max(y)) / 2.0
    }

    /// Coordinates from 0 to 1, and the slice.
    fn position(&self) -> ([f64; 3], i64) {
        let [x, y, z, cube] = self.coordinates;
        let slices = i64::from(self.texture.memory.extent[2]);
        let nearest = |slice: f64, count: i64| (slice.round_ties_even() as i64).min(count - 1).max(0);
        if !self.is_cube() {
            let (dimensions, has_slices) = self.texture.dimensions();
            return ([x, y, z], if has_slices { nearest(self.coordinates[dimensions], slices) } else { 0 });
        }
        let (face, major, u, v) = match () {
            _ if z.abs() >= x.abs().max(y.abs()) => (4, z, x * z.signum(), -y),
            _ if y.abs() >= x.abs() => (2, y, x, z * y.signum()),
            _ => (0, x, -z * x.signum(), -y),
        };
        let on_face = [u, v, 0.0].map(|coordinate| (coordinate / major.abs() + 1.0) / 2.0);
        (on_face, 6 * nearest(cube, slices / 6) + face + i64::from(major < 0.0))
    }

    /// The first texel of the footprint on each axis, and the weight of the second.
    fn footprint(&self, level: u32, linear: bool) -> ([i64; 3], [f64; 3]) {
        let ((position, slice), extent) = (self.position(), self.texture.extent(level));
        let (mut first, mut weights) = ([0, 0, slice], [0.0; 3]);
        for axis in 0..self.texture.dimensions().0 {
            let texels = position[axis] * f64::from(extent[axis]) - if linear { 0.5 } else { 0.0 };
            first[axis] = i64::from(texels.floor() as i32) + i64::from(self.offsets[axis] as i32);
            weights[axis] = if linear && texels.is_finite() { texels - texels.floor() } else { 0.0 };
        }
        (first, weights)
    }

    fn sample(&mut self, level: f64, linear: bool) -> [f64; 4] {
        let (finer, blend) =
            if self.sampler.linear_mip { (level.floor(), level.fract()) } else { ((level - 0.5).ceil(), 0.0) };
        let mut colour = None;
        for (level, share) in [(finer as u32, 1.0 - blend), (finer as u32 + 1, blend)] {
            let (first, weights) = self.footprint(level, linear);
            for corner in 0..8 {
                let steps = [0, 1, 2].map(|axis| corner >> axis & 1);
                let factor = |axis: usize| if steps[axis] == 1 { weights[axis] } else { 1.0 - weights[axis] };
                let weight = share * factor(0) * factor(1) * factor(2);
                if weight > 0.0 {
                    let position = [0, 1, 2].map(|axis| first[axis] + steps[axis]);
                    let texel = [0, 1, 2, 3]
                        .map(|channel| self.value(level, position, if self.reference.is_some() { 0 } else { channel }));
                    colour = Some(self.accumulate(colour, texel, weight));
                }
            }
        }
        colour.unwrap_or_default()
    }

    fn accumulate(&self, colour: Option<[f64; 4]>, texel: [f64; 4], weight: f64) -> [f64; 4] {
        std::array::from_fn(|channel| {
            let (so_far, value) = (colour.map(|colour| colour[channel]), texel[channel]);
            match self.sampler.reduction {
                Reduction::Average => so_far.unwrap_or(-0.0) + weight * value,
                Reduction::Minimum => so_far.unwrap_or(value).min(value),
                Reduction::Maximum => so_far.unwrap_or(value).max(value),
            }
        })
    }

    fn gather(&mut self, channel: u32, ty: Scalar) -> Scalars {
        let (([x, y, slice], _), texel) = (self.footprint(0, true), self.texture.memory.texel);
        let corners = [[x, y + 1, slice], [x + 1, y + 1, slice], [x + 1, y, slice], [x, y, slice]];
        let fetch = |position| match self.reference {
            Some(_) => ty.encode(self.value(0, position, channel)),
            None => texel.ty.resize(self.bits(0, position, channel), texel.signed, ty),
        };
        corners.into_iter().map(fetch).collect()
    }

    /// A channel of a texel, or the outcome of comparing with it.
    fn value(&mut self, level: u32, position: [i64; 3], channel: u32) -> f64 {
        let value = self.texture.memory.texel.ty.decode(self.bits(level, position, channel));
        let Some(reference) = self.reference else { return value };
        let outcome = reference.partial_cmp(&value).map_or(0, |order| 1 << (order as i8 + 1));
        f64::from(self.sampler.comparison as u8 & outcome != 0)
    }

    fn bits(&mut self, level: u32, mut position: [i64; 3], channel: u32) -> u64 {
        let (memory, extent) = (self.texture.memory, self.texture.extent(level));
        for axis in 0..self.texture.dimensions().0 {
            let mode = if self.is_cube() { Address::Clamp } else { self.sampler.address[axis] };
            position[axis] = address(mode, position[axis], extent[axis].into());
        }
        let ty = memory.texel.ty;
        match self.texture.texel_offset(level, position, 0).map(|offset| offset + u64::from(channel) * ty.bytes()) {
            _ if channel >= memory.texel.channels => ty.encode(f64::from(channel == 3)),
            Some(offset) if offset + ty.bytes() <= memory.bytes => self.machine.host.load(memory.id, offset, ty),
            _ => ty.encode(self.sampler.border[channel as usize].into()),
        }
    }
}

/// Under `Border`, what is outside stays outside.
fn address(mode: Address, texel: i64, size: i64) -> i64 {
    match mode {
        Address::Repeat => texel.rem_euclid(size),
        Address::Mirror => texel.rem_euclid(2 * size).min((-1 - texel).rem_euclid(2 * size)),
        Address::Clamp => texel.clamp(0, size - 1),
        Address::Border => texel,
        Address::MirrorOnce => texel.max(-1 - texel).min(size - 1),
    }
}
