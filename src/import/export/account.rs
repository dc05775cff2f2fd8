//! The data export of a ChatGPT or Claude.ai account: one or more long lists of conversations.

use std::ops::ControlFlow;

use super::ExportEntry;
use super::bundle::Bundle;
use crate::base::diagnostic::{Code, Diagnostic};
use crate::import::session::{Location, Session};
use crate::logs;
use crate::redact::Redactor;
use crate::text::excerpt;
use crate::transcript::formats::{self, Reading};

/// The conversations in an export. One that cannot be read is passed over, and a damaged list gives none.
pub fn sessions(bundle: &mut Bundle, redactor: &Redactor, problems: &mut Vec<Diagnostic>) -> Vec<Session> {
    let is_list =
        |name: &&str| name.is_empty() || name.rsplit('/').next().unwrap_or(name).starts_with("conversations");
    let files: Vec<_> = bundle.names("").filter(is_list).map(str::to_owned).collect();
    let mut sessions = Vec::new();
    for file in files {
        match sessions_in(bundle, &file, redactor, problems) {
            Ok(found) => sessions.extend(found),
            Err(problem) => problems.push(problem),
        }
    }
    sessions
}

fn sessions_in(
    bundle: &mut Bundle,
    file: &str,
    redactor: &Redactor,
    problems: &mut Vec<Diagnostic>,
) -> Result<Vec<Session>, Diagnostic> {
    /// A damaged export may have one problem in each of thousands of conversations.
    const MOST_PROBLEMS: usize = 20;
    if !formats::is_account_export(&bundle.start(file)?) {
        return Ok(Vec::new());
    }
    let (label, path) = (bundle.label(file), bundle.path.clone());
    let mut sessions = Vec::new();
    let mut position = 0;
    bundle.each_element(file, |element| {
        let mut found = Vec::new();
        if let Some(reading) = read_element(&label, position, element, redactor, &mut found) {
            let entry = ExportEntry::Element { file: file.to_owned(), position };
            let location = Location::Export { path: path.clone(), entry };
            let session =
                Session::of_transcript(&reading.transcript, location, || (position + 1).to_string());
            sessions.push(without_long_request(session, redactor));
        }
        if problems.len() < MOST_PROBLEMS {
            problems.extend(found.into_iter().filter(is_damage));
        }
        position += 1;
        ControlFlow::Continue(())
    })?;
    sessions.retain(|session| session.messages > 0);
    Ok(sessions)
}

/// An element that is no conversation at all is passed over in silence, as a file that is no log is.
fn is_damage(problem: &Diagnostic) -> bool {
    problem.is_error() && problem.code != Code::UnknownFormat
}

/// Shortens the request by which a list shows a session. First requests are often pasted files, and
/// keeping them all would hold much of the export in memory.
fn without_long_request(session: Session, redactor: &Redactor) -> Session {
    const ENOUGH: usize = 200;
    let first_request = match (&session.title, &session.first_request) {
        // Cutting it first could leave part of a secret, too short to recognise.
        (None, Some(request)) => Some(excerpt::clip(&redactor.text(request), ENOUGH)),
        _ => None,
    };
    Session { first_request, ..session }
}

pub fn read(
    bundle: &mut Bundle,
    file: &str,
    wanted: usize,
    redactor: &Redactor,
    problems: &mut Vec<Diagnostic>,
) -> Option<Reading> {
    let label = bundle.label(file);
    let mut reading = None;
    let mut position = 0;
    let outcome = bundle.each_element(file, |element| {
        if position < wanted {
            position += 1;
            return ControlFlow::Continue(());
        }
        reading = read_element(&label, position, element, redactor, problems);
        ControlFlow::Break(())
    });
    problems.extend(outcome.err());
    reading
}

fn read_element(
    label: &str,
    position: usize,
    element: &str,
    redactor: &Redactor,
    problems: &mut Vec<Diagnostic>,
) -> Option<Reading> {
    let label = format!("{label} (conversation {})", position + 1);
    let mut report = |problem| problems.push(logs::diagnostic(&label, element, problem, redactor));
    let mut reading = formats::read_from_account(element).map_err(&mut report).ok()?;
    reading.warnings.drain(..).for_each(report);
    Some(reading)
}
