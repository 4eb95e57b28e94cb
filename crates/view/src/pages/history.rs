//! The selected node's life, as links to the phases that it names.

use irscope_state::{Action, Subject};
use irscope_store::history::{NodeEvent, NodeEventKind};

use crate::context::Context;
use crate::current::Current;
use crate::widget::{Command, Widget};

pub fn history(context: Context, current: &Current) -> Widget {
    let Some(events) = context.history(current) else {
        return Widget::Buttons(vec![Command::new("Follow through all phases", Action::Trace)]);
    };
    let timeline = context.timeline();
    let link = |NodeEvent { kind, step, name }: &NodeEvent| {
        let (what, shown_at) = match kind {
            NodeEventKind::Initial => ("there from the start", Some(*step)),
            NodeEventKind::Born => ("born", Some(*step)),
            NodeEventKind::Changed => ("changed", Some(*step)),
            NodeEventKind::Died => ("died", timeline.change_before(*step)),
        };
        let action = Action::Step(shown_at.unwrap_or(*step)).then(Action::Reveal(Subject::Node(name.clone())));
        Command::new(timeline.steps[*step].pass(), action).detail(what)
    };
    Widget::Links(events.iter().map(link).collect())
}
