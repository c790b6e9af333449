//! Constants.

use std::fmt::Write;

use hlslc_ir::{Const, Type, TypeData, Value};

use super::Printer;
use super::names::identifier;
use crate::changes::changes;

impl Printer<'_> {
    pub(super) fn typed_constant(&mut self, value: Value) -> String {
        let ty = self.module.cx.constant(value).map_or(Type::VOID, Const::ty);
        format!("{} {}", self.ty(ty), self.constant(value))
    }

    pub(super) fn constant(&mut self, value: Value) -> String {
        let cx = &self.module.cx;
        let Some(constant) = cx.constant(value) else { return "poison".into() };
        match constant {
            Const::Scalar(Type::BOOL, bits) => (*bits != 0).to_string(),
            Const::Scalar(Type::F16, bits) => format!("0xH{bits:04X}"),
            Const::Scalar(Type::F32, bits) => float(widen(*bits as u32)),
            Const::Scalar(Type::F64, bits) => float(f64::from_bits(*bits)),
            Const::Scalar(..) => cx.as_signed(value).unwrap_or(0).to_string(),
            Const::Composite(ty, parts) => {
                let parts = parts.iter().map(|&part| self.typed_constant(part)).collect::<Vec<_>>().join(", ");
                match cx.types[*ty] {
                    TypeData::Vector(..) => format!("<{parts}>"),
                    TypeData::Struct(_) => format!("{{ {parts} }}"),
                    _ => format!("[{parts}]"),
                }
            }
            Const::Zero(ty) if cx.types.as_handle(*ty).is_none() => "zeroinitializer".into(),
            Const::Undef(_) => "undef".into(),
            Const::Zero(_) | Const::Poison(_) => "poison".into(),
            Const::Global(_, global) => format!("@{}", identifier(&self.globals[*global])),
            _ if self.constants.contains_key(&value) => self.constants[&value].clone(),
            _ => {
                let spelling = match constant {
                    Const::String(text) => self.string(".str", text),
                    _ => self.opaque_constant(constant),
                };
                self.constants.insert(value, spelling.clone());
                spelling
            }
        }
    }

    /// To LLVM, the address of a symbol: a constant whose value is not known yet, as a specialisation constant is.
    fn opaque_constant(&mut self, constant: &Const) -> String {
        let symbol = self.symbols.claim("hlslc.constant");
        let meaning = self.attachment(", ", "hlslc.constant", changes(constant, &Const::String("".into())));
        _ = writeln!(self.global_section, "@{symbol} = external constant i8{meaning}");
        let (ty, bits) = (constant.ty(), self.types.bits(constant.ty()));
        let number = format!("ptrtoint (ptr @{symbol} to i{bits})");
        if self.types.is_float(ty) { format!("bitcast (i{bits} {number} to {})", self.ty(ty)) } else { number }
    }
}

/// Keeps a NaN's payload, which a conversion need not.
fn widen(bits: u32) -> f64 {
    let number = f32::from_bits(bits);
    let nan = u64::from(bits >> 31) << 63 | 0x7FF << 52 | u64::from(bits & 0x7F_FFFF) << 29;
    if number.is_nan() { f64::from_bits(nan) } else { number.into() }
}

/// Six decimals where they are exact, as LLVM has it.
fn float(number: f64) -> String {
    let text = format!("{number:.6e}");
    match text.split_once('e').and_then(|(digits, exponent)| Some((digits, exponent.parse::<i32>().ok()?))) {
        Some((digits, exponent)) if text.parse() == Ok(number) => format!("{digits}e{exponent:+03}"),
        _ => format!("0x{:016X}", number.to_bits()),
    }
}
