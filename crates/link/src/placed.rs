//! A view state that finds its place in another reading of the same dump.

use index_vec::Idx;
use serde::{Deserialize, Serialize};

use irscope_state::{Against, ViewState};
use irscope_store::Timeline;
use irscope_store::{RunPair, Store, UnitId};

/// A name, and which of the things with that name is meant, from 0.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Named(String, usize);

impl Named {
    fn new(names: &[&str], place: impl Idx) -> Option<Self> {
        let place = place.index();
        let name = *names.get(place)?;
        Some(Named(name.to_owned(), names[..place].iter().filter(|&&other| other == name).count()))
    }

    fn find<I: Idx>(&self, names: &[&str]) -> Option<I> {
        (0..names.len()).filter(|&place| names[place] == self.0).nth(self.1).map(I::from_usize)
    }
}

fn units(dump: &Store) -> Vec<&str> {
    dump.units.iter().map(|timeline| &*timeline.unit.name).collect()
}

fn phases(timeline: &Timeline) -> Vec<&str> {
    timeline.steps.iter().map(|step| &*step.heading.name).collect()
}

/// A view state tied to the names of units and phases, not to their places.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Placed {
    unit: Option<Named>,
    phase: Option<Named>,
    #[serde(skip_serializing_if = "Option::is_none")]
    against: Option<Named>,
    #[serde(skip_serializing_if = "Option::is_none")]
    second_run: Option<Named>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    stages: Vec<(Named, [Named; 3])>,
    /// All the rest.
    state: Box<ViewState>,
}

impl Placed {
    pub fn new(dump: &Store, state: &ViewState) -> Self {
        let Some(mut state) = state.clone().validated(dump) else { return Placed::default() };
        let (units, shown) = (units(dump), phases(&dump.units[state.unit]));
        let stages = std::mem::take(&mut state.stages).into_iter().filter_map(|(unit, steps)| {
            let phases = phases(&dump.units[unit]);
            let [init, early, late] = steps.map(|step| Named::new(&phases, step));
            Some((Named::new(&units, unit)?, [init?, early?, late?]))
        });
        let against = match state.against.take_if(|against| matches!(against, Against::Step(_))) {
            Some(Against::Step(step)) => Named::new(&shown, step),
            _ => None,
        };
        Placed {
            unit: Named::new(&units, state.unit),
            phase: Named::new(&shown, state.step),
            against,
            second_run: state.runs.take().and_then(|runs| Named::new(&units, dump.units_of(Some(runs.new)).next()?.0)),
            stages: stages.collect(),
            state: Box::new(ViewState {
                unit: Default::default(),
                step: Default::default(),
                edits: dump.edits_at(state.at()),
                left_at: Vec::new(),
                ..state
            }),
        }
    }

    /// `None` if the dump lacks the unit or the phase.
    pub fn resolve(&self, dump: &mut Store) -> Option<ViewState> {
        let second_run: Option<UnitId> = self.second_run.as_ref().and_then(|first| first.find(&units(dump)));
        for (unit, timeline) in dump.units.iter_mut_enumerated().filter(|_| second_run.is_some()) {
            timeline.run = usize::from(Some(unit) >= second_run).into();
        }
        let units = units(dump);
        let unit: UnitId = self.unit.as_ref()?.find(&units)?;
        let shown = phases(&dump.units[unit]);
        let stages = self.stages.iter().filter_map(|(unit, steps)| {
            let unit: UnitId = unit.find(&units)?;
            let phases = phases(&dump.units[unit]);
            Some((unit, [steps[0].find(&phases)?, steps[1].find(&phases)?, steps[2].find(&phases)?]))
        });
        let state = ViewState {
            unit,
            step: self.phase.as_ref()?.find(&shown)?,
            against: self.against.as_ref().map_or(self.state.against, |phase| phase.find(&shown).map(Against::Step)),
            runs: second_run.map(|_| RunPair::IN_ORDER),
            stages: stages.collect(),
            ..ViewState::clone(&self.state)
        };
        state.validated(dump)
    }
}
