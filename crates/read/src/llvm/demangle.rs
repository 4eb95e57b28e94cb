//! Readable names for C++ and Rust symbols.

use std::fmt::{self, Write};

use cpp_demangle::DemangleOptions;
use foldhash::HashMap;

/// Longer symbols stay mangled: the demanglers recurse on their input.
const LONGEST_SYMBOL: usize = 1024;
const LONGEST_MICROSOFT_SYMBOL: usize = 400;
const LARGEST_EXPANSION: usize = 50_000;
/// Back references can make a title exponentially longer than its symbol.
const LONGEST_TITLE: usize = 4096;
const MOST_CACHED: usize = 1 << 14;

pub fn demangle(symbol: &str) -> Option<String> {
    demangle_with(symbol, &DemangleOptions::new().no_return_type())
}

fn demangle_with(symbol: &str, options: &DemangleOptions) -> Option<String> {
    // A leading byte 1 tells the back end to add no prefix.
    let symbol = symbol.trim_start_matches('\u{1}');
    if symbol.len() > LONGEST_SYMBOL || !is_mangled(symbol) {
        return None;
    }
    if symbol.starts_with('?') {
        let symbol = Some(symbol).filter(|symbol| is_tame(symbol))?;
        return msvc_demangler::demangle(symbol, msvc_demangler::DemangleFlags::NAME_ONLY).ok();
    }
    let mut title = Bounded(String::new());
    // Rust's older scheme is a subset of the Itanium one, told apart by its hash.
    match rustc_demangle::try_demangle(symbol) {
        Ok(name) if symbol.starts_with("_R") || symbol.contains("17h") => write!(title, "{name:#}").ok()?,
        _ => cpp_demangle::Symbol::new(symbol).ok()?.structured_demangle(&mut title, options).ok()?,
    }
    Some(title.0)
}

/// Whether a Microsoft symbol is safe for its demangler, which bounds neither its depth nor what it copies.
///
/// Any digit may be a back reference, so a run of them may repeat all that came before it once for each.
fn is_tame(symbol: &str) -> bool {
    let runs = symbol.split(|letter: char| !letter.is_ascii_digit());
    symbol.len() <= LONGEST_MICROSOFT_SYMBOL
        && runs.fold(symbol.len(), |size, run| size.saturating_mul(run.len() + 1)) <= LARGEST_EXPANSION
}

fn is_mangled(symbol: &str) -> bool {
    matches!(symbol.as_bytes(), [b'_', b'Z' | b'R', ..] | [b'?', ..] | [1, ..])
}

struct Bounded(String);

impl Write for Bounded {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.0.push_str(text);
        if self.0.len() > LONGEST_TITLE { Err(fmt::Error) } else { Ok(()) }
    }
}

/// Remembers the short names of callees, since a log calls the same functions in every phase.
#[derive(Default)]
pub struct Titles(HashMap<String, Option<String>>);

impl Titles {
    pub fn get(&mut self, symbol: &str) -> Option<&str> {
        if !is_mangled(symbol) {
            return None;
        }
        if !self.0.contains_key(symbol) {
            if self.0.len() == MOST_CACHED {
                self.0.clear();
            }
            self.0
                .insert(symbol.to_owned(), demangle_with(symbol, &DemangleOptions::new().no_return_type().no_params()));
        }
        self.0.get(symbol)?.as_deref()
    }
}
