//! Handles, and every use of a resource that needs no sampler. Out of bounds, a read gives zero and a write is dropped.

use std::rc::Rc;

use hlslc_bitcode::RmwOp;
use hlslc_bitcode::dxil::OpCode::{self, *};
use rustc_hash::FxHashMap;
use smallvec::smallvec;

use super::{Args, Machine, Scalars, alu};
use crate::host::{ComponentType, Instance, Memory, Resource, ResourceClass, ResourceKind, Sampler, Slot, Texel, View};
use crate::sanitizer::{Access, Effect, Place};
use crate::{Error, Result, Scalar};

/// A handle's bits are one more than its index here.
#[derive(Default)]
pub struct Handles {
    all: Vec<Handle>,
    numbers: FxHashMap<(Slot, Option<View>), u64>,
}

struct Handle {
    slot: Slot,
    /// `None` until it is annotated.
    view: Option<View>,
    resource: Option<Resource>,
}

/// A buffer or texture as a handle shows it.
#[derive(Clone, Copy)]
pub struct Bound {
    pub slot: Slot,
    pub view: View,
    pub memory: Memory,
}

impl Handles {
    fn get(&self, bits: u64) -> Result<&Handle> {
        self.all
            .get((bits as usize).wrapping_sub(1))
            .ok_or_else(|| Error::invalid("the shader uses an undefined handle"))
    }

    fn resource<T>(&self, bits: u64, what: &str, pick: impl Fn(&Resource, Slot, View) -> Option<T>) -> Result<T> {
        let Handle { slot, view, resource } = self.get(bits)?;
        let picked = resource.as_ref().zip(*view).and_then(|(resource, view)| pick(resource, *slot, view));
        picked.ok_or_else(|| Error::invalid(format!("the shader uses `{slot}`, but no {what} is bound there")))
    }

    pub fn memory(&self, bits: u64) -> Result<Bound> {
        self.resource(bits, "buffer or texture", |resource, slot, view| match *resource {
            Resource::Memory(memory) => Some(Bound { slot, view, memory }),
            _ => None,
        })
    }

    pub fn sampler(&self, bits: u64) -> Result<Sampler> {
        self.resource(
            bits,
            "sampler",
            |resource, _, _| if let Resource::Sampler(s) = resource { Some(*s) } else { None },
        )
    }

    pub fn scene(&self, bits: u64) -> Result<Rc<[Instance]>> {
        self.resource(bits, "acceleration structure", |resource, _, _| match resource {
            Resource::Scene(scene) => Some(scene.clone()),
            _ => None,
        })
    }
}

impl Bound {
    /// How many coordinates are scaled by the extent, and whether the next one picks a slice.
    pub fn dimensions(&self) -> (usize, bool) {
        use ResourceKind::*;
        match self.view.kind {
            Texture1D => (1, false),
            Texture1DArray => (1, true),
            Texture3D => (3, false),
            Texture2DArray | Texture2DMsArray | TextureCube | TextureCubeArray => (2, true),
            _ => (2, false),
        }
    }

    /// Width, height and depth or slices.
    pub fn extent(&self, level: u32) -> [u32; 3] {
        let scaled = self.dimensions().0.max(2);
        std::array::from_fn(|axis| {
            if axis < scaled { (self.memory.extent[axis] >> level.min(31)).max(1) } else { self.memory.extent[axis] }
        })
    }

    /// `position` has the slice last, whatever the kind.
    pub fn texel_offset(&self, level: u32, position: [i64; 3], sample: u32) -> Option<u64> {
        let extent = self.extent(level).map(i64::from);
        let inside = (0..3).all(|axis| (0..extent[axis]).contains(&position[axis]));
        (inside && level < self.memory.levels && sample < self.memory.samples).then(|| {
            let before: u64 = (0..level).map(|level| self.extent(level).map(u64::from).iter().product::<u64>()).sum();
            let texel = before + ((position[2] * extent[1] + position[1]) * extent[0] + position[0]) as u64;
            (texel * u64::from(self.memory.samples) + u64::from(sample)) * self.memory.texel.bytes()
        })
    }

