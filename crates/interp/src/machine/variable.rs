//! Loads, stores and atomics on local, static and groupshared variables. Out of bounds, they read zero and write nothing.

use smallvec::smallvec;

use super::{Args, Machine, Scalars, Thread, alu};
use crate::Scalar;
use crate::program::{Action, Pointer, Space, Step};
use crate::sanitizer::{Access, Effect, Place};
use crate::scalar::{read_bytes, write_bytes};

impl Machine<'_> {
    pub(super) fn access_variable(&mut self, thread: &mut Thread, step: &Step) -> Scalars {
        let args = Args::new(thread, step);
        let (pointer, ty, first, second) = (Pointer::from_bits(args.bits(0)), args.ty(1), args.bits(1), args.bits(2));
        let field = |offset: u64| pointer.advance(offset as i64);
        match step.action {
            Action::Load(ref fields) => fields
                .iter()
                .map(|&(offset, ty)| self.update(thread, step, field(offset), ty, Effect::Read, |old| old))
                .collect(),
            Action::Store(ref fields) => {
                for (index, &(offset, ty)) in (0..).zip(fields) {
                    let bits = thread.get(step.arg(1), index);
                    self.update(thread, step, field(offset), ty, Effect::Write, |_| bits);
                }
                Scalars::new()
            }
            Action::AtomicRmw(op) => {
                smallvec![self.update(thread, step, pointer, ty, Effect::Atomic, |old| alu::atomic(op, ty, old, first))]
            }
            _ => {
                let old = self
                    .update(thread, step, pointer, ty, Effect::Atomic, |old| if old == first { second } else { old });
                smallvec![old, (old == first).into()]
            }
        }
    }

    /// Replaces a scalar, and returns what it was.
    fn update(
        &mut self,
        thread: &mut Thread,
        step: &Step,
        pointer: Pointer,
        ty: Scalar,
        effect: Effect,
        new: impl FnOnce(u64) -> u64,
    ) -> u64 {
        let Some(object) = self.program.objects.get(pointer.object as usize) else { return 0 };
        let access = Access { agent: self.agent(thread), effect, loc: step.loc };
        let Some(offset) = u64::try_from(pointer.offset).ok().filter(|offset| offset + ty.bytes() <= object.bytes)
        else {
            let (index, len) = (i64::from(pointer.offset) / ty.bytes() as i64, object.bytes / ty.bytes());
            self.sanitizer.iter_mut().for_each(|sanitizer| sanitizer.out_of_bounds(access, &object.name, index, len));
            return 0;
        };
        let range = object.start + offset as usize..object.start + (offset + ty.bytes()) as usize;
        let bytes = match object.space {
            Space::Private => &mut thread.private[range.clone()],
            Space::Shared => &mut self.shared[range.clone()],
            Space::Constant => return ty.truncate(read_bytes(&self.program.images[Space::Constant as usize][range])),
        };
        let old = ty.truncate(read_bytes(bytes));
        let new = new(old);
        write_bytes(bytes, new);
        if let (Some(sanitizer), Space::Shared) = (&mut self.sanitizer, object.space) {
            let place = Place { memory: None, offset: range.start as u64, bytes: ty.bytes(), coherent: false };
            sanitizer.access(access, place, new != old, || format!("groupshared {} at byte {offset}", object.name));
        }
        old
    }
}
