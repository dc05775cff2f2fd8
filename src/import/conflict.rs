//! Settles git's merge conflict in a transcript that two people have imported onto.
//!
//! Each side may have cited any number that it gave. A number that the sides gave to different messages
//! is therefore retired, so that a citation of it is an error, and both messages get new numbers.

use std::collections::{BTreeMap, BTreeSet, HashMap, VecDeque};
use std::fmt;

use anyhow::{Context, Result, bail};

use super::placeholders::PlaceholderMap;
use super::recognise::has_grown;
use super::stored::{Edited, StoredMessage, StoredTranscript};
use crate::logs::ledger::comparable::ComparableText;
use crate::logs::ledger::{MessageKey, TextKey};
use crate::transcript::formats::casebook::ConflictMarker;
use crate::transcript::{Number, Range};

/// A number that meant one message on each side, and the numbers that those two have now.
pub struct RetiredNumber {
    pub number: Number,
    pub ours: Number,
    pub theirs: Number,
}

impl fmt::Display for RetiredNumber {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Self { number, ours, theirs } = self;
        write!(
            f,
            "the two sides gave the number {number} to different messages, so nothing has it now; change a citation of it to {ours} for the first side of the conflict, or to {theirs} for the second"
        )
    }
}

/// As git calls them: ours comes first in each conflict.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum MergeSide {
    Ours,
    Theirs,
}

/// All that one side knows of a number.
struct NumberEntry {
    side: MergeSide,
    key: MessageKey,
    line: Option<StoredMessage>,
    /// Whether it is within the ranges. If so and there is no line, it was deleted.
    is_kept: bool,
    unfinished_length: Option<usize>,
    is_usage_pending: bool,
}

/// Makes one transcript of a `text` that has conflict markers. `logged_title` is the log's own title.
pub fn settle(
    path: &str,
    text: &str,
    logged_title: Option<&str>,
) -> Result<(StoredTranscript, Vec<RetiredNumber>)> {
    let [ours, theirs] = sides(text).context("its markers are not as git writes them")?;
    let is_header_shared = ours.lines().next() == theirs.lines().next();
    let (mut ours, mut theirs) =
        (StoredTranscript::parse(path, &ours)?, StoredTranscript::parse(path, &theirs)?);
    if is_header_shared && !ours.lines.keys().eq(theirs.lines.keys()) {
        bail!(
            "it does not show whether the lines that one side lacks were added or deleted; the sides agree on every number, so keep the lines that you want and delete the markers"
        );
    }
    let shared = theirs.lines.iter().filter(|(number, _)| {
        ours.ledger.0.get(number).is_some_and(|key| has_same_id_and_time(*key, theirs.ledger.0[number]))
    });
    let mut placeholders = PlaceholderMap::learn(&ours, shared.map(|(_, line)| &line.message));
    let (entries, retired) =
        join(take_entries(&mut ours, MergeSide::Ours), take_entries(&mut theirs, MergeSide::Theirs))?;
    let mut settled = join_headers(ours, theirs, &entries, logged_title)?;

    let moves: HashMap<_, _> = retired.iter().map(|retired| (retired.number, retired)).collect();
    for (number, entry) in entries {
        settled.ledger.0.insert(number, entry.key);
        settled.record.unfinished.extend(entry.unfinished_length.map(|length| (number, length)));
        if entry.is_usage_pending {
            settled.record.usage_pending = Some(number);
        }
        let Some(line) = entry.line else { continue };
        let mut message = line.message.clone();
        message.renumber(|old| match (moves.get(&old), entry.side) {
            (Some(retired), MergeSide::Ours) => retired.ours,
            (Some(retired), MergeSide::Theirs) => retired.theirs,
            (None, _) => old,
        });
        if entry.side == MergeSide::Theirs {
            message.visit_text(&mut |text: &mut String, _: &str| placeholders.adapt(text));
        }
        let (is_changed, edited) = (message != line.message, line.edited);
        settled.lines.insert(number, line);
        if is_changed {
            settled.put(message).edited = edited;
        }
    }
    Ok((settled, retired))
}

/// The file as it would be with our side of every conflict, and with theirs.
fn sides(text: &str) -> Option<[String; 2]> {
    use ConflictMarker::{Base, End, Ours, Theirs};
    let [mut ours, mut theirs] = [String::new(), String::new()];
    let mut last_marker = End;
    for line in text.split_inclusive('\n') {
        match (last_marker, ConflictMarker::of(line)) {
            (End, Some(next @ Ours))
            | (Ours, Some(next @ (Base | Theirs)))
            | (Base, Some(next @ Theirs))
            | (Theirs, Some(next @ End)) => last_marker = next,
            (_, Some(_)) => return None,
            (Ours, None) => ours.push_str(line),
            (Base, None) => {}
            (Theirs, None) => theirs.push_str(line),
            (End, None) => {
                ours.push_str(line);
                theirs.push_str(line);
            }
        }
    }
    (last_marker == End).then_some([ours, theirs])
}

