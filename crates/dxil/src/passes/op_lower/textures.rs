//! Texel loads, sampling, gathering and queries. Operands that a kind of texture lacks must be undefined.

use hlslc_ir::Intrinsic::*;
use hlslc_ir::{Args, Builder, Intrinsic, ResourceKind, Type, TypeData, Value};

use super::Lowering;
use super::buffers::{narrow_carrier, padded, split_result};
use crate::build::Build;
use crate::ops::DxOp;

/// The hardware's range for a level-of-detail bias.
const BIAS: std::ops::RangeInclusive<f64> = -16.0..=15.99;

/// An operand after the coordinates and offsets, with its position among those that follow the intrinsic's clamp.
#[derive(Clone, Copy)]
enum Extra {
    Float(usize),
    Bias(usize),
    Gradient(usize),
    Clamp,
}

fn sampling(intrinsic: Intrinsic) -> Option<(DxOp, &'static [Extra])> {
    use Extra::*;
    Some(match intrinsic {
        Sample => (DxOp::Sample, &[Clamp]),
        SampleBias => (DxOp::SampleBias, &[Bias(0), Clamp]),
        SampleLevel => (DxOp::SampleLevel, &[Float(0)]),
        SampleGrad => (DxOp::SampleGrad, &[Gradient(0), Gradient(1), Clamp]),
        SampleCmp => (DxOp::SampleCmp, &[Float(0), Clamp]),
        SampleCmpBias => (DxOp::SampleCmpBias, &[Float(0), Bias(1), Clamp]),
        SampleCmpLevel => (DxOp::SampleCmpLevel, &[Float(0), Float(1)]),
        SampleCmpLevelZero => (DxOp::SampleCmpLevelZero, &[Float(0)]),
        SampleCmpGrad => (DxOp::SampleCmpGrad, &[Float(0), Gradient(1), Gradient(2), Clamp]),
        WriteFeedback => (DxOp::WriteSamplerFeedback, &[Clamp]),
        WriteFeedbackBias => (DxOp::WriteSamplerFeedbackBias, &[Bias(0), Clamp]),
        WriteFeedbackLevel => (DxOp::WriteSamplerFeedbackLevel, &[Float(0)]),
        WriteFeedbackGrad => (DxOp::WriteSamplerFeedbackGrad, &[Gradient(0), Gradient(1), Clamp]),
        _ => return None,
    })
}

fn offsets(b: &mut Builder, kind: ResourceKind, offset: Value, width: usize) -> Args {
    padded(b, offset, Type::I32, if kind.is_cube() { 0 } else { kind.dimensions() }, width)
}

