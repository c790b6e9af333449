//! One sorting routine for the many short lists of the back ends. Each use of the standard one adds 7 KB of code.

use std::cmp::Ordering;

/// Stable.
pub fn sort_by_key<T, K: Ord>(items: &mut [T], key: impl FnMut(&T) -> K) {
    let keys: Vec<K> = items.iter().map(key).collect();
    let mut sources = sorted_indices(keys.len(), &|a, b| keys[a].cmp(&keys[b]));
    for start in 0..sources.len() {
        let mut place = start;
        while sources[place] != start {
            let source = std::mem::replace(&mut sources[place], place);
            items.swap(place, source);
            place = source;
        }
        sources[place] = place;
    }
}

#[inline(never)]
fn sorted_indices(count: usize, compare: &dyn Fn(usize, usize) -> Ordering) -> Vec<usize> {
    let mut indices: Vec<usize> = (0..count).collect();
    indices.sort_by(|&a, &b| compare(a, b));
    indices
}

#[test]
fn it_agrees_with_the_standard_sort() {
    for count in 0..40 {
        let mut items: Vec<u32> = (0..count).map(|index| index * 37 % 41).collect();
        let mut expected = items.clone();
        expected.sort_by_key(|item| item % 7);
        sort_by_key(&mut items, |item| item % 7);
        assert_eq!(items, expected);
    }
}
