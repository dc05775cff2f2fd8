//! Adds what is new in a log to what an earlier import stored, and moves no number.

use std::collections::{HashMap, HashSet};

use anyhow::{Context, Result, bail};

use super::edits;
use super::fill::filled;
use super::incoming::{IncomingTranscript, LoggedMessage};
use super::migration::UnreadText;
use super::placeholders::PlaceholderMap;
use super::recognise::{Recognised, recognise};
use super::stored::{Edited, StoredMessage, StoredTranscript};
use crate::logs::ledger::comparable::ComparableText;
use crate::redact::placeholder;
use crate::transcript::formats::{Numbering, SCRUBBED, casebook};
use crate::transcript::{Header, Message, Number, Range, Role, Started};

/// What a merge did, by the messages' numbers.
#[derive(Default)]
pub struct MergeChanges {
    pub added: Vec<Number>,
    pub completed: Vec<Number>,
    /// The messages that the log has more of than is stored, and that may have been cut on purpose.
    pub differing: Vec<Number>,
    /// How many messages the ranges left out.
    pub outside: usize,
}

/// Gives each message the number that it had, or else the next free one. On a first import, counted
/// messages start at `first`.
pub fn number(stored: &mut StoredTranscript, incoming: &mut IncomingTranscript, first: Number) -> Result<()> {
    let Recognised { numbers, alike, possible, likely_edited } = recognise(stored, incoming);
    if !is_same_conversation(stored, incoming, alike, possible) {
        bail!("it holds a different conversation; choose another name with `--name`");
    }

    for number in likely_edited {
        stored.lines.entry(number).and_modify(|line| line.edited = Edited::Likely);
    }

    let mut highest = stored.ledger.highest();
    let mut given = HashMap::new();
    for (logged, known) in incoming.log.iter().zip(numbers) {
        let own = logged.message.number;
        let number = match (known, highest) {
            (Some(number), _) => number,
            // A log that stores its numbers keeps them, as long as they are free.
            (None, _) if incoming.numbering == Numbering::Stored && Some(own) > highest => own,
            (None, None) => first,
            (None, Some(highest)) => {
                highest.checked_add(1).context("there are no more message numbers to give")?
            }
        };
        highest = highest.max(Some(number));
        given.insert(own, number);
    }
    for logged in &mut incoming.log {
        logged.message.renumber(|number| given.get(&number).copied().unwrap_or(number));
    }
    Ok(())
}

fn is_same_conversation(
    stored: &StoredTranscript,
    incoming: &IncomingTranscript,
    matched: usize,
    possible: usize,
) -> bool {
    match (&stored.header.id, &incoming.header.id) {
        // A scrubber may have given both the same ID, and one that was redacted tells nothing.
        (Some(old), Some(new))
            if old == new || !(placeholder::has_secret(old) || placeholder::has_secret(new)) =>
        {
            old == new && (matched > 0 || possible == 0 || old != SCRUBBED)
        }
        // Two conversations may well share a system prompt or a greeting.
        _ => matched * 2 > possible || possible == 0,
    }
}

