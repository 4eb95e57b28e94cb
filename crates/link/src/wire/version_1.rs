//! Reads the links of version 1, which every release opens.

use std::collections::BTreeSet;

use irscope_ir::Attribution;
use irscope_store::carried::LeftOut;
use irscope_store::findings::Finding;
use irscope_store::partial::PartialGraph;
use irscope_store::{File, RunId, RunPair, StepId, StepRef, Store, Timeline, UnitId};
use serde::Deserialize;

use super::columns::{Column, Columns, Reader};
use super::{partial, timeline};
use crate::envelope::Version;
use crate::request::Evidence;
use crate::state_json;

/// What stood among the view state's fields.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Extras {
    auxiliary: Vec<UnitId>,
    second_run: Option<UnitId>,
}

pub fn read(bytes: &[u8]) -> Option<Evidence> {
    let columns = Columns::of_version_1(bytes)?;
    let (input, mut templates) = (&mut columns.reader(), Default::default());
    let mut store = Store::default();
    // With two, the first is the older run.
    for run in 0..input.uint::<usize>(Column::Main).filter(|count| matches!(count, 1 | 2))? {
        let (name, format) = (input.string(Column::Main)?, input.string(Column::Main)?);
        let file = store.files.push(File { name, format, units: vec![store.units.next_idx()] });
        store.units.push(Timeline {
            file,
            run: RunId::new(run),
            ..timeline::read(input, &mut templates, Version::One)?
        });
    }
    let json = input.text(Column::Main)?;
    let Extras { auxiliary, second_run } = serde_json::from_str(json).unwrap_or_default();
    store.units.iter_mut_enumerated().for_each(|(unit, it)| it.unit.is_auxiliary = auxiliary.contains(&unit));
    let mut state = state_json::read(json, &mut BTreeSet::new())?;
    state.runs = second_run.map(|_| RunPair::IN_ORDER);
    let state = state.validated(&store)?;
    store.carried.findings = input.list(Column::Main, |input| read_finding(input, &mut store, state.unit))?;
    if input.bits(Column::Main)? == [true] {
        read_part(input, &mut store, state.at())?;
    }
    // This version has no more codes to come.
    input.unknown.is_empty().then_some(Evidence { store, state })
}

/// Only a finding says which pass answers for a step.
fn read_finding(input: &mut Reader, store: &mut Store, unit: UnitId) -> Option<Finding> {
    let steps = &mut store.units[unit].steps;
    let (kind, step) = (input.code(Column::Main)??, input.id::<StepId>(Column::Main, steps.len())?);
    let since = input.optional_id(Column::Main, steps.len())?;
    steps[step].attribution = Attribution::certain(input.text(Column::Pass)?).into();
    let (at, subject) = (StepRef { unit, step }, input.maybe()?);
    Some(Finding { kind, at, since, subject, text: input.string(Column::Main)? })
}

/// Where only phases or long texts were cut, it has no numbers.
fn read_part(input: &mut Reader, store: &mut Store, at: StepRef) -> Option<()> {
    let [carried, whole, carried_phases, whole_phases] = [(); 4].map(|()| input.uint::<u32>(Column::Main));
    let (carried, whole, missing_phases) = (carried?, whole?, whole_phases?.checked_sub(carried_phases?)?);
    let numbers = partial::read_numbers(input).filter(|_| carried <= whole)?;
    store.carried.leave_out(LeftOut::Phases, missing_phases as usize);
    if carried < whole || !numbers.nodes.is_empty() {
        store.partial = Some(PartialGraph { carried, whole, at, ..numbers }.into());
    } else if missing_phases == 0 {
        store.carried.leave_out_all(LeftOut::LongTexts);
    }
    Some(())
}
