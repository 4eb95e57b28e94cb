//! What the parts of a picture stand for, and what they are called.

use irscope_analysis::dynamics::LoopId;
use irscope_ir::{BlockId, Graph, NodeId, Sym};
use irscope_state::Subject;

use crate::displayed::DisplayedGraph;
use crate::label::{self, brief, marked};

/// What a figure or a region stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Target {
    Node(NodeId),
    /// A node of the diff's other graph.
    Removed(NodeId),
    Block(BlockId),
    Loop(LoopId),
    Group(Sym),
    Nothing,
}

impl Target {
    pub fn subject(self, shown: &DisplayedGraph) -> Option<Subject> {
        let graph = shown.graph();
        match self {
            Target::Node(node) => Some(Subject::Node(graph.node_name(node).into_owned())),
            Target::Block(block) => Some(Subject::Block(graph.block_name(block).into_owned())),
            Target::Loop(id) => Some(Subject::Block(shown.loop_name(id))),
            Target::Group(group) => Some(Subject::Group(graph.text(group).into_owned())),
            Target::Removed(_) | Target::Nothing => None,
        }
    }
}

/// Such as `loop 17 ×9.5`.
pub fn loop_title(shown: &DisplayedGraph, id: LoopId) -> String {
    let runs = shown.loop_frequency(id);
    let kind = if shown.flow().loops()[id].irreducible { "irreducible" } else { "loop" };
    let times = if runs.saturated { "∞".to_owned() } else { marked(brief(runs.frequency), runs.basis) };
    format!("{kind} {} ×{times}", label::cut(&shown.loop_name(id), 24))
}

/// Such as `B17` or `for.body`.
pub fn block_title(graph: &Graph, block: BlockId) -> String {
    let prefix = if graph.blocks()[block].name.as_number().is_some() { "B" } else { "" };
    format!("{prefix}{}", graph.block_name(block))
}
