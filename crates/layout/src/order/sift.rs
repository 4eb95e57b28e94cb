//! Improves an order by sifting: each bar in turn moves to where it makes the fewest crossings.
//!
//! The work for a bar is capped in proportion to its links, so the whole is linear.

use std::cmp::Ordering;

use irscope_lists::Lists;

use super::problem::{Bar, CROSSING, Problem, Stub, set_keys, sort_by_keys};
use crate::rank::Span;
use crate::table::Table;

/// The cost of standing against the hints.
const HINT: i64 = 4;
/// The cost of a branch that leaves by one side of its box and crosses the spine to get to the other.
const CONTROL_CROSSING: i64 = 4 * CROSSING;
const ROUNDS: usize = 2;
/// Keys that are closer than this have no room for another between them.
const LEAST_KEY_GAP: f64 = 1e-6;
/// How many bars of each bucket are looked at on each side, at least.
const LEAST_WINDOW: usize = 4;
/// So many stubs are scanned before a binary search is tried.
const LINEAR_SCAN: usize = 8;

/// `effort` is the number of steps that a bar may take for each of its links in a round.
pub fn sift(Problem { bars, stubs }: &Problem, layers: usize, effort: usize, order: &mut [u32]) {
    let mut sifter = Sifter {
        bars,
        stubs,
        effort,
        key: Table::filled(0.0, bars.len()),
        buckets: Lists::new(layers + 1, order.iter().map(|&id| (bucket(bars[id].span), id))),
        neighbours: Default::default(),
        settled: Table::filled(false, bars.len()),
    };
    for _ in 0..ROUNDS {
        set_keys(order, &mut sifter.key);
        if bars.ids().filter(|&id| sifter.improve(id)).count() == 0 {
            break;
        }
        sort_by_keys(order, &sifter.key);
    }
}

/// The node of an implicit interval tree that holds `span`: its layer, counted from 1, with the most trailing zeros.
fn bucket(span: Span) -> u32 {
    let bit = (span.top ^ (span.bottom + 1)).ilog2();
    (span.bottom + 1) >> bit << bit
}

/// Every bucket that may hold a span that overlaps `span`.
fn buckets_near(span: Span, last: u32) -> impl Iterator<Item = u32> {
    let above = std::iter::successors(Some(span.top), |&bucket| Some(bucket & bucket.wrapping_sub(1)));
    let below = std::iter::successors(Some(span.bottom + 2), |&bucket| Some(bucket + (1 << bucket.trailing_zeros())));
    let within = span.top + 1..span.bottom + 2;
    above.take_while(|&bucket| bucket > 0).chain(within).chain(below.take_while(move |&bucket| bucket <= last))
}

/// A bar that shares a layer with the one being sifted.
#[derive(Clone, Copy)]
struct Neighbour {
    distance: f64,
    bar: u32,
}

struct Sifter<'a> {
    bars: &'a Table<Bar>,
    stubs: &'a Lists<Stub>,
    effort: usize,
    /// Sorts the bars from left to right. It only means something between two that share a layer.
    key: Table<f64>,
    /// Each is kept sorted by key.
    buckets: Lists,
    /// To the left and to the right of the bar being sifted, those that share a layer with it, by distance.
    neighbours: [Vec<Neighbour>; 2],
    /// Whether nothing that bears on the bar has moved since it was sifted.
    settled: Table<bool>,
}

