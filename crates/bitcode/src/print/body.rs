//! Functions and their instructions.

use std::fmt::{self, Display, Formatter, Write};

use rustc_hash::FxHashMap;

use super::operand::{Name, list};
use super::{Printer, alignment};
use crate::dxil::OpCode;
use crate::model::*;

pub fn write(f: &mut Formatter, printer: &Printer, id: FuncId) -> fmt::Result {
    let (module, function) = (printer.module, &printer.module[id]);
    let (result, params) = module.signature(function.ty).expect("a function type");
    let body = function.body.as_ref().map(|body| BodyPrinter::new(printer, function.ty, params.len(), body));

    let attributes = module.attributes_at(function.attributes, AttributeSlot::Function);
    let flags = attributes.iter().filter(|attribute| !matches!(attribute, Attribute::String(..)));
    if flags.clone().next().is_some() {
        write!(f, "\n; Function Attrs: {}", list(flags, " ", |f, flag| flag.fmt(f)))?;
    }
    f.write_str(if body.is_some() { "\ndefine" } else { "\ndeclare" })?;
    if function.linkage != Linkage::External {
        write!(f, " {}", function.linkage.name())?;
    }
    let params = list((0..).zip(params), ", ", |f, (index, &ty)| {
        write!(f, "{}{}", printer.ty(ty), printer.slot_attributes(function.attributes, AttributeSlot::Param(index)))?;
        let name = body.as_ref().and_then(|body| body.names.get(&Value::Arg(index)));
        name.map_or(Ok(()), |name| write!(f, " %{}", Name(name)))
    });
    write!(f, "{} {} ", printer.slot_attributes(function.attributes, AttributeSlot::Result), printer.ty(result))?;
    write!(f, "{}({params}){}", printer.value(Value::Function(id)), printer.attribute_set(function.attributes))?;
    match &body {
        Some(body) => writeln!(f, " {{\n{}}}", fmt::from_fn(|f| body.blocks(f))),
        None => writeln!(f),
    }
}

struct BodyPrinter<'a> {
    printer: &'a Printer<'a>,
    function_ty: TypeId,
    body: &'a Body,
    names: FxHashMap<Value, &'a str>,
    /// Of the values without names.
    numbers: FxHashMap<Value, usize>,
    attachments: FxHashMap<InstId, Vec<Attachment>>,
}

impl<'a> BodyPrinter<'a> {
    fn new(printer: &'a Printer<'a>, function_ty: TypeId, params: usize, body: &'a Body) -> Self {
        let names: FxHashMap<Value, &str> = body.names.iter().map(|(value, name)| (*value, &**name)).collect();
        let of_block = |&block: &BlockId| {
            let results = body.block_insts(block).filter(|&inst| body[inst].ty != TypeId::VOID);
            std::iter::once(Value::Block(block)).chain(results.map(Value::Inst))
        };
        let values = (0..params as u32).map(Value::Arg).chain(body.layout().iter().flat_map(of_block));
        let numbers = values.filter(|value| !names.contains_key(value)).zip(0..).collect();
        let mut attachments = FxHashMap::<_, Vec<_>>::default();
        for &attachment in &body.attachments {
            attachments.entry(attachment.inst).or_default().push(attachment);
        }
        BodyPrinter { printer, function_ty, body, names, numbers, attachments }
    }

    fn blocks(&self, f: &mut Formatter) -> fmt::Result {
        let body = self.body;
        let mut predecessors = vec![Vec::new(); body.block_count()];
        for &block in body.layout().iter().rev() {
            body.successors(block).for_each(|successor| predecessors[successor.index()].push(block));
        }
        for (position, &block) in body.layout().iter().enumerate() {
            let label = match self.names.get(&block.into()) {
                Some(name) => format!("{}:", Name(name)),
                None => format!("; <label>:{}", self.numbers[&block.into()]),
            };
            let from = &predecessors[block.index()];
            match position {
                0 if label.starts_with(';') => {}
                0 => writeln!(f, "{label}")?,
                _ if from.is_empty() => writeln!(f, "\n{label:49} ; No predecessors!")?,
                _ => writeln!(f, "\n{label:49} ; preds = {}", list(from, ", ", |f, &b| self.value(b.into()).fmt(f)))?,
            }
            body.block_insts(block).try_for_each(|inst| self.line(f, inst))?;
        }
        Ok(())
    }

