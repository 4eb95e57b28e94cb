//! Depth-first order without recursion.

use irscope_ir::{Graph, Input, Node, NodeId};

/// The nodes that `roots` reach, each after its inputs, except for an input that closes a cycle.
///
/// The walk enters only nodes that pass `enters`, and leaves them by the inputs that pass `follows`.
pub(super) fn inputs_first(
    graph: &Graph,
    roots: impl Iterator<Item = NodeId>,
    enters: impl Fn(&Node) -> bool,
    follows: impl Fn(&Input) -> bool,
) -> Vec<NodeId> {
    let mut open: Vec<bool> = graph.nodes().iter().map(enters).collect();
    let mut order = Vec::with_capacity(open.len());
    let mut stack = Vec::new();
    for root in roots {
        if !std::mem::take(&mut open[root.index()]) {
            continue;
        }
        let mut top = (root, graph.inputs(root).iter());
        loop {
            if let Some(input) = top.1.find(|input| open[input.node.index()] && follows(input)) {
                open[input.node.index()] = false;
                stack.push(std::mem::replace(&mut top, (input.node, graph.inputs(input.node).iter())));
                continue;
            }
            order.push(top.0);
            let Some(user) = stack.pop() else { break };
            top = user;
        }
    }
    order
}
