//! Walks through the members of a tar archive.

use std::cell::Cell;
use std::io::{self, BufReader, ErrorKind, Read};

use tar::{Archive, Entry, EntryType};

use super::member::{SYMBOLIC_LINK, Visit, drain, locate};
use crate::Error;
use crate::compression::{READ_AHEAD, skip_padding};
use crate::meter::{self, Meter, explained};

/// The library holds a member's long name and attributes in memory, whatever their size.
const MOST_HEADER_BYTES: u64 = 1 << 20;

/// Visits the members of one archive, or of several that were joined with `cat`.
pub fn walk(input: &mut dyn Read, meter: &Meter, visit: Visit) -> Result<(), Error> {
    let mut input = BufReader::with_capacity(READ_AHEAD, input);
    let mut path = String::new();
    let mut walk_all = || {
        loop {
            walk_one(&mut input, &mut path, meter, visit)?;
            // Reading to the very end also checks the compression's checksum.
            if !skip_padding(&mut input)? {
                return Ok(());
            }
        }
    };
    walk_all().map_err(|error| match error {
        Error::Io(error) => locate("tar", &path, &error),
        other => other,
    })
}

fn walk_one(input: &mut dyn Read, path: &mut String, meter: &Meter, visit: Visit) -> Result<(), Error> {
    let header_room = Cell::new(Some(MOST_HEADER_BYTES));
    let mut archive = Archive::new(Guarded { input, header_room: &header_room });
    for entry in archive.entries()? {
        let mut entry = entry?;
        header_room.set(None);
        let name = String::from_utf8_lossy(&entry.path_bytes()).into_owned();
        name.trim_start_matches("./").clone_into(path);
        member(&mut entry, path, meter, visit)?;
        header_room.set(Some(MOST_HEADER_BYTES));
    }
    Ok(())
}

fn member(entry: &mut Entry<Guarded>, path: &str, meter: &Meter, visit: Visit) -> Result<(), Error> {
    const VOLUME_LABEL: u8 = b'V';
    const DIRECTORY_LISTING: u8 = b'D';
    let mut refuse = |cause: &str| visit(path, Err(io::Error::other(cause)));
    match entry.header().entry_type() {
        EntryType::Regular | EntryType::Continuous => visit(path, Ok(&mut meter.decoded(&mut *entry, meter::TAR)))?,
        // A hard link is a second name for an earlier member.
        EntryType::Directory | EntryType::XGlobalHeader | EntryType::Link => {}
        kind if matches!(kind.as_byte(), VOLUME_LABEL | DIRECTORY_LISTING) => {}
        EntryType::Symlink => refuse(SYMBOLIC_LINK)?,
        // Its holes may be of any size, so it is not even drained.
        EntryType::GNUSparse => return refuse("this is a sparse file; unpack the archive first"),
        _ => refuse("this is not a regular file")?,
    }
    Ok(drain(entry)?)
}

/// Bounds what is read between members, and fails at the input's end, since a whole archive marks its own.
struct Guarded<'a> {
    input: &'a mut dyn Read,
    /// `None` within a member.
    header_room: &'a Cell<Option<u64>>,
}

impl Read for Guarded<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.input.read(buffer)?;
        if length == 0 && !buffer.is_empty() {
            return Err(ErrorKind::UnexpectedEof.into());
        }
        if let Some(room) = self.header_room.get() {
            let too_long = || explained("a member's name and attributes pass 1 MiB, which is the limit");
            self.header_room.set(Some(room.checked_sub(length as u64).ok_or_else(too_long)?));
        }
        Ok(length)
    }
}
