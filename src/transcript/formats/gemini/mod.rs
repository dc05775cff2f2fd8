//! Gemini CLI's sessions, as one JSON document or as a JSON Lines log of changes. One message is
//! each distinct `id`, where it first appears, except entries that are only tool results.
//!
//! A faithful replay of the changes would lose whatever was rewound or compressed, so `$set` adds
//! no message and `$rewindTo` removes none. Each leaves a note instead.

pub(super) mod call;
pub(super) mod entry;
mod session;

pub(super) use self::call::read_shell_output;
use self::session::GeminiSession;
use super::format::{Format, Numbering, Reading, WorkingFolder};
use crate::transcript::json::{self, Json, Recovery};
use crate::transcript::{LogProblem, Role};

const NAME: &str = "Gemini CLI";

pub(super) const FORMAT: Format =
    Format { name: NAME, numbering: Numbering::Counted, is_json: true, detect, read };

const RECOVERY: Recovery = Recovery {
    is_unnumbered: is_change,
    is_record: |object| is_change(object) || is_entry(object),
    ..Recovery::NONE
};

fn is_entry(object: &Json) -> bool {
    ["id", "type", "timestamp"].iter().all(|key| object[*key].exists())
}

fn is_change(record: &Json) -> bool {
    record["$set"].exists() || record["$patch"].exists()
}

fn detect(text: &str) -> bool {
    let session = json::opening(text);
    let first = &session["messages"][0];
    (session["sessionId"].exists() && session["projectHash"].exists())
        || (first["type"].exists() && first["timestamp"].exists() && !first["role"].exists())
}

fn read(text: &str) -> Result<Reading, LogProblem> {
    let mut session = GeminiSession::default();
    let opening = json::opening(text);
    let working_folder = opening["projectHash"].string().map(WorkingFolder::Sha256);
    if opening["messages"].exists() {
        let document: Json = json::document(text, 0)?;
        session.describe(&document);
        for entry in document["messages"].items() {
            session.entry(entry);
        }
        return Ok(Reading { working_folder, ..Reading::new(session.finish(), Vec::new()) });
    }

    let warnings = json::records(text, &RECOVERY, |line: Json, _| {
        session.change(&line);
        Ok(())
    })?;
    let mut transcript = session.finish();
    // A reply is written again once it has its calls.
    if let Some(last) = transcript.messages.last_mut() {
        last.unfinished = last.role == Role::Assistant;
    }
    Ok(Reading { working_folder, ..Reading::new(transcript, warnings) })
}
