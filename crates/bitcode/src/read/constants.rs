//! A block of constants. One may refer to a later one, so they are made once all are read, operands first.

use super::{Extent, Fallible, MAX_DEPTH, Reader, Record, decode, lookup};
use crate::codes::{block, constant, decode_signed};
use crate::model::*;

const MAX_CONSTANT_SIZE: u64 = 1 << 22;

enum Pending {
    Read(TypeId, Record),
    InProgress,
    Made(Value),
}

impl Reader<'_> {
    pub(super) fn constants(&mut self) -> Fallible<()> {
        self.stream.enter(block::CONSTANTS)?;
        let mut pending = Vec::new();
        let mut ty = TypeId::I32;
        while let Some(mut record) = self.stream.next_record()? {
            match record.code {
                constant::SET_TYPE => ty = self.ty(&mut record)?,
                _ => pending.push(Pending::Read(ty, record)),
            }
        }
        let numbers = (self.values.len() as u64..).take(pending.len());
        let made: Vec<Value> = numbers.map(|number| self.resolve(&mut pending, number, 0)).collect::<Fallible<_>>()?;
        self.values.extend(made);
        Ok(())
    }

    fn resolve(&mut self, pending: &mut [Pending], number: u64, depth: u32) -> Fallible<Value> {
        let index = number.checked_sub(self.values.len() as u64).filter(|&index| index < pending.len() as u64);
        let Some(index) = index.map(|index| index as usize) else {
            let value = lookup(&self.values, number, "value")?;
            return if value.is_local() { Err("a constant uses a local value".into()) } else { Ok(value) };
        };
        let value = match std::mem::replace(&mut pending[index], Pending::InProgress) {
            Pending::Made(value) => value,
            Pending::Read(ty, record) if depth < MAX_DEPTH => self.constant(ty, record, pending, depth + 1)?,
            _ => return Err("a constant contains itself, or is nested too deeply".into()),
        };
        pending[index] = Pending::Made(value);
        Ok(value)
    }

    fn constant(&mut self, ty: TypeId, mut record: Record, pending: &mut [Pending], depth: u32) -> Fallible<Value> {
        let is_scalar = |ty| matches!(self.module[ty], Type::Int(_) | Type::Half | Type::Float | Type::Double);
        let holds_scalars = match self.module[ty] {
            Type::Array { element, .. } | Type::Vector { element, .. } => is_scalar(element),
            _ => false,
        };
        let kind = match record.code {
            constant::NULL => return Ok(self.module.zero(ty)),
            constant::INT if is_scalar(ty) => return Ok(self.module.scalar(ty, decode_signed(record.word()?) as u64)),
            constant::FLOAT if is_scalar(ty) => return Ok(self.module.scalar(ty, record.word()?)),
            constant::UNDEF => ConstantKind::Undef,
            constant::DATA | constant::STRING if holds_scalars => ConstantKind::Data(record.words.collect()),
            constant::C_STRING if holds_scalars => ConstantKind::Data(record.words.chain([0]).collect()),
            constant::AGGREGATE => {
                let members = record.words.map(|number| self.resolve(pending, number, depth));
                ConstantKind::Aggregate(members.collect::<Fallible<_>>()?)
            }
            constant::CAST => {
                let (op, _ty) = (decode(CastOp::from_code, record.word()?, "cast")?, record.word()?);
                ConstantKind::Cast(op, self.resolve(pending, record.word()?, depth)?)
            }
            constant::GEP | constant::INBOUNDS_GEP => {
                // Pairs of type and value, after the source type if the length is odd.
                let skipped = record.words.len() % 2 + 1;
                let operands = record.words.skip(skipped).step_by(2).map(|number| self.resolve(pending, number, depth));
                let operands: Box<[Value]> = operands.collect::<Fallible<_>>()?;
                let base = operands.first().and_then(|&base| self.module.global_type(base));
                self.pointee(base.unwrap_or(TypeId::VOID))?;
                ConstantKind::Gep { inbounds: record.code == constant::INBOUNDS_GEP, operands }
            }
            code => return Err(format!("constant record {code} is not supported for its type")),
        };
        let mut extent = Extent::LEAF;
        if let ConstantKind::Data(elements) = &kind {
            extent.size += elements.len() as u64;
        }
        for operand in kind.operands() {
            let known = if let Value::Const(id) = operand { self.constant_extents.get(id.index()) } else { None };
            extent.include(known.copied().unwrap_or(Extent::LEAF));
        }
        let value = self.module.constant(ty, kind);
        if let Value::Const(id) = value {
            self.constant_extents.resize(self.module.constants().len(), Extent::LEAF);
            self.constant_extents[id.index()] = extent.within(MAX_CONSTANT_SIZE, "a constant")?;
        }
        Ok(value)
    }
}
