//! The search index's files in the cache: finds segments there, and makes those that are missing.

use std::collections::HashSet;
use std::io::{self, BufWriter, Write};
use std::sync::atomic::{AtomicUsize, Ordering};

use borsh::{BorshDeserialize, BorshSerialize};
use rayon::prelude::*;

use super::corpus::{Batch, BatchSource, Corpus};
use super::invert::Inverter;
use super::item::SearchItem;
use super::layout::BatchGroup;
use super::segment::{Segment, SegmentContents, Storage};
use crate::base::diagnostic::Diagnostic;
use crate::base::fingerprint;
use crate::config::Config;
use crate::store::{Cache, Transcripts};
use crate::transcript::{Number, Range};

/// Starts the name of each of the index's files in the cache.
const PREFIX: &str = "search-";
/// The name of the record that holds the [`SegmentSources`].
const SOURCES: &str = "sources";
/// Making more segments at once would make peak memory grow with the number of cores.
const MOST_MADE_AT_ONCE: usize = 3;

/// Which messages an index covers. Each scope has its own segments, so that a build does not evict those of `search --all`.
#[derive(Clone, Copy, Debug)]
pub enum Scope {
    Published,
    All,
}

/// The part of the cache for one scope under one site's settings.
pub struct IndexCache {
    cache: Cache,
    /// Starts the names of all the files that were made with these settings.
    settings_prefix: String,
    /// Starts the names of this scope's files.
    prefix: String,
}

/// A page of a transcript's messages, published or not.
#[derive(BorshSerialize, BorshDeserialize, PartialEq)]
struct SourcePage {
    transcript: String,
    first: Number,
    last: Number,
    fingerprint: u64,
}

/// Each segment's fingerprint, and the pages that it was made from.
type SegmentSources = Vec<(u64, Vec<SourcePage>)>;

/// A function that is called with each batch that is read to make a segment, perhaps twice.
pub type Observer<'a> = &'a (dyn Fn(&Batch, &[SearchItem]) + Sync);

impl IndexCache {
    pub fn new(cache: &Cache, config: &Config, scope: Scope) -> Self {
        // These settings change an article's text. Hashing their debug form covers any key that is added later.
        let settings = fingerprint::of(&format!("{:?}", (&config.redact, &config.citations)));
        let settings_prefix = format!("{PREFIX}{settings:016x}-");
        Self { cache: cache.clone(), prefix: format!("{settings_prefix}{scope:?}-"), settings_prefix }
    }

    pub fn get<T: BorshDeserialize>(&self, name: &str) -> Option<T> {
        self.cache.get(&format!("{}{name}", self.prefix))
    }

    pub fn put(&self, name: &str, record: &impl BorshSerialize) {
        self.cache.put(&format!("{}{name}", self.prefix), record);
    }

    /// The segment that was made of the group with this fingerprint.
    pub(super) fn segment(&self, fingerprint: u64) -> Option<Segment> {
        let name = self.segment_name(fingerprint);
        Some(Segment { contents: self.cache.get(&name)?, storage: Storage::Cached(self.cache.path(&name)?) })
    }

    /// The segment of each group, in order.
    pub(super) fn segments(
        &self,
        corpus: &Corpus,
        groups: &[&BatchGroup],
        observer: Observer,
    ) -> Result<Vec<Segment>, Diagnostic> {
        let next = AtomicUsize::new(0);
        let work = |_| {
            let mut segments = Vec::new();
            loop {
                let position = next.fetch_add(1, Ordering::Relaxed);
                let Some(group) = groups.get(position) else { return segments };
                segments.push(match self.segment(group.fingerprint) {
                    Some(segment) => (position, Ok(segment)),
                    None => (position, self.make(corpus, group, observer)),
                });
            }
        };
        let mut segments: Vec<_> = (0..MOST_MADE_AT_ONCE).into_par_iter().flat_map_iter(work).collect();
        segments.sort_unstable_by_key(|(position, _)| *position);
        segments.into_iter().map(|(_, segment)| segment).collect()
    }

