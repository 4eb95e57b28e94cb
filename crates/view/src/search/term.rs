//! One term of a query, and how it is spelt.

use std::cmp::Ordering::{self, Equal, Greater, Less};

use irscope_analysis::structure::Change;
use regex::Regex;

const OPERATORS: [(&str, &[Ordering]); 5] =
    [(">=", &[Greater, Equal]), ("<=", &[Less, Equal]), (">", &[Greater]), ("<", &[Less]), ("=", &[Equal])];

/// Whether `text` has `part` in it, whatever the case of its ASCII letters.
pub fn contains(text: &str, part: &str) -> bool {
    part.is_empty() || text.as_bytes().windows(part.len()).any(|window| window.eq_ignore_ascii_case(part.as_bytes()))
}

/// A term that finds exactly this value, however it is spelt.
pub fn exactly(key: &str, value: &str) -> String {
    format!("{key}:={}", serde_json::Value::from(value))
}

/// Each term of a query, as it was typed.
pub fn terms(mut text: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let start = Some(text.trim_start()).filter(|start| !start.is_empty())?;
        text = start;
        Term::take(&mut text);
        Some(&start[..start.len() - text.len()])
    })
}

/// What a term asks of a node.
pub enum Test {
    /// That its id, class, value, name or line holds the text, or that its id or value is that number.
    Any(Value),
    /// The key is in lower case.
    Field(String, Value),
    /// That its line matches.
    Pattern(Result<Regex, regex::Error>),
    Change(Change),
}

pub struct Term {
    pub is_negated: bool,
    pub test: Test,
}

/// What a field is compared with.
pub struct Value {
    pub text: String,
    pub number: Option<f64>,
    /// The orders of the field to this value that count as a hit. Empty if the term has no operator.
    accepted: &'static [Ordering],
}

impl Term {
    /// Reads the term at the start of `text`, and leaves the rest there.
    pub fn take(text: &mut &str) -> Self {
        let is_negated =
            text.strip_prefix('-').is_some_and(|rest| rest.starts_with(|it: char| it.is_alphabetic() || it == '/'));
        *text = &text[usize::from(is_negated)..];
        let is_quoted = text.starts_with('"');
        let test = match take_pattern(text) {
            Some(pattern) => Test::Pattern(Regex::new(pattern)),
            None => match take_key(text) {
                Some(key) => Test::Field(key.to_lowercase(), Value::take_compared(text)),
                None => match Value::take(text) {
                    value if value.text == "new" && !is_quoted => Test::Change(Change::Added),
                    value if value.text == "changed" && !is_quoted => Test::Change(Change::Changed),
                    value => Test::Any(value),
                },
            },
        };
        Term { is_negated, test }
    }
}

/// A pattern ends at a slash that ends a word.
fn take_pattern<'a>(text: &mut &'a str) -> Option<&'a str> {
    let body = text.strip_prefix('/')?;
    let ends_word =
        |&at: &usize| body[at + 1..].chars().next().is_none_or(char::is_whitespace) && !body[..at].ends_with('\\');
    let end = body.match_indices('/').map(|(at, _)| at).find(ends_word).filter(|&end| end > 0)?;
    *text = &body[end + 1..];
    Some(&body[..end])
}

/// The `class` of `class:Add`, but not the `std` of `std::sort`.
fn take_key<'a>(text: &mut &'a str) -> Option<&'a str> {
    let (key, rest) = text.split_once(':')?;
    let is_key = !key.is_empty() && key.chars().all(|it| it.is_alphanumeric() || it == '_') && !rest.starts_with(':');
    is_key.then(|| *text = rest).map(|()| key)
}

impl Value {
    fn take_compared(text: &mut &str) -> Self {
        let Some((operator, accepted)) = OPERATORS.into_iter().find(|(operator, _)| text.starts_with(operator)) else {
            return Self::take(text);
        };
        *text = text[operator.len()..].trim_start();
        Value { accepted, ..Self::take(text) }
    }

    fn take(text: &mut &str) -> Self {
        let mut quoted = serde_json::Deserializer::from_str(text).into_iter::<String>();
        let (value, end) = match text.starts_with('"').then(|| quoted.next()) {
            Some(Some(Ok(value))) => (value, quoted.byte_offset()),
            _ => {
                let end = text.find(char::is_whitespace).unwrap_or(text.len());
                (text[..end].trim_start_matches('"').to_owned(), end)
            }
        };
        *text = &text[end..];
        Value { number: value.parse().ok(), text: value, accepted: &[] }
    }

    pub fn fits_number(&self, number: f64) -> bool {
        let order = self.number.and_then(|wanted| number.partial_cmp(&wanted));
        order.is_some_and(|order| if self.accepted.is_empty() { order.is_eq() } else { self.accepted.contains(&order) })
    }

    pub fn fits_text(&self, text: &str) -> bool {
        match self.accepted {
            [] => contains(text, &self.text),
            [Equal] => text == self.text,
            _ => text.parse().is_ok_and(|number| self.fits_number(number)),
        }
    }

    /// What it may stand for as a name: itself, or what follows a mark that the page or a dump puts before names.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        std::iter::once(&*self.text).chain(self.text.strip_prefix(['#', '%', 'B', 'L']))
    }
}
