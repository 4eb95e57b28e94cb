//! Which values a region lets its nodes see.

use std::ops::Range;

use index_vec::{IndexVec, index_vec};

use crate::graph::Graph;
use crate::ids::{BlockId, RegionId};

/// How a graph's regions nest. It is empty, and costs nothing, for a graph without any.
#[derive(Clone, Debug)]
pub struct Scopes(IndexVec<RegionId, Scope>);

#[derive(Clone, Debug, Default)]
struct Scope {
    /// The numbers, in preorder, of this region and those within it.
    nested: Range<u32>,
    /// The innermost isolated region that is this one or holds it.
    isolation: Option<RegionId>,
}

impl Scopes {
    pub fn new(graph: &Graph) -> Self {
        let regions = graph.regions();
        let parent = |region: RegionId| graph.region_around(regions[region].owner);
        let mut sizes: IndexVec<RegionId, u32> = index_vec![1; regions.len()];
        for (region, parent) in regions.indices().rev().filter_map(|region| Some((region, parent(region)?))) {
            sizes[parent] += sizes[region];
        }
        let mut scopes: IndexVec<RegionId, Scope> = IndexVec::with_capacity(regions.len());
        let (mut next_outermost, mut next_within) = (0, IndexVec::<RegionId, u32>::with_capacity(regions.len()));
        for (id, region) in regions.iter_enumerated() {
            let next = parent(id).map_or(&mut next_outermost, |parent| &mut next_within[parent]);
            let number = std::mem::replace(next, *next + sizes[id]);
            let isolation = if region.is_isolated { Some(id) } else { parent(id).and_then(|it| scopes[it].isolation) };
            scopes.push(Scope { nested: number..number + sizes[id], isolation });
            next_within.push(number + 1);
        }
        Scopes(scopes)
    }

    /// The innermost isolated region around a block.
    pub fn isolation(&self, graph: &Graph, block: BlockId) -> Option<RegionId> {
        self.0[graph.blocks()[block].region?].isolation
    }

    /// Whether regions let a value of the block `defined` be used in the block `used`. Dominance is another matter.
    pub fn is_visible(&self, graph: &Graph, defined: BlockId, used: BlockId) -> bool {
        let [outer, inner] = [defined, used].map(|block| graph.blocks()[block].region.map(|region| &self.0[region]));
        self.isolation(graph, defined) == self.isolation(graph, used)
            && outer.is_none_or(|outer| inner.is_some_and(|inner| outer.nested.contains(&inner.nested.start)))
    }
}
