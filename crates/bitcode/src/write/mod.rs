//! A module to bitcode. All constants are written once, at module level.

mod body;
mod numbering;
mod stream;

use numbering::{Numbering, UNUSED};
use stream::Stream;

use crate::codes::{self, attribute_form, block, encode_alignment, encode_signed, sign_extend};
use crate::model::*;

/// What to write, so that one module gives a container's `DXIL`, `ILDB` and `STAT` parts.
#[derive(Clone, Copy, Debug)]
pub struct Keep {
    /// Without them, each function becomes a declaration.
    pub bodies: bool,
    /// Of arguments, instructions and blocks.
    pub local_names: bool,
    /// Locations, the `llvm.dbg.*` functions and calls to them, and the named metadata that goes with them.
    pub debug_info: bool,
}

impl Keep {
    pub const ALL: Keep = Keep { bodies: true, local_names: true, debug_info: true };

    fn function(self, function: &Function) -> bool {
        self.debug_info || !function.name.starts_with("llvm.dbg.")
    }

    fn body(self, function: &Function) -> Option<&Body> {
        function.body.as_ref().filter(|_| self.bodies)
    }

    fn named_metadata(self, named: &NamedMetadata) -> bool {
        self.debug_info || !["llvm.dbg.", "llvm.module.flags", "dx.source."].iter().any(|p| named.name.starts_with(p))
    }
}

/// The length of the result is a multiple of four.
pub fn write(module: &Module, keep: Keep) -> Vec<u8> {
    let operands: usize = module.functions.iter().filter_map(|f| keep.body(f)).map(|b| b.all_operands().len()).sum();
    let out = Stream::with_capacity(2048 + 4 * operands + 8 * module.metadata_count());
    let mut writer = Writer { module, keep, numbers: Numbering::new(module, keep), out, words: Vec::with_capacity(64) };
    writer.module();
    writer.out.finish()
}

struct Writer<'a> {
    module: &'a Module,
    keep: Keep,
    numbers: Numbering,
    out: Stream,
    /// The record being built.
    words: Vec<u64>,
}

impl<'a> Writer<'a> {
    fn flush(&mut self, code: u32) {
        self.out.record(code, &self.words);
        self.words.clear();
    }

