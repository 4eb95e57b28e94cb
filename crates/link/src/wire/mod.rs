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
use irscope_ir::Attribution;
use irscope_store::findings::Finding;
use irscope_store::{File, Store};
use irscope_store::{Snapshot, StepId, StepRef, Timeline, UnitId};

/// The evidence as sections for the compressor. Only live graphs are written.
pub fn write(evidence: &Evidence) -> Vec<Vec<u8>> {
    let (mut out, mut templates) = (Writer::new(), Default::default());
    out.count(Column::Main, evidence.dump.units.len());
    for timeline in &evidence.dump.units {
        let file = &evidence.dump.files[timeline.file];
        out.text(Column::Main, &file.name);
        out.text(Column::Main, &file.format);
        timeline::write(&mut out, &mut templates, timeline);
    }
    out.text(Column::Main, &state::to_json(&evidence.state, &evidence.dump));
    out.count(Column::Main, evidence.findings.len());
    evidence.findings.iter().for_each(|finding| write_finding(&mut out, &evidence.dump, finding));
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
    let mut dump = Store::default();
    for _ in 0..input.uint::<usize>(Column::Main).filter(|count| matches!(count, 1 | 2))? {
        let units = vec![dump.units.next_idx()];
        let file =
            dump.files.push(File { name: input.string(Column::Main)?, format: input.string(Column::Main)?, units });
        dump.units.push(timeline::read(input, &mut templates, file)?);
    }
    let state = state::from_json(input.text(Column::Main)?, &mut dump)?;
    let findings = input.list(Column::Main, |input| read_finding(input, &mut dump, state.unit))?;
    let part = match input.bits(Column::Main)? {
        [true] => Some(Part { at: state.at(), ..part::read(input)? }),
        [false] => None,
    };
    let adds_up = |at: &Snapshot| {
        let carried = at.graph.load().map(|graph| graph.counted_nodes().count() as u32);
        carried.is_none_or(|carried| carried == at.summary.unique || part.is_some() && carried < at.summary.unique)
    };
    let is_sound = dump.units.iter().flat_map(Timeline::changes).all(|(_, at)| adds_up(at));
    is_sound.then_some(Evidence { dump, state, findings, part })
}

fn write_finding(out: &mut Writer, dump: &Store, finding: &Finding) {
    out.code(Column::Main, &FINDING_KINDS, finding.kind);
    out.count(Column::Main, finding.at.step.index());
    out.optional(Column::Main, finding.since.map(StepId::index));
    out.text(Column::Pass, &dump.units[finding.at.unit].steps[finding.at.step].pass());
    write_maybe(out, finding.subject.as_deref());
    out.text(Column::Main, &finding.text);
}

fn read_finding(input: &mut Reader, dump: &mut Store, unit: UnitId) -> Option<Finding> {
    let steps = &mut dump.units[unit].steps;
    let step_id = |step: usize| (step < steps.len()).then(|| StepId::new(step));
    let (kind, step) = (input.code(Column::Main, &FINDING_KINDS)?, step_id(input.uint(Column::Main)?)?);
    let since = input.optional(Column::Main)?.map_or(Some(None), |since| step_id(since).map(Some))?;
    steps[step].attribution = Attribution::certain(input.text(Column::Pass)?).into();
    let (at, subject) = (StepRef { unit, step }, read_maybe(input)?);
    Some(Finding { kind, at, since, subject, text: input.string(Column::Main)? })
}

fn write_maybe(out: &mut Writer, text: Option<&str>) {
    out.bits(Column::Main, &[text.is_some()]);
    out.text(Column::Main, text.unwrap_or_default());
}

fn read_maybe(input: &mut Reader) -> Option<Option<String>> {
    let ([is_there], text) = (input.bits(Column::Main)?, input.string(Column::Main)?);
    Some(is_there.then_some(text))
}
