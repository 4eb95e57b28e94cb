//! Stacks the horizontal runs of one channel so that none overlap, and few cross.

use std::collections::BTreeMap;
use std::ops::Range;

/// The least space between two runs on one track.
const CLEARANCE: i64 = 5;
/// Wires closer than this look like one.
const TOUCHING: f64 = 2.0;
/// How many earlier runs a run may overtake.
const LOOK_BACK: usize = 12;
/// With more wires than this, a run keeps its first place.
const MOST_WIRES: usize = 16;
/// The cost, in crossings, of two wires that lie on top of each other.
const OVERLAY: i32 = 8;

/// A vertical wire that ends on a run.
#[derive(Clone, Copy)]
pub struct Wire {
    pub x: f64,
    pub from_above: bool,
}

/// The horizontal part of one net in one channel.
pub struct Run {
    pub left: f64,
    pub right: f64,
    /// How much further right it ends than it starts.
    pub drift: f64,
    pub wires: Range<usize>,
    pub links: Range<usize>,
    /// Counted from the top.
    pub track: u32,
}

/// Gives each run a track, and returns the number of tracks. `wires` holds the runs' wires.
pub fn stack(runs: &mut [Run], wires: &[Wire]) -> u32 {
    if runs.len() < 2 {
        return runs.len() as u32;
    }
    // Of two that head the same way, the one in front turns first.
    let key =
        |run: &Run| (run.drift > 0.0, if run.drift > 0.0 { -run.right } else { run.left } as i64, run.links.start);
    runs.sort_by_key(key);
    for last in 1..runs.len() {
        let (mut cost, mut best_cost, mut best_index) = (0, 0, last);
        for above in (last.saturating_sub(LOOK_BACK)..last).rev() {
            cost += crossings(&runs[last], &runs[above], wires) - crossings(&runs[above], &runs[last], wires);
            if cost < best_cost {
                (best_cost, best_index) = (cost, above);
            }
        }
        runs[best_index..=last].rotate_right(1);
    }

    // From each x on, the first track that is free.
    let mut skyline = BTreeMap::from([(i64::MIN, 0)]);
    let mut count = 0;
    for run in runs {
        let (start, end) = (run.left.floor() as i64, run.right.ceil() as i64 + CLEARANCE);
        let height_at = |x: i64| skyline.range(..=x).next_back().map_or(0, |(_, &height)| height);
        let after = height_at(end);
        run.track = height_at(start);
        while let Some((&x, &height)) = skyline.range(start..end).next() {
            run.track = run.track.max(height);
            skyline.remove(&x);
        }
        skyline.extend([(start, run.track + 1), (end, after)]);
        count = count.max(run.track + 1);
    }
    count
}

fn crossings(upper: &Run, lower: &Run, wires: &[Wire]) -> i32 {
    if upper.right + TOUCHING < lower.left
        || lower.right + TOUCHING < upper.left
        || upper.wires.len().max(lower.wires.len()) > MOST_WIRES
    {
        return 0;
    }
    let falling = wires[upper.wires.clone()].iter().filter(|wire| !wire.from_above);
    let rising = wires[lower.wires.clone()].iter().filter(|wire| wire.from_above);
    let meets = |wire: &Wire, run: &Run| i32::from(run.left < wire.x && wire.x < run.right);
    let overlays = |wire: &Wire| rising.clone().filter(|other| (other.x - wire.x).abs() < TOUCHING).count() as i32;
    let below: i32 = falling.map(|wire| meets(wire, lower) + OVERLAY * overlays(wire)).sum();
    below + rising.map(|wire| meets(wire, upper)).sum::<i32>()
}
