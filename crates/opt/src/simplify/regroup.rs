//! Fast math that regroups a sum or a product, which pays only where nothing else uses the parts.

use hlslc_ir::BinaryOp::{self, FAdd, FMul, FSub};
use hlslc_ir::{Builder, Function, Op, Type, Value};

use super::fast_math::{combine, loose};

/// How often each instruction is used. The counts only guide choices, so they need not be exact.
#[derive(Default)]
pub(super) struct Uses(Vec<u8>);

impl Uses {
    pub fn new(func: &Function) -> Self {
        let mut uses = Uses(vec![0; func.insts.len()]);
        func.placed_insts().flat_map(|value| &func[value].args).for_each(|&arg| uses.add(arg, 1));
        uses
    }

    /// `new` gains the users of `old`, and the operands of `old` lose one.
    #[inline]
    pub fn replace(&mut self, func: &Function, old: Value, new: Value) {
        self.add(new, self.count(old).max(1));
        for &arg in &func[old].args {
            if let Some(count) = self.slot(arg) {
                *count = count.saturating_sub(1);
            }
        }
    }

    /// Counts the operands of a new instruction.
    pub fn note(&mut self, func: &Function, value: Value) {
        self.0.resize(func.insts.len(), 0);
        func[value].args.iter().for_each(|&arg| self.add(arg, 1));
    }

    #[inline]
    fn slot(&mut self, value: Value) -> Option<&mut u8> {
        if value.is_const() { None } else { self.0.get_mut(value.index()) }
    }

    #[inline]
    fn add(&mut self, value: Value, more: u8) {
        if let Some(count) = self.slot(value) {
            *count = count.saturating_add(more);
        }
    }

    fn count(&self, value: Value) -> u8 {
        self.0.get(value.index()).copied().unwrap_or(0)
    }

    /// The operands of `value`, if it is an `op` that is not precise and has one user.
    fn open(&self, b: &Builder, value: Value, op: BinaryOp) -> Option<[Value; 2]> {
        loose(b, value, op).filter(|_| self.count(value) <= 1)
    }
}

pub(super) fn apply(b: &mut Builder, uses: &Uses, op: Op, ty: Type, args: &[Value]) -> Option<Value> {
    let (Op::Binary(op @ (FAdd | FSub | FMul)), &[x, y]) = (op, args) else { return None };
    // A `half` has too little range: code is written in the order that does not overflow.
    if b.cx.types.bits(ty) < 32 {
        return None;
    }
    match op {
        FMul => distribute(b, uses, ty, x, y)
            .or_else(|| join_scales(b, uses, ty, x, y))
            .or_else(|| join_scales(b, uses, ty, y, x)),
        FAdd => factor(b, uses, op, x, y)
            .or_else(|| factor_in_chain(b, uses, x, y))
            .or_else(|| factor_in_chain(b, uses, y, x)),
        _ => factor(b, uses, op, x, y),
    }
}

/// `(v * a + c) * k` is `v * (a * k) + c * k`, for constants `a`, `c` and `k`.
fn distribute(b: &mut Builder, uses: &Uses, ty: Type, sum: Value, k: Value) -> Option<Value> {
    let [product, c] = uses.open(b, sum, FAdd).filter(|_| k.is_const())?;
    let [v, a] = uses.open(b, product, FMul)?;
    let (scale, offset) = (combine(b, FMul, ty, a, k)?, combine(b, FMul, ty, c, k)?);
    let scaled = b.binary(FMul, v, scale);
    Some(b.binary(FAdd, scaled, offset))
}

/// `(v * s) * t` is `v * (s * t)`, for a vector `v` and scalars `s` and `t`.
fn join_scales(b: &mut Builder, uses: &Uses, ty: Type, product: Value, t: Value) -> Option<Value> {
    let lanes = Some(b.cx.types.lanes(ty)).filter(|&lanes| lanes > 1)?;
    let [p, q] = uses.open(b, product, FMul)?;
    let t = scalar_of(b, t)?;
    let (v, s) = [(p, q), (q, p)].into_iter().find_map(|(v, s)| Some((v, scalar_of(b, s)?)))?;
    // Two constants are left to the rule that checks the range of their product.
    if s.is_const() && t.is_const() {
        return None;
    }
    let scale = b.binary(FMul, s, t);
    let scale = b.splat(scale, lanes);
    Some(b.binary(FMul, v, scale))
}

/// The scalar in every lane of a vector.
fn scalar_of(b: &mut Builder, vector: Value) -> Option<Value> {
    let Some(inst) = b.func.inst(vector) else {
        return b.cx.splat_bits(vector).and_then(|_| b.cx.constant_part(vector, 0));
    };
    let is_splat = inst.op == Op::Construct && inst.args.iter().all(|&lane| lane == inst.args[0]);
    is_splat.then(|| b.func.resolve(inst.args[0]))
}

/// `p * k + q * k` is `(p + q) * k`, and likewise a difference.
fn factor(b: &mut Builder, uses: &Uses, op: BinaryOp, x: Value, y: Value) -> Option<Value> {
    let (left, right) = (uses.open(b, x, FMul)?, uses.open(b, y, FMul)?);
    let (i, j) = [(1, 1), (0, 0), (0, 1), (1, 0)].into_iter().find(|&(i, j)| left[i] == right[j])?;
    let sum = b.binary(op, left[1 - i], right[1 - j]);
    Some(b.binary(FMul, sum, left[i]))
}

/// `(rest + p * k) + q * k` is `rest + (p + q) * k`.
fn factor_in_chain(b: &mut Builder, uses: &Uses, sum: Value, product: Value) -> Option<Value> {
    let [x, y] = uses.open(b, sum, FAdd)?;
    [(x, y), (y, x)].into_iter().find_map(|(rest, term)| {
        let factored = factor(b, uses, FAdd, term, product)?;
        Some(b.binary(FAdd, rest, factored))
    })
}
