//! The tree of groups, under one root that holds everything.

use crate::diagram::Diagram;
use crate::table::Table;

/// The group of the boxes that have none. The diagram's group `g` is `g + 1` here.
pub const ROOT: u32 = 0;

pub struct Groups {
    /// Always a smaller id, except at the root.
    pub parent: Table<u32>,
    pub of_box: Table<u32>,
}

impl Groups {
    pub fn new(diagram: &Diagram) -> Self {
        let shifted = |group: Option<u32>| group.map_or(ROOT, |group| group + 1);
        let parents = diagram.groups.iter().zip(0..).map(|(group, id)| shifted(group.parent.filter(|&up| up < id)));
        Self {
            parent: [ROOT].into_iter().chain(parents).collect(),
            of_box: diagram.boxes.iter().map(|item| shifted(item.group)).collect(),
        }
    }

    /// Every group but the root, parents first.
    pub fn proper(&self) -> std::ops::Range<u32> {
        1..self.parent.len() as u32
    }

    /// The innermost group that holds both.
    pub fn common(&self, mut a: u32, mut b: u32) -> u32 {
        while a != b && a.min(b) != ROOT {
            (a, b) = (self.parent[a.max(b)], a.min(b));
        }
        a.min(b)
    }

    /// From `inner` outwards, stopping short of its ancestor `outer`.
    pub fn within(&self, inner: u32, outer: u32) -> impl Iterator<Item = u32> + Clone {
        std::iter::successors(Some(inner), |&group| Some(self.parent[group])).take_while(move |&group| group != outer)
    }
}
