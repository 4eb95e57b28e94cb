//! Diffs of random programs that were edited in known ways.

use fastrand::Rng;
use irscope_analysis::structure::{Change, Diff, unique_from};
use irscope_ir::{Block, EdgeKind, Flags, Graph, GraphBuilder, Identity, Literal, Node, NodeId, Shape, Sym};

#[derive(Clone)]
struct Line {
    /// Which instruction this is, whatever key it is given.
    tag: usize,
    class: &'static str,
    operands: Vec<usize>,
    literal: Option<i128>,
}

#[derive(Clone)]
struct Program {
    blocks: Vec<(Vec<Line>, Vec<usize>)>,
}

impl Program {
    fn random(rng: &mut Rng, count: usize) -> Self {
        let mut tags = 0;
        let mut line = |rng: &mut Rng, class| {
            let operands = (0..rng.usize(..3).min(tags)).map(|_| tags - 1 - rng.usize(..tags.min(6))).collect();
            tags += 1;
            Line { tag: tags - 1, class, operands, literal: rng.bool().then(|| rng.i128(0..3)) }
        };
        let block = |index: usize| {
            let classes: Vec<_> =
                (0..rng.usize(..8)).map(|_| ["add", "mul", "load", "store"][rng.usize(..4)]).collect();
            let lines = classes.into_iter().chain(["br"]).map(|class| line(rng, class)).collect();
            (lines, vec![(index + 1) % count, rng.usize(..count)])
        };
        Program { blocks: (0..count).map(block).collect() }
    }

    /// `key` gets a line's place and its tag.
    fn build(&self, shape: Shape, identity: Identity, key: impl Fn(usize, usize) -> String) -> Graph {
        let mut builder = GraphBuilder::new(shape, identity);
        let lines = self.blocks.iter().flat_map(|block| &block.0).enumerate();
        let keys: std::collections::HashMap<usize, Sym> =
            lines.map(|(place, line)| (line.tag, builder.intern(&key(place, line.tag)))).collect();
        let literals = [0, 1, 2, 3].map(|value| {
            let node = builder.constant(Literal::Integer { width: 32, value });
            builder.add_node(Node { flags: node.flags | Flags::UNCOUNTED, ..node })
        });
        let name = |index: usize| keys[&self.blocks[index].0[0].tag];
        for (index, (lines, successors)) in self.blocks.iter().enumerate() {
            let block = Some(builder.add_block(Block { name: name(index), ..Block::default() }));
            successors.iter().for_each(|&to| _ = builder.add_successor(name(to), None, Sym::EMPTY));
            for line in lines {
                let class = builder.intern(line.class);
                let flags = if line.class == "add" { Flags::COMMUTATIVE } else { Flags::empty() };
                builder.add_node(Node { key: keys[&line.tag], class, block, flags, ..Node::default() });
                line.operands.iter().for_each(|tag| builder.add_input_by_key(keys[tag], EdgeKind::Value, Sym::EMPTY));
                if let Some(value) = line.literal {
                    builder.add_input(literals[value as usize], EdgeKind::Value, Sym::EMPTY);
                }
            }
        }
        builder.finish().unwrap()
    }

    /// Values and blocks are numbered in order, so any insertion renumbers all that follows.
    fn listing(&self) -> Graph {
        self.build(Shape::Listing, Identity::Matched, |place, _| place.to_string())
    }

    fn keyed(&self) -> Graph {
        self.build(Shape::Sea, Identity::Kept, |_, tag| tag.to_string())
    }
}

/// Added, removed and changed nodes.
fn totals(diff: &Diff) -> [u32; 3] {
    diff.by_class().iter().fold([0; 3], |[a, r, c], row| [a + row.added, r + row.removed, c + row.changed])
}

fn programs(count: u64) -> impl Iterator<Item = (Rng, Program)> {
    (0..count).map(Rng::with_seed).map(|mut rng| {
        let size = rng.usize(3..30);
        let program = Program::random(&mut rng, size);
        (rng, program)
    })
}

