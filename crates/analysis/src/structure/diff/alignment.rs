//! Aligns the instructions of two listings in order, as a diff of their text would if values had no numbers.
//!
//! Most passes leave most instructions in order, so order is the best evidence that there is. Lines that are unique
//! with their neighbours are anchors, and dynamic programming aligns what lies between them.

use std::ops::Range;

use foldhash::HashMap;
use irscope_ir::{NodeId, Op};
use smallvec::SmallVec;

use super::anchors::{longest_increasing, unique_in_both};
use super::lines::{LinePair, Lines};
use super::side::{AFTER, BEFORE, Matching, SIDES, mix};

/// A gap with no more cells than this is aligned without looking for anchors in it.
const SMALL_GAP: usize = 1024;
/// How often a gap is split again, at lines that are unique within it.
const MOST_SPLITS: u32 = 2;
/// A gap with more lines than this on both sides is left to the matching of graphs, which keeps the time linear.
const WIDEST_GAP: usize = 128;
/// Among more new lines of one text than this, none is looked for as one that has moved.
const MOST_LOOK_ALIKES: usize = 8;

/// The lines of each side that lie between two pairs.
type Gap = [Range<usize>; 2];

pub(super) struct Alignment {
    pub matching: Matching,
    /// Pairs that their places suggest, but that something speaks against. They are not in `matching`.
    pub proposals: Vec<[NodeId; 2]>,
}

pub(super) struct Aligner<'a, 'g> {
    lines: Lines<'a, 'g>,
    proposals: Vec<[NodeId; 2]>,
    table: Vec<u32>,
}

impl<'a, 'g> Aligner<'a, 'g> {
    pub fn new(lines: Lines<'a, 'g>) -> Self {
        Aligner { lines, proposals: Vec::new(), table: Vec::new() }
    }

    /// The lines that are unique in both listings, together with the line before and the line after.
    pub fn anchors(&self) -> Vec<[NodeId; 2]> {
        let found = self.unique_lines(&self.whole(), Self::hash_with_neighbours);
        longest_increasing(found).into_iter().map(|lines| self.lines.nodes_at(lines)).collect()
    }

    /// Takes some pairs as they are, and pairs what lies between them.
    pub fn align(mut self, given: impl Iterator<Item = [NodeId; 2]>) -> Alignment {
        given.for_each(|pair| _ = self.lines.join(pair));
        let open: Vec<usize> = self.whole()[BEFORE].clone().filter(|&line| self.lines.is_free(BEFORE, line)).collect();
        let known = self.whole()[AFTER].clone().filter_map(|after| Some([self.partner_of(AFTER, after)?, after]));
        self.fill_between(self.whole(), &longest_increasing(known.collect()), MOST_SPLITS);
        let doubtful = self.part_doubtful(&open);
        let guesses = self.follow_moves(&open);
        self.settle(doubtful);
        Alignment { matching: Matching { pairing: self.lines.pairing, guesses }, proposals: self.proposals }
    }

    fn whole(&self) -> Gap {
        SIDES.map(|side| 0..self.lines.nodes[side].len())
    }

    fn partner_of(&self, side: usize, line: usize) -> Option<usize> {
        let partner = self.lines.pairing.partner(side, self.lines.nodes[side][line])?;
        self.lines.nodes[1 - side].binary_search(&partner).ok()
    }

    /// Phis and branches are told apart only by operands, which may not have been paired when they were. This parts
    /// those that have changed, and returns them.
    fn part_doubtful(&mut self, lines_before: &[usize]) -> Vec<LinePair> {
        let plain =
            lines_before.iter().filter(|&&before| matches!(self.lines.op(BEFORE, before), Op::Phi | Op::Branch));
        let paired = plain.filter_map(|&before| Some([before, self.partner_of(BEFORE, before)?]));
        let changed: Vec<_> = paired.filter(|&lines| !self.lines.have_same_text(self.lines.nodes_at(lines))).collect();
        changed.iter().for_each(|lines| self.lines.pairing.part(self.lines.nodes[BEFORE][lines[BEFORE]]));
        changed
    }

    /// Pairs each two lines, unless something speaks against it: then they are only proposed.
    fn settle(&mut self, found: Vec<LinePair>) {
        for lines in found {
            if self.lines.score(lines).is_some_and(|score| score.is_strong) {
                self.lines.join(self.lines.nodes_at(lines));
            } else {
                self.proposals.push(self.lines.nodes_at(lines));
            }
        }
    }

    /// An instruction that is gone or has changed may stand elsewhere as it was. A rotated loop's test does, while a
    /// changed copy takes its place. Returns the moved nodes that are only guesses.
    fn follow_moves(&mut self, lines_before: &[usize]) -> Vec<NodeId> {
        let mut guesses = Vec::new();
        let mut added: HashMap<u64, SmallVec<[usize; 2]>> = HashMap::default();
        for line in self.whole()[AFTER].clone().filter(|&line| self.lines.is_free(AFTER, line)) {
            added.entry(self.lines.hash(AFTER, line)).or_default().push(line);
        }
        for &before in lines_before {
            let Some(candidates) = added.get(&self.lines.hash(BEFORE, before)) else { continue };
            let present = self.partner_of(BEFORE, before).map(|after| [before, after]);
            if candidates.len() > MOST_LOOK_ALIKES
                || present.is_some_and(|lines| self.lines.have_same_text(self.lines.nodes_at(lines)))
            {
                continue;
            }
            let least = present.and_then(|lines| self.lines.score(lines)).map_or(0, |score| score.points);
            let free = candidates.iter().filter(|&&after| self.lines.is_free(AFTER, after));
            let scored = free.filter_map(|&after| Some((after, self.lines.score([before, after])?)));
            let mut better: SmallVec<[_; 2]> =
                scored.filter(|(_, score)| score.holds_anywhere() && score.points > least).collect();
            let most = better.iter().map(|(_, score)| score.points).max();
            better.retain(|(_, score)| Some(score.points) == most);
            let [(after, score)] = better[..] else {
                let moved = candidates.iter().filter(|&&after| present.is_none() && !self.lines.is_jump(AFTER, after));
                let pairs = moved.map(|&after| self.lines.nodes_at([before, after]));
                self.proposals.extend(pairs.filter(|&pair| self.lines.have_same_text(pair)));
                continue;
            };
            let pair = self.lines.nodes_at([before, after]);
            self.lines.pairing.part(pair[BEFORE]);
            self.lines.join(pair);
            guesses.extend((!score.is_strong).then_some(pair[AFTER]));
        }
        guesses
    }

