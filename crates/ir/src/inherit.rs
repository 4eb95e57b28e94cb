//! Gives a graph the source positions of another.

use std::sync::Arc;

use foldhash::HashMap;

use crate::graph::Graph;
use crate::ids::NodeId;
use crate::node::Notes;
use crate::position::Position;
use crate::strings::Sym;

impl Graph {
    /// This graph, in which each node has the position of its `partner` in the `other`.
    pub fn with_positions_of(&self, other: &Graph, partner: impl Fn(NodeId) -> Option<NodeId>) -> Graph {
        let mut graph = Graph { inherits_positions: true, ..self.clone() };
        let (strings, mut copies) = (Arc::make_mut(&mut graph.strings), HashMap::default());
        let mut copy = |sym: Sym| match sym.as_number() {
            None if !sym.is_empty() => *copies.entry(sym).or_insert_with(|| strings.push(&other.text(sym))),
            _ => sym,
        };
        let positions =
            other.positions.iter().map(|at| Position { file: copy(at.file), method: copy(at.method), ..*at });
        graph.positions = positions.collect();
        let notes =
            |node| Notes { position: partner(node).and_then(|it| other.notes(it).position), ..self.notes(node) };
        graph.notes = self.nodes.indices().map(notes).collect();
        graph
    }
}
