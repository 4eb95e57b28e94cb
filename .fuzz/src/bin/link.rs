//! Opens the input as a link, and as a link's payload, sealed so that the checksum holds.

#![no_main]

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use irscope_link::{self as link, Opened};

/// A link whose data is one stored block of DEFLATE.
fn seal(version: u8, payload: &[u8]) -> Option<String> {
    let length = u16::try_from(payload.len()).ok()?;
    let data = URL_SAFE_NO_PAD.encode([&[1][..], &length.to_le_bytes(), &(!length).to_le_bytes(), payload].concat());
    Some(format!("ir{version}.{}.{data}{:08x}", data.len(), crc32fast::hash(data.as_bytes())))
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    for text in str::from_utf8(bytes).map(str::to_owned).into_iter().chain(seal(1, bytes)).chain(seal(2, bytes)) {
        link::is_link(&text);
        if let Ok(Opened::Evidence(evidence)) = link::open(&text) {
            irscope_fuzz::exercise((*evidence).into());
        }
    }
});
