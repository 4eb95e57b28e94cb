//! The section `comparison`: how the two runs' units differ.

use irscope_store::comparison::{
    AlignedStep, Comparison, ConstantChange, Difference, LoopChange, LoopFigure, Outcome, Side, Sides, UnitPair,
};
use irscope_store::{RunId, RunPair, StepId, Store, UnitId};

use super::columns::{Column, Reader, Writer};
use super::partial::{read_basis, read_class_change, read_frequency, write_class_change};

pub fn write(out: &mut Writer, RunPair { old, new }: RunPair, Comparison { units, removed, added }: &Comparison) {
    [old, new].into_iter().for_each(|run| out.uint(Column::Main, run.raw()));
    out.list(Column::Main, units, write_pair);
    for unpaired in [removed, added] {
        out.list(Column::Main, unpaired, |out, unit| out.uint(Column::Main, unit.raw()));
    }
}

fn write_pair(out: &mut Writer, UnitPair { old, new, phases, first_difference, outcome }: &UnitPair) {
    [old, new].into_iter().for_each(|unit| out.uint(Column::Main, unit.raw()));
    // Each run's steps come in order, and none is missing.
    out.list(Column::Main, phases, |out, row| out.bits(Column::Step, &[row.old.is_some(), row.new.is_some()]));
    out.bits(Column::Main, &[first_difference.is_some()]);
    if let &Some(Difference { steps, only_in, ends_early }) = first_difference {
        [steps.old, steps.new].into_iter().for_each(|step| out.uint(Column::Main, step.raw()));
        for side in [only_in, ends_early] {
            out.list(Column::Main, side.as_slice(), |out, &side| out.code(Column::Main, side));
        }
    }
    let Outcome { nodes, classes, loops, constants } = outcome;
    nodes.iter().for_each(|&count| out.uint(Column::Main, count));
    out.list(Column::Main, classes, write_class_change);
    out.list(Column::Main, loops, |out, LoopChange { old, new }| {
        for side in [old, new] {
            out.list(Column::Part, side.as_slice(), |out, &LoopFigure { ref header, frequency, source }| {
                out.text(Column::Part, header);
                out.number(Some(frequency));
                out.code(Column::Part, source);
            });
        }
    });
    out.list(Column::Main, constants, |out, &ConstantChange { ref ty, ref value, ref bits, old, new }| {
        out.text(Column::Type, ty);
        out.text(Column::Value, value);
        out.maybe(bits.as_deref());
        [old, new].into_iter().for_each(|uses| out.uint(Column::Part, uses));
    });
}

pub fn read(input: &mut Reader, store: &Store) -> Option<(RunPair, Comparison)> {
    let [old, new] = [(); 2].map(|()| input.uint(Column::Main).map(RunId::from_raw));
    let units = input.list(Column::Main, |input| read_pair(input, store))?;
    let [removed, added] =
        [(); 2].map(|()| input.list(Column::Main, |input| input.id(Column::Main, store.units.len())));
    Some((RunPair { old: old?, new: new? }, Comparison { units, removed: removed?, added: added? }))
}

fn read_pair(input: &mut Reader, store: &Store) -> Option<UnitPair> {
    let [old, new]: [UnitId; 2] =
        [input.id(Column::Main, store.units.len())?, input.id(Column::Main, store.units.len())?];
    let [old_steps, new_steps] = [old, new].map(|unit| &store.units[unit].steps);
    let mut coming = Sides { old: old_steps.indices(), new: new_steps.indices() };
    let phases = input.list(Column::Main, |input| {
        let [has_old, has_new] = input.bits(Column::Step)?;
        let next =
            |has: bool, steps: &mut dyn Iterator<Item = StepId>| if has { steps.next().map(Some) } else { Some(None) };
        Some(AlignedStep { old: next(has_old, &mut coming.old)?, new: next(has_new, &mut coming.new)? })
    })?;
    let first_difference = match input.bits(Column::Main)? {
        [true] => Some(Difference {
            steps: Sides {
                old: input.id(Column::Main, old_steps.len())?,
                new: input.id(Column::Main, new_steps.len())?,
            },
            only_in: read_side(input)?,
            ends_early: read_side(input)?,
        }),
        [false] => None,
    };
    Some(UnitPair { old, new, phases, first_difference, outcome: read_outcome(input)? })
}

fn read_side(input: &mut Reader) -> Option<Option<Side>> {
    Some(input.list(Column::Main, |input| input.code(Column::Main))?.pop().flatten())
}

fn read_outcome(input: &mut Reader) -> Option<Outcome> {
    let figure = |input: &mut Reader| {
        let (header, frequency) = (input.string(Column::Part)?, read_frequency(input)?);
        Some(LoopFigure { header, frequency, source: read_basis(input, Column::Part)? })
    };
    Some(Outcome {
        nodes: [input.uint(Column::Main)?, input.uint(Column::Main)?],
        classes: input.list(Column::Main, read_class_change)?,
        loops: input.list(Column::Main, |input| {
            Some(LoopChange {
                old: input.list(Column::Part, figure)?.pop(),
                new: input.list(Column::Part, figure)?.pop(),
            })
        })?,
        constants: input.list(Column::Main, |input| {
            let (ty, value, bits) = (input.string(Column::Type)?, input.string(Column::Value)?, input.maybe()?);
            Some(ConstantChange { ty, value, bits, old: input.uint(Column::Part)?, new: input.uint(Column::Part)? })
        })?,
    })
}
