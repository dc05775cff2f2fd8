//! A message in a few lines, for timelines and previews.

use std::borrow::Cow;

use serde::Serialize;

use crate::base::ansi;
use crate::markdown;
use crate::text::excerpt;
use crate::transcript::action::CallAction;
use crate::transcript::{Kind, Message, Part, Role, ToolCall};

#[derive(Serialize)]
pub struct Gist {
    role: Role,
    author: Option<String>,
    is_bot: bool,
    kind: Option<Kind>,
    text: String,
    calls: Vec<CallGist>,
}

#[derive(Serialize)]
struct CallGist {
    name: String,
    subject: String,
    failed: bool,
    /// Its first and last lines.
    output: String,
}

/// How much of a message to keep.
#[derive(Clone, Copy)]
pub struct Length {
    text_bytes: usize,
    calls: usize,
    output_lines: usize,
}

impl Length {
    /// Fills the two lines that the list beside a case has room for.
    pub const ASIDE: Self = Self { text_bytes: 110, calls: 1, output_lines: 0 };
    pub const BRIEF: Self = Self { text_bytes: 240, calls: 1, output_lines: 0 };
    pub const PREVIEW: Self = Self { text_bytes: 600, calls: 2, output_lines: 8 };
}

impl Gist {
    pub fn new(message: &Message, length: Length) -> Self {
        let call = |call: &ToolCall| CallGist {
            name: call.name.clone(),
            subject: excerpt::clip(&ansi::plain(&call.subject()), 160),
            failed: call.outcome.is_failure(),
            output: if length.output_lines == 0 {
                String::new()
            } else {
                ends(&output(call), length.output_lines)
            },
        };
        Self {
            role: message.role,
            author: message.author_name().map(str::to_owned),
            is_bot: message.is_from_bot(),
            kind: message.kind,
            text: text(message, length.text_bytes),
            calls: message.calls().take(length.calls).map(call).collect(),
        }
    }
}

/// The start of what was said, or failing that, of whatever else would tell a reader what it is.
pub fn text(message: &Message, most: usize) -> String {
    let other = message.parts.iter().find_map(|part| match part {
        Part::Reasoning { text } | Part::Injected { text, .. } => Some(text.as_str()),
        Part::File(file) => Some(file.name.as_deref().unwrap_or("A file.")),
        _ => None,
    });
    let has_calls = message.calls().next().is_some();
    let other = if has_calls { None } else { other };
    match message.texts().next().or(message.error.as_deref()).or(other) {
        Some(text) if message.is_typed() => excerpt::plain(text, most),
        Some(text) => markdown::plain_start(text, most),
        None if has_calls => String::new(),
        None => {
            message.meaning().map_or("This message is empty.".into(), |meaning| format!("This is {meaning}."))
        }
    }
}

fn output(call: &ToolCall) -> Cow<'_, str> {
    match call.action() {
        CallAction::Questions(_) if !call.answers.is_empty() => {
            format!("Answer: {}", call.answers.concat().join(", ")).into()
        }
        CallAction::Edit { change, path } if !call.outcome.is_setback() => change.diff(path).into(),
        _ => ansi::plain(&call.output),
    }
}

/// At most `most` lines, from both ends.
fn ends(text: &str, most: usize) -> String {
    const WIDEST: usize = 160;
    let lines = excerpt::both_ends(text.trim_end(), most / 2, "⋯");
    lines.iter().map(|line| excerpt::first_lines(line, 1, WIDEST)).collect::<Vec<_>>().join("\n")
}