    fn line(&self, f: &mut Formatter, inst: InstId) -> fmt::Result {
        let (printer, module) = (self.printer, self.printer.module);
        f.write_str("  ")?;
        if self.body[inst].ty != TypeId::VOID {
            write!(f, "{} = ", self.value(inst.into()))?;
        }
        self.inst(f, inst)?;
        let location = self.body.location(inst);
        if let Some(location) = location {
            write!(f, ", !dbg !{}", printer.metadata.of_location(location))?;
        }
        for attachment in self.attachments.get(&inst).into_iter().flatten() {
            let kind = module.md_kinds().nth(attachment.kind.0 as usize).unwrap_or("");
            write!(f, ", !{} {}", Name(kind), printer.md(Some(attachment.node)))?;
        }
        if let Some(DebugLoc { line, column, .. }) = location {
            write!(f, " ; line:{line} col:{column}")?;
        }
        if let (Op::Call(_), &[Value::Function(callee), opcode, ..]) = (self.body[inst].op, self.body.operands(inst))
            && module[callee].name.starts_with("dx.op.")
            && let Some(opcode) = module.as_scalar(opcode).and_then(OpCode::from_code)
        {
            write!(f, "  ; {}", opcode.name())?;
        }
        f.write_char('\n')
    }

    fn inst(&self, f: &mut Formatter, inst: InstId) -> fmt::Result {
        let (printer, operands) = (self.printer, self.body.operands(inst));
        let Inst { op, ty, .. } = self.body[inst];
        let (result, all) = (printer.ty(ty), self.typed_list(operands));
        let word = |is_set: bool, word| if is_set { word } else { "" };
        let path = |indices| list(indices, "", |f, &index| write!(f, ", {}", self.value(index)));
        match (op, operands) {
            (Op::Binary(op, flags), &[left, right]) => {
                write!(f, "{}{} {}, {}", op.name(), flag_words(op, flags), self.typed(left), self.value(right))
            }
            (Op::Compare(predicate, flags), &[left, right]) => {
                let (name, flags) = if predicate.is_float() { ("fcmp", flags) } else { ("icmp", Flags::NONE) };
                let flags = flag_words(BinaryOp::FAdd, flags);
                write!(f, "{name}{flags} {} {}, {}", predicate.name(), self.typed(left), self.value(right))
            }
            (Op::Cast(op), _) => write!(f, "{} {all} to {result}", op.name()),
            (Op::Select, _) => write!(f, "select {all}"),
            (Op::ExtractElement, _) => write!(f, "extractelement {all}"),
            (Op::InsertElement, _) => write!(f, "insertelement {all}"),
            (Op::ShuffleVector, _) => write!(f, "shufflevector {all}"),
            (Op::ExtractValue, [from, indices @ ..]) => {
                write!(f, "extractvalue {}{}", self.typed(*from), path(indices))
            }
            (Op::InsertValue, [_, _, indices @ ..]) => {
                write!(f, "insertvalue {}{}", self.typed_list(&operands[..2]), path(indices))
            }
            (Op::Phi, _) => {
                let incoming = list(operands.as_chunks().0, ", ", |f, &[value, block]| {
                    write!(f, "[ {}, {} ]", self.value(value), self.value(block))
                });
                write!(f, "phi {result} {incoming}")
            }
            (Op::Call(attributes), [callee, arguments @ ..]) => {
                let arguments = list((0..).zip(arguments), ", ", |f, (index, &argument)| {
                    let attributes = printer.slot_attributes(attributes, AttributeSlot::Param(index));
                    write!(f, "{}{attributes} {}", printer.ty(self.type_of(argument)), self.value(argument))
                });
                write!(f, "call{} {result} ", printer.slot_attributes(attributes, AttributeSlot::Result))?;
                write!(f, "{}({arguments}){}", self.value(*callee), printer.attribute_set(attributes))
            }
            (Op::Alloca { align }, &[count]) if printer.module.as_scalar(count) == Some(1) => {
                write!(f, "alloca {}{}", printer.pointee(ty), alignment(align))
            }
            (Op::Alloca { align }, _) => write!(f, "alloca {}, {all}{}", printer.pointee(ty), alignment(align)),
            (Op::Gep { inbounds }, &[base, ..]) => {
                write!(f, "getelementptr {}{}, {all}", word(inbounds, "inbounds "), printer.pointee(self.type_of(base)))
            }
            (Op::Load { align, volatile }, _) => {
                write!(f, "load {}{result}, {all}{}", word(volatile, "volatile "), alignment(align))
            }
            (Op::Store { align, volatile }, &[pointer, value]) => {
                write!(
                    f,
                    "store {}{}{}",
                    word(volatile, "volatile "),
                    self.typed_list(&[value, pointer]),
                    alignment(align)
                )
            }
            (Op::AtomicRmw(op, ordering), _) => write!(f, "atomicrmw {} {all} {}", op.name(), ordering.name()),
            (Op::CmpXchg(ordering), _) => {
                write!(f, "cmpxchg {all} {} {}", ordering.name(), ordering.on_failure().name())
            }
            (Op::Fence(ordering), _) => write!(f, "fence {}", ordering.name()),
            (Op::Ret, _) => write!(f, "ret {all}{}", word(operands.is_empty(), "void")),
            (Op::Br, _) => write!(f, "br {all}"),
            (Op::Switch, [_, _, cases @ ..]) => {
                let cases = list(cases.chunks(2), "", |f, case| writeln!(f, "    {}", self.typed_list(case)));
                write!(f, "switch {} [\n{cases}  ]", self.typed_list(&operands[..2]))
            }
            (Op::Unreachable, _) => f.write_str("unreachable"),
            _ => write!(f, "<malformed {op:?}> {all}"),
        }
    }

