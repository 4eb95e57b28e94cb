//! Walks through the members of a zip archive.

use std::io::{self, BufRead, BufReader, ErrorKind, Read, Seek};

use flate2::CrcReader;
use flate2::bufread::DeflateDecoder;
use zip::ZipArchive;

use super::Error;
use super::compression::READ_AHEAD;
use super::meter::{self, Meter};

/// Takes a member's path and its bytes, or why it has none.
pub type Visit<'a> = &'a mut dyn FnMut(&str, io::Result<&mut dyn Read>) -> Result<(), Error>;

const MEMBER_MAGIC: [u8; 4] = *b"PK\x03\x04";
const DESCRIPTOR_MAGIC: [u8; 4] = *b"PK\x07\x08";
const STORED: u32 = 0;
const DEFLATED: u32 = 8;

/// Folders, and the files that a desktop leaves in them.
fn is_clutter(path: &str) -> bool {
    let name = path.rsplit(['/', '\\']).next().unwrap_or(path);
    path.split(['/', '\\']).any(|folder| matches!(folder, "__MACOSX" | ".git"))
        || name.starts_with("._")
        || matches!(name, "" | ".DS_Store" | "Thumbs.db" | "desktop.ini")
}

/// Visits the members that the archive's directory lists.
pub fn walk_directory(mut archive: ZipArchive<impl Read + Seek>, meter: &Meter, visit: Visit) -> Result<(), Error> {
    if archive.has_overlapping_files().unwrap_or(false) {
        return Err(Error::Invalid("members of the zip archive share their bytes, as only those of a bomb do".into()));
    }
    for index in 0..archive.len() {
        let path = archive.name_for_index(index).and_then(Result::ok).unwrap_or_default().into_owned();
        if !is_clutter(&path) {
            match archive.by_index(index) {
                Ok(member) => visit(&path, Ok(&mut meter.decoded(member, meter::ZIP)))?,
                Err(error) => visit(&path, Err(io::Error::other(error)))?,
            }
        }
    }
    Ok(())
}

/// Visits members from front to back, where the directory at the end is cut off or cannot be sought.
///
/// The `zip` crate cannot do so for members whose size follows their data, as most programs write them.
pub fn walk_stream(input: &mut dyn Read, meter: &Meter, visit: Visit) -> Result<(), Error> {
    let mut input = BufReader::with_capacity(READ_AHEAD, input);
    let mut path = String::new();
    let mut walk = || {
        while let Some(header) = Header::read(&mut input, &mut path)? {
            member(&header, &path, &mut input, meter, visit)?;
        }
        Ok(())
    };
    walk().map_err(|error| match error {
        Error::Io(error) if error.kind() == ErrorKind::UnexpectedEof => {
            Error::Invalid(format!("the zip archive is cut short in or after \"{path}\""))
        }
        other => other,
    })
}

struct Header {
    method: u32,
    checksum: u32,
    size: u32,
    is_encrypted: bool,
    /// The checksum and size come after the data.
    has_descriptor: bool,
}

impl Header {
    /// `None` at the directory.
    fn read(input: &mut dyn BufRead, path: &mut String) -> io::Result<Option<Header>> {
        // The rest of a descriptor, of at most 20 bytes, may come first.
        let mut words = 0;
        loop {
            match take(input)? {
                MEMBER_MAGIC => break,
                [b'P', b'K', 1, 2] | [b'P', b'K', 5, 6] => return Ok(None),
                _ if words < 5 => words += 1,
                _ => return Err(io::Error::other(format!("the zip archive is damaged after \"{path}\""))),
            }
        }
        let fields: [u8; 26] = take(input)?;
        let field = |at: usize, size: usize| fields[at..at + size].iter().rfold(0, |n, &byte| n << 8 | u32::from(byte));
        let mut name = vec![0; (field(22, 2) + field(24, 2)) as usize];
        input.read_exact(&mut name)?;
        *path = String::from_utf8_lossy(&name[..field(22, 2) as usize]).into_owned();
        let (is_encrypted, has_descriptor) = (field(2, 2) & 1 != 0, field(2, 2) & 8 != 0);
        Ok(Some(Header {
            method: field(4, 2),
            checksum: field(10, 4),
            size: field(14, 4),
            is_encrypted,
            has_descriptor,
        }))
    }
}

fn member(header: &Header, path: &str, input: &mut dyn BufRead, meter: &Meter, visit: Visit) -> Result<(), Error> {
    let is_sized = header.size != u32::MAX && (header.size > 0 || !header.has_descriptor || is_clutter(path));
    let mut bytes = CrcReader::new(match header.method {
        DEFLATED if !header.is_encrypted => meter.decoded(DeflateDecoder::new(&mut *input), meter::ZIP),
        STORED if !header.is_encrypted && is_sized => meter.decoded(Stored(input.take(header.size.into())), meter::ZIP),
        _ => {
            return Err(Error::Invalid(format!(
                "\"{path}\" is packed in a way that needs the whole zip archive as a file of its own; unpack it first"
            )));
        }
    });
    if !is_clutter(path) {
        visit(path, Ok(&mut bytes))?;
    }
    io::copy(&mut bytes, &mut io::sink())?;
    let found = bytes.crc().sum();
    drop(bytes);
    let mut checksum = header.checksum;
    if header.has_descriptor {
        let word = take(input)?;
        checksum = u32::from_le_bytes(if word == DESCRIPTOR_MAGIC { take(input)? } else { word });
    }
    if found == checksum { Ok(()) } else { visit(path, Err(io::Error::other("the zip data has a wrong checksum"))) }
}

fn take<const N: usize>(input: &mut dyn BufRead) -> io::Result<[u8; N]> {
    let mut bytes = [0; N];
    input.read_exact(&mut bytes).map(|()| bytes)
}

/// A member that is not compressed, and fails if it is cut short.
struct Stored<R>(io::Take<R>);

impl<R: Read> Read for Stored<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        match self.0.read(buffer)? {
            0 if self.0.limit() > 0 && !buffer.is_empty() => Err(ErrorKind::UnexpectedEof.into()),
            length => Ok(length),
        }
    }
}
