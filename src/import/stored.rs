//! A transcript that an earlier import wrote, and that its owner may have edited since.

use std::collections::BTreeMap;

use anyhow::{Result, anyhow, bail};
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use serde_json::{Map, Value};

use super::ledger::{Key, Ledger};
use crate::transcript::formats::{self, Numbering, casebook};
use crate::transcript::{Header, Message, Number, Range, json};

#[derive(Default)]
pub struct Stored {
    pub header: Header,
    pub record: Record,
    pub ledger: Ledger,
    pub lines: BTreeMap<Number, Line>,
}

/// A message, and its line exactly as the file has it, with any fields that the owner added.
pub struct Line {
    pub message: Message,
    pub text: String,
}

/// What the header remembers for the next import.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Record {
    /// The numbers that are kept. With none, all are.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub ranges: Vec<Range>,
    /// The subagents that have been written, so that a deleted one is not written again.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub subagents: Vec<String>,
    /// Whether pictures were being stored.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub pictures: bool,
    /// The length of each unfinished message as it was written, which shows whether the owner has
    /// edited it since. A hash would let a guess at what they took out be tested.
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
        self.ranges.is_empty() || self.ranges.iter().any(|range| range.contains(number))
    }
}

impl Line {
    fn new(message: Message) -> Self {
        Self { text: casebook::message_line(&message), message }
    }
}

impl Stored {
    pub fn parse(path: &str, text: &str) -> Result<Self> {
        let damaged = || {
            anyhow!(
                "`{path}` cannot be read, so it cannot be added to; `casebook check` says what is wrong with it"
            )
        };
        let reading =
            formats::read(text).ok().filter(|reading| reading.warning.is_none()).ok_or_else(damaged)?;
        if reading.numbering != Numbering::Stored {
            bail!(
                "`{path}` is a raw log, which importing would overwrite; move it out of the site and import it from there"
            );
        }
        let mut lines: Vec<String> = Vec::new();
        let keep = |line: &RawValue, _| {
            lines.push(line.get().to_owned());
            Ok(())
        };
        json::records(&json::mend_surrogates(text), keep).map_err(|_| damaged())?;

        let mut lines = lines.into_iter();
        let mut record: Record = serde_json::from_str(&lines.next().unwrap_or_default())
            .map_err(|error| anyhow!("the header of `{path}` is damaged: {error}"))?;
        record
            .others
            .retain(|key, _| !["casebook", "title", "source", "id", "parent"].contains(&key.as_str()));
        let mut ledger: Ledger = record.numbers.parse().map_err(|()| {
            anyhow!("`numbers` in the header of `{path}` is damaged; restore it from version control")
        })?;
        let line = |(message, text): (Message, String)| {
            ledger.0.entry(message.number).or_insert_with(|| Key::of(&message));
            if message.unfinished {
                record
                    .unfinished
                    .entry(message.number)
                    .or_insert_with(|| casebook::message_line(&message).len());
            }
            // A line with no number of its own would move if one were put in before it.
            let has_number = json::opening(&text)["number"].exists();
            (message.number, if has_number { Line { message, text } } else { Line::new(message) })
        };
        let lines = reading.transcript.messages.into_iter().zip(lines).map(line).collect();
        Ok(Self { header: reading.transcript.header, record, ledger, lines })
    }

    /// Adds or replaces a message.
    pub fn put(&mut self, message: Message) {
        let line = Line::new(message);
        let number = line.message.number;
        self.record.unfinished.remove(&number);
        self.record.unfinished.extend(line.message.unfinished.then_some((number, line.text.len())));
        self.lines.insert(number, line);
    }

    /// Whether a message is unfinished and still as it was written. To finish one that was cut
    /// short by hand would bring back what was cut.
    pub fn may_complete(&self, message: &Message) -> bool {
        message.unfinished
            && self.record.unfinished.get(&message.number) == Some(&casebook::message_line(message).len())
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
        let header = casebook::header_line(Both { header: self.header, record: self.record });
        std::iter::once(header)
            .chain(self.lines.into_values().map(|line| line.text))
            .map(|line| line + "\n")
            .collect()
    }
}
