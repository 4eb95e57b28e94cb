//! Undoes zstd.

use std::io::{self, BufRead, ErrorKind, Read};

use ruzstd::decoding::errors::{FrameDecoderError, ReadFrameHeaderError};
use ruzstd::decoding::{BlockDecodingStrategy, FrameDecoder};

use super::input::{LARGEST_WINDOW, skip_padding, window_too_large};
use crate::meter::{explained, is_explained};

/// Reads any number of frames, and all whole blocks of one that is cut short.
pub struct ZstdDecoder<R> {
    source: R,
    frame: FrameDecoder,
    /// What to report once the bytes before it have been read.
    fault: Option<io::Error>,
}

impl<R: BufRead> Read for ZstdDecoder<R> {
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

impl<R: BufRead> ZstdDecoder<R> {
    pub fn new(source: R) -> Self {
        let mut frame = FrameDecoder::new();
        frame.set_max_window_size(LARGEST_WINDOW.into());
        ZstdDecoder { source, frame, fault: None }
    }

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
        if !skip_padding(&mut self.source)? {
            return Ok(false);
        }
        match self.frame.reset(&mut self.source) {
            Ok(()) => {}
            Err(FrameDecoderError::ReadFrameHeaderError(ReadFrameHeaderError::SkipFrame { length, .. })) => {
                io::copy(&mut self.source.by_ref().take(length.into()), &mut io::sink())?;
            }
            Err(FrameDecoderError::WindowSizeTooBig { .. }) => return Err(window_too_large("zstd window")),
            Err(error) => return Err(Self::explain(error)),
        }
        Ok(true)
    }

    fn explain(error: FrameDecoderError) -> io::Error {
        let mut causes = std::iter::successors(Some(&error as &dyn std::error::Error), |cause| cause.source());
        match causes.find_map(|cause| cause.downcast_ref::<io::Error>()) {
            Some(cause) if cause.kind() == ErrorKind::UnexpectedEof => ErrorKind::UnexpectedEof.into(),
            Some(cause) if is_explained(cause) => explained(&cause.to_string()),
            _ => io::Error::other(error.to_string()),
        }
    }
}
