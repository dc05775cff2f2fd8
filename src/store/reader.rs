//! One log of the site, read and redacted into outlines and blocks.

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use borsh::{BorshDeserialize, BorshSerialize};
use xxhash_rust::xxh3::xxh3_128;

use super::blocks::{Block, BlockFile};
use super::{Cache, Outline};
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::file::{self, SourceFile};
use crate::base::fingerprint;
use crate::config::{self, Config};
use crate::logs::side_files::SideFiles;
use crate::logs::{self, folder};
use crate::redact::{KnownSecrets, Redacted, Redactor};
use crate::transcript::Transcript;
use crate::transcript::formats::Numbering;

/// All that the cache holds of a log, apart from its blocks.
#[derive(BorshSerialize, BorshDeserialize)]
pub(super) struct Summary {
    pub inputs: Inputs,
    /// A fingerprint of the inputs of every log whose secrets were taken out of this one.
    pub family: u64,
    pub numbering: Numbering,
    pub name_may_quote_log: bool,
    pub has_edited_prompt: bool,
    /// The log's own conversation and then its subagents', or none if it could not be read.
    pub transcripts: Vec<(Arc<Outline>, Vec<Block>)>,
    pub problems: Vec<Diagnostic>,
}

/// What a log was read from, and with.
#[derive(Hash, BorshSerialize, BorshDeserialize)]
pub(super) struct Inputs {
    /// A hash of the log's bytes, if they could be read.
    pub content: Option<u128>,
    settings: u64,
    /// The paths in the site at which side files were looked for, each with its stamp then.
    side_files: Vec<(String, Option<u64>)>,
}

/// A log that has just been read.
pub(super) struct FreshLog {
    pub summary: Summary,
    pub blocks: BlockFile,
    /// The secrets that were found in it. They are never stored.
    pub secrets: KnownSecrets,
}

pub(super) struct LogReader {
    root: PathBuf,
    redact: config::Redact,
    /// A picture cannot be redacted, so it is kept only if the site may publish it.
    keeps_pictures: bool,
    /// Compiling its patterns is wasted when every log is in the cache.
    redactor: OnceLock<Redactor>,
    pub settings: u64,
}

impl LogReader {
    pub fn new(root: &Path, config: &Config) -> Self {
        let keeps_pictures = config.transcripts.may_show_pictures();
        Self {
            root: root.to_owned(),
            redact: config.redact.clone(),
            keeps_pictures,
            redactor: OnceLock::new(),
            settings: fingerprint::of(&(&config.redact, keeps_pictures)),
        }
    }

    /// Whether the settings and the side files are as they were when a log was read.
    pub fn has_same_surroundings(&self, inputs: &Inputs) -> bool {
        let is_unchanged = |(path, stamp): &(String, Option<u64>)| {
            stamp.is_some() && *stamp == file::settled_stamp(&self.root.join(path))
        };
        inputs.settings == self.settings && inputs.side_files.iter().all(is_unchanged)
    }

    /// `family_secrets` are those of the logs that it is related to, which it may hold with no telltale name.
    pub fn read(&self, log: &SourceFile, family_secrets: &KnownSecrets, cache: &Cache) -> FreshLog {
        let redactor = self.redactor.get_or_init(|| Redactor::new(&self.redact));
        let mut problems = Vec::new();
        let (mut content, mut reading) = (None, None);
        match logs::bytes(log) {
            Ok(bytes) => {
                content = Some(xxh3_128(&bytes));
                reading = logs::read(&log.path, bytes, redactor, &mut problems);
            }
            Err(problem) => problems.push(problem),
        }

        // A failure to read, as for want of memory, may not happen next time.
        if problems.iter().any(|problem| problem.code == Code::UnreadableFile) {
            content = None;
        }

        let mut side_files = SideFiles::default();
        let mut numbering = Numbering::default();
        let (mut name_may_quote_log, mut has_edited_prompt) = (false, false);
        let mut transcripts = Vec::new();
        let mut secrets = KnownSecrets::default();
        if let Some(mut reading) = reading {
            side_files.complete(&mut reading, &log.location, &self.root.join(folder::FOLDER));
            numbering = reading.numbering;
            name_may_quote_log = logs::name::may_quote_log(&folder::name_of(log.name()), &reading);
            has_edited_prompt = logs::ledger::has_edited_prompt(&reading);
            for mut transcript in std::iter::once(reading.transcript).chain(reading.subagents) {
                side_files.add_pictures(&mut transcript, &log.location);
                if !self.keeps_pictures {
                    transcript.empty_pictures();
                }
                let (transcript, found) = redactor.transcript_and_secrets(transcript);
                transcripts.push(transcript);
                secrets.extend(&found);
            }
        }
        if transcripts.len() > 1 {
            take_out(&secrets, &mut transcripts);
        }
        take_out(family_secrets, &mut transcripts);
        transcripts.iter_mut().for_each(Redacted::decide_outcomes);

        let (blocks, positions) = BlockFile::write(&transcripts, cache);
        let outlines = transcripts.iter().map(|transcript| Arc::new(Outline::of(transcript)));
        let stamped = |(path, stamp): (PathBuf, _)| (file::relative(&self.root, &path), stamp);
        let side_files = side_files.consulted.into_iter().map(stamped).collect();
        let inputs = Inputs { content, settings: self.settings, side_files };
        let transcripts = outlines.zip(positions).collect();
        let summary = Summary {
            inputs,
            family: 0,
            numbering,
            name_may_quote_log,
            has_edited_prompt,
            transcripts,
            problems,
        };
        FreshLog { summary, blocks, secrets }
    }
}

fn take_out(secrets: &KnownSecrets, transcripts: &mut [Redacted<Transcript>]) {
    for transcript in transcripts {
        if secrets.is_in(transcript) {
            secrets.redact(transcript);
        }
    }
}

impl FreshLog {
    /// Whether any of these secrets may still stand in it.
    pub fn may_hold(&self, secrets: &KnownSecrets) -> bool {
        if secrets.is_empty() {
            return false;
        }
        self.summary.transcripts.iter().any(|(outline, blocks)| match self.blocks.read(blocks) {
            Some(messages) => secrets.is_in(&Transcript { header: outline.header.clone(), messages }),
            None => true,
        })
    }
}
