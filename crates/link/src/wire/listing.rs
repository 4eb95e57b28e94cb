//! A graph's text, and the spans of its nodes and blocks. Those are given by lines, in which they hardly vary.

use irscope_ir::{BlockId, Graph, GraphBuilder, Listing, NodeId, Span};

use super::columns::{Column, Reader, Writer};

/// Where each line starts, and last where the text ends.
fn line_starts(text: &str) -> Vec<u32> {
    let starts = memchr::memchr_iter(b'\n', text.as_bytes()).map(|end| end + 1);
    [0].into_iter().chain(starts).chain([text.len()]).map(|start| start as u32).collect()
}

pub fn write(out: &mut Writer, graph: &Graph) {
    let Some(Listing { text, first_line }) = graph.listing() else { return };
    out.text(Column::Line, text);
    out.uint(Column::Main, *first_line);
    let starts = line_starts(text);
    let line_of = |offset: u32| starts.partition_point(|&start| start <= offset) - 1;
    let nodes = graph.nodes().indices().map(|node| graph.node_span(node));
    for Span { start, end } in nodes.chain(graph.blocks().indices().map(|block| graph.block_span(block))) {
        let first = (start < end).then(|| line_of(start));
        out.near(Column::Span, first.map(|line| line as u32));
        if let Some(first) = first {
            let last = line_of(end - 1);
            out.uint(Column::Span, start - starts[first]);
            out.count(Column::Span, last - first);
            out.uint(Column::Span, starts[last + 1] - end);
        }
    }
}

pub fn read(input: &mut Reader, builder: &mut GraphBuilder, blocks: usize) -> Option<()> {
    let text = input.text(Column::Line)?;
    builder.set_listing(Listing { text: text.into(), first_line: input.uint(Column::Main)? });
    let starts = line_starts(text);
    let mut span = || {
        let Some(first) = input.near_below(Column::Span, starts.len())? else { return Some(Span::default()) };
        let start = starts[first].checked_add(input.uint(Column::Span)?)?;
        let after_last = starts[first..].get(input.uint::<usize>(Column::Span)?.checked_add(1)?)?;
        let end = after_last.checked_sub(input.uint(Column::Span)?).filter(|&end| start < end)?;
        Some(Span { start, end })
    };
    for node in (0..builder.node_count()).map(NodeId::new) {
        builder.set_node_span(node, span()?);
    }
    for block in (0..blocks).map(BlockId::new) {
        builder.set_block_span(block, span()?);
    }
    Some(())
}
