//! The reader of LLVM's IR and pass logs.

use std::sync::Arc;

use irscope_ir::{Flags, Op, Predicate, Scalar};
use irscope_read::Collected;

use crate::harness::*;

/// Each phase as its unit, series and passes, with `-` after one that has no graph.
fn outline(dump: &Collected) -> Vec<String> {
    let mark = |has_graph| if has_graph { "" } else { " -" };
    dump.phases
        .iter()
        .map(|(it, phase)| {
            format!("{}{} {}{}", it.name, it.series, phase.attribution.passes.join("+"), mark(phase.graph.is_some()))
        })
        .collect()
}

fn function(name: &str, adds: usize) -> String {
    let body: String = (0..adds).map(|index| format!("  %v{index} = add i32 %x, {index}\n")).collect();
    format!("define void @{name}(i32 %x) {{\n{body}  ret void\n}}\n")
}

#[test]
fn rare_instructions_are_all_counted() {
    let dump = open(fixture("llvm/odd.ll"));
    // The total of `opt -passes='print<func-properties>'`.
    assert_eq!(dump.graphs().map(|graph| graph.counted_nodes().count()).sum::<usize>(), 164);
    assert_eq!(edges(graph(&dump, "jump"), "entry").len(), 2, "callbr");
    let wide = graph(&dump, "wide");
    assert!(wide.operands(id(wide, "mul")).any(|operand| wide.integer(operand) == Some((1 << 100) + 7)));
    assert!(!node(graph(&dump, "tiny"), "half 0xH3E00").flags.contains(Flags::CONSTANT));
    assert!(graph(&dump, "choose").nodes().iter().any(|node| node.flags.contains(Flags::COLD)));
    assert!(graph(&dump, "likely").all_successors()[0].guessed);
    assert_eq!(graph(&dump, "odd \"name\" (é)").counted_nodes().count(), 2);
}

#[test]
fn debug_information_gives_names_positions_and_sources() {
    let dump = open(fixture("llvm/odd.ll"));
    let sum = graph(&dump, "sum");
    assert_eq!(sum.text(node(sum, "s.09").name), "s");
    let position = sum.positions()[sum.notes(id(sum, "add")).position.unwrap()];
    assert_eq!((&*sum.text(position.file), &*sum.text(position.method), position.line), ("odd.c", "sum", 14));
    assert_eq!(sum.line(id(sum, "add")), "%add = add nsw i32 %5, %s.09");
    let (_, source) = dump.sources.iter().find(|(unit, _)| unit.name == "sum").unwrap();
    assert!(source.text.lines().nth(13).unwrap().starts_with("int sum("));
}

#[test]
fn an_inlined_position_has_its_caller_and_a_cycle_ends() {
    let dump = open(
        r#"define void @f() {
  %a = add i8 1, 2, !dbg !4
  ret void, !dbg !6
}
!0 = !DIFile(filename: "a, line: 9.c", directory: ".")
!1 = distinct !DISubprogram(name: "outer", scope: !0, file: !0, line: 1)
!2 = distinct !DISubprogram(name: "inner", linkageName: "x", file: !0)
!3 = distinct !DILexicalBlock(scope: !2, file: !0, line: 5)
!4 = !DILocation(line: 6, column: 7, scope: !3, inlinedAt: !5)
!5 = distinct !DILocation(line: 2, scope: !1)
!6 = !DILocation(line: 3, scope: !6, inlinedAt: !6)
"#,
    );
    let f = graph(&dump, "f");
    let inner = f.positions()[f.notes(id(f, "a")).position.unwrap()];
    let outer = f.positions()[inner.caller.unwrap()];
    assert_eq!(
        (&*f.text(inner.file), &*f.text(inner.method), inner.line, inner.column),
        ("a, line: 9.c", "inner", 6, 7)
    );
    assert_eq!((&*f.text(outer.method), outer.line, outer.caller), ("outer", 2, None));
}

const MARKS: &str = r#"define i32 @f(i32, i32* %p, <2 x i32> %v) {
  %slot = alloca i32, align 4
  %array = alloca [2 x i32]
  %marker = bitcast i32* %slot to i8*
  call void @llvm.lifetime.start.p0i8(i64 4, i8* %marker)
  %alias = bitcast i32* %slot to i8*
  call void @llvm.lifetime.end.p0i8(i64 4, i8* %alias)
  store i8 0, i8* %alias
  store i32 %0, i32* %slot
  %plain = load i32, i32* %slot
  %part = load i8, ptr %slot
  %watched = load volatile i32, i32* %p
  %a = add nsw i32 %0, 1, !note !3
  %same = add nsw i32 %0, 1, !note !4
  %wraps = add i32 %0, 1
  %sum = or disjoint i32 %0, 1
  %lanes = icmp eq <2 x i32> %v, zeroinitializer
  %below = icmp samesign ult i32 %0, 1
  %byte = getelementptr i8, ptr %p, i64 1
  %word = getelementptr i32, ptr %p, i64 1
  %lane = extractelement <2 x i32> %v, i32 0
  %"i32 1" = novel fast i32 %lane
  %"0" = invoke i32 bitcast (i32 ()* @g to i32 (...)*)() [ "deopt"(i32 %a) ]
          to label %done unwind label %pad
