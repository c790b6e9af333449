//! The parts of a finished DXIL container that are handed out separately or stripped.

use hlslc_bitcode::container::{Builder, Container, Hash};
use hlslc_flags::Arguments;

use crate::Output;

pub fn separate(output: &mut Output, args: &Arguments) {
    let Ok(mut container) = Container::parse(&output.object) else { return };
    output.hash = container.part(*b"HASH").and_then(|part| part.try_into().ok());
    output.root_signature = container.part(*b"RTS0").map(|part| {
        let mut alone = Builder::new();
        alone.add(*b"RTS0", part);
        alone.finish(Hash::Validated)
    });
    // Parts with their headers, but with no container around them.
    let framed =
        |tag: [u8; 4]| container.part(tag).map(|part| [&tag[..], &(part.len() as u32).to_le_bytes(), part].concat());
    output.reflection = framed(*b"STAT").map(|stat| [stat, framed(*b"RDAT").unwrap_or_default()].concat());

    let count = container.parts.len();
    container.parts.retain(|&(tag, _)| !args.strips(tag));
    if (1..count).contains(&container.parts.len()) {
        output.object = container.to_bytes();
    }
}
