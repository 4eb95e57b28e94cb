//! Walks through the members of zip and tar archives.

mod member;
mod tar;
mod zip;

use std::io::Read;

pub use member::Visit;
pub use zip::walk_directory;

use crate::Error;
use crate::meter::Meter;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Archive {
    Zip,
    Tar,
}

impl Archive {
    /// The kind of archive that starts with `head`.
    pub fn of(head: &[u8]) -> Option<Archive> {
        const TAR_MAGIC_AT: usize = 257;
        match (head, head.get(TAR_MAGIC_AT..)) {
            ([b'P', b'K', 3, 4, ..] | [b'P', b'K', 5, 6, ..], _) => Some(Archive::Zip),
            (_, Some(magic)) if magic.starts_with(b"ustar\0") || magic.starts_with(b"ustar  \0") => Some(Archive::Tar),
            _ => None,
        }
    }

    /// Visits the members from front to back.
    pub fn walk(self, input: &mut dyn Read, meter: &Meter, visit: Visit) -> Result<(), Error> {
        match self {
            Archive::Zip => zip::walk_stream(input, meter, visit),
            Archive::Tar => tar::walk(input, meter, visit),
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Archive::Zip => "zip",
            Archive::Tar => "tar",
        }
    }
}
