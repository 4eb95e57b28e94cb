//! Gives each box a layer: control as early as it can be, floating values as late.

use irscope_lists::Lists;

use crate::components::Components;
use crate::cycles::Graph;
use crate::diagram::Role;
use crate::groups::{Groups, ROOT};
use crate::table::{NONE, Table};

/// A range of layers, both ends included. Gap `g` lies just above layer `g`.
#[derive(Clone, Copy)]
pub struct Span {
    pub top: u32,
    pub bottom: u32,
}

impl Span {
    pub const EMPTY: Self = Self { top: NONE, bottom: 0 };

    pub fn at(layer: u32) -> Self {
        Self { top: layer, bottom: layer }
    }

    pub fn is_empty(self) -> bool {
        self.top > self.bottom
    }

    pub fn len(self) -> u32 {
        self.bottom - self.top + 1
    }

    pub fn cover(&mut self, other: Self) {
        *self = Self { top: self.top.min(other.top), bottom: self.bottom.max(other.bottom) };
    }

    pub fn overlaps(self, other: Self) -> bool {
        self.top <= other.bottom && other.top <= self.bottom
    }

    /// Whether it holds the layers on both sides of `gap`.
    pub fn passes(self, gap: u32) -> bool {
        self.top < gap && gap <= self.bottom
    }
}

pub struct Ranks {
    pub layer: Table<u32>,
    /// The boxes of each layer.
    pub layers: Lists,
    pub of_group: Table<Span>,
}

impl Ranks {
    pub fn layer_count(&self) -> usize {
        self.layers.ids().len()
    }
}

pub fn rank(graph: &Graph, groups: &Groups, components: &Components) -> Ranks {
    let (mut layer, sequence) = Earliest::new(graph, groups).run();
    sink_floating(graph, groups, &sequence, &mut layer);
    let count = stack_components(components, &mut layer);
    Ranks { layers: Lists::by_key(count, layer.iter().copied()), of_group: group_spans(groups, &layer), layer }
}

/// Longest-path layering in which control that leaves a group also waits for the rest of that group.
///
/// petgraph's `Topo` cannot hold a box back, nor let it go when the waiting would be circular.
struct Earliest<'a> {
    graph: &'a Graph<'a>,
    groups: &'a Groups,
    exits: Lists,
    layer: Table<u32>,
    pending_inputs: Table<u32>,
    pending_groups: Table<u32>,
    /// For each group, its boxes and child groups that have no layer yet.
    pending_members: Table<u32>,
    bottom: Table<u32>,
    ready: Vec<u32>,
    /// Boxes that wait for groups only. One is let go when a group in turn waits for it.
    held: Vec<u32>,
}

impl<'a> Earliest<'a> {
    fn new(graph: &'a Graph, groups: &'a Groups) -> Self {
        let count = groups.of_box.len();
        let flow = graph.boxes().flat_map(|item| graph.outs(item)).filter(|(_, edge)| edge.role == Role::Flow);
        let exits: Vec<(u32, u32)> = flow
            .filter_map(|(_, edge)| {
                let from = groups.of_box[edge.from];
                Some((groups.within(from, groups.common(from, groups.of_box[edge.to])).last()?, edge.to))
            })
            .collect();
        let mut pending_groups = Table::filled(0, count);
        exits.iter().for_each(|&(_, item)| pending_groups[item] += 1);
        let mut pending_members = Table::filled(0, groups.parent.len());
        groups.of_box.iter().for_each(|&group| pending_members[group] += 1);
        for group in groups.proper().rev() {
            pending_members[groups.parent[group]] += u32::from(pending_members[group] > 0);
        }
        Self {
            graph,
            groups,
            exits: Lists::new(groups.parent.len(), exits.iter().copied()),
            layer: Table::filled(0, count),
            pending_inputs: graph.boxes().map(|item| graph.ins(item).len() as u32).collect(),
            pending_groups,
            pending_members,
            bottom: Table::filled(0, groups.parent.len()),
            ready: graph.boxes().filter(|&item| graph.ins(item).len() == 0).collect(),
            held: Vec::new(),
        }
    }