impl Lowering<'_, '_> {
    pub(super) fn texture(&mut self, b: &mut Builder, intrinsic: Intrinsic, ty: Type, args: &[Value]) -> Option<Value> {
        if intrinsic == IsFullyMapped {
            return Some(b.is_nonzero(args[0]));
        }
        let handle = self.handle_type(b, *args.first()?)?;
        let (kind, is_writable, none) = (handle.kind, handle.is_writable(), b.cx.undef(Type::I32));
        if let Some((op, extras)) = sampling(intrinsic) {
            return Some(self.sample(b, op, extras, kind, ty, args));
        }
        Some(match (intrinsic, args) {
            (LoadTexel, &[handle, index, ..]) if kind == ResourceKind::TypedBuffer => {
                let index = padded(b, index, Type::I32, 1, 1)[0];
                self.read(b, DxOp::BufferLoad, ty, &[handle, index, none])
            }
            (LoadTexel, &[handle, coordinates, level, offset]) => {
                let mut operands = padded(b, level, Type::I32, u32::from(!is_writable || kind.is_multisampled()), 1);
                operands.insert(0, handle);
                operands.extend(padded(b, coordinates, Type::I32, kind.coordinates(), 3));
                let has_offset = !b.cx.is_undef(offset) && !is_writable;
                operands.extend(if has_offset { offsets(b, kind, offset, 3) } else { Args::from_elem(none, 3) });
                self.read(b, DxOp::TextureLoad, ty, &operands)
            }
            (StoreSample, &[handle, coordinates, sample, texel]) => {
                self.store_texel(b, kind, &[handle, coordinates, texel], Some(sample))
            }
            (UpdateCounter, &[handle, step]) => {
                let step = b.i8(b.cx.as_u32(step)?);
                self.call(b, DxOp::BufferUpdateCounter, Type::VOID, &[handle, step])
            }
            (ResourceSize | MipCount | SampleCount, _) => {
                let has_levels = kind.is_texture() && !kind.is_multisampled() || kind.is_feedback();
                let level = padded(b, args.get(1).copied().unwrap_or(none), Type::I32, has_levels.into(), 1)[0];
                let dimensions = self.call(b, DxOp::GetDimensions, Type::VOID, &[args[0], level]);
                let sizes = b.scalars(dimensions);
                b.assemble(ty, &mut sizes.into_iter().skip(if intrinsic == ResourceSize { 0 } else { 3 }))
            }
            (Gather, _) => self.gather(b, DxOp::TextureGather, kind, ty, args),
            (GatherCmp, _) => self.gather(b, DxOp::TextureGatherCmp, kind, ty, args),
            (GatherRaw, _) => self.gather(b, DxOp::TextureGatherRaw, kind, ty, args),
            (CalculateLod, &[texture, sampler, coordinates, is_clamped]) => {
                let coordinates = padded(b, coordinates, Type::F32, kind.dimensions(), 3);
                let operands = [&[texture, sampler], &coordinates[..], &[is_clamped]].concat();
                self.call(b, DxOp::CalculateLOD, Type::F32, &operands)
            }
            _ => return None,
        })
    }

    fn sample(
        &mut self,
        b: &mut Builder,
        op: DxOp,
        extras: &[Extra],
        kind: ResourceKind,
        ty: Type,
        args: &[Value],
    ) -> Value {
        let is_feedback = ty == Type::VOID;
        let handles = if is_feedback { 3 } else { 2 };
        let mut operands = args[..handles].to_vec();
        operands.extend(padded(b, args[handles], Type::F32, kind.coordinates(), 4));
        if !is_feedback {
            operands.extend(offsets(b, kind, args[3], 3));
        }
        let (clamp, rest) = (args[4], &args[5..]);
        for &extra in extras {
            operands.extend(match extra {
                Extra::Bias(at) if let Some(bias) = b.cx.as_float(rest[at]) => {
                    Args::from_elem(b.cx.float(Type::F32, bias.clamp(*BIAS.start(), *BIAS.end())), 1)
                }
                Extra::Float(at) | Extra::Bias(at) => padded(b, rest[at], Type::F32, 1, 1),
                Extra::Gradient(at) => padded(b, rest[at], Type::F32, kind.dimensions(), 3),
                Extra::Clamp => padded(b, clamp, Type::F32, u32::from(!b.cx.is_undef(clamp)), 1),
            });
        }
        if is_feedback { self.call(b, op, Type::VOID, &operands) } else { self.read(b, op, ty, &operands) }
    }

    fn gather(&mut self, b: &mut Builder, op: DxOp, kind: ResourceKind, ty: Type, args: &[Value]) -> Value {
        let coordinates = padded(b, args[2], Type::F32, kind.coordinates(), 4);
        let operands =
            |b: &mut Builder, offset| [&args[..2], &coordinates, &offsets(b, kind, offset, 2), &args[4..]].concat();
        if !matches!(b.cx.types[b.type_of(args[3])], TypeData::Array(..)) {
            let operands = operands(b, args[3]);
            return self.read(b, op, ty, &operands);
        }
        // With an offset for each of the four texels, each comes from a gather of its own.
        let carrier = narrow_carrier(b.cx.types.scalar(split_result(b, ty).0));
        let (mut lanes, mut texel) = (Args::new(), args[0]);
        for lane in 0..4 {
            let offset = b.part(args[3], lane);
            let operands = operands(b, offset);
            texel = self.call(b, op, carrier, &operands);
            lanes.push(b.part(texel, lane));
        }
        self.finish_read(b, ty, &lanes, texel)
    }
}
