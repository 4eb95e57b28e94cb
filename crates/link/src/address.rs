//! The text around a link's data: its base, and what mail and chat programs do to it.

use std::net::{Ipv4Addr, Ipv6Addr};

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};

use super::{Error, LONGEST, envelope};

const URL: &str = "url=";
const VIEW: &str = "&view=";
const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.');

/// How many times over a link may have been percent-encoded.
const LAYERS: usize = 3;

/// Shorter text without a `#`, such as `ir1.2.log`, is the name of a file.
const SHORTEST_BARE: usize = 40;

pub enum Fragment {
    Sealed(String),
    Hosted { url: String, view: Option<String> },
}

/// The base, up to where the fragment begins.
pub fn start(base: &str) -> String {
    [base.trim().split('#').next().unwrap_or_default(), "#"].concat()
}

pub fn hosted(base: &str, url: &str, view: Option<&str>) -> String {
    let view = view.map_or(String::new(), |view| [VIEW, view].concat());
    format!("{}{URL}{}{view}", start(base), utf8_percent_encode(url.trim(), ESCAPED))
}

pub fn is_local(base: &str) -> bool {
    let base = base.trim().to_ascii_lowercase();
    let rest = base.split_once("://").map_or(&*base, |(_, rest)| rest);
    let host = rest.split(['/', '?', '#']).next().and_then(|authority| authority.rsplit('@').next());
    let host = host.unwrap_or_default();
    if let Some((address, _)) = host.strip_prefix('[').and_then(|host| host.split_once(']')) {
        return address.parse().is_ok_and(|ip: Ipv6Addr| ip.to_canonical().is_loopback() || ip.is_unspecified());
    }
    let name = host.split(':').next().unwrap_or_default().trim_end_matches('.');
    base.starts_with("file:")
        || name.rsplit('.').next() == Some("localhost")
        || name.parse().is_ok_and(|ip: Ipv4Addr| ip.is_loopback() || ip.is_unspecified())
}

/// Whether text is meant as a link, whole or not. A dump that merely mentions one is not.
pub fn is_link(text: &str) -> bool {
    text.len() <= 10 * LONGEST
        && split(text).is_some_and(|(before, fragment)| {
            let is_markdown = before.starts_with('[') && before.contains("](");
            let address = before.trim_start_matches(['<', '(', '"', '\'', '`']);
            let is_address = ["http:", "https:", "file:"].iter().any(|scheme| starts_with(address, scheme));
            let is_bare = before.is_empty() && (fragment.len() >= SHORTEST_BARE || fragment.starts_with(URL));
            is_markdown || is_address || is_bare || text.split_whitespace().next().is_some_and(has_fragment)
        })
}

fn has_fragment(word: &str) -> bool {
    split(word).is_some_and(|(before, _)| before.ends_with('#'))
}

pub fn parse(text: &str) -> Result<Fragment, Error> {
    let (_, fragment) = split(text).ok_or(Error::NotALink)?;
    let plain = |text: &str| layers(text).last().map_or(String::new(), |text| unwrap(&text));
    let Some(rest) = fragment.strip_prefix(URL) else { return Ok(Fragment::Sealed(plain(&fragment))) };
    let (url, view) = rest.rsplit_once(VIEW).map_or((rest, None), |(url, view)| (url, Some(plain(view))));
    let is_web = |url: &String| starts_with(url, "http://") || starts_with(url, "https://");
    let url = layers(url).find(is_web).filter(|url| !url.contains(char::is_control)).ok_or(Error::Scheme)?;
    Ok(Fragment::Hosted { url, view })
}

/// What stands before a link's fragment, and the text from there on.
fn split(text: &str) -> Option<(String, String)> {
    layers(&unwrap(text)).find_map(|text| {
        let mut text = unwrap(&text);
        let mut starts = [0].into_iter().chain(text.match_indices('#').map(|(place, _)| place + 1));
        let start = starts.find(|&start| text[start..].starts_with(URL) || envelope::begins(&text[start..]))?;
        let fragment = text.split_off(start);
        Some((text, fragment))
    })
}

/// The text, then the same with one more layer of percent-encoding undone each time.
fn layers(text: &str) -> impl Iterator<Item = String> {
    let decode = |text: &String| text.contains('%').then(|| percent_decode_str(text).decode_utf8_lossy().into_owned());
    std::iter::successors(Some(text.to_owned()), decode).take(LAYERS + 1)
}

/// Undoes wrapping and quoting, with the invisible characters that let a long word break.
fn unwrap(text: &str) -> String {
    text.replace(
        |letter: char| letter.is_whitespace() || matches!(letter, '>' | '\u{ad}' | '\u{200b}' | '\u{feff}'),
        "",
    )
}

fn starts_with(text: &str, prefix: &str) -> bool {
    text.get(..prefix.len()).is_some_and(|start| start.eq_ignore_ascii_case(prefix))
}
