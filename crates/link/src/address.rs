//! The addresses in a link: that of the page, and that of a hosted dump.

use std::net::{Ipv4Addr, Ipv6Addr};

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

use crate::error::Error;

pub const URL: &str = "url=";
pub const VIEW: &str = "&view=";
const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.');

/// The base, up to where the fragment begins.
pub fn start(base: &str) -> String {
    [base.trim().split('#').next().unwrap_or_default(), "#"].concat()
}

pub fn hosted(base: &str, url: &str, view: &str) -> String {
    format!("{}{URL}{}{VIEW}{view}", start(base), utf8_percent_encode(url.trim(), ESCAPED))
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

/// Why no link can point to a dump here, if none can.
pub fn check_hosted(url: &str) -> Result<(), Error> {
    is_web(url.trim()).then_some(()).ok_or(Error::Hosted)
}

/// Why no link can start with this, if none can.
pub fn check_base(base: &str) -> Result<(), Error> {
    let base = base.trim();
    let is_file = after("file://", base).is_some_and(|path| !path.is_empty());
    let is_one_word = !base.contains(|letter: char| letter.is_whitespace() || "<>\"".contains(letter));
    ((is_web(base) || is_file) && is_one_word).then_some(()).ok_or(Error::Base)
}
