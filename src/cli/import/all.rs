//! `import --all`.

use std::sync::Mutex;

use anyhow::Result;

use super::report;
use crate::base::{display, terminal};
use crate::cli::Exit;
use crate::import::{Attempt, ImportReport, ListedSession, Request, Session, SessionCatalogue};

pub fn run(request: &Request, catalogue: &SessionCatalogue, sessions: &[&Session]) -> Result<Exit> {
    // The lock keeps the lines of one conversation together.
    let done = Mutex::new(0);
    let attempts = request.run_all(catalogue, sessions, super::note_wait, |attempt| {
        let mut done = done.lock().expect("no thread panics with the lock");
        *done += 1;
        print(request, attempt, &format!("[{done}/{}]", sessions.len()));
    })?;

    let receipts: Vec<_> = attempts.iter().flat_map(|attempt| &attempt.receipt).collect();
    let reports = || receipts.iter().flat_map(|receipt| &receipt.reports);
    for receipt in &receipts {
        report::warn(receipt);
    }
    terminal::diagnostics(&catalogue.problems);
    if !catalogue.passed_over.is_empty() {
        let files: Vec<_> = catalogue.passed_over.iter().map(|path| path.to_string_lossy()).collect();
        terminal::note(&format!(
            "Passed over {} with no conversation: {}",
            display::count(files.len(), "file"),
            request.redactor.text(&display::list(files.iter().map(AsRef::as_ref)))
        ));
    }
    let in_part = receipts.iter().filter(|receipt| receipt.reports.iter().any(|own| own.outside_range > 0));
    let in_part: Vec<_> = in_part.map(|receipt| report::shown_name(receipt)).collect();
    if !in_part.is_empty() {
        terminal::note(&format!("Kept to the ranges that were chosen for {}.", display::list(in_part)));
    }
    report::note_pictures(reports());

    let added = display::count(reports().map(|report| report.added).sum(), "new message");
    terminal::status(
        "Imported",
        &format!("{}, with {added}", display::count(receipts.len(), "conversation")),
    );
    terminal::note(
        "Redaction cannot catch everything, so run `casebook audit` and read them before you commit them.",
    );
    terminal::note("`casebook backlog` says which deserve a case.");
    let failures = attempts.len() - receipts.len() + catalogue.problems.len();
    if failures > 0 {
        terminal::failure(&format!("{} could not be imported", display::count(failures, "log")));
        return Ok(Exit::SiteHasErrors);
    }
    Ok(Exit::Success)
}

fn print(request: &Request, Attempt { session, receipt, problems }: &Attempt, progress: &str) {
    terminal::diagnostics(problems);
    match receipt {
        Ok(receipt) => {
            terminal::note(&format!("{progress} {}", report::shown_name(receipt)));
            for changed in receipt.reports.iter().filter(|report| has_news(report)) {
                report::print_file(receipt, changed);
            }
        }
        Err(error) => {
            let ListedSession { id, file, .. } = ListedSession::new(session, request.redactor);
            terminal::failure(&format!("{progress} cannot import `{id}` from `{file}`: {error:#}"));
        }
    }
}

fn has_news(report: &ImportReport) -> bool {
    let changes =
        report.added + report.completed + report.scrubbed + report.restored + report.pictures_stored;
    changes > 0 || report.had_conflict || !report.differing.is_empty()
}
