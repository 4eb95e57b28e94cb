//! Follows each function through the sections of a log, and hands its phases to the sink.

use std::hash::BuildHasher;
use std::sync::Arc;

use foldhash::quality::FixedState;
use foldhash::{HashMap, HashSet};

use super::banner::{Banner, Event, Scope};
use super::blame::Blame;
use super::debug::embedded_sources;
use super::demangle::{Titles, demangle};
use super::function::{self, Fault};
use super::section::{Printed, Section};
use crate::{Detail, Error, Sink};
use irscope_ir::{Graph, Source, Unit};

/// The most that is kept of earlier prints in order to spot unchanged ones.
const MOST_REMEMBERED_BYTES: usize = 96 << 20;

/// A function's last print.
struct Print {
    text: String,
    graph: Arc<Graph>,
    /// Of the tables that it was read with.
    stamp: Option<u64>,
    has_weights: bool,
}

impl Print {
    fn bytes(&self) -> usize {
        self.text.len() + self.graph.heap_bytes()
    }

    /// Whether this text, in a section with this stamp, needs no reading.
    fn stands_for(&self, text: &str, stamp: Option<u64>) -> bool {
        match stamp {
            Some(_) => stamp == self.stamp && text == self.text,
            // Weights that are not printed may have changed unseen.
            None => !self.has_weights && same_but_for_numbering(text, &self.text),
        }
    }
}

struct Timeline {
    unit: Unit,
    blame: Blame,
    last: Option<Print>,
    /// The nodes of its last graph, if it has had one.
    size: Option<usize>,
    /// The number of the last section that printed it.
    seen: u64,
}

pub struct Timelines<'a> {
    sink: &'a mut dyn Sink,
    /// In the order in which they began.
    open: Vec<Timeline>,
    index_by_name: HashMap<String, usize>,
    /// How many timelines of each name have ended.
    ended: HashMap<String, u32>,
    /// The function that a loop pass runs on if its banner names none.
    current: Option<usize>,
    module: Option<String>,
    sections: u64,
    remembered_bytes: usize,
    /// Bytes of functions read and not yet spent on listing an idle module pass for each, which keeps that linear.
    credit: usize,
    /// The log is of `-print-changed`.
    only_changes: bool,
    has_graphs: bool,
    titles: Option<Titles>,
    warnings: Vec<String>,
}

impl<'a> Timelines<'a> {
    pub fn new(sink: &'a mut dyn Sink) -> Self {
        Timelines {
            titles: (sink.detail() == Detail::Full).then(Titles::default),
            sink,
            open: Vec::new(),
            index_by_name: HashMap::default(),
            ended: HashMap::default(),
            current: None,
            module: None,
            sections: 0,
            remembered_bytes: 0,
            credit: 0,
            only_changes: false,
            has_graphs: false,
            warnings: Vec::new(),
        }
    }

    pub fn warn(&mut self, message: String) {
        self.warnings.push(message);
    }

    pub fn has_graphs(&self) -> bool {
        self.has_graphs
    }

    /// Ends all timelines. The warnings are dropped if one cause `explains_warnings` all.
    pub fn finish(&mut self, explains_warnings: bool) {
        self.close_all();
        self.warnings.drain(..).filter(|_| !explains_warnings).for_each(|warning| self.sink.warn(warning));
    }

    pub fn take(&mut self, section: &Section) -> Result<(), Error> {
        self.sections += 1;
        self.credit = self.credit.saturating_add(section.text.len());
        // A module with no banner in a log is the compiler's output, and shows the work of the last pass.
        let output = Banner { text: "module".into(), event: Event::Before, ..Banner::default() };
        let banner = match &section.banner {
            Some(banner) => banner,
            None if self.open.is_empty() => return self.take_module(&output, section),
            None => &output,
        };
        let is_start = banner.event == Event::Start;
        if is_start || (section.module.is_some() && self.module.is_some() && section.module != self.module) {
            self.close_all();
        }
        if section.module.is_some() {
            self.module.clone_from(&section.module);
        }
        self.only_changes |= is_start || banner.event == Event::Unchanged;
        match banner.event {
            Event::Ignored => Ok(()),
            _ if section.functions.is_empty() => {
                self.take_graphless(banner, section.is_loop.then(|| FixedState::default().hash_one(&section.text)))
            }
            _ => self.take_functions(banner, section),
        }
    }

