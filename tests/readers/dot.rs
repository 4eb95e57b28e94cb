//! DOT, read and written.

use irscope_analysis::structure::Equivalence;
use irscope_ir::{Graph, Shape};
use irscope_view::dot;

use crate::harness::*;

fn edge_list(graph: &Graph) -> String {
    let names = graph.nodes().indices().map(|id| graph.node_name(id));
    let edges = names.flat_map(|head| input_names(graph, &head).into_iter().map(move |tail| format!("{tail}{head}")));
    let mut edges: Vec<_> = edges.collect();
    edges.sort();
    edges.join(" ")
}

fn title(graph: &Graph, name: &str) -> String {
    graph.text(graph.notes(id(graph, name)).title).into_owned()
}

#[test]
fn counts_are_those_of_graphviz() {
    let counts = [("syntax", 16), ("tally.cfg", 14), ("weights.spirv-cfg", 15), ("scev-sum", 10), ("scev-commuted", 3)];
    for (name, count) in counts {
        let text = fixture_text(&format!("dot/{name}.dot"));
        assert_eq!(only_graph(&text).counted_nodes().count(), count, "{name}");
        check_variants(&text);
    }
}

#[test]
fn edges_join_lists_and_subgraphs() {
    let cases = [
        ("digraph { a -> {b c b} -> d }", "ab ac bd cd"),
        ("digraph { a, b -> c:p:n, d }", "ac ad bc bd"),
        ("digraph { {a -> {b}} -> subgraph {c} }", "ab ac bc"),
        ("digraph { subgraph s {a} x -> subgraph s {b} }", "xa xb"),
        ("digraph {\u{a0}a\u{a0}-> b }", "ab"),
        ("digraph { a -> b a -> b }", "ab ab"),
        ("strict\ndigraph\ng\n{ a -> b; a -> b [label=x]; b -> a }", "ab ba"),
        ("/* digraph { x -> y } */ digraph{a->/*\n*/b//c\n}", "ab"),
    ];
    for (text, expected) in cases {
        assert_eq!(edge_list(&only_graph(text)), expected, "{text}");
    }
}

