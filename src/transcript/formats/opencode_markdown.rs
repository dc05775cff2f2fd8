//! The Markdown that opencode's `/export` and `/copy` give. One message is a heading `## User` or
//! `## Assistant` after a rule.
//!
//! Nothing marks where `_Thinking:_` ends and the reply begins, so both stay text, as they were written.

use std::sync::LazyLock;

use regex::Regex;

use super::common::sections;
use super::format::{Format, Numbering, Reading};
use crate::base::diagnostic::Code;
use crate::transcript::{Header, LogProblem, Message, Part, Role, Status, ToolCall, Transcript, json};

pub(super) const FORMAT: Format = Format {
    name: "opencode's exported Markdown",
    numbering: Numbering::Counted,
    is_json: false,
    detect: |text| OPENING.is_match(text) && HEADING.is_match(text),
    read,
};

static OPENING: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"\A\s*# (?<title>.*?) *\n *\n\*\*Session ID:\*\* (?<id>\S+) *\n\*\*Created:\*\* ")
        .expect("the pattern is valid")
});
/// The details are the agent, the model and perhaps the time taken.
static HEADING: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?m)^--- *\n *\n## (?:(?<user>User)|Assistant(?: \((?<details>.*)\))?) *$")
        .expect("the pattern is valid")
});
/// Older releases put a fence around the whole call.
static CALL: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?m)^(?:\*\*Tool: (?<name>\S+)\*\*|```\nTool: (?<fenced_name>\S+))$")
        .expect("the pattern is valid")
});

fn read(text: &str) -> Result<Reading, LogProblem> {
    let text = text.trim_end();
    let mut messages = Vec::new();
    for (heading, body) in sections::split(text.strip_suffix("\n---").unwrap_or(text), &HEADING).1 {
        let model = heading.name("details").and_then(|details| details.as_str().split(" · ").nth(1));
        messages.push(match heading.name("user") {
            Some(_) => Message { parts: Vec::from_iter(prose(body)), ..Message::new(Role::User) },
            None => Message {
                parts: step(body),
                model: model.map(str::to_owned),
                ..Message::new(Role::Assistant)
            },
        });
    }
    // A later export may have more of the last step.
    if let Some(last) = messages.last_mut() {
        last.unfinished = last.role == Role::Assistant;
    }
    let mut header = Header { source: Some("opencode".into()), ..Header::default() };
    if let Some(opening) = OPENING.captures(text) {
        header.title = Some(opening["title"].to_owned());
        // The session's own log has other numbers, so `import` must not take the two for one.
        header.id = Some(format!("{}-markdown", &opening["id"]));
    }
    let warnings = Vec::from_iter(missing_start(&messages));
    Ok(Reading::new(Transcript { header, messages }, warnings))
}

fn missing_start(messages: &[Message]) -> Option<LogProblem> {
    /// opencode exports only the messages that its window has loaded.
    const MOST_EXPORTED: usize = 100;
    if messages.len() != MOST_EXPORTED && messages.first()?.role == Role::User {
        return None;
    }
    let message = format!(
        "the conversation may begin earlier, since opencode exports only its last {MOST_EXPORTED} messages as Markdown"
    );
    Some(LogProblem::new(Code::MissingHistory, message).hint("for all of it, run `casebook import opencode`"))
}

fn prose(text: &str) -> Option<Part> {
    Part::text(text.trim_end().trim_start_matches('\n'))
}

fn step(body: &str) -> Vec<Part> {
    let (before, calls) = sections::split(body, &CALL);
    let mut parts = Vec::from_iter(prose(before));
    for (heading, mut rest) in calls {
        let name = heading.name("name").or(heading.name("fenced_name")).map_or("", |name| name.as_str());
        let mut call = ToolCall { name: name.to_owned(), status: Status::Unrecorded, ..ToolCall::default() };
        if let Some(json) = rest.trim_start().strip_prefix("**Input:**\n```json\n")
            && let Some((input, after)) = json.split_once("\n```")
        {
            (call.input, rest) = (json::embedded(input), after);
        }
        for (label, status) in
            [("**Output:**\n```\n", Status::Completed), ("**Error:**\n```\n", Status::Error)]
        {
            if let Some(block) = rest.trim_start().strip_prefix(label) {
                let (output, after) = up_to_closing_fence(block);
                (call.output, call.status, rest) = (output.to_owned(), status, after);
            }
        }
        if let Some(block) = rest.trim_start().strip_prefix("**Output (captured before abort):**\n```\n") {
            let (output, after) = up_to_closing_fence(block);
            (call.output, rest) = (format!("{output}\n{}", call.output), after);
        }
        if heading.name("fenced_name").is_some() {
            rest = rest.trim_start().strip_prefix("```").unwrap_or(rest);
        }
        parts.push(call.into());
        parts.extend(prose(rest));
    }
    parts
}

/// An output, and what follows its fence. The output's own fences are as long as that one. If they
/// do not pair up, it ends at the last.
fn up_to_closing_fence(block: &str) -> (&str, &str) {
    let mut end = block.len()..block.len();
    let mut is_nested = false;
    for fence in sections::fences(block) {
        end = fence.span;
        if fence.may_close && !is_nested {
            break;
        }
        is_nested = !(is_nested && fence.is_bare);
    }
    (block[..end.start].trim_end_matches('\n'), &block[end.end..])
}
