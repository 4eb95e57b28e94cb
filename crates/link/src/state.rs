//! The view state on its way out of one dump and into another.

use std::collections::BTreeMap;
use std::sync::Arc;

use foldhash::HashSet;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use super::names::{Kind, Names};
use irscope_ir::Graph;
use irscope_state::{Against, Fold, Lens, Subject, ViewState};
use irscope_store::Dump;

/// No drawing is larger, and no useful zoom further from 1.
const FARTHEST: f32 = 1e9;
const MOST_ZOOM: f32 = 1e6;

/// Each of these costs a walk of the graph.
const MOST_LENSES: usize = 256;

/// What the frozen columns have no place for. It stands among the state's fields, where any reader skips what it
/// does not know.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct Extras {
    /// The timelines whose units are auxiliary.
    auxiliary: Vec<usize>,
}

/// The state and the extras of its dump as JSON, without the fields that are as they start.
pub fn to_json(state: &ViewState, dump: &Dump) -> String {
    let auxiliary = (0..dump.timelines.len()).filter(|&unit| dump.timelines[unit].unit.is_auxiliary).collect();
    format!("{{{}}}", [unusual_fields(state), unusual_fields(&Extras { auxiliary })].concat().join(","))
}

fn unusual_fields<T: Default + Serialize>(value: &T) -> Vec<String> {
    const PLAIN: &str = "it is a struct of plain data";
    let [json, usual] = [value, &T::default()].map(|value| serde_json::to_string(value).expect(PLAIN));
    let [fields, usual] =
        [&json, &usual].map(|json| serde_json::from_str::<BTreeMap<&str, &RawValue>>(json).expect(PLAIN));
    let unusual = fields.iter().filter(|&(name, value)| usual.get(name).map(|usual| usual.get()) != Some(value.get()));
    unusual.map(|(name, value)| format!("\"{name}\":{value}")).collect()
}

/// The reverse of [`to_json`], which gives the dump its extras.
pub fn from_json(json: &str, dump: &mut Dump) -> Option<ViewState> {
    let Extras { auxiliary } = serde_json::from_str(json).unwrap_or_default();
    for (unit, timeline) in dump.timelines.iter_mut().enumerate() {
        timeline.unit.is_auxiliary = auxiliary.contains(&unit);
    }
    sanitised(serde_json::from_str(json).ok()?, dump)
}

/// The state with only numbers that make sense in this dump. `None` if the dump lacks its unit or step.
pub fn sanitised(mut state: ViewState, dump: &Dump) -> Option<ViewState> {
    let has = |unit: usize, step: usize| dump.timelines.get(unit).is_some_and(|unit| step < unit.steps.len());
    state.second_run = state.second_run.filter(|&first| first <= dump.timelines.len());
    state.against = state.against.filter(|against| match *against {
        Against::Previous => true,
        Against::Step(step) => has(state.unit, step),
        Against::OtherRun => state.second_run.is_some(),
    });
    state.stages.retain(|&(unit, steps)| steps.iter().all(|&step| has(unit, step)));
    state.edits.retain(|edit| !edit.probability.is_nan());
    state.edits.iter_mut().for_each(|edit| edit.probability = edit.probability.clamp(0.0, 1.0));
    state.camera = state.camera.filter(|camera| {
        camera.x.abs() <= FARTHEST && camera.y.abs() <= FARTHEST && (1.0 / MOST_ZOOM..=MOST_ZOOM).contains(&camera.zoom)
    });
    state.focus.truncate(MOST_LENSES);
    has(state.unit, state.step).then_some(state)
}

/// Gives the state the link's names, and drops what it says of things that the link's graphs do not have.
pub fn rename(state: &mut ViewState, names: &mut Names, graphs: &[Arc<Graph>]) {
    let mut known = HashSet::default();
    for graph in graphs {
        known.extend(
            graph.nodes().iter_enumerated().flat_map(|(id, node)| [graph.node_name(id), graph.text(node.group)]),
        );
        known.extend(graph.blocks().indices().map(|block| graph.block_name(block)));
    }
    let mut keeps = |name: &mut String| {
        names.rename(Kind::Name, name);
        known.contains(name.as_str())
    };
    let mut is_lost = |subject: &mut Subject| {
        let (Subject::Node(name) | Subject::Block(name) | Subject::Group(name)) = subject;
        !keeps(name)
    };
    state.selection.take_if(&mut is_lost);
    state.camera.take_if(|camera| camera.anchor.as_mut().is_some_and(is_lost));
    state.refolded.retain_mut(|(Fold::Block(name) | Fold::Loop(name) | Fold::Group(name))| keeps(name));
    state.edits.retain_mut(|edit| keeps(&mut edit.block));
    state.focus.retain_mut(|lens| {
        use Lens::*;
        match lens {
            Inputs(name) | Uses(name) | BackwardSlice(name) | ForwardSlice(name) | Equal(name) | Blowup(name)
            | Loop(name) | Group(name) => keeps(name),
            Class(_) | Hot | Changes | Hits => true,
        }
    });
    state.note = names.note(&state.note);
    for query in state.tables.iter_mut().map(|list| &mut list.filter).chain([&mut state.search]) {
        *query = names.query(query);
    }
}
