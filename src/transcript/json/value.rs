//! A JSON tree that borrows from its source.
//!
//! Logs change shape between releases, so readers probe a loose tree instead of binding to
//! structs that one surprising field would fail. Unlike `serde_json::Value`, this one neither
//! copies nor hashes keys, and most of a log is keys and fields that nobody reads.

use std::borrow::Cow;
use std::fmt;
use std::ops::Index;

use jiff::Timestamp;
use serde::de::{Deserialize, Deserializer, MapAccess, SeqAccess, Visitor};
use serde_json::Value;

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub enum Json<'a> {
    #[default]
    Null,
    Bool(bool),
    Number(serde_json::Number),
    String(Cow<'a, str>),
    Array(Vec<Self>),
    Object(Vec<(Cow<'a, str>, Self)>),
}

impl<'a> Json<'a> {
    pub fn as_str(&self) -> Option<&str> {
        match self {
            Self::String(text) => Some(text),
            _ => None,
        }
    }

    /// The string, or `""` for anything else.
    pub fn text(&self) -> &str {
        self.as_str().unwrap_or_default()
    }

    /// A copy of the string, if this is one and is not empty.
    pub fn string(&self) -> Option<String> {
        self.as_str().filter(|text| !text.is_empty()).map(str::to_owned)
    }

    pub fn integer(&self) -> Option<i64> {
        match self {
            Self::Number(number) => number.as_i64(),
            _ => None,
        }
    }

    /// A time given as RFC 3339 or as milliseconds since the epoch.
    pub fn time(&self) -> Option<Timestamp> {
        match self {
            Self::String(text) => text.parse().ok(),
            Self::Number(number) => Timestamp::from_millisecond(number.as_f64()? as i64).ok(),
            _ => None,
        }
    }

    /// A time given as seconds since the epoch, with a fraction.
    pub fn time_in_seconds(&self) -> Option<Timestamp> {
        let Self::Number(number) = self else { return None };
        Timestamp::from_microsecond((number.as_f64()? * 1e6).round() as i64).ok()
    }

    pub fn is_true(&self) -> bool {
        *self == Self::Bool(true)
    }

    pub fn exists(&self) -> bool {
        *self != Self::Null
    }

    /// The elements of an array, or none.
    pub fn items(&self) -> &[Self] {
        match self {
            Self::Array(items) => items,
            _ => &[],
        }
    }

    /// The fields of an object, or none.
    pub fn fields(&self) -> &[(Cow<'a, str>, Self)] {
        match self {
            Self::Object(fields) => fields,
            _ => &[],
        }
    }

    /// A string as it is, and any other value as indented JSON.
    pub fn display(&self) -> String {
        match self {
            Self::Null => String::new(),
            Self::String(text) => text.as_ref().to_owned(),
            other => format!("{:#}", other.to_value()),
        }
    }

    pub fn to_value(&self) -> Value {
        match self {
            Self::Null => Value::Null,
            Self::Bool(value) => Value::Bool(*value),
            Self::Number(number) => Value::Number(number.clone()),
            Self::String(text) => Value::String(text.as_ref().to_owned()),
            Self::Array(items) => items.iter().map(Self::to_value).collect(),
            Self::Object(fields) => {
                fields.iter().map(|(key, value)| (key.as_ref(), value.to_value())).collect()
            }
        }
    }
}

/// A missing field, or a field of something that is not an object, is null.
impl Index<&str> for Json<'_> {
    type Output = Self;

    fn index(&self, key: &str) -> &Self {
        self.fields().iter().find(|(name, _)| name == key).map_or(&Json::Null, |(_, value)| value)
    }
}

impl Index<usize> for Json<'_> {
    type Output = Self;

    fn index(&self, position: usize) -> &Self {
        self.items().get(position).unwrap_or(&Json::Null)
    }
}

impl<'de: 'a, 'a> Deserialize<'de> for Json<'a> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(JsonVisitor)
    }
}

#[derive(serde::Deserialize)]
struct BorrowedKey<'a>(#[serde(borrow)] Cow<'a, str>);

struct JsonVisitor;

impl<'de> Visitor<'de> for JsonVisitor {
    type Value = Json<'de>;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("any JSON value")
    }

    fn visit_unit<E>(self) -> Result<Self::Value, E> {
        Ok(Json::Null)
    }

    fn visit_bool<E>(self, value: bool) -> Result<Self::Value, E> {
        Ok(Json::Bool(value))
    }

    fn visit_i64<E>(self, value: i64) -> Result<Self::Value, E> {
        Ok(Json::Number(value.into()))
    }

    fn visit_u64<E>(self, value: u64) -> Result<Self::Value, E> {
        Ok(Json::Number(value.into()))
    }

    fn visit_f64<E>(self, value: f64) -> Result<Self::Value, E> {
        Ok(serde_json::Number::from_f64(value).map_or(Json::Null, Json::Number))
    }

    fn visit_borrowed_str<E>(self, text: &'de str) -> Result<Self::Value, E> {
        Ok(Json::String(Cow::Borrowed(text)))
    }

    fn visit_str<E>(self, text: &str) -> Result<Self::Value, E> {
        Ok(Json::String(Cow::Owned(text.to_owned())))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut seq: A) -> Result<Self::Value, A::Error> {
        let mut items = Vec::new();
        while let Some(item) = seq.next_element()? {
            items.push(item);
        }
        Ok(Json::Array(items))
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Self::Value, A::Error> {
        let mut fields = Vec::with_capacity(8);
        while let Some((BorrowedKey(key), value)) = map.next_entry()? {
            fields.push((key, value));
        }
        Ok(Json::Object(fields))
    }
}

#[cfg(test)]
mod tests {
    use super::Json;

    #[test]
    #[ignore = "needs a folder of logs in CASEBOOK_LOGS"]
    fn benchmark() {
        use std::hint::black_box;

        use crate::base::benchmark;

        let is_json = |text: &&str| serde_json::from_str::<serde_json::Value>(text).is_ok();
        let mut records = Vec::new();
        for log in benchmark::logs() {
            if is_json(&log.as_str()) {
                records.push(log);
            } else {
                records.extend(log.lines().filter(is_json).map(str::to_owned));
            }
        }
        benchmark::compare(
            "JSON",
            &records,
            |record| black_box(serde_json::from_str::<Json>(record)).iter().len(),
            |record| black_box(serde_json::from_str::<serde_json::Value>(record)).iter().len(),
        );
    }
}
