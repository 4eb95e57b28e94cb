//! Walks through the members of a zip archive.

use std::io::{self, BufRead, BufReader, Read, Seek};

use bzip2::bufread::BzDecoder;
use flate2::CrcReader;
use flate2::bufread::DeflateDecoder;
use zip::{CompressionMethod, ZipArchive};

use super::member::{Exactly, SYMBOLIC_LINK, Visit, drain, locate};
use crate::Error;
use crate::compression::{READ_AHEAD, XzDecoder, ZstdDecoder, zip_lzma_decoder};
use crate::meter::{self, Meter, explained};

const MEMBER_MAGIC: [u8; 4] = *b"PK\x03\x04";
const DESCRIPTOR_MAGIC: [u8; 4] = *b"PK\x07\x08";
const WRONG_CHECKSUM: &str = "the zip data has a wrong checksum";

/// The methods that are read, by their numbers in the format.
const STORED: u16 = 0;
const DEFLATE: u16 = 8;
const BZIP2: u16 = 12;
const LZMA: u16 = 14;
const ZSTD: u16 = 93;
const XZ: u16 = 95;

/// How a member is packed.
struct Packing {
    method: u16,
    is_encrypted: bool,
    unpacked_size: u64,
    checksum: u32,
}

impl Packing {
    fn decoder<'a>(&self, input: impl BufRead + 'a, meter: &Meter) -> io::Result<Box<dyn Read + 'a>> {
        Ok(match self.method {
            _ if self.is_encrypted => return Err(io::Error::other("this is encrypted; unpack the archive first")),
            STORED => meter.decoded(input, meter::STORED_ZIP),
            DEFLATE => meter.decoded(DeflateDecoder::new(input), meter::ZIP),
            BZIP2 => meter.decoded(BzDecoder::new(input), meter::BZIP2),
            LZMA => meter.decoded(zip_lzma_decoder(input, self.unpacked_size)?, meter::LZMA),
            ZSTD => meter.decoded(ZstdDecoder::new(input), meter::ZSTD),
            XZ => meter.decoded(XzDecoder::new(input), meter::XZ),
            other => {
                return Err(io::Error::other(format!("this is packed by method {other}; unpack the archive first")));
            }
        })
    }

    /// Whether the decoder stops just at the end of the data, so that its size need not be known.
    fn marks_its_end(&self) -> bool {
        !self.is_encrypted && matches!(self.method, DEFLATE | BZIP2 | XZ)
    }

    /// Visits a member whose packed bytes are all of `input`.
    fn visit(&self, path: &str, input: impl Read, meter: &Meter, visit: Visit) -> Result<(), Error> {
        match self.decoder(BufReader::new(input), meter) {
            Ok(decoder) => {
                let checked = Checked { bytes: CrcReader::new(decoder), checksum: self.checksum };
                visit(path, Ok(&mut meter.decoded(checked, meter::STORED_ZIP)))
            }
            Err(error) => visit(path, Err(error)),
        }
    }
}

/// Fails at its end if the checksum is wrong.
struct Checked<R> {
    bytes: CrcReader<R>,
    checksum: u32,
}

impl<R: Read> Read for Checked<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        match self.bytes.read(buffer)? {
            0 if self.bytes.crc().sum() != self.checksum => Err(explained(WRONG_CHECKSUM)),
            length => Ok(length),
        }
    }
}

/// Visits the members that the archive's directory lists.
pub fn walk_directory(mut archive: ZipArchive<impl Read + Seek>, meter: &Meter, visit: Visit) -> Result<(), Error> {
    if archive.has_overlapping_files().unwrap_or(false) {
        return Err(Error::Invalid("members of the zip archive share their bytes, as only those of a bomb do".into()));
    }
    for index in 0..archive.len() {
        let path = archive.name_for_index(index).and_then(Result::ok).unwrap_or_default().into_owned();
        match archive.by_index_raw(index) {
            Ok(member) if member.is_symlink() => visit(&path, Err(io::Error::other(SYMBOLIC_LINK)))?,
            Ok(member) => {
                let packing = Packing {
                    method: method_number(member.compression()),
                    is_encrypted: member.encrypted(),
                    unpacked_size: member.size(),
                    checksum: member.crc32(),
                };
                packing.visit(&path, member, meter, visit)?;
            }
            Err(error) => visit(&path, Err(io::Error::other(error)))?,
        }
    }
    Ok(())
}

#[expect(deprecated, reason = "the library's names for methods depend on its features")]
fn method_number(method: CompressionMethod) -> u16 {
    method.to_u16()
}

