//! Follows an edge of the control flow from one graph to the next.

use irscope_ir::{BlockId, Flags, Graph, NodeId, Successor};

use super::Change;
use super::changes::Changes;
use super::side::{AFTER, BEFORE, Listing, Pairing, SIDES};

/// How many blocks that only lead on to the next are looked through.
const MOST_JUMPS: usize = 4;

pub(super) struct Edges<'a> {
    pub graphs: [&'a Graph; 2],
    pub nodes: &'a Pairing<NodeId>,
    pub changes: &'a Changes,
}

impl Edges<'_> {
    /// Goes by where the edges lead, since a pass may invert a branch or sort the cases of a switch.
    pub fn after_of(&self, block: BlockId, successor: usize) -> Option<(BlockId, usize)> {
        let [before, after] = self.graphs;
        let listings = self.graphs.map(Listing::new);
        let last = before.nodes().rposition(|node| node.block == Some(block) && node.flags.contains(Flags::CONTROL));
        let terminator = last.and_then(|last| self.nodes.partner(BEFORE, last));
        let old = before.successors(block);
        let by_terminator = terminator.and_then(|node| after.nodes()[node].block);
        let mut homes = by_terminator.into_iter().chain(self.changes.blocks.partner(BEFORE, block));
        let home = homes.find(|&home| (after.successors(home).len() > 1) == (old.len() > 1))?;
        let (new, edge) = (after.successors(home), old.get(successor)?);
        let same_label = |other: &Successor| before.text(edge.label) == after.text(other.label);
        let by_target = |edge: &Successor| {
            let wanted = self.destinations(&listings, BEFORE, edge.to);
            let rank = |other: &Successor| {
                let reached = self.destinations(&listings, AFTER, other.to).into_iter();
                let both = reached.filter_map(|(node, far)| wanted.iter().find(|it| it.0 == node).map(|it| it.1 + far));
                both.min()
            };
            let ranks: Vec<_> = new.iter().map(rank).collect();
            let best = ranks.iter().flatten().min();
            (0..new.len()).filter(|&index| best.is_some() && ranks[index].as_ref() == best).collect::<Vec<_>>()
        };
        let is_two_way = old.len() == 2 && new.len() == 2;
        let is_untouched = terminator.is_some_and(|node| self.changes.nodes[node] == Change::Same);
        let index = match (&by_target(edge)[..], is_two_way.then(|| by_target(&old[1 - successor])).as_deref()) {
            _ if is_untouched && old.len() == new.len() && same_label(&new[successor]) && before.is_scheduled() => {
                successor
            }
            (&[index], Some(&[other])) if index == other => return None,
            (&[index], _) => index,
            (_, Some(&[other])) => 1 - other,
            ([], Some(_)) => return None,
            ([], None) => new.iter().position(|other| !other.label.is_empty() && same_label(other))?,
            (several, _) => several.iter().copied().find(|&index| same_label(&new[index]))?,
        };
        Some((home, index))
    }

    /// The blocks of the later graph where control that enters `block` goes on, each with the jumps that it takes.
    fn destinations(&self, listings: &[Listing; 2], side: usize, block: BlockId) -> Vec<(BlockId, usize)> {
        let graph = self.graphs[side];
        let next = |&block: &BlockId| if let [only] = graph.successors(block) { Some(only.to) } else { None };
        let in_later_graph = |block: BlockId| {
            if side == AFTER {
                return Some(block);
            }
            // Its first instruction that survives, since the rest may have gone to another block.
            let mut nodes = std::iter::successors(listings[side].first[block], |&node| listings[side].next[node]);
            let is_jump = |node: NodeId| graph.inputs(node).is_empty() && listings[side].next[node].is_none();
            let survivor = nodes.find_map(|node| self.nodes.partner(BEFORE, node).filter(|_| !is_jump(node)));
            match survivor {
                _ if !SIDES.iter().all(|&side| self.graphs[side].is_scheduled()) => {
                    self.changes.blocks.partner(BEFORE, block)
                }
                Some(node) => self.graphs[AFTER].nodes()[node].block,
                None => self.changes.blocks.partner(BEFORE, block).filter(|_| next(&block).is_none()),
            }
        };
        let path = std::iter::successors(Some(block), next).take(MOST_JUMPS).enumerate();
        path.filter_map(|(jumps, block)| Some((in_later_graph(block)?, jumps))).collect()
    }
}
