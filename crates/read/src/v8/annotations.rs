//! Turboshaft's custom data: a piece of text for each operation. Node 20 does not escape it.

use irscope_graph_json::text::Text;
use serde::Deserialize;

use crate::Error;
use crate::json::stream::{Readable, Stream};

#[derive(Deserialize)]
pub struct Annotation<'a> {
    pub key: u32,
    #[serde(borrow)]
    pub value: Text<'a>,
}

/// Steps over an array and gives its text. V8 itself writes one annotation to a line, and those lines can be trusted.
pub fn take(stream: &mut Stream) -> Result<String, Error> {
    for (start, after) in [("[\n{\"key\":", "},\n"), ("[\r\n{\"key\":", "},\r\n")] {
        if stream.is_at(start)? {
            return stream.skip_through("}]", after).map(str::to_owned);
        }
    }
    stream.skip().map(str::to_owned)
}

pub fn parse(text: &str) -> Readable<Vec<Annotation<'_>>> {
    let by_lines = || text.lines().skip(1).map(unescaped).collect::<Option<Vec<_>>>().filter(|all| !all.is_empty());
    serde_json::from_str(text).or_else(|error| by_lines().ok_or_else(|| error.to_string()))
}

fn unescaped(line: &str) -> Option<Annotation<'_>> {
    let (key, value) = line.strip_prefix("{\"key\":")?.split_once(", \"value\":\"")?;
    Some(Annotation { key: key.parse().ok()?, value: value.trim_end_matches([',', ']']).strip_suffix("\"}")?.into() })
}
