//! Execution: groups, the turns of their waves, and barriers.

mod alu;
mod control;
mod cross_lane;
mod math;
mod ray_query;
mod resource;
mod sample;
mod thread;
mod variable;

use hlslc_source::{Diagnostic, Loc};
use smallvec::SmallVec;

use self::control::{Pause, Wave};
use self::resource::Handles;
use crate::program::{Operand, Program, Space, Step};
use crate::sanitizer::{Agent, Clock, Sanitizer};
use crate::scalar::Fpu;
use crate::{Error, ErrorKind, Host, Options, Result, Scalar, Shader};

/// Runs a dispatch, and returns the sanitiser's warnings. Their places are in [`Shader::sources`].
pub fn run(shader: &Shader, host: &mut dyn Host, options: &Options) -> Result<Vec<Diagnostic>> {
    let program = &shader.program;
    let mut machine = Machine {
        program,
        host,
        wave_size: wave_size(program, options)?,
        fpu: Fpu { flush: program.flush_subnormals, random: options.random_rounding },
        handles: Handles::default(),
        shared: Vec::new(),
        sanitizer: options.sanitize.then(Sanitizer::default),
        steps_left: options.step_limit,
        group: [0; 3],
        clock: Clock::default(),
    };
    let mut waves = Wave::for_group(program, machine.wave_size);
    let [columns, rows, layers] = options.groups;
    for z in (0..layers).take_while(|_| columns > 0 && rows > 0) {
        for y in 0..rows {
            for x in 0..columns {
                machine.group = [x, y, z];
                machine.run_group(&mut waves)?;
            }
        }
    }
    Ok(machine.sanitizer.map_or(Vec::new(), Sanitizer::into_warnings))
}

fn wave_size(program: &Program, options: &Options) -> Result<u32> {
    const DEFAULT: u32 = 32;
    let [least, greatest, preferred] = program.wave_size.unwrap_or([4, 128, 0]);
    let size = options.wave_size.unwrap_or(if preferred == 0 { DEFAULT.max(least).min(greatest) } else { preferred });
    if !size.is_power_of_two() || !(4..=128).contains(&size) {
        return Err(Error::invalid(format!("the wave size must be 4, 8, 16, 32, 64 or 128, not {size}")));
    }
    if !(least..=greatest).contains(&size) {
        return Err(Error::invalid(format!("the shader's `WaveSize` does not allow {size} lanes")));
    }
    Ok(size)
}

struct Machine<'a> {
    program: &'a Program,
    host: &'a mut dyn Host,
    wave_size: u32,
    fpu: Fpu,
    handles: Handles,
    shared: Vec<u8>,
    sanitizer: Option<Sanitizer>,
    steps_left: u64,
    group: [u32; 3],
    /// Of the wave whose turn it is.
    clock: Clock,
}

impl Machine<'_> {
    fn run_group(&mut self, waves: &mut [Wave]) -> Result<()> {
        self.shared.clone_from(&self.program.images[Space::Shared as usize]);
        self.sanitizer.iter_mut().for_each(Sanitizer::start_group);
        self.clock.synchronized = [0; 2];
        waves.iter_mut().for_each(|wave| wave.restart(self.program));
        while waves.iter().any(|wave| wave.pause != Pause::Finished) {
            for wave in waves.iter_mut().filter(|wave| wave.pause == Pause::Ready) {
                self.clock.fenced = wave.fenced;
                wave.pause = self.run_wave(wave)?;
                wave.fenced = self.clock.fenced;
            }
            if waves.iter().all(|wave| wave.pause != Pause::Ready) {
                self.release_barrier(waves);
            }
        }
        self.clock.group += 1;
        Ok(())
    }

    /// Lets all waves go on, even if some of their threads never came.
    fn release_barrier(&mut self, waves: &mut [Wave]) {
        let waiting = |wave: &Wave| match wave.pause {
            Pause::Barrier { step, lanes, fences } => Some((step, lanes, fences)),
            _ => None,
        };
        let Some((step, _, fences)) = waves.iter().find_map(waiting) else { return };
        self.clock.synchronize(fences);
        let mut absent = waves.iter().flat_map(|wave| {
            let lanes = waiting(wave).filter(|at| at.0 == step).map_or(0, |at| at.1);
            wave.threads.iter().enumerate().filter(move |(lane, _)| lanes >> lane & 1 == 0)
        });
        if let Some((_, thread)) = absent.next() {
            let (agent, count) = (self.agent(thread), 1 + absent.count());
            let loc = self.program.steps[step].loc;
            self.sanitizer.iter_mut().for_each(|sanitizer| sanitizer.divergent_barrier(loc, agent, count));
        }
        waves.iter_mut().filter(|wave| wave.pause != Pause::Finished).for_each(|wave| wave.pause = Pause::Ready);
    }

    fn agent(&self, thread: &Thread) -> Agent {
        Agent { group: self.group, thread: thread.id, wave: thread.index / self.wave_size, clock: self.clock }
    }

    fn spend(&mut self, steps: u32) -> Result<()> {
        let message = || "the shader did not finish within the step limit".into();
        let left = self.steps_left.checked_sub(steps.into());
        self.steps_left =
            left.ok_or_else(|| Error { kind: ErrorKind::StepLimit, message: message(), loc: Loc::NONE })?;
        Ok(())
    }
}

/// The scalars of one result.
type Scalars = SmallVec<[u64; 5]>;

struct Thread {
    registers: Vec<u64>,
    private: Vec<u8>,
    queries: Vec<ray_query::Query>,
    id: [u32; 3],
    /// Its place among the lanes of all the group's waves.
    index: u32,
    /// The next step. Only the threads that are waiting keep it up to date.
    next: usize,
    /// A discarded pixel, which runs on for its quad's sake but has no effect.
    is_helper: bool,
}

impl Thread {
    /// Scalar `index` of a value, or its last.
    #[inline]
    fn get(&self, operand: Operand, index: u32) -> u64 {
        self.registers[(operand.at + index.min(operand.len - 1)) as usize]
    }

    #[inline]
    fn set(&mut self, operand: Operand, scalars: &[u64]) {
        self.registers[operand.range()].iter_mut().zip(scalars).for_each(|(register, bits)| *register = *bits);
    }
}

/// One thread's arguments to a step.
#[derive(Clone, Copy)]
struct Args<'a> {
    thread: &'a Thread,
    step: &'a Step,
    /// Which scalar of each vector is read.
    element: u32,
}

impl<'a> Args<'a> {
    fn new(thread: &'a Thread, step: &'a Step) -> Self {
        Args { thread, step, element: 0 }
    }

    fn at(self, element: u32) -> Self {
        Args { element, ..self }
    }

    fn ty(self, index: usize) -> Scalar {
        self.step.arg(index).ty
    }

    #[inline]
    fn bits(self, index: usize) -> u64 {
        self.thread.get(self.step.arg(index), self.element)
    }

    fn u32(self, index: usize) -> u32 {
        self.bits(index) as u32
    }

    fn signed(self, index: usize) -> i64 {
        self.ty(index).signed(self.bits(index))
    }

    fn float(self, index: usize) -> f64 {
        self.ty(index).decode(self.bits(index))
    }

    fn floats<const N: usize>(self, first: usize) -> [f64; N] {
        std::array::from_fn(|index| self.float(first + index))
    }

    /// Applies `scalar` to each element of the result.
    #[inline]
    fn each(self, mut scalar: impl FnMut(Self) -> u64) -> Scalars {
        let result = self.step.result;
        (0..result.len).map(|element| result.ty.truncate(scalar(self.at(element)))).collect()
    }
}
