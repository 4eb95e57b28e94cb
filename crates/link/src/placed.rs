//! A view state that finds its place in another reading of the same dump.

use serde::{Deserialize, Serialize};

use super::state::sanitised;
use irscope_state::{Against, ViewState};
use irscope_store::Dump;
use irscope_store::timeline::Timeline;

/// A name, and which of the things with that name is meant, from 0.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Named(String, usize);

impl Named {
    fn new(names: &[&str], place: usize) -> Option<Self> {
        let name = *names.get(place)?;
        Some(Named(name.to_owned(), names[..place].iter().filter(|&&other| other == name).count()))
    }

    fn find(&self, names: &[&str]) -> Option<usize> {
        (0..names.len()).filter(|&place| names[place] == self.0).nth(self.1)
    }
}

fn units(dump: &Dump) -> Vec<&str> {
    dump.timelines.iter().map(|timeline| &*timeline.unit.name).collect()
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
    pub fn new(dump: &Dump, state: &ViewState) -> Self {
        let Some(mut state) = sanitised(state.clone(), dump) else { return Placed::default() };
        let (units, shown) = (units(dump), phases(&dump.timelines[state.unit]));
        let stages = std::mem::take(&mut state.stages).into_iter().filter_map(|(unit, steps)| {
            let phases = phases(&dump.timelines[unit]);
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
            second_run: state.second_run.take().and_then(|first| Named::new(&units, first)),
            stages: stages.collect(),
            state: Box::new(ViewState { unit: 0, step: 0, ..state }),
        }
    }

    /// `None` if the dump lacks the unit or the phase.
    pub fn resolve(&self, dump: &Dump) -> Option<ViewState> {
        let units = units(dump);
        let unit = self.unit.as_ref()?.find(&units)?;
        let shown = phases(&dump.timelines[unit]);
        let stages = self.stages.iter().filter_map(|(unit, steps)| {
            let unit = unit.find(&units)?;
            let phases = phases(&dump.timelines[unit]);
            Some((unit, [steps[0].find(&phases)?, steps[1].find(&phases)?, steps[2].find(&phases)?]))
        });
        let state = ViewState {
            unit,
            step: self.phase.as_ref()?.find(&shown)?,
            against: self.against.as_ref().map_or(self.state.against, |phase| phase.find(&shown).map(Against::Step)),
            second_run: self.second_run.as_ref().and_then(|first| first.find(&units)),
            stages: stages.collect(),
            ..ViewState::clone(&self.state)
        };
        sanitised(state, dump)
    }
}
