//! A task of Cline or Roo Code: its `api_conversation_history.json`. It is a `messages` array, and is
//! counted as one: each element is a message.
//!
//! Nearly all that has the user's role there is a tool's result or the editor's state. What the person
//! typed is inside tags.

mod reply;
mod result;

use super::common::{blocks, responses};
use super::format::{Format, Numbering, Reading};
use crate::transcript::json::{self, Json};
use crate::transcript::{Header, Kind, LogProblem, Message, Part, Role, Status, ToolCall, Transcript};

pub const NAME: &str = "Cline or Roo Code";

pub(super) const FORMAT: Format =
    Format { name: NAME, numbering: Numbering::Counted, is_json: true, detect, read };

const EDITOR_STATE: &str = "<environment_details>";

fn detect(text: &str) -> bool {
    let Some(list) = text.trim_start().strip_prefix('[') else { return false };
    let first = json::opening(list);
    first["role"].text() == "user"
        && first["content"].items().iter().any(|block| block["text"].text().starts_with(EDITOR_STATE))
}

fn read(text: &str) -> Result<Reading, LogProblem> {
    let mut messages: Vec<Message> = Vec::new();
    for element in json::document::<Vec<Json>>(text, 0)? {
        let mut message = match element["role"].text() {
            "assistant" => reply::read(&element),
            "user" => sent_to_model(&element, messages.last_mut()),
            _ if element["type"].text() == "reasoning" => Message {
                parts: Vec::from_iter(responses::reasoning(&element)),
                ..Message::new(Role::Assistant)
            },
            _ => Message { parts: vec![Part::unknown(element.to_value())], ..Message::new(Role::System) },
        };
        message.id = element["id"].string();
        message.time = element["ts"].time();
        message.kind = element["isSummary"].is_true().then_some(Kind::Summary);
        // A result is in the very next message, or in none.
        for call in messages.last_mut().into_iter().flat_map(Message::calls_mut) {
            call.id = None;
            if call.status == Status::Running {
                call.status = Status::Unrecorded;
            }
        }
        messages.push(message);
    }
    let header = Header { source: Some(NAME.into()), ..Header::default() };
    Ok(Reading::new(Transcript { header, messages }, Vec::new()))
}

/// An element with the user's role. Its results are also given to their calls, in `step`.
fn sent_to_model(element: &Json, mut step: Option<&mut Message>) -> Message {
    let mut parts = Vec::new();
    let mut content = blocks::list(&element["content"]).iter().peekable();
    while let Some(block) = content.next() {
        let (text, files) = if blocks::is_result(block) {
            blocks::output(&block["content"])
        } else if let Some(text) = blocks::text(block) {
            (text.to_owned(), Vec::new())
        } else {
            parts.extend(blocks::part(block));
            continue;
        };
        let headed = result::after_heading(&text);
        if headed.is_none() && !blocks::is_result(block) {
            parts.extend(typed_and_inserted(&text));
            continue;
        }
        let (name, mut output) = headed.unwrap_or(("", &text));
        // Older releases give a result's heading a block of its own.
        if output.is_empty() && !blocks::is_result(block) {
            let next = content
                .next_if(|next| blocks::text(next).is_some_and(|next| !next.starts_with(EDITOR_STATE)));
            output = next.and_then(blocks::text).unwrap_or_default();
        }
        let call = step.as_deref_mut().and_then(|step| waiting(step, block["tool_use_id"].as_str(), name));
        parts.extend(result::parts(call, output, block["is_error"].is_true()));
        parts.extend(files);
    }

    let is_typed = parts.iter().any(|part| matches!(part, Part::Text { .. }));
    let has_result = parts.iter().any(|part| part.as_call().is_some());
    if is_typed {
        // Only a tool's message may repeat a result, or a failure would count twice.
        let inserted = |part: Part| {
            if let Part::Tool(result) = &part { Part::injected(&result.output) } else { Some(part) }
        };
        parts = parts.into_iter().filter_map(inserted).collect();
    }
    Message { parts, ..Message::new(if has_result && !is_typed { Role::Tool } else { Role::User }) }
}

/// The call that a result belongs to. Results come in the order of their calls, and most have no ID.
fn waiting<'a>(step: &'a mut Message, id: Option<&str>, name: &str) -> Option<&'a mut ToolCall> {
    // The heading for `use_subagents` is `subagents`.
    let is_named =
        |call: &ToolCall| if id.is_some() { call.id.as_deref() == id } else { call.name.ends_with(name) };
    step.calls_mut().find(|call| call.status == Status::Running && is_named(call))
}

/// Tells what the person typed from the text that the tool put around it.
fn typed_and_inserted(text: &str) -> Vec<Part> {
    let typed = ["task", "user_message", "feedback", "answer"].iter().filter_map(|tag| {
        let (before, rest) = text.split_once(&format!("<{tag}>"))?;
        let (typed, after) =
            rest.split_once(&format!("\n</{tag}>")).or(rest.split_once(&format!("</{tag}>")))?;
        // An attached file or a terminal's output may hold such tags too.
        let is_quoted = before.contains("<file_content") || before.contains(EDITOR_STATE);
        ((before.is_empty() || before.ends_with('\n')) && !is_quoted).then_some((before, typed, after))
    });
    let (before, typed, after) = typed.min_by_key(|(before, ..)| before.len()).unwrap_or((text, "", ""));
    let parts =
        [Part::injected(before.trim()), Part::text(typed.trim_matches('\n')), Part::injected(after.trim())];
    parts.into_iter().flatten().collect()
}
