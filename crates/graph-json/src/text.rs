//! A JSON value read as text.

use std::borrow::Cow;

use serde::{Deserialize, Deserializer, Serialize};
use serde_json::value::RawValue;

/// A string's content, or any other value just as it is written, so that no number is rounded. `null` is empty.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Text<'a>(pub Cow<'a, str>);

impl<'a> Text<'a> {
    pub fn from_json(json: &'a str) -> Self {
        Text(match json.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')) {
            // Most strings are too short for a search to beat looking at every byte.
            // Half a surrogate pair is no character, so a string with one keeps its escapes.
            Some(inner) if inner.bytes().fold(false, |found, byte| found | (byte == b'\\')) => {
                serde_json::from_str(json).map_or(Cow::Borrowed(inner), Cow::Owned)
            }
            Some(inner) => Cow::Borrowed(inner),
            None => Cow::Borrowed(if json == "null" { "" } else { json }),
        })
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

impl<'de: 'a, 'a> Deserialize<'de> for Text<'a> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        <&RawValue>::deserialize(deserializer).map(|raw| Text::from_json(raw.get()))
    }
}

impl<'a> From<&'a str> for Text<'a> {
    fn from(text: &'a str) -> Self {
        Text(Cow::Borrowed(text))
    }
}

impl std::ops::Deref for Text<'_> {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}

impl std::fmt::Display for Text<'_> {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str(self)
    }
}

/// What `error` says, without its place.
pub fn cause(error: &serde_json::Error) -> String {
    let message = error.to_string();
    message.rsplit_once(" at line ").map_or(&*message, |(cause, _)| cause).to_owned()
}
