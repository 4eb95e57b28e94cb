//! Undoes what a build log does to a dump: colour codes, a prefix on each line, and the lines of build tools.
//!
//! This stands under detection and under every reader. Binary data passes as it is.

mod pattern;
mod prefix;
mod tools;

use std::io::{self, Read};
use std::ops::Range;

use anstream::adapter::StripBytes;
use prefix::Prefixes;

use crate::lines::REMOVED_LINE;

const CHUNK: usize = 1 << 17;
/// How much of the text from a line's start is looked at to tell what the line is.
const LOOKAHEAD: usize = 1 << 14;
/// Binary formats and archives have a zero byte this early.
const SNIFF_BYTES: usize = 512;
/// A prefix is believed once so many more lines have it too.
const WITNESSES: usize = 2;
const ESCAPE: u8 = 0x1b;

/// A reader of the text that the compiler wrote.
pub struct BuildLog<R> {
    input: R,
    /// Text is cleaned in place. A line end stands before the first line, so that it is like any other.
    buffer: Vec<u8>,
    /// The part of `buffer` that is clean and not yet handed on.
    ready: Range<usize>,
    /// Where the part starts that has not been cleaned.
    raw: usize,
    is_text: Option<bool>,
    /// How the input ended. An error waits until the bytes before it have been read.
    ending: Option<io::Result<()>>,
    colours: StripBytes,
    cleaner: LineCleaner,
}

impl<R: Read> BuildLog<R> {
    /// `starts_dump` tells whether a dump starts in a line.
    pub fn new(input: R, starts_dump: fn(&[u8]) -> bool) -> Self {
        BuildLog {
            input,
            buffer: vec![b'\n'],
            ready: 1..1,
            raw: 0,
            is_text: None,
            ending: None,
            colours: StripBytes::new(),
            cleaner: LineCleaner { known: Prefixes::default(), starts_dump },
        }
    }

    fn refill(&mut self) {
        self.buffer.drain(..self.raw);
        self.ready.start = usize::from(self.is_text.is_none());
        while self.buffer.len() <= LOOKAHEAD && self.ending.is_none() {
            let start = self.buffer.len();
            match self.input.by_ref().take(CHUNK as u64).read_to_end(&mut self.buffer) {
                Ok(CHUNK) => {}
                ending => self.ending = Some(ending.map(drop)),
            }
            if *self.is_text.get_or_insert_with(|| !self.buffer.iter().take(SNIFF_BYTES).any(|&byte| byte == 0)) {
                self.strip_colours(start);
            }
        }
        if self.is_text == Some(true) {
            self.clean_lines(self.buffer.len() - if self.ending.is_some() { 0 } else { LOOKAHEAD });
        } else {
            (self.ready.end, self.raw) = (self.buffer.len(), self.buffer.len());
        }
    }

    fn strip_colours(&mut self, start: usize) {
        let is_in_code = self.colours != StripBytes::new();
        let first = if is_in_code { Some(0) } else { memchr::memchr(ESCAPE, &self.buffer[start..]) };
        if let Some(first) = first {
            let coloured = self.buffer.split_off(start + first);
            self.colours.strip_next(&coloured).for_each(|plain| self.buffer.extend_from_slice(plain));
        }
    }

    /// Cleans the lines that follow a line end before `limit`.
    fn clean_lines(&mut self, limit: usize) {
        // The text from `unmoved` on still stands where it was read, and belongs at `clean`.
        let (mut clean, mut unmoved, mut at) = (0, 0, 0);
        while let Some(start) = self.next_suspect(at, limit) {
            let text = &self.buffer[start..self.buffer.len().min(start + LOOKAHEAD)];
            let Edit { length, is_whole_line, is_continuation } = self.cleaner.edit(text);
            at = start + length;
            if length > 0 {
                let kept = start - usize::from(is_continuation && start > self.ready.start);
                self.buffer.copy_within(unmoved..kept, clean);
                clean += kept - unmoved;
                let mark = if is_whole_line && at < self.buffer.len() { REMOVED_LINE } else { "" };
                self.buffer[clean..][..mark.len()].copy_from_slice(mark.as_bytes());
                (clean, unmoved) = (clean + mark.len(), at);
            }
        }
        self.raw = limit.max(at);
        if unmoved > clean {
            self.buffer.copy_within(unmoved..self.raw, clean);
        }
        self.ready.end = clean + self.raw - unmoved;
    }

    /// The start of the next line that is not plainly the dump's own.
    fn next_suspect(&self, from: usize, limit: usize) -> Option<usize> {
        let starts = memchr::memchr_iter(b'\n', self.buffer.get(from..limit)?).map(|end| from + end + 1);
        starts.into_iter().find(|&start| may_be_foreign(&self.buffer[start..]))
    }
}

