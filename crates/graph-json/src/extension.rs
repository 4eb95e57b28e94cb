//! The fields that came after the first files were written.
//!
//! Unknown keys have always been skipped, so such a file may use these names for its own ends. They are read only in a
//! graph that says `"extended": true`.

use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::value::RawValue;

use crate::text::{Text, cause};

/// Such a field: any JSON as it is read, and a `T` as it is written.
#[derive(Default)]
pub enum Extension<'a, T> {
    #[default]
    Absent,
    Unparsed(&'a RawValue),
    Value(T),
}

impl<'a, T> Extension<'a, T> {
    pub fn when(is_present: bool, value: T) -> Self {
        if is_present { Extension::Value(value) } else { Extension::Absent }
    }

    pub fn is_absent(&self) -> bool {
        matches!(self, Extension::Absent)
    }

    /// The value of the field `name`, unless it is absent or `null`.
    pub fn parse(self, name: &str) -> Result<Option<T>, String>
    where
        T: Deserialize<'a>,
    {
        match self {
            Extension::Absent => Ok(None),
            Extension::Unparsed(json) => {
                serde_json::from_str(json.get()).map_err(|error| format!("{name}: {}", cause(&error)))
            }
            Extension::Value(value) => Ok(Some(value)),
        }
    }
}

impl<T> From<Option<T>> for Extension<'_, T> {
    fn from(value: Option<T>) -> Self {
        value.map_or(Extension::Absent, Extension::Value)
    }
}

impl<T> FromIterator<T> for Extension<'_, Vec<T>> {
    fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Self {
        let items = Vec::from_iter(items);
        Extension::when(!items.is_empty(), items)
    }
}

impl<'de: 'a, 'a, T> Deserialize<'de> for Extension<'a, T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        <&RawValue>::deserialize(deserializer).map(Extension::Unparsed)
    }
}

impl<T: Serialize> Serialize for Extension<'_, T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Extension::Absent => serializer.serialize_none(),
            Extension::Unparsed(json) => json.serialize(serializer),
            Extension::Value(value) => value.serialize(serializer),
        }
    }
}

/// The first byte in the graph's `text`, and the one after the last.
pub type Span = [u32; 2];

#[derive(Default, Deserialize, Serialize)]
#[serde(default, bound(deserialize = "'de: 'a"), expecting = "a result")]
pub struct NodeResult<'a> {
    #[serde(skip_serializing_if = "Text::is_empty")]
    pub name: Text<'a>,
    #[serde(rename = "type", skip_serializing_if = "Text::is_empty")]
    pub ty: Text<'a>,
}

#[derive(Deserialize, Serialize)]
#[serde(bound(deserialize = "'de: 'a"), expecting = "a region")]
pub struct Region<'a> {
    pub owner: Text<'a>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub isolated: bool,
}

#[derive(Deserialize, Serialize)]
#[serde(bound(deserialize = "'de: 'a"), expecting = "a symbol")]
pub struct Symbol<'a> {
    pub name: Text<'a>,
    #[serde(default, skip_serializing_if = "Text::is_empty")]
    pub title: Text<'a>,
    #[serde(default)]
    pub kind: Text<'a>,
}

#[derive(Deserialize, Serialize)]
#[serde(expecting = "a reference")]
pub struct Reference {
    pub symbol: u32,
    #[serde(default, skip_serializing_if = "is_default")]
    pub call: bool,
}

#[derive(Deserialize, Serialize)]
#[serde(bound(deserialize = "'de: 'a"), expecting = "a register")]
pub struct Register<'a> {
    pub name: Text<'a>,
    #[serde(default, skip_serializing_if = "Text::is_empty")]
    pub class: Text<'a>,
    #[serde(default)]
    pub kind: Text<'a>,
}

#[derive(Deserialize, Serialize)]
#[serde(bound(deserialize = "'de: 'a"), expecting = "a register operand")]
pub struct RegisterOperand<'a> {
    pub register: u32,
    #[serde(default, skip_serializing_if = "Text::is_empty")]
    pub subregister: Text<'a>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub defines: bool,
    #[serde(default, skip_serializing_if = "is_default")]
    pub implicit: bool,
}

pub(crate) fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}
