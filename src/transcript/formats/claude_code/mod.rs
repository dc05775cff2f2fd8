//! Claude Code's session logs. In line order, one message is a `user` line with no tool result in
//! it, a `message.id` of the assistant at its first line, or a `queued_command` attachment that is
//! not a task notification. Sidechain lines belong to their subagent.
//!
//! The lines also form a tree, but parallel calls fork it, so walking it would lose results.

mod attachment;
mod result;
mod thread;

use std::collections::{HashMap, HashSet};

pub use self::result::{exit_status, is_cancellation, saved_file, saved_output, unwrapped};
use self::thread::Thread;
pub use self::thread::is_shell_escape;
pub(super) use self::thread::user_text;
use super::common::blocks;
use super::format::{Format, Numbering, Reading, WorkingFolder};
use crate::base::diagnostic::Code;
use crate::transcript::json::{self, Json, Recovery};
use crate::transcript::{Header, LogProblem};

pub const NAME: &str = "Claude Code";

pub(super) const FORMAT: Format =
    Format { name: NAME, numbering: Numbering::Counted, is_json: true, detect, read };

const RECOVERY: Recovery = Recovery { is_unnumbered, is_record, ..Recovery::NONE };

fn detect(text: &str) -> bool {
    text.trim_start().starts_with('{')
        && !json::opening(text)["messages"].exists()
        && json::first_records(text, 100).any(|line| is_record(&line))
}

/// The ID of the session that a line of a log belongs to. A subagent's lines have their parent's.
pub fn session_id(line: &str) -> Option<String> {
    json::opening(line)["sessionId"].string()
}

/// A session that was only opened has nothing but bookkeeping.
fn is_record(line: &Json) -> bool {
    (line["sessionId"].exists() && line["type"].exists())
        || line["leafUuid"].exists()
        || line["type"].text() == "file-history-snapshot"
}

fn is_unnumbered(start: &Json) -> bool {
    let attachment = start["attachment"]["type"].text();
    match start["type"].text() {
        "assistant" => false,
        "user" => blocks::list(&start["message"]["content"]).iter().any(blocks::is_result),
        "" | "attachment" => !["", "queued_command"].contains(&attachment),
        _ => true,
    }
}

fn read(text: &str) -> Result<Reading, LogProblem> {
    let mut main = Thread::default();
    let mut sidechains = Sidechains::default();
    let (mut custom_title, mut generated_title) = (None, None);
    let mut working_folder = None;
    let has_zeros = text.contains('\0');
    let mut uuids = HashSet::new();
    let warnings = json::records(text, &RECOVERY, |line: Json, offset| {
        if has_zeros {
            check_nothing_was_wiped(&text[..offset], &line, &mut uuids)?;
        }
        custom_title = line["customTitle"].string().or(custom_title.take());
        generated_title = line["aiTitle"].string().or(generated_title.take());
        if working_folder.is_none() {
            working_folder = line["cwd"].string().map(WorkingFolder::Path);
        }
        if line["isSidechain"].is_true() {
            sidechains.line(&line);
        } else {
            main.header.id = main.header.id.take().or_else(|| line["sessionId"].string());
            main.line(&line);
        }
        Ok(())
    })?;

    main.header.title = custom_title.or(generated_title);
    let mut subagents: Vec<_> = sidechains.threads.into_iter().map(Thread::finish).collect();
    // A subagent's own file is all sidechain.
    let is_subagent = main.is_empty() && subagents.len() == 1;
    let transcript = if is_subagent { subagents.remove(0) } else { main.finish() };
    Ok(Reading { subagents, working_folder, ..Reading::new(transcript, warnings) })
}

/// A line that follows NUL bytes, and whose parent is not in the log, shows that they stand where
/// records were. `uuids` are those of the lines in `before`.
fn check_nothing_was_wiped(before: &str, line: &Json, uuids: &mut HashSet<String>) -> Result<(), LogProblem> {
    let before = before.trim_ascii_end();
    if before.ends_with('\0') && line["parentUuid"].as_str().is_some_and(|parent| !uuids.contains(parent)) {
        let message = "NUL bytes stand where there were records, and those may have been messages";
        let hint = "copy the log again, or delete the NUL bytes to number the messages without them";
        return Err(LogProblem::new(Code::DamagedTranscript, message).at(before.len()).hint(hint));
    }
    uuids.extend(line["uuid"].string());
    Ok(())
}

/// The subagents whose lines are in a log.
#[derive(Default)]
struct Sidechains<'a> {
    threads: Vec<Thread<'a>>,
    /// By an agent's ID, and by the `uuid` of each line: early releases give a sidechain no ID, so
    /// its lines are known by their parents.
    positions: HashMap<String, usize>,
}

impl<'a> Sidechains<'a> {
    fn line(&mut self, line: &Json<'a>) {
        let (agent, uuid) = (line["agentId"].string(), line["uuid"].text());
        let key = agent.clone().or(line["parentUuid"].string()).unwrap_or(uuid.to_owned());
        let position = *self.positions.entry(key).or_insert(self.threads.len());
        if position == self.threads.len() {
            self.threads.push(Thread::new(Header {
                id: agent.or(line["uuid"].string()),
                parent: Some(line["sessionId"].text().to_owned()),
                ..Header::default()
            }));
        }
        self.positions.insert(uuid.to_owned(), position);
        self.threads[position].line(line);
    }
}
