//! Equivalence, sharing and constants, against slow and obvious versions.

use std::collections::BTreeMap;

use irscope_analysis::dynamics::Dynamics;
use irscope_analysis::structure::{Equivalence, Pool, Uses, Visits, constants, equal_groups, redundant};
use irscope_ir::{Block, BlockId, EdgeKind, Flags, Graph, GraphBuilder, Literal, Node, NodeId, NodeResult, Op, Sym};

const PURE: Flags = Flags::empty();

/// Adds a node whose key is its place.
fn add(builder: &mut GraphBuilder, class: &str, node: Node, operands: &[usize]) -> NodeId {
    let (key, class) = (builder.number(builder.node_count() as i64), builder.intern(class));
    let id = builder.add_node(Node { key, class, ..node });
    for &operand in operands {
        let key = builder.number(operand as i64);
        builder.add_input_by_key(key, EdgeKind::Value, Sym::EMPTY);
    }
    id
}

fn flagged(flags: Flags) -> Node {
    Node { flags, ..Node::default() }
}

fn graph(nodes: impl IntoIterator<Item = (&'static str, Flags, Vec<usize>)>) -> Graph {
    let mut builder = GraphBuilder::default();
    nodes.into_iter().for_each(|(class, flags, operands)| _ = add(&mut builder, class, flagged(flags), &operands));
    builder.finish().unwrap()
}

/// A small random graph, unrolled a few times so that it has many equal cycles, with a few faults.
fn random_graph(rng: &mut fastrand::Rng, cyclic: bool) -> Graph {
    let (size, copies, seed) = (rng.usize(1..9), rng.usize(1..6), rng.u64(..));
    let mut builder = GraphBuilder::default();
    for name in ["a", "b"] {
        let name = builder.intern(name);
        builder.add_block(Block { name, ..Block::default() });
    }
    for index in 0..size * copies {
        let place = index / copies;
        let mut plan = fastrand::Rng::with_seed(if rng.u8(..25) == 0 { rng.u64(..) } else { seed ^ place as u64 });
        let flags =
            [PURE, PURE, Flags::COMMUTATIVE, Flags::COMMUTATIVE, Flags::UNCOUNTED, Flags::OPAQUE][plan.usize(..6)];
        let op = if plan.u8(..6) == 0 { Op::Phi } else { Op::Other };
        let node = Node { flags, op, block: Some(BlockId::new(rng.usize(..2))), ..Node::default() };
        let id = add(&mut builder, ["f", "g"][plan.usize(..2)], node, &[]);
        let ty = builder.number((plan.u8(..8) == 0).into());
        (0..3).for_each(|_| builder.add_result(id, NodeResult { ty, ..NodeResult::default() }));
        let reach = if cyclic { size } else { place };
        let input = |_| (plan.usize(..reach), if plan.u8(..6) == 0 { EdgeKind::State } else { EdgeKind::Value });
        let mut inputs: Vec<_> = (0..(place % 4).min(reach) + usize::from(cyclic)).map(input).collect();
        if flags == Flags::COMMUTATIVE {
            rng.shuffle(&mut inputs);
        }
        for (target, kind) in inputs {
            let key = builder.number((target * copies + rng.usize(..copies)) as i64);
            builder.add_input_by_key(key, kind, Sym::EMPTY);
            builder.use_result(if rng.u8(..12) == 0 { rng.u16(..3) } else { target as u16 % 3 });
        }
    }
    builder.finish().unwrap()
}

/// Starts from one class and splits until nothing moves.
fn naive_classes(graph: &Graph) -> Vec<usize> {
    let mut classes = vec![0; graph.nodes().len()];
    for _ in 0..=graph.nodes().len() {
        let mut seen = BTreeMap::new();
        let next = graph.nodes().iter_enumerated().map(|(id, node)| {
            let commutative = node.flags.contains(Flags::COMMUTATIVE);
            let inputs = graph.inputs(id).iter().map(|input| (input.kind, classes[input.node.index()], input.result));
            let (mut free, fixed): (Vec<_>, Vec<_>) =
                inputs.partition(|input| commutative && input.0 == EdgeKind::Value);
            free.sort();
            let alone = node.flags.contains(Flags::OPAQUE).then_some(id);
            let block = node.block.filter(|_| node.op == Op::Phi);
            *seen
                .entry((node.class, graph.results(id)[0].ty, commutative, alone, block, free, fixed))
                .or_insert(id.index())
        });
        classes = next.collect();
    }
    classes
}

#[test]
fn equivalence_is_the_naive_fixed_point() {
    let mut rng = fastrand::Rng::with_seed(1);
    let mut merged = 0;
    for round in 0..3000 {
        let graph = random_graph(&mut rng, round % 4 > 0);
        let (found, expected) = (Equivalence::new(&graph), naive_classes(&graph));
        let mut counted: Vec<usize> = graph.counted_nodes().map(|(id, _)| expected[id.index()]).collect();
        for id in graph.nodes().indices() {
            let class = expected[id.index()];
            let peers: Vec<NodeId> = graph.nodes().indices().filter(|peer| expected[peer.index()] == class).collect();
            assert_eq!(found.members(id), peers, "round {round}");
            assert_eq!(found.size(id) as usize, counted.iter().filter(|&&other| other == class).count().max(1));
            merged += peers.len() - 1;
        }
        counted.sort();
        counted.dedup();
        assert_eq!(found.count() as usize, counted.len());
    }
    assert!(merged > 10_000, "the graphs are too unlike to test much: {merged}");
}

#[test]
fn commutative_operands_are_counted() {
    let sum = |operands: [usize; 3]| ("add", Flags::COMMUTATIVE, operands.to_vec());
    let leaves = [("x", Flags::OPAQUE, vec![]), ("x", Flags::OPAQUE, vec![])];
    let graph = graph(leaves.into_iter().chain([[0, 0, 1], [1, 0, 0], [0, 1, 1]].map(sum)));
    assert_eq!(Equivalence::new(&graph).members(NodeId::new(2)), [2, 3].map(NodeId::new));
}

#[test]
fn a_ring_of_a_million_nodes_is_one_class_until_one_node_differs() {
    let size = 1_000_000;
    let ring =
        |first| graph((0..size).map(|index| (if index == 0 { first } else { "f" }, PURE, vec![(index + 1) % size])));
    assert_eq!(Equivalence::new(&ring("f")).count(), 1);
    let broken = ring("g");
    assert_eq!(Equivalence::new(&broken).count() as usize, size);
    assert_eq!(Visits::new(&broken, &Uses::new(&broken)).of(NodeId::new(5)), 1.0);
}

#[test]
fn visits_are_those_of_a_real_tree_walk() {
    fn walk(graph: &Graph, user: NodeId, counts: &mut [f64]) {
        for operand in graph.operands(user) {
            counts[operand.index()] += 1.0;
            if !stops(&graph.nodes()[operand]) {
                walk(graph, operand, counts);
            }
        }
    }
    fn stops(node: &Node) -> bool {
        node.op == Op::Phi || node.flags.contains(Flags::OPAQUE)
    }
    let mut rng = fastrand::Rng::with_seed(2);
    for _ in 0..500 {
        let graph = random_graph(&mut rng, false);
        let (uses, mut counts) = (Uses::new(&graph), vec![0.0; graph.nodes().len()]);
        let is_used = |id| graph.nodes().indices().any(|user| graph.operands(user).any(|operand| operand == id));
        for (root, _) in graph.nodes().iter_enumerated().filter(|&(id, node)| stops(node) || !is_used(id)) {
            walk(&graph, root, &mut counts);
        }
        let visits = Visits::new(&graph, &uses);
        for id in graph.nodes().indices() {
            assert_eq!(visits.of(id), counts[id.index()].max(1.0));
            let slots = |user| graph.inputs(user).iter().filter(move |input| input.node == id).map(move |_| user);
            assert_eq!(uses.of(id), graph.nodes().indices().flat_map(slots).collect::<Vec<_>>());
        }
    }
}

#[test]
fn paths_follow_operands_and_end_on_cycles() {
    let mut rng = fastrand::Rng::with_seed(3);
    for _ in 0..500 {
        let graph = random_graph(&mut rng, true);
        let uses = Uses::new(&graph);
        let visits = Visits::new(&graph, &uses);
        for id in graph.nodes().indices() {
            let path = visits.path(&graph, &uses, id);
            assert_eq!(path.last(), Some(&id));
            assert!(path.windows(2).all(|step| graph.operands(step[0]).any(|operand| operand == step[1])));
        }
    }
}

#[test]
fn a_ladder_doubles_its_visits_until_they_saturate() {
    for (height, expected) in [(30, 2f64.powi(30)), (2000, 2f64.powi(500))] {
        let graph =
            graph((0..=height).map(|index| ("add", PURE, if index == 0 { vec![] } else { vec![index - 1; 2] })));
        let uses = Uses::new(&graph);
        let visits = Visits::new(&graph, &uses);
        let worst = visits.worst().unwrap();
        assert_eq!((worst.index(), visits.of(worst)), (0, expected));
        assert_eq!(visits.path(&graph, &uses, worst), (0..=height).rev().map(NodeId::new).collect::<Vec<_>>());
    }
}

#[test]
fn constants_are_told_apart_by_bits_and_merged_across_graphs() {
    let minus_one = Literal::Integer { width: 16, value: -1 };
    let floats = [0, 0x8000_0000, 0x7fc0_0000, 0x7fc0_0001].map(Literal::F32);
    let mut builder = GraphBuilder::default();
    for literal in floats.into_iter().chain([minus_one; 2]) {
        let node = builder.constant(literal);
        add(&mut builder, "const", node, &[]);
    }
    add(&mut builder, "cold", flagged(PURE), &[0, 1, 2, 3, 4]);
    let hot = add(&mut builder, "hot", flagged(PURE), &[4, 5]);
    let rows = constants(&builder.finish().unwrap(), |node| if node == hot { 10.0 } else { 1.0 });

    let first = &rows[0];
    assert_eq!((first.key(), first.hex.as_deref()), (("i16", "-1"), Some("0xffff")));
    assert_eq!((first.uses, first.weighted, first.nodes.len()), (3, 21.0, 2));
    assert_eq!(rows.iter().map(|row| row.pooled).collect::<Vec<_>>(), [false, false, true, true, true]);

    let mut pool = Pool::default();
    pool.add(&rows);
    pool.add(&rows[..3]);
    assert_eq!(pool.constants().iter().map(|row| row.uses).collect::<Vec<_>>(), [6, 2, 2, 1, 1]);
    let tallies: Vec<_> = pool.tallies().into_iter().map(|row| (row.ty, row.distinct, row.pooled, row.uses)).collect();
    assert_eq!(tallies, [("f32".into(), 4, 3, 6), ("i16".into(), 1, 0, 6)]);
}

#[test]
fn a_copy_is_redundant_only_below_an_equal_node() {
    let mut builder = GraphBuilder::default();
    let flow = [("entry", &["left", "right"][..]), ("left", &["left", "exit"]), ("right", &["exit"]), ("exit", &[])];
    let [entry, left, right, exit] = flow.map(|(name, successors)| {
        let name = builder.intern(name);
        let block = Some(builder.add_block(Block { name, ..Block::default() }));
        for to in successors {
            let to = builder.intern(to);
            builder.add_successor(to, Some(if to == name { 9.0 } else { 1.0 }), Sym::EMPTY);
        }
        Node { block, ..Node::default() }
    });
    add(&mut builder, "x", Node { flags: Flags::OPAQUE, ..entry }, &[]);
    for (place, inner) in [(left, 1), (entry, 3)] {
        add(&mut builder, "neg", place, &[0]);
        add(&mut builder, "mul", place, &[inner, inner]);
    }
    for place in [left, right, exit] {
        add(&mut builder, "not", place, &[0]);
        add(&mut builder, "state", Node { flags: Flags::STATE, ..entry }, &[0]);
    }
    for module in ["A", "B", "B"] {
        let group = builder.intern(module);
        add(&mut builder, "abs", Node { group, ..Node::default() }, &[0]);
    }
    let graph = builder.finish().unwrap();
    let found = redundant(&graph, &Equivalence::new(&graph), &Dynamics::new(&graph, &[]));
    let rows = found.iter().map(|set| (set.nodes.iter().map(|id| id.index()).collect(), set.size, set.cost.round()));
    assert_eq!(rows.collect::<Vec<_>>(), [(vec![4, 2], 2, 10.0), (vec![3, 1], 1, 5.0), (vec![12, 13], 1, 1.0)]);
}

#[test]
fn modules_are_equal_if_their_bodies_and_their_instances_are() {
    let mut builder = GraphBuilder::default();
    let uses = [("Top1", "Leaf1"), ("Top2", "Leaf2"), ("Top3", "Other")].map(|(top, leaf)| (top, leaf, [0, 1]));
    let leaves = [("Leaf1", "", [0, 1]), ("Leaf2", "", [0, 1]), ("Other", "", [1, 0])];
    for (module, instance, operands) in uses.into_iter().chain(leaves) {
        let (group, value, first) = (builder.intern(module), builder.intern(instance), builder.node_count());
        add(&mut builder, "port", Node { group, name: group, ..flagged(Flags::OPAQUE) }, &[]);
        add(&mut builder, "inst", Node { group, value, ..flagged(Flags::OPAQUE) }, &[]);
        add(&mut builder, "sub", Node { group, ..Node::default() }, &operands.map(|place| first + place));
    }
    let graph = builder.finish().unwrap();
    let names = |set: Vec<Sym>| set.into_iter().map(|name| graph.text(name)).collect::<Vec<_>>().join(" ");
    assert_eq!(equal_groups(&graph).into_iter().map(names).collect::<Vec<_>>(), ["Top1 Top2", "Leaf1 Leaf2"]);
}
