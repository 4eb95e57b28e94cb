//! The words, names, types and values of LLVM's text.

use std::borrow::Cow;

use irscope_ir::Scalar;

use super::opcode;

/// The bytes that a word or an unquoted name is made of.
const IN_WORD: [bool; 256] = {
    let (mut table, mut byte) = ([false; 256], 0);
    while byte < 256 {
        table[byte] = (byte as u8).is_ascii_alphanumeric() || matches!(byte as u8, b'_' | b'.' | b'$' | b'-' | b'+');
        byte += 1;
    }
    table
};

/// The most flags between the opcode of a constant expression and its operands.
const MOST_FLAGS: usize = 8;

/// A place in some text. It only ever rests beside an ASCII byte or between characters.
#[derive(Clone, Copy)]
pub struct Cursor<'a> {
    text: &'a str,
    pub at: usize,
}

/// A type as it is written.
#[derive(Clone, Copy, Default)]
pub struct Type<'a> {
    pub text: &'a str,
    /// For a function type, what it returns; else the same as `text`.
    pub result: &'a str,
}

impl<'a> Cursor<'a> {
    pub fn new(text: &'a str) -> Self {
        Cursor { text, at: 0 }
    }

    /// The next byte, with the end of the text read as the end of a line.
    pub fn peek(&self) -> u8 {
        self.text.as_bytes().get(self.at).copied().unwrap_or(b'\n')
    }

    pub fn is_done(&self) -> bool {
        self.at >= self.text.len()
    }

    pub fn since(&self, start: usize) -> &'a str {
        self.text.get(start..self.at).unwrap_or_default()
    }

    fn bytes(&self) -> &'a [u8] {
        self.text.as_bytes().get(self.at..).unwrap_or_default()
    }

    /// Skips blanks and returns the byte after them.
    pub fn next_byte(&mut self) -> u8 {
        while matches!(self.peek(), b' ' | b'\t') {
            self.at += 1;
        }
        self.peek()
    }

    pub fn eat(&mut self, byte: u8) -> bool {
        let found = self.next_byte() == byte;
        self.at += usize::from(found);
        found
    }

    /// Moves to the next `byte`, or to the end.
    pub fn skip_to(&mut self, byte: u8) {
        self.at += memchr::memchr(byte, self.bytes()).unwrap_or(self.bytes().len());
    }

    /// Skips blanks, line ends and comments.
    pub fn skip_space(&mut self) {
        loop {
            match self.next_byte() {
                b';' => self.skip_to(b'\n'),
                b'\n' if !self.is_done() => self.at += 1,
                _ => return,
            }
        }
    }

    /// Skips `prefix` if it stands here.
    pub fn eat_text(&mut self, prefix: &str) -> bool {
        let found = self.bytes().starts_with(prefix.as_bytes());
        self.at += if found { prefix.len() } else { 0 };
        found
    }

    #[inline]
    pub fn word(&mut self) -> &'a str {
        let (start, bytes) = (self.at, self.bytes());
        self.at += bytes.iter().position(|&byte| !IN_WORD[usize::from(byte)]).unwrap_or(bytes.len());
        self.since(start)
    }

    /// A word, or a string with its quotes.
    #[inline]
    pub fn name(&mut self) -> &'a str {
        if self.peek() == b'"' { self.string() } else { self.word() }
    }

    #[cold]
    fn string(&mut self) -> &'a str {
        let start = self.at;
        self.at += 1;
        self.skip_to(b'"');
        self.at = self.text.len().min(self.at + 1);
        self.since(start)
    }

    /// The name after a `%`, `@`, `!` or `#`.
    pub fn sigil_name(&mut self) -> &'a str {
        self.at += 1;
        self.name()
    }

    /// Skips from an opening bracket to past its partner.
    pub fn skip_group(&mut self) {
        let mut depth = 0usize;
        while !self.is_done() {
            match self.peek() {
                b'"' => {
                    self.name();
                    continue;
                }
                b'(' | b'[' | b'{' | b'<' => depth += 1,
                b')' | b']' | b'}' | b'>' => depth = depth.saturating_sub(1),
                _ => {}
            }
            self.at += 1;
            if depth == 0 {
                return;
            }
        }
    }

    /// Skips what follows the word of an attribute or flag, as in `align 8` or `range(i8 0, 2)`.
    pub fn skip_argument(&mut self, word: &str) {
        if self.peek() == b'(' {
            self.skip_group();
        } else if matches!(word, "align" | "cc") && self.next_byte().is_ascii_digit() {
            self.word();
        }
    }

    /// Reads a type if one stands here.
    pub fn ty(&mut self) -> Option<Type<'a>> {
        let first = self.next_byte();
        let start = self.at;
        match first {
            b'%' => drop(self.sigil_name()),
            b'{' | b'<' => self.skip_group(),
            b'[' if self.is_at_array_type() => self.skip_group(),
            _ => match self.word() {
                word if is_type_word(word) => {}
                "target" if self.peek() == b'(' => self.skip_group(),
                _ => {
                    self.at = start;
                    return None;
                }
            },
        }
        let mut result = self.since(start);
        loop {
            match self.bytes() {
                [b'*', ..] => self.at += 1,
                [b' ', b'*', ..] => self.at += 2,
                [b' ', b'a', b'd', ..] if self.eat_text(" addrspace") => self.skip_group(),
                [b' ', b'(', ..] | [b'(', ..] => {
                    self.next_byte();
                    self.skip_group();
                    continue;
                }
                _ => return Some(Type { text: self.since(start), result }),
            }
            result = self.since(start);
        }
    }

    fn is_at_array_type(mut self) -> bool {
        self.at += 1;
        self.next_byte().is_ascii_digit() && !self.word().is_empty() && self.next_byte() == b'x'
    }

    /// Reads a value if one stands here.
    pub fn value(&mut self) -> Option<&'a str> {
        let first = self.next_byte();
        let start = self.at;
        match first {
            b'%' | b'@' => drop(self.sigil_name()),
            // A NaN may have a payload in brackets.
            b'-' | b'+' if self.word().ends_with("nan") && self.peek() == b'(' => self.skip_group(),
            b'0'..=b'9' | b'-' | b'+' => drop(self.word()),
            b'{' | b'<' | b'[' => self.skip_group(),
            _ if self.skip_keyword_value() => {}
            _ => self.at = start,
        }
        (self.at > start).then(|| self.since(start))
    }

    fn skip_keyword_value(&mut self) -> bool {
        match self.word() {
            "true" | "false" | "null" | "none" | "undef" | "poison" | "zeroinitializer" => {}
            "noundef" | "nonnull" | "align" => return false,
            "c" => drop(self.name()),
            "dso_local_equivalent" | "no_cfi" if self.next_byte() == b'@' => drop(self.sigil_name()),
            "asm" => {
                self.skip_to(b'"');
                self.name();
                self.skip_to(b'"');
                self.name();
            }
            word if ["f0x", "u0x", "s0x"].iter().any(|prefix| word.starts_with(prefix)) => {}
            word if matches!(word, "splat" | "blockaddress" | "ptrauth") || opcode::find(word).is_some() => {
                for _ in 0..MOST_FLAGS {
                    if !self.next_byte().is_ascii_lowercase() {
                        break;
                    }
                    let flag = self.word();
                    self.skip_argument(flag);
                }
                if self.peek() != b'(' {
                    return false;
                }
                self.skip_group();
            }
            _ => return false,
        }
        true
    }
}

