//! Codex rollouts, in their early, legacy and current shapes. One message is a user `message`
//! item, a `compacted` record, or a model step: a run of reasoning, assistant messages and calls
//! that ends at a tool output, a user message or a compaction.
//!
//! Nearly everything is recorded twice, as an item and as an event. Messages are built from the
//! items, which every release writes; events only add what the items lack.

mod output;
mod prompt;
mod rollout;
mod script;

use self::rollout::Rollout;
use super::format::{Format, Numbering, Reading, WorkingFolder};
use crate::transcript::LogProblem;
use crate::transcript::json::{self, Json, Recovery};

pub const NAME: &str = "Codex";

pub(super) const FORMAT: Format =
    Format { name: NAME, numbering: Numbering::Counted, is_json: true, detect, read };

/// An output has no number, but it ends a step, so no item may be lost.
const RECOVERY: Recovery = Recovery {
    is_unnumbered: |start| {
        start["timestamp"].exists()
            && !["", "response_item", "compacted", "session_meta"].contains(&start["type"].text())
    },
    is_record: |object| object["timestamp"].exists() && object["payload"].exists(),
    ..Recovery::NONE
};

fn detect(text: &str) -> bool {
    let first = json::opening(text);
    let is_early = first["id"].exists()
        && first["timestamp"].exists()
        && ["type", "role", "messages"].iter().all(|key| !first[*key].exists());
    is_early
        || (first["payload"].exists()
            && ["session_meta", "response_item", "event_msg", "turn_context"].contains(&first["type"].text()))
}

fn read(text: &str) -> Result<Reading, LogProblem> {
    let mut rollout = Rollout::default();
    let mut working_folder = None;
    let warnings = json::records(text, &RECOVERY, |line: Json, _| {
        if working_folder.is_none() {
            working_folder = line["payload"]["cwd"].string().map(WorkingFolder::Path);
        }
        rollout.line(&line);
        Ok(())
    })?;
    Ok(Reading { working_folder, ..Reading::new(rollout.finish(), warnings) })
}

/// The part of a rollout that a fork or a revert of it kept: the records before the ordinal `end`.
pub fn before_ordinal(text: &str, end: i64) -> &str {
    let mut length = 0;
    for (line, position) in text.split_inclusive('\n').zip(0..) {
        if json::opening(line)["ordinal"].integer().unwrap_or(position) >= end {
            break;
        }
        length += line.len();
    }
    &text[..length]
}

/// The name that the person last gave a thread, from the text of `session_index.jsonl`.
pub fn thread_name(index: &str, id: &str) -> Option<String> {
    let mut entries = index.lines().rev().filter(|line| line.contains(id)).map(json::opening);
    entries.find(|entry| entry["id"].text() == id)?["thread_name"].string()
}