    fn is_typed(&self) -> bool {
        !matches!(self.view.kind, ResourceKind::RawBuffer | ResourceKind::StructuredBuffer | ResourceKind::CBuffer)
    }

    /// The offset that integer coordinates, from argument `first`, name.
    fn offset(&self, args: Args, first: usize, shift: [i64; 3], level: u32, sample: u32) -> Option<u64> {
        let [a, b] = [first, first + 1].map(|index| u64::from(args.u32(index)));
        let (dimensions, has_slices) = self.dimensions();
        let position = std::array::from_fn(|axis| match axis {
            _ if axis < dimensions => args.signed(first + axis).saturating_add(shift[axis]),
            2 if has_slices => args.signed(first + dimensions),
            _ => 0,
        });
        match self.view.kind {
            ResourceKind::RawBuffer => Some(a),
            ResourceKind::StructuredBuffer => (a * u64::from(self.view.stride)).checked_add(b),
            ResourceKind::TypedBuffer | ResourceKind::TBuffer => Some(a * self.memory.texel.bytes()),
            _ => self.texel_offset(level, position, sample),
        }
        .filter(|&offset| offset < self.memory.bytes)
    }
}

/// `None` if `op` is not one of them.
pub fn evaluate(machine: &mut Machine, op: OpCode, args: Args) -> Result<Option<Scalars>> {
    let bound = || machine.handles.memory(args.bits(0));
    let masked = |mask: u32, first: usize| {
        (0..4).take_while(move |bit| mask >> bit & 1 == 1).map(move |bit| args.bits(first + bit))
    };
    let unshifted = |bound: Bound, first, sample| bound.offset(args, first, [0; 3], 0, sample);
    Ok(Some(match op {
        CreateHandle | CreateHandleFromBinding | CreateHandleFromHeap | AnnotateHandle => {
            smallvec![machine.handle(op, args)?]
        }
        CBufferLoadLegacy => machine.read(args, bound()?, Some(16 * u64::from(args.u32(1))), args.step.result.len),
        CBufferLoad => machine.read(args, bound()?, Some(args.u32(1).into()), 1),
        BufferLoad | RawBufferLoad | RawBufferVectorLoad => {
            let bound = bound()?;
            machine.read(args, bound, unshifted(bound, 1, 0), args.step.result.len - 1)
        }
        TextureLoad => {
            let bound = bound()?;
            let is_multisampled = matches!(bound.view.kind, ResourceKind::Texture2DMs | ResourceKind::Texture2DMsArray);
            let (level, sample) = if is_multisampled { (0, args.u32(1)) } else { (args.u32(1), 0) };
            machine.read(
                args,
                bound,
                bound.offset(args, 2, [5, 6, 7].map(|index| args.signed(index)), level, sample),
                4,
            )
        }
        BufferStore | RawBufferStore => {
            let bound = bound()?;
            machine.write(args, bound, unshifted(bound, 1, 0), args.ty(3), masked(args.u32(7), 3))
        }
        RawBufferVectorStore => {
            let (bound, values) = (bound()?, (0..args.step.arg(3).len).map(|element| args.at(element).bits(3)));
            machine.write(args, bound, unshifted(bound, 1, 0), args.ty(3), values)
        }
        TextureStore | TextureStoreSample => {
            let bound = bound()?;
            machine.write(args, bound, unshifted(bound, 1, args.u32(9)), args.ty(4), masked(args.u32(8), 4))
        }
        AtomicBinOp => {
            use RmwOp::*;
            let (bound, op) = (bound()?, [Add, And, Or, Xor, Min, Max, UMin, UMax, Xchg][args.u32(1) as usize % 9]);
            machine.atomic(args, bound, unshifted(bound, 2, 0), |old| alu::atomic(op, args.ty(5), old, args.bits(5)))
        }
        AtomicCompareExchange => {
            let bound = bound()?;
            machine.atomic(
                args,
                bound,
                unshifted(bound, 1, 0),
                |old| if old == args.bits(4) { args.bits(5) } else { old },
            )
        }
        BufferUpdateCounter => {
            let counter = machine.host.counter(bound()?.memory.id);
            let (old, change) = (*counter, if args.thread.is_helper { 0 } else { args.signed(1) as i32 });
            *counter = old.wrapping_add_signed(change);
            smallvec![if change < 0 { *counter } else { old }.into()]
        }
        GetDimensions => dimensions(bound()?, args.u32(1)).into_iter().collect(),
        Texture2DMSGetSamplePosition | RenderTargetGetSamplePosition => smallvec![0, 0],
        _ => return Ok(None),
    }))
}

