//! Walks the outer levels of a JSON file, so that `serde_json` gets one graph at a time.

use std::io::{BufRead, Read};

use irscope_graph_json::text::cause;
use memchr::{memchr2, memmem};
use serde::Deserialize;
use serde::de::DeserializeOwned;

use crate::Error;

const SMALLEST_READ: usize = 1 << 16;
const LARGEST_VALUE: usize = 1 << 30;

/// A value, or why it is unreadable though what follows it is not.
pub type Readable<T> = Result<T, String>;

/// A place in a stream of JSON, with the text that lies just ahead.
pub struct Stream<'a> {
    input: &'a mut dyn BufRead,
    window: String,
    at: usize,
    /// The bytes before the window.
    dropped: u64,
    ended: bool,
    /// How much text to have at hand before parsing: more than any value so far took.
    lookahead: usize,
}

/// Text that starts with a value.
pub struct Json<'a> {
    text: &'a str,
    length: usize,
}

impl<'a> Json<'a> {
    pub fn get<T: Deserialize<'a>>(&mut self) -> serde_json::Result<T> {
        let mut values = serde_json::Deserializer::from_str(self.text).into_iter();
        let value = values.next().unwrap_or_else(|| Err(serde::de::Error::custom("a value is missing")));
        self.length = values.byte_offset();
        value
    }

    /// The text of the value that [`Self::get`] gave.
    pub fn text(&self) -> &'a str {
        &self.text[..self.length]
    }
}

impl<'a> Stream<'a> {
    pub fn new(input: &'a mut dyn BufRead) -> Self {
        Stream { input, window: String::new(), at: 0, dropped: 0, ended: false, lookahead: SMALLEST_READ }
    }

    pub fn offset(&self) -> u64 {
        self.dropped + self.at as u64
    }

    fn rest(&self) -> &str {
        &self.window[self.at..]
    }

    /// Passes over log lines to the next object that starts a line; false at the end of the input.
    pub fn next_document(&mut self) -> Result<bool, Error> {
        loop {
            self.fill(SMALLEST_READ)?;
            let rest = self.rest().as_bytes();
            if let Some(brace) = opening_brace(rest) {
                self.at += brace;
                return Ok(true);
            }
            match memchr::memchr(b'\n', rest) {
                Some(end) => self.at += end + 1,
                None if self.ended => return Ok(false),
                None => self.at = self.window.len(),
            }
        }
    }

    /// The first byte of what comes next. Commas count as white space.
    pub fn peek(&mut self) -> Result<u8, Error> {
        loop {
            match self.rest().as_bytes().first() {
                Some(b' ' | b'\t' | b'\r' | b'\n' | b',') => self.at += 1,
                Some(&byte) => return Ok(byte),
                None if self.ended => return Err(self.cut()),
                None => self.fill(1)?,
            }
        }
    }

    /// Steps over `sign`, which must come next.
    pub fn expect(&mut self, sign: u8) -> Result<(), Error> {
        if self.take(sign)? { Ok(()) } else { Err(self.unexpected(&format!("`{}`", char::from(sign)))) }
    }

    /// Inside an object, moves to the next member's value and gives its key, or else leaves the object.
    pub fn next_key(&mut self) -> Result<Option<String>, Error> {
        if self.take(b'}')? {
            return Ok(None);
        }
        if self.peek()? != b'"' {
            return Err(self.unexpected("a key"));
        }
        let key = self.skip()?.trim_matches('"').to_owned();
        self.expect(b':')?;
        Ok(Some(key))
    }

    /// Inside an array of objects, moves to the next one, or else leaves the array.
    pub fn next_object(&mut self) -> Result<bool, Error> {
        if self.peek()? == b'{' { Ok(true) } else { self.expect(b']').map(|()| false) }
    }

    /// Steps over the next value and gives its text. Only its quotes and brackets need be in order.
    pub fn skip(&mut self) -> Result<&str, Error> {
        let length = self.measure()?;
        Ok(self.step_over(length))
    }

