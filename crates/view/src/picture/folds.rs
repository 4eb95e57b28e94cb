//! Which blocks, loops and modules are drawn as one box.

use foldhash::HashSet;
use index_vec::IndexVec;

use super::target::Target;
use crate::displayed::DisplayedGraph;
use irscope_analysis::dynamics::LoopId;
use irscope_ir::{BlockId, NodeId};
use irscope_state::{Fold, Switch, ViewState};

/// A picture of more boxes than this starts as an overview.
const READABLE: usize = 1500;

pub struct Folds<'a> {
    shown: &'a DisplayedGraph,
    pub is_overview: bool,
    refolded: HashSet<Target>,
    /// The outermost folded loop around each loop, itself included.
    loops: IndexVec<LoopId, Option<LoopId>>,
}

impl<'a> Folds<'a> {
    /// `boxes` is the size of the picture with nothing folded.
    pub fn new(shown: &'a DisplayedGraph, state: &ViewState, boxes: usize) -> Self {
        let graph = shown.graph();
        let refolded = state.refolded.iter().filter_map(|fold| match fold {
            Fold::Block(name) => graph.find_block(name).map(Target::Block),
            Fold::Loop(header) => shown.find_loop(header).map(Target::Loop),
            Fold::Group(name) => graph.find_group(name).map(Target::Group),
        });
        let is_overview = state.is_on(Switch::Overview, boxes > READABLE && state.focus.is_empty());
        let mut folds = Folds { shown, is_overview, refolded: refolded.collect(), loops: IndexVec::new() };
        let blocks = graph.blocks().len();
        for (id, found) in shown.flow().loops().iter_enumerated() {
            // An overview that folds the loop around everything would show nothing.
            let starts_folded = is_overview && blocks > READABLE / 5 && shown.flow().blocks(id).len() < blocks / 3;
            let is_folded = starts_folded != folds.refolded.contains(&Target::Loop(id));
            folds.loops.push(found.parent.and_then(|parent| folds.loops[parent]).or(is_folded.then_some(id)));
        }
        folds
    }

    pub fn loop_around(&self, block: BlockId) -> Option<LoopId> {
        self.loops[self.shown.flow().innermost(block)?]
    }

    /// The fold that a block's nodes are in.
    pub fn of_block(&self, block: BlockId) -> Option<Target> {
        self.loop_around(block).map(Target::Loop).or_else(|| self.if_folded(Target::Block(block)))
    }

    pub fn of_node(&self, node: NodeId) -> Option<Target> {
        let group = self.shown.graph().nodes()[node].group;
        let module = (!group.is_empty()).then(|| self.if_folded(Target::Group(group))).flatten();
        module.or_else(|| self.of_block(self.shown.block_of(node)?))
    }

    fn if_folded(&self, target: Target) -> Option<Target> {
        (self.is_overview != self.refolded.contains(&target)).then_some(target)
    }
}
