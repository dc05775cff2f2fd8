//! casebook's own format: a header line, then one message a line, with explicit numbers.

use std::io::{self, Write};

use jiff::Timestamp;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::Value;

use super::common::blocks;
use super::format::{Format, NameSource, Numbering, Reading};
use crate::base::diagnostic::Code;
use crate::transcript::json::{self, Json, Recovery};
use crate::transcript::{Author, Header, Kind, LogProblem, Message, Number, Part, Role, Transcript, Usage};

const VERSION: u64 = 1;

/// The fields that are read. A file may have others, which are its owner's.
pub const HEADER_FIELDS: &[&str] = &["casebook", "title", "source", "id", "parent", "relation", "earlier"];
const MESSAGE_FIELDS: &[&str] =
    &["number", "id", "role", "time", "kind", "repeats", "model", "error", "unfinished", "text", "parts"];

pub(super) const FORMAT: Format = Format {
    name: "casebook's own format",
    numbering: Numbering::Stored,
    is_json: true,
    detect: is_own_format,
    read,
};

/// A line that git writes around the versions in a merge conflict, named by what follows it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ConflictMarker {
    Ours,
    Base,
    Theirs,
    End,
}

impl ConflictMarker {
    /// No line of JSON starts as a marker does.
    pub fn of(line: &str) -> Option<Self> {
        match line.get(..7)? {
            "<<<<<<<" => Some(Self::Ours),
            "|||||||" => Some(Self::Base),
            "=======" => Some(Self::Theirs),
            ">>>>>>>" => Some(Self::End),
            _ => None,
        }
    }
}

/// Whether `text` starts with a header, even one that is inside a merge conflict.
pub fn is_own_format(mut text: &str) -> bool {
    if ConflictMarker::of(text) == Some(ConflictMarker::Ours) {
        text = text.split_once('\n').unwrap_or_default().1;
    }
    json::opening(text)["casebook"].exists()
}

/// The offset of the first line that is a conflict marker.
pub fn first_conflict_marker(text: &str) -> Option<usize> {
    let mut line_starts =
        std::iter::once(0).chain(memchr::memchr_iter(b'\n', text.as_bytes()).map(|end| end + 1));
    line_starts.find(|start| ConflictMarker::of(&text[*start..]).is_some())
}

#[derive(Serialize)]
struct HeaderLine<H> {
    casebook: u64,
    #[serde(flatten)]
    header: H,
}

#[derive(Deserialize)]
struct MessageLine {
    number: Option<Number>,
    id: Option<String>,
    role: Role,
    #[serde(default, deserialize_with = "if_it_fits")]
    author: String,
    #[serde(default, deserialize_with = "if_it_fits")]
    bot: bool,
    #[serde(default, deserialize_with = "if_it_fits")]
    aliases: Vec<String>,
    #[serde(default, deserialize_with = "if_it_fits")]
    reply_to: Option<Number>,
    #[serde(default, deserialize_with = "if_it_fits")]
    abandoned: bool,
    #[serde(default, deserialize_with = "if_it_fits")]
    badges: Vec<String>,
    #[serde(default, deserialize_with = "if_it_fits")]
    mentions: Vec<String>,
    time: Option<Timestamp>,
    kind: Option<Kind>,
    repeats: Option<Number>,
    model: Option<String>,
    #[serde(default, deserialize_with = "if_it_fits")]
    usage: Usage,
    error: Option<String>,
    unfinished: Option<bool>,
    text: Option<String>,
    parts: Option<Vec<Value>>,
}

/// Whether a field of a message's line is one that casebook does not read.
pub fn is_owners_field(key: &str, value: &Json) -> bool {
    match (key, value) {
        ("author", Json::String(_)) | ("bot" | "abandoned", Json::Bool(_)) => false,
        ("usage", _) => serde_json::from_value::<Usage>(value.to_value()).is_err(),
        ("reply_to", _) => value.integer().is_none_or(|number| Number::try_from(number).is_err()),
        ("aliases" | "badges" | "mentions", Json::Array(items)) => {
            items.iter().any(|item| item.as_str().is_none())
        }
        _ => !MESSAGE_FIELDS.contains(&key),
    }
}

/// Reads a field that was added to the format. Older files may have a field of their owner's under
/// the same name, so a value of another type is passed over.
fn if_it_fits<'de, D: Deserializer<'de>, T: DeserializeOwned + Default>(field: D) -> Result<T, D::Error> {
    Ok(serde_json::from_value(Value::deserialize(field)?).unwrap_or_default())
}

/// Writes a transcript, or some of its messages, in this format.
pub fn write(out: &mut dyn Write, header: &Header, messages: &[Message]) -> io::Result<()> {
    writeln!(out, "{}", header_line(header))?;
    messages.iter().try_for_each(|message| writeln!(out, "{}", message_line(message)))
}

