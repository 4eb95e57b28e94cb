//! A node's life: the phase where it was born, each change, and the phase where it died.

use std::sync::Arc;

use irscope_analysis::structure::{Change, Diff};
use irscope_ir::{Graph, NodeId};

use crate::ids::StepId;
use crate::timeline::Timeline;

/// What a step did to a node.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NodeEventKind {
    /// The unit's first graph has it.
    Initial,
    Born,
    Changed,
    /// It is as it was. This is told only where that is a guess.
    Kept,
    Died,
}

/// One step of a node's life.
#[derive(Clone, Debug, PartialEq)]
pub struct NodeEvent {
    pub kind: NodeEventKind,
    pub step: StepId,
    /// The node's name at that step, or just before it if it died there.
    pub name: String,
    /// That it is the same node before and after the step rests on weak evidence.
    pub is_guess: bool,
    /// If it died, the name at that step of the node that its users have in its place.
    pub replacement: Option<String>,
}

/// Follows a node of the `graph` that `step` shows, back and forth for as long as graphs are kept.
pub fn node_history(timeline: &Timeline, step: StepId, graph: &Arc<Graph>, node: NodeId) -> Vec<NodeEvent> {
    let Some(maker) = timeline.maker_of(step) else { return Vec::new() };
    let mut events = past(timeline, maker, graph.clone(), node);
    events.reverse();
    events.extend(future(timeline, maker, graph.clone(), node));
    events
}

fn event(kind: NodeEventKind, step: StepId, graph: &Graph, node: NodeId) -> NodeEvent {
    NodeEvent { kind, step, name: graph.node_name(node).into_owned(), is_guess: false, replacement: None }
}

/// What a step did to a node of the `graph` that it made, if there is anything to tell.
fn outcome(diff: &Diff, step: StepId, graph: &Graph, node: NodeId) -> Option<NodeEvent> {
    let kind = match diff.change(node) {
        Change::Same => diff.is_guess(node).then_some(NodeEventKind::Kept)?,
        Change::Changed => NodeEventKind::Changed,
        Change::Added => NodeEventKind::Born,
    };
    Some(NodeEvent { is_guess: diff.is_guess(node), ..event(kind, step, graph, node) })
}

/// The latest first.
fn past(timeline: &Timeline, mut step: StepId, mut graph: Arc<Graph>, mut node: NodeId) -> Vec<NodeEvent> {
    let (mut events, start) = (Vec::new(), step);
    for (earlier_step, snapshot) in timeline.changes().rev().filter(|&(other, _)| other < start) {
        let Some(earlier) = snapshot.graph.load() else { return events };
        let diff = Diff::new(&earlier, &graph);
        events.extend(outcome(&diff, step, &graph, node));
        let Some(before) = diff.before_of(node) else { return events };
        (step, graph, node) = (earlier_step, earlier, before);
    }
    events.push(event(NodeEventKind::Initial, step, &graph, node));
    events
}

fn future(timeline: &Timeline, start: StepId, mut graph: Arc<Graph>, mut node: NodeId) -> Vec<NodeEvent> {
    let mut events = Vec::new();
    for (step, snapshot) in timeline.changes().filter(|&(other, _)| other > start) {
        let Some(later) = snapshot.graph.load() else { break };
        let diff = Diff::new(&graph, &later);
        let Some(after) = diff.after_of(node) else {
            let replacement = diff.replacement_of(node).map(|other| later.node_name(other).into_owned());
            events.push(NodeEvent { replacement, ..event(NodeEventKind::Died, step, &graph, node) });
            break;
        };
        events.extend(outcome(&diff, step, &later, after));
        (graph, node) = (later, after);
    }
    events
}
