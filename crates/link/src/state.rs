//! The view state on its way out of one dump and into another.

use std::collections::BTreeMap;
use std::sync::Arc;

use foldhash::HashSet;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use super::names::{Kind, Names};
use irscope_ir::Graph;
use irscope_state::{Fold, Lens, Subject, ViewState};
use irscope_store::{RunPair, Store};

/// What the frozen columns have no place for. It stands among the state's fields, where any reader skips what it
/// does not know.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct Extras {
    /// The timelines whose units are auxiliary.
    auxiliary: Vec<usize>,
    /// The first timeline of the newer run.
    second_run: Option<usize>,
}

/// The state and the extras of its dump as JSON, without the fields that are as they start.
pub fn to_json(state: &ViewState, dump: &Store) -> String {
    let auxiliary = (0..dump.units.len()).filter(|&unit| dump.units[unit].unit.is_auxiliary).collect();
    let extras = Extras { auxiliary, second_run: state.runs.map(|_| 1) };
    let mut state = ViewState { runs: None, ..state.clone() };
    state.edits.iter_mut().for_each(|edit| edit.at = None);
    format!("{{{}}}", [unusual_fields(&state), unusual_fields(&extras)].concat().join(","))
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
pub fn from_json(json: &str, dump: &mut Store) -> Option<ViewState> {
    let Extras { auxiliary, second_run } = serde_json::from_str(json).unwrap_or_default();
    for (unit, timeline) in dump.units.iter_mut().enumerate() {
        timeline.unit.is_auxiliary = auxiliary.contains(&unit);
    }
    ViewState { runs: second_run.map(|_| RunPair::IN_ORDER), ..serde_json::from_str(json).ok()? }.validated(dump)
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
