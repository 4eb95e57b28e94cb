//! What the tests of binary dumps, circuits and containers share.

#![allow(dead_code, reason = "each test program uses a part")]

use std::collections::BTreeMap;
use std::io::{Cursor, Read};

use irscope_ir::{Graph, NodeId};
use irscope_read::{Collected, Detail, read, unpack};
use serde_json::Value;

/// A file under `tests/fixtures`, unpacked.
pub fn fixture(path: &str) -> Vec<u8> {
    let file = std::fs::File::open(format!("{}/tests/fixtures/{path}", env!("CARGO_MANIFEST_DIR"))).unwrap();
    let mut bytes = Vec::new();
    unpack(file).unwrap().read_to_end(&mut bytes).unwrap();
    bytes
}

/// What was read, and the error if reading ended with one.
pub fn attempt(bytes: &[u8], detail: Detail) -> (Collected, Option<String>) {
    let mut collected = Collected { detail, ..Collected::default() };
    let error = read(Cursor::new(bytes), "dump", &mut collected).err();
    (collected, error.map(|error| error.to_string()))
}

pub fn open(bytes: &[u8]) -> Collected {
    let (collected, error) = attempt(bytes, Detail::Full);
    assert_eq!((error, &collected.warnings), (None, &Vec::new()));
    collected
}

pub fn graphs(collected: &Collected) -> Vec<&Graph> {
    collected.graphs().map(|graph| &**graph).collect()
}

pub fn classes(graph: &Graph) -> BTreeMap<String, u64> {
    let mut counts = BTreeMap::new();
    for (_, node) in graph.counted_nodes() {
        *counts.entry(graph.text(node.class).into_owned()).or_default() += 1;
    }
    counts
}

pub fn node(graph: &Graph, key: &str) -> NodeId {
    graph.nodes().indices().find(|&node| graph.node_name(node) == key).unwrap()
}

/// Reads a dump with and without detail, and hands `check` each graph with the answers that another tool gave for it.
/// Classes and phase names are checked here.
pub fn check_answers(dump: &str, check: impl Fn(&Graph, &Value)) {
    let name = dump.strip_suffix(".gz").unwrap_or(dump);
    let expected: Value = serde_json::from_slice(&fixture(&format!("{name}.expected.json.gz"))).unwrap();
    for detail in [Detail::Numbers, Detail::Full] {
        let (collected, error) = attempt(&fixture(dump), detail);
        assert_eq!(error, None);
        assert_eq!(expected["graph_count"], collected.phases.len(), "{dump}");
        for answers in expected["graphs"].as_array().unwrap() {
            let (unit, phase) = &collected.phases[answers["index"].as_u64().unwrap_or(0) as usize];
            assert!(answers["unit"].as_str().is_none_or(|name| name == unit.name));
            assert!(phase.name.contains(answers["phase_contains"].as_str().unwrap_or("")), "{}", phase.name);
            let graph = phase.graph.as_ref().unwrap();
            let found = classes(graph);
            for (class, count) in answers["classes"].as_object().unwrap() {
                assert_eq!(count, found.get(class).unwrap_or(&0), "{class} in {dump}, {}", phase.name);
            }
            check(graph, answers);
        }
    }
}

/// Overwrites, drops and repeats a few stretches of `bytes`, and sometimes cuts them short.
pub fn mutate(bytes: &[u8], random: &mut fastrand::Rng) -> Vec<u8> {
    let mut mutant = bytes.to_vec();
    for _ in 0..random.usize(1..4) {
        let (at, other) = (random.usize(..mutant.len() - 8), random.usize(..mutant.len() - 8));
        match random.u8(..5) {
            0 => mutant[at] = random.u8(..),
            1 => mutant[at] = random.u8(..12),
            2 => drop(mutant.drain(at..at + random.usize(..8))),
            _ => mutant.copy_within(other..other + random.usize(1..8), at),
        }
    }
    if random.u8(..4) == 0 {
        mutant.truncate(random.usize(..mutant.len()));
    }
    mutant
}
