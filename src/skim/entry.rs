//! A moment in a line or two.

use std::cmp::Reverse;
use std::fmt;

use jiff::Timestamp;
use serde::Serialize;

use super::moment::{FailedCall, Moment, MomentEvent};
use super::{Selection, line, prompt};
use crate::base::{ansi, display};
use crate::markdown;
use crate::text::{error_line, excerpt};
use crate::transcript::{Message, Number, ToolCall};

/// A citation lists this many messages, and gives more as a range.
const MOST_LISTED: usize = 6;

/// These fields are part of the output of `casebook show --outline --json`.
#[derive(Serialize)]
pub struct StoryEntry {
    pub r#type: &'static str,
    /// `[msg pool:12, 14]`.
    pub citation: String,
    pub first: Number,
    pub last: Number,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub time: Option<Timestamp>,
    /// In a conversation of several people.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub author: Option<String>,
    /// It is on a branch that the person went back from.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub abandoned: bool,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub text: String,
    /// The error, the result, the person's answer, or the subagent's transcript.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub detail: Option<String>,
}

impl StoryEntry {
    /// `width` is about the most bytes for each of its texts.
    pub fn new(moment: &Moment, selection: &Selection, width: usize) -> Self {
        let (r#type, text, detail) = match &moment.event {
            MomentEvent::Prompt(text) => prompted(text, width),
            MomentEvent::Task(text) => ("task", markdown::plain_start(text, width), None),
            MomentEvent::Remark(text) => ("said", markdown::plain_start(text, width / 2), None),
            MomentEvent::Conclusion(text) => ("concluded", markdown::plain_start(text, width), None),
            MomentEvent::Failure(failure) => failed(failure, width),
            MomentEvent::Pass(call) => (
                "passed",
                subject(call, width),
                call.result().map(|result| excerpt::plain(&result, width / 2)),
            ),
            MomentEvent::Edit(files) => ("edited", file_list(files, width), None),
            MomentEvent::Subagent(call) => {
                let name = call.subagent.as_ref().and_then(|id| selection.subagents.get(id));
                ("subagent", excerpt::plain(&call.subject(), width / 2), name.cloned())
            }
            MomentEvent::Answer(call) => {
                let answers = call.answers.concat().join(", ");
                ("asked", excerpt::plain(&call.subject(), width / 2), Some(excerpt::plain(&answers, width)))
            }
            MomentEvent::Declined(call) => ("declined", subject(call, width), None),
            MomentEvent::Stop(reason) => ("stopped", excerpt::plain(reason.unwrap_or_default(), width), None),
            MomentEvent::Compaction => ("compacted", String::new(), None),
            MomentEvent::Gap(seconds) => ("gap", format!("{} later", display::duration(*seconds)), None),
        };
        let citation = format!("[msg {}:{}]", selection.name, numbers(&moment.numbers));
        let Message { time, abandoned, ref author, .. } = *moment.message;
        let author =
            author.as_ref().filter(|_| r#type != "gap").map(|author| excerpt::plain(&author.name, 60));
        Self {
            r#type,
            citation,
            first: moment.first(),
            last: moment.last(),
            time,
            author,
            abandoned,
            text,
            detail,
        }
    }

    /// The fewest bytes that any entry of a selection takes.
    pub fn shortest_line(selection: &Selection) -> usize {
        selection.name.len() + "[msg :1] said\n".len()
    }

    /// The fewest bytes that it takes, however it is written.
    pub fn least_bytes(&self) -> usize {
        self.citation.len() + self.text.len() + self.detail.as_ref().map_or(0, String::len)
    }
}

impl fmt::Display for StoryEntry {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{} {}", self.citation, self.r#type)?;
        if let Some(author) = &self.author {
            write!(f, " ({author})")?;
        }
        if self.abandoned {
            write!(f, " (abandoned)")?;
        }
        if !self.text.is_empty() {
            write!(f, ": {}", self.text)?;
        }
        match &self.detail {
            Some(name) if self.r#type == "subagent" => write!(f, " (transcript {name})"),
            Some(detail) => write!(f, "\n    {detail}"),
            None => Ok(()),
        }
    }
}

/// `12, 14, 20`, or for many, `12-80`.
fn numbers(numbers: &[Number]) -> String {
    match numbers {
        [first, .., last] if numbers.len() > MOST_LISTED => format!("{first}-{last}"),
        _ => numbers.iter().map(Number::to_string).collect::<Vec<_>>().join(", "),
    }
}

/// An entry's type, text and detail.
type EntryTexts = (&'static str, String, Option<String>);

/// The texts for a prompt. One is often pasted output, with its error and the person's own words far from the start.
fn prompted(text: &str, width: usize) -> EntryTexts {
    let mut shown = excerpt::plain(text, width);
    if let Some(typed) = prompt::typed_line(text)
        && !shown.contains(excerpt::plain(&typed, width / 4).trim_end_matches('…'))
    {
        shown = format!("{} {}", excerpt::plain(text, width / 2), excerpt::plain(&typed, width / 2));
    }
    let text = ansi::plain(text);
    let error = error_line::reported_error(&text).map(|error| line::joined(&text[error.statement], width));
    let unseen_error = error.filter(|error| !shown.contains(error));
    ("user", shown, unseen_error)
}

fn failed(FailedCall { call, error }: &FailedCall, width: usize) -> EntryTexts {
    let status = match call.exit {
        _ if call.outcome.is_failure_only_in_output() => " (in its output)".to_owned(),
        Some(exit) if exit != 0 => format!(" (exit {exit})"),
        _ => String::new(),
    };
    (
        "failure",
        subject(call, width) + &status,
        error.as_ref().map(|error| line::joined(&error.statement, width)),
    )
}

/// `$ make test`, or `read src/main.rs`.
fn subject(call: &ToolCall, width: usize) -> String {
    let width = (width / 2).max(60);
    match call.command() {
        Some(command) => format!("$ {}", line::command(&command, width)),
        None => excerpt::plain(&format!("{} {}", call.name, line::short_path(&call.subject())), width),
    }
}

/// The files that were changed most often, and how many others there are.
fn file_list(files: &[(&str, usize)], width: usize) -> String {
    let mut files = files.to_vec();
    files.sort_by_key(|(_, count)| Reverse(*count));
    let mut list = String::new();
    for (position, (file, _)) in files.iter().enumerate() {
        let file = excerpt::plain(line::short_path(file), width);
        if position > 0 && list.len() + file.len() > width {
            return format!("{list} and {} more", files.len() - position);
        }
        list += if position > 0 { ", " } else { "" };
        list += &file;
    }
    list
}
