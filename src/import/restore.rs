//! Puts back what an earlier import replaced, and today's rules spare.
//!
//! A restored message shows nothing that a first import of the same log would not. Three things still
//! stay out: what the owner removed by hand, what a setting removed, and a secret that was known from
//! some part of the conversation which this log lacks.

use std::collections::{BTreeMap, HashMap, HashSet};

use super::incoming::{IncomingTranscript, LoggedMessage};
use super::placeholders::PlaceholderMap;
use super::stored::{Edited, StoredMessage, StoredTranscript};
use crate::base::ansi;
use crate::logs::ledger::MessageKey;
use crate::logs::ledger::comparable::{ComparableText, normalised};
use crate::logs::ledger::texts::{self, TextPlace};
use crate::redact::placeholder::{self, Placeholder};
use crate::transcript::Number;

/// Surveys every transcript of a conversation before it restores any, since they share their secrets.
#[derive(Default)]
pub struct Restorer {
    /// By the transcript's name.
    surveys: BTreeMap<String, TranscriptSurvey>,
    /// The IDs of the transcripts that an earlier import may have read.
    earlier_ids: HashSet<String>,
    present_ids: HashSet<String>,
    /// Whether the log lacks text that is not stored either, and so may have named any secret.
    has_gap: bool,
    changed_by_hand: Vec<HandChange>,
}

#[derive(Default)]
struct TranscriptSurvey {
    spared: BTreeMap<Number, Vec<SparedValue>>,
    /// Placeholders for secrets, in stored text that the log lacks. That may be where they were found.
    unexplained: HashSet<Placeholder>,
}

/// What the log has where the stored message has a placeholder.
struct SparedValue {
    place: TextPlace,
    /// How many placeholders come before it in that text.
    position: usize,
    placeholder: Placeholder,
    value: String,
}

/// A message that its owner has edited or deleted.
struct HandChange {
    logged: ComparableText,
    /// The line as it is now, unless it is deleted.
    left: Option<(ComparableText, String)>,
    /// Whether it was stored just as the log has it now, with no needless placeholder.
    was_as_logged: bool,
}

impl Restorer {
    /// The messages of `incoming` have their frozen numbers.
    pub fn survey(&mut self, name: &str, stored: &StoredTranscript, incoming: &IncomingTranscript) {
        self.present_ids.extend(incoming.header.id.clone());
        self.earlier_ids.extend(stored.record.subagents.iter().cloned());
        if !stored.record.ranges.is_empty() {
            // A subagent outside the ranges was read for its secrets, and left no record.
            let calls = incoming.log.iter().flat_map(|logged| logged.message.calls());
            self.earlier_ids.extend(calls.filter_map(|call| call.subagent.clone()));
        }

        let log: HashMap<_, _> = incoming.log.iter().map(|logged| (logged.message.number, logged)).collect();
        let mut survey = TranscriptSurvey::default();
        for (number, key) in stored.ledger.0.iter().filter(|(_, key)| **key != MessageKey::RETIRED) {
            let line = stored.lines.get(number);
            let unedited = line.filter(|line| line.edited == Edited::No && key.text.is_current());
            match (log.get(number), unedited) {
                (None, None) => self.has_gap = true,
                (None, Some(line)) => survey.add_unexplained(line),
                (Some(logged), Some(line)) => match spared_values(line, logged) {
                    Some(values) if values.is_empty() => {}
                    Some(values) => drop(survey.spared.insert(*number, values)),
                    None => survey.add_unexplained(line),
                },
                (Some(logged), None) => {
                    let was_as_logged = key.text == logged.key.text;
                    // An older copy of the log may stop inside a step that an earlier import saw whole.
                    let is_partial =
                        logged.message.unfinished || logged.message.calls().any(|call| call.preview);
                    let was_partial = stored.record.unfinished.contains_key(number)
                        || (was_as_logged && stored.ledger.highest() == Some(*number));
                    self.has_gap |= is_partial && !was_partial;
                    if stored.record.keeps(*number) {
                        self.changed_by_hand.push(HandChange {
                            logged: logged.comparable.clone(),
                            left: line.map(|line| (line.comparable.clone(), line.text.clone())),
                            was_as_logged,
                        });
                    }
                }
            }
        }
        self.surveys.insert(name.to_owned(), survey);
    }

    /// Restores the messages of one surveyed transcript, and says how many.
    pub fn restore(&self, name: &str, stored: &mut StoredTranscript, log: &[LoggedMessage]) -> usize {
        let survey = &self.surveys[name];
        // A placeholder in another file does not say which value it stands for.
        let is_whole = !self.has_gap
            && self.earlier_ids.is_subset(&self.present_ids)
            && self.surveys.iter().all(|(other, survey)| other == name || survey.unexplained.is_empty());
        if survey.spared.is_empty() || !is_whole {
            return 0;
        }

        let mut placeholders = PlaceholderMap::learn(stored, log.iter().map(|logged| &logged.message));
        let mut stays_by_value = HashMap::new();
        let mut restored = 0;
        for (number, values) in &survey.spared {
            let must_stay = values.iter().any(|spared| {
                *stays_by_value.entry((&spared.placeholder, &spared.value)).or_insert_with(|| {
                    survey.unexplained.contains(&spared.placeholder)
                        || self.changed_by_hand.iter().any(|change| change.removed(spared))
                })
            });
            if must_stay {
                continue;
            }
            let old = &stored.lines[number].message;
            let (old_texts, mut message) = (texts::of_message(old), old.clone());
            for in_one_text in values.chunk_by(|one, other| one.place == other.place) {
                let place = in_one_text[0].place;
                texts::set(
                    &mut message,
                    place,
                    with_values(&old_texts[&place], in_one_text, &mut placeholders),
                );
            }
            if message != *old {
                stored.put(message);
                stored.update_key(*number);
                restored += 1;
            }
        }
        restored
    }
}

