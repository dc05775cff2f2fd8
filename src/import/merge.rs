//! Adds what is new in a log to what an earlier import stored, and moves no number.

use std::collections::HashMap;

use anyhow::{Context, Result, bail};

use super::ledger::Key;
use super::stored::Stored;
use crate::redact::Redactor;
use crate::redact::placeholder::{self, Counters, Placeholder};
use crate::transcript::formats::{Numbering, casebook};
use crate::transcript::{Header, Message, Number, Part, Range, Status, ToolCall, Transcript};

/// Messages whose numbers are settled, ready to be stored.
pub struct Numbered {
    header: Header,
    /// Each with whether its number was given by an earlier import.
    pub messages: Vec<(Message, bool)>,
    keys: Vec<Key>,
}

/// The numbers of the lines that a merge wrote.
#[derive(Default)]
pub struct Changes {
    pub added: Vec<Number>,
    pub completed: Vec<Number>,
    /// How many messages the ranges left out.
    pub outside: usize,
}

/// Redacts a log, and gives each message the number that it had or else the next free one.
pub fn number(
    stored: &Stored,
    transcript: Transcript,
    numbering: Numbering,
    redactor: &Redactor,
) -> Result<Numbered> {
    let keys: Vec<_> = transcript.messages.iter().map(Key::of).collect();
    let Transcript { header, messages } = redactor.transcript(transcript).into_inner();
    let comparable = |message: &Message| {
        placeholder::without_counters(&serde_json::to_string(&message.parts).unwrap_or_default())
    };
    let is_same = |position: usize, number| {
        stored
            .lines
            .get(&number)
            .is_some_and(|line| comparable(&line.message) == comparable(&messages[position]))
    };
    let mut numbers = stored.ledger.recognise(&keys, is_same);
    let mut matched = numbers.iter().flatten().count();
    if let Some((position, number)) = find_grown(stored, &messages, &numbers) {
        numbers[position] = Some(number);
        // Its place alone does not show that this is the same conversation.
        matched += usize::from(
            stored.lines.get(&number).is_none_or(|old| extends(&old.message, &messages[position])),
        );
    }
    check_identity(stored, &header, matched, messages.len())?;

    let mut highest = stored.ledger.highest();
    let mut numbered = Vec::with_capacity(messages.len());
    for (mut message, known) in messages.into_iter().zip(numbers) {
        // A first import keeps the log's own numbers, and so does a later one where they are stored.
        let keeps_own = stored.ledger.0.is_empty()
            || (numbering == Numbering::Stored && highest.is_none_or(|highest| message.number > highest));
        message.number = match known {
            Some(number) => number,
            None if keeps_own => message.number,
            None => {
                highest.unwrap_or(0).checked_add(1).context("there are no more message numbers to give")?
            }
        };
        highest = highest.max(Some(message.number));
        numbered.push((message, known.is_some()));
    }
    Ok(Numbered { header, messages: numbered, keys })
}

/// With no ID and no time, a message that was still being written is known by its place, even if
/// it was deleted since. Gives its position in the log, and its number.
fn find_grown(stored: &Stored, messages: &[Message], numbers: &[Option<Number>]) -> Option<(usize, Number)> {
    let last =
        *stored.record.unfinished.keys().next_back().filter(|last| !numbers.contains(&Some(**last)))?;
    let position = match stored.ledger.0.range(..last).next_back() {
        Some((before, _)) => numbers.iter().position(|number| *number == Some(*before))? + 1,
        None => 0,
    };
    let new = messages.get(position).filter(|new| new.time.is_none() && numbers[position].is_none())?;
    stored.lines.get(&last).is_none_or(|old| old.message.role == new.role).then_some((position, last))
}

fn extends(old: &Message, new: &Message) -> bool {
    old.texts().zip(new.texts()).any(|(old, new)| new.starts_with(old))
}

fn check_identity(stored: &Stored, header: &Header, matched: usize, messages: usize) -> Result<()> {
    let possible = messages.min(stored.ledger.0.len());
    let is_same = match stored.header.id.as_ref().zip(header.id.as_ref()) {
        // A scrubber may have given both the same ID.
        Some((old, new)) => old == new && (matched > 0 || possible == 0 || old != "REDACTED"),
        // Two conversations may well share a system prompt or a greeting.
        None => matched * 2 > possible || possible == 0,
    };
    if !is_same {
        bail!("it holds a different conversation; choose another name with `--name`");
    }
    Ok(())
}

