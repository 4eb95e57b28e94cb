//! Text dumps as build logs, consoles and mail programs leave them.

use fastrand::Rng;
use irscope_read::Collected;

use crate::harness::*;

const DUMPS: [&str; 12] = [
    "llvm/odd.ll",
    "llvm/tiny-changed-quiet-g.log",
    "spirv/modes.lines.raw.spvasm",
    "spirv/modes.print-all.log",
    "firrtl/Beacon.v3.fir",
    "firrtl/Beacon.trace.log",
    "dot/tally.cfg.dot",
    "dot/syntax.dot",
    "dot/scev-sum.dot",
    "v8/kernel-node26.json",
    "ion/gcd-zjit.json",
    "graph_json/loop.json",
];

/// `{}` stands for a number that differs from line to line.
const PREFIXES: [&str; 17] = [
    "2024-05-14T11:19:20.{}Z ",
    "2024-05-14T11:19:20.{}Z 01E ",
    "[2024-05-14T11:19:20.{}Z] ",
    "2024-05-14 11:19:20,{} ",
    "11:19:20 ",
    "May  4 11:19:20 ",
    "Tue, 14 May 2024 11:19:20 GMT ",
    "build (x86)\tRun make\t2024-05-14T11:19:20.{}Z ",
    "#8 1.{} ",
    "builder-1  | ",
    "1>",
    "    12>",
    "[info] ",
    "\x1b[0m[\x1b[0m\x1b[0minfo\x1b[0m] \x1b[0m\x1b[0m",
    "> ",
    ">> ",
    "> > 2024-05-14T11:19:20.{}Z #12 30.{} [error] ",
];

const TOOL_LINES: [&str; 14] = [
    "make[2]: Entering directory '/src/lib'",
    "make: *** [Makefile:3: all] Error 1",
    "gmake[1]: Nothing to be done for 'all'.",
    "/usr/bin/clang-19 -O2 -c b.c -o b.o",
    "  CC       lib/b.o",
    "[ 45%] Building C object lib/CMakeFiles/b.dir/b.c.o",
    "[12/345] Linking CXX executable b",
    "ninja: Entering directory `out'",
    "   Compiling serde v1.0.200",
    "       Fresh itoa v1.0.11 (/src/itoa)",
    "    Finished `release` profile [optimized] target(s) in 3.20s",
    "    Building [=====>     ] 3/5: serde\r   Compiling b v0.1.0",
    "##[endgroup]",
    "#7 DONE 0.4s",
];

#[track_caller]
fn assert_same(text: &str, clean: &Collected, what: &str) {
    let (dump, said) = complaints(text);
    assert_eq!(said, "", "{what}");
    let outline = |dump: &Collected| format!("{:?}", (&dump.files, &dump.stages, &dump.sources));
    let phases = |dump: &Collected| {
        Vec::from_iter(dump.phases.iter().map(|(unit, phase)| (unit.clone(), phase.heading.clone())))
    };
    assert!(outline(&dump) == outline(clean) && phases(&dump) == phases(clean), "{what}");
    assert!(graphs(&dump) == graphs(clean), "{what}");
}

fn prefixed(text: &str, prefix: &str) -> String {
    let line = |(number, line): (usize, &str)| {
        let prefix = prefix.replace("{}", &number.to_string());
        format!("{}{line}\n", if line.is_empty() && number % 2 == 0 { prefix.trim_end() } else { &prefix })
    };
    text.lines().enumerate().map(line).collect()
}

fn wrapped(text: &str, width: usize) -> String {
    let pieces = |line: &str| {
        let signs: Vec<char> = line.chars().collect();
        signs.chunks(width).map(String::from_iter).collect::<Vec<_>>().join("\r\n") + "\r\n"
    };
    text.lines().map(pieces).collect()
}

/// The one thing that is said of a text, which must give no graph.
#[track_caller]
fn refusal(text: impl AsRef<[u8]>) -> String {
    let (dump, said) = complaints(text);
    assert_eq!((dump.graphs().count(), said.lines().count()), (0, 1), "{said}");
    said
}

#[test]
fn a_prefix_on_each_line_changes_nothing() {
    for name in DUMPS {
        let text = fixture_text(name);
        let clean = open(&text);
        for prefix in PREFIXES {
            let log = format!("Hello,\nthis is the log:\n\n{}\nThank you\n", prefixed(&text, prefix));
            assert_same(&log, &clean, &format!("{name} behind {prefix:?}"));
        }
        let (first, rest) = text.split_once('\n').unwrap();
        assert_same(&format!("{first}\n{}", prefixed(rest, PREFIXES[0])), &clean, name);
        assert_same(&prefixed(&text, PREFIXES[0]).replace('\n', "\r\n"), &clean, name);
    }
}

#[test]
fn a_dump_of_one_line_needs_no_other_line_to_have_its_prefix() {
    for dump in ["digraph { a -> b }".into(), fixture_text("graph_json/loop.json").replace('\n', "")] {
        assert_same(&format!("before\n[info] {dump}\nafter\n"), &open(&dump), &dump);
    }
}

#[test]
fn gitlab_joins_the_pieces_of_a_line() {
    let text = fixture_text("llvm/odd.ll");
    let log = wrapped(&text.replace('\n', "\u{1}\n"), 25).replace("\u{1}\r\n", "\n2024-05-14T11:19:20.1Z 00O ");
    let log = format!("2024-05-14T11:19:20.1Z 00O {}", log.replace("\r\n", "\n2024-05-14T11:19:20.1Z 00O+"));
    assert_same(&log, &open(&text), "pieces");
}

