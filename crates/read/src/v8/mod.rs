//! The traces of V8's `--trace-turbo`.

mod annotations;
mod operator;
mod parameters;
mod positions;
mod turbofan;
mod turboshaft;

use std::io::BufRead;
use std::sync::Arc;

use serde::Deserialize;
use serde_json::value::RawValue;

use super::json::stream::{Head, Readable, Stream};
use super::{Detail, Error, Format, Sink};
use irscope_graph_json::text::Text;
use irscope_ir::{Graph, GraphBuilder, NodeId, Sym, SymMap, Unit};
use positions::{Function, Place, Scripts};
use turboshaft::Listing;

pub const FORMATS: &[Format] = &[Format { name: "v8", title: "V8 --trace-turbo", is_text: true, recognise, read }];

fn recognise(head: &[u8]) -> Option<usize> {
    let head = Head::new(head)?;
    let phases = head.member("phases", b"[");
    match head.member("function", b"{\"") {
        Some(function) if phases.is_some() || head.member("sourceText", b"\"").is_some() => Some(function),
        _ => phases.filter(|_| head.member("opinfo", b"\"").or_else(|| head.member("block_id", b"0")).is_some()),
    }
}

fn read(input: &mut dyn BufRead, sink: &mut dyn Sink) -> Result<(), Error> {
    let mut stream = Stream::new(input);
    let mut series = 0;
    while stream.next_document()? {
        let mut trace = Trace::new(sink, series);
        let outcome = trace.read(&mut stream);
        series += u32::from(trace.has_phases);
        // A listing's options and types follow it, so the last one may lack them.
        trace.waiting.pop_if(|last| outcome.is_err() && matches!(last.body, Ok(Body::Listing(_))));
        if !matches!(outcome, Err(Error::Stopped)) {
            trace.finish()?;
        }
        outcome?;
    }
    Ok(())
}

/// The `data` of a graph of either compiler.
#[derive(Deserialize)]
struct RawGraph<'a> {
    #[serde(borrow)]
    nodes: Vec<RawNode<'a>>,
    edges: Vec<RawEdge>,
    /// Only Turboshaft has blocks.
    blocks: Option<Vec<turboshaft::RawBlock>>,
}

#[derive(Deserialize)]
#[serde(bound(deserialize = "'de: 'a"))]
struct RawNode<'a> {
    id: u32,
    title: Text<'a>,
    #[serde(default)]
    label: Text<'a>,
    #[serde(default)]
    opcode: Text<'a>,
    live: Option<bool>,
    #[serde(default, alias = "op_effects", alias = "op_properties_type")]
    properties: Text<'a>,
    #[serde(default)]
    opinfo: Text<'a>,
    #[serde(default, rename = "type")]
    ty: Text<'a>,
    block_id: Option<u32>,
    #[serde(rename = "sourcePosition")]
    position: Option<&'a RawValue>,
    origin: Option<&'a RawValue>,
}

#[derive(Clone, Copy, Deserialize)]
struct RawEdge {
    source: u32,
    target: u32,
    #[serde(default)]
    index: u32,
    #[serde(default, rename = "type")]
    kind: turbofan::Use,
}

/// What made a node.
#[derive(Deserialize)]
#[serde(bound(deserialize = "'de: 'a"), rename_all = "camelCase")]
struct Origin<'a> {
    phase: Option<Text<'a>>,
    reducer: Option<Text<'a>>,
    node_id: Option<Text<'a>>,
    bytecode_position: Option<Text<'a>>,
}

impl RawGraph<'_> {
    /// Makes edges name nodes by their places, and sorts them by user and slot.
    fn index_edges(&mut self, builder: &mut GraphBuilder) -> Readable<()> {
        let mut places = SymMap::default();
        for (place, node) in self.nodes.iter().enumerate() {
            places.insert(builder.number(node.id.into()), place as u32);
        }
        for end in self.edges.iter_mut().flat_map(|edge| [&mut edge.source, &mut edge.target]) {
            let place = places.get(builder.number((*end).into()));
            *end = place.ok_or_else(|| format!("an edge names node {end}, which is not in the graph"))?;
        }
        self.edges.sort_by_key(|edge| (edge.target, edge.index));
        Ok(())
    }

    /// Each node with the edges into it, once they are indexed.
    fn nodes_with_inputs(&self) -> impl Iterator<Item = (&RawNode<'_>, &[RawEdge])> {
        let mut rest = &self.edges[..];
        self.nodes.iter().zip(0..).map(move |(node, place)| {
            let inputs;
            (inputs, rest) = rest.split_at(rest.iter().take_while(|edge| edge.target == place).count());
            (node, inputs)
        })
    }
}

