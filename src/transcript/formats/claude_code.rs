//! Claude Code's session logs. In line order, one message is a `user` line with no tool result in
//! it, a `message.id` of the assistant at its first line, or a `queued_command` attachment that is
//! not a task notification. Sidechain lines belong to their subagent.
//!
//! The lines also form a tree, but parallel calls fork it, so walking it would lose results.

use std::collections::{HashMap, HashSet};
use std::fmt::Write;

use super::common::{Recorder, blocks, inside, number_after, split_injected};
use super::{Format, Numbering, Problem, Reading};
use crate::transcript::json::{self, Json};
use crate::transcript::{Header, Kind, Message, Part, Role, Status, ToolCall, Transcript};

pub(super) const FORMAT: Format = Format { name: "Claude Code", numbering: Numbering::Counted, detect, read };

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

fn detect(text: &str) -> bool {
    // A session that was only opened has nothing but bookkeeping.
    let is_known = |line: Json| {
        (line["sessionId"].exists() && line["type"].exists())
            || line["leafUuid"].exists()
            || line["type"].text() == "file-history-snapshot"
    };
    let has_messages_array = || json::opening(text)["messages"].exists();
    text.trim_start().starts_with('{')
        && !has_messages_array()
        && json::first_records(text, 100).any(is_known)
}

fn read(text: &str) -> Result<Reading, Problem> {
    let mut main = Thread::default();
    let mut sidechains: Vec<Thread> = Vec::new();
    // Early releases give a sidechain no ID, so its lines are known by their parents.
    let mut sidechain_of: HashMap<String, usize> = HashMap::new();
    let (mut custom_title, mut generated_title) = (None, None);
    let warning = json::records(text, |line: Json, _| {
        custom_title = line["customTitle"].string().or(custom_title.take());
        generated_title = line["aiTitle"].string().or(generated_title.take());
        if !line["isSidechain"].is_true() {
            main.header.id = main.header.id.take().or_else(|| line["sessionId"].string());
            main.line(&line);
            return Ok(());
        }
        let agent = line["agentId"].string();
        let position = *sidechain_of
            .entry(agent.clone().or(line["parentUuid"].string()).unwrap_or(line["uuid"].text().to_owned()))
            .or_insert(sidechains.len());
        if position == sidechains.len() {
            let header = Header {
                id: agent.or(line["uuid"].string()),
                parent: Some(line["sessionId"].text().to_owned()),
                ..Header::default()
            };
            sidechains.push(Thread { header, ..Thread::default() });
        }
        sidechain_of.insert(line["uuid"].text().to_owned(), position);
        sidechains[position].line(&line);
        Ok(())
    })?;

    main.header.title = custom_title.or(generated_title);
    let mut subagents: Vec<_> = sidechains.into_iter().map(Thread::finish).collect();
    // A subagent's own file is all sidechain.
    let is_subagent = main.recorder.messages.is_empty() && subagents.len() == 1;
    let transcript = if is_subagent { subagents.remove(0) } else { main.finish() };
    Ok(Reading { subagents, ..Reading::new(transcript, warning) })
}

#[derive(Default)]
struct Thread {
    header: Header,
    recorder: Recorder,
    /// The position of each reply, by its `message.id`.
    replies: HashMap<String, usize>,
    /// The lines that a typed prompt hangs from. A second prompt under one is a rewind.
    prompted: HashSet<String>,
    /// Whether the last reply may yet get more lines.
    is_open: bool,
}

impl Thread {
    fn line(&mut self, line: &Json) {
        let (content, attachment) = (&line["message"]["content"], &line["attachment"]);
        match line["type"].text() {
            "user" if blocks::list(content).iter().any(blocks::is_result) => self.results(line),
            "user" => self.prompt(line, content),
            "assistant" => self.reply(line),
            "attachment" if attachment["type"].text() == "queued_command" => {
                let prompt = &attachment["prompt"];
                if attachment["commandMode"].text() == "task-notification"
                    || prompt.text().starts_with(TASK_NOTIFICATION)
                {
                    self.recorder.hold(Part::injected(&blocks::output(prompt).0));
                } else {
                    self.prompt(line, prompt);
                }
            }
            "system" if line["subtype"].text() == "local_command" => {
                self.recorder.hold(user_text(line["content"].text()).into_iter().map(interjected));
            }
            "system" if line["subtype"].text() == "turn_duration" => self.is_open = false,
            _ => {}
        }
    }

    fn prompt(&mut self, line: &Json, content: &Json) {
        let mut message =
            Message { id: line["uuid"].string(), time: line["timestamp"].time(), ..Message::new(Role::User) };
        let is_injected = line["isMeta"].is_true() || line["promptSource"].text() == "system";
        for block in blocks::list(content) {
            match blocks::text(block) {
                Some(text) if is_injected => message.parts.extend(Part::injected(text)),
                Some(text) if !line["isCompactSummary"].is_true() => message.parts.extend(user_text(text)),
                _ => message.parts.extend(blocks::part(block)),
            }
        }
        let is_typed = message.parts.is_empty()
            || message.parts.iter().any(|part| !matches!(part, Part::Injected { .. }));
        if line["isCompactSummary"].is_true() {
            message.kind = Some(Kind::Summary);
        } else if is_injected || !is_typed {
            message.kind = Some(Kind::Synthetic);
        } else if line["parentUuid"]
            .string()
            .is_some_and(|parent| parent != "REDACTED" && !self.prompted.insert(parent))
        {
            self.recorder.hold(Part::injected("The conversation was rewound here: this prompt replaces an earlier one and what followed it."));
        }
        self.is_open = false;
        self.recorder.start(message);
    }

