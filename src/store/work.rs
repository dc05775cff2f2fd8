//! The files and commits in a transcript, which are known without reading its messages again.

use std::collections::BTreeSet;

use borsh::{BorshDeserialize, BorshSerialize};

use crate::base::checkout::tidy_path;
use crate::transcript::action::CallAction;
use crate::transcript::changes::MadeCommit;
use crate::transcript::{Number, Range, Transcript};

/// Its paths are those of the machine that the log came from, made [tidy](tidy_path).
#[derive(Clone, Debug, Default, BorshSerialize, BorshDeserialize)]
pub struct WorkOutline {
    /// Every file that was read or edited. Together they show where the project's folder was.
    pub paths: BTreeSet<String>,
    /// This and the next are in order of message.
    edits: Vec<(Number, String)>,
    commits: Vec<(Number, MadeCommit)>,
}

impl WorkOutline {
    pub(super) fn of(transcript: &Transcript) -> Self {
        let mut work = Self::default();
        for message in &transcript.messages {
            for call in message.calls() {
                if matches!(call.action(), CallAction::Read) && !call.outcome.is_setback() {
                    work.paths.extend(tidy_path(&call.subject()));
                }
                for path in call.edited_files().into_iter().filter_map(tidy_path) {
                    work.paths.insert(path.clone());
                    work.edits.push((message.number, path));
                }
                work.commits.extend(call.commits().into_iter().map(|commit| (message.number, commit)));
            }
        }
        work
    }

    /// Each file that the messages in `range` edit, as often as they do.
    pub fn edits(&self, range: Range) -> &[(Number, String)] {
        within(&self.edits, range)
    }

    pub fn commits(&self, range: Range) -> &[(Number, MadeCommit)] {
        within(&self.commits, range)
    }

    pub(super) fn renumber(&mut self, new: impl Fn(Number) -> Number) {
        let edits = self.edits.iter_mut().map(|(number, _)| number);
        for number in edits.chain(self.commits.iter_mut().map(|(number, _)| number)) {
            *number = new(*number);
        }
    }
}

fn within<T>(all: &[(Number, T)], range: Range) -> &[(Number, T)] {
    let rest = &all[all.partition_point(|(number, _)| *number < range.first)..];
    &rest[..rest.partition_point(|(number, _)| *number <= range.last)]
}
