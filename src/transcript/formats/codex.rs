//! Codex rollouts, in their early, legacy and current shapes. One message is a user `message`
//! item, a `compacted` record, or a model step: a run of reasoning, assistant messages and calls
//! that ends at a tool output, a user message or a compaction.
//!
//! Nearly everything is recorded twice, as an item and as an event. Messages are built from the
//! items, which every release writes; events only add what the items lack.

use serde_json::{Value, json};

use super::common::{Recorder, blocks, number_after, split_injected};
use super::{Format, Numbering, Problem, Reading};
use crate::transcript::json::{self, Json};
use crate::transcript::{Header, Kind, Message, Part, Role, Status, ToolCall, Transcript};

pub(super) const FORMAT: Format = Format { name: "Codex", numbering: Numbering::Counted, detect, read };

const INJECTED_TAGS: &[&str] = &[
    "environment_context",
    "user_instructions",
    "turn_aborted",
    "subagent_notification",
    "skill",
    "user_shell_command",
    "user_action",
    "ide_context",
    "permissions",
];

fn detect(text: &str) -> bool {
    let first = json::opening(text);
    let is_early = first["id"].exists()
        && first["timestamp"].exists()
        && ["type", "role", "messages"].iter().all(|key| !first[*key].exists());
    is_early
        || (first["payload"].exists()
            && ["session_meta", "response_item", "event_msg", "turn_context"].contains(&first["type"].text()))
}

fn read(text: &str) -> Result<Reading, Problem> {
    let mut rollout = Rollout::default();
    let warning = json::records(text, |line: Json, _| {
        rollout.line(&line);
        Ok(())
    })?;
    let is_open = rollout.step.is_some() && !rollout.turn_ended;
    let mut messages = rollout.recorder.finish();
    messages.last_mut().into_iter().for_each(|last| last.unfinished = is_open);
    Ok(Reading::new(
        Transcript { header: Header { source: Some("Codex".into()), ..rollout.header }, messages },
        warning,
    ))
}

#[derive(Default)]
struct Rollout {
    header: Header,
    recorder: Recorder,
    /// The position of the step that has not ended yet.
    step: Option<usize>,
    model: Option<String>,
    time: Option<jiff::Timestamp>,
    turn_ended: bool,
    /// A subagent's file opens with a copy of its parent's history, up to this ordinal.
    own_history_start: i64,
    is_inherited: bool,
}

impl Rollout {
    fn line(&mut self, line: &Json) {
        let payload = &line["payload"];
        self.time = line["timestamp"].time();
        self.is_inherited = line["ordinal"].integer().is_some_and(|ordinal| ordinal < self.own_history_start);
        match line["type"].text() {
            // A fork also holds its parent's header.
            "session_meta" | "" if self.header.id.is_some() => {}
            "session_meta" => self.meta(payload),
            "" => self.meta(line),
            "turn_context" => self.model = payload["model"].string(),
            "response_item" => self.item(payload),
            "event_msg" if !self.is_inherited => self.event(payload),
            "compacted" => self.compaction(payload["message"].text()),
            _ if !payload.exists() => self.item(line),
            _ => {}
        }
    }

    fn meta(&mut self, meta: &Json) {
        self.header.id = meta["id"].string();
        self.header.parent = meta["parent_thread_id"]
            .string()
            .or_else(|| meta["source"]["subagent"]["thread_spawn"]["parent_thread_id"].string());
        self.own_history_start = meta["subagent_history_start_ordinal"].integer().unwrap_or_default();
    }

    fn item(&mut self, item: &Json) {
        match (item["type"].text(), item["role"].text()) {
            ("message", "user") => self.prompt(item),
            ("message", "assistant") => {
                let step = self.step(item);
                self.recorder
                    .extend(Some(step), blocks::list(&item["content"]).iter().filter_map(blocks::part));
            }
            ("reasoning", _) => {
                let texts: Vec<_> = item["summary"]
                    .items()
                    .iter()
                    .chain(item["content"].items())
                    .filter_map(blocks::text)
                    .collect();
                let step = self.step(item);
                self.recorder.extend(Some(step), Part::reasoning(&texts.join("\n\n")));
            }
            ("agent_message", _) => {
                let texts: Vec<_> = item["content"].items().iter().filter_map(blocks::text).collect();
                self.recorder.hold(Part::injected(&texts.join("\n")));
            }
            // Developer instructions and tool definitions, and what only the provider can read.
            ("message" | "compaction" | "ghost_snapshot", _) | ("additional_tools", "developer") => {}
            (name, _) if name.ends_with("_call") => self.call(item, name),
            (name, _) if name.ends_with("_output") => self.output(item),
            _ => self.recorder.hold([Part::unknown(item.to_value())]),
        }
    }