    /// Whether what comes next starts with `text`.
    pub fn is_at(&mut self, text: &str) -> Result<bool, Error> {
        self.peek()?;
        self.fill(text.len())?;
        Ok(self.rest().starts_with(text))
    }

    /// Steps over the next value if it is the object whose text is `object`.
    pub fn skip_if_equal(&mut self, object: &str) -> Result<bool, Error> {
        let equal = !object.is_empty() && self.is_at(object)?;
        self.at += if equal { object.len() } else { 0 };
        Ok(equal)
    }

    /// Steps over text whose quotes cannot be trusted, up to and with the first `closer` that stands before `next`.
    pub fn skip_through(&mut self, closer: &str, next: &str) -> Result<&str, Error> {
        loop {
            if let Some(end) = memmem::find(self.rest().as_bytes(), [closer, next].concat().as_bytes()) {
                return Ok(self.step_over(end + closer.len()));
            }
            self.fill_more()?;
        }
    }

    /// Reads a small value without which the rest means nothing.
    pub fn value<T: DeserializeOwned>(&mut self) -> Result<T, Error> {
        self.peek()?;
        let start = self.offset();
        let text = self.skip()?;
        serde_json::from_str(text).map_err(|error| Error::Invalid(locate(&error, text, start)))
    }

    /// Hands the next object to `read`, which may be called twice.
    ///
    /// Finding an object's end takes a third as long as parsing it, so that is done only if parsing what is at hand
    /// fails.
    pub fn parse<T>(&mut self, mut read: impl FnMut(&mut Json) -> serde_json::Result<T>) -> Result<Readable<T>, Error> {
        self.peek()?;
        self.fill(self.lookahead)?;
        let (start, mut json) = (self.offset(), Json { text: self.rest(), length: 0 });
        let value = if let Ok(value) = read(&mut json) {
            self.at += json.length;
            Ok(value)
        } else {
            let text = self.skip()?;
            read(&mut Json { text, length: 0 }).map_err(|error| locate(&error, text, start))
        };
        let length = (self.offset() - start) as usize;
        self.lookahead = self.lookahead.max(length + length / 2).min(LARGEST_VALUE / 16);
        Ok(value)
    }

    fn step_over(&mut self, length: usize) -> &str {
        self.at += length;
        &self.window[self.at - length..self.at]
    }

    fn take(&mut self, sign: u8) -> Result<bool, Error> {
        let found = self.peek()? == sign;
        self.at += usize::from(found);
        Ok(found)
    }

    /// Brings all of the next value to hand, and gives its length.
    fn measure(&mut self) -> Result<usize, Error> {
        if matches!(self.peek()?, b'}' | b']') {
            return Err(self.unexpected("a value"));
        }
        let mut scan = Scan::default();
        loop {
            if let Some(length) = scan.find_end(self.rest().as_bytes()) {
                return Ok(length);
            }
            self.fill_more()?;
        }
    }

    /// Reads on in a value whose end is not yet at hand.
    fn fill_more(&mut self) -> Result<(), Error> {
        match self.rest().len() {
            _ if self.ended => Err(self.cut()),
            LARGEST_VALUE.. => {
                Err(Error::Invalid(format!("the JSON value at byte {} is larger than 1 GiB", self.offset())))
            }
            length => self.fill(length + 1),
        }
    }

    /// Has `wanted` bytes at hand, unless the input ends first.
    fn fill(&mut self, wanted: usize) -> Result<(), Error> {
        if self.ended || self.rest().len() >= wanted {
            return Ok(());
        }
        self.window.drain(..self.at);
        self.dropped += std::mem::take(&mut self.at) as u64;
        let goal = (wanted + wanted / 2).min(LARGEST_VALUE).max(wanted).max(2 * SMALLEST_READ);
        let mut bytes = Vec::with_capacity(SMALLEST_READ + 3);
        while self.window.len() < goal && !self.ended {
            bytes.clear();
            self.ended = (&mut self.input).take(SMALLEST_READ as u64).read_to_end(&mut bytes)? < SMALLEST_READ;
            // A character is never split between two reads.
            while let Some(&tail @ 0x80..0xc0) =
                self.input.fill_buf()?.first().filter(|_| bytes.len() < SMALLEST_READ + 3)
            {
                bytes.push(tail);
                self.input.consume(1);
            }
            match std::str::from_utf8(&bytes) {
                Ok(text) => self.window.push_str(text),
                Err(_) => self.window.push_str(&String::from_utf8_lossy(&bytes)),
            }
        }
        Ok(())
    }

