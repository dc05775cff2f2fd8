//! Adds what is new in a log to what an earlier import stored, and moves no number.

use std::collections::{HashMap, HashSet};

use anyhow::{Context, Result, bail};

use super::comparable::ComparableText;
use super::fill::filled;
use super::incoming::{IncomingTranscript, LoggedMessage};
use super::ledger::TextKey;
use super::migration::UnreadText;
use super::placeholders::PlaceholderMap;
use super::recognise::{Recognised, recognise};
use super::stored::{Edited, StoredTranscript};
use crate::transcript::formats::{Numbering, SCRUBBED, casebook};
use crate::transcript::{Header, Message, Number, Range, Started};

/// What a merge did, by the messages' numbers.
#[derive(Default)]
pub struct MergeChanges {
    pub added: Vec<Number>,
    pub completed: Vec<Number>,
    /// Those that the log has more of than is stored, and that may have been cut on purpose.
    pub differing: Vec<Number>,
    /// How many messages the ranges left out.
    pub outside: usize,
}

/// Gives each message the number that it had, or else the next free one. On a first import, counted
/// messages start at `first`.
pub fn number(stored: &StoredTranscript, incoming: &mut IncomingTranscript, first: Number) -> Result<()> {
    let Recognised { numbers, alike, possible } = recognise(stored, incoming);
    if !is_same_conversation(stored, incoming, alike, possible) {
        bail!("it holds a different conversation; choose another name with `--name`");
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
        // A scrubber may have given both the same ID.
        (Some(old), Some(new)) => old == new && (matched > 0 || possible == 0 || old != SCRUBBED),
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
    let mut placeholders = PlaceholderMap::learn(stored, &log);
    let mut adapt = |text: &mut String, _: &str| placeholders.adapt(text);
    let unread = UnreadText::find(stored, &log);
    // One that was kept before and is gone now was deleted on purpose.
    let is_deleted = |number: &Number| stored.record.keeps(*number) && !stored.lines.contains_key(number);
    let deleted: HashSet<_> = stored.ledger.0.keys().copied().filter(is_deleted).collect();
    let used_ids: HashSet<_> = stored.lines.values().filter_map(|line| line.message.id.clone()).collect();
    stored.widen(ranges);

    if stored.ledger.0.is_empty() {
        header.visit_text(&mut adapt);
        stored.header = header;
    } else {
        // The owner may have scrubbed or removed the title, and the ID is checked already.
        stored.header.earlier = header.earlier.or(stored.header.earlier.take());
    }

    let mut changes = MergeChanges::default();
    let repeated: HashSet<_> = log.iter().filter_map(|logged| logged.message.repeats).collect();
    let mut left_out = HashMap::new();
    for logged in log {
        let number = logged.message.number;
        changes.outside += usize::from(!stored.record.keeps(number));
        let mut key = logged.key;
        let mut update = None;
        if let Some(line) = stored.lines.get(&number) {
            update = filled(stored, line, &logged, &unread);
            if update.is_none() && line.edited == Edited::No {
                key.text = TextKey::of(&line.comparable);
            }
            let now = update.as_ref().map_or(line.comparable.clone(), ComparableText::of);
            if line.edited == Edited::Unknown && !now.includes(&ComparableText::spoken(&logged.message)) {
                changes.differing.push(number);
            }
        } else if stored.record.keeps(number) && !deleted.contains(&number) {
            update = Some(with_unambiguous_id(with_own_text(logged.message, &left_out), &used_ids));
        } else if !stored.record.keeps(number) && repeated.contains(&number) {
            left_out.insert(number, logged.message);
        }
        stored.ledger.0.insert(number, key);

        let Some(mut message) = update else { continue };
        for call in message.calls_mut() {
            call.stub = None;
        }
        // A finished message keeps its stored author, whose label needs no translating.
        let is_finished = stored.lines.get(&number).is_some_and(|line| !line.message.unfinished);
        let stored_author = message.author.take_if(|_| is_finished);
        message.visit_text(&mut adapt);
        message.author = stored_author.or(message.author);
        for call in message.calls_mut() {
            call.continues.take_if(|started| !is_stored(stored, started));
        }
        match stored.lines.get(&number) {
            None => changes.added.push(number),
            Some(old) if casebook::message_line(&old.message) == casebook::message_line(&message) => continue,
            Some(_) => changes.completed.push(number),
        }
        stored.put(message);
    }
    changes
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
