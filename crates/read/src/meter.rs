//! Counts bytes before and after decompression, to refuse a bomb and to say where damage is.

use std::cell::RefCell;
use std::io::{self, ErrorKind, Read, Seek, SeekFrom};
use std::rc::Rc;

/// Any file may unpack to this much.
const ALLOWANCE: u64 = 128 << 20;

/// A way to pack data.
#[derive(Clone, Copy)]
pub struct Method {
    name: &'static str,
    /// The most by which a real dump shrinks under it, if it compresses.
    ratio: Option<u64>,
}

/// Deflate cannot pass 1,032, and comes near that only on one byte repeated.
pub const GZIP: Method = Method { name: "gzip", ratio: Some(800) };
pub const ZIP: Method = Method { name: "zip", ..GZIP };
/// Its window spans a whole module, which a pass log prints again and again.
pub const ZSTD: Method = Method { name: "zstd", ratio: Some(8000) };
/// LZMA cannot pass about 7,000.
pub const XZ: Method = Method { name: "xz", ratio: Some(5000) };
pub const LZMA: Method = Method { name: "LZMA", ..XZ };
/// It finds repeats only within 900 kB, but shrinks one byte repeated by millions.
pub const BZIP2: Method = Method { name: "bzip2", ratio: Some(2000) };
pub const STORED_ZIP: Method = Method { name: "zip", ratio: None };
pub const TAR: Method = Method { name: "tar", ratio: None };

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

    /// Counts what a decoder gives. If the data is cut short or damaged, the error is [`ErrorKind::InvalidData`], and
    /// every later read repeats it.
    pub fn decoded<'a>(&self, decoder: impl Read + 'a, method: Method) -> Box<dyn Read + 'a> {
        Box::new(Decoded { decoder: Box::new(decoder), method, meter: self.clone(), given: 0, fault: None })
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

    fn check(&self) -> io::Result<()> {
        self.0.borrow().halt.as_ref().map_or(Ok(()), |halt| Err(io::Error::other(halt.to_string())))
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
        self.meter.check()?;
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
    fault: Option<String>,
}

impl Read for Decoded<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.meter.check()?;
        if let Some(fault) = &self.fault {
            return Err(explained(fault));
        }
        if buffer.is_empty() {
            return Ok(0);
        }
        let length = self.decoder.read(buffer).map_err(|error| self.explain(error))?;
        self.given += length as u64;
        let Method { name, ratio: Some(ratio) } = self.method else { return Ok(length) };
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
    fn explain(&mut self, error: io::Error) -> io::Error {
        if self.meter.is_halted() {
            return self.meter.halt(error);
        }
        let describe =
            |state: &str| format!("the {} data is {state} after {} unpacked bytes", self.method.name, self.given);
        let fault = match error.kind() {
            _ if is_explained(&error) => error.to_string(),
            ErrorKind::UnexpectedEof => describe("cut short"),
            _ => describe(&format!("damaged ({error})")),
        };
        explained(self.fault.insert(fault))
    }
}

#[derive(Debug, thiserror::Error)]
#[error("{0}")]
struct Explained(String);

/// An error in the data, whose words no layer above will change.
pub fn explained(message: &str) -> io::Error {
    io::Error::new(ErrorKind::InvalidData, Explained(message.to_owned()))
}

pub fn is_explained(error: &io::Error) -> bool {
    error.get_ref().is_some_and(|cause| cause.is::<Explained>())
}
