//! The view state as JSON that an older or a newer irscope can read.

use std::collections::{BTreeMap, BTreeSet};

use irscope_state::ViewState;
use serde_json::value::RawValue;

const PLAIN: &str = "a view state is plain data";

/// Version 1 had these among the state's fields.
const RETIRED: [&str; 2] = ["auxiliary", "second_run"];

/// A name from a link is cut at so many characters in a message.
const LONGEST_NAME: usize = 60;
const MOST_UNKNOWN: usize = 12;

type Fields = BTreeMap<String, Box<RawValue>>;

fn fields(state: &ViewState) -> Fields {
    serde_json::from_str(&serde_json::to_string(state).expect(PLAIN)).expect(PLAIN)
}

/// Without the fields that are as they start.
pub fn write(state: &ViewState) -> Box<RawValue> {
    let (mut fields, usual) = (fields(state), fields(&ViewState::default()));
    fields.retain(|name, value| usual.get(name).is_none_or(|usual| usual.get() != value.get()));
    serde_json::value::to_raw_value(&fields).expect(PLAIN)
}

/// A field whose name or value is a newer irscope's stays as it starts, and is added to `unknown`.
pub fn read(json: &str, unknown: &mut BTreeSet<String>) -> Option<ViewState> {
    let (mut given, usual): (Fields, _) = (serde_json::from_str(json).ok()?, fields(&ViewState::default()));
    given.retain(|name, value| {
        let parses = || serde_json::from_str::<ViewState>(&format!("{{\"{name}\":{value}}}")).is_ok();
        let is_known = usual.contains_key(name) && parses();
        if !is_known && !RETIRED.contains(&&**name) {
            note_unknown(unknown, "the setting", name);
        }
        is_known
    });
    serde_json::from_str(&serde_json::to_string(&given).ok()?).ok()
}

/// Notes something that a newer irscope wrote, such as `the section “remarks”`.
pub fn note_unknown(unknown: &mut BTreeSet<String>, kind: &str, name: &str) {
    let name = irscope_analysis::words::elide(name, LONGEST_NAME, 0);
    unknown.insert(if unknown.len() < MOST_UNKNOWN { format!("{kind} “{name}”") } else { "yet more".to_owned() });
}
