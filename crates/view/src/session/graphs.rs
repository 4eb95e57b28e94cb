//! Unpacks, analyses and compares the graphs on screen, and keeps the last few.

use std::collections::BTreeMap;
use std::rc::Rc;
use std::sync::Arc;

use super::Session;
use crate::context::{Compared, Current};
use crate::search::Query;
use crate::shown::Shown;
use irscope_analysis::structure::Diff;
use irscope_link::Part;
use irscope_state::{Against, ProbabilityEdit};
use irscope_store::timeline::{Snapshot, Timeline};

const KEPT_GRAPHS: usize = 4;
const KEPT_BYTES: usize = 32 << 20;
/// The search marks the timeline as far from the current phase as this many nodes reach.
const SEARCHED_NODES: u32 = 400_000;

#[derive(Default)]
pub(super) struct Graphs {
    /// The latest first.
    recent: Vec<(Arc<Snapshot>, Vec<ProbabilityEdit>, Rc<Shown>)>,
    /// The latest first, each with its later graph.
    compared: Vec<(Rc<Shown>, Rc<Compared>)>,
    /// For a unit and a search, the number of hits at each step that made a new graph.
    hits: ((usize, String), BTreeMap<usize, usize>),
}

impl Graphs {
    pub fn forget_hits(&mut self) {
        self.hits = Default::default();
    }

    pub fn hits(&self) -> &BTreeMap<usize, usize> {
        &self.hits.1
    }
}

impl Session {
    pub(super) fn timeline(&self) -> &Timeline {
        &self.dump.timelines[self.state.unit]
    }

    pub(super) fn shown_at(&mut self, (unit, step): (usize, usize)) -> Option<Rc<Shown>> {
        let snapshot = self.dump.timelines.get(unit)?.steps.get(step)?.snapshot.clone()?;
        let is_carried = |part: &Arc<Part>| {
            let carried = self
                .dump
                .timelines
                .get(part.unit)
                .and_then(|timeline| timeline.steps.get(part.step)?.snapshot.as_ref());
            carried.is_some_and(|carried| Arc::ptr_eq(carried, &snapshot))
        };
        let part = self.part.clone().filter(is_carried);
        let edits = if unit == self.state.unit { self.state.edits.clone() } else { Vec::new() };
        let recent = &mut self.graphs.recent;
        let entry = match recent.iter().position(|entry| Arc::ptr_eq(&entry.0, &snapshot) && entry.1 == edits) {
            Some(place) => recent.remove(place),
            None => {
                let shown = Shown::new(snapshot.graph.load()?, &edits, part);
                (snapshot, edits, Rc::new(shown))
            }
        };
        recent.retain(|kept| kept.2.graph().heap_bytes() < KEPT_BYTES);
        recent.truncate(KEPT_GRAPHS - 1);
        recent.insert(0, entry);
        Some(recent[0].2.clone())
    }

    /// The timeline and step of the graph on the other side of a diff.
    fn place_of(&self, against: Against) -> Option<(usize, usize)> {
        let (unit, step) = (self.state.unit, self.state.step);
        match against {
            Against::Step(step) => Some((unit, step)),
            Against::Previous => {
                Some((unit, self.timeline().changes().filter(|change| change.0 <= step).nth_back(1)?.0))
            }
            Against::OtherRun => {
                let pair = self.context().pair()?;
                // The old run as far as it got before the new run's next phase.
                let so_far = pair.phases.iter().take_while(|phase| phase[1].is_none_or(|new| new <= step));
                let aligned = pair.phases.iter().find(|phase| phase[1] == Some(step)).and_then(|phase| phase[0]);
                let first = pair.first_difference.filter(|first| first.steps[1] == step).map(|first| first.steps[0]);
                Some((pair.old, first.or(aligned).or_else(|| so_far.filter_map(|phase| phase[0]).last())?))
            }
        }
    }

    pub(super) fn compare(&mut self, after: &Rc<Shown>, place: (usize, usize)) -> Option<Rc<Compared>> {
        let is_same = |kept: &&(Rc<Shown>, Rc<Compared>)| Rc::ptr_eq(&kept.0, after) && kept.1.place == place;
        if let Some(kept) = self.graphs.compared.iter().find(is_same) {
            return Some(kept.1.clone());
        }
        let before = self.shown_at(place)?;
        // Two runs hand out ids independently.
        let compare = if place.0 == self.state.unit { Diff::new } else { Diff::matching };
        let compared = Rc::new(Compared { diff: compare(before.graph(), after.graph()), before, place });
        self.graphs.compared.retain(|kept| kept.0.graph().heap_bytes() < KEPT_BYTES);
        self.graphs.compared.truncate(KEPT_GRAPHS - 1);
        self.graphs.compared.insert(0, (after.clone(), compared.clone()));
        Some(compared)
    }

    /// Brings `current` up to the state.
    pub(super) fn load_current(&mut self) {
        self.current = None;
        let Some(shown) = self.shown_at((self.state.unit, self.state.step)) else { return };
        let query = Query::new(&self.state.search);
        let against = self.state.against.or(query.needs_diff().then_some(Against::Previous));
        let compared = against.and_then(|against| self.place_of(against)).and_then(|place| self.compare(&shown, place));
        let hits = query.hits(&shown, compared.as_ref().map(|compared| &compared.diff));
        self.current = Some(Current::new(&self.state, shown, compared.filter(|_| self.state.against.is_some()), hits));
    }

    /// Counts the search's hits in the unit's graphs, the nearest first.
    pub(super) fn search_timeline(&mut self) {
        let key = (self.state.unit, self.state.search.trim().to_owned());
        if self.graphs.hits.0 != key {
            self.graphs.hits = (key, BTreeMap::new());
        }
        let (query, timeline) = (Query::new(&self.state.search), &self.dump.timelines[self.state.unit]);
        let changes: Vec<_> = timeline.changes().filter(|_| !self.state.search.trim().is_empty()).collect();
        let mut nearest: Vec<usize> = (0..changes.len()).collect();
        nearest.sort_by_key(|&change| changes[change].0.abs_diff(self.state.step));
        let mut searched = 0;
        for change in nearest {
            let (step, snapshot) = changes[change];
            searched = snapshot.summary.unique.saturating_add(searched);
            if searched > SEARCHED_NODES {
                break;
            }
            self.graphs.hits.1.entry(step).or_insert_with(|| {
                let Some(graph) = snapshot.graph.load() else { return 0 };
                let before =
                    change.checked_sub(1).filter(|_| query.needs_diff()).and_then(|at| changes[at].1.graph.load());
                let diff = before.map(|before| Diff::new(&before, &graph));
                query.hits(&Shown::new(graph, &[], None), diff.as_ref()).len()
            });
        }
    }
}
