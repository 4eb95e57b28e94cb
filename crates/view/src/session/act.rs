//! What each action does to the view state.

use foldhash::HashMap;

use super::Session;
use super::carry::Carry;
use crate::Action;
use crate::pages::graph::COLOURS;
use crate::pages::{history, sidebar};
use crate::picture::Target;
use crate::scene::Viewport;
use irscope_ir::Flags;
use irscope_state::{Against, Colour, Fold, Lens, Subject, TableId, TableState, View, ViewState};

/// Where the camera goes in the next frame.
#[derive(Debug, Default)]
pub(super) enum Aim {
    /// It stays tied to its anchor.
    #[default]
    Stay,
    /// It stays tied to its anchor, and boxes stay near where they stood.
    Follow(HashMap<Target, f32>),
    Afresh,
    Selection,
    Fit,
}

fn toggle<T: PartialEq>(items: &mut Vec<T>, item: T) {
    match items.iter().position(|other| *other == item) {
        Some(place) => drop(items.remove(place)),
        None => items.push(item),
    }
}

/// The place after `current` among `count`, or before it, going round.
fn cycle(current: Option<usize>, count: usize, is_forward: bool) -> Option<usize> {
    let last = count.checked_sub(1)?;
    Some(current.map_or(if is_forward { 0 } else { last }, |at| (at + if is_forward { 1 } else { last }) % count))
}

impl Session {
    /// Applies an action, given where the user is looking. [`Self::frame`] then shows the result.
    pub fn act(&mut self, action: Action, viewport: Viewport) {
        self.move_to(viewport);
        self.is_steered = true;
        self.apply(action);
    }

    pub(super) fn move_to(&mut self, viewport: Viewport) {
        self.viewport = viewport;
        if let Some(scene) = self.scene.as_ref().filter(|_| matches!(self.aim, Aim::Stay)) {
            self.state.camera = Some(scene.camera(viewport));
        }
    }

    fn apply(&mut self, action: Action) {
        let state = &mut self.state;
        match action {
            Action::All(actions) => actions.into_iter().for_each(|action| self.apply(action)),
            Action::Restore(state) => self.restore(*state),
            Action::Unit(unit) => self.open_unit(unit),
            Action::Step(step) => self.go_to(step),
            Action::View(view) if view != state.view => (state.view, self.aim) = (view, Aim::Afresh),
            Action::View(_) => {}
            Action::Select(subject) => state.selection = subject,
            Action::Reveal(subject) => self.reveal(subject),
            Action::Colour(Colour::Change) if state.against.is_none() => self.apply(Action::ToggleDiff),
            Action::Colour(colour) => state.colour = colour,
            Action::Against(against) => {
                (state.against, state.colour) = (against, Colour::Fitting);
                state.focus.retain(|lens| against.is_some() || *lens != Lens::Changes);
            }
            Action::ToggleDiff => self.apply(Action::Against(self.state.against.xor(Some(Against::Previous)))),
            Action::SecondRun(first) => {
                self.restore(ViewState { second_run: first, against: None, ..self.state.clone() })
            }
            Action::Search(search) => {
                state.focus.retain(|lens| !search.is_empty() || *lens != Lens::Hits);
                state.search = search;
            }
            Action::Flip(switch) => toggle(&mut state.flipped, switch),
            Action::Focus(focus) => (state.focus, self.aim) = (focus, Aim::Afresh),
            Action::Widen(lens) => {
                self.apply(Action::View(View::Graph));
                if !self.state.focus.contains(&lens) {
                    self.state.focus.push(lens);
                }
            }
            Action::Fold(fold) => toggle(&mut state.refolded, fold),
            Action::Edit(edit) if edit.probability.is_finite() => state.edits.push(edit),
            Action::Edit(_) => {}
            Action::UndoEdit => drop(state.edits.pop()),
            Action::MoveStage(stage) => self.move_stage(stage),
            Action::ResetStages => state.stages.clear(),
            Action::Metric(metric) => state.metric = metric,
            Action::Scope(scope) => {
                state.scope = scope;
                self.forget_view_lists();
            }
            Action::Sort(table, column) => {
                let sort = &mut self.table_state(table).sort;
                *sort = match sort.take().filter(|sort| sort.0 == column) {
                    None => Some((column, true)),
                    Some((_, is_descending)) => is_descending.then_some((column, false)),
                };
            }
            Action::Filter(table, filter) => self.table_state(table).filter = filter,
            Action::Trace => self.trace(u32::MAX),
            Action::Note(note) => state.note = note,
            Action::Fit => self.aim = Aim::Fit,
            relative => self.resolve(relative).into_iter().for_each(|action| self.apply(action)),
        }
    }

