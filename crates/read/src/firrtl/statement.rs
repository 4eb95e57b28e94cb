//! Reads declarations and statements, in the legacy syntax and in versions 3 and 4 alike.

use irscope_ir::{EdgeKind, Flags, Node, NodeId, Op, Scalar, Sym, Symbol, SymbolKind};

use super::circuit::{Circuit, Scope};
use super::cursor::{Cursor, Expected};
use super::expression::Place;
use super::widths;
use crate::Detail;

const MODULES: [&str; 5] = ["module", "extmodule", "intmodule", "class", "extclass"];
/// After one of these, a colon at the end of a line leads on to more of the same statement.
const TYPED: [&str; 9] = ["input", "output", "wire", "reg", "regreset", "mem", "cmem", "smem", "type"];
const OTHERS: &str = "public node connect invalidate inst when else skip match layerblock attach define propassign \
                      printf stop assert assume cover defname parameter intrinsic ref layer group declgroup option \
                      formal simulation domain domain_define propassert";

/// Whether the lines that are indented under this one are statements of their own.
pub fn opens_block(line: &str) -> bool {
    let mut cursor = Cursor::new(line);
    !cursor.word().is_ok_and(|word| TYPED.contains(&word)) && cursor.remainder().is_ok_and(|rest| rest.ends_with(':'))
}

/// Whether a statement that starts like this has statements under it, once its colon comes.
pub fn may_open_block(statement: &str) -> bool {
    let mut cursor = Cursor::new(statement);
    ["when", "else", "match", "layerblock"].iter().any(|keyword| cursor.eat_word(keyword)) || begins_module(&mut cursor)
}

/// Whether a line begins a module, as the first line of most circuits does.
pub fn begins_module(cursor: &mut Cursor) -> bool {
    cursor.eat_word("public");
    MODULES.iter().any(|keyword| cursor.eat_word(keyword))
}

fn is_keyword(word: &str) -> bool {
    OTHERS.split(' ').chain(MODULES).chain(TYPED).any(|keyword| keyword == word)
}

fn opaque() -> Node {
    Node { flags: Flags::OPAQUE, ..Node::default() }
}

impl Circuit {
    /// Whether a line that follows some other output seems to be more of the circuit.
    pub fn goes_on_with(&mut self, line: &str) -> bool {
        let mut cursor = Cursor::new(line);
        let Ok(word) = cursor.word() else { return false };
        let name = self.builder.intern(word);
        is_keyword(word) || cursor.eat_word("mport") || self.declared(name).is_some() && starts_with_sink(&cursor)
    }

    /// Reads a line, with those that continue it.
    pub fn line(&mut self, text: &str, indent: usize) -> Result<(), Expected> {
        let mut cursor = Cursor::new(text);
        self.is_unfinished = false;
        if self.module.as_ref().is_none_or(|module| indent <= module.indent) {
            return self.outside_modules(&mut cursor, indent);
        }
        let is_else = text.starts_with("else") && is_else(&cursor);
        let scopes = &mut self.module().scopes;
        while scopes.pop_if(|scope| scope.indent > indent || scope.indent == indent && !is_else).is_some() {}
        let first = self.builder.node_count();
        while cursor.peek().is_some() {
            self.statement(&mut cursor, indent)?;
        }
        self.is_unfinished |= cursor.since(0).ends_with(':');
        if self.detail == Detail::Full && first < self.builder.node_count() {
            self.annotate(first, &text[cursor.since(0).len()..], cursor.locator);
        }
        Ok(())
    }

    /// Layers, type aliases and options make no nodes.
    fn outside_modules(&mut self, cursor: &mut Cursor, indent: usize) -> Result<(), Expected> {
        self.has_main |= cursor.eat_word("public");
        if begins_module(cursor) {
            self.begin_module(cursor.word()?, indent)?;
            self.is_unfinished = true;
        } else if starts_with_sink(&after_word(cursor)) || matches!(cursor.word()?, "node" | "wire" | "connect") {
            return Err("a module");
        } else {
            self.module = None;
        }
        cursor.remainder().map(drop)
    }

