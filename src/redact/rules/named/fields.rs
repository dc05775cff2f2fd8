//! A name and its value as two fields of one item: `name: DB_PASSWORD` beside `value: VALUE`.

use super::assignment::is_passphrase;
use super::syntax::{Notation, PossibleValue};
use super::{NameInText, value};
use crate::redact::{lines, shape};

/// The field called `value` or `default` that follows a name: `name: NAME` and then `value: VALUE`.
pub fn value_field<'a>(name: &NameInText<'a>) -> Option<PossibleValue<'a>> {
    const FIELDS: &str =
        "value default defaultvalue parametervalue secretvalue secretstring stringvalue plaintext";
    const MOST_WORDS: usize = 32;
    let end = name.start + name.written.len();
    let near = rest_of_item(lines::ahead(name.text, end, 320));
    let fields = near.split(|c: char| !c.is_ascii_alphabetic()).filter(|word| !word.is_empty());
    // A property list has `<key>NAME</key><string>VALUE</string>`, and a table has cells.
    let tag = match near.split_inclusive('>').next() {
        Some("</key>") => Some("string"),
        Some("</td>" | "</th>") => Some("td"),
        _ => None,
    };
    for field in fields.take(MOST_WORDS) {
        let at = lines::span_in(name.text, field);
        let (passed, rest) = (&name.text[end..at.start], lines::after(name.text, at.end));
        if passed.ends_with("</") || passed.ends_with('.') {
            continue;
        }
        let is_spaced = passed.ends_with("--");
        let sign = lines::leading(rest, |c| "\"'".contains(c));
        let Some(rest) =
            rest[sign.len()..].trim_start().strip_prefix([':', '=', '>']).or(is_spaced.then_some(rest))
        else {
            continue;
        };
        if shape::is_among(field, "name key parameterkey valuefrom") {
            return None;
        }
        if shape::is_among(field, FIELDS) || Some(field) == tag {
            let is_element = name.text[at.end..].starts_with('>');
            return field_value(field, rest.trim_start(), is_element);
        }
    }
    None
}

/// `rest` is the line after the field's sign, or after its opening tag if the field is an element.
fn field_value<'a>(field: &str, rest: &'a str, is_element: bool) -> Option<PossibleValue<'a>> {
    if let Some(literal) = value::quoted(rest) {
        return Some(PossibleValue::literal(literal));
    }
    let (word, line) = (value::word(rest, ""), rest.trim_end());
    if field == "td" {
        Some(PossibleValue::loose(word))
    } else if is_element {
        Some(PossibleValue::literal(word))
    } else if word.starts_with(['{', '[']) || value::is_call(word, &rest[word.len()..]) {
        None
    } else if word.len() == line.len() && !word.ends_with([',', '}']) {
        Some(PossibleValue::new(word, Notation::Setting))
    } else if is_passphrase(line) {
        Some(PossibleValue::literal(line))
    } else {
        Some(PossibleValue::new(
            value::without_closing_punctuation(value::up_to_next_field(word)),
            Notation::Inline,
        ))
    }
}

/// `text` up to where the item that it starts in must have ended.
fn rest_of_item(text: &str) -> &str {
    let fifth_line_break = text.match_indices('\n').nth(4).map(|(at, _)| at);
    let ends = [fifth_line_break, text.find('}'), text.find("/>"), text.find("\n\n")];
    &text[..ends.into_iter().flatten().min().unwrap_or(text.len())]
}

/// The field called `value` that comes before the name, as the first field of their item.
pub fn earlier_value_field<'a>(name: &NameInText<'a>) -> Option<PossibleValue<'a>> {
    let near = lines::behind(name.text, name.start, 200);
    let item =
        ["- value:", "\"value\":"].iter().find_map(|field| Some(near.rsplit_once(field)?.1.trim_start()))?;
    let label = name.before.trim_end_matches(['"', ':', ' ']);
    let is_same_item = !item.contains(['{', '}']) && !item.contains("- ") && item.matches('\n').count() <= 1;
    let is_named = label.ends_with("name") || label.ends_with("key");
    (is_same_item && is_named)
        .then(|| PossibleValue::loose(value::quoted(item).unwrap_or(value::word(item, ""))))
}
