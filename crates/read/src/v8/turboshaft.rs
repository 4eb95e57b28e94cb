//! Turboshaft's blocks of operations, whose options come in phases of their own after the graph.

use foldhash::HashMap;
use irscope_ir::{
    Block, BlockId, EdgeKind, Flags, GraphBuilder, Identity, Node, NodeId, Op, Predicate, Scalar, Shape, Sym,
};

use super::annotations::{self, Annotation};
use super::draft::Draft;
use super::parameters::{constant, hinted_probability, mark_addresses, representation, unbracket};
use super::raw::{RawBlock, RawGraph, RawNode, successors_by_block};
use crate::Detail;
use crate::json::stream::Readable;

/// A graph that is waiting for its annotations.
pub struct Listing {
    pub draft: Draft,
    blocks: Vec<RawBlock>,
    /// The options of each block's last operation, which put its successors in order.
    exits: HashMap<BlockId, (NodeId, String)>,
    /// The projections of arithmetic that has an overflow bit, each with that arithmetic.
    projections: HashMap<NodeId, NodeId>,
    /// Each call with its target.
    calls: Vec<(NodeId, NodeId)>,
    has_options: bool,
}

impl Listing {
    pub fn new(mut graph: RawGraph, detail: Detail) -> Readable<Self> {
        let mut draft = Draft::new(Shape::Listing, Identity::Matched);
        graph.index_edges(&mut draft.builder)?;
        let blocks = graph.blocks.take().unwrap_or_default();
        let places: HashMap<_, _> = blocks.iter().enumerate().map(|(place, block)| (block.id, place)).collect();
        let mut kinds: HashMap<(&str, &str), Node> = HashMap::default();
        let (mut projections, mut calls) = (HashMap::default(), Vec::new());
        for (raw, inputs) in graph.nodes_with_inputs() {
            let builder = &mut draft.builder;
            let place = raw.block_id.and_then(|id| places.get(&id).copied());
            let place = place.ok_or_else(|| format!("node {} is in no block of the graph", raw.id))?;
            let mut node = *kinds.entry((&raw.title, &raw.effects)).or_insert_with(|| describe(builder, raw));
            (node.key, node.block) = (builder.number(raw.id.into()), Some(BlockId::new(place)));
            let predecessors = &blocks[place].predecessors;
            if node.op == Op::Phi && predecessors.len() != inputs.len() {
                (node.op, node.flags) = (Op::Other, Flags::OPAQUE);
            }
            let id = builder.add_node(node);
            calls.extend(inputs.first().filter(|_| node.op == Op::Call).map(|target| (id, target.input())));
            for (slot, edge) in inputs.iter().enumerate() {
                let (input, source) = (edge.input(), &graph.nodes[edge.input().index()]);
                if node.op == Op::Phi {
                    let (key, from) = (builder.number(source.id.into()), builder.number(predecessors[slot].into()));
                    builder.add_phi_input(key, from);
                } else {
                    let is_state = node.flags.contains(Flags::STATE) || *source.title == *"FrameState";
                    builder.add_input(input, if is_state { EdgeKind::State } else { EdgeKind::Value }, Sym::EMPTY);
                }
                if *raw.title == *"Projection" && *source.title == *"OverflowCheckedBinop" {
                    projections.insert(id, input);
                }
            }
            draft.note_base(&raw.title, inputs);
            if detail == Detail::Full {
                draft.note(id, raw);
            }
        }
        Ok(Listing { draft, blocks, exits: HashMap::default(), projections, calls, has_options: false })
    }

    /// Takes the custom data called `name`, if it tells what operations are.
    pub fn annotate(&mut self, name: &str, json: &str) -> Readable<()> {
        if !matches!(name, "Properties" | "Representations") {
            return Ok(());
        }
        let mut class = String::new();
        for Annotation { key, value } in annotations::parse(json)? {
            let builder = &mut self.draft.builder;
            let key = builder.number(key.into());
            let Some(id) = builder.find_node(key) else { continue };
            if name == "Properties" {
                builder.text(builder.node(id).class).as_ref().clone_into(&mut class);
                self.set_options(id, &class, unbracket(&value));
            } else if builder.node(id).ty.is_empty() {
                let (ty, node) = (builder.intern(unbracket(&value)), builder.node_mut(id));
                node.ty = ty;
                if node.scalar == Scalar::Other {
                    node.scalar = representation(unbracket(&value));
                }
            }
        }
        self.has_options |= name == "Properties";
        Ok(())
    }

