//! The blocks of a function or loop, as LLVM's printer lays them out.

use std::borrow::Cow;
use std::fmt::Write;
use std::ops::Range;

use irscope_ir::Flags;

use super::cursor::Cursor;
use super::opcode;

const PREDECESSORS: &str = "; preds = ";
/// The column of a label's comment.
const COMMENT_COLUMN: usize = 50;
/// A `%0` after one of these is a type that has no name.
const BEFORE_TYPES: [&str; 9] =
    ["alloca ", "getelementptr ", "inbounds ", "nuw ", "load ", "phi ", "call ", " x ", "("];

#[derive(Clone, Copy)]
pub struct BlockText<'a> {
    /// With any quotes. Empty for an entry block that has no name.
    pub label: &'a str,
    /// What follows the label on its line.
    comment: &'a str,
    /// Its instructions, without the last line end.
    pub body: &'a str,
}

impl<'a> BlockText<'a> {
    /// The blocks of a text in which a blank line parts them. Other output after a block is left out.
    pub fn split(text: &'a str) -> impl Iterator<Item = BlockText<'a>> {
        text.split("\n\n").map(|block| block.trim_matches('\n')).filter_map(|block| {
            let (first, rest) = block.split_once('\n').unwrap_or((block, ""));
            let (label, comment, lines) = match label(first) {
                Some(label) => (label, first.rfind(PREDECESSORS).map_or("", |at| &first[at..]), rest),
                None => ("", "", block),
            };
            let is_code = |line: &str| line.starts_with([' ', ']']) || instruction_flags(line).is_some();
            let mut body = lines.trim_ascii_end();
            while !is_code(body.rsplit('\n').next()?) {
                body = body.rsplit_once('\n')?.0;
            }
            Some(BlockText { label, comment, body })
        })
    }

    pub fn predecessors(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        locals(self.comment).map(|(_, name)| name)
    }

    pub fn successors(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        let body = self.body;
        locals(body).filter(move |(span, _)| body[..span.start].ends_with("label %")).map(|(_, name)| name)
    }

    /// The name of each value that it defines, and what follows the `=`.
    pub fn definitions(&self) -> impl Iterator<Item = (&'a str, &'a str)> + use<'a> {
        self.body.lines().filter_map(|line| {
            let mut cursor = Cursor::new(line);
            let name = (cursor.next_byte() == b'%').then(|| cursor.sigil_name())?;
            Some((name, line[cursor.at..].strip_prefix(" = ")?))
        })
    }

    pub fn is_terminated(&self) -> bool {
        self.body.lines().rev().find_map(instruction_flags).is_some_and(|flags| flags.contains(Flags::CONTROL))
    }

    /// Prints it with other names. `None` if one of them has no new one.
    pub fn write<'b>(&self, output: &mut String, rename: impl Fn(&'a str) -> Option<Cow<'b, str>>) -> Option<()> {
        if !self.label.is_empty() {
            let label = format!("{}:", rename(self.label)?);
            let width = if self.comment.is_empty() { 0 } else { COMMENT_COLUMN.max(label.len() + 1) };
            writeln!(output, "{label:width$}{}", renamed(self.comment, &rename)?).ok()?;
        }
        writeln!(output, "{}", renamed(self.body, &rename)?).ok()
    }
}

/// The name that a line gives to a block, with any quotes.
fn label(line: &str) -> Option<&str> {
    let mut cursor = Cursor::new(line.trim_ascii_start());
    let name = cursor.name();
    (!name.is_empty() && cursor.eat_text(":") && matches!(cursor.next_byte(), b';' | b'\n')).then_some(name)
}

/// The marks of the instruction that a line starts with.
pub fn instruction_flags(line: &str) -> Option<Flags> {
    let mut cursor = Cursor::new(line);
    if cursor.next_byte() == b'%' {
        cursor.sigil_name();
        cursor.eat(b'=');
        cursor.next_byte();
    }
    opcode::find(cursor.word()).map(|opcode| opcode.flags)
}

/// Each local value or block that a text names, without its `%`, and where the name stands. Named types are among them.
pub fn locals(text: &str) -> impl Iterator<Item = (Range<usize>, &str)> {
    let mut cursor = Cursor::new(text);
    std::iter::from_fn(move || {
        loop {
            cursor.at += memchr::memchr2(b'%', b'"', text.as_bytes().get(cursor.at..)?)?;
            if cursor.peek() == b'"' {
                cursor.name();
                continue;
            }
            let (before, name) = (&text[..cursor.at], cursor.sigil_name());
            let is_type = BEFORE_TYPES.iter().any(|word| before.ends_with(word))
                || matches!(text.as_bytes()[cursor.at..], [b'*', ..] | [b' ', b'%', ..]);
            if !is_type {
                return Some((cursor.at - name.len()..cursor.at, name));
            }
        }
    })
}

/// A text with other names for its locals. `None` if one of them has no new one.
pub fn renamed<'a, 'b>(text: &'a str, rename: impl Fn(&'a str) -> Option<Cow<'b, str>>) -> Option<String> {
    let (mut output, mut copied) = (String::with_capacity(text.len()), 0);
    for (span, name) in locals(text) {
        output.extend([&text[copied..span.start], &rename(name)?]);
        copied = span.end;
    }
    Some(output + &text[copied..])
}

/// The number of a value or block that has no name.
pub fn number(name: &str) -> Option<u32> {
    name.parse().ok()
}
