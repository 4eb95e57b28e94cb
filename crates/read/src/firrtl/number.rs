//! Spells a literal of any radix and width in decimal.

use std::fmt::Write;

/// Converting takes quadratic time, so a longer literal keeps its radix.
const MOST_DIGITS: usize = 4096;
const LIMB: u64 = 1_000_000_000;

/// The decimal form of `42`, `-0h2a` or `"h-2a"`.
pub fn decimal(literal: &str) -> Option<String> {
    let text = literal.trim_matches('"');
    let sign = if text.contains('-') { "-" } else { "" };
    let text = text.trim_start_matches(['-', '+']);
    let (radix, digits) = match text.strip_prefix('0').unwrap_or(text).split_at_checked(1) {
        Some(("b", digits)) => (2, digits),
        Some(("o", digits)) => (8, digits),
        Some(("d", digits)) => (10, digits),
        Some(("h" | "x", digits)) => (16, digits),
        _ => (10, text),
    };
    let digits = digits.trim_start_matches(['-', '+']);
    if digits.is_empty() || !digits.chars().all(|digit| digit.is_digit(radix)) {
        return None;
    }
    let digits = digits.trim_start_matches('0');
    if digits.len() > MOST_DIGITS {
        return Some(literal.to_owned());
    }
    let mut limbs = Vec::new();
    for digit in digits.chars().filter_map(|digit| digit.to_digit(radix)) {
        let mut carry = u64::from(digit);
        for limb in &mut limbs {
            carry += *limb * u64::from(radix);
            (*limb, carry) = (carry % LIMB, carry / LIMB);
        }
        limbs.extend((carry > 0).then_some(carry));
    }
    let mut spelled = limbs.pop().map_or_else(|| "0".into(), |highest| format!("{sign}{highest}"));
    limbs.iter().rev().try_for_each(|limb| write!(spelled, "{limb:09}")).ok()?;
    Some(spelled)
}

/// The width of a literal that gives none.
pub fn least_width(decimal: &str, is_signed: bool) -> Option<u16> {
    let number: i128 = decimal.parse().ok()?;
    let bits = i128::BITS - number.max(!number).leading_zeros();
    Some((bits as u16 + u16::from(is_signed)).max(1))
}

#[cfg(test)]
mod tests {
    use super::decimal;

    #[test]
    fn every_notation_gives_the_standard_librarys_decimal() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..500 {
            let number = random.i128(..) >> random.u32(..128);
            let (sign, size) = (if number < 0 { "-" } else { "" }, number.unsigned_abs());
            let spellings = [
                format!("{number}"),
                format!("{sign}0h{size:X}"),
                format!("{sign}0b{size:b}"),
                format!("{sign}0d{size}"),
                format!("\"h{sign}00{size:x}\""),
                format!("\"o{sign}{size:o}\""),
            ];
            for spelling in spellings {
                assert_eq!(decimal(&spelling), Some(number.to_string()), "{spelling}");
            }
        }
        assert_eq!(decimal("0h100000000000000000000000000000000").unwrap(), "340282366920938463463374607431768211456");
        assert_eq!([decimal("0h"), decimal("0b2"), decimal("\"\"")], [None, None, None]);
    }
}
