//! The FIRRTL reader, against the Scala compiler's counts and small circuits.

use std::sync::Arc;

use irscope_analysis::structure::{Equivalence, constants, equal_groups};
use irscope_ir::{EdgeKind, Graph, NodeId};
use irscope_read::Detail;

use crate::harness::*;

const CIRCUITS: [&str; 5] = ["Beacon.fir", "Beacon.lo.fir", "Beacon.v3.fir", "Corners.fir", "Layers.fir"];

fn circuit(text: &str) -> Arc<Graph> {
    open(text.as_bytes()).graphs().next().unwrap().clone()
}

fn text_of(name: &str) -> String {
    fixture_text(&format!("firrtl/{name}"))
}

fn module(body: &str) -> Arc<Graph> {
    let ports = "input clock : Clock\ninput a : UInt<8>\ninput b : UInt<8>\noutput o : UInt<8>\n";
    let lines: Vec<String> = ports.lines().chain(body.lines()).map(|line| format!("    {line}\n")).collect();
    circuit(&format!("circuit M :\n  module M :\n{}", lines.concat()))
}

fn operand(graph: &Graph, node: NodeId) -> NodeId {
    graph.operands(node).next().unwrap()
}

/// The name of what a connection reads, and the arms and conditions that it stands in, innermost first.
fn describe(graph: &Graph, connection: NodeId) -> String {
    let name = |node: NodeId| graph.text(graph.nodes()[operand(graph, node)].name);
    let condition = |node: NodeId| graph.inputs(node).iter().find(|input| input.kind == EdgeKind::Control);
    let arms = std::iter::successors(condition(connection), |arm| condition(arm.node));
    arms.fold(name(connection).into(), |text, arm| format!("{text}, {} {}", graph.text(arm.role), name(arm.node)))
}

#[test]
fn both_syntaxes_give_the_same_constants_and_equalities() {
    let numbers = ["Beacon.fir", "Beacon.v3.fir"].map(|name| {
        let graph = circuit(&text_of(name));
        let pool: Vec<_> = constants(&graph, |_| 1.0).into_iter().map(|row| (row.ty, row.value, row.uses)).collect();
        (Equivalence::new(&graph).count(), pool)
    });
    assert_eq!(numbers[0], numbers[1]);
    assert!(numbers[0].1.contains(&("UInt<10>".into(), "867".into(), 1)));
}

#[test]
fn equal_expressions_are_two_nodes_of_one_class() {
    let are_equal = |left: &str, right: &str| {
        let graph = module(&format!("wire v : {{p : UInt<8>, q : UInt<8>}}[2]\nnode x = {left}\nnode y = {right}"));
        let [x, y] = ["M.x", "M.y"].map(|key| operand(&graph, id(&graph, key)));
        assert_ne!(x, y);
        Equivalence::new(&graph).members(x).contains(&y)
    };
    assert!(are_equal("add(a, b)", "add(b a)"));
    assert!(are_equal("eq(v[0].p, UInt<4>(10))", "eq(v[0].p, UInt<4>(\"h0A\"))"));
    assert!(are_equal("not(v[a].p)", "not(v[a].p)"));
    assert!(are_equal("cat(SInt(-8), SInt(8))", "cat(SInt<4>(-0h8), SInt<5>(8))"));
    assert!(!are_equal("sub(a, b)", "sub(b, a)"));
    assert!(!are_equal("bits(a, 3, 1)", "bits(a, 3, 0)"));
    assert!(!are_equal("not(v[0].p)", "not(v[0].q)"));
    assert!(!are_equal("not(v[a].p)", "not(v[b].p)"));
    assert!(!are_equal("not(UInt<4>(1))", "not(UInt<5>(1))"));
    assert!(!are_equal("novel(a)", "novel(a)"));
}

#[test]
fn connections_feed_their_sinks_under_their_conditions() {
    let graph = module("o <= a\nwhen a :\n  when b : o <= b\nelse when b :\n  o <= a\nelse :\n  o <= b\no <= b");
    let found: Vec<String> = graph.operands(id(&graph, "M.o")).map(|input| describe(&graph, input)).collect();
    assert_eq!(found, ["a", "b, then b, then a", "a, then b, else a", "b, else b, else a", "b"]);
}

#[test]
fn statements_may_be_wrapped() {
    let wrapped = "wire w :\n  { p : UInt<8>, ; first\n    q : UInt<8>\n}\nnode n =\n  add(a,\n    b)\n\
                   when and(a,\n         b) :\n  connect o,\n    n\nconnect w.p, n";
    let plain =
        "wire w : {p : UInt<8>, q : UInt<8>}\nnode n = add(a, b)\nwhen and(a, b) :\n  connect o, n\nconnect w.p, n";
    let [wrapped, plain] = [wrapped, plain].map(module);
    assert_eq!((classes(&wrapped), wrapped.input_count()), (classes(&plain), plain.input_count()));
}

