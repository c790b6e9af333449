//! The `SRCI` part of a PDB: the sources and flags, from which a tool can compile the shader again.

use super::Bytes;
use crate::DebugInfo;

/// The kinds of section.
const CONTENTS: u32 = 0;
const NAMES: u32 = 1;
const ARGUMENTS: u32 = 2;

pub fn write(info: &DebugInfo) -> Vec<u8> {
    let (mut names, mut contents, mut arguments, mut count) = (Bytes::default(), Bytes::default(), Bytes::default(), 0);
    for (name, text) in info.files() {
        let [name_size, text_size] = [name, text].map(|string| string.len() as u32 + 1);
        names.bytes(&sized(&[0, name_size, text_size], &[name.as_bytes(), &[0]]));
        contents.bytes(&sized(&[0, text_size], &[text.as_bytes(), &[0]]));
        count += 1;
    }
    for (flag, value) in &info.arguments {
        arguments.string(flag);
        arguments.string(value);
    }
    // A word holds 16 bits of flags, which are 0, and above them the section's kind.
    let sections = [
        sized(&[NAMES << 16, 0, count], &[&(names.size() as u16).to_le_bytes(), &names.0]),
        sized(&[CONTENTS << 16], &[&sized(&[0, contents.size(), contents.size(), count], &[&contents.0])]),
        sized(&[ARGUMENTS << 16, 0, arguments.size(), info.arguments.len() as u32], &[&arguments.0]),
    ];
    sized(&[(sections.len() as u32) << 16], &[&sections.concat()])
}

/// A record that starts with its own size, padded to whole words.
fn sized(header: &[u32], data: &[&[u8]]) -> Vec<u8> {
    let (mut record, data) = (Bytes::default(), data.concat());
    let size = (4 + 4 * header.len() + data.len()).next_multiple_of(4);
    record.words([size as u32]).words(header.iter().copied()).bytes(&data).align();
    record.0
}
