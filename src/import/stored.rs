//! A transcript that an earlier import wrote, and that its owner may have edited since.

use std::collections::BTreeMap;

use anyhow::{Result, anyhow, bail};
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use serde_json::{Map, Value};

use super::migration;
use crate::logs::ledger::comparable::ComparableText;
use crate::logs::ledger::{Ledger, TextKey, first_release};
use crate::redact::{KnownSecrets, Redactor, placeholder};
use crate::transcript::formats::{self, Numbering, casebook};
use crate::transcript::json::{self, Recovery};
use crate::transcript::{Header, Message, Number, Range, Transcript};

#[derive(Default)]
pub struct StoredTranscript {
    pub header: Header,
    pub record: ImportRecord,
    pub ledger: Ledger,
    pub lines: BTreeMap<Number, StoredMessage>,
}

pub struct StoredMessage {
    pub message: Message,
    pub comparable: ComparableText,
    /// The line exactly as the file has it, with any fields that the owner added.
    pub text: String,
    pub edited: Edited,
    /// Whether this import has taken a secret out of it.
    pub is_newly_redacted: bool,
}

/// Whether the owner has changed what a message says.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Edited {
    No,
    Yes,
    /// Its key fits, but the log suggests an edit that the key does not show.
    Likely,
    /// The first release wrote its key, which does not tell.
    Unknown,
}

/// What the header remembers for the next import.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct ImportRecord {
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
    /// The step that ended the log and had no usage, which a tool may write after the step.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub usage_pending: Option<Number>,
    /// Fields that the owner added.
    #[serde(flatten)]
    pub others: Map<String, Value>,
    /// The [`Ledger`]. It is long, so it comes last.
    numbers: String,
}

impl ImportRecord {
    pub fn keeps(&self, number: Number) -> bool {
        let position = self.ranges.partition_point(|range| range.last < number);
        self.ranges.is_empty() || self.ranges.get(position).is_some_and(|range| range.contains(number))
    }
}

impl StoredTranscript {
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
        let mut record: ImportRecord = serde_json::from_str(&texts.next().unwrap_or_default())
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
        let (number, comparable) = (message.number, ComparableText::of(&message));
        let key = self.ledger.0.entry(number).or_insert_with(|| first_release::key(&message)).text;
        let edited = if !key.is_current() {
            migration::edited(key, &message, &comparable, &mut self.record)
        } else if key == TextKey::of(&comparable) {
            Edited::No
        } else {
            Edited::Yes
        };
        // A line with no number of its own would move if one were put in before it.
        if !json::opening(&text)["number"].exists() || casebook::has_hidden_part(&text) {
            text = line_text(&message, &text);
        }
        self.lines
            .insert(number, StoredMessage { message, comparable, text, edited, is_newly_redacted: false });
    }

    /// Takes out `secrets`, and whatever else the rules find that they did not when it was written.
    /// Says how many messages changed.
    pub fn redact(&mut self, redactor: &Redactor, secrets: &KnownSecrets) -> usize {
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
            (line.edited, line.is_newly_redacted) = (edited, true);
            if edited == Edited::No && self.ledger.0[&number].text.is_current() {
                self.update_key(number);
            }
            changed += 1;
        }
        changed
    }

    /// Records that the line with this number is as an import left it.
    pub fn update_key(&mut self, number: Number) {
        let text = TextKey::of(&self.lines[&number].comparable);
        self.ledger.0.entry(number).and_modify(|key| key.text = text);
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
    pub fn put(&mut self, message: Message) -> &mut StoredMessage {
        let number = message.number;
        self.record.unfinished.remove(&number);
        if message.unfinished {
            self.record.unfinished.insert(number, casebook::message_line(&message).len());
        }
        let text = match self.lines.remove(&number) {
            Some(old) => line_text(&message, &old.text),
            None => casebook::message_line(&message),
        };
        self.lines.entry(number).or_insert(StoredMessage {
            comparable: ComparableText::of(&message),
            message,
            text,
            edited: Edited::No,
            is_newly_redacted: false,
        })
    }

    pub fn into_text(mut self) -> String {
        #[derive(Serialize)]
        struct WholeHeader {
            #[serde(flatten)]
            header: Header,
            #[serde(flatten)]
            record: ImportRecord,
        }
        self.record.numbers = self.ledger.to_string();
        let mut text = casebook::header_line(WholeHeader { header: self.header, record: self.record }) + "\n";
        for line in self.lines.into_values() {
            text.extend([&line.text, "\n"]);
        }
        text
    }
}

impl StoredMessage {
    /// The line without what depends on the file that it is in: message numbers, and the counters of
    /// placeholders.
    pub fn portable_text(&self) -> String {
        let mut message = self.message.clone();
        message.renumber(|_| 0);
        placeholder::without_counters(&line_text(&message, &self.text))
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
