//! Bundles edges into nets, and cuts each into links, which lie within one gap, and at most one lane.
//!
//! The edges of a net share one pin, the hub: a value's edges share their source, and control shares its target.

use irscope_lists::Lists;

use crate::columns::{Column, Columns, Kind, SHORT_REACH};
use crate::diagram::{Diagram, Edge, Role};
use crate::groups::Groups;
use crate::rank::{Ranks, Span};
use crate::table::{NONE, Table};

/// With more successors than this, and no numbered ports, control leaves a box by one pin.
const MOST_BRANCHES: u32 = 4;

/// How much a link of no weight wants to be short.
fn base_pull(role: Role) -> f32 {
    match role {
        Role::Flow => 256.0,
        Role::Back => 64.0,
        Role::Data => 32.0,
    }
}

/// Where edges meet a box.
pub struct Pin {
    pub item: u32,
    pub is_output: bool,
    pub number: Option<u16>,
}

impl Pin {
    /// Numbers the tops and bottoms of all boxes.
    pub fn face(&self) -> u32 {
        face(self.item, self.is_output)
    }
}

fn face(item: u32, is_output: bool) -> u32 {
    item * 2 + u32::from(is_output)
}

#[derive(Clone, Copy)]
pub struct End {
    pub column: u32,
    /// `NONE` on a lane.
    pub pin: u32,
    /// Whether it is in the layer above the link's gap, rather than the one below.
    pub above: bool,
}

/// A sideways step between two columns. Where an edge turns round, both ends are on the same side of the gap.
pub struct Link {
    pub gap: u32,
    pub net: u32,
    /// In the direction of the edge.
    pub ends: [End; 2],
    pub role: Role,
    /// How much it wants to be short.
    pub pull: u32,
}

/// The way that one edge takes. Links that it does not need are `NONE`.
#[derive(Clone, Copy)]
pub struct Path {
    pub pins: [u32; 2],
    pub links: [u32; 2],
}

pub struct Wiring {
    pub pins: Table<Pin>,
    /// For each face, the pin that is in line with the column, or `NONE`.
    pub centre: Table<u32>,
    pub links: Table<Link>,
    pub paths: Table<Path>,
}

impl Wiring {
    pub fn by_gap(&self, ranks: &Ranks) -> Lists {
        Lists::by_key(ranks.layer_count() + 1, self.links.iter().map(|link| link.gap))
    }
}

/// What the edges of one net have in common.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Bundle {
    at_source: bool,
    rises: bool,
    role: u8,
    port: Option<u16>,
    /// Tells apart the edges that share nothing.
    alone: u32,
}

pub fn wire(diagram: &Diagram, groups: &Groups, ranks: &Ranks, columns: &mut Columns) -> Wiring {
    let wiring = Wiring {
        pins: Table::new(),
        centre: Table::filled(NONE, diagram.boxes.len() * 2),
        links: Table::new(),
        paths: Table::filled(Path { pins: [NONE; 2], links: [NONE; 2] }, diagram.edges.len()),
    };
    let mut bundles = bundles(diagram, ranks);
    let inlet = Table::filled(NONE, diagram.boxes.len());
    let mut wirer = Wirer { edges: &diagram.edges, groups, ranks, columns, wiring, inlet };
    let mut members = Vec::new();
    for item in bundles.ids() {
        bundles[item].sort();
        for net in bundles[item].chunk_by(|(one, _), (other, _)| one == other) {
            members.clear();
            members.extend(net.iter().map(|&(_, edge)| edge));
            let (bundle, _) = net[0];
            wirer.add_net(item, bundle, &mut members);
        }
    }
    wirer.wiring
}

/// The edges, listed under the box of their hub.
fn bundles(diagram: &Diagram, ranks: &Ranks) -> Lists<(Bundle, u32)> {
    let is_branch = |edge: &Edge| edge.role == Role::Flow && edge.from_port.is_none();
    let mut branches = Table::filled(0, diagram.boxes.len());
    diagram.edges.iter().filter(|edge| is_branch(edge)).for_each(|edge| branches[edge.from] += 1);
    let keyed = diagram.edges.iter().zip(0..).map(|(edge, id)| {
        let rises = ranks.layer[edge.to] <= ranks.layer[edge.from];
        let at_source = !rises && (edge.role == Role::Data || is_branch(edge) && branches[edge.from] > MOST_BRANCHES);
        let (hub, port) = if at_source { (edge.from, edge.from_port) } else { (edge.to, edge.to_port) };
        let alone = if rises && edge.role == Role::Data { id } else { NONE };
        (hub, (Bundle { at_source, rises, role: edge.role as u8, port, alone }, id))
    });
    Lists::new(diagram.boxes.len(), keyed)
}

struct Wirer<'a> {
    edges: &'a [Edge],
    groups: &'a Groups,
    ranks: &'a Ranks,
    columns: &'a mut Columns,
    wiring: Wiring,
    /// The pin by which control with no numbered port enters each box, once there is one.
    inlet: Table<u32>,
}

