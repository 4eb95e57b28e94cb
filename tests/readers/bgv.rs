//! The BGV reader, against Seafoam's counts, Graal's own frequencies, and dumps encoded here.

mod encoder;

use std::sync::Arc;

use encoder::{Encoder, Node, Value, text};
use irscope_analysis::structure::{Equivalence, constants};
use irscope_ir::{EdgeKind, Flags, Graph, Op, Stage};
use irscope_read::Detail;

use crate::harness::*;

fn path(name: &str) -> String {
    format!("bgv/{name}.bgv.gz")
}

fn encoded(nodes: &[Node]) -> Vec<u8> {
    let mut encoder = Encoder::new(8);
    encoder
        .begin_group("7:Demo.run()", "g")
        .graph("After phase %s", "jdk.graal.compiler.Parse", "g", nodes)
        .end_group();
    encoder.bytes
}

fn graph_of(nodes: &[Node]) -> Arc<Graph> {
    open(encoded(nodes)).graphs().next().unwrap().clone()
}

fn start(next: i32) -> Node {
    Node::new(0, "StartNode").to("next", &[next])
}

fn begin(id: i32, next: i32) -> Node {
    Node::new(id, "BeginNode").to("next", &[next])
}

/// The label, probability and guess of each way out of the first block.
fn ways(graph: &Graph) -> Vec<(String, f64, bool)> {
    let ways = graph.successors(0usize.into()).iter();
    ways.map(|way| (graph.text(way.label).into_owned(), way.probability.unwrap(), way.guessed)).collect()
}

#[test]
fn a_loop_keeps_the_frequency_that_graal_recorded() {
    let dump = open(fixture(&path("Loops-sieve")));
    let answers: serde_json::Value = serde_json::from_slice(&fixture("bgv/Loops-sieve.bgv.expected.json")).unwrap();
    let mut compared = 0;
    for answers in answers["graphs"].as_array().unwrap() {
        let graph = graphs(&dump)[answers["index"].as_u64().unwrap() as usize];
        for expected in answers["loops"].as_array().into_iter().flatten() {
            let Some(frequency) = expected["frequency"].as_f64() else { continue };
            let header = graph.blocks()[block(graph, expected["header"].as_str().unwrap())];
            assert!((header.recorded_loop_frequency.unwrap() / frequency - 1.0).abs() < 1e-6, "{expected}");
            compared += 1;
        }
    }
    assert!(compared > 20, "{compared}");
}

#[test]
fn a_parsed_loop_reads_as_its_source_does() {
    let collected = open(fixture(&path("Loops-sieve")));
    let (unit, phase) = &collected.phases[13];
    assert_eq!(
        (&*unit.name, &*phase.heading.pass, &phase.heading.path[..]),
        ("Loops.sieve(int)", "LoopPeelingPhase", &["HighTier".into()][..])
    );
    let graph = graphs(&collected)[3];
    let title = |key| graph.text(graph.notes(id(graph, key)).title).into_owned();
    assert_eq!(["48", "12", "19", "10"].map(title), ["#10 + 1", "#10 < #1", "Load #3[#10]", "Phi(2, #48)"]);
    let sources = |key, kind| -> Vec<String> {
        let inputs = graph.inputs(id(graph, key)).iter().filter(|input| input.kind == kind);
        inputs.map(|input| graph.node_name(input.node).into_owned()).collect()
    };
    assert_eq!(sources("8", EdgeKind::Control), ["7", "49"]);
    assert!(sources("49", EdgeKind::Association).is_empty());
    assert_eq!(sources("11", EdgeKind::State), ["1", "3", "9", "10"]);
    let place = graph.positions()[graph.notes(id(graph, "11")).position.unwrap()];
    assert_eq!((&*graph.text(place.file), place.line), ("Loops.java", 8));
    assert!(Arc::ptr_eq(collected.phases[2].1.graph.as_ref().unwrap(), collected.phases[3].1.graph.as_ref().unwrap()));
}