/// Stores the messages that are new or newly in `range`, and finishes those that were unfinished.
pub fn store(
    stored: &mut Stored,
    Numbered { mut header, messages, keys }: Numbered,
    range: Option<Range>,
) -> Changes {
    let mut placeholders = Placeholders::learn(stored, &messages);
    let was_kept: Vec<_> =
        messages.iter().map(|(message, known)| *known && stored.record.keeps(message.number)).collect();
    widen(stored, range);
    header.visit_text(&mut |text: &mut String, _: &str| placeholders.adapt(text));
    // The owner may have scrubbed or removed the title, and the ID is checked already.
    if stored.ledger.0.is_empty() {
        stored.header = header;
    }

    let mut changes = Changes::default();
    for (((mut message, _), key), was_kept) in messages.into_iter().zip(keys).zip(was_kept) {
        let number = message.number;
        stored.ledger.0.insert(number, key);
        changes.outside += usize::from(!stored.record.keeps(number));
        let old = stored.lines.get(&number).map(|line| &line.message);
        // One that was kept before and is gone now was deleted on purpose.
        let is_wanted = old.map_or(!was_kept && stored.record.keeps(number), |old| stored.may_complete(old));
        if !is_wanted {
            continue;
        }
        message.visit_text(&mut |text: &mut String, _: &str| placeholders.adapt(text));
        let message = match old.map(|old| (old, complete(old, message.clone()))) {
            None => {
                changes.added.push(number);
                message
            }
            Some((old, grown)) if casebook::message_line(&grown) != casebook::message_line(old) => {
                changes.completed.push(number);
                grown
            }
            Some(_) => continue,
        };
        stored.put(message);
    }
    changes
}

fn widen(stored: &mut Stored, range: Option<Range>) {
    let Some(range) = range else { return };
    let ranges = &mut stored.record.ranges;
    if ranges.is_empty() {
        ranges.extend(stored.ledger.highest().map(|last| Range { first: 0, last }));
    }
    ranges.push(range);
    Range::join(ranges);
}

/// `new`, but with whatever `old` had finished left as it is stored, in case it was scrubbed.
fn complete(old: &Message, mut new: Message) -> Message {
    let mut new_parts = std::mem::take(&mut new.parts).into_iter().peekable();
    for old in &old.parts {
        let same_type = new_parts.next_if(|new| std::mem::discriminant(new) == std::mem::discriminant(old));
        new.parts.push(match (old, same_type) {
            (Part::Tool(old), Some(Part::Tool(call))) if old.status == Status::Running => {
                let has_input = old.input.as_object().is_some_and(|fields| !fields.is_empty())
                    || (old.input.is_string() && call.input.is_string());
                ToolCall { input: if has_input { old.input.clone() } else { call.input.clone() }, ..*call }
                    .into()
            }
            (Part::Text { text: old }, Some(Part::Text { text })) if text.starts_with(old) => {
                Part::Text { text }
            }
            (Part::Reasoning { text: old }, Some(Part::Reasoning { text })) if text.starts_with(old) => {
                Part::Reasoning { text }
            }
            _ => old.clone(),
        });
    }
    new.parts.extend(new_parts);
    new
}

/// Translates the placeholders of a fresh redaction into those of the stored file.
struct Placeholders {
    known: HashMap<Placeholder, Placeholder>,
    /// Absent on a first import, when there is nothing to fit in with.
    counters: Option<Counters>,
}

impl Placeholders {
    /// A message that both have shows which placeholder stands for which.
    fn learn(stored: &Stored, messages: &[(Message, bool)]) -> Self {
        let in_text =
            |text: &str| placeholder::find(text).map(|(_, placeholder)| placeholder).collect::<Vec<_>>();
        let mut counters = Counters::default();
        counters.observe(stored.header.title.as_deref().unwrap_or_default());
        stored.lines.values().for_each(|line| counters.observe(&line.text));

        let mut known = HashMap::new();
        for (message, _) in messages {
            let Some(line) = stored.lines.get(&message.number) else { continue };
            let old = in_text(&line.text);
            let new = if old.is_empty() { Vec::new() } else { in_text(&casebook::message_line(message)) };
            if (old.len() == new.len() || line.message.unfinished)
                && old.iter().zip(&new).all(|(old, new)| old.kind == new.kind)
            {
                known.extend(new.into_iter().zip(old));
            }
        }
        Self { known, counters: (!stored.ledger.0.is_empty()).then_some(counters) }
    }

    fn adapt(&mut self, text: &mut String) {
        if let Some(counters) = self.counters.as_mut().filter(|_| text.contains('‹')) {
            *text = placeholder::replace(text, |fresh| {
                self.known.entry(fresh).or_insert_with_key(|fresh| counters.next(&fresh.kind)).to_string()
            });
        }
    }
}