fn is_type_word(word: &str) -> bool {
    match word.as_bytes() {
        [b'i' | b'b', b'0'..=b'9', ..] => true,
        b"ptr" | b"void" | b"label" | b"metadata" | b"token" | b"x86_mmx" | b"x86_amx" => true,
        _ => float_width(word).is_some(),
    }
}

fn float_width(ty: &str) -> Option<u16> {
    Some(match ty {
        "half" | "bfloat" => 16,
        "float" => 32,
        "double" => 64,
        "x86_fp80" => 80,
        "fp128" | "ppc_fp128" => 128,
        _ => return None,
    })
}

pub fn scalar(ty: &str) -> Scalar {
    match ty.as_bytes() {
        b"ptr" | [.., b'*'] | [b'p', b't', b'r', b' ', ..] => Scalar::Pointer,
        [b'i', ..] => ty[1..].parse().ok().filter(|&width| width > 0).map_or(Scalar::Other, Scalar::Integer),
        _ => float_width(ty).map_or(Scalar::Other, Scalar::Float),
    }
}

/// A name or string without its quotes and escapes.
pub fn unquote(name: &str) -> Cow<'_, str> {
    let Some(inner) = name.strip_prefix('"').and_then(|name| name.strip_suffix('"')) else { return name.into() };
    if !inner.contains('\\') {
        return inner.into();
    }
    let (mut bytes, mut rest) = (Vec::new(), inner);
    while let Some((plain, escaped)) = rest.split_once('\\') {
        bytes.extend_from_slice(plain.as_bytes());
        let code = escaped.get(..2).and_then(|hex| u8::from_str_radix(hex, 16).ok());
        bytes.push(code.unwrap_or(b'\\'));
        rest = if code.is_some() { &escaped[2..] } else { escaped.strip_prefix('\\').unwrap_or(escaped) };
    }
    bytes.extend_from_slice(rest.as_bytes());
    String::from_utf8_lossy(&bytes).into_owned().into()
}

/// The name that a `define` or `declare` line gives, and a cursor just after it.
pub fn function_name(header: &str) -> Option<(Cow<'_, str>, Cursor<'_>)> {
    let mut cursor = Cursor::new(header);
    while cursor.peek() != b'@' {
        match cursor.peek() {
            b'\n' => return None,
            b'"' => drop(cursor.name()),
            _ => cursor.at += 1,
        }
    }
    let name = unquote(cursor.sigil_name());
    (cursor.next_byte() == b'(').then_some((name, cursor))
}
