//! What only some graphs have, and version 1 had none of. A graph pays only for the kinds that it has.

use foldhash::HashSet;
use irscope_ir::{
    BlockId, ClassLabel, Graph, GraphBuilder, Input, NodeId, NodeResult, Reference, Region, RegionId, Register,
    RegisterOperand, Sym, Symbol,
};

use super::columns::{Column, Reader, Writer};
use super::listing::{self, Edges};

type WriteExtra = fn(&mut Writer, &Graph);

pub fn write(out: &mut Writer, graph: &Graph) {
    let (parts, nodes) = (graph.parts(), || graph.nodes().indices());
    let kinds: [(bool, WriteExtra); 9] = [
        (!parts.class_labels.is_empty(), write_class_labels),
        (parts.nodes.iter().any(|node| !node.attributes.is_empty()), write_attributes),
        (!parts.symbols.is_empty(), write_references),
        (parts.listing.is_some(), listing::write),
        (nodes().any(|node| !graph.results(node).is_empty()), write_results),
        (!parts.regions.is_empty(), write_regions),
        (!parts.registers.is_empty(), write_registers),
        (parts.debug_records > 0, |out, graph| out.uint(Column::Main, graph.debug_records())),
        (parts.inherits_positions, |_, _| ()),
    ];
    out.bits(Column::Main, &kinds.map(|(is_there, _)| is_there));
    kinds.iter().filter(|(is_there, _)| *is_there).for_each(|(_, write)| write(out, graph));
}

/// The builder has the graph's nodes and its blocks; the `inputs` are yet to be added.
pub fn read(
    input: &mut Reader,
    builder: &mut GraphBuilder,
    inputs: &mut [(NodeId, Input)],
    block_names: &[Sym],
    successors: &[Vec<BlockId>],
) -> Option<()> {
    let [labels, attributes, references, text, results, regions, registers, records, inherits] =
        input.bits(Column::Main)?;
    builder.set_inherits_positions(inherits);
    let nodes = builder.node_count();
    let nodes_if = |is_there: bool| (0..if is_there { nodes } else { 0 }).map(NodeId::new);
    if labels {
        read_class_labels(input, builder)?;
    }
    for node in nodes_if(attributes) {
        builder.node_mut(node).attributes = sym(input, builder, Column::Attributes)?;
    }
    nodes_if(references).try_for_each(|node| read_references(input, builder, node))?;
    if text {
        listing::read(input, builder, Edges { inputs, block_names, successors })?;
    }
    nodes_if(results).try_for_each(|node| read_results(input, builder, node))?;
    for (_, each) in inputs.iter_mut().filter(|_| results) {
        each.result = input.uint(Column::Extra)?;
    }
    if regions {
        read_regions(input, builder, block_names.len())?;
    }
    nodes_if(registers).try_for_each(|node| read_registers(input, builder, node))?;
    builder.add_debug_records(if records { input.uint(Column::Main)? } else { 0 });
    Some(())
}

fn sym(input: &mut Reader, builder: &mut GraphBuilder, column: Column) -> Option<Sym> {
    Some(builder.intern(input.text(column)?))
}

/// In the order in which nodes first have them.
fn distinct(classes: impl Iterator<Item = Sym>) -> Vec<Sym> {
    let mut seen = HashSet::default();
    classes.filter(|&class| seen.insert(class)).collect()
}

/// Most labels are their class without a suffix.
fn write_class_labels(out: &mut Writer, graph: &Graph) {
    for class in distinct(graph.nodes().iter().map(|node| node.class)) {
        let (label, class) = (graph.class_label(class), graph.text(class));
        let suffix = class.strip_prefix(&*label);
        out.bits(Column::Extra, &[suffix.is_some()]);
        out.text(Column::Extra, suffix.unwrap_or(&label));
    }
}

fn read_class_labels(input: &mut Reader, builder: &mut GraphBuilder) -> Option<()> {
    for class in distinct((0..builder.node_count()).map(|node| builder.node(NodeId::new(node)).class)) {
        let ([is_suffix], text) = (input.bits(Column::Extra)?, input.text(Column::Extra)?);
        let label = if is_suffix { builder.text(class).strip_suffix(text)?.to_owned() } else { text.to_owned() };
        let label = builder.intern(&label);
        if label != class {
            builder.add_class_label(ClassLabel { class, label });
        }
    }
    Some(())
}

fn write_attributes(out: &mut Writer, graph: &Graph) {
    graph.nodes().iter().for_each(|node| out.text(Column::Attributes, &graph.text(node.attributes)));
}

