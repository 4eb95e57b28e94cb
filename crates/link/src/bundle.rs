//! Bundles: gzipped Graph JSON with a view, for what is too large for a link.

use std::io::{self, BufWriter, Read, Write};
use std::sync::Arc;

use flate2::Compression;
use flate2::write::GzEncoder;
use foldhash::HashSet;
use serde::de::{IgnoredAny, MapAccess, Visitor};
use serde::{Deserialize, Deserializer};

use super::copy::{Keep, copy};
use super::excerpt::Excerpt;
use super::names::{Kind, Names};
use super::{Error, Placed};
use irscope_graph_json::Writer;
use irscope_ir::Heading;
use irscope_ir::{Phase, Source, Stage};
use irscope_state::ViewState;
use irscope_store::Timeline;
use irscope_store::{StepRef, Store};

/// A view is looked for in so many bytes of a file.
const HEAD: u64 = 1 << 20;
/// Graph JSON names one of its members within so many.
const GLANCE: u64 = 4096;

/// How much a bundle holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, tsify::Tsify)]
#[serde(rename_all = "kebab-case")]
pub enum Choice {
    /// The shown graph, and the diff's other one.
    Phase,
    Unit,
    Dump,
}

/// A `.json.gz` file. `other` is the timeline and step of the diff's other graph.
pub fn bundle(dump: &Store, state: &ViewState, choice: Choice, other: Option<StepRef>) -> io::Result<Vec<u8>> {
    let (mut chosen, state) = choose(dump, state, choice, other).ok_or(io::Error::other(Error::NothingShown))?;
    let mut names = Names::plain(false);
    dump.files.iter().for_each(|file| names.learn_path(&file.name));
    let mut units = HashSet::default();
    for timeline in &mut chosen.units {
        timeline.unit = names.unit(&timeline.unit);
        // Units of different files, such as those of two runs, must stay apart in one.
        if !units.insert(timeline.unit.clone()) {
            timeline.unit.series = units.len() as u32;
            while !units.insert(timeline.unit.clone()) {
                timeline.unit.series += 1;
            }
        }
        timeline.steps.iter_mut().for_each(|step| names.step(step));
    }
    let view = serde_json::value::to_raw_value(&Placed::new(&chosen, &state))?;
    let mut writer = Writer::new(BufWriter::new(GzEncoder::new(Vec::new(), Compression::default())), Some(&view))?;
    chosen.units.iter().try_for_each(|timeline| write_unit(&mut writer, timeline, &mut names))?;
    writer.finish()?.into_inner()?.finish()
}

fn choose(dump: &Store, state: &ViewState, choice: Choice, other: Option<StepRef>) -> Option<(Store, ViewState)> {
    let mut chosen = Store::default();
    if choice == Choice::Dump {
        chosen.units.clone_from(&dump.units);
        return Some((chosen, state.clone()));
    }
    let reach = if choice == Choice::Unit { usize::MAX } else { 0 };
    let excerpt = Excerpt::new(dump, state.at(), other, reach, &|_| Vec::new())?;
    for span in &excerpt.spans {
        let (run, sources) = (chosen.units.len().into(), dump.units[span.timeline].sources.clone());
        chosen.units.push(Timeline { run, sources, ..span.of(dump) });
    }
    Some((chosen, excerpt.state(dump, state)))
}

fn write_unit(writer: &mut Writer<impl Write>, timeline: &Timeline, names: &mut Names) -> io::Result<()> {
    let mut sources: Vec<Source> = timeline.sources.clone();
    sources.iter_mut().for_each(|source| names.rename(Kind::File, &mut source.file));
    let stages = timeline.stages();
    let mut latest = None;
    for (index, step) in timeline.steps.iter_enumerated() {
        if step.changed {
            let graph = step.snapshot.as_ref().and_then(|snapshot| snapshot.graph.load());
            graph.iter().for_each(|graph| names.learn(graph));
            let copied = graph.map(|graph| copy(&graph, None, Keep::ALL, names)).transpose();
            latest = copied.map_err(io::Error::other)?.map(Arc::new);
        }
        let phase = Phase {
            heading: Heading::clone(&step.heading),
            attribution: (*step.attribution).clone(),
            graph: latest.clone().filter(|_| step.printed),
        };
        let is_here =
            |&stage: &Stage| phase.graph.is_some() && stages.is_some_and(|steps| steps[stage as usize] == index);
        let here: Vec<Stage> = Stage::ALL.into_iter().filter(is_here).collect();
        writer.phase(&timeline.unit, &phase, &here, &std::mem::take(&mut sources))?;
    }
    Ok(())
}

/// The view at the start of a bundle, whether or not it is still gzipped.
pub fn bundle_view(head_of_file: impl Read) -> Option<Placed> {
    let (mut input, mut head) = (irscope_read::unpack(head_of_file).ok()?, Vec::new());
    // Most files are no Graph JSON, and a glance at those spares their first frame the wait.
    input.by_ref().take(GLANCE).read_to_end(&mut head).ok();
    [r#""irscope""#, r#""graphs""#, r#""view""#].iter().find_map(|key| memchr::memmem::find(&head, key.as_bytes()))?;
    // The rest of the file may be missing, which is an error both here and to the parser.
    input.take(HEAD).read_to_end(&mut head).ok();
    let json = head.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&head);
    let mut view = None;
    serde_json::Deserializer::from_slice(json).deserialize_map(ViewFinder(&mut view)).ok();
    view
}

struct ViewFinder<'a>(&'a mut Option<Placed>);

impl<'de> Visitor<'de> for ViewFinder<'_> {
    type Value = ();

    fn expecting(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str("a bundle")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut members: A) -> Result<(), A::Error> {
        while let Some(name) = members.next_key::<&str>()? {
            if name == "view" {
                *self.0 = members.next_value()?;
                break;
            }
            members.next_value::<IgnoredAny>()?;
        }
        Ok(())
    }
}
