//! The site's transcripts: outlines in memory, and redacted text that is lent on demand.
//!
//! A log is read once, and then comes from the [`Cache`] until it, its side files, the redaction
//! settings or casebook change. A secret that one log names is taken out of its relatives too, and
//! secrets are never stored, so when one log of a family changes they are all read again.

mod blocks;
mod cache;
mod family;
mod lend;
mod outline;
mod reader;
mod work;

use std::cmp::Reverse;
use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rayon::prelude::*;
use xxhash_rust::xxh3::xxh3_128;

use self::blocks::BlockFile;
pub use self::blocks::{Block, OpenFile};
pub use self::cache::Cache;
use self::family::Member;
pub use self::family::subagent_name;
pub use self::lend::NamedTranscript;
use self::lend::{MessageSource, StoredLog};
pub use self::outline::{MessageOutline, Outline, SubagentCall};
use self::reader::{FreshLog, LogReader, Summary};
pub use self::work::WorkOutline;
use crate::base::diagnostic::Diagnostic;
use crate::base::file::SourceFile;
use crate::base::progress::Progress;
use crate::base::{fingerprint, limits, read};
use crate::config::Config;
use crate::logs::folder;
use crate::redact::KnownSecrets;

/// Starts the name of each log's file in the cache.
const LOG_PREFIX: &str = "log-";
/// The name in the cache of [`Store::confirmed`].
const CONFIRMED: &str = "stamps";

/// What the files under `content/transcripts/` hold.
#[derive(Default)]
pub struct Transcripts {
    /// In order of name.
    pub all: Vec<Arc<NamedTranscript>>,
    /// The names of those that could not be read, so that citing one is not a second error.
    pub unreadable: Vec<String>,
    /// The files that are not logs.
    pub side_files: Vec<SourceFile>,
    pub problems: Vec<Diagnostic>,
}

impl Transcripts {
    /// Those of the unreadable ones too.
    pub fn names(&self) -> Vec<&str> {
        let readable = self.all.iter().map(|transcript| &transcript.name);
        readable.chain(&self.unreadable).map(String::as_str).collect()
    }
}

pub struct Store {
    root: PathBuf,
    cache: Cache,
    /// By path, the logs of the last load.
    logs: HashMap<String, Arc<StoredLog>>,
    /// Each log's stamp with the hash of its content, so that it need not be read to be recognised.
    confirmed: BTreeSet<(u64, u128)>,
}

/// A log in the middle of a load.
enum Loading {
    Unchanged(Arc<StoredLog>),
    Fresh(Box<FreshLog>),
}

impl Loading {
    fn summary(&self) -> &Summary {
        match self {
            Self::Unchanged(log) => &log.summary,
            Self::Fresh(log) => &log.summary,
        }
    }
}

impl Store {
    /// `root` is canonical.
    pub fn new(root: &Path, cache: Cache) -> Self {
        let confirmed = cache.get(CONFIRMED).unwrap_or_default();
        Self { root: root.to_owned(), cache, logs: HashMap::new(), confirmed }
    }

    /// `files` are all that lie under `content/transcripts/`, in order of path.
    pub fn load(&mut self, files: &[SourceFile], config: &Config, progress: &Progress) -> Transcripts {
        let (side_files, files): (Vec<_>, Vec<_>) = files.iter().cloned().partition(folder::is_side_file);
        let reader = Arc::new(LogReader::new(&self.root, config));
        let loading = self.find_or_read_all(&files, &reader, progress);
        let families = family::of_logs(&members(&files, loading.iter().map(Loading::summary)), files.len());

        let mut loading: Vec<_> = loading.into_iter().map(Some).collect();
        let mut by_family = Vec::new();
        for family in &families {
            let logs = family.iter().filter_map(|&log| Some((&files[log], loading[log].take()?)));
            by_family.push(logs.collect());
        }
        let settled: Vec<_> = by_family.into_par_iter().map(|logs| self.settle(logs, &reader)).collect();

        let mut lenders = Vec::new();
        for (family, logs) in families.iter().zip(settled) {
            let family_files: Arc<[SourceFile]> = family.iter().map(|&log| files[log].clone()).collect();
            for (position, log) in logs.into_iter().enumerate() {
                lenders.push(Arc::new(MessageSource::new(log, &family_files, position, &reader)));
            }
        }
        lenders.sort_by(|a, b| a.file().path.cmp(&b.file().path));
        self.remember(&lenders);

        let mut transcripts = Transcripts { side_files, ..Transcripts::default() };
        for lender in &lenders {
            transcripts.problems.extend(lender.log.summary.problems.iter().cloned());
            if lender.log.summary.transcripts.is_empty() {
                transcripts.unreadable.push(folder::name_of(lender.file().name()));
            }
        }
        let members = members(&files, lenders.iter().map(|lender| &lender.log.summary));
        transcripts.all = family::name_all(&members, &lenders, config, &mut transcripts.problems);
        let mut problems = Vec::new();
        folder::check_settings(config, &transcripts.names(), &mut problems);
        transcripts.problems.append(&mut problems);
        transcripts
    }

