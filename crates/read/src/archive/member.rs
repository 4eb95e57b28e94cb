//! What the members of all archives have in common.

use std::io::{self, ErrorKind, Read};

use crate::Error;

/// Takes a member's path and its bytes, or why it has none.
pub type Visit<'a> = &'a mut dyn FnMut(&str, io::Result<&mut dyn Read>) -> Result<(), Error>;

pub const SYMBOLIC_LINK: &str = "this is a symbolic link, which is not followed in an archive";

/// So many bytes of an input. It fails if there are fewer.
pub struct Exactly<R>(io::Take<R>);

impl<R: Read> Exactly<R> {
    pub fn new(input: R, length: u64) -> Self {
        Exactly(input.take(length))
    }
}

impl<R: Read> Read for Exactly<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        match self.0.read(buffer)? {
            0 if self.0.limit() > 0 && !buffer.is_empty() => Err(ErrorKind::UnexpectedEof.into()),
            length => Ok(length),
        }
    }
}

pub fn drain(mut input: impl Read) -> io::Result<()> {
    io::copy(&mut input, &mut io::sink()).map(drop)
}

/// Says where in an archive an error came.
pub fn locate(archive: &str, last_path: &str, error: &io::Error) -> Error {
    let place = if last_path.is_empty() { "at its start".to_owned() } else { format!("in or after \"{last_path}\"") };
    Error::Invalid(match error.kind() {
        _ if crate::meter::is_explained(error) => format!("the {archive} archive ends {place}: {error}"),
        ErrorKind::UnexpectedEof => format!("the {archive} archive is cut short {place}"),
        _ => format!("the {archive} archive is damaged {place} ({error})"),
    })
}
