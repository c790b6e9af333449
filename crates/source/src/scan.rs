//! Searching text for bytes.
//!
//! On x86-64 this names SSE2 outright. Asking the processor for more takes a virtual machine longer than AVX2 saves.

cfg_select! {
    target_arch = "x86_64" => {
        use memchr::arch::x86_64::sse2::memchr::{One, Three};

        #[inline]
        pub fn find_byte(byte: u8, text: &[u8]) -> Option<usize> {
            One::new(byte).expect("x86-64 has SSE2").find(text)
        }

        #[inline]
        pub fn find_any_byte(a: u8, b: u8, c: u8, text: &[u8]) -> Option<usize> {
            Three::new(a, b, c).expect("x86-64 has SSE2").find(text)
        }
    }
    _ => {
        pub use memchr::{memchr as find_byte, memchr3 as find_any_byte};
    }
}
