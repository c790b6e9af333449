//! The `Process*TessFactors` functions.

use hlslc_ir::{BinaryOp, Builder, Intrinsic, Partitioning, Predicate, Value};
use hlslc_sema::builtins::{Reduction, Tessellation};
use hlslc_sema::scalar::Scalar;
use hlslc_sema::types::{Shape, Type};

use super::Call;
use crate::body::Body;

/// With odd partitioning, an inside factor below this would collapse the patch's interior.
const SMALLEST_USEFUL_ODD: f64 = 3.0;

impl Body<'_, '_, '_> {
    pub(super) fn tessellation_factors(&mut self, patch: Tessellation, reduction: Reduction, call: &Call) -> Value {
        let Some(partitioning) = self.unit.partitioning else {
            return self.fail(call.loc, "tessellation factors can only be processed in a hull shader", Type::Void);
        };
        let (b, raw) = (&mut self.b, call.inputs[0]);
        let edges = limit(b, raw, partitioning);
        let mut outputs = vec![round(b, edges, partitioning)];
        if patch == Tessellation::Isoline {
            let density = limit(b, call.inputs[1], partitioning);
            outputs.push(round(b, density, partitioning));
        } else {
            outputs.extend(inside_factors(b, patch, reduction, [raw, call.inputs[1]], partitioning));
        }
        for (target, value) in call.written.args[2..].iter().zip(outputs) {
            let shape = Shape::lanes(self.b.cx.types.lanes(self.b.type_of(value)));
            self.output(target, value, Type::Numeric(Scalar::Float, shape));
        }
        raw
    }
}

/// Rounded, and not.
fn inside_factors(
    b: &mut Builder,
    patch: Tessellation,
    reduction: Reduction,
    [raw, scale]: [Value; 2],
    partitioning: Partitioning,
) -> [Value; 2] {
    let tiny = b.cx.float(b.type_of(raw), f64::from(f32::EPSILON) * 8.0);
    let (edges, scale) = (b.math(Intrinsic::FMax, &[raw, tiny]), b.math(Intrinsic::Saturate, &[scale]));
    let combined = combine(b, patch, reduction, edges);
    let scaled = b.binary(BinaryOp::FMul, combined, scale);
    let unrounded = limit(b, scaled, partitioning);
    let rounded = round(b, unrounded, partitioning);
    if partitioning != Partitioning::FractionalOdd {
        return [rounded, unrounded];
    }
    let unscaled = combine(b, patch, if reduction == Reduction::Max { reduction } else { Reduction::Average }, edges);
    let (unscaled, useful) =
        (limit(b, unscaled, partitioning), b.cx.float(b.func.type_of(b.cx, rounded), SMALLEST_USEFUL_ODD));
    let (fallback, is_small) =
        (b.math(Intrinsic::FMin, &[unscaled, useful]), b.compare(Predicate::Olt, rounded, useful));
    [b.select(is_small, fallback, rounded); 2]
}

/// One factor from all edges, or one for each axis from its two.
fn combine(b: &mut Builder, patch: Tessellation, reduction: Reduction, edges: Value) -> Value {
    let edges = b.parts(edges);
    let mut reduce = |edges: &[Value]| {
        let total = edges[1..].iter().fold(edges[0], |so_far, &edge| match reduction {
            Reduction::Average => b.binary(BinaryOp::FAdd, so_far, edge),
            Reduction::Max => b.math(Intrinsic::FMax, &[so_far, edge]),
            Reduction::Min => b.math(Intrinsic::FMin, &[so_far, edge]),
        });
        if reduction == Reduction::Average {
            b.with_float(BinaryOp::FMul, total, 1.0 / edges.len() as f64)
        } else {
            total
        }
    };
    if patch != Tessellation::Quad2D {
        return reduce(&edges);
    }
    let axes = [reduce(&[edges[1], edges[3]]), reduce(&[edges[0], edges[2]])];
    b.vector(&axes)
}

fn limit(b: &mut Builder, factors: Value, partitioning: Partitioning) -> Value {
    let bounds = match partitioning {
        Partitioning::Integer | Partitioning::Pow2 => [1.0, 64.0],
        Partitioning::FractionalOdd => [1.0, 63.0],
        Partitioning::FractionalEven => [2.0, 64.0],
    };
    let [low, high] = bounds.map(|bound| b.cx.float(b.func.type_of(b.cx, factors), bound));
    b.math(Intrinsic::FClamp, &[factors, low, high])
}

fn round(b: &mut Builder, factors: Value, partitioning: Partitioning) -> Value {
    let steps: &[Intrinsic] = match partitioning {
        Partitioning::Integer => &[Intrinsic::Ceil],
        Partitioning::Pow2 => &[Intrinsic::Log2, Intrinsic::Ceil, Intrinsic::Exp2],
        Partitioning::FractionalOdd | Partitioning::FractionalEven => &[],
    };
    steps.iter().fold(factors, |value, &step| b.math(step, &[value]))
}
