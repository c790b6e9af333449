//! `IDxcBlob` and the interfaces that add an encoding to it.

use hlslc::Source;

use crate::com::*;

pub const BLOB: Guid = Guid::new(0x8ba5fb08_5195_40e2_ac58_0d989c3a0102);
const ENCODING: Guid = Guid::new(0x7241d424_2646_4191_97c0_98e96e42fc68);
const UTF8: Guid = Guid::new(0x3da636c9_ba71_4024_a301_30cbf125305b);
const WIDE: Guid = Guid::new(0xa3f84eab_0faa_497e_a39c_ee6ed60b2d84);

pub const UNKNOWN_PAGE: u32 = 0;
pub const UTF8_PAGE: u32 = 65001;
const UTF16_PAGE: u32 = 1200;
const UTF32_PAGE: u32 = 12000;
const WIDE_PAGE: u32 = if cfg!(windows) { UTF16_PAGE } else { UTF32_PAGE };

pub struct Blob {
    start: *const u8,
    size: usize,
    code_page: u32,
    owner: Owner,
}

/// What keeps a blob's bytes alive.
pub enum Owner {
    /// The caller has promised to.
    Caller,
    /// Of words, to be aligned for any text and for SPIR-V.
    Blob {
        _words: Vec<u32>,
    },
    Parent {
        _blob: Ref,
    },
    /// The bytes came from this `IMalloc`, and go back to it.
    Allocator(Ref),
}

class!(Blob {
    [BLOB, ENCODING, UTF8, WIDE] => [pointer, size, encoding, string_pointer, string_length],
}
    fn offers(&self, id: Guid) -> bool {
        let is_string = |page| self.code_page == page && (self.size == 0 || self.bytes().ends_with(&[0; 4][..self.unit()]));
        (id != UTF8 || is_string(UTF8_PAGE)) && (id != WIDE || is_string(WIDE_PAGE))
    }
);

impl Blob {
    /// `bytes` must live as long as `owner` says.
    pub fn view(bytes: &[u8], code_page: u32, owner: Owner) -> Ref {
        Ref::new(Blob { start: bytes.as_ptr(), size: bytes.len(), code_page, owner })
    }

    pub fn copy(bytes: &[u8], code_page: u32) -> Ref {
        // The spare word lets callers read any text as a C string.
        let mut words = vec![0u32; bytes.len() / 4 + 2];
        let start = words.as_mut_ptr().cast::<u8>();
        // SAFETY: `words` is new, and longer than `bytes`.
        unsafe { start.copy_from_nonoverlapping(bytes.as_ptr(), bytes.len()) };
        Ref::new(Blob { start, size: bytes.len(), code_page, owner: Owner::Blob { _words: words } })
    }

    pub fn binary(bytes: &[u8]) -> Ref {
        Blob::copy(bytes, UNKNOWN_PAGE)
    }

    /// Empty text has size 0. Other text ends in a NUL that the size counts.
    pub fn utf8(text: &str) -> Ref {
        Blob::copy(&if text.is_empty() { Vec::new() } else { [text.as_bytes(), &[0]].concat() }, UTF8_PAGE)
    }

    pub fn wide(text: &str) -> Ref {
        let bytes = to_wide(text).into_iter().flat_map(WideChar::to_ne_bytes).filter(|_| !text.is_empty());
        Blob::copy(&bytes.collect::<Vec<_>>(), WIDE_PAGE)
    }

    /// Some of the bytes of `parent`, without a copy.
    pub fn part(parent: &Ref, bytes: &[u8]) -> Ref {
        Blob::view(bytes, UNKNOWN_PAGE, Owner::Parent { _blob: parent.clone() })
    }

    fn bytes(&self) -> &[u8] {
        // SAFETY: they came from a slice, which `owner` keeps alive.
        unsafe { std::slice::from_raw_parts(self.start, self.size) }
    }

    fn unit(&self) -> usize {
        if self.code_page == WIDE_PAGE { size_of::<WideChar>() } else { 1 }
    }
}

impl Drop for Blob {
    fn drop(&mut self) {
        if let (Owner::Allocator(allocator), 1..) = (&self.owner, self.size) {
            // SAFETY: this is `IMalloc::Free`.
            unsafe { allocator.method::<extern "system" fn(Borrowed, *const u8)>(5)(allocator.borrow(), self.start) };
        }
    }
}

extern "system" fn pointer(this: This<Blob>) -> *const u8 {
    if this.size == 0 { std::ptr::from_ref(&0u32).cast() } else { this.start }
}

extern "system" fn size(this: This<Blob>) -> usize {
    this.size
}

extern "system" fn encoding(this: This<Blob>, is_known: Out<Bool>, code_page: Out<u32>) -> HResult {
    guard(|| is_known.set((this.code_page != UNKNOWN_PAGE).into()).and(code_page.set(this.code_page)))
}

extern "system" fn string_pointer(this: This<Blob>) -> *const u8 {
    pointer(this)
}

extern "system" fn string_length(this: This<Blob>) -> usize {
    (this.size / this.unit()).saturating_sub(1)
}

/// The content of anyone's blob. `blob` must be what an `IDxcBlob` argument or result held.
pub fn bytes_of(blob: &Ref) -> &[u8] {
    // SAFETY: these are `GetBufferPointer` and `GetBufferSize`, and the bytes live as long as the blob.
    unsafe {
        let start = blob.method::<extern "system" fn(Borrowed) -> *const u8>(3)(blob.borrow());
        let size = blob.method::<extern "system" fn(Borrowed) -> usize>(4)(blob.borrow());
        if start.is_null() { &[] } else { std::slice::from_raw_parts(start, size) }
    }
}

pub fn text_of(blob: &Ref) -> Source {
    let (mut is_known, mut code_page) = (0u32, UNKNOWN_PAGE);
    if let Ok(encoded) = blob.query(Some(&ENCODING)) {
        // SAFETY: this is `GetEncoding`. A zeroed word takes a `BOOL` of either size.
        let get = unsafe { encoded.method::<extern "system" fn(Borrowed, &mut u32, &mut u32) -> HResult>(5) };
        get(encoded.borrow(), &mut is_known, &mut code_page);
    }
    decode(bytes_of(blob), if is_known == 0 { UNKNOWN_PAGE } else { code_page })
}

pub fn decode(bytes: &[u8], code_page: u32) -> Source {
    let mark: &[u8] = match code_page {
        UTF16_PAGE => &[0xff, 0xfe],
        UTF32_PAGE => &[0xff, 0xfe, 0, 0],
        _ => &[],
    };
    if bytes.starts_with(mark) { Source::from_bytes(bytes) } else { Source::from_bytes(&[mark, bytes].concat()) }
}
