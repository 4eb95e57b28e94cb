//! The whole graph's numbers, for a link that carries only some of it.

use super::codes::{BASES, CHANGES};
use super::columns::{Column, Reader, Writer};
use super::{read_maybe, write_maybe};
use irscope_analysis::dynamics::{LoopFrequency, SATURATION};
use irscope_analysis::structure::{ClassChange, Constant};
use irscope_store::partial::{BlockNumbers, NodeNumbers, PartialGraph as Part};

pub fn write(out: &mut Writer, part: &Part) {
    for count in [part.carried, part.whole, part.carried_phases, part.whole_phases] {
        out.uint(Column::Main, count);
    }
    out.count(Column::Main, part.nodes.len());
    for node in &part.nodes {
        out.uint(Column::Part, node.uses);
        out.uint(Column::Part, node.equal);
        out.code(Column::Part, &BASES, node.basis);
        out.number(Some(node.visits));
        out.number(Some(node.frequency));
    }
    out.count(Column::Main, part.blocks.len());
    for block in &part.blocks {
        out.number(Some(block.frequency));
        out.code(Column::Part, &BASES, block.basis);
        out.number(block.heads.map(|heads| heads.frequency));
        if let Some(heads) = block.heads {
            out.code(Column::Part, &BASES, heads.basis);
            out.text(Column::Part, &heads.trip_count.map_or(String::new(), |runs| runs.to_string()));
        }
    }
    out.count(Column::Main, part.changes.len());
    part.changes.iter().for_each(|&change| out.code(Column::Part, &CHANGES, change));
    out.count(Column::Main, part.class_changes.len());
    for row in &part.class_changes {
        out.text(Column::Class, &row.class);
        [row.added, row.removed, row.changed].into_iter().for_each(|count| out.uint(Column::Part, count));
    }
    out.count(Column::Main, part.constants.len());
    part.constants.iter().for_each(|row| write_constant(out, row));
}

fn write_constant(out: &mut Writer, row: &Constant) {
    out.text(Column::Type, &row.ty);
    out.text(Column::Value, &row.value);
    write_maybe(out, row.bits.as_deref());
    write_maybe(out, row.hex.as_deref());
    out.uint(Column::Part, row.uses);
    out.number(Some(row.weighted));
    out.bits(Column::Part, &[row.pooled]);
}

pub fn read(input: &mut Reader) -> Option<Part> {
    let part = Part {
        carried: input.uint(Column::Main)?,
        whole: input.uint(Column::Main)?,
        carried_phases: input.uint(Column::Main)?,
        whole_phases: input.uint(Column::Main)?,
        nodes: input.list(Column::Main, read_node)?,
        blocks: input.list(Column::Main, read_block)?,
        changes: input.list(Column::Main, |input| input.code(Column::Part, &CHANGES))?,
        class_changes: input.list(Column::Main, read_class_change)?,
        constants: input.list(Column::Main, read_constant)?,
        ..Part::default()
    };
    (part.carried <= part.whole && part.carried_phases <= part.whole_phases).then_some(part)
}

fn read_node(input: &mut Reader) -> Option<NodeNumbers> {
    Some(NodeNumbers {
        uses: input.uint(Column::Part)?,
        equal: input.uint(Column::Part)?,
        basis: input.code(Column::Part, &BASES)?,
        visits: input.amount()?.min(SATURATION),
        frequency: input.amount()?.min(SATURATION),
    })
}

fn read_block(input: &mut Reader) -> Option<BlockNumbers> {
    let (frequency, basis) = (input.amount()?.min(SATURATION), input.code(Column::Part, &BASES)?);
    let heads = match input.number()? {
        Some(frequency @ 0.0..=SATURATION) => Some(LoopFrequency {
            frequency,
            saturated: frequency >= SATURATION,
            basis: input.code(Column::Part, &BASES)?,
            trip_count: input.text(Column::Part)?.parse().ok(),
        }),
        Some(_) => return None,
        None => None,
    };
    Some(BlockNumbers { frequency, basis, heads })
}

fn read_class_change(input: &mut Reader) -> Option<ClassChange> {
    let class = input.string(Column::Class)?;
    let [added, removed, changed] = [(); 3].map(|()| input.uint(Column::Part).filter(|&count| count < u32::MAX / 3));
    Some(ClassChange { class, added: added?, removed: removed?, changed: changed? })
}

fn read_constant(input: &mut Reader) -> Option<Constant> {
    Some(Constant {
        ty: input.string(Column::Type)?,
        value: input.string(Column::Value)?,
        bits: read_maybe(input)?,
        hex: read_maybe(input)?,
        uses: input.uint(Column::Part)?,
        weighted: input.amount()?.min(SATURATION),
        pooled: input.bits(Column::Part)? == [true],
        nodes: Vec::new(),
    })
}
