//! Some of a dump's units and phases, and the view state as it reads among them.

use std::collections::BTreeSet;

use irscope_state::{Against, Scope, TableId, ViewState};
use irscope_store::Dump;
use irscope_store::timeline::Timeline;

/// Some steps of one timeline, in order.
pub struct Span {
    pub timeline: usize,
    pub steps: Vec<usize>,
}

impl Span {
    /// The `marked` steps and all within `reach` of the first, each with the step that made its graph.
    fn new(index: usize, timeline: &Timeline, marked: &[usize], reach: usize) -> Self {
        let count = timeline.steps.len();
        let near = marked[0].saturating_sub(reach)..marked[0].saturating_add(reach).min(count);
        let marked = marked.iter().copied().filter(|&step| step < count).chain([near.start]);
        let makers = marked.clone().filter_map(|step| timeline.steps[..=step].iter().rposition(|step| step.changed));
        let steps: BTreeSet<usize> = marked.chain(makers).chain(near).collect();
        Span { timeline: index, steps: steps.into_iter().collect() }
    }

    pub fn place(&self, step: usize) -> Option<usize> {
        self.steps.binary_search(&step).ok()
    }

    /// The timeline with only these steps. A stage stays where it was, if that step is among them.
    pub fn of(&self, dump: &Dump) -> Timeline {
        let whole = &dump.timelines[self.timeline];
        let steps: Vec<_> = self.steps.iter().map(|&step| whole.steps[step].clone()).collect();
        let nth = |step| Some(steps[..self.place(step)?].iter().filter(|step| step.printed).count());
        let marked_stages = match whole.stages() {
            Some(stages) if steps.len() < whole.steps.len() => stages.map(nth),
            _ => whole.marked_stages,
        };
        Timeline { unit: whole.unit.clone(), file: whole.file, steps, marked_stages, sources: Vec::new() }
    }
}

/// The shown unit, and the same unit of the older run if it is compared with that, in the dump's order.
pub struct Excerpt {
    pub spans: Vec<Span>,
    has_other: bool,
}

impl Excerpt {
    /// `None` if the dump has no such steps. `marks` gives further steps of a timeline to keep.
    pub fn new(
        dump: &Dump,
        shown: (usize, usize),
        other: Option<(usize, usize)>,
        reach: usize,
        marks: &dyn Fn(usize) -> Vec<usize>,
    ) -> Option<Self> {
        let graphs = || [shown].into_iter().chain(other);
        graphs().try_for_each(|(unit, step)| dump.timelines.get(unit)?.steps.get(step).map(drop))?;
        let units: BTreeSet<usize> = graphs().map(|(unit, _)| unit).collect();
        let span = |unit| {
            let marked: Vec<_> = graphs().filter(|at| at.0 == unit).map(|at| at.1).chain(marks(unit)).collect();
            Span::new(unit, &dump.timelines[unit], &marked, reach)
        };
        Some(Excerpt { spans: units.into_iter().map(span).collect(), has_other: other.is_some() })
    }

    /// The state with this excerpt's numbers for units and steps, and with nothing of any other unit.
    pub fn state(&self, state: &ViewState) -> ViewState {
        let find = |unit| self.spans.iter().enumerate().find(|(_, span)| span.timeline == unit);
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
        let tables = state.tables.iter().filter(|list| !matches!(list.table, TableId::Units | TableId::RunUnits));
        ViewState {
            unit,
            step: shown.place(state.step).unwrap_or(0),
            against,
            second_run: (self.spans.len() > 1).then_some(1),
            stages: stages.collect(),
            tables: tables.cloned().collect(),
            scope: if state.scope == Scope::Dump { Scope::Unit } else { state.scope },
            ..state.clone()
        }
    }
}