impl<R: Read> Read for BuildLog<R> {
    fn read(&mut self, output: &mut [u8]) -> io::Result<usize> {
        while self.ready.is_empty() {
            match &mut self.ending {
                Some(ending) if self.raw == self.buffer.len() => return std::mem::replace(ending, Ok(())).map(|()| 0),
                None if self.is_text == Some(false) => return self.input.read(output),
                _ => self.refill(),
            }
        }
        let length = (&self.buffer[self.ready.clone()]).read(output)?;
        self.ready.start += length;
        Ok(length)
    }
}

/// Rules out most lines of a dump by their first word, so that a clean file costs little.
#[inline]
fn may_be_foreign(line: &[u8]) -> bool {
    let Some(&start) = line.first_chunk::<8>() else { return true };
    let indent = (u64::from_le_bytes(start) ^ u64::from_le_bytes([b' '; 8])).trailing_zeros() as usize / 8;
    match start[indent..] {
        // An opcode of SPIR-V.
        [b'O', b'p', b'A'..=b'Z', ..] => false,
        [b'A'..=b'Z' | b'0'..=b'9', ..] if indent > 0 => true,
        [b'a'..=b'z' | b'A'..=b'Z' | b'0'..=b'9', ..] => indent == 0 && !is_label(line),
        [b'[' | b'#' | b'>' | b'/' | b'\r', ..] => indent == 0,
        _ => false,
    }
}

fn is_label(line: &[u8]) -> bool {
    let (word, rest) = line.split_at(pattern::word(line).len());
    matches!(rest, [b':', b' ' | b'\n', ..]) && !tools::signs_its_lines(word)
}

/// What to take from the start of a line.
#[derive(Default)]
struct Edit {
    length: usize,
    /// It is all of the line but its ending.
    is_whole_line: bool,
    /// The line end before it goes too.
    is_continuation: bool,
}

struct LineCleaner {
    /// The prefixes that this log is known to have. A dump's own line may start like any other.
    known: Prefixes,
    starts_dump: fn(&[u8]) -> bool,
}

impl LineCleaner {
    /// `text` starts with the line, and goes on past it.
    fn edit(&mut self, text: &[u8]) -> Edit {
        let (mut rest, mut unused) = (text, self.known);
        loop {
            let length = text.len() - rest.len();
            if prefix::continues_line(&text[..length]) {
                return Edit { length, is_continuation: true, ..Edit::default() };
            }
            if tools::is_progress(rest) {
                let end = memchr::memchr2(b'\n', b'\r', rest).unwrap_or(rest.len());
                rest = &rest[end..];
                match rest {
                    // A line of progress is overwritten by what follows it.
                    [b'\r', next, ..] if !matches!(next, b'\r' | b'\n') => rest = &rest[1..],
                    _ => return whole_line(text, rest),
                }
            } else if let Some(after) = unused.take_one(rest) {
                rest = after;
            } else if rest.starts_with(b"\r") && tools::is_progress(&rest[1..]) {
                rest = &rest[1..];
            } else if !may_be_foreign(rest) || Prefixes::of(rest).is_empty() {
                return Edit { length, ..Edit::default() };
            } else if self.learn(text) {
                (rest, unused) = (text, self.known);
            } else if tools::is_logged(rest) {
                return whole_line(text, rest);
            } else {
                return Edit { length, ..Edit::default() };
            }
        }
    }

    /// Believes the prefixes of a line if the next lines have them too, or if a dump starts behind them. Returns
    /// whether any is new.
    fn learn(&mut self, text: &[u8]) -> bool {
        let mut lines = text.split_inclusive(|&byte| byte == b'\n');
        let line = lines.next().unwrap_or_default();
        let own = Prefixes::of(line);
        let is_witness = |line: &&[u8]| !line.trim_ascii().is_empty() && !tools::is_progress(self.known.strip(line));
        let shared = lines.filter(is_witness).take(WITNESSES).map(Prefixes::of).reduce(Prefixes::intersection);
        let believed =
            if (self.starts_dump)(own.strip(line)) { own } else { own.intersection(shared.unwrap_or_default()) };
        let known = self.known.union(believed);
        std::mem::replace(&mut self.known, known) != known
    }
}

/// Removes the line that `text` starts with and `rest` stands in, unless it is too long to see its end.
fn whole_line(text: &[u8], rest: &[u8]) -> Edit {
    let end = memchr::memchr(b'\n', rest).or((text.len() < LOOKAHEAD).then_some(rest.len()));
    end.map_or(Edit::default(), |end| Edit {
        length: text.len() - rest.len() + end,
        is_whole_line: true,
        ..Edit::default()
    })
}
