//! `IDxcContainerReflection` and `IDxcContainerBuilder`.

use std::sync::Mutex;

use hlslc_bitcode::container::{Container, Tag};

use crate::blob::{self, Blob};
use crate::com::*;
use crate::reflection;
use crate::result::{Kind, Outcome};

#[derive(Default)]
pub struct Reader(Mutex<Option<Ref>>);

class!(Reader {
    [Guid::new(0xd2c21b26_8350_4bdc_976a_331ce6f4c54c)] =>
        [load, part_count, part_kind, part_content, find_part, part_reflection],
});

impl Reader {
    fn read<T>(&self, read: impl FnOnce(&Ref, Container) -> Result<T>) -> Result<T> {
        let blob = lock(&self.0).clone().ok_or(HResult::INVALID_STATE)?;
        read(&blob, parse(blob::bytes_of(&blob))?)
    }

    fn read_part<T>(&self, index: u32, read: impl FnOnce(&Ref, Tag, &[u8]) -> Result<T>) -> Result<T> {
        self.read(|blob, container| {
            let &(tag, data) = container.parts.get(index as usize).ok_or(HResult::BOUNDS)?;
            read(blob, tag, data)
        })
    }
}

fn parse(bytes: &[u8]) -> Result<Container<'_>> {
    Container::parse(bytes).or(Err(HResult::INVALID_ARGUMENT))
}

extern "system" fn load(this: This<Reader>, container: Option<Borrowed>) -> HResult {
    guard(|| {
        container.as_ref().map(|blob| parse(blob::bytes_of(blob))).transpose()?;
        *lock(&this.0) = container.map(|blob| blob.clone());
        Ok(())
    })
}

extern "system" fn part_count(this: This<Reader>, out: Out<u32>) -> HResult {
    guard(|| this.read(|_, container| out.set(container.parts.len() as u32)))
}

extern "system" fn part_kind(this: This<Reader>, index: u32, out: Out<u32>) -> HResult {
    guard(|| this.read_part(index, |_, tag, _| out.set(u32::from_le_bytes(tag))))
}

extern "system" fn part_content(this: This<Reader>, index: u32, out: Out<Option<Ref>>) -> HResult {
    give(out, || this.read_part(index, |blob, _, data| Ok(Blob::part(blob, data))))
}

extern "system" fn find_part(this: This<Reader>, tag: u32, out: Out<u32>) -> HResult {
    let position =
        |_: &Ref, container: Container| Ok(container.parts.iter().position(|part| part.0 == tag.to_le_bytes()));
    guard(|| out.set(0).and_then(|()| out.set(this.read(position)?.ok_or(HResult::NOT_FOUND)? as u32)))
}

extern "system" fn part_reflection(
    this: This<Reader>,
    index: u32,
    iid: Option<&Guid>,
    out: Out<Option<Ref>>,
) -> HResult {
    give(out, || {
        this.read_part(index, |blob, tag, _| match &tag {
            b"DXIL" | b"ILDB" | b"STAT" => reflection::create(blob::bytes_of(blob))?.query(iid),
            _ => Err(HResult::NOT_IMPLEMENTED),
        })
    })
}

/// A container that is being edited, and why it is no longer valid, if it is not.
#[derive(Default)]
pub struct Builder(Mutex<(Vec<u8>, Option<String>)>);

class!(Builder { [Guid::new(0x334b1f50_2292_4b35_99a1_25588d8c17fe)] => [start, add_part, remove_part, finish], });

/// The parts that the shader does not need.
const EDITABLE: [Tag; 6] = [*b"ILDB", *b"ILDN", *b"STAT", *b"RTS0", *b"PRIV", *b"SRCI"];

/// `object` with the content of a file, as `-setprivate` and `-setrootsignature` add it.
pub fn attach(object: &[u8], tag: Tag, file: &[u8]) -> std::result::Result<Vec<u8>, String> {
    hlslc_reflect::attach_part(object, tag, file).map_err(|reason| format!("error: {reason}"))
}

extern "system" fn start(this: This<Builder>, container: Option<Borrowed>) -> HResult {
    guard(|| {
        let container = container.ok_or(HResult::INVALID_ARGUMENT)?;
        let bytes = blob::bytes_of(&container);
        parse(bytes).map(|_| *lock(&this.0) = (bytes.to_vec(), None))
    })
}

extern "system" fn add_part(this: This<Builder>, tag: u32, content: Option<Borrowed>) -> HResult {
    guard(|| {
        let (tag, (bytes, fault)) = (tag.to_le_bytes(), &mut *lock(&this.0));
        let content = content.filter(|_| EDITABLE.contains(&tag)).ok_or(HResult::INVALID_ARGUMENT)?;
        if parse(bytes)?.part(tag).is_some() {
            return Err(HResult::DUPLICATE_PART);
        }
        match attach(bytes, tag, blob::bytes_of(&content)) {
            Ok(edited) => *bytes = edited,
            Err(message) => *fault = Some(message),
        }
        Ok(())
    })
}

extern "system" fn remove_part(this: This<Builder>, tag: u32) -> HResult {
    guard(|| {
        let (tag, (bytes, _)) = (tag.to_le_bytes(), &mut *lock(&this.0));
        let mut container = parse(bytes).ok().filter(|_| EDITABLE.contains(&tag)).ok_or(HResult::INVALID_ARGUMENT)?;
        container.part(tag).ok_or(HResult::MISSING_PART)?;
        container.parts.retain(|part| part.0 != tag);
        *bytes = container.to_bytes();
        Ok(())
    })
}

extern "system" fn finish(this: This<Builder>, out: Out<Option<Ref>>) -> HResult {
    give(out, || {
        let (bytes, fault) = &*lock(&this.0);
        parse(bytes).or(Err(HResult::INVALID_STATE))?;
        Ok(Ref::new(Outcome::simple(Kind::OBJECT, fault.clone().map_or_else(|| Ok(Blob::binary(bytes)), Err))))
    })
}
