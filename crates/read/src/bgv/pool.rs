//! Reads the constant pool, whose objects are defined where they are first used.

use std::rc::Rc;

use super::bytes::{Bytes, Result};
use super::classes::Usage;
use super::entry::{Entry, Frame, Kind, LONGEST_TEXT, Memo, NodeClass, Port, clip, push_clipped, without_package};

const NEW: u8 = 0;
const STRING: u8 = 1;
const ENUM: u8 = 2;
const CLASS: u8 = 3;
const METHOD: u8 = 4;
const NULL: u8 = 5;
const NODE_CLASS: u8 = 6;
const FIELD: u8 = 7;
const SIGNATURE: u8 = 8;
const POSITION: u8 = 9;
const NODE: u8 = 10;

/// How deep definitions, and graphs in properties, may nest. Inlining stacks do not count.
const DEEPEST: u32 = 64;

pub struct Pool<'a> {
    pub bytes: Bytes<'a>,
    /// Ids are used again once the pool is full, so nothing else may hold one.
    slots: Vec<Option<Rc<Entry>>>,
    null: Rc<Entry>,
    depth: u32,
}

/// What stands where an object is expected.
enum Mention {
    Null,
    Known(u16),
    New { id: u16, tag: u8 },
}

impl<'a> Pool<'a> {
    pub fn new(bytes: Bytes<'a>) -> Self {
        Pool { bytes, slots: Vec::new(), null: Rc::new(Entry::new("null".into(), Kind::Null)), depth: 0 }
    }

    #[inline(always)]
    pub fn object(&mut self) -> Result<&Rc<Entry>> {
        let mention = self.mention()?;
        self.resolve(mention)
    }

    /// Starts something that may hold more of its kind. [`Self::leave`] ends it.
    pub fn enter(&mut self) -> Result<()> {
        self.depth += 1;
        if self.depth > DEEPEST {
            return Err(self.bytes.invalid(format_args!("objects nest more than {DEEPEST} deep")));
        }
        Ok(())
    }

    pub fn leave(&mut self) {
        self.depth -= 1;
    }

    #[inline(always)]
    fn mention(&mut self) -> Result<Mention> {
        match self.bytes.byte()? {
            NULL => Ok(Mention::Null),
            NEW => Ok(Mention::New { id: self.bytes.short()?, tag: self.bytes.byte()? }),
            STRING..=NODE => Ok(Mention::Known(self.bytes.short()?)),
            tag => Err(self.unknown(tag)),
        }
    }

    #[inline(always)]
    fn resolve(&mut self, mention: Mention) -> Result<&Rc<Entry>> {
        match mention {
            Mention::Null => Ok(&self.null),
            Mention::New { id, tag } => self.define(id, tag),
            Mention::Known(id) => match self.slots.get(usize::from(id)) {
                Some(Some(entry)) => Ok(entry),
                _ => Err(self.bytes.invalid(format_args!("pool object {id} is used but was never defined"))),
            },
        }
    }

    #[cold]
    fn unknown(&self, tag: u8) -> Box<crate::Error> {
        self.bytes.invalid(format_args!("a pool object is of the unknown kind {tag}"))
    }

    #[inline(never)]
    fn define(&mut self, id: u16, tag: u8) -> Result<&Rc<Entry>> {
        self.enter()?;
        let entry = match tag {
            STRING => Entry::new(self.bytes.string()?, Kind::String),
            CLASS => self.class()?,
            NODE_CLASS => self.node_class()?,
            POSITION => self.stack()?,
            ENUM => Entry::new(self.enum_constant()?, Kind::Other),
            METHOD => Entry::new(self.method()?, Kind::Other),
            FIELD => Entry::new(self.field()?, Kind::Other),
            SIGNATURE => Entry::new(self.signature()?, Kind::Other),
            NODE => Entry::new(self.node()?, Kind::Other),
            _ => return Err(self.unknown(tag)),
        };
        self.leave();
        Ok(self.keep(id, entry))
    }

    fn keep(&mut self, id: u16, entry: Entry) -> &Rc<Entry> {
        let id = usize::from(id);
        if self.slots.len() <= id {
            self.slots.resize(id + 1, None);
        }
        self.slots[id].insert(Rc::new(entry))
    }

    /// An object that is to be kept inside another. Only strings are kept as they are, so that no chain can form.
    fn name(&mut self) -> Result<Rc<Entry>> {
        let entry = self.object()?;
        Ok(match entry.kind {
            Kind::Null | Kind::String | Kind::Other => entry.clone(),
            _ => Rc::new(Entry::new(entry.short_text().into(), Kind::Other)),
        })
    }

