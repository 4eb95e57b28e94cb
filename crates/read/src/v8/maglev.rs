//! Maglev's blocks of nodes. The trace has only each node's opcode: no constant's value, and no branch's order.

use foldhash::{HashMap, HashSet};
use irscope_ir::{Block, BlockId, EdgeKind, Flags, GraphBuilder, Identity, Input, Node, Op, Scalar, Shape, Sym};

use super::draft::Draft;
use super::raw::{RawGraph, RawNode, Use, successors_by_block};
use crate::Detail;
use crate::json::stream::Readable;

pub fn build(mut graph: RawGraph, detail: Detail) -> Readable<Draft> {
    let mut draft = Draft::new(Shape::Listing, Identity::Kept);
    let incomplete = drop_dangling_edges(&mut graph);
    graph.index_edges(&mut draft.builder)?;
    let blocks = graph.blocks.take().unwrap_or_default();
    let successors = successors_by_block(&blocks);
    let builder = &mut draft.builder;
    let mut block_ids = HashMap::default();
    for block in &blocks {
        let (name, cold) = (builder.number(block.id.into()), block.deferred || block.exception == Some(true));
        block_ids.insert(block.id, builder.add_block(Block { name, cold, ..Block::default() }));
        for &successor in successors.get(&block.id).into_iter().flatten() {
            let to = builder.number(successor.into());
            builder.add_successor(to, None, Sym::EMPTY);
        }
    }
    for (raw, inputs) in graph.nodes_with_inputs() {
        let builder = &mut draft.builder;
        let block = raw.block_id.and_then(|id| block_ids.get(&id).copied());
        let mut node = Node { block, ..describe(builder, raw) };
        // A handler's phi has one input for each distinct value, and none for each predecessor.
        let block = block.map(|block| &blocks[block.index()]).filter(|block| block.exception != Some(true));
        let predecessors = block.filter(|_| node.op == Op::Phi).map_or(&[][..], |block| &block.predecessors);
        let mut from: Vec<BlockId> = predecessors.iter().filter_map(|id| block_ids.get(id).copied()).collect();
        if incomplete.contains(&raw.id) || node.op == Op::Phi && (from.is_empty() || from.len() != inputs.len()) {
            (node.op, node.flags) = (if node.op == Op::Phi { Op::Other } else { node.op }, node.flags | Flags::OPAQUE);
            from.clear();
        }
        let id = builder.add_node(node);
        for (slot, edge) in inputs.iter().enumerate() {
            let kind = match edge.kind {
                Use::Value => EdgeKind::Value,
                Use::FrameState => EdgeKind::State,
                _ => EdgeKind::Association,
            };
            builder.push_input(Input { from: from.get(slot).copied(), ..Input::new(edge.input(), kind, Sym::EMPTY) });
        }
        if detail == Detail::Full {
            draft.note(id, raw);
        }
    }
    Ok(draft)
}

/// Maglev prints edges of nodes that a pass has already taken out of their blocks. Returns the ids of their users.
fn drop_dangling_edges(graph: &mut RawGraph) -> HashSet<i32> {
    let listed: HashSet<i32> = graph.nodes.iter().map(|node| node.id).filter(|&id| id >= 0).collect();
    let dangling = graph.edges.extract_if(.., |edge| !listed.contains(&edge.source) || !listed.contains(&edge.target));
    dangling.map(|edge| edge.target).collect()
}

fn describe(builder: &mut GraphBuilder, raw: &RawNode) -> Node {
    // As in `*VirtualObject[#3]`.
    let class = raw.title.split('[').next().unwrap_or_default();
    // Frames and virtual objects are numbered anew in each graph.
    let key = if class.starts_with('*') || raw.id < 0 { Sym::EMPTY } else { builder.number(raw.id.into()) };
    let (op, flags) = meaning(class);
    let scalar = match class {
        "Phiᴵ" | "Phiᵁ" => Scalar::Integer(32),
        "Phiᶠ" | "Phiʰᶠ" => Scalar::Float(64),
        _ if flags.contains(Flags::OPAQUE) => Scalar::Other,
        _ if class.starts_with("Int32") => Scalar::Integer(32),
        _ if class.starts_with("Float64") => Scalar::Float(64),
        _ => Scalar::Other,
    };
    Node { key, class: builder.intern(class), op, scalar, flags, ..Node::default() }
}

fn meaning(class: &str) -> (Op, Flags) {
    let (pure, commutative, control) = (Flags::empty(), Flags::COMMUTATIVE, Flags::OPAQUE | Flags::CONTROL);
    let operation = class.strip_prefix("Int32").or_else(|| class.strip_prefix("Float64")).unwrap_or_default();
    match (class, operation.trim_end_matches("WithOverflow")) {
        (_, "Add") => (Op::Add, commutative),
        (_, "Subtract") => (Op::Subtract, pure),
        (_, "Multiply") => (Op::Multiply, commutative),
        (_, "Negate") => (Op::Negate, pure),
        (_, "ShiftLeft") => (Op::ShiftLeft, pure),
        (_, "BitwiseAnd") => (Op::And, commutative),
        (_, "BitwiseOr") => (Op::Or, commutative),
        (_, "BitwiseXor") => (Op::Xor, commutative),
        (_, "Divide" | "Modulus" | "BitwiseNot" | "ShiftRight" | "ShiftRightLogical" | "Increment" | "Decrement")
        | ("CheckedSmiUntag" | "UnsafeSmiUntag" | "ChangeInt32ToFloat64" | "ChangeUint32ToFloat64", _) => {
            (Op::Other, pure)
        }
        ("InitialValue", _) => (Op::Parameter, Flags::OPAQUE),
        ("Identity", _) => (Op::Copy, Flags::OPAQUE | Flags::BOOKKEEPING),
        ("Return", _) => (Op::Return, control),
        ("Deopt" | "Abort" | "Throw", _) => (Op::Trap, control),
        ("Jump" | "JumpLoop" | "CheckpointedJump" | "Switch", _) => (Op::Other, control),
        _ if class.starts_with("BranchIf") => (Op::Other, control),
        _ if class.starts_with("Phi") => (Op::Phi, pure),
        _ if class.starts_with('*') => (Op::Other, Flags::OPAQUE | Flags::STATE),
        _ if class.starts_with("Call") || class.starts_with("Construct") => (Op::Call, Flags::OPAQUE | Flags::MEMORY),
        _ if class.starts_with("Load") || class.starts_with("Store") => (Op::Other, Flags::OPAQUE | Flags::MEMORY),
        _ => (Op::Other, Flags::OPAQUE),
    }
}
