//! Addresses in a node's text, which differ from one run of a compiler to the next.

use std::borrow::Cow;

/// Shorter hexadecimal numbers are offsets and masks.
const FEWEST_DIGITS: usize = 6;

/// `text` with each address reduced to `0x…`. It is borrowed if there is none. A decimal one must be all of the text.
pub fn without_addresses(text: &str) -> Cow<'_, str> {
    let is_decimal = text.len() > FEWEST_DIGITS && text.bytes().all(|byte| byte.is_ascii_digit());
    if is_decimal { Cow::Owned("0x…".into()) } else { without_hexadecimal(text) }
}

fn without_hexadecimal(text: &str) -> Cow<'_, str> {
    let (mut result, mut copied) = (String::new(), 0);
    for (start, prefix) in text.match_indices("0x") {
        let digits = start + prefix.len();
        let length = text[digits..].bytes().take_while(u8::is_ascii_hexdigit).count();
        if length >= FEWEST_DIGITS && start >= copied {
            result.extend([&text[copied..digits], "…"]);
            copied = digits + length;
        }
    }
    if copied == 0 { Cow::Borrowed(text) } else { Cow::Owned(result + &text[copied..]) }
}

/// Whether `text` holds a number that looks like nothing else.
pub fn has_address(text: &str) -> bool {
    matches!(without_hexadecimal(text), Cow::Owned(_))
}