/// A graph that still lacks its source positions.
struct Draft {
    builder: GraphBuilder,
    places: Vec<(NodeId, Place)>,
}

impl Draft {
    /// Keeps what only a person reads of the node added last.
    fn note(&mut self, id: NodeId, node: &RawNode) {
        if !node.label.is_empty() && *node.label != *node.title {
            self.builder.notes_mut(id).title = self.builder.intern(&node.label);
        }
        self.places.extend(node.position.and_then(|json| serde_json::from_str(json.get()).ok()).map(|at| (id, at)));
        self.add_property("type", &node.ty);
        self.add_property("properties", &node.properties);
        if let Some(origin) = node.origin.and_then(|json| serde_json::from_str::<Origin>(json.get()).ok()) {
            let Origin { phase, reducer, node_id, bytecode_position } = origin;
            let made =
                [("made in", phase), ("made by", reducer), ("made from", node_id), ("bytecode", bytecode_position)];
            made.into_iter().for_each(|(name, value)| self.add_property(name, &value.unwrap_or_default()));
        }
    }

    fn add_property(&mut self, name: &str, value: &str) {
        let value = self.builder.intern(value);
        if value != Sym::EMPTY {
            let name = self.builder.intern(name);
            self.builder.add_property(name, value);
        }
    }
}

enum Body {
    Sea(Draft),
    /// The same as the sea before it.
    SameSea,
    Listing(Listing),
}

/// A graph on its way to the sink.
struct Waiting {
    name: String,
    offset: u64,
    body: Readable<Body>,
}

/// One function's trace.
struct Trace<'a> {
    sink: &'a mut dyn Sink,
    unit: Unit,
    has_phases: bool,
    scripts: Scripts,
    /// Graphs wait for their function's name, and those with inlined code for the table of inlinings at the end.
    waiting: Vec<Waiting>,
    last_sea_text: String,
    last_sea: Option<Arc<Graph>>,
}

impl<'a> Trace<'a> {
    fn new(sink: &'a mut dyn Sink, series: u32) -> Self {
        let (unit, scripts) = (Unit { series, ..Unit::default() }, Scripts::default());
        Trace {
            sink,
            unit,
            has_phases: false,
            scripts,
            waiting: Vec::new(),
            last_sea_text: String::new(),
            last_sea: None,
        }
    }

    fn read(&mut self, stream: &mut Stream) -> Result<(), Error> {
        stream.expect(b'{')?;
        while let Some(key) = stream.next_key()? {
            match &*key {
                "function" => self.read_function(stream.skip()?),
                "phases" => {
                    self.has_phases = true;
                    stream.expect(b'[')?;
                    while stream.next_object()? {
                        self.read_phase(stream)?;
                    }
                }
                // Some versions leave the strings in this last member unescaped, so only its lines can be trusted.
                "bytecodeSources" if self.has_phases && stream.is_at("{\"-1\" :")? => {
                    return stream.skip_through("\n}", "").map(drop);
                }
                _ => self.scripts.read_member(&key, stream.skip()?),
            }
        }
        Ok(())
    }

    fn read_function(&mut self, json: &str) {
        self.unit.name = match serde_json::from_str::<Function>(json) {
            Ok(function) => self.scripts.set_function(function),
            Err(_) if json.starts_with('"') => Text::from_json(json).to_string(),
            Err(_) => String::new(),
        };
    }

