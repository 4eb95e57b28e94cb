//! Hopcroft's partition refinement, for inputs that are ordered or form a multiset, in O(m log n).

use std::ops::Range;

use irscope_lists::Lists;

/// Which input of its user an edge is.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Slot {
    At(u32),
    /// One of those whose order does not matter.
    Any,
}

#[derive(Clone, Copy)]
pub(super) struct Edge {
    pub user: u32,
    pub slot: Slot,
    pub input: u32,
}

/// Splits `groups` until the items of each have inputs in the same groups. Groups, given and returned, are named
/// by one of their items.
pub(super) fn refine(groups: &[u32], edges: &[Edge]) -> Vec<u32> {
    let incoming = Lists::new(groups.len(), edges.iter().map(|&edge| (edge.input, edge)));
    let mut partition = Partition::new(groups);
    // A test is "input i is in the splitter" (2i) or "more than k unordered inputs are" (2k + 1).
    let mut passers: Vec<Vec<u32>> = Vec::new();
    let mut tests = Vec::new();
    let mut unordered = vec![0; groups.len()];
    let mut splitter = 0;
    while splitter < partition.parts.len() {
        for edge in partition.items(splitter).iter().flat_map(|&item| &incoming[item]) {
            let seen = &mut unordered[edge.user as usize];
            let test = match edge.slot {
                Slot::At(index) => 2 * index as usize,
                Slot::Any => 2 * std::mem::replace(seen, *seen + 1) + 1,
            };
            if passers.len() <= test {
                passers.resize(test + 1, Vec::new());
            }
            if passers[test].is_empty() {
                tests.push(test);
            }
            passers[test].push(edge.user);
        }
        for test in tests.drain(..) {
            partition.split(&passers[test]);
            passers[test].drain(..).for_each(|user| unordered[user as usize] = 0);
        }
        splitter += 1;
    }
    partition.part_of.iter().map(|&part| partition.items(part as usize)[0]).collect()
}

struct Part {
    span: Range<usize>,
    /// How many items at the front of the span are about to be split off.
    marked: usize,
}

/// Items arranged so that each part is one span.
struct Partition {
    items: Vec<u32>,
    places: Vec<u32>,
    part_of: Vec<u32>,
    parts: Vec<Part>,
    touched: Vec<u32>,
}

impl Partition {
    fn new(groups: &[u32]) -> Self {
        let count = groups.len();
        let rows = Lists::by_key(count, groups.iter().copied());
        let (mut items, mut parts) = (Vec::with_capacity(count), Vec::new());
        let (mut places, mut part_of) = (vec![0; count], vec![0; count]);
        for row in rows.ids().map(|group| &rows[group]).filter(|row| !row.is_empty()) {
            for &item in row {
                (places[item as usize], part_of[item as usize]) = (items.len() as u32, parts.len() as u32);
                items.push(item);
            }
            parts.push(Part { span: items.len() - row.len()..items.len(), marked: 0 });
        }
        Partition { items, places, part_of, parts, touched: Vec::new() }
    }

    fn items(&self, part: usize) -> &[u32] {
        &self.items[self.parts[part].span.clone()]
    }

    /// Separates `chosen`, which repeats no item, from the rest. The smaller half of a part becomes a new part, so
    /// an item is in a splitter only O(log n) times.
    fn split(&mut self, chosen: &[u32]) {
        chosen.iter().for_each(|&item| self.mark(item as usize));
        while let Some(index) = self.touched.pop() {
            let part = &mut self.parts[index as usize];
            let middle = part.span.start + std::mem::take(&mut part.marked);
            let (front, back) = (part.span.start..middle, middle..part.span.end);
            if back.is_empty() {
                continue;
            }
            let (small, large) = if front.len() <= back.len() { (front, back) } else { (back, front) };
            part.span = large;
            for &item in &self.items[small.clone()] {
                self.part_of[item as usize] = self.parts.len() as u32;
            }
            self.parts.push(Part { span: small, marked: 0 });
        }
    }

    fn mark(&mut self, item: usize) {
        let part = &mut self.parts[self.part_of[item] as usize];
        if part.marked == 0 {
            self.touched.push(self.part_of[item]);
        }
        let (from, to) = (self.places[item] as usize, part.span.start + part.marked);
        part.marked += 1;
        self.places.swap(item, self.items[to] as usize);
        self.items.swap(from, to);
    }
}
