//! Wave operations, quad operations and derivatives.

use hlslc_bitcode::dxil::OpCode::{self, *};
use hlslc_bitcode::{BinaryOp, RmwOp};
use smallvec::smallvec;

use super::control::{Lanes, lanes_of};
use super::{Args, Scalars, Thread, alu, math};
use crate::program::Step;
use crate::scalar::Fpu;

/// One lane's view of its wave at a step.
#[derive(Clone, Copy)]
pub struct Neighbours<'a> {
    pub threads: &'a [Thread],
    pub lanes: Lanes,
    pub lane: usize,
    pub step: &'a Step,
}

impl<'a> Neighbours<'a> {
    pub fn own(self) -> Args<'a> {
        self.of(self.lane)
    }

    /// A lane past the end of the group reads as this one.
    fn of(self, lane: usize) -> Args<'a> {
        Args::new(self.threads.get(lane).unwrap_or(&self.threads[self.lane]), self.step)
    }

    /// A derivative is undefined unless the whole quad is active. It is then zero, whatever the other lanes last held.
    pub fn for_derivative(self, corner: usize) -> Args<'a> {
        if self.lanes >> (self.lane & !3) & 15 == 15 { self.in_quad(corner) } else { self.own() }
    }

    fn in_quad(self, corner: usize) -> Args<'a> {
        self.of(self.lane & !3 | corner & 3)
    }

    /// The lanes that take part in a wave operation, and whose arguments pass `test`.
    fn those(self, test: impl Fn(Args) -> bool) -> Lanes {
        let passing = lanes_of(self.lanes).filter(|&lane| !self.threads[lane].is_helper && test(self.of(lane)));
        passing.fold(0, |lanes, lane| lanes | 1 << lane)
    }
}

/// `None` if `op` is not one of them.
pub fn evaluate(fpu: &mut Fpu, op: OpCode, wave: Neighbours) -> Option<Scalars> {
    let own = wave.own();
    let active = || wave.those(|_| true);
    let voting = || wave.those(|args| args.bits(0) != 0);
    let earlier: Lanes = (1 << wave.lane) - 1;
    let partition = || (1..=4).rev().fold(0, |lanes: Lanes, word| lanes << 32 | Lanes::from(own.u32(word)));
    let words = |lanes: Lanes| (0..4).map(|word| u64::from((lanes >> (32 * word)) as u32)).collect();
    let read = |from: Args| own.each(|own| from.at(own.element).bits(0));
    let corner = wave.lane % 4;
    Some(match op {
        WaveIsFirstLane => smallvec![(active().trailing_zeros() as usize == wave.lane).into()],
        WaveAnyTrue => smallvec![(voting() != 0).into()],
        WaveAllTrue => smallvec![(voting() == active()).into()],
        WaveActiveBallot => words(voting()),
        WaveAllBitCount => smallvec![voting().count_ones().into()],
        WavePrefixBitCount => smallvec![(voting() & earlier).count_ones().into()],
        WaveMultiPrefixBitCount => smallvec![(voting() & earlier & partition()).count_ones().into()],
        WaveActiveAllEqual => own.each(|own| (wave.those(|other| !equal(own, other.at(own.element))) == 0).into()),
        WaveMatch => {
            let elements = 0..wave.step.arg(0).len;
            words(
                wave.those(|other| {
                    elements.clone().all(|element| own.at(element).bits(0) == other.at(element).bits(0))
                }),
            )
        }
        WaveReadLaneAt => read(wave.of(own.u32(1) as usize)),
        WaveReadLaneFirst => read(wave.of(active().trailing_zeros() as usize)),
        WaveActiveOp | WavePrefixOp => {
            let reduction = [Fold::Sum, Fold::Product, Fold::Min, Fold::Max][own.u32(1) as usize % 4];
            reduce(fpu, wave, if op == WavePrefixOp { active() & earlier } else { active() }, reduction)
        }
        WaveActiveBit => reduce(fpu, wave, active(), [Fold::And, Fold::Or, Fold::Xor][own.u32(1) as usize % 3]),
        WaveMultiPrefixOp => {
            let reduction = [Fold::Sum, Fold::And, Fold::Or, Fold::Xor, Fold::Product][own.u32(5) as usize % 5];
            reduce(fpu, wave, active() & earlier & partition(), reduction)
        }
        QuadReadLaneAt => read(wave.in_quad(own.u32(1) as usize)),
        QuadOp => read(wave.in_quad(corner ^ (own.u32(1) as usize % 3 + 1))),
        QuadVote => {
            let votes = (0..4).filter(|&corner| wave.in_quad(corner).bits(0) != 0).count();
            smallvec![(votes >= if own.u32(1) == 0 { 1 } else { 4 }).into()]
        }
        DerivCoarseX => difference(fpu, wave, 0, 1),
        DerivCoarseY => difference(fpu, wave, 0, 2),
        DerivFineX => difference(fpu, wave, corner & 2, corner | 1),
        DerivFineY => difference(fpu, wave, corner & 1, corner | 2),
        _ => return None,
    })
}

fn equal(a: Args, b: Args) -> bool {
    if a.ty(0).is_float() { a.float(0) == b.float(0) } else { a.bits(0) == b.bits(0) }
}

fn difference(fpu: &mut Fpu, wave: Neighbours, from: usize, to: usize) -> Scalars {
    wave.own().each(|own| {
        let [from, to] = [from, to].map(|corner| wave.for_derivative(corner).at(own.element).bits(0));
        alu::binary(fpu, BinaryOp::FSub, own.ty(0), to, from)
    })
}

#[derive(Clone, Copy)]
enum Fold {
    Sum,
    Product,
    Min,
    Max,
    And,
    Or,
    Xor,
}

/// Combines the first arguments of `lanes`, from the lowest lane up.
fn reduce(fpu: &mut Fpu, wave: Neighbours, lanes: Lanes, fold: Fold) -> Scalars {
    let (ty, signed) = (wave.own().ty(0), wave.own().u32(2) == 0);
    let mut combine = |a, b| match (fold, ty.is_float()) {
        (Fold::Sum, true) => alu::binary(fpu, BinaryOp::FAdd, ty, a, b),
        (Fold::Sum, false) => alu::binary(fpu, BinaryOp::Add, ty, a, b),
        (Fold::Product, true) => alu::binary(fpu, BinaryOp::FMul, ty, a, b),
        (Fold::Product, false) => alu::binary(fpu, BinaryOp::Mul, ty, a, b),
        (Fold::Min, true) => ty.encode(-math::maximum(-ty.decode(a), -ty.decode(b))),
        (Fold::Min, false) => alu::atomic(if signed { RmwOp::Min } else { RmwOp::UMin }, ty, a, b),
        (Fold::Max, true) => ty.encode(math::maximum(ty.decode(a), ty.decode(b))),
        (Fold::Max, false) => alu::atomic(if signed { RmwOp::Max } else { RmwOp::UMax }, ty, a, b),
        (Fold::And, _) => a & b,
        (Fold::Or, _) => a | b,
        (Fold::Xor, _) => a ^ b,
    };
    let identity = match fold {
        Fold::Product => ty.encode(1.0),
        Fold::And => u64::MAX,
        _ => 0,
    };
    wave.own().each(|own| {
        lanes_of(lanes).map(|lane| wave.of(lane).at(own.element).bits(0)).reduce(&mut combine).unwrap_or(identity)
    })
}
