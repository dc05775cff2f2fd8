//! `opencode session export` from version 2. Each entry of `messages` is one message, except
//! `idle` and `*-switched`.

use serde::Deserialize;

use super::common::split_injected;
use super::format::{Format, Numbering, Reading, WorkingFolder};
use super::opencode1::{answers, export_start, header, usage, was_stopped};
use crate::transcript::json::{self, Json};
use crate::transcript::{Kind, LogProblem, Message, Part, Role, Status, ToolCall, Transcript};

pub(super) const FORMAT: Format =
    Format { name: "opencode 2", numbering: Numbering::Counted, is_json: true, detect, read };

#[derive(Deserialize)]
struct Version2Export<'a> {
    #[serde(borrow, default)]
    info: Json<'a>,
    messages: Vec<Exported>,
}

/// Converted as it is parsed, so that a long export is never in memory as a tree.
enum Exported {
    Message(Box<Message>),
    /// A turn ended with this error.
    Failure(String),
    Bookkeeping,
}

impl<'de> Deserialize<'de> for Exported {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let entry = Json::deserialize(deserializer)?;
        Ok(match entry["type"].text() {
            "idle" if entry["outcome"].text() == "failed" => {
                Self::Failure(cause(&entry["error"]).unwrap_or_else(|| "The turn failed.".into()))
            }
            name if name == "idle" || name.ends_with("-switched") => Self::Bookkeeping,
            _ => Self::Message(Box::new(message(&entry))),
        })
    }
}

fn detect(text: &str) -> bool {
    let export = json::opening(&text[export_start(text)..]);
    let first = &export["messages"][0];
    first["type"].exists()
        && (first["time"]["created"].exists() || export["info"]["id"].text().starts_with("ses_"))
}

fn read(text: &str) -> Result<Reading, LogProblem> {
    let export: Version2Export = json::document(text, export_start(text))?;
    let mut messages: Vec<Message> = Vec::new();
    for entry in export.messages {
        match (entry, messages.last_mut()) {
            (Exported::Message(message), _) => messages.push(*message),
            // A failure has no number, so it marks the step that it cut short, or the prompt that it met.
            (Exported::Failure(cause), Some(last)) if last.error.is_none() => {
                last.error = Some(cause);
                if last.role == Role::Assistant {
                    (last.kind, last.unfinished) = (Some(Kind::Error), false);
                }
            }
            _ => {}
        }
    }
    let transcript = Transcript { header: header(&export.info), messages };
    let working_folder = export.info["location"]["directory"].string().map(WorkingFolder::Path);
    Ok(Reading { working_folder, ..Reading::new(transcript, Vec::new()) })
}

fn message(entry: &Json) -> Message {
    let mut message =
        Message { id: entry["id"].string(), time: entry["time"]["created"].time(), ..Message::default() };
    message.usage = usage(entry);
    let (text, error) = (entry["text"].text(), &entry["error"]);
    let parts = &mut message.parts;
    (message.role, message.kind) = match entry["type"].text() {
        "user" => {
            parts.extend(
                split_injected(text, &["file"]).into_iter().chain(entry["files"].items().iter().map(file)),
            );
            (Role::User, None)
        }
        "assistant" => {
            // The database keeps content in rows of its own, which reach here as `parts`.
            for content in entry["parts"].items().iter().chain(entry["content"].items()) {
                add_content(parts, content);
            }
            message.model = entry["model"]["id"].string();
            message.unfinished = !error.exists() && !entry["time"]["completed"].exists();
            let failure = if error["type"].text() == "aborted" { Kind::Aborted } else { Kind::Error };
            (Role::Assistant, error.exists().then_some(failure))
        }
        "compaction" => {
            parts.extend(Part::text(entry["summary"].text()));
            message.unfinished = entry["status"].text() == "running";
            (Role::System, Some(Kind::Compaction))
        }
        "shell" => {
            parts.push(shell(entry).into());
            (Role::User, None)
        }
        name @ ("synthetic" | "system" | "skill") => {
            parts.extend(Part::injected(text));
            (if name == "system" { Role::System } else { Role::User }, Some(Kind::Synthetic))
        }
        _ => {
            parts.push(Part::unknown(entry.to_value()));
            (Role::System, None)
        }
    };
    if message.kind != Some(Kind::Aborted) {
        message.error = cause(error);
    }
    message
}

/// The rest of an error is the provider's response, which is not for publishing.
fn cause(error: &Json) -> Option<String> {
    error["message"].string().or_else(|| error.string())
}

fn add_content(parts: &mut Vec<Part>, content: &Json) {
    match content["type"].text() {
        "text" => parts.extend(Part::text(content["text"].text())),
        "reasoning" => parts.extend(Part::reasoning(content["text"].text())),
        "tool" => {
            let state = &content["state"];
            parts.push(call(content["name"].text(), state).into());
            parts.extend(
                state["content"].items().iter().filter(|item| item["type"].text() == "file").map(file),
            );
        }
        _ => parts.push(Part::unknown(content.to_value())),
    }
}

fn call(name: &str, state: &Json) -> ToolCall {
    let metadata = &state["metadata"];
    let items = state["content"].items().iter().filter(|item| item["type"].text() != "file");
    let texts =
        items.map(|item| if item["type"].text() == "text" { item["text"].display() } else { item.display() });
    let patches: String = metadata["files"].items().iter().map(|file| file["patch"].text()).collect();
    let output = texts.chain(cause(&state["error"])).collect::<Vec<_>>().join("\n");
    let status = match state["status"].text() {
        "error" => Status::Error,
        "streaming" | "running" => Status::Running,
        _ if was_stopped(metadata, &output) => Status::Error,
        _ => Status::Completed,
    };
    ToolCall {
        name: name.to_owned(),
        input: state["input"].to_value(),
        output,
        status,
        exit: metadata["exit"].integer(),
        diff: Some(patches).filter(|patches| !patches.is_empty()).or_else(|| metadata["diff"].string()),
        answers: answers(&metadata["answers"]),
        // A session that version 1 recorded keeps its spelling.
        subagent: metadata["sessionID"].string().or_else(|| metadata["sessionId"].string()),
        ..ToolCall::default()
    }
}

/// A command that the person ran.
fn shell(entry: &Json) -> ToolCall {
    ToolCall {
        name: "shell".into(),
        input: serde_json::json!({ "command": entry["command"].text() }),
        output: entry["output"].as_str().unwrap_or(entry["output"]["output"].text()).to_owned(),
        status: match entry["status"].text() {
            "running" => Status::Running,
            "timeout" | "killed" => Status::Error,
            _ if entry["signal"].exists() => Status::Error,
            _ => Status::Completed,
        },
        exit: entry["exit"].integer(),
        ..ToolCall::default()
    }
}

fn file(file: &Json) -> Part {
    Part::file(
        file["name"].string(),
        file["mime"].string(),
        file["data"].as_str().unwrap_or(file["uri"].text()),
    )
}

/// A command's output without the last line, in which opencode gives its exit status.
pub fn unwrapped(output: &str, exit: i64) -> Option<&str> {
    output.trim_end().strip_suffix(&format!("Exited with code {exit}"))
}
