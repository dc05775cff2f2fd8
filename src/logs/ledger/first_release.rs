//! The keys of 16 characters that the first release wrote.
//!
//! Such a key hashes a message's opening words before redaction, so a guess at a password could be
//! tested against it, and it shows only some edits.

use super::{MessageKey, TextKey, short_hash};
use crate::transcript::{Message, Part, Role};

/// A hash of a role, and of the plain words of a message's first part.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct WordsKey([u8; 3]);

impl WordsKey {
    pub fn from_bytes(bytes: &[u8]) -> Option<Self> {
        bytes.try_into().ok().map(Self)
    }

    pub fn bytes(&self) -> &[u8] {
        &self.0
    }
}

/// The key that the first release gave a message. It also serves for a line that no import wrote,
/// since it does not claim that the line is unedited.
pub fn key(message: &Message) -> MessageKey {
    MessageKey::new(message, words_key(message.role, &opening(message)))
}

/// Only short words, small numbers and letters outside ASCII count.
fn words_key(role: Role, text: &str) -> TextKey {
    let mut words = Vec::new();
    for word in text.split_whitespace() {
        let word = word.trim_end_matches(['.', ',', '?', '!', ':']);
        let is_plain = (word.len() <= 12 && word.chars().all(char::is_alphabetic))
            || (word.len() <= 4 && word.chars().all(|c| c.is_ascii_digit()));
        let is_dropped = |c: char| !is_plain && (c.is_ascii() || !c.is_alphabetic());
        words.push(word.replace(is_dropped, ""));
    }
    words.retain(|word| !word.is_empty());
    TextKey::Words(WordsKey(short_hash(&format!("{} {}", role.name(), words.join(" ")))))
}

/// The key of every message in this role that is empty or has no plain words.
pub fn blank(role: Role) -> TextKey {
    words_key(role, "")
}

/// The text of the first part that is the sender's own.
fn opening(message: &Message) -> String {
    let own =
        message.parts.iter().find(|part| !matches!(part, Part::Injected { .. } | Part::Interjection { .. }));
    match own.or(message.parts.last()) {
        Some(
            Part::Text { text }
            | Part::Reasoning { text }
            | Part::Injected { text, .. }
            | Part::Interjection { text },
        ) => text.clone(),
        Some(Part::Tool(call)) if call.input.is_null() => call.output.clone(),
        Some(Part::Tool(call)) => format!("{} {}", call.name, call.input).replace(['"', '{', '}'], " "),
        Some(Part::File(_) | Part::Unknown { .. }) | None => String::new(),
    }
}
