//! An open dump with its view state.

mod act;
mod carry;
mod export;
mod frame;
mod graphs;
mod share;

use std::cell::RefCell;
use std::sync::Arc;

use foldhash::HashMap;

pub use export::Export;
pub use frame::{Canvas, Frame, Growth};
pub use share::{LinkOptions, LinkReport};

use super::context::Current;
use super::label::base_name;
use super::scene::{Scene, Viewport};
use super::state::{TableId, ViewState};
use super::table::{Row, Table};
use super::widget::Offer;
use crate::analysis::findings::{Finding, findings};
use crate::analysis::runs::{Runs, pair_units};
use crate::analysis::timeline::Snapshot;
use crate::dump::{Cursor, Dump, Event};
use crate::ir::{NodeId, Source};
use crate::link::{Part, Placed};

/// One open dump, as one user looks at it.
#[derive(Default)]
pub struct Session {
    dump: Dump,
    cursor: Cursor,
    is_loading: bool,
    /// Where the newer run starts, while that is being read.
    coming_run: Option<usize>,
    /// The user has done something, so the page must no longer choose what to show.
    is_steered: bool,
    findings: Vec<Finding>,
    /// The comparison, and where the second run started for it.
    runs: Option<(usize, Runs)>,
    sources: Vec<Source>,
    part: Option<Arc<Part>>,
    state: ViewState,
    viewport: Viewport,
    aim: act::Aim,
    graphs: graphs::Graphs,
    current: Option<Current>,
    scene: Option<Scene>,
    history: Option<(ViewState, Vec<Offer>)>,
    tables: RefCell<HashMap<TableId, Table>>,
}

impl Session {
    /// Looks at a dump that has been read to its end.
    pub fn new(dump: Dump) -> Self {
        let mut session = Session { dump, ..Session::default() };
        session.finish(None);
        session
    }

    /// Adds to a dump that is still being read.
    pub fn feed(&mut self, events: impl IntoIterator<Item = Event<Snapshot>>) {
        self.is_loading = true;
        events.into_iter().for_each(|event| self.dump.apply(&mut self.cursor, event));
        self.forget_lists();
        if !self.is_steered && self.current.as_ref().is_none_or(|current| current.shown.graph().nodes().len() <= 1) {
            self.choose_start();
        }
    }

    /// Says that the files still to come are a newer run.
    pub fn start_second_run(&mut self) {
        self.coming_run = Some(self.dump.timelines.len());
    }

    /// Ends the reading, and takes the view that came with the dump. Two files that share most units are two runs.
    pub fn finish(&mut self, wanted: Option<&Placed>) {
        self.is_loading = false;
        let second_run = self.coming_run.take().filter(|&first| first < self.dump.timelines.len());
        self.forget_lists();
        let timelines = &self.dump.timelines;
        let start_of = |file| timelines.partition_point(|timeline| timeline.file < file);
        let look_alike = |&first: &usize| 2 * pair_units(&timelines[..first], &timelines[first..]).len() > first;
        let guess = || (self.dump.files.len() == 2).then(|| start_of(1)).filter(look_alike);
        self.state.second_run =
            second_run.or(self.state.second_run).or_else(guess).filter(|first| (1..timelines.len()).contains(first));
        self.findings = self.find();
        self.runs = None;
        if let Some(state) = wanted.and_then(|wanted| wanted.resolve(&self.dump)) {
            self.restore(state);
        } else if !self.is_steered || second_run.is_some() {
            self.choose_start();
        }
    }

    /// The findings of the dump, or of its newer run.
    fn find(&self) -> Vec<Finding> {
        let first = self.state.second_run.unwrap_or(0);
        let found = findings(&self.dump.timelines[first..]).into_iter();
        found.map(|finding| Finding { timeline: first + finding.timeline, ..finding }).collect()
    }

    /// Opens on the first graph with a body; once all is read, in the unit of the first finding.
    fn choose_start(&mut self) {
        let (timelines, first) = (&self.dump.timelines, self.state.second_run.unwrap_or(0));
        let start = |unit: usize| Some((unit, timelines[unit].changes().find(|change| change.1.summary.has_body())?.0));
        let leading = self.findings.first().map(|finding| finding.timeline);
        let main = (first..timelines.len()).filter(|&unit| !timelines[unit].unit.is_auxiliary);
        let any = || (0..timelines.len()).find_map(|unit| Some((unit, timelines[unit].changes().next()?.0)));
        let place = leading.into_iter().chain(main).chain(first..timelines.len()).find_map(start).or_else(any);
        if let Some((unit, step)) = place.filter(|&place| place != (self.state.unit, self.state.step)) {
            self.state = ViewState { unit, step, second_run: self.state.second_run, ..ViewState::default() };
            self.aim = act::Aim::Afresh;
        }
    }

    fn forget_lists(&mut self) {
        self.tables.get_mut().clear();
        self.graphs.forget_hits();
        self.history = None;
    }

    pub fn dump(&self) -> &Dump {
        &self.dump
    }

    pub fn state(&self) -> &ViewState {
        &self.state
    }

    /// The selected node, if the last frame's graph has it.
    pub fn selected_node(&self) -> Option<NodeId> {
        self.current.as_ref()?.node
    }

    /// Whether there is a graph to show yet.
    pub fn has_graph(&self) -> bool {
        self.dump.timelines.get(self.state.unit).is_some_and(|timeline| timeline.changes().next().is_some())
    }

    /// Whether the next frame would show another graph than the last, without the user having asked for it.
    pub fn has_moved(&self) -> bool {
        matches!(self.aim, act::Aim::Afresh) || self.current.is_none()
    }

    /// Takes a file as source text, if the dump's positions name it.
    pub fn add_source(&mut self, name: &str, text: String) -> bool {
        let file = base_name(name);
        let ends =
            self.dump.timelines.iter().take(200).flat_map(|unit| [unit.changes().next(), unit.changes().next_back()]);
        let on_screen = self.current.iter().map(|current| current.shown.study.graph.clone());
        let mut graphs = on_screen.chain(ends.flatten().filter_map(|change| change.1.graph.load()));
        let is_named = graphs.any(|graph| graph.positions().iter().any(|at| base_name(&graph.text(at.file)) == file));
        if is_named {
            self.sources.insert(0, Source { file: file.to_owned(), first_line: 1, text });
        }
        is_named
    }

    /// Some rows of a list in the last frame.
    pub fn rows(&self, table: TableId, first: usize, count: usize) -> Vec<Row> {
        self.tables.borrow().get(&table).into_iter().flat_map(Table::rows).skip(first).take(count).cloned().collect()
    }
}
