//! The events of GitHub Copilot's command-line tool. One message is a `user.message`, an
//! `assistant.message` or a compaction that succeeded, unless a subagent wrote it.

use super::common::{Recorder, SCRUBBED};
use super::format::{Format, Numbering, Reading, WorkingFolder};
use crate::transcript::json::{self, Json, Recovery};
use crate::transcript::{Header, Kind, LogProblem, Message, Part, Role, Status, ToolCall, Transcript};

const NAME: &str = "Copilot CLI";

pub(super) const FORMAT: Format =
    Format { name: NAME, numbering: Numbering::Counted, is_json: true, detect, read };

const RECOVERY: Recovery = Recovery {
    is_unnumbered: |start| {
        !["", "user.message", "assistant.message", "session.compaction_complete"]
            .contains(&start["type"].text())
    },
    is_record: |object| ["type", "data", "id", "timestamp"].iter().all(|key| object[*key].exists()),
    is_same_record: |start, next| {
        let id = &start["data"]["messageId"];
        !["", SCRUBBED].contains(&id.text())
            && *id == next["data"]["messageId"]
            && start["type"] == next["type"]
    },
};

fn detect(text: &str) -> bool {
    let first = json::opening(text);
    first["type"].text() == "session.start" && first["data"].exists()
}

fn read(text: &str) -> Result<Reading, LogProblem> {
    let mut header = Header { source: Some(NAME.into()), ..Header::default() };
    let mut working_folder = None;
    let mut main = Agent::default();
    // Each subagent is listed with the ID that marks its events.
    let mut subagents: Vec<(String, Agent)> = Vec::new();
    let warnings = json::records(text, &RECOVERY, |event: Json, _| {
        let data = &event["data"];
        if let Some(id) = event["agentId"].as_str().or(data["parentToolCallId"].as_str()) {
            let position = subagents.iter().rposition(|(known, _)| known == id).unwrap_or(subagents.len());
            if position == subagents.len() {
                subagents.push((id.to_owned(), Agent::default()));
            }
            let call = data["parentToolCallId"].as_str().or(data["toolCallId"].as_str()).unwrap_or(id);
            if let Some(call) = main.recorder.waiting(call) {
                call.subagent.get_or_insert_with(|| id.to_owned());
            }
            subagents[position].1.add(&event);
        } else if event["type"].text() == "session.start" && header.id.is_none() {
            header.id = data["sessionId"].string();
            working_folder = data["context"]["cwd"].string().map(WorkingFolder::Path);
        } else {
            main.add(&event);
        }
        Ok(())
    })?;

    let mut reading = Reading { working_folder, warnings, ..Reading::default() };
    for (id, agent) in subagents.into_iter().filter(|(_, agent)| !agent.recorder.messages.is_empty()) {
        let parent = Some(header.id.clone().unwrap_or_default());
        let header = Header { id: Some(id), parent, ..header.clone() };
        reading.subagents.push(Transcript { header, messages: agent.finish() });
    }
    reading.transcript = Transcript { header, messages: main.finish() };
    Ok(reading)
}

/// The events of the main agent, or those of one subagent.
#[derive(Default)]
struct Agent {
    recorder: Recorder,
    /// Older releases name the model only when it changes.
    model: Option<String>,
    /// The commands that the person ran with `!` and that have no result yet, each with its ID. They
    /// have no number, and belong to the next message.
    own_commands: Vec<(String, ToolCall)>,
}

