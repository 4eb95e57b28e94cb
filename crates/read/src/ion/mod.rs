//! The JSON that SpiderMonkey and Ruby's ZJIT write for iongraph.

mod flow;
mod graph;
mod mir;
mod spidermonkey;
mod zjit;

use std::io::BufRead;
use std::sync::Arc;

use graph::Keys;
use irscope_graph_json::text::Text;
use irscope_ir::{Graph, Unit};
use mir::Mir;

use super::json::stream::{Head, Readable, Stream};
use super::pass_log::{PassLog, UnitKey, heading};
use super::{Error, Format};

pub const FORMATS: &[Format] = &[Format { name: "iongraph", title: "iongraph JSON", is_text: true, recognise, read }];

const VERSION: f64 = 1.0;

fn recognise(head: &[u8]) -> Option<usize> {
    let head = Head::new(head)?;
    head.member("passes", b"[").filter(|_| head.member("mir", b"{").or_else(|| head.member("lir", b"{")).is_some())
}

fn read(input: &mut dyn BufRead, log: &mut PassLog) -> Result<(), Error> {
    let mut reader = Reader { stream: Stream::new(input), log };
    while reader.stream.next_document()? {
        reader.read_object(true)?;
    }
    Ok(())
}

struct Reader<'a, 'b> {
    stream: Stream<'a>,
    log: &'a mut PassLog<'b>,
}

/// A pass that has been read.
struct Pass {
    name: String,
    offset: u64,
    graph: Readable<Option<Arc<Graph>>>,
}

/// One compilation, while it is read.
#[derive(Default)]
struct Function {
    name: Option<String>,
    unit: Option<UnitKey>,
    /// Passes that came before the function's name.
    waiting: Vec<Pass>,
    keys: Keys,
    last_text: String,
    last_graph: Option<Arc<Graph>>,
    /// Its later passes would only repeat the warning.
    has_lacked_input: bool,
}

impl Reader<'_, '_> {
    /// Reads a function. A whole file is one too, as ZJIT writes it, or else it holds `functions`.
    fn read_object(&mut self, is_file: bool) -> Result<(), Error> {
        let mut function = Function::default();
        let outcome = self.read_members(&mut function, is_file);
        if !matches!(outcome, Err(Error::Stopped)) {
            self.hand_over(&mut function)?;
        }
        if let Some(unit) = function.unit {
            self.log.close(unit);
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
            self.log.warn(format!("the file is iongraph JSON of version {version}, but was read as version {VERSION}"));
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
        function.waiting.push(Pass { name, offset, graph: graph.transpose() });
        if function.name.is_some() { self.hand_over(function) } else { Ok(()) }
    }

    fn read_mir(&mut self, function: &mut Function) -> Result<Readable<Arc<Graph>>, Error> {
        if let Some(last) = &function.last_graph
            && self.stream.skip_if_equal(&function.last_text)?
        {
            return Ok(Ok(last.clone()));
        }
        let (offset, detail) = (self.stream.offset(), self.log.detail());
        let graph = self.stream.parse(|json| {
            let mir: Mir = json.get()?;
            json.text().clone_into(&mut function.last_text);
            Ok(graph::build(&mir.blocks, &mut function.keys, detail))
        })?;
        let graph = graph.and_then(|graph| graph).map(|(graph, lacking)| {
            if let Some(id) = lacking.filter(|_| !std::mem::replace(&mut function.has_lacked_input, true)) {
                self.log.warn(format!(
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
        for Pass { name, offset, graph } in function.waiting.drain(..) {
            let unit = *function.unit.get_or_insert_with(|| {
                let name = function.name.clone().unwrap_or_else(|| "unnamed".to_owned());
                self.log.open(Unit { name, ..Unit::default() })
            });
            let heading = heading(&name, &name, Vec::new());
            match graph {
                Ok(graph) => self.log.add(unit, heading, graph)?,
                Err(cause) => {
                    let warning = format!("the graph of {name} at byte {offset} was left out: {cause}");
                    self.log.leave_out(Some(unit), &heading, warning);
                }
            }
        }
        Ok(())
    }
}
