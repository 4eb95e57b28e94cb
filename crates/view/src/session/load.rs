//! Takes in a dump as it is read, and chooses the graph to open on.

use std::cmp::Reverse;

use super::Session;
use super::act::Aim;
use crate::pages::sidebar;
use irscope_link::Placed;
use irscope_state::ViewState;
use irscope_store::runs::pair_units;
use irscope_store::timeline::Snapshot;
use irscope_store::{Content, Dump, Event};

impl Session {
    /// Looks at a dump that has been read to its end.
    pub fn new(dump: Dump) -> Self {
        let mut session = Session { dump, ..Session::default() };
        session.finish(None);
        session
    }

    /// Adds to a dump that is still being read. What is already there adds nothing to the cost.
    pub fn feed(&mut self, events: impl IntoIterator<Item = Event<Snapshot>>) {
        (self.is_loading, self.has_grown) = (true, true);
        let shows_nothing = self.current.as_ref().is_none_or(|current| current.shown.graph().nodes().len() <= 1);
        for event in events {
            let changed = match event {
                Event::Unit(_) => Some(self.dump.timelines.len()),
                Event::Phase { unit, content: Content::New(_), .. } => Some(self.cursor.timeline(unit)),
                _ => None,
            };
            self.dump.apply(&mut self.cursor, event);
            let Some(unit) = changed else { continue };
            sidebar::update_unit(self.context(), unit);
            self.history.take_if(|_| unit == self.state.unit);
            let last = self.dump.timelines[unit].steps.len().checked_sub(1);
            if let Some(step) = last.filter(|_| shows_nothing && !self.is_steered) {
                self.start_at(self.best_start([(self.state.unit, self.state.step), (unit, step)]));
            }
        }
    }

    /// Says that the files still to come are a newer run.
    pub fn start_second_run(&mut self) {
        self.coming_run = Some(self.dump.timelines.len());
    }

    /// Ends the reading, and takes the view that came with the dump.
    pub fn finish(&mut self, wanted: Option<&Placed>) {
        (self.is_loading, self.runs, self.last_way) = (false, None, Some(true));
        self.forget_lists();
        let count = self.dump.timelines.len();
        let announced = self.coming_run.take().filter(|&first| first < count);
        if let Some(state) = wanted.and_then(|wanted| wanted.resolve(&self.dump)) {
            self.adopt(state);
            self.findings = self.find();
            return;
        }
        let second_run = announced.or(self.state.second_run).or_else(|| self.guess_second_run());
        self.state.second_run = second_run.filter(|first| (1..count).contains(first));
        self.findings = self.find();
        if !self.is_steered || announced.is_some() {
            let units = self.dump.timelines.iter().enumerate();
            let places = units.flat_map(|(unit, timeline)| timeline.changes().map(move |(step, _)| (unit, step)));
            self.start_at(self.best_start(places));
        }
    }

    /// Two files that share most units are two runs.
    fn guess_second_run(&self) -> Option<usize> {
        let timelines = &self.dump.timelines;
        let first = (self.dump.files.len() == 2).then(|| timelines.partition_point(|timeline| timeline.file < 1))?;
        (2 * pair_units(&timelines[..first], &timelines[first..]).len() > first).then_some(first)
    }

    /// The first graph with a body in the newer run: in the unit of the first finding, else in one that is not
    /// auxiliary, else in any. Failing that, the first graph.
    fn best_start(&self, places: impl IntoIterator<Item = (usize, usize)>) -> Option<(usize, usize)> {
        places.into_iter().max_by_key(|&(unit, step)| {
            let timeline = &self.dump.timelines[unit];
            let is_fit = timeline.steps.get(step)?.summary()?.has_body() && unit >= self.state.second_run.unwrap_or(0);
            let leads = self.findings.first().is_some_and(|finding| finding.timeline == unit);
            Some((is_fit, is_fit && leads, is_fit && !timeline.unit.is_auxiliary, Reverse((unit, step))))
        })
    }

    fn start_at(&mut self, place: Option<(usize, usize)>) {
        if let Some((unit, step)) = place.filter(|&place| place != (self.state.unit, self.state.step)) {
            self.state = ViewState { unit, step, second_run: self.state.second_run, ..ViewState::default() };
            self.aim = Aim::Afresh;
        }
    }
}
