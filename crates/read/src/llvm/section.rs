//! Cuts the text into sections: what stands under one banner, or one module.

use std::hash::BuildHasher;
use std::ops::Range;

use foldhash::quality::FixedState;

use super::banner::{Banner, Event};
use super::cursor::function_name;
use super::tables::Tables;
use super::timelines::Timelines;
use crate::lines::Lines;
use crate::{Detail, Error, Sink};

/// A function as it was printed.
pub struct Printed {
    pub name: String,
    /// Its place in the section's text.
    pub span: Range<usize>,
    /// The line of its `define` in the file.
    pub line: u64,
}

/// A module's metadata follows its functions, so they are held until the section ends.
#[derive(Default)]
pub struct Section {
    pub banner: Option<Banner>,
    /// The module's name, if the section printed all of it.
    pub module: Option<String>,
    pub text: String,
    pub functions: Vec<Printed>,
    pub tables: Tables,
    /// A digest of the text, if the section printed only a loop.
    pub lone_loop: Option<u64>,
}

impl Section {
    /// Whether a module that starts now is this section's own.
    fn awaits_module(&self) -> bool {
        let prints =
            self.banner.as_ref().is_none_or(|banner| !matches!(banner.event, Event::Unchanged | Event::Ignored));
        prints && self.module.is_none() && self.functions.is_empty() && self.lone_loop.is_none()
    }
}

struct Splitter<'a> {
    section: Section,
    /// The function whose closing brace is still to come.
    open: Option<Printed>,
    timelines: Timelines<'a>,
    detail: Detail,
    has_seen_diff: bool,
}

pub fn read(input: &mut dyn std::io::BufRead, sink: &mut dyn Sink) -> Result<(), Error> {
    let (detail, timelines) = (sink.detail(), Timelines::new(sink));
    let mut splitter = Splitter { section: Section::default(), open: None, timelines, detail, has_seen_diff: false };
    let ending = splitter.split(&mut Lines::plain(input));
    if !matches!(ending, Err(Error::Stopped)) {
        splitter.end_section()?;
        splitter.timelines.close_all();
    }
    ending?;
    splitter.timelines.expect_graphs()
}

impl Splitter<'_> {
    fn split(&mut self, lines: &mut Lines) -> Result<(), Error> {
        let mut is_torn = false;
        while lines.advance()? {
            let line = lines.line();
            if self.open.is_some() && line.starts_with("  ") && !line.ends_with('}') {
                self.section.text.extend([line, "\n"]);
            } else {
                self.take(line, lines.number())?;
                is_torn = !lines.is_whole() && is_unfinished(line);
            }
        }
        let Section { module, functions, text, tables, .. } = &self.section;
        let place = match (&self.open, functions.last()) {
            (Some(function), _) => format!(", inside the function {}", function.name),
            (_, Some(last)) if module.is_some() && !tables.cover(&text[last.span.clone()]) => {
                ", before the end of its module's attributes and metadata".into()
            }
            _ if is_torn => String::new(),
            _ => return Ok(()),
        };
        Err(Error::Invalid(format!("the dump is cut short at line {}{place}", lines.number())))
    }

    fn take(&mut self, whole_line: &str, number: u64) -> Result<(), Error> {
        let line = whole_line.trim_ascii_start();
        if let Some(banner) = line.starts_with(['*', ';', '#']).then(|| Banner::parse(line)).flatten() {
            self.abandon_function(number);
            self.end_section()?;
            self.section.banner = Some(banner);
        } else if let Some(name) = line.strip_prefix("; ModuleID = ") {
            self.abandon_function(number);
            if !self.section.awaits_module() {
                self.end_section()?;
            }
            self.section.module = Some(name.to_owned());
        } else if let Some((name, _)) = line.starts_with("define ").then(|| function_name(line)).flatten() {
            self.abandon_function(number);
            self.section.tables.note(line, self.detail);
            let start = self.section.text.len();
            self.open = Some(Printed { name: name.into_owned(), span: start..start, line: number });
            self.extend_function(line, line.ends_with('}'));
        } else if self.open.is_some() {
            self.extend_function(whole_line, line.strip_prefix('}').is_some_and(is_blank));
        } else {
            self.take_outside(line, number);
        }
        Ok(())
    }

    fn extend_function(&mut self, line: &str, is_last: bool) {
        self.section.text.extend([line, "\n"]);
        if let Some(mut function) = self.open.take_if(|_| is_last) {
            function.span.end = self.section.text.len();
            self.section.functions.push(function);
        }
    }

    fn abandon_function(&mut self, number: u64) {
        if let Some(Printed { name, line, .. }) = self.open.take() {
            self.timelines.warn(format!("the function {name} at line {line} is cut short at line {number}"));
        }
    }

    fn take_outside(&mut self, line: &str, number: u64) {
        let section = &mut self.section;
        match &mut section.lone_loop {
            Some(digest) if !line.is_empty() => *digest = FixedState::with_seed(*digest).hash_one(line),
            Some(_) => {}
            None if line == "; Preheader:" || line == "; Loop:" => section.lone_loop = Some(0),
            None if !self.has_seen_diff && section.banner.is_some() && is_diff(line) => {
                self.has_seen_diff = true;
                let advice = "use -print-changed or -print-changed=quiet";
                self.timelines.warn(format!("from line {number} the log holds differences, not functions: {advice}"));
            }
            None => section.tables.note(line, self.detail),
        }
    }

    fn end_section(&mut self) -> Result<(), Error> {
        let section = &mut self.section;
        section.tables.seal();
        self.timelines.take(section)?;
        section.tables.end_section();
        section.text.clear();
        section.functions.clear();
        (section.banner, section.module, section.lone_loop) = (None, None, None);
        Ok(())
    }
}

fn is_blank(text: &str) -> bool {
    matches!(text.trim_ascii_start().as_bytes(), [] | [b';', ..])
}

fn is_diff(line: &str) -> bool {
    line.starts_with("+  %") || line.starts_with("-  %")
}

/// Whether a file's last line, which has no line end, stops in the middle of something.
fn is_unfinished(line: &str) -> bool {
    let starts = ["!", "attributes #", "define", "*** ", "; *** ", "; Function Attrs"];
    starts.iter().any(|start| line.starts_with(start)) && !line.ends_with(['}', ')']) && !line.ends_with(" ***")
}
