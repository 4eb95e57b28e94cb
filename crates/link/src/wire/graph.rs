//! One graph: its blocks, positions, nodes and inputs.

use super::codes::{IDENTITIES, SHAPES};
use super::columns::{Column, Reader, Writer};
use super::inputs::Guesses;
use super::templates::{Known, Written};
use super::titles;
use irscope_ir::{Block, BlockId, Graph, GraphBuilder, Input, Node, NodeId, Notes, Position, PositionId, Sym};

pub fn write<'a>(out: &mut Writer, templates: &mut Written<'a>, graph: &'a Graph) {
    out.code(Column::Main, &SHAPES, graph.shape());
    out.code(Column::Main, &IDENTITIES, graph.identity());
    write_blocks(out, graph);
    write_positions(out, graph);
    out.count(Column::Main, graph.nodes().len());
    let forms: Vec<usize> = graph.nodes().indices().map(|id| write_node(out, templates, graph, id)).collect();
    let mut guesses = Guesses::new(graph.nodes().iter().map(|node| node.flags));
    for (user, form) in graph.nodes().indices().zip(forms) {
        for (slot, input) in graph.inputs(user).iter().enumerate() {
            out.uint(Column::Input, guesses.encode(user, (form, slot), input.node));
            if let Some(from) = input.from {
                out.change(Column::From, graph.nodes()[user].block.map_or(0, BlockId::raw), from.raw());
            }
        }
    }
}

fn write_blocks(out: &mut Writer, graph: &Graph) {
    out.count(Column::Main, graph.blocks().len());
    graph.blocks().indices().for_each(|id| out.name(Column::BlockName, &graph.block_name(id)));
    for (id, block) in graph.blocks().iter_enumerated() {
        let successors = graph.successors(id);
        let has_probabilities = successors.iter().any(|next| next.probability.is_some());
        let is_recorded = block.recorded_frequency.or(block.recorded_loop_frequency).is_some();
        out.bits(Column::Block, &[block.cold, block.entries != 0.0, is_recorded, has_probabilities]);
        if block.entries != 0.0 {
            out.number(Some(block.entries));
        }
        if is_recorded {
            out.number(block.recorded_frequency);
            out.number(block.recorded_loop_frequency);
        }
        out.count(Column::Block, successors.len());
        for next in successors {
            out.change(Column::Successor, id.raw(), next.to.raw());
            out.bits(Column::Block, &[next.guessed]);
            out.text(Column::Label, &graph.text(next.label));
            if has_probabilities {
                out.number(next.probability);
            }
        }
    }
}

fn write_positions(out: &mut Writer, graph: &Graph) {
    out.count(Column::Main, graph.positions().len());
    for (id, position) in graph.positions().iter_enumerated() {
        out.text(Column::File, &graph.text(position.file));
        out.text(Column::Method, &graph.text(position.method));
        out.near(Column::SourceLine, Some(position.line));
        out.uint(Column::Place, position.column);
        out.optional(Column::Method, position.caller.map(|caller| caller.index()).filter(|&caller| id > caller));
    }
}

fn write_node<'a>(out: &mut Writer, templates: &mut Written<'a>, graph: &'a Graph, id: NodeId) -> usize {
    let (node, notes) = (&graph.nodes()[id], graph.notes(id));
    let form = templates.write(out, graph, id);

    out.text(Column::Name, &graph.text(node.name));
    out.text(Column::Group, &graph.text(node.group));
    out.near(Column::Home, node.block.map(BlockId::raw));
    out.near(Column::Position, notes.position.map(PositionId::raw));
    out.text(Column::Line, &graph.text(notes.line));
    out.count(Column::Property, graph.properties(id).len());
    for &(name, value) in graph.properties(id) {
        out.text(Column::Property, &graph.text(name));
        out.text(Column::PropertyValue, &graph.text(value));
    }
    form
}

pub fn read<'a>(input: &mut Reader<'a>, templates: &mut Known<'a>) -> Option<Graph> {
    let builder = GraphBuilder::new(input.code(Column::Main, &SHAPES)?, input.code(Column::Main, &IDENTITIES)?);
    let mut graph = Rebuilding { builder, blocks: Vec::new(), positions: Vec::new() };
    graph.blocks = input.list(Column::Main, |input| Some(graph.builder.intern(&input.name(Column::BlockName)?)))?;
    (0..graph.blocks.len()).try_for_each(|block| graph.read_block(input, block))?;
    input.list(Column::Main, |input| graph.read_position(input))?;
    let forms = input.list(Column::Main, |input| graph.read_node(input, templates))?;
    graph.read_inputs(input, templates, &forms)?;
    graph.builder.label_classes_without("Node");
    graph.builder.finish().ok()
}

struct Rebuilding {
    builder: GraphBuilder,
    /// Their names.
    blocks: Vec<Sym>,
    positions: Vec<PositionId>,
}