/// A symbol is mostly named by its node's value.
fn write_references(out: &mut Writer, graph: &Graph) {
    for (id, node) in graph.nodes().iter_enumerated() {
        out.list(Column::Extra, graph.references(id), |out, &Reference { symbol, is_call }| {
            let Symbol { name, title, kind } = graph.symbols()[symbol];
            out.bits(Column::Extra, &[is_call, name == node.value]);
            out.code(Column::Extra, kind);
            if name != node.value {
                out.text(Column::Value, &graph.text(name));
            }
            out.text(Column::Title, &graph.text(title));
        });
    }
}

fn read_references(input: &mut Reader, builder: &mut GraphBuilder, node: NodeId) -> Option<()> {
    let references = input.list(Column::Extra, |input| {
        let ([is_call, is_value], kind) = (input.bits(Column::Extra)?, input.code(Column::Extra)?.unwrap_or_default());
        let name = if is_value { builder.node(node).value } else { sym(input, builder, Column::Value)? };
        let symbol = Symbol { name, title: sym(input, builder, Column::Title)?, kind };
        let symbol = builder.symbol(symbol);
        builder.add_reference(node, Reference { symbol, is_call });
        input.spend(size_of::<(NodeId, Reference)>())
    });
    references.map(drop)
}

fn write_results(out: &mut Writer, graph: &Graph) {
    for node in graph.nodes().indices() {
        out.list(Column::Extra, graph.results(node), |out, &NodeResult { name, ty }| {
            out.text(Column::Name, &graph.text(name));
            out.text(Column::Type, &graph.text(ty));
        });
    }
    graph.nodes().indices().flat_map(|node| graph.inputs(node)).for_each(|input| out.uint(Column::Extra, input.result));
}

fn read_results(input: &mut Reader, builder: &mut GraphBuilder, node: NodeId) -> Option<()> {
    let results = input.list(Column::Extra, |input| {
        Some(NodeResult { name: sym(input, builder, Column::Name)?, ty: sym(input, builder, Column::Type)? })
    });
    results?.into_iter().for_each(|result| builder.add_result(node, result));
    Some(())
}

fn write_regions(out: &mut Writer, graph: &Graph) {
    out.list(Column::Main, &graph.regions().raw, |out, &Region { owner, is_isolated }| {
        out.near(Column::Extra, Some(owner.raw()));
        out.bits(Column::Extra, &[is_isolated]);
    });
    for block in graph.blocks() {
        out.near(Column::Extra, block.region.map(RegionId::raw));
        out.bits(Column::Extra, &[block.is_continuation]);
    }
}

fn read_regions(input: &mut Reader, builder: &mut GraphBuilder, blocks: usize) -> Option<()> {
    let regions = input.list(Column::Main, |input| {
        let owner = NodeId::new(input.near_below(Column::Extra, builder.node_count())??);
        let [is_isolated] = input.bits(Column::Extra)?;
        Some(builder.add_region(Region { owner, is_isolated }))
    })?;
    for block in (0..blocks).map(BlockId::new) {
        let block = builder.block_mut(block);
        block.region = input.near_below(Column::Extra, regions.len())?.map(RegionId::new);
        [block.is_continuation] = input.bits(Column::Extra)?;
    }
    Some(())
}

fn write_registers(out: &mut Writer, graph: &Graph) {
    for node in graph.nodes().indices() {
        out.list(Column::Extra, graph.register_operands(node), |out, &operand| {
            let RegisterOperand { register, subregister, is_definition, is_implicit } = operand;
            let Register { name, class, kind } = graph.registers()[register];
            out.bits(Column::Extra, &[is_definition, is_implicit]);
            out.code(Column::Extra, kind);
            out.name(Column::Key, &graph.text(name));
            [class, subregister].into_iter().for_each(|sym| out.text(Column::Extra, &graph.text(sym)));
        });
    }
}

fn read_registers(input: &mut Reader, builder: &mut GraphBuilder, node: NodeId) -> Option<()> {
    let operands = input.list(Column::Extra, |input| {
        let ([is_definition, is_implicit], kind) = (input.bits(Column::Extra)?, input.code(Column::Extra)?);
        let name = builder.intern(&input.name(Column::Key)?);
        let (class, subregister) = (sym(input, builder, Column::Extra)?, sym(input, builder, Column::Extra)?);
        let register = builder.register(Register { name, class, kind: kind.unwrap_or_default() });
        Some(RegisterOperand { register, subregister, is_definition, is_implicit })
    });
    operands?.into_iter().for_each(|operand| builder.add_register_operand(node, operand));
    Some(())
}