#[test]
fn a_node_has_its_line_and_its_locators_first_place() {
    for (locator, file, line, column) in [
        ("Queue.scala 8:18", "Queue.scala", 8, 18),
        ("my dir/A 2b.scala 3:{7,9} B.scala 5:1", "my dir/A 2b.scala", 3, 7),
        ("odd \\] name; x.scala 1:2", "odd ] name; x.scala", 1, 2),
        ("top.v:30:4", "top.v", 30, 4),
        ("somewhere", "somewhere", 0, 0),
    ] {
        let graph = module(&format!("node n = not(a) @[{locator}]"));
        let notes = graph.notes(operand(&graph, id(&graph, "M.n")));
        let place = graph.positions()[notes.position.unwrap()];
        assert_eq!((&*graph.text(place.file), place.line, place.column), (file, line, column));
        assert_eq!(graph.line(operand(&graph, id(&graph, "M.n"))), "node n = not(a)");
    }
}

#[test]
fn modules_that_differ_only_in_names_are_equal() {
    let body = |name: &str, operation: &str| {
        format!(
            "  module {name} :\n    input i : UInt<1>\n    output o : UInt<1>\n    node {name}_t = {operation}(i)\n    o <= {name}_t\n"
        )
    };
    let graph = circuit(&format!("circuit C :\n{}{}{}", body("A", "not"), body("B", "orr"), body("C", "not")));
    let names = |group: &Vec<_>| group.iter().map(|&module| graph.text(module).into_owned()).collect::<Vec<_>>();
    assert_eq!(equal_groups(&graph).iter().map(names).collect::<Vec<_>>(), [["A", "C"]]);
}

#[test]
fn a_log_has_a_phase_for_each_transform() {
    let collected = open(text_of("Beacon.trace.log.gz").as_bytes());
    assert!(collected.phases.iter().all(|(unit, _)| *unit == collected.phases[0].0 && unit.name == "Beacon"));
    let [first, second] = [0, 1].map(|index| &collected.phases[index].1);
    assert_eq!((&*first.heading.pass, &*second.heading.pass), ("CheckChirrtl", "CInferTypes"));
    assert!(Arc::ptr_eq(first.graph.as_ref().unwrap(), second.graph.as_ref().unwrap()));
}

#[test]
fn other_output_and_line_endings_change_nothing() {
    let numbers =
        |graph: &Graph| (classes(graph), graph.nodes().len(), graph.input_count(), Equivalence::new(graph).count());
    for name in CIRCUITS {
        let text = text_of(name);
        let noisy =
            format!("[info] running\n\n{text}\n[warn] 1 warning\n\tat Main.run(Main.scala:3)\n  x <= y\n[success]");
        let interrupted = text.replace("\n  module ", "\n[warn] look out\n  module ");
        let coloured = text.replace("circuit ", "\x1b[0mcircuit ");
        let pasted = text.replace("    ", "\u{a0} \u{a0} ").replace("input ", "input\u{a0}");
        for variant in [pasted, noisy, interrupted, coloured, text.replace('\n', "\r\n"), text.trim_end().into()] {
            assert_eq!(numbers(&circuit(&variant)), numbers(&circuit(&text)), "{name}");
        }
    }
}

#[test]
fn prose_and_source_code_are_no_circuits() {
    for text in ["circuit breaker :\n  trips when hot\n", "val s = \"circuit Top :\\n  module Top :\"\n"] {
        assert!(attempt(text.as_bytes(), Detail::Full).0.files.is_empty());
    }
}

#[test]
fn depth_costs_no_stack() {
    let depth = 200_000;
    let graph =
        module(&format!("o <= {}a{}\n{}o <= b", "not(".repeat(depth), ")".repeat(depth), "when a : ".repeat(depth)));
    assert_eq!((classes(&graph)["not"], classes(&graph)["when"]), (depth as u64, depth as u64));
}

#[test]
fn a_faulty_statement_is_named_by_its_line() {
    let faulty = text_of("Beacon.v3.fir").replace("orr(used)", "orr(used");
    let (collected, error) = attempt(faulty.as_bytes(), Detail::Full);
    assert_eq!(
        (collected.phases.len(), &*error.unwrap()),
        (0, "expected a closing bracket in the statement at line 13")
    );
    let faulty = text_of("Beacon.v3.fir").replace("node parity =", "node parity");
    assert_eq!(attempt(faulty.as_bytes(), Detail::Full).1.unwrap(), "expected = in the statement at line 51");
    let log = text_of("Beacon.trace.log.gz").replacen("orr(used)", "orr(used", 1);
    let (collected, error) = attempt(log.as_bytes(), Detail::Full);
    assert_eq!((collected.phases.len(), collected.warnings.len(), error), (51, 1, None));
}

