//! A module as text, in LLVM 3.7's syntax.

mod body;
mod header;
mod metadata;
mod operand;

use std::fmt::{self, Display, Formatter};

use metadata::Slots;
use operand::{Name, Quoted, list};

use crate::Error;
use crate::container::{Container, is_container};
use crate::model::*;

pub fn print(module: &Module) -> String {
    Printer::new(module).to_string()
}

/// A container or raw bitcode as text, after comments on its interface.
pub fn disassemble(bytes: &[u8]) -> Result<String, Error> {
    let module = crate::load(bytes)?;
    let container = is_container(bytes).then(|| Container::parse(bytes)).transpose()?;
    Ok(format!("{}{}", fmt::from_fn(|f| header::write(f, container.as_ref(), &module)), Printer::new(&module)))
}

struct Printer<'a> {
    module: &'a Module,
    metadata: Slots,
    /// The sets of function attributes, in the order of their `#` numbers.
    attribute_sets: indexmap::IndexSet<&'a [Attribute]>,
}

impl<'a> Printer<'a> {
    fn new(module: &'a Module) -> Self {
        let bodies = module.functions.iter().filter_map(|function| function.body.as_ref());
        let of_calls = bodies.flat_map(|body| body.insts().map(|inst| body[inst].op)).filter_map(|op| match op {
            Op::Call(list) => Some(list),
            _ => None,
        });
        let lists = module.functions.iter().map(|function| function.attributes).chain(of_calls);
        let sets = lists.map(|list| module.attributes_at(list, AttributeSlot::Function));
        Printer { module, metadata: Slots::new(module), attribute_sets: sets.filter(|set| !set.is_empty()).collect() }
    }

    fn named_types(&self, f: &mut Formatter) -> fmt::Result {
        let mut separator = "\n";
        for (_, ty) in self.module.types() {
            match ty {
                Type::Struct { name: Some(name), fields, packed } => {
                    writeln!(f, "{separator}%{} = type {}", Name(name), self.struct_body(fields, *packed))?
                }
                Type::Opaque(name) => writeln!(f, "{separator}%{} = type opaque", Name(name))?,
                _ => continue,
            }
            separator = "";
        }
        Ok(())
    }

    fn global(&self, f: &mut Formatter, id: GlobalId) -> fmt::Result {
        let global = &self.module[id];
        let (content, space) = self.module.pointee(global.ty).expect("a global is a pointer");
        write!(f, "{} = ", self.value(Value::Global(id)))?;
        if global.linkage != Linkage::External || global.initializer.is_none() {
            write!(f, "{} ", global.linkage.name())?;
        }
        f.write_str(if global.unnamed_addr { "unnamed_addr " } else { "" })?;
        if space != 0 {
            write!(f, "addrspace({space}) ")?;
        }
        write!(f, "{} {}", if global.constant { "constant" } else { "global" }, self.ty(content))?;
        if let Some(initializer) = global.initializer {
            write!(f, " {}", self.value(initializer))?;
        }
        writeln!(f, "{}", alignment(global.align))
    }

    /// The attributes of a result or parameter, each after a space.
    fn slot_attributes(&self, attributes: AttributesId, slot: AttributeSlot) -> impl Display {
        list(self.module.attributes_at(attributes, slot), "", |f, attribute| write!(f, " {attribute}"))
    }

    /// ` #N`, or nothing.
    fn attribute_set(&self, attributes: AttributesId) -> impl Display {
        let set = self.attribute_sets.get_index_of(self.module.attributes_at(attributes, AttributeSlot::Function));
        list(set, "", |f, number| write!(f, " #{number}"))
    }
}

impl Display for Printer<'_> {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let module = self.module;
        writeln!(f, "target datalayout = {}", Quoted(module.data_layout.as_bytes()))?;
        writeln!(f, "target triple = {}", Quoted(module.triple.as_bytes()))?;
        self.named_types(f)?;
        f.write_str(if module.globals.is_empty() { "" } else { "\n" })?;
        for index in 0..module.globals.len() as u32 {
            self.global(f, GlobalId(index))?;
        }
        for index in 0..module.functions.len() as u32 {
            body::write(f, self, FuncId(index))?;
        }
        f.write_str(if self.attribute_sets.is_empty() { "" } else { "\n" })?;
        for (number, &set) in self.attribute_sets.iter().enumerate() {
            writeln!(f, "attributes #{number} = {{ {} }}", list(set, " ", |f, attribute| attribute.fmt(f)))?;
        }
        self.all_metadata(f)
    }
}

impl Display for Attribute {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        match self {
            Attribute::Flag(kind) => f.write_str(kind.name()),
            Attribute::Int(AttributeKind::Align, bytes) => write!(f, "align {bytes}"),
            Attribute::Int(kind, value) => write!(f, "{}({value})", kind.name()),
            Attribute::String(key, value) if value.is_empty() => Quoted(key.as_bytes()).fmt(f),
            Attribute::String(key, value) => write!(f, "{}={}", Quoted(key.as_bytes()), Quoted(value.as_bytes())),
        }
    }
}

fn alignment(bytes: u32) -> impl Display {
    fmt::from_fn(move |f| if bytes == 0 { Ok(()) } else { write!(f, ", align {bytes}") })
}
