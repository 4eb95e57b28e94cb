//! What the tests of the LLVM and SPIR-V readers share.

use std::io::{Cursor, Read};
use std::path::Path;

use irscope_ir::{Flags, Graph, Node, NodeId, Op};
use irscope_read::{Collected, Detail, Error};
use serde_json::{Value, json};

fn folder() -> std::path::PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures")
}

pub fn fixture(name: &str) -> Vec<u8> {
    let mut paths =
        ["llvm", "spirv"].into_iter().flat_map(|family| ["", ".gz"].map(|end| format!("{family}/{name}{end}")));
    let file = paths.find_map(|path| std::fs::File::open(folder().join(path)).ok());
    let mut bytes = Vec::new();
    irscope_read::unpack(file.unwrap()).unwrap().read_to_end(&mut bytes).unwrap();
    bytes
}

pub fn attempt(bytes: &[u8], detail: Detail) -> (Collected, Result<(), Error>) {
    let mut dump = Collected { detail, ..Collected::default() };
    let ending = irscope_read::read(Cursor::new(bytes), "dump", &mut dump);
    (dump, ending)
}

/// All that went wrong in reading, as one text.
pub fn complaints(bytes: &[u8]) -> (Collected, String) {
    let (dump, ending) = attempt(bytes, Detail::Full);
    let all: Vec<_> = dump.warnings.iter().cloned().chain(ending.err().map(|error| error.to_string())).collect();
    (dump, all.join("\n"))
}

pub fn open(bytes: impl AsRef<[u8]>) -> Collected {
    let (dump, complaints) = complaints(bytes.as_ref());
    assert_eq!(complaints, "");
    dump
}

pub fn graph<'a>(dump: &'a Collected, unit: &str) -> &'a Graph {
    dump.phases.iter().filter(|(it, _)| it.name == unit).find_map(|(_, phase)| phase.graph.as_deref()).unwrap()
}

pub fn id(graph: &Graph, key: &str) -> NodeId {
    graph.nodes().position(|node| graph.text(node.key) == key).unwrap_or_else(|| panic!("no node {key}"))
}

pub fn node(graph: &Graph, key: &str) -> Node {
    graph.nodes()[id(graph, key)]
}

/// Each edge's target, label and probability.
pub fn edges(graph: &Graph, block: &str) -> Vec<(String, String, Option<f64>)> {
    let block = graph.blocks().position(|it| graph.text(it.name) == block).unwrap();
    let edges = graph.successors(block).iter();
    edges.map(|edge| (graph.block_name(edge.to).into(), graph.text(edge.label).into(), edge.probability)).collect()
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

fn constants(graph: &Graph) -> Vec<Value> {
    let constants = graph.nodes().iter_enumerated().filter(|(_, node)| node.flags.contains(Flags::CONSTANT));
    let rows = constants.map(|(id, node)| {
        let uses = graph.nodes().indices().flat_map(|user| graph.operands(user)).filter(|&used| used == id).count();
        let (field, text) = if node.op == Op::Float { ("bits", node.detail) } else { ("value", node.value) };
        json!({"type": graph.text(node.ty), field: graph.text(text), "uses": uses})
    });
    rows.collect()
}

fn check_graph(name: &str, dump: &Collected, wanted: &Value) {
    let is_candidate = |unit: &str| wanted.get("unit").is_none_or(|name| name == unit);
    let phases: Vec<_> =
        dump.phases.iter().filter(|(unit, phase)| phase.graph.is_some() && is_candidate(&unit.name)).collect();
    let nth = wanted["index"].as_i64().or(wanted["nth"].as_i64()).unwrap_or(0);
    let (_, phase) = phases[nth.rem_euclid(phases.len() as i64) as usize];
    let graph = phase.graph.as_ref().unwrap();
    assert!(phase.name.contains(wanted["phase_contains"].as_str().unwrap_or("")), "{name}: {}", phase.name);
    let absent = wanted["classes"].as_object().unwrap().iter().filter(|(_, count)| **count == 0);
    let mut classes = Value::Object(absent.map(|(class, count)| (class.clone(), count.clone())).collect());
    for (_, node) in graph.counted_nodes() {
        let count = &mut classes[&*graph.text(node.class)];
        *count = json!(count.as_u64().unwrap_or(0) + 1);
    }
    assert_eq!(classes, wanted["classes"], "{name}: {}", phase.name);
    for row in wanted["constants"].as_array().into_iter().flatten() {
        assert!(constants(graph).contains(row), "{name}: {row}");
    }
}

/// Checks each fixture against the answers of its compiler's own tools, and returns their names.
pub fn check_answers(family: &str) -> Vec<String> {
    let files =
        std::fs::read_dir(folder().join(family)).unwrap().map(|file| file.unwrap().file_name().into_string().unwrap());
    let names: Vec<_> = files.filter_map(|file| file.strip_suffix(".expected.json.gz").map(str::to_owned)).collect();
    for name in &names {
        let answers: Value = serde_json::from_slice(&fixture(&format!("{name}.expected.json"))).unwrap();
        let dump = open(fixture(name));
        assert!(answers.get("graph_count").is_none_or(|count| count == dump.graphs().count()), "{name}");
        answers["graphs"].as_array().unwrap().iter().for_each(|wanted| check_graph(name, &dump, wanted));
        assert!(signatures(&attempt(&fixture(name), Detail::Numbers).0) == signatures(&dump), "{name}");
    }
    names
}

/// A cut dump gives only graphs that the whole one has, and a damaged one gives no panic.
pub fn check_damage(name: &str) {
    let (mut bytes, mut random) = (fixture(name), fastrand::Rng::with_seed(7));
    bytes.truncate(40_000);
    let counts = |bytes: &[u8]| -> Vec<_> { complaints(bytes).0.graphs().map(|graph| graph.nodes().len()).collect() };
    let whole = counts(&bytes);
    assert!(!whole.is_empty());
    for _ in 0..100 {
        assert!(whole.starts_with(&counts(&bytes[..random.usize(..bytes.len())])), "{name}");
        let mut damaged = bytes.clone();
        for _ in 0..random.usize(1..40) {
            let (at, from) = (random.usize(..damaged.len() - 1), random.usize(..bytes.len()));
            match random.u8(..4) {
                0 => damaged[at] = random.u8(..),
                1 if !name.ends_with(".spv") => drop(damaged.drain(at..damaged.len().min(at + random.usize(1..12)))),
                _ => damaged[at] = bytes[from],
            }
        }
        counts(&damaged);
    }
}