    fn statement(&mut self, cursor: &mut Cursor, indent: usize) -> Result<(), Expected> {
        let start = cursor.clone();
        let keyword = cursor.word().or(Err("a statement"))?;
        // In the legacy syntax any keyword can be a name.
        if starts_with_sink(cursor) {
            *cursor = start;
            return self.legacy_connection(cursor);
        }
        if self.is_in_match(indent) {
            return self.case(keyword, cursor, indent);
        }
        match keyword {
            _ if cursor.peek() == Some(b'(') => {
                *cursor = start;
                self.command(cursor)
            }
            "node" => self.named_value(cursor),
            "connect" | "define" | "propassign" => {
                let sink = self.place(cursor)?;
                cursor.eat("=");
                let source = self.expression(cursor)?;
                self.drive(keyword, sink, Some(source));
                Ok(())
            }
            "invalidate" => self.place(cursor).map(|sink| self.drive(keyword, sink, None)),
            "when" | "match" => {
                let subject = self.expression(cursor)?;
                let arm = if keyword == "when" { "then" } else { "case" };
                let node = self.add(keyword, Node { flags: Flags::OPAQUE | Flags::CONTROL, ..opaque() });
                self.builder.add_input(subject, EdgeKind::Value, Sym::EMPTY);
                self.open_scope(node, arm, indent);
                cursor.expect(":")
            }
            "else" => self.otherwise(cursor, indent),
            "input" | "output" | "wire" | "reg" | "regreset" | "cmem" | "smem" => self.declaration(keyword, cursor),
            "mem" => self.memory(cursor),
            "inst" | "object" | "instchoice" => self.instance(keyword, cursor),
            "infer" | "read" | "write" | "rdwr" if cursor.eat_word("mport") => self.memory_port(keyword, cursor),
            "skip" => Ok(()),
            _ => self.other(keyword, cursor, indent),
        }
    }

    fn legacy_connection(&mut self, cursor: &mut Cursor) -> Result<(), Expected> {
        let sink = self.place(cursor)?;
        let is_partial = cursor.eat("<-");
        if is_partial || cursor.eat("<=") {
            let source = self.expression(cursor)?;
            self.drive(if is_partial { "partialconnect" } else { "connect" }, sink, Some(source));
        } else if cursor.eat_word("is") && cursor.eat_word("invalid") {
            self.drive("invalidate", sink, None);
        } else {
            return Err("<=");
        }
        Ok(())
    }

    /// Adds a statement that gives `sink` a value, and makes it an input of the sink.
    fn drive(&mut self, class: &str, sink: Place, source: Option<NodeId>) {
        let root = *self.builder.node(sink.root);
        // A port's fields flow both ways, so feeding the port as a whole would close a false cycle through the module.
        let target = if root.flags.contains(Flags::UNCOUNTED) { self.node_at(sink) } else { sink.root };
        let value = self.builder.intern(sink.path);
        let statement = self.add(class, Node { value, ..opaque() });
        let index = (sink.whole != sink.root && target == sink.root).then_some(sink.whole);
        for input in source.into_iter().chain(index) {
            self.builder.add_input(input, EdgeKind::Value, Sym::EMPTY);
        }
        self.add_condition();
        self.feed(target, statement, "");
        if root.scalar != Scalar::Other && self.builder.text(root.class) == "wire" {
            self.mark_wire(target, statement, source);
        }
        if self.detail == Detail::Full {
            let dynamic = if sink.whole == sink.root { "" } else { "[…]" };
            let verb = if source.is_some() { " <=" } else { " is invalid" };
            self.entitle(statement, root.name, &[dynamic, sink.path, verb].concat());
        }
    }

    /// A wire is a copy while it has one driver, of its own width and under no condition.
    fn mark_wire(&mut self, wire: NodeId, statement: NodeId, source: Option<NodeId>) {
        let scalar = self.builder.node(wire).scalar;
        let is_same_width = source.is_some_and(|source| self.builder.node(source).scalar == scalar);
        let is_copy = self.driven.insert(wire) && is_same_width && self.module().scopes.is_empty();
        self.builder.node_mut(wire).op = if is_copy { Op::Copy } else { Op::Other };
        if is_copy {
            let statement = self.builder.node_mut(statement);
            (statement.op, statement.scalar) = (Op::Copy, scalar);
        }
    }

    /// `printf(…) : label`, and any other statement that is spelled as a call.
    fn command(&mut self, cursor: &mut Cursor) -> Result<(), Expected> {
        let count = self.builder.node_count();
        let node = self.place(cursor)?.whole;
        if node.index() < count {
            return Err("a statement");
        }
        self.add_condition();
        let name = if cursor.eat(":") { self.builder.intern(cursor.word()?) } else { Sym::EMPTY };
        let node = self.builder.node_mut(node);
        (node.name, node.flags) = (name, node.flags | Flags::OPAQUE);
        Ok(())
    }