    fn class(&mut self) -> Result<Entry> {
        let name = self.bytes.string()?;
        let constants = if self.bytes.byte()? == 0 { 0 } else { self.bytes.count()? };
        Ok(Entry::new(name, Kind::Class((0..constants).map(|_| self.name()).collect::<Result<_>>()?)))
    }

    fn enum_constant(&mut self) -> Result<String> {
        let (class, ordinal) = (self.object()?.clone(), self.bytes.int()?);
        let constants = if let Kind::Class(constants) = &class.kind { &constants[..] } else { &[] };
        Ok(constants.get(ordinal as usize).map_or_else(|| ordinal.to_string(), |name| name.short_text().into()))
    }

    /// `Class.name`, with which both a field and a method begin.
    fn member(&mut self) -> Result<String> {
        let class = without_package(self.object()?.short_text()).to_owned();
        Ok(class + "." + self.object()?.short_text())
    }

    fn method(&mut self) -> Result<String> {
        let text = self.member()? + self.object()?.short_text();
        let _modifiers = self.bytes.int()?;
        let _bytecode = self.bytes.counted()?;
        Ok(text)
    }

    fn field(&mut self) -> Result<String> {
        let text = self.member()?;
        let _type = self.object()?;
        let _modifiers = self.bytes.int()?;
        Ok(text)
    }

    fn signature(&mut self) -> Result<String> {
        let mut text = String::from("(");
        for index in 0..self.bytes.short()? {
            push_clipped(&mut text, if index == 0 { "" } else { ", " });
            push_type(&mut text, self.object()?.short_text());
        }
        let _result = self.object()?;
        Ok(text + ")")
    }

    fn node(&mut self) -> Result<String> {
        Ok(format!("{}|{}", self.bytes.int()?, self.object()?.short_text()))
    }

    fn node_class(&mut self) -> Result<Entry> {
        let (class, template) = (self.name()?, self.bytes.string()?);
        let mut ports = Vec::new();
        for are_inputs in [true, false] {
            for _ in 0..self.bytes.short()? {
                let (is_list, name) = (self.bytes.byte()? != 0, self.name()?);
                let usage =
                    if are_inputs { Usage::of_input(&name.text, &self.object()?.text) } else { Usage::Successor };
                ports.push(Port { name, is_list, usage });
            }
        }
        let class = NodeClass::new(class.short_text(), clip(&template, LONGEST_TEXT).into(), ports);
        Ok(Entry::new(class.name.clone(), Kind::NodeClass(Box::new(class))))
    }

    /// A position and those of its callers that are new too, in a loop since inlining can go deep.
    fn stack(&mut self) -> Result<Entry> {
        let mut innermost = self.frame()?;
        let mut callers = Vec::new();
        let mut caller = loop {
            match self.mention()? {
                Mention::New { id, tag: POSITION } => callers.push((id, self.frame()?)),
                mention => break self.resolve(mention)?.clone(),
            }
        };
        for (id, mut frame) in callers.into_iter().rev() {
            frame.caller = Some(caller);
            caller = self.keep(id, Entry::new(String::new(), Kind::Frame(frame))).clone();
        }
        innermost.caller = Some(caller);
        Ok(Entry::new(String::new(), Kind::Frame(innermost)))
    }

    fn frame(&mut self) -> Result<Box<Frame>> {
        let (method, _bytecode_index) = (self.name()?, self.bytes.int()?);
        let mut frame = Frame { method, file: self.null.clone(), line: 0, caller: None, position: Memo::default() };
        let mut has_guest = false;
        loop {
            let file = self.name()?;
            if file.kind == Kind::Null {
                return Ok(Box::new(frame));
            }
            let is_java = self.bytes.counted()? == b"Java";
            let (line, _start, _end) = (self.bytes.int()?, self.bytes.int()?, self.bytes.int()?);
            // A place in a Truffle language's own source says more than one in its interpreter. The innermost is first.
            if !has_guest {
                (frame.file, frame.line, has_guest) = (file, line.max(0) as u32, !is_java);
            }
        }
    }
}

/// Appends a type descriptor such as `[Ljava/lang/String;` as Java spells it: `String[]`.
fn push_type(out: &mut String, descriptor: &str) {
    let element = descriptor.trim_start_matches('[');
    let name = match element {
        "Z" => "boolean",
        "B" => "byte",
        "C" => "char",
        "S" => "short",
        "I" => "int",
        "J" => "long",
        "F" => "float",
        "D" => "double",
        _ => element.strip_prefix('L').and_then(|name| name.strip_suffix(';')).unwrap_or(element),
    };
    push_clipped(out, name.rsplit(['/', '.']).next().unwrap_or(name));
    push_clipped(out, &"[]".repeat(descriptor.len() - element.len()));
}
