//! Patterns for the starts of lines.

const IN_WORD: [bool; 256] = {
    let (mut table, mut byte) = ([false; 256], 0);
    while byte < 256 {
        table[byte] = matches!(byte as u8, b'0'..=b'9' | b'a'..=b'z' | b'A'..=b'Z' | b'-' | b'_' | b'.' | b'/' | b'+');
        byte += 1;
    }
    table
};

/// What follows `pattern`, if `text` starts with it.
///
/// In a pattern, `0` stands for digits, `~` for a word or a path, `^` for any spaces, and `$` for the end of the line.
pub fn after<'a>(pattern: &str, mut text: &'a [u8]) -> Option<&'a [u8]> {
    for sign in pattern.bytes() {
        let length = match sign {
            b'0' => Some(run(text, |byte| byte.is_ascii_digit())).filter(|&length| length > 0)?,
            b'~' => Some(word(text).len()).filter(|&length| length > 0)?,
            b'^' => run(text, |byte| byte == b' '),
            b'$' => is_line_end(text).then_some(0)?,
            _ => (text.first() == Some(&sign)).then_some(1)?,
        };
        text = &text[length..];
    }
    Some(text)
}

/// What follows the first of `patterns` that `text` starts with.
pub fn after_any<'a>(patterns: &[&str], text: &'a [u8]) -> Option<&'a [u8]> {
    patterns.iter().find_map(|pattern| after(pattern, text))
}

/// The word or path that `text` starts with.
pub fn word(text: &[u8]) -> &[u8] {
    &text[..run(text, |byte| IN_WORD[usize::from(byte)])]
}

pub fn is_line_end(text: &[u8]) -> bool {
    matches!(text, [] | [b'\n' | b'\r', ..])
}

pub fn run(text: &[u8], is_part: impl Fn(u8) -> bool) -> usize {
    text.iter().position(|&byte| !is_part(byte)).unwrap_or(text.len())
}
