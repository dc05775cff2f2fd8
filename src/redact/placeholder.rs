//! What stands in for a secret: `‹redacted:KIND:N›`.
//!
//! The marks mean nothing in Markdown, YAML, TOML, JSON or a shell, so a placeholder can go
//! anywhere. `N` is a counter, and so says nothing about the value.

use std::borrow::Cow;
use std::collections::HashMap;
use std::fmt;
use std::sync::LazyLock;

use memchr::memmem::Finder;

use super::finding::{CUSTOM, EMAIL, MASK, PERSON, PRIVATE_ADDRESS, USER};
use super::lines;
use crate::base::diagnostic::Span;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Placeholder {
    pub kind: String,
    pub number: u32,
}

impl Placeholder {
    /// Whether it stands for a credential, and not for a person, an address or a site's own pattern.
    pub fn is_secret(&self) -> bool {
        self.kind != USER && !self.is_from_setting()
    }

    /// Whether a setting under `[redact]` decides if values of its kind are replaced.
    pub fn is_from_setting(&self) -> bool {
        [PERSON, PRIVATE_ADDRESS, EMAIL, CUSTOM].contains(&self.kind.as_str())
    }
}

impl fmt::Display for Placeholder {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "‹redacted:{}:{}›", self.kind, self.number)
    }
}

pub fn find(text: &str) -> impl Iterator<Item = (Span, Placeholder)> {
    const OPENING: &str = "‹redacted:";
    static OPENINGS: LazyLock<Finder> = LazyLock::new(|| Finder::new(OPENING));
    OPENINGS.find_iter(text.as_bytes()).filter_map(|start| {
        let rest = &text[start + OPENING.len()..];
        let kind = lines::leading(rest, |c| c.is_ascii_lowercase() || c == '-');
        let rest = rest[kind.len()..].strip_prefix(':')?;
        let digits = lines::leading(rest, |c| c.is_ascii_digit());
        let rest = rest[digits.len()..].strip_prefix('›')?;
        if kind.is_empty() || digits.len() > 9 {
            return None;
        }
        Some((
            start..text.len() - rest.len(),
            Placeholder { kind: kind.to_owned(), number: digits.parse().ok()? },
        ))
    })
}

pub fn has_secret(text: &str) -> bool {
    find(text).any(|(_, placeholder)| placeholder.is_secret())
}

/// `text` with its placeholders blanked out, so that nothing matches their words. Offsets stay the same.
pub(super) fn masked(text: &str) -> Cow<'_, str> {
    let mut masked = Cow::Borrowed(text);
    for (span, _) in find(text) {
        masked.to_mut().replace_range(span.clone(), &String::from(MASK).repeat(span.len()));
    }
    masked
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

/// The `password` of `‹redacted:password:1›`.
pub fn kind_of(placeholder: &str) -> &str {
    placeholder.split(':').nth(1).unwrap_or_default()
}
