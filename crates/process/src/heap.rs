//! The command's allocator.
//!
//! A compilation lasts a few milliseconds, and with the system's allocator much of that is page faults. This one takes
//! huge pages, of which most shaders need one or two. Each thread carves blocks from its own region and keeps a free list
//! for each size. A small block never goes back to the system, which suits a short process and not a library.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::ptr::null_mut;

const ALIGNMENT: usize = 16;
/// Larger blocks come from the system, which can grow them without a copy.
const LARGEST: usize = 16 << 20;
const HUGE_PAGE: usize = 2 << 20;
const REGION: usize = 2 * LARGEST;
const CLASSES: usize = class_of(LARGEST).0 + 1;

pub struct Heap;

struct Local {
    /// The first free block of each class. A free block starts with the address of the next.
    free: [Cell<*mut u8>; CLASSES],
    /// The part of the region that has never been handed out.
    next: Cell<*mut u8>,
    left: Cell<usize>,
}

thread_local! {
    // With no destructor it can be used while its thread ends.
    static LOCAL: Local = const {
        Local { free: [const { Cell::new(null_mut()) }; CLASSES], next: Cell::new(null_mut()), left: Cell::new(0) }
    };
}

/// The class of a size above zero, and the size of that class's blocks: steps of 16, then four steps to each doubling.
#[inline]
const fn class_of(size: usize) -> (usize, usize) {
    let shift = ((size - 1) | 64).ilog2() as usize - 2;
    let steps = (size - 1) >> shift;
    ((shift - 4) * 4 + steps, (steps + 1) << shift)
}

#[inline]
fn is_small(layout: Layout) -> bool {
    layout.size() <= LARGEST && layout.align() <= ALIGNMENT
}

impl Local {
    #[inline]
    fn carve(&self, bytes: usize) -> *mut u8 {
        if self.left.get() < bytes && !self.map_region() {
            return null_mut();
        }
        self.left.set(self.left.get() - bytes);
        self.next.replace(self.next.get().wrapping_add(bytes))
    }

    #[cold]
    fn map_region(&self) -> bool {
        let (access, kind) = (libc::PROT_READ | libc::PROT_WRITE, libc::MAP_PRIVATE | libc::MAP_ANONYMOUS);
        // SAFETY: a new anonymous mapping disturbs no other memory.
        let start = unsafe { libc::mmap(null_mut(), REGION + HUGE_PAGE, access, kind, -1, 0) };
        if start == libc::MAP_FAILED {
            return false;
        }
        let start = start.map_addr(|address| address.next_multiple_of(HUGE_PAGE));
        // SAFETY: the range is in the new mapping. If the advice is refused, ordinary pages are used.
        unsafe { libc::madvise(start, REGION, libc::MADV_HUGEPAGE) };
        self.next.set(start.cast());
        self.left.set(REGION);
        true
    }
}

// SAFETY: a block is in at most one free list, and only while it is not in use. Regions are never unmapped, so a block
// may be freed on any thread. Every class's size is a multiple of the alignment.
unsafe impl GlobalAlloc for Heap {
    #[inline]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        if !is_small(layout) {
            // SAFETY: the caller's promises are passed on.
            return unsafe { System.alloc(layout) };
        }
        let (class, bytes) = class_of(layout.size());
        LOCAL.with(|local| match local.free[class].get() {
            block if block.is_null() => local.carve(bytes),
            // SAFETY: `dealloc` wrote the link.
            block => local.free[class].replace(unsafe { block.cast::<*mut u8>().read() }),
        })
    }

    #[inline]
    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: the layout tells where the block came from, and a small one has room for the link.
        unsafe {
            if !is_small(layout) {
                return System.dealloc(block, layout);
            }
            block.cast::<*mut u8>().write(LOCAL.with(|local| local.free[class_of(layout.size()).0].replace(block)));
        }
    }

    unsafe fn realloc(&self, block: *mut u8, old: Layout, size: usize) -> *mut u8 {
        // SAFETY: the caller vouches for the block and for the new layout, and the copy fits both blocks.
        unsafe {
            let new = Layout::from_size_align_unchecked(size, old.align());
            match (is_small(old), is_small(new)) {
                (false, false) => return System.realloc(block, old, size),
                (true, true) if class_of(old.size()) == class_of(size) => return block,
                _ => {}
            }
            let moved = self.alloc(new);
            if !moved.is_null() {
                moved.copy_from_nonoverlapping(block, old.size().min(size));
                self.dealloc(block, old);
            }
            moved
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[global_allocator]
    static HEAP: Heap = Heap;

    #[test]
    fn each_class_has_one_size_that_fits() {
        let mut sizes = [0; CLASSES];
        for size in (1..=LARGEST).filter(|size| size % ALIGNMENT <= 1) {
            let (class, bytes) = class_of(size);
            assert!(bytes >= size && bytes % ALIGNMENT == 0 && [0, bytes].contains(&sizes[class]));
            sizes[class] = bytes;
        }
    }

    #[test]
    fn blocks_keep_their_content_across_growth_and_threads() {
        let fill = || (0..40u8).map(|byte| vec![byte; 1 + (1 << (byte / 2))]).collect::<Vec<_>>();
        let mut blocks = std::thread::spawn(fill).join().unwrap();
        for (block, byte) in blocks.iter_mut().zip(0..) {
            block.resize(block.len() * 3, byte);
        }
        let others = fill();
        for (list, byte) in blocks.iter().zip(0..).chain(others.iter().zip(0..)) {
            assert!(list.iter().all(|&found| found == byte));
        }
    }
}