/// Stores the messages that are new or newly in `ranges`, and fills in those that were incomplete.
pub fn store(
    stored: &mut StoredTranscript,
    mut header: Header,
    log: Vec<LoggedMessage>,
    ranges: &[Range],
) -> MergeChanges {
    let mut placeholders = PlaceholderMap::learn(stored, log.iter().map(|logged| &logged.message));
    let unread = UnreadText::find(stored, &log);
    // One that was kept before and is gone now was deleted on purpose.
    let is_deleted = |number: &Number| stored.record.keeps(*number) && !stored.lines.contains_key(number);
    let deleted: HashSet<_> = stored.ledger.0.keys().copied().filter(is_deleted).collect();
    let used_ids: HashSet<_> = stored.lines.values().filter_map(|line| line.message.id.clone()).collect();
    stored.widen(ranges);

    if stored.ledger.0.is_empty() {
        header.visit_text(&mut |text: &mut String, _: &str| placeholders.adapt(text));
        stored.header = header;
    } else {
        // The owner may have scrubbed or removed the title, and the ID is checked already.
        stored.header.earlier = header.earlier.or(stored.header.earlier.take());
    }

    let mut changes = MergeChanges::default();
    let repeated: HashSet<_> = log.iter().filter_map(|logged| logged.message.repeats).collect();
    let last = log.last().map(|logged| logged.message.number);
    let mut left_out = HashMap::new();
    for logged in log {
        let (number, key) = (logged.message.number, logged.key);
        changes.outside += usize::from(!stored.record.keeps(number));
        let awaits_usage = last == Some(number) && lacks_usage(&logged.message);
        let mut is_as_imported = false;
        let mut update = None;
        if let Some(line) = stored.lines.get(&number) {
            update = filled(stored, line, &logged, &unread);
            // Under a key of the first release, a placeholder may have been typed by hand.
            is_as_imported = line.edited == Edited::No
                && (stored.ledger.0[&number].text.is_current() || !line.comparable.has_placeholder());
            if is_left_differing(line, update.as_ref(), &logged) {
                changes.differing.push(number);
            }
        } else if stored.record.keeps(number) && !deleted.contains(&number) {
            update = Some(with_unambiguous_id(with_own_text(logged.message, &left_out), &used_ids));
        } else if !stored.record.keeps(number) && repeated.contains(&number) {
            left_out.insert(number, logged.message);
        }

        stored.ledger.0.insert(number, key);
        stored.record.usage_pending.take_if(|pending| *pending == number && !awaits_usage);
        if let Some(message) = update.and_then(|message| fitted(stored, message, &mut placeholders)) {
            let is_new = !stored.lines.contains_key(&number);
            if is_new { &mut changes.added } else { &mut changes.completed }.push(number);
            if awaits_usage {
                stored.record.usage_pending = Some(number);
            }
            stored.put(message);
        }
        if is_as_imported {
            stored.update_key(number);
        }
    }
    changes
}

fn lacks_usage(message: &Message) -> bool {
    message.role == Role::Assistant && !message.unfinished && message.usage.is_empty()
}

/// Whether the log says more than `line` will after `update`, and nothing shows for sure that it was edited.
fn is_left_differing(line: &StoredMessage, update: Option<&Message>, logged: &LoggedMessage) -> bool {
    match line.edited {
        Edited::No | Edited::Yes => false,
        Edited::Likely => true,
        Edited::Unknown => !ComparableText::of(update.unwrap_or(&line.message))
            .includes(&ComparableText::spoken(&logged.message)),
    }
}

/// A message of the log as it is to be stored, unless it is stored so already.
fn fitted(
    stored: &StoredTranscript,
    mut message: Message,
    placeholders: &mut PlaceholderMap,
) -> Option<Message> {
    let old = stored.lines.get(&message.number).map(|line| &line.message);
    // A finished message keeps its stored author, whose label needs no translating.
    let stored_author = message.author.take_if(|_| old.is_some_and(|old| !old.unfinished));
    for call in message.calls_mut() {
        call.stub = None;
    }
    message.visit_text(&mut |text: &mut String, _: &str| placeholders.adapt(text));
    message.author = stored_author.or(message.author);
    for call in message.calls_mut() {
        call.continues.take_if(|started| !is_stored(stored, started));
    }
    let Some(old) = old else { return Some(message) };
    edits::keep_outside_key(old, &mut message);
    (casebook::message_line(old) != casebook::message_line(&message)).then_some(message)
}

/// A later step names the command that it waits on, which must not bring back one that was cut.
fn is_stored(stored: &StoredTranscript, started: &Started) -> bool {
    let Some(line) = stored.lines.get(&started.message) else { return false };
    // A script has its command somewhere inside it, and a reply may have it in a code block.
    line.message.calls().any(|call| call.subject() == started.command || call.input.is_string())
        || line.message.texts().any(|text| text.contains(&started.command))
}

/// A repeat cannot point to a message that the ranges left out, so it is stored whole.
fn with_own_text(message: Message, left_out: &HashMap<Number, Message>) -> Message {
    match message.repeats.and_then(|original| left_out.get(&original)) {
        Some(original) => {
            Message { number: message.number, id: message.id, time: message.time, ..original.clone() }
        }
        None => message,
    }
}

/// A message that changed under its ID is stored a second time. The ID must still cite the first.
fn with_unambiguous_id(mut message: Message, used: &HashSet<String>) -> Message {
    message.id.take_if(|id| id != SCRUBBED && used.contains(id));
    message
}
