//! Gives every edge a probability: the user's, the dump's, one from a trip count, or an estimate.

use index_vec::{IndexVec, index_vec};
use serde::{Deserialize, Serialize};

use super::Basis;
use super::estimate::Estimator;
use crate::analysis::dynamics::{Flow, LoopId};
use crate::ir::{BlockId, Graph, NodeId, Op};

/// A probability that the user has set. The block's other successors share the rest in proportion.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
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
        let mut unknown = Vec::new();
        for block in graph.blocks().indices() {
            match graph.successors(block) {
                [] | [_] => {}
                [first, ..] if first.probability.is_none() => unknown.push(block),
                all if all.iter().any(|next| next.guessed) => branches.bases[block] = Basis::Estimate,
                _ => branches.bases[block] = Basis::Dump,
            }
        }
        if !unknown.is_empty() {
            branches.estimate(graph, flow, &unknown, &conditions(graph));
        }
        for edit in edits {
            branches.edit(graph, edit);
        }
        branches
    }

    pub fn of(&self, graph: &Graph, block: BlockId) -> &[f64] {
        &self.probabilities[graph.successor_range(block)]
    }

    fn estimate(&mut self, graph: &Graph, flow: &Flow, blocks: &[BlockId], conditions: &[Option<NodeId>]) {
        let estimator = Estimator::new(graph, flow);
        for &block in blocks {
            let (weights, condition) =
                (&mut self.probabilities[graph.successor_range(block)], conditions[block.index()]);
            if let Some(constant) = condition.and_then(|condition| graph.integer(condition)) {
                weights[usize::from(constant != 0)] = 0.0;
            } else {
                estimator.weigh(block, condition, weights);
                scale_to(weights, 1.0);
                self.bases[block] = Basis::Estimate;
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

fn scale_to(weights: &mut [f64], total: f64) {
    let sum: f64 = weights.iter().sum();
    weights.iter_mut().for_each(|weight| *weight = *weight / sum * total);
}

/// For each block that ends in a two-way branch, its condition.
fn conditions(graph: &Graph) -> Vec<Option<NodeId>> {
    let mut conditions = vec![None; graph.blocks().len()];
    for (id, node) in graph.nodes().iter_enumerated().filter(|(_, node)| node.op == Op::Branch) {
        if let Some(block) = node.block.filter(|&block| graph.successors(block).len() == 2) {
            conditions[block.index()] = graph.operands(id).next();
        }
    }
    conditions
}
