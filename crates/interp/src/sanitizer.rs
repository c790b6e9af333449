//! Finds data races, divergent barriers, indices out of bounds and reads of unwritten groupshared memory.
//!
//! Two accesses to the same bytes race if different threads make them, they are not both reads or both atomic, and
//! nothing orders them. Within a group, a barrier that waits and covers that memory orders them. Within a wave, the
//! barrier need not wait. Between groups nothing does, so `globallycoherent` is taken to mean that the shader has its own
//! protocol. Two threads that write the same value do not race.

use std::fmt;

use hlslc_source::{Diagnostic, Loc};
use rustc_hash::{FxHashMap, FxHashSet};

/// The memory that a barrier covers.
#[derive(Clone, Copy, PartialEq)]
pub struct Fences {
    pub shared: bool,
    pub device: bool,
}

/// Counts of barriers, for groupshared memory and then for UAVs.
#[derive(Clone, Copy, Default)]
pub struct Clock {
    /// How many groups ran before this one.
    pub group: u32,
    /// Those that the group has waited at.
    pub synchronized: [u32; 2],
    /// Those that the wave has passed.
    pub fenced: [u32; 2],
}

impl Clock {
    pub fn synchronize(&mut self, fences: Fences) {
        tick(&mut self.synchronized, fences);
    }

    pub fn fence(&mut self, fences: Fences) {
        tick(&mut self.fenced, fences);
    }
}

fn tick(counts: &mut [u32; 2], fences: Fences) {
    *counts = [counts[0].wrapping_add(fences.shared.into()), counts[1].wrapping_add(fences.device.into())];
}

/// A thread at a moment.
#[derive(Clone, Copy)]
pub struct Agent {
    pub group: [u32; 3],
    pub thread: [u32; 3],
    pub wave: u32,
    pub clock: Clock,
}

impl fmt::Display for Agent {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let ([x, y, z], [gx, gy, gz]) = (self.thread, self.group);
        write!(f, "thread ({x}, {y}, {z}) of group ({gx}, {gy}, {gz})")
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Effect {
    Read,
    Write,
    Atomic,
}

#[derive(Clone, Copy)]
pub struct Access {
    pub agent: Agent,
    pub effect: Effect,
    pub loc: Loc,
}

impl fmt::Display for Access {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{} {}", self.agent, ["reads", "writes", "atomically updates"][self.effect as usize])
    }
}

#[derive(Clone, Copy)]
pub struct Place {
    /// The host's id of a UAV, or `None` for groupshared memory.
    pub memory: Option<usize>,
    pub offset: u64,
    pub bytes: u64,
    pub coherent: bool,
}

/// The bytes of the smallest scalar.
const GRANULE: u64 = 2;
/// Memory that is first touched after this many granules is not watched.
const MAX_GRANULES: usize = 1 << 21;
const MAX_WARNINGS: usize = 100;

/// For each effect, the latest accesses by up to two threads: one of them is then by another thread than the next.
type History = smallvec::SmallVec<[Access; 1]>;

#[derive(Default)]
pub struct Sanitizer {
    shared: FxHashMap<(Option<usize>, u64), History>,
    device: FxHashMap<(Option<usize>, u64), History>,
    warnings: Vec<Diagnostic>,
    /// Each kind of fault is reported once for its places in the source.
    reported: FxHashSet<(&'static str, [Loc; 2])>,
}

impl Sanitizer {
    pub fn into_warnings(self) -> Vec<Diagnostic> {
        self.warnings
    }

    pub fn start_group(&mut self) {
        self.shared.clear();
    }

