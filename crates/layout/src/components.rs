//! Finds the connected components.

use petgraph::unionfind::UnionFind;

use crate::diagram::Diagram;
use crate::groups::{Groups, ROOT};
use crate::table::{NONE, Table};

/// Boxes are in one component if edges or a group join them.
pub struct Components {
    pub count: usize,
    pub of_box: Table<u32>,
    pub of_group: Table<u32>,
}

impl Components {
    pub fn new(diagram: &Diagram, groups: &Groups) -> Self {
        let boxes = diagram.boxes.len() as u32;
        let mut sets = UnionFind::<u32>::new(diagram.boxes.len() + groups.parent.len());
        let members = groups.of_box.ids().map(|item| (item, groups.of_box[item]));
        let children = groups.proper().map(|group| (boxes + group, groups.parent[group]));
        let held = members.chain(children).filter(|&(_, group)| group != ROOT).map(|(id, group)| (id, boxes + group));
        for (a, b) in held.chain(diagram.edges.iter().map(|edge| (edge.from, edge.to))) {
            sets.union(a, b);
        }
        let labels = Table::from(sets.into_labeling());
        let mut number = Table::filled(NONE, labels.len());
        let mut count = 0;
        for item in 0..boxes {
            if number[labels[item]] == NONE {
                number[labels[item]] = count;
                count += 1;
            }
        }
        let numbered = |ids: std::ops::Range<u32>| ids.map(|id| number[labels[id]]).collect();
        Self { count: count as usize, of_box: numbered(0..boxes), of_group: numbered(boxes..labels.ids().end) }
    }
}
