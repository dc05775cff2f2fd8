//! JSON as text, and the text in JSON.

use serde::Serialize;
use serde_json::Value;

/// The result has no `<` in it, so nothing can mistake it for markup.
pub fn to_string(value: &impl Serialize) -> String {
    to_string_with_room(value, 128)
}

/// As [`to_string`], for a large text. Room that stays unused costs no memory, but a buffer that grows is copied.
pub fn to_string_with_room(value: &impl Serialize, bytes: usize) -> String {
    let mut json = Vec::with_capacity(bytes);
    serde_json::to_writer(&mut json, value).expect("views have only string keys");
    let json = String::from_utf8(json).expect("JSON is UTF-8");
    if json.contains('<') { json.replace('<', "\\u003c") } else { json }
}

/// Adds every string in `value`, at any depth, to `found`.
pub fn strings<'a>(value: &'a Value, found: &mut Vec<&'a str>) {
    match value {
        Value::String(text) => found.push(text),
        Value::Array(items) => items.iter().for_each(|item| strings(item, found)),
        Value::Object(fields) => fields.values().for_each(|item| strings(item, found)),
        Value::Null | Value::Bool(_) | Value::Number(_) => {}
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_string_reads_back_the_same_and_holds_no_markup() {
        let text = "</script> \"é\" \\ \n\t\r\x01 密";
        let json = super::to_string(&text);
        assert_eq!(serde_json::from_str::<String>(&json).unwrap(), text);
        assert!(!json.contains('<'));
    }
}
