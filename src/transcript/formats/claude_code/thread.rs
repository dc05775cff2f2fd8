//! The lines of one conversation, the main one or a subagent's, gathered into messages.

use std::collections::{HashMap, HashSet};

use super::{attachment, result};
use crate::base::fingerprint;
use crate::transcript::formats::common::{Recorder, SCRUBBED, blocks, inside, split_injected};
use crate::transcript::json::Json;
use crate::transcript::usage::{Usage, microdollars, tokens};
use crate::transcript::{Header, Kind, Message, Part, Role, ToolCall, Transcript};

/// Spans that the client puts among what the person typed.
const INJECTED_TAGS: &[&str] = &[
    "system-reminder",
    "ide_opened_file",
    "ide_selection",
    "ide_diagnostics",
    "local-command-stdout",
    "local-command-stderr",
    "local-command-caveat",
    "bash-stdout",
    "bash-stderr",
    "user-prompt-submit-hook",
    "teammate-message",
];
const TASK_NOTIFICATION: &str = "<task-notification>";
const REWOUND: &str =
    "The conversation was rewound here: this prompt replaces an earlier one and what followed it.";

#[derive(Default)]
pub struct Thread<'a> {
    pub header: Header,
    recorder: Recorder,
    /// The position of each reply, by its `message.id`.
    replies: HashMap<String, usize>,
    /// The lines that a typed prompt hangs from. A second prompt under one is a rewind.
    prompted: HashSet<String>,
    /// For each line so far, by its [`identity`], the position of the message that it went into.
    seen: HashMap<u64, usize>,
    /// Results whose call has not been logged yet, by that call's ID.
    early: HashMap<String, EarlyResult<'a>>,
    /// Whether the last reply may yet get more lines.
    is_open: bool,
}

struct EarlyResult<'a> {
    block: Json<'a>,
    details: Json<'a>,
    /// The position of the message that came next, which shows it if no call ever claims it.
    position: usize,
}

impl<'a> Thread<'a> {
    pub fn new(header: Header) -> Self {
        Self { header, ..Self::default() }
    }

    pub fn is_empty(&self) -> bool {
        self.recorder.messages.is_empty()
    }

    /// After a compaction or a resume, the client may write earlier lines again. They are counted
    /// like any others, and add no text.
    pub fn line(&mut self, line: &Json<'a>) {
        let identity = identity(line);
        let original = identity.and_then(|identity| self.seen.get(&identity).copied());
        let mut position = self.recorder.messages.len();
        if let Some(content) = prompt_content(line) {
            self.is_open = false;
            match original {
                Some(original) => drop(self.recorder.start(stamped(line, Role::User).repeating(original))),
                None => self.prompt(line, content),
            }
        } else if line["type"].text() == "assistant" {
            position = self.reply(line, original);
            self.is_open = true;
        } else {
            if line["type"].text() == "user" || line["subtype"].text() == "turn_duration" {
                self.is_open = false;
            }
            if original.is_none() {
                self.unnumbered(line);
            }
        }
        if let Some(identity) = identity {
            self.seen.entry(identity).or_insert(position);
        }
    }

    fn unnumbered(&mut self, line: &Json<'a>) {
        let attachment = &line["attachment"];
        match line["type"].text() {
            "user" => self.results(line),
            "attachment" if attachment["type"].text() == "queued_command" => {
                self.recorder.hold(Part::injected(&blocks::output(&attachment["prompt"]).0));
            }
            "attachment" => self.recorder.append(attachment::part(attachment)),
            "system" if line["subtype"].text() == "local_command" => {
                self.recorder.append(user_text(line["content"].text()).into_iter().map(interjected));
            }
            // An interrupted subagent has no result to name it.
            "progress" => {
                if let Some(agent) = line["data"]["agentId"].as_str()
                    && let Some(call) = self.recorder.waiting(line["parentToolUseID"].text())
                    && result::starts_subagent(call)
                {
                    call.link_sibling(agent);
                }
            }
            _ => {}
        }
    }

