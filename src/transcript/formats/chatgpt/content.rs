//! What a node of a ChatGPT conversation holds.

use super::marks;
use crate::markdown::fenced;
use crate::transcript::json::{self, Json};
use crate::transcript::{Kind, Message, Part, Role, Status, ToolCall};

pub fn is_numbered(node: &Json) -> bool {
    let content = &node["content"];
    let is_blank = |part: &Json| !part.exists() || part.as_str().is_some_and(|text| text.trim().is_empty());
    let is_empty = content["content_type"].text() == "text" && content["parts"].items().iter().all(is_blank);
    ["user", "assistant"].contains(&node["author"]["role"].text()) && !is_private(node) && !is_empty
}

/// Custom instructions and memories are in nodes that the conversation does not show.
fn is_private(node: &Json) -> bool {
    node["metadata"]["is_visually_hidden_from_conversation"].is_true()
        || node["content"]["content_type"].text().ends_with("_editable_context")
}

pub fn message(id: &str, node: &Json) -> Message {
    let role = if node["author"]["role"].text() == "user" { Role::User } else { Role::Assistant };
    let (content, metadata) = (&node["content"], &node["metadata"]);
    let mut message = Message {
        id: Some(id.to_owned()),
        time: node["create_time"].time_in_seconds(),
        model: if role == Role::Assistant { metadata["model_slug"].string() } else { None },
        kind: (metadata["finish_details"]["type"].text() == "interrupted").then_some(Kind::Aborted),
        ..Message::new(role)
    };
    let text = text(content);
    let recipient = node["recipient"].as_str().unwrap_or("all");
    let parts = &mut message.parts;
    match content["content_type"].text() {
        _ if role == Role::Assistant && recipient != "all" => {
            let input = if text.starts_with('{') { json::embedded(&text) } else { text.into() };
            let call = ToolCall {
                name: recipient.to_owned(),
                input,
                status: Status::Unrecorded,
                ..ToolCall::default()
            };
            parts.push(call.into());
        }
        "text" | "multimodal_text" if role == Role::User => parts.extend(Part::text(&text)),
        "text" | "multimodal_text" => {
            parts.extend(Part::text(&marks::resolved(&text, metadata["content_references"].items())))
        }
        "code" => parts.extend(Part::text(&fenced(content["language"].text(), &text))),
        "thoughts" => {
            for thought in content["thoughts"].items() {
                parts.extend(Part::reasoning(
                    thought["content"].string().as_deref().unwrap_or(thought["summary"].text()),
                ));
            }
        }
        "reasoning_recap" => parts.extend(Part::reasoning(&text)),
        other => parts.push(Part::Unknown { name: other.to_owned(), data: content.to_value().into() }),
    }
    let named = metadata["attachments"].items();
    if named.is_empty() {
        parts.extend(pointers(content));
    }
    parts.extend(named.iter().map(|file| Part::file(file["name"].string(), file["mime_type"].string(), "")));
    message
}

/// Adds a `tool` node to the message that it follows. Results have no IDs, and a call may have several.
pub fn add_result(message: &mut Message, node: &Json) {
    if node["author"]["role"].text() != "tool" || is_private(node) {
        return;
    }
    let content = &node["content"];
    let text = text(content);
    let call = message.calls_mut().next();
    if let Some(call) = call {
        let has_failed = content["content_type"].text() == "system_error"
            || node["metadata"]["aggregate_result"]["status"].text().starts_with("failed");
        call.status =
            if has_failed || call.status == Status::Error { Status::Error } else { Status::Completed };
        if !call.output.is_empty() && !text.is_empty() {
            call.output.push_str("\n\n");
        }
        call.output.push_str(&text);
    } else if !text.trim().is_empty() {
        let label = format!("Output of {}", node["author"]["name"].as_str().unwrap_or("a tool"));
        message.parts.push(Part::Injected { text, label: Some(label) });
    }
    message.parts.extend(pointers(content));
}

/// The words of any type of content.
fn text(content: &Json) -> String {
    let fields = ["title", "url", "text", "result", "content"].map(|key| content[key].text());
    // Speech has its transcription in a part of its own.
    let parts = content["parts"].items().iter().map(|part| part.as_str().unwrap_or(part["text"].text()));
    fields.into_iter().chain(parts).filter(|text| !text.is_empty()).collect::<Vec<_>>().join("\n")
}

/// Pictures and recordings, of which an export's conversations hold only the address.
fn pointers<'a>(content: &'a Json) -> impl Iterator<Item = Part> + 'a {
    content["parts"].items().iter().filter_map(|part| {
        let medium = part["content_type"].text().strip_suffix("_asset_pointer")?;
        Some(Part::file(None, Some(medium.to_owned()), ""))
    })
}
