//! A few lines on what was read of a dump, so that a change in a reader shows in review.

use std::fmt::Write;

use serde_json::Value;

const MOST_UNITS: usize = 12;
/// Of a longer timeline, the first and last graphs are shown.
const MOST_GRAPHS: usize = 12;

pub fn snapshot(report: &Result<Value, String>) -> String {
    let report = match report {
        Ok(report) => report,
        Err(error) => return format!("refused: {error}\n"),
    };
    let graphs = report["graphs"].as_array().unwrap();
    let mut units: Vec<&Value> = Vec::new();
    for graph in graphs {
        if !units.contains(&&graph["unit"]) {
            units.push(&graph["unit"]);
        }
    }
    let mut text = format!("format {}, units {}, graphs {}\n", report["format"], units.len(), graphs.len());
    for warning in report["warnings"].as_array().unwrap() {
        writeln!(text, "warning: {}", warning.as_str().unwrap()).unwrap();
    }
    text += "unique distinct  new constants blocks loops recurrences  phase, if it changed a number\n";
    for &unit in units.iter().take(MOST_UNITS) {
        writeln!(text, "{:.100}", unit.to_string()).unwrap();
        text.extend(timeline(graphs.iter().filter(|graph| graph["unit"] == *unit)));
    }
    text
}

fn timeline<'a>(graphs: impl Iterator<Item = &'a Value>) -> Vec<String> {
    let (mut lines, mut previous) = (Vec::new(), None);
    for graph in graphs {
        let [unique, distinct] = ["unique", "nonequivalent"].map(|field| graph[field].as_u64().unwrap());
        let tables =
            ["constants", "blocks", "loops", "recurrences"].map(|field| graph[field].as_array().unwrap().len());
        let new = graph["unique_from_previous"].as_u64();
        let numbers = Some((unique, distinct, tables));
        if std::mem::replace(&mut previous, numbers) == numbers && new == Some(0) {
            continue;
        }
        let new = new.map_or("-".into(), |new| new.to_string());
        let ([constants, blocks, loops, recurrences], phase) = (tables, graph["phase"].as_str().unwrap());
        let line = format!(
            "{unique:6} {distinct:8} {new:>4} {constants:9} {blocks:6} {loops:5} {recurrences:11}  {phase:.60}"
        );
        lines.push(format!("{}\n", line.trim_end()));
    }
    if lines.len() > MOST_GRAPHS {
        let middle = MOST_GRAPHS / 2..lines.len() - MOST_GRAPHS / 2;
        lines.splice(middle.clone(), [format!("   and {} more\n", middle.len())]);
    }
    lines
}