#[test]
fn a_renumbered_function_with_its_blocks_in_another_order_has_no_differences() {
    for (mut rng, program) in programs(300) {
        let mut order: Vec<usize> = (0..program.blocks.len()).collect();
        rng.shuffle(&mut order[1..]);
        let place = |block: &usize| order.iter().position(|old| old == block).unwrap();
        let moved = order.iter().map(|&old| &program.blocks[old]);
        let blocks = moved.map(|(lines, successors)| (lines.clone(), successors.iter().map(place).collect())).collect();
        let (before, after) = (program.listing(), Program { blocks }.listing());
        let diff = Diff::new(&before, &after);
        assert!(diff.matched() && diff.is_empty(), "{:?}", diff.by_class());
        assert_eq!(unique_from(&before, &after), 0);
    }
}

#[test]
fn an_inserted_instruction_changes_only_its_user() {
    let mut inexact = 0;
    for (mut rng, program) in programs(500) {
        let mut edited = program.clone();
        let lines = &mut edited.blocks[rng.usize(..program.blocks.len())].0;
        let place = rng.usize(..lines.len());
        let operands = lines[place].operands.first_mut().map(|first| std::mem::replace(first, 9999));
        let class = ["add", "neg"][rng.usize(..2)];
        lines.insert(place, Line { tag: 9999, class, operands: operands.into_iter().collect(), literal: Some(3) });
        let (before, after) = (program.listing(), edited.listing());
        let users = u32::from(operands.is_some());
        let [added, removed, changed] = totals(&Diff::new(&before, &after));
        assert_eq!((added, removed, unique_from(&before, &after)), (1, 0, 1));
        assert_eq!(totals(&Diff::new(&after, &before))[..2], [0, 1]);
        // Of two neighbours of one class, either may be taken for the new one.
        assert!(changed == users || class == "add" && changed <= users + 2, "{class}: {changed}");
        inexact += u32::from(changed != users);
    }
    assert!(inexact < 15, "{inexact}");
}

#[test]
fn a_branch_that_goes_elsewhere_has_changed() {
    for (_, program) in programs(200) {
        let mut edited = program.clone();
        let target = &mut edited.blocks[1].1[1];
        *target = (*target + 1) % program.blocks.len();
        assert_eq!(totals(&Diff::new(&program.listing(), &edited.listing())), [0, 0, 1]);
        assert!(!Diff::new(&program.keyed(), &edited.keyed()).is_empty());
    }
}

