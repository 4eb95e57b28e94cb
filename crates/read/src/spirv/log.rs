//! Cuts text into modules, and follows each function from one to the next.

use std::io::BufRead;
use std::sync::Arc;

use foldhash::HashMap;

use super::function;
use super::identity::{self, FriendlyNames, Marks};
use super::module::Module;
use super::syntax::{self, Instruction, Tokens};
use crate::lines::Lines;
use crate::{Error, Sink};
use irscope_ir::{Graph, Identity, Phase, Unit};

/// The line that `spirv-opt --print-all` puts before each module.
pub struct Banner {
    text: String,
    /// The pass that is about to run; `None` after the last.
    next_pass: Option<String>,
}

impl Banner {
    pub fn parse(line: &str) -> Option<Banner> {
        let text = line.strip_prefix("; ")?;
        let next_pass = text.strip_prefix("IR before pass ").map(str::to_owned);
        (next_pass.is_some() || text == "IR after last pass").then(|| Banner { text: text.into(), next_pass })
    }

    fn may_start_with(line: &str) -> bool {
        !line.is_empty() && ["; IR before pass ", "; IR after last pass"].iter().any(|banner| banner.starts_with(line))
    }
}

/// The text of one module's instructions.
pub struct Listing {
    text: String,
    /// Where each instruction ends in `text`, and its place in the file.
    ends: Vec<(usize, u64)>,
    /// What places count: lines or bytes.
    measure: &'static str,
    /// The last line is an instruction, which may go on in the next.
    awaits_operands: bool,
}

impl Listing {
    pub fn new(measure: &'static str) -> Self {
        Listing { text: String::new(), ends: Vec::new(), measure, awaits_operands: false }
    }

    pub fn push(&mut self, instruction: &str, place: u64) {
        self.text.push_str(instruction.trim_ascii_start());
        self.ends.push((self.text.len(), place));
    }

    fn extend_last(&mut self, line: &str) {
        self.text.extend(["\n", line]);
        if let Some((end, _)) = self.ends.last_mut() {
            *end = self.text.len();
        }
    }

    fn instructions(&self) -> Vec<Instruction<'_>> {
        let mut start = 0;
        let parse = |&(end, place)| Instruction::parse(&self.text[std::mem::replace(&mut start, end)..end], place);
        self.ends.iter().map(parse).collect()
    }
}

pub fn read(input: &mut dyn BufRead, sink: &mut dyn Sink) -> Result<(), Error> {
    let (mut lines, mut run) = (Lines::plain(input), Run::new(sink));
    let (mut listing, mut banner) = (Listing::new("line"), None);
    let (mut is_in_string, mut is_past_function, mut is_torn) = (false, false, false);
    let ending = loop {
        match lines.advance() {
            Ok(true) => {}
            ending => break ending,
        }
        let line = lines.line().trim_ascii_start();
        let mut tokens = if is_in_string { Tokens::resume(lines.line()) } else { Tokens::new(line) };
        if is_in_string {
            listing.extend_last(lines.line());
        } else {
            let (opcode, next) = (syntax::head(&mut tokens).map(|(opcode, _)| opcode), Banner::parse(line));
            if next.is_some() || (is_past_function && opcode == Some("OpCapability")) {
                if !run.take(&listing, banner.as_ref())? {
                    run.sink.warn(format!("the module that ends at line {} is cut short", lines.number() - 1));
                }
                (listing, banner, is_past_function) = (Listing::new("line"), next, false);
            }
            if line.is_empty() || line.starts_with(';') {
                is_torn = !lines.is_whole() && Banner::may_start_with(line);
                continue;
            }
            if !lines.is_whole() && opcode != Some("OpFunctionEnd") && is_assembly(line) {
                is_torn = true;
                continue;
            }
            if opcode.is_none() && listing.awaits_operands && is_operands(lines.line()) {
                listing.extend_last(line);
                continue;
            }
            listing.push(line, lines.number());
            listing.awaits_operands = opcode.is_some_and(|opcode| opcode != "OpFunctionEnd");
            is_past_function |= opcode == Some("OpFunctionEnd");
            if opcode.is_none() {
                continue;
            }
        }
        tokens.by_ref().for_each(drop);
        is_in_string = tokens.is_in_string;
    };
    let is_whole = run.take(&listing, banner.as_ref())? && !is_torn && (is_past_function || banner.is_none());
    run.close();
    ending?;
    // A log goes on until its last pass.
    if !is_whole || is_in_string || banner.is_some_and(|banner| banner.next_pass.is_some()) {
        return Err(Error::Invalid(format!("the dump is cut short at line {}", lines.number())));
    }
    run.expect_graphs()
}

/// Whether a line starts as an instruction does.
fn is_assembly(line: &str) -> bool {
    line.starts_with('%') || line.starts_with("Op") || line == "O"
}

