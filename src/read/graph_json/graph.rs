//! Makes a graph from one item of `graphs`.

use serde_json::value::RawValue;

use super::literal::literal;
use super::stream::Readable;
use crate::ir::{
    Block, BlockId, BuildError, EdgeKind, Flags, Graph, GraphBuilder, Input, Node, NodeId, Notes, Op, Position,
    PositionId, Shape, Sym, SymMap,
};
use crate::read::Detail;
use crate::write::graph_json::schema;
use crate::write::graph_json::text::{Text, cause};
use crate::write::graph_json::words::{EDGE_KINDS, IDENTITIES, OPS, SHAPES, scalar};

pub type Entry<'a> = schema::Entry<'a, &'a RawValue>;

/// Six decimals, which is what `printf` gives, leave the sum of a hundred probabilities this close to 1.
const SUM_TOLERANCE: f64 = 1e-4;

/// The graph, and what is doubtful in it.
pub fn build(entry: &Entry, detail: Detail) -> Readable<(Graph, Vec<String>)> {
    let mut assembly = Assembly::new(entry, &entry.nodes, detail)?;
    if !assembly.order.is_sorted() {
        let nodes: Vec<_> = assembly.order.iter().map(|&node| entry.nodes[node.index()]).collect();
        assembly = Assembly::new(entry, &nodes, detail)?;
    }
    assembly.add_inputs()?;
    let graph = assembly.builder.finish().map_err(|error| error.to_string())?;
    Ok((graph, assembly.unknown_op.into_iter().chain(entry.blocks.iter().find_map(check_sum)).collect()))
}

fn check_sum(block: &schema::Block) -> Option<String> {
    let given = || block.successors.iter().filter_map(|successor| successor.probability);
    let (count, sum) = (given().count(), given().sum::<f64>());
    let short = count > 0 && count == block.successors.len() && sum < 1.0 - SUM_TOLERANCE;
    let remedy = if sum == 0.0 { "ignored" } else { "scaled" };
    (short || sum > 1.0 + SUM_TOLERANCE)
        .then(|| format!("the probabilities of block {} sum to {sum}, not 1, and were {remedy}", block.name))
}

/// An input that so far only names its node.
struct Slot {
    user: NodeId,
    id: Sym,
    kind: EdgeKind,
    role: Sym,
    from: Option<BlockId>,
    /// Written as an id alone.
    is_bare: bool,
}

#[derive(Default)]
struct Assembly {
    builder: GraphBuilder,
    detail: Detail,
    /// Unlike the builder's keys, these include the ids of anonymous nodes.
    ids: Vec<Sym>,
    node_by_id: SymMap<NodeId>,
    slots: Vec<Slot>,
    positions: Vec<PositionId>,
    predecessors: Vec<Vec<BlockId>>,
    /// The nodes, with those of each block in the order in which the block lists them.
    order: Vec<NodeId>,
    unknown_op: Option<String>,
}

impl Assembly {
    fn new(entry: &Entry, nodes: &[&RawValue], detail: Detail) -> Readable<Self> {
        let shape = SHAPES.meaning(&entry.shape)?;
        let shape = shape.unwrap_or(if entry.blocks.is_empty() { Shape::Sea } else { Shape::Listing });
        let builder = GraphBuilder::new(shape, IDENTITIES.meaning(&entry.identity)?.unwrap_or_default());
        let mut assembly = Assembly { builder, detail, ..Assembly::default() };
        for position in &entry.positions {
            assembly.add_position(position)?;
        }
        for block in &entry.blocks {
            assembly.add_block(block)?;
        }
        for (index, json) in nodes.iter().enumerate() {
            let node =
                serde_json::from_str(json.get()).map_err(|error| format!("nodes[{index}]: {}", cause(&error)))?;
            assembly.add_node(&node).map_err(|cause| format!("node {}: {cause}", node.id))?;
        }
        assembly.place_nodes(&entry.blocks)?;
        Ok(assembly)
    }

    fn position(&self, index: Option<usize>) -> Readable<Option<PositionId>> {
        let find =
            |index| self.positions.get(index).copied().ok_or_else(|| format!("position {index} is not yet listed"));
        index.map(find).transpose()
    }

    fn add_position(&mut self, position: &schema::Position) -> Readable<()> {
        let caller = self.position(position.caller)?;
        let id = if self.detail == Detail::Full {
            let (file, method) = (self.builder.intern(&position.file), self.builder.intern(&position.method));
            self.builder.position(Position { file, method, line: position.line, column: position.column, caller })
        } else {
            PositionId::new(0)
        };
        self.positions.push(id);
        Ok(())
    }

    fn add_block(&mut self, block: &schema::Block) -> Readable<()> {
        let schema::Block { entries, cold, recorded_frequency, recorded_loop_frequency, .. } = *block;
        if entries < 0.0 {
            return Err(format!("block {} has {entries} entries", block.name));
        }
        let name = self.builder.intern(&block.name);
        self.builder.add_block(Block { name, entries, cold, recorded_frequency, recorded_loop_frequency });
        for successor in &block.successors {
            let (to, label) = (self.builder.intern(&successor.to), self.builder.intern(&successor.label));
            self.builder.add_successor(to, successor.probability, label).guessed = successor.guessed;
        }
        Ok(())
    }

    fn find_block(&mut self, name: &Text) -> Option<BlockId> {
        let name = self.builder.intern(name);
        self.builder.find_block(name)
    }

