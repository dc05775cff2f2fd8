//! The `messages` arrays of the OpenAI, Anthropic and Gemini APIs: bare, under `messages` or
//! `history`, or one to a line. Each element is one message.
//!
//! A result is an element here, so it keeps its number and is also given to its call.

use super::common::{Recorder, blocks, inside, responses, split_injected};
use super::format::{Format, Numbering, Reading};
use super::gemini;
use crate::base::diagnostic::Code;
use crate::transcript::json::{self, Json, Recovery};
use crate::transcript::{
    Author, Header, Kind, LogProblem, Message, Part, Role, Started, Status, ToolCall, Transcript, number_at,
};

pub(super) const FORMAT: Format =
    Format { name: "a `messages` array", numbering: Numbering::Counted, is_json: true, detect, read };

fn detect(text: &str) -> bool {
    let first = json::opening(text.trim_start().strip_prefix('[').unwrap_or(text));
    [&first, &first["messages"][0], &first["history"][0]]
        .iter()
        .any(|message| message["role"].as_str().is_some())
}

fn read(text: &str) -> Result<Reading, LogProblem> {
    let mut recorder = Recorder::default();
    let mut header = Header::default();
    let mut warnings = Vec::new();
    if json::opening(text.trim_start_matches('\0'))["role"].exists() {
        warnings = json::records(text, &Recovery::NONE, |element: Json, _| {
            add(&mut recorder, &element);
            Ok(())
        })?;
    } else {
        let document = conversation(text)?;
        header.title = document["title"].string();
        recorder.hold(Part::injected(&blocks::output(&document["system"]).0));
        let lists = [&document["messages"], &document["history"], &document].map(Json::items);
        for element in lists.into_iter().find(|list| !list.is_empty()).unwrap_or_default() {
            add(&mut recorder, element);
        }
    }
    Ok(Reading::new(Transcript { header, messages: recorder.finish() }, warnings))
}

/// The one conversation in a document.
fn conversation(text: &str) -> Result<Json<'_>, LogProblem> {
    let several = LogProblem::new(Code::UnknownFormat, "the file holds more than one conversation")
        .hint("give each conversation a file of its own");
    match json::document(text, 0) {
        Err(_) if json::first_records(text, 2).count() == 2 => Err(several),
        Ok(Json::Array(mut list)) if list.first().is_some_and(|first| first["messages"].exists()) => {
            if list.len() == 1 { Ok(list.remove(0)) } else { Err(several) }
        }
        document => document,
    }
}

fn role(element: &Json) -> Role {
    let (content, parts) = (blocks::list(&element["content"]), element["parts"].items());
    let is_all_results = (!content.is_empty() && content.iter().all(blocks::is_result))
        || (!parts.is_empty() && parts.iter().all(|part| part["functionResponse"].exists()));
    match element["role"].text() {
        "user" | "human" if is_all_results => Role::Tool,
        "user" | "human" => Role::User,
        "assistant" | "model" | "ai" => Role::Assistant,
        "tool" | "function" => Role::Tool,
        "" if responses::is_output(element) => Role::Tool,
        "" if responses::is_call(element) || element["type"].text() == "reasoning" => Role::Assistant,
        _ => Role::System,
    }
}

/// Who wrote an element. In a call or a result, `name` is that of a tool and no author.
fn author(element: &Json, role: Role) -> Option<Author> {
    if role == Role::Tool || !element["role"].exists() {
        return None;
    }
    Author::named(element["name"].text(), role != Role::User)
}

fn add(recorder: &mut Recorder, element: &Json) {
    let role = role(element);
    let position = recorder.start(Message {
        id: element["id"].string(),
        author: author(element, role),
        time: element["timestamp"].as_str().and_then(|time| time.parse().ok()),
        ..Message::new(role)
    });
    let mut filler = MessageFiller { recorder, position, role };
    if !element["role"].exists() {
        filler.responses_item(element);
    } else if element["parts"].exists() && !element["content"].exists() {
        filler.gemini_parts(blocks::list(&element["parts"]));
    } else if matches!(element["role"].text(), "tool" | "function") {
        let ids = [&element["tool_call_id"], &element["tool_call_ids"][0], &element["name"]];
        filler.result_block(ids.into_iter().find_map(Json::as_str).unwrap_or_default(), element);
    } else {
        filler.chat_message(element);
    }
}

/// What is in the last code block of a reply.
fn fenced_command(reply: &Message) -> Option<&str> {
    let text = reply.texts().last().filter(|_| reply.role == Role::Assistant)?;
    let block = text.rsplit_once("\n```")?.0.rsplit_once("```")?.1;
    Some(block.split_once('\n')?.1)
}

