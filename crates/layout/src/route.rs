//! Finds the height of every layer and track, and with that the geometry of boxes, regions and edges.
//!
//! A gap holds, from the top: edges that turn up, the ends of regions, edges that go on down, the starts of regions,
//! and edges that turn down. So a loop's back edge stays inside its region.

use crate::columns::Columns;
use crate::diagram::Diagram;
use crate::groups::Groups;
use crate::rank::{Ranks, Span};
use crate::table::{NONE, Table};
use crate::tracks::{self, Run, Wire};
use crate::wiring::{End, Link, Wiring};

/// The space before the first track of a channel, between tracks, and for an arrowhead.
const STEM: f64 = 10.0;
const TRACK: f64 = 6.0;
const ARROW: f64 = 16.0;
/// What each nested region adds above and below.
const LABEL: f64 = 20.0;
const PADDING: f64 = 10.0;
/// A channel with more tracks than fit in this squeezes them, down to one unit each.
const TALL_CHANNEL: f64 = 600.0;

/// Coordinates stay in `f64` until they are final.
#[derive(Clone, Copy)]
pub struct Bounds {
    pub left: f64,
    pub top: f64,
    pub right: f64,
    pub bottom: f64,
}

impl Bounds {
    pub const EMPTY: Self = Bounds { left: f64::MAX, top: f64::MAX, right: f64::MIN, bottom: f64::MIN };

    pub fn at(x: f64, y: f64) -> Self {
        Bounds { left: x, top: y, right: x, bottom: y }
    }

    pub fn cover(&mut self, other: Self) {
        (self.left, self.right) = (self.left.min(other.left), self.right.max(other.right));
        (self.top, self.bottom) = (self.top.min(other.top), self.bottom.max(other.bottom));
    }
}

/// All that the steps before routing have decided.
pub struct Drawing<'a> {
    pub diagram: &'a Diagram,
    pub groups: &'a Groups,
    pub ranks: &'a Ranks,
    pub columns: &'a Columns,
    pub wiring: &'a Wiring,
    pub offsets: Table<f32>,
    pub xs: Table<i64>,
}

pub struct Heights {
    of_layer: Table<f64>,
    of_link: Table<f64>,
    /// The top and bottom of each group's region.
    of_group: Table<[f64; 2]>,
}

