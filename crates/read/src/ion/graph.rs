//! Makes a graph from one pass's MIR.

use foldhash::{HashMap, HashSet};
use irscope_ir::{
    BlockId, EdgeKind, Flags, Graph, GraphBuilder, Identity, Input, Node, NodeId, Op, Reference, Shape, Sym, Symbol,
    has_address,
};

use super::flow::{Flow, Piece};
use super::mir::{Instruction, MirBlock};
use super::{spidermonkey, zjit};
use crate::Detail;
use crate::json::stream::Readable;

/// Gives an instruction one key in all the passes of its function: the id that it first had. If another had that id
/// before it, a count follows, as in `12.1`.
#[derive(Default)]
pub struct Keys {
    by_pointer: HashMap<u64, (i64, u32)>,
    holders: HashMap<i64, u32>,
}

impl Keys {
    fn key(&mut self, builder: &mut GraphBuilder, pointer: u64, id: i64) -> Sym {
        let first = self.by_pointer.entry(pointer).or_insert_with(|| {
            let holders = self.holders.entry(id).or_default();
            (id, std::mem::replace(holders, *holders + 1))
        });
        match *first {
            (id, 0) => builder.number(id),
            (id, count) => builder.intern(&format!("{id}.{count}")),
        }
    }
}

/// The graph, and the id of the first instruction with an input that the dump lacks.
pub fn build(blocks: &[MirBlock], keys: &mut Keys, detail: Detail) -> Readable<(Graph, Option<i64>)> {
    let instructions = || blocks.iter().flat_map(|block| &block.instructions);
    let mut pointers = HashSet::default();
    let is_kept = instructions().all(|instruction| instruction.ptr.is_some_and(|pointer| pointers.insert(pointer)));
    let mut builder = GraphBuilder::new(Shape::Listing, if is_kept { Identity::Kept } else { Identity::Matched });
    let mut by_id = HashMap::default();
    for (place, instruction) in instructions().enumerate() {
        if by_id.insert(instruction.id, (NodeId::new(place), instruction)).is_some() {
            return Err(format!("two instructions have the id {}", instruction.id));
        }
    }
    let is_zjit = instructions().any(|instruction| instruction.class() == "EntryPoint");
    let is_wasm = instructions().any(|instruction| matches!(instruction.class().get(..4), Some("Wasm" | "wasm")));
    let flow = Flow::new(&mut builder, blocks, is_zjit);
    let mut assembly = Assembly { builder, by_id, flow: &flow, is_zjit, is_wasm, detail, first_lacking: None };
    for (place, piece) in flow.pieces.iter().enumerate() {
        let mut parameters = 0;
        for instruction in piece.instructions {
            let key = match instruction.ptr.filter(|_| is_kept) {
                Some(pointer) => keys.key(&mut assembly.builder, pointer, instruction.id),
                None => assembly.builder.number(instruction.id),
            };
            let node = Node { key, block: Some(BlockId::new(place)), ..assembly.describe(instruction) };
            let id = assembly.builder.add_node(node);
            if node.op == Op::Phi {
                assembly.add_phi_inputs(id, instruction, piece, parameters);
                parameters += 1;
            } else {
                assembly.add_inputs(id, instruction);
            }
            if node.op == Op::Call && is_zjit {
                assembly.add_callee(id, instruction);
            }
            assembly.note(id, instruction);
        }
    }
    Ok((assembly.builder.finish().map_err(|error| error.to_string())?, assembly.first_lacking))
}

struct Assembly<'a> {
    builder: GraphBuilder,
    by_id: HashMap<i64, (NodeId, &'a Instruction<'a>)>,
    flow: &'a Flow<'a>,
    is_zjit: bool,
    is_wasm: bool,
    detail: Detail,
    first_lacking: Option<i64>,
}

