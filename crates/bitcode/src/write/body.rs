//! A function's block.

use rustc_hash::FxHashMap;

use super::Writer;
use super::numbering::UNUSED;
use crate::codes::{self, CROSS_THREAD, block, encode_alignment, encode_signed, inst as code};
use crate::model::*;

pub fn write(writer: &mut Writer, function: &Function, body: &Body) {
    let params = writer.module.signature(function.ty).expect("a function type").1;
    let first = writer.numbers.value_count + params.len() as u32;
    let mut next = first;
    let number_result = |inst| {
        let has_result = body[inst].ty != TypeId::VOID;
        if !has_result {
            return UNUSED;
        }
        next += 1;
        next - 1
    };
    let results = body.insts().map(number_result).collect();
    let mut blocks = vec![UNUSED; body.block_count()];
    for (position, block) in (0..).zip(body.layout()) {
        blocks[block.index()] = position;
    }
    let local_metadata = FxHashMap::default();
    BodyWriter { writer, function, body, results, blocks, local_metadata, next: first }.body();
}

struct BodyWriter<'a, 'w> {
    writer: &'a mut Writer<'w>,
    function: &'a Function,
    body: &'a Body,
    /// The value number of each instruction.
    results: Vec<u32>,
    blocks: Vec<u32>,
    local_metadata: FxHashMap<MdId, u32>,
    /// The value number of the next result.
    next: u32,
}

impl BodyWriter<'_, '_> {
    fn body(&mut self) {
        let (body, keep) = (self.body, self.writer.keep);
        self.writer.out.enter(block::FUNCTION);
        self.writer.out.record(code::BLOCK_COUNT, &[body.layout().len() as u64]);
        if keep.debug_info {
            self.local_metadata();
        }
        let mut last_location = None;
        // Attachments name instructions by position, and dropped calls shift that.
        let mut dropped = Vec::new();
        for inst in body.insts() {
            if let (Op::Call(_), &[Value::Function(callee), ..]) = (body[inst].op, body.operands(inst))
                && self.writer.numbers.functions[callee.index()] == UNUSED
            {
                dropped.push(inst);
                continue;
            }
            let code = self.inst(inst);
            self.writer.flush(code);
            self.next += u32::from(body[inst].ty != TypeId::VOID);
            if keep.debug_info
                && let Some(location) = body.location(inst)
            {
                self.location(location, last_location.replace(location));
            }
        }
        if keep.local_names && !body.names.is_empty() {
            self.names();
        }
        if !body.attachments.is_empty() {
            self.attachments(&dropped);
        }
        self.writer.out.exit();
    }

    fn local_metadata(&mut self) {
        for &operand in self.body.all_operands() {
            if let Value::Metadata(id) = operand
                && let Metadata::Value(value) = self.writer.module[id]
                && value.is_local()
                && !self.local_metadata.contains_key(&id)
            {
                if self.local_metadata.is_empty() {
                    self.writer.out.enter(block::METADATA);
                }
                self.local_metadata.insert(id, self.writer.numbers.metadata_count + self.local_metadata.len() as u32);
                self.ty(self.type_of(value));
                self.absolute(value);
                self.writer.flush(codes::metadata::VALUE);
            }
        }
        if !self.local_metadata.is_empty() {
            self.writer.out.exit();
        }
    }

    fn location(&mut self, location: DebugLoc, last: Option<DebugLoc>) {
        if last == Some(location) {
            return self.writer.out.record(code::SAME_LOCATION, &[]);
        }
        let [scope, inlined_at] =
            [Some(location.scope), location.inlined_at].map(|id| self.writer.numbers.md_or_null(id));
        self.writer.out.record(code::LOCATION, &[location.line.into(), location.column.into(), scope, inlined_at]);
    }

