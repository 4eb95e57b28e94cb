//! Measures links against deflated Graph JSON: `cargo run --release --example link_sizes -- DUMP...`
//!
//! Each unit's first, middle and last graphs are linked, with a node selected. The JSON holds what the link holds.

use std::collections::BTreeMap;
use std::error::Error;
use std::io::Read;

use flate2::Compression;
use flate2::read::{DeflateEncoder, GzDecoder};
use irscope_link::{self as link, Choice, Opened, Request};
use irscope_state::{Subject, ViewState};
use irscope_store::Snapshot;
use irscope_store::Store;
use irscope_store::findings::findings;

const BASE: &str = "https://example.org/irscope/";

/// A large dump has its units sampled.
const MOST_UNITS: usize = 12;

struct Sample {
    nodes: u32,
    length: usize,
    json: usize,
    is_part: bool,
}

fn main() -> Result<(), Box<dyn Error>> {
    let mut formats: BTreeMap<String, Vec<Sample>> = BTreeMap::new();
    for path in std::env::args().skip(1) {
        let mut dump = Store::default();
        match dump.read(std::fs::File::open(&path)?, &path) {
            Ok(()) => formats.entry(dump.files[0].format.clone()).or_default().extend(samples(&dump)?),
            Err(error) => eprintln!("{error}"),
        }
    }
    println!("nodes      format     links  parts  median  longest  within 4,000  of JSON");
    for (title, sizes) in [("any", 0..=u32::MAX), ("150 to 250", 150..=250), ("over 250", 251..=u32::MAX)] {
        for (format, samples) in &formats {
            let samples: Vec<_> = samples.iter().filter(|sample| sizes.contains(&sample.nodes)).collect();
            let Some(longest) = samples.iter().map(|sample| sample.length).max() else { continue };
            let parts = samples.iter().filter(|sample| sample.is_part).count();
            let within = samples.iter().filter(|sample| sample.length <= 4000).count();
            let middle = median(samples.iter().map(|sample| sample.length).collect());
            let ratio = median(samples.iter().map(|sample| 100 * sample.length / sample.json).collect());
            println!(
                "{title:10} {format:10} {:5} {parts:6} {middle:7} {longest:8} {within:13} {ratio:7}%",
                samples.len()
            );
        }
    }
    Ok(())
}

fn median(mut values: Vec<usize>) -> usize {
    values.sort_unstable();
    values[values.len() / 2]
}

fn samples(dump: &Store) -> Result<Vec<Sample>, Box<dyn Error>> {
    let findings = findings(dump, None);
    let mut samples = Vec::new();
    for (unit, timeline) in dump.units.iter_enumerated().step_by(dump.units.len() / MOST_UNITS + 1) {
        let changes: Vec<_> = timeline.changes().collect();
        let chosen = |&(place, _): &(usize, _)| [0, changes.len() / 2, changes.len() - 1].contains(&place);
        for (_, &(step, snapshot)) in changes.iter().enumerate().filter(chosen) {
            let graph = snapshot.graph.load().ok_or("a graph was not kept")?;
            let middle = graph.nodes().indices().nth(graph.nodes().len() / 2);
            let selection = middle.map(|node| Subject::Node(graph.node_name(node).into_owned()));
            let state = &ViewState { unit, step, selection, ..ViewState::default() };
            let (other, part, findings) = (None, None, &*findings);
            let link =
                link::make(&Request { dump, state, other, wanted: &[], findings, part, base: BASE, anonymous: false })?;
            let (nodes, length) = (snapshot.summary.unique, link.url.len());
            samples.push(Sample { nodes, length, json: json_length(&link.url)?, is_part: link.is_part });
        }
    }
    Ok(samples)
}

/// The length of a link made of deflated JSON: the same graph and view as a bundle, then the counts and findings.
fn json_length(url: &str) -> Result<usize, Box<dyn Error>> {
    let Opened::Evidence(evidence) = link::open(url)? else { return Err("the link has no evidence".into()) };
    let bundle = link::bundle(&evidence.dump, &evidence.state, Choice::Unit, None)?;
    let mut json = std::io::read_to_string(GzDecoder::new(&*bundle))?;
    // Those of the shown graph alone are worked out again, not carried.
    let has_classes = evidence.dump.units[0].changes().filter(|(_, at)| !at.summary.classes.is_empty()).count() > 1;
    for (_, Snapshot { summary: it, .. }) in evidence.dump.units[0].changes() {
        let classes = it.classes.iter().filter(|_| has_classes);
        let classes: Vec<_> = classes.map(|it| (&it.class, it.nodes, it.duplicates, it.uses)).collect();
        json += &serde_json::to_string(&(it.unique, it.nonequivalent, it.unique_from_previous, it.weighted, classes))?;
    }
    json.extend(evidence.findings.iter().map(|finding| &*finding.text));
    let mut deflated = Vec::new();
    DeflateEncoder::new(json.as_bytes(), Compression::best()).read_to_end(&mut deflated)?;
    Ok(BASE.len() + (deflated.len() * 4).div_ceil(3))
}
