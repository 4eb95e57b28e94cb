//! Guesses how a branch goes from the shape of the code.

use index_vec::{IndexVec, index_vec};

use crate::analysis::dynamics::Flow;
use crate::ir::{BlockId, Flags, Graph, NodeId, Op, Predicate, Scalar};

/// The odds of staying in a loop against leaving it.
const STAY: f64 = 31.0;
/// The odds of the likelier outcome of a telling comparison.
const LIKELY: f64 = 5.0 / 3.0;

/// How likely a path is to be taken at all.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Heat {
    Trap,
    Cold,
    Normal,
}

impl Heat {
    fn weight(self) -> f64 {
        match self {
            Heat::Trap => 1.0 / 1_048_576.0,
            Heat::Cold => 1.0 / 2048.0,
            Heat::Normal => 1.0,
        }
    }
}

pub(super) struct Estimator<'a> {
    graph: &'a Graph,
    flow: &'a Flow,
    heat: IndexVec<BlockId, Heat>,
}

impl<'a> Estimator<'a> {
    pub fn new(graph: &'a Graph, flow: &'a Flow) -> Self {
        let mut heat: IndexVec<BlockId, _> =
            graph.blocks().iter().map(|block| if block.cold { Heat::Cold } else { Heat::Normal }).collect();
        for (node, block) in graph.nodes().iter().filter_map(|node| Some((node, node.block?))) {
            if node.op == Op::Trap {
                heat[block] = Heat::Trap;
            } else if node.flags.contains(Flags::COLD) {
                heat[block] = heat[block].min(Heat::Cold);
            }
        }
        if heat.iter().any(|&heat| heat != Heat::Normal) {
            heat = spread_backwards(graph, flow, &heat);
        }
        Estimator { graph, flow, heat }
    }

    /// Fills in a weight for each successor of a block that branches on `condition`.
    pub fn weigh(&self, block: BlockId, condition: Option<NodeId>, weights: &mut [f64]) {
        let around = self.flow.innermost(block);
        for (weight, next) in weights.iter_mut().zip(self.graph.successors(block)) {
            let leaves = around.is_some_and(|id| !self.flow.contains(id, next.to));
            *weight = self.heat[next.to].weight() / if leaves { STAY } else { 1.0 };
        }
        if let [taken, other] = weights
            && taken == other
            && let Some(is_likely) = condition.and_then(|condition| is_likely(self.graph, condition))
        {
            *(if is_likely { taken } else { other }) *= LIKELY;
        }
    }
}

/// A block is as hot as the hottest way from it to an end, and a way is as cold as its coldest block.
fn spread_backwards(graph: &Graph, flow: &Flow, own: &IndexVec<BlockId, Heat>) -> IndexVec<BlockId, Heat> {
    let mut ends: Vec<_> = flow.order().iter().copied().filter(|&block| graph.successors(block).is_empty()).collect();
    let exit_counts = flow.exit_counts(graph);
    ends.extend(flow.loops().iter().zip(exit_counts).filter(|&(_, exits)| exits == 0).map(|(each, _)| each.header));
    let mut heat = index_vec![Heat::Trap; own.len()];
    for level in [Heat::Normal, Heat::Cold] {
        let mut colder = Vec::new();
        while let Some(block) = ends.pop() {
            if own[block] < level {
                colder.push(block);
            } else if heat[block] < level {
                heat[block] = level;
                ends.extend(flow.predecessors(block));
            }
        }
        ends = colder;
    }
    heat
}

/// Pointers and floats are seldom equal, and integers are seldom zero or negative (Ball and Larus, 1993).
fn is_likely(graph: &Graph, condition: NodeId) -> Option<bool> {
    use Predicate::{Equal, Greater, GreaterOrEqual, Less, LessOrEqual, NotEqual};
    let is_negated = graph.nodes()[condition].op == Op::Not;
    let comparison = if is_negated { graph.operands(condition).next()? } else { condition };
    let Op::Compare(predicate) = graph.nodes()[comparison].op else { return None };
    let mut operands = graph.operands(comparison);
    let (left, right) = (&graph.nodes()[operands.next()?], operands.next());
    let is_likely = match (left.scalar, predicate, right.and_then(|right| graph.integer(right))) {
        (Scalar::Pointer | Scalar::Float(_), Equal | NotEqual, _) => predicate == NotEqual,
        // A test of flags or of a truth value says nothing.
        (Scalar::Integer(width), ..) if width == 1 || left.op == Op::And => return None,
        (_, Equal | Less | LessOrEqual, Some(0 | -1)) | (_, Less, Some(1)) => false,
        (_, NotEqual | Greater | GreaterOrEqual, Some(0 | -1)) | (_, GreaterOrEqual, Some(1)) => true,
        _ => return None,
    };
    Some(is_likely != is_negated)
}
