//! The Graph view.

use irscope_state::{Action, Against, Colour, Lens, Switch, View};

use super::page::Page;
use crate::context::Context;
use crate::current::Current;
use crate::picture::visibility::{SWITCHES, is_on};
use crate::picture::{Picture, Target, nodes};
use crate::widget::{Command, CommandGroup, Widget};

pub const COLOURS: [(Colour, &str); 6] = [
    (Colour::Hotness, "Hotness"),
    (Colour::Sharing, "Sharing"),
    (Colour::Uses, "Uses"),
    (Colour::Visits, "Visits"),
    (Colour::Kind, "Kind"),
    (Colour::Change, "Change"),
];

pub fn page(context: Context, current: &Current) -> Page {
    let (state, graph) = (context.state, current.shown.graph());
    if graph.nodes().is_empty() && graph.blocks().is_empty() {
        return Page::empty("This graph has no nodes.");
    }
    let mut picture = nodes::picture(current, state);
    for figure in &mut picture.figures {
        figure.is_selected |= current.removed.map(Target::Removed) == Some(figure.target);
    }
    let switches = SWITCHES.map(|(switch, name, _)| Command::new(name, Action::Flip(switch)).on(is_on(state, switch)));
    let mut toolbar = vec![Widget::choice("Colour", current.colour, &COLOURS, Action::Colour)];
    toolbar.extend(narrowing(context, current, &picture, switches.to_vec()));
    let sheet = match picture.figures.is_empty() {
        true => vec![Widget::Text("Nothing is in sight with these switches and this focus.".to_owned())],
        false => Vec::new(),
    };
    Page { toolbar, picture: sheet.is_empty().then_some(picture), sheet, ..Page::default() }
}

/// The controls that cut a picture down, and that undo that.
pub fn narrowing(context: Context, current: &Current, picture: &Picture, mut switches: Vec<Command>) -> [Widget; 2] {
    let state = context.state;
    let only = |name: &str, lens: Lens| {
        let is_on = state.focus == [lens.clone()];
        Command::new(name, Action::Focus(if is_on { Vec::new() } else { vec![lens] })).on(is_on)
    };
    switches.push(Command::new("Overview: fold all", Action::Flip(Switch::Overview)).on(picture.is_overview));
    let mut buttons = Vec::new();
    if current.compared.is_some() && state.view == View::Graph {
        buttons.push(only("Changes only", Lens::Changes));
    } else if !current.shown.flow().loops().is_empty() {
        buttons.push(only("Hot paths", Lens::Hot));
    }
    if state.runs.is_some_and(|runs| context.timeline().run == runs.new) {
        let is_on = state.against == Some(Against::OtherRun);
        buttons.push(Command::new("Against old run", Action::Against((!is_on).then_some(Against::OtherRun))).on(is_on));
    }
    if !state.focus.is_empty() {
        buttons.push(Command::new("Show all", Action::Focus(Vec::new())));
    }
    if state.last_edit().is_some() {
        buttons.push(Command::new("Undo edit", Action::UndoEdit));
    }
    [Widget::Switches(CommandGroup { label: "Show".to_owned(), commands: switches }), Widget::Buttons(buttons)]
}
