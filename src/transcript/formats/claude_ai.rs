//! A conversation from Claude.ai's data export or its web app. One message is an element of
//! `chat_messages`, on any branch, in order of time; at one time, the person comes first.

use std::collections::HashMap;
use std::sync::LazyLock;

use regex::Regex;

use super::common::{Recorder, blocks, branches, export};
use super::format::{Format, Numbering, Reading};
use crate::base::diagnostic::Code;
use crate::markdown::fenced;
use crate::transcript::json::{self, Json};
use crate::transcript::{Header, LogProblem, Message, Part, Role, Status, Transcript};

const NAME: &str = "Claude.ai";

pub(super) const FORMAT: Format = Format {
    name: NAME,
    numbering: Numbering::Counted,
    is_json: true,
    detect: |text| json::opens_with_key(text, "chat_messages"),
    read,
};

fn read(text: &str) -> Result<Reading, LogProblem> {
    let conversation = export::only_conversation(text, NAME)?;
    let mut entries = Vec::new();
    for (index, entry) in conversation["chat_messages"].items().iter().enumerate() {
        let Some(time) = entry["created_at"].time() else {
            let message = format!("element {} of `chat_messages` has no valid `created_at`", index + 1);
            return Err(LogProblem::new(Code::DamagedTranscript, message)
                .hint("export the conversation again; its messages are numbered by their times"));
        };
        entries.push((time, entry));
    }
    entries.sort_by_key(|(time, entry)| (*time, entry["sender"].text() != "human"));

    let mut recorder = Recorder::default();
    for (time, entry) in &entries {
        let role = if entry["sender"].text() == "human" { Role::User } else { Role::Assistant };
        let model = if role == Role::Assistant { conversation["model"].string() } else { None };
        let message = Message { id: entry["uuid"].string(), time: Some(*time), model, ..Message::new(role) };
        add(&mut recorder, message, entry);
    }
    let mut messages = recorder.finish();
    // A result is in the same message as its call, so none is still to come.
    for call in messages.iter_mut().flat_map(Message::calls_mut).filter(|call| call.status == Status::Running)
    {
        call.status = Status::Unrecorded;
    }

    // Without links to parents, a retry cannot be told from a further message.
    let positions: HashMap<_, _> =
        entries.iter().enumerate().map(|(position, (_, entry))| (entry["uuid"].text(), position)).collect();
    let position_of = |id: &Json| positions.get(id.as_str()?).copied();
    let parents: Vec<_> =
        entries.iter().map(|(_, entry)| position_of(&entry["parent_message_uuid"])).collect();
    if parents.iter().any(Option::is_some) {
        branches::mark(&mut messages, &parents, position_of(&conversation["current_leaf_message_uuid"]));
    }
    let header = Header {
        title: conversation["name"].string(),
        source: Some(NAME.into()),
        id: conversation["uuid"].string(),
        ..Header::default()
    };
    Ok(Reading::new(Transcript { header, messages }, Vec::new()))
}

fn add(recorder: &mut Recorder, message: Message, entry: &Json) {
    let is_reply = message.role == Role::Assistant;
    let position = recorder.start(message);
    // `text` runs the reasoning and the answer together, so it serves only where there is nothing else.
    let content = if entry["content"].items().is_empty() { &entry["text"] } else { &entry["content"] };
    for block in blocks::list(content) {
        if let Some(call) = blocks::call(block) {
            recorder.call(position, block["id"].as_str().unwrap_or(block["name"].text()), call);
        } else if blocks::is_result(block) {
            let (output, files) = blocks::output(&block["content"]);
            let status = if block["is_error"].is_true() { Status::Error } else { Status::Completed };
            let id = block["tool_use_id"].as_str().unwrap_or(block["name"].text());
            recorder.answer(id, |call| (call.output, call.status) = (output, status));
            recorder.release(position);
            recorder.extend(Some(position), files);
        } else if is_reply && let Some(text) = blocks::text(block) {
            recorder.extend(Some(position), with_artifacts(text));
        } else if block["type"].text() != "token_budget" {
            recorder.extend(Some(position), blocks::part(block));
        }
    }
    for attachment in entry["attachments"].items() {
        let label = format!("File {}", attachment["file_name"].text()).trim_end().to_owned();
        let text = attachment["extracted_content"].display();
        recorder.extend(Some(position), [Part::Injected { text, label: Some(label) }]);
    }
    let files = entry["files"].items().iter().map(|file| Part::file(file["file_name"].string(), None, ""));
    recorder.extend(Some(position), files);
}

/// Replies of 2024 have their reasoning and their artifacts in tags within the text.
fn with_artifacts(text: &str) -> Vec<Part> {
    static TAG: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new("(?s)<antThinking>(?<thought>.*?)</antThinking>|<antArtifact(?<attributes> [^>]*)>(?<code>.*?)</antArtifact>")
            .expect("the pattern is valid")
    });
    let mut parts = Vec::new();
    let mut from = 0;
    for tag in TAG.captures_iter(text) {
        parts.extend(Part::text(text[from..tag.get_match().start()].trim()));
        from = tag.get_match().end();
        if let Some(thought) = tag.name("thought") {
            parts.extend(Part::reasoning(thought.as_str()));
            continue;
        }
        let attribute =
            |name: &str| Some(tag["attributes"].split_once(&format!(" {name}=\""))?.1.split_once('"')?.0);
        let code = fenced(attribute("language").unwrap_or_default(), &tag["code"]);
        parts.extend(Part::text(&format!("**{}**\n\n{code}", attribute("title").unwrap_or("Artifact"))));
    }
    parts.extend(Part::text(text[from..].trim()));
    parts
}
