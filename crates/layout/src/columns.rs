//! Chains boxes into columns along the edges that should be straight.

use std::cmp::Reverse;

use crate::cycles::Graph;
use crate::diagram::{Edge, Role};
use crate::groups::Groups;
use crate::rank::{Ranks, Span};
use crate::table::{NONE, Table};

/// The most layers that a value's edge spans in line with its box. Longer ones run in lanes, which pack more closely.
pub const SHORT_REACH: u32 = 6;

const WEIGHT_STEPS: f32 = 1024.0;
/// An exit is far if it spans this many times the layers of the column that it leaves.
const FAR_EXIT: u32 = 4;

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Boxes,
    /// Carries the long edges of one net. One that rises has the role `Back`.
    Lane(Role),
    /// The left or right side of a region.
    Border,
}

/// Something vertical, with one x throughout.
#[derive(Clone, Copy)]
pub struct Column {
    pub kind: Kind,
    pub span: Span,
    /// The innermost group that holds all of it.
    pub scope: u32,
    pub boxes: u32,
    pub hint: Option<f32>,
}

impl Column {
    pub fn new(kind: Kind, span: Span, scope: u32) -> Self {
        Self { kind, span, scope, boxes: 0, hint: None }
    }
}

pub struct Columns {
    pub all: Table<Column>,
    pub of_box: Table<u32>,
    /// Whether each edge joins two boxes that follow each other in a column.
    pub straight: Table<bool>,
    /// For each group, the one column that may have boxes both in it and outside it.
    pub thread: Table<u32>,
    /// The left and right border of each group that is not empty, once the columns are in order.
    pub borders: Table<Option<[u32; 2]>>,
}

pub fn chain(graph: &Graph, groups: &Groups, ranks: &Ranks) -> Columns {
    let columns = Columns {
        all: Table::new(),
        of_box: Table::filled(NONE, ranks.layer.len()),
        straight: Table::filled(false, graph.diagram.edges.len()),
        thread: Table::filled(NONE, groups.parent.len()),
        borders: Table::filled(None, groups.parent.len()),
    };
    let preferred = preferred_edges(graph, groups, ranks);
    let mut chainer = Chainer { graph, groups, ranks, preferred, tail: Table::new(), columns };
    ranks.layers.all().iter().for_each(|&item| chainer.add(item));
    chainer.columns
}

/// The edge that each box would like to have straight below it.
fn preferred_edges(graph: &Graph, groups: &Groups, ranks: &Ranks) -> Table<u32> {
    let mut preferred = Table::filled(NONE, ranks.layer.len());
    let mut reach = Table::filled(0u32, ranks.layer.len());
    for &item in ranks.layers.all().iter().rev() {
        let priority = |edge: &Edge| {
            let group = groups.of_box[item];
            let stays = groups.common(group, groups.of_box[edge.to]) == group;
            (weight_rank(edge), stays, reach[edge.to])
        };
        let flow = graph.outs(item).filter(|(_, edge)| edge.role == Role::Flow);
        if let Some((id, _)) = flow.clone().min_by_key(|(_, edge)| Reverse(priority(edge))) {
            preferred[item] = id;
            reach[item] = flow.map(|(_, edge)| reach[edge.to] + 1).fold(0, u32::max);
        } else if let Some((id, first)) = graph.outs(item).next() {
            let has_one_user = graph.outs(item).all(|(_, edge)| edge.to == first.to);
            if has_one_user && ranks.layer[first.to] - ranks.layer[item] <= SHORT_REACH && !graph.has_flow(item) {
                preferred[item] = id;
            }
        }
    }
    preferred
}

struct Chainer<'a> {
    graph: &'a Graph<'a>,
    groups: &'a Groups,
    ranks: &'a Ranks,
    preferred: Table<u32>,
    /// The last box of each column so far.
    tail: Table<u32>,
    columns: Columns,
}

impl Chainer<'_> {
    /// Puts the box at the end of the oldest column that leads to it, so that the spine outlives each merge.
    fn add(&mut self, item: u32) {
        let here = Span::at(self.ranks.layer[item]);
        let candidates = self.graph.ins(item).filter(|&(id, edge)| self.leads_on(id, edge) && !self.is_far_exit(edge));
        let best = candidates.min_by_key(|&(id, edge)| {
            let top = self.columns.all[self.columns.of_box[edge.from]].span.top;
            (edge.role != Role::Flow, top, self.preferred[edge.from] != id, Reverse(weight_rank(edge)))
        });
        let id = match best {
            Some((id, edge)) => {
                self.columns.straight[id] = self.preferred[edge.from] == id;
                self.thread(self.columns.of_box[edge.from], item)
            }
            None => {
                self.tail.add(item);
                self.columns.all.add(Column::new(Kind::Boxes, here, self.groups.of_box[item]))
            }
        };
        self.columns.of_box[item] = id;
        self.tail[id] = item;
        let column = &mut self.columns.all[id];
        column.span.cover(here);
        column.boxes += 1;
        column.hint = column.hint.or(self.graph.diagram.boxes[item as usize].hint);
    }

    /// Whether the column of the edge's source can go on to its target. Control also resumes a column that has come to
    /// a dead end, which brings a loop's exit back in line with its header.
    fn leads_on(&self, id: u32, edge: &Edge) -> bool {
        let column = self.columns.of_box[edge.from];
        let (tail, layer) = (self.tail[column], &self.ranks.layer);
        let resumes = edge.role == Role::Flow && self.preferred[tail] == NONE && layer[tail] < layer[edge.to];
        if self.preferred[tail] != id && !resumes {
            return false;
        }
        let (left, mut entered) = crossed(self.groups, tail, edge.to);
        let (spans, is_free) = (&self.ranks.of_group, |group| [NONE, column].contains(&self.columns.thread[group]));
        let clear_of_left = left.map(|group| if is_free(group) { spans[group].bottom } else { NONE });
        let floor = clear_of_left.fold(layer[tail], u32::max);
        floor < layer[edge.to] && entered.all(|group| is_free(group) && floor < spans[group].top)
    }

    /// Whether the edge is one of many that leave for a distant target, as error paths do. Those are best in one lane.
    fn is_far_exit(&self, edge: &Edge) -> bool {
        let length = self.ranks.layer[edge.to] - self.ranks.layer[edge.from];
        let column = &self.columns.all[self.columns.of_box[edge.from]];
        length > SHORT_REACH.max(column.span.len() * FAR_EXIT)
            && self.graph.ins(edge.to).len() > 2
            && column.span.top > 0
    }

    /// Takes `column` through the sides of the groups between its tail and `item`.
    fn thread(&mut self, column: u32, item: u32) -> u32 {
        let groups = self.groups;
        let (left, entered) = crossed(groups, self.tail[column], item);
        let scope = &mut self.columns.all[column].scope;
        for group in left.chain(entered) {
            self.columns.thread[group] = column;
            *scope = groups.parent[group].min(*scope);
        }
        column
    }
}

/// An edge's weight, rounded so that nearly equal ones tie.
fn weight_rank(edge: &Edge) -> u32 {
    (edge.weight * WEIGHT_STEPS) as u32
}

/// The groups that are left, and those that are entered, on the way from one box to another.
fn crossed(groups: &Groups, from: u32, to: u32) -> (impl Iterator<Item = u32>, impl Iterator<Item = u32>) {
    let (from, to) = (groups.of_box[from], groups.of_box[to]);
    let common = groups.common(from, to);
    (groups.within(from, common), groups.within(to, common))
}