#[test]
fn the_lines_of_build_tools_change_nothing() {
    let mut random = Rng::with_seed(1);
    for name in DUMPS {
        let text = fixture_text(name);
        let mut log = String::new();
        for line in text.lines() {
            log.extend([line, "\n"]);
            if random.u8(..3) == 0 {
                log.extend([*random.choice(&TOOL_LINES).unwrap(), "\n"]);
            }
        }
        assert_same(&log, &open(&text), name);
        assert_same(&prefixed(&log, "#8 1.{} "), &open(&text), name);
    }
}

#[test]
fn a_dumps_own_lines_may_look_like_a_logs() {
    let dot = "digraph {\nBuilding [label=\"a\n> b\n12:00:01 c\"]\nCC  -> Building\n}\n";
    let graph = only_graph(dot);
    assert_eq!((graph.nodes().len(), graph.input_count()), (2, 1));
    assert!(format!("{graph:?}").contains("12:00:01 c"));
    let labels =
        "define void @f() {\nmake:                ; preds = %ninja\n  br label %ninja\nninja:\n  br label %make\n}\n";
    assert_eq!(only_graph(labels).blocks().len(), 2);
}

#[test]
fn a_line_that_fits_nowhere_is_named_by_its_number() {
    for name in ["llvm/consts-O2.ll", "spirv/strides.ssa.spvasm", "firrtl/Beacon.fir", "graph_json/loop.json"] {
        let text = fixture_text(name);
        let at =
            ["\n  ret ", "\n               OpReturn", "\n    node ", "\n    {"].iter().find_map(|mark| text.find(mark));
        let (before, after) = text.split_at(at.expect(name));
        for stray in ["Warning: disk is full", "  waiting for the disk", "    waiting for the disk"] {
            let (_, said) = complaints(format!("{}\n{before}\n{stray}{after}", TOOL_LINES[0]));
            let place =
                if name.ends_with("json") { "byte".into() } else { format!("line {}", before.lines().count() + 2) };
            assert!(said.contains(&place), "{name}, {stray}: {said}");
        }
    }
}

#[test]
fn plain_words_are_no_blocks_of_a_compilers_drawing() {
    let said = refusal(fixture_text("dot/tally.cfg.dot").replacen("\n\tNode", "\nwaiting for the disk\n\tNode", 1));
    assert!(said.contains("`waiting` is no block"), "{said}");
}

#[test]
fn wrapped_lines_are_refused_by_name() {
    for name in [
        "llvm/shapes-O0.ll",
        "llvm/blowup-changed.log",
        "dot/tally.cfg.dot",
        "firrtl/Beacon.trace.log",
        "v8/kernel-node26.json",
    ] {
        for width in [80, 120] {
            let said = refusal(wrapped(&fixture_text(name), width));
            assert!(said.contains(&format!("wrapped at {width} columns")) && said.contains("cmd /c"), "{name}: {said}");
        }
    }
}

#[test]
fn lost_indentation_is_refused_where_it_matters() {
    let indent = |name, margin: &str| {
        let line = |line: &str| format!("{}{}\n", if line.starts_with(' ') { margin } else { "" }, line.trim_start());
        fixture_text(name).lines().map(line).collect::<String>()
    };
    for (name, margin) in [("firrtl/Beacon.trace.log", ""), ("firrtl/Beacon.v3.fir", " ")] {
        assert!(refusal(indent(name, margin)).contains("lost its indentation"), "{name}");
    }
    for name in ["llvm/blowup-changed.log", "spirv/modes.print-all.log", "dot/tally.cfg.dot"] {
        assert_eq!(all_facts(&open(indent(name, ""))), all_facts(&open(fixture(name))), "{name}");
    }
}

#[test]
fn interleaved_writers_are_named_once_and_give_no_false_graph() {
    let logs = ["llvm/blowup-changed.log", "llvm/tiny-before-all.log"].map(fixture_text);
    let true_graphs: Vec<_> = logs.iter().flat_map(|log| signatures(&open(log))).collect();
    let mut random = Rng::with_seed(5);
    for round in 0..40 {
        // A writer is interrupted between two words, or between two lines.
        let mut writers = logs.each_ref().map(|log| log.split_inclusive(if round % 2 == 0 { ' ' } else { '\n' }));
        let mut mixed = String::new();
        for turn in 0..60 {
            mixed.extend(writers[turn % 2].by_ref().take(random.usize(10..2000)));
        }
        let (dump, said) = complaints(&mixed);
        assert!(said.lines().count() == 1 && said.contains("interleaved") && said.contains("-j1"), "{round}: {said}");
        assert!(signatures(&dump).iter().all(|graph| true_graphs.contains(graph)), "{round}");
    }
}

#[test]
fn a_thousand_like_warnings_are_one() {
    let function = |name: usize, body: &str| format!("define void @f{name}() {{\n  {body}\n}}\n");
    let faulty: String = (0..1000).map(|name| function(name, "add i8 1")).collect();
    let (dump, _) = complaints(faulty + "define void @cut() {\n" + &function(1000, "ret void"));
    let [cut, folded] = &dump.warnings[..] else { panic!("{:?}", dump.warnings) };
    assert!(folded.contains("f0 cannot be read at line 2") && folded.ends_with("(and 999 more like it)"), "{folded}");
    assert!(cut.contains("at line 3001 is cut short"), "{cut}");
}
