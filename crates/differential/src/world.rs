//! One run's host: what it has written, over the shared inputs.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use hlslc_interp::host::{Resource, ResourceKind, Slot, StageComponent, View};
use hlslc_interp::{Host, Scalar};

use crate::inputs::{Granules, Inputs, granule_offsets};

const FIRST_COUNT: u32 = 8;

/// Something that a shader can write. A memory is given by its slot, for people, and by its id.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Output {
    Typed(Slot, usize, u64),
    Raw(Slot, usize, u64),
    Counter(Slot, usize),
    Discarded(u32),
    Stage { invocation: u32, semantic: String, index: u32, column: u32 },
}

impl fmt::Display for Output {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Output::Typed(slot, _, offset) | Output::Raw(slot, _, offset) => write!(f, "byte {offset} of {slot}"),
            Output::Counter(slot, _) => write!(f, "the counter of {slot}"),
            Output::Discarded(invocation) => write!(f, "whether pixel {invocation} is discarded"),
            Output::Stage { invocation, semantic, index, column } => {
                write!(f, "{semantic}{index}[{column}] of invocation {invocation}")
            }
        }
    }
}

pub struct World<'a> {
    inputs: &'a Inputs,
    written: Granules,
    /// The type of the last store at each offset of each memory.
    stores: BTreeMap<(usize, u64), Scalar>,
    counters: BTreeMap<usize, u32>,
    stage_outputs: BTreeMap<Output, (Scalar, u64)>,
    discarded: BTreeSet<u32>,
}

impl<'a> World<'a> {
    pub fn new(inputs: &'a Inputs) -> World<'a> {
        let (written, stores, counters, stage_outputs, discarded) = Default::default();
        World { inputs, written, stores, counters, stage_outputs, discarded }
    }

    pub fn outputs(&self) -> BTreeMap<Output, Scalar> {
        let stores = self.stores.iter().map(|(&(memory, offset), &ty)| match self.inputs.name(memory) {
            name if name.kind == ResourceKind::RawBuffer => (Output::Raw(name.slot, memory, offset), ty),
            name => (Output::Typed(name.slot, memory, offset), ty),
        });
        let counters = self.counters.keys().map(|&memory| Output::Counter(self.inputs.name(memory).slot, memory));
        let counts = counters.chain(self.discarded.iter().copied().map(Output::Discarded));
        let stage = self.stage_outputs.iter().map(|(output, &(ty, _))| (output.clone(), ty));
        stores.chain(counts.map(|output| (output, Scalar::I32))).chain(stage).collect()
    }

    pub fn value(&self, output: &Output, ty: Scalar) -> Option<u64> {
        match *output {
            Output::Typed(_, memory, offset) | Output::Raw(_, memory, offset) => Some(self.read(memory, offset, ty)),
            Output::Counter(_, memory) => Some(self.counters.get(&memory).copied().unwrap_or(FIRST_COUNT).into()),
            Output::Discarded(invocation) => Some(self.discarded.contains(&invocation).into()),
            Output::Stage { invocation, .. } if self.discarded.contains(&invocation) => None,
            Output::Stage { .. } => {
                self.stage_outputs.get(output).map(|&(stored, bits)| stored.resize(bits, false, ty))
            }
        }
    }

    fn read(&self, memory: usize, offset: u64, ty: Scalar) -> u64 {
        let granule = |at| {
            self.written.get(&(memory, at)).copied().unwrap_or_else(|| self.inputs.granule(memory, at, offset, ty))
        };
        granule_offsets(offset, ty).rev().fold(0, |bits, at| bits << 16 | u64::from(granule(at)))
    }
}

impl Host for World<'_> {
    fn bind(&mut self, slot: Slot, view: View) -> Option<Resource> {
        Some(self.inputs.resource(slot, view))
    }

    fn load(&mut self, memory: usize, offset: u64, ty: Scalar) -> u64 {
        self.read(memory, offset, ty)
    }

    fn store(&mut self, memory: usize, offset: u64, ty: Scalar, bits: u64) {
        self.written.extend(granule_offsets(offset, ty).map(|at| ((memory, at), (bits >> (8 * (at - offset))) as u16)));
        self.stores.insert((memory, offset), ty);
    }

    fn counter(&mut self, memory: usize) -> &mut u32 {
        self.counters.entry(memory).or_insert(FIRST_COUNT)
    }

    fn input(&mut self, component: StageComponent, ty: Scalar) -> u64 {
        let (quad, corner) = (component.invocation / 4, component.invocation % 4);
        match (component.semantic, component.column) {
            ("SV_VERTEXID", _) => component.invocation.into(),
            ("SV_POSITION", 0) => ty.encode(f64::from(2 * quad + corner % 2) + 0.5),
            ("SV_POSITION", 1) => ty.encode(f64::from(2 * quad + corner / 2) + 0.5),
            ("SV_ISFRONTFACE", _) => (quad % 2).into(),
            _ => self.inputs.value(component, ty, false),
        }
    }

    fn output(
        &mut self,
        StageComponent { invocation, semantic, index, column }: StageComponent,
        ty: Scalar,
        bits: u64,
    ) {
        self.stage_outputs.insert(Output::Stage { invocation, semantic: semantic.into(), index, column }, (ty, bits));
    }

    fn discard(&mut self, invocation: u32) {
        self.discarded.insert(invocation);
    }
}
