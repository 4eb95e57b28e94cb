//! Gathers a circuit's lines into statements.

use irscope_ir::{BuildError, Listing};

use super::circuit::{Circuit, Finished};
use super::cursor::{Cursor, Expected};
use super::statement::{begins_module, may_open_block, opens_block};
use crate::{Detail, Error};

/// A circuit whose text is being read.
pub struct CircuitText {
    circuit: Circuit,
    /// A line that is indented no further than the circuit's first is some other output.
    margin: usize,
    annotations: Annotations,
    /// The circuit's own lines, if they are to be kept, and the number of the first.
    listing: Option<String>,
    first_line: u64,
    /// A statement waits here until the next line shows that it does not go on.
    held: String,
    held_indent: usize,
    /// The line at which other output began, while it lasts.
    interruption: Option<u64>,
    /// The first line that should stand further in.
    unindented_line: Option<u64>,
    /// The first statement that could not be read: its line, and what it lacks.
    fault: Option<(u64, Expected)>,
}

/// Why a circuit gives no graph.
#[derive(Debug, thiserror::Error)]
pub enum Failure {
    #[error("it is cut short")]
    CutShort,
    #[error("expected {expected} in the statement at line {line}")]
    Syntax { line: u64, expected: Expected },
    #[error(transparent)]
    Build(#[from] BuildError),
}

/// The name in a line such as `circuit Top :`, and what follows the colon.
pub fn header(line: &str) -> Option<(&str, &[u8])> {
    let mut cursor = Cursor::new(line.strip_prefix("circuit ")?);
    let name = cursor.word().ok()?;
    (cursor.eat(":") && matches!(cursor.rest(), [] | [b'%', b'[', ..])).then_some((name, cursor.rest()))
}

impl CircuitText {
    /// Takes the circuit's first line, with its [`header`] and its number.
    pub fn new((name, annotations): (&str, &[u8]), line: &str, first_line: u64, detail: Detail) -> Self {
        let mut text = CircuitText {
            circuit: Circuit::new(name, detail),
            margin: line.len() - line.trim_ascii_start().len(),
            listing: (detail == Detail::Full).then(|| format!("{line}\n")),
            first_line,
            annotations: Annotations::default(),
            held: String::new(),
            held_indent: 0,
            interruption: None,
            unindented_line: None,
            fault: None,
        };
        text.annotations.pass(annotations);
        text
    }

    pub fn name(&self) -> &str {
        &self.circuit.name
    }

    pub fn add(&mut self, line: &str, number: u64) {
        let code = line.trim_ascii_start();
        let indent = line.len() - code.len();
        if self.annotations.depth > 0 || code.starts_with("%[") {
            self.keep(line);
            return self.annotations.pass(code.as_bytes());
        }
        if code.is_empty() || code.starts_with(';') || self.fault.is_some() {
            if self.interruption.is_none() {
                self.keep(line);
            }
            return;
        }
        if self.is_continued_by(code, indent) {
            self.circuit.span.end = self.keep(line) as u32;
            return self.held.extend(["\n", code]);
        }
        self.flush();
        let module_indent = self.circuit.module.as_ref().map(|module| module.indent);
        if indent <= module_indent.unwrap_or(self.margin) && is_misplaced(code, indent <= self.margin) {
            self.unindented_line.get_or_insert(number);
        }
        let is_doubtful = self.interruption.is_some() || module_indent.is_some_and(|module| indent <= module);
        if indent <= self.margin || is_doubtful && !self.circuit.goes_on_with(code) {
            self.interruption.get_or_insert(number);
            return;
        }
        self.circuit.stray_line = self.circuit.stray_line.or(self.interruption.take());
        self.held.push_str(code);
        let end = self.keep(line);
        (self.held_indent, self.circuit.line) = (indent, number);
        self.circuit.span = (end.saturating_sub(code.len())..end).into();
    }

    /// Adds a line to the listing, and returns where it ends there.
    fn keep(&mut self, line: &str) -> usize {
        let Some(listing) = &mut self.listing else { return 0 };
        listing.extend([line, "\n"]);
        listing.len() - 1
    }

    /// Fails if the text has lost the indentation that gives it its meaning.
    pub fn check_indentation(&self) -> Result<(), Error> {
        self.unindented_line.map_or(Ok(()), |line| {
            Err(Error::Invalid(format!(
                "the circuit has lost its indentation at line {line}, as in a copy from a web page; open the raw log \
                 or the file itself"
            )))
        })
    }

    fn is_continued_by(&self, code: &str, indent: usize) -> bool {
        if self.held.is_empty() || indent < self.held_indent {
            return false;
        }
        // Only the first word and the last line are looked at, so that a statement of many lines costs no more for each.
        let ends_block_head = || match self.held.rsplit_once('\n') {
            Some((_, last)) => may_open_block(&self.held) && last.contains(':') && opens_block(&format!("_ {last}")),
            None => opens_block(&self.held),
        };
        code.starts_with(['}', ')', ']']) || indent > self.held_indent && !ends_block_head()
    }

    fn flush(&mut self) {
        if !self.held.is_empty() && self.fault.is_none() {
            self.fault = self.circuit.line(&self.held, self.held_indent).err().map(|lack| (self.circuit.line, lack));
            self.held.clear();
        }
    }

    /// Ends a circuit that something follows.
    pub fn finish(mut self) -> Result<Finished, Failure> {
        self.flush();
        if let Some(mut text) = self.listing {
            text.truncate(text.trim_end_matches('\n').len() + 1);
            self.circuit.builder.set_listing(Listing { text: text.into(), first_line: self.first_line });
        }
        match self.fault {
            Some((line, expected)) => Err(Failure::Syntax { line, expected }),
            None => Ok(self.circuit.finish()?),
        }
    }

    /// Ends a circuit at the end of the file. Nothing marks a circuit's end, so this looks for signs of a cut.
    pub fn finish_last(mut self, has_line_ending: bool) -> Result<Finished, Failure> {
        let is_in_line = !has_line_ending && !self.held.is_empty();
        let (is_sound, is_in_block) = (self.fault.is_none(), opens_block(&self.held) && self.held.starts_with("when"));
        self.flush();
        let is_cut = match self.fault {
            Some(_) => is_sound && is_in_line,
            None => is_in_line && self.circuit.is_unfinished || is_in_block || !self.circuit.has_main,
        };
        if is_cut { Err(Failure::CutShort) } else { self.finish() }
    }
}

/// Whether a line that stands no further in than its module is a port, or a module at the circuit's margin.
fn is_misplaced(code: &str, is_at_margin: bool) -> bool {
    let mut port = Cursor::new(code);
    let is_port = (port.eat_word("input") || port.eat_word("output")) && port.word().is_ok() && port.eat(":");
    is_port && port.ty().is_ok() && port.peek().is_none()
        || is_at_margin && begins_module(&mut Cursor::new(code)) && opens_block(code)
}

/// Finds the end of the JSON in `%[…]`.
#[derive(Default)]
struct Annotations {
    depth: usize,
}

impl Annotations {
    fn pass(&mut self, line: &[u8]) {
        let (mut is_in_string, mut bytes) = (false, line.iter());
        while let Some(byte) = bytes.next() {
            match (byte, is_in_string) {
                (b'"', _) => is_in_string = !is_in_string,
                (b'\\', true) => drop(bytes.next()),
                (b'[', false) => self.depth += 1,
                (b']', false) => self.depth = self.depth.saturating_sub(1),
                _ => {}
            }
        }
    }
}
