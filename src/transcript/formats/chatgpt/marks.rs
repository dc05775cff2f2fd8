//! The marks that ChatGPT puts in a reply, where its app shows a source, a name, a link or a widget.
//!
//! A mark is `【1†source】`, or a kind and its fields between characters for private use.

use std::sync::LazyLock;

use regex::{Captures, Regex};

use crate::transcript::json::{self, Json};

static MARK: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new("【[0-9:]+†[^】]*】|\u{e200}(?<fields>[^\u{e201}]*)\u{e201}|[\u{e202}-\u{e206}]")
        .expect("the pattern is valid")
});
const BETWEEN_FIELDS: char = '\u{e202}';

/// `text` with Markdown in place of each mark. A mark's reference, if it has one, says what it stands for.
pub fn resolved(text: &str, references: &[Json]) -> String {
    let markdown = |mark: &Captures| {
        let reference = references.iter().find(|reference| *reference["matched_text"].text() == mark[0]);
        let reference = reference.unwrap_or(&Json::Null);
        if let Some(markdown) = reference["alt"].string() {
            return markdown;
        }
        let words = mark.name("fields").map(|fields| words(fields.as_str())).unwrap_or_default();
        match reference["url"].as_str() {
            Some(url) => format!("{words} ([source](<{url}>))"),
            None => words,
        }
    };
    MARK.replace_all(text, markdown).into_owned()
}

/// What a mark itself adds to its sentence. One that only points to a source or to pictures adds nothing.
fn words(fields: &str) -> String {
    let mut fields = fields.split(BETWEEN_FIELDS);
    let (kind, first) = (fields.next().unwrap_or_default(), fields.next().unwrap_or_default());
    if is_search_result(first) || kind == "image_group" {
        return String::new();
    }
    // An entity is a list of its type, its name and perhaps a description.
    if let Some(name) = json::embedded(first)[1].as_str() {
        return name.to_owned();
    }
    match fields.next() {
        Some(address) if address.contains("://") => format!("[{first}](<{address}>)"),
        // A widget's data may hold a formula or a table, in a shape of its own.
        _ if first.starts_with('{') => format!("`{first}`"),
        _ => first.to_owned(),
    }
}

/// Whether a field is an ID such as `turn0search3`.
fn is_search_result(field: &str) -> bool {
    field.strip_prefix("turn").is_some_and(|rest| rest.starts_with(|c: char| c.is_ascii_digit()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_mark_leaves_its_words() {
        for (fields, expected) in [
            (r#"entity|["software","PgBouncer","pooler"]"#, "PgBouncer"),
            (r#"product_entity|["turn0product1","Disk 9"]"#, "Disk 9"),
            ("entity|PgBouncer", "PgBouncer"),
            ("url|the guide|https://x.example/a", "[the guide](<https://x.example/a>)"),
            ("url|the guide|turn0search1", "the guide"),
            (r#"genui|{"math":"x^2"}"#, r#"`{"math":"x^2"}`"#),
            ("filecite|turn0file0|L8-L28", ""),
            (r#"image_group|{"query":["disk"]}"#, ""),
        ] {
            let mark = format!("\u{e200}{}\u{e201}", fields.replace('|', "\u{e202}"));
            assert_eq!(resolved(&mark, &[]), expected);
        }
    }
}
