//! One unit: its phases, their counts, and those of its graphs that the link carries.

use std::sync::Arc;

use super::classes::Tallies;
use super::columns::{Column, Reader, Writer};
use super::templates::{Known, Written};
use super::{graph, read_maybe, write_maybe};
use index_vec::IndexVec;
use irscope_analysis::outliers::Outliers;
use irscope_analysis::summary::Summary;
use irscope_ir::{Attribution, Fate, Heading};
use irscope_ir::{Source, Stored, Unit};
use irscope_store::{FileId, Snapshot, Step, Timeline};

/// The counts that are written as changes from the previous graph's.
fn sizes(summary: &Summary) -> [u32; 3] {
    [summary.unique, summary.unique - summary.nonequivalent, summary.outliers.redundant]
}

pub fn write<'a>(out: &mut Writer, templates: &mut Written<'a>, timeline: &'a Timeline) {
    out.text(Column::Main, &timeline.unit.name);
    write_maybe(out, timeline.unit.title.as_deref());
    out.uint(Column::Main, timeline.unit.series);
    timeline.marked_stages.iter().for_each(|&stage| out.optional(Column::Main, stage));
    out.count(Column::Main, timeline.steps.len());
    for step in &timeline.steps {
        write_heading(out, &step.heading, [step.printed, step.changed]);
    }
    let (mut tallies, mut before) = (Tallies::write_classes(out, timeline), [0; 3]);
    for (_, Snapshot { summary, graph, .. }) in timeline.changes() {
        let has_classes = !summary.classes.is_empty();
        out.bits(Column::Step, &[summary.has_blocks, has_classes, matches!(graph, Stored::Live(_))]);
        let had = std::mem::replace(&mut before, sizes(summary));
        had.into_iter().zip(before).for_each(|(had, has)| out.change(Column::Size, had, has));
        out.optional(Column::Size, summary.unique_from_previous.map(|count| count as usize));
        out.number(Some(summary.weighted));
        if has_classes {
            tallies.write(out, summary);
        }
        if let Stored::Live(graph) = graph {
            graph::write(out, templates, graph);
        }
    }
    out.count(Column::Main, timeline.sources.len());
    for source in &timeline.sources {
        out.text(Column::File, &source.file);
        out.uint(Column::Main, source.first_line);
        out.text(Column::Main, &source.text);
    }
}

/// Most headings are their pass with the same few words around it.
fn write_heading(out: &mut Writer, heading: &Heading, [printed, changed]: [bool; 2]) {
    let around = heading.name.split_once(&heading.pass);
    out.bits(Column::Step, &[printed, changed, around.is_some()]);
    out.text(Column::Pass, &heading.pass);
    let (before, after) = around.unwrap_or((&heading.name, ""));
    out.text(Column::Affix, before);
    out.text(Column::Affix, after);
    out.count(Column::Path, heading.path.len());
    heading.path.iter().for_each(|outer| out.text(Column::Path, outer));
}

pub fn read<'a>(input: &mut Reader<'a>, templates: &mut Known<'a>, file: FileId) -> Option<Timeline> {
    let unit = Unit {
        name: input.string(Column::Main)?,
        title: read_maybe(input)?,
        series: input.uint(Column::Main)?,
        ..Unit::default()
    };
    let marked_stages = [input.optional(Column::Main)?, input.optional(Column::Main)?, input.optional(Column::Main)?];
    let mut steps = input.list(Column::Main, read_step)?;
    let mut snapshots = Snapshots { tallies: Tallies::read_classes(input)?, sizes: [0; 3] };
    let mut latest = None;
    for step in &mut steps {
        if step.changed {
            latest = Some(Arc::new(snapshots.read(input, templates)?));
        }
        step.snapshot.clone_from(&latest);
    }
    let sources = input.list(Column::Main, |input| {
        let (file, first_line) = (input.string(Column::File)?, input.uint::<u32>(Column::Main)?);
        let text = input.string(Column::Main).filter(|text| first_line.checked_add(text.len() as u32).is_some())?;
        Some(Source { file, first_line, text })
    })?;
    let is_sound = |step: &Step| if step.printed { step.snapshot.is_some() } else { !step.changed };
    let (fate, run, steps) = (Fate::Kept, file.index().into(), IndexVec::from_vec(steps));
    (!steps.is_empty() && steps.iter().all(is_sound)).then_some(Timeline {
        unit,
        fate,
        run,
        file,
        steps,
        marked_stages,
        sources,
    })
}

fn read_step(input: &mut Reader) -> Option<Step> {
    input.spend(size_of::<Heading>())?;
    let [printed, changed, has_pass] = input.bits(Column::Step)?;
    let pass = input.string(Column::Pass)?;
    let name = [input.text(Column::Affix)?, if has_pass { &pass } else { "" }, input.text(Column::Affix)?].concat();
    let path = input.list(Column::Path, |input| input.string(Column::Path))?;
    let attribution = Arc::new(Attribution::certain(&pass));
    Some(Step {
        heading: Arc::new(Heading { name, pass, path, other_units: Vec::new() }),
        attribution,
        snapshot: None,
        printed,
        changed,
    })
}

/// What the next snapshot is a change from.
struct Snapshots {
    tallies: Tallies,
    sizes: [u32; 3],
}

impl Snapshots {
    fn read<'a>(&mut self, input: &mut Reader<'a>, templates: &mut Known<'a>) -> Option<Snapshot> {
        let [has_blocks, has_classes, has_graph] = input.bits(Column::Step)?;
        input.spend(size_of::<Snapshot>() + if has_graph { 4096 } else { 0 })?;
        for size in &mut self.sizes {
            *size = input.change(Column::Size, *size)?;
        }
        let [unique, duplicates, redundant] = self.sizes;
        let summary = Summary {
            removed_calls: Vec::new(),
            unique,
            nonequivalent: unique.checked_sub(duplicates)?,
            unique_from_previous: input.optional(Column::Size)?.map(u32::try_from).transpose().ok()?,
            weighted: input.amount()?,
            classes: if has_classes { self.tallies.read(input, unique)? } else { Vec::new() },
            has_blocks,
            outliers: Outliers { redundant, ..Outliers::default() },
        };
        let graph = if has_graph { Stored::Live(Arc::new(graph::read(input, templates)?)) } else { Stored::Absent };
        Some(Snapshot::new(summary, graph))
    }
}
