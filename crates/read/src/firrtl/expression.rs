//! Reads expressions, with a stack of their unclosed brackets in place of recursion.

use irscope_ir::{EdgeKind, Flags, Node, NodeId, Op, Predicate, Sym};

use super::circuit::Circuit;
use super::cursor::{Cursor, Expected};
use super::pending::{Bracket, Pending};
use super::widths;

/// An expression's value, whose last constant path has no node yet since a sink needs none.
#[derive(Clone, Copy)]
pub struct Place<'a> {
    /// What the expression starts with: for a reference, the declaration.
    pub root: NodeId,
    pub whole: NodeId,
    pub path: &'a str,
}

impl Circuit {
    pub fn expression(&mut self, cursor: &mut Cursor) -> Result<NodeId, Expected> {
        let place = self.place(cursor)?;
        Ok(self.node_at(place))
    }

    pub fn node_at(&mut self, place: Place) -> NodeId {
        if place.path.is_empty() { place.whole } else { self.part(place.whole, place.path) }
    }

    pub fn place<'a>(&mut self, cursor: &mut Cursor<'a>) -> Result<Place<'a>, Expected> {
        loop {
            let Some((root, whole)) = self.step(cursor)? else { continue };
            let place = Place { root, whole, path: constant_path(cursor)? };
            let is_indexed = cursor.eat("[");
            if !is_indexed && self.pending.brackets.is_empty() {
                return Ok(place);
            }
            let operand = self.node_at(place);
            if is_indexed {
                self.open("subaccess", Sym::EMPTY, Some(root));
            }
            self.pending.operands.push(operand);
        }
    }

    /// Reads a little further. If that completes a value, returns its root and its node.
    fn step(&mut self, cursor: &mut Cursor) -> Result<Option<(NodeId, NodeId)>, Expected> {
        let start = cursor.mark();
        match (cursor.peek(), self.pending.brackets.last()) {
            (Some(b')' | b']'), Some(bracket)) => {
                cursor.expect(if bracket.root.is_some() { "]" } else { ")" })?;
                return Ok(self.close());
            }
            (Some(b'0'..=b'9' | b'-' | b'+' | b'"' | b'\''), Some(_)) => self.parameter(cursor.scalar()?),
            (None, Some(_)) => return Err("a closing bracket"),
            (Some(b'{'), _) => {
                let ty = self.builder.intern(cursor.ty()?);
                cursor.expect("(")?;
                self.open("variant", ty, None);
                self.parameter(cursor.word()?);
            }
            _ => {
                let word = cursor.word().or(Err("an expression"))?;
                while cursor.at_parameters() {
                    cursor.bracketed(b'<', b'>')?;
                }
                let head = cursor.since(start);
                let node = match word {
                    _ if cursor.peek() != Some(b'(') => self.reference(word),
                    "UInt" | "SInt" => self.literal(head, cursor)?,
                    _ => return self.call(word, head, cursor).map(|()| None),
                };
                return Ok(Some((node, node)));
            }
        }
        Ok(None)
    }

    /// Opens an operation, whose `head` may be a type such as `List<Integer>`.
    fn call(&mut self, name: &str, head: &str, cursor: &mut Cursor) -> Result<(), Expected> {
        cursor.expect("(")?;
        let (mut ty, start) = (if head == name { "" } else { head }, cursor.mark());
        if matches!(name, "intrinsic" | "Bool") {
            cursor.ty()?;
        }
        let subject = cursor.since(start);
        if name == "intrinsic" && cursor.eat(":") {
            ty = cursor.ty()?;
        }
        let ty = self.builder.intern(ty);
        self.open(name, ty, None);
        if !subject.is_empty() {
            self.parameter(subject);
        }
        Ok(())
    }

    fn open(&mut self, name: &str, ty: Sym, root: Option<NodeId>) {
        let (op, flags) = meaning(name);
        let node =
            Node { class: self.builder.intern(name), group: self.module().name, ty, op, flags, ..Node::default() };
        let Pending { brackets, operands, parameters } = &mut self.pending;
        brackets.push(Bracket { node, root, first_operand: operands.len(), first_parameter: parameters.len() });
    }

    fn parameter(&mut self, text: &str) {
        self.pending.parameters.extend([text, ", "]);
    }

    fn close(&mut self) -> Option<(NodeId, NodeId)> {
        let Pending { brackets, operands, parameters } = &mut self.pending;
        let Bracket { mut node, root, first_operand, first_parameter } = brackets.pop()?;
        node.value = self.builder.intern(parameters[first_parameter..].strip_suffix(", ").unwrap_or_default());
        let scalars = operands[first_operand..].iter().map(|&operand| self.builder.node(operand).scalar);
        node.scalar = widths::of_operation(&self.builder.text(node.class), scalars, &parameters[first_parameter..]);
        parameters.truncate(first_parameter);
        let id = self.builder.add_node(node);
        for operand in operands.drain(first_operand..) {
            self.builder.add_input(operand, EdgeKind::Value, Sym::EMPTY);
        }
        Some((root.unwrap_or(id), id))
    }
}

/// Passes fields and constant indices, such as `.bits[3].valid`.
fn constant_path<'a>(cursor: &mut Cursor<'a>) -> Result<&'a str, Expected> {
    let start = cursor.mark();
    loop {
        match cursor.rest() {
            [b'.', ..] => cursor.expect(".").and_then(|()| cursor.word().map(drop))?,
            [b'[', b'0'..=b'9', ..] => cursor.bracketed(b'[', b']')?,
            _ => return Ok(cursor.since(start)),
        }
    }
}

fn meaning(operation: &str) -> (Op, Flags) {
    let (pure, commutes) = (Flags::empty(), Flags::COMMUTATIVE);
    match operation {
        "add" => (Op::Add, commutes),
        "mul" => (Op::Multiply, commutes),
        "and" => (Op::And, commutes),
        "or" => (Op::Or, commutes),
        "xor" => (Op::Xor, commutes),
        "eq" => (Op::Compare(Predicate::Equal), commutes),
        "neq" => (Op::Compare(Predicate::NotEqual), commutes),
        "bool_and" | "bool_or" | "bool_xor" | "prop_eq" => (Op::Other, commutes),
        "sub" => (Op::Subtract, pure),
        "neg" => (Op::Negate, pure),
        "dshl" => (Op::ShiftLeft, pure),
        "bits" | "cat" | "mux" | "not" | "orr" | "andr" | "xorr" | "lt" | "leq" | "gt" | "geq" | "div" | "rem"
        | "pad" | "shl" | "shr" | "dshr" | "dshlw" | "addw" | "subw" | "cvt" | "head" | "tail" | "validif"
        | "asUInt" | "asSInt" | "asClock" | "asAsyncReset" | "asReset" | "asFixedPoint" | "asInterval" | "incp"
        | "decp" | "setp" | "bpshl" | "bpshr" | "bpset" | "wrap" | "clip" | "squz" | "subaccess" | "variant"
        | "probe" | "rwprobe" | "read" | "Integer" | "String" | "Bool" | "Double" | "List" | "integer_add"
        | "integer_mul" | "integer_shl" | "integer_shr" | "list_concat" | "string_concat" | "path" => (Op::Other, pure),
        _ => (Op::Other, Flags::OPAQUE),
    }
}