/// Leaves `stored` with only its header, and what its record says of the whole file.
fn take_entries(stored: &mut StoredTranscript, side: MergeSide) -> BTreeMap<Number, NumberEntry> {
    let mut entries = BTreeMap::new();
    let usage_pending = stored.record.usage_pending.take();
    for (number, key) in std::mem::take(&mut stored.ledger.0) {
        let line = stored.lines.remove(&number);
        let is_kept = line.is_some() || stored.record.keeps(number);
        let unfinished_length = stored.record.unfinished.remove(&number);
        let is_usage_pending = usage_pending == Some(number);
        entries.insert(number, NumberEntry { side, key, line, is_kept, unfinished_length, is_usage_pending });
    }
    entries
}

fn join_headers(
    mut ours: StoredTranscript,
    theirs: StoredTranscript,
    entries: &BTreeMap<Number, NumberEntry>,
    logged_title: Option<&str>,
) -> Result<StoredTranscript> {
    if ours.header.id != theirs.header.id {
        bail!(
            "its sides hold different conversations; keep one side, and import the other under another name"
        );
    }
    // A title that is not the log's may be an edit, which stays.
    if ours.header.title.as_deref() == logged_title {
        ours.header.title.clone_from(&theirs.header.title);
    }
    for (what, is_settled) in [
        ("`title`", [ours.header.title.as_deref(), logged_title].contains(&theirs.header.title.as_deref())),
        ("`public_name`", ours.record.public_name == theirs.record.public_name),
        ("the fields that were added by hand", ours.record.others == theirs.record.others),
    ] {
        if !is_settled {
            bail!(
                "its two headers differ in {what}; make that the same in both, leave the markers, and import again"
            );
        }
    }
    ours.header.source = ours.header.source.or(theirs.header.source);
    ours.header.earlier = ours.header.earlier.or(theirs.header.earlier);

    let record = &mut ours.record;
    record.pictures |= theirs.record.pictures;
    for id in theirs.record.subagents {
        if !record.subagents.contains(&id) {
            record.subagents.push(id);
        }
    }
    record.ranges.extend(theirs.record.ranges);
    if !record.ranges.is_empty() {
        // One side's range may cover a number that only the other gave, and left out. It was not deleted.
        let next = entries.keys().next_back().map_or(0, |highest| highest.saturating_add(1));
        record.ranges.retain(|range| range.last >= next);
        record.ranges.iter_mut().for_each(|range| range.first = range.first.max(next));
        let kept = entries.iter().filter(|(_, entry)| entry.is_kept);
        record.ranges.extend(kept.map(|(number, _)| Range::single(*number)));
        Range::join(&mut record.ranges);
    }
    Ok(ours)
}

/// Gives every message of either side one number.
fn join(
    mut ours: BTreeMap<Number, NumberEntry>,
    mut theirs: BTreeMap<Number, NumberEntry>,
) -> Result<(BTreeMap<Number, NumberEntry>, Vec<RetiredNumber>)> {
    let mut joined = JoinedEntries::default();
    let mut clashes = Vec::new();
    for number in BTreeSet::from_iter(ours.keys().chain(theirs.keys()).copied()) {
        let entry = match (ours.remove(&number), theirs.remove(&number)) {
            (Some(one), Some(other)) if is_same_message(&one, &other) => choose(number, one, other)?,
            // Nobody can have cited a message that was left out.
            (Some(one), Some(other)) if !other.is_kept => one,
            (Some(one), Some(other)) if !one.is_kept => other,
            (Some(one), Some(other)) => {
                let retired = NumberEntry {
                    key: MessageKey::RETIRED,
                    line: None,
                    unfinished_length: None,
                    is_usage_pending: false,
                    ..one
                };
                clashes.push((number, one, other));
                retired
            }
            (one, other) => {
                joined.add_one_sided(number, one.or(other).expect("one side gave the number"));
                continue;
            }
        };
        joined.entries.insert(number, entry);
    }

    let mut retired = Vec::new();
    for (number, one, other) in clashes {
        // A side that has settled a conflict before may have retired the number already.
        let mut place = |entry: NumberEntry| {
            if entry.key == MessageKey::RETIRED { Ok(number) } else { joined.place(number, entry) }
        };
        retired.push(RetiredNumber { number, ours: place(one)?, theirs: place(other)? });
    }
    Ok((joined.entries, retired))
}

#[derive(Default)]
struct JoinedEntries {
    entries: BTreeMap<Number, NumberEntry>,
    /// The numbers of the messages that only one side is known to have, by that side and [`identity`].
    one_sided: HashMap<(MergeSide, MessageKey), VecDeque<Number>>,
}