    /// What an action comes to that depends on what is on screen.
    pub(super) fn resolve(&mut self, action: Action) -> Option<Action> {
        let (unit, step) = (self.state.unit, self.state.step);
        match action {
            Action::Onward(true) => Some(Action::Step(self.timeline().changes().find(|change| change.0 > step)?.0)),
            Action::Onward(false) => Some(Action::Step(self.timeline().changes().rfind(|change| change.0 < step)?.0)),
            Action::NextUnit(is_forward) => cycle(Some(unit), self.dump.timelines.len(), is_forward).map(Action::Unit),
            Action::Finding(place) => self
                .findings
                .get(place)
                .map(|finding| sidebar::evidence(finding, &self.dump.timelines[finding.timeline])),
            Action::Pick(x, y) => {
                let scene = self.scene.as_ref()?;
                match scene.target_at(x, y) {
                    Some(target) => target.subject(&scene.shown).map(|subject| Action::Select(Some(subject))),
                    None => Some(Action::Select(None)),
                }
            }
            Action::Expand(x, y) => self.expansion(self.scene.as_ref()?.target_at(x, y)?),
            Action::NextBox(is_forward) => {
                let scene = self.scene.as_ref()?;
                let is_own = |(target, _): &(Target, _)| match *target {
                    Target::Node(node) => {
                        !scene.shown.graph().nodes()[node].flags.intersects(Flags::CONSTANT | Flags::AMBIENT)
                    }
                    other => !matches!(other, Target::Removed(_) | Target::Nothing),
                };
                let mut boxes: Vec<_> = scene.boxes().filter(is_own).collect();
                boxes.sort_by(|a, b| a.1.y.total_cmp(&b.1.y).then(a.1.x.total_cmp(&b.1.x)));
                let here =
                    scene.selected_box(None).and_then(|selected| boxes.iter().position(|other| *other == selected));
                boxes[cycle(here, boxes.len(), is_forward)?].0.subject(&scene.shown).map(Action::Reveal)
            }
            action => {
                self.load_current();
                self.resolve_in_graph(action)
            }
        }
    }

    fn resolve_in_graph(&self, action: Action) -> Option<Action> {
        let current = self.current.as_ref()?;
        let (shown, graph) = (&current.shown, current.shown.graph());
        let reveal = |node| Action::Reveal(current.subject(node));
        match action {
            Action::NextHit(is_forward) => {
                let here = current.hits.iter().position(|&hit| Some(hit) == current.node);
                Some(reveal(current.hits[cycle(here, current.hits.len(), is_forward)?]))
            }
            Action::Follow(true) => shown.study.uses.of(current.node?).first().copied().map(reveal),
            Action::Follow(false) => graph.inputs(current.node?).first().map(|input| reveal(input.node)),
            Action::Neighbours => {
                let name = graph.node_name(current.node?).into_owned();
                Some(Action::View(View::Graph).then(Action::Focus(vec![Lens::Inputs(name.clone()), Lens::Uses(name)])))
            }
            Action::NextColour => {
                // The last colour starts a diff, which has a key of its own.
                let colours = &COLOURS[..COLOURS.len() - 1];
                let here = colours.iter().position(|colour| colour.0 == current.colour);
                Some(Action::Colour(colours[cycle(here, colours.len(), true)?].0))
            }
            Action::FoldSelection => self.expansion(match (&self.state.selection, current.node) {
                (Some(Subject::Group(name)), _) => Target::Group(graph.find_group(name)?),
                (_, Some(node)) if shown.place(node).is_none() => Target::Group(graph.nodes()[node].group),
                _ => {
                    let block = current.selected_place()?;
                    shown.loop_headed_by(block).map_or(Target::Block(block), Target::Loop)
                }
            }),
            _ => None,
        }
    }

    fn expansion(&self, target: Target) -> Option<Action> {
        let shown = &self.current.as_ref()?.shown;
        Some(match (target, target.subject(shown)?) {
            (Target::Loop(_), Subject::Block(header)) => Action::Fold(Fold::Loop(header)),
            (_, Subject::Block(name)) if self.state.view == View::Graph => Action::Fold(Fold::Block(name)),
            (_, Subject::Block(name)) => Action::show_search(crate::search::exactly("block", &name)),
            (_, Subject::Group(name)) => Action::Fold(Fold::Group(name)),
            (_, Subject::Node(name)) => Action::Widen(Lens::Inputs(name.clone())).then(Action::Widen(Lens::Uses(name))),
        })
    }

