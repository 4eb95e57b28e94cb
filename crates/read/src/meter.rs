//! Counts bytes before and after decompression, to refuse a bomb and to say where damage is.

use std::cell::RefCell;
use std::io::{self, ErrorKind, Read, Seek, SeekFrom};
use std::rc::Rc;

/// Any file may unpack to this much.
const ALLOWANCE: u64 = 128 << 20;

/// A kind of compression, and the most by which a real dump shrinks under it.
#[derive(Clone, Copy)]
pub struct Method {
    name: &'static str,
    ratio: u64,
}

/// Deflate cannot pass 1,032, and comes near that only on one byte repeated.
pub const GZIP: Method = Method { name: "gzip", ratio: 800 };
pub const ZIP: Method = Method { name: "zip", ..GZIP };
/// Its window spans a whole module, which a pass log prints again and again.
pub const ZSTD: Method = Method { name: "zstd", ratio: 8000 };

/// The account of one file, shared by all its layers and members.
#[derive(Clone, Default)]
pub struct Meter(Rc<RefCell<Account>>);

#[derive(Default)]
struct Account {
    packed: u64,
    unpacked: u64,
    /// The fewest packed bytes that may give what has been unpacked.
    owed: f64,
    /// Why nothing more can be read. Decoders wrap and reword errors, so the cause is kept here.
    halt: Option<io::Error>,
}

impl Meter {
    /// Counts what is read from the file itself.
    pub fn file<R>(&self, input: R) -> File<R> {
        File { input, meter: self.clone() }
    }

    /// Counts what a decoder gives. If the data is cut short or damaged, the error is [`ErrorKind::InvalidData`].
    pub fn decoded<'a>(&self, decoder: impl Read + 'a, method: Method) -> Box<dyn Read + 'a> {
        Box::new(Decoded { decoder: Box::new(decoder), method, meter: self.clone(), given: 0 })
    }

    /// How much has been read so far, unpacked.
    pub fn bytes(&self) -> u64 {
        let account = self.0.borrow();
        account.packed.max(account.unpacked)
    }

    pub fn is_halted(&self) -> bool {
        self.0.borrow().halt.is_some()
    }

    /// The file's own error, or its refusal as a bomb.
    pub fn take_halt(&self) -> Option<io::Error> {
        self.0.borrow_mut().halt.take()
    }

    /// Keeps the first cause, and returns an error with its words.
    fn halt(&self, cause: io::Error) -> io::Error {
        io::Error::other(self.0.borrow_mut().halt.get_or_insert(cause).to_string())
    }
}

pub struct File<R> {
    input: R,
    meter: Meter,
}

impl<R: Read> Read for File<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        loop {
            match self.input.read(buffer) {
                Ok(length) => {
                    self.meter.0.borrow_mut().packed += length as u64;
                    return Ok(length);
                }
                Err(error) if error.kind() == ErrorKind::Interrupted => {}
                Err(error) => return Err(self.meter.halt(error)),
            }
        }
    }
}

impl<R: Seek> Seek for File<R> {
    fn seek(&mut self, position: SeekFrom) -> io::Result<u64> {
        self.input.seek(position)
    }
}

struct Decoded<'a> {
    decoder: Box<dyn Read + 'a>,
    method: Method,
    meter: Meter,
    given: u64,
}

impl Read for Decoded<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.decoder.read(buffer).map_err(|error| self.explain(error))?;
        self.given += length as u64;
        let Method { name, ratio } = self.method;
        let mut account = self.meter.0.borrow_mut();
        account.unpacked += length as u64;
        account.owed += length as f64 / ratio as f64;
        if account.unpacked > ALLOWANCE && account.owed > account.packed as f64 {
            drop(account);
            return Err(self.meter.halt(io::Error::other(format!(
                "the {name} data unpacks to over {ratio} times the file's size, which is the limit; \
                 if you trust it, unpack it first"
            ))));
        }
        Ok(length)
    }
}

impl Decoded<'_> {
    fn explain(&self, error: io::Error) -> io::Error {
        if self.meter.is_halted() {
            return self.meter.halt(error);
        }
        if error.get_ref().is_some_and(|cause| cause.is::<Damage>()) {
            return error;
        }
        let state =
            if error.kind() == ErrorKind::UnexpectedEof { "cut short".into() } else { format!("damaged ({error})") };
        let message = format!("the {} data is {state} after {} unpacked bytes", self.method.name, self.given);
        io::Error::new(ErrorKind::InvalidData, Damage(message))
    }
}

/// An error that an outer layer has already explained.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
struct Damage(String);
