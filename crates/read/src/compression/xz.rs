//! Undoes xz, and the bare LZMA of zip archives.

use std::io::{self, BufRead, ErrorKind, Read};

use lzma_rust2::{Action, LzmaReader, Status, XzStream};

use super::input::{LARGEST_WINDOW, window_too_large};

/// Room for the decoder's own tables, beside the dictionary.
const TABLES_KIB: u32 = 1024;

/// Reads one stream. Unlike the library's reader, it gives all that comes before a cut.
pub struct XzDecoder<R> {
    source: R,
    stream: XzStream,
    has_ended: bool,
}

impl<R> XzDecoder<R> {
    pub fn new(source: R) -> Self {
        let stream = XzStream::new_mem_limit(false, LARGEST_WINDOW / 1024 + TABLES_KIB);
        XzDecoder { source, stream, has_ended: false }
    }

    pub fn into_inner(self) -> R {
        self.source
    }
}

impl<R: BufRead> Read for XzDecoder<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while !self.has_ended {
            let step = self.stream.process(self.source.fill_buf()?, buffer, Action::Run).map_err(|error| {
                if error.kind() == ErrorKind::OutOfMemory { window_too_large("xz dictionary") } else { error }
            })?;
            self.source.consume(step.bytes_consumed);
            self.has_ended = step.status == Status::StreamEnd;
            if step.bytes_produced > 0 {
                return Ok(step.bytes_produced);
            }
            if step.bytes_consumed == 0 && !self.has_ended {
                return Err(ErrorKind::UnexpectedEof.into());
            }
        }
        Ok(0)
    }
}

/// Reads a zip member of method 14, which unpacks to `length` bytes.
pub fn zip_lzma_decoder(mut source: impl Read, length: u64) -> io::Result<impl Read> {
    let mut header = [0; 9];
    source.read_exact(&mut header)?;
    // A version and the length of the rest come first.
    let [_, _, _, _, properties, dictionary @ ..] = header;
    match u32::from_le_bytes(dictionary) {
        size @ ..=LARGEST_WINDOW => LzmaReader::new_with_props(source, length, properties, size, None),
        _ => Err(window_too_large("LZMA dictionary")),
    }
}