fn dimensions(bound: Bound, level: u32) -> [u64; 4] {
    let Bound { view, memory, .. } = bound;
    let [width, height, depth] = if level < memory.levels { bound.extent(level).map(u64::from) } else { [0; 3] };
    match view.kind {
        ResourceKind::RawBuffer => [memory.bytes, 0, 0, 0],
        ResourceKind::StructuredBuffer => [memory.bytes / u64::from(view.stride.max(1)), view.stride.into(), 0, 0],
        ResourceKind::TypedBuffer => [memory.bytes / memory.texel.bytes(), 0, 0, 0],
        ResourceKind::Texture1DArray => [width, depth, 0, memory.levels.into()],
        ResourceKind::TextureCubeArray => [width, height, depth / 6, memory.levels.into()],
        ResourceKind::Texture2DMs | ResourceKind::Texture2DMsArray => [width, height, depth, memory.samples.into()],
        _ => [width, height, depth, memory.levels.into()],
    }
}

/// The view that the two words of an annotation describe.
fn annotated_view(first: u32, second: u32) -> View {
    let kind = ResourceKind::from_code((first & 0xFF).into()).unwrap_or(ResourceKind::Invalid);
    let (component, channels) = (ComponentType::from_word(second & 0xFF), second >> 8 & 0xFF);
    View {
        kind,
        component,
        channels,
        stride: second,
        writable: first >> 12 & 1 == 1,
        globally_coherent: first >> 14 & 1 == 1,
    }
}

