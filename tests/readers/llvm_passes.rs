//! What an LLVM log proves: which pass made a change, what became of a function, and where its stages stand.

use irscope_ir::{Attribution, Fate, Graph, Phase};
use irscope_read::Collected;
use serde_json::Value;

use crate::harness::*;

/// A function's text without the numbers of metadata and attributes, which each print gives anew.
fn text(graph: &Graph) -> String {
    let pieces = graph.listing().unwrap().text.split(['!', '#']);
    pieces.map(|piece| piece.trim_start_matches(|sign: char| sign.is_ascii_digit())).collect()
}

/// Each step that changes a function: its name, its passes and its new text.
fn changes(dump: &Collected) -> Vec<(String, Vec<String>, String)> {
    let mut last = std::collections::HashMap::new();
    let change = |(unit, phase): &(irscope_ir::Unit, Phase)| {
        let text = text(phase.graph.as_ref()?);
        last.insert(unit.name.clone(), text.clone()).filter(|last| *last != text)?;
        Some((unit.name.clone(), phase.attribution.passes.clone(), text))
    };
    dump.phases.iter().filter_map(change).collect()
}

fn first_with(dump: &Collected, is_wanted: impl Fn(&Graph) -> bool) -> &Attribution {
    &dump.phases.iter().find(|(_, phase)| phase.graph.as_deref().is_some_and(&is_wanted)).unwrap().1.attribution
}

fn fates(log: impl AsRef<[u8]>) -> Vec<(String, Fate)> {
    let mut fates = Vec::from_iter(open(log).fates.into_iter().map(|(unit, fate)| (unit.name, fate)));
    fates.sort_by(|left, right| left.0.cmp(&right.0));
    fates
}

fn counters(log: &str, stage: &str) -> Vec<(String, Value)> {
    let counters = report(fixture(log)).unwrap()["counters"].as_object().unwrap().clone();
    counters.into_iter().filter(|(name, _)| name.contains(stage)).collect()
}

/// A function of one loop, with more code before its preheader and within it.
fn nest(outside: &str, inside: &str) -> String {
    format!(
        "define void @f(i32 %n) {{\nentry:\n{outside}  br label %pre\n\npre:   ; preds = %entry\n  br label %loop\n\n\
         loop:   ; preds = %loop, %pre\n{inside}  br i1 undef, label %loop, label %exit\n\n\
         exit:   ; preds = %loop\n  ret void\n}}\n"
    )
}

/// The passes of each step after the first, in a log where `LICMPass` prints the loop of `new`, and `B` all of it.
fn passes_around_a_loop(old: &str, new: &str) -> Vec<String> {
    let (preheader, rest) = new[new.find("pre:").unwrap()..].split_once("\nloop:").unwrap();
    let (body, exit) = rest.strip_suffix("}\n").unwrap().split_once("\nexit:").unwrap();
    let log = format!(
        "*** IR Dump At Start ***\n{old}*** IR Dump After LICMPass on loop %loop in function f ***\n\n\
         ; Preheader:\n{preheader}\n; Loop:\nloop:{body}\n; Exit blocks\nexit:{exit}\
         *** IR Dump After B on f ***\n{}",
        new.replace("ret void", "unreachable")
    );
    changes(&open(log)).into_iter().map(|(_, passes, _)| passes.join("+")).collect()
}

#[test]
fn a_step_of_one_pass_is_one_that_a_log_of_whole_modules_has() {
    let truth = changes(&open(fixture("llvm/loop-passes-module-scope.log")));
    let found = changes(&open(fixture("llvm/loop-passes.log")));
    for step @ (unit, passes, text) in &found {
        let is_true = |it: &(String, Vec<String>, String)| {
            (&it.0, &it.2) == (unit, text) && it.1.iter().all(|pass| passes.contains(pass))
        };
        assert!(truth.iter().any(is_true), "{step:?}");
    }
    let count = |pass: &str| found.iter().filter(|(_, passes, _)| *passes == [pass]).count();
    assert!(["LICMPass", "IndVarSimplifyPass", "LoopIdiomRecognizePass"].into_iter().all(|pass| count(pass) > 0));
}

#[test]
fn a_loop_pass_gets_its_own_step_whatever_the_log_prints() {
    let dump = open(fixture("llvm/loop-passes.log"));
    assert_eq!(first_with(&dump, |graph| text(graph).contains("@llvm.memset")).passes, ["LoopIdiomRecognizePass"]);
    assert_eq!(first_with(&dump, |graph| text(graph).contains("phi i64")).passes, ["IndVarSimplifyPass"]);
    let [changed, all] =
        ["changed", "after-all"].map(|flag| changes(&open(fixture(&format!("llvm/inlined-{flag}.log")))));
    assert_eq!(changed, all);
}

