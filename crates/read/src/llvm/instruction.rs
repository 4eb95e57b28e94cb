//! Splits one instruction into its parts.

use irscope_ir::Flags;

use super::cursor::{Cursor, Type};
use super::opcode::{Form, Opcode};

#[derive(Clone, Copy)]
pub struct Operand<'a> {
    pub ty: &'a str,
    pub value: &'a str,
}

/// The parts of an instruction that follow its opcode. One is filled again and again, so nothing is allocated.
#[derive(Default)]
pub struct Instruction<'a> {
    pub operands: Vec<Operand<'a>>,
    /// The blocks that it names: where a terminator goes, or where a phi's operands come from.
    pub blocks: Vec<&'a str>,
    /// Flags, predicates, orderings and indices.
    pub words: Vec<&'a str>,
    /// What does not change its meaning: call markers, attributes, its alignment, and the kinds of its metadata.
    pub attributes: Vec<&'a str>,
    /// The numbers of the metadata among those.
    pub attachments: Vec<&'a str>,
    /// The first type that is written without a value, or what a call returns.
    pub ty: &'a str,
    pub callee: &'a str,
    /// The operands of type `metadata`, without that word.
    pub metadata: Vec<&'a str>,
    /// The numbers of its attribute group, its `!dbg` and its `!prof`.
    pub group: &'a str,
    pub location: &'a str,
    pub profile: &'a str,
    /// Where its text ends, before any comment or metadata attachment.
    pub end: usize,
}

impl<'a> Instruction<'a> {
    /// Reads to the end of the instruction, which may span lines. `None` if it is malformed.
    pub fn read(&mut self, cursor: &mut Cursor<'a>, Opcode { form, flags, is_pad, .. }: Opcode) -> Option<()> {
        let spans_lines = is_pad || (form == Form::Call && flags.contains(Flags::CONTROL));
        self.operands.clear();
        self.blocks.clear();
        self.words.clear();
        self.metadata.clear();
        self.attachments.clear();
        (self.ty, self.callee, self.group, self.location, self.profile) = ("", "", "", "", "");
        match form {
            Form::Binary | Form::Compare => self.read_pair(cursor)?,
            Form::Phi => self.read_phi(cursor)?,
            Form::Call => {
                let start = cursor.at;
                let ty = self.leading_type(cursor)?;
                self.add_attributes(cursor.since(start).trim_ascii_end().strip_suffix(ty.text).unwrap_or_default());
                self.ty = ty.result;
                self.callee = cursor.value()?;
            }
            _ => {}
        }
        self.read_items(cursor, spans_lines)
    }

    pub fn has_word(&self, word: &str) -> bool {
        self.words.contains(&word)
    }

    fn add_attributes(&mut self, text: &'a str) {
        self.attributes.extend(Some(text.trim_ascii()).filter(|text| !text.is_empty()));
    }

