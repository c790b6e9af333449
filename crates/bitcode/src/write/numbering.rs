//! Finds what a module uses, and gives each thing its number in the file.

use super::Keep;
use crate::model::*;

pub const UNUSED: u32 = u32::MAX;
const USED: u32 = 0;

/// Each vector maps an id in the module to a number in the file, or to [`UNUSED`].
pub struct Numbering {
    pub types: Vec<u32>,
    pub functions: Vec<u32>,
    pub constants: Vec<u32>,
    pub metadata: Vec<u32>,
    pub type_count: u32,
    /// Globals, functions and constants together.
    pub value_count: u32,
    pub metadata_count: u32,
}

impl Numbering {
    pub fn new(module: &Module, keep: Keep) -> Numbering {
        let kept = |function: &Function| if keep.function(function) { USED } else { UNUSED };
        let mut this = Numbering {
            types: vec![UNUSED; module.types().len()],
            functions: module.functions.iter().map(kept).collect(),
            constants: vec![UNUSED; module.constants().len()],
            metadata: vec![UNUSED; module.metadata_count()],
            type_count: 0,
            value_count: 0,
            metadata_count: 0,
        };
        this.mark(module, keep);
        this.type_count = number(&mut this.types, 0);
        let first_constant = number(&mut this.functions, module.globals.len() as u32);
        this.value_count = number(&mut this.constants, first_constant);
        this.metadata_count = number(&mut this.metadata, 0);
        this
    }

    fn mark(&mut self, module: &Module, keep: Keep) {
        let named = module.named_metadata.iter().filter(|named| keep.named_metadata(named));
        let mut metadata: Vec<MdId> = named.flat_map(|named| &named.operands).copied().collect();
        for global in &module.globals {
            self.types[global.ty.index()] = USED;
            global.initializer.into_iter().for_each(|value| self.mark_value(value));
        }
        for function in module.functions.iter().filter(|function| keep.function(function)) {
            self.types[function.pointer_ty.index()] = USED;
            if let Some(body) = keep.body(function) {
                self.mark_body(body, keep, &mut metadata);
            }
        }
        while let Some(id) = metadata.pop() {
            match module[id] {
                _ if self.metadata[id.index()] == USED => continue,
                Metadata::Value(value) if value.is_local() => continue,
                Metadata::Value(value) => self.mark_value(value),
                ref other => other.for_each_operand(|operand| metadata.push(operand)),
            }
            self.metadata[id.index()] = USED;
        }
        // Parts come before what they are part of, so one sweep from the end reaches them all.
        for (id, constant) in module.constants().rev() {
            if self.constants[id.index()] == USED {
                self.types[constant.ty.index()] = USED;
                constant.kind.operands().iter().for_each(|&operand| self.mark_value(operand));
            }
        }
        for (id, ty) in module.types().rev() {
            if self.types[id.index()] == USED {
                ty.for_each_part(|part| self.types[part.index()] = USED);
            }
        }
    }

    fn mark_body(&mut self, body: &Body, keep: Keep, metadata: &mut Vec<MdId>) {
        for inst in body.insts() {
            self.types[body[inst].ty.index()] = USED;
        }
        for &operand in body.all_operands() {
            match operand {
                Value::Metadata(id) if keep.debug_info => metadata.push(id),
                _ => self.mark_value(operand),
            }
        }
        metadata.extend(body.attachments.iter().map(|attachment| attachment.node));
        if keep.debug_info {
            metadata.extend(body.locations().iter().flat_map(|at| [Some(at.scope), at.inlined_at]).flatten());
        }
    }

    #[inline]
    fn mark_value(&mut self, value: Value) {
        if let Value::Const(id) = value {
            self.constants[id.index()] = USED;
        }
    }

    #[inline]
    pub fn ty(&self, ty: TypeId) -> u64 {
        self.types[ty.index()].into()
    }

    #[inline]
    pub fn value(&self, value: Value) -> u32 {
        match value {
            Value::Const(id) => self.constants[id.index()],
            Value::Global(id) => id.0,
            Value::Function(id) => self.functions[id.index()],
            _ => unreachable!("{value:?} is used outside a body"),
        }
    }

    pub fn md(&self, id: MdId) -> u64 {
        self.metadata[id.index()].into()
    }

    pub fn md_or_null(&self, id: Option<MdId>) -> u64 {
        id.map_or(0, |id| self.md(id) + 1)
    }
}

/// Numbers the used entries from `next`, and returns the number after the last.
fn number(entries: &mut [u32], mut next: u32) -> u32 {
    for entry in entries.iter_mut().filter(|entry| **entry == USED) {
        *entry = next;
        next += 1;
    }
    next
}
