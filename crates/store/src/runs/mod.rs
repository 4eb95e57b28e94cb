//! Two runs of a compiler, compared.

mod names;
mod outcome;

use std::collections::BTreeMap;
use std::sync::Arc;

use foldhash::HashMap;
use similar::{Algorithm, DiffTag, capture_diff_slices};

pub use names::pair_units;
pub use outcome::{ConstantChange, LoopChange, LoopFigure, Outcome};

use super::blame::culprits;
use super::timeline::{Counters, Snapshot, Timeline};
use irscope_analysis::structure::Diff;
use irscope_analysis::summary::Summary;

/// How a new run differs from an old one. Wherever there are two of something, the old comes first.
#[derive(Clone, Debug, Default)]
pub struct Runs {
    /// In the order of the new run.
    pub units: Vec<UnitPair>,
    /// The timelines that only the old run has.
    pub removed: Vec<usize>,
    /// The timelines that only the new run has.
    pub added: Vec<usize>,
    /// Summed over all units; the largest change first.
    pub counters: Vec<CounterChange>,
}

/// One unit in both runs.
#[derive(Clone, Debug)]
pub struct UnitPair {
    pub old: usize,
    pub new: usize,
    /// The steps of the two timelines side by side. A pass that one run lacks has `None` there.
    pub phases: Vec<[Option<usize>; 2]>,
    /// Where the graphs first differ in structure, if they ever do.
    pub first_difference: Option<Difference>,
    /// How the last graphs differ.
    pub outcome: Outcome,
}

/// The first phase after which two runs differ.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Difference {
    /// Its place in [`UnitPair::phases`].
    pub phase: usize,
    /// The step that each run has reached by then. These are the graphs to diff.
    pub steps: [usize; 2],
}

/// The pass that answers for a [`Difference`].
#[derive(Clone, Copy, Debug, serde::Serialize)]
pub struct Culprit<'a> {
    /// The heading under which the difference shows.
    pub phase: &'a str,
    pub pass: &'a str,
    /// `old` or `new`, if only one run has this phase.
    pub only_in: Option<&'static str>,
}

impl std::fmt::Display for Culprit<'_> {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.write_str(if self.pass.is_empty() { self.phase } else { self.pass })?;
        self.only_in.map_or(Ok(()), |run| write!(out, " (only in the {run} run)"))
    }
}

/// A `NodeCounter_<STAGE>_<Class>` that differs.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
pub struct CounterChange {
    pub name: String,
    pub old: u64,
    pub new: u64,
}

impl Runs {
    pub fn new(old: &[Timeline], new: &[Timeline]) -> Self {
        let pairs = pair_units(old, new);
        Self::of(old, new, pairs.into_iter().map(|pair| UnitPair::new(old, new, pair)).collect())
    }

    /// Gathers units that were compared elsewhere, such as on several threads.
    pub fn of(old: &[Timeline], new: &[Timeline], units: Vec<UnitPair>) -> Self {
        let unpaired = |count: usize, side: fn(&UnitPair) -> usize| {
            let mut single = vec![true; count];
            units.iter().for_each(|pair| single[side(pair)] = false);
            (0..count).filter(|&index| single[index]).collect()
        };
        let (removed, added) = (unpaired(old.len(), |pair| pair.old), unpaired(new.len(), |pair| pair.new));
        Runs { units, removed, added, counters: counter_changes([old, new].map(Counters::of)) }
    }

    pub fn is_empty(&self) -> bool {
        let units_agree = self.removed.is_empty() && self.added.is_empty() && self.units.iter().all(UnitPair::is_same);
        units_agree && self.counters.is_empty()
    }
}

impl UnitPair {
    /// Compares the timelines at the two places that [`pair_units`] gave.
    pub fn new(old: &[Timeline], new: &[Timeline], pair: [usize; 2]) -> Self {
        let timelines = [&old[pair[0]], &new[pair[1]]];
        let phases = align_phases(timelines);
        let outcome = match timelines.map(|timeline| timeline.changes().next_back()) {
            [Some((_, old)), Some((_, new))] => Outcome::new([old, new]),
            _ => Outcome::default(),
        };
        UnitPair { old: pair[0], new: pair[1], first_difference: first_difference(timelines, &phases), phases, outcome }
    }

