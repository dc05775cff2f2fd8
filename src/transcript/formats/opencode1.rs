//! `opencode export` from version 1. Each entry of `messages` is one message.

use std::sync::LazyLock;

use regex::Regex;
use serde::Deserialize;

use super::format::{Format, Numbering, Reading, WorkingFolder};
use crate::transcript::json::{self, Json};
use crate::transcript::usage::{Usage, microdollars, tokens};
use crate::transcript::{Header, Kind, LogProblem, Message, Part, Role, Status, ToolCall, Transcript};

pub(super) const FORMAT: Format =
    Format { name: "opencode 1", numbering: Numbering::Counted, is_json: true, detect, read };

#[derive(Deserialize)]
struct Version1Export<'a> {
    #[serde(borrow, default)]
    info: Json<'a>,
    messages: Vec<ExportedMessage>,
}

/// Converted as it is parsed, so that a long export is never in memory as a tree.
struct ExportedMessage(Message);

impl<'de> Deserialize<'de> for ExportedMessage {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Json::deserialize(deserializer).map(|entry| Self(message(&entry["info"], entry["parts"].items())))
    }
}

fn detect(text: &str) -> bool {
    let export = json::opening(&text[export_start(text)..]);
    let first = &export["messages"][0];
    first["info"]["role"].exists() || (!first.exists() && export["info"]["id"].text().starts_with("ses_"))
}

fn read(text: &str) -> Result<Reading, LogProblem> {
    let export: Version1Export = json::document(text, export_start(text))?;
    let messages = export.messages.into_iter().map(|ExportedMessage(message)| message).collect();
    let transcript = Transcript { header: header(&export.info), messages };
    let working_folder = export.info["directory"].string().map(WorkingFolder::Path);
    Ok(Reading { working_folder, ..Reading::new(transcript, Vec::new()) })
}

/// Skips the banner, and whatever plugins printed, when standard error went into the same file.
pub(super) fn export_start(text: &str) -> usize {
    static START: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"(?m)^(?:Exporting session: [^{\n]*)?(\{\s*"info"\s*:)"#).expect("the pattern is valid")
    });
    if text.trim_start().starts_with('{') {
        return 0;
    }
    let head = &text[..text.floor_char_boundary(16 * 1024)];
    START.captures(head).and_then(|found| found.get(1)).map_or(0, |brace| brace.start())
}

pub(super) fn header(info: &Json) -> Header {
    Header {
        title: info["title"].string(),
        source: Some("opencode".into()),
        id: info["id"].string(),
        parent: info["parentID"].string(),
        ..Header::default()
    }
}

fn message(info: &Json, parts: &[Json]) -> Message {
    let mut message = Message::new(match info["role"].text() {
        "user" => Role::User,
        "assistant" => Role::Assistant,
        _ => Role::System,
    });
    message.id = info["id"].string();
    message.time = info["time"]["created"].time();
    message.model = info["modelID"].string();
    for part in parts {
        add_part(&mut message, part);
    }
    // Where a message has several steps, its own counts are only those of the last.
    if message.usage.is_empty() {
        message.usage = usage(info);
    }

    // On a user message `summary` is an object that says nothing about compaction.
    if info["summary"].is_true() {
        message.kind = Some(Kind::Summary);
    }
    let error = &info["error"];
    if error["name"].text() == "MessageAbortedError" {
        message.kind = Some(Kind::Aborted);
    } else if error.exists() {
        message.kind = Some(Kind::Error);
        // The rest of an API error is response headers and addresses, which are not for publishing.
        message.error = error["data"]["message"].string().or_else(|| error["name"].string());
    }
    message.unfinished =
        message.role == Role::Assistant && !error.exists() && !info["time"]["completed"].exists();
    message
}

fn add_part(message: &mut Message, part: &Json) {
    let parts = &mut message.parts;
    match part["type"].text() {
        "text" if part["synthetic"].is_true() => parts.extend(Part::injected(part["text"].text())),
        "text" => parts.extend(Part::text(part["text"].text())),
        "reasoning" => parts.extend(Part::reasoning(part["text"].text())),
        "tool" => {
            parts.push(call(part["tool"].text(), &part["state"]).into());
            parts.extend(part["state"]["attachments"].items().iter().map(file));
        }
        "file" => parts.push(file(part)),
        "subtask" => parts.extend(Part::text(part["prompt"].text())),
        "compaction" => message.kind = Some(Kind::Compaction),
        "retry" => {
            let cause = part["error"]["data"]["message"].text();
            parts.extend(Part::injected(&format!("The request failed and was retried. {cause}")));
        }
        "step-finish" => message.usage.add(usage(part)),
        // Bookkeeping, and `agent`, which repeats an @-mention that is in the text.
        "step-start" | "snapshot" | "patch" | "agent" => {}
        _ => parts.push(Part::unknown(part.to_value())),
    }
}

pub(super) fn usage(step: &Json) -> Usage {
    let counts = &step["tokens"];
    let input = tokens(&[&counts["input"], &counts["cache"]["write"]]);
    let cached = tokens(&[&counts["cache"]["read"]]);
    let mut output = tokens(&[&counts["output"]]);
    // Some versions count reasoning as part of the output, which shows in their total.
    if tokens(&[&counts["total"]]) != input.saturating_add(cached).saturating_add(output) {
        output = tokens(&[&counts["output"], &counts["reasoning"]]);
    }
    Usage { input, cached, output, microdollars: microdollars(&step["cost"]) }
}

fn call(name: &str, state: &Json) -> ToolCall {
    let metadata = &state["metadata"];
    let (status, output) = match state["status"].text() {
        "error" => (
            Status::Error,
            [&metadata["output"], &state["error"]].map(Json::display).join("\n").trim_start().to_owned(),
        ),
        "pending" | "running" => (Status::Running, metadata["output"].display()),
        _ if was_stopped(metadata, state["output"].text()) => (Status::Error, state["output"].display()),
        _ => (Status::Completed, state["output"].display()),
    };
    ToolCall {
        name: name.to_owned(),
        input: state["input"].to_value(),
        output,
        status,
        exit: metadata["exit"].integer(),
        diff: metadata["diff"].string(),
        answers: answers(&metadata["answers"]),
        subagent: metadata["sessionId"].string(),
        ..ToolCall::default()
    }
}

/// Whether a command timed out or was killed, which opencode calls completed all the same. Version 2
/// says so in the call's metadata, and version 1 in a note at the end of the output.
pub(super) fn was_stopped(metadata: &Json, output: &str) -> bool {
    if metadata["timeout"].is_true() || metadata["killed"].is_true() || metadata["signal"].exists() {
        return true;
    }
    let tags = [("<bash_metadata>", "</bash_metadata>"), ("<shell_metadata>", "</shell_metadata>")];
    let note = tags.into_iter().find_map(|(opening, closing)| {
        Some(output.trim_end().strip_suffix(closing)?.rsplit_once(opening)?.1)
    });
    // A command that has a status ended by itself, and only printed the note.
    !metadata["exit"].exists()
        && note.is_some_and(|note| {
            note.contains("terminated command after exceeding timeout")
                || note.contains("User aborted the command")
        })
}

pub(super) fn answers(answers: &Json) -> Vec<Vec<String>> {
    answers.items().iter().map(|chosen| chosen.items().iter().map(Json::display).collect()).collect()
}

fn file(part: &Json) -> Part {
    Part::file(part["filename"].string(), part["mime"].string(), part["url"].text())
}