/// Whether a line holds more operands of the instruction before it, as the assembler allows.
fn is_operands(line: &str) -> bool {
    let is_id_or_number = |token: &str| token.starts_with(|first: char| "%-".contains(first) || first.is_ascii_digit());
    let is_enumerant = |token: &str| {
        token.starts_with(char::is_uppercase) && token.bytes().all(|byte| byte == b'|' || byte.is_ascii_alphanumeric())
    };
    // A number at the margin may be the rest of a word that was broken.
    line.starts_with([' ', '\t', '%'])
        && Tokens::new(line).all(|token| {
            is_id_or_number(token) || is_enumerant(token) || token.starts_with('"') && token.ends_with('"')
        })
}

/// A function of the last module.
struct Followed {
    unit: Unit,
    marks: Marks,
    graph: Arc<Graph>,
    /// The same as `graph`, but that it always claims to keep its ids.
    as_printed: Arc<Graph>,
}

/// One module on its way through the passes.
pub struct Run<'a> {
    sink: &'a mut dyn Sink,
    /// The functions of the last module, and that module's names and text.
    functions: Vec<Followed>,
    names: FriendlyNames,
    text: String,
    /// The pass of the previous banner, which made the changes that show under this one.
    pass: String,
    /// How many timelines of each name have begun.
    begun: HashMap<String, u32>,
}

impl<'a> Run<'a> {
    pub fn new(sink: &'a mut dyn Sink) -> Self {
        Run {
            sink,
            functions: Vec::new(),
            names: FriendlyNames::default(),
            text: String::new(),
            pass: String::new(),
            begun: HashMap::default(),
        }
    }

    /// Hands over a module's functions, and returns whether it is whole.
    pub fn take(&mut self, listing: &Listing, banner: Option<&Banner>) -> Result<bool, Error> {
        let name = banner.map_or("module", |banner| &banner.text);
        let mut is_whole = true;
        if listing.text == self.text {
            for Followed { unit, graph, .. } in &self.functions {
                self.sink.phase(unit, phase(name, &self.pass, graph))?;
            }
        } else {
            is_whole = self.take_changed(listing, name)?;
        }
        match banner.and_then(|banner| banner.next_pass.as_ref()) {
            Some(pass) => self.pass.clone_from(pass),
            None => self.close(),
        }
        Ok(is_whole)
    }

    fn take_changed(&mut self, listing: &Listing, name: &str) -> Result<bool, Error> {
        let instructions = listing.instructions();
        let module = Module::new(&instructions);
        let earlier = std::mem::take(&mut self.functions);
        let marks: Vec<Marks> = module.functions.iter().map(|body| Marks::new(&module, body)).collect();
        let partners = identity::pair(&Vec::from_iter(earlier.iter().map(|function| &function.marks)), &marks);
        let mut earlier: Vec<Option<Followed>> = earlier.into_iter().map(Some).collect();
        let (names, detail) = (FriendlyNames::new(&module), self.sink.detail());
        for ((&body, marks), partner) in module.functions.iter().zip(marks).zip(partners) {
            let id = body[0].result;
            let build = |identity| function::build(&module, body, identity, detail).map(Arc::new);
            let as_printed = match build(Identity::Kept) {
                Ok(graph) => graph,
                Err((place, cause)) => {
                    self.sink.warn(format!("the function {id} cannot be read at {} {place}: {cause}", listing.measure));
                    continue;
                }
            };
            let before = partner.and_then(|index| earlier[index].take());
            let graph = match &before {
                Some(before) if before.as_printed == as_printed => before.graph.clone(),
                Some(_) if names.have_moved(&self.names, &module, body) => {
                    build(Identity::Matched).unwrap_or_else(|_| as_printed.clone())
                }
                _ => as_printed.clone(),
            };
            let unit = before.as_ref().map_or_else(|| self.new_unit(&module, id), |before| before.unit.clone());
            self.sink.phase(&unit, phase(name, &self.pass, &graph))?;
            let is_used = |file: &str| graph.positions().iter().any(|position| graph.text(position.file) == file);
            for source in module.sources.iter().filter(|source| before.is_none() && is_used(&source.file)) {
                self.sink.source(&unit, source.clone());
            }
            self.functions.push(Followed { unit, marks, graph, as_printed });
        }
        earlier.into_iter().flatten().for_each(|gone| self.sink.close(&gone.unit));
        self.names = names;
        self.text.clone_from(&listing.text);
        Ok(module.is_whole)
    }

    fn new_unit(&mut self, module: &Module, id: &str) -> Unit {
        let name = module.key(id).to_owned();
        let title = module.function_title(id).filter(|title| *title != name);
        let count = self.begun.entry(name.clone()).or_default();
        Unit { series: std::mem::replace(count, *count + 1), name, title, ..Unit::default() }
    }

    pub fn close(&mut self) {
        self.functions.drain(..).for_each(|function| self.sink.close(&function.unit));
        self.names = FriendlyNames::default();
        self.text.clear();
        self.pass.clear();
    }

    /// For a run that is closed.
    pub fn expect_graphs(&self) -> Result<(), Error> {
        if self.begun.is_empty() {
            Err(Error::Invalid("this SPIR-V defines no readable function".into()))
        } else {
            Ok(())
        }
    }
}

fn phase(name: &str, pass: &str, graph: &Arc<Graph>) -> Phase {
    crate::attribution::phase(name.into(), pass.into(), Vec::new(), Some(graph.clone()))
}
