//! A transcript that an earlier import wrote, and that its owner may have edited since.

use std::collections::{BTreeMap, HashSet};

use anyhow::{Result, anyhow, bail};
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use serde_json::{Map, Value};

use super::incoming::Arrival;
use super::ledger::{Content, Key, Ledger};
use super::wording::Wording;
use crate::redact::{Known, Redactor};
use crate::transcript::formats::{self, Numbering, casebook};
use crate::transcript::json::{self, Recovery};
use crate::transcript::{Header, Message, Number, Range, Role, Transcript};

#[derive(Default)]
pub struct Stored {
    pub header: Header,
    pub record: Record,
    pub ledger: Ledger,
    pub lines: BTreeMap<Number, Line>,
    /// The roles in which some message is known to have been stored empty though it was not.
    pub unread_roles: HashSet<Role>,
}

pub struct Line {
    pub message: Message,
    pub wording: Wording,
    /// Exactly as the file has it, with any fields that the owner added.
    pub text: String,
    pub edited: Edited,
}

/// Whether the owner has changed what a message says.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Edited {
    No,
    Yes,
    /// An older key does not tell.
    Unknown,
}

/// What the header remembers for the next import.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Record {
    /// Whether the file's name takes nothing from the log, and so may go out with any of its messages.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub public_name: bool,
    /// The numbers that are kept, in order. With none, all are.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub ranges: Vec<Range>,
    /// The subagents that have been written, so that a deleted one is not written again.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub subagents: Vec<String>,
    /// Whether pictures were being stored.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub pictures: bool,
    /// The length of each unfinished message's line as it was written.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub unfinished: BTreeMap<Number, usize>,
    /// Fields that the owner added.
    #[serde(flatten)]
    others: Map<String, Value>,
    /// The [`Ledger`]. It is long, so it comes last.
    numbers: String,
}

impl Record {
    pub fn keeps(&self, number: Number) -> bool {
        let position = self.ranges.partition_point(|range| range.last < number);
        self.ranges.is_empty() || self.ranges.get(position).is_some_and(|range| range.contains(number))
    }
}

impl Stored {
    pub fn parse(path: &str, text: &str) -> Result<Self> {
        let damaged = || {
            anyhow!(
                "`{path}` cannot be read, so it cannot be added to; `casebook check` says what is wrong with it"
            )
        };
        let reading = formats::read(text).map_err(|_| damaged())?;
        if reading.numbering != Numbering::Stored {
            bail!(
                "`{path}` is a raw log, which importing would overwrite; move it out of the site and import it from there"
            );
        }
        let mut texts: Vec<String> = Vec::new();
        let warnings = json::records(&json::mend_surrogates(text), &Recovery::NONE, |line: &RawValue, _| {
            texts.push(line.get().to_owned());
            Ok(())
        });
        if !warnings.is_ok_and(|warnings| warnings.is_empty()) {
            return Err(damaged());
        }

        let mut texts = texts.into_iter();
        let mut record: Record = serde_json::from_str(&texts.next().unwrap_or_default())
            .map_err(|error| anyhow!("the header of `{path}` is damaged: {error}"))?;
        Range::join(&mut record.ranges);
        record.others.retain(|key, _| !casebook::HEADER_FIELDS.contains(&key.as_str()));
        let Ok(ledger) = record.numbers.parse() else {
            bail!("`numbers` in the header of `{path}` is damaged; restore it from version control");
        };
        let Transcript { header, messages } = reading.transcript;
        let mut stored = Self { header, record, ledger, ..Self::default() };
        for (message, text) in messages.into_iter().zip(texts) {
            stored.add_parsed(message, text);
        }
        Ok(stored)
    }

