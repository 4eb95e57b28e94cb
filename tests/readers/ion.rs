//! iongraph JSON.

use irscope_analysis::structure::{Diff, Equivalence};
use irscope_ir::{Identity, Op};
use irscope_read::Detail;
use serde_json::{Value, json};

use crate::harness::*;

#[test]
fn a_loop_that_is_left_in_the_middle_of_a_block_ends() {
    for graph in open(fixture_text("ion/gcd-zjit.json.gz")).graphs() {
        assert_eq!(["0", "1", "2"].map(|block| block_frequency(graph, block)), [0.5, 0.5, 1.0]);
        assert!((block_frequency(graph, "4.1") - 1.0).abs() < 1e-9);
    }
}

#[test]
fn block_parameters_are_phis() {
    let dump = open(fixture_text("ion/sieve-zjit.json.gz"));
    let graph = dump.graphs().last().unwrap();
    assert_eq!(graph.nodes()[id(graph, "9")].op, Op::Parameter);
    assert_eq!(input_names(graph, "88"), ["78", "269"]);
    assert_eq!(input_names(graph, "99"), ["98"]);
    assert!(recurrences(graph).contains(&"2 + 1".to_owned()), "{:?}", recurrences(graph));
}

#[test]
fn sums_of_the_same_values_are_equal_in_either_order() {
    let dump = open(fixture_text("ion/twins-zjit.json.gz"));
    let graph = dump.graphs().last().unwrap();
    let equivalence = Equivalence::new(graph);
    assert_eq!(of_class(graph, "FixnumAdd").map(|(id, _)| equivalence.size(id)).collect::<Vec<_>>(), [3, 3, 3]);
}

/// `for (i = -2; i < 10; i += 3);` with SpiderMonkey's opcodes, its ids starting from `first`.
fn counted_loop(version: u32, first: u32) -> Value {
    let operand = |name: &str, id: u32| match version {
        0 => format!("{}{}:Int32", name.to_lowercase(), first + id),
        _ => format!("{name}#{}", first + id),
    };
    let instruction = |id: u32, name: &str, inputs: &[(&str, u32)], tail: &str, ty: &str| {
        let operands: Vec<_> = inputs.iter().map(|&(name, id)| operand(name, id)).collect();
        let opcode = match version {
            0 => format!("{name} {} {tail}", operands.join(" ")).to_lowercase(),
            _ if inputs.is_empty() => format!("{name} {tail}"),
            _ => format!("{name} <- {} {tail}", operands.join(", ")),
        };
        let inputs: Vec<_> = inputs.iter().map(|&(_, id)| first + id).collect();
        let (opcode, ptr) = (opcode.trim().replace("  ", " "), (version > 0).then_some(4_000_000_000 + id));
        json!({"ptr": ptr, "id": first + id, "opcode": opcode, "attributes": ["Movable"], "inputs": inputs, "type": ty})
    };
    let block = |id: u32, predecessors: &[u32], successors: &[u32], instructions: &[Value]| {
        let key = if version == 0 { "number" } else { "id" };
        json!({key: id, "predecessors": predecessors, "successors": successors, "instructions": instructions})
    };
    let constant = |id, value| instruction(id, "Constant", &[], value, "[0, 1] : Int32");
    let sum = |id, inputs: &[_]| instruction(id, "Add", inputs, "[int32]", "Int32");
    let blocks = [
        block(0, &[], &[1], &[constant(0, "0xfffffffe"), constant(1, "0xa"), constant(2, "0x3")]),
        block(
            1,
            &[0, 2],
            &[2, 3],
            &[
                instruction(3, "Phi", &[("Constant", 0), ("Add", 6)], "", "Int32"),
                instruction(4, "Compare", &[("Phi", 3), ("Constant", 1)], "Lt", "Bool"),
                instruction(
                    5,
                    "Test",
                    &[("Compare", 4)],
                    ["block2 block3", "-> block 2, block 3"][version as usize],
                    "None",
                ),
            ],
        ),
        block(2, &[1], &[1], &[sum(6, &[("Phi", 3), ("Constant", 2)]), sum(7, &[("Constant", 2), ("Phi", 3)])]),
        block(3, &[1], &[], &[instruction(8, "Return", &[("Phi", 3)], "", "None")]),
    ];
    json!({"name": "GVN", "mir": {"blocks": blocks}, "lir": {"blocks": []}})
}

#[test]
fn spidermonkey_is_read_in_both_versions() {
    for (version, identity) in [(0, Identity::Matched), (1, Identity::Kept)] {
        let function = json!({"name": "a.js:1", "passes": [counted_loop(version, 0), counted_loop(version, 20)]});
        let dump = open(json!({"version": version, "functions": [function, function]}).to_string());
        assert_eq!(dump.phases.iter().map(|(unit, _)| unit.series).collect::<Vec<_>>(), [0, 0, 1, 1]);
        for graph in dump.graphs() {
            assert_eq!((graph.identity(), Equivalence::new(graph).count()), (identity, 8));
            assert_eq!(recurrences(graph)[0], "-2 + 3");
            assert_eq!(loops(graph), [("1".to_owned(), 1, Some(5))]);
        }
        let renumbered = dump.graphs().nth(1).unwrap();
        assert_eq!(renumbered.node_name(0.into()), ["20", "0"][version as usize]);
    }
}

#[test]
fn saved_cut_and_damaged_files() {
    let text = fixture_text("ion/gcd-zjit.json.gz");
    check_variants(&text);
    check_cuts(&text, 100..text.trim_end().len());
    assert!(graphs_of_mutants(json!({"passes": [counted_loop(1, 0)]}).to_string(), 400) > 0);
}

#[test]
fn an_input_that_the_dump_lacks_is_named_once() {
    let mut pass = counted_loop(1, 0);
    pass["mir"]["blocks"][2]["instructions"][1]["inputs"][0] = json!(77);
    let mut later = pass.clone();
    later["mir"]["blocks"][0]["instructions"][1]["opcode"] = json!("Constant 0xb");
    let (dump, error) = attempt(json!({"name": "f", "passes": [pass, later]}).to_string(), Detail::Full);
    assert_eq!(error, None);
    assert_eq!(dump.graphs().map(|graph| Equivalence::new(graph).count()).collect::<Vec<_>>(), [9, 9]);
    assert!(matches!(&dump.warnings[..], [only] if only.starts_with("instruction 7 of the graph at byte ")));
}

#[test]
fn equal_divisions_are_equal_and_an_unreachable_block_hardly_runs() {
    assert_eq!(Equivalence::new(&only_graph(fixture("ion/ion-div.json"))).count(), 6);
    assert!(block_frequency(&only_graph(fixture("ion/zjit-unreachable.json")), "2") < 1e-5);
}

#[test]
fn a_call_names_its_method_and_its_address_is_no_difference() {
    let text = fixture_text("ion/sieve-zjit.json");
    let (dump, other_run) = (open(&text), open(text.replace("@0x7", "@0x5")));
    let (graph, other) = (dump.graphs().last().unwrap(), other_run.graphs().last().unwrap());
    assert!(graph != other && Diff::matching(graph, other).is_empty());
    let callees: Vec<_> = graph.nodes().indices().filter_map(|id| Some(graph.text(graph.callee(id)?.name))).collect();
    assert!(callees.contains(&"Array#[]=".into()), "{callees:?}");
}
