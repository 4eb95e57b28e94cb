//! A coarser problem, in which each subtree below some depth is one column. Sifting that moves whole branches.

use super::Stub;
use super::seed::Tree;
use crate::layout::NONE;
use crate::layout::columns::{Column, Kind};
use crate::layout::lists::{Lists, Table};

pub struct Folded {
    pub columns: Table<Column>,
    pub stubs: Lists<Stub>,
    pub order: Vec<u32>,
    /// What each of the real columns is folded into.
    fold_of: Table<u32>,
}

impl Folded {
    /// `None` if nothing lies deeper than `depth`.
    pub fn new(columns: &Table<Column>, stubs: &Lists<Stub>, tree: &Tree, depth: u32, order: &[u32]) -> Option<Self> {
        let mut folds = Table(Vec::<Column>::new());
        let mut fold_of = Table::filled(NONE, columns.len());
        let mut depths = Table::filled(0, columns.len());
        let mut heads = Table(Vec::new());
        for &(id, parent) in tree {
            // A lane that serves many branches belongs to none of them.
            let is_trunk = columns[id].kind != Kind::Boxes && stubs[id].len() > 3;
            depths[id] = if parent == NONE {
                0
            } else if is_trunk {
                1
            } else {
                depths[parent] + 1
            };
            if depths[id] > depth {
                fold_of[id] = fold_of[parent];
                folds[fold_of[id]].span.cover(columns[id].span);
            } else {
                fold_of[id] = folds.add(columns[id]);
                heads.add(id);
            }
        }
        if folds.len() == columns.len() {
            return None;
        }

        let is_head = |id: u32| heads[fold_of[id]] == id;
        let mut outward = Vec::new();
        for id in columns.ids() {
            outward.extend(stubs[id].iter().filter(|stub| fold_of[stub.far] != fold_of[id]).map(|&stub| {
                let lean = if is_head(id) && is_head(stub.far) { stub.lean } else { 0 };
                (fold_of[id], Stub { far: fold_of[stub.far], lean, ..stub })
            }));
        }
        let mut stubs = Lists::new(folds.len(), outward.iter().copied());
        stubs.ids().for_each(|fold| stubs[fold].sort_unstable_by_key(|stub| stub.gap));
        let order = order.iter().filter(|&&id| is_head(id)).map(|&id| fold_of[id]).collect();
        Some(Self { columns: folds, stubs, order, fold_of })
    }

    /// The real columns, in the order of their folds and then as they were in `before`.
    pub fn unfold(&self, before: &[u32]) -> Vec<u32> {
        let position = Table::positions(&self.order);
        Lists::new(position.len(), before.iter().map(|&id| (position[self.fold_of[id]], id))).all().to_vec()
    }
}
