//! The lines with which build tools report their progress.

use super::pattern::{after_any, run, word};

/// Of Ninja and CMake, and of Jenkins.
const BRACKETED: &[&str] = &["[^0/0] ", "[^0%] ", "[Pipeline] "];
/// Of GitHub and Azure, and of Docker.
const HASHED: &[&str] = &["##[~]", "#0 DONE ", "#0 ...$", "#0 CACHED$", "#0 [", "#0 sha256:"];
/// What follows the name of `make` or `ninja`. A block of LLVM IR may have such a name too.
const MAKE: &[&str] = &["[0]: ", ": ~ ", ": ~: ", ": *** ", ": '", ": `", ": ["];
/// The commands that `make` echoes, without a path, a target or a version.
const COMMANDS: &[&str] = &["cc", "c++", "gcc", "g++", "clang", "clang++", "rustc", "opt", "llc", "ld", "rm", "mkdir"];
const LOG_LEVELS: &[&str] = &["[info]", "[warn]", "[error]", "[success]", "[debug]"];

pub fn is_progress(line: &[u8]) -> bool {
    let text = &line[run(line, |byte| byte == b' ')..];
    match text.first() {
        Some(b'[') => after_any(BRACKETED, text).is_some(),
        Some(b'#') => after_any(HASHED, text).is_some(),
        Some(b'A'..=b'Z') => {
            let (verb, rest) = text.split_at(word(text).len());
            after_any(sequels(verb), rest).is_some()
        }
        Some(b'a'..=b'z' | b'/') => is_make_or_command(line),
        _ => false,
    }
}

/// Whether a line is sbt's own, in a log in which the dump's lines have no such tag.
pub fn is_logged(line: &[u8]) -> bool {
    after_any(LOG_LEVELS, line).is_some()
}

/// What follows a verb in the lines of Cargo, CMake, Ninja and quiet makefiles.
fn sequels(verb: &[u8]) -> &'static [&'static str] {
    const CRATE: &str = " ~ v0.0";
    match verb {
        b"Compiling" | b"Checking" | b"Fresh" | b"Dirty" | b"Documenting" | b"Installing" | b"Adding" => &[CRATE],
        b"Downloading" | b"Downloaded" => &[CRATE, " crates ", " 0 crate"],
        b"Updating" => &[CRATE, " ~ index", " git "],
        b"Finished" => &[" `", " ~ ["],
        b"Running" => &[" `", " ~ (", " unittests "],
        b"Building" => &[" [=", " [>", " [^] 0/0"],
        b"Blocking" => &[" waiting for "],
        b"Locking" => &[" 0 package"],
        b"Scanning" => &[" dependencies of "],
        b"Consolidate" => &[" compiler generated "],
        b"FAILED" => &[": "],
        b"CC" | b"CXX" | b"CCLD" | b"LD" | b"AR" | b"GEN" => &["  ^~$"],
        _ => &[],
    }
}

/// Whether a line that starts with this word and a colon may be a build tool's.
pub fn signs_its_lines(word: &[u8]) -> bool {
    word.ends_with(b"make") || word == b"ninja" || word == b"FAILED"
}

fn is_make_or_command(line: &[u8]) -> bool {
    let (program, rest) = line.split_at(word(line).len());
    if signs_its_lines(program) {
        return after_any(MAKE, rest).is_some();
    }
    let is_command = |part: &[u8]| COMMANDS.iter().any(|command| command.as_bytes() == part);
    matches!(rest, [b' ', b'-', option, ..] | [b' ', b' ', b'-', option, ..] if option.is_ascii_alphabetic())
        && program.split(|byte| matches!(byte, b'/' | b'-')).any(is_command)
}
