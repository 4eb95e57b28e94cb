//! Walks each natural loop once with its header at 1, inner loops first, and then the unit from its entries.

use std::mem::take;

use index_vec::{IndexVec, index_vec};

use super::basis::{Doubt, Marks};
use super::branches::Branches;
use super::bundles::{Bundles, Outflow};
use super::equations::Equations;
use super::{Basis, LoopFrequency, SATURATION, saturate};
use crate::dynamics::{Flow, LoopId};
use irscope_ir::{BlockId, Graph};

/// How often something runs in one iteration of the natural loop around it.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Share {
    pub runs: f64,
    pub doubt: Doubt,
}

pub(super) struct Walk<'a> {
    graph: &'a Graph,
    flow: &'a Flow,
    branches: &'a Branches,
    /// For the header of a natural loop, the entries into that loop.
    pub shares: IndexVec<BlockId, Share>,
    pub loops: IndexVec<LoopId, LoopFrequency>,
    outflows: IndexVec<LoopId, Outflow>,
    /// What leaves the loop in hand, by target, and each target's place in that list.
    exits: Vec<(BlockId, Share)>,
    exit_slots: IndexVec<BlockId, u32>,
    bundles: Bundles,
    marks: Marks,
}

impl<'a> Walk<'a> {
    pub fn new(graph: &'a Graph, flow: &'a Flow, branches: &'a Branches) -> Self {
        let mut walk = Walk {
            graph,
            flow,
            branches,
            shares: index_vec![Share::default(); graph.blocks().len()],
            loops: index_vec![LoopFrequency::ONCE; flow.loops().len()],
            outflows: index_vec![Outflow::default(); flow.loops().len()],
            exits: Vec::new(),
            exit_slots: index_vec![0; graph.blocks().len()],
            bundles: Bundles::new(graph.blocks().len()),
            marks: Marks::default(),
        };
        let mut scratch = Outflow::default();
        for (id, each) in flow.loops().iter_enumerated().rev().filter(|(_, each)| !each.irreducible) {
            walk.leave_block(each.header, &mut scratch);
            walk.send(Some(id), Share { runs: 1.0, ..Share::default() }, &scratch);
            walk.body(Some(id), &flow.blocks(id)[1..], &mut scratch);
            walk.close(id);
        }
        for (share, block) in walk.shares.iter_mut().zip(graph.blocks()).filter(|(_, block)| block.entries > 0.0) {
            share.runs = saturate(share.runs + block.entries);
        }
        walk.body(None, flow.line(), &mut scratch);
        walk
    }

    fn body(&mut self, around: Option<LoopId>, mut blocks: &[BlockId], scratch: &mut Outflow) {
        let flow = self.flow;
        while let Some(&block) = blocks.first() {
            let child = flow.outermost_loop(block, |id| Some(id) > around);
            let share = match child {
                Some(region) if flow.loops()[region].irreducible => self.leave_region(region, scratch),
                _ => {
                    self.leave_member(block, scratch);
                    self.shares[block]
                }
            };
            self.send(around, share, scratch);
            blocks = &blocks[child.map_or(1, |child| flow.blocks(child).len())..];
        }
    }

    fn leave_block(&self, block: BlockId, outflow: &mut Outflow) {
        let targets = self.graph.successors(block).iter().map(|next| next.to);
        outflow.edges.clear();
        outflow.edges.extend(targets.zip(self.branches.of(self.graph, block).iter().copied()));
        (outflow.basis, outflow.kept) = (self.branches.bases[block], 0.0);
    }

    /// A header stands for its whole loop.
    fn leave_member(&mut self, block: BlockId, outflow: &mut Outflow) {
        match self.flow.headed_by(block) {
            Some(id) => {
                *outflow = take(&mut self.outflows[id]);
                self.bundles.untie(self.flow, id, outflow);
            }
            None => self.leave_block(block, outflow),
        }
    }