impl Drawing<'_> {
    pub fn heights(&self) -> Heights {
        let (rise, opening) = self.nesting(|span| span.top);
        let (fall, closing) = self.nesting(|span| span.bottom + 1);
        let mut by_gap = self.wiring.by_gap(self.ranks);
        let mut router = Router {
            drawing: self,
            ys: Table::filled(0.0, self.wiring.links.len()),
            runs: Vec::new(),
            wires: Vec::new(),
        };
        let (mut of_layer, mut closes, mut opens) = (Table::new(), Table::new(), Table::new());
        let mut y = 0.0;
        for gap in by_gap.ids() {
            let links = &mut by_gap[gap];
            let channel = |id: u32| self.wiring.links[id].ends.iter().filter(|end| !end.above).count();
            links.sort_by_key(|&id| (channel(id), self.wiring.links[id].net));
            let (turning_up, rest) = links.split_at(links.partition_point(|&id| channel(id) == 0));
            let (going_on, turning_down) = rest.split_at(rest.partition_point(|&id| channel(id) == 1));

            y = router.route(turning_up, y);
            closes.add(y);
            y += closing[gap] * PADDING;
            y = router.route(going_on, y).max(y + STEM);
            y += opening[gap] * LABEL + opening[gap].min(1.0) * PADDING;
            opens.add(y);
            y = router.route(turning_down, y) + ARROW;
            of_layer.add(y);
            if self.ranks.layers.ids().contains(&gap) {
                let heights = self.ranks.layers[gap].iter().map(|&item| self.diagram.boxes[item as usize].height);
                y += f64::from(heights.fold(0.0, f32::max).ceil());
            }
        }
        let region = |group: u32| match self.ranks.of_group[group] {
            span if span.is_empty() => [0.0; 2],
            span => [opens[span.top] - rise[group] * LABEL, closes[span.bottom + 1] + fall[group] * PADDING],
        };
        Heights { of_layer, of_link: router.ys, of_group: rise.ids().map(region).collect() }
    }

    /// How many regions deep the ends that `gap_of` picks are stacked: within each group, and in each gap.
    fn nesting(&self, gap_of: fn(Span) -> u32) -> (Table<f64>, Table<f64>) {
        let spans = &self.ranks.of_group;
        let mut of_group = Table::filled(1.0f64, spans.len());
        let mut of_gap = Table::filled(0.0f64, self.ranks.layer_count() + 1);
        for group in self.groups.proper().rev().filter(|&group| !spans[group].is_empty()) {
            let (gap, parent) = (gap_of(spans[group]), self.groups.parent[group]);
            of_gap[gap] = of_gap[gap].max(of_group[group]);
            if gap_of(spans[parent]) == gap {
                of_group[parent] = of_group[parent].max(of_group[group] + 1.0);
            }
        }
        (of_group, of_gap)
    }

    pub fn box_bounds(&self, heights: &Heights, id: u32) -> Bounds {
        let item = &self.diagram.boxes[id as usize];
        let (x, y) = (self.xs[self.columns.of_box[id]] as f64, heights.of_layer[self.ranks.layer[id]]);
        let half = f64::from(item.width) / 2.0;
        Bounds { left: x - half, top: y, right: x + half, bottom: y + f64::from(item.height) }
    }

    pub fn region_bounds(&self, heights: &Heights, group: u32) -> Option<Bounds> {
        let [left, right] = self.columns.borders[group]?.map(|border| self.xs[border] as f64);
        let [top, bottom] = heights.of_group[group];
        Some(Bounds { left, top, right, bottom })
    }

    /// Calls `visit` with each point of the edge's route.
    pub fn trace(&self, heights: &Heights, edge: u32, mut visit: impl FnMut(f64, f64)) {
        let path = self.wiring.paths[edge];
        let [(source_x, source), (target_x, target)] = path.pins.map(|pin| {
            let item = self.wiring.pins[pin].item;
            (self.x(End { column: self.columns.of_box[item], pin, above: true }), self.box_bounds(heights, item))
        });
        visit(source_x, source.bottom);
        for link in path.links.into_iter().filter(|&link| link != NONE) {
            let [from, to] = self.wiring.links[link].ends.map(|end| self.x(end));
            if from != to {
                visit(from, heights.of_link[link]);
                visit(to, heights.of_link[link]);
            }
        }
        visit(target_x, target.top);
    }

    fn x(&self, end: End) -> f64 {
        self.xs[end.column] as f64 + if end.pin == NONE { 0.0 } else { f64::from(self.offsets[end.pin]) }
    }
}

struct Router<'a> {
    drawing: &'a Drawing<'a>,
    ys: Table<f64>,
    runs: Vec<Run>,
    wires: Vec<Wire>,
}

impl Router<'_> {
    /// Lays the links of one channel, sorted by net, on tracks below `top`. Returns the y of the last track.
    fn route(&mut self, links: &[u32], top: f64) -> f64 {
        let all = &self.drawing.wiring.links;
        self.runs.clear();
        self.wires.clear();
        let mut start = 0;
        for net in links.chunk_by(|&a, &b| all[a].net == all[b].net) {
            let wires = self.wires.len()..self.wires.len();
            let mut run =
                Run { left: f64::MAX, right: f64::MIN, drift: 0.0, wires, links: start..start + net.len(), track: 0 };
            start += net.len();
            net.iter().for_each(|&id| self.extend(&mut run, &all[id]));
            if run.left < run.right {
                self.runs.push(run);
            }
        }
        let count = f64::from(tracks::stack(&mut self.runs, &self.wires));
        let pitch = (TALL_CHANNEL / count).floor().clamp(1.0, TRACK);
        for run in &self.runs {
            links[run.links.clone()].iter().for_each(|&id| self.ys[id] = top + STEM + f64::from(run.track) * pitch);
        }
        if count == 0.0 { top } else { top + STEM + (count - 1.0) * pitch }
    }

    fn extend(&mut self, run: &mut Run, link: &Link) {
        let xs = link.ends.map(|end| self.drawing.x(end));
        run.drift += xs[1] - xs[0];
        for (end, x) in link.ends.into_iter().zip(xs) {
            (run.left, run.right) = (run.left.min(x), run.right.max(x));
            // A lane that goes on is crossed whatever the order of the tracks, and a hub counts once.
            let goes_on = end.pin == NONE && self.drawing.columns.all[end.column].span.passes(link.gap);
            let repeats =
                self.wires[run.wires.start..].iter().take(2).any(|wire| wire.x == x && wire.from_above == end.above);
            if !goes_on && !repeats {
                self.wires.push(Wire { x, from_above: end.above });
            }
        }
        run.wires.end = self.wires.len();
    }
}
