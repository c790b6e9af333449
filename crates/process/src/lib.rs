//! What makes the command's short life cheap on Linux: its allocator, its entry point and a few system calls.
//! Elsewhere this is empty.

#![cfg(all(target_os = "linux", target_env = "gnu"))]

mod heap;
mod pages;

use std::ffi::CString;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

pub use heap::Heap;
use pages::HUGE_PAGE;

/// Defines C's `main`, for a `no_main` program, to give the status that the function `$run` gives.
///
/// Rust's own `main` first reads `/proc/self/maps` to describe stack overflows, which is a twentieth of a small
/// compilation. Compilations run on another stack anyway.
#[macro_export]
macro_rules! main {
    ($run:path) => {
        #[unsafe(export_name = "main")]
        extern "C" fn c_main() -> i32 {
            $crate::start($run)
        }
    };
}

/// Makes two existing files change places, at once. Unlike a rename over a file, it does not wait for a write to disk.
pub fn exchange(a: &Path, b: &Path) -> bool {
    let [Ok(a), Ok(b)] = [a, b].map(|path| CString::new(path.as_os_str().as_bytes())) else { return false };
    let here = libc::AT_FDCWD;
    // SAFETY: both strings outlive the call.
    unsafe { libc::syscall(libc::SYS_renameat2, here, a.as_ptr(), here, b.as_ptr(), libc::RENAME_EXCHANGE) == 0 }
}

/// As under Rust's `main`, a closed pipe is an error and not a signal, and no file can take a closed stream's number.
pub fn start(run: fn() -> u8) -> i32 {
    // SAFETY: no handler is installed, and a new descriptor takes the lowest free number.
    unsafe {
        libc::signal(libc::SIGPIPE, libc::SIG_IGN);
        for _closed in (0..=2).filter(|&stream| libc::fcntl(stream, libc::F_GETFD) == -1) {
            libc::open(c"/dev/null".as_ptr(), libc::O_RDWR);
        }
    }
    keep_code_in_huge_pages();
    run().into()
}

/// Mapping the program page by page is a fifteenth of a typical compilation. A run that finds it cached in small pages
/// asks the kernel to join them, for itself and for the next.
fn keep_code_in_huge_pages() {
    unsafe extern "C" {
        static __executable_start: u8;
        static etext: u8;
    }
    let (start, end) = (&raw const __executable_start, &raw const etext);
    // Only a program linked by `hlslc/link` has its code at the start of a huge page.
    if !start.addr().is_multiple_of(HUGE_PAGE) || end.addr() - start.addr() < 2 * HUGE_PAGE {
        return;
    }
    // SAFETY: the bytes are in the program's first segment. The advice changes no content, and may be refused.
    unsafe {
        // The C library has started from both huge pages, far from these bytes. So only small pages take a fault.
        let before = page_faults();
        for offset in [HUGE_PAGE / 2, HUGE_PAGE] {
            start.wrapping_add(offset).read_volatile();
        }
        if page_faults() > before {
            libc::madvise(start.cast_mut().cast(), end.addr() - start.addr(), libc::MADV_COLLAPSE);
        }
    }
}

fn page_faults() -> libc::c_long {
    // SAFETY: all zeros is a valid `rusage`.
    unsafe {
        let mut usage: libc::rusage = std::mem::zeroed();
        libc::getrusage(libc::RUSAGE_SELF, &mut usage);
        usage.ru_minflt + usage.ru_majflt
    }
}

/// Stands in for the C library's search for the program's folder, which a static program never needs: it loads no library.
#[unsafe(export_name = "__wrap__dl_get_origin")]
extern "C" fn unknown_origin() -> isize {
    -1
}

/// Stands in for the comparison of bytes. With AVX-512 the C library loads from an empty slice under a mask, and its
/// dangling address takes the processor hundreds of cycles to ignore.
///
/// # Safety
/// As for `memcmp`.
#[unsafe(export_name = "__wrap_bcmp")]
unsafe extern "C" fn compare_bytes(a: *const libc::c_void, b: *const libc::c_void, length: usize) -> libc::c_int {
    // SAFETY: the caller's promises are passed on.
    if length == 0 { 0 } else { unsafe { libc::memcmp(a, b, length) } }
}