impl Agent {
    fn add(&mut self, event: &Json) {
        let data = &event["data"];
        let message = |role| Message {
            id: event["id"].string(),
            time: event["timestamp"].time(),
            ..Message::new(role)
        };
        match event["type"].text() {
            "user.message" => {
                self.start(prompt(message(Role::User), data));
            }
            "assistant.message" => self.reply(message(Role::Assistant), data),
            "session.compaction_complete" if data["success"].is_true() => {
                let parts = Vec::from_iter(Part::text(data["summaryContent"].text()));
                self.start(Message { kind: Some(Kind::Compaction), parts, ..message(Role::System) });
            }
            "tool.user_requested" => {
                self.own_commands.push((data["toolCallId"].text().to_owned(), call(&data["toolName"], data)));
            }
            "tool.execution_complete" => self.result(data),
            "system.notification" => self.recorder.hold(Part::injected(data["content"].text())),
            "session.model_change" => self.model = data["newModel"].string(),
            "session.error" => {
                if let Some(last) = self.recorder.messages.last_mut() {
                    last.error = data["message"].string();
                }
            }
            "abort" => {
                if let Some(last) =
                    self.recorder.messages.last_mut().filter(|last| last.role == Role::Assistant)
                {
                    last.kind = Some(Kind::Aborted);
                }
            }
            _ => {}
        }
    }

    fn reply(&mut self, mut message: Message, data: &Json) {
        message.model = data["model"].string().or_else(|| self.model.clone());
        message.parts.extend(Part::reasoning(data["reasoningText"].text()));
        message.parts.extend(Part::text(data["content"].text()));
        let position = self.start(message);
        for request in data["toolRequests"].items() {
            self.recorder.call(position, request["toolCallId"].text(), call(&request["name"], request));
        }
    }

    fn start(&mut self, message: Message) -> usize {
        let position = self.recorder.start(message);
        for (id, command) in self.own_commands.drain(..) {
            self.recorder.call(position, &id, command);
        }
        position
    }

    fn result(&mut self, result: &Json) {
        let id = result["toolCallId"].text();
        if let Some(position) = self.own_commands.iter().position(|(own, _)| own == id) {
            let (_, mut command) = self.own_commands.remove(position);
            fill(&mut command, result);
            self.recorder.hold([command.into()]);
        } else {
            self.recorder.answer(id, |call| fill(call, result));
        }
    }

    fn finish(mut self) -> Vec<Message> {
        for (_, command) in self.own_commands {
            self.recorder.hold([ToolCall { status: Status::Running, ..command }.into()]);
        }
        self.recorder.finish()
    }
}

fn call(name: &Json, request: &Json) -> ToolCall {
    let input = match &request["arguments"] {
        Json::String(arguments) => json::embedded(arguments),
        arguments => arguments.to_value(),
    };
    ToolCall { name: name.text().to_owned(), input, ..ToolCall::default() }
}

fn prompt(message: Message, data: &Json) -> Message {
    let is_typed =
        ["", "user"].contains(&data["source"].text()) && !data["isAutopilotContinuation"].is_true();
    let text = data["content"].text();
    let mut parts = Vec::from_iter(if is_typed { Part::text(text) } else { Part::injected(text) });
    for file in data["attachments"].items() {
        let name = file["displayName"].string().or(file["path"].string());
        parts.push(Part::file(name, file["mimeType"].string(), file["data"].text()));
    }
    Message { kind: (!is_typed).then_some(Kind::Synthetic), parts, ..message }
}

fn fill(call: &mut ToolCall, result: &Json) {
    call.output = result["result"]["content"].display();
    if result["success"] == Json::Bool(false) {
        let error = &result["error"];
        call.status = if ["rejected", "denied"].contains(&error["code"].text()) {
            Status::Declined
        } else {
            Status::Error
        };
        if let Some(message) = error["message"].string().or(error.string()) {
            call.output = message;
        }
    }
    if call.command().is_some() || call.name.starts_with("read_") && call.input["shellId"].is_string() {
        let mut reports = result["result"]["contents"].items().iter().chain([&result["shellExecution"]]);
        call.exit =
            reports.find_map(|report| report["exitCode"].integer()).or_else(|| exit_status(&call.output));
    }
}

/// A shell's output ends with a line such as `<exited with exit code 2>`.
pub(super) fn exit_status(output: &str) -> Option<i64> {
    let last = output.trim_end().lines().next_back()?.strip_prefix('<')?.strip_suffix('>')?;
    last.rsplit_once("with exit code ")?.1.parse().ok()
}
