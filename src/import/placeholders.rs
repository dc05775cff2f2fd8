//! Translates the placeholders of a fresh redaction into those of the stored file, so that one
//! value keeps one placeholder from import to import.

use std::collections::{BTreeMap, HashMap, VecDeque};

use super::stored::StoredTranscript;
use crate::redact::placeholder::{self, Counters, Placeholder};
use crate::transcript::Message;

pub struct PlaceholderMap {
    known: HashMap<Placeholder, Placeholder>,
    /// Absent on a first import, when there is nothing to fit in with.
    counters: Option<Counters>,
}

impl PlaceholderMap {
    /// `fresh` have their frozen numbers. A text that is stored too shows which placeholder stands for which.
    pub fn learn<'a>(stored: &StoredTranscript, fresh: impl Iterator<Item = &'a Message>) -> Self {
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
        for message in fresh {
            let Some(line) = stored.lines.get(&message.number) else { continue };
            if let (Some(new), Some(old)) = (&message.author, &line.message.author) {
                pair(&new.name, &old.name);
            }
            if !line.comparable.has_placeholder() {
                continue;
            }
            let mut unpaired: BTreeMap<String, VecDeque<_>> = BTreeMap::new();
            for new in message.readable().into_iter().filter(|new| new.contains('‹')) {
                unpaired.entry(placeholder::without_counters(&new)).or_default().push_back(new);
            }
            for old in line.message.readable().iter().filter(|old| old.contains('‹')) {
                // A text may have grown, and those that start with it follow it in the map.
                let start = placeholder::without_counters(old);
                let mut alike =
                    unpaired.range_mut(start.clone()..).take_while(|(text, _)| text.starts_with(&start));
                if let Some(new) = alike.find_map(|(_, texts)| texts.pop_front()) {
                    pair(&new, old);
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
