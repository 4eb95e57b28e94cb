//! Opens a file. Its content picks the reader, so each reader has a corpus of its own.

#![no_main]

use std::io::Cursor;

use irscope::dump::Dump;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let mut dump = Dump::default();
    if dump.read(Cursor::new(bytes), "dump").is_ok() {
        irscope_fuzz::exercise(&dump);
    }
});
