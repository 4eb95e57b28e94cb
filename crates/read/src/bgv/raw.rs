//! A graph as the dump spells it, before anything is made of it.

use std::ops::Range;
use std::rc::Rc;

use super::bytes::Result;
use super::entry::{Entry, Kind, NodeClass, Port, Value};
use super::keys::Key;
use super::pool::Pool;
use crate::Detail;

const OBJECT: u8 = 0;
const INT: u8 = 1;
const LONG: u8 = 2;
const DOUBLE: u8 = 3;
const FLOAT: u8 = 4;
const TRUE: u8 = 5;
const FALSE: u8 = 6;
const ARRAY: u8 = 7;
const GRAPH: u8 = 8;

#[derive(PartialEq)]
pub struct Property {
    pub name: Rc<Entry>,
    pub value: Value,
}

pub fn find(properties: &[Property], key: Key) -> Option<&Value> {
    properties.iter().find(|property| property.name.key == key).map(|property| &property.value)
}

#[derive(PartialEq)]
struct Row {
    id: i32,
    class: Rc<Entry>,
    has_predecessor: bool,
    properties: Range<usize>,
    edges: Range<usize>,
}

#[derive(Default, PartialEq)]
pub struct RawGraph {
    rows: Vec<Row>,
    properties: Vec<Property>,
    /// A port of the node's class, and the id at its other end.
    edges: Vec<(u32, i32)>,
    /// A block's place in the compiler's schedule, and the id of a node in it; in the order of the blocks.
    pub schedule: Vec<(u32, i32)>,
}

#[derive(Clone, Copy)]
pub struct RawNode<'a> {
    pub id: i32,
    pub class: &'a NodeClass,
    pub has_predecessor: bool,
    pub properties: &'a [Property],
    edges: &'a [(u32, i32)],
}

impl RawGraph {
    pub fn node(&self, index: usize) -> RawNode<'_> {
        let row = &self.rows[index];
        let Kind::NodeClass(class) = &row.class.kind else { unreachable!("checked when the node was read") };
        let (properties, edges) = (&self.properties[row.properties.clone()], &self.edges[row.edges.clone()]);
        RawNode { id: row.id, class, has_predecessor: row.has_predecessor, properties, edges }
    }

    pub fn nodes(&self) -> impl Iterator<Item = RawNode<'_>> {
        (0..self.rows.len()).map(|index| self.node(index))
    }
}

impl<'a> RawNode<'a> {
    pub fn get(self, key: Key) -> Option<&'a Value> {
        find(self.properties, key)
    }

    pub fn text(self, key: Key) -> Option<&'a str> {
        self.get(key)?.as_text()
    }

    /// Each edge with the id at its other end: -1 if it is null, and lower still if that node was deleted.
    pub fn edges(self) -> impl Iterator<Item = (&'a Port, i32)> + Clone {
        self.edges.iter().map(move |&(port, id)| (&self.class.ports[port as usize], id))
    }

    /// The ids at the port of this name.
    pub fn port(self, name: &'a str) -> impl Iterator<Item = i32> {
        self.edges().filter(move |(port, _)| &*port.name.text == name).map(|(_, id)| id)
    }
}

pub struct Parser<'a> {
    pub pool: Pool<'a>,
    pub major_version: u8,
    pub detail: Detail,
}