    fn set_options(&mut self, id: NodeId, class: &str, options: &str) {
        let builder = &mut self.draft.builder;
        let mut node = *builder.node(id);
        match (class, node.block) {
            ("Constant", _) => {
                node = Node { key: node.key, class: node.class, block: node.block, ..constant_node(builder, options) }
            }
            ("Goto" | "Branch" | "Switch" | "CheckException", Some(block)) => {
                self.exits.insert(block, (id, options.to_owned()));
            }
            ("FrameState", _) => node.value = builder.intern(&without_ids(options)),
            ("DidntThrow", _) => {}
            _ => {
                node.value = builder.intern(options);
                mark_arithmetic(&mut node, class, options);
            }
        }
        if let Some(&arithmetic) = self.projections.get(&id).filter(|_| options.split(',').next() == Some("0")) {
            (node.op, node.scalar) = (Op::Copy, builder.node(arithmetic).scalar);
        }
        mark_addresses(&mut node, options);
        *builder.node_mut(id) = node;
    }

    pub fn into_draft(mut self) -> Draft {
        self.calls.iter().for_each(|&(call, target)| self.draft.add_callee(call, target));
        let builder = &mut self.draft.builder;
        // Without their options, an addition cannot be told from a subtraction.
        for id in (0..builder.node_count()).filter(|_| !self.has_options).map(NodeId::new) {
            builder.node_mut(id).flags |= Flags::OPAQUE;
        }
        let successors = successors_by_block(&self.blocks);
        for block in &self.blocks {
            let name = builder.number(block.id.into());
            let id = builder.add_block(Block { name, cold: block.deferred, ..Block::default() });
            add_successors(builder, successors.get(&block.id).map_or(&[], |targets| targets), self.exits.get(&id));
        }
        for id in (0..builder.node_count()).map(NodeId::new) {
            if let Node { flags, block: Some(block), .. } = *builder.node(id) {
                builder.block_mut(block).cold |= flags.contains(Flags::COLD);
            }
        }
        self.draft
    }
}

/// Adds `targets` to the block added last, in the order and with the labels that its `exit` gives them.
fn add_successors(builder: &mut GraphBuilder, targets: &[u32], exit: Option<&(NodeId, String)>) {
    let options = exit.map_or("", |(_, options)| options);
    let named = options.split(',').filter_map(|part| {
        let (label, target) = part.rsplit_once(": ").unwrap_or(("", part));
        Some((label.trim().trim_start_matches("case "), target.trim().strip_prefix('B')?.parse().ok()?))
    });
    let mut ways: Vec<(&str, u32)> = named.collect();
    let mut hint = None;
    match (exit, &mut ways[..]) {
        (_, named) if named.len() != targets.len() => ways = targets.iter().map(|&target| ("", target)).collect(),
        (Some(&(id, _)), [first, second]) if builder.text(builder.node(id).class) == "Branch" => {
            builder.node_mut(id).op = Op::Branch;
            (first.0, second.0, hint) = ("true", "false", hinted_probability(options));
        }
        _ => {}
    }
    for (index, (label, target)) in ways.into_iter().enumerate() {
        let (to, label) = (builder.number(target.into()), builder.intern(label));
        builder.add_successor(to, hint.filter(|_| index == 0), label).guessed = hint.is_some();
    }
}

/// What an operation's class and effects tell.
fn describe(builder: &mut GraphBuilder, raw: &RawNode) -> Node {
    let (op, flags) = match &*raw.title {
        "Parameter" | "OsrValue" => (Op::Parameter, Flags::OPAQUE),
        "Phi" => (Op::Phi, Flags::empty()),
        "FrameState" => (Op::Other, Flags::STATE),
        "Call" | "TailCall" => (Op::Call, Flags::OPAQUE | Flags::MEMORY),
        "Return" => (Op::Return, Flags::OPAQUE | Flags::CONTROL),
        "Deoptimize" | "Unreachable" => (Op::Trap, Flags::OPAQUE | Flags::CONTROL),
        "Goto" | "Branch" | "Switch" | "CheckException" => (Op::Other, Flags::OPAQUE | Flags::CONTROL),
        "CatchBlockBegin" => (Op::Other, Flags::OPAQUE | Flags::COLD),
        "DidntThrow" | "Retain" => (Op::Other, Flags::OPAQUE | Flags::BOOKKEEPING),
        "StackPointerGreaterThan" | "StackSlot" | "PendingLoopPhi" => (Op::Other, Flags::OPAQUE),
        _ if is_pure(&raw.effects) => (Op::Other, Flags::empty()),
        class if class.contains("Load") || class.contains("Store") => (Op::Other, Flags::OPAQUE | Flags::MEMORY),
        _ => (Op::Other, Flags::OPAQUE),
    };
    Node { class: builder.intern(&raw.title), op, flags, ..Node::default() }
}