    fn make(&self, corpus: &Corpus, group: &BatchGroup, observer: Observer) -> Result<Segment, Diagnostic> {
        const BUFFER_BYTES: usize = 256 * 1024;
        let name = self.segment_name(group.fingerprint);
        if let Some(mut file) = self.cache.start()
            && let Ok(contents) =
                invert(corpus, group, observer, BufWriter::with_capacity(BUFFER_BYTES, &mut file))?
            && let Ok(path) = self.cache.finish(&name, file.into_temp_path(), &contents)
        {
            return Ok(Segment { contents, storage: Storage::Cached(path) });
        }
        let mut bytes = Vec::new();
        let contents = invert(corpus, group, observer, &mut bytes)?.expect("a vector takes any bytes");
        bytes.shrink_to_fit();
        Ok(Segment { contents, storage: Storage::Memory(bytes) })
    }

    /// Removes the scope's other segments, and notes what these were made from for [`forget_stale`].
    pub(super) fn retain(&self, groups: &[&BatchGroup], transcripts: &Transcripts) {
        let wanted: HashSet<_> = groups.iter().map(|group| self.segment_name(group.fingerprint)).collect();
        self.cache.retain(&self.segment_prefix(), |name| wanted.contains(name));

        let mut sources = SegmentSources::new();
        for group in groups {
            let mut pages = Vec::new();
            for batch in &group.batches {
                if let BatchSource::Page(transcript, page) = batch.source {
                    let source = &transcripts.all[transcript.position()];
                    let (transcript, fingerprint) = (source.name.clone(), source.fingerprint(page));
                    pages.push(SourcePage { transcript, first: page.first, last: page.last, fingerprint });
                }
            }
            sources.push((group.fingerprint, pages));
        }
        if self.get::<SegmentSources>(SOURCES).as_ref() != Some(&sources) {
            self.put(SOURCES, &sources);
        }
    }

    fn segment_prefix(&self) -> String {
        format!("{}segment-", self.prefix)
    }

    fn segment_name(&self, fingerprint: u64) -> String {
        format!("{}{fingerprint:016x}", self.segment_prefix())
    }
}

/// Removes the segments that hold the words of messages which have changed or gone, and all that other
/// settings made. Those may be words that are now redacted, so this does not wait for the next search.
pub fn forget_stale(cache: &Cache, config: &Config, transcripts: &Transcripts) {
    let index_caches = [Scope::Published, Scope::All].map(|scope| IndexCache::new(cache, config, scope));
    let mut stale = HashSet::new();
    for index_cache in &index_caches {
        for (segment, pages) in index_cache.get::<SegmentSources>(SOURCES).unwrap_or_default() {
            if !pages.iter().all(|page| page.is_current(transcripts)) {
                stale.insert(index_cache.segment_name(segment));
            }
        }
    }
    cache.retain(PREFIX, |name| name.starts_with(&index_caches[0].settings_prefix) && !stale.contains(name));
}

impl SourcePage {
    fn is_current(&self, transcripts: &Transcripts) -> bool {
        let Ok(position) = transcripts.all.binary_search_by(|source| source.name.cmp(&self.transcript))
        else {
            return false;
        };
        transcripts.all[position].fingerprint(Range { first: self.first, last: self.last })
            == self.fingerprint
    }
}

/// The outer error is a failure to read a log, and the inner one a failure to write to `out`.
fn invert(
    corpus: &Corpus,
    group: &BatchGroup,
    observer: Observer,
    out: impl Write,
) -> Result<io::Result<SegmentContents>, Diagnostic> {
    let mut inverter = Inverter::new(out);
    for batch in &group.batches {
        corpus.read(batch, |items| {
            for item in items {
                inverter.add(item);
            }
            observer(batch, items);
        })?;
    }
    Ok(inverter.finish())
}