pad: ; preds = %1
  %caught = landingpad { i8*, i32 }
          cleanup
          filter [0 x i8*] zeroinitializer
  unreachable
done:
  ret i32 %"i32 1"
}"#;

#[test]
fn instructions_carry_their_marks() {
    let dump = open(MARKS);
    let f = graph(&dump, "f");
    let ops = ["marker", "slot", "array", "plain", "part", "watched", "sum", "below"].map(|key| node(f, key).op);
    assert_eq!(
        ops,
        [Op::Other, Op::Slot, Op::Other, Op::Load, Op::Other, Op::Other, Op::Add, Op::Compare(Predicate::Below)]
    );
    let scalars = ["plain", "lanes", "lane", "byte"].map(|key| node(f, key).scalar);
    assert_eq!(scalars, [Scalar::Integer(32), Scalar::Other, Scalar::Integer(32), Scalar::Pointer]);
    assert_eq!(["marker", "alias"].map(|key| node(f, key).flags), [Flags::BOOKKEEPING, Flags::empty()]);
    let store = f.nodes().indices().rfind(|&id| f.nodes()[id].op == Op::Store).unwrap();
    assert_eq!(f.operands(store).collect::<Vec<_>>(), [id(f, "slot"), id(f, "0")]);
    assert_eq!(node(f, "\"i32 1\"").flags, Flags::OPAQUE);
    assert_eq!(edges(f, "1"), [("done".into(), String::new(), None), ("pad".into(), "unwind".into(), None)]);
    assert_eq!(f.blocks().iter().map(|block| block.cold).collect::<Vec<_>>(), [false, true, false]);
}

#[test]
fn flags_and_types_tell_nodes_apart_but_metadata_does_not() {
    let dump = open(MARKS);
    let f = graph(&dump, "f");
    let [a, same, wraps, byte, word] = ["a", "same", "wraps", "byte", "word"].map(|key| signature(f, id(f, key)));
    assert!(a == same && a != wraps && byte != word);
}

#[test]
fn weights_are_unsigned_and_follow_the_order_of_the_cases() {
    let dump = open(fixture("llvm/weights.ll"));
    assert_eq!(edges(graph(&dump, "large_weights"), "spin")[0].2, Some(0.8));
    let cases = edges(graph(&dump, "two latches"), "loop head");
    let cases: Vec<_> = cases.iter().map(|(_, label, probability)| (label.as_str(), probability.unwrap())).collect();
    assert_eq!(cases, [("default", 0.1), ("1", 0.2), ("2", 0.3), ("3", 0.4)]);
}

#[test]
fn names_are_demangled() {
    for (name, title) in [
        ("llvm/shapes-O0.ll", "make(int)"),
        ("llvm/shapes-msvc-O1.ll", "Disc::area"),
        ("llvm/words-rust-O2.ll", "words::edit_distance"),
    ] {
        assert!(open(fixture(name)).phases.iter().any(|(unit, _)| unit.title.as_deref() == Some(title)), "{title}");
    }
}

#[test]
fn a_change_printed_before_a_pass_belongs_to_the_previous_one() {
    let log = [("A", "f", 1), ("A", "g", 1), ("B", "f", 2), ("C", "f", 3)]
        .map(|(pass, name, size)| format!("; *** IR Dump Before {pass} on {name} ***\n{}", function(name, size)));
    assert_eq!(
        outline(&open(log.concat() + "; ModuleID = 'out'\n" + &function("f", 4))),
        ["f0 ", "g0 ", "f0 A", "f0 B", "f0 C"]
    );
}

