//! The addresses in a link: that of the page, and that of a hosted dump.

use std::net::{Ipv4Addr, Ipv6Addr};

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

pub const URL: &str = "url=";
pub const VIEW: &str = "&view=";
const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.');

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

/// What follows the scheme, if the address has this one.
fn after<'a>(scheme: &str, address: &'a str) -> Option<&'a str> {
    address.split_at_checked(scheme.len()).filter(|(start, _)| start.eq_ignore_ascii_case(scheme)).map(|(_, rest)| rest)
}

/// Whether this is an http or https address with a host.
pub fn is_web(address: &str) -> bool {
    let rest = after("http://", address).or_else(|| after("https://", address));
    let has_host = |rest: &str| {
        let authority = rest.split(['/', '?', '#']).next().unwrap_or_default();
        authority.starts_with(|first: char| first.is_alphanumeric() || first == '[') && !authority.contains(' ')
    };
    rest.is_some_and(has_host) && !address.contains(char::is_control)
}

/// Whether a link that starts with this can be clicked.
pub fn is_base(base: &str) -> bool {
    let base = base.trim();
    let is_file = after("file://", base).is_some_and(|path| !path.is_empty());
    (is_web(base) || is_file) && !base.contains(|letter: char| letter.is_whitespace() || "<>\"".contains(letter))
}
