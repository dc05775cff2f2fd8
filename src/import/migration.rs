//! Imports into a transcript whose header has the [first release's keys](crate::logs::ledger::first_release).
//!
//! An import replaces each such key whose message it meets. That release also left parts of some logs unread,
//! and its keys are the only sign of which.

use std::collections::HashSet;

use super::incoming::LoggedMessage;
use super::stored::{Edited, ImportRecord, StoredMessage, StoredTranscript};
use crate::logs::ledger::comparable::ComparableText;
use crate::logs::ledger::first_release::{blank, key};
use crate::logs::ledger::{MessageKey, TextKey};
use crate::transcript::formats::{casebook, cursor};
use crate::transcript::{Header, Message, Part, Role, ToolCall};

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
