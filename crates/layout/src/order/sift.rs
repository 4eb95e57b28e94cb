//! Improves an order by sifting: each bar in turn moves to where it makes the fewest crossings.
//!
//! The work for a bar is capped in proportion to its links, so the whole is linear.

use std::cmp::Ordering;

use super::{Bar, CROSSING, Problem, Stub};
use crate::rank::Span;
use crate::table::Table;
use irscope_lists::Lists;

/// The cost of standing against the hints.
const HINT: i64 = 4;
/// The cost of a branch that leaves by one side of its box and crosses the spine to get to the other.
const CONTROL_CROSSING: i64 = 4 * CROSSING;
const ROUNDS: usize = 2;

/// `effort` is the number of steps that a bar may take for each of its links in a round.
pub fn sift(Problem { bars, stubs }: &Problem, layers: usize, effort: usize, order: &mut [u32]) {
    let mut sifter = Sifter {
        bars,
        stubs,
        effort,
        key: Table::filled(0.0, bars.len()),
        shelves: Lists::new(layers + 1, order.iter().map(|&id| (shelf(bars[id].span), id))),
        rivals: Default::default(),
        settled: Table::filled(false, bars.len()),
    };
    for _ in 0..ROUNDS {
        super::number(order, &mut sifter.key);
        if bars.ids().filter(|&id| sifter.improve(id)).count() == 0 {
            break;
        }
        super::sort(order, &sifter.key);
    }
}

/// The node of an implicit interval tree that holds `span`: its layer, counted from 1, with the most trailing zeros.
fn shelf(span: Span) -> u32 {
    let bit = (span.top ^ (span.bottom + 1)).ilog2();
    (span.bottom + 1) >> bit << bit
}

/// Every shelf that may hold a span that overlaps `span`.
fn shelves_near(span: Span, last: u32) -> impl Iterator<Item = u32> {
    let above = std::iter::successors(Some(span.top), |&shelf| Some(shelf & shelf.wrapping_sub(1)));
    let below = std::iter::successors(Some(span.bottom + 2), |&shelf| Some(shelf + (1 << shelf.trailing_zeros())));
    let within = span.top + 1..span.bottom + 2;
    above.take_while(|&shelf| shelf > 0).chain(within).chain(below.take_while(move |&shelf| shelf <= last))
}

struct Sifter<'a> {
    bars: &'a Table<Bar>,
    stubs: &'a Lists<Stub>,
    effort: usize,
    /// Sorts the bars from left to right. It only means something between two that share a layer.
    key: Table<f64>,
    /// Each is kept sorted by key.
    shelves: Lists,
    /// To the left and to the right of the bar being sifted, those that share a layer with it, by distance.
    rivals: [Vec<(f64, u32)>; 2],
    /// Whether nothing that bears on the bar has moved since it was sifted.
    settled: Table<bool>,
}

