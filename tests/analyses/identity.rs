//! Which instruction is which, where values are numbered afresh at each print.

use std::collections::BTreeMap;
use std::sync::Arc;

use irscope_analysis::structure::{Diff, unique_from};
use irscope_ir::{Graph, NodeId};
use irscope_read::{Collected, read};

fn collect(input: impl std::io::Read + std::io::Seek) -> Collected {
    let mut dump = Collected::default();
    read(input, "dump", &mut dump).unwrap();
    dump
}

/// Each unit's graph after each of its phases.
fn timelines(name: &str) -> BTreeMap<String, Vec<Arc<Graph>>> {
    let mut units = BTreeMap::<_, Vec<_>>::new();
    for (unit, phase) in collect(std::fs::File::open(format!("tests/fixtures/llvm/pairs/{name}")).unwrap()).phases {
        let graphs = units.entry(unit.name).or_default();
        graphs.extend(phase.graph.or(graphs.last().cloned()));
    }
    units
}

fn function(body: &str) -> Arc<Graph> {
    let text = format!("define i32 @f(i32 %a, i32 %b, ptr %p) {{\n  {}\n}}\n", body.replace("; ", "\n  "));
    collect(std::io::Cursor::new(text)).graphs().next().unwrap().clone()
}

fn of_class(graph: &Graph, class: &str) -> Vec<NodeId> {
    graph.nodes().indices().filter(|&id| graph.text(graph.nodes()[id].class) == class).collect()
}

#[test]
fn value_numbering_keeps_the_first_copy_and_puts_it_in_place_of_the_others() {
    let graphs = &timelines("cse.log.gz")["cse"];
    let pair = graphs.windows(2).find(|pair| of_class(&pair[1], "mul").len() == 1).unwrap();
    let (diff, survivor) = (Diff::new(&pair[0], &pair[1]), Some(of_class(&pair[1], "mul")[0]));
    let fates = of_class(&pair[0], "mul").into_iter().map(|id| (diff.after_of(id), diff.replacement_of(id)));
    assert_eq!(Vec::from_iter(fates), [(survivor, None), (None, survivor), (None, survivor)]);
    assert_eq!(diff.replacement_of(of_class(&pair[0], "getelementptr")[0]), pair[1].find_node("2"));
    assert_eq!(unique_from(&pair[0], &pair[1]), 0);
}

/// The two logs are of one command, with and without `-fno-discard-value-names`.
#[test]
fn numbered_values_have_the_fates_of_named_ones() {
    let (numbered, named) = (timelines("hot.log.gz"), timelines("hot-named.log.gz"));
    assert_eq!(numbered["hot"].len(), named["hot"].len());
    let mut added = 0;
    for (phase, (numbered, named)) in numbered["hot"].windows(2).zip(named["hot"].windows(2)).enumerate() {
        let [found, wanted] = [numbered, named].map(|pair| {
            let diff = Diff::new(&pair[0], &pair[1]);
            pair[1].counted_nodes().map(|(id, _)| diff.before_of(id)).collect::<Vec<_>>()
        });
        assert_eq!(found, wanted, "phase {phase}");
        added += found.iter().filter(|partner| partner.is_none()).count();
    }
    assert!(added > 20, "{added}");
}

#[test]
fn deleting_among_look_alikes_seldom_seems_to_add() {
    let (mut random, mut inexact) = (fastrand::Rng::with_seed(1), 0);
    for _ in 0..300 {
        // Each line uses earlier ones, and the users of a deleted line get what it used.
        let count = random.usize(2..60);
        let line =
            |index: usize| (random.choice(["add", "mul", "sub"]).unwrap(), [(); 2].map(|()| random.usize(..=index)));
        let lines: Vec<_> = (0..count).map(line).collect();
        let print = |is_kept: &[bool]| {
            let (mut names, mut text) = (vec!["%a".to_owned()], Vec::new());
            for (&(class, [left, right]), &is_kept) in lines.iter().zip(is_kept) {
                let name = if is_kept { format!("%{}", text.len() + 1) } else { names[left].clone() };
                text.extend(is_kept.then(|| format!("{name} = {class} i32 {}, {}; ", names[left], names[right])));
                names.push(name);
            }
            function(&format!("{}ret i32 {}", text.concat(), names[count]))
        };
        let is_kept: Vec<bool> = (0..count).map(|_| random.u8(..4) > 0).collect();
        inexact += u32::from(unique_from(&print(&vec![true; count]), &print(&is_kept)) > 0);
    }
    // With only three kinds of line, three in a row are sometimes the same by chance.
    assert!(inexact < 15, "{inexact}");
}

