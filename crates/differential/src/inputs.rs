//! The inputs of one seed, shared by all the runs that are compared.

use std::cell::RefCell;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::rc::Rc;

use hlslc_interp::Scalar;
use hlslc_interp::host::*;
use rustc_hash::FxHashMap;

/// What tells one buffer or texture from another. Seeded indices may use one heap entry as several kinds.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Name {
    pub slot: Slot,
    pub kind: ResourceKind,
    writable: bool,
}

/// Sixteen bits at each even offset of each memory.
pub type Granules = FxHashMap<(usize, u64), u16>;

pub fn granule_offsets(offset: u64, ty: Scalar) -> impl DoubleEndedIterator<Item = u64> {
    (0..ty.bytes().div_ceil(2)).map(move |index| offset + 2 * index)
}

pub struct Inputs {
    seed: u64,
    memories: RefCell<Vec<(Name, Memory)>>,
    content: RefCell<Granules>,
}

impl Inputs {
    pub fn new(seed: u64) -> Inputs {
        Inputs { seed, memories: RefCell::default(), content: RefCell::default() }
    }

    pub fn name(&self, memory: usize) -> Name {
        self.memories.borrow()[memory].0
    }

    fn random(&self, key: impl Hash) -> u64 {
        let mut hasher = DefaultHasher::new();
        (self.seed, key).hash(&mut hasher);
        hasher.finish()
    }

    /// Integers are mostly small, since they are often counts and indices. Seeds take turns at four ranges.
    pub fn value(&self, key: impl Hash, ty: Scalar, may_be_packed: bool) -> u64 {
        let random = self.random(key);
        let (choice, rest) = (random % 4, random >> 8);
        // An odd number of 1024ths is exact as a `half`, and seldom on the edge of a texel.
        let fraction = |random: u64| ((random % 1024) | 1) as f64 / 1024.0;
        match (self.seed % 4, ty.is_float()) {
            (1, true) => ty.encode(fraction(rest) + [-1.0, 0.0, 0.0, 1.0][choice as usize]),
            (2, true) => ty.encode(fraction(rest) * [1.0, 1.0, 4.0, 16.0][choice as usize]),
            (_, true) => ty.encode(fraction(rest)),
            (0, false) => 1 + rest % 16,
            (3, false) => rest % 3,
            (1, false) => rest % if choice < 2 { 2 } else { 64 },
            // Two halves, which also pass for a float or for four bytes.
            _ if may_be_packed && choice > 0 => {
                ty.truncate(Scalar::F16.encode(fraction(rest)) << 16 | Scalar::F16.encode(fraction(rest >> 10)))
            }
            _ => rest % 256,
        }
    }

    /// The first content of a granule. The first run to read it decides its type.
    pub fn granule(&self, memory: usize, granule: u64, offset: u64, ty: Scalar) -> u16 {
        let mut content = self.content.borrow_mut();
        if !content.contains_key(&(memory, granule)) {
            let name = self.name(memory);
            let bits = self.value((name, offset), ty, name.kind != ResourceKind::CBuffer);
            for at in granule_offsets(offset, ty) {
                content.entry((memory, at)).or_insert((bits >> (8 * (at - offset))) as u16);
            }
        }
        content[&(memory, granule)]
    }

    pub fn resource(&self, slot: Slot, view: View) -> Resource {
        match view.kind {
            ResourceKind::Sampler => Resource::Sampler(self.sampler(slot)),
            ResourceKind::AccelerationStructure => Resource::Scene(scene()),
            kind => {
                let name = Name { slot, kind, writable: view.writable };
                let mut memories = self.memories.borrow_mut();
                let id = memories.iter().position(|known| known.0 == name).unwrap_or(memories.len());
                if id == memories.len() {
                    memories.push((name, memory(id, view)));
                }
                Resource::Memory(memories[id].1)
            }
        }
    }

    /// Linear, so that a small change in a coordinate is a small change in the result.
    fn sampler(&self, slot: Slot) -> Sampler {
        let address = [Address::Repeat, Address::Mirror][self.random(slot) as usize % 2];
        Sampler { linear_mip: true, address: [address; 3], comparison: Comparison::Less, ..Sampler::default() }
    }
}

fn memory(id: usize, view: View) -> Memory {
    use ResourceKind::*;
    const BYTES: u64 = 1 << 22;
    let ty = match view.component {
        ComponentType::I64 | ComponentType::U64 => Scalar::Int(64),
        component if component.is_float() => Scalar::F32,
        _ => Scalar::I32,
    };
    let extent = match view.kind {
        Texture1D => [32, 1, 1],
        Texture1DArray => [32, 1, 20],
        Texture3D | Texture2DArray | Texture2DMsArray => [32, 24, 20],
        TextureCube => [16, 16, 6],
        TextureCubeArray => [16, 16, 18],
        _ => [32, 24, 1],
    };
    let texel = Texel { ty, signed: false, channels: view.channels.clamp(1, 4) };
    let is_multisampled = matches!(view.kind, Texture2DMs | Texture2DMsArray);
    let (levels, samples) = if is_multisampled { (1, 4) } else { (if view.writable { 1 } else { 4 }, 1) };
    Memory { id, bytes: BYTES, texel, extent, levels, samples }
}

/// A tetrahedron around the origin, so that most rays hit something. One of its halves is not opaque.
fn scene() -> Rc<[Instance]> {
    let [a, b, c, d] = [[9.0, 9.0, 9.0], [9.0, -9.0, -9.0], [-9.0, 9.0, -9.0], [-9.0, -9.0, 9.0]];
    let half = |faces: [[Point; 3]; 2], opaque| Geometry { primitives: faces.map(Primitive::Triangle).into(), opaque };
    let geometries = [half([[a, b, c], [a, b, d]], true), half([[a, c, d], [b, c, d]], false)].into();
    [Instance { geometries, to_world: IDENTITY, id: 3, mask: u8::MAX, hit_group_offset: 0, flags: Vec::new() }].into()
}