    fn add_parsed(&mut self, message: Message, mut text: String) {
        let (number, wording) = (message.number, Wording::of(&message));
        // A file that no import wrote has no keys and no lengths.
        let content = self.ledger.0.entry(number).or_insert_with(|| Key::by_words(&message)).content;
        let edited = match content {
            Content::Size(_) if content == Content::size(&wording) => Edited::No,
            Content::Size(_) => Edited::Yes,
            // The key has the words from before redaction, so a placeholder may explain a difference.
            Content::Words(_) if !wording.has_placeholder() && content != Key::by_words(&message).content => {
                Edited::Yes
            }
            Content::Words(_) if message.unfinished => {
                let length = casebook::message_line(&message).len();
                if *self.record.unfinished.entry(number).or_insert(length) == length {
                    Edited::No
                } else {
                    Edited::Yes
                }
            }
            Content::Words(_) => Edited::Unknown,
        };
        // A line with no number of its own would move if one were put in before it.
        if !json::opening(&text)["number"].exists() || casebook::has_hidden_part(&text) {
            text = line_text(&message, &text);
        }
        self.lines.insert(number, Line { message, wording, text, edited });
    }

    /// Takes out `secrets`, and whatever else the rules find that they did not when it was written.
    /// Says how many messages changed.
    pub fn redact(&mut self, redactor: &Redactor, secrets: &Known) -> usize {
        let messages = self.lines.values().map(|line| line.message.clone()).collect();
        let mut redacted = redactor.transcript(Transcript { header: self.header.clone(), messages });
        secrets.redact(&mut redacted);
        let Transcript { header, messages } = redacted.into_inner();
        self.header = header;

        let mut changed = 0;
        for message in messages {
            let (number, old) = (message.number, &self.lines[&message.number]);
            if message == old.message {
                continue;
            }
            let edited = old.edited;
            let line = self.put(message);
            line.edited = edited;
            let content = Content::size(&line.wording);
            if edited == Edited::No {
                self.ledger.0.entry(number).and_modify(|key| key.content = content);
            }
            changed += 1;
        }
        changed
    }

    /// Learns from the log whether the import that wrote this file failed to read whole messages.
    pub fn note_unread(&mut self, arrivals: &[Arrival]) {
        for arrival in arrivals {
            let number = arrival.message.number;
            let Some(line) = self.lines.get(&number).filter(|line| line.message.parts.is_empty()) else {
                continue;
            };
            let role = line.message.role;
            let blank = Content::words(role, "");
            if self.ledger.0[&number].content == blank && arrival.words != blank {
                self.unread_roles.insert(role);
            }
        }
    }

    /// Keeps the messages in `added` from now on, as well as those that are kept already.
    pub fn widen(&mut self, added: &[Range]) {
        if added.is_empty() {
            return;
        }
        let ranges = &mut self.record.ranges;
        if ranges.is_empty() {
            ranges.extend(self.ledger.highest().map(|last| Range { first: 0, last }));
        }
        ranges.extend(added);
        Range::join(ranges);
    }

    /// Adds or replaces a message.
    pub fn put(&mut self, message: Message) -> &mut Line {
        let number = message.number;
        self.record.unfinished.remove(&number);
        if message.unfinished {
            self.record.unfinished.insert(number, casebook::message_line(&message).len());
        }
        let text = match self.lines.remove(&number) {
            Some(old) => line_text(&message, &old.text),
            None => casebook::message_line(&message),
        };
        self.lines.entry(number).or_insert(Line {
            wording: Wording::of(&message),
            message,
            text,
            edited: Edited::No,
        })
    }

    pub fn into_text(mut self) -> String {
        #[derive(Serialize)]
        struct Both {
            #[serde(flatten)]
            header: Header,
            #[serde(flatten)]
            record: Record,
        }
        self.record.numbers = self.ledger.to_string();
        let mut text = casebook::header_line(Both { header: self.header, record: self.record }) + "\n";
        for line in self.lines.into_values() {
            text.extend([&line.text, "\n"]);
        }
        text
    }
}

/// A message's line, with the fields that the owner added to the line that it replaces.
fn line_text(message: &Message, old: &str) -> String {
    let mut text = casebook::message_line(message);
    let written = text.clone();
    let written = json::opening(&written);
    for (key, value) in json::opening(old).fields() {
        if casebook::is_owners_field(key, value) && !written[key.as_ref()].exists() {
            text.pop();
            text.push_str(&format!(",{}:{}}}", Value::from(key.as_ref()), value.to_value()));
        }
    }
    text
}