/// Visits members from front to back, where the directory at the end is cut off or cannot be sought.
///
/// The `zip` crate cannot do so for members whose size follows their data, as most programs write them.
pub fn walk_stream(input: &mut dyn Read, meter: &Meter, visit: Visit) -> Result<(), Error> {
    let mut input = BufReader::with_capacity(READ_AHEAD, input);
    let mut path = String::new();
    let mut walk = || {
        while let Some(header) = LocalHeader::read(&mut input, &mut path)? {
            member(&header, &path, &mut input, meter, visit)?;
        }
        Ok(())
    };
    walk().map_err(|error| match error {
        Error::Io(error) => locate("zip", &path, &error),
        other => other,
    })
}

struct LocalHeader {
    packing: Packing,
    packed_size: Option<u32>,
    /// The checksum and the sizes come after the data.
    has_descriptor: bool,
}

impl LocalHeader {
    /// `None` at the directory.
    fn read(input: &mut dyn BufRead, path: &mut String) -> io::Result<Option<LocalHeader>> {
        const MOST_DESCRIPTOR_WORDS: usize = 5;
        const ENCRYPTED: u32 = 1;
        const HAS_DESCRIPTOR: u32 = 8;
        const IN_ZIP64_FIELD: u32 = u32::MAX;
        // The rest of a descriptor may come first.
        let mut words = 0;
        loop {
            match take(input)? {
                MEMBER_MAGIC => break,
                [b'P', b'K', 1, 2] | [b'P', b'K', 5, 6] => return Ok(None),
                _ if words < MOST_DESCRIPTOR_WORDS => words += 1,
                _ => return Err(io::Error::other("no member follows")),
            }
        }
        let fields: [u8; 26] = take(input)?;
        let field = |at: usize, size: usize| fields[at..at + size].iter().rfold(0, |n, &byte| n << 8 | u32::from(byte));
        let (flags, method, checksum) = (field(2, 2), field(4, 2) as u16, field(10, 4));
        let (packed_size, unpacked_size) = (field(14, 4), field(18, 4).into());
        let (name_length, extra_length) = (field(22, 2) as usize, field(24, 2) as usize);
        let mut name = vec![0; name_length + extra_length];
        input.read_exact(&mut name)?;
        *path = String::from_utf8_lossy(&name[..name_length]).into_owned();
        let has_descriptor = flags & HAS_DESCRIPTOR != 0;
        let is_empty_folder = path.ends_with('/') && method == STORED;
        let is_sized = packed_size != IN_ZIP64_FIELD && (packed_size > 0 || !has_descriptor || is_empty_folder);
        let packing = Packing { method, is_encrypted: flags & ENCRYPTED != 0, unpacked_size, checksum };
        Ok(Some(LocalHeader { packing, packed_size: is_sized.then_some(packed_size), has_descriptor }))
    }
}

fn member(header: &LocalHeader, path: &str, input: &mut dyn BufRead, meter: &Meter, visit: Visit) -> Result<(), Error> {
    let packing = &header.packing;
    let decoder = match header.packed_size {
        Some(size) if !header.has_descriptor => {
            let mut packed = Exactly::new(input, size.into());
            packing.visit(path, &mut packed, meter, visit)?;
            return Ok(drain(packed)?);
        }
        Some(size) => packing.decoder(BufReader::new(Exactly::new(&mut *input, size.into())), meter),
        None if packing.marks_its_end() => packing.decoder(&mut *input, meter),
        None => Err(io::ErrorKind::Unsupported.into()),
    };
    let mut bytes = CrcReader::new(decoder.map_err(|_| {
        Error::Invalid(format!(
            "\"{path}\" is packed in a way that needs the whole zip archive as a file of its own; unpack it first"
        ))
    })?);
    visit(path, Ok(&mut bytes))?;
    drain(&mut bytes)?;
    let found = bytes.crc().sum();
    drop(bytes);
    let mut checksum = packing.checksum;
    if header.has_descriptor {
        let word = take(input)?;
        checksum = u32::from_le_bytes(if word == DESCRIPTOR_MAGIC { take(input)? } else { word });
    }
    if found == checksum { Ok(()) } else { visit(path, Err(io::Error::other(WRONG_CHECKSUM))) }
}

fn take<const N: usize>(input: &mut dyn BufRead) -> io::Result<[u8; N]> {
    let mut bytes = [0; N];
    input.read_exact(&mut bytes).map(|()| bytes)
}
