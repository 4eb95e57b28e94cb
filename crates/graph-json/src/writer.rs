//! Graph JSON, with all that the model holds.

use std::io::{self, Write};
use std::sync::Arc;

use serde::{Serialize, Serializer};
use serde_json::value::RawValue;

use crate::schema::{self, VERSION};
use crate::text::Text;
use crate::words::{self, EDGE_KINDS, IDENTITIES, OPS, SHAPES, STAGES};
use irscope_ir::{EdgeKind, Flags, Graph, Input, NodeId, Op, Phase, Source, Stage, Sym, Unit};

/// Writes a file one phase at a time. It makes many small writes, so a file should be buffered.
pub struct Writer<W: Write> {
    out: W,
    is_empty: bool,
    previous: Option<Arc<Graph>>,
}

impl<W: Write> Writer<W> {
    /// `view` goes under the top-level key of that name, before the graphs.
    pub fn new(mut out: W, view: Option<&RawValue>) -> io::Result<Self> {
        write!(out, "{{\"irscope\":{VERSION},")?;
        if let Some(view) = view {
            write!(out, "\"view\":{},", view.get())?;
        }
        out.write_all(b"\"graphs\":[")?;
        Ok(Writer { out, is_empty: true, previous: None })
    }

    /// Adds a phase. `stages` are those that stand at its graph; `sources` are the unit's, and are needed only once.
    pub fn phase(&mut self, unit: &Unit, phase: &Phase, stages: &[Stage], sources: &[Source]) -> io::Result<()> {
        self.out.write_all(if std::mem::take(&mut self.is_empty) { b"\n" } else { b",\n" })?;
        let same_graph = phase.graph.is_some() && phase.graph == self.previous;
        let content = phase.graph.as_deref().filter(|_| !same_graph).map(Content::new);
        let mut entry = heading(unit, phase, stages, sources);
        entry.same_graph = same_graph;
        if let Some(content) = &content {
            content.fill(&mut entry);
            self.previous.clone_from(&phase.graph);
        }
        Ok(serde_json::to_writer(&mut self.out as &mut dyn Write, &entry)?)
    }

    /// Ends the file and gives back what it was written to.
    pub fn finish(mut self) -> io::Result<W> {
        self.out.write_all(b"\n]}\n")?;
        self.out.flush()?;
        Ok(self.out)
    }
}

type Entry<'a> = schema::Entry<'a, Vec<LazyNode<'a>>>;

fn heading<'a>(unit: &'a Unit, phase: &'a Phase, stages: &[Stage], sources: &'a [Source]) -> Entry<'a> {
    let source = |source: &'a Source| schema::Source {
        file: source.file.as_str().into(),
        first_line: Some(source.first_line),
        text: source.text.as_str().into(),
    };
    Entry {
        unit: Some(unit.name.as_str().into()),
        title: unit.title.as_deref().map(Text::from),
        series: unit.series,
        auxiliary: unit.is_auxiliary,
        phase: Some(phase.name.as_str().into()),
        pass: Some(phase.pass.as_str().into()),
        path: phase.path.iter().map(|name| name.as_str().into()).collect(),
        stages: stages.iter().map(|&stage| STAGES.word(stage).into()).collect(),
        sources: sources.iter().map(source).collect(),
        no_graph: phase.graph.is_none(),
        same_graph: false,
        shape: Text::default(),
        identity: Text::default(),
        positions: Vec::new(),
        nodes: None,
        blocks: Vec::new(),
    }
}

/// A graph as it is written.
struct Content<'a> {
    graph: &'a Graph,
    /// What the ids made up for nodes without a key start with. No key starts with it.
    prefix: String,
}

/// A node that takes its full form only while it is written.
struct LazyNode<'a>(&'a Content<'a>, NodeId);

impl Serialize for LazyNode<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.0.node(self.1).serialize(serializer)
    }
}

impl<'a> Content<'a> {
    fn new(graph: &'a Graph) -> Self {
        let hashes = |key| graph.text(key).bytes().take_while(|&byte| byte == b'#').count();
        let most = graph.nodes().iter().map(|node| hashes(node.key)).max().unwrap_or(0);
        Content { graph, prefix: "#".repeat(most + 1) }
    }