    fn send(&mut self, around: Option<LoopId>, share: Share, outflow: &Outflow) {
        let (mut rest, basis) = (share.doubt, outflow.basis.max(share.doubt.basis()));
        for (index, &(to, chance)) in outflow.edges.iter().enumerate() {
            let is_last = index + 1 == outflow.edges.len() && outflow.kept == 0.0;
            let doubt = if is_last { rest } else { self.marks.split_off(&mut rest, basis) };
            let target = match around {
                Some(id) if to == self.flow.loops()[id].header => continue,
                Some(id) if self.bundles.is_bundle(to) || !self.flow.contains(id, to) => self.exit_to(to),
                _ => &mut self.shares[to],
            };
            target.runs = saturate(target.runs + share.runs * chance);
            target.doubt.join(doubt);
        }
    }

    fn exit_to(&mut self, to: BlockId) -> &mut Share {
        self.exit_slots.resize(self.exit_slots.len().max(to.index() + 1), 0);
        let slot = &mut self.exit_slots[to];
        if self.exits.get(*slot as usize).is_none_or(|&(target, _)| target != to) {
            *slot = self.exits.len() as u32;
            self.exits.push((to, Share::default()));
        }
        &mut self.exits[*slot as usize].1
    }

    fn close(&mut self, id: LoopId) {
        let (mut all, mut basis) = (Share::default(), Basis::Certain);
        for (_, exit) in &self.exits {
            all.runs += exit.runs;
            all.doubt.join(exit.doubt);
            basis = basis.max(exit.doubt.basis());
        }
        let chance = all.runs.clamp(1.0 / SATURATION, 1.0);
        self.loops[id] = LoopFrequency::new(1.0 / chance, all.doubt.basis(), self.branches.trip_counts[id]);
        let edges = self.exits.drain(..).map(|(to, exit)| (to, exit.runs / chance)).collect();
        self.outflows[id] = Outflow { edges, basis, kept: (1.0 - all.runs / chance).max(0.0) };
        self.bundles.tie(self.flow, id, &mut self.outflows[id]);
    }

    /// Sets the shares of a region's members, and returns all that enters it.
    fn leave_region(&mut self, region: LoopId, outflow: &mut Outflow) -> Share {
        let flow = self.flow;
        let (mut members, mut blocks) = (Vec::new(), flow.blocks(region));
        while let Some(&block) = blocks.first() {
            members.push(block);
            blocks = &blocks[flow.headed_by(block).map_or(1, |id| flow.blocks(id).len())..];
        }
        let mut equations = Equations::new(members.iter().map(|&member| self.shares[member].runs));
        let (mut exits, mut basis, mut entering) = (Vec::new(), Basis::Certain, Share::default());
        for (&member, from) in members.iter().zip(0..) {
            entering.runs += self.shares[member].runs;
            entering.doubt.join(self.shares[member].doubt);
            self.leave_member(member, outflow);
            basis = basis.max(outflow.basis).max(self.shares[member].doubt.basis());
            equations.connect(from, None, outflow.kept);
            for &(to, chance) in &outflow.edges {
                let inside = members.binary_search_by_key(&flow.position(to), |&member| flow.position(member)).ok();
                equations.connect(from, inside.map(|index| index as u32), chance);
                exits.extend(inside.is_none().then_some((from as usize, to, chance)));
            }
        }
        let solution = equations.solve();
        basis = basis.max(if solution.is_exact { Basis::Certain } else { Basis::Estimate });
        let own = flow.headed_by(members[0]).map_or(LoopFrequency::ONCE, |id| self.loops[id]);
        self.loops[region] =
            LoopFrequency::new(saturate(solution.frequency * own.frequency), basis.max(own.basis), None);
        for (&member, &runs) in members.iter().zip(&solution.visits) {
            self.shares[member] = Share { runs, doubt: self.marks.split_off(&mut Doubt::default(), basis) };
        }
        let part = |runs: f64| if runs > 0.0 { (runs / entering.runs).min(1.0) } else { 0.0 };
        let edges: Vec<_> =
            exits.iter().map(|&(from, to, chance)| (to, part(solution.visits[from] * chance))).collect();
        let kept = 1.0 - edges.iter().map(|&(_, chance)| chance).sum::<f64>();
        *outflow = Outflow { edges, basis, kept: if kept > 1e-9 { kept } else { 0.0 } };
        entering
    }
}