#[test]
fn a_pair_that_only_its_place_speaks_for_is_a_guess() {
    let before = function("%1 = add i32 %a, 1; %2 = xor i32 %a, 7; store i32 %2, ptr %p; ret i32 %1");
    let after = function("%1 = add i32 %a, 1; %2 = xor i32 %b, 9; store i32 %2, ptr %p; ret i32 %1");
    let diff = Diff::new(&before, &after);
    let guesses = ["add", "xor", "store", "ret"].map(|class| diff.is_guess(of_class(&after, class)[0]));
    assert_eq!((guesses, unique_from(&before, &after)), ([false, true, false, false], 0));
}

#[test]
fn an_inlined_call_is_not_one_of_the_calls_that_it_brought() {
    let before = function("%1 = call i32 @g(i32 %a); ret i32 %1");
    let after = function("%1 = call i32 @h(i32 %a); %2 = add i32 %1, 1; ret i32 %2");
    let (diff, call) = (Diff::new(&before, &after), of_class(&before, "call")[0]);
    assert_eq!(diff.replacement_of(call), Some(of_class(&after, "add")[0]));
    let renamed = function("%1 = call i32 @h(i32 %a); ret i32 %1");
    let diff = Diff::new(&before, &renamed);
    assert!(diff.after_of(call).is_some_and(|call| diff.is_guess(call)));
}

#[test]
fn users_that_disagree_show_no_replacement() {
    let before = function("%1 = load i32, ptr %p; store i32 %1, ptr %p; ret i32 %1");
    let after = function("store i32 %a, ptr %p; ret i32 %b");
    assert_eq!(Diff::new(&before, &after).replacement_of(of_class(&before, "load")[0]), None);
}

#[test]
fn an_edge_is_followed_by_where_it_leads() {
    let ends = "7:; store i32 1, ptr %p; ret i32 0; 8:; ret i32 %b";
    let before = function(&format!("%1 = icmp ne i32 %a, 0; br i1 %1, label %7, label %8; {ends}"));
    let cases = [
        ("%1 = icmp ne i32 %a, 0; br i1 %1, label %7, label %8", [Some(("0", 0)), Some(("0", 1))]),
        ("%1 = icmp eq i32 %a, 0; br i1 %1, label %8, label %7", [Some(("0", 1)), Some(("0", 0))]),
        (
            "%1 = icmp eq i32 %a, 0; br i1 %1, label %2, label %3; 2:; br label %8; 3:; br label %7",
            [Some(("0", 1)), Some(("0", 0))],
        ),
        ("%1 = icmp ne i32 %a, 0; br label %2; 2:; br i1 %1, label %7, label %8", [Some(("2", 0)), Some(("2", 1))]),
        ("br label %7", [None, None]),
    ];
    for (start, wanted) in cases {
        let after = function(&format!("{start}; {ends}"));
        let diff = Diff::new(&before, &after);
        let found = [0, 1].map(|successor| diff.successor_after_of([&before, &after], 0.into(), successor));
        assert_eq!(
            found,
            wanted.map(|edge| edge.map(|(name, index)| (after.find_block(name).unwrap(), index))),
            "{start}"
        );
    }
}

#[test]
fn what_equality_ignores_is_still_a_change() {
    let module = "define internal i32 @f(ptr noundef %p) unnamed_addr #0 {
  %a = load i32, ptr %p, align 1, !range !0
  %b = call i32 @g(i32 %a) #1
  ret i32 %b
}
attributes #0 = { nounwind }
attributes #1 = { noinline }
!0 = !{i32 0, i32 10}
";
    let changes = |text: String| {
        let [before, after] = [module.to_owned(), text].map(|text| collect(std::io::Cursor::new(text)));
        let diff = Diff::matching(before.graphs().next().unwrap(), after.graphs().next().unwrap());
        Vec::from_iter(diff.by_class().iter().map(|row| (row.class.clone(), row.added + row.removed, row.changed)))
    };
    let cases = [
        ("align 1", "align 64", "load"),
        (", !range !0", "", "load"),
        ("i32 10}", "i32 11}", "load"),
        ("= call", "= tail call", "call"),
        ("noinline", "nobuiltin", "call"),
        ("%a) #1", "%a)", "call"),
        ("noundef", "readonly", "argument"),
        ("internal", "dso_local", "signature"),
        ("unnamed_addr", "", "signature"),
        ("nounwind", "norecurse", "signature"),
    ];
    for (old, new, class) in cases {
        assert_eq!(changes(module.replace(old, new)), [(class.to_owned(), 0, 1)], "{old}");
    }
    assert_eq!(changes(module.replace("!0", "!7").replace("#1", "#5").replace("#0", "#1")), []);
    let (function, _) = module.split_once("attributes").unwrap();
    assert_eq!(changes(format!("*** IR Dump After A on f ***\n{function}")), []);
}