impl Assembly<'_> {
    fn find(&self, id: i64) -> Option<NodeId> {
        self.by_id.get(&id).map(|&(node, _)| node)
    }

    fn describe(&mut self, instruction: &Instruction) -> Node {
        let node = if self.is_zjit {
            let first = instruction.inputs.first().and_then(|id| self.by_id.get(id));
            zjit::describe(&mut self.builder, instruction, first.map(|&(_, operand)| operand))
        } else {
            spidermonkey::describe(&mut self.builder, instruction, self.is_wasm)
        };
        let has_address = instruction.opcode.contains("0x") && has_address(&self.builder.text(node.value));
        let flags = if has_address { node.flags | Flags::ADDRESSES } else { node.flags };
        Node { class: self.builder.intern(instruction.class()), flags, ..node }
    }

    fn add_callee(&mut self, call: NodeId, instruction: &Instruction) {
        if let Some((name, is_call)) = zjit::callee(instruction) {
            let name = self.builder.intern(name);
            let symbol = self.builder.symbol(Symbol { name, ..Symbol::default() });
            self.builder.add_reference(call, Reference { symbol, is_call });
        }
    }

    fn add_inputs(&mut self, user: NodeId, instruction: &Instruction) {
        let operands = if self.is_zjit { zjit::operands(instruction) } else { &instruction.inputs };
        let values = operands.iter().map(|&id| (id, EdgeKind::Value));
        let mut is_whole = true;
        for (id, kind) in values.chain(instruction.memory_inputs.iter().map(|&id| (id, EdgeKind::Effect))) {
            match self.find(id) {
                Some(node) => self.builder.add_input(node, kind, Sym::EMPTY),
                None => is_whole = false,
            }
        }
        // ZJIT lists an instruction's snapshot among its inputs, but leaves it out of the text and the dump.
        if !(is_whole || self.is_zjit && zjit::mentions(instruction).all(|id| self.find(id).is_some())) {
            self.note_lack(user, instruction);
        }
    }

    /// `nth` counts the phis of the block before this one.
    fn add_phi_inputs(&mut self, phi: NodeId, instruction: &Instruction, piece: &Piece, nth: usize) {
        let (arrivals, predecessors) = (self.flow.arrivals(piece.block), &piece.block.predecessors);
        let paths = if self.is_zjit { arrivals.len() } else { instruction.inputs.len().max(predecessors.len()) };
        if paths == 0 {
            self.make_opaque(phi);
            self.builder.node_mut(phi).op = Op::Parameter;
        }
        for path in 0..paths {
            let (id, from) = if let Some(arrival) = arrivals.get(path) {
                (arrival.arguments.get(nth), Some(arrival.from))
            } else {
                let from = predecessors.get(path).map(|&from| self.builder.number(from));
                (instruction.inputs.get(path), from.and_then(|from| self.builder.find_block(from)))
            };
            let Some(node) = id.and_then(|&id| self.find(id)).filter(|_| from.is_some()) else {
                return self.note_lack(phi, instruction);
            };
            self.builder.append_input(phi, Input { from, ..Input::new(node, EdgeKind::Value, Sym::EMPTY) });
        }
    }

    /// For a node with an input that the dump lacks. ZJIT's dumps always lack their snapshots.
    fn note_lack(&mut self, id: NodeId, instruction: &Instruction) {
        self.make_opaque(id);
        if !self.is_zjit {
            self.first_lacking.get_or_insert(instruction.id);
        }
    }

    fn make_opaque(&mut self, id: NodeId) {
        let node = self.builder.node_mut(id);
        (node.op, node.flags) = (Op::Other, node.flags | Flags::OPAQUE);
    }

    fn note(&mut self, id: NodeId, instruction: &Instruction) {
        if self.detail == Detail::Numbers {
            return;
        }
        self.builder.notes_mut(id).line = self.builder.store(&format!("{} {}", instruction.id, instruction.opcode));
        let attributes = instruction.attributes.iter().map(|attribute| ("attribute", attribute));
        for (name, value) in attributes.chain([("type", &instruction.ty)]).filter(|(_, value)| !value.is_empty()) {
            let (name, value) = (self.builder.intern(name), self.builder.intern(value));
            self.builder.add_property(name, value);
        }
    }
}
