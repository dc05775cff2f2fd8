//! A conversation that could be imported.

use std::path::{Path, PathBuf};

use jiff::Timestamp;

use super::export::ExportEntry;
use super::project;
use crate::logs;
use crate::transcript::formats::{NameSource, Reading};
use crate::transcript::{Relation, Transcript};

/// What a list needs to know of one conversation in a source. Its text is not redacted yet.
#[derive(Clone, Debug)]
pub struct Session {
    pub id: String,
    /// The title that its tool gave it.
    pub title: Option<String>,
    pub first_request: Option<String>,
    pub parent: Option<String>,
    /// The IDs of the conversations that its calls started, where it has been read.
    pub called: Vec<String>,
    pub is_approval_review: bool,
    /// Whether it begins in another log.
    pub is_continuation: bool,
    pub started: Option<Timestamp>,
    pub updated: Option<Timestamp>,
    pub messages: usize,
    /// The folder that its tool was started in, if the log tells.
    pub project: Option<PathBuf>,
    pub location: Location,
    /// Whether its file is named with words from the log.
    pub name_may_quote_log: bool,
    pub name_source: NameSource,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Location {
    /// A log, or with `-`, standard input.
    File(PathBuf),
    Database {
        path: PathBuf,
        is_version_2: bool,
    },
    Export {
        path: PathBuf,
        entry: ExportEntry,
    },
}

impl Session {
    pub fn of_log(reading: &Reading, path: &Path) -> Self {
        // Cline and Roo Code give every task's log one name, in a folder that is named by the task's ID.
        let named = path.parent().filter(|_| path.ends_with("api_conversation_history.json")).unwrap_or(path);
        let file_stem =
            || named.file_stem().or(path.file_stem()).unwrap_or_default().to_string_lossy().into_owned();
        let session = Self::of_transcript(&reading.transcript, Location::File(path.to_owned()), file_stem);
        let modified = || path.metadata().ok()?.modified().ok()?.try_into().ok();
        let project = match &reading.working_folder {
            Some(folder) => project::path_of(folder, path),
            None => project::by_place(path),
        };
        let name = logs::folder::name_of(&path.file_name().unwrap_or_default().to_string_lossy());
        let name_may_quote_log = logs::name::may_quote_log(&name, reading);
        Self {
            updated: session.updated.or_else(modified),
            project,
            name_may_quote_log,
            name_source: reading.name_source,
            ..session
        }
    }

    /// `other_id` serves if the transcript has no ID.
    pub fn of_transcript(
        transcript: &Transcript,
        location: Location,
        other_id: impl FnOnce() -> String,
    ) -> Self {
        let header = &transcript.header;
        let times = || transcript.messages.iter().filter_map(|message| message.time);
        Self {
            id: header.id.clone().unwrap_or_else(other_id),
            title: header.title.clone(),
            first_request: transcript.first_request().map(str::to_owned),
            parent: header.parent.clone(),
            called: transcript.subagents().map(str::to_owned).collect(),
            is_approval_review: header.relation == Some(Relation::ApprovalReview),
            is_continuation: header.earlier.is_some(),
            started: times().next(),
            updated: times().max(),
            messages: transcript.messages.len(),
            project: None,
            location,
            name_may_quote_log: false,
            name_source: Default::default(),
        }
    }

    /// What a list shows it by.
    pub fn description(&self) -> &str {
        self.title.as_deref().or(self.first_request.as_deref()).unwrap_or_default()
    }

    /// Whether `older`, which has the same ID, is a copy that a migration or a revert left behind.
    pub fn supersedes(&self, older: &Self) -> bool {
        self.is_continuation || (self.started.is_some() && self.started == older.started)
    }
}
