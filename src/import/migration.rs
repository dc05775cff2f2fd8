//! Reads the keys of 16 characters that the first release wrote into a transcript's header.
//!
//! Such a key hashes a message's opening words before redaction, so a guess at a password could be
//! tested against it, and it shows only some edits. An import replaces each one whose message it meets.
//! That release also left parts of some logs unread, and its keys are the only sign of which.

use std::collections::HashSet;

use super::comparable::ComparableText;
use super::incoming::LoggedMessage;
use super::ledger::{MessageKey, TextKey, short_hash};
use super::stored::{Edited, ImportRecord, StoredMessage, StoredTranscript};
use crate::transcript::formats::{casebook, cursor};
use crate::transcript::{Header, Message, Part, Role, ToolCall};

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
fn blank(role: Role) -> TextKey {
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

/// What a first-release key, and the length that was recorded for an unfinished line, say about an edit.
pub fn edited(
    stored_key: TextKey,
    message: &Message,
    comparable: &ComparableText,
    record: &mut ImportRecord,
) -> Edited {
    // The key has the words from before redaction, so a placeholder may explain a difference.
    if !comparable.has_placeholder() && stored_key != key(message).text {
        return Edited::Yes;
    }
    if !message.unfinished {
        return Edited::Unknown;
    }
    let length = casebook::message_line(message).len();
    if *record.unfinished.entry(message.number).or_insert(length) == length {
        Edited::No
    } else {
        Edited::Yes
    }
}

/// Whether the first release's key for a message of the log tells it from other messages.
pub fn has_plain_words(logged: &LoggedMessage) -> bool {
    logged.old_key != blank(logged.message.role)
}

/// Whether `key` is that of a message with no plain words, in a role that `logged` may have had.
pub fn is_blank(key: MessageKey, logged: &LoggedMessage) -> bool {
    let role = logged.message.role;
    let earlier_role = if role == Role::Tool { Role::User } else { role };
    [role, earlier_role, Role::System].into_iter().any(|role| key.text == blank(role))
}

/// Whether the message was stored empty, or as JSON that was not understood.
pub fn was_unread(key: MessageKey, line: &StoredMessage, logged: &LoggedMessage) -> bool {
    is_blank(key, logged) && line.message.parts.iter().all(|part| matches!(part, Part::Unknown { .. }))
}

/// The first release took Cursor's log for a `messages` array, and also numbered the lines that are no
/// messages. Says whether `key` is that of such a line, which keeps its number and matches nothing.
pub fn is_no_message(key: MessageKey, stored: &Header, logged: &Header) -> bool {
    stored.source.is_none()
        && logged.source.as_deref() == Some(cursor::NAME)
        && [Role::System, Role::Tool].map(blank).contains(&key.text)
}

/// What the first release failed to read of one log.
pub struct UnreadText {
    /// The roles in which some message is known to have been stored empty though it was not.
    roles: HashSet<Role>,
}

impl UnreadText {
    /// The messages of `log` have their frozen numbers.
    pub fn find(stored: &StoredTranscript, log: &[LoggedMessage]) -> Self {
        let mut roles = HashSet::new();
        for logged in log {
            let number = logged.message.number;
            let Some(line) = stored.lines.get(&number).filter(|line| line.message.parts.is_empty()) else {
                continue;
            };
            let role = line.message.role;
            if stored.ledger.0[&number].text == blank(role) && logged.old_key != blank(role) {
                roles.insert(role);
            }
        }
        Self { roles }
    }

    /// Whether the first release wrote `line`, and all that it lacks of `logged` was never stored.
    pub fn explains(&self, stored: &StoredTranscript, line: &StoredMessage, logged: &LoggedMessage) -> bool {
        line.edited == Edited::Unknown
            && (self.start_was_unread(stored, line, logged)
                || only_lacks_unread(line, &logged.message)
                || only_adds_stray_results(stored, line, &logged.message))
    }

    /// The key has the first words that were read. If the stored message still starts with those and
    /// the log's does not, what comes before them was never stored.
    fn start_was_unread(
        &self,
        stored: &StoredTranscript,
        line: &StoredMessage,
        logged: &LoggedMessage,
    ) -> bool {
        let Some(stored_key) = stored.ledger.0.get(&line.message.number) else { return false };
        let role = line.message.role;
        // A message with no plain words has the same key as an empty one, so others in its role must tell.
        let is_among_unread = stored_key.text == blank(role) && self.roles.contains(&role);
        stored_key.text == key(&line.message).text
            && (stored_key.text != logged.old_key || is_among_unread)
            && logged.comparable.pieces.ends_with(&line.comparable.pieces)
    }
}

/// Whether the stored message is the log's, but for what the first release did not read:
/// attached files and hooks' errors, saved outputs, and the error that ended a turn.
fn only_lacks_unread(line: &StoredMessage, new: &Message) -> bool {
    let old = &line.message;
    let mut parts = new.parts.clone();
    parts.retain(|part| !matches!(part, Part::Injected { label: Some(_), .. }));
    for part in &mut parts {
        if let Part::Tool(call) = part
            && let Some(stub) = call.stub.take()
        {
            call.output = stub;
        }
    }
    let had_room_for_error = old.error.is_some() || old.kind.is_some();
    let error = if had_room_for_error { new.error.as_deref() } else { None };
    ComparableText::of_parts(new.role, &parts, error).has_same_pieces(&line.comparable)
}

/// Whether the stored message is the log's, with results that belong to the message before it and
/// are now stored there. The first release did not pair a result that came before its call.
fn only_adds_stray_results(stored: &StoredTranscript, line: &StoredMessage, new: &Message) -> bool {
    let old = &line.message;
    let Some((_, before)) = stored.lines.range(..old.number).next_back() else { return false };
    let is_stray = |call: &ToolCall| {
        call.name == ToolCall::ORPHAN && before.message.calls().any(|paired| paired.output == call.output)
    };
    let mut parts = old.parts.clone();
    parts.retain(|part| !part.as_call().is_some_and(is_stray));
    parts.len() < old.parts.len()
        && ComparableText::of_parts(old.role, &parts, old.error.as_deref())
            .has_same_pieces(&ComparableText::of(new))
}
