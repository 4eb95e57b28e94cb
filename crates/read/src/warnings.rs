//! Makes one warning of many that are alike.

use super::{Detail, Error, Sink};
use irscope_ir::{Fate, Phase, Source, Stage, Unit};

/// Warnings of any further kinds are only counted.
const MOST_KINDS: usize = 20;

/// A sink that holds the warnings of one file, and hands on the first of each kind when it is dropped.
pub struct FoldedWarnings<'a> {
    sink: &'a mut dyn Sink,
    kinds: Vec<Kind>,
    others: usize,
}

struct Kind {
    wording: String,
    first: String,
    more: usize,
}

impl<'a> FoldedWarnings<'a> {
    pub fn new(sink: &'a mut dyn Sink) -> Self {
        FoldedWarnings { sink, kinds: Vec::new(), others: 0 }
    }
}

impl Drop for FoldedWarnings<'_> {
    fn drop(&mut self) {
        for Kind { first, more, .. } in self.kinds.drain(..) {
            self.sink.warn(if more == 0 { first } else { format!("{first} (and {more} more like it)") });
        }
        if self.others > 0 {
            self.sink.warn(format!("there are {} more warnings, of other kinds", self.others));
        }
    }
}

/// What like warnings share. A warning names its subject, then its place, and then its cause; so this is what follows
/// the place, without numbers and without what stands in quotes or brackets.
fn wording(message: &str) -> String {
    let place = [" at line ", " at byte "].iter().filter_map(|words| message.find(words)).min();
    let (mut depth, mut is_quoted) = (0_usize, false);
    let is_wording = |&sign: &char| {
        match sign {
            '`' | '"' => is_quoted = !is_quoted,
            '(' if !is_quoted => depth += 1,
            ')' if !is_quoted => depth = depth.saturating_sub(1),
            _ => {}
        }
        depth == 0 && !is_quoted && sign.is_alphabetic()
    };
    message[place.unwrap_or(0)..].chars().filter(is_wording).collect()
}

impl Sink for FoldedWarnings<'_> {
    fn warn(&mut self, message: String) {
        let wording = wording(&message);
        match self.kinds.iter().position(|kind| kind.wording == wording) {
            Some(known) => self.kinds[known].more += 1,
            None if self.kinds.len() == MOST_KINDS => self.others += 1,
            None => self.kinds.push(Kind { wording, first: message, more: 0 }),
        }
    }

    fn detail(&self) -> Detail {
        self.sink.detail()
    }

    fn file(&mut self, name: &str, format: &'static str) {
        self.sink.file(name, format);
    }

    fn phase(&mut self, unit: &Unit, phase: Phase) -> Result<(), Error> {
        self.sink.phase(unit, phase)
    }

    fn stage(&mut self, unit: &Unit, stage: Stage, nth: usize) {
        self.sink.stage(unit, stage, nth);
    }

    fn source(&mut self, unit: &Unit, source: Source) {
        self.sink.source(unit, source);
    }

    fn fate(&mut self, unit: &Unit, fate: Fate) {
        self.sink.fate(unit, fate);
    }

    fn source_file(&mut self, path: &str, text: String) {
        self.sink.source_file(path, text);
    }

    fn skip(&mut self, path: &str, cause: String) {
        self.sink.skip(path, cause);
    }

    fn close(&mut self, unit: &Unit) {
        self.sink.close(unit);
    }
}
