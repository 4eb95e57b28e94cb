//! Graphviz's DOT.

use crate::ir::{EdgeKind, Flags, Graph, NodeId};

/// A `digraph` under construction. Whatever its ids and labels hold, Graphviz takes them as plain text.
pub struct Digraph {
    text: String,
}

impl Default for Digraph {
    fn default() -> Self {
        Digraph { text: "digraph {\n  node [shape=box, style=\"rounded,filled\", fillcolor=white];\n".to_owned() }
    }
}

impl Digraph {
    pub fn new() -> Self {
        Self::default()
    }

    /// `fill` is a colour such as `#ffcc00`; without one the node is white.
    pub fn node(&mut self, id: &str, label: &str, fill: Option<&str>) {
        let fill = fill.map(|fill| format!(", fillcolor={}", quote(fill))).unwrap_or_default();
        self.text += &format!("  {} [label={}{fill}];\n", quote(id), quote_label(label));
    }

    /// `label` may be empty.
    pub fn edge(&mut self, from: &str, to: &str, label: &str, dashed: bool) {
        let label = if label.is_empty() { String::new() } else { format!(" [label={}]", quote_label(label)) };
        let style = if dashed { " [style=dashed]" } else { "" };
        self.text += &format!("  {} -> {}{label}{style};\n", quote(from), quote(to));
    }

    pub fn finish(self) -> String {
        self.text + "}\n"
    }
}

/// Graphviz reads entities in a label, even in a quoted one.
fn quote_label(label: &str) -> String {
    quote(&label.replace('&', "&amp;"))
}

fn quote(text: &str) -> String {
    // Graphviz refuses a quoted string of 16 kB, so a long one is written in pieces.
    const PIECE: usize = 1000;
    let mut quoted = String::from('"');
    for (index, character) in text.chars().enumerate() {
        if index > 0 && index % PIECE == 0 {
            quoted += "\" + \"";
        }
        match character {
            '"' | '\\' => quoted.extend(['\\', character]),
            '\n' => quoted += "\\n",
            _ if character.is_control() => quoted.extend(['\\'].into_iter().chain(character.escape_unicode())),
            _ => quoted.push(character),
        }
    }
    quoted + "\""
}

/// All of a graph's nodes, with an edge from each input to its user.
pub fn graph(graph: &Graph) -> String {
    let mut digraph = Digraph::new();
    for (id, node) in graph.nodes().iter_enumerated() {
        let fills = [(Flags::CONTROL, "#fde8c8"), (Flags::CONSTANT, "#dcebfa"), (Flags::STATE, "#ececec")];
        let fill = fills.into_iter().find(|&(flag, _)| node.flags.contains(flag)).map(|(_, fill)| fill);
        digraph.node(&graph.node_name(id), &label(graph, id), fill);
    }
    for user in graph.nodes().indices() {
        for input in graph.inputs(user) {
            let label = input.from.map_or_else(|| graph.text(input.role), |from| graph.block_name(from));
            let dashed = !matches!(input.kind, EdgeKind::Value | EdgeKind::Control);
            digraph.edge(&graph.node_name(input.node), &graph.node_name(user), &label, dashed);
        }
    }
    digraph.finish()
}

fn label(graph: &Graph, id: NodeId) -> String {
    let (node, title) = (&graph.nodes()[id], graph.notes(id).title);
    let parts = if title.is_empty() { vec![node.key, node.class, node.value] } else { vec![node.key, title] };
    let mut words: Vec<_> = parts.into_iter().filter(|part| !part.is_empty()).map(|part| graph.text(part)).collect();
    words.dedup();
    words.join(" ")
}
