//! The changes that a case names or cites, in the repository's own paths.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Result, anyhow};
use jiff::Timestamp;

use super::history::History;
use super::lines::AddedLines;
use crate::archive::code::{self, CitedWork, Ground, ProjectFolder, is_same_commit};
use crate::base::checkout::tidy_path;
use crate::store::{NamedTranscript, Transcripts};
use crate::transcript::changes::FileEdit;
use crate::transcript::{Message, Range, ToolCall};

#[derive(Default)]
pub struct CaseChanges {
    /// By the path of each file that a cited message edits.
    pub lines: BTreeMap<String, AddedLines>,
    pub commits: Vec<NamedCommit>,
    /// The names of the cited transcripts whose paths are not this repository's.
    pub strangers: Vec<String>,
}

pub struct NamedCommit {
    pub id: String,
    /// This and the next are known if a cited message made it.
    pub subject: Option<String>,
    pub time: Option<Timestamp>,
}

impl CaseChanges {
    pub fn of(ground: &Ground, transcripts: &Transcripts, history: &History) -> Result<Self> {
        let mut changes = Self::default();
        for cited in &ground.cited {
            let transcript = &transcripts.all[cited.transcript];
            let work = &transcript.outline.work;
            let folder = history.project_folder(work);
            if folder.is_known() || work.paths.is_empty() {
                changes.add(cited, transcript, &folder)?;
            } else {
                changes.strangers.push(transcript.name.clone());
            }
        }
        for id in &ground.commits {
            if !changes.commits.iter().any(|known| is_same_commit(&known.id, id)) {
                changes.commits.push(NamedCommit { id: id.clone(), subject: None, time: None });
            }
        }
        Ok(changes)
    }

    fn add(&mut self, cited: &CitedWork, transcript: &NamedTranscript, folder: &ProjectFolder) -> Result<()> {
        let outline = &transcript.outline;
        for range in &cited.ranges {
            let mut numbers: BTreeSet<_> =
                outline.work.edits(*range).iter().map(|(number, _)| *number).collect();
            numbers.retain(|number| !cited.dead_ends.iter().any(|dead_end| dead_end.contains(*number)));
            for number in numbers {
                let messages =
                    transcript.read(Range::single(number)).map_err(|problem| anyhow!(problem.message))?;
                for edit in messages.iter().flat_map(Message::calls).flat_map(ToolCall::edits) {
                    self.add_edit(&edit, folder);
                }
            }
            for (number, commit) in code::own_commits(&outline.work, *range, folder) {
                let time = outline.message(*number).and_then(|message| message.time);
                self.commits.push(NamedCommit {
                    id: commit.id.clone(),
                    subject: Some(commit.subject.clone()),
                    time,
                });
            }
        }
        Ok(())
    }

    fn add_edit(&mut self, edit: &FileEdit, folder: &ProjectFolder) {
        if let Some(path) = tidy_path(&edit.path).as_deref().and_then(|path| folder.path_from_top(path)) {
            self.lines.entry(path.to_owned()).or_default().apply(edit);
        }
    }
}
