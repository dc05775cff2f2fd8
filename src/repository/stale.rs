//! Whether the code that a case is about has changed under it.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use jiff::Timestamp;
use jiff::tz::TimeZone;
use serde::Serialize;

use super::changes::{CaseChanges, NamedCommit};
use super::history::{FileFate, History, Revision};
use super::lines::{AddedLines, LineFates};
use crate::archive::code::Ground;
use crate::base::display;
use crate::store::Transcripts;
use crate::text::excerpt;

/// A file's lines are reported once one in this many is gone. A large change soon loses a line or two.
const SHARE_OF_LINES: usize = 4;
/// A shorter subject, such as "Fix tests", may be any commit's.
const FEWEST_WORDS_IN_SUBJECT: usize = 3;
const SHOWN_OF_LINE: usize = 80;
const SHOWN_OF_ERROR: usize = 200;
const SHALLOW: &str = "this clone is shallow, and `git fetch --unshallow` gets the rest";

/// These fields are part of the output of `casebook stale --json`.
#[derive(Default, Serialize)]
pub struct Staleness {
    /// What has changed, each with its evidence. With none, the case is not known to be stale.
    pub reasons: Vec<String>,
    /// What could not be told, and why.
    pub unknown: Vec<String>,
}

impl Staleness {
    /// A change from before the case was `updated` is settled. Dates are given in `zone`.
    pub fn of(ground: &Ground, transcripts: &Transcripts, zone: &TimeZone, history: &History) -> Self {
        let mut judge = StaleJudge { ground, zone, history, found: Self::default() };
        if let Err(error) = judge.run(transcripts) {
            let cause = excerpt::plain(&format!("{error:#}"), SHOWN_OF_ERROR);
            judge.found.unknown.push(format!("whether anything more has changed: {cause}"));
        }
        judge.found
    }
}

struct StaleJudge<'a> {
    ground: &'a Ground,
    zone: &'a TimeZone,
    history: &'a History,
    found: Staleness,
}