impl TranscriptSurvey {
    fn add_unexplained(&mut self, line: &StoredMessage) {
        let found = placeholder::find(&line.text).map(|(_, placeholder)| placeholder);
        self.unexplained.extend(found.filter(Placeholder::is_secret));
    }
}

impl HandChange {
    /// Whether this change may have been made to take the value out.
    fn removed(&self, spared: &SparedValue) -> bool {
        let value = normalised(&spared.value);
        let count = |text: &ComparableText| {
            text.pieces.iter().map(|piece| piece.matches(&value).count()).sum::<usize>()
        };
        match &self.left {
            None => self.was_as_logged && count(&self.logged) > 0,
            Some((left, line)) => {
                count(left) < count(&self.logged)
                    && (self.was_as_logged || !line.contains(&spared.placeholder.to_string()))
            }
        }
    }
}

/// What can be restored in `line`. Gives nothing if the log's message lacks some of the line's text.
fn spared_values(line: &StoredMessage, logged: &LoggedMessage) -> Option<Vec<SparedValue>> {
    if !line.comparable.has_placeholder() || logged.comparable.includes(&line.comparable) {
        return Some(Vec::new());
    }
    if logged.is_edited_at_source() {
        return None;
    }
    let may_have_grown = line.message.unfinished;
    let logged_texts = texts::of_message(&logged.message);
    let mut spared = Vec::new();
    for (place, raw) in texts::of_message(&line.message) {
        let placeholders: Vec<_> = placeholder::find(&raw).map(|(_, placeholder)| placeholder).collect();
        if placeholders.is_empty() && may_have_grown {
            continue;
        }
        let (old, new) = (ansi::plain(&raw), ansi::plain(logged_texts.get(&place)?));
        if normalised(&old) == normalised(&new) {
            continue;
        }
        let mut fragments = between_placeholders(&old);
        if fragments.len() != placeholders.len() + 1 {
            return None;
        }
        if may_have_grown && gaps_from_start(&fragments, &new).is_none() {
            fragments.push("");
        }
        let values = gaps_from_start(&fragments, &new)?;
        // If the text splits in two ways, a value might take in part of one that has to stay out.
        if placeholders.iter().any(Placeholder::is_from_setting)
            && gaps_from_end(&fragments, &new).as_ref() != Some(&values)
        {
            continue;
        }
        for (position, (placeholder, value)) in placeholders.into_iter().zip(values).enumerate() {
            if value.is_empty() {
                return None;
            }
            let is_still_replaced = between_placeholders(value) == ["", ""];
            if !is_still_replaced && !placeholder.is_from_setting() {
                spared.push(SparedValue { place, position, placeholder, value: value.to_owned() });
            }
        }
    }
    // A placeholder that was typed over a value of its own length may leave the key as it was. The log's
    // key shows that, but only if nothing else in the message is redacted in another way.
    let keeps_length = |spared: &SparedValue| {
        normalised(&spared.value).len() == normalised(&spared.placeholder.to_string()).len()
    };
    if (spared.len() > 1 || line.is_newly_redacted) && spared.iter().any(keeps_length) {
        spared.clear();
    }
    Some(spared)
}

/// The text before, between and after the placeholders.
fn between_placeholders(text: &str) -> Vec<&str> {
    let mut fragments = Vec::new();
    let mut from = 0;
    for (span, _) in placeholder::find(text) {
        fragments.push(&text[from..span.start]);
        from = span.end;
    }
    fragments.push(&text[from..]);
    fragments
}

/// What `text` has between the fragments, if it starts with the first and ends with the last. Each of the
/// others is taken where it first occurs.
fn gaps_from_start<'a>(fragments: &[&str], text: &'a str) -> Option<Vec<&'a str>> {
    let [first, middle @ .., last] = fragments else { return None };
    let mut rest = text.strip_prefix(first)?.strip_suffix(last)?;
    let mut gaps = Vec::new();
    for fragment in middle {
        let (gap, after) = rest.split_once(fragment)?;
        gaps.push(gap);
        rest = after;
    }
    gaps.push(rest);
    Some(gaps)
}

/// As [`gaps_from_start`], but each fragment is taken where it last occurs.
fn gaps_from_end<'a>(fragments: &[&str], text: &'a str) -> Option<Vec<&'a str>> {
    let [first, middle @ .., last] = fragments else { return None };
    let mut rest = text.strip_prefix(first)?.strip_suffix(last)?;
    let mut gaps = Vec::new();
    for fragment in middle.iter().rev() {
        let (before, gap) = rest.rsplit_once(fragment)?;
        gaps.push(gap);
        rest = before;
    }
    gaps.push(rest);
    gaps.reverse();
    Some(gaps)
}

/// `text` with `values`, which are in order, in place of their placeholders.
fn with_values(text: &str, values: &[SparedValue], placeholders: &mut PlaceholderMap) -> String {
    let mut values = values.iter().peekable();
    let mut position = 0;
    placeholder::replace(text, |placeholder| {
        let spared = values.next_if(|spared| spared.position == position);
        position += 1;
        let Some(spared) = spared else { return placeholder.to_string() };
        // A path that was replaced whole may still hold a user's name.
        let mut value = spared.value.clone();
        placeholders.adapt(&mut value);
        value
    })
}
