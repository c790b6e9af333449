//! Constants.

use hlslc_ir::{Const, Type, Value};

use super::{Importer, Symbol};
use crate::integers::low_bits;
use crate::parse::ast::{Opcode, Operand, OperandKind};
use crate::shapes::Parts;
use crate::{Result, error};

impl Importer<'_> {
    pub(super) fn constant(&mut self, operand: &Operand) -> Result<Value> {
        let (loc, shape) = (operand.loc, self.shape(operand.ty, operand.loc)?);
        let (ty, bits) = (self.memory.shapes[shape].ty, self.memory.shapes[shape].bits);
        let cx = &mut self.module.cx;
        let parts: Vec<Value> = match &operand.kind {
            OperandKind::Bits(number) => return Ok(cx.int(ty, number & low_bits(bits))),
            OperandKind::Zero => return Ok(cx.zero(ty)),
            OperandKind::Undef => return Ok(cx.undef(ty)),
            OperandKind::Poison => return Ok(cx.intern(Const::Poison(ty))),
            OperandKind::Local(name) => return error(loc, format!("`%{name}` is not a constant")),
            OperandKind::Global(_) | OperandKind::Expression(_) => return self.symbolic_constant(operand, ty),
            OperandKind::Splat(lane) if bits > 0 => {
                let count = cx.types.part_count(ty).unwrap_or(1);
                vec![self.constant(lane)?; count as usize]
            }
            OperandKind::Splat(_) => return error(loc, "`splat` needs a vector type"),
            OperandKind::Bytes(bytes) => {
                let byte = if self.is_own { Type::I8 } else { Type::I32 };
                bytes.iter().map(|&number| cx.int(byte, number.into())).collect()
            }
            OperandKind::Aggregate(parts) => parts.iter().map(|part| self.constant(part)).collect::<Result<_>>()?,
        };
        let cx = &mut self.module.cx;
        let type_of = |part: Value| cx.constant(part).map(Const::ty);
        let parts: Vec<Value> = parts.into_iter().filter(|&part| type_of(part) != Some(Type::VOID)).collect();
        match parts[..] {
            [lane] if self.memory.shapes[shape].parts == Parts::None && type_of(lane) == Some(ty) => Ok(lane),
            _ if cx.types.part_count(ty) == Some(parts.len() as u32)
                && parts.iter().zip(0..).all(|(&part, index)| type_of(part) == Some(cx.types.part(ty, index))) =>
            {
                Ok(cx.composite(ty, &parts))
            }
            _ => error(loc, "the constant does not have the parts that its type has"),
        }
    }

    /// An address, or one of our opaque constants under the casts that give it its type.
    fn symbolic_constant(&mut self, operand: &Operand, ty: Type) -> Result<Value> {
        let mut inner = operand;
        while let OperandKind::Expression(cast) = &inner.kind
            && !matches!(cast.opcode, Opcode::GetElementPtr)
        {
            inner = &cast.operands[0];
        }
        let cx = &mut self.module.cx;
        let value = match &inner.kind {
            OperandKind::Global(name) => match self.symbols.get(&**name) {
                Some(&Symbol::Global(global)) => Some(cx.global_address(global)),
                Some(&Symbol::Constant(constant)) => Some(constant),
                None if !self.ast.functions.contains_key(name) => {
                    return error(inner.loc, format!("use of undefined global `@{name}`"));
                }
                _ => None,
            },
            _ => None,
        };
        let fits = |actual: Type| actual == ty || (cx.types.is_pointer(actual) && cx.types.is_pointer(ty));
        match value.filter(|&value| cx.constant(value).map(Const::ty).is_some_and(fits)) {
            Some(value) => Ok(value),
            None => error(operand.loc, "this cannot be used as a constant of this type"),
        }
    }
}
