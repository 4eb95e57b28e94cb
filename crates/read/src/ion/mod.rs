//! The JSON that SpiderMonkey and Ruby's ZJIT write for iongraph.

mod flow;
mod graph;
mod mir;
mod spidermonkey;
mod zjit;

use std::io::BufRead;
use std::sync::Arc;

use foldhash::HashMap;

use super::json::stream::{Head, Readable, Stream};
use super::{Error, Format, Sink};
use graph::Keys;
use irscope_graph_json::text::Text;
use irscope_ir::{Graph, Phase, Unit};
use mir::Mir;

pub const FORMATS: &[Format] = &[Format { name: "iongraph", title: "iongraph JSON", is_text: true, recognise, read }];

const VERSION: f64 = 1.0;

fn recognise(head: &[u8]) -> Option<usize> {
    let head = Head::new(head)?;
    head.member("passes", b"[").filter(|_| head.member("mir", b"{").or_else(|| head.member("lir", b"{")).is_some())
}

fn read(input: &mut dyn BufRead, sink: &mut dyn Sink) -> Result<(), Error> {
    let mut reader = Reader { stream: Stream::new(input), sink, compilations: HashMap::default() };
    while reader.stream.next_document()? {
        reader.read_object(true)?;
    }
    Ok(())
}

struct Reader<'a> {
    stream: Stream<'a>,
    sink: &'a mut dyn Sink,
    /// How often each function has been compiled.
    compilations: HashMap<String, u32>,
}

/// One compilation, while it is read.
#[derive(Default)]
struct Function {
    name: Option<String>,
    unit: Option<Unit>,
    /// Passes that came before the function's name.
    waiting: Vec<Phase>,
    keys: Keys,
    last_text: String,
    last_graph: Option<Arc<Graph>>,
    /// Its later passes would only repeat the warning.
    has_lacked_input: bool,
}

impl Reader<'_> {
    /// Reads a function. A whole file is one too, as ZJIT writes it, or else it holds `functions`.
    fn read_object(&mut self, is_file: bool) -> Result<(), Error> {
        let mut function = Function::default();
        let outcome = self.read_members(&mut function, is_file);
        if !matches!(outcome, Err(Error::Stopped)) {
            self.hand_over(&mut function)?;
        }
        if let Some(unit) = &function.unit {
            self.sink.close(unit);
        }
        outcome
    }

    fn read_members(&mut self, function: &mut Function, is_file: bool) -> Result<(), Error> {
        self.stream.expect(b'{')?;
        while let Some(key) = self.stream.next_key()? {
            match (&*key, self.stream.peek()?) {
                ("version", b'0'..=b'9') => self.check_version()?,
                ("name", _) => function.name = Some(Text::from_json(self.stream.skip()?).to_string()),
                ("functions", b'[') if is_file => {
                    self.stream.expect(b'[')?;
                    while self.stream.next_object()? {
                        self.read_object(false)?;
                    }
                }
                ("passes", b'[') => {
                    self.stream.expect(b'[')?;
                    while self.stream.next_object()? {
                        self.read_pass(function)?;
                    }
                }
                _ => drop(self.stream.skip()?),
            }
        }
        Ok(())
    }

    fn check_version(&mut self) -> Result<(), Error> {
        let version: f64 = self.stream.value()?;
        if version > VERSION {
            self.sink
                .warn(format!("the file is iongraph JSON of version {version}, but was read as version {VERSION}"));
        }
        Ok(())
    }

    fn read_pass(&mut self, function: &mut Function) -> Result<(), Error> {
        let (offset, mut name, mut graph) = (self.stream.offset(), String::new(), None);
        self.stream.expect(b'{')?;
        while let Some(key) = self.stream.next_key()? {
            match (&*key, self.stream.peek()?) {
                ("name", _) => name = Text::from_json(self.stream.skip()?).to_string(),
                ("mir", b'{') => graph = Some(self.read_mir(function)?),
                _ => drop(self.stream.skip()?),
            }
        }
        match graph.transpose() {
            Ok(graph) => function.waiting.push(crate::attribution::phase(name.clone(), name, Vec::new(), graph)),
            Err(cause) => self.sink.warn(format!("the graph of {name} at byte {offset} was left out: {cause}")),
        }
        if function.name.is_some() { self.hand_over(function) } else { Ok(()) }
    }

    fn read_mir(&mut self, function: &mut Function) -> Result<Readable<Arc<Graph>>, Error> {
        if let Some(last) = &function.last_graph
            && self.stream.skip_if_equal(&function.last_text)?
        {
            return Ok(Ok(last.clone()));
        }
        let (offset, detail) = (self.stream.offset(), self.sink.detail());
        let graph = self.stream.parse(|json| {
            let mir: Mir = json.get()?;
            json.text().clone_into(&mut function.last_text);
            Ok(graph::build(&mir.blocks, &mut function.keys, detail))
        })?;
        let graph = graph.and_then(|graph| graph).map(|(graph, lacking)| {
            if let Some(id) = lacking.filter(|_| !std::mem::replace(&mut function.has_lacked_input, true)) {
                self.sink.warn(format!(
                    "instruction {id} of the graph at byte {offset} has an input that is not in the graph, \
                     so it equals only itself"
                ));
            }
            Arc::new(graph)
        });
        function.last_graph = graph.clone().ok();
        Ok(graph)
    }

    fn hand_over(&mut self, function: &mut Function) -> Result<(), Error> {
        for phase in function.waiting.drain(..) {
            let unit = function.unit.get_or_insert_with(|| {
                let name = function.name.clone().unwrap_or_else(|| "unnamed".to_owned());
                let count = self.compilations.entry(name.clone()).or_default();
                Unit { name, series: std::mem::replace(count, *count + 1), ..Unit::default() }
            });
            self.sink.phase(unit, phase)?;
        }
        Ok(())
    }
}
