//! Questions to a graph, by the names that its dump uses.

use std::collections::BTreeMap;

use irscope_analysis::dynamics::{Dynamics, Evolution, Flow};
use irscope_analysis::structure::Equivalence;
use irscope_ir::{BlockId, Graph, Node, NodeId};
use irscope_read::Collected;
use serde_json::{Value, json};

pub fn graphs(dump: &Collected) -> Vec<&Graph> {
    dump.graphs().map(|graph| &**graph).collect()
}

/// A unit's first graph.
pub fn graph<'a>(dump: &'a Collected, unit: &str) -> &'a Graph {
    dump.phases.iter().filter(|(it, _)| it.name == unit).find_map(|(_, phase)| phase.graph.as_deref()).expect(unit)
}

#[track_caller]
pub fn id(graph: &Graph, name: &str) -> NodeId {
    let by_key = graph.nodes().position(|node| graph.text(node.key) == name);
    by_key.or_else(|| graph.nodes().indices().find(|&id| graph.node_name(id) == name)).expect(name)
}

#[track_caller]
pub fn node(graph: &Graph, name: &str) -> Node {
    graph.nodes()[id(graph, name)]
}

#[track_caller]
pub fn block(graph: &Graph, name: &str) -> BlockId {
    graph.blocks().indices().find(|&block| graph.block_name(block) == name).expect(name)
}

pub fn of_class<'a>(graph: &'a Graph, class: &'a str) -> impl Iterator<Item = (NodeId, &'a Node)> {
    graph.nodes().iter_enumerated().filter(move |(_, node)| graph.text(node.class) == class)
}

pub fn classes(graph: &Graph) -> BTreeMap<String, u64> {
    let mut counts = BTreeMap::new();
    for (_, node) in graph.counted_nodes() {
        *counts.entry(graph.text(node.class).into_owned()).or_default() += 1;
    }
    counts
}

pub fn input_names(graph: &Graph, name: &str) -> Vec<String> {
    graph.inputs(id(graph, name)).iter().map(|input| graph.node_name(input.node).into_owned()).collect()
}

/// Each edge's target, label and probability.
pub fn edges(graph: &Graph, from: &str) -> Vec<(String, String, Option<f64>)> {
    let edges = graph.successors(block(graph, from)).iter();
    edges.map(|edge| (graph.block_name(edge.to).into(), graph.text(edge.label).into(), edge.probability)).collect()
}

/// Each loop's header, depth and trip count.
pub fn loops(graph: &Graph) -> Vec<(String, u32, Option<u128>)> {
    let Dynamics { flow, frequencies, .. } = Dynamics::new(graph, &[]);
    let loops = flow.loops().iter_enumerated();
    loops
        .map(|(id, each)| (graph.block_name(each.header).into(), each.depth, frequencies.of_loop(id).trip_count))
        .collect()
}

pub fn block_frequency(graph: &Graph, name: &str) -> f64 {
    Dynamics::new(graph, &[]).frequencies.block(block(graph, name))
}

/// Each recurrence as `start + step`.
pub fn recurrences(graph: &Graph) -> Vec<String> {
    let flow = Flow::new(graph);
    let mut evolution = Evolution::new(graph, &flow);
    let found = evolution.recurrences();
    found.iter().map(|each| format!("{} + {}", evolution.formula(each.start), evolution.formula(each.step))).collect()
}

/// All that structural equality reads of a node.
pub fn signature(graph: &Graph, id: NodeId) -> String {
    let Node { class, ty, value, detail, op, scalar, flags, .. } = graph.nodes()[id];
    let inputs: Vec<_> = graph.operands(id).collect();
    format!("{:?} {op:?} {scalar:?} {flags:?} {inputs:?}", [class, ty, value, detail].map(|sym| graph.text(sym)))
}

pub fn signatures(dump: &Collected) -> Vec<Vec<String>> {
    dump.graphs().map(|graph| graph.nodes().indices().map(|id| signature(graph, id)).collect()).collect()
}

/// What the analyses make of each graph, whatever the order of its nodes and blocks.
pub fn all_facts(dump: &Collected) -> Vec<Value> {
    let facts = |graph: &Graph| {
        let mut loops: Vec<_> = loops(graph).iter().map(|each| format!("{each:?}")).collect();
        loops.sort();
        let nonequivalent = Equivalence::new(graph).count();
        json!({"classes": classes(graph), "nonequivalent": nonequivalent, "loops": loops, "recurrences": recurrences(graph)})
    };
    dump.graphs().map(|graph| facts(graph)).collect()
}
