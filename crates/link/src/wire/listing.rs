//! A graph's text, with the spans of its nodes and blocks.
//!
//! Spans are given by lines, in which they hardly vary. A node's line is a pattern with marks for the names that the
//! graph already has, so that most lines repeat an earlier one.

use foldhash::HashMap;
use irscope_ir::{BlockId, Flags, Graph, GraphBuilder, Input, Listing, Node, NodeId, Span, Sym};

use super::columns::{Column, Reader, Writer};
use super::titles::{MARKS, Mentions, expand, mark, mark_for};

/// A span that is not empty.
#[derive(Clone, Copy)]
struct LineSpan {
    first_line: usize,
    /// The bytes of that line before it.
    before: u32,
    further_lines: usize,
    /// The bytes from its end to the next line.
    after: u32,
}

/// What the reader has of a graph before its builder does.
pub struct Edges<'a> {
    /// In the order of their users.
    pub inputs: &'a [(NodeId, Input)],
    pub block_names: &'a [Sym],
    pub successors: &'a [Vec<BlockId>],
}

/// Where each line starts, and last where the text ends.
fn line_starts(text: &str) -> Vec<u32> {
    let starts = memchr::memchr_iter(b'\n', text.as_bytes()).map(|end| end + 1);
    [0].into_iter().chain(starts).chain([text.len()]).map(|start| start as u32).collect()
}

/// The first node whose span starts at each line.
fn owners(node_spans: &[Option<LineSpan>]) -> HashMap<usize, NodeId> {
    let spans = node_spans.iter().enumerate().rev();
    spans.filter_map(|(node, span)| Some((span.as_ref()?.first_line, NodeId::new(node)))).collect()
}

/// What the marks in a node's line stand for. `inputs` come with the names of their predecessors.
fn mentions(node: Node, inputs: impl Iterator<Item = (Node, Sym)>, successors: impl Iterator<Item = Sym>) -> Mentions {
    let names =
        |node: Node| [node.key, node.name, if node.flags.contains(Flags::CONSTANT) { node.value } else { Sym::EMPTY }];
    let inputs = inputs.flat_map(|(input, from)| names(input).into_iter().chain([from])).filter(|sym| !sym.is_empty());
    let successors = successors.take(if node.flags.contains(Flags::CONTROL) { MARKS / 2 } else { 0 });
    [node.key, node.name, node.value]
        .into_iter()
        .chain(successors)
        .chain(inputs)
        .take(MARKS)
        .map(|sym| ("", sym))
        .collect()
}

fn pattern(graph: &Graph, id: NodeId, line: &str) -> String {
    let (node, name) = (graph.nodes()[id], |block: BlockId| graph.blocks()[block].name);
    let inputs = graph.inputs(id).iter().map(|input| (graph.nodes()[input.node], input.from.map_or(Sym::EMPTY, name)));
    let successors = node.block.into_iter().flat_map(|block| graph.successors(block)).map(|next| name(next.to));
    let texts: Vec<_> = mentions(node, inputs, successors).into_iter().map(|(_, sym)| graph.text(sym)).collect();
    let ends_word = |letter: char| !letter.is_alphanumeric() && !"_.-$".contains(letter);
    let (mut pattern, mut has_key) = (String::new(), false);
    for piece in line.split_inclusive(ends_word) {
        let word = piece.trim_end_matches(ends_word);
        // A value that is called `add` is mentioned once, and the second `add` is its class.
        let found = texts.iter().position(|text| !word.is_empty() && text == word);
        match found.filter(|&nth| nth > 0 || !std::mem::replace(&mut has_key, true)) {
            Some(nth) => pattern.push(mark_for(nth)),
            None => pattern.push_str(word),
        }
        pattern.push_str(&piece[word.len()..]);
    }
    pattern
}

