//! Copies what may leave the writer's machine of a graph.

use foldhash::HashMap;

use super::cut::Cut;
use super::names::{Kind, Names};
use irscope_ir::{
    Block, BlockId, BuildError, Flags, Graph, GraphBuilder, Input, Node, NodeId, Notes, Op, Position, PositionId, Sym,
};

/// The block that stands for all those that a cut left behind.
const ELSEWHERE: &str = "...";

/// What is copied besides that on which numbers depend.
#[derive(Clone, Copy)]
pub struct Keep {
    pub titles: bool,
    pub positions: bool,
    pub lines: bool,
    pub properties: bool,
    /// A node that keeps its line and properties in any case.
    pub selected: Option<NodeId>,
}

impl Keep {
    pub const ALL: Keep = Keep { titles: true, positions: true, lines: true, properties: true, selected: None };
    pub const NONE: Keep = Keep { titles: false, positions: false, lines: false, properties: false, selected: None };
}

pub fn copy(graph: &Graph, cut: Option<&Cut>, keep: Keep, names: &mut Names) -> Result<Graph, BuildError> {
    let builder = GraphBuilder::new(graph.shape(), graph.identity());
    let mut copier = Copier { graph, cut, keep, names, builder, positions: HashMap::default() };
    copier.add_blocks();
    match cut {
        Some(cut) => cut.nodes.iter().for_each(|&node| copier.add_node(node)),
        None => graph.nodes().indices().for_each(|node| copier.add_node(node)),
    }
    copier.builder.label_classes_without("Node");
    copier.builder.finish()
}

struct Copier<'a> {
    graph: &'a Graph,
    cut: Option<&'a Cut<'a>>,
    keep: Keep,
    names: &'a mut Names,
    builder: GraphBuilder,
    positions: HashMap<PositionId, PositionId>,
}

impl Copier<'_> {
    fn sym(&mut self, kind: Kind, sym: Sym) -> Sym {
        self.builder.intern(&self.names.of(kind, &self.graph.text(sym)))
    }

    fn block(&self, block: BlockId) -> Option<BlockId> {
        self.cut.map_or(Some(block), |cut| cut.block(block))
    }

    fn add_blocks(&mut self) {
        let graph = self.graph;
        let entrances = self.cut.map(Cut::entrances).unwrap_or_default();
        let mut elsewhere = None;
        for (id, &block) in graph.blocks().iter_enumerated() {
            if self.block(id).is_none() {
                continue;
            }
            let entries = if block.entries == 0.0 && entrances.contains(&id) { 1.0 } else { block.entries };
            let name = self.sym(Kind::Name, block.name);
            self.builder.add_block(Block { name, entries, region: None, ..block });
            for (index, &own) in graph.successors(id).iter().enumerate() {
                let next = self.cut.map_or(own, |cut| cut.successor(id, index));
                let to = match self.block(next.to) {
                    Some(_) => self.sym(Kind::Name, graph.blocks()[next.to].name),
                    None => *elsewhere.insert(self.builder.intern(ELSEWHERE)),
                };
                let label = self.sym(Kind::Term, next.label);
                self.builder.add_successor(to, next.probability, label).guessed = next.guessed;
            }
        }
        if let Some(name) = elsewhere.filter(|&name| self.builder.find_block(name).is_none()) {
            self.builder.add_block(Block { name, ..Block::default() });
        }
    }

    fn add_node(&mut self, id: NodeId) {
        let (graph, node) = (self.graph, self.graph.nodes()[id]);
        let mut copy = Node {
            key: self.key(id),
            class: self.sym(Kind::Class, node.class),
            ty: self.sym(Kind::Term, node.ty),
            value: self.sym(Kind::Term, node.value),
            detail: self.sym(Kind::Term, node.detail),
            attributes: Sym::EMPTY,
            name: self.sym(Kind::Name, node.name),
            group: self.sym(Kind::Name, node.group),
            block: node.block.and_then(|block| self.block(block)),
            ..node
        };
        let inputs: Vec<Input> = graph.inputs(id).iter().filter_map(|input| self.input(input)).collect();
        // What has lost an input or its block, or may have lost a store, must not pass for a value that it is not.
        let is_maimed = inputs.len() < graph.inputs(id).len() || copy.block.is_some() != node.block.is_some();
        if self.cut.is_some() && (is_maimed || node.op == Op::Slot) && !node.flags.contains(Flags::CONSTANT) {
            copy.flags |= Flags::OPAQUE;
            copy.op = if matches!(node.op, Op::Call | Op::Return | Op::Trap) { node.op } else { Op::Other };
        }
        let user = self.builder.add_node(copy);
        inputs.into_iter().for_each(|input| self.builder.append_input(user, input));
        self.add_notes(id, user);
    }

    /// In a part, a node that goes by its place takes that name as its key.
    fn key(&mut self, id: NodeId) -> Sym {
        match self.graph.nodes()[id].key {
            Sym::EMPTY if self.cut.is_some() => self.builder.intern(&self.graph.node_name(id)),
            key => self.sym(Kind::Name, key),
        }
    }

    fn input(&mut self, input: &Input) -> Option<Input> {
        let node = self.cut.map_or(Some(input.node), |cut| cut.node(input.node))?;
        let from = match input.from {
            Some(from) => Some(self.block(from)?),
            None => None,
        };
        Some(Input { from, ..Input::new(node, input.kind, self.sym(Kind::Jargon, input.role)) })
    }

    fn add_notes(&mut self, id: NodeId, copy: NodeId) {
        let (keep, notes) = (self.keep, self.graph.notes(id));
        let is_selected = keep.selected == Some(id);
        let mut prose = |is_kept: bool, sym| if is_kept { self.sym(Kind::Prose, sym) } else { Sym::EMPTY };
        let title = prose(keep.titles, notes.title);
        let line = if keep.lines || is_selected { self.graph.line(id) } else { "".into() };
        let line = self.builder.intern(&self.names.of(Kind::Prose, &line));
        let position = notes.position.filter(|_| keep.positions).map(|position| self.position(position));
        *self.builder.notes_mut(copy) = Notes { title, line, position };
        for &(name, value) in self.graph.properties(id).iter().filter(|_| keep.properties || is_selected) {
            let (name, value) = (self.sym(Kind::Prose, name), self.sym(Kind::Prose, value));
            self.builder.add_property(name, value);
        }
    }

    fn position(&mut self, innermost: PositionId) -> PositionId {
        let all = self.graph.positions();
        let stack = self.graph.inlining_stack(Some(innermost));
        let fresh: Vec<_> = stack.take_while(|id| !self.positions.contains_key(id)).collect();
        for &id in fresh.iter().rev() {
            let (file, method) = (self.sym(Kind::File, all[id].file), self.sym(Kind::Name, all[id].method));
            let caller = all[id].caller.map(|caller| self.positions[&caller]);
            self.positions.insert(id, self.builder.position(Position { file, method, caller, ..all[id] }));
        }
        self.positions[&innermost]
    }
}
