//! FIRRTL circuits, alone or in the Scala compiler's trace log.

mod circuit;
mod cursor;
mod expression;
mod number;
mod pending;
mod statement;
mod text;
mod widths;

use std::io::BufRead;
use std::sync::Arc;

use irscope_ir::Heading;
use memchr::memmem;

use self::circuit::Finished;
use self::cursor::Cursor;
use self::text::{CircuitText, Failure};
use super::lines::Lines;
use super::pass_log::{PassLog, heading};
use super::stream::confirm_end;
use super::{Error, Format};

pub const FORMATS: &[Format] = &[Format { name: "firrtl", title: "FIRRTL", is_text: true, recognise, read }];

const STARTING: &str = "======== Starting ";
const FINISHED: &str = "======== Finished ";
/// How many of the transforms around a phase are named.
const DEEPEST_PATH: usize = 16;

fn recognise(head: &[u8]) -> Option<usize> {
    let first = |sign: &str, fits: fn(&str) -> bool| {
        memmem::find_iter(head, sign).find_map(|at| {
            let (start, around) = surroundings(head, at)?;
            fits(around.trim_ascii_start()).then_some(start)
        })
    };
    let is_log =
        |text: &str| text.starts_with(STARTING) && text.lines().next().is_some_and(|line| line.contains("firrtl."));
    [first("FIRRTL version ", is_version), first("circuit ", is_circuit), first(STARTING, is_log)]
        .into_iter()
        .flatten()
        .min()
}

/// Where the line starts that `at` is near the start of, and some text from there.
fn surroundings(head: &[u8], at: usize) -> Option<(usize, String)> {
    let near = at.saturating_sub(32);
    let start = memchr::memrchr(b'\n', &head[near..at]).map(|end| near + end + 1).or((near == 0).then_some(0))?;
    Some((start, String::from_utf8_lossy(&head[start..head.len().min(at + 2048)]).into_owned()))
}

fn is_version(text: &str) -> bool {
    let line = text.lines().next().and_then(|line| line.strip_prefix("FIRRTL version "));
    line.is_some_and(|rest| rest.starts_with(char::is_numeric) && !rest.trim_ascii_end().contains('\r'))
}

fn is_circuit(text: &str) -> bool {
    let mut lines = text.lines().map(str::trim_ascii);
    let is_module = |line| statement::begins_module(&mut Cursor::new(line)) && statement::opens_block(line);
    // Such a name leaves no room in `text` for the main module, which repeats it.
    let has_long_name =
        |rest: &str| rest.bytes().take_while(|&byte| byte == b'_' || byte.is_ascii_alphanumeric()).count() > 500;
    text.strip_prefix("circuit ").is_some_and(has_long_name)
        || lines
            .next()
            .and_then(text::header)
            .is_some_and(|(_, annotations)| !annotations.is_empty() || lines.any(is_module))
}

fn read(input: &mut dyn BufRead, log: &mut PassLog) -> Result<(), Error> {
    Reader { log, circuit: None, transforms: Vec::new(), is_misnamed: false, has_circuits: false }.read(input)
}

struct Reader<'a, 'b> {
    log: &'a mut PassLog<'b>,
    circuit: Option<CircuitText>,
    /// The transforms of a log that have started and not finished, outermost first.
    transforms: Vec<String>,
    /// The last graph had names that are undeclared or declared twice.
    is_misnamed: bool,
    has_circuits: bool,
}

impl Reader<'_, '_> {
    fn read(&mut self, input: &mut dyn BufRead) -> Result<(), Error> {
        let mut lines = Lines::plain(input);
        let (mut last_line, mut has_line_ending) = (0, true);
        let cut = |line, place: &str| Error::Invalid(format!("the file is cut short at line {line}, within {place}"));
        while lines.advance()? {
            (last_line, has_line_ending) = (lines.number(), lines.is_whole());
            self.line(lines.line(), last_line)?;
            if !has_line_ending && is_torn_banner(lines.line()) {
                return Err(cut(last_line, "a banner"));
            }
        }
        if let Some(transform) = self.transforms.last() {
            return Err(cut(last_line, transform));
        }
        if let Some(circuit) = self.circuit.take() {
            let name = circuit.name().to_owned();
            match confirm_end(input).or(Err(Failure::CutShort)).and_then(|()| circuit.finish_last(has_line_ending)) {
                Ok(circuit) => self.hand_over(circuit)?,
                Err(Failure::CutShort) => {
                    return Err(cut(last_line, &format!("circuit {name} or before its main module")));
                }
                Err(fault) => return Err(Error::Invalid(fault.to_string())),
            }
        }
        if !self.has_circuits {
            return Err(Error::Invalid("no circuit is printed here; a log needs `--log-level trace`".into()));
        }
        Ok(())
    }

    fn line(&mut self, line: &str, number: u64) -> Result<(), Error> {
        let code = line.trim_ascii_start();
        if let Some(banner) = code.strip_prefix(STARTING) {
            self.end_circuit()?;
            let name = banner.trim_end_matches(['=', ' ']);
            self.transforms.push(name.strip_prefix("Transform ").unwrap_or(name).to_owned());
        } else if code.starts_with(FINISHED) {
            self.end_circuit()?;
            self.transforms.pop();
        } else if let Some(header) = text::header(code) {
            self.end_circuit()?;
            self.has_circuits = true;
            self.circuit = Some(CircuitText::new(header, line, number, self.log.detail()));
        } else if let Some(circuit) = &mut self.circuit {
            circuit.add(line, number);
            circuit.check_indentation()?;
        }
        Ok(())
    }

    fn end_circuit(&mut self) -> Result<(), Error> {
        let Some(circuit) = self.circuit.take() else { return Ok(()) };
        let name = circuit.name().to_owned();
        match circuit.finish() {
            Ok(circuit) => return self.hand_over(circuit),
            Err(failure) => {
                let warning = format!("a print of circuit {name} is left out: {failure}");
                self.log.leave_out(self.log.find(&name), &self.heading(), warning);
            }
        }
        Ok(())
    }

    fn hand_over(&mut self, Finished { name, graph, warning, stray_line }: Finished) -> Result<(), Error> {
        if let Some(line) = stray_line {
            self.log.warn(format!("in circuit {name} at line {line} stands text that is no known statement"));
        }
        // A log prints the same fault again after each transform.
        let was_misnamed = std::mem::replace(&mut self.is_misnamed, warning.is_some());
        let is_known = was_misnamed && self.log.find(&name).is_some();
        if let Some(warning) = warning.filter(|_| !is_known) {
            self.log.warn(format!("in circuit {name} {warning}"));
        }
        if self.log.find(&name).is_none() {
            self.log.close_all();
        }
        let unit = self.log.find_or_open(&name);
        self.log.add(unit, self.heading(), Some(Arc::new(graph)))
    }

    fn heading(&self) -> Heading {
        let Some((transform, outer)) = self.transforms.split_last() else { return heading("circuit", "", Vec::new()) };
        let path = outer.iter().take(DEEPEST_PATH).map(|outer| short_name(outer)).collect();
        heading(format!("After {transform}"), short_name(transform), path)
    }
}

fn is_torn_banner(line: &str) -> bool {
    let is_whole = line.ends_with(" ========") && line.len() > FINISHED.len();
    !line.is_empty()
        && !is_whole
        && [STARTING, FINISHED].iter().any(|start| start.starts_with(line) || line.starts_with(start))
}

/// `ExpandWhens` for `firrtl.passes.ExpandWhens$`.
fn short_name(transform: &str) -> String {
    transform.trim_end_matches('$').rsplit('.').next().unwrap_or(transform).to_owned()
}