pub fn write(out: &mut Writer, graph: &Graph) {
    let Some(Listing { text, first_line }) = graph.listing() else { return };
    let starts = line_starts(text);
    let line_of = |offset: u32| starts.partition_point(|&start| start <= offset) - 1;
    let by_lines = |Span { start, end }: Span| {
        let (first_line, last) = (start < end).then(|| (line_of(start), line_of(end - 1)))?;
        let (before, after) = (start - starts[first_line], starts[last + 1] - end);
        Some(LineSpan { first_line, before, further_lines: last - first_line, after })
    };
    let nodes: Vec<_> = graph.nodes().indices().map(|node| by_lines(graph.node_span(node))).collect();
    let blocks = graph.blocks().indices().map(|block| by_lines(graph.block_span(block)));
    for span in nodes.iter().copied().chain(blocks) {
        out.near(Column::Span, span.map(|span| span.first_line as u32));
        if let Some(LineSpan { first_line: _, before, further_lines, after }) = span {
            [before, after].into_iter().for_each(|count| out.uint(Column::Margin, count));
            out.count(Column::Extra, further_lines);
        }
    }
    let (has_patterns, owners) = (!text.contains(|letter| mark(letter).is_some()), owners(&nodes));
    out.uint(Column::Main, *first_line);
    out.bits(Column::Main, &[has_patterns]);
    out.list(Column::Main, &Vec::from_iter(text.split('\n').enumerate()), |out, &(nth, line)| {
        let pattern = owners.get(&nth).filter(|_| has_patterns).map(|&node| pattern(graph, node, line));
        out.text(Column::Line, pattern.as_deref().unwrap_or(line));
    });
}

pub fn read(input: &mut Reader, builder: &mut GraphBuilder, edges: Edges) -> Option<()> {
    let (nodes, blocks) = (builder.node_count(), edges.block_names.len());
    let spans: Vec<_> = (0..nodes + blocks).map(|_| read_span(input)).collect::<Option<_>>()?;
    let (first_line, [has_patterns]) = (input.uint(Column::Main)?, input.bits(Column::Main)?);
    let (owners, mut numbers) = (owners(&spans[..nodes]), 0..);
    let lines = input.list(Column::Main, |input| {
        let (line, owner) = (input.text(Column::Line)?, owners.get(&numbers.next()?).filter(|_| has_patterns));
        let Some(&node) = owner else { return Some(line.to_owned()) };
        let text = |sym| Some(builder.text(sym)).filter(|text| input.spend(text.len()).is_some()).map(String::from);
        expand(line, &edges.mentions(builder, node), text)
    });
    let text = lines?.join("\n");
    let starts = line_starts(&text);
    builder.set_listing(Listing { text: text.into(), first_line });
    for (nth, span) in spans.into_iter().enumerate() {
        let Some(LineSpan { first_line, before, further_lines, after }) = span else { continue };
        let start = starts.get(first_line)?.checked_add(before)?;
        let end =
            starts[first_line..].get(further_lines.checked_add(1)?)?.checked_sub(after).filter(|&end| start < end)?;
        match nth.checked_sub(nodes) {
            None => builder.set_node_span(NodeId::new(nth), Span { start, end }),
            Some(block) => builder.set_block_span(BlockId::new(block), Span { start, end }),
        }
    }
    Some(())
}

fn read_span(input: &mut Reader) -> Option<Option<LineSpan>> {
    let Some(first_line) = input.near(Column::Span)? else { return Some(None) };
    let (before, after) = (input.uint(Column::Margin)?, input.uint(Column::Margin)?);
    let further_lines = input.uint(Column::Extra)?;
    Some(Some(LineSpan { first_line: first_line as usize, before, further_lines, after }))
}

impl Edges<'_> {
    fn mentions(&self, builder: &GraphBuilder, id: NodeId) -> Mentions {
        let (node, name) = (*builder.node(id), |block: BlockId| self.block_names[block.index()]);
        let own = self.inputs[self.inputs.partition_point(|&(user, _)| user < id)..].iter();
        let inputs = own.take_while(|&&(user, _)| user == id);
        let inputs = inputs.map(|(_, input)| (*builder.node(input.node), input.from.map_or(Sym::EMPTY, name)));
        let successors = node.block.into_iter().flat_map(|block| &self.successors[block.index()]);
        mentions(node, inputs, successors.map(|&to| name(to)))
    }
}
