//! A view state that finds its units and phases in another reading of the same dump.

use std::collections::{BTreeMap, BTreeSet};

use irscope_state::{Against, ViewState};
use irscope_store::{RunId, RunPair, StepId, StepRef, Store, Timeline, UnitId};
use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use crate::bundle_contents::Contents;
use crate::state_json::{self, note_unknown};

const MEMBERS: [&str; 9] = ["unit", "phase", "against", "second_run", "runs", "stages", "edited", "state", "contents"];

/// A name, and which of the things with that name is meant, from 0.
#[derive(Clone, Debug, Serialize, Deserialize)]
struct Named(String, usize);

impl Named {
    fn new<'a>(mut names: impl Iterator<Item = &'a str> + Clone, index: usize) -> Option<Self> {
        let earlier = names.clone().take(index);
        let name = names.nth(index)?;
        Some(Named(name.to_owned(), earlier.filter(|&other| other == name).count()))
    }

    fn unit(store: &Store, unit: UnitId) -> Option<Self> {
        Named::new(unit_names(store), unit.index())
    }

    fn step(store: &Store, unit: UnitId, step: StepId) -> Option<Self> {
        Named::new(step_names(&store.units[unit]), step.index())
    }

    fn find<'a>(&self, names: impl Iterator<Item = &'a str>) -> Option<usize> {
        let Named(name, nth) = self;
        names.enumerate().filter(|(_, other)| other == name).nth(*nth).map(|(index, _)| index)
    }

    fn find_unit(&self, store: &Store) -> Option<UnitId> {
        self.find(unit_names(store)).map(UnitId::new)
    }

    fn find_step(&self, store: &Store, unit: UnitId) -> Option<StepId> {
        self.find(step_names(&store.units[unit])).map(StepId::new)
    }
}

fn unit_names(store: &Store) -> impl Iterator<Item = &str> + Clone {
    store.units.iter().map(|timeline| &*timeline.unit.name)
}

fn step_names(timeline: &Timeline) -> impl Iterator<Item = &str> + Clone {
    timeline.steps.iter().map(|step| &*step.heading.name)
}

/// A view state that goes by the names of units and phases, not by their numbers.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct NamedView {
    unit: Named,
    phase: Named,
    #[serde(skip_serializing_if = "Option::is_none")]
    against: Option<Named>,
    /// Version 1's word for the first unit of the newer run.
    #[serde(skip_serializing)]
    second_run: Option<Named>,
    /// Each unit that is of another run than the one before it.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    runs: Vec<(Named, RunId)>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    stages: Vec<(Named, [Named; 3])>,
    /// The unit and phase of each of the state's edits.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    edited: Vec<[Named; 2]>,
    /// All the rest.
    state: Option<Box<RawValue>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) contents: Option<Contents>,
    #[serde(skip)]
    unknown: BTreeSet<String>,
}

impl NamedView {
    /// `None` if the store lacks the state's unit or step.
    pub fn new(store: &Store, state: &ViewState) -> Option<Self> {
        let mut state = state.clone().validated(store)?;
        let stages = std::mem::take(&mut state.stages).into_iter().filter_map(|(unit, steps)| {
            let [init, early, late] = steps.map(|step| Named::step(store, unit, step));
            Some((Named::unit(store, unit)?, [init?, early?, late?]))
        });
        let edited = state.edits.iter_mut().map(|edit| {
            let StepRef { unit, step } = edit.at.take()?;
            Some([Named::unit(store, unit)?, Named::step(store, unit, step)?])
        });
        let edited = edited.collect::<Option<_>>()?;
        let against = match state.against.take_if(|against| matches!(against, Against::Step(_))) {
            Some(Against::Step(step)) => Named::step(store, state.unit, step),
            _ => None,
        };
        let mut run = RunId::default();
        let starts = store.units.iter_enumerated().filter(|(_, it)| std::mem::replace(&mut run, it.run) != it.run);
        let (unit, step) = (std::mem::take(&mut state.unit), std::mem::take(&mut state.step));
        Some(NamedView {
            unit: Named::unit(store, unit)?,
            phase: Named::step(store, unit, step)?,
            against,
            second_run: None,
            runs: starts.filter_map(|(unit, timeline)| Some((Named::unit(store, unit)?, timeline.run))).collect(),
            stages: stages.collect(),
            edited,
            state: Some(state_json::write(&ViewState { left_at: Vec::new(), ..state })),
            contents: None,
            unknown: BTreeSet::new(),
        })
    }