    fn cut(&self) -> Error {
        Error::Invalid(format!("the file is cut short at byte {}", self.dropped + self.window.len() as u64))
    }

    fn unexpected(&self, wanted: &str) -> Error {
        let found: String = self.rest().chars().take_while(|character| !character.is_control()).take(20).collect();
        let offset = self.offset();
        Error::Invalid(format!("the JSON is cut short or damaged at byte {offset}: expected {wanted}, found `{found}`"))
    }
}

/// A search for the end of a value, which goes on when more text has come.
#[derive(Default)]
struct Scan {
    at: usize,
    depth: usize,
    in_string: bool,
}

impl Scan {
    fn find_end(&mut self, text: &[u8]) -> Option<usize> {
        while let Some(&byte) = text.get(self.at) {
            if self.in_string {
                let found = memchr2(b'"', b'\\', &text[self.at..]).map(|distance| self.at + distance);
                self.in_string = found.is_none_or(|found| text[found] == b'\\');
                self.at = found.map_or(text.len(), |found| found + 1 + usize::from(self.in_string));
                if !self.in_string && self.depth == 0 {
                    return Some(self.at);
                }
                continue;
            }
            match byte {
                b',' | b'}' | b']' | b' ' | b'\r' | b'\n' if self.depth == 0 => return Some(self.at),
                b'}' | b']' if self.depth == 1 => return Some(self.at + 1),
                b'}' | b']' => self.depth -= 1,
                b'{' | b'[' => self.depth += 1,
                b'"' => self.in_string = true,
                _ => {}
            }
            self.at += 1;
        }
        None
    }
}

/// What `error` says of `text`, which stands at byte `start` of the file.
fn locate(error: &serde_json::Error, text: &str, start: u64) -> String {
    let lines: usize = text.split_inclusive('\n').take(error.line().saturating_sub(1)).map(str::len).sum();
    format!("{} at byte {}", cause(error), start + (lines + error.column()) as u64)
}

/// Where an object opens, if `line` starts with one, after any indent. The input may end just after its brace.
fn opening_brace(line: &[u8]) -> Option<usize> {
    let at = line.iter().position(|byte| !matches!(byte, b' ' | b'\t'))?;
    matches!(line[at..].strip_prefix(b"{")?.trim_ascii_start(), [] | [b'"', ..]).then_some(at)
}

/// The head of a file that holds JSON, for telling its format.
pub struct Head<'a> {
    bytes: &'a [u8],
    start: usize,
}

impl<'a> Head<'a> {
    pub fn new(bytes: &'a [u8]) -> Option<Self> {
        let mut lines = std::iter::once(0).chain(memchr::memchr_iter(b'\n', bytes).map(|end| end + 1));
        lines.find(|&line| opening_brace(&bytes[line..]).is_some()).map(|start| Head { bytes, start })
    }

    /// Where `key` first stands with a value that starts with one of `openers`.
    pub fn member(&self, key: &str, openers: &[u8]) -> Option<usize> {
        let quoted = format!("\"{key}\"");
        memmem::find_iter(&self.bytes[self.start..], &quoted).map(|at| self.start + at).find(|at| {
            let value = self.bytes[at + quoted.len()..].trim_ascii_start().strip_prefix(b":");
            value.and_then(|value| value.trim_ascii_start().first()).is_some_and(|first| openers.contains(first))
        })
    }
}
