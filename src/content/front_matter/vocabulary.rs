//! What may be written in front matter, for an editor to offer.
//!
//! In each function, `list` is the top-level key whose entry a key is in, or `None` for the top level.

use super::{KEYS, story};
use crate::base::diagnostic::{Code, Severity};

/// Keys that casebook also reads. They are not in `KEYS`, so a similar key is never reported as a
/// misspelling.
const LENIENT_KEYS: [&str; 7] = ["updated", "files", "commits", "symptoms", "root_cause", "fix", "ruled_out"];

pub fn keys(list: Option<&str>) -> Vec<&'static str> {
    match list {
        None => [&KEYS[..], &LENIENT_KEYS].concat(),
        Some("timeline") => story::EVENT_KEYS.to_vec(),
        Some("hypotheses") => story::HYPOTHESIS_KEYS.to_vec(),
        Some(_) => Vec::new(),
    }
}

/// Whether the key's value is a reference to a message.
pub fn names_message(list: Option<&str>, key: &str) -> bool {
    matches!(
        (list, key),
        (None, "subject") | (Some("timeline"), "msg") | (Some("hypotheses"), "raised" | "settled")
    )
}

/// The values of a key that has a fixed set of them.
pub fn choices(list: Option<&str>, key: &str) -> Vec<&'static str> {
    match (list, key) {
        (None, "draft") => vec!["true", "false"],
        (None, "allow") => Code::ALL
            .iter()
            .filter(|code| code.severity() != Severity::Error)
            .map(|code| code.name())
            .collect(),
        (Some("timeline"), "kind") => story::KINDS.map(|(name, _)| name).to_vec(),
        (Some("hypotheses"), "verdict") => story::VERDICTS.map(|(name, _)| name).to_vec(),
        _ => Vec::new(),
    }
}
