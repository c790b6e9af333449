//! A function's block.

use super::{Entry, Fallible, Reader, Record, decode, lookup};
use crate::codes::{self, block, decode_alignment, decode_signed, inst as code};
use crate::model::*;

pub fn read(reader: &mut Reader) -> Fallible<()> {
    let id = reader.undefined.pop_front().ok_or("there are more bodies than functions")?;
    let function_ty = reader.module[id].ty;
    let module_values = reader.values.len();
    let params = reader.module.signature(function_ty).map_or(0, |(_, params)| params.len());
    reader.values.extend((0..params as u32).map(Value::Arg));
    let mut this = BodyReader {
        reader,
        function_ty,
        body: Body::default(),
        in_block: false,
        operands: Vec::new(),
        forward: Vec::new(),
        local_metadata: Vec::new(),
    };
    this.entries()?;
    this.resolve_forward_references()?;
    reader.module[id].body = Some(this.body);
    reader.values.truncate(module_values);
    Ok(())
}

/// An operand that is filled in at the end of the body.
struct Forward {
    /// An index into all the body's operands.
    operand: usize,
    number: u32,
    /// Whether the value is to be wrapped in metadata.
    wrapped: bool,
}

struct BodyReader<'a, 'b> {
    reader: &'a mut Reader<'b>,
    function_ty: TypeId,
    body: Body,
    in_block: bool,
    /// Of the instruction being read.
    operands: Vec<Value>,
    forward: Vec<Forward>,
    /// The value number in each piece of function-local metadata.
    local_metadata: Vec<u64>,
}

impl BodyReader<'_, '_> {
    fn entries(&mut self) -> Fallible<()> {
        self.reader.stream.enter(block::FUNCTION)?;
        let mut last_location = None;
        while let Some(entry) = self.reader.stream.next()? {
            match entry {
                Entry::Block(block::CONSTANTS) => self.reader.constants()?,
                Entry::Block(block::METADATA) => self.records(block::METADATA, Self::local_metadata)?,
                Entry::Block(block::NAMES) => self.records(block::NAMES, Self::name)?,
                Entry::Block(block::ATTACHMENTS) => self.records(block::ATTACHMENTS, Self::attachments)?,
                Entry::Block(_) => self.reader.stream.skip()?,
                Entry::Record(mut record) => match record.code {
                    code::BLOCK_COUNT => self.declare_blocks(record.word()?)?,
                    code::LOCATION | code::SAME_LOCATION => {
                        if record.code == code::LOCATION {
                            last_location = self.location(record)?;
                        }
                        last_location.into_iter().for_each(|location| self.body.locate_last(location));
                    }
                    _ => self.push(record)?,
                },
            }
        }
        let (begun, declared) = (self.body.layout().len(), self.body.block_count());
        if self.in_block || begun < declared.max(1) { Err("a function ends too early".into()) } else { Ok(()) }
    }

    fn records(&mut self, block: u32, read: fn(&mut Self, Record) -> Fallible<()>) -> Fallible<()> {
        self.reader.stream.enter(block)?;
        while let Some(record) = self.reader.stream.next_record()? {
            read(self, record)?;
        }
        Ok(())
    }

    fn declare_blocks(&mut self, count: u64) -> Fallible<()> {
        if self.body.block_count() > 0 || count > self.reader.stream.bits_left() as u64 / 2 {
            return Err("a function has a bad count of blocks".into());
        }
        for _ in 0..count {
            self.body.new_block();
        }
        Ok(())
    }

    fn location(&self, mut record: Record) -> Fallible<Option<DebugLoc>> {
        let (line, column) = (record.word()? as u32, record.word()? as u32);
        let mut node = || record.word()?.checked_sub(1).map(|number| self.reader.md(number)).transpose();
        let (scope, inlined_at) = (node()?, node()?);
        Ok(scope.map(|scope| DebugLoc { line, column, scope, inlined_at }))
    }

    fn local_metadata(&mut self, mut record: Record) -> Fallible<()> {
        if record.code != codes::metadata::VALUE {
            return Err("a function defines a metadata node".into());
        }
        self.reader.ty(&mut record)?;
        self.local_metadata.push(record.word()?);
        Ok(())
    }

    fn name(&mut self, mut record: Record) -> Fallible<()> {
        let value = match record.code {
            codes::name::BLOCK => self.block(&mut record)?,
            _ => lookup(&self.reader.values, record.word()?, "value")?,
        };
        self.body.set_name(value, &record.text());
        Ok(())
    }

    fn attachments(&mut self, mut record: Record) -> Fallible<()> {
        // An even length means attachments to the function itself, which DXIL does not use.
        if record.words.len().is_multiple_of(2) {
            return Ok(());
        }
        let inst = InstId(record.word()? as u32);
        if inst.index() >= self.body.insts().len() {
            return Err("an attachment has no instruction".into());
        }
        while let Some(kind) = record.words.next() {
            let kind = *self.reader.md_kinds.get(&kind).ok_or("an attachment's kind is not defined")?;
            self.body.attach(inst, kind, self.reader.md(record.word()?)?);
        }
        Ok(())
    }