    fn names(&mut self) {
        self.writer.out.enter(block::NAMES);
        self.writer.out.allow_text(1);
        for &(value, ref name) in &self.body.names {
            let code = if matches!(value, Value::Block(_)) { codes::name::BLOCK } else { codes::name::VALUE };
            let number = self.number(value);
            if number != UNUSED && !name.is_empty() {
                self.writer.out.text(code, &[number.into()], name.as_bytes());
            }
        }
        self.writer.out.exit();
    }

    fn attachments(&mut self, dropped: &[InstId]) {
        let mut attachments = self.body.attachments.clone();
        attachments.sort_by_key(|attachment| attachment.inst);
        self.writer.out.enter(block::ATTACHMENTS);
        for on_one in attachments.chunk_by(|a, b| a.inst == b.inst) {
            let Err(dropped_before) = dropped.binary_search(&on_one[0].inst) else { continue };
            self.words([(on_one[0].inst.index() - dropped_before) as u64]);
            for attachment in on_one {
                self.words([attachment.kind.0.into(), self.writer.numbers.md(attachment.node)]);
            }
            self.writer.flush(codes::metadata::ATTACHMENT);
        }
        self.writer.out.exit();
    }

    /// Builds the instruction's record, and returns its code.
    fn inst(&mut self, inst: InstId) -> u32 {
        let (module, operands) = (self.writer.module, self.body.operands(inst));
        let Inst { op, ty, .. } = self.body[inst];
        let pointee = |pointer| module.pointee(pointer).expect("a pointer").0;
        match (op, operands) {
            (Op::Binary(op, flags), &[left, right]) => {
                self.arithmetic(left, right, op as u64 & !BinaryOp::FLOAT_BIT, flags);
                code::BINARY
            }
            (Op::Compare(predicate, flags), &[left, right]) => {
                self.arithmetic(left, right, predicate as u64, flags);
                code::COMPARE
            }
            (Op::Cast(op), &[value]) => {
                self.typed(value).ty(ty).words([op as u64]);
                code::CAST
            }
            (Op::Select, &[condition, if_true, if_false]) => {
                self.typed(if_true).relative(if_false).typed(condition);
                code::SELECT
            }
            (Op::ExtractElement, &[vector, index]) => {
                self.typed(vector).typed(index);
                code::EXTRACT_ELEMENT
            }
            (Op::InsertElement, &[vector, element, index]) => {
                self.typed(vector).relative(element).typed(index);
                code::INSERT_ELEMENT
            }
            (Op::ShuffleVector, &[first, second, mask]) => {
                self.typed(first).relative(second).relative(mask);
                code::SHUFFLE_VECTOR
            }
            (Op::ExtractValue, [aggregate, path @ ..]) => {
                self.typed(*aggregate).path(path);
                code::EXTRACT_VALUE
            }
            (Op::InsertValue, [aggregate, member, path @ ..]) => {
                self.typed(*aggregate).typed(*member).path(path);
                code::INSERT_VALUE
            }
            (Op::Phi, _) => {
                self.ty(ty);
                for &[value, block] in operands.as_chunks().0 {
                    let distance = i64::from(self.next) - i64::from(self.number(value));
                    self.words([encode_signed(distance)]).absolute(block);
                }
                code::PHI
            }
            (Op::Call(attributes), &[Value::Function(callee), ..]) => {
                debug_assert!(self.call_fits(callee, ty, &operands[1..]), "ill-typed call to {}", module[callee].name);
                self.words([attributes.0.into(), codes::EXPLICIT_CALL_TYPE]).ty(module[callee].ty);
                for &operand in operands {
                    self.relative(operand);
                }
                code::CALL
            }
            (Op::Alloca { align }, &[count]) => {
                self.ty(pointee(ty));
                self.ty(self.type_of(count));
                self.absolute(count).words([encode_alignment(align) | codes::EXPLICIT_ALLOCA_TYPE]);
                code::ALLOCA
            }
            (Op::Gep { inbounds }, &[base, ..]) => {
                let source = pointee(self.type_of(base));
                self.words([inbounds.into()]).ty(source);
                for &operand in operands {
                    self.typed(operand);
                }
                code::GEP
            }
            (Op::Load { align, volatile }, &[pointer]) => {
                self.typed(pointer).ty(ty).words([encode_alignment(align), volatile.into()]);
                code::LOAD
            }
            (Op::Store { align, volatile }, &[pointer, value]) => {
                self.typed(pointer).typed(value).words([encode_alignment(align), volatile.into()]);
                code::STORE
            }
            (Op::AtomicRmw(op, ordering), &[pointer, value]) => {
                self.typed(pointer).relative(value).words([op as u64, 0, ordering as u64, CROSS_THREAD]);
                code::ATOMIC_RMW
            }
            (Op::CmpXchg(ordering), &[pointer, expected, replacement]) => {
                self.typed(pointer).typed(expected).relative(replacement);
                self.words([0, ordering as u64, CROSS_THREAD, ordering.on_failure() as u64, 0]);
                code::CMPXCHG
            }
            (Op::Fence(ordering), []) => {
                self.words([ordering as u64, CROSS_THREAD]);
                code::FENCE
            }
            (Op::Ret, []) => code::RET,
            (Op::Ret, &[value]) => {
                self.typed(value);
                code::RET
            }
            (Op::Br, &[target]) => {
                self.absolute(target);
                code::BR
            }
            (Op::Br, &[condition, if_true, if_false]) => {
                self.absolute(if_true).absolute(if_false).relative(condition);
                code::BR
            }
            (Op::Switch, [selector, targets @ ..]) => {
                self.ty(self.type_of(*selector)).relative(*selector);
                for &operand in targets {
                    self.absolute(operand);
                }
                code::SWITCH
            }
            (Op::Unreachable, []) => code::UNREACHABLE,
            _ => unreachable!("{op:?} does not take {operands:?}"),
        }
    }

