//! A circuit under construction: its nodes, and the names by which statements find them.

use foldhash::{HashMap, HashSet};
use irscope_ir::{
    BuildError, EdgeKind, Flags, Graph, GraphBuilder, Identity, Input, Node, NodeId, Op, Position, PositionId, Scalar,
    Shape, Span, Sym, SymMap,
};

use super::cursor::{Cursor, Expected};
use super::number;
use super::pending::Pending;
use super::widths::Bundles;
use crate::Detail;

/// The key of each declaration repeats it.
const LONGEST_MODULE_NAME: usize = 4096;

/// A block that statements stand in: one arm of a `when` or `match`, or a layer.
pub struct Scope {
    pub indent: usize,
    pub node: NodeId,
    /// The role of the edges from `node` to the statements.
    pub arm: Sym,
}

pub struct Module {
    pub name: Sym,
    pub indent: usize,
    first_node: usize,
    /// The name and a dot.
    prefix: String,
    pub scopes: Vec<Scope>,
    /// The one node for each literal, by its spelling and by its type and value.
    literals: HashMap<(Sym, Sym), NodeId>,
    /// The one node for each part of an aggregate.
    parts: HashMap<(NodeId, Sym), NodeId>,
}

pub struct Circuit {
    pub name: String,
    pub builder: GraphBuilder,
    pub detail: Detail,
    pub module: Option<Module>,
    pub pending: Pending,
    /// Whether the module that the circuit is named for, or another public one, has begun.
    pub has_main: bool,
    /// Whether the last statement promises more: it opens a block or uses a name that nothing declares.
    pub is_unfinished: bool,
    /// The line of the statement being read.
    pub line: u64,
    /// Where that statement stands in the circuit's text.
    pub span: Span,
    /// The first line within the circuit that seems to be other output.
    pub stray_line: Option<u64>,
    /// What is wrong with the first name that is undeclared or declared twice, and how many such there are.
    misnamed: Option<(String, usize)>,
    declarations: SymMap<NodeId>,
    modules: SymMap<()>,
    bundles: Bundles,
    /// The wires that something drives.
    pub driven: HashSet<NodeId>,
    scratch: String,
    last_file: Sym,
}

/// A circuit that has been read to its end.
pub struct Finished {
    pub name: String,
    pub graph: Graph,
    pub warning: Option<String>,
    pub stray_line: Option<u64>,
}

impl Circuit {
    pub fn new(name: &str, detail: Detail) -> Self {
        Circuit {
            name: name.to_owned(),
            builder: GraphBuilder::new(Shape::Sea, Identity::Matched),
            detail,
            module: None,
            pending: Pending::default(),
            has_main: false,
            is_unfinished: false,
            line: 0,
            span: Span::default(),
            stray_line: None,
            misnamed: None,
            declarations: SymMap::default(),
            modules: SymMap::default(),
            bundles: Bundles::default(),
            driven: HashSet::default(),
            scratch: String::new(),
            last_file: Sym::EMPTY,
        }
    }

    pub fn finish(self) -> Result<Finished, BuildError> {
        let warning = self.misnamed.map(|(first, count)| match count {
            1 => first,
            _ => format!("{first}; {count} names in all are undeclared or declared twice"),
        });
        Ok(Finished { name: self.name, graph: self.builder.finish()?, warning, stray_line: self.stray_line })
    }

    fn note_misnamed(&mut self, name: &str, fault: &str) {
        self.misnamed.get_or_insert_with(|| (format!("at line {}, `{name}` {fault}", self.line), 0)).1 += 1;
    }

    pub fn begin_module(&mut self, name: &str, indent: usize) -> Result<(), Expected> {
        if name.len() > LONGEST_MODULE_NAME {
            return Err("a module name of at most 4,096 bytes");
        }
        self.has_main |= name == self.name;
        let (prefix, name) = (format!("{name}."), self.builder.intern(name));
        let (first_node, literals, parts) = (self.builder.node_count(), HashMap::default(), HashMap::default());
        self.module = Some(Module { name, indent, first_node, prefix, scopes: Vec::new(), literals, parts });
        self.modules.insert(name, ()).map_or(Ok(()), |()| Err("a name that no other module has"))
    }

    pub fn module(&mut self) -> &mut Module {
        self.module.as_mut().expect("statements are read only within a module")
    }

    pub fn add(&mut self, class: &str, node: Node) -> NodeId {
        let (class, group) = (self.builder.intern(class), self.module().name);
        self.builder.add_node(Node { class, group, ..node })
    }

    /// Adds a node that references can name. If an earlier one has that name, it keeps the key.
    pub fn declare(&mut self, class: &str, name: &str, mut node: Node) -> NodeId {
        node.name = self.builder.intern(name);
        if self.declared(node.name).is_some() {
            self.note_misnamed(name, "is declared again, and later uses are taken to mean this one");
        } else if let Some(module) = &self.module {
            self.scratch.clear();
            self.scratch.extend([&module.prefix, name]);
            node.key = self.builder.store(&self.scratch);
        }
        let id = self.add(class, node);
        self.declarations.insert(node.name, id);
        id
    }

    pub fn declared(&self, name: Sym) -> Option<NodeId> {
        let first = self.module.as_ref()?.first_node;
        self.declarations.get(name).filter(|node| node.index() >= first)
    }

    /// The node that declares a name. A faulty circuit is worth seeing too, so a name that has none is given one.
    pub fn reference(&mut self, name: &str) -> NodeId {
        let symbol = self.builder.intern(name);
        self.declared(symbol).unwrap_or_else(|| {
            self.is_unfinished = true;
            self.note_misnamed(name, "is used but not declared");
            self.declare("undeclared", name, Node { flags: Flags::OPAQUE | Flags::UNCOUNTED, ..Node::default() })
        })
    }