/// `header` is a [`Header`], perhaps with more fields.
pub fn header_line(header: impl Serialize) -> String {
    serde_json::to_string(&HeaderLine { casebook: VERSION, header }).expect("a header has only string keys")
}

pub fn message_line(message: &Message) -> String {
    serde_json::to_string(message).expect("a message has only string keys")
}

fn read(text: &str) -> Result<Reading, LogProblem> {
    if let Some(offset) = first_conflict_marker(text) {
        let hint = "leave the markers, and run `casebook import` for this conversation again; if you keep one side by hand, the other side's citations may lead to the wrong messages";
        return Err(LogProblem::new(Code::MergeConflict, "this transcript has a merge conflict")
            .at(offset)
            .hint(hint));
    }
    let mut header = None;
    let mut name_source = NameSource::Unknown;
    let mut ledger = String::new();
    let mut messages: Vec<Message> = Vec::new();
    let warnings = json::records(text, &Recovery::NONE, |record: Value, offset| {
        match header {
            None => {
                name_source = name_source_in(&record);
                record["numbers"].as_str().unwrap_or_default().clone_into(&mut ledger);
                header = Some(read_header(record).map_err(|problem| problem.at(offset))?);
            }
            Some(_) => {
                let previous = messages.last().map(|message| message.number);
                messages.push(read_message(record, previous).map_err(|problem| problem.at(offset))?);
            }
        }
        Ok(())
    })?;
    let transcript = Transcript { header: header.unwrap_or_default(), messages };
    Ok(Reading { name_source, ledger, ..Reading::new(transcript, warnings) })
}

fn name_source_in(header: &Value) -> NameSource {
    if header["public_name"] == true {
        NameSource::Declared
    } else if header["numbers"].is_string() {
        NameSource::Import
    } else {
        NameSource::Unknown
    }
}

/// Whether a stored line has a part that reading leaves out.
pub fn has_hidden_part(line: &str) -> bool {
    let parts = || Some(serde_json::from_str::<Value>(line).ok()?["parts"].as_array()?.iter().any(is_hidden));
    line.contains(blocks::HIDDEN) && parts() == Some(true)
}

fn is_hidden(part: &Value) -> bool {
    part["type"] == blocks::HIDDEN || (part["type"] == "unknown" && part["name"] == blocks::HIDDEN)
}

fn read_header(record: Value) -> Result<Header, LogProblem> {
    if record["casebook"] != VERSION {
        let message = format!(
            "the header gives version {}, and this casebook reads version {VERSION}",
            record["casebook"]
        );
        return Err(LogProblem::new(Code::UnknownFormat, message)
            .hint("upgrade casebook, or start the file with `{\"casebook\":1}`"));
    }
    serde_json::from_value(record).map_err(|error| {
        LogProblem::new(Code::DamagedTranscript, format!("invalid header: {error}"))
            .hint("a header looks like `{\"casebook\":1,\"title\":\"NCCL hang\"}`")
    })
}

fn read_message(record: Value, previous: Option<Number>) -> Result<Message, LogProblem> {
    let invalid = |error: serde_json::Error| {
        LogProblem::new(Code::DamagedTranscript, format!("invalid message: {error}"))
            .hint("a message looks like `{\"number\":12,\"role\":\"user\",\"time\":\"2026-03-09T11:02:07Z\",\"text\":\"…\"}`")
    };
    let line: MessageLine = serde_json::from_value(record).map_err(invalid)?;
    let number = line.number.unwrap_or_else(|| previous.map_or(1, |previous| previous.saturating_add(1)));
    if let Some(previous) = previous.filter(|previous| number <= *previous) {
        let problem = LogProblem::new(
            Code::DamagedTranscript,
            format!("message {number} comes after message {previous}"),
        );
        return Err(problem.hint("numbers must rise from line to line; gaps are fine"));
    }

    let mut parts = Vec::from_iter(line.text.as_deref().and_then(Part::text));
    for part in line.parts.into_iter().flatten().filter(|part| !is_hidden(part)) {
        let is_known = part["type"].as_str().is_some_and(|name| Part::TYPES.contains(&name));
        parts.push(if is_known {
            serde_json::from_value(part).map_err(invalid)?
        } else {
            Part::unknown(part)
        });
    }
    let MessageLine { id, role, time, kind, repeats, model, error, unfinished, .. } = line;
    Ok(Message {
        number,
        id,
        role,
        author: Author::named(&line.author, line.bot)
            .map(|author| Author { aliases: line.aliases, ..author }),
        reply_to: line.reply_to,
        abandoned: line.abandoned,
        badges: line.badges,
        mentions: line.mentions,
        time,
        kind,
        repeats,
        model,
        usage: line.usage,
        error,
        unfinished: unfinished.unwrap_or_default(),
        parts,
    })
}