impl Machine<'_> {
    fn handle(&mut self, op: OpCode, args: Args) -> Result<u64> {
        let undeclared = || Error::invalid("the shader makes a handle to a resource that it does not declare");
        let key = match op {
            CreateHandle => {
                let mut resources = self.program.resources.iter();
                let found =
                    resources.find(|r| (r.class as u32, r.id) == (args.u32(0), args.u32(1))).ok_or_else(undeclared)?;
                (Slot::Register { class: found.class, space: found.space, index: args.u32(2) }, Some(found.view))
            }
            CreateHandleFromBinding => {
                let class = ResourceClass::from_code(args.at(3).bits(0)).ok_or_else(undeclared)?;
                (Slot::Register { class, space: args.at(2).u32(0), index: args.u32(1) }, None)
            }
            CreateHandleFromHeap => (Slot::Heap { samplers: args.bits(1) != 0, index: args.u32(0) }, None),
            _ => (self.handles.get(args.bits(0))?.slot, Some(annotated_view(args.u32(1), args.at(1).u32(1)))),
        };
        let Handles { all, numbers } = &mut self.handles;
        Ok(*numbers.entry(key).or_insert_with(|| {
            let (slot, view) = key;
            all.push(Handle { slot, view, resource: view.and_then(|view| self.host.bind(slot, view)) });
            all.len() as u64
        }))
    }

    /// How the shader's scalars of type `ty` lie in `bound`. An untyped buffer has no end of channels.
    fn stored_as(&self, bound: Bound, ty: Scalar) -> Texel {
        let (texel, untyped) = (bound.memory.texel, |ty| Texel { ty, signed: false, channels: u32::MAX });
        match ty {
            // The shader sees a 64-bit channel as a pair of words.
            Scalar::I32 if bound.is_typed() && texel.ty.bits() == 64 => {
                Texel { channels: 2 * texel.channels, ..untyped(ty) }
            }
            _ if bound.is_typed() => texel,
            Scalar::F16 if !self.program.native_16_bit => untyped(Scalar::F32),
            Scalar::Int(16) if !self.program.native_16_bit => untyped(Scalar::I32),
            _ => untyped(ty),
        }
    }

    /// Only the scalars that the shader goes on to use are read.
    fn read(&mut self, args: Args, bound: Bound, offset: Option<u64>, count: u32) -> Scalars {
        let result = args.step.result;
        let Texel { ty: stored, signed, channels } = self.stored_as(bound, result.ty);
        let scalar = |index: u64| {
            let (usage, Some(offset)) = (self.program.usage[result.at as usize + index as usize], offset) else {
                return 0;
            };
            match index {
                _ if !usage.is_read => 0,
                3 if index >= channels.into() => result.ty.encode(1.0),
                _ if index >= channels.into() => 0,
                _ => {
                    let used_as = if stored == Scalar::I32 && usage.as_float { Scalar::F32 } else { stored };
                    let bits =
                        self.touch(args, bound, offset + index * stored.bytes(), used_as, Effect::Read, |old| old);
                    stored.resize(bits, signed, result.ty)
                }
            }
        };
        (0..count.min(result.len).into()).map(scalar).collect()
    }

    fn write(
        &mut self,
        args: Args,
        bound: Bound,
        offset: Option<u64>,
        ty: Scalar,
        values: impl Iterator<Item = u64>,
    ) -> Scalars {
        let Texel { ty: stored, signed, channels } = self.stored_as(bound, ty);
        for (offset, (index, bits)) in offset.into_iter().cycle().zip((0..channels.into()).zip(values)) {
            let bits = ty.resize(bits, signed, stored);
            self.touch(args, bound, offset + index * stored.bytes(), stored, Effect::Write, |_| bits);
        }
        Scalars::new()
    }

    fn atomic(&mut self, args: Args, bound: Bound, offset: Option<u64>, new: impl FnOnce(u64) -> u64) -> Scalars {
        smallvec![offset.map_or(0, |offset| self.touch(args, bound, offset, args.step.result.ty, Effect::Atomic, new))]
    }

    /// Replaces a scalar, and returns what it was.
    fn touch(
        &mut self,
        args: Args,
        bound: Bound,
        offset: u64,
        ty: Scalar,
        effect: Effect,
        new: impl FnOnce(u64) -> u64,
    ) -> u64 {
        let (Bound { slot, view, memory }, program) = (bound, self.program);
        // Hardware ignores the low bits of an address that is not aligned.
        let offset = offset & !(ty.bytes().min(4) - 1);
        if offset + ty.bytes() > memory.bytes || (effect != Effect::Read && args.thread.is_helper) {
            return 0;
        }
        let is_watched = view.writable && self.sanitizer.is_some();
        let old = if effect == Effect::Write && !is_watched { 0 } else { self.host.load(memory.id, offset, ty) };
        let new = new(old);
        if effect != Effect::Read {
            self.host.store(memory.id, offset, ty, new);
        }
        let access = Access { agent: self.agent(args.thread), effect, loc: args.step.loc };
        if let Some(sanitizer) = self.sanitizer.as_mut().filter(|_| is_watched) {
            let place = Place { memory: Some(memory.id), offset, bytes: ty.bytes(), coherent: view.globally_coherent };
            sanitizer.access(access, place, new != old, || {
                let mut named = program.resources.iter().filter(|resource| !resource.name.is_empty());
                let declared =
                    named.find(|r| slot == Slot::Register { class: r.class, space: r.space, index: r.first });
                format!("`{}` at byte {offset}", declared.map_or(slot.to_string(), |resource| resource.name.clone()))
            });
        }
        old
    }
}