/// A command's output without the tags that an agent framework puts around it.
pub fn unwrapped(output: &str, exit: i64) -> Option<&str> {
    let rest = output.strip_prefix(&format!("<returncode>{exit}</returncode>"))?;
    Some(inside(rest, "output").unwrap_or(rest))
}

/// Fills in the message that has just started.
struct MessageFiller<'a> {
    recorder: &'a mut Recorder,
    position: usize,
    role: Role,
}

impl MessageFiller<'_> {
    fn extend(&mut self, parts: impl IntoIterator<Item = Part>) {
        self.recorder.extend(Some(self.position), parts);
    }

    fn chat_message(&mut self, element: &Json) {
        self.extend(
            ["reasoning_content", "reasoning"].iter().find_map(|key| Part::reasoning(element[*key].text())),
        );
        for block in blocks::list(&element["content"]) {
            match (blocks::call(block), blocks::text(block)) {
                (Some(call), _) => self.recorder.call(self.position, block["id"].text(), call),
                _ if blocks::is_result(block) => self.result_block(block["tool_use_id"].text(), block),
                // Agent frameworks hand a command's output back under the user's role.
                (_, Some(text)) if self.role == Role::User && text.starts_with("<returncode>") => {
                    self.returned(text);
                }
                (_, Some(text)) if self.role == Role::User => {
                    self.extend(split_injected(text, &["system-reminder"]))
                }
                _ => self.extend(blocks::part(block)),
            }
        }
        self.extend(Part::text(element["refusal"].text()));
        for made in element["tool_calls"].items() {
            let function = if made["custom"].exists() { &made["custom"] } else { &made["function"] };
            self.recorder.call(self.position, made["id"].text(), responses::call(function));
        }
        if let Some(name) = element["function_call"]["name"].as_str() {
            self.recorder.call(self.position, name, responses::call(&element["function_call"]));
        }
    }

    /// The result of the command that the model wrote in a code block, in the message before this one.
    fn returned(&mut self, text: &str) {
        let before = self.position.checked_sub(1);
        let continues = before.and_then(|position| {
            let command = fenced_command(&self.recorder.messages[position])?.to_owned();
            Some(Started { message: number_at(position), command })
        });
        let exit = inside(text, "returncode").and_then(|code| code.parse().ok());
        self.extend([ToolCall { output: text.to_owned(), exit, continues, ..ToolCall::orphan() }.into()]);
        self.recorder.messages[self.position].kind = Some(Kind::Synthetic);
    }

    fn responses_item(&mut self, item: &Json) {
        let id = item["call_id"].as_str();
        if responses::is_output(item) {
            let (output, files) = blocks::output(responses::output(item));
            self.result(id.unwrap_or_default(), |call| call.output.clone_from(&output));
            self.extend(files);
        } else if responses::is_call(item) {
            match id {
                Some(id) => self.recorder.call(self.position, id, responses::call(item)),
                None => self.extend([responses::call(item).into()]),
            }
        } else if item["type"].text() == "reasoning" {
            self.extend(responses::reasoning(item));
        } else {
            self.extend([Part::unknown(item.to_value())]);
        }
    }

    fn gemini_parts(&mut self, parts: &[Json]) {
        for part in parts {
            if let Some((id, call)) = gemini::call::requested(part) {
                self.recorder.call(self.position, id, call);
            } else if part["functionResponse"].exists() {
                self.result(gemini::call::id_of(&part["functionResponse"]), |call| {
                    gemini::call::fill(call, part)
                });
            } else {
                self.extend(gemini::entry::content(part, self.role));
            }
        }
    }

    fn result_block(&mut self, id: &str, block: &Json) {
        let (output, files) = blocks::output(&block["content"]);
        let status = if block["is_error"].is_true() { Status::Error } else { Status::Completed };
        self.result(id, |call| (call.output, call.status) = (output.clone(), status));
        self.extend(files);
    }

    /// Gives a result to its call, and shows it in this message too unless the call is here.
    fn result(&mut self, id: &str, fill: impl Fn(&mut ToolCall)) {
        let mut own = ToolCall::orphan();
        if let Some(slot) = self.recorder.waiting_slot(id)
            && let Some(call) = self.recorder.call_at(slot)
        {
            call.status = Status::Completed;
            fill(call);
            if slot.message == self.position {
                return;
            }
            own.name.clone_from(&call.name);
        }
        fill(&mut own);
        self.extend([own.into()]);
    }
}