    fn find_or_read_all(
        &self,
        files: &[SourceFile],
        reader: &LogReader,
        progress: &Progress,
    ) -> Vec<Loading> {
        // Sizes differ by orders of magnitude, so the largest start first and threads take one at a time.
        let mut order: Vec<_> = (0..files.len()).collect();
        order.sort_by_key(|&position| Reverse(files[position].length));
        progress.expect(files.len());
        let find_or_read = |position: usize| {
            let file = &files[position];
            let log = match self.find(file, reader) {
                Some(log) => Loading::Unchanged(log),
                None => Loading::Fresh(Box::new(reader.read(file, &KnownSecrets::default(), &self.cache))),
            };
            progress.step();
            (position, log)
        };
        let mut logs: Vec<_> = order.into_iter().par_bridge().map(find_or_read).collect();
        logs.sort_unstable_by_key(|(position, _)| *position);
        logs.into_iter().map(|(_, log)| log).collect()
    }

    /// The log as it was last read, if reading it again would give the same.
    fn find(&self, file: &SourceFile, reader: &LogReader) -> Option<Arc<StoredLog>> {
        let log = match self.logs.get(&file.path) {
            Some(log) => Arc::clone(log),
            None => {
                let name = cache_name(file);
                let blocks = BlockFile::Cached(self.cache.path(&name)?.into());
                Arc::new(StoredLog { summary: self.cache.get(&name)?, blocks })
            }
        };
        if !reader.has_same_surroundings(&log.summary.inputs) {
            return None;
        }
        let content = log.summary.inputs.content?;
        let is_same = self.confirmed.contains(&(file.stamp, content))
            || xxh3_128(&read::bytes(file, limits::TRANSCRIPT_BYTES).ok()?) == content;
        if is_same { Some(log) } else { None }
    }

    /// Takes the secrets of a family out of all its logs, and only then puts them in the cache.
    fn settle(&self, family: Vec<(&SourceFile, Loading)>, reader: &LogReader) -> Vec<Arc<StoredLog>> {
        let expected = family_fingerprint(family.iter().map(|(_, log)| log.summary()));
        let mut unchanged = Vec::new();
        for (_, log) in &family {
            if let Loading::Unchanged(log) = log
                && log.summary.family == expected
            {
                unchanged.push(Arc::clone(log));
            }
        }
        if unchanged.len() == family.len() {
            return unchanged;
        }

        let read_again = |(file, log)| match log {
            Loading::Fresh(log) => (file, *log),
            Loading::Unchanged(_) => (file, reader.read(file, &KnownSecrets::default(), &self.cache)),
        };
        let family: Vec<_> = family.into_par_iter().map(read_again).collect();
        let fingerprint = family_fingerprint(family.iter().map(|(_, log)| &log.summary));
        let mut secrets = KnownSecrets::default();
        if family.len() > 1 {
            for (_, log) in &family {
                secrets.extend(&log.secrets);
            }
        }
        let store = |(file, mut log): (&SourceFile, FreshLog)| {
            if log.may_hold(&secrets) {
                log = reader.read(file, &secrets, &self.cache);
            }
            log.summary.family = fingerprint;
            Arc::new(self.keep(file, log))
        };
        family.into_par_iter().map(store).collect()
    }

    fn keep(&self, file: &SourceFile, FreshLog { summary, blocks, .. }: FreshLog) -> StoredLog {
        let blocks = match blocks {
            BlockFile::Staged(staged) => match self.cache.finish(&cache_name(file), staged, &summary) {
                Ok(path) => BlockFile::Cached(path.into()),
                Err(staged) => BlockFile::Staged(staged),
            },
            blocks => blocks,
        };
        StoredLog { summary, blocks }
    }

    /// Notes what this load found for the next one, and drops from the cache the logs that are gone.
    fn remember(&mut self, lenders: &[Arc<MessageSource>]) {
        let mut confirmed = BTreeSet::new();
        let mut names = BTreeSet::new();
        self.logs.clear();
        for lender in lenders {
            let file = lender.file();
            if file.is_settled
                && let Some(content) = lender.log.summary.inputs.content
            {
                confirmed.insert((file.stamp, content));
            }
            names.insert(cache_name(file));
            self.logs.insert(file.path.clone(), Arc::clone(&lender.log));
        }
        if confirmed != self.confirmed {
            self.cache.put(CONFIRMED, &confirmed);
            self.confirmed = confirmed;
        }
        self.cache.retain(LOG_PREFIX, |name| names.contains(name));
    }
}

/// Depends on the path alone, so that a newer reading replaces one that redacted less.
fn cache_name(file: &SourceFile) -> String {
    format!("{LOG_PREFIX}{:016x}", fingerprint::of(&file.path))
}

fn family_fingerprint<'a>(summaries: impl Iterator<Item = &'a Summary>) -> u64 {
    fingerprint::of(&summaries.map(|summary| &summary.inputs).collect::<Vec<_>>())
}

/// Every transcript of the logs, which are in the order of `files`.
fn members<'a>(files: &'a [SourceFile], summaries: impl Iterator<Item = &'a Summary>) -> Vec<Member<'a>> {
    let mut members = Vec::new();
    for (log, (file, summary)) in files.iter().zip(summaries).enumerate() {
        for (position, (outline, _)) in summary.transcripts.iter().enumerate() {
            members.push(Member { log, position, file, outline, numbering: summary.numbering });
        }
    }
    members
}