impl Sifter<'_> {
    /// Returns whether the bar moved.
    fn improve(&mut self, id: u32) -> bool {
        if std::mem::replace(&mut self.settled[id], true) {
            return false;
        }
        let allowance = self.effort * self.bars[id].links as usize;
        let Some(horizons) = self.find_rivals(id, allowance) else { return false };
        let mut best = (0, self.key[id]);
        for ((rivals, horizon), direction) in self.rivals.iter().zip(horizons).zip([-1, 1]) {
            let (mut cost, mut work) = (0, allowance / 2);
            for (index, &(distance, rival)) in rivals.iter().enumerate() {
                let Some(excess) = self.excess(id, rival, &mut work) else { break };
                cost -= direction * excess;
                let next = rivals.get(index + 1).map_or(distance + 2.0, |next| next.0).min(horizon);
                if cost < best.0 && next - distance > 1e-6 {
                    best = (cost, self.key[id] + direction as f64 * (distance + next) / 2.0);
                }
            }
        }
        if best.0 < 0 {
            let step = best.1 - self.key[id];
            let passed = self.rivals[usize::from(step > 0.0)].iter().take_while(|rival| rival.0 < step.abs());
            let linked = self.stubs[id].iter().map(|stub| stub.far);
            passed.map(|rival| rival.1).chain(linked).for_each(|other| self.settled[other] = false);
            self.reshelve(id, best.1);
        }
        best.0 < 0
    }

    /// Fills `rivals`, and returns the distance on each side up to which it has looked.
    fn find_rivals(&mut self, id: u32, mut allowance: usize) -> Option<[f64; 2]> {
        let (span, key) = (self.bars[id].span, self.key[id]);
        let window = (allowance / 4 / span.len() as usize).max(4);
        allowance = allowance.checked_sub(span.len() as usize)?;
        let mut horizons = [f64::INFINITY; 2];
        self.rivals.iter_mut().for_each(Vec::clear);
        for shelf in shelves_near(span, self.shelves.ids().end - 1) {
            let shelf = &self.shelves[shelf];
            if shelf.is_empty() {
                continue;
            }
            let middle = shelf.partition_point(|&other| self.key[other] < key);
            let (start, end) = (middle.saturating_sub(window), shelf.len().min(middle + window));
            allowance = allowance.checked_sub((end - start) / 2)?;
            for &other in &shelf[start..end] {
                if other != id && self.bars[other].span.overlaps(span) {
                    let offset = self.key[other] - key;
                    self.rivals[usize::from(offset > 0.0)].push((offset.abs(), other));
                }
            }
            for (horizon, unseen) in horizons.iter_mut().zip([shelf[..start].last(), shelf.get(end)]) {
                *horizon = unseen.map_or(*horizon, |&unseen| horizon.min((self.key[unseen] - key).abs()));
            }
        }
        for (rivals, horizon) in self.rivals.iter_mut().zip(horizons) {
            rivals.retain(|rival| rival.0 < horizon);
            rivals.sort_unstable_by_key(|&(distance, other)| (distance.to_bits(), other));
        }
        Some(horizons)
    }

    fn reshelve(&mut self, id: u32, key: f64) {
        let shelf = &mut self.shelves[shelf(self.bars[id].span)];
        let [from, to] = [self.key[id], key].map(|key| shelf.partition_point(|&other| self.key[other] < key));
        if from < to {
            shelf[from..to].rotate_left(1);
        } else {
            shelf[to..=from].rotate_right(1);
        }
        self.key[id] = key;
    }

    /// How much more it costs to have `a` just left of `b` than just right of it. `None` if that takes too much `work`.
    fn excess(&self, a: u32, b: u32, work: &mut usize) -> Option<i64> {
        let (bar_a, bar_b, here) = (&self.bars[a], &self.bars[b], self.key[b]);
        let (of_a, of_b) = (facing(&self.stubs[a], bar_b.span), facing(&self.stubs[b], bar_a.span));
        *work = work.checked_sub(2 + of_a.len() + of_b.len())?;
        let heading = |stub: &Stub| if self.key[stub.far] > here { 1 } else { -1 } * i64::from(stub.toll);
        let mut crossings = 0;
        for stub in of_b.iter().filter(|stub| stub.far != a && bar_a.span.passes(stub.gap)) {
            crossings -= heading(stub) * bar_a.thickness;
        }
        let mut rest = of_b;
        for stub in of_a {
            if stub.far == b {
                crossings -= i64::from(stub.lean) * if stub.is_control { CONTROL_CROSSING } else { CROSSING };
                continue;
            }
            if bar_b.span.passes(stub.gap) {
                crossings += heading(stub) * bar_b.thickness;
            }
            while rest.first().is_some_and(|other| other.gap < stub.gap) {
                rest = &rest[1..];
            }
            for other in rest.iter().take_while(|other| other.gap == stub.gap && !stub.is_tap) {
                *work = work.checked_sub(1)?;
                if other.above == stub.above && other.far != a && !other.is_tap {
                    crossings -= self.compare_far_ends(stub, other, here) as i64 * i64::from(stub.toll.min(other.toll));
                }
            }
        }
        let hints = bar_a.hint.zip(bar_b.hint).and_then(|(a, b)| a.partial_cmp(&b));
        Some(crossings + hints.map_or(0, |hints| hints as i64 * HINT))
    }

    /// Which of two far ends is met first on a walk round their gap that sets off to the right from `here`.
    fn compare_far_ends(&self, a: &Stub, b: &Stub, here: f64) -> Ordering {
        let place = |stub: &Stub| match self.key[stub.far] {
            key if stub.far_above != stub.above => (1, -key),
            key => (if key > here { 0 } else { 2 }, key),
        };
        let by_port = || a.far_port.zip(b.far_port).map_or(Ordering::Equal, |(a, b)| b.cmp(&a));
        place(a).partial_cmp(&place(b)).unwrap_or(Ordering::Equal).then_with(by_port)
    }
}

/// The stubs in the gaps that touch `span`.
fn facing(stubs: &[Stub], span: Span) -> &[Stub] {
    let from = match stubs.first() {
        Some(first) if first.gap < span.top => &stubs[stubs.partition_point(|stub| stub.gap < span.top)..],
        _ => stubs,
    };
    // Most spans are short, so look at the first few before searching them all.
    let near = &from[..from.len().min(8)];
    match near.iter().position(|stub| stub.gap > span.bottom + 1) {
        Some(end) => &from[..end],
        None => &from[..from.partition_point(|stub| stub.gap <= span.bottom + 1)],
    }
}
