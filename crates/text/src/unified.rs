//! A text diff in the unified form.

use std::fmt::Write;
use std::ops::Range;

use crate::diff::{DiffRow, LineChange, TextDiff};

/// So many equal lines stand around each change.
const CONTEXT: usize = 3;

impl TextDiff<'_> {
    /// The stretches of `rows` around those that `stand_out`. What lies between two is more than a line.
    pub fn hunks(rows: usize, stands_out: impl Fn(usize) -> bool) -> Vec<Range<usize>> {
        let mut hunks: Vec<Range<usize>> = Vec::new();
        for row in (0..rows).filter(|&row| stands_out(row)) {
            let around = row.saturating_sub(CONTEXT)..rows.min(row + CONTEXT + 1);
            match hunks.last_mut().filter(|last| around.start <= last.end + 1) {
                Some(last) => last.end = around.end,
                None => hunks.push(around),
            }
        }
        hunks
    }

    /// The hunks, without a header; empty if nothing changed. An equal line is given as the new text has it.
    pub fn unified(&self) -> String {
        let (rows, mut out) = (self.rows(), String::new());
        let (mut done, mut old_before, mut new_before) = (0, 0, 0);
        for hunk in Self::hunks(rows.len(), |row| rows[row].change != LineChange::Same) {
            let skipped = hunk.start - std::mem::replace(&mut done, hunk.end);
            let rows = &rows[hunk];
            let old = extent(&mut old_before, skipped, rows.iter().filter(|row| row.old.is_some()).count());
            let new = extent(&mut new_before, skipped, rows.iter().filter(|row| row.new.is_some()).count());
            writeln!(out, "@@ -{old} +{new} @@").ok();
            let is_same = |row: &DiffRow| row.change == LineChange::Same;
            for stretch in rows.chunk_by(|one, next| is_same(one) == is_same(next)) {
                let old = stretch.iter().filter(|row| !is_same(row)).filter_map(|row| row.old);
                old.for_each(|line| out.extend(["-", self.old.text(line), "\n"]));
                let sign = if is_same(&stretch[0]) { " " } else { "+" };
                stretch.iter().filter_map(|row| row.new).for_each(|line| out.extend([sign, self.new.text(line), "\n"]));
            }
        }
        out
    }
}

/// A hunk's first line and length on one side, which has so many lines `before` it and `skipped` since.
fn extent(before: &mut usize, skipped: usize, length: usize) -> String {
    let start = *before + skipped;
    *before = start + length;
    format!("{},{length}", start + usize::from(length > 0))
}
