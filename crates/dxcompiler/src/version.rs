//! `IDxcVersionInfo`, `2` and `3`, for any class.

use crate::com::*;

pub const INFO: Guid = Guid::new(0xb04f5b50_2059_4f12_a8ff_a1e0cde1cc7e);
pub const INFO2: Guid = Guid::new(0xfb6904c4_42f0_4b62_9c46_983af7da7c83);
pub const INFO3: Guid = Guid::new(0x5e13e843_9d25_473c_9ad2_03b2d0b44b1e);

/// Clients read 1.x as support for shader model 6.x.
const DXIL_MINOR_VERSION: u32 = 9;

pub extern "system" fn number<T>(_: This<T>, major: Out<u32>, minor: Out<u32>) -> HResult {
    guard(|| major.set(1).and(minor.set(DXIL_MINOR_VERSION)))
}

pub extern "system" fn flags<T>(_: This<T>, flags: Out<u32>) -> HResult {
    guard(|| flags.set(0))
}

/// Clients key their caches on this, so it names the release.
pub extern "system" fn commit<T>(this: This<T>, count: Out<u32>, hash: Out<*mut u8>) -> HResult {
    guard(|| count.set(0).and_then(|()| text(this, hash).ok()))
}

pub extern "system" fn text<T>(_: This<T>, text: Out<*mut u8>) -> HResult {
    guard(|| {
        text.set(std::ptr::null_mut())?;
        text.set(hand_over(concat!("hlslc-", env!("CARGO_PKG_VERSION"), "\0").as_bytes())?)
    })
}