#[test]
fn labels_are_titles_and_clusters_are_groups() {
    let graph = only_graph(fixture_text("dot/syntax.dot"));
    assert_eq!([title(&graph, "h"), title(&graph, "größe")], ["bold & \"html\"", "größe"]);
    assert_eq!(["f", "a"].map(|name| graph.text(graph.nodes()[id(&graph, name)].group)), ["inner", ""]);
    let graph = only_graph(r#"digraph { a; { node [label="<\N>"] a b } c; d [shape=record label="{<p> x\|y|z}"] }"#);
    assert_eq!(["a", "b", "c", "d"].map(|name| title(&graph, name)), ["a", "<b>", "c", "x|y · z"]);
}

#[test]
fn a_faulty_graph_costs_no_other() {
    let (dump, said) = complaints("digraph { a }\ndigraph { a -> ; }\ndigraph is a word\ndigraph { b } digraph { c }");
    assert_eq!(
        (dump.graphs().count(), &*said),
        (3, "the graph at line 2 was left out: line 2: expected a name, found `;`")
    );
    let text = fixture_text("dot/tally.cfg.dot");
    check_cuts(text.repeat(2), text.len() + 10..2 * text.len() - 3);
}

#[test]
fn deep_nesting_is_read_and_an_explosion_of_edges_is_refused() {
    let deep = format!("digraph {{ {} a {} }}", "{".repeat(200_000), "}".repeat(200_000));
    assert_eq!(only_graph(&deep).nodes().len(), 1);
    let many: String = (0..4000).map(|id| format!("{id} ")).collect();
    assert!(complaints(format!("digraph {{ {{{many}}} -> {{{many}}} }}\n")).1.contains("more than 10000000 edges"));
    let label = "x".repeat(300_000);
    assert!(complaints(format!("digraph {{ node [label={label}] {many} }}\n")).1.contains("more than 512 MiB"));
}

#[test]
fn source_code_and_prose_are_not_claimed() {
    for text in ["int main() {\n  puts(\"digraph { a }\");\n}\n", "digraph means a graph with arrows.\n"] {
        let (dump, error) = attempt(text, Default::default());
        assert!(dump.files.is_empty() && error.is_some(), "{text}");
    }
}

#[test]
fn an_expression_keeps_a_repeated_child_but_not_a_repeated_statement() {
    let graph = only_graph(fixture_text("dot/scev-shared-wrapped.dot"));
    assert_eq!(graph.shape(), Shape::Evolution);
    assert_eq!(input_names(&graph, "94752149188944"), ["94752149087472"; 2]);
    let (recurrence, _) = of_class(&graph, "RecurrentAddExpr").next().unwrap();
    assert_eq!(graph.operands(recurrence).map(|child| graph.integer(child)).collect::<Vec<_>>(), [Some(3), Some(2)]);
    let graph = only_graph(fixture_text("dot/scev-commuted.dot").replacen("\n", "\nwarning: 1 -> 2\n", 1));
    assert_eq!(
        (graph.input_count(), of_class(&graph, "ValueUnknown").count(), Equivalence::new(&graph).count()),
        (2, 2, 3)
    );
    assert_eq!(open(fixture_text("dot/scev-sum.dot") + "digraph {\n1 -> 2\n}").graphs().count(), 2);
    assert!(complaints("1 [label=\"Multiply \"]\n1 -> 2 \n2 [label=\"Value Unknown \"]\n").1.contains("cut short"));
}

#[test]
fn the_cfg_of_opt_has_its_loops_and_probabilities() {
    let dump = open(fixture_text("dot/tally.cfg.dot"));
    let graph = dump.graphs().next().unwrap();
    assert_eq!((&*dump.phases[0].0.name, graph.shape()), ("tally", Shape::Flow));
    assert_eq!(loops(graph), [("for.cond".to_owned(), 1, None), ("for.cond1".to_owned(), 2, None)]);
    // Three cases lead to this block, and each of their edges bears the 59.62% of all three.
    let share = block_frequency(graph, "sw.bb") / block_frequency(graph, "for.body3");
    assert!((share - 0.5962).abs() < 1e-9, "{share}");
}

#[test]
fn each_function_of_spirv_cfg_runs_once_and_only_solid_edges_are_flow() {
    let graph = only_graph(fixture_text("dot/weights.spirv-cfg.dot"));
    assert_eq!((graph.blocks().len(), graph.all_successors().len(), loops(&graph).len()), (11, 12, 3));
    assert!(["10", "50", "61", "66"].iter().all(|block| (block_frequency(&graph, block) - 1.0).abs() < 1e-9));
}

#[test]
fn what_is_written_keeps_its_text() {
    let long = "\\\"é".repeat(5000);
    for label in ["\"]; x -> y [label=\"", "ends with \\", "\\N \\l &lt; <b>", &long] {
        let mut digraph = dot::Digraph::new();
        digraph.node("node", label, &[]);
        let graph = only_graph(digraph.finish());
        assert_eq!((graph.nodes().len(), &*title(&graph, "node")), (1, label));
    }
}

#[test]
fn percentages_that_do_not_sum_to_a_hundred_are_named() {
    let cfg = |percent: &str| {
        let edges = format!("a -> b [label=\"{percent}%\"]; a -> c [label=\"66.66%\"]");
        let (dump, said) = complaints(format!("digraph \"CFG for 'f' function\" {{ {edges} }}\n"));
        (dump.graphs().count(), said)
    };
    assert_eq!(cfg("33.33"), (1, String::new()));
    let warning = "the graph at line 1: the probabilities of block a sum to 116.66%, and were scaled";
    assert_eq!(cfg("50.00"), (1, warning.to_owned()));
}

#[test]
fn clusters_and_invisible_edges_are_as_graphviz_has_them() {
    let groups = |graph: &Graph, names: [&str; 3]| names.map(|name| graph.text(node(graph, name).group).into_owned());
    let graph = only_graph(fixture("dot/clusters.dot"));
    assert_eq!(groups(&graph, ["f_entry", "f_head", "g_body"]), ["f ()", "f () / loop 1", "g () / loop 1"]);
    assert_eq!((input_names(&graph, "f_exit"), loops(&graph).len()), (vec!["f_head".into()], 2));
    assert_eq!(groups(&only_graph(fixture("dot/nested-clusters.dot")), ["x", "y", "z"]), ["inner", "outer", "third"]);
    let twins = only_graph("digraph { subgraph cluster_a { label=t; x } subgraph cluster_b { label=t; x y } z }");
    assert_eq!(groups(&twins, ["x", "y", "z"]), ["t (1)", "t (2)", ""]);
}

#[test]
fn blocks_of_any_compiler_keep_their_text() {
    let graph = only_graph(fixture("dot/block-text.dot"));
    assert!(graph.nodes_are_blocks());
    assert_eq!(graph.line(id(&graph, "a")), "<bb 2>:\ntotal = seed + 1;\ngoto <bb 3>;");
    assert_eq!(edges(&graph, "a"), [("b".into(), "true".into(), Some(1.0))]);
}

#[test]
fn what_opt_prints_is_a_guess_unless_the_branch_has_a_profile() {
    let text = fixture_text("dot/no-profile.dot");
    for (text, is_guess) in [(text.replace("label %done", "label %done, !prof !0"), false), (text, true)] {
        let graph = only_graph(text);
        assert_eq!(graph.successors(block(&graph, "loop"))[0].guessed, is_guess);
    }
    let graph = only_graph(
        r#"digraph "CFG for 'f' function" { a [label="{a:\l| call void @g(ptr @h)\l store ptr @i, ptr %p}"] }"#,
    );
    assert_eq!(Vec::from_iter(graph.symbols().iter().map(|symbol| graph.text(symbol.name))), ["g"]);
}
