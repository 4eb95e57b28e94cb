//! A digraph of no known kind, and what the known kinds share with it.

use irscope_ir::{BuildError, EdgeKind, Flags, Graph, GraphBuilder, Identity, Input, Node, NodeId, Shape, Sym, SymMap};

use super::drawing::{Arrow, Drawing, Vertex};
use super::label;
use crate::Detail;

pub fn build(drawing: &Drawing, detail: Detail) -> Result<Graph, BuildError> {
    let mut copier = Copier::new(drawing, Shape::Sea, Identity::Kept, detail);
    let class = copier.builder.intern("node");
    for vertex in &drawing.vertices {
        let (key, group) = (copier.copy(vertex.id), copier.copy(drawing.cluster(vertex)));
        let id = copier.add_node(Node { key, class, group, flags: Flags::OPAQUE, ..Node::default() });
        copier.set_text(id, || text(drawing, vertex));
    }
    let mut roles = SymMap::default();
    for arrow in &drawing.arrows {
        let kind = match &*drawing.text(arrow.attributes.class) {
            "control" => EdgeKind::Control,
            "effect" => EdgeKind::Effect,
            "state" | "frame-state" => EdgeKind::State,
            _ => EdgeKind::Value,
        };
        let label = arrow.attributes.label.unwrap_or_default();
        let role = roles.get(label).unwrap_or_else(|| {
            let role = copier.builder.intern(&label::plain(&drawing.text(label), arrow.attributes.is_html, false, ""));
            roles.insert(label, role);
            role
        });
        copier.add_edge(arrow, kind, role);
    }
    copier.builder.finish()
}

/// What Graphviz would show in a node.
pub fn text(drawing: &Drawing, vertex: &Vertex) -> String {
    let (attributes, id) = (vertex.attributes, drawing.text(vertex.id));
    let is_record = drawing.text(attributes.shape).ends_with("record");
    label::plain(
        &attributes.label.map_or("\\N".into(), |label| drawing.text(label)),
        attributes.is_html,
        is_record,
        &id,
    )
}

/// Makes a graph with one node for each of a drawing's, in order.
pub struct Copier<'a> {
    pub builder: GraphBuilder,
    drawing: &'a Drawing,
    detail: Detail,
    copies: SymMap<Sym>,
    properties: &'a [(u32, Sym, Sym)],
}

impl<'a> Copier<'a> {
    pub fn new(drawing: &'a Drawing, shape: Shape, identity: Identity, detail: Detail) -> Self {
        let builder = GraphBuilder::new(shape, identity);
        Copier { builder, drawing, detail, copies: SymMap::default(), properties: &drawing.properties }
    }

    /// The graph's symbol for one of the drawing's.
    pub fn copy(&mut self, sym: Sym) -> Sym {
        self.copies.get(sym).unwrap_or_else(|| {
            let copy = self.builder.intern(&self.drawing.text(sym));
            self.copies.insert(sym, copy);
            copy
        })
    }

    pub fn add_node(&mut self, node: Node) -> NodeId {
        let id = self.builder.add_node(node);
        let own;
        (own, self.properties) =
            self.properties.split_at(self.properties.partition_point(|&(owner, ..)| owner == id.raw()));
        for &(_, name, value) in own {
            let (name, value) = (self.copy(name), self.copy(value));
            self.builder.add_property(name, value);
        }
        id
    }

    /// A block's title is its first line, and any other node's all of its lines. If there are several, they are its text.
    pub fn set_text(&mut self, node: NodeId, text: impl FnOnce() -> String) {
        if self.detail == Detail::Full {
            let text = text();
            let (title, rest) = text.split_once('\n').unwrap_or((&text, ""));
            let is_block = self.builder.node(node).flags.contains(Flags::CONTROL);
            let title = if is_block { title.to_owned() } else { text.replace('\n', " · ") };
            self.builder.notes_mut(node).title = self.builder.intern(&title);
            self.builder.notes_mut(node).line = self.builder.intern(if rest.is_empty() { "" } else { &text });
        }
    }

    /// Makes an arrow's tail an input of its head.
    pub fn add_edge(&mut self, arrow: &Arrow, kind: EdgeKind, role: Sym) {
        let input = Input::new(NodeId::from_raw(arrow.tail), kind, role);
        self.builder.append_input(NodeId::from_raw(arrow.head), input);
    }
}
