//! A depth-first search of the blocks, and the edges that it meets, reversed.

use index_vec::{IndexVec, index_vec};

use irscope_ir::{BlockId, Graph};

/// The search starts at a root, numbered 0, whose successors are the entries. Unreachable blocks are numbered 0 too.
#[derive(Clone, Debug)]
pub(super) struct Search {
    pub preorder: IndexVec<BlockId, u32>,
    /// Each block in preorder, with its parent's number.
    pub visits: Vec<(BlockId, u32)>,
    /// The reverse postorder, and each block's place in it from 1.
    pub order: Vec<BlockId>,
    pub rank: IndexVec<BlockId, u32>,
    predecessor_starts: Vec<u32>,
    predecessors: Vec<BlockId>,
}

impl Search {
    pub fn new(graph: &Graph) -> Self {
        let count = graph.blocks().len();
        let mut search = Search {
            preorder: index_vec![0; count],
            visits: Vec::with_capacity(count),
            order: Vec::with_capacity(count),
            rank: index_vec![0; count],
            predecessor_starts: vec![0; count + 1],
            predecessors: Vec::new(),
        };
        search.walk(graph);
        search.order.reverse();
        for (&block, rank) in search.order.iter().zip(1..) {
            search.rank[block] = rank;
        }
        search.reverse_edges(graph);
        search
    }

    /// The reachable blocks that lead to `block`, once for each edge.
    pub fn predecessors(&self, block: BlockId) -> &[BlockId] {
        let starts = &self.predecessor_starts[block.index()..];
        &self.predecessors[starts[0] as usize..starts[1] as usize]
    }

    /// Takes later successors first, so that the reverse postorder lists them as the dump does.
    fn walk(&mut self, graph: &Graph) {
        let mut stack = Vec::new();
        for (entry, _) in graph.blocks().iter_enumerated().filter(|(_, block)| block.entries > 0.0) {
            if self.visit(entry, 0) {
                stack.push((entry, graph.successors(entry).iter()));
            }
            while let Some((block, successors)) = stack.last_mut() {
                let Some(next) = successors.next_back() else {
                    self.order.push(*block);
                    stack.pop();
                    continue;
                };
                self.predecessor_starts[next.to.index()] += 1;
                if self.visit(next.to, self.preorder[*block]) {
                    stack.push((next.to, graph.successors(next.to).iter()));
                }
            }
        }
    }

    fn visit(&mut self, block: BlockId, parent: u32) -> bool {
        let is_new = self.preorder[block] == 0;
        if is_new {
            self.visits.push((block, parent));
            self.preorder[block] = self.visits.len() as u32;
        }
        is_new
    }

    fn reverse_edges(&mut self, graph: &Graph) {
        let mut total = 0;
        for count in &mut self.predecessor_starts {
            total += *count;
            *count = total;
        }
        self.predecessors.resize(total as usize, BlockId::new(0));
        for &block in self.order.iter().rev() {
            for successor in graph.successors(block) {
                let start = &mut self.predecessor_starts[successor.to.index()];
                *start -= 1;
                self.predecessors[*start as usize] = block;
            }
        }
    }
}
