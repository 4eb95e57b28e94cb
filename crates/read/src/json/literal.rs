//! Reads the numbers that the JSON formats write as text.

use irscope_ir::{Literal, Scalar};

/// The constant that `text` spells, in decimal or in hex, if a `scalar` can hold it. A float in hex is its bits.
pub fn literal(text: &str, scalar: Scalar) -> Option<Literal> {
    let bits = text.strip_prefix("0x");
    match (scalar, bits) {
        (Scalar::Integer(width), _) => {
            let value = integer(text)?;
            let fits = width >= 127 || (width > 0 && (-(1 << (width - 1))..1 << width).contains(&value));
            fits.then_some(Literal::Integer { width, value })
        }
        (Scalar::Float(32), Some(bits)) => u32::from_str_radix(bits, 16).ok().map(Literal::F32),
        (Scalar::Float(64), Some(bits)) => u64::from_str_radix(bits, 16).ok().map(Literal::F64),
        (Scalar::Float(32), None) => text.parse().ok().map(|value| Literal::F32(f32::to_bits(value))),
        (Scalar::Float(64), None) => text.parse().ok().map(|value| Literal::F64(f64::to_bits(value))),
        _ => None,
    }
}

fn integer(text: &str) -> Option<i128> {
    match (text, text.split_once("0x")) {
        ("true", _) => Some(1),
        ("false", _) => Some(0),
        (_, Some(("", digits))) => i128::from_str_radix(digits, 16).ok(),
        (_, Some(("-", digits))) => i128::from_str_radix(digits, 16).ok()?.checked_neg(),
        _ => text.strip_suffix(".0").unwrap_or(text).parse().ok(),
    }
}
