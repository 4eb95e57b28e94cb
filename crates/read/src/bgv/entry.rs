//! The objects of a dump's constant pool, and the values of properties.

use std::cell::Cell;
use std::fmt::Write;
use std::rc::Rc;

use irscope_ir::{Flags, PositionId, Scalar, Sym};

use super::classes::{Role, Rule, Usage};
use super::keys::Key;

/// The most bytes of any one text that are kept in a graph. Three bytes of a dump can name a text of any length.
pub const LONGEST_TEXT: usize = 4096;

/// An object of the pool. What is worked out from it is kept with it, since thousands of nodes name it.
#[derive(Default)]
pub struct Entry {
    pub text: Box<str>,
    pub kind: Kind,
    /// What a property of this name holds.
    pub key: Key,
    pub symbol: Memo<Sym>,
    /// The type that this stands for as a stamp.
    pub ty: Memo<(Sym, Scalar)>,
}

#[derive(Default, PartialEq)]
pub enum Kind {
    #[default]
    Null,
    String,
    /// A Java class, with the names of its constants if it is an enum.
    Class(Vec<Rc<Entry>>),
    NodeClass(Box<NodeClass>),
    Frame(Box<Frame>),
    /// Something that matters only as text: a method, field, signature, node or enum constant.
    Other,
}

impl PartialEq for Entry {
    fn eq(&self, other: &Self) -> bool {
        self.text == other.text && self.kind == other.kind
    }
}

/// With this, `Rc` compares addresses before contents.
impl Eq for Entry {}

impl Entry {
    pub fn new(text: String, kind: Kind) -> Self {
        let key = if kind == Kind::String { Key::of(&text) } else { Key::Other };
        Entry { text: text.into(), kind, key, ..Entry::default() }
    }

    /// The text, but a class without its package.
    pub fn short_text(&self) -> &str {
        let text = clip(&self.text, LONGEST_TEXT);
        if matches!(self.kind, Kind::Class(_)) { without_package(text) } else { text }
    }

    pub fn as_frame(&self) -> Option<&Frame> {
        if let Kind::Frame(frame) = &self.kind { Some(frame) } else { None }
    }
}

pub fn without_package(class: &str) -> &str {
    class.rsplit('.').next().unwrap_or(class)
}

pub fn clip(text: &str, bytes: usize) -> &str {
    &text[..(0..=bytes.min(text.len())).rfind(|&end| text.is_char_boundary(end)).unwrap_or(0)]
}

/// Appends as much as [`LONGEST_TEXT`] leaves room for.
pub fn push_clipped(out: &mut String, text: &str) {
    out.push_str(clip(text, LONGEST_TEXT.saturating_sub(out.len())));
}

/// A value that holds for one graph, such as a symbol. Graphs are numbered from 1.
#[derive(Default)]
pub struct Memo<T>(Cell<(u64, T)>);

impl<T: Copy> Memo<T> {
    pub fn get(&self, graph: u64) -> Option<T> {
        let (owner, value) = self.0.get();
        (owner == graph).then_some(value)
    }

    pub fn get_or(&self, graph: u64, compute: impl FnOnce() -> T) -> T {
        self.get(graph).unwrap_or_else(|| {
            let value = compute();
            self.0.set((graph, value));
            value
        })
    }
}

pub struct NodeClass {
    /// Without package or outer class.
    pub name: String,
    /// The dump's pattern for a node's title.
    pub template: String,
    /// Inputs, then successors.
    pub ports: Vec<Port>,
    pub rule: Rule,
    pub symbol: Memo<Sym>,
}

impl PartialEq for NodeClass {
    fn eq(&self, other: &Self) -> bool {
        (&self.name, &self.template, &self.ports) == (&other.name, &other.template, &other.ports)
    }
}

