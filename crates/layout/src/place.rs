//! Gives each column an x that keeps the order, and makes the links short.

use std::collections::BTreeSet;

use irscope_lists::Lists;

use crate::columns::{Columns, Kind};
use crate::diagram::Diagram;
use crate::rank::Ranks;
use crate::table::{NONE, Table};
use crate::wiring::{End, Wiring};

/// The free space on each side of a box, a lane and a region's border.
const BOX_MARGIN: i64 = 9;
const LANE_MARGIN: i64 = 4;
const BORDER_MARGIN: i64 = 6;
/// How much a region wants to be narrow, on the scale of a link's pull.
const BORDER_PULL: u32 = 8;
/// Steps of work for a round, shared out by column. Large graphs get the least that is useful for each.
const ROUND_WORK: usize = 400_000;
const LEAST_EFFORT: usize = 100;
/// What a column may spend besides, for each of its springs and struts.
const WORK_PER_CONSTRAINT: usize = 4;
const ROUNDS: usize = 6;

#[derive(Clone, Copy)]
enum Side {
    Left,
    Right,
}

/// Keeps another column at least `distance` away.
#[derive(Clone, Copy, Default)]
struct Strut {
    other: u32,
    distance: i64,
}

/// Draws a column towards `offset` to the right of another.
#[derive(Clone, Copy, Default)]
struct Spring {
    other: u32,
    offset: i32,
    pull: u32,
}

pub fn place(
    diagram: &Diagram,
    ranks: &Ranks,
    columns: &Columns,
    wiring: &Wiring,
    offsets: &Table<f32>,
    order: &[u32],
) -> Table<i64> {
    let struts = struts(diagram, ranks, columns, order);
    let mut placer = Placer {
        xs: balanced(&struts, order),
        struts,
        springs: springs(columns, wiring, offsets),
        effort: (ROUND_WORK / (order.len() + 1)).max(LEAST_EFFORT),
        pushed: Vec::new(),
        is_pushed: Table::filled(false, order.len()),
        stops: Vec::new(),
    };
    for _ in 0..ROUNDS {
        // Those in front go first, to make room.
        let leftwards = order.iter().filter(|&&id| placer.slide(id, Side::Left)).count();
        if leftwards + order.iter().rev().filter(|&&id| placer.slide(id, Side::Right)).count() == 0 {
            break;
        }
    }
    placer.xs
}

/// For each column, the struts to its left and those to its right, found by a sweep down the layers.
fn struts(diagram: &Diagram, ranks: &Ranks, columns: &Columns, order: &[u32]) -> [Lists<Strut>; 2] {
    let position = Table::positions(order);
    let starting = Lists::by_key(ranks.layer_count(), columns.all.iter().map(|column| column.span.top));
    let ending = Lists::by_key(ranks.layer_count(), columns.all.iter().map(|column| column.span.bottom));
    let bare = |id: u32| if columns.all[id].kind == Kind::Border { BORDER_MARGIN } else { LANE_MARGIN };
    let mut reach: Table<i64> = columns.all.ids().map(bare).collect();
    let mut active = BTreeSet::new();
    let mut found: Vec<(u32, Strut)> = Vec::new();
    let mut latest = Table::filled(usize::MAX, order.len());
    for layer in ranks.layers.ids() {
        active.extend(starting[layer].iter().map(|&id| position[id]));
        let with_boxes = ranks.layers[layer].iter().map(|&item| columns.of_box[item]);
        for (&item, id) in ranks.layers[layer].iter().zip(with_boxes.clone()) {
            reach[id] = i64::from((diagram.boxes[item as usize].width / 2.0).ceil() as u32) + BOX_MARGIN;
        }
        let without = starting[layer].iter().copied().filter(|&id| reach[id] == bare(id));
        for here in with_boxes.clone().chain(without).map(|id| position[id]) {
            let before = active.range(..here).next_back().map(|&left| [left, here]);
            let after = active.range(here + 1..).next().map(|&right| [here, right]);
            for [left, right] in before.into_iter().chain(after).map(|pair| pair.map(|at| order[at as usize])) {
                let distance = reach[left] + reach[right];
                match found.get_mut(latest[left]) {
                    Some((_, strut)) if strut.other == right => strut.distance = strut.distance.max(distance),
                    _ => {
                        latest[left] = found.len();
                        found.push((left, Strut { other: right, distance }));
                    }
                }
            }
        }
        with_boxes.for_each(|id| reach[id] = bare(id));
        for &id in &ending[layer] {
            active.remove(&position[id]);
        }
    }
    let mirrored = found.iter().map(|&(left, strut)| (strut.other, Strut { other: left, ..strut }));
    [Lists::new(order.len(), mirrored), Lists::new(order.len(), found.iter().copied())]
}

