//! The `messages` arrays of the OpenAI and Anthropic APIs: bare, under `messages` or `history`, or
//! one to a line. Each element is one message.
//!
//! A result is an element here, so it keeps its number and is also given to its call.

use super::common::{Recorder, blocks, split_injected};
use super::{Format, Numbering, Problem, Reading};
use crate::diagnostic::Code;
use crate::transcript::json::{self, Json};
use crate::transcript::{Header, Message, Part, Role, Status, ToolCall, Transcript};

pub(super) const FORMAT: Format =
    Format { name: "a `messages` array", numbering: Numbering::Counted, detect, read };

fn detect(text: &str) -> bool {
    let first = json::opening(text.trim_start().strip_prefix('[').unwrap_or(text));
    [&first, &first["messages"][0], &first["history"][0]]
        .iter()
        .any(|message| message["role"].as_str().is_some())
}

fn read(text: &str) -> Result<Reading, Problem> {
    let mut recorder = Recorder::default();
    let mut header = Header::default();
    let mut warning = None;
    if json::opening(text)["role"].exists() {
        warning = json::records(text, |element: Json, _| {
            add(&mut recorder, &element);
            Ok(())
        })?;
    } else {
        let document: Json =
            json::document(text, 0).map_err(|problem| match json::first_records(text, 2).count() {
                2 => Problem::new(Code::UnknownFormat, "the file holds more than one conversation")
                    .hint("give each conversation a file of its own"),
                _ => problem,
            })?;
        let document = if document[0]["messages"].exists() && document.items().len() == 1 {
            &document[0]
        } else {
            &document
        };
        if document[0]["messages"].exists() {
            return Err(Problem::new(Code::UnknownFormat, "the file holds more than one conversation")
                .hint("give each conversation a file of its own"));
        }
        header.title = document["title"].string();
        recorder.hold(Part::injected(&blocks::output(&document["system"]).0));
        let elements = [&document["messages"], &document["history"], document]
            .map(Json::items)
            .into_iter()
            .find(|elements| !elements.is_empty());
        elements.unwrap_or_default().iter().for_each(|element| add(&mut recorder, element));
    }
    Ok(Reading::new(Transcript { header, messages: recorder.finish() }, warning))
}

fn add(recorder: &mut Recorder, element: &Json) {
    let content = blocks::list(&element["content"]);
    let role = match element["role"].text() {
        "user" | "human" if !content.is_empty() && content.iter().all(blocks::is_result) => Role::Tool,
        "user" | "human" => Role::User,
        "assistant" | "model" | "ai" => Role::Assistant,
        "tool" | "function" => Role::Tool,
        _ => Role::System,
    };
    let position = recorder.start(Message {
        id: element["id"].string(),
        time: element["timestamp"].as_str().and_then(|time| time.parse().ok()),
        ..Message::new(role)
    });
    if !element["role"].exists() {
        return recorder.extend(Some(position), [Part::unknown(element.to_value())]);
    }
    if matches!(element["role"].text(), "tool" | "function") {
        let id = [&element["tool_call_id"], &element["tool_call_ids"][0], &element["name"]]
            .into_iter()
            .find_map(Json::as_str);
        return result(recorder, position, id.unwrap_or_default(), element);
    }

    recorder.extend(
        Some(position),
        ["reasoning_content", "reasoning"].iter().find_map(|key| Part::reasoning(element[*key].text())),
    );
    for block in content {
        match (blocks::call(block), blocks::text(block)) {
            (Some(call), _) => recorder.call(position, block["id"].text(), call),
            _ if blocks::is_result(block) => result(recorder, position, block["tool_use_id"].text(), block),
            // Agent frameworks hand a command's output back under the user's role.
            (_, Some(text)) if role == Role::User && text.starts_with("<returncode>") => {
                recorder.extend(Some(position), Part::injected(text));
            }
            (_, Some(text)) if role == Role::User => {
                recorder.extend(Some(position), split_injected(text, &["system-reminder"]));
            }
            _ => recorder.extend(Some(position), blocks::part(block)),
        }
    }
    recorder.extend(Some(position), Part::text(element["refusal"].text()));
    for made in element["tool_calls"].items() {
        recorder.call(
            position,
            made["id"].text(),
            call(if made["custom"].exists() { &made["custom"] } else { &made["function"] }),
        );
    }
    if let Some(name) = element["function_call"]["name"].as_str() {
        recorder.call(position, name, call(&element["function_call"]));
    }
}

fn call(function: &Json) -> ToolCall {
    let input = match &function["arguments"] {
        Json::String(arguments) => json::embedded(arguments),
        Json::Null => function["input"].to_value(),
        arguments => arguments.to_value(),
    };
    ToolCall { name: function["name"].text().to_owned(), input, ..ToolCall::default() }
}

fn result(recorder: &mut Recorder, position: usize, id: &str, result: &Json) {
    let (output, files) = blocks::output(&result["content"]);
    let status = if result["is_error"].is_true() { Status::Error } else { Status::Completed };
    let mut own = Some(ToolCall { name: ToolCall::ORPHAN.into(), output, status, ..ToolCall::default() });
    if let Some(((called_in, call), result)) = recorder.waiting(id).zip(own.as_mut()) {
        (call.output, call.status) = (result.output.clone(), status);
        result.name.clone_from(&call.name);
        own.take_if(|_| called_in == position);
    }
    recorder.extend(Some(position), own.map(Part::from).into_iter().chain(files));
}
