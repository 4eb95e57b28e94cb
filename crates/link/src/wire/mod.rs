//! Version 1 of the bytes in a link. It is frozen: a change here needs a new version, and a reader for both.

mod classes;
mod codes;
mod columns;
mod graph;
mod inputs;
mod part;
mod templates;
mod timeline;
mod titles;

use super::{Evidence, Part, state};
use codes::FINDING_KINDS;
use columns::{Column, Columns, Reader, Writer};
use irscope_store::findings::Finding;
use irscope_store::timeline::{Snapshot, Timeline};
use irscope_store::{Dump, File};

/// The evidence as sections for the compressor. Only live graphs are written.
pub fn write(evidence: &Evidence) -> Vec<Vec<u8>> {
    let (mut out, mut templates) = (Writer::new(), Default::default());
    out.count(Column::Main, evidence.dump.timelines.len());
    for timeline in &evidence.dump.timelines {
        let file = &evidence.dump.files[timeline.file];
        out.text(Column::Main, &file.name);
        out.text(Column::Main, &file.format);
        timeline::write(&mut out, &mut templates, timeline);
    }
    out.text(Column::Main, &state::to_json(&evidence.state, &evidence.dump));
    out.count(Column::Main, evidence.findings.len());
    evidence.findings.iter().for_each(|finding| write_finding(&mut out, finding));
    out.bits(Column::Main, &[evidence.part.is_some()]);
    if let Some(part) = &evidence.part {
        part::write(&mut out, part);
    }
    out.finish()
}

/// `None` if the bytes break any rule of the format.
pub fn read(bytes: &[u8]) -> Option<Evidence> {
    let columns = Columns::new(bytes)?;
    let (input, mut templates) = (&mut columns.reader(), Default::default());
    let mut dump = Dump::default();
    for file in 0..input.uint(Column::Main).filter(|count| matches!(count, 1 | 2))? {
        dump.files.push(File { name: input.string(Column::Main)?, format: input.string(Column::Main)? });
        dump.timelines.push(timeline::read(input, &mut templates, file)?);
    }
    let state = state::from_json(input.text(Column::Main)?, &mut dump)?;
    let findings = input.list(Column::Main, |input| read_finding(input, &dump, state.unit))?;
    let part = match input.bits(Column::Main)? {
        [true] => Some(Part { unit: state.unit, step: state.step, ..part::read(input)? }),
        [false] => None,
    };
    let adds_up = |at: &Snapshot| {
        let carried = at.graph.load().map(|graph| graph.counted_nodes().count() as u32);
        carried.is_none_or(|carried| carried == at.summary.unique || part.is_some() && carried < at.summary.unique)
    };
    let is_sound = dump.timelines.iter().flat_map(Timeline::changes).all(|(_, at)| adds_up(at));
    is_sound.then_some(Evidence { dump, state, findings, part })
}

fn write_finding(out: &mut Writer, finding: &Finding) {
    out.code(Column::Main, &FINDING_KINDS, finding.kind);
    out.count(Column::Main, finding.step);
    out.optional(Column::Main, finding.since);
    out.text(Column::Pass, &finding.pass);
    write_maybe(out, finding.subject.as_deref());
    out.text(Column::Main, &finding.text);
}

fn read_finding(input: &mut Reader, dump: &Dump, timeline: usize) -> Option<Finding> {
    let finding = Finding {
        kind: input.code(Column::Main, &FINDING_KINDS)?,
        timeline,
        step: input.uint(Column::Main)?,
        since: input.optional(Column::Main)?,
        pass: input.string(Column::Pass)?,
        subject: read_maybe(input)?,
        text: input.string(Column::Main)?,
    };
    (finding.step.max(finding.since.unwrap_or(0)) < dump.timelines[timeline].steps.len()).then_some(finding)
}

fn write_maybe(out: &mut Writer, text: Option<&str>) {
    out.bits(Column::Main, &[text.is_some()]);
    out.text(Column::Main, text.unwrap_or_default());
}

fn read_maybe(input: &mut Reader) -> Option<Option<String>> {
    let ([is_there], text) = (input.bits(Column::Main)?, input.string(Column::Main)?);
    Some(is_there.then_some(text))
}
