//! What both targets do with a dump that has been read.

use irscope::analysis::findings::findings;
use irscope::analysis::structure::Diff;
use irscope::dump::{Dump, Fresh};
use irscope::ir::{EdgeKind, Graph};
use irscope::layout::{Diagram, Edge, Item, Role, lay_out};
use irscope::report::Row;

/// Each graph costs far more than its parsing, so only the last few go all the way.
const GRAPHS: usize = 2;

/// Reports on a dump, compares its graphs and lays them out.
pub fn exercise(dump: &Dump) {
    findings(&dump.timelines);
    let changes = dump.timelines.iter().flat_map(|timeline| timeline.changes());
    let mut previous = None;
    for graph in changes.rev().filter_map(|(_, snapshot)| snapshot.graph.load()).take(GRAPHS) {
        let other = previous.replace(graph.clone()).unwrap_or(graph.clone());
        Diff::new(&graph, &other);
        lay_out(&diagram(&graph));
        Row::new(&Fresh { graph, previous: Some(other) });
    }
}

fn diagram(graph: &Graph) -> Diagram {
    let edges = graph.nodes().indices().flat_map(|user| {
        graph.inputs(user).iter().enumerate().map(move |(slot, input)| Edge {
            from: input.node.raw(),
            to: user.raw(),
            role: if input.kind == EdgeKind::Control { Role::Flow } else { Role::Data },
            weight: 1.0,
            from_port: None,
            to_port: slot.try_into().ok(),
        })
    });
    let item = Item { width: 60.0, height: 20.0, ..Item::default() };
    Diagram { boxes: vec![item; graph.nodes().len()], edges: edges.collect(), groups: Vec::new() }
}
