//! Tells a file's format from its content.

use super::stream::Stream;
use super::{Error, Format, formats};

/// Enough for a sign at the very start, which nothing can come before.
const GLANCE: usize = 1 << 12;
const WINDOW: usize = 1 << 20;
/// How much other output may come before a dump in a log.
const FURTHEST: usize = 32 << 20;

/// Files that are none of ours whatever text they hold: the offset of their magic, the magic, and what to say.
const STRANGERS: &[(usize, &[u8], &str)] = &[
    (0, b"BC\xc0\xde", BITCODE),
    (0, b"\xde\xc0\x17\x0b", BITCODE),
    (0, b"ML\xefR", "this is MLIR bytecode; to see its code, lower it and run `mlir-translate --mlir-to-llvmir`"),
    (0, b"\x7fELF", MACHINE_CODE),
    (0, b"MZ\x90\0", MACHINE_CODE),
    (0, b"MZx\0", MACHINE_CODE),
    (0, b"\xcf\xfa\xed\xfe", MACHINE_CODE),
    (0, b"!<arch>\n", MACHINE_CODE),
    (0, b"\0asm", "this is a WebAssembly module, not a dump of its compiler's IR"),
    (0, b"\xca\xfe\xba\xbe", "this is a Java class file; run it on GraalVM with -Djdk.graal.Dump=:2 to get a dump"),
    (257, b"ustar", "this is a tar archive; unpack it with `tar -xf`, or make a zip"),
    (0, b"\xfd7zXZ\0", "this is compressed with xz; unpack it with `xz -d`"),
    (4, b"1AY&SY", "this is compressed with bzip2; unpack it with `bzip2 -d`"),
    (0, b"\x04\x22\x4d\x18", "this is compressed with LZ4; unpack it with `lz4 -d`"),
    (0, b"7z\xbc\xaf", "this is a 7-Zip archive; unpack it first"),
    (0, b"Rar!\x1a", "this is a RAR archive; unpack it first"),
    (0, b"%PDF-", "this is a PDF document"),
    (0, b"\x89PNG", PICTURE),
    (0, b"\xff\xd8\xff", PICTURE),
    (0, b"version https://git-lfs", "this is a Git LFS pointer; fetch the file itself with `git lfs pull`"),
];
const BITCODE: &str = "this is LLVM bitcode; run `llvm-dis` on it and open the .ll file";
const MACHINE_CODE: &str = "this is an executable, library or object file, not a dump of its compiler's IR";
const PICTURE: &str = "this is a picture; open the dump that it was drawn from";

/// Text that is none of ours: how some line of it starts, and what to say.
const NEIGHBOURS: &[(&[&str], &str)] = &[
    (&["<svg"], PICTURE),
    (&["<graphDocument"], "this is IGV's XML; have Graal write BGV with -Djdk.graal.PrintGraph=File"),
    (&["begin_compilation", "begin_cfg"], "this is a C1 Visualizer file; open the .bgv or turbo-*.json beside it"),
    (
        &[
            "func.func ",
            "llvm.func ",
            "\"builtin.module\"",
            "module {",
            "module attributes ",
            "firrtl.circuit ",
            "hw.module ",
        ],
        "this looks like MLIR; open the .fir that it came from, or the output of `mlir-translate --mlir-to-llvmir`",
    ),
    (&["# Machine code for function"], "this is LLVM's machine IR; print the passes before instruction selection"),
    (&["#version "], "this looks like GLSL source; compile it with `glslang -V` and open the .spv file"),
    (&["fn ", "pub fn ", "use std::"], "this looks like Rust source; compile it with `rustc --emit=llvm-ir`"),
    (
        &["public class ", "import java.", "public static "],
        "this looks like Java source; run it on GraalVM with -Djdk.graal.Dump=:2 to get a dump",
    ),
    (&["function "], "this looks like JavaScript source; run it with `node --trace-turbo` to get a dump"),
    (
        &["#include", "#define ", "#pragma ", "int main(", "typedef ", "template <", "static int ", "void ", "int "],
        "this looks like C or C++ source; compile it with `clang -S -emit-llvm` and open the .ll file",
    ),
    (&[".text", ".globl", ".section"], "this looks like assembly; ask the compiler for its IR, as with `-emit-llvm`"),
];

/// The stream's format, or an error that says what the stream seems to be instead.
pub fn detect(stream: &mut Stream) -> Result<&'static Format, Error> {
    let glance = stream.head(GLANCE)?;
    if let Some(cause) = stranger(glance) {
        return Err(Error::Invalid(cause.into()));
    }
    if let Some((0, format)) = earliest(glance, |_| true) {
        return Ok(format);
    }
    if let Some((_, format)) = earliest(stream.head(WINDOW)?, |_| true) {
        return Ok(format);
    }
    match search_log(stream)? {
        Some(format) => Ok(format),
        None => Err(Error::Invalid(describe(stream.head(WINDOW)?).into())),
    }
}

fn earliest(head: &[u8], is_candidate: fn(&Format) -> bool) -> Option<(usize, &'static Format)> {
    let candidates = formats().filter(|format| is_candidate(format));
    candidates.filter_map(|format| Some(((format.recognise)(head)?, format))).min_by_key(|&(sign, _)| sign)
}

/// Looks on through text, in windows that start at a line and overlap.
fn search_log(stream: &mut Stream) -> Result<Option<&'static Format>, Error> {
    for start in (WINDOW - GLANCE..FURTHEST).step_by(WINDOW - GLANCE) {
        let window = stream.head(start + WINDOW)?.get(start..).unwrap_or_default();
        let Some(line_end) = memchr::memchr(b'\n', window).filter(|_| !window.contains(&0)) else { break };
        if let Some((_, format)) = earliest(&window[line_end + 1..], |format| format.is_text) {
            return Ok(Some(format));
        }
    }
    Ok(None)
}

fn stranger(head: &[u8]) -> Option<&'static str> {
    let text = head.trim_ascii_start();
    let opens_with = |tag: &[u8]| text.get(..tag.len()).is_some_and(|start| start.eq_ignore_ascii_case(tag));
    if opens_with(b"<!doctype html") || opens_with(b"<html") {
        return Some("this is an HTML page, perhaps an error or a sign-in page; download the raw file instead");
    }
    let found = STRANGERS.iter().find(|(at, magic, _)| head.get(*at..).is_some_and(|rest| rest.starts_with(magic)));
    found.map(|(_, _, cause)| *cause)
}

fn describe(head: &[u8]) -> &'static str {
    let lines = || head.split(|&byte| byte == b'\n').map(<[u8]>::trim_ascii_start);
    let fits = |starts: &[&str]| lines().any(|line| starts.iter().any(|start| line.starts_with(start.as_bytes())));
    match head.trim_ascii() {
        [] => "the file is empty",
        [1..=127, 0, 1..=127, 0, ..] | [0, 1..=127, 0, 1..=127, ..] => {
            "this looks like UTF-16 text without a byte-order mark; save it as UTF-8"
        }
        binary if binary.contains(&0) => "this is binary data of no known format",
        text if text.contains(&b'\r') && !text.contains(&b'\n') => {
            "the lines end in CR alone; save them with LF or CRLF"
        }
        [b'{' | b'[', rest @ ..] if matches!(rest.trim_ascii_start(), [b'"' | b'{' | b'[', ..]) => {
            "this is JSON, but of no known kind (Graph JSON has \"irscope\": 1)"
        }
        _ => NEIGHBOURS.iter().find(|(starts, _)| fits(starts)).map_or("no dump was found in this text", |near| near.1),
    }
}
