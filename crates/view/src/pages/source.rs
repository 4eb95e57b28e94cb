//! The source behind a graph: its text with a heat gutter.

use foldhash::HashMap;

use crate::context::Context;
use crate::current::Current;
use crate::paint::Scale;
use crate::search::exactly;
use crate::table::{Cell, Row, Table};
use crate::widget::Widget;
use irscope_analysis::words::file_name;
use irscope_ir::{BlockId, Position};
use irscope_state::Action;
use irscope_state::TableId;

/// The source that the selected node comes from, or else that of the unit itself.
pub fn source(context: Context, current: &Current) -> Option<Widget> {
    let (shown, graph) = (&*current.shown, current.shown.graph());
    let text_of = |at: Position| Some((at, context.store.source_at(context.state.unit, graph, at)?));
    if context.store.sources.is_empty() && context.timeline().sources.is_empty() {
        return None;
    }
    let stack = graph.inlining_stack(current.node.and_then(|node| graph.notes(node).position));
    let selected = stack.map(|at| graph.positions()[at]).find_map(text_of);
    let outermost = graph.positions().iter().filter(|at| at.caller.is_none()).take(100);
    let (at, source) = selected.or_else(|| outermost.copied().find_map(text_of))?;
    // For each line, how many nodes it has and the block of the hottest.
    let mut lines: HashMap<u32, (u32, Option<BlockId>)> = HashMap::default();
    for (node, _) in graph.counted_nodes() {
        let Some(position) = graph.notes(node).position.map(|id| graph.positions()[id]) else { continue };
        if position.file == at.file {
            let (count, hottest) = lines.entry(position.line).or_default();
            *count += 1;
            *hottest = hottest
                .iter()
                .copied()
                .chain(shown.block_of(node))
                .max_by(|&a, &b| shown.frequency(a).total_cmp(&shown.frequency(b)));
        }
    }
    let (heat, name) = (Scale::of_blocks(shown), file_name(&source.file));
    let find = |line: u32| Action::Search(format!("{} line:{line}", exactly("file", name))).then(Action::NextHit(true));
    let rows = source.text.lines().zip(source.first_line..=u32::MAX).map(|(text, line)| {
        let (count, hottest) = lines.get(&line).copied().unwrap_or_default();
        let gutter = hottest.map(|block| heat.block(shown, block)).unwrap_or_default();
        let cells = vec![
            Cell::shown_as(line.into(), line.to_string()),
            Cell::text(gutter.badge).fill(gutter.fill),
            Cell::text(text),
        ];
        Row::new(cells, find(line)).dim(count == 0)
    });
    let table = Table::new(TableId::Source, name, &["Line", "Runs", "Source"], rows.collect());
    Some(context.table(table, selected.map(|(at, _)| find(at.line))))
}