impl Sifter<'_> {
    /// Returns whether the bar moved.
    fn improve(&mut self, id: u32) -> bool {
        if std::mem::replace(&mut self.settled[id], true) {
            return false;
        }
        let budget = self.effort * self.bars[id].links as usize;
        let Some(limits) = self.find_neighbours(id, budget) else { return false };
        let (mut best_cost, mut best_key) = (0, self.key[id]);
        for ((neighbours, limit), direction) in self.neighbours.iter().zip(limits).zip([-1, 1]) {
            let (mut cost, mut work) = (0, budget / 2);
            for (index, &Neighbour { distance, bar }) in neighbours.iter().enumerate() {
                let Some(gain) = self.swap_gain(id, bar, &mut work) else { break };
                cost -= direction * gain;
                let next = neighbours.get(index + 1).map_or(distance + 2.0, |next| next.distance).min(limit);
                if cost < best_cost && next - distance > LEAST_KEY_GAP {
                    (best_cost, best_key) = (cost, self.key[id] + direction as f64 * (distance + next) / 2.0);
                }
            }
        }
        if best_cost < 0 {
            let step = best_key - self.key[id];
            let passed =
                self.neighbours[usize::from(step > 0.0)].iter().take_while(|neighbour| neighbour.distance < step.abs());
            let linked = self.stubs[id].iter().map(|stub| stub.far);
            passed.map(|neighbour| neighbour.bar).chain(linked).for_each(|other| self.settled[other] = false);
            self.move_to(id, best_key);
        }
        best_cost < 0
    }

    /// Fills `neighbours`, and returns the distance on each side up to which it has looked.
    fn find_neighbours(&mut self, id: u32, mut budget: usize) -> Option<[f64; 2]> {
        let (span, key) = (self.bars[id].span, self.key[id]);
        let window = (budget / 4 / span.len() as usize).max(LEAST_WINDOW);
        budget = budget.checked_sub(span.len() as usize)?;
        let mut limits = [f64::INFINITY; 2];
        self.neighbours.iter_mut().for_each(Vec::clear);
        for bucket in buckets_near(span, self.buckets.ids().end - 1) {
            let bucket = &self.buckets[bucket];
            if bucket.is_empty() {
                continue;
            }
            let middle = bucket.partition_point(|&other| self.key[other] < key);
            let (start, end) = (middle.saturating_sub(window), bucket.len().min(middle + window));
            budget = budget.checked_sub((end - start) / 2)?;
            for &other in &bucket[start..end] {
                if other != id && self.bars[other].span.overlaps(span) {
                    let offset = self.key[other] - key;
                    self.neighbours[usize::from(offset > 0.0)].push(Neighbour { distance: offset.abs(), bar: other });
                }
            }
            for (limit, unseen) in limits.iter_mut().zip([bucket[..start].last(), bucket.get(end)]) {
                *limit = unseen.map_or(*limit, |&unseen| limit.min((self.key[unseen] - key).abs()));
            }
        }
        for (neighbours, limit) in self.neighbours.iter_mut().zip(limits) {
            neighbours.retain(|neighbour| neighbour.distance < limit);
            neighbours.sort_unstable_by_key(|neighbour| (neighbour.distance.to_bits(), neighbour.bar));
        }
        Some(limits)
    }

    fn move_to(&mut self, id: u32, key: f64) {
        let bucket = &mut self.buckets[bucket(self.bars[id].span)];
        let [from, to] = [self.key[id], key].map(|key| bucket.partition_point(|&other| self.key[other] < key));
        if from < to {
            bucket[from..to].rotate_left(1);
        } else {
            bucket[to..=from].rotate_right(1);
        }
        self.key[id] = key;
    }

    /// How much more it costs to have `a` just left of `b` than just right of it. `None` if that takes too much `work`.
    fn swap_gain(&self, a: u32, b: u32, work: &mut usize) -> Option<i64> {
        let (bar_a, bar_b, here) = (&self.bars[a], &self.bars[b], self.key[b]);
        let (of_a, of_b) = (facing(&self.stubs[a], bar_b.span), facing(&self.stubs[b], bar_a.span));
        *work = work.checked_sub(2 + of_a.len() + of_b.len())?;
        let heading = |stub: &Stub| if self.key[stub.far] > here { 1 } else { -1 } * i64::from(stub.crossing_cost);
        let mut crossings = 0;
        for stub in of_b.iter().filter(|stub| stub.far != a && bar_a.span.passes(stub.gap)) {
            crossings -= heading(stub) * bar_a.thickness;
        }
        let mut rest = of_b;
        for stub in of_a {
            if stub.far == b {
                crossings -= i64::from(stub.port_bias) * if stub.is_control { CONTROL_CROSSING } else { CROSSING };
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
                    crossings -= self.compare_far_ends(stub, other, here) as i64
                        * i64::from(stub.crossing_cost.min(other.crossing_cost));
                }
            }
        }
        let hints = bar_a.hint.zip(bar_b.hint).and_then(|(a, b)| a.partial_cmp(&b));
        Some(crossings + hints.map_or(0, |hints| hints as i64 * HINT))
    }

    /// Which of two far ends is met first on a walk round their gap that sets off to the right from `here`.
    fn compare_far_ends(&self, a: &Stub, b: &Stub, here: f64) -> Ordering {
        let position = |stub: &Stub| match self.key[stub.far] {
            key if stub.far_above != stub.above => (1, -key),
            key => (if key > here { 0 } else { 2 }, key),
        };
        let by_port = || a.far_port.zip(b.far_port).map_or(Ordering::Equal, |(a, b)| b.cmp(&a));
        position(a).partial_cmp(&position(b)).unwrap_or(Ordering::Equal).then_with(by_port)
    }
}

/// The stubs in the gaps that touch `span`.
fn facing(stubs: &[Stub], span: Span) -> &[Stub] {
    let from = match stubs.first() {
        Some(first) if first.gap < span.top => &stubs[stubs.partition_point(|stub| stub.gap < span.top)..],
        _ => stubs,
    };
    // Most spans are short, so look at the first few before searching them all.
    let near = &from[..from.len().min(LINEAR_SCAN)];
    match near.iter().position(|stub| stub.gap > span.bottom + 1) {
        Some(end) => &from[..end],
        None => &from[..from.partition_point(|stub| stub.gap <= span.bottom + 1)],
    }
}
