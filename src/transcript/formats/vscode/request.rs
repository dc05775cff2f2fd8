//! One request of a VS Code chat, as a prompt and a response.

use serde_json::json;

use super::calls;
use super::text::{leaves, markdown};
use crate::transcript::json::Json;
use crate::transcript::{Kind, Message, Part, Role, ToolCall};

const INVOCATION: &str = "toolInvocationSerialized";
/// The kinds of part that only steer the editor.
const BOOKKEEPING: [&str; 7] = [
    "prepareToolInvocation",
    "undoStop",
    "codeblockUri",
    "mcpServersStarting",
    "progressMessage",
    "progressTaskSerialized",
    "command",
];

pub fn prompt(request: &Json) -> Message {
    let text = request["message"]["text"].as_str().unwrap_or(request["message"].text());
    // The editor sends requests of its own: for a button such as "Try Again", or when a command ends.
    let is_from_editor = request["isSystemInitiated"].is_true()
        || request["confirmation"].exists()
        || text == "@agent Try Again";
    let mut parts = Vec::from_iter(if is_from_editor { Part::injected(text) } else { Part::text(text) });
    for variable in request["variableData"]["variables"].items() {
        if !is_from_editor && ["file", "image"].contains(&variable["kind"].text()) {
            let name = variable["name"].text().trim_start_matches("file:");
            parts.push(Part::file(Some(name.to_owned()), variable["mimeType"].string(), ""));
        }
    }
    Message {
        id: request["requestId"].string(),
        time: request["timestamp"].time(),
        parts,
        ..Message::new(Role::User)
    }
}

pub fn response(request: &Json) -> Message {
    const PENDING: i64 = 0;
    const CANCELLED: i64 = 2;
    const NEEDS_INPUT: i64 = 4;
    let state = request["modelState"]["value"].integer();
    let error = request["result"]["errorDetails"]["message"].string();
    let kind = if request["isCanceled"].is_true() || state == Some(CANCELLED) {
        Some(Kind::Aborted)
    } else {
        error.is_some().then_some(Kind::Error)
    };
    Message {
        id: request["responseId"].string(),
        time: request["modelState"]["completedAt"].time(),
        model: request["modelId"].string(),
        unfinished: kind.is_none()
            && (matches!(state, Some(PENDING | NEEDS_INPUT)) || !request["result"].exists()),
        kind,
        error,
        parts: parts(request["response"].items(), &request["result"]["metadata"]),
        ..Message::new(Role::Assistant)
    }
}

fn parts(shown: &[Json], metadata: &Json) -> Vec<Part> {
    let made = calls::made(metadata);
    let has_made_calls = !made.is_empty();
    let invocations: Vec<_> = shown.iter().filter(|part| part["kind"].text() == INVOCATION).collect();
    let mut calls_by_place = calls::place(made, &invocations).into_iter();

    let mut parts = Vec::new();
    let mut prose = String::new();
    for (position, part) in shown.iter().enumerate() {
        let mut others: Vec<Part> = Vec::new();
        match part["kind"].text() {
            "" if is_fence_around_edit(shown, position) => {}
            "" => prose.push_str(markdown(part)),
            "markdownContent" | "markdownVuln" => prose.push_str(markdown(&part["content"])),
            "inlineReference" => prose.push_str(&format!("`{}`", name_of_reference(part))),
            "thinking" => others.extend(Part::reasoning(&leaves(&part["value"]))),
            INVOCATION => others.extend(calls_by_place.next().into_iter().flatten().map(Part::from)),
            "textEditGroup" if has_made_calls => {}
            "textEditGroup" => others.push(edit(part).into()),
            kind if BOOKKEEPING.contains(&kind) => {}
            kind => others.push(Part::Unknown { name: kind.to_owned(), data: part.to_value().into() }),
        }
        if !others.is_empty() || part["kind"].text() == INVOCATION {
            parts.extend(Part::text(std::mem::take(&mut prose).trim()));
            parts.append(&mut others);
        }
    }
    parts.extend(Part::text(prose.trim()));
    parts.extend(calls_by_place.flatten().map(Part::from));
    parts
}

/// The editor wraps an edit in two parts that hold only a fence.
fn is_fence_around_edit(shown: &[Json], position: usize) -> bool {
    let is_edit = |part: &Json| ["undoStop", "codeblockUri", "textEditGroup"].contains(&part["kind"].text());
    let text = markdown(&shown[position]).trim();
    let neighbours = &shown[position.saturating_sub(1)..shown.len().min(position + 2)];
    text.starts_with("```") && !text.contains('\n') && neighbours.iter().any(is_edit)
}

/// The name of a symbol or of a file.
fn name_of_reference<'a>(part: &'a Json) -> &'a str {
    let reference = &part["inlineReference"];
    let path = reference["path"].as_str().unwrap_or(reference["uri"]["path"].text());
    let file = path.trim_end_matches('/').rsplit('/').next().unwrap_or_default();
    part["name"].as_str().or(reference["name"].as_str()).unwrap_or(file)
}

/// An edit of which there is only the new text.
fn edit(group: &Json) -> ToolCall {
    let edits = group["edits"].items().iter().flat_map(Json::items);
    let text = edits.map(|edit| edit["text"].text()).collect::<Vec<_>>().join("\n");
    ToolCall {
        name: "edit".into(),
        input: json!({ "path": group["uri"]["path"].text(), "text": text }),
        ..ToolCall::default()
    }
}
