//! Exports, which hold a whole account, workspace or history: as a ZIP, a folder, or one file.
//!
//! An export may be larger than memory, so only one of its conversations is held at a time.

mod account;
mod aider;
mod bundle;
mod slack;

use std::path::Path;

use jiff::Timestamp;

use self::bundle::Bundle;
use super::log_file;
use super::session::{Location, Session};
use crate::base::diagnostic::{Code, Diagnostic};
use crate::logs;
use crate::redact::Redactor;
use crate::transcript::formats::Reading;

/// Where in an export a conversation is. Paths are within the export.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ExportEntry {
    /// One element of a list of conversations.
    Element { file: String, position: usize },
    /// A Slack channel, with a file for each day.
    Channel { folder: String },
    /// One conversation of aider's history.
    AiderRun { id: String },
}

/// Whether a file is a ZIP, a list of an account's conversations, or aider's history.
pub fn is_export(path: &Path) -> bool {
    logs::export_in(&log_file::head(path, logs::ENOUGH_TO_DETECT)).is_some() || aider::is_history(path)
}

/// The conversations in a file for which [`is_export`] holds.
pub fn sessions(path: &Path, redactor: &Redactor, problems: &mut Vec<Diagnostic>) -> Vec<Session> {
    if aider::is_history(path) {
        return aider::sessions(path, problems);
    }
    let Ok(mut bundle) = Bundle::open(path).map_err(|problem| problems.push(problem)) else {
        return Vec::new();
    };
    let problems_before = problems.len();
    let mut sessions = slack::sessions(&mut bundle, redactor, problems);
    sessions.extend(account::sessions(&mut bundle, redactor, problems));
    if sessions.is_empty() && problems.len() == problems_before {
        let message = "this holds no conversation from Slack, ChatGPT or Claude.ai";
        let problem = Diagnostic::new(Code::UnknownFormat, path.display().to_string(), message);
        problems.push(problem.hint("if it is an archive of logs or of other archives, unpack it first"));
    }
    sessions
}

/// The channels of the Slack export that is in this folder, or the one channel that the folder is.
pub fn channels(folder: &Path, redactor: &Redactor, problems: &mut Vec<Diagnostic>) -> Vec<Session> {
    let sessions = slack::sessions(&mut Bundle::folder(folder), redactor, problems);
    if !sessions.is_empty() {
        return sessions;
    }
    match Bundle::around(folder) {
        Some(mut bundle) => slack::sessions(&mut bundle, redactor, problems),
        None => Vec::new(),
    }
}

/// Whether a file has the name of a day or a list in a Slack export, and so need not be tried as a log.
pub fn is_part_of_slack(path: &Path) -> bool {
    path.file_name().is_some_and(|name| slack::is_own_name(&name.to_string_lossy()))
}

/// Those of `sessions` that are channels with a message sent at exactly this time.
pub fn channels_with<'a>(sessions: &[&'a Session], time: Timestamp) -> Vec<&'a Session> {
    let mut bundle = None;
    let mut found = Vec::new();
    for session in sessions {
        // The channels of one source are all in one export.
        if let Location::Export { path, entry: ExportEntry::Channel { folder } } = &session.location
            && let Ok(bundle) = bundle.get_or_insert_with(|| Bundle::open(path))
            && slack::has_message(bundle, folder, time)
        {
            found.push(*session);
        }
    }
    found
}

pub fn read(
    path: &Path,
    entry: &ExportEntry,
    redactor: &Redactor,
    problems: &mut Vec<Diagnostic>,
) -> Option<Reading> {
    let mut bundle = Bundle::open(path).map_err(|problem| problems.push(problem)).ok()?;
    match entry {
        ExportEntry::Element { file, position } => {
            account::read(&mut bundle, file, *position, redactor, problems)
        }
        ExportEntry::Channel { folder } => {
            slack::read(&mut bundle, folder, redactor).map_err(|problem| problems.push(problem)).ok()
        }
        ExportEntry::AiderRun { id } => aider::read(path, id, problems),
    }
}
