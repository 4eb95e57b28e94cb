//! The lines with which build tools report their progress.

use super::pattern::{after, after_any, word};

/// Of Ninja and CMake, and of Jenkins.
const BRACKETED: &[&str] = &["[^0/0] ", "[^0%] ", "[Pipeline] "];
/// Of GitHub and Azure, and of Docker.
const HASHED: &[&str] = &["##[~]", "#0 DONE ", "#0 ...$", "#0 CACHED$", "#0 [", "#0 sha256:"];
/// What follows the name of `make` or `ninja`. A block of LLVM IR may have such a name too.
const MAKE: &[&str] = &["[0]: ", ": ~ ", ": ~: ", ": *** ", ": '", ": `", ": ["];
/// Of Cargo, CMake, Ninja, and quiet makefiles.
const CAPITALISED: &[&str] = &[
    "Compiling ~ v0.0",
    "Checking ~ v0.0",
    "Fresh ~ v0.0",
    "Dirty ~ v0.0",
    "Documenting ~ v0.0",
    "Downloading ~ v0.0",
    "Downloaded ~ v0.0",
    "Installing ~ v0.0",
    "Adding ~ v0.0",
    "Updating ~ v0.0",
    "Finished `",
    "Finished ~ [",
    "Running `",
    "Running ~ (",
    "Running unittests ",
    "Building [=",
    "Building [>",
    "Building [^] 0/0",
    "Blocking waiting for ",
    "Updating ~ index",
    "Updating git ",
    "Downloading crates ",
    "Downloaded 0 crate",
    "Locking 0 package",
    "Scanning dependencies of ",
    "Consolidate compiler generated ",
    "FAILED: ",
    "CC  ^~$",
    "CXX  ^~$",
    "CCLD  ^~$",
    "LD  ^~$",
    "AR  ^~$",
    "GEN  ^~$",
];
/// The commands that `make` echoes, without a path, a target or a version.
const COMMANDS: &[&str] = &["cc", "c++", "gcc", "g++", "clang", "clang++", "rustc", "opt", "llc", "ld", "rm", "mkdir"];
const LOG_LEVELS: &[&str] = &["[info]", "[warn]", "[error]", "[success]", "[debug]"];

pub fn is_progress(line: &[u8]) -> bool {
    let text = after("^", line).unwrap_or(line);
    match text.first() {
        Some(b'[') => after_any(BRACKETED, text).is_some(),
        Some(b'#') => after_any(HASHED, text).is_some(),
        Some(b'A'..=b'Z') => after_any(CAPITALISED, text).is_some(),
        Some(b'a'..=b'z' | b'/') => is_make_or_command(line),
        _ => false,
    }
}

/// Whether a line is sbt's own, in a log in which the dump's lines have no such tag.
pub fn is_logged(line: &[u8]) -> bool {
    after_any(LOG_LEVELS, line).is_some()
}

fn is_make_or_command(line: &[u8]) -> bool {
    let (program, rest) = line.split_at(word(line).len());
    if program.ends_with(b"make") || program == b"ninja" {
        return after_any(MAKE, rest).is_some();
    }
    let is_command = |part: &[u8]| COMMANDS.iter().any(|command| command.as_bytes() == part);
    matches!(rest, [b' ', b'-', option, ..] | [b' ', b' ', b'-', option, ..] if option.is_ascii_alphabetic())
        && program.split(|byte| matches!(byte, b'/' | b'-')).any(is_command)
}
