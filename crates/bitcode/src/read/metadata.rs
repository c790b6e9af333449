//! Module-level metadata.

use super::{Fallible, Reader, Record, decode, lookup};
use crate::codes::{block, metadata};
use crate::model::*;

const MAX_KINDS: usize = 1024;

impl Reader<'_> {
    pub(super) fn metadata(&mut self) -> Fallible<()> {
        self.stream.enter(block::METADATA)?;
        let mut name = String::new();
        // One more than the highest id used.
        let mut needed = 0;
        while let Some(mut record) = self.stream.next_record()? {
            match record.code {
                metadata::NAME => name = record.text(),
                metadata::NAMED => {
                    let operands: Vec<MdId> = record.words.map(|id| MdId(id as u32)).collect();
                    needed = operands.iter().fold(needed, |needed, id| needed.max(u64::from(id.0) + 1));
                    self.module.add_named_metadata(&std::mem::take(&mut name), &operands);
                }
                metadata::KIND if self.module.md_kinds().count() >= MAX_KINDS => {
                    return Err("too many metadata kinds".into());
                }
                metadata::KIND => {
                    self.md_kinds.insert(record.word()?, self.module.md_kind(&record.text()));
                }
                _ => {
                    let metadata = self.metadata_record(record)?;
                    metadata.for_each_operand(|id| needed = needed.max(u64::from(id.0) + 1));
                    let id = self.module.reserve_metadata();
                    if id.index() != self.metadata_count {
                        return Err("metadata follows a function's body".into());
                    }
                    self.module.define_metadata(id, metadata);
                    self.metadata_count += 1;
                }
            }
        }
        needed.checked_sub(1).map_or(Ok(()), |highest| self.md(highest).map(drop))
    }

    pub(super) fn md(&self, number: u64) -> Fallible<MdId> {
        let is_defined = number < self.metadata_count as u64;
        is_defined.then_some(MdId(number as u32)).ok_or_else(|| format!("metadata {number} is not defined"))
    }

    fn metadata_record(&self, mut record: Record) -> Fallible<Metadata> {
        Ok(match record.code {
            metadata::STRING => Metadata::String(record.bytes().into()),
            metadata::VALUE => {
                self.ty(&mut record)?;
                Metadata::Value(lookup(&self.values, record.word()?, "value")?)
            }
            metadata::NODE | metadata::DISTINCT_NODE => Metadata::Node {
                distinct: record.code == metadata::DISTINCT_NODE,
                operands: record.words.map(MdId::from_word).collect(),
            },
            code => {
                let kind = decode(DebugKind::from_code, code.into(), "metadata record")?;
                let distinct = record.word()? != 0;
                let field = |field: &DebugField| match (field.ty, record.optional()) {
                    (FieldType::Required, word) => u64::from(word as u32) + 1,
                    (FieldType::Rotated, word) => word >> 1 ^ (word & 1).wrapping_neg(),
                    (_, word) => word,
                };
                let fields = match kind {
                    DebugKind::Expression => record.words.collect(),
                    _ => kind.fields().iter().map(field).collect(),
                };
                Metadata::Debug { distinct, kind, fields }
            }
        })
    }
}
