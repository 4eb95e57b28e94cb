//! Tells the writer of a link what its reader will learn.

use super::Evidence;
use irscope_analysis::words::{count_of, figure};
use irscope_ir::{Flags, Graph, NodeId};
use irscope_store::Timeline;

/// Each phrase is read off the evidence itself, so none can claim more or less than is there.
pub fn phrases(evidence: &Evidence, is_anonymous: bool) -> Vec<String> {
    let Evidence { dump, state, findings, part } = evidence;
    let unit = &dump.units[state.unit];
    let graphs: Vec<_> = dump.units.iter().flat_map(Timeline::changes).filter_map(|(_, at)| at.graph.load()).collect();
    let nodes = |has: &dyn Fn(&Graph, NodeId) -> bool| -> usize {
        graphs.iter().map(|graph| graph.nodes().indices().filter(|&node| has(graph, node)).count()).sum()
    };
    let of_nodes = |what: &str, count| (count > 0).then(|| format!("{what} of {}", count_of(count, "node")));
    let when = |is_true: bool, phrase: &str| is_true.then(|| phrase.to_owned());
    let counted = nodes(&|graph, node| !graph.nodes()[node].flags.contains(Flags::AMBIENT));
    let cut = part.as_ref().filter(|part| part.carried < part.whole);
    let has_filter = !state.search.is_empty() || state.tables.iter().any(|list| !list.filter.is_empty());
    let phrases = [
        of_nodes("the operations, types and edges", counted)
            .map(|phrase| phrase + if graphs.len() > 1 { " in two graphs" } else { "" }),
        cut.map(|part| format!("that the whole graph has {} nodes", figure(part.whole.into()))),
        when(nodes(&|graph, node| graph.nodes()[node].flags.contains(Flags::CONSTANT)) > 0, "the values of constants")
            .map(|phrase| if is_anonymous { "the values of numeric constants".to_owned() } else { phrase }),
        when(
            graphs.iter().flat_map(|graph| graph.all_successors()).any(|next| next.probability.is_some()),
            "branch probabilities",
        ),
        Some(format!("the names and node counts of {}", count_of(unit.steps.len(), "phase"))),
        when(dump.units.len() > 1, "the unit's phases in the other run"),
        (!is_anonymous).then(|| format!("the names {} and {}", unit.title(), dump.files[unit.file].name)),
        when(
            !is_anonymous && !graphs.is_empty(),
            "the names in the graph, such as those of values, callees and fields",
        ),
        when(graphs.iter().any(|graph| !graph.positions().is_empty()), "source positions, with file and method names"),
        of_nodes("the dump's text", nodes(&|graph, node| !graph.line(node).is_empty())),
        of_nodes("the properties", nodes(&|graph, node| !graph.properties(node).is_empty())),
        when(!unit.sources.is_empty(), "the lines of source text that its nodes come from"),
        (!findings.is_empty()).then(|| count_of(findings.len(), "finding")),
        when(has_filter, "what you searched for"),
        when(!state.note.is_empty(), "your note"),
    ];
    phrases.into_iter().flatten().collect()
}
