//! One unit at one phase, in flat arrays.

use std::borrow::Cow;
use std::sync::Arc;

use index_vec::{IndexSlice, IndexVec};
use serde::{Deserialize, Serialize};

use super::{EdgeKind, Flags, Input, Node, NodeId, Notes, Op, Strings, Sym};

index_vec::define_index_type! {
    /// A block's place in its graph.
    pub struct BlockId = u32;
    DISABLE_MAX_INDEX_CHECK = true;
}

index_vec::define_index_type! {
    /// A source position's place in its graph.
    pub struct PositionId = u32;
    DISABLE_MAX_INDEX_CHECK = true;
}

/// A basic block.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Block {
    pub name: Sym,
    /// How often a call of the unit starts here. If a reader sets none, the first block has 1.
    pub entries: f64,
    /// The dump marks the block as rarely run: a handler, or deferred code.
    pub cold: bool,
    /// The compiler's own figure for the block's runs in one call.
    pub recorded_frequency: Option<f64>,
    /// The compiler's own figure for the loop that this block heads, for one entry into it.
    pub recorded_loop_frequency: Option<f64>,
}

/// An edge of the control flow. Several may join the same two blocks.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Successor {
    pub to: BlockId,
    /// A block's successors all have one, and they sum to 1; or none has.
    pub probability: Option<f64>,
    /// The compiler says that its probability is a guess, not a measurement.
    pub guessed: bool,
    /// Such as `true`, `unwind` or a case's value. May be empty.
    pub label: Sym,
}

/// A place in the source.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Position {
    pub file: Sym,
    pub method: Sym,
    /// From 1; 0 if unknown.
    pub line: u32,
    pub column: u32,
    /// The call that this code was inlined into. It always stands earlier in the table.
    pub caller: Option<PositionId>,
}

/// Whether a node's key means the same node in the unit's other graphs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Identity {
    #[default]
    Kept,
    /// Keys are at best a hint, so nodes are matched by name and structure.
    Matched,
}

/// What kind of picture a graph is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Shape {
    /// Nodes joined by their inputs, control flow included.
    #[default]
    Sea,
    /// Blocks that list their instructions.
    Listing,
    /// Each node stands for one block.
    Flow,
    /// A scalar-evolution DAG: classes are the kinds of expression, and inputs are children in no known order.
    Evolution,
}

/// A finished graph. [`GraphBuilder`](super::GraphBuilder) makes one; nothing changes it afterwards.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Graph {
    pub(super) shape: Shape,
    pub(super) identity: Identity,
    pub(super) nodes: IndexVec<NodeId, Node>,
    pub(super) inputs: Vec<Input>,
    /// Where each node's inputs start in `inputs`; likewise the other `_starts`.
    #[serde(with = "super::stored::steps")]
    pub(super) input_starts: Vec<u32>,
    pub(super) blocks: IndexVec<BlockId, Block>,
    pub(super) successors: Vec<Successor>,
    #[serde(with = "super::stored::steps")]
    pub(super) successor_starts: Vec<u32>,
    /// Shared, since packing works on a copy of the rest.
    pub(super) strings: Arc<Strings>,
    /// May be shorter than `nodes`, as may `property_starts`.
    pub(super) notes: Vec<Notes>,
    pub(super) properties: Vec<(Sym, Sym)>,
    #[serde(with = "super::stored::steps")]
    pub(super) property_starts: Vec<u32>,
    pub(super) positions: IndexVec<PositionId, Position>,
}

/// The indices of row `index` in an array of `length` items whose rows begin at `starts`.
pub(super) fn row(starts: &[u32], index: usize, length: usize) -> std::ops::Range<usize> {
    let start = |index: usize| starts.get(index).map_or(length, |&start| start as usize);
    start(index)..start(index + 1)
}

impl Graph {
    pub fn shape(&self) -> Shape {
        self.shape
    }

    pub fn identity(&self) -> Identity {
        self.identity
    }

    pub fn nodes(&self) -> &IndexSlice<NodeId, [Node]> {
        &self.nodes
    }

