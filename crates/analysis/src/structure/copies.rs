//! Sees through copies and wires.

use index_vec::IndexVec;
use irscope_ir::{EdgeKind, Flags, Graph, Input, Node, NodeId, Op};

use crate::order::inputs_first;

/// For each node, the first on its chain of copies that is no copy itself. `None` if the graph has no copy.
pub(super) fn sources(graph: &Graph) -> Option<IndexVec<NodeId, NodeId>> {
    // Where code runs, an opaque copy is a check or a barrier. In a circuit it is a wire.
    let is_wire = |node: &Node| node.flags.contains(Flags::OPAQUE) && graph.blocks().is_empty();
    let may_be_copy = |node: &Node| {
        node.op == Op::Copy && node.value.is_empty() && (is_wire(node) || !node.flags.contains(Flags::OPAQUE))
    };
    // One with a further input holds only under a guard or after a loop, and one with a type of its own is a cast.
    let original = |id: NodeId| {
        let node = &graph.nodes()[id];
        let &[Input { node: original, kind: EdgeKind::Value, result: 0, .. }] = graph.inputs(id) else { return None };
        let is_same_type = is_wire(node) || node.ty.is_empty() || node.ty == graph.nodes()[original].ty;
        (is_same_type && graph.results(id).is_empty()).then_some(original)
    };
    let copies = graph.nodes().iter_enumerated().filter(|&(id, node)| may_be_copy(node) && original(id).is_some());
    let mut copies = copies.map(|(id, _)| id).peekable();
    copies.peek()?;
    let mut sources: IndexVec<NodeId, NodeId> = graph.nodes().indices().collect();
    for copy in inputs_first(graph, copies, may_be_copy, |_| true) {
        sources[copy] = original(copy).map_or(copy, |original| sources[original]);
    }
    Some(sources)
}