    fn resolve_forward_references(&mut self) -> Fallible<()> {
        for &Forward { operand, number, wrapped } in &self.forward {
            let value = lookup(&self.reader.values, number.into(), "value")?;
            self.body.all_operands_mut()[operand] =
                if wrapped { Value::Metadata(self.reader.module.md_value(value)) } else { value };
        }
        Ok(())
    }

    fn push(&mut self, mut record: Record) -> Fallible<()> {
        if !self.in_block {
            let next = self.body.layout().len();
            if next == self.body.block_count() {
                return Err("an instruction follows the last block".into());
            }
            self.body.begin_block(BlockId(next as u32));
        }
        self.operands.clear();
        let (op, ty) = self.inst(&mut record)?;
        let inst = self.body.push(op, ty, &self.operands);
        if ty != TypeId::VOID {
            self.reader.values.push(inst.into());
        }
        self.in_block = !op.is_terminator();
        Ok(())
    }

    /// Reads the operands, and returns the operation and its type.
    fn inst(&mut self, record: &mut Record) -> Fallible<(Op, TypeId)> {
        let ordering = |record: &mut Record| decode(Ordering::from_code, record.word()?, "ordering");
        Ok(match record.code {
            code::BINARY => {
                let ty = self.typed_pair(record)?;
                let float_bit = if self.reader.module.is_float(ty) { BinaryOp::FLOAT_BIT } else { 0 };
                let op = decode(BinaryOp::from_code, record.word()? | float_bit, "binary operation")?;
                (Op::Binary(op, Flags(record.optional() as u8)), ty)
            }
            code::COMPARE => {
                let ty = self.typed_pair(record)?;
                let predicate = decode(Predicate::from_code, record.word()?, "predicate")?;
                (Op::Compare(predicate, Flags(record.optional() as u8)), self.shaped_like(ty, TypeId::I1))
            }
            code::CAST => {
                self.typed(record)?;
                let ty = self.reader.ty(record)?;
                (Op::Cast(decode(CastOp::from_code, record.word()?, "cast")?), ty)
            }
            code::SELECT => {
                // The condition is stored last, after two values of which only the first may bring its type.
                let if_true = self.number(record.word()?);
                let ty = self.type_of_number(if_true, record)?;
                let if_false = self.number(record.word()?);
                self.typed(record)?;
                self.push_number(if_true, false);
                self.push_number(if_false, false);
                (Op::Select, ty)
            }
            code::EXTRACT_ELEMENT => {
                let vector = self.typed(record)?;
                self.typed(record)?;
                (Op::ExtractElement, self.reader.module.scalar_type(vector))
            }
            code::INSERT_ELEMENT => {
                let vector = self.typed_pair(record)?;
                self.typed(record)?;
                (Op::InsertElement, vector)
            }
            code::SHUFFLE_VECTOR => {
                let vector = self.typed_pair(record)?;
                let mask = self.typed(record)?;
                (Op::ShuffleVector, self.shaped_like(mask, self.reader.module.scalar_type(vector)))
            }
            code::EXTRACT_VALUE => {
                let aggregate = self.typed(record)?;
                (Op::ExtractValue, self.path(aggregate, record)?)
            }
            code::INSERT_VALUE => {
                let aggregate = self.typed(record)?;
                self.typed(record)?;
                self.path(aggregate, record)?;
                (Op::InsertValue, aggregate)
            }
            code::PHI => {
                let ty = self.reader.ty(record)?;
                while let Some(distance) = record.words.next() {
                    self.push_number(self.number(decode_signed(distance) as u64), false);
                    self.push_block(record)?;
                }
                (Op::Phi, ty)
            }
            code::CALL => self.call(record)?,
            code::ALLOCA => {
                let (ty, _count_ty) = (self.reader.ty(record)?, record.word()?);
                self.push_number(record.word()? as u32, false);
                let bits = record.word()?;
                let is_explicit = bits & codes::EXPLICIT_ALLOCA_TYPE != 0;
                let pointer = if is_explicit { self.reader.module.pointer_type(ty, 0) } else { ty };
                (Op::Alloca { align: decode_alignment(bits) }, pointer)
            }
            code::GEP => {
                let (inbounds, _source_ty) = (record.word()? != 0, record.word()?);
                let base = self.typed(record)?;
                while !record.is_empty() {
                    self.typed(record)?;
                }
                let ty = self.reader.module.gep_type(base, &self.operands[1..]);
                (Op::Gep { inbounds }, ty.ok_or("a GEP's indices do not fit its base")?)
            }
            code::LOAD => {
                let pointer = self.typed(record)?;
                let ty = if record.words.len() > 2 { self.reader.ty(record)? } else { self.reader.pointee(pointer)?.0 };
                (Op::Load { align: decode_alignment(record.word()?), volatile: record.word()? != 0 }, ty)
            }
            code::STORE => {
                self.typed(record)?;
                self.typed(record)?;
                (Op::Store { align: decode_alignment(record.word()?), volatile: record.word()? != 0 }, TypeId::VOID)
            }
            code::ATOMIC_RMW => {
                let pointer = self.typed_pair(record)?;
                let (op, _volatile) = (decode(RmwOp::from_code, record.word()?, "atomic operation")?, record.word()?);
                (Op::AtomicRmw(op, ordering(record)?), self.reader.pointee(pointer)?.0)
            }
            code::CMPXCHG => {
                self.typed(record)?;
                let (ty, _volatile) = (self.typed_pair(record)?, record.word()?);
                (Op::CmpXchg(ordering(record)?), self.reader.module.literal_struct(&[ty, TypeId::I1]))
            }
            code::FENCE => (Op::Fence(ordering(record)?), TypeId::VOID),
            _ => (self.terminator(record)?, TypeId::VOID),
        })
    }

