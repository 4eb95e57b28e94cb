//! Undoes gzip and zstd.

use std::io::{self, BufRead, BufReader, Cursor, ErrorKind, Read};

use flate2::bufread::MultiGzDecoder;
use ruzstd::decoding::errors::{FrameDecoderError, ReadFrameHeaderError};
use ruzstd::decoding::{BlockDecodingStrategy, FrameDecoder};

use super::meter::{self, Meter};

/// How many times a file may have been compressed.
const MOST_LAYERS: usize = 3;
/// Large enough that a read from a file, which is slow in a browser, is rare.
pub const READ_AHEAD: usize = 1 << 16;

pub struct Unpacked<'a> {
    pub bytes: Box<dyn Read + 'a>,
    /// Whether the bytes are a zip archive.
    pub is_zip: bool,
    pub was_packed: bool,
}

pub fn unpack<'a>(mut input: Box<dyn Read + 'a>, meter: &Meter) -> io::Result<Unpacked<'a>> {
    for layers in 0..=MOST_LAYERS {
        let mut magic = Vec::new();
        input.by_ref().take(4).read_to_end(&mut magic)?;
        let bytes = Cursor::new(magic.clone()).chain(input);
        input = match magic[..] {
            [0x1f, 0x8b, ..] => {
                meter.decoded(MultiGzDecoder::new(BufReader::with_capacity(READ_AHEAD, bytes)), meter::GZIP)
            }
            [0x28, 0xb5, 0x2f, 0xfd] | [0x50..=0x5f, 0x2a, 0x4d, 0x18] => {
                let source = BufReader::with_capacity(READ_AHEAD, Box::new(bytes) as Box<dyn Read>);
                meter.decoded(Zstd { source, frame: FrameDecoder::new(), fault: None }, meter::ZSTD)
            }
            _ => {
                let is_zip = matches!(magic[..], [b'P', b'K', 3, 4] | [b'P', b'K', 5, 6]);
                return Ok(Unpacked { bytes: Box::new(bytes), is_zip, was_packed: layers > 0 });
            }
        };
    }
    Err(io::Error::other(format!("the file was compressed more than {MOST_LAYERS} times over, which is the limit")))
}

/// Reads any number of frames, and all whole blocks of one that is cut short.
struct Zstd<'a> {
    source: BufReader<Box<dyn Read + 'a>>,
    frame: FrameDecoder,
    /// What to report once the bytes before it have been read.
    fault: Option<io::Error>,
}

impl Read for Zstd<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while self.frame.can_collect() == 0 {
            if let Some(fault) = self.fault.take() {
                return Err(fault);
            }
            if !self.frame.is_finished() {
                self.decode_block();
            } else if !self.next_frame()? {
                return Ok(0);
            }
        }
        self.frame.read(buffer)
    }
}

impl Zstd<'_> {
    fn decode_block(&mut self) {
        const ONE: BlockDecodingStrategy = BlockDecodingStrategy::UptoBlocks(1);
        if let Err(error) = self.frame.decode_blocks(&mut self.source, ONE) {
            self.fault = Some(Self::explain(error));
            // The decoder holds back a window of megabytes until the frame ends: give it an empty last block.
            let _ = self.frame.decode_blocks(&[1, 0, 0, 0, 0, 0, 0][..], ONE);
        }
    }

    fn next_frame(&mut self) -> io::Result<bool> {
        if self.frame.get_checksum_from_data().is_some_and(|sum| Some(sum) != self.frame.get_calculated_checksum()) {
            return Err(io::Error::other("wrong checksum"));
        }
        if self.source.fill_buf()?.is_empty() {
            return Ok(false);
        }
        match self.frame.reset(&mut self.source) {
            Ok(()) => {}
            Err(FrameDecoderError::ReadFrameHeaderError(ReadFrameHeaderError::SkipFrame { length, .. })) => {
                io::copy(&mut self.source.by_ref().take(length.into()), &mut io::sink())?;
            }
            Err(error) => return Err(Self::explain(error)),
        }
        Ok(true)
    }

    fn explain(error: FrameDecoderError) -> io::Error {
        let mut causes = std::iter::successors(Some(&error as &dyn std::error::Error), |cause| cause.source());
        match causes.find_map(|cause| cause.downcast_ref::<io::Error>()) {
            Some(cause) if cause.kind() == ErrorKind::UnexpectedEof => ErrorKind::UnexpectedEof.into(),
            _ => io::Error::other(error.to_string()),
        }
    }
}
