//! Sends each step that is not control flow to the code for its kind, and answers what a thread asks about itself.

use hlslc_bitcode::dxil::OpCode;
use smallvec::smallvec;

use super::control::{Lanes, lanes_of};
use super::{Args, Machine, Scalars, Thread, alu, cross_lane, math, ray_query, resource, sample};
use crate::host::StageComponent;
use crate::program::{Action, Element, Pointer, Step};
use crate::{Error, GRAPHICS_GROUP, Result};

impl Machine<'_> {
    pub(super) fn compute(&mut self, threads: &mut [Thread], lanes: Lanes, step: &Step) -> Result<()> {
        for lane in lanes_of(lanes) {
            let args = Args::new(&threads[lane], step);
            let result = match step.action {
                Action::Binary(op) => {
                    args.each(|args| alu::binary(&mut self.fpu, op, args.ty(0), args.bits(0), args.bits(1)))
                }
                Action::Compare(predicate) => args.each(|args| alu::compare(&self.fpu, predicate, args).into()),
                Action::Cast(op) => args.each(|args| alu::cast(&mut self.fpu, op, args)),
                Action::Gep { offset, ref strides } => {
                    let terms = (1..).zip(strides).map(|(index, &stride)| args.signed(index).saturating_mul(stride));
                    smallvec![
                        Pointer::from_bits(args.bits(0)).advance(terms.fold(offset, i64::saturating_add)).to_bits()
                    ]
                }
                Action::Load(_) | Action::Store(_) | Action::AtomicRmw(_) | Action::CmpXchg => {
                    self.access_variable(&mut threads[lane], step)
                }
                Action::Dx(op) => self.operation(op, threads, lanes, lane, step)?,
                _ => alu::rearrange(args),
            };
            threads[lane].set(step.result, &result);
        }
        Ok(())
    }

    /// No result is also an argument, so a lane may read its neighbours after they have run the step.
    fn operation(
        &mut self,
        op: OpCode,
        threads: &mut [Thread],
        lanes: Lanes,
        lane: usize,
        step: &Step,
    ) -> Result<Scalars> {
        let args = Args::new(&threads[lane], step);
        let wave = cross_lane::Neighbours { threads, lanes, lane, step };
        if let Some(result) = math::evaluate(&mut self.fpu, op, args).or_else(|| self.identity(op, args)) {
            Ok(result)
        } else if let Some(result) = cross_lane::evaluate(&mut self.fpu, op, wave) {
            Ok(result)
        } else if let Some(result) = resource::evaluate(self, op, args)? {
            Ok(result)
        } else if let Some(result) = sample::evaluate(self, op, wave)? {
            Ok(result)
        } else if op == OpCode::Discard {
            if args.bits(0) != 0 {
                self.host.discard(self.invocation(args.thread));
                threads[lane].is_helper = true;
            }
            Ok(Scalars::new())
        } else {
            let result = ray_query::evaluate(self, op, &mut threads[lane], step)?;
            result.ok_or_else(|| Error::unsupported(format_args!("the DXIL operation `{}`", op.name())))
        }
    }

    /// A thread's place in the dispatch, and its stage's inputs and outputs.
    fn identity(&mut self, op: OpCode, args: Args) -> Option<Scalars> {
        use OpCode::*;
        let (program, thread, ty) = (self.program, args.thread, args.step.result.ty);
        let ([width, height, _], [x, y, z]) = (program.threads, thread.id);
        let axis = (args.u32(0) as usize).min(2);
        let invocation = self.invocation(thread);
        let mut system_value =
            |semantic| self.host.input(StageComponent { invocation, semantic, index: 0, column: 0 }, ty);
        let result = match op {
            ThreadId => self.group[axis].wrapping_mul(program.threads[axis]).wrapping_add(thread.id[axis]).into(),
            GroupId => self.group[axis].into(),
            ThreadIdInGroup => thread.id[axis].into(),
            FlattenedThreadIdInGroup => ((z * height + y) * width + x).into(),
            WaveGetLaneIndex => (thread.index % self.wave_size).into(),
            WaveGetLaneCount => self.wave_size.into(),
            IsHelperLane => thread.is_helper.into(),
            SampleIndex
            | Coverage
            | InnerCoverage
            | ViewID
            | PrimitiveID
            | StartVertexLocation
            | StartInstanceLocation => system_value(op.name()),
            RenderTargetGetSampleCount => 1,
            LoadInput | EvalCentroid | EvalSampleIndex | EvalSnapped | AttributeAtVertex => {
                component(&program.inputs, invocation, args).map_or(0, |component| self.host.input(component, ty))
            }
            StoreOutput => {
                if let Some(component) = component(&program.outputs, invocation, args) {
                    self.host.output(component, args.ty(3), args.bits(3));
                }
                0
            }
            _ => return None,
        };
        Some(smallvec![ty.truncate(result)])
    }

    fn invocation(&self, thread: &Thread) -> u32 {
        self.clock.group.wrapping_mul(GRAPHICS_GROUP).wrapping_add(thread.index)
    }
}

/// The scalar that an element's id, a row and a column name.
fn component<'a>(signature: &'a [Element], invocation: u32, args: Args) -> Option<StageComponent<'a>> {
    let element = signature.get(args.u32(0) as usize)?;
    let index = *element.indices.get(args.u32(1) as usize)?;
    Some(StageComponent { invocation, semantic: &element.semantic, index, column: args.u32(2) })
}
