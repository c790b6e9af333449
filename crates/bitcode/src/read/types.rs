//! The type table. DXIL has no recursive types, so a type may only refer to earlier ones.

use super::{Extent, Fallible, Reader, Record, lookup};
use crate::codes::{block, ty};
use crate::model::*;

/// A named struct counts as one.
const MAX_TYPE_SIZE: u64 = 1 << 16;

impl Reader<'_> {
    pub(super) fn types(&mut self) -> Fallible<()> {
        self.stream.enter(block::TYPES)?;
        let mut extents = vec![Extent::LEAF; self.module.types().len()];
        let mut name = String::new();
        while let Some(mut record) = self.stream.next_record()? {
            match record.code {
                ty::COUNT => {}
                ty::NAME => name = record.text(),
                _ => {
                    let ty = self.type_record(record, &mut name)?;
                    let mut extent = Extent::LEAF;
                    ty.for_each_part(|part| extent.include(extents[part.index()]));
                    if matches!(ty, Type::Struct { name: Some(_), .. }) {
                        extent.size = 1;
                    }
                    self.types.push(self.module.intern_type(ty));
                    extents.resize(self.module.types().len(), extent.within(MAX_TYPE_SIZE, "a type")?);
                }
            }
        }
        Ok(())
    }

    fn type_record(&self, mut record: Record, name: &mut String) -> Fallible<Type> {
        let rest = |record: Record| record.words.map(|word| lookup(&self.types, word, "type")).collect::<Fallible<_>>();
        let mut take_name = || match std::mem::take(name) {
            name if name.is_empty() => format!("{}", self.types.len()).into_boxed_str(),
            name => name.into(),
        };
        let code = record.code;
        Ok(match code {
            ty::VOID => Type::Void,
            ty::LABEL => Type::Label,
            ty::METADATA => Type::Metadata,
            ty::HALF => Type::Half,
            ty::FLOAT => Type::Float,
            ty::DOUBLE => Type::Double,
            ty::INT => match record.word()? {
                bits @ 1..=64 => Type::Int(bits as u32),
                bits => return Err(format!("integers of {bits} bits are not supported")),
            },
            ty::POINTER => Type::Pointer { pointee: self.ty(&mut record)?, space: record.optional() as u32 },
            ty::ARRAY => Type::Array { len: record.word()?, element: self.ty(&mut record)? },
            ty::VECTOR => Type::Vector { len: record.word()? as u32, element: self.ty(&mut record)? },
            ty::LITERAL_STRUCT => Type::Struct { name: None, packed: record.word()? != 0, fields: rest(record)? },
            ty::NAMED_STRUCT => {
                Type::Struct { name: Some(take_name()), packed: record.word()? != 0, fields: rest(record)? }
            }
            ty::OPAQUE => Type::Opaque(take_name()),
            ty::FUNCTION if record.word()? == 0 => {
                Type::Function { result: self.ty(&mut record)?, params: rest(record)? }
            }
            ty::FUNCTION => return Err("variadic functions are not supported".into()),
            code => return Err(format!("type record {code} is not supported")),
        })
    }
}
