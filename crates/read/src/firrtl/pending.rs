//! What is open of the expression being read.

use irscope_ir::{Node, NodeId};

/// It is kept from one expression to the next only for its memory.
#[derive(Default)]
pub struct Pending {
    pub brackets: Vec<Bracket>,
    pub operands: Vec<NodeId>,
    /// Numbers and strings, each followed by a comma and a space.
    pub parameters: String,
}

pub struct Bracket {
    /// The node that closing the bracket adds.
    pub node: Node,
    /// For an index, the root of what it is applied to. A call has none.
    pub root: Option<NodeId>,
    pub first_operand: usize,
    pub first_parameter: usize,
}
