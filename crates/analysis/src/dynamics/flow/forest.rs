//! Finds natural loops and the irreducible regions among them, and orders the blocks so that each is contiguous.

use std::ops::Range;

use index_vec::{IndexVec, index_vec};
use irscope_ir::BlockId;

use super::dominators::Dominators;
use super::search::DepthFirstSearch;
use super::tree::AncestorTree;

index_vec::define_index_type! {
    /// A loop's place in its graph's [`Flow`](super::Flow).
    pub struct LoopId = u32;
    DISABLE_MAX_INDEX_CHECK = true;
}

/// A natural loop, or an irreducible region: a cycle that can be entered at several blocks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Loop {
    /// For a region, the first of its entries. That block may head a natural loop inside the region as well.
    pub header: BlockId,
    pub parent: Option<LoopId>,
    /// One more than the number of natural loops around this one.
    pub depth: u32,
    pub irreducible: bool,
}

#[derive(Clone, Debug)]
pub(super) struct LoopForest {
    pub loops: IndexVec<LoopId, Loop>,
    pub innermost: IndexVec<BlockId, Option<LoopId>>,
    /// The reachable blocks, in an order that only edges around a cycle go against.
    pub linear_order: Vec<BlockId>,
    /// Each block's place in `linear_order`; `u32::MAX` if it is unreachable.
    pub position: IndexVec<BlockId, u32>,
    pub spans: IndexVec<LoopId, Range<u32>>,
}

/// What a block belongs to. Blocks go by their rank in reverse postorder, with 0 for none.
#[derive(Clone, Copy, Default)]
struct Membership {
    is_header: bool,
    /// The header of the innermost natural loop around the block, its own aside.
    owner: u32,
    /// The first block of its cycle among those with the same owner.
    region: u32,
}

impl LoopForest {
    pub fn new(search: &DepthFirstSearch, dominators: &Dominators) -> Self {
        let count = search.rank.len();
        let mut members = vec![Membership::default(); search.order.len() + 1];
        if find_natural_loops(search, dominators, &mut members) {
            find_regions(search, dominators, &mut members);
        }
        let mut forest = LoopForest {
            loops: IndexVec::new(),
            innermost: index_vec![None; count],
            linear_order: search.order.clone(),
            position: index_vec![u32::MAX; count],
            spans: IndexVec::new(),
        };
        forest.number_loops(search, &members);
        forest.order_linearly(search);
        forest
    }

    fn number_loops(&mut self, search: &DepthFirstSearch, members: &[Membership]) {
        let mut regions = vec![None; members.len()];
        for (&header, rank) in search.order.iter().zip(1..) {
            let Membership { is_header, owner, region } = members[rank];
            let mut parent = owner.checked_sub(1).and_then(|index| self.innermost[search.order[index as usize]]);
            let depth = parent.map_or(1, |parent| self.loops[parent].depth + 1);
            if region as usize == rank {
                regions[rank] = Some(self.loops.push(Loop { header, parent, depth, irreducible: true }));
            }
            parent = regions[region as usize].or(parent);
            if is_header {
                parent = Some(self.loops.push(Loop { header, parent, depth, irreducible: false }));
            }
            self.innermost[header] = parent;
        }
    }

    fn order_linearly(&mut self, search: &DepthFirstSearch) {
        let slot = |id: Option<LoopId>| id.map_or(0, |id| id.index() + 1);
        let mut sizes = vec![0; self.loops.len() + 1];
        for &block in &search.order {
            sizes[slot(self.innermost[block])] += 1;
        }
        for (id, each) in self.loops.iter_enumerated().rev() {
            sizes[slot(each.parent)] += sizes[slot(Some(id))];
        }
        let mut cursors = vec![0; sizes.len()];
        for &block in &search.order {
            while let Some(opening) = self.loops.get(self.spans.next_idx()).filter(|next| next.header == block) {
                let own = self.spans.len() + 1;
                let start = cursors[slot(opening.parent)];
                cursors[slot(opening.parent)] += sizes[own];
                cursors[own] = start;
                self.spans.push(start..start + sizes[own]);
            }
            let cursor = &mut cursors[slot(self.innermost[block])];
            (self.position[block], self.linear_order[*cursor as usize]) = (*cursor, block);
            *cursor += 1;
        }
    }
}

/// Walks back from the latches of each header, inner ones first. Returns whether some other edge retreats.
fn find_natural_loops(search: &DepthFirstSearch, dominators: &Dominators, members: &mut [Membership]) -> bool {
    // A block stands for the outermost loop found around it so far. Each set must keep its header as
    // its root, which petgraph's `UnionFind` does not promise.
    let mut outermost: Vec<u32> = (0..members.len() as u32).collect();
    let (mut stack, mut is_irreducible) = (Vec::new(), false);
    for &header in search.order.iter().rev() {
        let rank = search.rank[header];
        for &from in search.predecessors(header).iter().filter(|&&from| search.rank[from] >= rank) {
            if dominators.dominates(header, from) {
                stack.push(from);
            } else {
                is_irreducible = true;
            }
        }
        members[rank as usize].is_header = !stack.is_empty();
        while let Some(block) = stack.pop() {
            let mut top = search.rank[block] as usize;
            while outermost[top] as usize != top {
                outermost[top] = outermost[outermost[top] as usize];
                top = outermost[top] as usize;
            }
            if top != rank as usize {
                (outermost[top], members[top].owner) = (rank, rank);
                stack.extend(search.predecessors(search.order[top - 1]));
            }
        }
    }
    is_irreducible
}

/// The second pass of Kosaraju's algorithm, on each loop's body with the loops inside it shrunk to their headers.
/// petgraph's `kosaraju_scc` would take one run over the graph for each level of nesting.
fn find_regions(search: &DepthFirstSearch, dominators: &Dominators, members: &mut [Membership]) {
    let owners = AncestorTree::new(members[1..].iter().map(|member| member.owner));
    let mut seen = vec![false; members.len()];
    let mut stack = Vec::new();
    for first in 1..members.len() {
        if !std::mem::replace(&mut seen[first], true) {
            stack.push(first);
        }
        let owner = members[first].owner;
        while let Some(rank) = stack.pop() {
            let block = search.order[rank - 1];
            for &from in search.predecessors(block).iter().filter(|&&from| !dominators.dominates(block, from)) {
                let sibling = owners.climb(search.rank[from], |header| header > owner) as usize;
                if !std::mem::replace(&mut seen[sibling], true) {
                    (members[sibling].region, members[first].region) = (first as u32, first as u32);
                    stack.push(sibling);
                }
            }
        }
    }
}
