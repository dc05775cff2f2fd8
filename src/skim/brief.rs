//! A message with its prose whole, and everything else in a line or two.

use jiff::Timestamp;
use serde::Serialize;

use super::line;
use crate::base::{ansi, display};
use crate::markdown;
use crate::text::excerpt;
use crate::transcript::action::CallAction;
use crate::transcript::{Kind, Message, Number, Outcome, Part, Role, ToolCall};

/// About the most bytes in a line.
const WIDTH: usize = 200;

/// These fields are the output of `casebook show --brief --json`.
#[derive(Serialize)]
pub struct Brief<'a> {
    pub number: Number,
    pub role: Role,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub author: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reply_to: Option<Number>,
    pub time: Option<Timestamp>,
    pub kind: Option<Kind>,
    pub error: Option<&'a str>,
    pub parts: Vec<BriefPart>,
}

#[derive(Serialize)]
#[serde(tag = "type", rename_all = "lowercase")]
pub enum BriefPart {
    Text { text: String },
    Interjection { text: String },
    Reasoning { text: String },
    Injected { text: String },
    Tool(BriefCall),
    File { name: String },
    Unknown { name: String },
}

#[derive(Serialize)]
pub struct BriefCall {
    pub name: String,
    pub subject: String,
    pub is_command: bool,
    pub failed: bool,
    pub exit: Option<i64>,
    /// How it ended and the line that says most, or how long its output is.
    pub result: String,
}

impl<'a> Brief<'a> {
    pub fn new(message: &'a Message) -> Self {
        let Message { number, role, reply_to, time, kind, .. } = *message;
        let author = message.author_name();
        let parts = message.parts.iter().map(BriefPart::new).collect();
        Self { number, role, author, reply_to, time, kind, error: message.error.as_deref(), parts }
    }
}

impl BriefPart {
    pub fn new(part: &Part) -> Self {
        match part {
            Part::Text { text } => Self::Text { text: ansi::plain(text).into_owned() },
            Part::Interjection { text } => Self::Interjection { text: ansi::plain(text).into_owned() },
            Part::Reasoning { text } => Self::Reasoning { text: markdown::plain_start(text, WIDTH) },
            Part::Injected { text, label } => {
                Self::Injected { text: excerpt::plain(label.as_ref().unwrap_or(text), WIDTH) }
            }
            Part::Tool(call) => Self::Tool(BriefCall::new(call)),
            Part::File(file) => {
                let name = file.name.as_deref().or(file.mime.as_deref()).unwrap_or_default();
                Self::File { name: excerpt::plain(name, WIDTH) }
            }
            Part::Unknown { name, .. } => Self::Unknown { name: excerpt::plain(name, WIDTH) },
        }
    }
}

impl BriefCall {
    fn new(call: &ToolCall) -> Self {
        let command = call.command();
        let subject = match (&command, call.subject()) {
            (Some(command), _) => line::command(command, WIDTH),
            (None, subject) if subject.is_empty() && !call.input.is_null() => {
                excerpt::plain(&call.input.to_string(), WIDTH)
            }
            (None, subject) => excerpt::plain(&subject, WIDTH),
        };
        let ending = call.ending().or_else(|| Some(format!("continued in message {}", call.continued_in?)));
        let mut result: Vec<_> = ending.into_iter().chain(gist(call)).collect();
        result.retain(|piece| !piece.is_empty());
        Self {
            name: excerpt::plain(&call.name, WIDTH),
            subject,
            is_command: command.is_some(),
            failed: call.outcome.is_failure(),
            exit: call.exit,
            result: result.join(": "),
        }
    }
}

/// The line of a call's output that says most, or else how many there are.
fn gist(call: &ToolCall) -> Option<String> {
    if call.outcome.is_failure() {
        return call.error().map(|error| line::joined(&error.statement, WIDTH));
    }
    if call.outcome == Outcome::Cancelled {
        return None;
    }
    if !call.answers.is_empty() {
        return Some(excerpt::plain(&format!("answer: {}", call.answers.concat().join(", ")), WIDTH));
    }
    if let Some(result) = call.result() {
        return Some(excerpt::plain(&result, WIDTH));
    }
    let output = call.output.trim();
    match (call.action(), output.lines().count()) {
        // These only acknowledge the call.
        (CallAction::Edit { .. } | CallAction::Write { .. } | CallAction::Todos(_), _) | (_, 0) => None,
        (CallAction::Subagent { .. }, _) => Some(markdown::plain_start(output, WIDTH)),
        _ if output.len() <= WIDTH => Some(line::joined(output, WIDTH)),
        (_, lines) => Some(format!("({})", display::count(lines, "line"))),
    }
}
