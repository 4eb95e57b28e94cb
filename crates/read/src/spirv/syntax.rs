//! The tokens and instructions of SPIR-V assembly.

use std::ops::Range;

/// The words, ids and strings of one instruction, up to any comment.
pub struct Tokens<'a> {
    rest: &'a str,
    /// The text ended inside a string.
    pub is_in_string: bool,
}

impl<'a> Tokens<'a> {
    pub fn new(text: &'a str) -> Self {
        Tokens { rest: text, is_in_string: false }
    }

    /// Reads a line that carries on a string.
    pub fn resume(text: &'a str) -> Self {
        let end = string_end(text);
        Tokens { rest: end.map_or("", |end| &text[end..]), is_in_string: end.is_none() }
    }
}

impl<'a> Iterator for Tokens<'a> {
    type Item = &'a str;

    fn next(&mut self) -> Option<&'a str> {
        let text = self.rest.trim_ascii_start();
        let end = match text.as_bytes().first()? {
            b';' => return None,
            b'"' => string_end(&text[1..]).map(|end| end + 1).or_else(|| {
                self.is_in_string = true;
                None
            }),
            _ => text.bytes().position(|byte| byte.is_ascii_whitespace() || byte == b';'),
        };
        let token;
        (token, self.rest) = text.split_at(end.unwrap_or(text.len()));
        Some(token)
    }
}

/// Just past the quote that ends a string whose opening quote came before `text`.
fn string_end(text: &str) -> Option<usize> {
    let mut at = 0;
    loop {
        at += memchr::memchr2(b'"', b'\\', text.as_bytes().get(at..)?)? + 1;
        if text.as_bytes()[at - 1] == b'"' {
            return Some(at);
        }
        at += 1;
    }
}

pub fn unquote(token: &str) -> String {
    let mut characters = token.strip_prefix('"').and_then(|token| token.strip_suffix('"')).unwrap_or(token).chars();
    std::iter::from_fn(|| characters.next().and_then(|next| if next == '\\' { characters.next() } else { Some(next) }))
        .collect()
}

/// The opcode of a line that holds an instruction, and its result if it has one.
pub fn head<'a>(tokens: &mut Tokens<'a>) -> Option<(&'a str, &'a str)> {
    let (mut opcode, mut result) = (tokens.next()?, "");
    if opcode.starts_with('%') {
        (result, opcode) = (opcode, tokens.next().filter(|&sign| sign == "=").and(tokens.next())?);
    }
    matches!(opcode.as_bytes(), [b'O', b'p', b'A'..=b'Z' | b'0'..=b'9', ..]).then_some((opcode, result))
}

/// One instruction. Ids keep their `%`.
pub struct Instruction<'a> {
    /// Empty for a line that is no instruction.
    pub opcode: &'a str,
    pub result: &'a str,
    /// Starting with the result's type, if there is one.
    pub operands: Vec<&'a str>,
    pub text: &'a str,
    pub comment: &'a str,
    /// Its lines in the module's text, with any indentation and comment.
    pub span: Range<usize>,
    /// Its line or byte in the file.
    pub place: u64,
}

impl<'a> Instruction<'a> {
    pub fn parse(module: &'a str, span: Range<usize>, place: u64) -> Self {
        let text = module[span.clone()].trim_ascii_start();
        let mut tokens = Tokens::new(text);
        let (opcode, result) = head(&mut tokens).unwrap_or_default();
        let operands = tokens.by_ref().collect();
        let (text, comment) = text.split_at(text.len() - tokens.rest.len());
        Instruction { opcode, result, operands, text, comment, span, place }
    }

    /// Where `text` stands in the module's.
    pub fn text_span(&self) -> Range<usize> {
        let end = self.span.end - self.comment.len();
        end - self.text.len()..end
    }

    /// Empty if there is none.
    pub fn operand(&self, index: usize) -> &'a str {
        self.operands.get(index).copied().unwrap_or_default()
    }

    pub fn operands_from(&self, index: usize) -> &[&'a str] {
        self.operands.get(index..).unwrap_or_default()
    }
}
