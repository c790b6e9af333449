//! Types, and the suffixes that they give to the names of intrinsics.
//!
//! A type that says more than LLVM's can is given a name, and `!hlslc.types` says the rest.

use std::fmt::Write;

use hlslc_ir::{Field, HandleType, StructType, Type, TypeData};

use super::Printer;
use super::names::identifier;
use crate::changes::changes;
use crate::handles::{STORAGE_BUFFER, TargetType};
use crate::triple::space_number;

/// Intrinsics whose names have no suffix, although they have operands.
const NOT_OVERLOADED: &[&str] = &[
    "dx.thread.id",
    "dx.group.id",
    "dx.thread.id.in.group",
    "nonuniformindex",
    "wave.any",
    "wave.all",
    "countbits",
    "bit.count",
    "i8packed",
    "u8packed",
];

impl Printer<'_> {
    pub(super) fn ty(&mut self, ty: Type) -> String {
        if let Some(spelling) = self.spellings.get(&ty) {
            return spelling.clone();
        }
        let spelling = self.define_type(ty);
        self.spellings.insert(ty, spelling.clone());
        spelling
    }

    pub(super) fn type_list(&mut self, types: impl Iterator<Item = Type>) -> String {
        types.map(|ty| self.ty(ty)).collect::<Vec<_>>().join(", ")
    }

    fn define_type(&mut self, ty: Type) -> String {
        let data = self.types[ty].clone();
        match &data {
            TypeData::Void => "void".into(),
            TypeData::Int(bits) => format!("i{bits}"),
            TypeData::Float(16) => "half".into(),
            TypeData::Float(32) => "float".into(),
            TypeData::Float(_) => "double".into(),
            TypeData::Pointer(space) => match space_number(*space, &self.module.cx.target) {
                0 => "ptr".into(),
                number => format!("ptr addrspace({number})"),
            },
            TypeData::Vector(lane, count) => format!("<{count} x {}>", self.ty(*lane)),
            TypeData::Array(element, count) => format!("[{count} x {}]", self.ty(*element)),
            TypeData::Matrix { row, rows } => {
                let (scalar, columns) = (self.ty(self.types.scalar(*row)), self.types.lanes(*row));
                let (name, body) = (format!("{}{scalar}.{rows}x{columns}", crate::MATRIX_PREFIX), self.ty(*row));
                self.named_type(&name, &format!("[{rows} x {body}]"), |_| None)
            }
            TypeData::Struct(record) => {
                let body = format!("{{ {} }}", self.type_list(record.fields.iter().map(|field| field.ty)));
                let plain = |name: &str| {
                    let fields = record.fields.iter().map(|field| Field::unnamed(field.ty)).collect();
                    changes(&data, &TypeData::Struct(Box::new(StructType { name: name.into(), fields })))
                };
                if plain("").is_none() { body } else { self.named_type(&record.name, &body, plain) }
            }
            TypeData::Handle(handle) => self.handle_type(handle),
            _ => self.named_type("hlslc.opaque", "{ i32 }", |_| changes(&data, &TypeData::Void)),
        }
    }

    fn handle_type(&mut self, handle: &HandleType) -> String {
        let spelt = TargetType::of(handle, &self.types, self.module.cx.target.is_spirv());
        let mut body = format!("target(\"{}\"", spelt.name);
        if let Some(element) = self.spelt_element(&spelt) {
            _ = write!(body, ", {}", self.ty(element));
        }
        spelt.numbers.iter().for_each(|number| _ = write!(body, ", {number}"));
        body.push(')');
        let read_back = spelt.handle(&mut self.types).map_or(TypeData::Void, |read| TypeData::Handle(Box::new(read)));
        match changes(&TypeData::Handle(Box::new(handle.clone())), &read_back) {
            Some(changes) => self.named_type(&format!("{:?}", handle.kind), &body, |_| Some(changes)),
            None => body,
        }
    }

    fn spelt_element(&mut self, spelt: &TargetType) -> Option<Type> {
        let is_array = spelt.name == "spirv.VulkanBuffer" && spelt.numbers[0] == STORAGE_BUFFER;
        spelt.element.map(|element| if is_array { self.types.array(element, 0) } else { element })
    }

    fn named_type(
        &mut self,
        name: &str,
        body: &str,
        changes: impl FnOnce(&str) -> Option<serde_json::Value>,
    ) -> String {
        let name = self.type_names.claim(name);
        let spelling = format!("%{}", identifier(&name));
        _ = writeln!(self.type_section, "{spelling} = type {body}");
        if let Some(changes) = changes(&name) {
            self.describe("hlslc.types", &format!("{spelling} poison"), Some(changes));
        }
        spelling
    }

    /// The name of an intrinsic, with the types that it is overloaded on.
    pub(super) fn overloaded(&mut self, name: &str, result: Type, operands: &[Type]) -> String {
        let prefix = if self.module.cx.target.is_spirv() { "llvm.spv" } else { "llvm.dx" };
        let mut name = name.replacen('*', prefix, 1);
        let value =
            self.types.as_struct(result).and_then(|tuple| tuple.fields.first()).map_or(result, |field| field.ty);
        let (first, last) = (operands.first().copied(), operands.last().copied());
        let mut overloads: Vec<Type> = match name.split_once(".resource.").map(|(_, operation)| operation) {
            _ if name.starts_with("hlslc.") => std::iter::once(result).chain(operands.iter().copied()).collect(),
            _ if NOT_OVERLOADED.iter().any(|ending| name.ends_with(ending)) => Vec::new(),
            Some(operation) if operation.starts_with("handlefrom") => vec![result],
            Some(operation) if operation.starts_with("store") => first.into_iter().chain(last).collect(),
            Some("getpointer") => std::iter::once(result).chain(operands.iter().copied()).collect(),
            Some(_) => std::iter::once(value).chain(first).collect(),
            None => first.into_iter().collect(),
        };
        overloads.retain(|&ty| ty != Type::VOID);
        overloads.dedup();
        overloads.into_iter().for_each(|ty| _ = write!(name, ".{}", self.mangled(ty)));
        name
    }

    fn mangled(&mut self, ty: Type) -> String {
        match self.types[ty].clone() {
            TypeData::Float(bits) => format!("f{bits}"),
            TypeData::Pointer(space) => format!("p{}", space_number(space, &self.module.cx.target)),
            TypeData::Vector(lane, count) => format!("v{count}{}", self.mangled(lane)),
            TypeData::Array(part, count) | TypeData::Matrix { row: part, rows: count } => {
                format!("a{count}{}", self.mangled(part))
            }
            TypeData::Struct(record) if self.ty(ty).starts_with('{') => {
                format!("sl_{}s", record.fields.iter().map(|field| self.mangled(field.ty)).collect::<String>())
            }
            TypeData::Handle(handle) => {
                let spelt = TargetType::of(&handle, &self.types, self.module.cx.target.is_spirv());
                let element = self.spelt_element(&spelt).map(|element| self.mangled(element));
                let parts = element.into_iter().chain(spelt.numbers.iter().map(u32::to_string));
                format!("t{}{}t", spelt.name, parts.map(|part| format!("_{part}")).collect::<String>())
            }
            TypeData::Void | TypeData::Int(_) => self.ty(ty),
            _ => format!("s_{}s", self.ty(ty).trim_matches(['%', '"'])),
        }
    }
}
