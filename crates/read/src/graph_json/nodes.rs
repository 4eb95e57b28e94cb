//! Takes in a graph's nodes as they are parsed, since the blocks and positions that they need may come later.

use std::ops::Range;

use irscope_graph_json::extension::Extension;
use irscope_graph_json::schema;
use irscope_graph_json::text::Text;
use irscope_graph_json::words::{EDGE_KINDS, OPS, scalar};
use irscope_ir::{BuildError, EdgeKind, Flags, GraphBuilder, Node, Op, Sym, SymMap};
use serde::de::{Error, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};

use super::extensions::NodeExtensions;
use crate::json::literal::literal;
use crate::json::stream::Readable;

/// The nodes of one graph, in the file's order.
#[derive(Default)]
pub struct Drafts<'a> {
    /// So far it holds only their texts.
    pub builder: GraphBuilder,
    pub nodes: Vec<Draft<'a>>,
    /// Unlike a graph's keys, these include the ids of anonymous nodes.
    pub by_id: SymMap<u32>,
    pub slots: Vec<Slot>,
    /// The `result` of the few slots that have one.
    pub slot_results: Vec<(usize, Extension<'a, u16>)>,
    pub unknown_op: Option<String>,
    /// What is wrong with the first node that is good JSON but makes no sense.
    pub fault: Option<String>,
}

pub struct Draft<'a> {
    pub id: Sym,
    pub node: Node,
    pub slots: Range<u32>,
    pub position: Option<u32>,
    pub remarks: Option<Box<Remarks<'a>>>,
    pub extensions: Option<Box<NodeExtensions<'a>>>,
}

/// What no number depends on.
pub struct Remarks<'a> {
    pub title: Text<'a>,
    pub line: Text<'a>,
    pub properties: schema::Properties<'a>,
}

/// An input that so far only names its node and its predecessor.
#[derive(Default)]
pub struct Slot {
    pub id: Sym,
    pub kind: EdgeKind,
    pub role: Sym,
    pub from: Option<Sym>,
    /// Written as an id alone.
    pub is_bare: bool,
    pub result: u16,
}

impl<'de: 'a, 'a> Deserialize<'de> for Drafts<'a> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_seq(Drafts::default())
    }
}

impl<'de: 'a, 'a> Visitor<'de> for Drafts<'a> {
    type Value = Self;

    fn expecting(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str("a list of nodes")
    }

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut nodes: A) -> Result<Self, A::Error> {
        for index in 0usize.. {
            let next = nodes.next_element().map_err(|error| A::Error::custom(format!("nodes[{index}]: {error}")))?;
            let Some(mut node) = next else { break };
            if let Err(cause) = self.add(&mut node) {
                self.fault.get_or_insert_with(|| format!("node {}: {cause}", node.id));
            }
        }
        Ok(self)
    }
}

impl<'a> Drafts<'a> {
    fn add(&mut self, json: &mut schema::Node<'a>) -> Readable<()> {
        let id = self.builder.intern(&json.id);
        let node = self.describe(json, id);
        if self.by_id.insert(id, self.nodes.len() as u32).is_some() {
            return Err(BuildError::RepeatedNode(json.id.to_string()).to_string());
        }
        let first = self.slots.len() as u32;
        for input in &mut json.inputs {
            if let schema::Input::Edge(edge) = input
                && !edge.result.is_absent()
            {
                self.slot_results.push((self.slots.len(), std::mem::take(&mut edge.result)));
            }
            let slot = self.slot(input)?;
            self.slots.push(slot);
        }
        let is_plain = json.title.is_empty() && json.line.is_empty() && json.properties.is_empty();
        let remarks = (!is_plain).then(|| {
            let [title, line] = [&mut json.title, &mut json.line].map(std::mem::take);
            Box::new(Remarks { title, line, properties: std::mem::take(&mut json.properties) })
        });
        let (slots, extensions) = (first..self.slots.len() as u32, NodeExtensions::take_from(json));
        self.nodes.push(Draft { id, node, slots, position: json.position, remarks, extensions });
        Ok(())
    }

    fn describe(&mut self, json: &schema::Node, id: Sym) -> Node {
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
        let Node { op, value, detail, .. } = core;
        let (key, flags) = (if json.anonymous { Sym::EMPTY } else { id }, json.flags() | unknown);
        // Its attributes and its block come later.
        Node { key, class, ty, value, detail, attributes: Sym::EMPTY, name, group, block: None, op, scalar, flags }
    }

    fn slot(&mut self, input: &schema::Input) -> Readable<Slot> {
        let builder = &mut self.builder;
        Ok(match input {
            schema::Input::Id(id) => Slot { id: builder.intern(id), is_bare: true, ..Slot::default() },
            schema::Input::Edge(edge) => Slot {
                id: builder.intern(&edge.node),
                kind: EDGE_KINDS.meaning(&edge.kind)?.unwrap_or_default(),
                role: builder.intern(&edge.role),
                from: edge.from.as_ref().map(|from| builder.intern(from)),
                is_bare: false,
                result: 0,
            },
        })
    }
}
