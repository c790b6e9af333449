//! `IDxcIncludeHandler`: calling the client's, and the default one.

use std::io;

use hlslc::{FileSystem, Includes, Source};

use crate::blob::{self, Blob};
use crate::com::*;

pub struct FromDisk;

class!(FromDisk { [Guid::new(0x7f61fc7d_950d_467f_b3e3_3c02fb49187c)] => [load_source], });

extern "system" fn load_source(_: This<FromDisk>, path: WideText, out: Out<Option<Ref>>) -> HResult {
    give(out, || load_file(&path, blob::UNKNOWN_PAGE))
}

pub fn load_file(path: &WideText, code_page: u32) -> Result<Ref> {
    let path = path.get().ok_or(HResult::POINTER)?;
    // A device would never end.
    let bytes = std::path::Path::new(&path).is_file().then(|| std::fs::read(&path).ok()).flatten();
    Ok(Blob::copy(&bytes.ok_or(HResult::FILE_NOT_FOUND)?, code_page))
}

/// The client's handler, if it gave one.
pub struct Handler(pub Option<Borrowed>);

impl Handler {
    /// Any failure means that the file is not there.
    pub fn load(&self, path: &str) -> Option<Ref> {
        let handler = self.0.as_ref()?;
        // Clients match on the `./` that DXC puts before a relative path.
        let is_rooted = path.starts_with('/') || path.starts_with("./") || path.get(1..2) == Some(":");
        let path = to_wide(&if is_rooted { path.to_owned() } else { format!("./{path}") });
        let mut blob = None;
        // SAFETY: this is `LoadSource`.
        let load =
            unsafe { handler.method::<extern "system" fn(Borrowed, *const WideChar, &mut Option<Ref>) -> HResult>(3) };
        match load(handler.borrow(), path.as_ptr(), &mut blob).ok() {
            Ok(()) => blob,
            // A handler that fails may leave anything there.
            Err(_) => {
                std::mem::forget(blob);
                None
            }
        }
    }
}

impl Includes for &Handler {
    fn read(&mut self, path: &str) -> io::Result<Source> {
        // Some clients' blobs claim interfaces that they lack, so they are not asked for their encoding.
        self.load(path).map(|blob| Source::from_bytes(blob::bytes_of(&blob))).ok_or(io::ErrorKind::NotFound.into())
    }

    fn correct_case(&mut self, path: &str) -> Option<String> {
        self.0.as_ref().and_then(|_| (&FileSystem::default()).correct_case(path))
    }
}