    /// Reads flags and attributes up to and including a type.
    fn leading_type(&mut self, cursor: &mut Cursor<'a>) -> Option<Type<'a>> {
        loop {
            if let Some(ty) = cursor.ty() {
                return Some(ty);
            }
            self.read_word(cursor)?;
        }
    }

    fn read_word(&mut self, cursor: &mut Cursor<'a>) -> Option<&'a str> {
        let word = cursor.name();
        if word.starts_with('"') {
            // An attribute's value, or an operand bundle, whose operands are read like any others.
            cursor.eat(b'=');
        } else {
            cursor.skip_argument(word);
        }
        if word != "align" && word != "to" {
            self.words.push(word);
        }
        // No keyword has a capital, so such a word is other output that has broken into the line.
        word.starts_with(|first: char| !first.is_ascii_uppercase()).then_some(word)
    }

    fn read_pair(&mut self, cursor: &mut Cursor<'a>) -> Option<()> {
        let ty = self.leading_type(cursor)?.text;
        self.operands.push(Operand { ty, value: cursor.value()? });
        cursor.eat(b',').then_some(())?;
        self.operands.push(Operand { ty, value: cursor.value()? });
        Some(())
    }

    fn read_phi(&mut self, cursor: &mut Cursor<'a>) -> Option<()> {
        self.ty = self.leading_type(cursor)?.text;
        let mut ahead = *cursor;
        ahead.skip_space();
        while ahead.eat(b'[') {
            self.operands.push(Operand { ty: self.ty, value: ahead.value()? });
            ahead.eat(b',').then_some(())?;
            self.blocks.push(ahead.value()?.strip_prefix('%')?);
            ahead.eat(b']').then_some(())?;
            *cursor = ahead;
            ahead.eat(b',');
            ahead.skip_space();
        }
        Some(())
    }

    fn read_items(&mut self, cursor: &mut Cursor<'a>, spans_lines: bool) -> Option<()> {
        let mut depth = 0usize;
        self.end = cursor.at;
        loop {
            match cursor.next_byte() {
                b',' if cursor.eat_text(", align ") => {
                    let start = cursor.at - "align ".len();
                    cursor.word();
                    self.attributes.push(cursor.since(start));
                    self.end = cursor.at;
                }
                b',' => cursor.at += 1,
                b';' => cursor.skip_to(b'\n'),
                b'\n' if cursor.is_done() => return (depth == 0).then_some(()),
                b'\n' if depth > 0 || (spans_lines && goes_on(*cursor)) => cursor.skip_space(),
                b'\n' | b'}' => return (depth == 0).then_some(()),
                b'!' => self.read_attachment(cursor),
                byte => {
                    match byte {
                        b'#' => {
                            self.group = cursor.sigil_name();
                            self.attributes.push("#");
                        }
                        b')' | b']' => (depth, cursor.at) = (depth.checked_sub(1)?, cursor.at + 1),
                        _ => match cursor.ty() {
                            Some(ty) => self.read_typed(cursor, ty.text)?,
                            None if matches!(byte, b'(' | b'[') => (depth, cursor.at) = (depth + 1, cursor.at + 1),
                            None if matches!(self.read_word(cursor)?, "within" | "from") => {
                                self.operands.push(Operand { ty: "token", value: cursor.value()? });
                            }
                            None => {}
                        },
                    }
                    self.end = cursor.at;
                }
            }
        }
    }

    /// Reads what follows a type: attributes and a value, or nothing.
    fn read_typed(&mut self, cursor: &mut Cursor<'a>, ty: &'a str) -> Option<()> {
        match ty {
            "label" => self.blocks.push(cursor.value()?.strip_prefix('%')?),
            "metadata" => self.metadata.push(metadata_operand(cursor)),
            _ => {
                let (attributes, value) = attributed_value(cursor);
                self.add_attributes(attributes);
                match value {
                    Some(value) => self.operands.push(Operand { ty, value }),
                    None if self.ty.is_empty() => self.ty = ty,
                    None => self.words.push(ty),
                }
            }
        }
        Some(())
    }

    fn read_attachment(&mut self, cursor: &mut Cursor<'a>) {
        let start = cursor.at;
        let (kind, attachment) = (cursor.sigil_name(), cursor.since(start));
        let node = if cursor.next_byte() == b'!' { cursor.sigil_name() } else { "" };
        if matches!(cursor.peek(), b'(' | b'{') {
            cursor.skip_group();
        }
        match kind {
            "dbg" => self.location = node,
            "prof" => self.profile = node,
            _ => {
                self.attributes.push(attachment);
                self.attachments.push(node);
            }
        }
    }
}

/// Whether the line after this line end belongs to the same instruction.
fn goes_on(mut cursor: Cursor) -> bool {
    cursor.skip_space();
    matches!(cursor.peek(), b't' | b'u' | b'c' | b'f')
        && matches!(cursor.word(), "to" | "unwind" | "catch" | "cleanup" | "filter")
        && cursor.peek() != b':'
}

/// Reads a parameter's attributes, and its value if it has one.
pub fn attributed_value<'a>(cursor: &mut Cursor<'a>) -> (&'a str, Option<&'a str>) {
    cursor.next_byte();
    let start = cursor.at;
    loop {
        let attributes = cursor.since(start);
        if let Some(value) = cursor.value() {
            return (attributes.trim_ascii_end(), Some(value));
        }
        let mut ahead = *cursor;
        match ahead.name() {
            "" | "catch" | "cleanup" | "filter" => return (attributes.trim_ascii_end(), None),
            word => ahead.skip_argument(word),
        }
        ahead.eat(b'=');
        *cursor = ahead;
    }
}

/// Reads one operand of a debug record or intrinsic: a metadata node, or a value without its type.
pub fn metadata_operand<'a>(cursor: &mut Cursor<'a>) -> &'a str {
    if cursor.next_byte() != b'!' {
        return cursor.ty().and_then(|_| cursor.value()).unwrap_or_default();
    }
    let start = cursor.at;
    cursor.sigil_name();
    if matches!(cursor.peek(), b'(' | b'{') {
        cursor.skip_group();
    }
    cursor.since(start)
}