    fn named_value(&mut self, cursor: &mut Cursor) -> Result<(), Expected> {
        let name = cursor.word()?;
        cursor.expect("=")?;
        let value = self.expression(cursor)?;
        let scalar = self.builder.node(value).scalar;
        self.declare("node", name, Node { op: Op::Copy, scalar, flags: Flags::BOOKKEEPING, ..Node::default() });
        self.builder.add_input(value, EdgeKind::Value, Sym::EMPTY);
        Ok(())
    }

    fn declaration(&mut self, keyword: &str, cursor: &mut Cursor) -> Result<(), Expected> {
        let name = cursor.word()?;
        cursor.expect(":")?;
        let ty = cursor.ty()?;
        let mut node = Node { ty: self.builder.intern(ty), scalar: widths::of_type(ty), ..opaque() };
        match keyword {
            "input" => (node.op, node.flags) = (Op::Parameter, node.flags | Flags::UNCOUNTED),
            "output" => node.flags |= Flags::UNCOUNTED,
            "cmem" | "smem" => node.flags |= Flags::MEMORY,
            _ => {}
        }
        if keyword == "smem" || cursor.eat_word("domains") {
            node.detail = self.builder.intern(cursor.remainder()?);
        }
        let node = self.declare(keyword, name, node);
        if keyword.starts_with("reg") { self.register(node, keyword == "regreset", cursor) } else { Ok(()) }
    }

    /// A register's operands come after its node, since it may be its own reset value.
    fn register(&mut self, register: NodeId, has_reset: bool, cursor: &mut Cursor) -> Result<(), Expected> {
        self.operand(register, "clock", cursor)?;
        let mut brackets = 0;
        if !has_reset {
            if !cursor.eat_word("with") {
                return Ok(());
            }
            cursor.expect(":")?;
            brackets = 1 + usize::from(cursor.eat("("));
            ["reset", "=>", "("].into_iter().try_for_each(|token| cursor.expect(token))?;
        }
        self.operand(register, "reset", cursor)?;
        self.operand(register, "init", cursor)?;
        (0..brackets).try_for_each(|_| cursor.expect(")"))
    }

    fn operand(&mut self, user: NodeId, role: &str, cursor: &mut Cursor) -> Result<(), Expected> {
        self.expression(cursor).map(|operand| self.feed(user, operand, role))
    }

    /// A `mem`, with a line for each of its fields.
    fn memory(&mut self, cursor: &mut Cursor) -> Result<(), Expected> {
        let name = cursor.word()?;
        cursor.expect(":")?;
        let mut fields = Vec::new();
        while cursor.peek().is_some() {
            let field = cursor.scalar().or(Err("a field of the memory"))?;
            cursor.expect("=>")?;
            let start = cursor.mark();
            cursor.ty()?;
            // Ports may be listed on one line.
            while cursor.clone().word().is_ok() && !is_at_field(cursor) {
                cursor.word()?;
            }
            fields.push((field, cursor.since(start)));
        }
        let ty = fields.iter().find(|field| field.0 == "data-type").ok_or("the memory's data-type")?.1;
        let listed: Vec<String> = fields.iter().map(|(field, value)| format!("{field} => {value}")).collect();
        let (ty, detail) = (self.builder.intern(ty), self.builder.intern(&listed.join(", ")));
        self.declare("mem", name, Node { ty, detail, flags: Flags::OPAQUE | Flags::MEMORY, ..opaque() });
        for (field, value) in fields.into_iter().filter(|_| self.detail == Detail::Full) {
            let (field, value) = (self.builder.intern(field), self.builder.intern(value));
            self.builder.add_property(field, value);
        }
        Ok(())
    }

    fn memory_port(&mut self, direction: &str, cursor: &mut Cursor) -> Result<(), Expected> {
        let name = cursor.word()?;
        cursor.expect("=")?;
        let memory = self.reference(cursor.word()?);
        cursor.expect("[")?;
        let address = self.expression(cursor)?;
        cursor.expect("]")?;
        let clock = self.expression(cursor)?;
        let value = self.builder.intern(direction);
        let port = self.declare("mport", name, Node { value, flags: Flags::OPAQUE | Flags::MEMORY, ..opaque() });
        for (role, operand) in [("memory", memory), ("address", address), ("clock", clock)] {
            let role = self.builder.intern(role);
            self.builder.add_input(operand, EdgeKind::Value, role);
        }
        self.add_condition();
        if matches!(direction, "write" | "rdwr") {
            self.feed(memory, port, "");
        }
        Ok(())
    }