impl JoinedEntries {
    fn add_one_sided(&mut self, number: Number, entry: NumberEntry) {
        self.one_sided.entry((entry.side, identity(entry.key))).or_default().push_back(number);
        self.entries.insert(number, entry);
    }

    /// Gives a message that lost the number `old` the one that the other side has for it, or else a new one.
    fn place(&mut self, old: Number, entry: NumberEntry) -> Result<Number> {
        let other_side = if entry.side == MergeSide::Ours { MergeSide::Theirs } else { MergeSide::Ours };
        if let Some(numbers) = self.one_sided.get_mut(&(other_side, identity(entry.key)))
            && let Some(position) =
                numbers.iter().position(|number| is_same_message(&self.entries[number], &entry))
            && let Some(number) = numbers.remove(position)
            && let Some(twin) = self.entries.remove(&number)
        {
            self.entries.insert(number, choose(old, twin, entry)?);
            return Ok(number);
        }
        let highest = self.entries.keys().next_back().unwrap_or(&old);
        let number = highest.checked_add(1).context("there are no more message numbers to give")?;
        self.add_one_sided(number, entry);
        Ok(number)
    }
}

/// What stays the same in a message's key as it grows: its ID and time, or with neither, the whole key.
fn identity(key: MessageKey) -> MessageKey {
    if key.has_id() || key.has_time() { MessageKey { text: TextKey::NONE, ..key } } else { key }
}

fn has_same_id_and_time(one: MessageKey, other: MessageKey) -> bool {
    (one.id, one.time) == (other.id, other.time)
}

impl NumberEntry {
    fn text(&self) -> Option<&str> {
        Some(&self.line.as_ref()?.text)
    }

    fn unedited(&self) -> Option<&StoredMessage> {
        self.line.as_ref().filter(|line| line.edited == Edited::No)
    }

    fn is_incomplete(&self) -> bool {
        self.unfinished_length.is_some() || self.is_usage_pending
    }
}

/// Where an edit or a deletion hides the answer it is yes, and [`choose`] refuses to guess.
fn is_same_message(one: &NumberEntry, other: &NumberEntry) -> bool {
    if one.key == other.key || (one.text().is_some() && one.text() == other.text()) {
        return true;
    }
    if !has_same_id_and_time(one.key, other.key) || [one.key, other.key].contains(&MessageKey::RETIRED) {
        return false;
    }
    let (Some(one_line), Some(other_line)) = (one.unedited(), other.unedited()) else { return true };
    let continues = |old: &StoredMessage, new: &StoredMessage| {
        if one.key.has_id() || one.key.has_time() {
            ComparableText::spoken(&new.message).may_continue(&ComparableText::spoken(&old.message))
        } else {
            has_grown(old, &new.comparable, old.message.unfinished)
        }
    };
    continues(one_line, other_line) || continues(other_line, one_line)
}

/// Of two versions of a message, the one to keep: a deletion or an edit, or else the more complete.
fn choose(number: Number, one: NumberEntry, other: NumberEntry) -> Result<NumberEntry> {
    if !one.is_kept || !other.is_kept {
        return Ok(if one.is_kept { one } else { other });
    }
    let portable = |entry: &NumberEntry| entry.line.as_ref().map(StoredMessage::portable_text);
    if one.text() == other.text() || portable(&one) == portable(&other) {
        // If git took this line from one side, only that side's key fits it.
        let rank = |entry: &NumberEntry| (entry.key.text.is_current(), entry.unedited().is_some());
        return Ok(if rank(&other) > rank(&one) { other } else { one });
    }
    let is_surely_same = identity(one.key) == identity(other.key);
    let is_first = match (&one.line, &other.line) {
        (None, _) | (_, None) => is_surely_same.then_some(one.line.is_none()),
        (Some(first), Some(second)) => match (first.edited, second.edited) {
            (Edited::Yes, Edited::No) | (Edited::No, Edited::Yes) => {
                is_surely_same.then_some(first.edited == Edited::Yes)
            }
            (Edited::No, Edited::No) => {
                // Under one key, two complete lines differ only if somebody has changed one of them.
                let is_from_imports = one.key != other.key
                    || (first.comparable == second.comparable
                        && one.is_incomplete() != other.is_incomplete());
                let rank = |entry: &NumberEntry, line: &StoredMessage| {
                    (!entry.is_incomplete(), line.comparable.placeholders(), line.text.len())
                };
                is_from_imports.then(|| rank(&one, first) >= rank(&other, second))
            }
            _ => None,
        },
    };
    match is_first {
        Some(true) => Ok(one),
        Some(false) => Ok(other),
        None => bail!(
            "its sides differ in message {number}, and either may hold an edit; make that line the same on both sides, leave the markers, and import again"
        ),
    }
}