impl Parser<'_> {
    /// Reads the nodes and blocks that follow a graph's properties, in place of those that `graph` has.
    pub fn graph(&mut self, graph: &mut RawGraph) -> Result<()> {
        graph.rows.clear();
        graph.properties.clear();
        graph.edges.clear();
        graph.schedule.clear();
        for _ in 0..self.pool.bytes.count()? {
            self.node(graph)?;
        }
        let bytes = &mut self.pool.bytes;
        for block in 0..bytes.count()? as u32 {
            let _id = bytes.int()?;
            for _ in 0..bytes.count()? {
                graph.schedule.push((block, bytes.int()?));
            }
            for _ in 0..bytes.count()? {
                let _successor = bytes.int()?;
            }
        }
        Ok(())
    }

    fn node(&mut self, graph: &mut RawGraph) -> Result<()> {
        let (id, class) = (self.pool.bytes.int()?, self.pool.object()?.clone());
        let Kind::NodeClass(node_class) = &class.kind else {
            return Err(self.pool.bytes.invalid(format_args!("node {id} has no class")));
        };
        let has_predecessor = self.pool.bytes.byte()? != 0;
        let (first_property, first_edge) = (graph.properties.len(), graph.edges.len());
        self.append_properties(&mut graph.properties)?;
        for (index, port) in node_class.ports.iter().enumerate() {
            for _ in 0..if port.is_list { self.pool.bytes.short()? } else { 1 } {
                graph.edges.push((index as u32, self.pool.bytes.int()?));
            }
        }
        let (properties, edges) = (first_property..graph.properties.len(), first_edge..graph.edges.len());
        graph.rows.push(Row { id, class, has_predecessor, properties, edges });
        Ok(())
    }

    pub fn properties(&mut self) -> Result<Vec<Property>> {
        let mut properties = Vec::new();
        self.append_properties(&mut properties)?;
        Ok(properties)
    }

    fn append_properties(&mut self, properties: &mut Vec<Property>) -> Result<()> {
        let count = match self.pool.bytes.short()? {
            u16::MAX if self.major_version >= 8 => self.pool.bytes.count()?,
            count => count.into(),
        };
        for _ in 0..count {
            let name = self.pool.object()?;
            let name = (self.detail == Detail::Full || !name.key.is_only_shown()).then(|| name.clone());
            match (name, self.pool.bytes.byte()?) {
                (Some(name), OBJECT) => properties.push(Property { name, value: self.object()? }),
                (Some(name), tag) => properties.push(Property { name, value: self.tagged(tag)? }),
                (None, OBJECT) => drop(self.pool.object()?),
                (None, tag) => drop(self.tagged(tag)?),
            }
        }
        Ok(())
    }

    pub fn value(&mut self) -> Result<Value> {
        let tag = self.pool.bytes.byte()?;
        self.tagged(tag)
    }

    #[inline(always)]
    fn object(&mut self) -> Result<Value> {
        Ok(Value::Object(self.pool.object()?.clone()))
    }

    fn tagged(&mut self, tag: u8) -> Result<Value> {
        let bytes = &mut self.pool.bytes;
        Ok(match tag {
            OBJECT => self.object()?,
            INT => Value::Integer(bytes.int()?.into()),
            LONG => Value::Integer(i64::from_be_bytes(bytes.array()?)),
            DOUBLE => Value::Double(u64::from_be_bytes(bytes.array()?)),
            FLOAT => Value::Float(u32::from_be_bytes(bytes.array()?)),
            TRUE | FALSE => Value::Boolean(tag == TRUE),
            ARRAY => self.array()?,
            GRAPH => self.inner_graph()?,
            _ => return Err(bytes.invalid(format_args!("a property is of the unknown kind {tag}"))),
        })
    }

    #[inline(never)]
    fn array(&mut self) -> Result<Value> {
        let tag = self.pool.bytes.byte()?;
        if !matches!(tag, OBJECT | INT | DOUBLE) {
            return Err(self.pool.bytes.invalid(format_args!("an array is of the unknown kind {tag}")));
        }
        let items = (0..self.pool.bytes.count()?).map(|_| self.tagged(tag));
        Ok(Value::Array(Rc::new(items.collect::<Result<_>>()?)))
    }

    /// Read only for the pool objects that it defines.
    #[cold]
    fn inner_graph(&mut self) -> Result<Value> {
        self.pool.enter()?;
        self.properties()?;
        self.graph(&mut RawGraph::default())?;
        self.pool.leave();
        Ok(Value::Graph)
    }
}
