//! Translates the placeholders of a fresh redaction into those of the stored file, so that one
//! value keeps one placeholder from import to import.

use std::collections::HashMap;

use super::incoming::LoggedMessage;
use super::stored::StoredTranscript;
use crate::redact::placeholder::{self, Counters, Placeholder};

pub struct PlaceholderMap {
    known: HashMap<Placeholder, Placeholder>,
    /// Absent on a first import, when there is nothing to fit in with.
    counters: Option<Counters>,
}

impl PlaceholderMap {
    /// A text that both have shows which placeholder stands for which.
    pub fn learn(stored: &StoredTranscript, log: &[LoggedMessage]) -> Self {
        let mut counters = Counters::default();
        counters.observe(stored.header.title.as_deref().unwrap_or_default());
        for line in stored.lines.values() {
            counters.observe(&line.text);
        }

        let mut known = HashMap::new();
        let mut pair = |new: &str, old: &str| {
            for ((_, new), (_, old)) in placeholder::find(new).zip(placeholder::find(old)) {
                known.entry(new).or_insert(old);
            }
        };
        for LoggedMessage { message, .. } in log {
            let Some(line) = stored.lines.get(&message.number) else { continue };
            if let (Some(new), Some(old)) = (&message.author, &line.message.author) {
                pair(&new.name, &old.name);
            }
            if !line.comparable.has_placeholder() {
                continue;
            }
            let fresh = message.readable();
            for old in line.message.readable().iter().filter(|old| old.contains('‹')) {
                let start = placeholder::without_counters(old);
                if let Some(new) =
                    fresh.iter().find(|new| placeholder::without_counters(new).starts_with(&start))
                {
                    pair(new, old);
                }
            }
        }
        Self { known, counters: (!stored.ledger.0.is_empty()).then_some(counters) }
    }

    pub fn adapt(&mut self, text: &mut String) {
        let Some(counters) = &mut self.counters else { return };
        if text.contains('‹') {
            *text = placeholder::replace(text, |fresh| {
                self.known.entry(fresh).or_insert_with_key(|fresh| counters.next(&fresh.kind)).to_string()
            });
        }
    }
}
