//! Checks that the tests of the JSON and DOT readers share.

// Each test program uses only some of these.
#![allow(dead_code)]

use std::collections::BTreeMap;
use std::io::{Cursor, Read};
use std::sync::Arc;

use irscope_analysis::dynamics::{Dynamics, Evolution};
use irscope_analysis::structure::Equivalence;
use irscope_ir::{Graph, Node, NodeId};
use irscope_read::{Collected, Detail, Error};
use serde_json::{Value, json};

pub fn fixture_bytes(path: &str) -> Vec<u8> {
    let file = std::fs::File::open(format!("{}/tests/fixtures/{path}", env!("CARGO_MANIFEST_DIR"))).expect(path);
    let mut bytes = Vec::new();
    irscope_read::unpack(file).unwrap().read_to_end(&mut bytes).unwrap();
    bytes
}

pub fn fixture(path: &str) -> String {
    String::from_utf8_lossy(&fixture_bytes(path)).into_owned()
}

pub fn try_read(bytes: impl AsRef<[u8]>, detail: Detail) -> (Collected, Result<(), Error>) {
    let mut dump = Collected { detail, ..Collected::default() };
    let outcome = irscope_read::read(Cursor::new(bytes.as_ref()), "dump", &mut dump);
    (dump, outcome)
}

/// Reads a file that has nothing wrong with it.
pub fn read(bytes: impl AsRef<[u8]>) -> Collected {
    let (dump, outcome) = try_read(bytes, Detail::Full);
    outcome.unwrap();
    assert_eq!(dump.warnings, [""; 0]);
    dump
}

pub fn only_graph(text: &str) -> Arc<Graph> {
    let dump = read(text);
    assert_eq!(dump.graphs().count(), 1);
    dump.graphs().next().unwrap().clone()
}

/// How many graphs are read of a faulty file, and all that is said of it.
pub fn complaints(text: impl AsRef<[u8]>) -> (usize, String) {
    let (dump, outcome) = try_read(text, Detail::Full);
    (dump.graphs().count(), dump.warnings.iter().cloned().chain(outcome.err().map(|error| error.to_string())).collect())
}

pub fn node(graph: &Graph, name: &str) -> NodeId {
    graph.nodes().indices().find(|&id| graph.node_name(id) == name).expect(name)
}

pub fn of_class<'a>(graph: &'a Graph, class: &'a str) -> impl Iterator<Item = (NodeId, &'a Node)> {
    graph.nodes().iter_enumerated().filter(move |(_, node)| graph.text(node.class) == class)
}

pub fn input_names(graph: &Graph, name: &str) -> Vec<String> {
    graph.inputs(node(graph, name)).iter().map(|input| graph.node_name(input.node).into_owned()).collect()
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
    let block = graph.blocks().indices().find(|&block| graph.block_name(block) == name).expect(name);
    Dynamics::new(graph, &[]).frequencies.block(block)
}

/// Each recurrence as `start + step`.
pub fn recurrences(graph: &Graph) -> Vec<String> {
    let flow = Dynamics::new(graph, &[]).flow;
    let mut evolution = Evolution::new(graph, &flow);
    let found = evolution.recurrences();
    found.iter().map(|each| format!("{} + {}", evolution.formula(each.start), evolution.formula(each.step))).collect()
}

pub fn facts(graph: &Graph) -> Value {
    let mut classes = BTreeMap::<_, u32>::new();
    graph.counted_nodes().for_each(|(_, node)| *classes.entry(graph.text(node.class)).or_default() += 1);
    let mut loops = loops(graph);
    loops.sort();
    json!({
        "unique": graph.counted_nodes().count(),
        "nonequivalent": Equivalence::new(graph).count(),
        "classes": classes,
        "loop_count": loops.len(),
        "recurrences": recurrences(graph),
    })
}

pub fn all_facts(dump: &Collected) -> Vec<Value> {
    dump.graphs().map(|graph| facts(graph)).collect()
}

/// Compares `NAME.gz` with the answers in `NAME.expected.gz`, which other programs gave.
pub fn check_answers(name: &str) {
    let found = all_facts(&read(fixture(&format!("{name}.gz"))));
    let expected: Value = serde_json::from_str(&fixture(&format!("{name}.expected.gz"))).unwrap();
    assert_eq!(expected["graph_count"], found.len(), "{name}");
    for answers in expected["graphs"].as_array().unwrap() {
        let index = answers["index"].as_u64().unwrap() as usize;
        for (fact, value) in found[index].as_object().unwrap().iter().filter(|(fact, _)| answers.get(fact).is_some()) {
            assert_eq!(*value, answers[fact], "{name}, graph {index}, {fact}");
        }
    }
}

/// Neither less detail, nor the ways in which people save a file, changes a number.
pub fn check_variants(text: &str) {
    let clean = all_facts(&read(text));
    assert_eq!(all_facts(&try_read(text, Detail::Numbers).0), clean);
    let logged = format!("\n$ run {{it}} [1]\n\x1b[1mwarning:\x1b[0m an \"odd\" line\n{text}\ndone {{ok}}\n");
    let mut variants = vec![text.replace('\n', "\r\n"), logged];
    // Maps are written with their keys sorted.
    variants.extend(serde_json::from_str::<Value>(text).map(|json| format!("{json:#}")));
    for variant in variants {
        assert_eq!(all_facts(&read(variant)), clean);
    }
}

/// A file cut inside its graphs gives the first of them, and says so.
pub fn check_cuts(text: &str, within: std::ops::Range<usize>) {
    let sizes = |dump: &Collected| dump.graphs().map(|graph| graph.nodes().len()).collect::<Vec<_>>();
    let (whole, mut random) = (sizes(&read(text)), fastrand::Rng::with_seed(1));
    for _ in 0..20 {
        let end = random.usize(within.clone());
        let (dump, outcome) = try_read(&text.as_bytes()[..end], Detail::Full);
        assert!(whole.starts_with(&sizes(&dump)), "cut at {end}");
        assert!(outcome.is_err_and(|error| error.to_string().contains("cut short")), "cut at {end}");
    }
}

/// Whatever is read of a damaged file can be analysed.
pub fn check_mutations(text: &str, rounds: usize) {
    const SIGNS: &[u8] = b"0123456789019\"\\{}[]<>-,:;# \n\xc3\x80";
    let mut random = fastrand::Rng::with_seed(2);
    let digits: Vec<_> = (0..text.len()).filter(|&at| text.as_bytes()[at].is_ascii_digit()).collect();
    let mut graphs = 0;
    for round in 0..rounds {
        let mut bytes = text.as_bytes().to_vec();
        for _ in 0..=random.usize(..1 + text.len() / 2000) {
            // Other digits leave the syntax whole, and so reach further.
            let (at, signs) = if round % 2 == 0 {
                (digits[random.usize(..digits.len())], 10)
            } else {
                (random.usize(..bytes.len()), SIGNS.len())
            };
            bytes[at] = SIGNS[random.usize(..signs)];
        }
        graphs += all_facts(&try_read(bytes, Detail::Full).0).len();
    }
    assert!(graphs > 0);
}