    /// The part of `whole` at a constant path such as `.bits[3]`.
    pub fn part(&mut self, whole: NodeId, path: &str) -> NodeId {
        let value = self.builder.intern(path);
        if let Some(&part) = self.module().parts.get(&(whole, value)) {
            return part;
        }
        // A memory's type is that of its data, and not of its ports.
        let Node { ty, flags, .. } = *self.builder.node(whole);
        let scalar =
            if flags.contains(Flags::MEMORY) { Scalar::Other } else { self.bundles.at(&self.builder, ty, path) };
        let part = self.add("subfield", Node { value, scalar, flags: Flags::UNCOUNTED, ..Node::default() });
        self.builder.add_input(whole, EdgeKind::Value, Sym::EMPTY);
        self.module().parts.insert((whole, value), part);
        let name = self.builder.node(whole).name;
        self.entitle(part, name, path);
        part
    }

    /// Reads `UInt<8>(0h2a)` from its bracket on, given its type.
    pub fn literal(&mut self, ty: &str, cursor: &mut Cursor) -> Result<NodeId, Expected> {
        cursor.expect("(")?;
        let digits = cursor.scalar()?;
        cursor.expect(")")?;
        let spelling = (self.builder.intern(ty), self.builder.intern(digits));
        if let Some(&known) = self.module().literals.get(&spelling) {
            return Ok(known);
        }
        let decimal = number::decimal(digits).ok_or("a number")?;
        let written = ty.split(['<', '>']).nth(1).and_then(|width| width.parse().ok());
        let width = written.or_else(|| number::least_width(&decimal, ty == "SInt").filter(|_| !ty.contains('<')));
        let ty = width.map_or(spelling.0, |width| self.builder.intern(&format!("{}Int<{width}>", &ty[..1])));
        let value = self.builder.intern(&decimal);
        let literal = self.module().literals.get(&(ty, value)).copied().unwrap_or_else(|| {
            let scalar = width.filter(|&width| width > 0).map_or(Scalar::Other, Scalar::Integer);
            let flags = Flags::CONSTANT | Flags::UNCOUNTED;
            self.add("literal", Node { ty, value, op: Op::Integer, scalar, flags, ..Node::default() })
        });
        self.module().literals.extend([(spelling, literal), ((ty, value), literal)]);
        Ok(literal)
    }

    pub fn feed(&mut self, user: NodeId, node: NodeId, role: &str) {
        let role = self.builder.intern(role);
        self.builder.append_input(user, Input::new(node, EdgeKind::Value, role));
    }

    /// Makes the node added last depend on the block that it stands in.
    pub fn add_condition(&mut self) {
        if let Some(&Scope { node, arm, .. }) = self.module().scopes.last() {
            self.builder.add_input(node, EdgeKind::Control, arm);
        }
    }

    /// Titles a node with a name and what follows it.
    pub fn entitle(&mut self, node: NodeId, name: Sym, suffix: &str) {
        if self.detail == Detail::Full {
            self.scratch.clear();
            self.scratch.extend([&*self.builder.text(name), suffix]);
            self.builder.notes_mut(node).title = self.builder.store(&self.scratch);
        }
    }

    /// Gives the nodes from `first` on their statement's span and position. Literals and parts serve other statements too.
    ///
    /// The span leaves out the `remark` that ends the statement: a locator or a comment.
    pub fn annotate(&mut self, first: usize, remark: &str, locator: Option<&str>) {
        let cut = if remark.contains('\n') { 0 } else { remark.len() as u32 };
        let span = Span { end: self.span.end.saturating_sub(cut), ..self.span };
        let position = locator.map(|locator| self.position(locator));
        for node in (first..self.builder.node_count()).map(NodeId::new) {
            let flags = self.builder.node(node).flags;
            if flags.contains(Flags::OPAQUE) || !flags.contains(Flags::UNCOUNTED) {
                self.builder.set_node_span(node, span);
                self.builder.notes_mut(node).position = position;
            }
        }
    }

    /// The first place in a locator such as `Queue.scala 8:18`, `A.scala 3:{7,9} B.scala 5:1` or `a.v:3:7`.
    fn position(&mut self, locator: &str) -> PositionId {
        let bytes = locator.as_bytes();
        let place = memchr::memchr2_iter(b' ', b':', bytes).find_map(|at| {
            let (line, rest) = leading_number(&bytes[at + 1..])?;
            let column = match rest {
                [b':', b'{', rest @ ..] | [b':', rest @ ..] => leading_number(rest).map_or(0, |(column, _)| column),
                [] | [b' ' | b',', ..] => 0,
                _ => return None,
            };
            Some((&locator[..at], line, column))
        });
        let (file, line, column) = place.unwrap_or((locator, 0, 0));
        if self.builder.text(self.last_file) != file {
            self.last_file = self.builder.intern(&unescape(file));
        }
        self.builder.position(Position { file: self.last_file, line, column, ..Position::default() })
    }
}

fn leading_number(text: &[u8]) -> Option<(u32, &[u8])> {
    let (digits, rest) = text.split_at(text.iter().take_while(|byte| byte.is_ascii_digit()).count());
    Some((str::from_utf8(digits).ok()?.parse().ok()?, rest))
}

fn unescape(file: &str) -> std::borrow::Cow<'_, str> {
    if file.contains('\\') { file.replace("\\]", "]").replace("\\\\", "\\").into() } else { file.into() }
}