impl Wirer<'_> {
    fn add_net(&mut self, item: u32, bundle: Bundle, members: &mut Vec<u32>) {
        let role = if bundle.rises { Role::Back } else { self.edges[members[0] as usize].role };
        let hub = self.add_pin(Pin { item, is_output: bundle.at_source, number: bundle.port }, role == Role::Flow);
        let layer = &self.ranks.layer;
        let is_long = |id: u32| layer[self.edges[id as usize].to] > layer[item] + 1;
        // A switch's only long edge has a lane to itself, so it can merge with others like any edge of control.
        let merges = role == Role::Flow && bundle.at_source && members.iter().filter(|&&id| is_long(id)).count() == 1;
        let merging = members.iter().copied().find(|&id| merges && is_long(id));
        let (edges, size) = (self.edges, members.len() as u32);
        let pull_of = |id: u32| {
            let base = base_pull(role) * (1.0 + edges[id as usize].weight.clamp(0.0, 1.0));
            (base as u32 / if role == Role::Data { size } else { 1 }).max(1)
        };
        members.retain(|&id| {
            let pins = self.add_leaf(id, hub, merging == Some(id));
            if self.columns.straight[id] {
                for pin in pins {
                    self.wiring.centre[self.wiring.pins[pin].face()] = pin;
                }
                return false;
            }
            let is_long = self.gap(pins[0]) != self.gap(pins[1]);
            if !is_long {
                self.wiring.paths[id].links[0] = self.add_link(hub, role, pull_of(id), pins.map(|pin| self.end(pin)));
            }
            is_long
        });
        let Some(pull) = members.iter().map(|&id| pull_of(id)).max() else { return };
        let lane = self.add_lane(role, members);
        // The weaker pull at the hub leaves a value beside its first user, and a side path beside its branch.
        let shared = self.join_lane(hub, role, (pull * 3).div_ceil(4), hub, lane);
        for &id in &*members {
            let leaf = usize::from(bundle.at_source);
            let leaf = self.wiring.paths[id].pins[leaf];
            let own = self.join_lane(if merging == Some(id) { leaf } else { hub }, role, pull_of(id), leaf, lane);
            self.wiring.paths[id].links = if bundle.at_source { [shared, own] } else { [own, shared] };
        }
    }

    fn add_pin(&mut self, pin: Pin, merges: bool) -> u32 {
        if !merges || pin.is_output || pin.number.is_some() {
            return self.wiring.pins.add(pin);
        }
        let inlet = &mut self.inlet[pin.item];
        if *inlet == NONE {
            *inlet = self.wiring.pins.add(pin);
        }
        *inlet
    }

    /// Gives the edge a pin at the end that is not the hub.
    fn add_leaf(&mut self, id: u32, hub: u32, merges: bool) -> [u32; 2] {
        let edge = &self.edges[id as usize];
        let ends = if self.wiring.pins[hub].is_output {
            [hub, self.add_pin(Pin { item: edge.to, is_output: false, number: edge.to_port }, merges)]
        } else {
            [self.add_pin(Pin { item: edge.from, is_output: true, number: edge.from_port }, merges), hub]
        };
        self.wiring.paths[id].pins = ends;
        ends
    }

    /// The column for a net's long edges: that of a box at either end, if it can be drawn out, or else a new one.
    fn add_lane(&mut self, role: Role, members: &[u32]) -> u32 {
        let pins = members.iter().flat_map(|&id| self.wiring.paths[id].pins);
        let by_gap = pins.clone().map(|pin| (self.gap(pin), pin));
        let ((first_gap, first), (last_gap, last)) =
            (by_gap.clone().fold((NONE, 0), Ord::min), by_gap.fold((0, 0), Ord::max));
        let span = Span { top: first_gap, bottom: last_gap - 1 };
        let scopes = pins.map(|pin| self.groups.of_box[self.wiring.pins[pin].item]);
        let scope = scopes.reduce(|a, b| self.groups.common(a, b)).unwrap_or_default();
        if role == Role::Flow && members.len() == 1 || role != Role::Back && span.len() <= SHORT_REACH {
            for pin in [first, last] {
                let id = self.end(pin).column;
                let column = &mut self.columns.all[id];
                if !column.span.overlaps(span) {
                    column.span.cover(span);
                    self.wiring.centre[self.wiring.pins[pin].face()] = pin;
                    return id;
                }
            }
        }
        self.columns.all.add(Column::new(Kind::Lane(role), span, scope))
    }

    fn join_lane(&mut self, net: u32, role: Role, pull: u32, pin: u32, column: u32) -> u32 {
        let on_box = self.end(pin);
        let on_lane = End { column, pin: NONE, above: on_box.above == (role == Role::Back) };
        self.add_link(net, role, pull, if on_box.above { [on_box, on_lane] } else { [on_lane, on_box] })
    }

    fn add_link(&mut self, net: u32, role: Role, pull: u32, ends: [End; 2]) -> u32 {
        let gap = self.gap(ends[0].pin.min(ends[1].pin));
        self.wiring.links.add(Link { gap, net, ends, role, pull })
    }

    fn end(&self, id: u32) -> End {
        let pin = &self.wiring.pins[id];
        End { column: self.columns.of_box[pin.item], pin: id, above: pin.is_output }
    }

    /// The gap that a pin faces.
    fn gap(&self, pin: u32) -> u32 {
        let pin = &self.wiring.pins[pin];
        self.ranks.layer[pin.item] + u32::from(pin.is_output)
    }
}
