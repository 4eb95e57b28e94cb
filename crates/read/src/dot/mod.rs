//! Graphviz's DOT: any digraph, and the kinds that compilers write.

mod clusters;
mod drawing;
mod evolution;
mod flow;
mod label;
mod lexer;
mod parser;
mod plain;

use std::io::BufRead;
use std::sync::Arc;

use foldhash::HashMap;

use super::{Detail, Error, Format, Sink};
use drawing::Drawing;
use irscope_ir::{BuildError, Graph, Unit};
use lexer::{Lexer, Start};

pub const FORMATS: &[Format] = &[Format { name: "dot", title: "DOT", is_text: true, recognise, read }];

fn recognise(mut head: &[u8]) -> Option<usize> {
    let whole = head;
    let line = match Lexer::new(&mut head).find_start().ok()?? {
        Start::Digraph { line, .. } | Start::Bare { line } => line,
    };
    let mut starts = std::iter::once(0).chain(memchr::memchr_iter(b'\n', whole).map(|end| end + 1));
    starts.nth(line as usize - 1)
}

fn read(input: &mut dyn BufRead, sink: &mut dyn Sink) -> Result<(), Error> {
    let mut reader = Reader { sink, units: Vec::new(), graph_counts: HashMap::default() };
    let outcome = reader.read_graphs(&mut Lexer::new(input));
    reader.units.iter().for_each(|unit| reader.sink.close(unit));
    outcome
}

struct Reader<'a> {
    sink: &'a mut dyn Sink,
    units: Vec<Unit>,
    graph_counts: HashMap<String, usize>,
}

impl Reader<'_> {
    fn read_graphs(&mut self, lexer: &mut Lexer) -> Result<(), Error> {
        while let Some(start) = lexer.find_start()? {
            let (Start::Digraph { line, .. } | Start::Bare { line }) = start;
            let detail = self.sink.detail();
            let mut doubt = None;
            let warn = &mut |cause| _ = doubt.get_or_insert(cause);
            match parser::parse(lexer, start, detail).and_then(|drawing| interpret(&drawing, detail, warn)) {
                Ok((name, graph)) => {
                    doubt.into_iter().for_each(|cause| self.sink.warn(format!("the graph at line {line}: {cause}")));
                    self.hand_over(name, graph)?;
                }
                Err(Error::Invalid(cause)) if !lexer.has_ended() => {
                    self.sink.warn(format!("the graph at line {line} was left out: {cause}"));
                    lexer.skip_line();
                }
                Err(error) => return Err(error),
            }
        }
        Ok(())
    }

    /// Graphs with one name are the phases of one unit.
    fn hand_over(&mut self, name: String, graph: Graph) -> Result<(), Error> {
        let unit = Unit { name: name.clone(), ..Unit::default() };
        let count = self.graph_counts.entry(name).or_insert_with(|| {
            self.units.push(unit.clone());
            0
        });
        *count += 1;
        let name = format!("graph {count}");
        self.sink.phase(&unit, crate::attribution::phase(name.clone(), name, Vec::new(), Some(Arc::new(graph))))
    }
}

/// The unit's name and its graph.
fn interpret(drawing: &Drawing, detail: Detail, warn: &mut dyn FnMut(String)) -> Result<(String, Graph), Error> {
    let name_or = |default: &str| if drawing.name.is_empty() { default.to_owned() } else { drawing.name.clone() };
    let invalid = |error: BuildError| Error::Invalid(error.to_string());
    Ok(if let Some(function) = flow::llvm_function(drawing) {
        (function.to_owned(), flow::llvm(drawing, detail, warn).map_err(invalid)?)
    } else if flow::is_spirv(drawing) {
        (name_or("module"), flow::spirv(drawing, detail).map_err(invalid)?)
    } else if evolution::is_evolution(drawing) {
        evolution::check_whole(drawing).map_err(Error::Invalid)?;
        (name_or("expression"), evolution::build(drawing, detail).map_err(invalid)?)
    } else if flow::is_control_flow(drawing) {
        (name_or("digraph"), flow::other(drawing, detail).map_err(invalid)?)
    } else {
        (name_or("digraph"), plain::build(drawing, detail).map_err(invalid)?)
    })
}
