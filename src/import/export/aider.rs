//! aider's history, which is one file with a conversation for each run.

use std::path::Path;

use jiff::tz::TimeZone;

use super::ExportEntry;
use crate::base::diagnostic::Diagnostic;
use crate::base::read;
use crate::import::log_file;
use crate::import::session::{Location, Session};
use crate::transcript::formats::{self, Reading, aider};

pub fn is_history(path: &Path) -> bool {
    formats::markdown_format(&log_file::start(path)) == Some(aider::NAME)
}

pub fn sessions(path: &Path, problems: &mut Vec<Diagnostic>) -> Vec<Session> {
    let history = history(path, problems).unwrap_or_default();
    // aider keeps the file at the top of the repository.
    let project = dunce::canonicalize(path).ok().and_then(|path| Some(path.parent()?.to_owned()));
    let mut sessions = Vec::new();
    for run in aider::runs(&history) {
        let entry = ExportEntry::AiderRun { id: run.id.clone() };
        let location = Location::Export { path: path.to_owned(), entry };
        sessions.push(Session {
            // Any one zone puts the runs in order. No list shows this time.
            started: run.started.and_then(|time| TimeZone::UTC.to_timestamp(time).ok()),
            project: project.clone(),
            ..Session::of_transcript(&run.read().transcript, location, String::new)
        });
    }
    sessions
}

pub fn read(path: &Path, id: &str, problems: &mut Vec<Diagnostic>) -> Option<Reading> {
    let history = history(path, problems)?;
    Some(aider::runs(&history).iter().find(|run| run.id == id)?.read())
}

fn history(path: &Path, problems: &mut Vec<Diagnostic>) -> Option<String> {
    let name = path.display().to_string();
    let history = log_file::bytes(path, &name).and_then(|bytes| read::decode(&name, bytes, problems));
    history.map_err(|problem| problems.push(problem)).ok()
}