    fn terminator(&mut self, record: &mut Record) -> Fallible<Op> {
        Ok(match record.code {
            code::RET => {
                if !record.is_empty() {
                    self.typed(record)?;
                }
                Op::Ret
            }
            code::BR => {
                if let &[_, _, condition] = record.words.as_slice() {
                    self.push_number(self.number(condition), false);
                    self.push_block(record)?;
                }
                self.push_block(record)?;
                Op::Br
            }
            code::SWITCH => {
                self.reader.ty(record)?;
                self.push_number(self.number(record.word()?), false);
                self.push_block(record)?;
                while let Some(case) = record.words.next() {
                    self.push_number(case as u32, false);
                    self.push_block(record)?;
                }
                Op::Switch
            }
            code::UNREACHABLE => Op::Unreachable,
            code => return Err(format!("instruction record {code} is not supported")),
        })
    }

    fn call(&mut self, record: &mut Record) -> Fallible<(Op, TypeId)> {
        let attributes = lookup(&self.reader.attribute_lists, record.word()?, "attribute list")?;
        if record.word()? & codes::EXPLICIT_CALL_TYPE != 0 {
            self.reader.ty(record)?;
        }
        self.typed(record)?;
        let Value::Function(callee) = self.operands[0] else { return Err("indirect calls are not supported".into()) };
        let module = &self.reader.module;
        let (result, params) = module.signature(module[callee].ty).expect("checked with the function's record");
        for param in Vec::from(params) {
            let number = self.number(record.word()?);
            match u64::from(number).checked_sub(self.reader.metadata_count as u64) {
                _ if param != TypeId::METADATA => self.push_number(number, false),
                Some(local) => self.push_number(lookup(&self.local_metadata, local, "local metadata")? as u32, true),
                None => self.operands.push(Value::Metadata(MdId(number))),
            }
        }
        Ok((Op::Call(attributes), result))
    }

    /// Reads the indices of an `extractvalue` or `insertvalue`, and returns the type that they reach.
    fn path(&mut self, mut ty: TypeId, record: &mut Record) -> Fallible<TypeId> {
        for index in &mut record.words {
            ty = self.reader.module.member_type(ty, index).ok_or("an index does not fit its aggregate")?;
            self.operands.push(self.reader.module.i32(index as u32));
        }
        Ok(ty)
    }

    fn shaped_like(&mut self, shape: TypeId, element: TypeId) -> TypeId {
        match self.reader.module[shape] {
            Type::Vector { len, .. } => self.reader.module.vector_type(element, len),
            _ => element,
        }
    }

    fn block(&self, record: &mut Record) -> Fallible<Value> {
        match record.word()? {
            number if number < self.body.block_count() as u64 => Ok(BlockId(number as u32).into()),
            number => Err(format!("block {number} is not defined")),
        }
    }

    fn push_block(&mut self, record: &mut Record) -> Fallible<()> {
        self.operands.push(self.block(record)?);
        Ok(())
    }

    fn number(&self, distance: u64) -> u32 {
        (self.reader.values.len() as u32).wrapping_sub(distance as u32)
    }

    fn push_number(&mut self, number: u32, wrapped: bool) {
        let known = self.reader.values.get(number as usize).filter(|_| !wrapped);
        if known.is_none() {
            self.forward.push(Forward {
                operand: self.body.all_operands().len() + self.operands.len(),
                number,
                wrapped,
            });
        }
        self.operands.push(known.copied().unwrap_or(Value::Arg(u32::MAX)));
    }

    /// The record holds the type only of a value that comes later.
    fn type_of_number(&self, number: u32, record: &mut Record) -> Fallible<TypeId> {
        match self.reader.values.get(number as usize) {
            Some(&value) => Ok(self.reader.module.type_of(value, self.function_ty, &self.body)),
            None => self.reader.ty(record),
        }
    }

    fn typed(&mut self, record: &mut Record) -> Fallible<TypeId> {
        let number = self.number(record.word()?);
        self.push_number(number, false);
        self.type_of_number(number, record)
    }

    /// Two operands, of which only the first may bring its type.
    fn typed_pair(&mut self, record: &mut Record) -> Fallible<TypeId> {
        let ty = self.typed(record)?;
        self.push_number(self.number(record.word()?), false);
        Ok(ty)
    }
}