#[test]
fn only_a_schedule_that_fits_places_floating_nodes() {
    let collected = open(fixture(&path("Loops-sieve-level1")));
    let placed = |graph: &Graph| graph.nodes().iter().filter(|node| node.op == Op::Add).all(|add| add.block.is_some());
    assert_eq!(graphs(&collected).into_iter().map(placed).collect::<Vec<_>>(), [false, false, false, false, true]);
}

#[test]
fn stages_are_where_graal_counts_nodes() {
    let stages = |name| -> Vec<(Stage, usize)> {
        open(fixture(&path(name))).stages.iter().map(|&(_, stage, nth)| (stage, nth)).collect()
    };
    assert_eq!(stages("Loops-sieve"), [(Stage::Init, 5), (Stage::Early, 8), (Stage::Late, 19)]);
    assert_eq!(stages("Loops-sieve-level1"), [(Stage::Early, 1), (Stage::Late, 1)]);
    let mut encoder = Encoder::new(8);
    encoder.begin_group("f()", "g");
    for phase in ["Parse", "Tidy", "InliningPhase", "Unroll", "HighTierLoweringPhase", "LowTierLoweringPhase"] {
        encoder.graph("After phase %s", phase, "g", &[start(-1)]);
    }
    let marked: Vec<usize> = open(&encoder.end_group().bytes).stages.iter().map(|stage| stage.2).collect();
    assert_eq!(marked, [1, 2, 3]);
}

#[test]
fn inlined_methods_have_their_own_timelines_and_their_growth_is_the_inliners() {
    let collected = open(fixture(&path("Growth-mix2-level3")));
    let main: Vec<_> = collected.phases.iter().filter(|(unit, _)| unit.name == "Growth.mix2(int)").collect();
    assert!(main.iter().all(|(unit, _)| unit.series == 0) && main.len() < collected.phases.len());
    assert_eq!(
        (&*main[11].1.heading.name, &*main[11].1.heading.pass),
        ("After subphase CanonicalizerPhase$Instance", "InliningPhase")
    );
    assert_eq!(collected.phases[11].0.title.as_deref(), Some("Growth.mix1(int) within Growth.mix2(int)"));
}

#[test]
fn trees_and_second_compilations_are_units_of_their_own() {
    let (code, tree) = ([start(-1)], [Node::new(0, "AddNode").to("left", &[1]), Node::new(1, "IfNode")]);
    let mut encoder = Encoder::new(7);
    encoder.begin_group("1%:f()", "g").graph("%s", "one", "g", &code).graph("%s", "calls", "call-tree[f]", &tree);
    encoder.begin_group("AST", "").graph("%s", "ast", "", &tree).end_group().graph("%s", "two", "g", &code).end_group();
    let once = encoder.bytes;
    let collected = open([&once[..], &once].concat());
    let units: Vec<_> = collected.phases.iter().map(|(unit, _)| (&*unit.name, unit.series)).collect();
    assert_eq!(units[..5], [("f()", 0), ("f(): call-tree", 0), ("f(): AST", 0), ("f()", 0), ("f()", 1)]);
    assert!(graphs(&collected)[2].nodes().iter().all(|node| (node.op, node.flags) == (Op::Other, Flags::OPAQUE)));
}

#[test]
fn version_8_counts_properties_past_a_short() {
    let crowded =
        (0..70_000).fold(Node::new(1, "Outer$NovelNode"), |node, n| node.with(&format!("p{n}"), Value::Int(n)));
    let collected = open(encoded(&[start(-1), crowded, Node::new(2, "ReturnNode")]));
    let (unit, phase) = &collected.phases[0];
    assert_eq!((&*unit.name, &*phase.heading.name), ("Demo.run()", "After phase Parse"));
    let graph = graphs(&collected)[0];
    let (novel, properties) = (graph.nodes()[id(graph, "1")], graph.properties(id(graph, "1")));
    assert_eq!((&*graph.text(novel.class), novel.flags, graph.nodes().len()), ("NovelNode", Flags::OPAQUE, 3));
    assert_eq!((properties.len(), &*graph.text(properties[69_999].0)), (70_000, "p69999"));
}

