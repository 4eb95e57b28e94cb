//! What CI services, build tools and mail programs put before each line.

use super::pattern::{after, after_any, is_line_end, run};

/// A kind of prefix, as a function that gives what follows it.
type Kind = fn(&[u8]) -> Option<&[u8]>;

const KINDS: [Kind; 7] = [time, tag, docker_step, msbuild_project, quote, service, job_and_step];

const MOST_STACKED: u8 = 8;
const LONGEST_TAG: usize = 100;
const LONGEST_JOB_AND_STEP: usize = 300;

/// How many prefixes of each kind stand before a line.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Prefixes([u8; KINDS.len()]);

impl Prefixes {
    /// All that `line` seems to start with.
    pub fn of(mut line: &[u8]) -> Self {
        let mut left = Prefixes([MOST_STACKED; KINDS.len()]);
        while let Some(rest) = left.take_one(line) {
            line = rest;
        }
        Prefixes(left.0.map(|left| MOST_STACKED - left))
    }

    /// What follows the first prefix of `line`, if that is one of these. It is then used up.
    pub fn take_one<'a>(&mut self, line: &'a [u8]) -> Option<&'a [u8]> {
        KINDS.iter().zip(&mut self.0).filter(|(_, count)| **count > 0).find_map(|(kind, count)| {
            let rest = kind(line)?;
            *count -= 1;
            Some(rest)
        })
    }

    pub fn strip(mut self, mut line: &[u8]) -> &[u8] {
        while let Some(rest) = self.take_one(line) {
            line = rest;
        }
        line
    }

    pub fn is_empty(self) -> bool {
        self == Prefixes::default()
    }

    pub fn union(self, other: Self) -> Self {
        Prefixes(std::array::from_fn(|kind| self.0[kind].max(other.0[kind])))
    }

    pub fn intersection(self, other: Self) -> Self {
        Prefixes(std::array::from_fn(|kind| self.0[kind].min(other.0[kind])))
    }
}

/// Whether a prefix says that its line goes on from the one before, as GitLab's may.
pub fn continues_line(prefix: &[u8]) -> bool {
    prefix.ends_with(b"+")
}

/// Steps over the space that ends a prefix. An empty line has often lost it.
fn gap(text: &[u8]) -> Option<&[u8]> {
    text.strip_prefix(b" ").or(is_line_end(text).then_some(text))
}

fn time(line: &[u8]) -> Option<&[u8]> {
    let rest = match line {
        [b'0'..=b'9', b'0'..=b'9', b'0'..=b'9', b'0'..=b'9', b'-' | b'/', ..] => {
            after_any(&["0-0-0T0:0:0", "0-0-0 0:0:0", "0/0/0 0:0:0"], line)?
        }
        [_, b':', ..] | [_, _, b':', ..] => after("0:0:0", line)?,
        [b'A'..=b'Z', _, _, b' ' | b',', ..] => after_any(&["~ ^0 0:0:0", "~, 0 ~ 0 0:0:0"], line)?,
        _ => return None,
    };
    let rest = after_any(&[".0", ",0", ""], rest)?;
    let rest = gap(after_any(&["Z", "+0:0", "-0:0", "+0", "-0", " GMT", " UTC", ""], rest)?)?;
    // GitLab adds the number of the stream, and whether it is standard output or error.
    Some(match rest {
        [b'0'..=b'9', low, b'O' | b'E', rest @ ..] if low.is_ascii_hexdigit() => after("+", rest).or(gap(rest))?,
        _ => rest,
    })
}

/// sbt's `[info]`, Jenkins's time in brackets, and the like.
fn tag(line: &[u8]) -> Option<&[u8]> {
    let inside = line.strip_prefix(b"[")?;
    let length = run(&inside[..inside.len().min(LONGEST_TAG)], |byte| !b"[]{=\"%\n".contains(&byte));
    let is_list = inside[..length].windows(2).any(|pair| pair == b", ");
    gap(after("]", &inside[length..]).filter(|_| length > 0 && !is_list)?)
}

fn docker_step(line: &[u8]) -> Option<&[u8]> {
    gap(after("0 0.0", line.strip_prefix(b"#")?)?)
}

fn msbuild_project(line: &[u8]) -> Option<&[u8]> {
    after_any(&[">", ":0>"], after("^0", line)?)
}

fn quote(line: &[u8]) -> Option<&[u8]> {
    let rest = line.strip_prefix(b">")?;
    gap(rest).or(rest.starts_with(b">").then_some(rest))
}

/// Docker Compose's `builder-1  | `.
fn service(line: &[u8]) -> Option<&[u8]> {
    gap(after("~ ^|", line)?)
}

/// The two columns that `gh run view --log` puts before the time.
fn job_and_step(line: &[u8]) -> Option<&[u8]> {
    let mut ends = memchr::memchr2_iter(b'\t', b'\n', &line[..line.len().min(LONGEST_JOB_AND_STEP)]);
    let mut column_end = || ends.next().filter(|&at| line[at] == b'\t');
    let rest = &line[column_end().and_then(|_| column_end())? + 1..];
    time(rest).map(|_| rest)
}