#[test]
fn a_cut_gives_no_part_of_a_circuit() {
    let text = text_of("Beacon.v3.fir");
    for end in
        ["\n  module Beacon", "dle, UInt<1>(0h1), bits", "ods[speed]\n        printf", "      connect frame, shr"]
    {
        let (collected, error) = attempt(&text.as_bytes()[..text.find(end).unwrap()], Detail::Full);
        assert!(collected.phases.is_empty() && error.unwrap().contains("cut short at line"), "{end}");
    }
    let log = text_of("Beacon.trace.log.gz");
    let (whole, mut random) = (open(log.as_bytes()), fastrand::Rng::with_seed(4));
    for _ in 0..30 {
        let length = random.usize(5000..log.len() / 4);
        let (cut, _) = attempt(&log.as_bytes()[..length], Detail::Full);
        assert_eq!(graphs(&cut), graphs(&whole)[..log[..length].matches("======== Finished ").count()]);
    }
}

#[test]
fn mutants_with_letters_of_several_bytes_end_without_a_panic() {
    for name in CIRCUITS {
        assert!(graphs_of_mutants(text_of(name).replace("clock", "clöck"), 500) > 30, "{name}");
    }
}

#[test]
fn a_name_that_is_undeclared_or_declared_twice_is_named_once_with_its_line() {
    let print = |body: &str| format!("circuit M :\n  module M :\n    output o : UInt<8>\n{body}    skip\n");
    let cases = [
        ("    o <= ghost\n", "in circuit M at line 4, `ghost` is used but not declared"),
        ("    wire w : UInt<8>\n    wire w : UInt<8>\n", "in circuit M at line 5, `w` is declared again"),
        ("    o <= add(x, y)\n", "2 names in all"),
    ];
    for (body, complaint) in cases {
        let (dump, error) = attempt(print(body).repeat(2).as_bytes(), Detail::Full);
        assert_eq!((error, dump.graphs().count()), (None, 2));
        assert!(matches!(&dump.warnings[..], [only] if only.contains(complaint)), "{:?}", dump.warnings);
    }
}

#[test]
fn the_head_of_any_block_may_be_wrapped() {
    let wrapped = fixture_text("firrtl/wrap.fir");
    let on_one_line = open(wrapped.replace(",\n                  b", ", b"));
    let heads = wrapped.replace("module Top :", "module Top\n      :").replace("when a :", "when\n        a :");
    for text in [&wrapped, &heads] {
        assert_eq!(signatures(&open(text)), signatures(&on_one_line));
    }
}

#[test]
fn equal_operations_on_properties_are_equal() {
    let report = report(fixture("firrtl/v6.fir")).unwrap();
    assert_eq!([&report["graphs"][0]["unique"], &report["graphs"][0]["nonequivalent"]], [43, 36]);
}

/// The class and the cost of each set of redundant nodes.
fn redundancies(graph: Arc<Graph>) -> Vec<(String, f64)> {
    let analyses = irscope_analysis::GraphAnalyses::new(graph.clone(), &[]);
    let sets = irscope_analysis::structure::redundant(&graph, analyses.value_numbering(), &analyses.dynamics);
    sets.iter().map(|set| (graph.text(graph.nodes()[set.nodes[0]].class).into(), set.cost)).collect()
}

#[test]
fn a_wide_duplicate_behind_a_wire_comes_first() {
    assert_eq!(redundancies(circuit(&text_of("dup.fir"))), [("mul".into(), 128.0), ("eq".into(), 2.0)]);
    let is_seen_through = |statements: &str| {
        let ports = "wire v : {p : UInt<4>, flip q : UInt<8>[2]}[3]";
        !redundancies(module(&format!("{ports}\n{statements}\nnode x = not(v[2].q[1])\nnode y = not(w)"))).is_empty()
    };
    assert!(is_seen_through("node w = v[2].q[1]"));
    assert!(is_seen_through("wire w : UInt<8>\nnode n = v[2].q[1]\nw <= n"));
    for other in ["UInt<4>\nw <= v[2].q[1]", "UInt<8>\nwhen a : w <= v[2].q[1]", "UInt<8>\nw <= v[2].q[1]\nw <= b"] {
        assert!(!is_seen_through(&format!("wire w : {other}")), "{other}");
    }
}

/// The rules are those of the specification's table of primitive operations.
#[test]
fn operations_have_their_widths() {
    let cases = [
        ("add(a, b)", 9),
        ("mul(a, bits(b, 5, 2))", 12),
        ("mux(orr(a), pad(a, 11), b)", 11),
        ("tail(shl(a, 3), 1)", 10),
    ];
    for (expression, width) in cases {
        let graph = module(&format!("node n = {expression}"));
        assert_eq!(node(&graph, "M.n").scalar, irscope_ir::Scalar::Integer(width), "{expression}");
    }
}
