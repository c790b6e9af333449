//! A library's functions and the resources that each uses, from the tables of the `RDAT` part.

use hlslc_bitcode::Module;
use hlslc_bitcode::container::word_at;

use super::{EARLY_DEPTH_REQUIREMENT, tag};
use crate::*;

const STRINGS: u32 = 1;
const INDEX_LISTS: u32 = 2;
const RESOURCE_TABLE: u32 = 3;
const FUNCTION_TABLE: u32 = 4;

/// The word at `index` of a record or list.
fn word(bytes: &[u8], index: usize) -> Option<u32> {
    word_at(bytes, index.checked_mul(4)?)
}

fn section(part: &[u8], kind: u32) -> Option<&[u8]> {
    let offsets = (2..).take(word(part, 1)? as usize).map_while(|index| word(part, index));
    let header =
        offsets.filter_map(|offset| part.get(offset as usize..)).find(|header| word(header, 0) == Some(kind))?;
    header.get(8..)?.get(..word(header, 1)? as usize)
}

fn records(part: &[u8], kind: u32) -> Option<Vec<&[u8]>> {
    let table = section(part, kind)?;
    let (count, stride) = (word(table, 0)?, word(table, 1).filter(|&stride| stride > 0)?);
    Some(table[8..].chunks_exact(stride as usize).take(count as usize).collect())
}

pub fn read(part: &[u8], module: &Module, resources: &[Resource]) -> Option<Vec<Function>> {
    const USES_DERIVATIVES: u64 = 1 << 40;
    const EARLY_DEPTH_FLAG: u32 = 1 << 3;
    let (strings, lists) = (section(part, STRINGS)?, section(part, INDEX_LISTS).unwrap_or_default());
    let resource_records = records(part, RESOURCE_TABLE).unwrap_or_default();
    let resource = |index: u32| {
        let record = resource_records.get(index as usize)?;
        let key = (word(record, 0)?, word(record, 2)?);
        resources.iter().position(|resource| (resource.class() as u32, resource.id) == key)
    };
    let string = |at: u32| std::ffi::CStr::from_bytes_until_nul(strings.get(at as usize..)?).ok()?.to_str().ok();
    let function = |record: &[u8]| {
        let name = string(word(record, 0)?)?;
        let list = word(record, 2)? as usize;
        let used = (1..=word(lists, list).unwrap_or(0) as usize).map_while(|at| word(lists, list + at));
        let is_named = |entry: &hlslc_bitcode::MdView| match entry.at(0).value() {
            Some(hlslc_bitcode::Value::Function(function)) => module[function].name == name,
            _ => entry.at(1).str() == name,
        };
        let entry = module.named("dx.entryPoints").iter().map(|&id| module.view(id)).find(is_named);
        let is_early = entry.is_some_and(|entry| entry.at(4).tagged(tag::FLAGS).u32() & EARLY_DEPTH_FLAG != 0);
        let features = u64::from(word(record, 7)?) | u64::from(word(record, 8)?) << 32;
        let features = features & !(USES_DERIVATIVES | EARLY_DEPTH_REQUIREMENT);
        Some(Function {
            name: string(word(record, 1)?)?.to_owned(),
            symbol: name.to_owned(),
            stage: super::stage(word(record, 4)?).unwrap_or(Stage::Library),
            resources: used.take(resources.len()).filter_map(resource).collect(),
            requirements: features | if is_early { EARLY_DEPTH_REQUIREMENT } else { 0 },
            threads: entry.and_then(|entry| super::threads(entry.at(4))),
        })
    };
    let mut functions: Vec<_> = records(part, FUNCTION_TABLE)?.into_iter().filter_map(function).collect();
    functions.sort_by(|a, b| a.symbol.cmp(&b.symbol));
    Some(functions)
}
