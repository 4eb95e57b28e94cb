//! SPIR-V: binaries, assembly text, and logs of `spirv-opt --print-all`.
//!
//! A binary is first disassembled, so that all three are read by the same code.

mod binary;
mod function;
mod identity;
mod listing;
mod log;
mod module;
mod number;
mod opcode;
mod spelling;
mod syntax;

use super::Format;
use super::lines::find_line;

pub const FORMATS: &[Format] = &[
    Format { name: "spirv", title: "SPIR-V binary", is_text: false, recognise: binary::recognise, read: binary::read },
    Format { name: "spirv", title: "SPIR-V text and spirv-opt logs", is_text: true, recognise, read: log::read },
];

fn recognise(head: &[u8]) -> Option<usize> {
    find_line(head, |line| {
        let mut words = syntax::Tokens::new(line);
        let is_name = |word: &str| word.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
        match words.next() {
            Some("OpCapability") => words.next().is_some_and(is_name) && words.next().is_none(),
            Some(result) => result.starts_with('%') && words.take(2).eq(["=", "OpFunction"]),
            None => line == "; SPIR-V" || log::Banner::parse(line).is_some(),
        }
    })
}