fn chain(lines: &[(usize, &'static str, &[usize])]) -> Program {
    let line =
        |&(tag, class, operands): &(_, _, &[usize])| Line { tag, class, operands: operands.to_vec(), literal: None };
    Program { blocks: vec![(lines.iter().map(line).collect(), vec![])] }
}

#[test]
fn kept_keys_give_an_exact_diff_with_its_edges() {
    let before = chain(&[(0, "x", &[]), (1, "y", &[]), (2, "add", &[0, 1]), (3, "sub", &[0, 1]), (4, "ret", &[2, 3])]);
    let after = chain(&[(0, "x", &[]), (1, "y", &[]), (2, "add", &[1, 0]), (7, "sub", &[0, 1]), (4, "ret", &[2, 7])]);
    let (before, after) = (before.keyed(), after.keyed());
    let diff = Diff::new(&before, &after);
    let [add, sub, ret] = [6, 7, 8].map(NodeId::new);
    assert!(!diff.matched());
    assert_eq!([add, sub, ret].map(|id| diff.change(id)), [Change::Same, Change::Added, Change::Changed]);
    assert_eq!((diff.removed(), diff.before_of(ret), diff.after_of(sub)), (&[sub][..], Some(ret), None));
    assert_eq!(
        [0, 1].map(|slot| (diff.edge_is_new(ret, slot), diff.edge_is_gone(ret, slot))),
        [(false, false), (true, true)]
    );
    assert_eq!(unique_from(&before, &after), 1);
}

#[test]
fn two_stores_that_change_places_are_a_difference() {
    let (first, second) = ((2, "store", &[0, 1][..]), (3, "store", &[1, 0][..]));
    let [before, after] = [[first, second], [second, first]].map(|[a, b]| chain(&[(0, "x", &[]), (1, "y", &[]), a, b]));
    assert_eq!(totals(&Diff::new(&before.listing(), &after.listing())), [0, 0, 1]);
}

#[test]
fn compacted_keys_are_noticed_but_classes_changed_in_place_are_not_taken_for_them() {
    for (_, program) in programs(100).filter(|(_, program)| program.blocks.len() > 8) {
        let sparse = program.build(Shape::Sea, Identity::Kept, |place, _| (place + place / 3).to_string());
        let diff = Diff::new(&sparse, &program.keyed());
        assert!(diff.matched() && diff.is_empty());

        let mut lowered = program.clone();
        let loads = lowered.blocks.iter_mut().flat_map(|block| &mut block.0).filter(|line| line.class == "load");
        let count = loads.map(|line| line.class = "read").count() as u32;
        let diff = Diff::new(&program.keyed(), &lowered.keyed());
        assert_eq!((diff.matched(), totals(&diff)), (false, [0, 0, count]));
    }
}

#[test]
fn names_whose_counters_have_shifted_do_not_mislead() {
    for (_, program) in programs(100) {
        let mut edited = program.clone();
        edited.blocks[0].0.insert(0, Line { tag: 9999, class: "neg", operands: vec![], literal: None });
        let [before, after] =
            [program, edited].map(|it| it.build(Shape::Listing, Identity::Matched, |place, _| format!("v{place}")));
        assert_eq!(totals(&Diff::new(&before, &after)), [1, 0, 0]);
    }
}

#[test]
fn a_long_uniform_chain_and_a_node_with_many_uses_are_matched() {
    for operand in [|tag: usize| tag - 1, |_| 0] {
        let line = |tag| Line {
            tag,
            class: "mul",
            operands: Vec::from_iter((tag > 0).then(|| operand(tag))),
            literal: Some(1),
        };
        let before = Program { blocks: vec![((0..100_000).map(line).collect(), vec![])] };
        let mut after = before.clone();
        after.blocks[0].0.insert(50_000, Line { tag: 100_000, class: "neg", operands: vec![7], literal: None });
        assert_eq!(totals(&Diff::new(&before.listing(), &after.listing())), [1, 0, 0]);
    }
}

fn read(text: &str) -> Graph {
    let mut sink = irscope_read::Collected::default();
    irscope_read::read(std::io::Cursor::new(text), "test", &mut sink).unwrap();
    Graph::clone(sink.graphs().next().unwrap())
}

#[test]
fn parameters_go_by_their_place_and_not_by_their_names() {
    let function = |parameters: [&str; 2], [left, right]: [&str; 2]| {
        let [first, second] = parameters;
        read(&format!(
            "define i32 @f(i32 {first}, i32 {second}) {{\ne:\n  %d = sub i32 {left}, {right}\n  ret i32 %d\n}}\n"
        ))
    };
    let before = function(["%a", "%b"], ["%a", "%b"]);
    assert!(Diff::new(&before, &function(["%b", "%a"], ["%b", "%a"])).is_empty());
    assert_eq!(totals(&Diff::new(&before, &function(["%a", "%b"], ["%b", "%a"]))), [0, 0, 1]);
}

#[test]
fn one_node_that_takes_over_the_work_of_another_is_no_renumbering() {
    let before = chain(&[(0, "x", &[]), (1, "neg", &[0]), (2, "copy", &[1]), (3, "ret", &[2])]);
    let after = chain(&[(0, "x", &[]), (2, "neg", &[0]), (3, "ret", &[2])]);
    let diff = Diff::new(&before.keyed(), &after.keyed());
    assert_eq!((diff.matched(), totals(&diff)), (false, [0, 1, 1]));
}