impl Rebuilding {
    fn sym(&mut self, input: &mut Reader, column: Column) -> Option<Sym> {
        Some(self.builder.intern(input.text(column)?))
    }

    fn read_block(&mut self, input: &mut Reader, index: usize) -> Option<()> {
        let [cold, is_entry, is_recorded, has_probabilities] = input.bits(Column::Block)?;
        let entries = if is_entry { input.amount()? } else { 0.0 };
        let (recorded_frequency, recorded_loop_frequency) =
            if is_recorded { (input.number()?, input.number()?) } else { (None, None) };
        let name = self.blocks[index];
        self.builder.add_block(Block {
            name,
            entries,
            cold,
            recorded_frequency,
            recorded_loop_frequency,
            ..Block::default()
        });
        let successors = input.list(Column::Block, |input| {
            let to = *self.blocks.get(input.change(Column::Successor, index as u32)? as usize)?;
            let ([guessed], label) = (input.bits(Column::Block)?, self.sym(input, Column::Label)?);
            let probability = if has_probabilities { input.number()? } else { None };
            self.builder.add_successor(to, probability, label).guessed = guessed;
            Some(())
        });
        successors.map(drop)
    }

    fn read_position(&mut self, input: &mut Reader) -> Option<()> {
        let position = Position {
            file: self.sym(input, Column::File)?,
            method: self.sym(input, Column::Method)?,
            line: input.near(Column::SourceLine)??,
            column: input.uint(Column::Place)?,
            caller: match input.optional(Column::Method)? {
                Some(caller) => Some(*self.positions.get(caller)?),
                None => None,
            },
        };
        self.positions.push(self.builder.position(position));
        Some(())
    }

    /// Returns the number of the node's form.
    fn read_node<'a>(&mut self, input: &mut Reader<'a>, templates: &mut Known<'a>) -> Option<usize> {
        let (template, form) = templates.read(input)?;
        let [ty, value, detail, title] = template.label.each_ref().map(|text| self.builder.intern(text));
        let key = match (form.has_key, form.spells_key) {
            (true, _) => input.name(Column::Key)?,
            (false, true) => template.label[..2].join(" "),
            (false, false) => String::new(),
        };
        let node = Node {
            key: self.builder.intern(&key),
            class: self.builder.intern(&form.class),
            ty,
            value,
            detail,
            attributes: Sym::EMPTY,
            name: self.sym(input, Column::Name)?,
            group: self.sym(input, Column::Group)?,
            block: input.near_below(Column::Home, self.blocks.len())?.map(BlockId::new),
            op: form.op,
            scalar: template.scalar,
            flags: form.flags,
        };
        let id = self.builder.add_node(node);
        let position = input.near_below(Column::Position, self.positions.len())?.map(|place| self.positions[place]);
        *self.builder.notes_mut(id) = Notes { title, position, line: self.sym(input, Column::Line)? };
        input.list(Column::Property, |input| {
            let (name, value) = (self.sym(input, Column::Property)?, self.sym(input, Column::PropertyValue)?);
            self.builder.add_property(name, value);
            Some(())
        })?;
        Some(template.form)
    }

    fn read_inputs(&mut self, input: &mut Reader, templates: &Known, forms: &[usize]) -> Option<()> {
        let mut guesses = Guesses::new(forms.iter().map(|&form| templates.forms[form].flags));
        for (index, &form) in forms.iter().enumerate() {
            let user = NodeId::new(index);
            let home = self.builder.node(user).block.map_or(0, BlockId::raw);
            let mut nodes = Vec::new();
            for (place, slot) in templates.forms[form].slots.iter().enumerate() {
                let node = guesses.decode(user, (form, place), input.uint(Column::Input)?)?;
                let from =
                    if slot.has_from { Some(BlockId::from_raw(input.change(Column::From, home)?)) } else { None };
                if node.index() >= forms.len() || from.is_some_and(|from| from.index() >= self.blocks.len()) {
                    return None;
                }
                let role = self.builder.intern(&slot.role);
                self.builder.append_input(user, Input { node, kind: slot.kind, role, from, result: 0 });
                nodes.push(node);
            }
            if templates.forms[form].has_pattern {
                self.expand_title(input, user, &nodes)?;
            }
        }
        Some(())
    }

    fn expand_title(&mut self, input: &mut Reader, user: NodeId, inputs: &[NodeId]) -> Option<()> {
        let pattern = self.builder.notes_mut(user).title;
        let builder = &self.builder;
        let mentions = titles::mentions(builder.node(user), inputs.iter().map(|&node| builder.node(node)));
        let text = |sym| Some(builder.text(sym)).filter(|text| input.spend(text.len()).is_some()).map(String::from);
        let title = titles::expand(&builder.text(pattern), &mentions, text)?;
        self.builder.notes_mut(user).title = self.builder.store(&title);
        Some(())
    }
}
