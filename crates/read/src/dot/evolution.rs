//! The scalar-evolution DAGs that SPIRV-Tools' `SENode::DumpDot` prints.

use irscope_ir::{BuildError, EdgeKind, Flags, Graph, Identity, Input, Literal, Node, NodeId, Op, Shape, Sym};

use super::drawing::{Drawing, Vertex};
use super::plain::Copier;
use crate::Detail;

/// Each kind's label, class and marks. The dump tells neither a recurrence's loop nor an unknown's value, so those
/// equal only themselves.
const KINDS: [(&str, &str, Op, Flags); 6] = [
    ("RecurrentAddExpr ", "RecurrentAddExpr", Op::Other, Flags::OPAQUE),
    ("Add ", "Add", Op::Add, Flags::COMMUTATIVE),
    ("Multiply ", "Multiply", Op::Multiply, Flags::COMMUTATIVE),
    ("Negative ", "Negative", Op::Negate, Flags::empty()),
    ("Value Unknown ", "ValueUnknown", Op::Other, Flags::OPAQUE),
    ("Can not compute ", "CanNotCompute", Op::Other, Flags::OPAQUE),
];

/// What follows the address that starts `line`.
fn after_address(line: &str) -> Option<&str> {
    let line = line.trim_ascii_start();
    let rest = line.trim_start_matches(|digit: char| digit.is_ascii_digit());
    (rest.len() < line.len()).then_some(rest.trim_ascii_start())
}

pub fn is_first_statement(line: &str) -> bool {
    let label = after_address(line).and_then(|rest| rest.strip_prefix("[label=\""));
    label.is_some_and(|label| label == "Constant" || KINDS.iter().any(|(kind, ..)| label.starts_with(kind)))
}

/// A line that has no ending may be the first part of a statement.
pub fn is_statement(line: &str, is_whole: bool) -> bool {
    after_address(line).is_some_and(|rest| !is_whole || rest.starts_with("[label=") || rest.starts_with("->"))
}

fn constant(label: &str) -> Option<i128> {
    label.strip_prefix("Constant")?.trim_start().strip_prefix("with value: ")?.parse().ok()
}

pub fn is_evolution(drawing: &Drawing) -> bool {
    let is_expression = |vertex: &Vertex| {
        let label = drawing.raw_label(vertex.attributes);
        constant(&label).is_some() || KINDS.iter().any(|(kind, ..)| *kind == label)
    };
    let fits = |vertex: &Vertex| {
        after_address(&drawing.text(vertex.id)) == Some("")
            && (vertex.attributes.label.is_none() || is_expression(vertex))
    };
    drawing.vertices.first().is_some_and(is_expression) && drawing.vertices.iter().all(fits)
}

/// Bare statements have no closing brace, so a cut shows only as an expression that lacks a part.
pub fn check_whole(drawing: &Drawing) -> Result<(), String> {
    let mut children = vec![0; drawing.vertices.len()];
    drawing.arrows.iter().filter(|arrow| !arrow.is_reprint).for_each(|arrow| children[arrow.tail as usize] += 1);
    let is_printed = |vertex: u32| drawing.vertices[vertex as usize].attributes.label.is_some();
    // A dump that does not recurse prints a node's edges but none of its children.
    let recurses = drawing.arrows.iter().any(|arrow| is_printed(arrow.head));
    let lacks_part = |(vertex, &children): (&Vertex, &u32)| match &*drawing.raw_label(vertex.attributes) {
        "" => recurses || vertex.statements > 0,
        "RecurrentAddExpr " | "Multiply " => children < 2,
        "Add " | "Negative " => children == 0,
        _ => false,
    };
    match drawing.vertices.iter().zip(&children).find(|&pair| lacks_part(pair)) {
        Some((vertex, _)) => Err(format!(
            "the dump is cut short at line {}: node {} is not whole",
            drawing.last_line,
            drawing.text(vertex.id)
        )),
        None => Ok(()),
    }
}

pub fn build(drawing: &Drawing, detail: Detail) -> Result<Graph, BuildError> {
    let mut copier = Copier::new(drawing, Shape::Evolution, Identity::Kept, detail);
    for vertex in &drawing.vertices {
        let label = drawing.raw_label(vertex.attributes);
        let (class, node) = match (constant(&label), KINDS.iter().find(|(kind, ..)| *kind == label)) {
            (Some(value), _) => ("Constant", copier.builder.constant(Literal::Integer { width: 64, value })),
            (_, Some(&(_, class, op, flags))) => (class, Node { op, flags, ..Node::default() }),
            _ => (
                "ValueUnknown",
                Node { value: copier.builder.intern("not printed"), flags: Flags::OPAQUE, ..Node::default() },
            ),
        };
        let (key, class) = (copier.copy(vertex.id), copier.builder.intern(class));
        copier.add_node(Node { key, class, ..node });
    }
    // A shared node is printed again, with its edges, at each use.
    for arrow in drawing.arrows.iter().filter(|arrow| !arrow.is_reprint) {
        let child = Input::new(NodeId::from_raw(arrow.head), EdgeKind::Value, Sym::EMPTY);
        copier.builder.append_input(NodeId::from_raw(arrow.tail), child);
    }
    copier.builder.finish()
}
