//! A digraph as DOT describes it, before it is given a meaning.

use std::borrow::Cow;
use std::ops::Range;

use irscope_ir::{GraphBuilder, Sym};

/// The attributes that mean something here.
#[derive(Clone, Copy, Default)]
pub struct Attributes {
    pub label: Option<Sym>,
    pub is_html: bool,
    pub shape: Sym,
    pub style: Sym,
    pub class: Sym,
    pub tooltip: Sym,
    pub is_cluster: bool,
}

impl Attributes {
    /// These, with `base` for what they do not set.
    pub fn over(self, base: Attributes) -> Attributes {
        let or = |own: Sym, base| if own.is_empty() { base } else { own };
        Attributes {
            label: self.label.or(base.label),
            is_html: if self.label.is_some() { self.is_html } else { base.is_html },
            shape: or(self.shape, base.shape),
            style: or(self.style, base.style),
            class: or(self.class, base.class),
            tooltip: or(self.tooltip, base.tooltip),
            is_cluster: self.is_cluster,
        }
    }
}

pub struct Vertex {
    pub id: Sym,
    pub attributes: Attributes,
    /// The innermost cluster, by its index among the subgraphs.
    pub cluster: Option<usize>,
    /// How many statements of its own the node has had.
    pub statements: u32,
}

pub struct Arrow {
    pub tail: u32,
    pub head: u32,
    pub tail_port: Sym,
    pub attributes: Attributes,
    /// The tail had had more than one statement of its own by then.
    pub is_reprint: bool,
}

#[derive(Default)]
pub struct Subgraph {
    /// Its label, or else its name. A cluster's is made unique once the graph is read.
    pub title: Sym,
    pub parent: Option<usize>,
    pub is_cluster: bool,
    /// The parts of the parser's list of mentioned nodes that it holds. It can be opened more than once.
    pub mentions: Vec<Range<usize>>,
}

#[derive(Default)]
pub struct Drawing {
    pub name: String,
    pub last_line: u64,
    pub vertices: Vec<Vertex>,
    pub arrows: Vec<Arrow>,
    /// Every attribute that a node's own statements give it, sorted by node.
    pub properties: Vec<(u32, Sym, Sym)>,
    pub subgraphs: Vec<Subgraph>,
    /// Only holds text.
    pub strings: GraphBuilder,
}

impl Drawing {
    pub fn text(&self, sym: Sym) -> Cow<'_, str> {
        self.strings.text(sym)
    }

    /// A label as it is written, or nothing.
    pub fn raw_label(&self, attributes: Attributes) -> Cow<'_, str> {
        self.text(attributes.label.unwrap_or_default())
    }

    /// The length of all labels and tooltips, with a default counted once for each node or edge that takes it.
    pub fn label_bytes(&self) -> u64 {
        let vertices = self.vertices.iter().map(|vertex| vertex.attributes);
        let all = vertices.chain(self.arrows.iter().map(|arrow| arrow.attributes));
        all.map(|each| (self.raw_label(each).len() + self.text(each.tooltip).len()) as u64).sum()
    }

    pub fn cluster(&self, vertex: &Vertex) -> Sym {
        vertex.cluster.map_or(Sym::EMPTY, |cluster| self.subgraphs[cluster].title)
    }
}
