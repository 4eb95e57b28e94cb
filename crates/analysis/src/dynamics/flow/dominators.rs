//! The dominator tree, by Lengauer and Tarjan's algorithm: petgraph's iterative one is quadratic on deep nests.

use index_vec::{IndexVec, index_vec};
use irscope_ir::{BlockId, Graph};

use super::search::DepthFirstSearch;
use super::tree::AncestorTree;

/// Blocks are numbered in preorder from 1, under a root that dominates the entries and the unreachable blocks.
#[derive(Clone, Debug)]
pub(super) struct Dominators {
    pub number: IndexVec<BlockId, u32>,
    /// By number, from 1.
    subtrees: Vec<Subtree>,
    pub tree: AncestorTree,
}

#[derive(Clone, Copy, Debug)]
struct Subtree {
    root: BlockId,
    /// How many blocks the root dominates.
    size: u32,
}

impl Dominators {
    pub fn new(graph: &Graph, search: &DepthFirstSearch) -> Self {
        let count = graph.blocks().len();
        let parents = immediate_dominators(graph, search);
        let mut sizes = vec![1; parents.len()];
        for vertex in (1..parents.len()).rev() {
            sizes[parents[vertex] as usize] += sizes[vertex];
        }
        let mut number = index_vec![0; count];
        let mut subtrees = vec![Subtree { root: BlockId::new(0), size: 1 }; count];
        let mut numbered_parents = vec![0; count];
        // For each vertex, its own number and that of its next child.
        let mut numbers = vec![(0, 1); parents.len()];
        for (&(block, _), vertex) in search.visits.iter().zip(1..) {
            let (parent, next) = &mut numbers[parents[vertex] as usize];
            let own = *next;
            *next += sizes[vertex];
            numbered_parents[own as usize - 1] = *parent;
            numbers[vertex] = (own, own + 1);
            number[block] = own;
            subtrees[own as usize - 1] = Subtree { root: block, size: sizes[vertex] };
        }
        let unreachable = graph.blocks().indices().filter(|&block| search.preorder[block] == 0);
        for (block, own) in unreachable.zip(parents.len()..) {
            number[block] = own as u32;
            subtrees[own - 1].root = block;
        }
        Dominators { number, subtrees, tree: AncestorTree::new(numbered_parents.into_iter()) }
    }

    pub fn block(&self, number: u32) -> Option<BlockId> {
        number.checked_sub(1).map(|index| self.subtrees[index as usize].root)
    }

    pub fn dominates(&self, upper: BlockId, lower: BlockId) -> bool {
        let first = self.number[upper];
        self.number[lower].wrapping_sub(first) < self.subtrees[first as usize - 1].size
    }
}

const NONE: u32 = u32::MAX;

#[derive(Clone, Copy)]
struct Vertex {
    semidominator: u32,
    ancestor: u32,
    /// The vertex with the least semidominator on the compressed path to `ancestor`.
    best: u32,
    /// The first of the vertices that this one semidominates, which `next` chains.
    bucket: u32,
    next: u32,
}

struct Forest {
    vertices: Vec<Vertex>,
    path: Vec<u32>,
}

impl Forest {
    fn at(&mut self, vertex: u32) -> &mut Vertex {
        &mut self.vertices[vertex as usize]
    }

    /// The vertex with the least semidominator on the path up from `vertex` through those from `linked` on.
    fn evaluate(&mut self, vertex: u32, linked: u32) -> u32 {
        let mut top = vertex;
        while self.at(top).ancestor >= linked {
            self.path.push(top);
            top = self.at(top).ancestor;
        }
        while let Some(lower) = self.path.pop() {
            let (upper, own) = (*self.at(top), self.at(lower).best);
            if self.at(upper.best).semidominator < self.at(own).semidominator {
                self.at(lower).best = upper.best;
            }
            self.at(lower).ancestor = upper.ancestor;
            top = lower;
        }
        self.at(vertex).best
    }
}

/// Each vertex's immediate dominator, all by their numbers in the search's preorder.
fn immediate_dominators(graph: &Graph, search: &DepthFirstSearch) -> Vec<u32> {
    let parents = std::iter::once(0).chain(search.visits.iter().map(|&(_, parent)| parent));
    let vertex = |(ancestor, own)| Vertex { semidominator: own, ancestor, best: own, bucket: NONE, next: NONE };
    let mut forest = Forest { vertices: parents.zip(0..).map(vertex).collect(), path: Vec::new() };
    let mut dominators = vec![0; forest.vertices.len()];
    for (index, &(block, parent)) in search.visits.iter().enumerate().rev() {
        let own = index as u32 + 1;
        let mut least = if graph.blocks()[block].entries > 0.0 { 0 } else { parent };
        for &predecessor in search.predecessors(block) {
            let best = forest.evaluate(search.preorder[predecessor], own + 1);
            least = least.min(forest.at(best).semidominator);
        }
        forest.at(own).semidominator = least;
        forest.at(own).next = std::mem::replace(&mut forest.at(least).bucket, own);
        let mut waiting = std::mem::replace(&mut forest.at(parent).bucket, NONE);
        while waiting != NONE {
            let best = forest.evaluate(waiting, own);
            dominators[waiting as usize] = if forest.at(best).semidominator < parent { best } else { parent };
            waiting = forest.at(waiting).next;
        }
    }
    for vertex in 1..dominators.len() {
        if dominators[vertex] != forest.vertices[vertex].semidominator {
            dominators[vertex] = dominators[dominators[vertex] as usize];
        }
    }
    dominators
}