#[test]
fn idle_passes_are_listed_and_a_new_module_starts_new_series() {
    let start = format!("*** IR Dump At Start ***\n; ModuleID = 'a'\n{}{}", function("f", 1), function("g", 1));
    let log = format!(
        "{start}*** IR Dump After A on [module] omitted because no change ***\n\
         *** IR Dump After B on (g, f) omitted because no change ***\n\
         *** IR Pass PassManager<Function> on f ignored ***\n\
         *** IR Dump After SimpleLoopUnswitchPass on for.body ***\n\n; Preheader:\nentry:\n  br label %for.body\n\
         *** IR Dump After 12-C on f ***\n{}\
         *** IR Dump After Some pass (some-pass) ***\n{}{start}",
        function("f", 2),
        function("g", 2),
    );
    let loop_pass = "f0 SimpleLoopUnswitchPass";
    let wanted = [
        "f0 ",
        "g0 ",
        "f0 A -",
        "g0 A -",
        "g0 B -",
        "f0 B -",
        &format!("{loop_pass} -"),
        &format!("{loop_pass}+C"),
        "g0 some-pass",
        "f1 ",
        "g1 ",
    ];
    assert_eq!(outline(&open(log)), wanted);
}

#[test]
fn renumbered_metadata_shares_a_graph_but_unprinted_weights_are_not_reused() {
    let print = |attachment: &str| {
        format!(
            "*** IR Dump After A on f ***\ndefine void @f(i1 %c) {{\n  br i1 %c, label %1, label %1, {attachment}\n1:\n  ret void\n}}\n"
        )
    };
    let weights = |first| format!("!1 = !{{!\"branch_weights\", i32 {first}, i32 1}}\n");
    let log = [
        print("!x !1"),
        print("!x !22"),
        print("!prof !1"),
        weights(3),
        print("!prof !1"),
        weights(1),
        print("!prof !1"),
    ];
    let dump = open(log.concat());
    let graphs: Vec<_> = dump.graphs().collect();
    assert!(Arc::ptr_eq(graphs[0], graphs[1]));
    let chances: Vec<_> = graphs.iter().map(|graph| graph.all_successors()[0].probability).collect();
    assert_eq!(chances, [None, None, Some(0.75), Some(0.5), None]);
}

#[test]
fn noise_line_ends_and_pasted_spaces_change_nothing() {
    let log = fixture_text("llvm/tiny-function-passes.log");
    let warning = "\x1b[1ma.c:3:1: warning: unused\x1b[0m\n    3 | }\n      | ^\n; ***";
    let crash = "Stack dump:\n0.\tProgram arguments: opt\n #0 0x00007f llvm::sys::PrintStackTrace(int)\n";
    let noisy = (log.replace("; ***", warning) + crash).replace('\n', "\r\n");
    for saved in [noisy, log.replace('\n', "\r"), log.replace("  ", "\u{a0} ")] {
        assert_eq!(signatures(&open(saved)), signatures(&open(&log)));
    }
}

#[test]
fn a_cut_or_a_bad_function_is_named_and_costs_no_other() {
    let (dump, complaint) =
        complaints((function("f", 1) + &function("g", 1).replace("  ret void\n}\n", "")).as_bytes());
    assert!(complaint.contains("cut short at line 6, inside the function g"), "{complaint}");
    assert_eq!(dump.graphs().count(), 1);
    let (dump, complaint) = complaints((function("f", 2).replace("%x, 1", "%x") + &function("g", 1)).as_bytes());
    assert!(complaint.contains("f cannot be read at line 3"), "{complaint}");
    assert_eq!(outline(&dump), ["g0 "]);
    let module = fixture_text("llvm/weights.ll");
    assert!(complaints(&module.as_bytes()[..module.find("!3 =").unwrap()]).1.contains("cut short"));
}

#[test]
fn source_code_and_prose_are_not_claimed() {
    for text in
        ["#define f(x) @x(\n", "define the mail of a@b.c (or not), please\n", "puts(\"*** IR Dump After X ***\");\n"]
    {
        assert!(complaints(text.as_bytes()).0.files.is_empty(), "{text}");
    }
}

#[test]
fn what_the_assembler_takes_opens() {
    let spaced = "define i32 @f(i1 %c, i32 * %p) {\n  br label %l\nl:\n  br i1 %c, label %l, label %o, !prof !0\n\
                  o:\n  %v = load i32, i32 * %p\n  ret i32 %v\n}\n!0 = !{ !\"branch_weights\", i32 9, i32 1 }\n";
    let f = only_graph(spaced);
    assert_eq!((edges(&f, "l")[0].2, input_names(&f, "v")), (Some(0.9), vec!["p".into()]));
    for (literal, bits) in [
        ("float +qnan", "0x7fc00000"),
        ("float -nan(0x3FFFFF)", "0xffffffff"),
        ("float +snan(0x1)", "0x7f800001"),
        ("double -nan(0x5)", "0xfff8000000000005"),
        ("float +inf", "0x7f800000"),
    ] {
        let f = only_graph(format!("define void @f() {{\n  %a = fneg {literal}\n  ret void\n}}\n"));
        assert_eq!(f.text(node(&f, literal).detail), bits);
    }
}
