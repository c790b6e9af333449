//! Names, types and constants.

use std::fmt::{self, Display, Formatter, Write};

use super::Printer;
use crate::codes::sign_extend;
use crate::model::*;

/// Each of `items` as `write` prints it, with `separator` between them.
pub fn list<I: IntoIterator + Clone>(
    items: I,
    separator: &'static str,
    write: impl Fn(&mut Formatter, I::Item) -> fmt::Result,
) -> impl Display {
    fmt::from_fn(move |f| {
        items.clone().into_iter().enumerate().try_for_each(|(index, item)| {
            f.write_str(if index == 0 { "" } else { separator })?;
            write(f, item)
        })
    })
}

pub struct Quoted<'a>(pub &'a [u8]);

impl Display for Quoted<'_> {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        f.write_char('"')?;
        for &byte in self.0 {
            match byte {
                b' '..=b'~' if byte != b'"' && byte != b'\\' => f.write_char(byte.into())?,
                _ => write!(f, "\\{byte:02X}")?,
            }
        }
        f.write_char('"')
    }
}

/// A name without its sigil, quoted where it must be.
pub struct Name<'a>(pub &'a str);

impl Display for Name<'_> {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let is_plain = |c: char| c.is_ascii_alphanumeric() || matches!(c, '-' | '.' | '_');
        match self.0 {
            name if name.chars().all(is_plain) && !name.starts_with(|c: char| c.is_ascii_digit()) => f.write_str(name),
            name => Quoted(name.as_bytes()).fmt(f),
        }
    }
}

impl Printer<'_> {
    pub(super) fn ty(&self, ty: TypeId) -> impl Display {
        fmt::from_fn(move |f| self.write_type(f, ty))
    }

    fn write_type(&self, f: &mut Formatter, ty: TypeId) -> fmt::Result {
        match &self.module[ty] {
            Type::Void => f.write_str("void"),
            Type::Label => f.write_str("label"),
            Type::Metadata => f.write_str("metadata"),
            Type::Half => f.write_str("half"),
            Type::Float => f.write_str("float"),
            Type::Double => f.write_str("double"),
            Type::Int(bits) => write!(f, "i{bits}"),
            Type::Pointer { pointee, space: 0 } => write!(f, "{}*", self.ty(*pointee)),
            Type::Pointer { pointee, space } => write!(f, "{} addrspace({space})*", self.ty(*pointee)),
            Type::Array { element, len } => write!(f, "[{len} x {}]", self.ty(*element)),
            Type::Vector { element, len } => write!(f, "<{len} x {}>", self.ty(*element)),
            Type::Struct { name: Some(name), .. } | Type::Opaque(name) => write!(f, "%{}", Name(name)),
            Type::Struct { fields, packed, .. } => self.struct_body(fields, *packed).fmt(f),
            Type::Function { result, params } => write!(f, "{} ({})", self.ty(*result), self.types(params)),
        }
    }

    fn types(&self, types: &[TypeId]) -> impl Display {
        list(types, ", ", |f, &ty| self.write_type(f, ty))
    }

    pub(super) fn struct_body(&self, fields: &[TypeId], packed: bool) -> impl Display {
        let (open, close) = if packed { ("<", ">") } else { ("", "") };
        let space = if fields.is_empty() { "" } else { " " };
        fmt::from_fn(move |f| write!(f, "{open}{{{space}{}{space}}}{close}", self.types(fields)))
    }

    /// A value that is not local.
    pub(super) fn value(&self, value: Value) -> impl Display {
        fmt::from_fn(move |f| self.write_value(f, value))
    }

    pub(super) fn typed(&self, value: Value) -> impl Display {
        let ty = self.module.global_type(value).unwrap_or(TypeId::VOID);
        fmt::from_fn(move |f| write!(f, "{} {}", self.ty(ty), self.value(value)))
    }

    fn write_value(&self, f: &mut Formatter, value: Value) -> fmt::Result {
        let (name, number) = match value {
            Value::Const(id) => return self.constant(f, &self.module[id]),
            Value::Metadata(id) => return self.md(Some(id)).fmt(f),
            Value::Global(id) => (&self.module[id].name, id.index()),
            Value::Function(id) => (&self.module[id].name, self.module.globals.len() + id.index()),
            Value::Arg(_) | Value::Inst(_) | Value::Block(_) => return f.write_str("<badref>"),
        };
        if name.is_empty() { write!(f, "@{number}") } else { write!(f, "@{}", Name(name)) }
    }

    fn constant(&self, f: &mut Formatter, &Constant { ty, ref kind }: &Constant) -> fmt::Result {
        let (open, close) = match self.module[ty] {
            Type::Array { .. } => ("[", "]"),
            Type::Vector { .. } => ("<", ">"),
            Type::Struct { packed: true, .. } => ("<{ ", " }>"),
            _ => ("{ ", " }"),
        };
        let operands = list(kind.operands(), ", ", |f, &operand| self.typed(operand).fmt(f));
        match kind {
            ConstantKind::Undef => f.write_str("undef"),
            ConstantKind::Zero if self.module.pointee(ty).is_some() => f.write_str("null"),
            ConstantKind::Zero => f.write_str("zeroinitializer"),
            ConstantKind::Scalar(bits) => scalar(f, &self.module[ty], *bits),
            ConstantKind::Aggregate(_) => write!(f, "{open}{operands}{close}"),
            ConstantKind::Data(elements) => {
                let element = self.module.member_type(ty, 0).unwrap_or(TypeId::I64);
                if element == TypeId::I8 && open == "[" {
                    return write!(f, "c{}", Quoted(&Vec::from_iter(elements.iter().map(|&bits| bits as u8))));
                }
                let elements = list(elements, ", ", |f, &bits| {
                    write!(f, "{} ", self.ty(element))?;
                    scalar(f, &self.module[element], bits)
                });
                write!(f, "{open}{elements}{close}")
            }
            ConstantKind::Cast(op, _) => write!(f, "{} ({operands} to {})", op.name(), self.ty(ty)),
            ConstantKind::Gep { inbounds, operands: values } => {
                let source = self.pointee(self.module.global_type(values[0]).unwrap_or(TypeId::VOID));
                write!(f, "getelementptr {}({source}, {operands})", if *inbounds { "inbounds " } else { "" })
            }
        }
    }

    pub(super) fn pointee(&self, pointer: TypeId) -> impl Display {
        self.ty(self.module.pointee(pointer).map_or(TypeId::VOID, |(pointee, _)| pointee))
    }
}

fn scalar(f: &mut Formatter, ty: &Type, bits: u64) -> fmt::Result {
    match *ty {
        Type::Int(1) => (bits != 0).fmt(f),
        Type::Int(width) => sign_extend(bits, width).fmt(f),
        Type::Half => write!(f, "0xH{bits:04X}"),
        Type::Float => float(f, f32::from_bits(bits as u32).into()),
        _ => float(f, f64::from_bits(bits)),
    }
}

/// Decimal where six places are exact, and else the bits of the double.
fn float(f: &mut Formatter, value: f64) -> fmt::Result {
    let decimal = format!("{value:.6e}");
    match decimal.split_once('e') {
        Some((digits, exponent)) if decimal.parse() == Ok(value) => {
            write!(f, "{digits}e{:+03}", exponent.parse::<i32>().unwrap_or(0))
        }
        _ => write!(f, "0x{:X}", value.to_bits()),
    }
}
