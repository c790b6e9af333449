//! As much of COM as DXC's interfaces need, as Windows and DXC's `WinAdapter.h` define it.

#[macro_use]
mod object;
mod pointer;

pub use object::{Borrowed, Class, Interface, Ref, Table, This, add_ref, query_interface, release};
pub use pointer::*;

use std::panic::{AssertUnwindSafe, catch_unwind};

#[cfg(windows)]
pub type Bool = i32;
#[cfg(not(windows))]
pub type Bool = u8;

#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(C)]
pub struct Guid(u32, u16, u16, [u8; 8]);

impl Guid {
    /// From the digits in the order in which they are written.
    pub const fn new(digits: u128) -> Guid {
        Guid((digits >> 96) as u32, (digits >> 80) as u16, (digits >> 64) as u16, (digits as u64).to_be_bytes())
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
#[repr(transparent)]
pub struct HResult(u32);

impl HResult {
    pub const OK: Self = Self(0);
    pub const FALSE: Self = Self(1);
    pub const BOUNDS: Self = Self(0x8000_000b);
    pub const NOT_IMPLEMENTED: Self = Self(0x8000_4001);
    pub const NO_INTERFACE: Self = Self(0x8000_4002);
    pub const POINTER: Self = Self(0x8000_4003);
    pub const FAIL: Self = Self(0x8000_4005);
    pub const CLASS_NOT_REGISTERED: Self = Self(0x8004_0154);
    pub const FILE_NOT_FOUND: Self = Self(0x8007_0002);
    pub const OUT_OF_MEMORY: Self = Self(0x8007_000e);
    pub const INVALID_ARGUMENT: Self = Self(0x8007_0057);
    /// Outside Windows DXC makes it from `ENOTSUP`.
    pub const NOT_FOUND: Self = Self(if cfg!(windows) { 0x8007_0490 } else { 0x8007_005f });
    pub const INVALID_STATE: Self = Self(0x8007_139f);
    pub const INVALID_CONTAINER: Self = Self(0x80aa_000d);
    pub const DUPLICATE_PART: Self = Self(0x80aa_0011);
    pub const MISSING_PART: Self = Self(0x80aa_0012);

    pub fn ok(self) -> Result {
        if self.0 >> 31 == 0 { Ok(()) } else { Err(self) }
    }
}

pub type Result<T = ()> = std::result::Result<T, HResult>;

/// Runs the body of a method.
pub fn guard(body: impl FnOnce() -> Result) -> HResult {
    catch_unwind(AssertUnwindSafe(body)).unwrap_or(Err(HResult::FAIL)).err().unwrap_or(HResult::OK)
}

/// The body of a method whose one result is an object.
pub fn give(out: Out<Option<Ref>>, make: impl FnOnce() -> Result<Ref>) -> HResult {
    guard(|| out.give(make))
}

/// A method that panicked has changed nothing that the next cannot use.
pub fn lock<T>(mutex: &std::sync::Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
}
