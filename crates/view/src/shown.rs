//! A graph on screen: its analyses, and the numbers that views show for its nodes, blocks and loops.

use std::cell::OnceCell;
use std::sync::Arc;

use index_vec::{IndexVec, index_vec};

use irscope_analysis::GraphAnalyses;
use irscope_analysis::dynamics::{Basis, Flow, LoopFrequency, LoopId, SATURATION};
use irscope_analysis::structure::{Change, ClassChange, Constant, Diff, Redundancy, redundant};
use irscope_ir::{BlockId, EdgeKind, Flags, Graph, NodeId, Op};
use irscope_store::partial::{NodeNumbers, PartialGraph};

pub struct Shown {
    pub analyses: GraphAnalyses,
    /// The whole graph's numbers, when a link carried only a part of it.
    part: Option<Arc<PartialGraph>>,
    members: OnceCell<IndexVec<BlockId, Vec<NodeId>>>,
    redundancies: OnceCell<Vec<Redundancy>>,
    saturated: IndexVec<LoopId, bool>,
}

impl Shown {
    pub fn new(analyses: GraphAnalyses, part: Option<Arc<PartialGraph>>) -> Self {
        let mut shown =
            Shown { analyses, part, members: OnceCell::new(), redundancies: OnceCell::new(), saturated: index_vec![] };
        for id in shown.flow().loops().indices() {
            let outer = shown.flow().loops()[id].parent.is_some_and(|parent| shown.saturated[parent]);
            shown.saturated.push(outer || shown.loop_frequency(id).saturated);
        }
        shown
    }

    pub fn graph(&self) -> &Graph {
        &self.analyses.graph
    }

    pub fn flow(&self) -> &Flow {
        &self.analyses.dynamics.flow
    }

    /// The node's own block, or where it would probably be scheduled.
    pub fn place(&self, node: NodeId) -> Option<BlockId> {
        self.analyses.dynamics.placement[node]
    }

    pub fn loop_of(&self, node: NodeId) -> Option<LoopId> {
        self.flow().innermost(self.place(node)?)
    }

    /// The innermost loop that this block heads.
    pub fn loop_headed_by(&self, block: BlockId) -> Option<LoopId> {
        self.flow().innermost(block).filter(|&id| self.flow().loops()[id].header == block)
    }

    pub fn find_loop(&self, header: &str) -> Option<LoopId> {
        self.loop_headed_by(self.graph().find_block(header)?)
    }

    pub fn loop_name(&self, id: LoopId) -> String {
        self.graph().block_name(self.flow().loops()[id].header).into_owned()
    }

    pub fn numbers(&self, node: NodeId) -> NodeNumbers {
        self.part.as_ref().and_then(|part| part.node(node)).unwrap_or_else(|| NodeNumbers::of(&self.analyses, node))
    }

    /// How often a block runs in one call, and what that rests on.
    pub fn runs(&self, block: BlockId) -> (f64, Basis) {
        let frequencies = &self.analyses.dynamics.frequencies;
        let carried = self.part.as_ref().and_then(|part| part.block(block));
        carried.unwrap_or_else(|| (frequencies.block(block), frequencies.block_source(block)))
    }

    pub fn loop_frequency(&self, id: LoopId) -> LoopFrequency {
        let carried = self.part.as_ref().and_then(|part| part.of_loop(self.flow().loops()[id].header));
        carried.unwrap_or_else(|| self.analyses.dynamics.frequencies.of_loop(id))
    }

    /// How a node differs from the diff's other graph.
    pub fn change(&self, diff: &Diff, node: NodeId) -> Change {
        self.part.as_ref().and_then(|part| part.change(node)).unwrap_or_else(|| diff.change(node))
    }

    pub fn class_changes<'a>(&'a self, diff: &'a Diff) -> &'a [ClassChange] {
        self.part.as_ref().map(|part| part.class_changes()).filter(|rows| !rows.is_empty()).unwrap_or(diff.by_class())
    }

    pub fn constants(&self) -> Vec<Constant> {
        let carried = self.part.as_ref().filter(|part| part.carried < part.whole);
        carried.map_or_else(|| self.analyses.constants(), |part| part.constants().to_vec())
    }

    pub fn probability(&self, block: BlockId, successor: usize) -> (f64, Basis) {
        self.analyses.dynamics.frequencies.probability(self.graph(), block, successor)
    }

    /// Whether a block's frequency is the cap, or a mere share of it.
    pub fn is_saturated(&self, block: BlockId) -> bool {
        let (runs, in_saturated) =
            (self.runs(block).0, self.flow().innermost(block).is_some_and(|id| self.saturated[id]));
        runs >= SATURATION || (in_saturated && runs > 0.0)
    }

    pub fn redundancies(&self) -> &[Redundancy] {
        self.redundancies.get_or_init(|| redundant(self.graph(), &self.analyses.equivalence, &self.analyses.dynamics))
    }

    /// A block's nodes in an order in which they could run.
    pub fn members(&self, block: BlockId) -> &[NodeId] {
        &self.members.get_or_init(|| self.schedule())[block]
    }

    fn schedule(&self) -> IndexVec<BlockId, Vec<NodeId>> {
        let graph = self.graph();
        let mut members = index_vec![Vec::new(); graph.blocks().len()];
        let mut seen: IndexVec<NodeId, bool> = index_vec![false; graph.nodes().len()];
        // In a sea, a depth-first walk puts inputs first. Control nodes start it, so that each stands after its operands.
        let is_control = |&node: &NodeId| graph.is_sea_of_nodes() && graph.nodes()[node].flags.contains(Flags::CONTROL);
        let all = graph.nodes().indices();
        let mut stack = Vec::new();
        for root in all.clone().filter(is_control).chain(all) {
            let Some(block) = self.place(root) else { continue };
            stack.push((root, false));
            while let Some((node, is_ready)) = stack.pop() {
                if is_ready {
                    members[block].push(node);
                } else if !std::mem::replace(&mut seen[node], true) {
                    stack.push((node, true));
                    let waits = graph.is_sea_of_nodes() && !self.leads(node) && graph.nodes()[node].op != Op::Phi;
                    let inputs = graph.inputs(node).iter().filter(|input| waits && input.kind != EdgeKind::State);
                    stack.extend(inputs.filter(|input| self.place(input.node) == Some(block)).map(|i| (i.node, false)));
                }
            }
        }
        if graph.is_sea_of_nodes() {
            let rank = |&node: &NodeId| match graph.nodes()[node].op {
                _ if self.leads(node) => 0,
                Op::Phi => 1,
                Op::Branch | Op::Return => 3,
                _ => 2,
            };
            members.iter_mut().for_each(|nodes: &mut Vec<NodeId>| nodes.sort_by_key(rank));
        }
        members
    }

    /// Whether a node of a sea is the first of its block, which then bears its name.
    pub fn leads(&self, node: NodeId) -> bool {
        let node = &self.graph().nodes()[node];
        node.block.is_some_and(|block| self.graph().blocks()[block].name == node.key)
    }
}
