//! `IDxcUtils`, and `IDxcLibrary`, which has most of the same methods in another order.

use hlslc_bitcode::container::Container;

use crate::arguments::{Define, List, Separate};
use crate::blob::{self, Blob, Owner};
use crate::com::*;
use crate::{includes, reflection};

pub struct Utils;

class!(Utils {
    [Guid::new(0x4605c4cb_2019_492a_ada4_65f20bb7d67f)] => [
        slice, pin, adopt, copy, load_file, stream, include_handler, as_utf8, as_wide, container_part,
        create_reflection, build_arguments, pdb_contents,
    ],
    [Guid::new(0xe5204dc7_d18c_4c3c_bdfb_851673980fe7)] =>
        [set_allocator, slice, load_file, pin, copy, adopt, include_handler, stream, as_utf8, as_wide],
});

type Made = Out<Option<Ref>>;

extern "system" fn slice(_: This<Utils>, whole: Option<Borrowed>, offset: u32, size: u32, out: Made) -> HResult {
    give(out, || {
        let whole = whole.ok_or(HResult::POINTER)?;
        let bytes = blob::bytes_of(&whole).get(offset as usize..).and_then(|rest| rest.get(..size as usize));
        Ok(Blob::part(&whole, bytes.ok_or(HResult::INVALID_ARGUMENT)?))
    })
}

extern "system" fn pin(_: This<Utils>, start: Array<u8>, size: u32, code_page: u32, out: Made) -> HResult {
    // SAFETY: the two arguments belong together.
    give(out, || Ok(Blob::view(unsafe { start.get(size as usize) }?, code_page, Owner::Caller)))
}

extern "system" fn copy(_: This<Utils>, start: Array<u8>, size: u32, code_page: u32, out: Made) -> HResult {
    // SAFETY: the two arguments belong together.
    give(out, || Ok(Blob::copy(unsafe { start.get(size as usize) }?, code_page)))
}

extern "system" fn adopt(
    _: This<Utils>,
    start: Array<u8>,
    allocator: Option<Borrowed>,
    size: u32,
    code_page: u32,
    out: Made,
) -> HResult {
    give(out, || {
        let owner = allocator.map_or(Owner::Caller, |allocator| Owner::Allocator(allocator.clone()));
        // SAFETY: the two arguments belong together.
        Ok(Blob::view(unsafe { start.get(size as usize) }?, code_page, owner))
    })
}

extern "system" fn load_file(_: This<Utils>, path: WideText, code_page: Option<&u32>, out: Made) -> HResult {
    give(out, || includes::load_file(&path, code_page.copied().unwrap_or(blob::UNKNOWN_PAGE)))
}

extern "system" fn include_handler(_: This<Utils>, out: Made) -> HResult {
    give(out, || Ok(Ref::new(includes::FromDisk)))
}

fn recode(text: Option<Borrowed>, encode: fn(&str) -> Ref, out: Made) -> HResult {
    give(out, || Ok(encode(blob::text_of(&*text.ok_or(HResult::POINTER)?).as_str().trim_end_matches('\0'))))
}

extern "system" fn as_utf8(_: This<Utils>, text: Option<Borrowed>, out: Made) -> HResult {
    recode(text, Blob::utf8, out)
}

extern "system" fn as_wide(_: This<Utils>, text: Option<Borrowed>, out: Made) -> HResult {
    recode(text, Blob::wide, out)
}

extern "system" fn container_part(
    _: This<Utils>,
    shader: Option<&Buffer>,
    tag: u32,
    start: Out<*const u8>,
    size: Out<u32>,
) -> HResult {
    guard(|| {
        let container =
            Container::parse(shader.ok_or(HResult::POINTER)?.bytes()?).or(Err(HResult::INVALID_CONTAINER))?;
        let part = container.part(tag.to_le_bytes()).ok_or(HResult::MISSING_PART)?;
        start.set(part.as_ptr()).and(size.set(part.len() as u32))
    })
}

extern "system" fn create_reflection(_: This<Utils>, data: Option<&Buffer>, iid: Option<&Guid>, out: Made) -> HResult {
    give(out, || reflection::create(data.ok_or(HResult::INVALID_ARGUMENT)?.bytes()?)?.query(iid))
}

extern "system" fn build_arguments(
    _: This<Utils>,
    name: WideText,
    entry: WideText,
    profile: WideText,
    words: Array<WideText>,
    word_count: u32,
    defines: Array<Define>,
    define_count: u32,
    out: Made,
) -> HResult {
    give(out, || {
        let (words, defines, list) = ((words, word_count), (defines, define_count), List::default());
        list.extend(
            Separate { name: name.get(), entry: entry.get(), profile: profile.get(), words, defines }.to_words()?,
        );
        Ok(Ref::new(list))
    })
}

extern "system" fn stream(_: This<Utils>, _blob: Option<Borrowed>, out: Made) -> HResult {
    give(out, || Err(HResult::NOT_IMPLEMENTED))
}

extern "system" fn pdb_contents(_: This<Utils>, _pdb: Option<Borrowed>, hash: Made, container: Made) -> HResult {
    _ = hash.set(None);
    give(container, || Err(HResult::NOT_IMPLEMENTED))
}

extern "system" fn set_allocator(_: This<Utils>, _allocator: Option<Borrowed>) -> HResult {
    HResult::NOT_IMPLEMENTED
}
