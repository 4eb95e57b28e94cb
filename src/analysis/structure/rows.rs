//! Many short lists in one array.

/// A list for each of the numbers below some count.
#[derive(Clone, Debug, Default)]
pub(super) struct Rows<T> {
    starts: Vec<u32>,
    items: Vec<T>,
}

impl<T: Copy> Rows<T> {
    /// Sorts `(row, item)` pairs into `count` rows, each of which keeps their order.
    pub fn new(count: usize, pairs: impl Iterator<Item = (usize, T)> + Clone) -> Self {
        let mut starts = vec![0u32; count + 2];
        pairs.clone().for_each(|(row, _)| starts[row + 2] += 1);
        for row in 2..starts.len() {
            starts[row] += starts[row - 1];
        }
        let total = starts[count + 1] as usize;
        let mut items = pairs.clone().next().map_or_else(Vec::new, |(_, filler)| vec![filler; total]);
        // Filling a row moves its cursor to where the next row starts.
        pairs.for_each(|(row, item)| {
            items[starts[row + 1] as usize] = item;
            starts[row + 1] += 1;
        });
        Rows { starts, items }
    }

    pub fn get(&self, row: usize) -> &[T] {
        &self.items[self.starts[row] as usize..self.starts[row + 1] as usize]
    }
}