    /// The layers, and the boxes in topological order.
    fn run(mut self) -> (Table<u32>, Vec<u32>) {
        let mut sequence = Vec::with_capacity(self.layer.len());
        while let Some(item) = self.ready.pop().or_else(|| self.held.pop()) {
            if std::mem::replace(&mut self.pending_inputs[item], NONE) == NONE {
                continue;
            }
            sequence.push(item);
            for (_, edge) in self.graph.outs(item) {
                self.layer[edge.to] = self.layer[edge.to].max(self.layer[item] + 1);
                self.pending_inputs[edge.to] -= 1;
                if self.pending_inputs[edge.to] == 0 {
                    if self.pending_groups[edge.to] == 0 { &mut self.ready } else { &mut self.held }.push(edge.to);
                }
            }
            self.close_groups(item);
        }
        (self.layer, sequence)
    }

    fn close_groups(&mut self, item: u32) {
        let mut bottom = self.layer[item];
        for group in self.groups.within(self.groups.of_box[item], ROOT) {
            bottom = bottom.max(self.bottom[group]);
            self.bottom[group] = bottom;
            self.pending_members[group] -= 1;
            if self.pending_members[group] > 0 {
                return;
            }
            for &exit in &self.exits[group] {
                if self.pending_inputs[exit] != NONE {
                    self.layer[exit] = self.layer[exit].max(bottom + 1);
                    self.pending_groups[exit] -= 1;
                    if self.pending_groups[exit] == 0 && self.pending_inputs[exit] == 0 {
                        self.ready.push(exit);
                    }
                }
            }
        }
    }
}

/// Moves each floating box down to just above its first user, but not out of its group.
fn sink_floating(graph: &Graph, groups: &Groups, sequence: &[u32], layer: &mut Table<u32>) {
    let anchored = anchors(graph, sequence, layer);
    let spans = group_spans(groups, layer);
    for edge in graph.diagram.edges.iter().filter(|edge| edge.role == Role::Back) {
        if graph.outs(edge.from).len() == 0 {
            layer[edge.from] = layer[edge.from].max(layer[edge.to]);
        }
    }
    for &item in sequence.iter().rev().filter(|&&item| !anchored[item]) {
        if let Some(first_user) = graph.outs(item).map(|(_, edge)| layer[edge.to]).min() {
            layer[item] = spans[groups.of_box[item]].bottom.min(first_user - 1);
        }
    }
}

/// The boxes that stay early: control, loop phis, and values that would drag two long edges down to save one.
fn anchors(graph: &Graph, sequence: &[u32], layer: &Table<u32>) -> Table<bool> {
    let mut anchored = Table::filled(false, layer.len());
    for edge in graph.diagram.edges.iter().filter(|edge| edge.role == Role::Back) {
        anchored[edge.to] = graph.ins(edge.to).len() > 0;
    }
    let mut last_uses = Table::filled(0u32, layer.len());
    for &item in sequence {
        anchored[item] |= last_uses[item] >= 2 || graph.has_flow(item);
        let users = graph.outs(item).filter(|(_, edge)| edge.role == Role::Data).map(|(_, edge)| edge.to);
        if let Some(last) = users.max_by_key(|&user| layer[user]).filter(|_| anchored[item]) {
            last_uses[last] += 1;
        }
    }
    anchored
}

/// Gives each component layers of its own, so that one run of the later steps lays out all of them. Returns the number
/// of layers.
fn stack_components(components: &Components, layer: &mut Table<u32>) -> usize {
    let mut spans = Table::filled(Span::EMPTY, components.count);
    layer.ids().for_each(|item| spans[components.of_box[item]].cover(Span::at(layer[item])));
    let (mut firsts, mut count) = (Table::new(), 0);
    for span in spans.iter() {
        firsts.add(count);
        count += span.len();
    }
    for item in layer.ids() {
        let component = components.of_box[item];
        layer[item] = layer[item] - spans[component].top + firsts[component];
    }
    count as usize
}

fn group_spans(groups: &Groups, layer: &Table<u32>) -> Table<Span> {
    let mut spans = Table::filled(Span::EMPTY, groups.parent.len());
    layer.ids().for_each(|item| spans[groups.of_box[item]].cover(Span::at(layer[item])));
    for group in groups.proper().rev() {
        let span = spans[group];
        spans[groups.parent[group]].cover(span);
    }
    spans
}
