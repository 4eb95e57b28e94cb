//! The section `units`: files, timelines, and which pass answers for each step.

use std::sync::Arc;

use foldhash::HashMap;
use irscope_ir::{Attribution, LikelyPass, PassKind};
use irscope_store::{File, RunId, Store, Timeline};

use super::columns::{Column, Reader, Writer};
use super::timeline;
use crate::envelope::Version;

/// For each pass of a heading, the attribution that it had last. At first that is the pass itself.
type Usual = HashMap<String, Arc<Attribution>>;

pub fn write(out: &mut Writer, store: &Store, has_graphs: bool) {
    // An excerpt's file lists the units that start in it.
    out.list(Column::Main, &store.files.raw, |out, File { name, format, units: _ }| {
        out.text(Column::Main, name);
        out.text(Column::Main, format);
    });
    let (mut templates, mut usual) = (Default::default(), Usual::default());
    out.count(Column::Main, store.units.len());
    for each in &store.units {
        timeline::write(out, has_graphs.then_some(&mut templates), each);
        out.uint(Column::Main, each.file.raw());
        out.uint(Column::Main, each.run.raw());
        out.code(Column::Main, each.fate);
        out.bits(Column::Main, &[each.unit.is_auxiliary, each.unit.spans_files, each.unit.is_library]);
        write_attributions(out, each, &mut usual);
    }
}

fn write_attributions(out: &mut Writer, timeline: &Timeline, usual: &mut Usual) {
    let unusual = timeline.steps.iter().enumerate().filter(|(_, step)| {
        let pass = &step.heading.pass;
        // Only findings read the kind of a pass, and findings are carried.
        let attribution = Arc::new(Attribution { kind: PassKind::default(), ..Attribution::clone(&step.attribution) });
        let before = usual.insert(pass.clone(), attribution.clone());
        before.unwrap_or_else(|| Attribution::certain(pass).into()) != attribution
    });
    let mut next = 0;
    out.list(Column::Attribution, &unusual.collect::<Vec<_>>(), |out, &(index, step)| {
        let Attribution { passes, likely, flag, kind: _ } = &*step.attribution;
        out.count(Column::Attribution, index - std::mem::replace(&mut next, index + 1));
        let is_own = passes.last() == Some(&step.heading.pass);
        out.bits(Column::Attribution, &[is_own, likely.is_some()]);
        let others = &passes[..passes.len() - usize::from(is_own)];
        out.list(Column::Attribution, others, |out, pass| out.text(Column::Pass, pass));
        out.text(Column::Attribution, flag.as_deref().unwrap_or_default());
        if let Some(LikelyPass { pass, reason }) = likely {
            out.text(Column::Pass, pass);
            out.text(Column::Attribution, reason);
        }
    });
}

pub fn read(input: &mut Reader, store: &mut Store) -> Option<()> {
    let files = input.list(Column::Main, |input| {
        Some(File { name: input.string(Column::Main)?, format: input.string(Column::Main)?, units: Vec::new() })
    });
    store.files = files?.into();
    let (mut templates, mut usual) = (Default::default(), Usual::default());
    let units = input.list(Column::Main, |input| {
        let mut timeline = timeline::read(input, &mut templates, Version::Two)?;
        timeline.file = input.id(Column::Main, store.files.len())?;
        timeline.run = RunId::from_raw(input.uint::<u16>(Column::Main)?.into());
        timeline.fate = input.code(Column::Main)?.unwrap_or_default();
        [timeline.unit.is_auxiliary, timeline.unit.spans_files, timeline.unit.is_library] = input.bits(Column::Main)?;
        read_attributions(input, &mut timeline, &mut usual)?;
        store.files[timeline.file].units.push(store.units.next_idx());
        Some(store.units.push(timeline))
    });
    units.map(drop)
}

fn read_attributions(input: &mut Reader, timeline: &mut Timeline, usual: &mut Usual) -> Option<()> {
    let (mut unusual, mut steps) = (HashMap::default(), timeline.steps.iter_enumerated());
    input.list(Column::Attribution, |input| {
        let (id, step) = steps.nth(input.uint(Column::Attribution)?)?;
        let [is_own, has_likely] = input.bits(Column::Attribution)?;
        let mut passes = input.list(Column::Attribution, |input| input.string(Column::Pass))?;
        passes.extend(is_own.then(|| step.heading.pass.clone()));
        let flag = Some(input.string(Column::Attribution)?).filter(|flag| !flag.is_empty());
        let likely = match has_likely {
            true => Some(LikelyPass { pass: input.string(Column::Pass)?, reason: input.string(Column::Attribution)? }),
            false => None,
        };
        unusual.insert(id, Arc::new(Attribution { passes, likely, flag, kind: PassKind::default() }));
        Some(())
    })?;
    drop(steps);
    for (id, step) in timeline.steps.iter_mut_enumerated() {
        let latest = usual.entry(step.heading.pass.clone()).or_insert_with(|| step.attribution.clone());
        if let Some(attribution) = unusual.remove(&id) {
            *latest = attribution;
        }
        step.attribution = latest.clone();
    }
    Some(())
}
