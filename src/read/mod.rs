//! Readers: each turns a stream of bytes in one format into graphs. Nothing outside this module knows a format.

mod bgv;
mod dot;
mod firrtl;
mod graph_json;
mod ion;
mod lines;
mod llvm;
mod sink;
mod spirv;
mod v8;

pub use sink::{Collected, Detail, Error, Sink};

use std::io::BufRead;

const FAMILIES: [&[Format]; 8] = [
    bgv::FORMATS,
    llvm::FORMATS,
    spirv::FORMATS,
    firrtl::FORMATS,
    v8::FORMATS,
    ion::FORMATS,
    dot::FORMATS,
    graph_json::FORMATS,
];

/// Every format that irscope opens.
pub fn formats() -> impl Iterator<Item = &'static Format> {
    FAMILIES.into_iter().flatten()
}

/// Reads a file, whatever its format.
pub fn read(mut input: impl std::io::Read + std::io::Seek, _name: &str, sink: &mut dyn Sink) -> Result<(), Error> {
    use std::io::Read;
    let mut bytes = Vec::new();
    input.read_to_end(&mut bytes)?;
    if bytes.starts_with(&[0x1f, 0x8b]) {
        let packed = std::mem::take(&mut bytes);
        flate2::read::MultiGzDecoder::new(&packed[..]).read_to_end(&mut bytes)?;
    }
    let head = &bytes[..bytes.len().min(1 << 20)];
    let found = formats().filter_map(|format| Some(((format.recognise)(head)?, format))).min_by_key(|found| found.0);
    let (_, format) = found.ok_or_else(|| Error::Invalid("unknown format".into()))?;
    sink.file(_name, format.name);
    (format.read)(&mut std::io::BufReader::with_capacity(1 << 18, &bytes[..]), sink)
}

/// A format that irscope opens.
pub struct Format {
    /// The name in the report.
    pub name: &'static str,
    /// The name for people.
    pub title: &'static str,
    /// Text reaches the reader as UTF-8 without a byte-order mark.
    pub is_text: bool,
    /// Where in the head of a file the first sure sign of this format stands. The earliest sign wins.
    pub recognise: fn(head: &[u8]) -> Option<usize>,
    pub read: fn(input: &mut dyn BufRead, sink: &mut dyn Sink) -> Result<(), Error>,
}