    /// The position of the current step, which starts with `item` if there is none.
    fn step(&mut self, item: &Json) -> usize {
        self.turn_ended = false;
        let new = Message { time: self.time, model: self.model.clone(), ..Message::new(Role::Assistant) };
        let step = *self.step.get_or_insert_with(|| self.recorder.start(new));
        self.recorder.release(step);
        let id = &mut self.recorder.messages[step].id;
        *id = id.take().or_else(|| item["id"].string()).or_else(|| item["call_id"].string());
        step
    }

    fn prompt(&mut self, item: &Json) {
        let mut message = Message { id: item["id"].string(), time: self.time, ..Message::new(Role::User) };
        let labels = &item["internal_chat_message_metadata_passthrough"]["content_item_kinds"];
        for (position, block) in blocks::list(&item["content"]).iter().enumerate() {
            let is_injected = self.is_inherited
                || labels[position].as_str().is_some_and(|label| !label.starts_with("user."));
            match blocks::text(block) {
                Some(text)
                    if text == "</image>"
                        || (text.starts_with("<image") && text.ends_with('>') && !text.contains('\n')) => {}
                Some(text) if is_injected || text.starts_with("# AGENTS.md instructions") => {
                    message.parts.extend(Part::injected(text));
                }
                Some(text) if text.starts_with('<') => {
                    message.parts.extend(split_injected(text, INJECTED_TAGS));
                }
                _ => message.parts.extend(blocks::part(block)),
            }
        }
        self.step = None;
        self.recorder.start(message);
    }

    fn compaction(&mut self, summary: &str) {
        let mut marker = Message { time: self.time, kind: Some(Kind::Compaction), ..Message::default() };
        // When the client does the summarising, the step just before is that same summary.
        let step = self.step.take().map(|step| &mut self.recorder.messages[step]);
        match step
            .filter(|step| step.texts().last().is_some_and(|text| summary.trim_end().ends_with(text.trim())))
        {
            Some(step) => step.kind = Some(Kind::Summary),
            None => marker.parts.extend(Part::text(summary)),
        }
        self.recorder.start(marker);
    }

    fn call(&mut self, item: &Json, kind: &str) {
        let input = match &item["arguments"] {
            Json::String(arguments) => json::embedded(arguments),
            other => [other, &item["input"], &item["action"]]
                .into_iter()
                .find(|input| input.exists())
                .map_or(Value::Null, Json::to_value),
        };
        let call = ToolCall {
            name: item["name"].as_str().unwrap_or(kind.trim_end_matches("_call")).to_owned(),
            input,
            ..ToolCall::default()
        };
        let step = self.step(item);
        match item["call_id"].as_str() {
            Some(id) => self.recorder.call(step, id, call),
            // The provider ran it, and no output will follow.
            None => self.recorder.extend(Some(step), [call.into()]),
        }
    }

    fn output(&mut self, item: &Json) {
        let (text, files) =
            blocks::output(if item["output"].exists() { &item["output"] } else { &item["tools"] });
        let position = self.recorder.answer(item["call_id"].text(), |call| fill(call, text));
        self.recorder.extend(position, files);
        self.step = None;
    }

    fn event(&mut self, event: &Json) {
        let item = &event["item"];
        match (event["type"].text(), item["type"].text()) {
            ("thread_name_updated", _) => {
                self.header.title = event["thread_name"].string().or_else(|| event["name"].string());
            }
            ("thread_rolled_back", _) => self.recorder.hold(Part::injected(
                "The conversation was rolled back here: the last turns before this were withdrawn.",
            )),
            ("task_complete", _) => {
                self.end_turn(event["error"]["message"].string().map(|cause| (Kind::Error, Some(cause))));
            }
            ("error", _) => self.end_turn(Some((Kind::Error, event["message"].string()))),
            ("turn_aborted", _) => self.end_turn(Some((Kind::Aborted, None))),
            ("exec_command_end", _) => self
                .recorder
                .waiting(event["call_id"].text())
                .into_iter()
                .for_each(|(_, call)| call.exit = event["exit_code"].integer()),
            ("item_completed", "SubAgentActivity") => self
                .recorder
                .waiting(item["id"].text())
                .into_iter()
                .for_each(|(_, call)| call.subagent = item["agent_thread_id"].string()),
            // What a script ran has an ID of its own, and only this event says what it was.
            ("item_completed", kind @ ("CommandExecution" | "FileChange")) if self.is_in_script(item) => {
                self.recorder.extend(
                    self.recorder.messages.len().checked_sub(1),
                    [if kind == "FileChange" { file_change(item) } else { command(item) }.into()],
                );
            }
            _ => {}
        }
    }

