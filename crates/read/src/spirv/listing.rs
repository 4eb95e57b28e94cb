//! The text of one module.

use std::ops::Range;

use super::syntax::Instruction;

/// What the places of instructions count.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Measure {
    Line,
    Byte,
}

pub struct ModuleText {
    /// Whole lines, from the first instruction on.
    pub text: String,
    /// The lines of each instruction in `text`, and its place in the file.
    instructions: Vec<(Range<usize>, u64)>,
    pub measure: Measure,
    /// The last line is an instruction, which may go on in the next.
    pub awaits_operands: bool,
}

impl ModuleText {
    pub fn new(measure: Measure) -> Self {
        ModuleText { text: String::new(), instructions: Vec::new(), measure, awaits_operands: false }
    }

    pub fn push(&mut self, line: &str, place: u64) {
        self.instructions.push((self.text.len()..self.text.len() + line.len(), place));
        self.text.extend([line, "\n"]);
    }

    /// Adds a line of the last instruction.
    pub fn extend_last(&mut self, line: &str) {
        self.text.extend([line, "\n"]);
        if let Some((span, _)) = self.instructions.last_mut() {
            span.end = self.text.len() - 1;
        }
    }

    /// Adds a comment or a blank line.
    pub fn push_remark(&mut self, line: &str) {
        if !self.text.is_empty() {
            self.text.extend([line, "\n"]);
        }
    }

    pub fn instructions(&self) -> Vec<Instruction<'_>> {
        self.instructions.iter().map(|(span, place)| Instruction::parse(&self.text, span.clone(), *place)).collect()
    }

    /// Such as `line 3`.
    pub fn describe(&self, place: u64) -> String {
        format!("{} {place}", if self.measure == Measure::Line { "line" } else { "byte" })
    }
}
