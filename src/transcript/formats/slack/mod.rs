//! A Slack channel from an export, or the API's answer for one thread. One message is each distinct
//! `ts`, in order of time, with replies, bots, joins and tombstones. Records of edits and deletions
//! are not messages.

mod block;
mod directory;
mod message;
mod mrkdwn;

use std::collections::{BTreeMap, BTreeSet, HashMap};

use jiff::{SignedDuration, Timestamp};

pub use self::directory::Directory;
use super::common::export;
use super::format::{Format, Numbering, Reading};
use crate::base::diagnostic::Code;
use crate::transcript::json::{self, Json};
use crate::transcript::{Header, LogProblem, Message, Transcript, number_at};

pub const NAME: &str = "Slack";

pub(super) const FORMAT: Format =
    Format { name: NAME, numbering: Numbering::Counted, is_json: true, detect, read };

fn detect(text: &str) -> bool {
    let answer = json::opening(text);
    let is_error = answer["ok"] == Json::Bool(false) && answer["error"].exists();
    is_message(&answer["messages"][0]) || is_error || is_export_file(text)
}

fn is_message(record: &Json) -> bool {
    // Cline's `ui_messages.json` has these keys too, with other types and a number as the time.
    let is_slacks = record["type"].text() == "message" || record["ts"].as_str().is_some();
    is_slacks && record["ts"].exists() && record["type"].exists() && !record["role"].exists()
}

/// Whether text starts like a day of an export, or like its list of people or channels.
pub fn is_export_file(text: &str) -> bool {
    let Some(list) = text.trim_start().strip_prefix('[') else { return false };
    let first = json::opening(list);
    let is_user = first["team_id"].exists() && first["profile"].exists();
    let is_channel = first["creator"].exists() && first["is_archived"].exists();
    is_message(&first) || is_user || is_channel
}

/// Reads the API's answers, of which a long thread has several.
fn read(text: &str) -> Result<Reading, LogProblem> {
    // A day alone would be numbered from 1, and would name nobody.
    if text.trim_start().starts_with('[') {
        return Err(export::refusal("one file of a Slack export, which is read only as a whole"));
    }
    let answers: Vec<Json> = json::documents(text)?;
    if let Some(error) = answers.iter().find_map(|answer| answer["error"].as_str()) {
        return Err(LogProblem::new(
            Code::DamagedTranscript,
            format!("Slack answered with the error `{error}`"),
        )
        .hint("ask for the thread again"));
    }
    let mut channel = Channel::new(Directory::default());
    let records: Vec<_> = answers.iter().flat_map(|answer| answer["messages"].items()).collect();
    channel.add(&records)?;

    let mut warnings = Vec::new();
    if answers.last().is_some_and(|last| last["has_more"].is_true()) {
        let hint = "ask for the next page with its `cursor`, and add the answer to the end of the file";
        warnings.push(
            LogProblem::new(Code::MissingHistory, "Slack has more messages than this answer holds")
                .hint(hint),
        );
    }
    let threads: BTreeSet<_> = records.iter().map(|record| record["thread_ts"].text()).collect();
    let id =
        threads.first().filter(|ts| threads.len() == 1 && !ts.is_empty()).map(|ts| format!("thread-{ts}"));
    Ok(Reading::new(channel.finish(Header { id, ..Header::default() }), warnings))
}

/// The time that a `ts` such as `1687868094.954009` stands for. A float would lose its last digits.
pub fn time(ts: &str) -> Option<Timestamp> {
    if !ts.bytes().all(|byte| byte.is_ascii_digit() || byte == b'.') {
        return None;
    }
    Timestamp::from_duration(format!("PT{ts}S").parse::<SignedDuration>().ok()?).ok()
}

/// The times of the messages in one day of an export, for a list.
pub fn times(day: &str) -> Result<Vec<Timestamp>, LogProblem> {
    let day = json::mend_surrogates(day);
    let records: Vec<Json> = json::document(&day, 0)?;
    records.iter().filter(|record| is_numbered(record)).map(time_of).collect()
}

fn is_numbered(record: &Json) -> bool {
    !["message_changed", "message_deleted"].contains(&record["subtype"].text())
}

fn time_of(record: &Json) -> Result<Timestamp, LogProblem> {
    time(record["ts"].text()).ok_or_else(|| {
        let message =
            format!("a message has {} as its `ts`, and not seconds in a string", record["ts"].to_value());
        LogProblem::new(Code::DamagedTranscript, message)
            .hint("export it again; messages are numbered by their `ts`")
    })
}

/// A channel that is put together a day at a time, so that its JSON is never all in memory.
pub struct Channel {
    directory: Directory,
    /// Each message, with the time of the one that opens its thread.
    messages: BTreeMap<Timestamp, (Message, Option<Timestamp>)>,
}

impl Channel {
    pub fn new(directory: Directory) -> Self {
        Self { directory, messages: BTreeMap::new() }
    }

    pub fn add_day(&mut self, day: &str) -> Result<(), LogProblem> {
        let day = json::mend_surrogates(day);
        let records: Vec<Json> = json::document(&day, 0)?;
        self.add(&Vec::from_iter(&records))
    }

    fn add(&mut self, records: &[&Json]) -> Result<(), LogProblem> {
        // A message may mention someone whose name only a later one gives.
        for record in records {
            self.directory.learn_from(record);
        }
        for record in records.iter().filter(|record| is_numbered(record)) {
            let sent = time_of(record)?;
            let opener = time(record["thread_ts"].text()).filter(|opener| *opener != sent);
            let message = Message { time: Some(sent), ..message::read(record, &self.directory) };
            self.messages.insert(sent, (message, opener));
        }
        Ok(())
    }

    pub fn finish(self, header: Header) -> Transcript {
        let mut messages = Vec::with_capacity(self.messages.len());
        // Where each thread starts: at its opener, or at its first reply if the export began later.
        let mut starts = HashMap::new();
        for (sent, (mut message, opener)) in self.messages {
            message.number = number_at(messages.len());
            let start = *starts.entry(opener.unwrap_or(sent)).or_insert(message.number);
            if start != message.number {
                message.reply_to = Some(start);
            } else if opener.is_some() {
                message.badges.push("reply in an earlier thread".into());
            }
            messages.push(message);
        }
        Transcript { header: Header { source: Some(NAME.into()), ..header }, messages }
    }
}