impl NodeClass {
    pub fn new(java_name: &str, template: String, ports: Vec<Port>) -> Self {
        let name = java_name.rsplit(['.', '$']).next().unwrap_or(java_name).to_owned();
        let mut rule = Rule::of(name.strip_suffix("Node").unwrap_or(&name));
        if ports.iter().any(|port| port.usage == Usage::Ends) {
            rule.role = Role::Merge;
        }
        if rule.role == Role::Merge || ports.iter().any(|port| port.usage == Usage::Successor) {
            rule.flags |= Flags::CONTROL | Flags::OPAQUE;
        }
        if ports.iter().any(|port| &*port.name.text == "lastLocationAccess") {
            rule.flags |= Flags::MEMORY;
        }
        NodeClass { name, template, ports, rule, symbol: Memo::default() }
    }
}

/// A named edge, or list of edges, that each node of a class has.
#[derive(PartialEq)]
pub struct Port {
    pub name: Rc<Entry>,
    pub is_list: bool,
    pub usage: Usage,
}

/// A source position: one frame of an inlining stack.
pub struct Frame {
    pub method: Rc<Entry>,
    pub file: Rc<Entry>,
    pub line: u32,
    pub caller: Option<Rc<Entry>>,
    pub position: Memo<Option<PositionId>>,
}

impl PartialEq for Frame {
    fn eq(&self, other: &Self) -> bool {
        let (mut left, mut right) = (self, other);
        while (left.line, &left.method, &left.file) == (right.line, &right.method, &right.file) {
            match (left.calling_frame(), right.calling_frame()) {
                (Some(one), Some(another)) if !std::ptr::eq(one, another) => (left, right) = (one, another),
                (one, another) => return one.is_some() == another.is_some(),
            }
        }
        false
    }
}

/// Frees the callers in a loop, as a stack may be of any depth.
impl Drop for Frame {
    fn drop(&mut self) {
        while let Some(Entry { kind: Kind::Frame(mut caller), .. }) = self.caller.take().and_then(Rc::into_inner) {
            self.caller = caller.caller.take();
        }
    }
}

impl Frame {
    pub fn calling_frame(&self) -> Option<&Frame> {
        self.caller.as_ref()?.as_frame()
    }
}

/// The value of a property. Floats are held by their bits.
#[derive(PartialEq, Eq)]
pub enum Value {
    Object(Rc<Entry>),
    Integer(i64),
    Float(u32),
    Double(u64),
    Boolean(bool),
    Array(Rc<Vec<Value>>),
    /// A graph within a property, which is not kept.
    Graph,
}

impl Value {
    pub fn as_entry(&self) -> Option<&Entry> {
        match self {
            Value::Object(entry) if !matches!(entry.kind, Kind::Null) => Some(entry),
            _ => None,
        }
    }

    pub fn as_text(&self) -> Option<&str> {
        self.as_entry().map(|entry| &*entry.text)
    }

    pub fn as_integer(&self) -> Option<i64> {
        if let Value::Integer(number) = *self { Some(number) } else { None }
    }

    /// A number, or the one that ends a profile such as `PROFILED loopFrequency: 5.4`.
    pub fn as_real(&self) -> Option<f64> {
        match *self {
            Value::Double(bits) => Some(f64::from_bits(bits)),
            Value::Float(bits) => Some(f32::from_bits(bits).into()),
            _ => clip(self.as_text()?, LONGEST_TEXT).rsplit(' ').next()?.parse().ok(),
        }
    }

    pub fn as_array(&self) -> &[Value] {
        if let Value::Array(items) = self { items } else { &[] }
    }

    pub fn write(&self, out: &mut String) {
        match self {
            Value::Object(entry) => push_clipped(out, entry.short_text()),
            Value::Integer(number) => out.push_str(itoa::Buffer::new().format(*number)),
            Value::Float(bits) => drop(write!(out, "{:?}", f32::from_bits(*bits))),
            Value::Double(bits) => drop(write!(out, "{:?}", f64::from_bits(*bits))),
            Value::Boolean(truth) => out.push_str(if *truth { "true" } else { "false" }),
            Value::Graph => out.push_str("(a graph)"),
            Value::Array(items) => {
                out.push('[');
                for (index, item) in items.iter().enumerate() {
                    if out.len() >= LONGEST_TEXT {
                        return out.push('…');
                    }
                    out.push_str(if index == 0 { "" } else { ", " });
                    item.write(out);
                }
                out.push(']');
            }
        }
    }
}
