//! A vector with the layout's own indices.

use std::ops::{Index, IndexMut, Range};

/// Stands for an index where there is none.
pub const NONE: u32 = u32::MAX;

/// A vector indexed by the `u32` ids that the layout uses throughout.
#[derive(Clone)]
pub struct Table<T>(Vec<T>);

impl<T> Table<T> {
    pub fn new() -> Self {
        Self(Vec::new())
    }

    pub fn filled(value: T, count: usize) -> Self
    where
        T: Clone,
    {
        Self(vec![value; count])
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn iter(&self) -> std::slice::Iter<'_, T> {
        self.0.iter()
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

impl<T> From<Vec<T>> for Table<T> {
    fn from(values: Vec<T>) -> Self {
        Self(values)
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
