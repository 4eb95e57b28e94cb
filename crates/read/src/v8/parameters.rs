//! The text in brackets with which both of V8's compilers print an operator's parameters.

use irscope_ir::{Flags, GraphBuilder, Literal, Node, Op, Scalar, has_address};

use crate::json::literal::literal;

/// V8 moves the side of a branch that it hints against out of line, as it does for a stack check.
const HINTED: f64 = 0.999;

pub fn unbracket(text: &str) -> &str {
    text.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')).unwrap_or(text)
}

/// V8 prints the address of each object that it names. A float's bits look the same, but are none.
pub fn mark_addresses(node: &mut Node, parameters: &str) {
    if node.op != Op::Float && node.op != Op::Integer && has_address(parameters) {
        node.flags |= Flags::ADDRESSES;
    }
}

/// The probability of a branch's true side, if its parameters hold a hint.
pub fn hinted_probability(parameters: &str) -> Option<f64> {
    parameters.split([',', '|', ' ']).find_map(|word| match word {
        "True" => Some(HINTED),
        "False" => Some(1.0 - HINTED),
        _ => None,
    })
}

/// The scalar that a representation such as `Word32` or `kRepFloat64|kTypeNumber` names.
pub fn representation(text: &str) -> Scalar {
    match text.trim().trim_start_matches("kRep").split('|').next() {
        Some("Word32") => Scalar::Integer(32),
        Some("Word64") => Scalar::Integer(64),
        Some("Float32") => Scalar::Float(32),
        Some("Float64") => Scalar::Float(64),
        _ => Scalar::Other,
    }
}

/// The constant that `text` prints. It is no number unless `scalar` is one.
pub fn constant(builder: &mut GraphBuilder, text: &str, scalar: Scalar) -> Node {
    let bits = text.split_once(" (").and_then(|(_, rest)| rest.strip_suffix(')'));
    let other = Node { scalar, flags: Flags::CONSTANT, ..Node::default() };
    match literal(bits.unwrap_or(text), scalar) {
        None => Node { value: builder.intern(text), ..other },
        Some(number @ Literal::Integer { .. }) => builder.constant(number),
        Some(number) if bits.is_some() || matches!(text, "0" | "-0" | "inf" | "-inf") => builder.constant(number),
        // Floats are printed to six digits, so two that read the same may differ.
        Some(number) => {
            let node = builder.constant(number);
            let flags = Flags::CONSTANT | Flags::OPAQUE;
            if looks_rounded(text) {
                Node { ty: node.ty, value: builder.intern(&format!("≈{text}")), flags, ..other }
            } else {
                Node { flags, ..node }
            }
        }
    }
}

fn looks_rounded(float: &str) -> bool {
    let digits = float.trim_start_matches(['-', '0', '.']).split('e').next().unwrap_or_default();
    float.contains("e+") || (float.contains('.') && digits.bytes().filter(u8::is_ascii_digit).count() >= 6)
}
