//! The whole graph's numbers, for a link that carries only some of it.

use irscope_analysis::dynamics::{Basis, LoopFrequency, SATURATION};
use irscope_analysis::structure::{Change, ClassChange, Constant};
use irscope_ir::NodeId;
use irscope_store::StepRef;
use irscope_store::partial::{BlockNumbers, DuplicateSet, NodeNumbers, PartialGraph};

use super::columns::{Column, Reader, Writer};

/// The graph is the shown one.
pub fn write(out: &mut Writer, partial: &PartialGraph) {
    let PartialGraph { carried, whole, at: _, nodes, blocks, changes, class_changes, constants, duplicates } = partial;
    out.uint(Column::Main, *carried);
    out.uint(Column::Main, *whole);
    out.list(Column::Main, nodes, |out, &NodeNumbers { uses, equal, visits, frequency, basis }| {
        out.uint(Column::Part, uses);
        out.uint(Column::Part, equal);
        out.code(Column::Part, basis);
        out.number(Some(visits));
        out.number(Some(frequency));
    });
    out.list(Column::Main, blocks, write_block);
    out.list(Column::Main, changes, |out, &change| out.code(Column::Part, change));
    out.list(Column::Main, class_changes, write_class_change);
    out.list(Column::Main, constants, write_constant);
    out.bits(Column::Main, &[duplicates.is_some()]);
    out.list(Column::Main, duplicates.as_deref().unwrap_or_default(), write_duplicates);
}

fn write_block(out: &mut Writer, &BlockNumbers { frequency, basis, heads }: &BlockNumbers) {
    out.number(Some(frequency));
    out.code(Column::Part, basis);
    out.number(heads.map(|heads| heads.frequency));
    if let Some(LoopFrequency { basis, trip_count, frequency: _, saturated: _ }) = heads {
        out.code(Column::Part, basis);
        out.text(Column::Part, &trip_count.map_or(String::new(), |runs| runs.to_string()));
    }
}

pub fn write_class_change(out: &mut Writer, ClassChange { class, added, removed, changed }: &ClassChange) {
    out.text(Column::Class, class);
    [added, removed, changed].into_iter().for_each(|&count| out.uint(Column::Part, count));
}

fn write_constant(out: &mut Writer, Constant { ty, value, bits, hex, uses, weighted, pooled, nodes: _ }: &Constant) {
    out.text(Column::Type, ty);
    out.text(Column::Value, value);
    out.maybe(bits.as_deref());
    out.maybe(hex.as_deref());
    out.uint(Column::Part, *uses);
    out.number(Some(*weighted));
    out.bits(Column::Part, &[*pooled]);
}

fn write_duplicates(out: &mut Writer, &DuplicateSet { ref title, node, redundant, size, cost, basis }: &DuplicateSet) {
    out.text(Column::Title, title);
    out.optional(Column::Input, node.map(NodeId::index));
    out.uint(Column::Tally, redundant);
    out.uint(Column::Size, size);
    out.number(Some(cost));
    out.code(Column::Extra, basis);
}

/// The graph at `at` has so many `nodes`.
pub fn read(input: &mut Reader, at: StepRef, nodes: usize) -> Option<PartialGraph> {
    let (carried, whole) = (input.uint(Column::Main)?, input.uint(Column::Main)?);
    let numbers = read_numbers(input)?;
    let [has_duplicates] = input.bits(Column::Main)?;
    let sets = input.list(Column::Main, |input| read_duplicates(input, nodes))?;
    (carried <= whole).then(|| PartialGraph {
        carried,
        whole,
        at,
        duplicates: has_duplicates.then_some(sets),
        ..numbers
    })
}

/// The lists that both versions have.
pub fn read_numbers(input: &mut Reader) -> Option<PartialGraph> {
    Some(PartialGraph {
        nodes: input.list(Column::Main, read_node)?,
        blocks: input.list(Column::Main, read_block)?,
        changes: input.list(Column::Main, |input| Some(input.code(Column::Part)?.unwrap_or(Change::Changed)))?,
        class_changes: input.list(Column::Main, read_class_change)?,
        constants: input.list(Column::Main, read_constant)?,
        ..PartialGraph::default()
    })
}

/// One that is not known is taken for the least certain.
pub fn read_basis(input: &mut Reader, column: Column) -> Option<Basis> {
    Some(input.code(column)?.unwrap_or(Basis::Estimate))
}

pub fn read_frequency(input: &mut Reader) -> Option<f64> {
    Some(input.amount()?.min(SATURATION))
}

fn read_node(input: &mut Reader) -> Option<NodeNumbers> {
    Some(NodeNumbers {
        uses: input.uint(Column::Part)?,
        equal: input.uint(Column::Part)?,
        basis: read_basis(input, Column::Part)?,
        visits: read_frequency(input)?,
        frequency: read_frequency(input)?,
    })
}

fn read_block(input: &mut Reader) -> Option<BlockNumbers> {
    let (frequency, basis) = (read_frequency(input)?, read_basis(input, Column::Part)?);
    let heads = match input.number()? {
        Some(frequency @ 0.0..=SATURATION) => Some(LoopFrequency {
            frequency,
            saturated: frequency >= SATURATION,
            basis: read_basis(input, Column::Part)?,
            trip_count: input.text(Column::Part)?.parse().ok(),
        }),
        Some(_) => return None,
        None => None,
    };
    Some(BlockNumbers { frequency, basis, heads })
}

pub fn read_class_change(input: &mut Reader) -> Option<ClassChange> {
    let class = input.string(Column::Class)?;
    // Their sum must fit too.
    let [added, removed, changed] = [(); 3].map(|()| input.uint(Column::Part).filter(|&count| count < u32::MAX / 3));
    Some(ClassChange { class, added: added?, removed: removed?, changed: changed? })
}

fn read_constant(input: &mut Reader) -> Option<Constant> {
    Some(Constant {
        ty: input.string(Column::Type)?,
        value: input.string(Column::Value)?,
        bits: input.maybe()?,
        hex: input.maybe()?,
        uses: input.uint(Column::Part)?,
        weighted: read_frequency(input)?,
        pooled: input.bits(Column::Part)? == [true],
        nodes: Vec::new(),
    })
}

fn read_duplicates(input: &mut Reader, nodes: usize) -> Option<DuplicateSet> {
    Some(DuplicateSet {
        title: input.string(Column::Title)?,
        node: input.optional_id(Column::Input, nodes)?,
        redundant: input.uint(Column::Tally)?,
        size: input.uint(Column::Size)?,
        cost: input.amount()?,
        basis: read_basis(input, Column::Extra)?,
    })
}
