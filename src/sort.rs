//! Stable sorting through one copy of the standard sort. Each direct call adds a copy to the page, so only hot code
//! makes one.

use std::cmp::Ordering;

use smallvec::SmallVec;

pub trait Sort<T> {
    fn order_by(&mut self, compare: impl Fn(&T, &T) -> Ordering);

    fn order_by_key<K: Ord>(&mut self, key: impl Fn(&T) -> K) {
        self.order_by(|a, b| key(a).cmp(&key(b)));
    }

    fn order(&mut self)
    where
        T: Ord,
    {
        self.order_by(T::cmp);
    }
}

impl<T> Sort<T> for [T] {
    fn order_by(&mut self, compare: impl Fn(&T, &T) -> Ordering) {
        if self.len() < 2 {
            return;
        }
        let sources = sorted_places(self.len(), &|a, b| compare(&self[a as usize], &self[b as usize]));
        permute(sources, &mut |a, b| self.swap(a, b));
    }
}

type Places = SmallVec<[u32; 16]>;

#[inline(never)]
fn sorted_places(length: usize, compare: &dyn Fn(u32, u32) -> Ordering) -> Places {
    let mut places: Places = (0..length as u32).collect();
    places.sort_by(|&a, &b| compare(a, b));
    places
}

/// Brings to each place the item that `sources` names, a cycle at a time.
#[inline(never)]
fn permute(mut sources: Places, swap: &mut dyn FnMut(usize, usize)) {
    let sources = &mut sources[..];
    for start in 0..sources.len() {
        let mut place = start;
        loop {
            let source = std::mem::replace(&mut sources[place], place as u32) as usize;
            if source == start {
                break;
            }
            swap(place, source);
            place = source;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_order_is_that_of_the_standard_stable_sort() {
        let mut random = fastrand::Rng::with_seed(1);
        for length in (0..40).chain([1000]) {
            let mut items: Vec<_> = (0..length).map(|place| (random.u8(..20), place)).collect();
            let mut expected = items.clone();
            expected.sort_by_key(|item| item.0);
            items.order_by_key(|item| item.0);
            assert_eq!(items, expected);
        }
    }
}
