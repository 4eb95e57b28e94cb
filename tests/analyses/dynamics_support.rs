//! Builds small graphs by hand.

use irscope_ir::{
    Block, BlockId, EdgeKind, Flags, Graph, GraphBuilder, Identity, Input, Literal, Node, NodeId, Op, Scalar, Shape,
    Sym,
};

/// A listing whose blocks and nodes are named by their numbers.
pub struct Sketch(pub GraphBuilder);

impl Sketch {
    /// Takes each block's successors, with their weights.
    pub fn weighted(blocks: &[Vec<(usize, Option<f64>)>]) -> Self {
        let mut builder = GraphBuilder::new(Shape::Listing, Identity::Kept);
        for (index, successors) in blocks.iter().enumerate() {
            let name = builder.number(index as i64);
            builder.add_block(Block { name, ..Block::default() });
            for &(to, weight) in successors {
                let to = builder.number(to as i64);
                builder.add_successor(to, weight, Sym::EMPTY);
            }
        }
        Sketch(builder)
    }

    pub fn new(blocks: &[impl AsRef<[usize]>]) -> Self {
        let unweighted = blocks.iter().map(|successors| successors.as_ref().iter().map(|&to| (to, None)).collect());
        Self::weighted(&unweighted.collect::<Vec<_>>())
    }

    pub fn constant(&mut self, width: u16, value: i128) -> NodeId {
        let node = self.0.constant(Literal::Integer { width, value });
        self.0.add_node(node)
    }

    /// Adds a node whose result is an integer, unless `width` is 0.
    pub fn node(&mut self, block: impl Into<Option<usize>>, op: Op, width: u16, operands: &[NodeId]) -> NodeId {
        let is_opaque = matches!(op, Op::Parameter | Op::Slot | Op::Load | Op::Store | Op::Call | Op::Branch);
        let key = self.0.number(self.0.node_count() as i64);
        let id = self.0.add_node(Node {
            key,
            op,
            block: block.into().map(BlockId::new),
            scalar: if width == 0 { Scalar::Other } else { Scalar::Integer(width) },
            flags: if is_opaque { Flags::OPAQUE } else { Flags::empty() },
            ..Node::default()
        });
        for &operand in operands {
            self.0.add_input(operand, EdgeKind::Value, Sym::EMPTY);
        }
        id
    }

    /// Gives a phi its operand for one predecessor.
    pub fn feed(&mut self, phi: NodeId, from: usize, node: NodeId) {
        self.0.append_input(phi, Input { from: Some(from.into()), ..Input::new(node, EdgeKind::Value, Sym::EMPTY) });
    }

    pub fn finish(self) -> Graph {
        self.0.finish().unwrap()
    }
}
