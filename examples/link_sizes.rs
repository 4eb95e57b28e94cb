//! Measures links: `cargo run --release --example link_sizes -- DUMP...`
//!
//! Each unit's first, middle and last graphs are linked, with a node selected. Each link is set beside a plain one:
//! the same graphs, timeline, findings and view state as postcard, deflated with the same dictionary. With `--each`,
//! every link's length is printed, to set beside those of another release.

use std::collections::BTreeMap;
use std::error::Error;

use flate2::{Compress, Compression, FlushCompress};
use irscope_link::{self as link, Evidence, Opened};
use irscope_state::{Action, Subject, ViewState};
use irscope_store::{StepRef, Store};
use irscope_view::{LinkOptions, Session, Viewport};

const BASE: &str = "https://example.org/irscope/";

/// A large dump has its units sampled.
const MOST_UNITS: usize = 12;

struct Sample {
    at: StepRef,
    nodes: u32,
    length: usize,
    plain: usize,
    is_part: bool,
}

fn main() -> Result<(), Box<dyn Error>> {
    let (flags, paths): (Vec<_>, Vec<_>) = std::env::args().skip(1).partition(|argument| argument == "--each");
    let mut formats: BTreeMap<String, Vec<Sample>> = BTreeMap::new();
    for path in paths {
        let mut store = Store::default();
        if let Err(error) = store.read(std::fs::File::open(&path)?, &path) {
            eprintln!("{error}");
            continue;
        }
        let (format, samples) = (store.files[0].format.clone(), samples(store)?);
        for Sample { at, length, .. } in samples.iter().filter(|_| !flags.is_empty()) {
            println!("{path} {} {} {length}", at.unit.index(), at.step.index());
        }
        formats.entry(format).or_default().extend(samples);
    }
    println!("nodes      format     links  parts  median  longest  within 4,000  plain is");
    for (title, sizes) in [("any", 0..=u32::MAX), ("150 to 250", 150..=250), ("over 250", 251..=u32::MAX)] {
        for (format, samples) in &formats {
            let samples: Vec<_> = samples.iter().filter(|sample| sizes.contains(&sample.nodes)).collect();
            let Some(longest) = samples.iter().map(|sample| sample.length).max() else { continue };
            let parts = samples.iter().filter(|sample| sample.is_part).count();
            let within = samples.iter().filter(|sample| sample.length <= 4000).count();
            let middle = median(samples.iter().map(|sample| sample.length).collect());
            let ratio = median(samples.iter().map(|sample| 100 * sample.plain / sample.length).collect());
            let count = samples.len();
            println!("{title:10} {format:10} {count:5} {parts:6} {middle:7} {longest:8} {within:13} {ratio:8}%");
        }
    }
    Ok(())
}

fn median(mut values: Vec<usize>) -> usize {
    values.sort_unstable();
    values[values.len() / 2]
}

fn samples(store: Store) -> Result<Vec<Sample>, Box<dyn Error>> {
    let mut states = Vec::new();
    for (unit, timeline) in store.units.iter_enumerated().step_by(store.units.len() / MOST_UNITS + 1) {
        let changes: Vec<_> = timeline.changes().collect();
        let is_chosen = |&(nth, _): &(usize, _)| [0, changes.len() / 2, changes.len() - 1].contains(&nth);
        for (_, &(step, snapshot)) in changes.iter().enumerate().filter(is_chosen) {
            let graph = snapshot.graph.load().ok_or("a graph was not kept")?;
            let middle = graph.nodes().indices().nth(graph.nodes().len() / 2);
            let selection = middle.map(|node| Subject::Node(graph.node_name(node).into_owned()));
            states.push((ViewState { unit, step, selection, ..ViewState::default() }, snapshot.summary.unique));
        }
    }
    let mut session = Session::new(store);
    let sample = |(state, nodes): (ViewState, u32)| {
        let at = state.at();
        session.act(Action::Restore(Box::new(state)), Viewport::default());
        let link = session.link(&LinkOptions { base: BASE.to_owned(), ..LinkOptions::default() })?;
        Ok(Sample { at, nodes, length: link.url.len(), plain: plain_length(&link.url)?, is_part: link.is_part })
    };
    states.into_iter().map(sample).collect()
}

/// It leaves out a part's numbers and the small sections, so it flatters the plain encoding.
fn plain_length(url: &str) -> Result<usize, Box<dyn Error>> {
    let Opened::Evidence(evidence) = link::open(url)? else { return Err("the link has no evidence".into()) };
    let Evidence { store, state } = *evidence;
    let timeline = &store.units[state.unit];
    let steps = timeline.steps.iter().map(|step| (&step.heading, &step.attribution, step.printed, step.changed));
    // The reader counts the classes of a graph that it has.
    let summaries = timeline.changes().map(|(_, snapshot)| {
        let (it, classes) = (&snapshot.summary, Some(&snapshot.summary.classes).filter(|_| !snapshot.has_graph()));
        (it.unique, it.nonequivalent, it.unique_from_previous, it.weighted, it.outliers.redundant, classes)
    });
    let graphs = timeline.changes().filter_map(|(_, snapshot)| snapshot.graph.load());
    let findings = store.carried.findings.iter().map(|finding| &finding.text);
    let lists = (Vec::from_iter(steps), Vec::from_iter(summaries), Vec::from_iter(graphs), Vec::from_iter(findings));
    let bytes = postcard::to_stdvec(&(&timeline.unit, &timeline.sources, lists, &state.selection))?;
    let (mut deflater, mut deflated) = (Compress::new(Compression::best(), false), Vec::with_capacity(2 * bytes.len()));
    deflater.set_dictionary(link::DICTIONARY.as_bytes())?;
    deflater.compress_vec(&bytes, &mut deflated, FlushCompress::Finish)?;
    let envelope = "#ir2.1000.checksum".len();
    Ok(BASE.len() + envelope + (deflated.len() * 4).div_ceil(3))
}
