//! The command's allocator.
//!
//! A compilation lasts a few milliseconds, and with the system's allocator much of that is page faults. This one takes
//! huge pages, of which most shaders need one or two. Each thread has its own [`Pages`] and a free list for each small
//! size. Little goes back to the system, which suits a short process and not a library.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::{Cell, RefCell};
use std::ptr::null_mut;

use crate::pages::{LARGEST, PAGE, Pages, prefer_huge_pages};

const ALIGNMENT: usize = 16;
const LARGEST_SMALL: usize = 16 << 10;
/// What is set aside at a time for cutting small blocks.
const SPARE: usize = 64 << 10;
const CLASSES: usize = class_of(LARGEST_SMALL).0 + 1;

pub struct Heap;

/// Where a block comes from, and its real size.
#[derive(Clone, Copy, PartialEq)]
enum Origin {
    Class(usize, usize),
    Pages(usize),
    /// It can grow the largest blocks without a copy.
    System,
}

impl Origin {
    #[inline]
    fn of(layout: Layout) -> Origin {
        match layout.size() {
            _ if layout.align() > ALIGNMENT => Origin::System,
            size @ ..=LARGEST_SMALL => Origin::Class(class_of(size).0, class_of(size).1),
            size @ ..=LARGEST => Origin::Pages(size.next_multiple_of(PAGE)),
            _ => Origin::System,
        }
    }
}

/// The class of a size above zero, and the size of that class's blocks: steps of 16, then four steps to each doubling.
#[inline]
const fn class_of(size: usize) -> (usize, usize) {
    let shift = ((size - 1) | 64).ilog2() as usize - 2;
    let steps = (size - 1) >> shift;
    ((shift - 4) * 4 + steps, (steps + 1) << shift)
}

struct Local {
    /// The first free block of each class. A free block starts with the address of the next.
    free: [Cell<*mut u8>; CLASSES],
    /// Where small blocks are cut from, and how many bytes are left there.
    spare: Cell<(*mut u8, usize)>,
    pages: RefCell<Pages>,
}

thread_local! {
    // With no destructor it can be used while its thread ends.
    static LOCAL: Local = const {
        let free = [const { Cell::new(null_mut()) }; CLASSES];
        Local { free, spare: Cell::new((null_mut(), 0)), pages: RefCell::new(Pages::new()) }
    };
}

impl Local {
    #[inline]
    fn pop(&self, class: usize) -> Option<*mut u8> {
        let block = self.free[class].get();
        // SAFETY: `push` wrote the link.
        let next = (!block.is_null()).then(|| unsafe { block.cast::<*mut u8>().read() })?;
        #[cfg(target_arch = "x86_64")]
        // SAFETY: any address may be prefetched.
        unsafe {
            std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(next.cast())
        };
        Some(self.free[class].replace(next))
    }

    /// # Safety
    /// The block has the class's size, and is not in use.
    #[inline]
    unsafe fn push(&self, class: usize, block: *mut u8) {
        // SAFETY: the smallest block has room for the link.
        unsafe { block.cast::<*mut u8>().write(self.free[class].replace(block)) };
    }

    #[inline]
    fn carve(&self, bytes: usize) -> *mut u8 {
        let (block, left) =
            Some(self.spare.get()).filter(|spare| spare.1 >= bytes).unwrap_or_else(|| (self.take_pages(SPARE), SPARE));
        if !block.is_null() {
            self.spare.set((block.wrapping_add(bytes), left - bytes));
        }
        block
    }

    #[cold]
    fn take_pages(&self, bytes: usize) -> *mut u8 {
        self.pages.borrow_mut().take(bytes)
    }
}

/// Out of line, since the rest of `dealloc` is copied into every drop.
///
/// # Safety
/// As for [`GlobalAlloc::dealloc`].
#[cold]
#[inline(never)]
unsafe fn free_large(block: *mut u8, layout: Layout) {
    match Origin::of(layout) {
        Origin::Pages(bytes) => LOCAL.with(|local| local.pages.borrow_mut().give_back(block, bytes)),
        // SAFETY: the caller's promises are passed on.
        _ => unsafe { System.dealloc(block, layout) },
    }
}

// SAFETY: a block is in at most one free list or gap, and only while it is not in use. Regions are never unmapped, so a
// block may be freed on any thread. Every size is a multiple of the alignment.
unsafe impl GlobalAlloc for Heap {
    // Copies of this would add 300 kB.
    #[inline(never)]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        match Origin::of(layout) {
            Origin::Class(class, bytes) => LOCAL.with(|local| local.pop(class).unwrap_or_else(|| local.carve(bytes))),
            Origin::Pages(bytes) => LOCAL.with(|local| local.take_pages(bytes)),
            // SAFETY: the caller's promises are passed on.
            Origin::System => prefer_huge_pages(unsafe { System.alloc(layout) }, layout.size()),
        }
    }

    #[inline]
    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: the layout tells where the block came from.
        unsafe {
            match Origin::of(layout) {
                Origin::Class(class, _) => LOCAL.with(|local| local.push(class, block)),
                _ => free_large(block, layout),
            }
        }
    }

    unsafe fn realloc(&self, block: *mut u8, old: Layout, size: usize) -> *mut u8 {
        let extend =
            |from, to| LOCAL.with(|local| local.pages.borrow_mut().take_at(block.wrapping_add(from), to - from));
        // SAFETY: the caller vouches for the block and for the new layout, and the copy fits both blocks.
        unsafe {
            let new = Layout::from_size_align_unchecked(size, old.align());
            match (Origin::of(old), Origin::of(new)) {
                (Origin::System, Origin::System) => return prefer_huge_pages(System.realloc(block, old, size), size),
                (from, to) if from == to => return block,
                (Origin::Pages(from), Origin::Pages(to)) if from < to && extend(from, to) => return block,
                (Origin::Pages(from), Origin::Pages(to)) if to < from => {
                    LOCAL.with(|local| local.pages.borrow_mut().give_back(block.wrapping_add(to), from - to));
                    return block;
                }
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
        for size in (1..=LARGEST_SMALL).filter(|size| size % ALIGNMENT <= 1) {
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
            let kept = random.usize(1..=blocks[index].len());
            blocks[index].truncate(kept);
            blocks[index].shrink_to_fit();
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