#[test]
fn splits_carry_their_probabilities() {
    let split = |split: Node| ways(&graph_of(&[start(1), split, begin(2, -1), begin(3, -1)]));
    let way = |label: &str, probability, guessed| (label.to_owned(), probability, guessed);
    let branch = Node::new(1, "IfNode").to("falseSuccessor", &[2]).to("trueSuccessor", &[3]);
    for source in ["UNKNOWN", "INFERRED", "INJECTED", "ADOPTED", "PROFILED"] {
        let branch =
            branch.clone().with("profileData", text(&format!("{source} designatedSuccessorProbability: 0.25")));
        let is_guess = source != "PROFILED";
        assert_eq!(split(branch), [way("true", 0.25, is_guess), way("false", 0.75, is_guess)]);
    }
    let switch = Node::new(1, "IntegerSwitchNode")
        .to("successors", &[2, 3])
        .with("keys", Value::Ints(vec![4, 5]))
        .with("keySuccessors", Value::Ints(vec![1, 0, 1]))
        .with("profileData", text("PROFILED keyProbabilities: [0.5, 0.125, 3.75E-1]"));
    assert_eq!(split(switch), [way("5", 0.125, false), way("4, default", 0.875, false)]);
    let call = Node::new(1, "InvokeWithExceptionNode").to("next", &[2]).to("exceptionEdge", &[3]);
    assert_eq!(split(call.with("exceptionProbability", Value::Double(0.5)))[1], way("unwind", 0.5, false));
    let exact = Node::new(1, "IntegerAddExactSplitNode").to("next", &[2]).to("overflowSuccessor", &[3]);
    assert_eq!(split(exact), [way("", 1.0, false), way("overflow", 0.0, false)]);
}

#[test]
fn a_phis_values_follow_the_ends_and_then_the_loop_ends_by_index() {
    let back = |id, index| {
        Node::new(id, "LoopEndNode").input("loopBegin", "Association", &[2]).with("endIndex", Value::Int(index))
    };
    let mut nodes = vec![
        start(1),
        Node::new(1, "EndNode"),
        Node::new(2, "LoopBeginNode").input("ends", "Association", &[1]).to("next", &[3]),
        Node::new(3, "IfNode").to("trueSuccessor", &[4]).to("falseSuccessor", &[5]),
        begin(4, 6),
        begin(5, 7),
        back(6, 3),
        back(7, 1),
        Node::new(8, "ValuePhiNode").input("merge", "Association", &[2]).input("values", "Value", &[10, 11, 12]),
    ];
    nodes.extend((10..13).map(|id| Node::new(id, "ParameterNode")));
    let graph = graph_of(&nodes);
    let arrivals = graph.inputs(id(&graph, "8")).iter().filter_map(|input| Some((input.from?, input.node)));
    let arrivals: Vec<String> =
        arrivals.map(|(from, value)| (graph.block_name(from) + ":" + graph.node_name(value)).into()).collect();
    assert_eq!(arrivals, ["0:10", "4:12", "5:11"]);
}

#[test]
fn equality_heeds_telling_properties_and_no_others() {
    let binary = |id, class, x, y| Node::new(id, class).input("x", "Value", &[x]).input("y", "Value", &[y]);
    let object =
        |id| Node::new(id, "ConstantNode").with("stamp", text("a! String")).with("value", text("Object[String]"));
    let graph = graph_of(&[
        start(-1),
        Node::new(1, "ParameterNode"),
        Node::new(2, "ParameterNode"),
        binary(3, "AddNode", 1, 2).with("stamp", text("i32")).with("getOp", text("Add@1")),
        binary(4, "AddNode", 2, 1).with("getOp", text("Add@2")).with("stamp", text("i32 [0 - 9]")),
        binary(5, "SubNode", 1, 2),
        binary(6, "SubNode", 2, 1),
        binary(7, "FloatLessThanNode", 1, 2).with("novel", Value::Int(0)),
        binary(8, "FloatLessThanNode", 1, 2).with("novel", Value::Int(1)),
        binary(9, "NovelNode", 1, 2),
        binary(10, "NovelNode", 1, 2),
        object(11),
        object(12),
    ]);
    let equivalence = Equivalence::new(&graph);
    assert_eq!(equivalence.members(id(&graph, "3")), [id(&graph, "3"), id(&graph, "4")]);
    assert_eq!(equivalence.count(), 12);
    assert_eq!(constants(&graph, |_| 1.0).len(), 2);
}

