//! The selected node's life, as links to the phases that it names.

use irscope_state::{Action, Subject};
use irscope_store::carried::LeftOut;
use irscope_store::history::{NodeEvent, NodeEventKind};

use crate::context::Context;
use crate::current::Current;
use crate::widget::{Command, Widget};

pub fn history(context: Context, current: &Current) -> Widget {
    let Some(events) = context.history(current) else {
        if context.store.carried.lacks(LeftOut::Graphs) || context.store.partial.is_some() {
            return Widget::note("It cannot be followed without the graphs that were left out.");
        }
        return Widget::Buttons(vec![Command::new("Follow through all phases", Action::Trace)]);
    };
    let timeline = context.timeline();
    let link = |NodeEvent { kind, step, name, is_guess, replacement }: &NodeEvent| {
        let (what, shown_at) = match kind {
            NodeEventKind::Initial => ("there from the start", Some(*step)),
            NodeEventKind::Born => ("born", Some(*step)),
            NodeEventKind::Changed => ("changed", Some(*step)),
            NodeEventKind::Kept => ("kept", Some(*step)),
            NodeEventKind::Died => ("died", timeline.change_before(*step)),
        };
        let action = Action::Step(shown_at.unwrap_or(*step)).then(Action::Reveal(Subject::Node(name.clone())));
        let pass = timeline.steps[*step].pass();
        let own = Command::new(pass, action).detail(if *is_guess { format!("{what} (a guess)") } else { what.into() });
        let successor = replacement.as_ref().map(|name| {
            let action = Action::Step(*step).then(Action::Reveal(Subject::Node(name.clone())));
            Command::new(name, action).detail("took its place")
        });
        std::iter::once(own).chain(successor)
    };
    Widget::Links(events.iter().flat_map(link).collect())
}