    fn instance(&mut self, keyword: &str, cursor: &mut Cursor) -> Result<(), Expected> {
        let name = cursor.word()?;
        cursor.expect("of")?;
        let mut node = Node { value: self.builder.intern(cursor.word()?), ..opaque() };
        if keyword == "instchoice" {
            node.detail = self.builder.intern(cursor.remainder()?);
        }
        let instance = self.declare(keyword, name, node);
        if self.detail == Detail::Full {
            self.builder.add_call(instance, Symbol { name: node.value, kind: SymbolKind::Module, ..Symbol::default() });
        }
        Ok(())
    }

    /// Makes the node added last a part of the current block, and the head of a new one.
    fn open_scope(&mut self, node: NodeId, arm: &str, indent: usize) {
        self.add_condition();
        let arm = self.builder.intern(arm);
        self.module().scopes.push(Scope { indent, node, arm });
    }

    fn otherwise(&mut self, cursor: &mut Cursor, indent: usize) -> Result<(), Expected> {
        let (then, otherwise) = (self.builder.intern("then"), self.builder.intern("else"));
        let scopes = &mut self.module().scopes;
        while scopes.pop_if(|scope| scope.indent == indent && scope.arm != then).is_some() {}
        scopes.last_mut().filter(|scope| scope.indent == indent).ok_or("a `when` before this `else`")?.arm = otherwise;
        cursor.eat(":");
        Ok(())
    }

    fn is_in_match(&mut self, indent: usize) -> bool {
        let arm = self.module().scopes.last().filter(|scope| scope.indent < indent).map(|scope| scope.arm);
        arm.is_some_and(|arm| self.builder.text(arm) == "case")
    }

    /// An arm of a `match`, which may name the variant's value.
    fn case(&mut self, variant: &str, cursor: &mut Cursor, indent: usize) -> Result<(), Expected> {
        let node = Node { value: self.builder.intern(variant), flags: Flags::OPAQUE | Flags::CONTROL, ..opaque() };
        let node = if cursor.eat("(") {
            let name = cursor.word()?;
            cursor.expect(")")?;
            self.declare("case", name, node)
        } else {
            self.add("case", node)
        };
        self.open_scope(node, "", indent);
        cursor.expect(":")
    }

    /// Any other statement is kept as its text, and uses whatever it names.
    fn other(&mut self, keyword: &str, cursor: &mut Cursor, indent: usize) -> Result<(), Expected> {
        let mut tokens = cursor.clone();
        let text = cursor.remainder()?;
        if text.is_empty() {
            return Err("a statement");
        }
        let mut node = Node { value: self.builder.intern(text.trim_matches([' ', ':', '='])), ..opaque() };
        if !is_keyword(keyword) {
            self.stray_line.get_or_insert(self.line);
        }
        // These describe an external module, as its ports do.
        let is_setting = matches!(keyword, "defname" | "parameter" | "intrinsic" | "ref");
        node.flags.set(Flags::UNCOUNTED, is_setting);
        let node = self.add(keyword, node);
        while let Ok(token) = tokens.token()
            && !is_setting
            && !matches!(keyword, "layerblock" | "group")
        {
            let name = self.builder.intern(token);
            if let Some(used) = self.declared(name) {
                self.builder.add_input(used, EdgeKind::Value, Sym::EMPTY);
            }
        }
        if text.ends_with(':') {
            self.open_scope(node, "", indent)
        } else {
            self.add_condition()
        }
        Ok(())
    }
}

fn after_word<'a>(cursor: &Cursor<'a>) -> Cursor<'a> {
    let mut after = cursor.clone();
    let _ = after.word();
    after
}

/// Whether the word just passed begins what a legacy connection or invalidation acts on.
fn starts_with_sink(cursor: &Cursor) -> bool {
    match cursor.rest() {
        [b'.' | b'[', ..] | [b'<', b'=' | b'-', ..] => true,
        [b'i', b's', b' ' | b'\t', ..] => after_word(cursor).eat_word("invalid"),
        _ => false,
    }
}

fn is_else(cursor: &Cursor) -> bool {
    let mut after = cursor.clone();
    after.eat_word("else") && !starts_with_sink(&after)
}

fn is_at_field(cursor: &Cursor) -> bool {
    let mut after = cursor.clone();
    after.scalar().is_ok() && after.eat("=>")
}
