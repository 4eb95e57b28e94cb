//! The class counts of a timeline's graphs, each as its changes from the one before.

use std::sync::Arc;

use super::columns::{Column, Reader, Writer};
use irscope_analysis::summary::{ClassCount, Summary};
use irscope_store::Timeline;

/// Every class of a timeline in order, with its latest nodes, duplicates and uses.
pub struct Tallies(Vec<(Arc<str>, [u32; 3])>);

impl Tallies {
    pub fn write_classes(out: &mut Writer, timeline: &Timeline) -> Self {
        let counts = timeline.changes().flat_map(|(_, snapshot)| &snapshot.summary.classes);
        let classes: std::collections::BTreeSet<_> = counts.map(|count| &count.class).collect();
        out.count(Column::Main, classes.len());
        classes.iter().for_each(|class| out.text(Column::Class, class));
        Tallies(classes.into_iter().map(|class| (class.clone(), [0; 3])).collect())
    }

    pub fn write(&mut self, out: &mut Writer, summary: &Summary) {
        let now = |class| summary.class(class).map_or([0; 3], |count| [count.nodes, count.duplicates, count.uses]);
        let rows = self.0.iter().map(|(class, had)| (*had, now(class))).enumerate();
        let changes: Vec<_> = rows.filter(|(_, (had, has))| had != has).collect();
        out.count(Column::Tally, changes.len());
        let mut next = 0;
        for (row, (had, has)) in changes {
            out.count(Column::Tally, row - std::mem::replace(&mut next, row + 1));
            had.into_iter().zip(has).for_each(|(had, has)| out.change(Column::Tally, had, has));
            self.0[row].1 = has;
        }
    }

    pub fn read_classes(input: &mut Reader) -> Option<Self> {
        let rows = input.list(Column::Main, |input| Some((Arc::from(input.text(Column::Class)?), [0; 3])))?;
        rows.is_sorted_by(|a, b| a.0 < b.0).then_some(Tallies(rows))
    }

    /// The classes of a graph that has `unique` nodes.
    pub fn read(&mut self, input: &mut Reader, unique: u32) -> Option<Vec<ClassCount>> {
        input.spend(self.0.len() * size_of::<ClassCount>())?;
        let mut rows = self.0.iter_mut();
        input.list(Column::Tally, |input| {
            for count in &mut rows.nth(input.uint(Column::Tally)?)?.1 {
                *count = input.change(Column::Tally, *count)?;
            }
            Some(())
        })?;
        let total = |measure: usize| self.0.iter().try_fold(0u32, |sum, row| sum.checked_add(row.1[measure]));
        let adds_up = total(0)? == unique && total(2).is_some() && self.0.iter().all(|row| row.1[1] <= row.1[0]);
        let present = self.0.iter().filter(|row| row.1[0] > 0).cloned();
        adds_up.then(|| {
            present.map(|(class, [nodes, duplicates, uses])| ClassCount { class, nodes, duplicates, uses }).collect()
        })
    }
}
