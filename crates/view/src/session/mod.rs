//! An open dump with its view state.

mod act;
mod anticipate;
mod carry;
mod export;
mod frame;
mod graphs;
mod load;
mod share;

use std::cell::RefCell;
use std::sync::Arc;

use foldhash::HashMap;

pub use export::Export;
pub use frame::{Canvas, Frame, Growth};
pub use share::{LinkOptions, LinkReport};

use super::context::Current;
use super::scene::{Scene, Viewport};
use super::table::{Row, Table};
use super::widget::Offer;
use irscope_analysis::words::file_name;
use irscope_ir::{NodeId, Source};
use irscope_link::Part;
use irscope_state::{TableId, ViewState};
use irscope_store::findings::{Finding, findings};
use irscope_store::runs::Runs;
use irscope_store::{Cursor, Dump};

/// One open dump, as one user looks at it.
#[derive(Default)]
pub struct Session {
    dump: Dump,
    cursor: Cursor,
    is_loading: bool,
    /// More has been read since the last frame.
    has_grown: bool,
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
    /// Whether the next step is likely to be forward or back, until it has been prepared.
    last_way: Option<bool>,
    foreseen: Option<anticipate::Foreseen>,
    history: Option<(ViewState, Vec<Offer>)>,
    tables: RefCell<HashMap<TableId, Table>>,
}

impl Session {
    /// The findings of the dump, or of its newer run.
    fn find(&self) -> Vec<Finding> {
        let first = self.state.second_run.unwrap_or(0);
        let found = findings(&self.dump.timelines[first..]).into_iter();
        found.map(|finding| Finding { timeline: first + finding.timeline, ..finding }).collect()
    }

    fn forget_lists(&mut self) {
        self.tables.get_mut().clear();
        self.graphs.forget_hits();
        self.history = None;
    }

    /// Drops every list but that of the units, which may be very long.
    fn forget_view_lists(&mut self) {
        self.tables.get_mut().retain(|&id, _| id == TableId::Units);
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
        let file = file_name(name);
        let ends =
            self.dump.timelines.iter().take(200).flat_map(|unit| [unit.changes().next(), unit.changes().next_back()]);
        let on_screen = self.current.iter().map(|current| current.shown.study.graph.clone());
        let mut graphs = on_screen.chain(ends.flatten().filter_map(|change| change.1.graph.load()));
        let is_named = graphs.any(|graph| graph.positions().iter().any(|at| file_name(&graph.text(at.file)) == file));
        if is_named {
            self.sources.insert(0, Source { file: file.to_owned(), first_line: 1, text });
        }
        is_named
    }

    /// Some rows of a list in the last frame.
    pub fn rows(&self, table: TableId, first: usize, count: usize) -> Vec<Row> {
        self.tables.borrow().get(&table).map(|table| table.rows(first, count)).unwrap_or_default()
    }
}