    fn prompt(&mut self, line: &Json, content: &Json) {
        let mut message = stamped(line, Role::User);
        let is_summary = line["isCompactSummary"].is_true();
        let is_injected = line["isMeta"].is_true() || line["promptSource"].text() == "system";
        for block in blocks::list(content) {
            match blocks::text(block) {
                Some(text) if is_injected => message.parts.extend(Part::injected(text)),
                Some(text) if !is_summary => message.parts.extend(user_text(text)),
                _ => message.parts.extend(blocks::part(block)),
            }
        }
        if is_summary {
            message.kind = Some(Kind::Summary);
        } else if is_injected || message.is_all_injected() {
            message.kind = Some(Kind::Synthetic);
        } else if let Some(parent) = line["parentUuid"].string()
            && parent != SCRUBBED
            && !self.prompted.insert(parent)
        {
            self.recorder.hold(Part::injected(REWOUND));
        }
        self.recorder.start(message);
    }

    /// Adds a line to its reply, and gives that reply's position.
    fn reply(&mut self, line: &Json, original: Option<usize>) -> usize {
        let position = self.reply_position(line, original);
        if original.is_some() {
            return position;
        }
        // A reply that began like an earlier one has gone on to say something new.
        let message = &mut self.recorder.messages[position];
        if message.repeats.take().is_some() {
            message.kind = None;
        }
        // Each line of a reply has the counts so far.
        if line["message"]["usage"].exists() {
            message.usage = usage(line);
        }
        for block in blocks::list(&line["message"]["content"]) {
            if let Some(call) = blocks::call(block) {
                self.call(position, block["id"].text(), call);
            } else if blocks::is_result(block) {
                self.result(block, &Json::Null);
            } else {
                self.recorder.extend(Some(position), blocks::part(block));
            }
        }
        position
    }

    /// Starts the reply if this is its first line.
    fn reply_position(&mut self, line: &Json, original: Option<usize>) -> usize {
        let reply = &line["message"];
        let id = reply["id"].string().or_else(|| line["uuid"].string());
        // Where a scrubber gave every reply one ID, only neighbouring lines are one reply.
        if let Some(id) = &id
            && let Some(position) = self.replies.get(id)
            && (id != SCRUBBED || self.is_open)
        {
            return *position;
        }

        let mut message = Message { id: id.clone(), ..stamped(line, Role::Assistant) };
        match reply["model"].text() {
            "<synthetic>" => message.kind = Some(Kind::Synthetic),
            _ => message.model = reply["model"].string(),
        }
        if line["isApiErrorMessage"].is_true() {
            message.kind = Some(Kind::Error);
        }
        if let Some(original) = original {
            message = message.repeating(original);
        }
        let position = self.recorder.start(message);
        self.replies.extend(id.map(|id| (id, position)));
        position
    }

    fn call(&mut self, position: usize, id: &str, mut call: ToolCall) {
        if result::starts_subagent(&call) {
            call.id = Some(id.to_owned());
        }
        self.recorder.call(position, id, call);
        if let Some(early) = self.early.remove(id) {
            self.result(&early.block, &early.details);
        }
    }

    fn results(&mut self, line: &Json<'a>) {
        let (content, details) = (blocks::list(&line["message"]["content"]), &line["toolUseResult"]);
        let mut position = None;
        for block in content.iter().filter(|block| blocks::is_result(block)) {
            let id = block["tool_use_id"].text();
            let is_early = !["", SCRUBBED].contains(&id)
                && self.recorder.waiting(id).is_none()
                && !self.early.contains_key(id);
            if is_early {
                let position = self.recorder.messages.len();
                self.early.insert(
                    id.to_owned(),
                    EarlyResult { block: block.clone(), details: details.clone(), position },
                );
            } else {
                position = self.result(block, details);
            }
        }
        for block in content.iter().filter(|block| !blocks::is_result(block)) {
            let parts = match blocks::text(block) {
                Some(text) => user_text(text),
                None => Vec::from_iter(blocks::part(block)),
            };
            self.recorder.extend(position, parts.into_iter().map(interjected));
        }
    }

    /// Gives the position of the message that has the call.
    fn result(&mut self, block: &Json, details: &Json) -> Option<usize> {
        let mut files = Vec::new();
        let position = self
            .recorder
            .answer(block["tool_use_id"].text(), |call| files = result::fill(call, block, details));
        self.recorder.extend(position, files);
        position
    }