    fn kept_functions(&self) -> impl Iterator<Item = (FuncId, &'a Function)> + use<'a> {
        let keep = self.keep;
        (0..).map(FuncId).zip(&self.module.functions).filter(move |(_, function)| keep.function(function))
    }

    fn module(&mut self) {
        self.out.enter(block::MODULE);
        self.out.record(codes::module::VERSION, &[1]);
        self.attributes();
        self.types();
        self.out.allow_text(0);
        self.out.text(codes::module::TRIPLE, &[], &self.module.triple);
        self.out.text(codes::module::DATA_LAYOUT, &[], &self.module.data_layout);
        self.globals();
        self.constants();
        self.metadata();
        self.metadata_kinds();
        self.names();
        for (_, function) in self.kept_functions() {
            if let Some(body) = self.keep.body(function) {
                body::write(self, function, body);
            }
        }
        self.out.exit();
    }

    fn attributes(&mut self) {
        let lists = || self.module.attribute_lists.iter().skip(1);
        if lists().next().is_none() {
            return;
        }
        self.out.enter(block::ATTRIBUTE_GROUPS);
        for (id, group) in (1..).zip(lists().flatten()) {
            let slot = match group.slot {
                AttributeSlot::Function => codes::FUNCTION_SLOT,
                AttributeSlot::Result => 0,
                AttributeSlot::Param(index) => u64::from(index) + 1,
            };
            let mut words = vec![id, slot];
            for attribute in &group.attributes {
                match attribute {
                    Attribute::Flag(kind) => words.extend([attribute_form::FLAG.into(), *kind as u64]),
                    Attribute::Int(kind, value) => words.extend([attribute_form::INT.into(), *kind as u64, *value]),
                    Attribute::String(key, value) => {
                        let form = if value.is_empty() { attribute_form::KEY } else { attribute_form::KEY_VALUE };
                        words.push(form.into());
                        for text in std::iter::once(key).chain(Some(value).filter(|value| !value.is_empty())) {
                            words.extend(text.bytes().chain([0]).map(u64::from));
                        }
                    }
                }
            }
            self.out.record(codes::attribute::GROUP, &words);
        }
        self.out.exit();

        self.out.enter(block::ATTRIBUTE_LISTS);
        let mut group_ids = 1..;
        for list in lists() {
            self.out.record(codes::attribute::LIST, &Vec::from_iter(group_ids.by_ref().take(list.len())));
        }
        self.out.exit();
    }

    fn types(&mut self) {
        use codes::ty;
        self.out.enter(block::TYPES);
        self.out.allow_text(0);
        self.out.record(ty::COUNT, &[self.numbers.type_count.into()]);
        for (id, definition) in self.module.types() {
            if self.numbers.types[id.index()] == UNUSED {
                continue;
            }
            if let Type::Struct { name: Some(name), .. } | Type::Opaque(name) = definition {
                self.out.text(ty::NAME, &[], name.as_bytes());
            }
            let (code, before_parts, after_parts) = match *definition {
                Type::Void => (ty::VOID, None, None),
                Type::Label => (ty::LABEL, None, None),
                Type::Metadata => (ty::METADATA, None, None),
                Type::Half => (ty::HALF, None, None),
                Type::Float => (ty::FLOAT, None, None),
                Type::Double => (ty::DOUBLE, None, None),
                Type::Int(bits) => (ty::INT, Some(bits.into()), None),
                Type::Pointer { space, .. } => (ty::POINTER, None, Some(u64::from(space))),
                Type::Array { len, .. } => (ty::ARRAY, Some(len), None),
                Type::Vector { len, .. } => (ty::VECTOR, Some(len.into()), None),
                Type::Struct { name: None, packed, .. } => (ty::LITERAL_STRUCT, Some(packed.into()), None),
                Type::Struct { packed, .. } => (ty::NAMED_STRUCT, Some(packed.into()), None),
                Type::Opaque(_) => (ty::OPAQUE, Some(0), None),
                Type::Function { .. } => (ty::FUNCTION, Some(0), None),
            };
            self.words.extend(before_parts);
            definition.for_each_part(|part| self.words.push(self.numbers.ty(part)));
            self.words.extend(after_parts);
            self.flush(code);
        }
        self.out.exit();
    }

    fn globals(&mut self) {
        for global in &self.module.globals {
            let (content, space) = self.module.pointee(global.ty).expect("a global is a pointer");
            self.words.extend([
                self.numbers.ty(content),
                u64::from(space) << 2 | codes::EXPLICIT_GLOBAL_TYPE | u64::from(global.constant),
                global.initializer.map_or(0, |value| self.numbers.value(value) + 1).into(),
                global.linkage as u64,
                encode_alignment(global.align),
                0,
            ]);
            if global.unnamed_addr {
                self.words.extend([0, 0, 1, 0, 0, 0]);
            }
            self.flush(codes::module::GLOBAL);
        }
        for (_, function) in self.kept_functions() {
            let is_declaration = self.keep.body(function).is_none();
            let linkage = if is_declaration { Linkage::External } else { function.linkage };
            let attributes = function.attributes.0.into();
            self.words.extend([self.numbers.ty(function.ty), 0, is_declaration.into(), linkage as u64, attributes]);
            self.words.resize(15, 0);
            self.flush(codes::module::FUNCTION);
        }
    }

    fn push_typed(&mut self, value: Value) {
        let ty = self.module.global_type(value).expect("a constant's operand is not local");
        self.words.extend([self.numbers.ty(ty), self.numbers.value(value).into()]);
    }

    fn constants(&mut self) {
        use codes::constant;
        self.out.enter(block::CONSTANTS);
        let mut current_ty = None;
        for (id, &Constant { ty, ref kind }) in self.module.constants() {
            if self.numbers.constants[id.index()] == UNUSED {
                continue;
            }
            if current_ty.replace(ty) != Some(ty) {
                self.out.record(constant::SET_TYPE, &[self.numbers.ty(ty)]);
            }
            let code = match (kind, &self.module[ty]) {
                (ConstantKind::Undef, _) => constant::UNDEF,
                (ConstantKind::Zero | ConstantKind::Scalar(0), _) => constant::NULL,
                (&ConstantKind::Scalar(bits), &Type::Int(width)) => {
                    self.words.push(encode_signed(sign_extend(bits, width)));
                    constant::INT
                }
                (&ConstantKind::Scalar(bits), _) => {
                    self.words.push(bits);
                    constant::FLOAT
                }
                (ConstantKind::Aggregate(members), _) => {
                    self.words.extend(members.iter().map(|&member| u64::from(self.numbers.value(member))));
                    constant::AGGREGATE
                }
                (ConstantKind::Data(elements), _) => {
                    self.words.extend(elements);
                    constant::DATA
                }
                (&ConstantKind::Cast(op, value), _) => {
                    self.words.push(op as u64);
                    self.push_typed(value);
                    constant::CAST
                }
                (ConstantKind::Gep { inbounds, operands }, _) => {
                    let base = self.module.global_type(operands[0]).and_then(|ty| self.module.pointee(ty));
                    self.words.push(self.numbers.ty(base.expect("a GEP's base is a pointer").0));
                    operands.iter().for_each(|&operand| self.push_typed(operand));
                    if *inbounds { constant::INBOUNDS_GEP } else { constant::GEP }
                }
            };
            self.flush(code);
        }
        self.out.exit();
    }

    fn metadata(&mut self) {
        use codes::metadata;
        let module = self.module;
        self.out.enter(block::METADATA);
        self.out.allow_text(0);
        for id in (0..module.metadata_count() as u32).map(MdId) {
            match &module[id] {
                _ if self.numbers.metadata[id.index()] == UNUSED => {}
                Metadata::String(bytes) => self.out.text(metadata::STRING, &[], bytes),
                &Metadata::Value(value) => {
                    self.push_typed(value);
                    self.flush(metadata::VALUE);
                }
                Metadata::Node { distinct, operands } => {
                    self.words.extend(operands.iter().map(|&operand| self.numbers.md_or_null(operand)));
                    self.flush(if *distinct { metadata::DISTINCT_NODE } else { metadata::NODE });
                }
                &Metadata::Debug { distinct, kind, ref fields } => {
                    self.words.push(distinct.into());
                    for (index, &word) in fields.iter().enumerate() {
                        let reference = || self.numbers.md_or_null(MdId::from_word(word));
                        self.words.push(match kind.fields().get(index).map(|field| field.ty) {
                            Some(FieldType::Reference | FieldType::Text) => reference(),
                            Some(FieldType::Required) => reference() - 1,
                            Some(FieldType::Rotated) => word << 1 ^ (word as i64 >> 63) as u64,
                            _ => word,
                        });
                    }
                    self.flush(kind as u32);
                }
            }
        }
        for named in &module.named_metadata {
            if self.keep.named_metadata(named) {
                self.out.text(metadata::NAME, &[], &named.name);
                self.words.extend(named.operands.iter().map(|&operand| self.numbers.md(operand)));
                self.flush(metadata::NAMED);
            }
        }
        self.out.exit();
    }

    fn metadata_kinds(&mut self) {
        self.out.enter(block::METADATA);
        self.out.allow_text(1);
        for (id, name) in (0..).zip(self.module.md_kinds()) {
            self.out.text(codes::metadata::KIND, &[id], name);
        }
        self.out.exit();
    }

    fn names(&mut self) {
        self.out.enter(block::NAMES);
        self.out.allow_text(1);
        let globals =
            (0..).map(|index| Value::Global(GlobalId(index))).zip(self.module.globals.iter().map(|g| &g.name));
        let functions = self.kept_functions().map(|(id, function)| (Value::Function(id), &function.name));
        for (value, name) in globals.chain(functions).filter(|(_, name)| !name.is_empty()) {
            self.out.text(codes::name::VALUE, &[self.numbers.value(value).into()], name);
        }
        self.out.exit();
    }
}
