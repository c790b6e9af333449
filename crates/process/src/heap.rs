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
/// The least room that is set aside for cutting blocks.
const SPARE: usize = 32 << 10;
const HUGE_PAGE: usize = 2 << 20;
const REGION: usize = 2 * LARGEST;
const CLASSES: usize = class_of(LARGEST).0 + 1;

pub struct Heap;

struct Local {
    /// The first free block of each class. A free block starts with the address of the next.
    free: [Cell<*mut u8>; CLASSES],
    /// Where blocks are cut from.
    spare: Room,
    /// The part of the region that has never been handed out.
    fresh: Room,
}

struct Room {
    next: Cell<*mut u8>,
    left: Cell<usize>,
}

impl Room {
    const fn new() -> Room {
        Room { next: Cell::new(null_mut()), left: Cell::new(0) }
    }

    #[inline]
    fn take(&self, bytes: usize) -> *mut u8 {
        self.left.set(self.left.get() - bytes);
        self.next.replace(self.next.get().wrapping_add(bytes))
    }
}

thread_local! {
    // With no destructor it can be used while its thread ends.
    static LOCAL: Local = const {
        Local { free: [const { Cell::new(null_mut()) }; CLASSES], spare: Room::new(), fresh: Room::new() }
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
        if self.spare.left.get() < bytes && !self.find_room(bytes) {
            return null_mut();
        }
        self.spare.take(bytes)
    }

    /// Memory that has been used is cheaper than new, and the front end leaves large blocks for the back end.
    #[cold]
    fn find_room(&self, bytes: usize) -> bool {
        let bytes = bytes.max(SPARE);
        let sizes = std::iter::successors(Some(bytes), |size| Some(class_of(size + 1).1));
        let used = sizes.take_while(|&size| size <= LARGEST).find_map(|size| Some((self.pop(class_of(size).0)?, size)));
        if used.is_none() && self.fresh.left.get() < bytes && !self.map_region() {
            return false;
        }
        let (block, size) = used.unwrap_or_else(|| (self.fresh.take(bytes), bytes));
        let (mut rest, mut left) = (self.spare.next.replace(block), self.spare.left.replace(size));
        while left > 0 {
            let piece = (1 << left.ilog2()).min(LARGEST);
            // SAFETY: nothing else refers to the old spare room, and each power of two is the size of a class.
            unsafe { self.push(class_of(piece).0, rest) };
            (rest, left) = (rest.wrapping_add(piece), left - piece);
        }
        true
    }

    #[inline]
    fn pop(&self, class: usize) -> Option<*mut u8> {
        let block = self.free[class].get();
        // SAFETY: `push` wrote the link.
        (!block.is_null()).then(|| self.free[class].replace(unsafe { block.cast::<*mut u8>().read() }))
    }

    /// # Safety
    /// The block has the class's size, and is not in use.
    #[inline]
    unsafe fn push(&self, class: usize, block: *mut u8) {
        // SAFETY: the smallest block has room for the link.
        unsafe { block.cast::<*mut u8>().write(self.free[class].replace(block)) };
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
        self.fresh.next.set(start.cast());
        self.fresh.left.set(REGION);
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
        LOCAL.with(|local| local.pop(class).unwrap_or_else(|| local.carve(bytes)))
    }

    #[inline]
    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: the layout tells where the block came from.
        unsafe {
            if !is_small(layout) {
                return System.dealloc(block, layout);
            }
            LOCAL.with(|local| local.push(class_of(layout.size()).0, block));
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
    fn blocks_that_are_cut_from_freed_ones_do_not_overlap() {
        let (mut random, mut blocks) = (fastrand::Rng::with_seed(1), vec![Vec::new(); 200]);
        for round in 0..2000 {
            // Large blocks come first, so that the small ones find them free.
            let (index, bits) = (random.usize(..blocks.len()), random.u32(..21 - round / 200));
            let old = std::mem::replace(&mut blocks[index], vec![index as u8; random.usize(1..=1 << bits)]);
            assert!(old == vec![index as u8; old.len()]);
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
