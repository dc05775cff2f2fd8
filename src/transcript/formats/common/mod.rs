//! What several formats have in common.

pub mod blocks;
pub mod branches;
pub mod export;
mod recorder;
pub mod responses;
pub mod sections;

pub use recorder::{Recorder, Slot};

use crate::transcript::Part;

/// What secret scrubbers put in place of every ID that looks random.
pub const SCRUBBED: &str = "REDACTED";

/// Splits what a person typed from the `<tag>…</tag>` spans that a program put around it.
pub fn split_injected(text: &str, tags: &[&str]) -> Vec<Part> {
    let mut parts = Vec::new();
    let mut unclosed = Vec::new();
    let mut from = 0;
    for (start, _) in text.match_indices('<') {
        let opens = |tag: &&&str| {
            text[start + 1..].strip_prefix(**tag).is_some_and(|rest| rest.starts_with(['>', ' ']))
        };
        // A tag in backticks is being talked about.
        let Some(tag) = tags
            .iter()
            .find(opens)
            .filter(|tag| start >= from && !unclosed.contains(tag) && !text[..start].ends_with('`'))
        else {
            continue;
        };
        let close = format!("</{tag}>");
        let end = match text[start..].find(&close) {
            Some(length) => start + length + close.len(),
            None if text[..start].trim().is_empty() && text[start + 1 + tag.len()..].starts_with(">\n") => {
                text.len()
            }
            None => {
                unclosed.push(tag);
                continue;
            }
        };
        parts.extend(
            Part::text(text[from..start].trim()).into_iter().chain(Part::injected(&text[start..end])),
        );
        from = end;
    }
    parts.extend(Part::text(if from == 0 { text } else { text[from..].trim() }));
    parts
}

/// What lies between `<tag>` and `</tag>`.
pub fn inside<'a>(text: &'a str, tag: &str) -> Option<&'a str> {
    Some(text.split_once(&format!("<{tag}>"))?.1.split_once(&format!("</{tag}>"))?.0)
}

/// The number at the start of what follows `label` on some line.
pub fn number_after(text: &str, label: &str) -> Option<i64> {
    text.lines().find_map(|line| line.strip_prefix(label)?.split_whitespace().next()?.parse().ok())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn typed_text_survives_around_injected_spans() {
        let parts = split_injected("<hint>a</hint> why does `<hint>` show? <hint x=1>b</hint>", &["hint"]);
        let expected = [
            Part::injected("<hint>a</hint>"),
            Part::text("why does `<hint>` show?"),
            Part::injected("<hint x=1>b</hint>"),
        ];
        assert_eq!(parts, expected.map(Option::unwrap));
    }
}
