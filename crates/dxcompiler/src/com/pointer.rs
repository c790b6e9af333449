//! The pointers that callers pass. Each is null, or valid for the length of the call.

use std::ffi::{CStr, c_char};

use super::{HResult, Ref, Result};

#[cfg(windows)]
pub type WideChar = u16;
#[cfg(not(windows))]
pub type WideChar = u32;

/// With a final NUL.
pub fn to_wide(text: &str) -> Vec<WideChar> {
    cfg_select! {
        windows => text.encode_utf16().chain([0]).collect(),
        _ => text.chars().map(u32::from).chain([0]).collect(),
    }
}

/// Where a result goes. What it held before is not read.
#[repr(transparent)]
pub struct Out<T>(*mut T);

impl<T> Out<T> {
    pub fn set(&self, value: T) -> Result {
        if self.0.is_null() {
            return Err(HResult::POINTER);
        }
        // SAFETY: the caller gave it to be written.
        unsafe { self.0.write(value) };
        Ok(())
    }
}

impl Out<Option<Ref>> {
    /// Leaves null on failure, as COM demands.
    pub fn give(&self, make: impl FnOnce() -> Result<Ref>) -> Result {
        self.set(None)?;
        self.set(Some(make()?))
    }
}

/// The start of an array whose length is another argument.
#[repr(transparent)]
pub struct Array<T>(pub(crate) *const T);

impl<T> Array<T> {
    /// # Safety
    /// `count` must be the length that the caller gave with it.
    pub unsafe fn get(&self, count: usize) -> Result<&[T]> {
        match count {
            0 => Ok(&[]),
            _ if self.0.is_null() => Err(HResult::INVALID_ARGUMENT),
            // SAFETY: the caller of the method vouches for `count` items.
            _ => Ok(unsafe { std::slice::from_raw_parts(self.0, count) }),
        }
    }
}

/// `DxcBuffer`
#[repr(C)]
pub struct Buffer {
    start: Array<u8>,
    size: usize,
    pub code_page: u32,
}

impl Buffer {
    pub fn bytes(&self) -> Result<&[u8]> {
        // SAFETY: the two fields belong together.
        unsafe { self.start.get(self.size) }
    }
}

#[repr(transparent)]
pub struct WideText(*const WideChar);

impl WideText {
    pub fn get(&self) -> Option<String> {
        // SAFETY: it is not null, and reading stops at its NUL.
        let units =
            (!self.0.is_null()).then(|| (0..).map(|at| unsafe { *self.0.add(at) }).take_while(|&unit| unit != 0))?;
        Some(cfg_select! {
            windows => String::from_utf16_lossy(&units.collect::<Vec<_>>()),
            _ => units.map(|unit| char::from_u32(unit).unwrap_or(char::REPLACEMENT_CHARACTER)).collect(),
        })
    }
}

#[repr(transparent)]
pub struct Text(*const c_char);

impl Text {
    pub fn get(&self) -> Option<&str> {
        // SAFETY: it is not null, and ends in a NUL.
        (!self.0.is_null()).then(|| unsafe { CStr::from_ptr(self.0) })?.to_str().ok()
    }
}

#[cfg_attr(windows, link(name = "ole32"))]
unsafe extern "system" {
    #[cfg_attr(windows, link_name = "CoTaskMemAlloc")]
    safe fn malloc(size: usize) -> *mut u8;
}

/// A copy that the caller frees with `CoTaskMemFree`.
pub fn hand_over<T: Copy>(items: &[T]) -> Result<*mut T> {
    let copy = std::ptr::NonNull::new(malloc(size_of_val(items)).cast::<T>()).ok_or(HResult::OUT_OF_MEMORY)?;
    // SAFETY: the allocation is new, large enough, and aligned for any character.
    unsafe { copy.as_ptr().copy_from_nonoverlapping(items.as_ptr(), items.len()) };
    Ok(copy.as_ptr())
}
