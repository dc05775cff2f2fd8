//! The records of a rollout, gathered into messages.

use std::collections::HashMap;

use super::{output, prompt, script};
use crate::transcript::formats::common::{Recorder, Slot, blocks, responses};
use crate::transcript::json::{self, Json};
use crate::transcript::usage::{Usage, tokens};
use crate::transcript::{
    Earlier, Header, Kind, Message, Part, Relation, Role, Started, Status, ToolCall, Transcript, number_at,
};

const ROLLED_BACK: &str = "The conversation was rolled back here: the last turns before this were withdrawn.";

#[derive(Default)]
pub struct Rollout {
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
    /// The calls that left a command running, by the ID of its session.
    sessions: HashMap<i64, Slot>,
    /// The scripts that only repeat the calls after them. Removing one shifts other slots, so they go last.
    wrappers: Vec<Slot>,
    /// The running total in the last count of tokens.
    total_tokens: Option<i64>,
}

impl Rollout {
    pub fn line(&mut self, line: &Json) {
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
            "inter_agent_communication" => self.recorder.hold(agent_mail(payload)),
            "compacted" => self.compaction(payload["message"].text()),
            _ if !payload.exists() => self.item(line),
            _ => {}
        }
    }

    fn meta(&mut self, meta: &Json) {
        let (subagent, base) = (&meta["source"]["subagent"], &meta["history_base"]);
        self.header.id = meta["id"].string();
        self.header.parent = meta["parent_thread_id"]
            .string()
            .or_else(|| subagent["thread_spawn"]["parent_thread_id"].string());
        // A subagent's task is encrypted, so only the name that its parent gave it can be its title.
        let path = subagent["thread_spawn"]["agent_path"].as_str();
        self.header.title = path.and_then(|path| path.rsplit('/').next()).map(str::to_owned);
        if meta["thread_source"].text() == "guardian_review" || subagent["other"].text() == "guardian" {
            self.header.relation = Some(Relation::ApprovalReview);
        }
        // A subagent's base is its parent, which it is linked to already.
        if let Some(id) = base["thread_id"].string()
            && self.header.parent.is_none()
        {
            self.header.earlier = Some(Earlier { id, end: base["end_ordinal_exclusive"].integer() });
        }
        self.own_history_start = meta["subagent_history_start_ordinal"].integer().unwrap_or_default();
    }

    fn item(&mut self, item: &Json) {
        match (item["type"].text(), item["role"].text()) {
            ("message", "user") => {
                self.step = None;
                let (id, parts) = (item["id"].string(), prompt::parts(item));
                self.start(Message { id, parts, ..Message::new(Role::User) });
            }
            ("message", "assistant") => {
                let step = self.step(item);
                self.recorder
                    .extend(Some(step), blocks::list(&item["content"]).iter().filter_map(reply_part));
            }
            ("reasoning", _) => {
                let step = self.step(item);
                self.recorder.extend(Some(step), responses::reasoning(item));
            }
            ("agent_message", _) => {
                let texts: Vec<_> = item["content"].items().iter().filter_map(blocks::text).collect();
                self.recorder.hold(Part::injected(&texts.join("\n")));
            }
            // Developer instructions and tool definitions, and what only the provider can read.
            ("message" | "compaction" | "ghost_snapshot", _) | ("additional_tools", "developer") => {}
            _ if responses::is_call(item) => self.call(item),
            _ if responses::is_output(item) => self.output(item),
            _ => self.recorder.hold([Part::unknown(item.to_value())]),
        }
    }

    fn start(&mut self, mut message: Message) -> usize {
        message.time = self.time;
        if self.is_inherited {
            message.kind = Some(Kind::Inherited);
        }
        self.recorder.start(message)
    }

    /// The position of the current step, which starts with `item` if there is none.
    fn step(&mut self, item: &Json) -> usize {
        self.turn_ended = false;
        let position = match self.step {
            Some(position) => position,
            None => self.start(Message { model: self.model.clone(), ..Message::new(Role::Assistant) }),
        };
        self.step = Some(position);
        let step = &mut self.recorder.messages[position];
        // The parent's last step is left open, so the subagent's first shares its number.
        if step.kind == Some(Kind::Inherited) && !self.is_inherited {
            step.kind = None;
            step.parts.iter_mut().for_each(fold_inherited);
        }
        if step.id.is_none() {
            step.id = item["id"].string().or_else(|| item["call_id"].string());
        }
        self.recorder.release(position);
        position
    }

    fn compaction(&mut self, summary: &str) {
        let mut marker = Message { kind: Some(Kind::Compaction), ..Message::default() };
        // When the client does the summarising, the step just before is that same summary.
        let step = self.step.take().map(|step| &mut self.recorder.messages[step]);
        match step {
            Some(step)
                if step.texts().last().is_some_and(|text| summary.trim_end().ends_with(text.trim())) =>
            {
                if !self.is_inherited {
                    step.kind = Some(Kind::Summary);
                }
            }
            _ => marker.parts.extend(Part::text(summary)),
        }
        self.start(marker);
    }

    fn call(&mut self, item: &Json) {
        let mut call = responses::call(item);
        let step = self.step(item);
        if call.name == "write_stdin" {
            call.continues = self.continue_session(call.input["session_id"].as_i64(), step);
        }
        match item["call_id"].as_str() {
            Some(id) => self.recorder.call(step, id, call),
            // The provider ran it, and no output will follow.
            None => self.recorder.extend(Some(step), [call.into()]),
        }
    }

    /// Links the call that started a session to the message at `position`, and says what it ran.
    fn continue_session(&mut self, session: Option<i64>, position: usize) -> Option<Started> {
        let slot = *self.sessions.get(&session?)?;
        let starter = self.recorder.call_at(slot)?;
        starter.continued_in = Some(number_at(position));
        Some(Started { message: number_at(slot.message), command: starter.subject().into_owned() })
    }

    fn output(&mut self, item: &Json) {
        let (id, content) = (item["call_id"].text(), responses::output(item));
        let (text, files) = blocks::output(content);
        let slot = self.recorder.waiting_slot(id);
        let position = self.recorder.answer(id, |call| output::fill(call, &text));
        if let Some(slot) = slot {
            self.note_sessions(slot, content);
            self.trim_script(slot, content);
        }
        self.recorder.extend(position, files);
        self.step = None;
    }

    fn note_sessions(&mut self, slot: Slot, content: &Json) {
        let Some(call) = self.recorder.call_at(slot) else { return };
        // Waiting on a command also says that it is still running.
        if call.name == "write_stdin"
            || call.input.as_str().is_some_and(|script| script.contains("write_stdin"))
        {
            return;
        }
        for text in blocks::list(content).iter().filter_map(blocks::text) {
            self.sessions.extend(output::running_session(text).map(|session| (session, slot)));
        }
    }

    /// Takes out of a script whatever the calls that it made show already.
    fn trim_script(&mut self, slot: Slot, content: &Json) {
        let parts = &mut self.recorder.messages[slot.message].parts[slot.part..];
        let [Part::Tool(script), later @ ..] = parts else { return };
        let mut ran: Vec<&ToolCall> = later.iter().filter_map(Part::as_call).collect();
        ran.retain(|call| call.name != script::NAME && call.status != Status::Running);
        if script.name != script::NAME || ran.is_empty() {
            return;
        }
        script.output = script::own_output(content, &ran);
        if script::is_only_a_wrapper(script, ran.len()) {
            self.wrappers.push(slot);
        }
    }

    fn event(&mut self, event: &Json) {
        let item = &event["item"];
        match event["type"].text() {
            "thread_name_updated" => {
                self.header.title = event["thread_name"].string().or_else(|| event["name"].string());
            }
            "thread_rolled_back" => self.recorder.hold(Part::injected(ROLLED_BACK)),
            "task_complete" => {
                self.turn_ended = true;
                if let Some(cause) = event["error"]["message"].string() {
                    self.fail(Kind::Error, Some(cause));
                }
            }
            "error" => self.fail(Kind::Error, event["message"].string()),
            "token_count" => self.count_tokens(&event["info"]),
            "turn_aborted" => self.fail(Kind::Aborted, None),
            "exec_command_end" => {
                if let Some(call) = self.recorder.waiting(event["call_id"].text()) {
                    call.exit = event["exit_code"].integer();
                }
            }
            "item_completed" if item["type"].text() == "SubAgentActivity" => {
                if let Some(call) = self.recorder.waiting(item["id"].text()) {
                    call.subagent = item["agent_thread_id"].string();
                }
            }
            "item_completed" => self.scripted_call(item),
            _ => {}
        }
    }

    /// A count follows the step that it is for. The client sends it again whenever its rate limits
    /// change, and then the running total stays the same.
    fn count_tokens(&mut self, info: &Json) {
        let total = info["total_token_usage"]["total_tokens"].integer();
        if total.is_none() || total == self.total_tokens {
            return;
        }
        self.total_tokens = total;
        let counts = &info["last_token_usage"];
        let cached = tokens(&[&counts["cached_input_tokens"]]);
        let input = tokens(&[&counts["input_tokens"]]).saturating_sub(cached);
        let output = tokens(&[&counts["output_tokens"]]);
        if let Some(step) = self.recorder.messages.iter_mut().rfind(|message| message.role == Role::Assistant)
        {
            step.usage.add(Usage { input, cached, output, microdollars: 0 });
        }
    }

    /// What a script ran has an ID of its own, and only this event says what it was.
    fn scripted_call(&mut self, item: &Json) {
        let is_running_script = |call: &ToolCall| call.name == script::NAME && call.status == Status::Running;
        let Some(last) = self.recorder.messages.last() else { return };
        if !last.calls().any(is_running_script) || self.recorder.waiting(item["id"].text()).is_some() {
            return;
        }
        let Some(mut call) = script::reported_call(item) else { return };
        let position = self.recorder.messages.len() - 1;
        let started = self.continue_session(item["process_id"].text().parse().ok(), position);
        call.continues = started.map(|started| Started { command: call.subject().into_owned(), ..started });
        self.recorder.extend(Some(position), [call.into()]);
    }

    /// A failure has no number, so it marks the step that it cut short, or the prompt that it met.
    fn fail(&mut self, kind: Kind, cause: Option<String>) {
        self.turn_ended = true;
        let Some(last) = self.recorder.messages.last_mut() else { return };
        if last.role == Role::Assistant && last.kind != Some(Kind::Inherited) {
            last.kind = Some(kind);
        }
        last.error = cause.map(|cause| match json::embedded(&cause)["error"]["message"].as_str() {
            Some(message) => message.to_owned(),
            None => cause,
        });
    }

    pub fn finish(mut self) -> Transcript {
        let mut messages = self.recorder.finish();
        self.wrappers.sort_unstable();
        for Slot { message, part } in self.wrappers.into_iter().rev() {
            messages[message].parts.remove(part);
        }
        if let Some(last) = messages.last_mut() {
            last.unfinished = self.step.is_some() && !self.turn_ended;
        }
        Transcript { header: Header { source: Some(super::NAME.into()), ..self.header }, messages }
    }
}

/// Some releases record another agent's message as JSON in a reply of the agent that received it.
fn reply_part(block: &Json) -> Option<Part> {
    if let Some(text) = blocks::text(block)
        && text.starts_with('{')
        && let Ok(mail) = serde_json::from_str::<Json>(text)
        && ["author", "recipient", "trigger_turn"].iter().all(|key| mail[*key].exists())
    {
        return agent_mail(&mail);
    }
    blocks::part(block)
}

/// A message that another agent sent to this one.
fn agent_mail(mail: &Json) -> Option<Part> {
    let sender = mail["author"].text().rsplit('/').next()?;
    let text = mail["content"].string().unwrap_or_else(|| "The log has no readable text for it.".into());
    Some(Part::Injected { text, label: Some(format!("Message from the agent {sender}")) })
}

fn fold_inherited(part: &mut Part) {
    let what = match &*part {
        Part::Tool(call) => format!("{} {}", call.name, call.input),
        Part::Text { text } | Part::Reasoning { text } => text.clone(),
        _ => return,
    };
    let text = format!("Inherited from the conversation that started this one:\n{what}");
    *part = Part::Injected { text, label: None };
}
