//! Control flow within a wave. The lanes that are at the earliest step run together, as far as the next branch.

use hlslc_bitcode::dxil::OpCode;

use super::{Args, Machine, Scalars, Thread};
use crate::program::{Action, Edge, Operand, Program, Space, Step};
use crate::sanitizer::Fences;
use crate::{Error, Result};

/// One bit for each lane.
pub type Lanes = u128;

pub fn lanes_of(mut lanes: Lanes) -> impl Iterator<Item = usize> + Clone {
    std::iter::from_fn(move || {
        let lane = (lanes != 0).then(|| lanes.trailing_zeros() as usize);
        lanes &= lanes.wrapping_sub(1);
        lane
    })
}

/// A wave gives way after this many blocks, in case it is waiting for another.
const BLOCKS_PER_TURN: usize = 1 << 14;

#[derive(Clone, Copy, PartialEq)]
pub enum Pause {
    Ready,
    Barrier { step: usize, lanes: Lanes, fences: Fences },
    Finished,
}

struct Frame {
    /// The step that made it, unless it is the entry point's.
    call: Option<usize>,
    callers: Lanes,
    /// Those that have not returned.
    running: Lanes,
}

pub struct Wave {
    pub threads: Vec<Thread>,
    pub pause: Pause,
    /// Its part of the clock.
    pub fenced: [u32; 2],
    frames: Vec<Frame>,
}

impl Wave {
    pub fn for_group(program: &Program, wave_size: u32) -> Vec<Wave> {
        let [width, height, depth] = program.threads;
        let thread = |index: u32| {
            let (quad, corner) = (index / 4, index % 4);
            let (x, row) = match program.tiled_quads {
                true => (quad % (width / 2) * 2 + corner % 2, quad / (width / 2) * 2 + corner / 2),
                false => (index % width, index / width),
            };
            let (registers, id) = (program.registers.clone(), [x, row % height, row / height]);
            Thread { registers, private: Vec::new(), queries: Vec::new(), id, index, next: 0, is_helper: false }
        };
        let count = width * height * depth;
        let wave = |first: u32| {
            let threads = (first..count.min(first + wave_size)).map(thread).collect();
            Wave { threads, pause: Pause::Ready, fenced: [0; 2], frames: Vec::new() }
        };
        (0..count).step_by(wave_size as usize).map(wave).collect()
    }

    pub fn restart(&mut self, program: &Program) {
        for thread in &mut self.threads {
            thread.private.clone_from(&program.images[Space::Private as usize]);
            thread.queries.clear();
            (thread.next, thread.is_helper) = (program.functions[program.entry.index()].entry, false);
        }
        let all = Lanes::MAX >> (Lanes::BITS as usize - self.threads.len());
        self.frames.push(Frame { call: None, callers: all, running: all });
        (self.pause, self.fenced) = (Pause::Ready, [0; 2]);
    }

    fn send(&mut self, lanes: Lanes, next: usize) {
        lanes_of(lanes).for_each(|lane| self.threads[lane].next = next);
    }
}

impl Machine<'_> {
    pub(super) fn run_wave(&mut self, wave: &mut Wave) -> Result<Pause> {
        for _ in 0..BLOCKS_PER_TURN {
            let Some(frame) = wave.frames.last() else { return Ok(Pause::Finished) };
            let Some(mut index) = lanes_of(frame.running).map(|lane| wave.threads[lane].next).min() else {
                if let Some(Frame { call: Some(call), callers, .. }) = wave.frames.pop() {
                    wave.send(callers, call + 1);
                }
                continue;
            };
            let here = lanes_of(frame.running).filter(|&lane| wave.threads[lane].next == index);
            let lanes = here.fold(0, |lanes, lane| lanes | 1 << lane);
            let pause = loop {
                let step = &self.program.steps[index];
                match self.advance(wave, lanes, index).map_err(|error| Error { loc: step.loc, ..error })? {
                    Some(pause) => break pause,
                    None => index += 1,
                }
            };
            if pause != Pause::Ready {
                return Ok(pause);
            }
        }
        Ok(Pause::Ready)
    }

    /// Runs one step. `None` if the same lanes go straight on to the next.
    fn advance(&mut self, wave: &mut Wave, lanes: Lanes, index: usize) -> Result<Option<Pause>> {
        let program = self.program;
        let step = &program.steps[index];
        self.spend(lanes.count_ones())?;
        match step.action {
            Action::Branch(ref edges) => lanes_of(lanes).for_each(|lane| branch(&mut wave.threads[lane], step, edges)),
            Action::Call(_) if wave.frames.len() > program.functions.len() => {
                return Err(Error::invalid("a function calls itself"));
            }
            Action::Call(function) => {
                let callee = &program.functions[function];
                for lane in lanes_of(lanes) {
                    step.args.iter().zip(&callee.params).for_each(|(&from, &to)| wave.threads[lane].copy(from, to));
                }
                wave.send(lanes, callee.entry);
                wave.frames.push(Frame { call: Some(index), callers: lanes, running: lanes });
            }
            Action::Ret => {
                let frame = wave.frames.last_mut().expect("a running lane has a frame");
                frame.running &= !lanes;
                if let Some(call) = frame.call {
                    lanes_of(lanes).for_each(|lane| wave.threads[lane].copy(step.arg(0), program.steps[call].result));
                }
            }
            Action::Unreachable => return Err(Error::invalid("the shader reached an `unreachable` instruction")),
            Action::Dx(op @ (OpCode::Barrier | OpCode::BarrierByMemoryType | OpCode::BarrierByMemoryHandle)) => {
                let (fences, waits) = barrier(op, Args::new(&wave.threads[lanes.trailing_zeros() as usize], step));
                self.clock.fence(fences);
                wave.send(lanes, index + 1);
                return Ok(waits.then_some(Pause::Barrier { step: index, lanes, fences }));
            }
            _ => return self.compute(&mut wave.threads, lanes, step).map(|()| None),
        }
        Ok(Some(Pause::Ready))
    }
}

fn branch(thread: &mut Thread, step: &Step, edges: &[Edge]) {
    // A conditional branch has no case, and so compares with zero.
    let args = Args::new(thread, step);
    let edge = &edges[(1..edges.len()).position(|case| args.bits(case) == args.bits(0)).unwrap_or(edges.len() - 1)];
    let values: Scalars = edge.copies.iter().map(|&(_, from)| thread.registers[from as usize]).collect();
    edge.copies.iter().zip(values).for_each(|(&(to, _), bits)| thread.registers[to as usize] = bits);
    thread.next = edge.target;
}

/// The memory that a barrier orders, and whether it waits for the group.
fn barrier(op: OpCode, args: Args) -> (Fences, bool) {
    let has = |argument, bits| args.u32(argument) & bits != 0;
    match op {
        OpCode::Barrier => (Fences { shared: has(0, 8), device: has(0, 2 | 4) }, has(0, 1)),
        OpCode::BarrierByMemoryType => (Fences { shared: has(0, 2), device: has(0, 1) }, has(1, 1)),
        _ => (Fences { shared: false, device: true }, has(1, 1)),
    }
}

impl Thread {
    fn copy(&mut self, from: Operand, to: Operand) {
        self.registers.copy_within(from.at as usize..(from.at + from.len.min(to.len)) as usize, to.at as usize);
    }
}
