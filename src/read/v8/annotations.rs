//! Turboshaft's custom data: a piece of text for each operation. Node 20 does not escape it.

use serde::Deserialize;

use crate::read::Error;
use crate::read::graph_json::Text;
use crate::read::graph_json::stream::{Readable, Stream};

#[derive(Deserialize)]
pub struct Annotation<'a> {
    pub key: u32,
    #[serde(borrow)]
    pub value: Text<'a>,
}

/// Steps over an array and gives its text. V8 itself writes one annotation to a line, and those lines can be trusted.
pub fn take(stream: &mut Stream) -> Result<String, Error> {
    let is_by_lines = stream.is_at("[\n{\"key\":")? || stream.is_at("[\r\n{\"key\":")?;
    Ok(if is_by_lines { stream.skip_lines_to(b']')? } else { stream.skip()? }.to_owned())
}

pub fn parse(text: &str) -> Readable<Vec<Annotation<'_>>> {
    serde_json::from_str(text).or_else(|error| {
        let lines = text.lines().filter(|line| !matches!(*line, "[" | "]"));
        lines.map(unescaped).collect::<Option<_>>().ok_or_else(|| error.to_string())
    })
}

fn unescaped(line: &str) -> Option<Annotation<'_>> {
    let (key, value) = line.strip_prefix("{\"key\":")?.split_once(", \"value\":\"")?;
    Some(Annotation { key: key.parse().ok()?, value: value.trim_end_matches(',').strip_suffix("\"}")?.into() })
}