    fn reply(&mut self, line: &Json) {
        let reply = &line["message"];
        let id = reply["id"].string().or_else(|| line["uuid"].string());
        // Where a scrubber gave every reply one ID, only neighbouring lines are one reply.
        let known = id
            .as_ref()
            .and_then(|id| self.replies.get(id).filter(|_| id != "REDACTED" || self.is_open))
            .copied();
        let position = known.unwrap_or_else(|| {
            let model = reply["model"].string().filter(|model| model != "<synthetic>");
            let kind = match reply["model"].text() {
                _ if line["isApiErrorMessage"].is_true() => Some(Kind::Error),
                "<synthetic>" => Some(Kind::Synthetic),
                _ => None,
            };
            let position = self.recorder.start(Message {
                id: id.clone(),
                time: line["timestamp"].time(),
                model,
                kind,
                ..Message::new(Role::Assistant)
            });
            self.replies.extend(id.map(|id| (id, position)));
            position
        });
        for block in blocks::list(&reply["content"]) {
            match blocks::call(block) {
                Some(call) => self.recorder.call(position, block["id"].text(), call),
                None if blocks::is_result(block) => drop(self.result(block, &Json::Null)),
                None => self.recorder.extend(Some(position), blocks::part(block)),
            }
        }
        self.is_open = true;
    }

    fn results(&mut self, line: &Json) {
        let content = blocks::list(&line["message"]["content"]);
        let mut position = None;
        for block in content.iter().filter(|block| blocks::is_result(block)) {
            position = self.result(block, &line["toolUseResult"]);
        }
        for block in content.iter().filter(|block| !blocks::is_result(block)) {
            let parts = blocks::text(block).map_or_else(|| Vec::from_iter(blocks::part(block)), user_text);
            self.recorder.extend(position, parts.into_iter().map(interjected));
        }
        self.is_open = false;
    }

    /// `details` is the client's structured copy of the result.
    fn result(&mut self, block: &Json, details: &Json) -> Option<usize> {
        let (output, files) = blocks::output(&block["content"]);
        let position = self.recorder.answer(block["tool_use_id"].text(), |call| {
            if block["is_error"].is_true() {
                call.status = Status::Error;
                call.exit = number_after(output.lines().next().unwrap_or_default(), "Exit code ");
            } else if call.name == "Bash" && details["stdout"].exists() {
                // The client reports only failure, and not even that for `grep` and the like.
                let is_unknown =
                    ["backgroundTaskId", "returnCodeInterpretation"].iter().any(|key| details[*key].exists());
                call.exit = (!is_unknown && !details["interrupted"].is_true()).then_some(0);
            }
            call.diff = diff(&details["structuredPatch"]);
            call.answers = answers(call, &details["answers"]);
            call.subagent = details["agentId"].string();
            call.output = output;
        });
        self.recorder.extend(position, files);
        position
    }

    fn finish(self) -> Transcript {
        let mut messages = self.recorder.finish();
        // Calls may still be joining the last reply, even after the first results.
        if let Some(last) = messages.last_mut().filter(|last| last.role == Role::Assistant) {
            last.unfinished = self.is_open || last.calls().next().is_some();
        }
        Transcript { header: Header { source: Some("Claude Code".into()), ..self.header }, messages }
    }
}

/// Tells what the person typed from what the client wrote under their role.
fn user_text(text: &str) -> Vec<Part> {
    let start = text.trim_start();
    let is_command = start.starts_with("<command-name>") || start.starts_with("<command-message>");
    if let Some(command) = inside(text, "command-name").filter(|_| is_command) {
        Vec::from_iter(Part::text(
            format!("{command} {}", inside(text, "command-args").unwrap_or_default()).trim_end(),
        ))
    } else if let Some(command) = inside(text, "bash-input").filter(|_| start.starts_with("<bash-input>")) {
        Vec::from_iter(Part::text(&format!("````sh\n! {command}\n````")))
    } else if is_command
        || start.starts_with(TASK_NOTIFICATION)
        || start.starts_with("[Request interrupted by user")
    {
        Vec::from_iter(Part::injected(text))
    } else {
        split_injected(text, INJECTED_TAGS)
    }
}

fn interjected(part: Part) -> Part {
    match part {
        Part::Text { text } => Part::Interjection { text },
        other => other,
    }
}

fn diff(hunks: &Json) -> Option<String> {
    let mut diff = String::new();
    for hunk in hunks.items() {
        let [old, old_lines, new, new_lines] = ["oldStart", "oldLines", "newStart", "newLines"]
            .map(|key| hunk[key].integer().unwrap_or_default());
        let _ = writeln!(diff, "@@ -{old},{old_lines} +{new},{new_lines} @@");
        hunk["lines"].items().iter().for_each(|line| diff.extend([line.text(), "\n"]));
    }
    Some(diff).filter(|diff| !diff.is_empty())
}

/// The answers come keyed by the text of their question.
fn answers(call: &ToolCall, by_question: &Json) -> Vec<Vec<String>> {
    let questions = call.input["questions"].as_array().filter(|_| by_question.exists()).into_iter().flatten();
    questions
        .map(|asked| {
            blocks::list(&by_question[asked["question"].as_str().unwrap_or_default()])
                .iter()
                .map(Json::display)
                .collect()
        })
        .collect()
}
