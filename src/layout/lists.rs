//! Many short lists in two flat arrays.

use std::ops::{Index, IndexMut, Range};

pub struct Lists<T = u32> {
    starts: Vec<u32>,
    items: Vec<T>,
}

impl<T: Copy + Default> Lists<T> {
    /// Deals `(list, item)` pairs into `count` lists, keeping their order.
    pub fn new(count: usize, pairs: impl Iterator<Item = (u32, T)> + Clone) -> Self {
        let mut starts = vec![0u32; count + 2];
        pairs.clone().for_each(|(list, _)| starts[list as usize + 2] += 1);
        for list in 2..starts.len() {
            starts[list] += starts[list - 1];
        }
        let mut items = vec![T::default(); starts[count + 1] as usize];
        pairs.for_each(|(list, item)| {
            let next = &mut starts[list as usize + 1];
            items[*next as usize] = item;
            *next += 1;
        });
        starts.pop();
        Self { starts, items }
    }
}

impl Lists {
    /// Lists the indices of `keys` under their values.
    pub fn by_key(count: usize, keys: impl Iterator<Item = u32> + Clone) -> Self {
        Self::new(count, keys.zip(0..))
    }
}

impl<T> Lists<T> {
    /// The range of the lists' own indices.
    pub fn ids(&self) -> Range<u32> {
        0..self.starts.len() as u32 - 1
    }

    /// Every item, list after list.
    pub fn all(&self) -> &[T] {
        &self.items
    }

    #[inline]
    fn range(&self, list: u32) -> Range<usize> {
        self.starts[list as usize] as usize..self.starts[list as usize + 1] as usize
    }
}

impl<T> Index<u32> for Lists<T> {
    type Output = [T];

    #[inline]
    fn index(&self, list: u32) -> &[T] {
        &self.items[self.range(list)]
    }
}

impl<T> IndexMut<u32> for Lists<T> {
    #[inline]
    fn index_mut(&mut self, list: u32) -> &mut [T] {
        let range = self.range(list);
        &mut self.items[range]
    }
}

/// A vector indexed by the `u32` ids that the layout uses throughout.
#[derive(Clone)]
pub struct Table<T>(pub Vec<T>);

impl<T> Table<T> {
    pub fn filled(value: T, count: usize) -> Self
    where
        T: Clone,
    {
        Self(vec![value; count])
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn ids(&self) -> Range<u32> {
        0..self.0.len() as u32
    }

    /// Appends `value` and returns its id.
    pub fn add(&mut self, value: T) -> u32 {
        self.0.push(value);
        self.0.len() as u32 - 1
    }
}

impl Table<u32> {
    /// Where each id stands in `order`, a permutation.
    pub fn positions(order: &[u32]) -> Self {
        let mut positions = Self::filled(0, order.len());
        order.iter().zip(0..).for_each(|(&id, position)| positions[id] = position);
        positions
    }
}

impl<T> FromIterator<T> for Table<T> {
    fn from_iter<I: IntoIterator<Item = T>>(values: I) -> Self {
        Self(values.into_iter().collect())
    }
}

impl<T> Index<u32> for Table<T> {
    type Output = T;

    #[inline]
    fn index(&self, id: u32) -> &T {
        &self.0[id as usize]
    }
}

impl<T> IndexMut<u32> for Table<T> {
    #[inline]
    fn index_mut(&mut self, id: u32) -> &mut T {
        &mut self.0[id as usize]
    }
}