#[test]
fn an_inlining_stack_may_be_of_any_depth() {
    let graph = graph_of(&[start(-1).with("nodeSourcePosition", Value::Stack(100_000))]);
    let innermost = graph.positions()[graph.notes(id(&graph, "0")).position.unwrap()];
    assert_eq!((&*graph.text(innermost.method), &*graph.text(innermost.file)), ("Deep.call(String[])", "inner.rb"));
    let stack = std::iter::successors(Some(innermost), |frame| Some(graph.positions()[frame.caller?]));
    assert!(stack.map(|frame| frame.line).eq((1..=100_000).rev()));
}

#[test]
fn an_unsound_graph_is_named_and_costs_no_other() {
    let bad_odds = Node::new(1, "IfNode")
        .to("trueSuccessor", &[2])
        .to("falseSuccessor", &[3])
        .with("trueSuccessorProbability", Value::Double(f64::NAN));
    let mut encoder = Encoder::new(6);
    encoder.graph("%s", "dangling", "g", &[start(9)]).graph("%s", "twice", "g", &[start(-1), start(-1)]);
    encoder.graph("%s", "odds", "g", &[start(1), bad_odds, begin(2, -1), begin(3, -1)]).graph("%s", "empty", "g", &[]);
    let (collected, error) = attempt(&encoder.bytes, Detail::Full);
    assert_eq!((error, collected.phases.len(), collected.warnings.len()), (None, 1, 3));
    assert_eq!(
        collected.warnings[0],
        "the graph \"dangling\" at byte 6 is left out: node 0 refers to node 9, which is not in the graph"
    );
}

#[test]
fn other_versions_are_refused_by_number() {
    let (_, error) = attempt(Encoder::new(9).bytes, Detail::Full);
    assert!(error.unwrap().contains("this is 9.0"));
}

#[test]
fn a_cut_dump_gives_its_whole_graphs_and_the_place() {
    let bytes = fixture(&path("Loops-sieve-level1"));
    let (whole, mut random) = (open(&bytes), fastrand::Rng::with_seed(2));
    for length in (0..60).map(|_| random.usize(7..bytes.len())).chain([bytes.len() - 1]) {
        let (cut, error) = attempt(&bytes[..length], Detail::Full);
        let error = error.unwrap();
        assert!(error.contains("cut short") && error.ends_with(&format!("at byte {length}")), "{error}");
        assert!(graphs(&whole).starts_with(&graphs(&cut)));
        assert!(length < bytes.len() - 1 || cut.phases.len() == whole.phases.len());
    }
}

#[test]
fn a_call_refers_to_its_method_and_a_virtual_one_is_not_known_to_run_it() {
    for (kind, is_call) in [("Static", true), ("Virtual", false)] {
        let call = Node::new(1, "InvokeNode").input("callTarget", "Extension", &[2]);
        let target = Node::new(2, "MethodCallTargetNode").with("targetMethod", text("Fib.fib(int)"));
        let graph = graph_of(&[start(1), call, target.with("invokeKind", text(kind))]);
        let [reference] = graph.references(id(&graph, "1")) else { panic!("one method is named") };
        assert_eq!(
            (&*graph.text(graph.symbols()[reference.symbol].name), reference.is_call),
            ("Fib.fib(int)", is_call)
        );
    }
}
