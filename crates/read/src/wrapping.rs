//! Notices text whose long lines a console has broken. That cannot be undone, as any line may be just that long.

use std::ops::RangeInclusive;

use super::stream::Stream;
use super::{Error, Format};

const HEAD_BYTES: usize = 1 << 20;
/// How much of the dump is looked at.
const SAMPLE_BYTES: usize = 1 << 18;
const CONSOLE_WIDTHS: RangeInclusive<usize> = 60..=400;
/// Other output may be longer than the width, but only in one line for so many full ones.
const FULL_PER_LONGER: usize = 4;

/// Fails if the dump in a stream has been wrapped.
pub fn refuse_wrapped(stream: &mut Stream, format: &Format) -> Result<(), Error> {
    if !format.is_text {
        return Ok(());
    }
    let head = stream.head(HEAD_BYTES)?;
    let Some(sign) = (format.recognise)(head) else { return Ok(()) };
    let start = memchr::memrchr(b'\n', &head[..sign]).map_or(0, |end| end + 1);
    let text = String::from_utf8_lossy(&head[start..head.len().min(start + SAMPLE_BYTES)]);
    let Some((width, index)) = full_width(&text).and_then(|width| Some((width, first_break(&text, width)?))) else {
        return Ok(());
    };
    let line = memchr::memchr_iter(b'\n', &head[..start]).count() + index + 1;
    Err(Error::Invalid(format!(
        "the lines are wrapped at {width} columns, first at line {line}, as by a console; write the dump straight to a \
         file (in Windows PowerShell, with `cmd /c \"COMMAND 2> FILE\"`)"
    )))
}

/// The width that several lines have and hardly any passes.
fn full_width(text: &str) -> Option<usize> {
    let mut counts = [0; *CONSOLE_WIDTHS.end() + 2];
    for line in text.lines().filter(|line| line.len() >= *CONSOLE_WIDTHS.start()) {
        counts[line.chars().count().min(CONSOLE_WIDTHS.end() + 1)] += 1;
    }
    let mut longer = 0;
    CONSOLE_WIDTHS.rev().find(|&width| {
        longer += counts[width + 1];
        counts[width] >= 2 && counts[width] > FULL_PER_LONGER * longer
    })
}

/// The index of the first line that is broken at `width`, if such breaks are the rule and fall anywhere in a line.
fn first_break(text: &str, width: usize) -> Option<usize> {
    let (mut breaks, mut other_breaks, mut follows_full) = (Vec::new(), 0, false);
    for (index, (line, next)) in text.lines().zip(text.lines().skip(1)).enumerate() {
        let is_full = line.chars().count() == width;
        match (is_broken(line, next), is_full) {
            (true, true) => breaks.push((index, line.bytes().last().filter(|last| !last.is_ascii_digit()))),
            (true, false) if !follows_full => other_breaks += 1,
            _ => {}
        }
        follows_full = is_full;
    }
    let &(first, ending) = breaks.first()?;
    (breaks.len() > other_breaks && breaks.iter().any(|&(_, other)| other != ending)).then_some(first)
}

/// Whether `next` seems to be the rest of `line`.
fn is_broken(line: &str, next: &str) -> bool {
    let is_indented = |line: &str| line.starts_with("  ") || line.starts_with('\t');
    let is_label = |line: &str| line.split(' ').next().is_some_and(|word| word.ends_with(':'));
    let leaves_margin = is_indented(line) && !next.starts_with(['}', ']', ';']) && !is_label(next);
    // A line may open or close a block.
    let inner = line.trim_ascii().trim_end_matches(['{', '[']).trim_start_matches(['}', ']']);
    !next.is_empty() && !is_indented(next) && (leaves_margin || !is_balanced(inner))
}

/// Whether a line closes as many quotes and brackets as it opens.
pub fn is_balanced(line: &str) -> bool {
    let (mut depth, mut is_quoted) = (0_isize, false);
    for byte in line.bytes() {
        match byte {
            b'"' => is_quoted = !is_quoted,
            b'(' | b'[' | b'{' if !is_quoted => depth += 1,
            b')' | b']' | b'}' if !is_quoted => depth -= 1,
            _ => {}
        }
    }
    depth == 0 && !is_quoted
}