    fn type_of(&self, value: Value) -> TypeId {
        self.printer.module.type_of(value, self.function_ty, self.body)
    }

    fn value(&self, value: Value) -> impl Display {
        fmt::from_fn(move |f| self.write_value(f, value))
    }

    fn write_value(&self, f: &mut Formatter, value: Value) -> fmt::Result {
        if let Value::Metadata(id) = value
            && let Metadata::Value(wrapped) = self.printer.module[id]
        {
            return self.typed(wrapped).fmt(f);
        }
        match (self.names.get(&value), self.numbers.get(&value)) {
            (Some(name), _) if value.is_local() => write!(f, "%{}", Name(name)),
            (_, Some(number)) => write!(f, "%{number}"),
            _ => self.printer.value(value).fmt(f),
        }
    }

    fn typed(&self, value: Value) -> impl Display {
        fmt::from_fn(move |f| write!(f, "{} {}", self.printer.ty(self.type_of(value)), self.value(value)))
    }

    fn typed_list(&self, values: &[Value]) -> impl Display {
        list(values, ", ", |f, &value| self.typed(value).fmt(f))
    }
}

/// Each flag after a space.
fn flag_words(op: BinaryOp, flags: Flags) -> impl Display {
    let names: &[&str] = match op {
        _ if op.is_float() && flags.0 & 1 == 1 => &["fast"],
        _ if op.is_float() => &["fast", "nnan", "ninf", "nsz", "arcp"],
        BinaryOp::Add | BinaryOp::Sub | BinaryOp::Mul | BinaryOp::Shl => &["nuw", "nsw"],
        _ => &["exact"],
    };
    let set = names.iter().enumerate().filter(move |(bit, _)| flags.0 >> bit & 1 == 1);
    list(set, "", |f, (_, name)| write!(f, " {name}"))
}