    /// The nodes that belong to the unit, which are all but the ambient ones.
    pub fn counted_nodes(&self) -> impl Iterator<Item = (NodeId, &Node)> {
        self.nodes.iter_enumerated().filter(|(_, node)| !node.flags.contains(Flags::AMBIENT))
    }

    pub fn inputs(&self, node: NodeId) -> &[Input] {
        &self.inputs[row(&self.input_starts, node.index(), self.inputs.len())]
    }

    pub fn input_count(&self) -> usize {
        self.inputs.len()
    }

    /// The inputs that carry values, in order.
    pub fn operands(&self, node: NodeId) -> impl Iterator<Item = NodeId> + Clone {
        self.inputs(node).iter().filter(|input| input.kind == EdgeKind::Value).map(|input| input.node)
    }

    pub fn blocks(&self) -> &IndexSlice<BlockId, [Block]> {
        &self.blocks
    }

    pub fn successors(&self, block: BlockId) -> &[Successor] {
        &self.successors[self.successor_range(block)]
    }

    /// Where a block's successors stand among all the graph's, for side tables with one entry for each.
    pub fn successor_range(&self, block: BlockId) -> std::ops::Range<usize> {
        row(&self.successor_starts, block.index(), self.successors.len())
    }

    pub fn all_successors(&self) -> &[Successor] {
        &self.successors
    }

    pub fn notes(&self, node: NodeId) -> Notes {
        self.notes.get(node.index()).copied().unwrap_or_default()
    }

    /// The dump's own names and values for a node.
    pub fn properties(&self, node: NodeId) -> &[(Sym, Sym)] {
        &self.properties[row(&self.property_starts, node.index(), self.properties.len())]
    }

    pub fn positions(&self) -> &IndexSlice<PositionId, [Position]> {
        &self.positions
    }

    /// A position, and then the calls that it was inlined into, innermost first.
    pub fn inlining_stack(&self, position: Option<PositionId>) -> impl Iterator<Item = PositionId> {
        std::iter::successors(position, |&position| self.positions[position].caller)
    }

    pub fn text(&self, sym: Sym) -> Cow<'_, str> {
        self.strings.get(sym)
    }

    /// The id by which users, reports and links know a node: its key, or else `#` and its place.
    pub fn node_name(&self, node: NodeId) -> Cow<'_, str> {
        match self.nodes[node].key {
            Sym::EMPTY => Cow::Owned(format!("#{}", node.index())),
            key => self.text(key),
        }
    }

    /// The reverse of [`Self::node_name`], by a scan.
    pub fn find_node(&self, name: &str) -> Option<NodeId> {
        let spells = self.strings.spelling(name);
        self.nodes.position(|node| !node.key.is_empty() && spells(node.key)).or_else(|| {
            let node = NodeId::from_raw(name.strip_prefix('#')?.parse().ok()?);
            self.nodes.get(node)?.key.is_empty().then_some(node)
        })
    }

    pub fn find_block(&self, name: &str) -> Option<BlockId> {
        let spells = self.strings.spelling(name);
        self.blocks.position(|block| spells(block.name))
    }

    pub fn find_group(&self, name: &str) -> Option<Sym> {
        let spells = self.strings.spelling(name);
        self.nodes.iter().map(|node| node.group).find(|&group| spells(group))
    }

    pub fn block_name(&self, block: BlockId) -> Cow<'_, str> {
        self.text(self.blocks[block].name)
    }

    /// The value of an integer constant.
    pub fn integer(&self, node: NodeId) -> Option<i128> {
        let Node { op: Op::Integer, value, .. } = self.nodes[node] else { return None };
        value.as_number().map(i128::from).or_else(|| self.text(value).parse().ok())
    }

    /// About how much memory the graph holds.
    pub fn heap_bytes(&self) -> usize {
        self.nodes.len() * (size_of::<Node>() + 8)
            + self.blocks.len() * (size_of::<Block>() + 4)
            + self.positions.len() * size_of::<Position>()
            + size_of_val(&self.inputs[..])
            + size_of_val(&self.successors[..])
            + size_of_val(&self.notes[..])
            + size_of_val(&self.properties[..])
            + self.strings.heap_bytes()
            + size_of::<Self>()
    }
}