fn springs(columns: &Columns, wiring: &Wiring, offsets: &Table<f32>) -> Lists<Spring> {
    let offset = |end: End| if end.pin == NONE { 0.0 } else { offsets[end.pin] };
    let links = wiring.links.iter().map(|link| {
        let [a, b] = link.ends;
        ([a.column, b.column], (offset(b) - offset(a)) as i32, link.pull)
    });
    let regions = columns.borders.iter().flatten().map(|&borders| (borders, 0, BORDER_PULL));
    let pairs = links.chain(regions).filter(|([a, b], ..)| a != b).flat_map(|([a, b], offset, pull)| {
        [(a, Spring { other: b, offset, pull }), (b, Spring { other: a, offset: offset.saturating_neg(), pull })]
    });
    Lists::new(columns.all.len(), pairs)
}

/// Half way between everything pushed to the left and everything pushed to the right.
fn balanced(struts: &[Lists<Strut>; 2], order: &[u32]) -> Table<i64> {
    let left = packed(&struts[Side::Left as usize], order.iter().copied());
    let right = packed(&struts[Side::Right as usize], order.iter().copied().rev());
    left.iter().zip(right.iter()).map(|(left, right)| (left - right) >> 1).collect()
}

/// How far each column is from the side that all are pushed to. `order` starts at that side.
fn packed(struts: &Lists<Strut>, order: impl Iterator<Item = u32>) -> Table<i64> {
    let mut depth = Table::filled(0, struts.ids().len());
    for id in order {
        depth[id] = struts[id].iter().map(|strut| depth[strut.other] + strut.distance).fold(0, i64::max);
    }
    depth
}

struct Placer {
    xs: Table<i64>,
    struts: [Lists<Strut>; 2],
    springs: Lists<Spring>,
    effort: usize,
    /// The column being slid, and those that it pushes along.
    pushed: Vec<u32>,
    is_pushed: Table<bool>,
    /// The distances at which a spring stops helping, with its pull.
    stops: Vec<(i64, u32)>,
}

impl Placer {
    /// Slides a column for as long as that shortens the links. Returns whether it moved.
    fn slide(&mut self, id: u32, side: Side) -> bool {
        let direction = match side {
            Side::Left => -1,
            Side::Right => 1,
        };
        let force =
            |spring: &Spring| if self.stretch(id, spring) * direction > 0 { 1 } else { -1 } * i64::from(spring.pull);
        if self.springs[id].iter().map(force).sum::<i64>() <= 0 {
            return false;
        }
        let mut work =
            self.effort + WORK_PER_CONSTRAINT * (self.springs[id].len() + self.struts[side as usize][id].len());
        let start = self.xs[id];
        self.is_pushed[id] = true;
        self.pushed.push(id);
        while let Some(room) = self.gather(side, direction, &mut work) {
            let step = self.best_step(direction).min(room);
            self.pushed.iter().for_each(|&id| self.xs[id] += direction * step);
            if step < room {
                break;
            }
        }
        self.pushed.drain(..).for_each(|id| self.is_pushed[id] = false);
        self.xs[id] != start
    }

    /// Adds to `pushed` all that it touches, and returns the room in front of it. `None` if that takes too much `work`.
    fn gather(&mut self, side: Side, direction: i64, work: &mut usize) -> Option<i64> {
        let slack = |id: u32, strut: &Strut| (self.xs[strut.other] - self.xs[id]) * direction - strut.distance;
        let mut next = 0;
        while let Some(&id) = self.pushed.get(next) {
            next += 1;
            *work = work.checked_sub(self.struts[side as usize][id].len() + self.springs[id].len())?;
            for strut in self.struts[side as usize][id].iter().filter(|strut| slack(id, strut) == 0) {
                if !std::mem::replace(&mut self.is_pushed[strut.other], true) {
                    self.pushed.push(strut.other);
                }
            }
        }
        let ahead =
            self.pushed.iter().flat_map(|&id| self.struts[side as usize][id].iter().map(move |strut| (id, strut)));
        Some(
            ahead
                .filter(|(_, strut)| !self.is_pushed[strut.other])
                .map(|(id, strut)| slack(id, strut))
                .fold(i64::MAX, i64::min),
        )
    }

    /// How far `pushed` would go with nothing in its way: to the weighted median of its springs.
    fn best_step(&mut self, direction: i64) -> i64 {
        self.stops.clear();
        let mut force = 0;
        for &id in &self.pushed {
            for spring in self.springs[id].iter().filter(|spring| !self.is_pushed[spring.other]) {
                let distance = self.stretch(id, spring) * direction;
                if distance > 0 {
                    self.stops.push((distance, spring.pull));
                }
                force += if distance > 0 { 1 } else { -1 } * i64::from(spring.pull);
            }
        }
        if force <= 0 {
            return 0;
        }
        self.stops.sort_unstable();
        let spent = self.stops.iter().find(|&&(_, pull)| {
            force -= 2 * i64::from(pull);
            force <= 0
        });
        spent.map_or(0, |&(distance, _)| distance)
    }

    fn stretch(&self, id: u32, spring: &Spring) -> i64 {
        self.xs[spring.other] + i64::from(spring.offset) - self.xs[id]
    }
}