impl StaleJudge<'_> {
    fn run(&mut self, transcripts: &Transcripts) -> Result<()> {
        let CaseChanges { lines, commits, strangers } =
            CaseChanges::of(self.ground, transcripts, self.history)?;
        for name in strangers {
            self.found
                .unknown
                .push(format!("whether `{name}` is about this repository: too few of its files are here"));
        }
        let listed = &self.ground.files;
        for path in listed.iter().chain(lines.keys()).collect::<BTreeSet<_>>() {
            self.judge_file(&self.history.fate(path)?);
        }
        let cited = self.fates(&lines)?;
        self.judge_lines(&cited, None);
        let reasons_before = self.found.reasons.len();
        for commit in &commits {
            self.judge_commit(commit, &cited)?;
        }

        // A commit that is missing explains missing lines, so they are not reported beside it.
        let in_files = || cited.iter().filter(|(file, _)| file.exists).map(|(_, lines)| lines);
        let never_seen: usize = in_files().map(|lines| lines.never_seen).sum();
        if never_seen > 0
            && in_files().all(|lines| lines.landed() == 0)
            && self.found.reasons.len() == reasons_before
        {
            let files = cited.iter().filter(|(file, lines)| file.exists && lines.never_seen > 0);
            let files = display::list(files.map(|(file, _)| file.last_name()));
            self.report(None, format!("no line that the cited edits added is in {files}"));
        }
        Ok(())
    }

    fn fates(&self, lines: &BTreeMap<String, AddedLines>) -> Result<Vec<(FileFate, LineFates)>> {
        let mut fates = Vec::new();
        for (path, lines) in lines {
            let file = self.history.fate(path)?;
            let lines = lines.fates(&file, self.history)?;
            fates.push((file, lines));
        }
        Ok(fates)
    }

    fn judge_file(&mut self, file: &FileFate) {
        let (path, listed) = (&file.names[0], &self.ground.files);
        let is_listed = |path: &str| listed.iter().any(|other| other == path);
        match (&file.revision, file.exists) {
            (None, true) => {}
            // The author has brought the name up to date, and only the log has the old one.
            (Some(_), true) if !is_listed(path) && is_listed(file.last_name()) => {}
            (Some(revision), true) => {
                let reason =
                    format!("`{path}` was renamed to `{}` {}", file.last_name(), self.place(revision));
                self.report(Some(revision.time), reason);
            }
            (Some(revision), false) => {
                let later_name = if file.names.len() > 1 {
                    format!(", as `{}`,", file.last_name())
                } else {
                    String::new()
                };
                self.report(
                    Some(revision.time),
                    format!("`{path}` was deleted{later_name} {}", self.place(revision)),
                );
            }
            (None, false) if self.history.is_shallow() && is_listed(path) => {
                self.report(None, format!("`{path}` is gone"));
                self.found.unknown.push(format!("whether `{path}` was renamed: {SHALLOW}"));
            }
            (None, false) if self.history.is_shallow() => {
                self.found.unknown.push(format!("what became of `{path}`: {SHALLOW}"));
            }
            (None, false) if is_listed(path) => {
                self.report(None, format!("`{path}` is not in the repository"))
            }
            // Only the log has it, so it may be a scratch file.
            (None, false) => {}
        }
    }

    /// `commit` is what added the lines, unless the cited edits did.
    fn judge_lines(&mut self, fates: &[(FileFate, LineFates)], commit: Option<&str>) {
        let added_by = commit.map_or("the cited edits".to_owned(), |id| format!("commit {id}"));
        for (file, lines) in fates.iter().filter(|(file, _)| file.exists) {
            let path = file.last_name();
            let removed: Vec<_> =
                lines.removed.iter().filter(|(_, by)| !self.is_settled(Some(by.time))).collect();
            if let Some((line, revision)) = removed.first()
                && removed.len() * SHARE_OF_LINES >= lines.landed()
            {
                let lost = share(removed.len(), lines.landed());
                // A commit's lines have not been through the redactor.
                let example = match commit {
                    Some(_) => String::new(),
                    None => format!(": {}", excerpt::plain(line, SHOWN_OF_LINE)),
                };
                let place = self.place(revision);
                self.found.reasons.push(format!(
                    "`{path}` has lost {lost} that {added_by} added, most recently {place}{example}"
                ));
            } else if lines.never_seen * SHARE_OF_LINES > lines.landed() && self.history.is_shallow() {
                let missing = display::count(lines.never_seen, "line");
                self.found
                    .unknown
                    .push(format!("whether `{path}` ever had {missing} that {added_by} added: {SHALLOW}"));
            }
        }
    }

    /// `cited` is what became of the lines that the cited edits added.
    fn judge_commit(
        &mut self,
        NamedCommit { id, subject, time }: &NamedCommit,
        cited: &[(FileFate, LineFates)],
    ) -> Result<()> {
        let revision = self.history.commit(id);
        let is_contained = revision.is_some() && self.history.contains(id);
        if is_contained && !cited.is_empty() {
            return Ok(());
        }
        let own = if revision.is_some() { self.fates_of_commit(id)? } else { Vec::new() };
        let (evidence, added_by) =
            if revision.is_some() { (&own[..], "it") } else { (cited, "the cited edits") };
        let landed: usize = evidence.iter().map(|(_, lines)| lines.landed()).sum();
        let never_seen: usize = evidence.iter().map(|(_, lines)| lines.never_seen).sum();
        // The commit's own lines outrank its subject, which another commit may share.
        let subject = subject.as_ref().filter(|subject| {
            subject.split(' ').count() >= FEWEST_WORDS_IN_SUBJECT && (revision.is_none() || never_seen == 0)
        });
        let has_subject = || subject.map_or(Ok(false), |subject| self.history.has_subject(subject));

        if is_contained || landed > never_seen || has_subject()? {
            if cited.is_empty() {
                self.judge_as_fix(id, own);
            }
        } else if self.history.is_shallow() {
            self.found.unknown.push(format!("whether commit {id} is in this branch's history: {SHALLOW}"));
        } else {
            let detail = match landed + never_seen {
                0 if revision.is_none() => ", nor in this clone".to_owned(),
                0 => String::new(),
                all => format!(", which lacks {} that {added_by} added", share(never_seen, all)),
            };
            let time = revision.map(|revision| revision.time).or(*time);
            self.report(time, format!("commit {id} is not in this branch's history{detail}"));
        }
        Ok(())
    }

    fn fates_of_commit(&self, id: &str) -> Result<Vec<(FileFate, LineFates)>> {
        let mut lines = BTreeMap::<String, AddedLines>::new();
        for edit in self.history.edits_of(id)? {
            lines.entry(edit.path.clone()).or_default().apply(&edit);
        }
        self.fates(&lines)
    }

    /// In a case that cites no edit, a commit stands for the fix: in the listed files, or with none, in all of its own.
    fn judge_as_fix(&mut self, id: &str, mut fates: Vec<(FileFate, LineFates)>) {
        let listed = &self.ground.files;
        if listed.is_empty() {
            for (file, _) in fates.iter().filter(|(file, _)| !file.exists) {
                self.judge_file(file);
            }
        } else {
            fates.retain(|(file, _)| file.names.iter().any(|name| listed.contains(name)));
        }
        self.judge_lines(&fates, Some(id));
    }

    /// `time` is when it came about, if that is known.
    fn report(&mut self, time: Option<Timestamp>, reason: String) {
        if !self.is_settled(time) && !self.found.reasons.contains(&reason) {
            self.found.reasons.push(reason);
        }
    }

    fn is_settled(&self, time: Option<Timestamp>) -> bool {
        match (self.ground.updated, time) {
            (None, _) => false,
            (Some(_), None) => true,
            (Some(updated), Some(time)) if updated.has_clock => time <= updated.time,
            (Some(updated), Some(time)) => self.zone.to_datetime(time).date() <= updated.date,
        }
    }

    /// `in 3f9a2c1 on 2026-03-09`.
    fn place(&self, revision: &Revision) -> String {
        match &revision.commit {
            Some(commit) => {
                format!("in {commit} on {}", self.zone.to_datetime(revision.time).date())
            }
            None => "in the working tree".to_owned(),
        }
    }
}

/// `2 of the 6 lines`, `all 6 lines` or `the line`.
fn share(some: usize, all: usize) -> String {
    match all {
        1 => "the line".to_owned(),
        _ if some == all => format!("all {}", display::count(all, "line")),
        _ => format!("{some} of the {}", display::count(all, "line")),
    }
}
