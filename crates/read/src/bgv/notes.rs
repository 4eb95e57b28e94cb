//! What only a person reads of a node: its properties, title and source position.

use irscope_ir::{NodeId, Notes, Op, Position, PositionId, Sym};

use super::classes::Role;
use super::entry::{Entry, Frame, Kind, Value, clip, without_package};
use super::keys::Key;
use super::nodes::Conversion;
use super::raw::RawNode;

const LONGEST_TITLE: usize = 120;
/// How many of a list's nodes a title names.
const LISTED_NODES: usize = 4;

impl Conversion<'_> {
    pub fn add_properties(&mut self, node: RawNode) {
        for property in node.properties.iter().filter(|property| property.name.key != Key::Position) {
            let (name, value) = (self.symbol(&property.name), self.value_symbol(&property.value));
            self.builder.add_property(name, value);
        }
    }

    pub fn add_notes(&mut self) {
        for (node, raw) in self.nodes() {
            let notes = Notes { title: self.title(node, raw), position: self.position(raw), line: Sym::EMPTY };
            *self.builder.notes_mut(node) = notes;
        }
    }

    fn position(&mut self, node: RawNode) -> Option<PositionId> {
        if let Some(frame) = node.get(Key::Position).and_then(Value::as_entry).and_then(Entry::as_frame) {
            return self.stack(frame);
        }
        // A frame state knows its line even when the compiler tracks no positions.
        let line = node.get(Key::SourceLine)?.as_integer()?.try_into().unwrap_or(0);
        let (file, method) = (node.get(Key::SourceFile)?.as_entry()?, node.get(Key::Code)?.as_entry()?);
        Some(self.place(file, method, line, None))
    }

    fn stack(&mut self, innermost: &Frame) -> Option<PositionId> {
        let serial = self.serial;
        let frames = std::iter::successors(Some(innermost), |frame| frame.calling_frame());
        let new: Vec<&Frame> = frames.take_while(|frame| frame.position.get(serial).is_none()).collect();
        for frame in new.into_iter().rev() {
            let caller = frame.calling_frame().and_then(|caller| caller.position.get(serial)?);
            frame.position.get_or(serial, || Some(self.place(&frame.file, &frame.method, frame.line, caller)));
        }
        innermost.position.get(serial)?
    }

    fn place(&mut self, file: &Entry, method: &Entry, line: u32, caller: Option<PositionId>) -> PositionId {
        let file = if file.kind == Kind::Null { Sym::EMPTY } else { self.symbol(file) };
        let method = self.symbol(method);
        self.builder.position(Position { file, method, line, column: 0, caller })
    }

    fn title(&mut self, node: NodeId, raw: RawNode) -> Sym {
        let rule = self.rule(raw);
        self.scratch.clear();
        match rule.role {
            Role::Constant => self.scratch.push_str(plain_constant(&self.builder.text(self.builder.node(node).value))),
            _ => self.expand(rule.title.unwrap_or(&raw.class.template), raw),
        }
        if self.scratch.is_empty() {
            self.scratch.push_str(raw.class.name.strip_suffix("Node").unwrap_or(&raw.class.name));
        }
        self.builder.intern(clip(self.scratch.trim_ascii_end(), LONGEST_TITLE))
    }

    /// Fills in a template, in which `{p#name}` is a property and `{i#name}` an input. `/s` may follow a name.
    fn expand(&mut self, template: &str, node: RawNode) {
        let mut rest = template;
        while let Some((before, after)) = split_at_byte(rest, b'{')
            && let Some((field, after)) = split_at_byte(after, b'}')
            && self.scratch.len() < LONGEST_TITLE
        {
            match before.strip_suffix('#') {
                Some(word) => self.scratch.extend([word, " "]),
                None => self.scratch.push_str(before),
            }
            let field = split_at_byte(field, b'/').map_or(field, |(name, _)| name);
            match split_at_byte(field, b'#') {
                Some(("i", name)) => self.write_inputs(node, name),
                Some((_, name)) => self.write_property(node, name),
                None => {}
            }
            rest = after;
        }
        self.scratch.push_str(rest);
    }

    fn write_inputs(&mut self, user: RawNode, port: &str) {
        for (index, id) in user.port(port).enumerate().take(LISTED_NODES + 1) {
            self.scratch.push_str(if index == 0 { "" } else { ", " });
            match self.find(id).map(|input| *self.builder.node(input)) {
                _ if index == LISTED_NODES => self.scratch.push('…'),
                Some(input) if matches!(input.op, Op::Integer | Op::Float | Op::Null) => {
                    self.scratch.push_str(&self.builder.text(input.value));
                }
                Some(_) => self.scratch.extend(["#", itoa::Buffer::new().format(id)]),
                None => self.scratch.push('-'),
            }
        }
    }

    fn write_property(&mut self, node: RawNode, name: &str) {
        let Some(property) = node.properties.iter().find(|property| &*property.name.text == name) else { return };
        match (name, &property.value) {
            ("negated", &Value::Boolean(negated)) => self.scratch.push_str(if negated { "!" } else { "" }),
            (_, Value::Object(entry)) if entry.kind == Kind::Null => {}
            ("piStamp" | "checkedStamp", Value::Object(stamp)) => {
                self.scratch.push_str(plain_stamp(stamp.short_text()))
            }
            // A call names its target as `Direct#Fib.fib`.
            ("targetMethod", Value::Object(target)) if target.kind == Kind::String => {
                let text = target.short_text();
                self.scratch.push_str(split_at_byte(text, b'#').map_or(text, |(_, method)| method));
            }
            (_, value) => value.write(&mut self.scratch),
        }
    }
}

/// `str::split_once`, but quicker on short text.
fn split_at_byte(text: &str, separator: u8) -> Option<(&str, &str)> {
    let at = text.bytes().position(|byte| byte == separator)?;
    Some((&text[..at], &text[at + 1..]))
}

/// An object stamp's class (`String` in `a!# Ljava/lang/String;`), or a number's range without its bit masks.
fn plain_stamp(stamp: &str) -> &str {
    match split_at_byte(stamp, b' ') {
        Some(("a!", "-")) => "non-null",
        Some((marks, class)) if marks.starts_with('a') && !class.starts_with('-') => {
            without_package(class.rsplit('/').next().unwrap_or(class)).trim_end_matches(';')
        }
        _ => stamp.split_inclusive(']').next().unwrap_or(stamp),
    }
}

/// `String` for `Object[Instance<java.lang.String>]`.
fn plain_constant(value: &str) -> &str {
    let class = value.strip_prefix("Object[Instance<").and_then(|rest| split_at_byte(rest, b'>'));
    class.map_or(value, |(class, _)| without_package(class))
}