    /// Takes a module that is no part of a log, so that each function has just one graph.
    fn take_module(&mut self, banner: &Banner, section: &Section) -> Result<(), Error> {
        let sources = embedded_sources(&section.tables);
        for function in &section.functions {
            self.take_function(banner, section, function, &sources)?;
            self.close_all();
        }
        Ok(())
    }

    fn take_functions(&mut self, banner: &Banner, section: &Section) -> Result<(), Error> {
        let sources = embedded_sources(&section.tables);
        // Under -print-module-scope, the functions that the pass did not run on count only if they have changed.
        let is_partial = section.module.is_some() && banner.scope != Scope::Module && !banner.subject.is_empty();
        let subjects: HashSet<usize> =
            if is_partial { self.subjects(banner) } else { Vec::new() }.into_iter().collect();
        for function in &section.functions {
            let known = self.index_by_name.get(&function.name).copied();
            if let Some(index) = known.filter(|index| is_partial && !subjects.contains(index)) {
                let (timeline, text) = (&mut self.open[index], &section.text[function.span.clone()]);
                timeline.seen = self.sections;
                if timeline.last.as_ref().is_none_or(|last| same_but_for_numbering(text, &last.text)) {
                    continue;
                }
            }
            self.take_function(banner, section, function, &sources)?;
        }
        if is_partial {
            self.subjects(banner);
        }
        if section.module.is_some() && !section.is_damaged {
            self.close_unless(Some(self.sections));
        }
        Ok(())
    }

    fn take_function(
        &mut self,
        banner: &Banner,
        section: &Section,
        function: &Printed,
        sources: &[Source],
    ) -> Result<(), Error> {
        let index = self.timeline(&function.name);
        (self.current, self.open[index].seen) = (Some(index), self.sections);
        let Some(graph) = self.graph(index, section, function) else { return Ok(()) };
        let Timeline { unit, blame, size, .. } = &mut self.open[index];
        let before = size.replace(graph.nodes().len());
        let pass = blame.settle(
            banner,
            before.map_or(1.0, |before| graph.nodes().len() as f64 / before as f64),
            self.only_changes,
        );
        let is_used = |source: &&Source| graph.positions().iter().any(|at| graph.text(at.file) == source.file);
        let sources: Vec<_> = sources.iter().filter(|_| before.is_none()).filter(is_used).collect();
        self.has_graphs = true;
        self.sink.phase(unit, crate::attribution::phase(banner.text.clone(), pass, Vec::new(), Some(graph)))?;
        for source in sources {
            self.sink.source(unit, source.clone());
        }
        Ok(())
    }

    fn graph(&mut self, index: usize, section: &Section, function: &Printed) -> Option<Arc<Graph>> {
        let (text, stamp) = (&section.text[function.span.clone()], section.tables.stamp());
        let last = self.open[index].last.as_ref();
        if let Some(last) = last.filter(|last| last.stands_for(text, stamp)) {
            return Some(last.graph.clone());
        }
        let graph = match function::parse(text, section.banner.is_some(), &section.tables, self.titles.as_mut()) {
            Ok(graph) => {
                last.filter(|last| *last.graph == graph).map_or_else(|| graph.into(), |last| last.graph.clone())
            }
            Err(Fault { at, cause }) => {
                let line = function.line
                    + memchr::memchr_iter(b'\n', text.as_bytes()).take_while(|&end| end < at).count() as u64;
                self.warn(format!("the function {} cannot be read at line {line}: {cause}", function.name));
                return None;
            }
        };
        if section.banner.is_some() {
            let has_weights = graph.all_successors().iter().any(|successor| successor.probability.is_some());
            self.remember(index, Print { text: text.to_owned(), graph: graph.clone(), stamp, has_weights });
        }
        Some(graph)
    }

    fn remember(&mut self, index: usize, print: Print) {
        if self.remembered_bytes > MOST_REMEMBERED_BYTES {
            self.open.iter_mut().for_each(|timeline| timeline.last = None);
            self.remembered_bytes = 0;
        }
        self.remembered_bytes += print.bytes();
        self.remembered_bytes -= self.open[index].last.replace(print).map_or(0, |old| old.bytes());
    }

