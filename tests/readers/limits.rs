//! Bombs, opened by the real program under a cap on memory and processor time.

#![cfg(target_os = "linux")]

use std::io::{Cursor, Write};
use std::process::Command;

use flate2::Compression;
use flate2::write::GzEncoder;
use irscope_store::Store;

const CIRCUIT: &str = "circuit A :\n  module A :\n    wire w : UInt<1>\n";

/// All that `irscope summary` says of a file. It fails if the program is killed or aborts.
fn said_under_caps(name: &str, bytes: &[u8], mebibytes: usize) -> String {
    let path = format!("{}/bomb-{name}", env!("CARGO_TARGET_TMPDIR"));
    std::fs::write(&path, bytes).unwrap();
    let script = format!("ulimit -d {} && ulimit -t 30 && exec \"$0\" summary \"$1\"", mebibytes << 10);
    let mut shell = Command::new("sh");
    shell.args(["-c", &script, env!("CARGO_BIN_EXE_irscope"), &path]).env("RAYON_NUM_THREADS", "2");
    let output = shell.output().unwrap();
    std::fs::remove_file(path).unwrap();
    let said = String::from_utf8([output.stderr, output.stdout].concat()).unwrap();
    assert!(matches!(output.status.code(), Some(0 | 2)), "{name}: {} {said}", output.status);
    said
}

#[track_caller]
fn assert_refused(name: &str, bytes: &[u8], mebibytes: usize, cause: &str) {
    let said = said_under_caps(name, bytes, mebibytes);
    assert!(said.contains(cause), "{name}: {said:.500}");
}

fn gzip(bytes: &[u8], level: Compression) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), level);
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

/// `head`, then many mebibytes of one byte. The fast level stays within the limit on expansion.
fn flood(head: &[u8], byte: u8, mebibytes: usize, level: Compression) -> Vec<u8> {
    [gzip(head, level), gzip(&vec![byte; 1 << 20], level).repeat(mebibytes)].concat()
}

#[test]
fn a_hundred_gigabytes_in_two_layers_of_gzip() {
    let bomb = gzip(&flood(CIRCUIT.as_bytes(), b' ', 1000, Compression::best()), Compression::best()).repeat(100);
    assert_refused("gzip", &bomb, 400, "unpacks to over 800 times");
}

#[test]
fn a_line_or_a_binary_without_end() {
    assert_refused("line", &flood(CIRCUIT.as_bytes(), b' ', 2000, Compression::fast()), 700, "line 4 passes 256 MiB");
    assert_refused("binary", &flood(b"\x03\x02\x23\x07", 0, 2000, Compression::fast()), 700, "binary passes 256 MiB");
}

#[test]
fn a_long_name_that_every_node_repeats() {
    let name = "m".repeat(4000);
    let wires: String = (0..400_000).map(|wire| format!("    wire w{wire} : Clock\n")).collect();
    let circuit = format!("circuit {name} :\n  module {name} :\n{wires}");
    assert_refused("keys", format!("FIRRTL version 3.0.0\n{circuit}").as_bytes(), 1300, "more than 512 MiB");
}

#[test]
fn a_long_text_that_every_unit_repeats() {
    let module = |head: &str, body: &str| {
        let function = |id| format!("%f{id} = OpFunction %0 None %0\n%l = OpLabel\n{body}\nOpFunctionEnd\n");
        format!("OpCapability Shader\n{head}\n{}", String::from_iter((0..10_000).map(function))).into_bytes()
    };
    let long = "x".repeat(1 << 20);
    let decorated = module(&format!("OpDecorate %g {long}\n%g = OpVariable %0 Input"), "OpReturnValue %g");
    assert_refused("decoration", &decorated, 1300, "over 100 times the dump's size");
    let sourced = module(&format!("%s = OpString \"a\"\nOpSource GLSL 450 %s \"{long}\""), "OpLine %s 1 1\nOpReturn");
    // Only the page reads source text.
    let mut dump = Store::default();
    dump.read(Cursor::new(sourced), "a").unwrap();
    assert_eq!(dump.units.iter().flat_map(|timeline| &timeline.sources).count(), 128);
    assert_eq!(dump.warnings, ["a: at f128, source text passes 128 MiB, which is the limit"]);
}

#[test]
fn symbols_that_are_deep_or_double_at_each_level() {
    let doubling = (0..28).fold("Vb@@".to_owned(), |inner, _| format!("V?$a@{inner}V1@@@"));
    let symbols = [format!("?f@?$a@{doubling}@@YAXXZ"), format!("?{}", "?$".repeat(50_000))];
    let module = String::from_iter(symbols.map(|symbol| format!("define void @\"{symbol}\"() {{\n}}\n")));
    assert!(said_under_caps("symbols", module.as_bytes(), 100).contains("2 units"));
}

#[test]
fn edges_between_two_large_subgraphs() {
    let nodes: String = (0..30_000).map(|node| format!("{node} ")).collect();
    assert_refused("edges", format!("digraph {{ {{{nodes}}} -> {{{nodes}}} }}").as_bytes(), 100, "10000000 edges");
}

#[test]
fn a_count_that_a_file_merely_claims() {
    // A graph with id 0, an empty title, no arguments and no properties, and 2^31 - 1 nodes.
    let bgv = [&b"BIGV\x07\x00\x01"[..], &[0; 12], &[0; 2], &i32::MAX.to_be_bytes()].concat();
    assert_refused("nodes", &bgv, 100, "cut short");
    let words = [0x0723_0203, 0x0001_0000, 0, u32::MAX, 0, 0xffff_0011];
    assert_refused("ids", words.map(u32::to_le_bytes).as_flattened(), 100, "cut short");
}
