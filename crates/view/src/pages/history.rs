//! The selected node's life, as links to the diffs that prove it.

use irscope_analysis::words::count_of;
use irscope_ir::{Graph, MADE_FROM, MADE_IN, NodeId};
use irscope_state::{Action, Against, Ghost, Subject, Switch, View};
use irscope_store::carried::LeftOut;
use irscope_store::history::{NodeEvent, NodeEventKind};
use irscope_store::{StepId, StepRef, Timeline};

use crate::context::Context;
use crate::displayed::DisplayedGraph;
use crate::widget::{Command, HistoryRow, Widget};

/// Of a node in the `graph` that `step` shows.
pub fn history(context: Context, step: StepId, graph: &DisplayedGraph, node: NodeId) -> Vec<Widget> {
    let heading = Widget::heading("History");
    let Some(events) = context.history(step, graph, node) else {
        if context.store.carried.lacks(LeftOut::Graphs) || context.store.partial.is_some() {
            return vec![heading, Widget::note("It cannot be followed without the graphs that were left out.")];
        }
        return vec![heading, Widget::Buttons(vec![Command::new("Follow through all phases", Action::Trace)])];
    };
    let shows_undone = context.state.is_on(Switch::UndoneChanges, false);
    let listed = events.iter().filter(|event| shows_undone || !event.is_undone);
    let mut widgets = vec![heading, Widget::History(listed.flat_map(|it| rows(context.timeline(), it)).collect())];
    let undone = events.iter().filter(|event| event.is_undone).count();
    let label = format!("{} that undo each other", count_of(undone, "change"));
    let unfold = Command::new(label, Action::Flip(Switch::UndoneChanges)).on(shows_undone);
    widgets.extend((undone > 0).then(|| Widget::Buttons(vec![unfold])));
    widgets
}

/// The event's own row, and after a death that of the replacement.
fn rows(timeline: &Timeline, event: &NodeEvent) -> impl Iterator<Item = HistoryRow> + use<> {
    let NodeEvent { kind, step, name, is_guess, is_undone: _, replacement, lines: [old, new] } = event;
    let against = Action::Against((*kind != NodeEventKind::Initial).then_some(Against::Previous));
    let open = |select| Action::All(vec![Action::Step(*step), Action::View(View::Text), against.clone(), select]);
    let select = |name: &String| Action::Select(Some(Subject::Node(name.clone())));
    let (what, selection) = match kind {
        NodeEventKind::Initial => ("there from the start", select(name)),
        NodeEventKind::Born => ("born", select(name)),
        NodeEventKind::Changed => ("changed", select(name)),
        NodeEventKind::Kept => ("kept", select(name)),
        NodeEventKind::Died => {
            let step = timeline.change_before(*step).unwrap_or(*step);
            ("died", Action::SelectGhost(Ghost { step, name: name.clone() }))
        }
    };
    let detail = if *is_guess { format!("{what} (a guess)") } else { what.into() };
    let command = Command::new(timeline.steps[*step].pass(), open(selection)).detail(detail);
    let own =
        HistoryRow { command, old: old.clone(), new: if replacement.is_some() { String::new() } else { new.clone() } };
    let successor = replacement.as_ref().map(|name| HistoryRow {
        command: Command::new(format!("replaced by {name}"), open(select(name))),
        old: String::new(),
        new: new.clone(),
    });
    std::iter::once(own).chain(successor)
}

/// The phase in which the compiler says that it made a node, and the node that it made it from.
pub fn origins(context: Context, graph: &Graph, node: NodeId) -> Option<Widget> {
    let property = |wanted| graph.properties(node).iter().find(|&&(name, _)| graph.text(name) == wanted);
    let [phase, origin] = [MADE_IN, MADE_FROM].map(|name| property(name).map(|&(_, value)| graph.text(value)));
    let (phase, timeline) = (phase?, context.timeline());
    let step = timeline.steps[..=context.state.step].rposition(|step| step.heading.name == phase)?;
    let diff = Action::Step(step).then(Action::Against(Some(Against::Previous)));
    // A phase may number its nodes afresh, so the origin's name is one of the graph that the phase was given.
    let source = origin.and_then(|name| {
        let before = timeline.maker_of(StepId::new(step.index().checked_sub(1)?))?;
        context.graph(StepRef { step: before, ..context.state.at() })?.graph().find_node(&name)?;
        let reveal = Action::Step(before).then(Action::Reveal(Subject::Node(name.to_string())));
        Some(Command::new(format!("Made from #{name}"), reveal))
    });
    Some(Widget::Buttons([Command::new(format!("Made in {phase}"), diff)].into_iter().chain(source).collect()))
}