    /// The pass after which the unit's two `timelines` first differ in structure.
    pub fn culprit<'a>(&self, timelines: [&'a Timeline; 2]) -> Option<Culprit<'a>> {
        let Difference { phase, steps } = self.first_difference?;
        let (side, only_in) = match self.phases[phase] {
            [Some(_), None] => (0, Some("old")),
            [None, _] => (1, Some("new")),
            _ => (1, None),
        };
        let (timeline, step) = (timelines[side], steps[side]);
        Some(Culprit { phase: &timeline.steps[step].heading.name, pass: culprits(timeline)[step], only_in })
    }

    pub fn is_same(&self) -> bool {
        self.first_difference.is_none() && self.outcome.loops.is_empty()
    }
}

fn align_phases(timelines: [&Timeline; 2]) -> Vec<[Option<usize>; 2]> {
    let mut numbers: HashMap<&str, usize> = HashMap::default();
    let [old, new] = timelines.map(|timeline| {
        let passes = timeline.steps.iter().map(|step| {
            let next = numbers.len();
            *numbers.entry(&step.heading.pass).or_insert(next)
        });
        passes.collect::<Vec<_>>()
    });
    let mut phases = Vec::with_capacity(new.len());
    for (tag, old, new) in capture_diff_slices(Algorithm::Myers, &old, &new).iter().map(|span| span.as_tag_tuple()) {
        // Two single graphs are one phase, whatever their files call it.
        if tag == DiffTag::Equal || timelines.iter().all(|timeline| timeline.steps.len() == 1) {
            phases.extend(old.zip(new).map(|(old, new)| [Some(old), Some(new)]));
        } else {
            phases.extend(old.map(|old| [Some(old), None]).chain(new.map(|new| [None, Some(new)])));
        }
    }
    phases
}

fn first_difference(timelines: [&Timeline; 2], phases: &[[Option<usize>; 2]]) -> Option<Difference> {
    let mut reached = [None; 2];
    let mut candidates = phases.iter().enumerate().map(|(phase, row)| {
        reached = [0, 1].map(|side| row[side].or(reached[side]));
        let changed = (0..2).any(|side| row[side].is_some_and(|step| timelines[side].steps[step].changed));
        changed.then_some(Difference { phase, steps: [reached[0]?, reached[1]?] })
    });
    let is_real = |found: &Difference| {
        let [old, new] = [0, 1].map(|side| timelines[side].steps[found.steps[side]].snapshot.as_deref());
        old.zip(new).is_some_and(|pair| differ(pair.into()))
    };
    // A pass that was renamed or split shows as a stretch of rows without partners, and is judged by where it ends.
    phases.chunk_by(|one, next| one.contains(&None) && next.contains(&None)).find_map(|stretch| {
        let within: Vec<Difference> = candidates.by_ref().take(stretch.len()).flatten().collect();
        let (last, earlier) = within.split_last().filter(|(last, _)| is_real(last))?;
        Some(*earlier.iter().find(|found| is_real(found)).unwrap_or(last))
    })
}

/// Whether two graphs differ in structure. Where a graph was not kept, its counts stand for it.
fn differ(snapshots: [&Snapshot; 2]) -> bool {
    fn counts(summary: &Summary) -> impl Iterator<Item = (&Arc<str>, u32)> {
        summary.classes.iter().map(|count| (&count.class, count.nodes))
    }
    let [old, new] = snapshots.map(|snapshot| &snapshot.summary);
    old.nonequivalent != new.nonequivalent
        || !counts(old).eq(counts(new))
        || load_unless_identical(snapshots).is_some_and(|[old, new]| !Diff::matching(&old, &new).is_empty())
}

fn load_unless_identical([old, new]: [&Snapshot; 2]) -> Option<[Arc<irscope_ir::Graph>; 2]> {
    if old.graph.is_twin_of(&new.graph) { None } else { Some([old.graph.load()?, new.graph.load()?]) }
}

fn counter_changes(counters: [Counters; 2]) -> Vec<CounterChange> {
    let mut counts: BTreeMap<String, [u64; 2]> = BTreeMap::new();
    for (side, counters) in counters.iter().enumerate() {
        counters.named().for_each(|(name, count)| counts.entry(name).or_default()[side] = count);
    }
    let changes = counts.into_iter().map(|(name, [old, new])| CounterChange { name, old, new });
    let mut changes: Vec<_> = changes.filter(|change| change.old != change.new).collect();
    changes.sort_by_key(|change| std::cmp::Reverse(change.old.abs_diff(change.new)));
    changes
}