/// V8 draws each effect as a domino, with a dot above if it is produced and one below if it is consumed: four for
/// memory, two for raw access to the heap, and one for control. Letters follow for identity and allocation.
fn is_pure(effects: &str) -> bool {
    const BLANK: char = '\u{1f063}';
    const CONSUMED: char = '\u{1f06a}';
    let signs: Vec<_> = effects.chars().filter(|sign| !sign.is_whitespace()).collect();
    matches!(signs[..], [BLANK, BLANK, BLANK, BLANK, _, _, BLANK | CONSUMED, '_', '_']) || effects == "PureNoAllocation"
}

fn constant_node(builder: &mut GraphBuilder, options: &str) -> Node {
    let (kind, text) = options.split_once(": ").unwrap_or(("", options));
    let (scalar, ty) = match kind {
        "word32" => (Scalar::Integer(32), "i32"),
        "word64" => (Scalar::Integer(64), "i64"),
        "float32" => (Scalar::Float(32), "f32"),
        "float64" => (Scalar::Float(64), "f64"),
        "number" => (Scalar::Float(64), kind),
        _ => (Scalar::Other, kind),
    };
    Node { ty: builder.intern(ty), ..constant(builder, text, scalar) }
}

/// Marks an operation whose options are its kind and then its representation, as in `Add, Word32`.
fn mark_arithmetic(node: &mut Node, class: &str, options: &str) {
    let kind = options.split(',').next().unwrap_or_default();
    let scalar = |index| options.split(',').nth(index).map_or(Scalar::Other, representation);
    let compare = |predicate| (Op::Compare(predicate), Scalar::Integer(1));
    let is_binary = matches!(class, "WordBinop" | "FloatBinop" | "OverflowCheckedBinop" | "WordBinopDeoptOnOverflow");
    (node.op, node.scalar) = match (class, kind) {
        ("Phi", _) => (node.op, scalar(0)),
        (_, "Add" | "signed add") if is_binary => (Op::Add, scalar(1)),
        (_, "Sub" | "signed sub") if is_binary => (Op::Subtract, scalar(1)),
        (_, "Mul" | "signed mul") if is_binary => (Op::Multiply, scalar(1)),
        ("WordBinop", "BitwiseAnd") => (Op::And, scalar(1)),
        ("WordBinop", "BitwiseOr") => (Op::Or, scalar(1)),
        ("WordBinop", "BitwiseXor") => (Op::Xor, scalar(1)),
        ("Shift", "ShiftLeft") => (Op::ShiftLeft, scalar(1)),
        ("FloatUnary", "Negate") => (Op::Negate, scalar(1)),
        ("Change", "SignExtend") => (Op::SignExtend, scalar(3)),
        ("Change", "ZeroExtend") => (Op::ZeroExtend, scalar(3)),
        ("Change", "Truncate") => (Op::Truncate, scalar(3)),
        ("Equal", _) | ("Comparison", "Equal") => compare(Predicate::Equal),
        ("Comparison", "SignedLessThan") => compare(Predicate::Less),
        ("Comparison", "SignedLessThanOrEqual") => compare(Predicate::LessOrEqual),
        ("Comparison", "UnsignedLessThan") => compare(Predicate::Below),
        ("Comparison", "UnsignedLessThanOrEqual") => compare(Predicate::BelowOrEqual),
        _ => return,
    };
    let commutes =
        matches!(node.op, Op::Add | Op::Multiply | Op::And | Op::Or | Op::Xor | Op::Compare(Predicate::Equal));
    node.flags.set(Flags::COMMUTATIVE, commutes);
}

/// A frame state's options name its inputs as `#12`, but ids take no part in equality.
fn without_ids(options: &str) -> String {
    let mut parts = options.split('#');
    let first = parts.next().unwrap_or_default();
    let rest = parts.flat_map(|part| ["#", part.trim_start_matches(|digit: char| digit.is_ascii_digit())]);
    std::iter::once(first).chain(rest).collect()
}