    fn hash_with_neighbours(lines: &Lines, side: usize, line: usize) -> u64 {
        let [above, own, below] = [line.wrapping_sub(1), line, line + 1].map(|line| lines.hash(side, line));
        mix(mix(above, own), below)
    }

    fn unique_lines(&self, gap: &Gap, hash: impl Fn(&Lines, usize, usize) -> u64) -> Vec<LinePair> {
        let hashes = SIDES.map(|side| gap[side].clone().map(|line| hash(&self.lines, side, line)).collect::<Vec<_>>());
        let found = unique_in_both([&hashes[BEFORE], &hashes[AFTER]]).into_iter();
        let found = found.map(|offsets| SIDES.map(|side| gap[side].start + offsets[side]));
        found.filter(|&lines| self.lines.have_same_text(self.lines.nodes_at(lines))).collect()
    }

    /// Goes from the top down, so that a line's operands are settled before it.
    fn fill_between(&mut self, whole: Gap, anchors: &[LinePair], splits: u32) {
        let mut start = SIDES.map(|side| whole[side].start);
        for &end in anchors.iter().chain([&SIDES.map(|side| whole[side].end)]) {
            if SIDES.iter().all(|&side| start[side] < end[side]) {
                self.fill(SIDES.map(|side| start[side]..end[side]), splits);
            }
            if end[AFTER] < whole[AFTER].end {
                self.lines.join(self.lines.nodes_at(end));
            }
            start = end.map(|line| line + 1);
        }
    }

    fn fill(&mut self, mut gap: Gap, splits: u32) {
        while gap.iter().all(|lines| !lines.is_empty()) && self.join_if_same(SIDES.map(|side| gap[side].start)) {
            gap.iter_mut().for_each(|lines| lines.start += 1);
        }
        if gap[BEFORE].len().saturating_mul(gap[AFTER].len()) > SMALL_GAP && splits > 0 {
            let mut found = self.unique_lines(&gap, Self::hash_with_neighbours);
            if found.is_empty() && gap.iter().all(|lines| lines.len() > WIDEST_GAP) {
                found = self.unique_lines(&gap, |lines, side, line| lines.hash(side, line));
            }
            if !found.is_empty() {
                return self.fill_between(gap, &longest_increasing(found), splits - 1);
            }
        }
        let is_too_wide = |gap: &Gap| gap.iter().all(|lines| lines.len() > WIDEST_GAP);
        while is_too_wide(&gap) && self.join_if_same(SIDES.map(|side| gap[side].end - 1)) {
            gap.iter_mut().for_each(|lines| lines.end -= 1);
        }
        if !is_too_wide(&gap) && gap.iter().all(|lines| !lines.is_empty()) {
            self.align_exactly(&gap);
        }
    }

    fn join_if_same(&mut self, lines: LinePair) -> bool {
        self.lines.are_same(lines) && self.lines.join(self.lines.nodes_at(lines))
    }

    /// Needleman and Wunsch's algorithm. Of equal alignments it takes the earliest, as value numbering keeps the first.
    fn align_exactly(&mut self, gap: &Gap) {
        let [rows, columns] = SIDES.map(|side| {
            let free = gap[side].clone().filter(|&line| self.lines.is_free(side, line));
            free.map(|line| (line, self.lines.class(side, line))).collect::<Vec<_>>()
        });
        // Each cell has the best score for all the lines from its own on.
        let (mut table, width) = (std::mem::take(&mut self.table), columns.len() + 1);
        table.clear();
        table.resize((rows.len() + 1) * width, 0);
        for (row, &(before, class)) in rows.iter().enumerate().rev() {
            let (cells, below) = table[row * width..][..2 * width].split_at_mut(width);
            let mut best = 0;
            for (column, &(after, other)) in columns.iter().enumerate().rev() {
                best = best.max(below[column]);
                if class == other
                    && let Some(score) = self.lines.score([before, after])
                {
                    best = best.max(below[column + 1] + score.points);
                }
                cells[column] = best;
            }
        }
        let (mut row, mut column, mut found) = (0, 0, Vec::new());
        while let (Some(&(before, class)), Some(&(after, other))) = (rows.get(row), columns.get(column)) {
            let [here, below, diagonal] = [0, width, width + 1].map(|offset| table[row * width + column + offset]);
            let score = if class == other { self.lines.score([before, after]) } else { None };
            if score.is_some_and(|score| diagonal + score.points == here) {
                found.push([before, after]);
                (row, column) = (row + 1, column + 1);
            } else if below == here {
                row += 1;
            } else {
                column += 1;
            }
        }
        self.table = table;
        self.settle(found);
    }
}
