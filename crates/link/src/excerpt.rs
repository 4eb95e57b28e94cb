//! Some of a dump's units and phases, and the view state as it reads among them.

use std::collections::BTreeSet;

use index_vec::IndexVec;
use irscope_state::{Against, Scope, TableId, ViewState};
use irscope_store::Timeline;
use irscope_store::{RunId, RunPair, StepId, StepRef, Store, UnitId};

/// Some steps of one timeline, in order.
pub struct Span {
    pub timeline: UnitId,
    pub steps: Vec<StepId>,
}

impl Span {
    /// The `marked` steps and all within `reach` of the first, each with the step that made its graph.
    fn new(index: UnitId, timeline: &Timeline, marked: &[StepId], reach: usize) -> Self {
        let count = timeline.steps.len();
        let near = marked[0].index().saturating_sub(reach)..marked[0].index().saturating_add(reach).min(count);
        let marked = marked.iter().copied().filter(|&step| step < count).chain([StepId::new(near.start)]);
        let makers = marked.clone().filter_map(|step| timeline.maker_of(step));
        let steps: BTreeSet<StepId> = marked.chain(makers).chain(near.map(StepId::new)).collect();
        Span { timeline: index, steps: steps.into_iter().collect() }
    }

    pub fn place(&self, step: StepId) -> Option<StepId> {
        self.steps.binary_search(&step).ok().map(StepId::new)
    }

    /// The timeline with only these steps. A stage stays where it was, if that step is among them.
    pub fn of(&self, dump: &Store) -> Timeline {
        let whole = &dump.units[self.timeline];
        let steps: IndexVec<StepId, _> = self.steps.iter().map(|&step| whole.steps[step].clone()).collect();
        let nth = |step| Some(steps[..self.place(step)?].iter().filter(|step| step.printed).count());
        let marked_stages = match whole.stages() {
            Some(stages) if steps.len() < whole.steps.len() => stages.map(nth),
            _ => whole.marked_stages,
        };
        let run = RunId::new(0);
        Timeline {
            unit: whole.unit.clone(),
            fate: whole.fate,
            run,
            file: whole.file,
            steps,
            marked_stages,
            sources: Vec::new(),
        }
    }
}

/// The shown unit, and the same unit of the older run if it is compared with that, the older first.
pub struct Excerpt {
    pub spans: Vec<Span>,
    has_other: bool,
}

impl Excerpt {
    /// `None` if the dump has no such steps. `marks` gives further steps of a timeline to keep.
    pub fn new(
        dump: &Store,
        shown: StepRef,
        other: Option<StepRef>,
        reach: usize,
        marks: &dyn Fn(UnitId) -> Vec<StepId>,
    ) -> Option<Self> {
        let graphs = || [shown].into_iter().chain(other);
        graphs().try_for_each(|at| dump.step(at).map(drop))?;
        let mut units: Vec<UnitId> = graphs().map(|at| at.unit).rev().collect();
        units.dedup();
        let span = |unit| {
            let marked: Vec<_> = graphs().filter(|at| at.unit == unit).map(|at| at.step).chain(marks(unit)).collect();
            Span::new(unit, &dump.units[unit], &marked, reach)
        };
        Some(Excerpt { spans: units.into_iter().map(span).collect(), has_other: other.is_some() })
    }

    /// The state with this excerpt's numbers for units and steps, and with nothing of any other unit.
    pub fn state(&self, dump: &Store, state: &ViewState) -> ViewState {
        let find = |unit| {
            self.spans
                .iter()
                .enumerate()
                .find(|(_, span)| span.timeline == unit)
                .map(|(nth, span)| (UnitId::new(nth), span))
        };
        let Some((unit, shown)) = find(state.unit) else { return ViewState::default() };
        let against = state.against.filter(|_| self.has_other).and_then(|against| match against {
            Against::Step(step) => shown.place(step).map(Against::Step),
            kept => Some(kept),
        });
        let stages = state.stages.iter().filter_map(|&(unit, steps)| {
            let (unit, span) = find(unit)?;
            let [init, early, late] = steps.map(|step| span.place(step));
            Some((unit, [init?, early?, late?]))
        });
        let tables = state
            .tables
            .iter()
            .filter(|list| !matches!(list.table, TableId::Units | TableId::RunUnits | TableId::Files));
        ViewState {
            unit,
            step: shown.place(state.step).unwrap_or_default(),
            against,
            runs: (self.spans.len() > 1).then_some(RunPair::IN_ORDER),
            edits: dump.edits_at(state.at()),
            left_at: Vec::new(),
            stages: stages.collect(),
            tables: tables.cloned().collect(),
            scope: if state.scope == Scope::Dump { Scope::Unit } else { state.scope },
            ..state.clone()
        }
    }
}
