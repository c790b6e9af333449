//! Large blocks, in whole pages. Freed ones are joined, so that a long build keeps reusing the same memory.

use std::ptr::null_mut;

pub const PAGE: usize = 4 << 10;
pub const LARGEST: usize = 16 << 20;
pub const HUGE_PAGE: usize = 2 << 20;
const REGION: usize = 2 * LARGEST;
/// Past this many gaps, the smallest is given up.
const GAP_LIMIT: usize = 512;

/// Free pages.
#[derive(Clone, Copy)]
struct Gap {
    start: *mut u8,
    bytes: usize,
}

impl Gap {
    fn end(self) -> *mut u8 {
        self.start.wrapping_add(self.bytes)
    }
}

/// Every size that it is given is a multiple of [`PAGE`].
pub struct Pages {
    /// The first `count` are in the order of their addresses. No two touch.
    gaps: [Gap; GAP_LIMIT],
    count: usize,
}

impl Pages {
    pub const fn new() -> Self {
        Pages { gaps: [Gap { start: null_mut(), bytes: 0 }; GAP_LIMIT], count: 0 }
    }

    /// Null if the system has no more. The smallest gap that fits is taken, so untouched memory comes last.
    pub fn take(&mut self, bytes: usize) -> *mut u8 {
        let fitting = self.gaps[..self.count].iter().enumerate().filter(|(_, gap)| gap.bytes >= bytes);
        match fitting.min_by_key(|(_, gap)| gap.bytes) {
            Some((index, _)) => self.cut(index, bytes),
            None => map_region().map_or(null_mut(), |region| {
                self.give_back(region.wrapping_add(bytes), REGION - bytes);
                region
            }),
        }
    }

    /// Takes the pages at `start`, if they are free.
    pub fn take_at(&mut self, start: *mut u8, bytes: usize) -> bool {
        let index = self.gaps[..self.count].binary_search_by_key(&start, |gap| gap.start).ok();
        index.filter(|&index| self.gaps[index].bytes >= bytes).map(|index| self.cut(index, bytes)).is_some()
    }

    pub fn give_back(&mut self, start: *mut u8, bytes: usize) {
        if self.count == GAP_LIMIT {
            self.remove((0..GAP_LIMIT).min_by_key(|&index| self.gaps[index].bytes).unwrap_or(0));
        }
        let mut gap = Gap { start, bytes };
        let index = self.gaps[..self.count].partition_point(|other| other.start < start);
        if index < self.count && gap.end() == self.gaps[index].start {
            gap.bytes += self.remove(index).bytes;
        }
        match self.gaps[..index].last_mut() {
            Some(before) if before.end() == start => before.bytes += gap.bytes,
            _ => {
                self.gaps.copy_within(index..self.count, index + 1);
                self.gaps[index] = gap;
                self.count += 1;
            }
        }
    }

    fn cut(&mut self, index: usize, bytes: usize) -> *mut u8 {
        let Gap { start, bytes: free } = self.gaps[index];
        self.gaps[index] = Gap { start: start.wrapping_add(bytes), bytes: free - bytes };
        if free == bytes {
            self.remove(index);
        }
        start
    }

    fn remove(&mut self, index: usize) -> Gap {
        let gap = self.gaps[index];
        self.gaps.copy_within(index + 1..self.count, index);
        self.count -= 1;
        gap
    }
}

/// Regions are never unmapped, and never touch each other.
#[cold]
fn map_region() -> Option<*mut u8> {
    let (access, kind) = (libc::PROT_READ | libc::PROT_WRITE, libc::MAP_PRIVATE | libc::MAP_ANONYMOUS);
    // SAFETY: a new anonymous mapping disturbs no other memory.
    let start = unsafe { libc::mmap(null_mut(), REGION + HUGE_PAGE, access, kind, -1, 0) };
    if start == libc::MAP_FAILED {
        return None;
    }
    Some(prefer_huge_pages(start.map_addr(|address| address.next_multiple_of(HUGE_PAGE)).cast(), REGION))
}

/// Gives `start` back. If the advice is refused, ordinary pages are used.
pub fn prefer_huge_pages(start: *mut u8, bytes: usize) -> *mut u8 {
    let before = start.addr() % PAGE;
    if bytes >= HUGE_PAGE {
        // SAFETY: this advice changes no content, whatever the range.
        unsafe { libc::madvise(start.wrapping_sub(before).cast(), before + bytes, libc::MADV_HUGEPAGE) };
    }
    start
}

#[test]
fn freed_neighbours_make_room_for_a_larger_block() {
    let mut pages = Pages::new();
    let blocks = [(); 4].map(|()| pages.take(8 * PAGE));
    assert!(!pages.take_at(blocks[1], PAGE));
    for index in [0, 2, 1] {
        pages.give_back(blocks[index], 8 * PAGE);
    }
    assert_eq!(pages.take(20 * PAGE), blocks[0]);
    assert!(pages.take_at(blocks[0].wrapping_add(20 * PAGE), 4 * PAGE));
    assert_eq!(pages.take(PAGE), blocks[3].wrapping_add(8 * PAGE));
}
