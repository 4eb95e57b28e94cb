//! Runs petgraph's traversals on edges that are stored elsewhere.
//!
//! Only those with a stack of their own are offered: `depth_first_search` and `tarjan_scc` recurse as deep as the graph.

use petgraph::visit::{Dfs, DfsPostOrder, GraphBase, IntoNeighbors, VisitMap};

/// Room for the stack of an ordinary search, which spares it growing step by step.
const FIRST_STACK: usize = 64;

/// A graph whose vertices are numbers, and whose edges a function lists.
struct Adjacency<F>(F);

impl<F> GraphBase for Adjacency<F> {
    type NodeId = u32;
    type EdgeId = ();
}

impl<F: Fn(u32) -> I, I: Iterator<Item = u32>> IntoNeighbors for &Adjacency<F> {
    type Neighbors = I;

    #[inline]
    fn neighbors(self, vertex: u32) -> I {
        self.0(vertex)
    }
}

/// For each vertex, whether a traversal is done with it. One that is marked beforehand is never entered.
pub struct Visited(Vec<bool>);

impl Visited {
    pub fn none(count: usize) -> Self {
        Visited(vec![false; count])
    }
}

impl FromIterator<bool> for Visited {
    fn from_iter<I: IntoIterator<Item = bool>>(marks: I) -> Self {
        Visited(marks.into_iter().collect())
    }
}

impl VisitMap<u32> for Visited {
    #[inline]
    fn visit(&mut self, vertex: u32) -> bool {
        !std::mem::replace(&mut self.0[vertex as usize], true)
    }

    #[inline]
    fn is_visited(&self, &vertex: &u32) -> bool {
        self.0[vertex as usize]
    }

    fn unvisit(&mut self, vertex: u32) -> bool {
        std::mem::take(&mut self.0[vertex as usize])
    }
}

/// What `roots` reach, each vertex after its successors, except for one that closes a cycle. Roots and successors are
/// taken in the order given.
pub fn postorder<I: DoubleEndedIterator<Item = u32>>(
    visited: Visited,
    roots: impl Iterator<Item = u32>,
    successors: impl Fn(u32) -> I,
) -> Vec<u32> {
    let count = visited.0.len();
    // petgraph follows the last neighbour first.
    let graph = Adjacency(|vertex| successors(vertex).rev());
    let mut search =
        DfsPostOrder { stack: Vec::with_capacity(FIRST_STACK), discovered: visited, finished: Visited::none(count) };
    let mut order = Vec::with_capacity(count);
    roots.for_each(|root| {
        if search.discovered.is_visited(&root) {
            return;
        }
        // Most graphs are nearly in order already, and then a root needs no search.
        if successors(root).all(|next| search.discovered.is_visited(&next)) {
            search.discovered.visit(root);
            return order.push(root);
        }
        search.move_to(root);
        while let Some(vertex) = search.next(&graph) {
            order.push(vertex);
        }
    });
    order
}

/// What `roots` reach, in no particular order.
pub fn reachable<I: Iterator<Item = u32>>(
    visited: Visited,
    roots: Vec<u32>,
    successors: impl Fn(u32) -> I,
) -> Vec<u32> {
    let (graph, mut search) = (Adjacency(successors), Dfs::from_parts(roots, visited));
    std::iter::from_fn(|| search.next(&graph)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_postorder_is_that_of_the_recursive_search() {
        fn search(edges: &[Vec<u32>], vertex: u32, seen: &mut [bool], order: &mut Vec<u32>) {
            if !std::mem::replace(&mut seen[vertex as usize], true) {
                edges[vertex as usize].iter().for_each(|&next| search(edges, next, seen, order));
                order.push(vertex);
            }
        }
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..500 {
            let edges: Vec<Vec<u32>> =
                (0..12).map(|_| (0..random.u8(..4)).map(|_| random.u32(..12)).collect()).collect();
            let mut seen: Vec<bool> = (0..12).map(|_| random.u8(..6) == 0).collect();
            let successors = |vertex: u32| edges[vertex as usize].iter().copied();
            let found = postorder(seen.iter().copied().collect(), 0..3, successors);
            let mut reached = reachable(seen.iter().copied().collect(), vec![0, 1, 2], successors);
            let mut expected = Vec::new();
            (0..3).for_each(|root| search(&edges, root, &mut seen, &mut expected));
            assert_eq!(found, expected);
            reached.sort();
            expected.sort();
            assert_eq!(reached, expected);
        }
    }
}