    fn add_node(&mut self, json: &schema::Node) -> Readable<()> {
        let id = self.builder.intern(&json.id);
        let node = Node { key: if json.anonymous { Sym::EMPTY } else { id }, ..self.describe(json) };
        let user = self.builder.add_node(node);
        if self.node_by_id.insert(id, user).is_some() {
            return Err(BuildError::RepeatedNode(json.id.to_string()).to_string());
        }
        self.ids.push(id);
        for input in &json.inputs {
            let slot = self.slot(user, input)?;
            self.slots.push(slot);
        }
        let position = self.position(json.position)?;
        if self.detail == Detail::Full {
            let notes =
                Notes { title: self.builder.store(&json.title), line: self.builder.store(&json.line), position };
            if notes != Notes::default() {
                *self.builder.notes_mut(user) = notes;
            }
            for (name, value) in &json.properties.0 {
                let (name, value) = (self.builder.intern(name), self.builder.intern(value));
                self.builder.add_property(name, value);
            }
        }
        Ok(())
    }

    fn describe(&mut self, json: &schema::Node) -> Node {
        let (op, unknown) = match OPS.meaning(&json.op) {
            Ok(op) => (op, Flags::empty()),
            Err(cause) => {
                self.unknown_op.get_or_insert_with(|| format!("node {} is taken as opaque: {cause}", json.id));
                (None, Flags::OPAQUE)
            }
        };
        let scalar = scalar(if json.scalar.is_empty() { &json.ty } else { &json.scalar });
        let is_number = match op {
            None => json.constant,
            Some(Op::Integer) => json.value.parse::<i128>().is_err(),
            Some(op) => op == Op::Float,
        };
        let builder = &mut self.builder;
        let core = match (is_number && json.detail.is_empty()).then(|| literal(&json.value, scalar)).flatten() {
            Some(literal) => builder.constant(literal),
            None => {
                let (value, detail) = (builder.intern(&json.value), builder.intern(&json.detail));
                Node { op: op.unwrap_or_default(), value, detail, ..Node::default() }
            }
        };
        let [class, ty, name, group] =
            [&json.class, &json.ty, &json.name, &json.group].map(|text| builder.intern(text));
        Node { class, ty, name, group, scalar, flags: json.flags() | unknown, ..core }
    }

    fn slot(&mut self, user: NodeId, input: &schema::Input) -> Readable<Slot> {
        let mut slot =
            Slot { user, id: Sym::EMPTY, kind: EdgeKind::Value, role: Sym::EMPTY, from: None, is_bare: false };
        match input {
            schema::Input::Id(id) => (slot.id, slot.is_bare) = (self.builder.intern(id), true),
            schema::Input::Edge(edge) => {
                (slot.id, slot.role) = (self.builder.intern(&edge.node), self.builder.intern(&edge.role));
                slot.kind = EDGE_KINDS.meaning(&edge.kind)?.unwrap_or_default();
                if let Some(from) = &edge.from {
                    slot.from = Some(self.find_block(from).ok_or_else(|| format!("block {from} is not in the graph"))?);
                }
            }
        }
        Ok(slot)
    }

    fn place_nodes(&mut self, blocks: &[schema::Block]) -> Readable<()> {
        self.order = (0..self.ids.len()).map(NodeId::new).collect();
        self.predecessors = vec![Vec::new(); blocks.len()];
        for (index, block) in blocks.iter().enumerate() {
            let here = BlockId::new(index);
            let listed =
                block.nodes.iter().map(|id| self.place(id, here, &block.name)).collect::<Readable<Vec<_>>>()?;
            let mut places = listed.clone();
            places.sort_unstable();
            for (place, node) in places.into_iter().zip(listed) {
                self.order[place.index()] = node;
            }
            for successor in &block.successors {
                let Some(to) = self.find_block(&successor.to) else { continue };
                if self.predecessors[to.index()].last() != Some(&here) {
                    self.predecessors[to.index()].push(here);
                }
            }
        }
        Ok(())
    }

    fn place(&mut self, id: &Text, block: BlockId, name: &Text) -> Readable<NodeId> {
        let node = self.node_by_id.get(self.builder.intern(id));
        let node = node.ok_or_else(|| format!("block {name} lists node {id}, which is not in the graph"))?;
        match self.builder.node_mut(node).block.replace(block) {
            Some(_) => Err(format!("block {name} lists node {id}, which already has a place")),
            None => Ok(node),
        }
    }

    fn add_inputs(&mut self) -> Readable<()> {
        for slots in std::mem::take(&mut self.slots).chunk_by(|one, other| one.user == other.user) {
            let user = slots[0].user;
            let name = |builder: &GraphBuilder, id| builder.text(id).into_owned();
            let implied: &[BlockId] = match *self.builder.node(user) {
                Node { op: Op::Phi, block: Some(block), .. } if slots.iter().all(|slot| slot.is_bare) => {
                    let predecessors = &self.predecessors[block.index()];
                    if predecessors.len() != slots.len() {
                        let (phi, count) = (name(&self.builder, self.ids[user.index()]), predecessors.len());
                        return Err(format!("phi {phi} needs an input for each of its block's {count} predecessors"));
                    }
                    predecessors
                }
                _ => &[],
            };
            for (index, &Slot { id, kind, role, from, .. }) in slots.iter().enumerate() {
                let Some(node) = self.node_by_id.get(id) else {
                    let (user, missing) = (name(&self.builder, self.ids[user.index()]), name(&self.builder, id));
                    return Err(BuildError::MissingNode { user, missing }.to_string());
                };
                self.builder.append_input(user, Input { node, kind, role, from: from.or(implied.get(index).copied()) });
            }
        }
        Ok(())
    }
}