    fn reveal(&mut self, subject: Subject) {
        let view = match (&subject, self.state.view) {
            (Subject::Block(_), _) => View::Loops,
            (_, View::Evolution) => View::Evolution,
            _ => View::Graph,
        };
        self.state.selection = Some(subject);
        self.aim = Aim::Selection;
        self.apply(Action::View(view));
    }

    fn restore(&mut self, state: ViewState) {
        let second_run = self.state.second_run;
        self.adopt(state);
        if self.state.second_run != second_run {
            self.findings = self.find();
        }
    }

    /// Takes a state from an address, a link or a bundle, so it may name places that this dump lacks.
    pub(super) fn adopt(&mut self, mut state: ViewState) {
        let timelines = &self.dump.timelines;
        if timelines.get(state.unit).is_none_or(|timeline| state.step >= timeline.steps.len()) {
            return;
        }
        state.second_run = state.second_run.filter(|first| (1..timelines.len()).contains(first));
        self.aim = if state.camera.is_some() { Aim::Follow(HashMap::default()) } else { Aim::Afresh };
        (self.state, self.is_steered) = (state, true);
        self.forget_lists();
    }

    fn open_unit(&mut self, unit: usize) {
        let Some(timeline) = self.dump.timelines.get(unit).filter(|_| unit != self.state.unit) else { return };
        // The same pass, where the other unit has it, so that a user can look at one phase across units.
        let pass = &self.timeline().steps[self.state.step].heading.pass;
        let same = timeline
            .steps
            .iter()
            .position(|step| step.heading.pass == *pass && step.summary().is_some_and(|at| at.has_body()));
        let first = timeline.changes().find(|change| change.1.summary.has_body()).or(timeline.changes().next());
        let Some(step) = same.or(first.map(|change| change.0)).or((!timeline.steps.is_empty()).then_some(0)) else {
            return;
        };
        let state = &mut self.state;
        state.against = state.against.filter(|against| !matches!(against, Against::Step(_)));
        (state.unit, state.step, state.selection, self.aim) = (unit, step, None, Aim::Afresh);
        (state.focus, state.refolded, state.edits) = Default::default();
        self.forget_view_lists();
    }

    pub(super) fn go_to(&mut self, step: usize) {
        let from = (self.state.unit, self.state.step);
        if step >= self.timeline().steps.len() || step == from.1 {
            return;
        }
        (self.state.step, self.last_way) = (step, Some(step > from.1));
        if matches!(self.aim, Aim::Afresh) && self.state.selection.is_none() {
            return;
        }
        let Some(after) = self.shown_at((from.0, step)) else { return };
        let Some(compared) = self.compare(&after, from) else { return };
        let carry = Carry { compared, after };
        carry.state(&mut self.state);
        if let (Aim::Stay | Aim::Follow(_), Some(scene)) = (&self.aim, &self.scene) {
            self.aim = Aim::Follow(carry.hints(scene));
        }
    }

    fn move_stage(&mut self, stage: usize) {
        let unit = self.state.unit;
        if let Some(mut stages) = self.context().stages(unit).filter(|_| stage < 3) {
            stages[stage] = self.state.step;
            self.state.stages.retain(|moved| moved.0 != unit);
            self.state.stages.push((unit, stages));
        }
    }

    fn table_state(&mut self, table: TableId) -> &mut TableState {
        let tables = &mut self.state.tables;
        let place = tables.iter().position(|state| state.table == table).unwrap_or_else(|| {
            tables.push(TableState { table, sort: None, filter: String::new() });
            tables.len() - 1
        });
        &mut tables[place]
    }

    /// Follows the selected node through the unit's phases, unless they have more than `most_nodes` in all.
    pub(super) fn trace(&mut self, most_nodes: u32) {
        let ViewState { unit, step, ref selection, .. } = self.state;
        let key = ViewState { unit, step, selection: selection.clone(), ..ViewState::default() };
        self.history = self.history.take().filter(|history| history.0 == key).or_else(|| {
            let (current, timeline) = (self.current.as_ref()?, self.timeline());
            let node = current.node?;
            let nodes = timeline.changes().fold(0, |sum: u32, change| sum.saturating_add(change.1.summary.unique));
            (nodes <= most_nodes).then(|| (key, history::history(timeline, step, &current.shown.study.graph, node)))
        });
    }
}
