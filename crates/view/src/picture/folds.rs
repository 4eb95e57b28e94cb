//! Which blocks, loops and modules are drawn as one box.

use foldhash::HashSet;
use index_vec::IndexVec;
use irscope_analysis::dynamics::LoopId;
use irscope_ir::{BlockId, NodeId};
use irscope_state::{Fold, Switch, ViewState};

use super::target::Target;
use super::visibility::{Visibilities, Visibility};
use crate::displayed::DisplayedGraph;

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
    /// The folds of the Graph view.
    pub fn of_nodes(shown: &'a DisplayedGraph, state: &ViewState, visibilities: &Visibilities) -> Self {
        Folds::new(shown, state, visibilities.iter().filter(|&&it| it == Visibility::Visible).count())
    }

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
        for (id, found) in shown.flow().loops().iter_enumerated() {
            let is_folded = folds.is_loop_folded(id);
            folds.loops.push(found.parent.and_then(|parent| folds.loops[parent]).or(is_folded.then_some(id)));
        }
        folds
    }

    fn is_loop_folded(&self, id: LoopId) -> bool {
        let (blocks, inside) = (self.shown.graph().blocks().len(), self.shown.flow().blocks(id).len());
        // An overview that folds the loop around everything would show nothing.
        let starts_folded = self.is_overview && blocks > READABLE / 5 && inside < blocks / 3;
        starts_folded != self.refolded.contains(&Target::Loop(id))
    }

    /// Every fold that must open for a node to be drawn.
    pub fn around(&self, node: NodeId) -> Vec<Fold> {
        let (shown, graph) = (self.shown, self.shown.graph());
        let is_folded = |target| self.if_folded(target).is_some();
        let module = Some(graph.nodes()[node].group).filter(|&it| !it.is_empty() && is_folded(Target::Group(it)));
        let block = shown.block_of(node).filter(|&block| is_folded(Target::Block(block)));
        let loops = std::iter::successors(shown.loop_of(node), |&id| shown.flow().loops()[id].parent);
        let loops = loops.filter(|&id| self.is_loop_folded(id)).map(|id| Fold::Loop(shown.loop_name(id)));
        let module = module.map(|group| Fold::Group(graph.text(group).into_owned()));
        loops.chain(module).chain(block.map(|block| Fold::Block(graph.block_name(block).into_owned()))).collect()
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
