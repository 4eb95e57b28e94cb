//! Bytes as text for an address: `ir2.LENGTH.DATA` and a checksum.

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use flate2::{Compress, Compression, Decompress, FlushCompress, FlushDecompress, Status};

use crate::error::Error;

const MARK: &str = "ir";
const CHECKSUM_DIGITS: usize = 8;

/// Words that compilers print, and that links have. It is part of the format, so not one byte of it may change.
pub const DICTIONARY: &str = concat!(include_str!("dictionary.txt"), include_str!("dictionary-2.txt"));

/// Links are written in the last, and read in any.
#[derive(Clone, Copy, PartialEq)]
pub enum Version {
    One,
    Two,
}

impl Version {
    fn dictionary(self) -> &'static str {
        match self {
            Version::One => &DICTIONARY[..include_bytes!("dictionary.txt").len()],
            Version::Two => DICTIONARY,
        }
    }
}

/// The most that a link may hold once it is inflated.
pub const MOST_BYTES: usize = 4 << 20;

/// Seals the chunks, each with Huffman tables of its own. [`unseal`] gives them back joined.
pub fn seal(chunks: &[Vec<u8>]) -> String {
    let data = URL_SAFE_NO_PAD.encode(deflate(chunks));
    format!("{MARK}2.{}.{data}{}", data.len(), checksum(&data))
}

fn checksum(data: &str) -> String {
    format!("{:0CHECKSUM_DIGITS$x}", crc32fast::hash(data.as_bytes()))
}

fn deflate(chunks: &[Vec<u8>]) -> Vec<u8> {
    let mut deflater = Compress::new(Compression::best(), false);
    deflater.set_dictionary(DICTIONARY.as_bytes()).expect("nothing has been compressed yet");
    let mut out = Vec::with_capacity(chunks.iter().map(|chunk| 2 * chunk.len() + 64).sum());
    for (index, chunk) in chunks.iter().enumerate() {
        let flush = if index + 1 < chunks.len() { FlushCompress::Partial } else { FlushCompress::Finish };
        deflater.compress_vec(chunk, &mut out, flush).expect("the output has room for all of the input");
    }
    out
}

/// The digits at the start of `text`, and what follows their full stop.
fn field(text: &str) -> Option<(&str, &str)> {
    let (digits, rest) = text.split_at(text.bytes().take_while(u8::is_ascii_digit).count());
    Some((digits, if rest.is_empty() { rest } else { rest.strip_prefix('.')? }))
}

fn version(text: &str) -> Option<(&str, &str)> {
    field(text.strip_prefix(MARK)?).filter(|(version, _)| !version.is_empty())
}

fn is_data(byte: &u8) -> bool {
    byte.is_ascii_alphanumeric() || b"-_".contains(byte)
}

/// If text starts as an envelope of any version does, how many characters of data follow.
pub fn data_length(text: &str) -> Option<usize> {
    let (_, data) = field(version(text)?.1).filter(|(length, _)| !length.is_empty())?;
    Some(data.bytes().take_while(is_data).count())
}

/// Whether text is an envelope's version and no more.
pub fn is_stub(text: &str) -> bool {
    version(text).is_some_and(|(_, rest)| rest.is_empty())
}

/// Whatever follows the envelope, such as the rest of a sentence, is ignored.
pub fn unseal(text: &str) -> Result<(Version, Vec<u8>), Error> {
    let (version, rest) = match version(text) {
        Some(("1", rest)) => (Version::One, rest),
        Some(("2", rest)) => (Version::Two, rest),
        Some((later, _)) if !later.starts_with('0') => return Err(Error::Newer),
        None if MARK.starts_with(text) => return Err(Error::Cut),
        _ => return Err(Error::Damaged),
    };
    let (length, rest) = field(rest).ok_or(Error::Damaged)?;
    let whole = rest.bytes().take_while(is_data).count();
    let length: usize = length.parse().map_err(|_| if rest.is_empty() { Error::Cut } else { Error::Damaged })?;
    if whole < length.saturating_add(CHECKSUM_DIGITS) {
        return Err(if rest.len() < length.saturating_add(CHECKSUM_DIGITS) { Error::Cut } else { Error::Damaged });
    }
    let (data, rest) = rest.split_at(length);
    let is_intact = rest.starts_with(&checksum(data));
    let bytes = URL_SAFE_NO_PAD.decode(data).ok().filter(|_| is_intact).and_then(|bytes| inflate(&bytes, version));
    Ok((version, bytes.ok_or(Error::Damaged)?))
}

fn inflate(bytes: &[u8], version: Version) -> Option<Vec<u8>> {
    let mut inflater = Decompress::new(false);
    inflater.set_dictionary(version.dictionary().as_bytes()).ok()?;
    let mut out = vec![0; MOST_BYTES];
    let status = inflater.decompress(bytes, &mut out, FlushDecompress::Finish).ok()?;
    out.truncate(inflater.total_out() as usize);
    (status == Status::StreamEnd).then_some(out)
}
