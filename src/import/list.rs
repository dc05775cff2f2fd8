//! Conversations as rows of redacted text, for a person or an agent to choose from.

use std::path::Path;

use jiff::tz::TimeZone;

use super::session::Session;
use crate::base::ansi;
use crate::redact::Redactor;
use crate::text::excerpt;

/// The most bytes of a title that a row shows.
const WIDEST: usize = 70;

/// A row for each session: its ID, last activity, message count, title and project, in columns.
pub fn rows(sessions: &[&Session], zone: &TimeZone, redactor: &Redactor) -> Vec<String> {
    let cell = |text: &str, most| excerpt::clip(&ansi::plain(&redactor.text(text)), most);
    let titles: Vec<_> = sessions.iter().map(|session| cell(session.description(), WIDEST)).collect();
    let id_width = sessions.iter().map(|session| session.id.len().min(WIDEST)).max().unwrap_or(0);
    let title_width = titles.iter().map(|title| title.chars().count()).max().unwrap_or(0);

    let mut rows = Vec::new();
    for (session, title) in sessions.iter().zip(titles) {
        let id = cell(&session.id, WIDEST);
        let date = session.updated.map(|time| zone.to_datetime(time).strftime("%F %R").to_string());
        let date = date.unwrap_or_default();
        let project = session.project.as_deref().map(from_home).unwrap_or_default();
        let project = cell(&project, 4 * WIDEST);
        let row =
            format!("{id:id_width$}  {date:16}  {:>6}  {title:title_width$}  {project}", session.messages);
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
