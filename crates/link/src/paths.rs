//! Finds the directory names in text.

use irscope_analysis::words::{SEPARATORS, file_name};

/// Stands where directories were.
pub const GAP: &str = "…/";

/// `text` without the directories of the `known` files, or of any word that looks like a path.
pub fn without_directories(text: &str, known: &[String]) -> String {
    let shorten = |text: String, path: &String| text.replace(path, &[GAP, file_name(path)].concat());
    let text = known.iter().fold(text.to_owned(), shorten);
    let ends_word = |letter: char| letter.is_whitespace() || "\"'`()[]{}<>,;=|".contains(letter);
    let mut out = String::with_capacity(text.len());
    for word in text.split_inclusive(ends_word) {
        // As in `sieve@/home/ann/loops.rb:2`.
        let owner = word.find(['@', '/', '\\']).filter(|&first| word[first..].starts_with('@'));
        let (owner, word) = word.split_at(owner.map_or(0, |last| last + 1));
        out.push_str(owner);
        match word.rfind(SEPARATORS).filter(|&last| is_path(&word[..=last], &word[last + 1..])) {
            Some(last) => out.extend([GAP, &word[last + 1..]]),
            None => out.push_str(word),
        }
    }
    out
}

/// A path has a root or ends in an extension, unlike `a/b`, `java/lang/String`, `//` and the escape in `%d\0A.x`.
fn is_path(directories: &str, name: &str) -> bool {
    let bytes = directories.as_bytes();
    let has_root = matches!(bytes, [b'/' | b'~', ..] | [_, b':', b'/' | b'\\', ..]) || directories.contains(":/");
    let extension = name.split_once('.').map(|(_, rest)| rest).filter(|rest| rest.starts_with(char::is_alphabetic));
    let is_escape = directories.ends_with('\\') && name.starts_with(|letter: char| letter.is_ascii_digit());
    directories.contains(char::is_alphanumeric) && (has_root || extension.is_some() && !is_escape)
}