    pub fn to_json(&self) -> Box<RawValue> {
        serde_json::value::to_raw_value(self).expect("a view is plain data")
    }

    pub fn from_json(json: &str) -> Option<Self> {
        let mut view: NamedView = serde_json::from_str(json).ok()?;
        let members: BTreeMap<String, IgnoredAny> = serde_json::from_str(json).ok()?;
        for name in members.keys().filter(|name| !MEMBERS.contains(&name.as_str())) {
            note_unknown(&mut view.unknown, "the section", name);
        }
        Some(view)
    }

    /// This view of a bundle, in place of the bundle's `own`.
    pub fn instead_of(self, own: Option<NamedView>) -> Self {
        NamedView { contents: own.and_then(|own| own.contents), ..self }
    }

    /// Gives a store that has been read to its end all that the view says of it. If it lacks the view's unit or phase,
    /// it gets a warning.
    pub fn resolve(&self, store: &mut Store) -> Option<ViewState> {
        self.contents.iter().for_each(|contents| contents.restore(store));
        store.carried.unknown.extend(self.unknown.iter().cloned());
        self.assign_runs(store);
        let state = self.state(store);
        if state.is_none() {
            let (Named(unit, _), Named(phase, _)) = (&self.unit, &self.phase);
            let lacked =
                if self.unit.find_unit(store).is_some() { format!("phase “{phase}” of") } else { "unit".into() };
            store.warnings.push(format!("This is not the view that was shared: the dump has no {lacked} {unit}."));
        }
        state
    }

    fn assign_runs(&self, store: &mut Store) {
        let second_run = self.second_run.iter().map(|first| (first, RunPair::IN_ORDER.new));
        let starts = self.runs.iter().map(|(first, run)| (first, *run)).chain(second_run);
        let is_sound = |&(_, run): &(&Named, RunId)| run.index() <= store.units.len();
        let found = starts.filter(is_sound).filter_map(|(first, run)| Some((first.find_unit(store)?, run)));
        let starts: BTreeMap<UnitId, RunId> = found.collect();
        for (unit, timeline) in store.units.iter_mut_enumerated().filter(|_| !starts.is_empty()) {
            timeline.run = starts.range(..=unit).next_back().map_or(RunId::default(), |(_, &run)| run);
        }
    }

    fn state(&self, store: &mut Store) -> Option<ViewState> {
        let json = self.state.as_ref().map_or("{}", |json| json.get());
        let mut state = state_json::read(json, &mut store.carried.unknown)?;
        state.unit = self.unit.find_unit(store)?;
        state.step = self.phase.find_step(store, state.unit)?;
        if let Some(phase) = &self.against {
            state.against = phase.find_step(store, state.unit).map(Against::Step);
        }
        state.runs = state.runs.or(self.second_run.as_ref().map(|_| RunPair::IN_ORDER));
        let stages = self.stages.iter().filter_map(|(unit, steps)| {
            let unit = unit.find_unit(store)?;
            let [init, early, late] = steps.each_ref().map(|step| step.find_step(store, unit));
            Some((unit, [init?, early?, late?]))
        });
        state.stages = stages.collect();
        let mut edited = self.edited.iter();
        state.edits.retain_mut(|edit| {
            let Some([unit, phase]) = edited.next() else { return true };
            edit.at =
                unit.find_unit(store).and_then(|unit| Some(StepRef { unit, step: phase.find_step(store, unit)? }));
            edit.at.is_some()
        });
        state.validated(store)
    }
}
