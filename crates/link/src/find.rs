//! Finds a link in text, whatever mail, chat programs and Markdown have done to it.

use memchr::memmem;
use percent_encoding::percent_decode_str;

use crate::address::{URL, VIEW, is_web};
use crate::envelope;
use crate::error::Error;

/// How many times over a link may have been percent-encoded.
const LAYERS: usize = 3;

/// Shorter text without a `#`, such as `ir1.2.log`, is the name of a file.
const SHORTEST_BARE: usize = 40;

/// A mark that wrapping has split is looked for in so many bytes.
const HEAD_BYTES: usize = 512;

pub enum Fragment {
    Sealed(String),
    Hosted { url: String, view: Option<String> },
}

/// A quick test that nearly every dump fails.
pub fn may_hold_link(text: &str) -> bool {
    let has_mark = |text: &str| {
        let bytes = text.as_bytes();
        let is_mark = |start: usize| matches!(bytes[start + 2..], [b'0'..=b'9'] | [b'0'..=b'9', b'.' | b'%', ..]);
        memmem::find_iter(bytes, "ir").any(is_mark) || text.contains(URL) || text.contains("url%")
    };
    has_mark(text)
        || layers(&unwrap(&text.chars().take(HEAD_BYTES).collect::<String>())).any(|it| has_mark(&unwrap(&it)))
}

/// The first link in the text, whole or not.
pub fn fragment(text: &str) -> Result<Fragment, Error> {
    let text = text.replace("&amp;", "&").replace("&#38;", "&");
    let found = layers(&unwrap(&text)).find_map(|layer| from_mark_on(&unwrap(&layer)).map(str::to_owned));
    let fragment = found.ok_or(Error::NotALink)?;
    let plain = |text: &str| layers(text).last().map_or(String::new(), |text| unwrap(&text));
    let Some(rest) = fragment.strip_prefix(URL) else { return Ok(Fragment::Sealed(plain(&fragment))) };
    let address = bare_address(&text).filter(|_| !rest.contains(VIEW));
    let (url, view) = match rest.rsplit_once(VIEW) {
        Some((url, view)) => (url, Some(plain(view))),
        None => (address.as_deref().unwrap_or(rest), None),
    };
    let url = layers(url).find(|url| is_web(url)).ok_or(Error::Scheme)?;
    Ok(Fragment::Hosted { url, view })
}

/// The text from where a link's fragment starts.
fn from_mark_on(text: &str) -> Option<&str> {
    let is_start = |&start: &usize| {
        let (before, rest) = text.split_at(start);
        let is_fragment = before.is_empty() || before.ends_with('#');
        // A link that was cut before its data is one only where nothing follows.
        let is_stub = before.ends_with('#') && envelope::is_stub(rest);
        let has_data = envelope::data_length(rest).is_some_and(|count| before.ends_with('#') || count >= SHORTEST_BARE);
        is_fragment && rest.starts_with(URL) || is_stub || has_data
    };
    let start = text.match_indices(['i', 'u']).map(|(start, _)| start).find(is_start)?;
    Some(&text[start..])
}

/// Without a view after it, only the sentence around an address shows where it ends.
fn bare_address(text: &str) -> Option<String> {
    let mut lines = text.split_once(URL)?.1.lines().map(|line| line.trim_start_matches(['>', ' ']).trim_end());
    let is_rest = |line: &&str| !line.contains(' ') && line.trim_end_matches('.').contains(['%', '/', '.']);
    let joined: String = lines.next().into_iter().chain(lines.take_while(is_rest)).collect();
    let mut address = joined.split([' ', '\t', '>', '"', '`']).next()?;
    while address.ends_with(['.', ',', ';', ':', '!', '?', '\'']) || address.ends_with(')') && !address.contains('(') {
        address = &address[..address.len() - 1];
    }
    Some(unwrap(address))
}

/// The text, then the same with one more layer of percent-encoding undone each time.
fn layers(text: &str) -> impl Iterator<Item = String> + use<> {
    let decode = |text: &String| text.contains('%').then(|| percent_decode_str(text).decode_utf8_lossy().into_owned());
    std::iter::successors(Some(text.to_owned()), decode).take(LAYERS + 1)
}

/// Undoes wrapping, quoting and Markdown's escapes, with the invisible characters that let a long word break.
fn unwrap(text: &str) -> String {
    let is_added = |letter| matches!(letter, '>' | '\\' | '\u{ad}' | '\u{200b}' | '\u{feff}');
    text.replace(|letter: char| letter.is_whitespace() || is_added(letter), "")
}
