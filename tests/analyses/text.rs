//! Graphs as text, and the diff of two texts.

use std::io::Cursor;

use fastrand::Rng;
use irscope_analysis::structure::Diff;
use irscope_store::{Store, Timeline};
use irscope_text::{LineChange, Text, TextDiff, TokenKind};

fn texts(timeline: &Timeline) -> Vec<Text> {
    timeline.changes().map(|(_, snapshot)| Text::new(&snapshot.analyse().unwrap())).collect()
}

fn open(bytes: &[u8]) -> Store {
    let mut store = Store::default();
    store.read(Cursor::new(bytes), "dump").unwrap();
    store
}

fn function(body: &str) -> String {
    format!("define i32 @f(i32 %0, ptr %1) {{\n{body}}}\n")
}

fn with_diff<T>(bodies: [&str; 2], work: impl FnOnce(TextDiff) -> T) -> T {
    let log = bodies.map(|body| format!("; *** IR Dump After P on f ***\n{}", function(body))).concat();
    let [old, new] = &texts(&open(log.as_bytes()).units[0])[..] else { panic!("not two graphs") };
    work(TextDiff { old, new, nodes: &Diff::new(old.graph(), new.graph()) })
}

#[test]
fn a_text_is_the_dumps_own_and_its_words_name_nodes_blocks_and_symbols() {
    let source = function("  %3 = call i32 @g(i32 %0), !range !4\n  br label %4\n\n4:  ; preds = %2\n  ret i32 %3\n");
    let text = texts(&open(format!("; a module\n\n{source}").as_bytes()).units[0]).remove(0);
    assert_eq!(text.source().trim_end(), source.trim_end());
    let named = |line: usize| {
        let name = |kind| match kind {
            TokenKind::Value(node) => Some(format!("node {}", text.graph().node_name(node))),
            TokenKind::Block(block) => Some(format!("block {}", text.graph().block_name(block))),
            TokenKind::Symbol(Some(id)) => {
                Some(format!("symbol {}", text.graph().text(text.graph().symbols()[id].name)))
            }
            _ => None,
        };
        Vec::from_iter(text.tokens(line.into()).into_iter().filter_map(|token| name(token.kind))).join(", ")
    };
    assert_eq!([1, 2, 4, 5].map(named), ["node 3, symbol g, node 0", "block 4", "block 4, block 2", "node 3"]);
    assert_eq!(text.number(1usize.into()), 4);
}

#[test]
fn a_value_that_was_only_renumbered_is_no_change() {
    let old = "  %3 = mul i32 %0, 3\n  %4 = add i32 %3, 1\n  %5 = xor i32 %4, %3\n  ret i32 %5\n";
    let new =
        "  %3 = load i32, ptr %1\n  %4 = mul i32 %0, 3\n  %5 = add i32 %4, 1\n  %6 = xor i32 %5, %4\n  ret i32 %6\n";
    let expected = "@@ -1,4 +1,5 @@\n define i32 @f(i32 %0, ptr %1) {\n+  %3 = load i32, ptr %1\n   %4 = mul i32 %0, 3\n   \
                    %5 = add i32 %4, 1\n   %6 = xor i32 %5, %4\n";
    assert_eq!(with_diff([old, new], |diff| diff.unified()), expected);
}

#[test]
fn a_moved_line_shows_as_moved_and_only_changed_words_are_marked() {
    let old = "  %a = mul i32 %0, 3\n  %b = add i32 %0, 1\n  %c = sub i32 %0, 7\n  %d = xor i32 %a, %b\n  ret i32 %d\n";
    let new = "  %b = add i32 %0, 1\n  %c = sub i32 %0, 7\n  %a = mul i32 %0, 3\n  %d = xor i32 %a, %c\n  ret i32 %d\n";
    with_diff([old, new], |diff| {
        let changes =
            Vec::from_iter(diff.rows().into_iter().map(|row| row.change).filter(|&it| it != LineChange::Same));
        assert_eq!(changes, [LineChange::Moved(3usize.into()), LineChange::Moved(1usize.into()), LineChange::Changed]);
        let line = 4usize.into();
        let marked = [diff.old, diff.new].into_iter().zip(diff.changed_tokens(line, line)).map(|(text, marks)| {
            String::from_iter(text.tokens(line).iter().zip(marks).filter(|(_, is)| *is).map(|(token, _)| token.text))
        });
        assert_eq!(Vec::from_iter(marked), ["%b", "%c"]);
    });
}

/// The lines that the diff calls equal must be so, once the numbers that printers hand out are left out.
#[test]
fn in_every_format_tokens_make_up_their_line_and_a_diff_has_each_line_once() {
    let without_numbers = |line: &str| {
        let code = line.split(';').next().unwrap_or_default();
        String::from_iter(code.split([' ', ',', '(', ')']).filter(|word| !word.contains(['%', '!', '#', ':'])))
    };
    let mut rng = Rng::with_seed(1);
    for sample in std::fs::read_dir("www/samples").unwrap().map(|entry| entry.unwrap().path()) {
        for texts in open(&std::fs::read(&sample).unwrap()).units.iter().take(3).map(texts) {
            let text = &texts[rng.usize(..texts.len())];
            for line in text.lines().indices() {
                assert_eq!(String::from_iter(text.tokens(line).iter().map(|token| token.text)), text.text(line));
            }
            for [old, new] in texts.windows(2).map(|pair| [&pair[0], &pair[1]]).take(12) {
                let rows = TextDiff { old, new, nodes: &Diff::new(old.graph(), new.graph()) }.rows();
                assert!(rows.iter().filter_map(|row| row.old).eq(old.lines().indices()), "{sample:?}");
                assert!(rows.iter().filter_map(|row| row.new).eq(new.lines().indices()), "{sample:?}");
                for row in rows
                    .iter()
                    .filter(|row| row.change == LineChange::Same && sample.ends_with("blowup-changed.log.gz"))
                {
                    assert_eq!(
                        without_numbers(old.text(row.old.unwrap())),
                        without_numbers(new.text(row.new.unwrap()))
                    );
                }
            }
        }
    }
}

#[test]
fn a_sea_of_nodes_is_listed_with_each_operand_before_its_user() {
    let store = open(&std::fs::read("www/samples/Loops-sieve.bgv.gz").unwrap());
    let text = texts(&store.units[0]).swap_remove(3);
    let graph = text.graph();
    for (node, _) in graph.counted_nodes().filter(|(_, node)| node.op != irscope_ir::Op::Phi) {
        let line = text.line_of_node(node).unwrap();
        let block = |line: irscope_text::LineId| text.lines()[line].block;
        for earlier in graph.operands(node).filter_map(|operand| text.line_of_node(operand)) {
            assert!(earlier < line || block(earlier) != block(line) || block(line).is_none(), "{}", text.text(line));
        }
    }
}
