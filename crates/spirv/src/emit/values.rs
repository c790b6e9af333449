//! Operands, and the instructions that only move parts of values about.
//!
//! Those are written where they are first needed. A user that can do without them, as a shuffle can do without the
//! lanes that it is built from, never asks, so nothing dead is written.

use hlslc_ir::{Inst, Intrinsic, Op, Type, TypeData, Value};
use smallvec::SmallVec;
use spirv::Op as Opcode;

use super::Emitter;
use super::writer::{Id, Words};

/// Where one lane of a new vector comes from.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Lane {
    Of(Value, u32),
    Scalar(Value),
}

impl Emitter<'_> {
    #[inline]
    pub fn type_of(&self, value: Value) -> Type {
        self.func.type_of(self.cx, value)
    }

    pub fn is_written_on_demand(&self, value: Value) -> bool {
        let inst = &self.func[value];
        match inst.op {
            Op::Extract => self.cx.as_u32(inst.args[1]).is_some(),
            Op::Construct | Op::Alloca(_) | Op::Element(_) | Op::Handle(_) | Op::HeapHandle(_) => true,
            Op::Intrinsic(Intrinsic::NodeRecord) => true,
            Op::Intrinsic(Intrinsic::ResourcePointer | Intrinsic::BasePointer | Intrinsic::PhysicalPointer) => true,
            _ => false,
        }
    }

    /// The id that an instruction has here, if it has been written on the way.
    #[inline]
    pub fn available(&self, value: Value) -> Option<Id> {
        let slot = self.body.slots[value.index()];
        let reaches =
            slot.home.zip(self.body.block).is_none_or(|(home, here)| self.structure.dominators.dominates(home, here));
        (slot.id != 0 && reaches).then_some(slot.id)
    }

    pub fn remember(&mut self, value: Value, id: Id) -> Id {
        let slot = &mut self.body.slots[value.index()];
        (slot.id, slot.home) = (id, self.body.block);
        id
    }

    #[inline]
    pub fn value(&mut self, value: Value) -> Id {
        if value.is_const() {
            self.constant(value)
        } else {
            self.available(value).unwrap_or_else(|| self.write_now(value))
        }
    }

    pub fn values(&mut self, values: &[Value]) -> Words {
        values.iter().map(|&value| self.value(value)).collect()
    }

    /// For the many instructions that take integers of either signedness.
    #[inline]
    pub fn bits_of(&mut self, value: Value) -> Id {
        self.signed(value).unwrap_or_else(|| self.value(value))
    }

    pub fn signed(&self, value: Value) -> Option<Id> {
        (!value.is_const()).then(|| self.body.slots[value.index()].signed).filter(|&id| id != 0)
    }

    /// An instruction whose operands are just `operands`.
    pub fn plain(&mut self, opcode: Opcode, ty: Type, operands: &[Value]) -> Id {
        let (ty, operands) = (self.ty(ty), self.values(operands));
        self.op(opcode, ty, &operands)
    }

    fn write_now(&mut self, value: Value) -> Id {
        let inst = &self.func[value];
        let id = match (inst.op, self.signed(value)) {
            (_, Some(signed)) => {
                let ty = self.ty(inst.ty);
                self.op(Opcode::Bitcast, ty, &[signed])
            }
            (Op::Extract, _) => self.extract(inst),
            (Op::Construct, _) if self.is_short_vector(inst.ty) => self.construct_vector(inst),
            (Op::Construct, _) => {
                let parts = self.values(&inst.args);
                self.compose(inst.ty, &parts)
            }
            _ => self.error("SPIR-V cannot compute with a resource or an address"),
        };
        self.remember(value, id)
    }

    pub fn is_short_vector(&self, ty: Type) -> bool {
        matches!(self.cx.types[ty], TypeData::Vector(_, ..=4))
    }

    pub fn compose(&mut self, ty: Type, parts: &[Id]) -> Id {
        if self.is_one_row(ty) {
            return parts[0];
        }
        let ty = self.ty(ty);
        self.op(Opcode::CompositeConstruct, ty, parts)
    }

    pub fn part(&mut self, composite: Id, ty: Type, index: u32) -> Id {
        if self.is_one_row(ty) {
            return composite;
        }
        let part = self.ty(self.cx.types.part(ty, index));
        self.op(Opcode::CompositeExtract, part, &[composite, index])
    }

    /// The composite and the index of an `Extract`, if the index is a constant within bounds.
    fn as_extract(&self, inst: &Inst) -> Option<(Value, u32)> {
        let index = (inst.op == Op::Extract).then(|| self.cx.as_u32(inst.args[1]))??;
        (Some(index) < self.cx.types.part_count(self.type_of(inst.args[0]))).then_some((inst.args[0], index))
    }

    fn extract(&mut self, inst: &Inst) -> Id {
        let ty = self.ty(inst.ty);
        let Some((mut composite, mut index)) = self.as_extract(inst) else {
            return self.w.constant(Opcode::Undef, ty, &[]);
        };
        let mut operands = Words::new();
        loop {
            operands.extend((!self.is_one_row(self.type_of(composite))).then_some(index));
            match self.func.inst(composite).and_then(|inner| self.as_extract(inner)) {
                Some(outer) if self.available(composite).is_none() => (composite, index) = outer,
                _ => break,
            }
        }
        operands.push(self.value(composite));
        operands.reverse();
        if let [whole] = operands[..] { whole } else { self.op(Opcode::CompositeExtract, ty, &operands) }
    }

    pub fn insert(&mut self, inst: &Inst) -> Id {
        let (ty, [composite, part]) = (self.ty(inst.ty), [0, 1].map(|operand| self.value(inst.args[operand])));
        match self.cx.as_u32(inst.args[2]) {
            None => self.plain(Opcode::VectorInsertDynamic, inst.ty, &inst.args),
            index if index >= self.cx.types.part_count(inst.ty) => composite,
            Some(_) if self.is_one_row(inst.ty) => part,
            Some(index) => self.op(Opcode::CompositeInsert, ty, &[part, composite, index]),
        }
    }

    fn construct_vector(&mut self, inst: &Inst) -> Id {
        let lane = |&value: &Value| match self.func.inst(value).and_then(|inst| self.as_extract(inst)) {
            Some((vector, index)) if self.is_short_vector(self.type_of(vector)) => Lane::Of(vector, index),
            _ => Lane::Scalar(value),
        };
        let lanes: SmallVec<[Lane; 4]> = inst.args.iter().map(lane).collect();
        self.patch(inst, &lanes)
            .or_else(|| self.shuffle(inst, &lanes))
            .unwrap_or_else(|| self.concatenate(inst, &lanes))
    }

    /// Another vector of the same type, with at most one lane replaced.
    fn patch(&mut self, inst: &Inst, lanes: &[Lane]) -> Option<Id> {
        let vector = lanes.iter().find_map(|&lane| if let Lane::Of(vector, _) = lane { Some(vector) } else { None })?;
        let stays = |index: u32, lane| lane == Lane::Of(vector, index) || self.cx.is_undef(inst.args[index as usize]);
        let mut changed = (0..).zip(lanes).filter(|&(index, &lane)| !stays(index, lane));
        match (self.type_of(vector) == inst.ty, changed.next(), changed.next()) {
            (true, None, _) => Some(self.value(vector)),
            (true, Some((index, &Lane::Scalar(scalar))), None) => {
                let (ty, operands) = (self.ty(inst.ty), [self.value(scalar), self.value(vector), index]);
                Some(self.op(Opcode::CompositeInsert, ty, &operands))
            }
            _ => None,
        }
    }

    /// Lanes of two vectors, one of which may be made of constants.
    fn shuffle(&mut self, inst: &Inst, lanes: &[Lane]) -> Option<Id> {
        let (mut vectors, mut constants) = (SmallVec::<[Value; 4]>::new(), SmallVec::<[Value; 4]>::new());
        for &lane in lanes {
            match lane {
                Lane::Of(vector, _) if !vectors.contains(&vector) => vectors.push(vector),
                Lane::Scalar(scalar) if !scalar.is_const() || self.is_specialized(scalar) => return None,
                Lane::Scalar(scalar) if !self.cx.is_undef(scalar) => constants.push(scalar),
                _ => {}
            }
        }
        if vectors.is_empty() || vectors.len() + usize::from(!constants.is_empty()) > 2 {
            return None;
        }
        let (first, second_starts) = (self.value(vectors[0]), self.cx.types.lanes(self.type_of(vectors[0])));
        let second = if constants.is_empty() {
            self.value(vectors[vectors.len() - 1])
        } else {
            constants.resize(constants.len().max(2), constants[0]);
            let (ty, ids) =
                (self.vector_type(self.cx.types.scalar(inst.ty), constants.len() as u32), self.values(&constants));
            self.w.constant(Opcode::ConstantComposite, ty, &ids)
        };
        let mut operands = Words::from_slice(&[first, second]);
        operands.extend(lanes.iter().map(|&lane| match lane {
            Lane::Of(vector, index) => index + if vector == vectors[0] { 0 } else { second_starts },
            Lane::Scalar(scalar) => {
                constants.iter().position(|&it| it == scalar).map_or(0, |at| second_starts + at as u32)
            }
        }));
        let ty = self.ty(inst.ty);
        Some(self.op(Opcode::VectorShuffle, ty, &operands))
    }

    /// Scalars, and runs of lanes from one vector.
    fn concatenate(&mut self, inst: &Inst, lanes: &[Lane]) -> Id {
        let (mut parts, mut start) = (Words::new(), 0);
        for run in lanes.chunk_by(|a, b| matches!((a, b), (Lane::Of(a, _), Lane::Of(b, _)) if a == b)) {
            let scalars = &inst.args[start..start + run.len()];
            start += run.len();
            match run[0] {
                Lane::Of(vector, _) if run.len() > 1 && !scalars.iter().all(|&it| self.available(it).is_some()) => {
                    let index = |&lane: &Lane| if let Lane::Of(_, index) = lane { index } else { 0 };
                    let whole = self.value(vector);
                    parts.push(self.swizzle(whole, self.type_of(vector), &run.iter().map(index).collect::<Words>()));
                }
                _ => parts.extend(self.values(scalars)),
            }
        }
        self.compose(inst.ty, &parts)
    }

    fn swizzle(&mut self, vector: Id, ty: Type, indices: &[u32]) -> Id {
        if indices.iter().copied().eq(0..self.cx.types.lanes(ty)) {
            return vector;
        }
        let result = self.vector_type(self.cx.types.scalar(ty), indices.len() as u32);
        let operands: Words = [vector, vector].into_iter().chain(indices.iter().copied()).collect();
        self.op(Opcode::VectorShuffle, result, &operands)
    }

    /// The first `lanes` lanes of a vector that has `available`.
    pub fn truncate(&mut self, vector: Id, scalar: Id, available: u32, lanes: u32) -> Id {
        let ty = self.w.vector_type(scalar, lanes);
        match lanes {
            _ if lanes >= available => vector,
            1 => self.op(Opcode::CompositeExtract, ty, &[vector, 0]),
            _ => self.op(Opcode::VectorShuffle, ty, &[vector, vector, 0, 1, 2][..2 + lanes as usize]),
        }
    }

    /// The scalar that fills a vector which is not a constant.
    pub fn as_splat(&self, value: Value) -> Option<Value> {
        let inst = self.func.inst(value).filter(|inst| inst.op == Op::Construct)?;
        inst.args.iter().all(|&lane| lane == inst.args[0]).then_some(inst.args[0])
    }
}
