//! Takes a file through its containers to the reader of its format.

use std::io::{self, BufReader, Read, Seek};

use encoding_rs_io::DecodeReaderBytesBuilder;
use zip::ZipArchive;

use super::archive::{self, Visit};
use super::budget::Budget;
use super::compression::{Unpacked, unpack};
use super::detect::detect;
use super::meter::Meter;
use super::stream::Stream;
use super::{Error, Sink, formats};

/// How deep zip archives may stand in each other.
const DEEPEST_ARCHIVE: u32 = 3;

pub trait Input: Read + Seek {}
impl<T: Read + Seek> Input for T {}

pub fn open(input: &mut dyn Input, name: &str, sink: &mut dyn Sink) -> Result<(), Error> {
    let meter = Meter::default();
    let sink = &mut Budget::new(sink, meter.clone());
    let mut opener = Opener { sink, meter, depth: 0, dumps: 0, first_failure: None };
    let result = opener.file(input, name);
    match (opener.meter.take_halt(), result) {
        (Some(halt), _) => Err(Error::Io(halt)),
        (None, Err(Error::Invalid(cause))) if opener.dumps == 0 => {
            let titles: Vec<&str> = formats().map(|format| format.title).collect();
            Err(Error::Invalid(format!("{cause}. irscope opens {}; also in gzip, zstd or zip", titles.join(", "))))
        }
        (None, result) => result,
    }
}

struct Opener<'a> {
    sink: &'a mut dyn Sink,
    meter: Meter,
    /// How many archives are open.
    depth: u32,
    /// How many files have been of a known format.
    dumps: usize,
    first_failure: Option<String>,
}

impl Opener<'_> {
    fn file(&mut self, input: &mut dyn Input, name: &str) -> Result<(), Error> {
        let can_seek = input.stream_position().is_ok_and(|position| position == 0);
        let mut file = self.meter.file(input);
        let content = unpack(Box::new(&mut file), &self.meter)?;
        if !(content.is_zip && !content.was_packed && can_seek) {
            return self.content(content, name);
        }
        drop(content);
        // In an archive that is cut short, the last directory may be that of a member.
        if let Some(zip) = ZipArchive::new(BufReader::new(&mut file)).ok().filter(|zip| zip.offset() == 0) {
            return self.archive(name, |meter, visit| archive::walk_directory(zip, meter, visit));
        }
        file.rewind()?;
        self.archive(name, |meter, visit| archive::walk_stream(&mut file, meter, visit))
    }

    fn content(&mut self, mut content: Unpacked, name: &str) -> Result<(), Error> {
        if content.is_zip {
            return self.archive(name, |meter, visit| archive::walk_stream(&mut content.bytes, meter, visit));
        }
        let mut text = DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(content.bytes);
        let mut stream = Stream::new(&mut text);
        let result = detect(&mut stream).and_then(|format| {
            self.dumps += 1;
            self.sink.file(name, format.name);
            (format.read)(&mut stream, self.sink)
        });
        match (stream.damage, result) {
            (None, result) | (_, result @ Err(Error::Stopped)) => result,
            (Some(damage), Err(Error::Invalid(cause))) => Err(Error::Invalid(format!("{damage}: {cause}"))),
            (Some(damage), _) => Err(Error::Invalid(damage)),
        }
    }

    fn archive(&mut self, name: &str, walk: impl FnOnce(&Meter, Visit) -> Result<(), Error>) -> Result<(), Error> {
        if self.depth == DEEPEST_ARCHIVE {
            return Err(Error::Invalid(format!(
                "zip archives nest more than {DEEPEST_ARCHIVE} deep, which is the limit"
            )));
        }
        self.depth += 1;
        let result = walk(&self.meter.clone(), &mut |path, bytes| self.member(name, path, bytes));
        self.depth -= 1;
        if result.is_ok() && self.dumps == 0 {
            let example = self.first_failure.take().map_or(String::new(), |failure| format!(" ({failure})"));
            return Err(Error::Invalid(format!("the zip archive holds no dump{example}")));
        }
        result
    }

    /// One member that cannot be read does not cost the others.
    fn member(&mut self, archive: &str, path: &str, bytes: io::Result<&mut dyn Read>) -> Result<(), Error> {
        let content = bytes.and_then(|bytes| unpack(Box::new(bytes), &self.meter));
        match content.map_err(Error::Io).and_then(|content| self.content(content, &format!("{archive}/{path}"))) {
            Err(error) if !matches!(error, Error::Stopped) && !self.meter.is_halted() => {
                let failure = format!("{path}: {error}");
                self.first_failure.get_or_insert_with(|| failure.clone());
                self.sink.warn(failure);
                Ok(())
            }
            result => result,
        }
    }
}
