//! Fills in a stored message from the log, and never brings back what its owner took out.

use std::collections::{HashMap, VecDeque};

use super::incoming::LoggedMessage;
use super::migration::UnreadText;
use super::stored::{Edited, StoredMessage, StoredTranscript};
use crate::logs::ledger::comparable::ComparableText;
use crate::transcript::{Message, Status};

/// What is to be stored in place of `line`, if anything.
pub fn filled(
    stored: &StoredTranscript,
    line: &StoredMessage,
    logged: &LoggedMessage,
    unread: &UnreadText,
) -> Option<Message> {
    let (old, new) = (&line.message, &logged.message);
    // A log that has not finished what the stored message has is an older copy.
    if matches!(line.edited, Edited::Yes | Edited::Likely)
        || (new.unfinished && !old.unfinished && line.comparable.includes(&logged.comparable))
    {
        return None;
    }
    let is_replaceable = is_repeat(stored, line, new)
        || (line.edited == Edited::No && old.role == new.role && says_no_less(old, logged))
        || unread.explains(stored, line, logged);
    // Usage that is missing was taken out by the owner, unless it came too late or the first release
    // wrote the line.
    let never_had_usage = line.edited == Edited::Unknown || stored.record.usage_pending == Some(old.number);
    let usage = if never_had_usage && old.usage.is_empty() { new.usage } else { old.usage };
    if !is_replaceable {
        let corrected = Message { usage, ..with_true_statuses(old, new) };
        return (corrected != *old).then_some(corrected);
    }
    let mut filled = new.clone();
    if !old.unfinished {
        // These are not text, so an edit to them would not have shown.
        (filled.id, filled.time, filled.model) = (old.id.clone(), old.time, old.model.clone());
        (filled.author, filled.reply_to, filled.usage) = (old.author.clone(), old.reply_to, usage);
    }
    Some(filled)
}

fn says_no_less(old: &Message, logged: &LoggedMessage) -> bool {
    let mut new = logged.comparable.clone();
    for stub in logged.message.calls().filter_map(|call| call.stub.as_deref()) {
        new.push(stub);
    }
    let is_older_copy = old.calls().filter(|call| call.status != Status::Running).count()
        > logged.message.calls().filter(|call| call.status != Status::Running).count();
    new.includes(&ComparableText::settled(old)) && !is_older_copy
}

/// Whether the line only says again what the message that `new` points to says.
fn is_repeat(stored: &StoredTranscript, line: &StoredMessage, new: &Message) -> bool {
    let original = new.repeats.and_then(|number| stored.lines.get(&number));
    original.is_some_and(|original| original.comparable.includes(&ComparableText::spoken(&line.message)))
}

/// `old` with the log's word on how each call ended, where it is plainly the same call.
fn with_true_statuses(old: &Message, new: &Message) -> Message {
    let mut corrected = old.clone();
    // The log may have calls that were not read when `old` was stored, so position does not pair them.
    let mut by_input: HashMap<String, VecDeque<_>> = HashMap::new();
    for call in new.calls() {
        by_input.entry(call.input.to_string()).or_default().push_back(call);
    }
    for stored in corrected.calls_mut() {
        let Some(logged) = by_input.get_mut(&stored.input.to_string()).and_then(VecDeque::pop_front) else {
            continue;
        };
        let is_corrected = (stored.status, stored.exit) != (logged.status, logged.exit)
            && ![stored.status, logged.status].contains(&Status::Running)
            && logged.output.lines().all(|line| stored.output.contains(line));
        if is_corrected {
            (stored.status, stored.exit) = (logged.status, logged.exit);
        }
    }
    corrected
}
