//! The table of `RDAT` that holds a library's subobjects.

use hlslc_ir::{Subobject, SubobjectKind as Kind};
use rustc_hash::FxHashMap;

use super::Bytes;
use super::runtime_data::{Pools, table};
use crate::program::Program;

const RAW_BYTES: u32 = 5;
const SUBOBJECTS: u32 = 6;
/// A kind, a name, and room for the members of the largest kind.
const RECORD_WORDS: usize = 6;

fn number(kind: Kind) -> u32 {
    match kind {
        Kind::StateObjectConfig => 0,
        Kind::GlobalRootSignature => 1,
        Kind::LocalRootSignature => 2,
        Kind::SubobjectToExportsAssociation => 8,
        Kind::RaytracingShaderConfig => 9,
        Kind::RaytracingPipelineConfig => 10,
        Kind::TriangleHitGroup | Kind::ProceduralPrimitiveHitGroup => 11,
        Kind::RaytracingPipelineConfig1 => 12,
    }
}

/// The root signatures, each stored once, and the table: each part with its kind.
pub(super) fn write(program: &Program, pools: &mut Pools) -> [(u32, Bytes); 2] {
    let (mut raw, mut offsets, mut records) = (Bytes::default(), FxHashMap::default(), Vec::new());
    let subobjects = program.module.subobjects.iter().zip(&program.subobject_signatures);
    for (subobject, signature) in subobjects.filter(|_| program.options.validator.0 >= 4) {
        let mut record = vec![number(subobject.kind), pools.string(&subobject.name)];
        if let Some(bytes) = signature {
            let size = bytes.len() as u32;
            record.extend([*offsets.entry(bytes).or_insert_with(|| raw.bytes(bytes).size() - size), size]);
        } else {
            record.extend(members(subobject, pools));
        }
        record.resize(RECORD_WORDS, 0);
        records.push(record);
    }
    [(RAW_BYTES, raw), (SUBOBJECTS, table(&records))]
}

fn members(subobject: &Subobject, pools: &mut Pools) -> Vec<u32> {
    let text = |index: usize| subobject.texts.get(index).map_or("", |(text, _)| text);
    match subobject.kind {
        Kind::SubobjectToExportsAssociation => {
            let name = pools.string(text(0));
            let exports = text(1).split(';').filter(|name| !name.is_empty()).map(|name| pools.string(name)).collect();
            vec![name, pools.array(exports)]
        }
        Kind::TriangleHitGroup | Kind::ProceduralPrimitiveHitGroup => {
            let is_procedural = subobject.kind == Kind::ProceduralPrimitiveHitGroup;
            std::iter::once(is_procedural.into()).chain((0..3).map(|shader| pools.string(text(shader)))).collect()
        }
        _ => subobject.numbers.clone(),
    }
}
