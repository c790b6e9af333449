//! Splits vectors and matrices into scalars.
//!
//! Afterwards a vector is only ever built for, or taken from, an instruction that needs it whole: a resource operation,
//! a dot product, a call.

use hlslc_ir::{BinaryOp, Builder, CastOp, Context, Function, Op, Predicate, Type, TypeData, Value, copy_args};
use smallvec::SmallVec;

use super::op_lower::works_by_lane;
use crate::build::Build;

type Scalars = SmallVec<[Value; 16]>;

pub fn scalarize(cx: &mut Context, func: &mut Function) {
    let mut pass = Scalarizer { starts: vec![UNSPLIT; func.insts.len()], pool: Vec::new(), phis: Vec::new() };
    let b = &mut Builder::new(cx, func, Function::ENTRY);
    let order = b.func.reverse_postorder();
    let mut old = Vec::new();
    for &block in &order {
        b.block = block;
        old.append(&mut b.func[block].insts);
        for param in (0..b.func.params.len()).map(Value::from_inst).filter(|_| block == Function::ENTRY) {
            pass.split_result(b, param);
        }
        for value in old.drain(..) {
            b.func.resolve_operands(value);
            b.imitate(value);
            pass.visit(b, value);
        }
        if let Some(operand) = b.func[block].terminator.operand() {
            let whole = pass.whole(b, operand);
            b.func[block].terminator.operand_mut().into_iter().for_each(|operand| *operand = whole);
        }
    }
    for phi in std::mem::take(&mut pass.phis) {
        let incoming = b.func[phi].args.clone();
        for (lane, part) in pass.scalars(b, phi).into_iter().enumerate() {
            b.func[part].args = incoming.iter().map(|&value| pass.scalar(b, value, lane)).collect();
        }
    }
    b.func.resolve_aliases();
}

const UNSPLIT: u32 = u32::MAX;

struct Scalarizer {
    /// For each old instruction, where its scalars start in `pool`.
    starts: Vec<u32>,
    pool: Vec<Value>,
    /// Their parts get operands last, when every block has been seen.
    phis: Vec<Value>,
}

/// How many scalars a vector or a matrix has.
fn width(cx: &Context, ty: Type) -> Option<usize> {
    match cx.types[ty] {
        TypeData::Vector(_, lanes) => Some(lanes as usize),
        TypeData::Matrix { row, rows } => Some((rows * cx.types.lanes(row)) as usize),
        _ => None,
    }
}

impl Scalarizer {
    fn visit(&mut self, b: &mut Builder, value: Value) {
        let (op, ty) = (b.func[value].op, b.func[value].ty);
        let takes_part = op == Op::Extract && width(b.cx, b.type_of(b.func[value].args[0])).is_some();
        let regroups =
            op == Op::Cast(CastOp::Bitcast) && width(b.cx, b.type_of(b.func[value].args[0])) != width(b.cx, ty);
        let width = width(b.cx, ty);
        if width.is_none() && !takes_part && !regroups {
            return self.keep_whole(b, value);
        }
        let (count, scalar, args) = (width.unwrap_or(1), b.cx.types.scalar(ty), copy_args(&b.func[value].args));
        let scalars: Scalars = match op {
            Op::Phi => {
                self.phis.push(value);
                (0..count).map(|_| b.append(Op::Phi, scalar, &[])).collect()
            }
            Op::Construct => {
                let mut all = Scalars::new();
                args.iter().for_each(|&part| all.extend_from_slice(&self.scalars(b, part)));
                all
            }
            Op::Extract if takes_part => self.extract(b, args[0], args[1], count),
            Op::Insert => self.insert(b, args[0], args[1], args[2]),
            Op::Cast(_) if regroups => {
                let sources = self.scalars(b, args[0]);
                regroup_bits(b, &sources, scalar, count)
            }
            Op::Binary(_) | Op::FNeg | Op::Compare(_) | Op::Cast(_) | Op::Select => self.by_lane(b, op, ty, &args),
            Op::Intrinsic(intrinsic) if works_by_lane(intrinsic) => self.by_lane(b, op, ty, &args),
            _ => return self.keep_whole(b, value),
        };
        match width {
            Some(_) => self.record(value, &scalars),
            None => b.func.replace(value, scalars[0]),
        }
    }

    fn record(&mut self, value: Value, scalars: &[Value]) {
        self.starts[value.index()] = self.pool.len() as u32;
        self.pool.extend_from_slice(scalars);
    }

    fn keep_whole(&mut self, b: &mut Builder, value: Value) {
        for i in 0..b.func[value].args.len() {
            b.func[value].args[i] = self.whole(b, b.func[value].args[i]);
        }
        b.func[b.block].insts.push(value);
        self.split_result(b, value);
    }