    fn read_phase(&mut self, stream: &mut Stream) -> Result<(), Error> {
        let offset = stream.offset();
        let (mut name, mut body, mut custom_data) = (String::new(), None, String::new());
        stream.expect(b'{')?;
        while let Some(key) = stream.next_key()? {
            match (&*key, stream.peek()?) {
                ("name", _) => name = Text::from_json(stream.skip()?).to_string(),
                ("data", b'{') => body = Some(self.read_graph(stream)?),
                ("data", b'[') => custom_data = annotations::take(stream)?,
                _ => drop(stream.skip()?),
            }
        }
        if let Some(body) = body {
            self.waiting.push(Waiting { name, offset, body });
        } else if let Some(Waiting { body: Ok(Body::Listing(listing)), .. }) = self.waiting.last_mut()
            && let Err(cause) = listing.annotate(&name, &custom_data)
        {
            self.sink.warn(format!("the {name} at byte {offset} were left out: {cause}"));
        }
        self.release_ready()
    }

    fn read_graph(&mut self, stream: &mut Stream) -> Result<Readable<Body>, Error> {
        if stream.skip_if_equal(&self.last_sea_text)? {
            return Ok(Ok(Body::SameSea));
        }
        let detail = self.sink.detail();
        let body = stream.parse(|json| {
            let graph: RawGraph = json.get()?;
            if graph.blocks.is_some() {
                return Ok(Listing::new(graph, detail).map(Body::Listing));
            }
            let draft = turbofan::build(graph, detail);
            if draft.is_ok() {
                json.text().clone_into(&mut self.last_sea_text);
            }
            Ok(draft.map(Body::Sea))
        })?;
        Ok(body.and_then(|body| body))
    }

    /// Hands over the graphs at the front that have nothing more to wait for.
    fn release_ready(&mut self) -> Result<(), Error> {
        let last = self.waiting.len().saturating_sub(1);
        let is_ready = |&(index, waiting): &(usize, &Waiting)| match &waiting.body {
            Ok(Body::Listing(_)) if index == last => false,
            Ok(Body::Sea(draft) | Body::Listing(Listing { draft, .. })) => self.scripts.can_place(&draft.places),
            _ => true,
        };
        let count =
            if self.unit.name.is_empty() { 0 } else { self.waiting.iter().enumerate().take_while(is_ready).count() };
        self.release(count)
    }

    fn release(&mut self, count: usize) -> Result<(), Error> {
        for Waiting { name, offset, body } in self.waiting.drain(..count).collect::<Vec<_>>() {
            match body.and_then(|body| self.complete(body)) {
                Ok((compiler, graph)) => {
                    let pass = name.trim_start_matches("V8.").trim_start_matches("TF").to_owned();
                    self.sink.phase(
                        &self.unit,
                        crate::attribution::phase(name, pass, vec![compiler.to_owned()], Some(graph)),
                    )?;
                }
                Err(cause) => self.sink.warn(format!("the graph of {name} at byte {offset} was left out: {cause}")),
            }
        }
        Ok(())
    }

    /// The graph, and the compiler that it is from.
    fn complete(&mut self, body: Body) -> Readable<(&'static str, Arc<Graph>)> {
        let finish = |Draft { mut builder, places }| {
            self.scripts.place(&mut builder, &places);
            builder.finish().map(Arc::new).map_err(|error| error.to_string())
        };
        match body {
            Body::Listing(listing) => Ok(("Turboshaft", finish(listing.into_draft())?)),
            Body::Sea(draft) => {
                let graph = finish(draft);
                self.last_sea = graph.clone().ok();
                Ok(("TurboFan", graph?))
            }
            Body::SameSea => Ok(("TurboFan", self.last_sea.clone().ok_or("it repeats an unreadable graph")?)),
        }
    }

    fn finish(mut self) -> Result<(), Error> {
        if !self.has_phases {
            return Ok(());
        }
        if self.unit.name.is_empty() {
            self.unit.name = positions::ANONYMOUS.to_owned();
        }
        self.release(self.waiting.len())?;
        if self.sink.detail() == Detail::Full {
            self.scripts.sources().for_each(|source| self.sink.source(&self.unit, source));
        }
        self.sink.close(&self.unit);
        Ok(())
    }
}
