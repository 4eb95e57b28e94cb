//! Estimates where floating nodes run, in the manner of global code motion (Click, 1995).

use index_vec::IndexVec;
use irscope_ir::{BlockId, Flags, Graph, Node, NodeId, Scopes};

use super::Flow;
use crate::order::inputs_first;

/// The limits on a node's block, each as a [`Flow::dominator_preorder`] or 0 for none.
#[derive(Clone, Copy, Default)]
struct Limits {
    /// The first block in which all its inputs are there.
    earliest: u32,
    /// Whatever dominates these two dominates all its uses.
    first_use: u32,
    last_use: u32,
}

fn floats(node: &Node) -> bool {
    node.block.is_none() && !node.flags.intersects(Flags::CONSTANT | Flags::UNCOUNTED)
}

/// Each node's own block; else the last one before its uses, moved out of the loops that its inputs are not in.
pub(super) fn place(graph: &Graph, flow: &Flow) -> IndexVec<NodeId, Option<BlockId>> {
    let mut placement: IndexVec<NodeId, _> = graph.nodes().iter().map(|node| node.block).collect();
    if flow.order().is_empty() || !graph.nodes().iter().any(floats) {
        return placement;
    }
    let own_limits = |node: &Node| Limits {
        earliest: node.block.map_or(0, |block| flow.dominator_preorder(block)),
        ..Limits::default()
    };
    let mut limits: IndexVec<NodeId, _> = graph.nodes().iter().map(own_limits).collect();
    let floating = inputs_first(graph, graph.nodes().indices(), floats, |_| true);
    for &node in &floating {
        limits[node].earliest = graph.inputs(node).iter().map(|input| limits[input.node].earliest).fold(0, u32::max);
    }
    for (node, block) in placement.iter_enumerated().filter_map(|(node, &block)| Some((node, block?))) {
        note_uses(graph, flow, node, block, &mut limits);
    }
    let scopes = Scopes::new(graph);
    for &node in floating.iter().rev() {
        let block = choose(flow, limits[node], |upper, lower| scopes.is_visible(graph, upper, lower));
        placement[node] = Some(block);
        note_uses(graph, flow, node, block, &mut limits);
    }
    placement
}

fn note_uses(graph: &Graph, flow: &Flow, user: NodeId, block: BlockId, limits: &mut IndexVec<NodeId, Limits>) {
    for input in graph.inputs(user) {
        let block = input.from.unwrap_or(block);
        if flow.is_reachable(block) {
            let (number, used) = (flow.dominator_preorder(block), &mut limits[input.node]);
            used.first_use = if used.first_use == 0 { number } else { used.first_use.min(number) };
            used.last_use = used.last_use.max(number);
        }
    }
}

fn choose(flow: &Flow, limits: Limits, is_visible: impl Fn(BlockId, BlockId) -> bool) -> BlockId {
    let earliest = flow.block_numbered(limits.earliest);
    let uses = flow.block_numbered(limits.first_use).zip(flow.block_numbered(limits.last_use));
    let latest = uses.and_then(|(first, last)| flow.common_dominator(first, last));
    match latest.filter(|&latest| earliest.is_none_or(|earliest| flow.dominates(earliest, latest))) {
        Some(latest) => hoist(flow, earliest, latest).filter(|&block| is_visible(block, latest)).unwrap_or(latest),
        None => earliest.unwrap_or(flow.order()[0]),
    }
}

/// The last dominator of `latest` outside the loops that `earliest` is not in, if that is in fewer loops.
fn hoist(flow: &Flow, earliest: Option<BlockId>, latest: BlockId) -> Option<BlockId> {
    let left = flow.outermost_loop(latest, |id| earliest.is_none_or(|earliest| !flow.contains(id, earliest)))?;
    let before = flow.immediate_dominator(flow.highest_dominator(latest, |block| flow.contains(left, block)))?;
    let depth = |block| flow.innermost(block).map_or(0, |id| flow.loops()[id].depth);
    (depth(before) < depth(latest)).then_some(before)
}
