//! Source positions and variable names, from debug metadata.

use foldhash::HashMap;
use irscope_ir::{GraphBuilder, Position, PositionId, Source, Sym};

use super::cursor::{Cursor, unquote};
use super::operand::local;
use super::tables::Tables;

/// The debug information of one function.
pub struct DebugInfo<'a> {
    tables: &'a Tables,
    /// By metadata number. An entry is made before its node is resolved, so that a cycle ends.
    positions: HashMap<u32, Option<PositionId>>,
    /// The file and the function of each scope.
    scopes: HashMap<u32, (Sym, Sym)>,
    /// Local values with the variables that they hold.
    variables: Vec<(&'a str, &'a str)>,
}

impl<'a> DebugInfo<'a> {
    pub fn new(tables: &'a Tables) -> Self {
        DebugInfo { tables, positions: HashMap::default(), scopes: HashMap::default(), variables: Vec::new() }
    }

    /// Takes the operands of a debug record or of a call of `llvm.dbg.*`.
    pub fn note_variable(&mut self, operands: &[&'a str]) {
        // With any other expression, the value is only a part or a function of the variable.
        let [value, variable, "!DIExpression()", rest @ ..] = operands else { return };
        let address = rest.get(1).filter(|_| rest.get(2) == Some(&"!DIExpression()"));
        for name in [Some(value), address].into_iter().flatten().filter_map(|value| value.strip_prefix('%')) {
            self.variables.push((name, variable));
        }
    }

    /// Gives each value the name of the first variable that holds it.
    pub fn name_values(&self, builder: &mut GraphBuilder) {
        for (value, variable) in &self.variables {
            let key = local(builder, value);
            let Some(id) = builder.find_node(key).filter(|&id| builder.node(id).name.is_empty()) else { continue };
            let [name] = fields(self.node(variable), ["name"]);
            let name = builder.intern(&unquote(name));
            if name != key {
                builder.node_mut(id).name = name;
            }
        }
    }

    /// The position of the `DILocation` with this number.
    pub fn position(&mut self, builder: &mut GraphBuilder, number: &str) -> Option<PositionId> {
        let mut next = number.parse().ok();
        let mut stack = smallvec::SmallVec::<[_; 4]>::new();
        while let Some(number) = next.filter(|number| !self.positions.contains_key(number)) {
            self.positions.insert(number, None);
            let Some(node) = self.tables.node(number) else { break };
            let [line, column, scope, caller] = fields(node, ["line", "column", "scope", "inlinedAt"]);
            stack.push((number, line.parse().unwrap_or(0), column.parse().unwrap_or(0), reference(scope)));
            next = reference(caller);
        }
        let mut caller = self.positions.get(&next.unwrap_or(u32::MAX)).copied().flatten();
        for (number, line, column, scope) in stack.into_iter().rev() {
            let (file, method) = self.scope(builder, scope);
            caller = Some(builder.position(Position { file, method, line, column, caller }));
            self.positions.insert(number, caller);
        }
        caller
    }

    fn scope(&mut self, builder: &mut GraphBuilder, mut next: Option<u32>) -> (Sym, Sym) {
        let mut stack = smallvec::SmallVec::<[_; 4]>::new();
        while let Some(number) = next.filter(|number| !self.scopes.contains_key(number)) {
            self.scopes.insert(number, Default::default());
            let node = self.tables.node(number).unwrap_or_default();
            let [file, name, parent] = fields(node, ["file", "name", "scope"]);
            stack.push((number, file, name));
            next = reference(parent).filter(|_| name.is_empty());
        }
        let mut found = next.and_then(|number| self.scopes.get(&number).copied()).unwrap_or_default();
        for (number, file, name) in stack.into_iter().rev() {
            let [file] = fields(self.node(file), ["filename"]);
            for (slot, text) in [(&mut found.0, file), (&mut found.1, name)] {
                if !text.is_empty() {
                    *slot = builder.intern(&unquote(text));
                }
            }
            self.scopes.insert(number, found);
        }
        found
    }

    fn node(&self, name: &str) -> &'a str {
        reference(name).and_then(|number| self.tables.node(number)).unwrap_or_default()
    }
}

/// The sources that `-gembed-source` puts in a module.
pub fn embedded_sources(tables: &Tables) -> Vec<Source> {
    let files = tables.files().map(|file| fields(file, ["filename", "source"])).filter(|[_, text]| text.len() > 2);
    files.map(|[file, text]| Source { file: unquote(file).into(), first_line: 1, text: unquote(text).into() }).collect()
}

fn reference(name: &str) -> Option<u32> {
    name.strip_prefix('!')?.parse().ok()
}

/// The values of the named fields of a node such as `!DILocation(line: 3, scope: !7)`; empty where it has none.
fn fields<'a, const N: usize>(node: &'a str, names: [&str; N]) -> [&'a str; N] {
    let (mut values, mut cursor) = ([""; N], Cursor::new(node));
    cursor.skip_to(b'(');
    while !cursor.is_done() {
        cursor.at += 1;
        cursor.next_byte();
        let name = cursor.word();
        cursor.eat(b':');
        let sigil = cursor.next_byte() == b'!';
        let start = cursor.at;
        cursor.at += usize::from(sigil);
        cursor.name();
        if let Some(index) = names.iter().position(|&wanted| wanted == name) {
            values[index] = cursor.since(start);
        }
        if cursor.peek() != b',' {
            cursor.skip_to(b',');
        }
    }
    values
}