    pub fn finish(self) -> Transcript {
        let mut messages = self.recorder.finish();
        // Calls may still be joining the last reply, even after the first results.
        if let Some(last) = messages.last_mut().filter(|last| last.role == Role::Assistant) {
            last.unfinished = self.is_open || last.calls().next().is_some();
        }

        let mut unclaimed: Vec<_> = self.early.into_iter().collect();
        unclaimed.sort_by(|(a, _), (b, _)| b.cmp(a));
        for (_, EarlyResult { block, details, position }) in unclaimed {
            let mut orphan = ToolCall::orphan();
            let files = result::fill(&mut orphan, &block, &details);
            let parts = std::iter::once(orphan.into()).chain(files);
            if let Some(next) = messages.get_mut(position) {
                next.parts.splice(0..0, parts);
            } else if let Some(last) = messages.last_mut() {
                last.parts.extend(parts);
            }
        }
        Transcript { header: Header { source: Some(super::NAME.into()), ..self.header }, messages }
    }
}

/// What a line says under the user's role, if it has a number of its own.
fn prompt_content<'a, 'text>(line: &'a Json<'text>) -> Option<&'a Json<'text>> {
    let (content, attachment) = (&line["message"]["content"], &line["attachment"]);
    match line["type"].text() {
        "user" if !blocks::list(content).iter().any(blocks::is_result) => Some(content),
        "attachment" if attachment["type"].text() == "queued_command" => {
            let is_notification = attachment["commandMode"].text() == "task-notification"
                || attachment["prompt"].text().starts_with(TASK_NOTIFICATION);
            (!is_notification).then_some(&attachment["prompt"])
        }
        _ => None,
    }
}

/// What a line has in common with its replay and with no other line. A scrubber may have given
/// every line one `uuid`, so what the line says counts too.
fn identity(line: &Json) -> Option<u64> {
    let uuid =
        line["uuid"].as_str().filter(|uuid| !["", SCRUBBED, line["parentUuid"].text()].contains(uuid))?;
    let content = &line["message"]["content"];
    // The client may have cleared an old result before it wrote the line again.
    let said = if content[0]["tool_use_id"].exists() { &content[0]["tool_use_id"] } else { content };
    Some(fingerprint::of(&(uuid, line["type"].text(), said, &line["attachment"], &line["content"])))
}

fn usage(line: &Json) -> Usage {
    let counts = &line["message"]["usage"];
    Usage {
        input: tokens(&[&counts["input_tokens"], &counts["cache_creation_input_tokens"]]),
        cached: tokens(&[&counts["cache_read_input_tokens"]]),
        output: tokens(&[&counts["output_tokens"]]),
        microdollars: microdollars(&line["costUSD"]),
    }
}

fn stamped(line: &Json, role: Role) -> Message {
    Message { id: line["uuid"].string(), time: line["timestamp"].time(), ..Message::new(role) }
}

/// Opens the text of a command that the person ran with `!`.
const SHELL_ESCAPE: &str = "````sh\n!";

pub fn is_shell_escape(text: &str) -> bool {
    text.starts_with(SHELL_ESCAPE)
}

/// Tells what the person typed from what the client wrote under their role.
pub fn user_text(text: &str) -> Vec<Part> {
    let start = text.trim_start();
    let is_command = start.starts_with("<command-name>") || start.starts_with("<command-message>");
    let part = if is_command && let Some(command) = inside(text, "command-name") {
        let arguments = inside(text, "command-args").unwrap_or_default();
        Part::text(format!("{command} {arguments}").trim_end())
    } else if start.starts_with("<bash-input>")
        && let Some(command) = inside(text, "bash-input")
    {
        Part::text(&format!("{SHELL_ESCAPE} {command}\n````"))
    } else if is_command
        || start.starts_with(TASK_NOTIFICATION)
        || start.starts_with("[Request interrupted by user")
    {
        Part::injected(text)
    } else {
        return split_injected(text, INJECTED_TAGS);
    };
    Vec::from_iter(part)
}

fn interjected(part: Part) -> Part {
    match part {
        Part::Text { text } => Part::Interjection { text },
        other => other,
    }
}
