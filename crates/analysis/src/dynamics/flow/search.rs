//! A depth-first search of the blocks, and the edges that it meets, reversed.

use index_vec::{IndexVec, index_vec};
use irscope_ir::{BlockId, Graph};
use irscope_lists::Lists;

/// The search starts at a root, numbered 0, whose successors are the entries. Unreachable blocks are numbered 0 too.
#[derive(Clone, Debug)]
pub(super) struct DepthFirstSearch {
    pub preorder: IndexVec<BlockId, u32>,
    /// Each block in preorder, with its parent's number.
    pub visits: Vec<(BlockId, u32)>,
    /// The reverse postorder, and each block's place in it from 1.
    pub order: Vec<BlockId>,
    pub rank: IndexVec<BlockId, u32>,
    predecessors: Lists<BlockId>,
}

impl DepthFirstSearch {
    pub fn new(graph: &Graph) -> Self {
        let count = graph.blocks().len();
        let mut walk = Walk { preorder: index_vec![0; count], visits: Vec::with_capacity(count) };
        let mut order = walk.postorder(graph);
        order.reverse();
        let mut rank = index_vec![0; count];
        order.iter().zip(1..).for_each(|(&block, number)| rank[block] = number);
        let edges = order.iter().flat_map(|&from| graph.successors(from).iter().map(move |next| (next.to.raw(), from)));
        DepthFirstSearch {
            predecessors: Lists::new(count, edges),
            preorder: walk.preorder,
            visits: walk.visits,
            order,
            rank,
        }
    }

    /// The reachable blocks that lead to `block`, once for each edge.
    pub fn predecessors(&self, block: BlockId) -> &[BlockId] {
        &self.predecessors[block.raw()]
    }
}

/// Dominators need the search's tree. petgraph tells of that only in `depth_first_search`, which recurses.
struct Walk {
    preorder: IndexVec<BlockId, u32>,
    visits: Vec<(BlockId, u32)>,
}

impl Walk {
    /// Takes later successors first, so that the reverse postorder lists them as the dump does.
    fn postorder(&mut self, graph: &Graph) -> Vec<BlockId> {
        let (mut order, mut stack) = (Vec::with_capacity(self.preorder.len()), Vec::new());
        for (entry, _) in graph.blocks().iter_enumerated().filter(|(_, block)| block.entries > 0.0) {
            if self.visit(entry, 0) {
                stack.push((entry, graph.successors(entry).iter()));
            }
            while let Some((block, successors)) = stack.last_mut() {
                let Some(next) = successors.next_back() else {
                    order.push(*block);
                    stack.pop();
                    continue;
                };
                if self.visit(next.to, self.preorder[*block]) {
                    stack.push((next.to, graph.successors(next.to).iter()));
                }
            }
        }
        order
    }

    fn visit(&mut self, block: BlockId, parent: u32) -> bool {
        let is_new = self.preorder[block] == 0;
        if is_new {
            self.visits.push((block, parent));
            self.preorder[block] = self.visits.len() as u32;
        }
        is_new
    }
}