    fn call_fits(&self, callee: FuncId, result: TypeId, arguments: &[Value]) -> bool {
        let arguments: Vec<_> = arguments.iter().map(|&argument| self.type_of(argument)).collect();
        self.writer.module.signature(self.writer.module[callee].ty) == Some((result, &arguments))
    }

    fn arithmetic(&mut self, left: Value, right: Value, op: u64, flags: Flags) {
        self.typed(left).relative(right).words([op]);
        if flags != Flags::NONE {
            self.words([flags.0.into()]);
        }
    }

    fn path(&mut self, indices: &[Value]) {
        let module = self.writer.module;
        self.writer.words.extend(indices.iter().map(|&index| module.as_scalar(index).expect("a constant index")));
    }

    fn type_of(&self, value: Value) -> TypeId {
        self.writer.module.type_of(value, self.function.ty, self.body)
    }

    #[inline]
    fn number(&self, value: Value) -> u32 {
        let numbers = &self.writer.numbers;
        match value {
            Value::Inst(inst) => self.results[inst.index()],
            Value::Block(block) => self.blocks[block.index()],
            Value::Arg(index) => numbers.value_count + index,
            Value::Metadata(id) => self.local_metadata.get(&id).copied().unwrap_or(numbers.metadata[id.index()]),
            global => numbers.value(global),
        }
    }

    #[inline]
    fn words<const N: usize>(&mut self, words: [u64; N]) -> &mut Self {
        self.writer.words.extend(words);
        self
    }

    fn ty(&mut self, ty: TypeId) -> &mut Self {
        self.words([self.writer.numbers.ty(ty)])
    }

    fn absolute(&mut self, value: Value) -> &mut Self {
        self.words([self.number(value).into()])
    }

    #[inline]
    fn relative(&mut self, value: Value) -> &mut Self {
        self.words([self.next.wrapping_sub(self.number(value)).into()])
    }

    /// A reader cannot know the type of a value that comes later, so the type follows it.
    #[inline]
    fn typed(&mut self, value: Value) -> &mut Self {
        self.relative(value);
        if self.number(value) >= self.next { self.ty(self.type_of(value)) } else { self }
    }
}
