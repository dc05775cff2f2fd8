//! Conversations as rows of redacted text, for a person or an agent to choose from.

use std::path::Path;

use jiff::Timestamp;
use jiff::tz::TimeZone;
use serde::Serialize;

use super::session::{Location, Session};
use crate::base::ansi;
use crate::redact::Redactor;
use crate::text::excerpt;

/// The most bytes of a title that a row shows.
const WIDEST: usize = 70;

/// These fields are the output of `casebook import --list --json`.
#[derive(Serialize)]
pub struct ListedSession {
    pub id: String,
    title: String,
    started: Option<Timestamp>,
    updated: Option<Timestamp>,
    messages: usize,
    project: Option<String>,
    /// The log, database or export that holds it.
    pub file: String,
}

impl ListedSession {
    pub fn new(session: &Session, redactor: &Redactor) -> Self {
        let cell = |text: &str, most| excerpt::clip(&ansi::plain(&redactor.text(text)), most);
        let (Location::File(path) | Location::Database { path, .. } | Location::Export { path, .. }) =
            &session.location;
        Self {
            id: cell(&session.id, WIDEST),
            title: cell(session.description(), WIDEST),
            started: session.started,
            updated: session.updated,
            messages: session.messages,
            project: session.project.as_deref().map(|project| cell(&from_home(project), 4 * WIDEST)),
            file: ansi::plain(&redactor.text(&from_home(path))).into_owned(),
        }
    }
}

/// A row for each session: its ID, last activity, message count, title and project, in columns.
pub fn rows(sessions: &[&Session], zone: &TimeZone, redactor: &Redactor) -> Vec<String> {
    let listed: Vec<_> = sessions.iter().map(|session| ListedSession::new(session, redactor)).collect();
    let id_width = listed.iter().map(|session| session.id.chars().count()).max().unwrap_or(0);
    let title_width = listed.iter().map(|session| session.title.chars().count()).max().unwrap_or(0);

    let mut rows = Vec::new();
    for ListedSession { id, title, updated, messages, project, .. } in listed {
        let date = updated.map(|time| zone.to_datetime(time).strftime("%F %R").to_string());
        let (date, project) = (date.unwrap_or_default(), project.unwrap_or_default());
        let row = format!("{id:id_width$}  {date:16}  {messages:>6}  {title:title_width$}  {project}");
        rows.push(row.trim_end().to_owned());
    }
    rows
}

/// `~/work/shop`, which is shorter than the whole path and has no user's name to redact.
pub fn from_home(path: &Path) -> String {
    match std::env::home_dir().and_then(|home| path.strip_prefix(home).ok()) {
        Some(rest) => Path::new("~").join(rest).display().to_string(),
        None => path.display().to_string(),
    }
}
