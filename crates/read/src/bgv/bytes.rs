//! Big-endian numbers and strings from a stream, with the offset for messages.

use std::io::BufRead;

use crate::Error;

/// The error is boxed so that the result of reading a number fits in registers.
pub type Result<T> = std::result::Result<T, Box<Error>>;

pub struct Bytes<'a> {
    input: &'a mut dyn BufRead,
    buffer: Vec<u8>,
    next: usize,
    /// How many bytes came before `buffer`.
    passed: u64,
}

impl<'a> Bytes<'a> {
    pub fn new(input: &'a mut dyn BufRead) -> Self {
        Bytes { input, buffer: Vec::new(), next: 0, passed: 0 }
    }

    pub fn offset(&self) -> u64 {
        self.passed + self.next as u64
    }

    #[cold]
    pub fn invalid(&self, cause: std::fmt::Arguments) -> Box<Error> {
        Box::new(Error::Invalid(format!("{cause}, at byte {}", self.offset())))
    }

    pub fn at_end(&mut self) -> Result<bool> {
        Ok(self.next == self.buffer.len() && !self.refill()?)
    }

    #[inline(always)]
    pub fn array<const N: usize>(&mut self) -> Result<[u8; N]> {
        Ok(self.take(N)?.try_into().expect("took as many"))
    }

    #[inline(always)]
    pub fn byte(&mut self) -> Result<u8> {
        Ok(self.array::<1>()?[0])
    }

    #[inline(always)]
    pub fn short(&mut self) -> Result<u16> {
        self.array().map(u16::from_be_bytes)
    }

    #[inline(always)]
    pub fn int(&mut self) -> Result<i32> {
        self.array().map(i32::from_be_bytes)
    }

    /// The length of a list, of which -1 stands for null.
    pub fn count(&mut self) -> Result<usize> {
        match self.int()? {
            count @ -1.. => Ok(count.max(0) as usize),
            count => Err(self.invalid(format_args!("a list has the length {count}"))),
        }
    }

    /// Bytes that follow their length.
    pub fn counted(&mut self) -> Result<&[u8]> {
        let length = self.count()?;
        self.take(length)
    }

    pub fn string(&mut self) -> Result<String> {
        let bytes = self.counted()?;
        Ok(str::from_utf8(bytes).map_or_else(|_| String::from_utf8_lossy(bytes).into_owned(), str::to_owned))
    }

    #[inline(always)]
    fn take(&mut self, length: usize) -> Result<&[u8]> {
        if self.buffer.len() - self.next < length {
            self.demand(length)?;
        }
        let start = self.next;
        self.next += length;
        Ok(&self.buffer[start..start + length])
    }

    #[cold]
    fn demand(&mut self, length: usize) -> Result<()> {
        while self.buffer.len() - self.next < length {
            if !self.refill()? {
                self.next = self.buffer.len();
                return Err(self.invalid(format_args!("the dump is cut short")));
            }
        }
        Ok(())
    }

    fn refill(&mut self) -> Result<bool> {
        self.passed += self.next as u64;
        self.buffer.drain(..std::mem::take(&mut self.next));
        let fresh = self.input.fill_buf().map_err(Error::Io)?;
        let length = fresh.len();
        self.buffer.extend_from_slice(fresh);
        self.input.consume(length);
        Ok(length > 0)
    }
}
