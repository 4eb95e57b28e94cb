//! One unit through all its phases.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use irscope_analysis::summary::Summary;
use irscope_ir::{Source, Stage, Stored, Unit};

/// What a phase is called. The fields are those of [`Phase`](irscope_ir::Phase).
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Heading {
    pub name: String,
    pub pass: String,
    pub path: Vec<String>,
}

/// One graph, shared by all the consecutive phases that left it as it was.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Snapshot {
    pub summary: Summary,
    pub graph: Stored,
}

/// One phase of a timeline.
#[derive(Clone, Debug)]
pub struct Step {
    pub heading: Arc<Heading>,
    /// The unit as it stood after this phase. `None` before its first graph.
    pub snapshot: Option<Arc<Snapshot>>,
    /// The dump has a graph for this phase, so the report has a row for it.
    pub printed: bool,
    /// The graph is the unit's first, or differs from the one before.
    pub changed: bool,
}

impl Step {
    pub fn summary(&self) -> Option<&Summary> {
        self.snapshot.as_ref().map(|snapshot| &snapshot.summary)
    }
}

/// A unit's phases, in order.
#[derive(Clone, Debug, Default)]
pub struct Timeline {
    pub unit: Unit,
    /// Which of the dump's files it comes from.
    pub file: usize,
    pub steps: Vec<Step>,
    /// For each stage that the format marks, which of the printed graphs it is.
    pub marked_stages: [Option<usize>; 3],
    pub sources: Vec<Source>,
}

impl Timeline {
    pub fn title(&self) -> &str {
        self.unit.title.as_deref().unwrap_or(&self.unit.name)
    }

    /// The steps that made a new graph, with their places in `steps`.
    pub fn changes(&self) -> impl DoubleEndedIterator<Item = (usize, &Snapshot)> + Clone {
        let changed = self.steps.iter().enumerate().filter(|(_, step)| step.changed);
        changed.filter_map(|(index, step)| Some((index, step.snapshot.as_deref()?)))
    }

    /// The steps of INIT, EARLY and LATE: where the format marks them, else the first, middle and last graph.
    pub fn stages(&self) -> Option<[usize; 3]> {
        let printed: Vec<usize> = (0..self.steps.len()).filter(|&step| self.steps[step].printed).collect();
        let last = printed.len().checked_sub(1)?;
        let defaults = [0, printed.len() / 2, last];
        Some(std::array::from_fn(|stage| printed[self.marked_stages[stage].unwrap_or(defaults[stage]).min(last)]))
    }
}

/// Nodes of each class at each stage, summed over units.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Counters(pub BTreeMap<Arc<str>, [u64; 3]>);

impl Counters {
    /// Counts each unit at its own stages.
    pub fn of<'a>(timelines: impl IntoIterator<Item = &'a Timeline>) -> Self {
        let mut counters = Counters::default();
        for timeline in timelines.into_iter().filter(|timeline| !timeline.unit.is_auxiliary) {
            if let Some(stages) = timeline.stages() {
                counters.add(timeline, stages);
            }
        }
        counters
    }

    /// Counts one unit at these steps.
    pub fn add(&mut self, timeline: &Timeline, stages: [usize; 3]) {
        for (stage, step) in stages.into_iter().enumerate() {
            for count in timeline.steps.get(step).and_then(Step::summary).into_iter().flat_map(|at| &at.classes) {
                self.0.entry(count.class.clone()).or_default()[stage] += u64::from(count.nodes);
            }
        }
    }

    /// The counters that are not zero, as `NodeCounter_<STAGE>_<Class>`.
    pub fn named(&self) -> impl Iterator<Item = (String, u64)> {
        Stage::ALL.into_iter().flat_map(|stage| {
            let counts = self.0.iter().map(move |(class, counts)| (class, counts[stage as usize]));
            let counts = counts.filter(|&(_, count)| count > 0);
            counts.map(move |(class, count)| (Self::name(stage, class), count))
        })
    }

    pub fn name(stage: Stage, class: &str) -> String {
        format!("NodeCounter_{}_{class}", stage.name())
    }
}
