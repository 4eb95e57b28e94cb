//! The source behind a graph: its text with a heat gutter, and the nodes that each inlined method brought.

use std::collections::BTreeMap;

use foldhash::HashMap;

use crate::analysis::words::file_name;
use crate::ir::{Graph, Position, Source, Sym};
use crate::view::Action;
use crate::view::context::{Context, Current};
use crate::view::label::inlining_stack;
use crate::view::paint::Scale;
use crate::view::search::exactly;
use crate::view::state::TableId;
use crate::view::table::{Cell, Row, Table};
use crate::view::widget::Widget;

/// The source that the selected node comes from, or else that of the unit itself.
pub fn source(context: Context, current: &Current) -> Option<Widget> {
    let (shown, graph) = (&*current.shown, current.shown.graph());
    let text_of = |at: Position| {
        let file = graph.text(at.file);
        let covers = |source: &&Source| {
            (source.first_line..source.first_line + source.text.lines().count() as u32).contains(&at.line)
        };
        let carried = context.timeline().sources.iter().filter(|source| source.file == file).find(covers);
        Some((at, carried.or_else(|| context.sources.iter().find(|source| source.file == file_name(&file)))?))
    };
    if context.sources.is_empty() && context.timeline().sources.is_empty() {
        return None;
    }
    let stack = inlining_stack(graph, current.node.and_then(|node| graph.notes(node).position));
    let selected = stack.map(|at| graph.positions()[at]).find_map(text_of);
    let outermost = graph.positions().iter().filter(|at| at.caller.is_none()).take(100);
    let (at, source) = selected.or_else(|| outermost.copied().find_map(text_of))?;
    // For each line, how many nodes it has and the block of the hottest.
    let mut lines: HashMap<u32, (u32, Option<crate::ir::BlockId>)> = HashMap::default();
    for (node, _) in graph.counted_nodes() {
        let Some(position) = graph.notes(node).position.map(|id| graph.positions()[id]) else { continue };
        if position.file == at.file {
            let (count, hottest) = lines.entry(position.line).or_default();
            *count += 1;
            *hottest = hottest
                .iter()
                .copied()
                .chain(shown.place(node))
                .max_by(|&a, &b| shown.runs(a).0.total_cmp(&shown.runs(b).0));
        }
    }
    let (heat, name) = (Scale::of_blocks(shown), file_name(&source.file));
    let find = |line: u32| Action::Search(format!("{} line:{line}", exactly("file", name))).then(Action::NextHit(true));
    let rows = source.text.lines().zip(source.first_line..).map(|(text, line)| {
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

/// For each method, its own nodes and those of all that was inlined into it.
fn count_methods(graph: &Graph) -> BTreeMap<String, [u32; 2]> {
    let mut at_position = vec![0; graph.positions().len()];
    graph
        .counted_nodes()
        .filter_map(|(node, _)| graph.notes(node).position)
        .for_each(|at| at_position[at.index()] += 1);
    let mut counts: HashMap<Sym, ([u32; 2], usize)> = HashMap::default();
    for (position, &nodes) in graph.positions().indices().zip(&at_position).filter(|(_, nodes)| **nodes > 0) {
        for (depth, frame) in inlining_stack(graph, Some(position)).enumerate() {
            let ([own, total], counted_for) =
                counts.entry(graph.positions()[frame].method).or_insert(([0, 0], usize::MAX));
            *own += if depth == 0 { nodes } else { 0 };
            // A recursive method stands in one stack several times.
            *total += if std::mem::replace(counted_for, position.index()) == position.index() { 0 } else { nodes };
        }
    }
    counts
        .into_iter()
        .filter(|entry| !entry.0.is_empty())
        .map(|(method, count)| (graph.text(method).into_owned(), count.0))
        .collect()
}

pub fn methods(context: Context, current: &Current) -> Option<Widget> {
    let mut counts: Vec<_> = count_methods(current.shown.graph()).into_iter().collect();
    counts.sort_by_key(|&(_, [_, total])| std::cmp::Reverse(total));
    let before = current.compared.as_ref().map(|compared| count_methods(compared.before.graph()));
    let rows = counts.iter().map(|(method, [own, total])| {
        let growth =
            before.as_ref().map(|before| i64::from(*total) - before.get(method).map_or(0, |was| i64::from(was[1])));
        let cells =
            vec![Cell::text(method), Cell::number(*own), Cell::number(*total), Cell::change(growth.unwrap_or(0))];
        Row::new(cells, Action::Search(exactly("method", method)))
    });
    let columns = &["Method", "Own", "All", "Growth"][..if before.is_some() { 4 } else { 3 }];
    let rows = rows.map(|row| Row { cells: row.cells[..columns.len()].to_vec(), ..row }).collect();
    (counts.len() > 1)
        .then(|| context.table(Table::new(TableId::Methods, "Nodes by inlined method", columns, rows).bars(2), None))
}
