//! Numeric literals, between their bits and the assembler's spelling.

use irscope_ir::{Literal, Scalar};

/// How the words of a literal are to be read.
#[derive(Clone, Copy)]
pub struct NumberType {
    pub width: u32,
    pub is_float: bool,
    pub is_signed: bool,
}

impl NumberType {
    pub fn float(width: u32) -> Self {
        NumberType { width, is_float: true, is_signed: false }
    }
}

pub fn spell(bits: u64, NumberType { width, is_float, is_signed }: NumberType) -> String {
    let float = match width {
        _ if is_signed => return Literal::wrap(bits.into(), width.min(64) as u16).to_string(),
        _ if !is_float => return bits.to_string(),
        16 => Some(half(bits as u16)).filter(|number| number.is_finite()).map(|number| number.to_string()),
        32 => Some(f32::from_bits(bits as u32)).filter(|number| number.is_finite()).map(|number| format!("{number:?}")),
        64 => Some(f64::from_bits(bits)).filter(|number| number.is_finite()).map(|number| format!("{number:?}")),
        _ => None,
    };
    float.unwrap_or_else(|| format!("!{bits:#x}"))
}

fn half(bits: u16) -> f32 {
    if bits & 0x7c00 == 0x7c00 {
        return f32::NAN;
    }
    // With the fields in place, only the exponent's bias is still to be corrected.
    f32::from_bits(u32::from(bits & 0x8000) << 16 | u32::from(bits & 0x7fff) << 13) * 2f32.powi(127 - 15)
}

pub fn integer(text: &str) -> Option<i128> {
    let (sign, digits) = text.strip_prefix('-').map_or((1, text.trim_start_matches('!')), |digits| (-1, digits));
    let magnitude = digits.strip_prefix("0x").map_or_else(|| digits.parse(), |hex| u64::from_str_radix(hex, 16));
    Some(sign * i128::from(magnitude.ok()?))
}

pub fn literal(scalar: Scalar, text: &str) -> Option<Literal> {
    let raw = || integer(text.strip_prefix('!')?).map(|bits| bits as u64);
    let bits = |exponent_bits, fraction_bits| raw().or_else(|| hex_float(text, exponent_bits, fraction_bits));
    match scalar {
        Scalar::Integer(width) => Some(Literal::Integer { width, value: integer(text)? }),
        Scalar::Float(32) => {
            bits(8, 23).map(|bits| bits as u32).or_else(|| text.parse().ok().map(f32::to_bits)).map(Literal::F32)
        }
        Scalar::Float(64) => bits(11, 52).or_else(|| text.parse().ok().map(f64::to_bits)).map(Literal::F64),
        _ => None,
    }
}

/// The bits of a float such as `-0x1.8p+128`: one past the largest exponent spells an infinity or a NaN.
fn hex_float(text: &str, exponent_bits: u32, fraction_bits: u32) -> Option<u64> {
    let sign = u64::from(text.starts_with('-')) << (exponent_bits + fraction_bits);
    let (digits, exponent) = text.trim_start_matches('-').strip_prefix("0x")?.split_once('p')?;
    let (whole, fraction) = digits.split_once('.').unwrap_or((digits, ""));
    let mantissa = u64::from_str_radix(&[whole, fraction].concat(), 16).ok()?;
    let Some(top) = mantissa.checked_ilog2() else { return Some(sign) };
    let exponent = i64::from(exponent.parse::<i32>().ok()?) - 4 * fraction.len() as i64 + i64::from(top);
    let biased = exponent + (1 << (exponent_bits - 1)) - 1;
    let normalised = mantissa << (63 - top) >> (63 - fraction_bits);
    match biased {
        ..=0 => Some(sign | normalised >> (1 - biased).min(63)),
        _ => (biased < 1 << exponent_bits).then(|| sign | (((biased as u64 - 1) << fraction_bits) + normalised)),
    }
}
