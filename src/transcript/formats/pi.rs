//! pi's sessions. In file order and on every branch, one message is a `message` entry other than a
//! tool's result, a `compaction`, a `branch_summary` or a `custom_message`.

use std::collections::HashMap;

use super::common::{Recorder, blocks, branches, split_injected};
use super::format::{Format, Numbering, Reading, WorkingFolder};
use crate::transcript::json::{self, Json, Recovery};
use crate::transcript::usage::{Usage, microdollars, tokens};
use crate::transcript::{Header, Kind, LogProblem, Message, Part, Role, Status, ToolCall, Transcript};

const NAME: &str = "pi";

pub(super) const FORMAT: Format =
    Format { name: NAME, numbering: Numbering::Counted, is_json: true, detect, read };

const RECOVERY: Recovery = Recovery {
    is_unnumbered: |start| start["type"].exists() && !is_numbered(start),
    is_record: |object| object["type"].exists() && object["timestamp"].exists(),
    ..Recovery::NONE
};

fn detect(text: &str) -> bool {
    let first = json::opening(text);
    first["type"].text() == "session" && first["id"].exists() && first["cwd"].exists()
}

fn is_numbered(entry: &Json) -> bool {
    match entry["type"].text() {
        "message" => entry["message"]["role"].text() != "toolResult",
        other => ["compaction", "branch_summary", "custom_message"].contains(&other),
    }
}

fn read(text: &str) -> Result<Reading, LogProblem> {
    let mut header = Header { source: Some(NAME.into()), ..Header::default() };
    let mut working_folder = None;
    let mut recorder = Recorder::default();
    // For each entry, the position of the nearest message among itself and its ancestors.
    let mut nearest: HashMap<String, Option<usize>> = HashMap::new();
    let mut parents = Vec::new();
    let mut tip = None;
    let warnings = json::records(text, &RECOVERY, |entry: Json, _| {
        if entry["type"].text() == "session" {
            header.id = header.id.take().or(entry["id"].string());
            working_folder = entry["cwd"].string().map(WorkingFolder::Path);
            return Ok(());
        }
        // An entry whose parent is not known follows the one before, as all do in version 1.
        if let Some(parent) = nearest.get(entry["parentId"].text()) {
            tip = *parent;
        } else if entry["id"].exists() && !entry["parentId"].exists() {
            tip = None;
        }
        if is_numbered(&entry) {
            parents.push(tip);
            tip = Some(add_message(&mut recorder, &entry));
        } else if entry["type"].text() == "message" {
            add_result(&mut recorder, &entry["message"]);
        } else if entry["type"].text() == "session_info" {
            header.title = entry["name"].string();
        }
        if let Some(id) = entry["id"].string() {
            nearest.insert(id, tip);
        }
        Ok(())
    })?;
    let mut messages = recorder.finish();
    branches::mark(&mut messages, &parents, tip);
    Ok(Reading { working_folder, ..Reading::new(Transcript { header, messages }, warnings) })
}

/// Gives the message's position.
fn add_message(recorder: &mut Recorder, entry: &Json) -> usize {
    let body = if entry["type"].text() == "message" { &entry["message"] } else { entry };
    let mut message =
        Message { id: entry["id"].string(), time: entry["timestamp"].time(), ..Message::default() };
    match body["role"].as_str().unwrap_or(entry["type"].text()) {
        "assistant" => return add_reply(recorder, message, body),
        "user" => {
            message.role = Role::User;
            for block in blocks::list(&body["content"]) {
                match blocks::text(block) {
                    Some(text) => message.parts.extend(split_injected(text, &["skill"])),
                    None => message.parts.extend(part(block)),
                }
            }
        }
        "bashExecution" => {
            message.role = Role::User;
            message.parts.push(own_command(body).into());
        }
        "compaction" | "compactionSummary" => {
            message.kind = Some(Kind::Compaction);
            message.parts.extend(Part::text(body["summary"].text()));
        }
        "branch_summary" | "branchSummary" => {
            message.kind = Some(Kind::Synthetic);
            let label = Some("Summary of the branch that was left".into());
            message.parts.push(Part::Injected { text: body["summary"].display(), label });
        }
        "custom_message" | "custom" | "hookMessage" => {
            message.kind = Some(Kind::Synthetic);
            message.parts.extend(Part::injected(&blocks::output(&body["content"]).0));
        }
        other => message.parts.push(Part::Unknown { name: other.to_owned(), data: body.to_value().into() }),
    }
    recorder.start(message)
}

fn add_reply(recorder: &mut Recorder, mut message: Message, reply: &Json) -> usize {
    (message.role, message.model) = (Role::Assistant, reply["model"].string());
    message.error = reply["errorMessage"].string();
    let counts = &reply["usage"];
    message.usage = Usage {
        input: tokens(&[&counts["input"], &counts["cacheWrite"]]),
        cached: tokens(&[&counts["cacheRead"]]),
        output: tokens(&[&counts["output"]]),
        microdollars: microdollars(&counts["cost"]["total"]),
    };
    message.kind = match reply["stopReason"].text() {
        "aborted" => Some(Kind::Aborted),
        "error" => Some(Kind::Error),
        _ => None,
    };
    let position = recorder.start(message);
    for block in blocks::list(&reply["content"]) {
        if block["type"].text() == "toolCall" {
            let (name, input) = (block["name"].text().to_owned(), block["arguments"].to_value());
            recorder.call(position, block["id"].text(), ToolCall { name, input, ..ToolCall::default() });
        } else {
            recorder.extend(Some(position), part(block));
        }
    }
    position
}

fn add_result(recorder: &mut Recorder, result: &Json) {
    let content = blocks::list(&result["content"]);
    let position = recorder.answer(result["toolCallId"].text(), |call| {
        call.output = content.iter().filter_map(blocks::text).collect::<Vec<_>>().join("\n");
        if result["isError"].is_true() {
            call.status = Status::Error;
            let last_line = call.output.trim_end().lines().next_back().unwrap_or_default();
            call.exit =
                last_line.strip_prefix("Command exited with code ").and_then(|code| code.parse().ok());
        }
    });
    recorder.extend(position, content.iter().filter(|block| blocks::text(block).is_none()).filter_map(part));
}

/// A command that the person ran with `!`.
fn own_command(execution: &Json) -> ToolCall {
    ToolCall {
        name: "bash".into(),
        input: serde_json::json!({ "command": execution["command"].text() }),
        output: execution["output"].display(),
        status: if execution["cancelled"].is_true() { Status::Error } else { Status::Completed },
        exit: execution["exitCode"].integer(),
        ..ToolCall::default()
    }
}

fn part(block: &Json) -> Option<Part> {
    match block["type"].text() {
        "image" => Some(Part::file(None, block["mimeType"].string(), block["data"].text())),
        _ => blocks::part(block),
    }
}

/// A command's output without the last line, in which pi gives its exit status.
pub fn unwrapped(output: &str, exit: i64) -> Option<&str> {
    output.trim_end().strip_suffix(&format!("Command exited with code {exit}"))
}
