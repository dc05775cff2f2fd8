//! What a call did to a project's code: the lines that it changed, and the commits that it made.

use std::sync::LazyLock;

use borsh::{BorshDeserialize, BorshSerialize};
use regex::Regex;

use super::action::{CallAction, FileChange};
use super::{Status, ToolCall};
use crate::base::ansi;

/// The lines that one change added to a file and took from it.
#[derive(Default)]
pub struct FileEdit {
    pub path: String,
    pub added: Vec<String>,
    pub removed: Vec<String>,
}

#[derive(Clone, Debug, BorshSerialize, BorshDeserialize)]
pub struct MadeCommit {
    /// As git abbreviated it.
    pub id: String,
    pub subject: String,
    /// The folder that the command went to first, as it is written.
    pub folder: Option<String>,
}

impl ToolCall {
    /// The files that the call changed. One that failed or has not finished changed none.
    pub fn edited_files(&self) -> Vec<&str> {
        if self.outcome.is_setback() || self.status == Status::Running {
            return Vec::new();
        }
        self.changed_files()
    }

    /// Its change to each of the [edited files](Self::edited_files) that it did not delete.
    pub fn edits(&self) -> Vec<FileEdit> {
        if self.edited_files().is_empty() {
            return Vec::new();
        }
        match (self.action(), &self.diff) {
            (CallAction::Write { path, content }, None) => {
                let added = content.lines().map(str::to_owned).collect();
                vec![FileEdit { path: path.to_owned(), added, removed: Vec::new() }]
            }
            (CallAction::Write { path, .. }, Some(diff)) => {
                vec![FileEdit::of_diff(path, &FileChange::Patch(diff).diff(Some(path)))]
            }
            (CallAction::Edit { path: Some(path), change }, _) => {
                vec![FileEdit::of_diff(path, &change.diff(Some(path)))]
            }
            (CallAction::Edit { path: None, change: FileChange::Patch(patch) }, _) => {
                FileEdit::of_patch(patch)
            }
            _ => Vec::new(),
        }
    }

    /// The commits that git reports in the call's output. A repository that the same command starts is
    /// a trial, and its commits are left out.
    pub fn commits(&self) -> Vec<MadeCommit> {
        static REPORT: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(r"(?m)^\[[^\]\n]+ ([0-9a-f]{7,64})\] (.*)$").expect("the pattern is valid")
        });
        static FOLDER: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(r#"(?:(?-u:\b)cd|git -C) +(?:"([^"]+)"|'([^']+)'|([^ \n;&]+))"#)
                .expect("the pattern is valid")
        });
        let Some(command) = self.command().filter(|command| command.contains("git ")) else {
            return Vec::new();
        };
        let verb =
            [" commit", " cherry-pick", " revert", " --continue"].iter().find_map(|verb| command.find(verb));
        let Some(verb) = verb.filter(|_| !command.contains("git init")) else { return Vec::new() };
        let folder = FOLDER.captures_iter(&command[..verb]).last().map(|found| found.extract::<1>().1[0]);

        let output = ansi::plain(&self.output);
        let reports = REPORT.captures_iter(&output).map(|report| report.extract());
        let commit = |(_, [id, subject]): (&str, [&str; 2])| MadeCommit {
            id: id.to_owned(),
            subject: subject.trim().to_owned(),
            folder: folder.map(str::to_owned),
        };
        reports.map(commit).collect()
    }
}

impl FileEdit {
    /// The edits in a unified diff or in the `*** Begin Patch` kind, of the files that are there afterwards.
    pub fn of_patch(patch: &str) -> Vec<Self> {
        let mut edits: Vec<Self> = Vec::new();
        let mut lines = patch.lines().peekable();
        while let Some(line) = lines.next() {
            let unified = lines.next_if(|next| line.starts_with("--- ") && next.starts_with("+++ "));
            let named =
                ["*** Update File: ", "*** Add File: "].iter().find_map(|header| line.strip_prefix(header));
            if let Some(path) = unified.map(|header| unprefixed(&header["+++ ".len()..])).or(named) {
                edits.push(Self { path: path.to_owned(), ..Self::default() });
            } else if let Some(edit) = edits.last_mut() {
                match line.strip_prefix("*** Move to: ") {
                    Some(path) => path.clone_into(&mut edit.path),
                    None => edit.take_line(line),
                }
            }
        }
        edits.retain(|edit| edit.path != "/dev/null");
        edits
    }

    /// `diff` has no headers.
    fn of_diff(path: &str, diff: &str) -> Self {
        let mut edit = Self { path: path.to_owned(), ..Self::default() };
        for line in diff.lines() {
            edit.take_line(line);
        }
        edit
    }

    fn take_line(&mut self, line: &str) {
        self.added.extend(line.strip_prefix('+').map(str::to_owned));
        self.removed.extend(line.strip_prefix('-').map(str::to_owned));
    }
}

/// The path in a unified diff's header, without git's `b/` or the time after it.
pub(super) fn unprefixed(header: &str) -> &str {
    let path = header.split('\t').next().unwrap_or(header);
    path.strip_prefix("b/").unwrap_or(path)
}
