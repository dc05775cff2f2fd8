//! Edits that a message's key does not show.
//!
//! A key that showed every edit would also confirm a guess at what was removed. So it misses one in 256
//! of those that keep the length, and the log's own message is the evidence for these.

use std::collections::HashSet;

use super::incoming::LoggedMessage;
use super::stored::{Edited, StoredMessage};
use crate::logs::ledger::TextKey;
use crate::logs::ledger::comparable::{ComparableText, normalised};
use crate::logs::ledger::texts;
use crate::transcript::{Message, Part};

/// Whether `key` fits the log's message as well as the line, though the two differ. Then either may be
/// what was stored, and it is taken to be the log's.
pub fn is_unseen(key: TextKey, line: &StoredMessage, logged: &LoggedMessage) -> bool {
    if line.edited != Edited::No || line.comparable == logged.comparable {
        return false;
    }
    let earlier = before_it_grew(&logged.message, &line.message);
    key == logged.key.text || (earlier != line.comparable && key == TextKey::of(&earlier))
}

/// What `logged` said when it had only the texts that `stored` has, and no more of each.
fn before_it_grew(logged: &Message, stored: &Message) -> ComparableText {
    let logged_texts = texts::of_message(logged);
    let mut earlier = ComparableText { role: stored.role, pieces: Vec::new() };
    for (place, old) in texts::of_message(stored) {
        let mut new = normalised(logged_texts.get(&place).unwrap_or(&old));
        if stored.unfinished {
            new.truncate(new.floor_char_boundary(normalised(&old).len()));
        }
        earlier.pieces.push(new);
    }
    earlier
}

/// Whether the line is much like the log's message, but was redacted by other rules. Their keys would
/// differ in any case, and so cannot show whether it was the source that changed or the line.
pub fn is_masked_by_redaction(line: &StoredMessage, logged: &LoggedMessage) -> bool {
    let (old, new) = (&line.comparable, &logged.comparable);
    if line.edited != Edited::No || !(line.is_newly_redacted || old.placeholders() > new.placeholders()) {
        return false;
    }
    let new_words: HashSet<_> = new.words().collect();
    old.words().filter(|word| new_words.contains(word)).count() * 2 > old.words().count()
}

/// Keeps in `new` what an owner can change in `old` without changing its key: the labels of its parts,
/// its mentions, the counters of placeholders, and text that a terminal would have drawn over.
pub fn keep_outside_key(old: &Message, new: &mut Message) {
    let new_texts = texts::of_message(new);
    let old_texts = texts::of_message(old);
    let mut is_same_text = new_texts.len() == old_texts.len();
    let mut kept = Vec::new();
    for (place, old_text) in old_texts {
        match new_texts.get(&place) {
            Some(new_text) if *new_text == old_text => {}
            Some(new_text) if normalised(new_text) == normalised(&old_text) => kept.push((place, old_text)),
            _ => is_same_text = false,
        }
    }
    for (place, text) in kept {
        texts::set(new, place, text.into_owned());
    }
    if is_same_text {
        new.mentions.clone_from(&old.mentions);
    }
    for (old_part, new_part) in old.parts.iter().zip(&mut new.parts) {
        if let Part::Injected { text: old_text, label: old_label @ Some(_) } = old_part
            && let Part::Injected { text, label } = new_part
            && text == old_text
        {
            label.clone_from(old_label);
        }
    }
}
