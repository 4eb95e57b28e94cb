//! Gives every edge a probability: the user's, the dump's, one from a trip count, or an estimate.

use index_vec::{IndexVec, index_vec};

use super::Basis;
use super::estimate::Estimator;
use crate::dynamics::{Evolution, Flow, LoopId};
use irscope_ir::{BlockId, Graph, NodeId};

/// A probability that the user has set. The block's other successors share the rest in proportion.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Edit {
    pub block: BlockId,
    pub successor: usize,
    pub probability: f64,
}

#[derive(Clone, Debug)]
pub(super) struct Branches {
    /// One for each of the graph's successors.
    probabilities: Vec<f64>,
    pub bases: IndexVec<BlockId, Basis>,
    pub trip_counts: IndexVec<LoopId, Option<u128>>,
}

impl Branches {
    pub fn new(graph: &Graph, flow: &Flow, edits: &[Edit]) -> Self {
        let mut branches = Branches {
            probabilities: graph.all_successors().iter().map(|next| next.probability.unwrap_or(1.0)).collect(),
            bases: index_vec![Basis::Certain; graph.blocks().len()],
            trip_counts: index_vec![None; flow.loops().len()],
        };
        let mut evolution = Evolution::new(graph, flow);
        let mut estimator = None;
        for block in graph.blocks().indices() {
            branches.bases[block] = match graph.successors(block) {
                [] | [_] => Basis::Certain,
                [first, ..] if first.probability.is_none() => {
                    let estimator = estimator.get_or_insert_with(|| Estimator::new(graph, flow));
                    let weights = &mut branches.probabilities[graph.successor_range(block)];
                    estimate(graph, estimator, block, evolution.condition(block), weights)
                }
                all if all.iter().any(|next| next.guessed) => Basis::Estimate,
                _ => Basis::Dump,
            };
        }
        branches.count_trips(graph, flow, &mut evolution);
        for edit in edits {
            branches.edit(graph, edit);
        }
        branches
    }

    pub fn of(&self, graph: &Graph, block: BlockId) -> &[f64] {
        &self.probabilities[graph.successor_range(block)]
    }

    /// A test that ends its loop in the nth iteration does so once in n runs, and one that would do so later never does.
    fn count_trips(&mut self, graph: &Graph, flow: &Flow, evolution: &mut Evolution) {
        let mut exit_counts = None;
        for (id, _) in flow.loops().iter_enumerated().filter(|(_, each)| !each.irreducible) {
            let mut exits = evolution.counted_exits(id);
            exits.retain(|exit| exit.count.is_exact);
            let Some(runs) = exits.first().map(|first| first.count.iteration + 1) else { continue };
            let all_exits = exit_counts.get_or_insert_with(|| flow.exit_counts(graph))[id];
            self.trip_counts[id] = (all_exits as usize == exits.len()).then_some(runs);
            for (index, exit) in exits.iter().enumerate() {
                if graph.successors(exit.block)[0].probability.is_none() {
                    let chance = if index == 0 { 1.0 / runs as f64 } else { 0.0 };
                    let weights = &mut self.probabilities[graph.successor_range(exit.block)];
                    (weights[exit.successor], weights[1 - exit.successor]) = (chance, 1.0 - chance);
                    self.bases[exit.block] = Basis::TripCount;
                }
            }
        }
    }

    /// An edit that names no branch of this graph, or no number, changes nothing.
    fn edit(&mut self, graph: &Graph, &Edit { block, successor, probability }: &Edit) {
        if block.index() >= self.bases.len() || probability.is_nan() {
            return;
        }
        let weights = &mut self.probabilities[graph.successor_range(block)];
        if weights.len() < 2 || successor >= weights.len() {
            return;
        }
        let probability = probability.clamp(0.0, 1.0);
        weights[successor] = 0.0;
        if weights.iter().all(|&weight| weight == 0.0) {
            weights.fill(1.0);
            weights[successor] = 0.0;
        }
        scale_to(weights, 1.0 - probability);
        weights[successor] = probability;
        self.bases[block] = Basis::Edited;
    }
}

fn estimate(
    graph: &Graph,
    estimator: &Estimator,
    block: BlockId,
    condition: Option<NodeId>,
    weights: &mut [f64],
) -> Basis {
    if let Some(constant) = condition.and_then(|condition| graph.integer(condition)) {
        weights[usize::from(constant != 0)] = 0.0;
        return Basis::Certain;
    }
    estimator.weigh(block, condition, weights);
    scale_to(weights, 1.0);
    Basis::Estimate
}

fn scale_to(weights: &mut [f64], total: f64) {
    let sum: f64 = weights.iter().sum();
    weights.iter_mut().for_each(|weight| *weight = *weight / sum * total);
}