    fn is_in_script(&mut self, item: &Json) -> bool {
        let runs_script = |message: &Message| {
            message.calls().any(|call| call.name == "exec" && call.status == Status::Running)
        };
        self.recorder.messages.last().is_some_and(runs_script)
            && self.recorder.waiting(item["id"].text()).is_none()
    }

    /// A failure has no number, so it marks the step that it cut short, or the prompt that it met.
    fn end_turn(&mut self, failure: Option<(Kind, Option<String>)>) {
        self.turn_ended = true;
        let Some(((kind, cause), last)) = failure.zip(self.recorder.messages.last_mut()) else { return };
        if last.role == Role::Assistant {
            last.kind = Some(kind);
        }
        last.error = cause.map(|cause| {
            json::embedded(&cause)["error"]["message"].as_str().map_or(cause.clone(), str::to_owned)
        });
    }
}

/// Output is JSON with the exit status in it, or text under a preamble, or just text.
fn fill(call: &mut ToolCall, text: String) {
    let encoded = if text.starts_with('{') { json::embedded(&text) } else { Value::Null };
    call.subagent = call.subagent.take().or_else(|| encoded["agent_id"].as_str().map(str::to_owned));
    if let Some(questions) = call.input["questions"].as_array().filter(|_| encoded["answers"].is_object()) {
        let answers = |question: &Value| {
            serde_json::from_value(
                encoded["answers"][question["id"].as_str().unwrap_or_default()]["answers"].clone(),
            )
        };
        call.answers = questions.iter().map(|question| answers(question).unwrap_or_default()).collect();
    }
    let preamble = text.split_once("\nOutput:\n").filter(|(preamble, _)| preamble.contains("Wall time"));
    let (exit, output) =
        match (encoded["output"].as_str().filter(|_| encoded["metadata"].is_object()), preamble) {
            (Some(output), _) => (encoded["metadata"]["exit_code"].as_i64(), output),
            (None, Some((preamble, output))) => {
                let exit = number_after(preamble, "Exit code: ")
                    .or_else(|| number_after(preamble, "Process exited with code "));
                if preamble.starts_with("Script failed") {
                    call.status = Status::Error;
                }
                (exit, output)
            }
            (None, None) => (None, text.as_str()),
        };
    if exit.is_none()
        && [" failed: ", " verification failed: "]
            .iter()
            .any(|words| output.strip_prefix(&call.name).is_some_and(|rest| rest.starts_with(words)))
    {
        call.status = Status::Error;
    }
    (call.exit, call.output) = (exit.or(call.exit), output.to_owned());
}

fn command(item: &Json) -> ToolCall {
    let input = json!({ "command": item["command"].to_value() });
    ToolCall {
        name: "shell".into(),
        input,
        output: item["aggregated_output"].display(),
        exit: item["exit_code"].integer(),
        ..ToolCall::default()
    }
}

fn file_change(item: &Json) -> ToolCall {
    let mut patch = String::new();
    for (path, change) in item["changes"].fields() {
        let (verb, sign) = match change["type"].text() {
            "add" => ("Add", "+"),
            "delete" => ("Delete", "-"),
            _ => ("Update", ""),
        };
        patch.extend(["*** ", verb, " File: ", path, "\n"]);
        change["unified_diff"]
            .as_str()
            .unwrap_or(change["content"].text())
            .lines()
            .for_each(|line| patch.extend([sign, line, "\n"]));
    }
    let status = if item["status"].text() == "completed" { Status::Completed } else { Status::Error };
    ToolCall {
        name: "apply_patch".into(),
        input: patch.into(),
        output: [item["stdout"].text(), item["stderr"].text()].concat(),
        status,
        ..ToolCall::default()
    }
}
