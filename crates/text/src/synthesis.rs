//! A listing for a graph whose dump has no text of it.

use std::fmt::Write;

use index_vec::{IndexVec, index_vec};
use irscope_analysis::GraphAnalyses;
use irscope_analysis::dynamics::schedule;
use irscope_ir::{BlockId, EdgeKind, Flags, Graph, NodeId, Span};

/// A text with the place of each node and block in it.
pub struct Spanned {
    pub text: String,
    pub nodes: IndexVec<NodeId, Span>,
    pub blocks: IndexVec<BlockId, Span>,
}

/// The nodes that stand in no block, and then each block's in an order in which they could run.
pub fn synthesise(analyses: &GraphAnalyses) -> Spanned {
    let (graph, placement) = (&*analyses.graph, &analyses.dynamics.placement);
    let mut listing = Spanned {
        text: String::new(),
        nodes: index_vec![Span::default(); graph.nodes().len()],
        blocks: index_vec![Span::default(); graph.blocks().len()],
    };
    let floating = graph.counted_nodes().map(|(node, _)| node).filter(|&node| placement[node].is_none());
    floating.for_each(|node| listing.add_node(graph, node));
    for (block, members) in schedule(graph, placement).iter_enumerated() {
        listing.text += if listing.text.is_empty() { "" } else { "\n" };
        let start = listing.text.len();
        let successors: Vec<_> = graph.successors(block).iter().map(|edge| local(&graph.block_name(edge.to))).collect();
        let remark = if successors.is_empty() { String::new() } else { format!("  ; to {}", successors.join(", ")) };
        writeln!(listing.text, "{}:{remark}", &local(&graph.block_name(block))[1..]).ok();
        let own = members.iter().filter(|&&node| !graph.nodes()[node].flags.contains(Flags::UNCOUNTED));
        own.for_each(|&node| listing.add_node(graph, node));
        listing.blocks[block] = (start..listing.text.len() - 1).into();
    }
    listing
}

impl Spanned {
    fn add_node(&mut self, graph: &Graph, node: NodeId) {
        let start = self.text.len();
        for line in describe(graph, node).lines() {
            writeln!(self.text, "  {line}").ok();
        }
        self.nodes[node] = (start..self.text.len().max(start + 1) - 1).into();
    }
}

/// Such as `%17` or `%"a b"`.
fn local(name: &str) -> String {
    let is_plain = name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_.$-".contains(&byte));
    if is_plain { format!("%{name}") } else { format!("%\"{}\"", name.replace(['"', '\n'], " ")) }
}

/// A node's own line if the dump has one, else one such as `%17 = Add i32 %12, 1`. Inputs that carry no value follow in brackets.
pub fn describe(graph: &Graph, id: NodeId) -> String {
    let (node, own) = (&graph.nodes()[id], graph.line(id));
    if !own.is_empty() {
        return own.trim().to_owned();
    }
    let mention = |input: NodeId| match &graph.nodes()[input] {
        constant if constant.flags.contains(Flags::CONSTANT) && !constant.value.is_empty() => {
            graph.text(constant.value).into()
        }
        _ => local(&graph.node_name(input)),
    };
    let operands: Vec<String> = graph.operands(id).map(mention).collect();
    // Control flow is told by the order of the lines.
    let ties = graph.inputs(id).iter().filter(|input| !matches!(input.kind, EdgeKind::Value | EdgeKind::Control));
    let ties: Vec<String> = ties.map(|input| mention(input.node)).collect();
    let ties = if ties.is_empty() { String::new() } else { format!("[{}]", ties.join(", ")) };
    let name = if node.name.is_empty() { String::new() } else { format!(" ; {}", graph.text(node.name)) };
    let head = [graph.class_label(node.class), graph.text(node.ty), graph.text(node.value)].map(String::from);
    let words: Vec<String> =
        head.into_iter().chain([operands.join(", "), ties, name]).filter(|it| !it.is_empty()).collect();
    format!("{} = {}", local(&graph.node_name(id)), words.join(" ")).replace('\n', " ")
}
