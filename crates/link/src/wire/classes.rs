//! The class counts of a timeline's graphs, each as its changes from the one before.

use std::sync::Arc;

use irscope_analysis::summary::{ClassCount, Summary};
use irscope_store::Timeline;

use super::columns::{Column, Reader, Writer};

/// Every class of a timeline in order, with its latest nodes, duplicates and uses.
pub struct ClassTallies(Vec<ClassCount>);

fn measures(&ClassCount { class: _, nodes, duplicates, uses }: &ClassCount) -> [u32; 3] {
    [nodes, duplicates, uses]
}

fn uncounted(class: Arc<str>) -> ClassCount {
    ClassCount { class, nodes: 0, duplicates: 0, uses: 0 }
}

impl ClassTallies {
    pub fn write_classes(out: &mut Writer, timeline: &Timeline) -> Self {
        let counts = timeline.changes().flat_map(|(_, snapshot)| &snapshot.summary.classes);
        let classes: std::collections::BTreeSet<_> = counts.map(|count| &count.class).collect();
        out.count(Column::Main, classes.len());
        classes.iter().for_each(|class| out.text(Column::Class, class));
        ClassTallies(classes.into_iter().cloned().map(uncounted).collect())
    }

    pub fn write(&mut self, out: &mut Writer, summary: &Summary) {
        let now = |had: &ClassCount| summary.class(&had.class).cloned().unwrap_or_else(|| uncounted(had.class.clone()));
        let changes: Vec<_> = self.0.iter().map(now).enumerate().filter(|(row, has)| self.0[*row] != *has).collect();
        out.count(Column::Tally, changes.len());
        let mut next = 0;
        for (row, has) in changes {
            out.count(Column::Tally, row - std::mem::replace(&mut next, row + 1));
            for (had, has) in measures(&self.0[row]).into_iter().zip(measures(&has)) {
                out.change(Column::Tally, had, has);
            }
            self.0[row] = has;
        }
    }

    pub fn read_classes(input: &mut Reader) -> Option<Self> {
        let rows = input.list(Column::Main, |input| Some(uncounted(input.text(Column::Class)?.into())))?;
        rows.is_sorted_by(|a, b| a.class < b.class).then_some(ClassTallies(rows))
    }

    /// The classes of a graph that has `unique` nodes.
    pub fn read(&mut self, input: &mut Reader, unique: u32) -> Option<Vec<ClassCount>> {
        input.spend(self.0.len() * size_of::<ClassCount>())?;
        let mut rows = self.0.iter_mut();
        input.list(Column::Tally, |input| {
            let ClassCount { class: _, nodes, duplicates, uses } = rows.nth(input.uint(Column::Tally)?)?;
            for count in [nodes, duplicates, uses] {
                *count = input.change(Column::Tally, *count)?;
            }
            Some(())
        })?;
        let total = |measure: fn(&ClassCount) -> u32| self.0.iter().map(measure).try_fold(0, u32::checked_add);
        let adds_up = total(|row| row.nodes)? == unique && total(|row| row.uses).is_some();
        let is_sound = adds_up && self.0.iter().all(|row| row.duplicates <= row.nodes);
        is_sound.then(|| self.0.iter().filter(|row| row.nodes > 0).cloned().collect())
    }
}
