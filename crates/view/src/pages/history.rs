//! A node's life: the phase where it was born, each change, and the phase where it died.

use std::sync::Arc;

use crate::widget::Offer;
use crate::{Action, label};
use irscope_analysis::structure::{Change, Diff};
use irscope_ir::{Graph, NodeId};
use irscope_state::Subject;
use irscope_store::timeline::Timeline;

/// Up to this many nodes in all of a unit's graphs, following a node takes no time that a user would notice.
pub const QUICK: u32 = 20_000;

pub fn history(timeline: &Timeline, step: usize, graph: &Arc<Graph>, node: NodeId) -> Vec<Offer> {
    let changes: Vec<_> = timeline.changes().collect();
    let Some(here) = changes.iter().rposition(|change| change.0 <= step) else { return Vec::new() };
    let event = |what: &str, change: usize, graph: &Graph, node: NodeId, shown_at: usize| {
        let subject = Subject::Node(graph.node_name(node).into_owned());
        let action = Action::Step(changes[shown_at].0).then(Action::Reveal(subject));
        Offer::new(label::pass(&timeline.steps[changes[change].0].heading), action).detail(what)
    };
    let mut events = Vec::new();
    let (mut later, mut at) = (graph.clone(), node);
    for change in (0..=here).rev() {
        let Some(earlier) = change.checked_sub(1).map(|before| changes[before].1.graph.load()) else {
            events.push(event("there from the start", change, &later, at, change));
            break;
        };
        let Some(earlier) = earlier else { break };
        let diff = Diff::new(&earlier, &later);
        match diff.change(at) {
            Change::Same => {}
            Change::Changed => events.push(event("changed", change, &later, at, change)),
            Change::Added => events.push(event("born", change, &later, at, change)),
        }
        let Some(before) = diff.before_of(at) else { break };
        (later, at) = (earlier, before);
    }
    events.reverse();
    let (mut earlier, mut at) = (graph.clone(), node);
    for (change, (_, snapshot)) in changes.iter().enumerate().skip(here + 1) {
        let Some(later) = snapshot.graph.load() else { break };
        let diff = Diff::new(&earlier, &later);
        let Some(after) = diff.after_of(at) else {
            events.push(event("died", change, &earlier, at, change - 1));
            break;
        };
        if diff.change(after) == Change::Changed {
            events.push(event("changed", change, &later, after, change));
        }
        (earlier, at) = (later, after);
    }
    events
}
