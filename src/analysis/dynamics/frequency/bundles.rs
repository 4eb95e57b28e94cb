//! Carries many exits up a deep nest as one edge, so that each loop need not pay for all those of the loops inside it.

use super::Basis;
use crate::analysis::dynamics::{Flow, LoopId};
use crate::ir::BlockId;

/// Fewer exits than this are cheaper to carry one by one.
const MIN_EDGES: usize = 8;

/// Where a block, a whole loop or a whole region sends what enters it.
#[derive(Clone, Default)]
pub(super) struct Outflow {
    pub edges: Vec<(BlockId, f64)>,
    /// What the split among the edges rests on.
    pub basis: Basis,
    /// The part that stays for ever.
    pub kept: f64,
}

struct Bundle {
    /// The loop in which all its edges end.
    landing: Option<LoopId>,
    parts: Outflow,
}

/// An edge to a bundle names it by an id past those of the blocks.
pub(super) struct Bundles {
    block_count: usize,
    bundles: Vec<Bundle>,
}

impl Bundles {
    pub fn new(block_count: usize) -> Self {
        Bundles { block_count, bundles: Vec::new() }
    }

    pub fn is_bundle(&self, target: BlockId) -> bool {
        target.index() >= self.block_count
    }

    fn get(&self, target: BlockId) -> Option<&Bundle> {
        self.bundles.get(target.index().checked_sub(self.block_count)?)
    }

    /// Ties together the exits of a loop that end in the same loop around it.
    pub fn tie(&mut self, flow: &Flow, id: LoopId, outflow: &mut Outflow) {
        if outflow.edges.len() < MIN_EDGES {
            return;
        }
        let header = flow.loops()[id].header;
        let landing = |to| match self.get(to) {
            Some(bundle) => bundle.landing,
            None => flow.innermost_where(to, |around| flow.contains(around, header)),
        };
        let mut edges: Vec<_> = outflow.edges.drain(..).map(|(to, chance)| (landing(to), to, chance)).collect();
        edges.sort_unstable_by_key(|edge| edge.0);
        for group in edges.chunk_by(|one, other| one.0 == other.0) {
            let (landing, mut target, _) = group[0];
            let total: f64 = group.iter().map(|edge| edge.2).sum();
            if group.len() > 1 {
                let edges = group.iter().map(|&(_, to, chance)| (to, if total > 0.0 { chance / total } else { 0.0 }));
                target = BlockId::new(self.block_count + self.bundles.len());
                let parts = Outflow { edges: edges.collect(), basis: outflow.basis, kept: 0.0 };
                self.bundles.push(Bundle { landing, parts });
            }
            outflow.edges.push((target, total));
        }
    }

    /// Unties the bundles that end in the loop around this one; all of them, if that is a region.
    pub fn untie(&self, flow: &Flow, id: LoopId, outflow: &mut Outflow) {
        let parent = flow.loops()[id].parent;
        let is_region = parent.is_some_and(|parent| flow.loops()[parent].irreducible);
        let mut index = 0;
        while let Some(&(target, chance)) = outflow.edges.get(index) {
            if let Some(bundle) = self.get(target).filter(|bundle| is_region || bundle.landing == parent) {
                outflow.edges.swap_remove(index);
                outflow.edges.extend(bundle.parts.edges.iter().map(|&(to, part)| (to, chance * part)));
                outflow.basis = outflow.basis.max(bundle.parts.basis);
            } else {
                index += 1;
            }
        }
    }
}