    /// `changes` says whether the access leaves a different value.
    pub fn access(&mut self, access: Access, place: Place, changes: bool, name: impl Fn() -> String) {
        for granule in place.offset / GRANULE..(place.offset + place.bytes).div_ceil(GRANULE) {
            let histories = if place.memory.is_some() { &mut self.device } else { &mut self.shared };
            let key = (place.memory, granule);
            if histories.len() >= MAX_GRANULES && !histories.contains_key(&key) {
                continue;
            }
            let history = histories.entry(key).or_default();
            let is_unwritten = place.memory.is_none() && history.iter().all(|earlier| earlier.effect == Effect::Read);
            let rival = history.iter().copied().find(|&earlier| races(earlier, access, place, changes));
            remember(history, access);
            if let Some(rival) = rival {
                self.race(rival, access, place, &name);
            } else if is_unwritten && access.effect == Effect::Read {
                self.warn("unwritten-groupshared", [access.loc; 2], || {
                    (format!("{access} {}, which no thread has written", name()), None)
                });
            }
        }
    }

    fn race(&mut self, earlier: Access, later: Access, place: Place, name: impl Fn() -> String) {
        let mut locs = [earlier.loc, later.loc];
        locs.sort();
        if !self.is_new("data-race", locs) {
            return;
        }
        let help = match place.memory {
            _ if earlier.agent.group != later.agent.group => {
                "no barrier orders threads of different groups; use atomics"
            }
            None => "put `GroupMemoryBarrierWithGroupSync()` between the two accesses",
            Some(_) => "put `DeviceMemoryBarrierWithGroupSync()` between the two accesses",
        };
        let message = format!("data race on {}: {later} it, and {earlier} it", name());
        let warning = Diagnostic::warning("data-race", later.loc, message).help(help);
        let is_elsewhere = earlier.loc != later.loc;
        self.warnings.push(if is_elsewhere {
            warning.label(earlier.loc, format!("{earlier} it here"))
        } else {
            warning
        });
    }

    pub fn out_of_bounds(&mut self, access: Access, name: &str, index: i64, len: u64) {
        self.warn("out-of-bounds", [access.loc; 2], || {
            (format!("index out of bounds: {access} scalar {index} of {name}, which has {len}"), None)
        });
    }

    /// `absent` is the first of `count` threads that are not at the barrier.
    pub fn divergent_barrier(&mut self, loc: Loc, absent: Agent, count: usize) {
        self.warn("divergent-barrier", [loc; 2], || {
            let others = if count == 1 { String::new() } else { format!(" ({count} threads in all)") };
            let help = "every thread of a group must reach the same barrier, so move it out of the branch or loop";
            (format!("only some threads reach this barrier: {absent} does not{others}"), Some(help))
        });
    }

    fn warn(&mut self, flag: &'static str, locs: [Loc; 2], text: impl FnOnce() -> (String, Option<&'static str>)) {
        if self.is_new(flag, locs) {
            let (message, help) = text();
            self.warnings
                .push(Diagnostic { help: help.map(String::from), ..Diagnostic::warning(flag, locs[0], message) });
        }
    }

    fn is_new(&mut self, flag: &'static str, locs: [Loc; 2]) -> bool {
        self.warnings.len() < MAX_WARNINGS && self.reported.insert((flag, locs))
    }
}

fn is_same_thread(a: Access, b: Access) -> bool {
    (a.agent.clock.group, a.agent.thread) == (b.agent.clock.group, b.agent.thread)
}

fn races(earlier: Access, later: Access, place: Place, changes: bool) -> bool {
    let conflicts = earlier.effect != later.effect || (later.effect == Effect::Write && changes);
    let (a, b, memory) = (earlier.agent, later.agent, usize::from(place.memory.is_some()));
    let is_ordered = if a.clock.group == b.clock.group {
        a.thread == b.thread
            || a.clock.synchronized[memory] != b.clock.synchronized[memory]
            || (a.wave == b.wave && a.clock.fenced[memory] != b.clock.fenced[memory])
    } else {
        place.coherent
    };
    conflicts && !is_ordered
}

fn remember(history: &mut History, access: Access) {
    history.retain(|earlier| earlier.effect != access.effect || !is_same_thread(*earlier, access));
    let mut alike = (0..history.len()).filter(|&index| history[index].effect == access.effect);
    if let (Some(oldest), Some(_)) = (alike.next(), alike.next()) {
        history.remove(oldest);
    }
    history.push(access);
}