    /// Takes a section that printed no whole function.
    fn take_graphless(&mut self, banner: &Banner, lone_loop: Option<u64>) -> Result<(), Error> {
        let is_loop_deleted = banner.event == Event::Invalidated && banner.pass.contains("Loop");
        if banner.event != Event::Unchanged && lone_loop.is_none() && !is_loop_deleted {
            return Ok(());
        }
        for index in self.subjects(banner) {
            let Timeline { unit, blame, .. } = &mut self.open[index];
            match lone_loop {
                Some(digest) => blame.loop_printed(banner, digest, self.only_changes),
                None if is_loop_deleted => blame.loop_deleted(&banner.pass),
                None => {}
            }
            self.sink
                .phase(unit, crate::attribution::phase(banner.text.clone(), banner.pass.clone(), Vec::new(), None))?;
        }
        Ok(())
    }

    /// The timelines that a banner is about. The last of them becomes the current one.
    fn subjects(&mut self, banner: &Banner) -> Vec<usize> {
        let named: Vec<usize> = match &banner.scope {
            Scope::Module => {
                let Some(left) = self.credit.checked_sub(self.open.len()) else { return Vec::new() };
                self.credit = left;
                return (0..self.open.len()).collect();
            }
            Scope::Functions(names) => names.iter().filter_map(|name| self.index_by_name.get(name).copied()).collect(),
            Scope::Unnamed => Vec::new(),
        };
        // An unknown name is a loop's, unless the banner is clear that it is a function's.
        let names_function = banner.subject.starts_with('(') || banner.subject.contains(" in function ");
        if named.is_empty() && !names_function && banner.is_about_loop() {
            return self.current.into_iter().collect();
        }
        self.current = named.last().copied();
        named
    }

    fn timeline(&mut self, name: &str) -> usize {
        if let Some(&index) = self.index_by_name.get(name) {
            return index;
        }
        let series = self.ended.get(name).copied().unwrap_or(0);
        let title = demangle(name);
        let is_library = title.as_ref().is_some_and(|title| super::library::is_library(name, title));
        let unit = Unit { name: name.to_owned(), title, series, is_library, ..Unit::default() };
        self.index_by_name.insert(name.to_owned(), self.open.len());
        self.open.push(Timeline { unit, blame: Blame::default(), last: None, size: None, seen: 0 });
        self.open.len() - 1
    }

    pub fn close_all(&mut self) {
        self.close_unless(None);
    }

    /// Ends the timelines that the section with this number did not print.
    fn close_unless(&mut self, section: Option<u64>) {
        if self.open.iter().all(|timeline| Some(timeline.seen) == section) {
            return;
        }
        let current = self.current.map(|index| self.open[index].unit.name.clone());
        for Timeline { unit, last, size, .. } in self.open.extract_if(.., |timeline| Some(timeline.seen) != section) {
            if size.is_some() {
                self.sink.close(&unit);
            }
            self.remembered_bytes -= last.map_or(0, |last| last.bytes());
            self.ended.insert(unit.name, unit.series + 1);
        }
        let names = self.open.iter().map(|timeline| timeline.unit.name.clone());
        self.index_by_name = names.zip(0..).collect();
        self.current = current.and_then(|name| self.index_by_name.get(&name).copied());
    }
}

/// Whether two prints differ only in the numbers of metadata and attribute groups, which each section gives anew.
fn same_but_for_numbering(left: &str, right: &str) -> bool {
    if left == right {
        return true;
    }
    let (mut left, mut right) = (left.as_bytes(), right.as_bytes());
    let digits = |text: &[u8]| text.iter().take_while(|byte| byte.is_ascii_digit()).count();
    let mut is_quoted = false;
    while let Some(at) = memchr::memchr3(b'!', b'#', b'"', left) {
        let Some(rest) = right.strip_prefix(&left[..=at]) else { return false };
        is_quoted ^= left[at] == b'"';
        (left, right) = (&left[at + 1..], rest);
        if !is_quoted {
            (left, right) = (&left[digits(left)..], &right[digits(right)..]);
        }
    }
    left == right
}