    fn text(&self, sym: Sym) -> Text<'a> {
        Text(self.graph.text(sym))
    }

    fn id(&self, node: NodeId) -> Text<'a> {
        match self.graph.nodes()[node].key {
            Sym::EMPTY => Text(format!("{}{}", self.prefix, node.index()).into()),
            key => self.text(key),
        }
    }

    fn fill(&'a self, entry: &mut Entry<'a>) {
        let graph = self.graph;
        entry.shape = SHAPES.word(graph.shape()).into();
        entry.identity = IDENTITIES.word(graph.identity()).into();
        entry.positions.extend(graph.positions().iter().map(|position| schema::Position {
            file: self.text(position.file),
            method: self.text(position.method),
            line: position.line,
            column: position.column,
            caller: position.caller.map(|caller| caller.raw()),
        }));
        entry.nodes = Some(graph.nodes().indices().map(|node| LazyNode(self, node)).collect());
        entry.blocks = self.blocks();
    }

    fn blocks(&self) -> Vec<schema::Block<'a>> {
        let graph = self.graph;
        let blocks = graph.blocks().iter_enumerated().map(|(id, block)| {
            let successors = graph.successors(id).iter().map(|successor| schema::Successor {
                to: Text(graph.block_name(successor.to)),
                probability: successor.probability,
                guessed: successor.guessed,
                label: self.text(successor.label),
            });
            schema::Block {
                name: self.text(block.name),
                entries: block.entries,
                cold: block.cold,
                recorded_frequency: block.recorded_frequency,
                recorded_loop_frequency: block.recorded_loop_frequency,
                nodes: Vec::new(),
                successors: successors.collect(),
            }
        });
        let mut blocks: Vec<_> = blocks.collect();
        for (id, node) in graph.nodes().iter_enumerated() {
            if let Some(block) = node.block {
                blocks[block.index()].nodes.push(self.id(id));
            }
        }
        blocks
    }

    fn node(&self, id: NodeId) -> schema::Node<'a> {
        let graph = self.graph;
        let (node, notes) = (&graph.nodes()[id], graph.notes(id));
        let ty = self.text(node.ty);
        // The reader would take a constant without an `op` for a number, and respell it.
        let needs_op = node.op != Op::Other || node.flags.contains(Flags::CONSTANT);
        let needs_scalar = node.scalar != words::scalar(&ty);
        let properties = graph.properties(id).iter().map(|&(name, value)| (self.text(name), self.text(value)));
        schema::Node {
            id: self.id(id),
            anonymous: node.key.is_empty(),
            class: self.text(node.class),
            ty,
            value: self.text(node.value),
            detail: self.text(node.detail),
            inputs: graph.inputs(id).iter().map(|input| self.input(input, node.op)).collect(),
            op: if needs_op { OPS.word(node.op).into() } else { Text::default() },
            scalar: if needs_scalar { Text(words::scalar_word(node.scalar).into()) } else { Text::default() },
            name: self.text(node.name),
            group: self.text(node.group),
            title: self.text(notes.title),
            line: self.text(notes.line),
            position: notes.position.map(|position| position.raw()),
            properties: schema::Properties(properties.collect()),
            ..schema::Node::with_flags(node.flags)
        }
    }

    fn input(&self, input: &Input, user: Op) -> schema::Input<'a> {
        let is_value = input.kind == EdgeKind::Value;
        // The reader would give a phi's bare ids to the predecessors in turn.
        if is_value && input.role.is_empty() && input.from.is_none() && user != Op::Phi {
            return schema::Input::Id(self.id(input.node));
        }
        schema::Input::Edge(Box::new(schema::Edge {
            node: self.id(input.node),
            kind: if is_value { Text::default() } else { EDGE_KINDS.word(input.kind).into() },
            role: self.text(input.role),
            from: input.from.map(|from| Text(self.graph.block_name(from))),
        }))
    }
}