#[test]
fn a_loop_is_not_spliced_if_code_outside_may_have_changed() {
    let (outside, inside) = ("  %a = add i32 %n, 1\n", "  %b = mul i32 %a, 2\n");
    let old = nest(outside, inside);
    assert_eq!(passes_around_a_loop(&old, &nest(outside, "  %b = shl i32 %a, 1\n")), ["LICMPass", "B"]);
    let numbered = nest("  %0 = add i32 %n, 1\n", "  %1 = mul i32 %n, 2\n");
    for (old, new) in [
        // A value loses its last use; one is added further out; one is deleted; the way in changes.
        (&old, nest("", "")),
        (&old, nest(&format!("{outside}  %c = add i32 %a, 1\n"), "  %b = mul i32 %c, 2\n")),
        (&numbered, nest("", "  %0 = mul i32 %n, 2\n")),
        (
            &old,
            nest(&format!("{outside}  br label %new\n\nnew:\n"), "  %b = shl i32 %a, 1\n").replace("%entry", "%new"),
        ),
    ] {
        assert_eq!(passes_around_a_loop(old, &new), ["LICMPass+B"], "{new}");
    }
}

#[test]
fn a_loop_that_is_unrolled_unseen_is_a_guess_with_its_reason_and_a_flag() {
    for log in ["llvm/blowup-changed.log", "llvm/blowup-quiet.log"] {
        let dump = open(fixture(log));
        let attribution = first_with(&dump, |graph| graph.counted_nodes().count() > 1000);
        assert!(attribution.passes.len() > 1 && attribution.passes.last().unwrap() == "GVNPass", "{log}");
        assert_eq!(attribution.suspect(), Some("LoopFullUnrollPass"), "{log}");
        assert!(attribution.flag.as_ref().unwrap().contains("-print-loop-func-scope"));
    }
}

#[test]
fn passes_that_print_nothing_of_a_function_may_still_answer_for_it() {
    let print = |banner: &str, name: &str, body: &str| {
        format!("*** IR Dump After {banner} ***\ndefine internal void @{name}() {{\n{body}  ret void\n}}\n")
    };
    let (call, load) = ("  call void @g(ptr null)\n", "  %v = load i8, ptr null\n");
    let last = |log: &[String]| changes(&open(log.concat())).pop().unwrap().1;
    let promoted = [
        print("A on f", "f", call),
        print("A on g", "g", load),
        print("ArgumentPromotionPass on (g)", "g", ""),
        print("InlinerPass on (f)", "f", load),
    ];
    assert_eq!(last(&promoted), ["ArgumentPromotionPass", "InlinerPass"]);
    let filtered =
        [print("A on f", "f", call), "*** IR Dump After B on f filtered out ***\n".into(), print("C on f", "f", "")];
    assert_eq!(last(&filtered), ["B", "C"]);
    assert_eq!(last(&[print("A on f", "f", call), print("A on f", "f", "")]), ["unprinted passes", "A"]);
    let unreadable = [print("A on f", "f", call), print("B on f", "f", "  add i8\n"), print("C on f", "f", "")];
    assert_eq!(changes(&complaints(unreadable.concat()).0).pop().unwrap().1, ["B", "C"]);
}

#[test]
fn an_inlined_function_is_deleted_and_a_filtered_one_is_not_followed() {
    let expect = |fates: [Fate; 3]| Vec::from_iter(["first", "second", "sum"].map(String::from).into_iter().zip(fates));
    for flag in ["changed", "after-all", "before-all"] {
        assert_eq!(
            fates(fixture(&format!("llvm/inlined-{flag}.log"))),
            expect([Fate::Deleted, Fate::Kept, Fate::Kept])
        );
    }
    assert_eq!(fates(fixture("llvm/inlined-filtered.log")), expect([Fate::Unknown, Fate::Unknown, Fate::Kept]));
    // Between two sections, a log does not show who is still to come.
    let log = fixture_text("llvm/inlined-changed.log");
    assert_eq!(fates(&log[..log.find("*** IR Dump After Float2IntPass on second").unwrap()]), expect([Fate::Kept; 3]));
}

#[test]
fn stages_do_not_depend_on_the_flags() {
    for stage in ["INIT", "EARLY", "LATE"] {
        let expected = counters("llvm/inlined-changed.log", stage);
        assert!(!expected.is_empty());
        // A quiet log does not say that a function was deleted.
        for flag in ["after-all", "before-all", "quiet"].into_iter().filter(|&flag| (flag, stage) != ("quiet", "LATE"))
        {
            assert_eq!(counters(&format!("llvm/inlined-{flag}.log"), stage), expected, "{flag}");
        }
    }
    let calls = |stage| counters("llvm/inlined-changed.log", &format!("{stage}_call"))[0].1.as_u64().unwrap();
    assert_eq!((calls("EARLY"), calls("INIT") > 1), (1, true), "`first` is inlined, and `second` is not");
}

#[test]
fn a_file_that_is_compiled_twice_gives_its_units_twice() {
    for name in ["inlined-changed", "inlined-after-all", "inlined-before-all", "tiny-clang14-after-all"] {
        let log = fixture_text(&format!("llvm/{name}.log"));
        let (once, twice) = (open(&log), open(log.repeat(2)));
        let (first, second) = twice.phases.split_at(once.phases.len());
        assert!(
            first.iter().all(|(unit, _)| unit.series == 0) && second.iter().all(|(unit, _)| unit.series == 1),
            "{name}"
        );
    }
}

#[test]
fn a_heading_knows_the_other_functions_that_it_names() {
    let dump = open("*** IR Dump After InlinerPass on (f, g) ***\ndefine void @f() {\n  ret void\n}\n");
    assert_eq!(dump.phases[0].1.heading.other_units, ["g"]);
}
