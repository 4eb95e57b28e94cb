//! Orders nodes so that each follows its inputs.

use irscope_ir::{Graph, Input, Node, NodeId};
use irscope_lists::postorder;

/// The nodes that `roots` reach, each after its inputs, except for an input that closes a cycle.
///
/// The walk enters only nodes that pass `enters`, and leaves them by the inputs that pass `follows`.
pub(crate) fn inputs_first(
    graph: &Graph,
    roots: impl Iterator<Item = NodeId>,
    enters: impl Fn(&Node) -> bool,
    follows: impl Fn(&Input) -> bool,
) -> Vec<NodeId> {
    let skipped = graph.nodes().iter().map(|node| !enters(node)).collect();
    let inputs = |node| {
        let followed = graph.inputs(NodeId::from_raw(node)).iter().filter(|input| follows(input));
        followed.map(|input| input.node.raw())
    };
    postorder(skipped, roots.map(NodeId::raw), inputs).into_iter().map(NodeId::from_raw).collect()
}
