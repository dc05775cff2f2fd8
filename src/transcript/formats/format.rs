//! What a reader is, and what it gives.

use borsh::{BorshDeserialize, BorshSerialize};

use crate::transcript::{LogProblem, Transcript};

pub struct Format {
    /// What users call it.
    pub name: &'static str,
    pub numbering: Numbering,
    /// JSON has its lone surrogates mended, and may hold NUL bytes that a crash left.
    pub is_json: bool,
    /// Whether text starts like a log in this format.
    pub detect: fn(&str) -> bool,
    /// Gives the messages in order. Counted ones are numbered afterwards.
    pub read: fn(&str) -> Result<Reading, LogProblem>,
}

/// Where a format's message numbers come from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, BorshSerialize, BorshDeserialize)]
pub enum Numbering {
    /// From each message's position, starting at 1 unless the site says otherwise.
    #[default]
    Counted,
    /// From the file itself.
    Stored,
}

/// What one file holds.
#[derive(Debug, Default)]
pub struct Reading {
    pub transcript: Transcript,
    /// Subagents' conversations that the tool wrote into the same file.
    pub subagents: Vec<Transcript>,
    pub numbering: Numbering,
    pub name_source: NameSource,
    /// The keys that an import wrote under `numbers` in the header, if one did.
    pub ledger: String,
    /// Warnings and notes.
    pub warnings: Vec<LogProblem>,
    /// Where the tool was started. It helps to choose a log, and is no part of the transcript.
    pub working_folder: Option<WorkingFolder>,
}

/// What a log says of its own file's name.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum NameSource {
    #[default]
    Unknown,
    /// An import wrote the file, and may have made the name from the title or a prompt.
    Import,
    /// The tool that wrote the file names it after the first prompt.
    Tool,
    /// The header declares that the name may be published.
    Declared,
}

/// A folder, as a log names it.
#[derive(Debug)]
pub enum WorkingFolder {
    Path(String),
    /// The hash of its path, in hexadecimal.
    Sha256(String),
}

impl Reading {
    pub fn new(transcript: Transcript, warnings: Vec<LogProblem>) -> Self {
        Self { transcript, warnings, ..Self::default() }
    }

    /// The transcript, and then its subagents'.
    pub fn transcripts_mut(&mut self) -> impl Iterator<Item = &mut Transcript> {
        std::iter::once(&mut self.transcript).chain(&mut self.subagents)
    }
}
