//! What a diff shows of a function and its instructions, and equality ignores.

use irscope_ir::{Flags, Node, Sym};

use super::Parser;

impl Parser<'_> {
    /// Stands for the function itself. Its parts are the comment above it, and its `define` without name and parameters.
    pub(super) fn add_signature(&mut self, parts: [&str; 3]) {
        let words = || parts.iter().flat_map(|part| part.split_ascii_whitespace());
        // Numbers are given anew at each print, and the names of sections and comdats are the function's own.
        let is_attribute = |word: &&str| !word.contains(['#', '!', '@', '$', '"', '{', ';']);
        self.scratch.clear();
        words().filter(is_attribute).for_each(|word| self.scratch.extend([word, " "]));
        if let Some(group) = words().find_map(|word| self.tables.group(word.strip_prefix('#')?)) {
            self.scratch.extend(["\n", group]);
        }
        let (class, attributes) = (self.builder.intern("signature"), self.builder.intern(&self.scratch));
        self.builder.add_node(Node { class, attributes, flags: Flags::UNCOUNTED | Flags::OPAQUE, ..Node::default() });
    }

    /// The current instruction's attributes, and on a second line what its numbers stand for, if that is known.
    pub(super) fn attributes(&mut self) -> Sym {
        let Parser { builder, parts, scratch, tables, .. } = self;
        let attached = parts.attachments.iter().filter_map(|number| tables.constants(number));
        let mut contents = tables.group(parts.group).into_iter().chain(attached).peekable();
        match (&parts.attributes[..], contents.peek()) {
            ([], None) => return Sym::EMPTY,
            ([word], None) => return builder.intern(word),
            _ => {}
        }
        scratch.clear();
        for (index, word) in parts.attributes.iter().enumerate() {
            scratch.extend([if index == 0 { "" } else { " " }, word]);
        }
        contents.for_each(|content| scratch.extend(["\n", content]));
        builder.intern(scratch)
    }
}
