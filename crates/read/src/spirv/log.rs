//! Cuts text into modules, and follows each function from one to the next.

use std::io::BufRead;
use std::sync::Arc;

use irscope_ir::{Fate, Graph, Heading, Identity, Unit};

use super::function;
use super::identity::{self, FriendlyNames, Marks};
use super::listing::{Measure, ModuleText};
use super::module::Module;
use super::syntax::{self, Tokens};
use crate::Error;
use crate::lines::Lines;
use crate::pass_log::{PassLog, UnitKey, heading};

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

pub fn read(input: &mut dyn BufRead, log: &mut PassLog) -> Result<(), Error> {
    let (mut lines, mut run) = (Lines::plain(input), Run::new(log));
    let (mut listing, mut banner) = (ModuleText::new(Measure::Line), None);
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
                    run.log.warn(format!("the module that ends at line {} is cut short", lines.number() - 1));
                }
                (listing, banner, is_past_function) = (ModuleText::new(Measure::Line), next, false);
            }
            if line.is_empty() || line.starts_with(';') {
                is_torn = !lines.is_whole() && Banner::may_start_with(line);
                listing.push_remark(lines.line());
                continue;
            }
            if !lines.is_whole() && opcode != Some("OpFunctionEnd") && is_assembly(line) {
                is_torn = true;
                continue;
            }
            if opcode.is_none() && listing.awaits_operands && is_operands(lines.line()) {
                listing.extend_last(lines.line());
                continue;
            }
            listing.push(lines.line(), lines.number());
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
    unit: UnitKey,
    marks: Marks,
    /// Its graph, but that this always claims to keep its ids. `None` if it could not be read.
    as_printed: Option<Arc<Graph>>,
}

/// One module on its way through the passes.
pub struct Run<'a, 'b> {
    log: &'a mut PassLog<'b>,
    /// The last module's text, functions and names.
    text: String,
    functions: Vec<Followed>,
    names: FriendlyNames,
    /// The pass of the previous banner, which made the changes that show under this one.
    pass: String,
}

impl<'a, 'b> Run<'a, 'b> {
    pub fn new(log: &'a mut PassLog<'b>) -> Self {
        Run { log, text: String::new(), functions: Vec::new(), names: FriendlyNames::default(), pass: String::new() }
    }

    /// Hands over a module's functions, and returns whether it is whole.
    pub fn take(&mut self, listing: &ModuleText, banner: Option<&Banner>) -> Result<bool, Error> {
        let heading = heading(banner.map_or("module", |banner| &banner.text), &self.pass, Vec::new());
        let mut is_whole = true;
        if listing.text == self.text {
            for &Followed { unit, .. } in self.functions.iter().filter(|it| it.as_printed.is_some()) {
                self.log.add(unit, heading.clone(), self.log.last_graph(unit).cloned())?;
            }
        } else {
            is_whole = self.take_changed(listing, &heading)?;
        }
        self.pass = banner.and_then(|banner| banner.next_pass.clone()).unwrap_or_default();
        if self.pass.is_empty() {
            self.log.close_all();
            self.functions.clear();
            self.names = FriendlyNames::default();
            self.text.clear();
        }
        Ok(is_whole)
    }

    fn take_changed(&mut self, listing: &ModuleText, heading: &Heading) -> Result<bool, Error> {
        let instructions = listing.instructions();
        let module = Module::new(&instructions);
        let earlier = std::mem::take(&mut self.functions);
        let marks: Vec<Marks> = module.functions.iter().map(|body| Marks::new(&module, body)).collect();
        let partners = identity::pair(&Vec::from_iter(earlier.iter().map(|function| &function.marks)), &marks);
        let mut earlier: Vec<Option<Followed>> = earlier.into_iter().map(Some).collect();
        let (names, detail) = (FriendlyNames::new(&module), self.log.detail());
        for ((&body, marks), partner) in module.functions.iter().zip(marks).zip(partners) {
            let (id, before) = (body[0].result, partner.and_then(|index| earlier[index].take()));
            let unit = before.as_ref().map_or_else(|| self.log.open(new_unit(&module, id)), |before| before.unit);
            let build = |identity| function::build(&module, listing, body, identity, detail).map(Arc::new);
            let as_printed = build(Identity::Kept);
            match &as_printed {
                Ok(as_printed) => {
                    let graph = match before.and_then(|before| before.as_printed) {
                        Some(before) if before == *as_printed => self.log.last_graph(unit).cloned(),
                        Some(_) if names.have_moved(&self.names, &module, body) => build(Identity::Matched).ok(),
                        _ => Some(as_printed.clone()),
                    };
                    self.log.add(unit, heading.clone(), graph)?;
                    self.log.add_used_sources(unit, &module.sources);
                }
                Err((place, cause)) => {
                    let warning = format!("the function {id} cannot be read at {}: {cause}", listing.describe(*place));
                    self.log.leave_out(Some(unit), heading, warning);
                }
            }
            self.functions.push(Followed { unit, marks, as_printed: as_printed.ok() });
        }
        for Followed { unit, .. } in earlier.into_iter().flatten() {
            if module.is_whole && !module.functions.is_empty() {
                self.log.set_fate(unit, Fate::Deleted);
            }
            self.log.close(unit);
        }
        self.names = names;
        self.text.clone_from(&listing.text);
        Ok(module.is_whole)
    }

    pub fn expect_graphs(&self) -> Result<(), Error> {
        self.log
            .has_graphs()
            .then_some(())
            .ok_or_else(|| Error::Invalid("this SPIR-V defines no readable function".into()))
    }
}

fn new_unit(module: &Module, id: &str) -> Unit {
    let name = module.key(id).to_owned();
    Unit { title: module.function_title(id).filter(|title| *title != name), name, ..Unit::default() }
}