    fn split_result(&mut self, b: &mut Builder, value: Value) {
        if width(b.cx, b.func[value].ty).is_some() {
            let scalars = b.scalars(value);
            self.record(value, &scalars);
        }
    }

    fn start(&self, value: Value) -> Option<usize> {
        let start = *self.starts.get(value.index()).filter(|_| !value.is_const())?;
        (start != UNSPLIT).then_some(start as usize)
    }

    fn whole(&self, b: &mut Builder, value: Value) -> Value {
        match self.start(value) {
            Some(start) => b.assemble(b.type_of(value), &mut self.pool[start..].iter().copied()),
            None => value,
        }
    }

    /// A scalar stands for every lane.
    fn scalar(&self, b: &mut Builder, value: Value, lane: usize) -> Value {
        match (self.start(value), &b.cx.types[b.type_of(value)]) {
            (Some(start), _) => self.pool[start + lane],
            (None, TypeData::Vector(..)) => b.part(value, lane as u32),
            (None, TypeData::Matrix { .. }) => b.scalars(value)[lane],
            (None, _) => value,
        }
    }

    fn scalars(&self, b: &mut Builder, value: Value) -> Scalars {
        let count = width(b.cx, b.type_of(value)).unwrap_or(1);
        match self.start(value) {
            Some(start) => Scalars::from_slice(&self.pool[start..start + count]),
            None => (0..count).map(|lane| self.scalar(b, value, lane)).collect(),
        }
    }

    fn by_lane(&self, b: &mut Builder, op: Op, ty: Type, args: &[Value]) -> Scalars {
        let (mut results, mut operands, scalar) = (Scalars::new(), copy_args(args), b.cx.types.scalar(ty));
        for lane in 0..width(b.cx, ty).unwrap_or(1) {
            for (operand, &arg) in operands.iter_mut().zip(args) {
                *operand = self.scalar(b, arg, lane);
            }
            results.push(b.emit(op, scalar, &operands));
        }
        results
    }

    fn extract(&self, b: &mut Builder, composite: Value, index: Value, count: usize) -> Scalars {
        let parts = b.cx.types.part_count(b.type_of(composite)).unwrap_or(1) as usize;
        let part = |b: &mut Builder, at: usize| (0..count).map(|i| self.scalar(b, composite, at * count + i)).collect();
        if let Some(at) = b.cx.as_u32(index) {
            return part(b, (at as usize).min(parts - 1));
        }
        let mut chosen: Scalars = part(b, 0);
        for at in 1..parts {
            let candidate = part(b, at);
            replace_if_at(b, index, at, &mut chosen, &candidate);
        }
        chosen
    }

    fn insert(&self, b: &mut Builder, composite: Value, part: Value, index: Value) -> Scalars {
        let (mut scalars, part) = (self.scalars(b, composite), self.scalars(b, part));
        for (at, place) in scalars.chunks_mut(part.len()).enumerate() {
            match b.cx.as_u32(index) {
                Some(index) if index as usize == at => place.copy_from_slice(&part),
                Some(_) => {}
                None => replace_if_at(b, index, at, place, &part),
            }
        }
        scalars
    }
}

fn replace_if_at(b: &mut Builder, index: Value, at: usize, place: &mut [Value], candidate: &[Value]) {
    let is_here = b.compare_with(Predicate::Eq, index, at as u64);
    for (old, &new) in place.iter_mut().zip(candidate) {
        *old = b.select(is_here, new, *old);
    }
}

/// A bitcast between different numbers of lanes, the lowest first.
fn regroup_bits(b: &mut Builder, sources: &[Value], scalar: Type, count: usize) -> Scalars {
    let (from, to) = (b.cx.types.bits(b.type_of(sources[0])), b.cx.types.bits(scalar));
    let [from_word, to_word] = [from, to].map(|bits| b.cx.types.intern(TypeData::Int(bits as u16)));
    let words: Scalars = sources.iter().map(|&source| b.cast(CastOp::Bitcast, source, from_word)).collect();
    let lane = |lane: usize| {
        let first_bit = lane as u32 * to;
        let lowest = words[(first_bit / from) as usize];
        let lowest = b.with_int(BinaryOp::LShr, lowest, (first_bit % from).into());
        let mut word = b.cast(if from < to { CastOp::ZExt } else { CastOp::Trunc }, lowest, to_word);
        for piece in 1..to / from {
            let wide = b.cast(CastOp::ZExt, words[(first_bit / from + piece) as usize], to_word);
            let raised = b.with_int(BinaryOp::Shl, wide, (piece * from).into());
            word = b.binary(BinaryOp::Or, word, raised);
        }
        b.cast(CastOp::Bitcast, word, scalar)
    };
    (0..count).map(lane).collect()
}
