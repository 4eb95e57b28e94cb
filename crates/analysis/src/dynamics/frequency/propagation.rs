//! Walks each natural loop once with its header at 1, inner loops first, and then the unit from its entries.

use std::mem::take;

use index_vec::{IndexVec, index_vec};
use irscope_ir::{BlockId, Graph};

use super::basis::{ControlDependence, EdgeTags};
use super::branches::Branches;
use super::bundles::{Bundles, Outflow};
use super::equations::Equations;
use super::{Basis, LoopFrequency, SATURATION, saturate};
use crate::dynamics::{Flow, LoopId};

/// What a region seems to keep, below this, is only the error of its sums.
const ROUNDING_ERROR: f64 = 1e-9;

/// How often something runs in one iteration of the natural loop around it.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct LocalFrequency {
    pub runs: f64,
    pub dependence: ControlDependence,
}

pub(super) struct Propagation<'a> {
    graph: &'a Graph,
    flow: &'a Flow,
    branches: &'a Branches,
    /// For the header of a natural loop, the entries into that loop.
    pub local: IndexVec<BlockId, LocalFrequency>,
    pub loops: IndexVec<LoopId, LoopFrequency>,
    outflows: IndexVec<LoopId, Outflow>,
    /// What leaves the loop in hand, by target, and each target's index in that list.
    exits: Vec<(BlockId, LocalFrequency)>,
    exit_slots: IndexVec<BlockId, u32>,
    bundles: Bundles,
    tags: EdgeTags,
}

impl<'a> Propagation<'a> {
    pub fn new(graph: &'a Graph, flow: &'a Flow, branches: &'a Branches) -> Self {
        let mut propagation = Propagation {
            graph,
            flow,
            branches,
            local: index_vec![LocalFrequency::default(); graph.blocks().len()],
            loops: index_vec![LoopFrequency::ONCE; flow.loops().len()],
            outflows: index_vec![Outflow::default(); flow.loops().len()],
            exits: Vec::new(),
            exit_slots: index_vec![0; graph.blocks().len()],
            bundles: Bundles::new(graph.blocks().len()),
            tags: EdgeTags::default(),
        };
        let mut scratch = Outflow::default();
        for (id, each) in flow.loops().iter_enumerated().rev().filter(|(_, each)| !each.irreducible) {
            propagation.leave_block(each.header, &mut scratch);
            propagation.send(Some(id), LocalFrequency { runs: 1.0, ..LocalFrequency::default() }, &scratch);
            propagation.body(Some(id), &flow.blocks(id)[1..], &mut scratch);
            propagation.close(id);
        }
        for (local, block) in propagation.local.iter_mut().zip(graph.blocks()).filter(|(_, block)| block.entries > 0.0)
        {
            local.runs = saturate(local.runs + block.entries);
        }
        propagation.body(None, flow.linear_order(), &mut scratch);
        propagation
    }

    fn body(&mut self, around: Option<LoopId>, mut blocks: &[BlockId], scratch: &mut Outflow) {
        let flow = self.flow;
        while let Some(&block) = blocks.first() {
            let child = flow.outermost_loop(block, |id| Some(id) > around);
            let inflow = match child {
                Some(region) if flow.loops()[region].irreducible => self.leave_region(region, scratch),
                _ => {
                    self.leave_member(block, scratch);
                    self.local[block]
                }
            };
            self.send(around, inflow, scratch);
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
                self.bundles.open(self.flow, id, outflow);
            }
            None => self.leave_block(block, outflow),
        }
    }

    fn send(&mut self, around: Option<LoopId>, inflow: LocalFrequency, outflow: &Outflow) {
        let (mut rest, basis) = (inflow.dependence, outflow.basis.max(inflow.dependence.basis()));
        for (index, &(to, chance)) in outflow.edges.iter().enumerate() {
            let is_last = index + 1 == outflow.edges.len() && outflow.kept == 0.0;
            let dependence = if is_last { rest } else { self.tags.split_off(&mut rest, basis) };
            let target = match around {
                Some(id) if to == self.flow.loops()[id].header => continue,
                Some(id) if self.bundles.is_bundle(to) || !self.flow.contains(id, to) => self.exit_to(to),
                _ => &mut self.local[to],
            };
            target.runs = saturate(target.runs + inflow.runs * chance);
            target.dependence.join(dependence);
        }
    }

    fn exit_to(&mut self, to: BlockId) -> &mut LocalFrequency {
        self.exit_slots.resize(self.exit_slots.len().max(to.index() + 1), 0);
        let slot = &mut self.exit_slots[to];
        if self.exits.get(*slot as usize).is_none_or(|&(target, _)| target != to) {
            *slot = self.exits.len() as u32;
            self.exits.push((to, LocalFrequency::default()));
        }
        &mut self.exits[*slot as usize].1
    }

    fn close(&mut self, id: LoopId) {
        let (mut all, mut basis) = (LocalFrequency::default(), Basis::Certain);
        for (_, exit) in &self.exits {
            all.runs += exit.runs;
            all.dependence.join(exit.dependence);
            basis = basis.max(exit.dependence.basis());
        }
        let chance = all.runs.clamp(1.0 / SATURATION, 1.0);
        self.loops[id] = LoopFrequency::new(1.0 / chance, all.dependence.basis(), self.branches.trip_counts[id]);
        let edges = self.exits.drain(..).map(|(to, exit)| (to, exit.runs / chance)).collect();
        self.outflows[id] = Outflow { edges, basis, kept: (1.0 - all.runs / chance).max(0.0) };
        self.bundles.gather(self.flow, id, &mut self.outflows[id]);
    }

    /// Sets the frequencies of a region's members, and returns all that enters it.
    fn leave_region(&mut self, region: LoopId, outflow: &mut Outflow) -> LocalFrequency {
        let flow = self.flow;
        let (mut members, mut blocks) = (Vec::new(), flow.blocks(region));
        while let Some(&block) = blocks.first() {
            members.push(block);
            blocks = &blocks[flow.headed_by(block).map_or(1, |id| flow.blocks(id).len())..];
        }
        let mut equations = Equations::new(members.iter().map(|&member| self.local[member].runs));
        let (mut exits, mut basis, mut entering) = (Vec::new(), Basis::Certain, LocalFrequency::default());
        for (&member, from) in members.iter().zip(0..) {
            entering.runs += self.local[member].runs;
            entering.dependence.join(self.local[member].dependence);
            self.leave_member(member, outflow);
            basis = basis.max(outflow.basis).max(self.local[member].dependence.basis());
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
            self.local[member] =
                LocalFrequency { runs, dependence: self.tags.split_off(&mut ControlDependence::default(), basis) };
        }
        let part = |runs: f64| if runs > 0.0 { (runs / entering.runs).min(1.0) } else { 0.0 };
        let edges: Vec<_> =
            exits.iter().map(|&(from, to, chance)| (to, part(solution.visits[from] * chance))).collect();
        let kept = 1.0 - edges.iter().map(|&(_, chance)| chance).sum::<f64>();
        *outflow = Outflow { edges, basis, kept: if kept > ROUNDING_ERROR { kept } else { 0.0 } };
        entering
    }
}
