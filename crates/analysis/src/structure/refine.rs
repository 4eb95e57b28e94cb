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
    let mut users_by_test: Vec<Vec<u32>> = Vec::new();
    let mut tests = Vec::new();
    let mut unordered = vec![0; groups.len()];
    let mut splitter = 0;
    while splitter < partition.classes.len() {
        for edge in partition.items(splitter).iter().flat_map(|&item| &incoming[item]) {
            let seen = &mut unordered[edge.user as usize];
            let test = match edge.slot {
                Slot::At(index) => 2 * index as usize,
                Slot::Any => 2 * std::mem::replace(seen, *seen + 1) + 1,
            };
            if users_by_test.len() <= test {
                users_by_test.resize(test + 1, Vec::new());
            }
            if users_by_test[test].is_empty() {
                tests.push(test);
            }
            users_by_test[test].push(edge.user);
        }
        for test in tests.drain(..) {
            partition.split(&users_by_test[test]);
            users_by_test[test].drain(..).for_each(|user| unordered[user as usize] = 0);
        }
        splitter += 1;
    }
    partition.class_of.iter().map(|&class| partition.items(class as usize)[0]).collect()
}

struct Class {
    span: Range<usize>,
    /// How many items at the front of the span are about to be split off.
    marked: usize,
}

/// Items arranged so that each class is one span.
struct Partition {
    items: Vec<u32>,
    indices: Vec<u32>,
    class_of: Vec<u32>,
    classes: Vec<Class>,
    touched: Vec<u32>,
}

impl Partition {
    fn new(groups: &[u32]) -> Self {
        let count = groups.len();
        let rows = Lists::by_key(count, groups.iter().copied());
        let (mut items, mut classes) = (Vec::with_capacity(count), Vec::new());
        let (mut indices, mut class_of) = (vec![0; count], vec![0; count]);
        for row in rows.ids().map(|group| &rows[group]).filter(|row| !row.is_empty()) {
            for &item in row {
                (indices[item as usize], class_of[item as usize]) = (items.len() as u32, classes.len() as u32);
                items.push(item);
            }
            classes.push(Class { span: items.len() - row.len()..items.len(), marked: 0 });
        }
        Partition { items, indices, class_of, classes, touched: Vec::new() }
    }

    fn items(&self, class: usize) -> &[u32] {
        &self.items[self.classes[class].span.clone()]
    }

    /// Separates `chosen`, which repeats no item, from the rest. The smaller half of a class becomes a new class, so
    /// an item is in a splitter only O(log n) times.
    fn split(&mut self, chosen: &[u32]) {
        chosen.iter().for_each(|&item| self.mark(item as usize));
        while let Some(index) = self.touched.pop() {
            let class = &mut self.classes[index as usize];
            let middle = class.span.start + std::mem::take(&mut class.marked);
            let (front, back) = (class.span.start..middle, middle..class.span.end);
            if back.is_empty() {
                continue;
            }
            let (small, large) = if front.len() <= back.len() { (front, back) } else { (back, front) };
            class.span = large;
            for &item in &self.items[small.clone()] {
                self.class_of[item as usize] = self.classes.len() as u32;
            }
            self.classes.push(Class { span: small, marked: 0 });
        }
    }

    fn mark(&mut self, item: usize) {
        let class = &mut self.classes[self.class_of[item] as usize];
        if class.marked == 0 {
            self.touched.push(self.class_of[item]);
        }
        let (from, to) = (self.indices[item] as usize, class.span.start + class.marked);
        class.marked += 1;
        self.indices.swap(item, self.items[to] as usize);
        self.items.swap(from, to);
    }
}
