//! What stands in for a secret: `‹redacted:KIND:N›`.
//!
//! The marks mean nothing in Markdown, YAML, TOML, JSON or a shell, so a placeholder can go
//! anywhere. `N` is a counter, and so says nothing about the value.

use std::collections::HashMap;
use std::fmt;
use std::sync::LazyLock;

use regex::Regex;

use crate::diagnostic::Span;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Placeholder {
    pub kind: String,
    pub number: u32,
}

impl fmt::Display for Placeholder {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "‹redacted:{}:{}›", self.kind, self.number)
    }
}

pub fn find(text: &str) -> impl Iterator<Item = (Span, Placeholder)> {
    static FORM: LazyLock<Regex> =
        LazyLock::new(|| Regex::new("‹redacted:([a-z-]+):([0-9]{1,9})›").expect("the pattern is valid"));
    let placeholder = |parts: regex::Captures| {
        Some((
            parts.get_match().range(),
            Placeholder { kind: parts[1].to_owned(), number: parts[2].parse().ok()? },
        ))
    };
    let has_mark = memchr::memchr("‹".as_bytes()[0], text.as_bytes()).is_some();
    has_mark.then(|| FORM.captures_iter(text).filter_map(placeholder)).into_iter().flatten()
}

/// Replaces each placeholder in `text`.
pub fn replace(text: &str, mut with: impl FnMut(Placeholder) -> String) -> String {
    let mut replaced = String::with_capacity(text.len());
    let mut from = 0;
    for (span, placeholder) in find(text) {
        replaced.extend([&text[from..span.start], &with(placeholder)]);
        from = span.end;
    }
    replaced + &text[from..]
}

/// `text` with the counters taken out, for comparing text from two files.
pub fn without_counters(text: &str) -> String {
    replace(text, |placeholder| format!("‹redacted:{}›", placeholder.kind))
}

/// Hands out the placeholders of one file.
#[derive(Default)]
pub struct Counters(HashMap<String, u32>);

impl Counters {
    /// Makes sure that no placeholder in `text` is handed out again.
    pub fn observe(&mut self, text: &str) {
        for (_, Placeholder { kind, number }) in find(text) {
            let highest = self.0.entry(kind).or_default();
            *highest = number.max(*highest);
        }
    }

    pub fn next(&mut self, kind: &str) -> Placeholder {
        let highest = self.0.entry(kind.to_owned()).or_default();
        *highest += 1;
        Placeholder { kind: kind.to_owned(), number: *highest }
    }
}
