//! What the decoders ask of their input.

use std::io::{self, BufRead};

use crate::meter::explained;

/// How much of its output a decoder may be asked to keep at hand.
pub const LARGEST_WINDOW: u32 = 128 << 20;

pub fn window_too_large(window: &str) -> io::Error {
    explained(&format!("the {window} passes {} MiB, which is the limit; unpack the file first", LARGEST_WINDOW >> 20))
}

/// Passes over the zeros that fill a file up to a whole block, and says whether anything follows.
pub fn skip_padding(input: &mut dyn BufRead) -> io::Result<bool> {
    loop {
        let buffer = input.fill_buf()?;
        let (length, zeros) = (buffer.len(), buffer.iter().take_while(|&&byte| byte == 0).count());
        input.consume(zeros);
        if length == 0 || zeros < length {
            return Ok(length > 0);
        }
    }
}
