//! Writes the index for the browser, and makes only the files whose batches have changed.

use std::collections::BTreeMap;
use std::sync::Mutex;

use borsh::{BorshDeserialize, BorshSerialize};
use rayon::prelude::*;

use super::corpus::{Batch, Corpus};
use super::files::{IndexDestination, PartFiles, ShardWriter};
use super::index_cache::{IndexCache, Observer, Scope};
use super::item::SearchItem;
use super::layout::{self, BatchGroup, IndexPart};
use super::manifest::{self, ListedPart};
use super::merge::merge;
use super::recall;
use super::segment::Segment;
use super::texts::{TextSource, TextWriter};
use crate::archive::Archive;
use crate::base::diagnostic::Diagnostic;
use crate::base::fingerprint;
use crate::store::{Cache, Transcripts};

/// The name of [`WrittenFiles`] in the cache.
const WRITTEN_FILES: &str = "files";

/// Writes the index, and remembers its files from one build to the next. The default indexer has no cache.
#[derive(Default)]
pub struct Indexer {
    cache: Cache,
    /// What the last run made, and the revision of its archive.
    last: Mutex<Option<(u64, WrittenFiles)>>,
}

/// The files that a run made, by the fingerprint of what they were made from.
#[derive(Default, PartialEq, BorshSerialize, BorshDeserialize)]
struct WrittenFiles {
    texts: BTreeMap<u64, String>,
    parts: BTreeMap<u64, PartFiles>,
    conclusions: recall::files::FileHashes,
}

impl Indexer {
    pub fn new(cache: &Cache) -> Self {
        Self { cache: cache.clone(), last: Mutex::default() }
    }

    /// Gives the hash by which the search page finds the index.
    pub fn write(
        &self,
        archive: &Archive,
        transcripts: &Transcripts,
        source: TextSource,
        destination: &IndexDestination,
    ) -> Result<String, Diagnostic> {
        let index_cache = IndexCache::new(&self.cache, &archive.config, Scope::Published);
        let last = self.last.lock().expect("no thread panics with the lock").take();
        let earlier = match last {
            Some((revision, made)) if revision == archive.revision => made,
            _ => index_cache.get(WRITTEN_FILES).unwrap_or_default(),
        };
        let corpus = Corpus::new(archive);
        let parts = layout::parts(&corpus);
        let texts = TextWriter::new(&corpus, source, &earlier.texts, destination);
        let mut made = WrittenFiles::default();

        let mut changed_parts = Vec::new();
        for (part, groups) in &parts {
            let fingerprint = part_fingerprint(*part, groups);
            match earlier.parts.get(&fingerprint) {
                Some(files) if files.are_kept_by(destination) => {
                    made.parts.insert(fingerprint, files.clone());
                }
                _ => changed_parts.push((*part, groups.as_slice())),
            }
        }
        let observer = |batch: &Batch, items: &[SearchItem]| texts.observe(batch, items);
        made.parts.extend(write_parts(&corpus, &index_cache, &changed_parts, &observer, destination)?);
        let texts = texts.finish()?;

        let list = |(part, groups): &(IndexPart, Vec<BatchGroup>)| {
            ListedPart::new(groups, &made.parts[&part_fingerprint(*part, groups)])
        };
        let listed: Vec<_> = parts.iter().map(list).collect();
        let text_files: Vec<_> = texts.iter().map(|file| (file.ids.clone(), &*file.hash)).collect();
        let (recall, conclusions) = recall::files::write(&corpus, &earlier.conclusions, destination);
        let hash = manifest::write(&corpus, &listed, &text_files, recall, destination);

        made.conclusions = conclusions;
        made.texts.extend(texts.into_iter().map(|file| (file.fingerprint, file.hash)));
        if made != earlier {
            index_cache.put(WRITTEN_FILES, &made);
        }
        index_cache.retain(&Vec::from_iter(parts.iter().flat_map(|(_, groups)| groups)), transcripts);
        *self.last.lock().expect("no thread panics with the lock") = Some((archive.revision, made));
        Ok(hash)
    }
}

fn part_fingerprint(part: IndexPart, groups: &[BatchGroup]) -> u64 {
    fingerprint::of(&(part.seed(), groups.iter().map(|group| group.fingerprint).collect::<Vec<_>>()))
}

/// Gives each part's fingerprint and files.
fn write_parts(
    corpus: &Corpus,
    index_cache: &IndexCache,
    parts: &[(IndexPart, &[BatchGroup])],
    observer: Observer,
    destination: &IndexDestination,
) -> Result<Vec<(u64, PartFiles)>, Diagnostic> {
    let groups: Vec<_> = parts.iter().flat_map(|(_, groups)| *groups).collect();
    let mut segments = index_cache.segments(corpus, &groups, observer)?.into_iter();
    let mut jobs: Vec<(IndexPart, &[BatchGroup], Vec<Segment>)> = Vec::new();
    for (part, groups) in parts {
        jobs.push((*part, groups, segments.by_ref().take(groups.len()).collect()));
    }

    let write = |(part, groups, segments): (IndexPart, &[BatchGroup], Vec<Segment>)| {
        let mut writer = ShardWriter::new(destination, part);
        if merge(&segments, |term, postings| writer.add(term, postings)).is_err() {
            // The cache has lost a segment. What was merged before that was sound, so carry on from there.
            let uncached = IndexCache::new(&Cache::default(), &corpus.archive.config, Scope::Published);
            let segments = uncached.segments(corpus, &Vec::from_iter(groups), observer)?;
            let add_if_new = |term: &str, postings: &[u8]| {
                if term > writer.last_term() {
                    writer.add(term, postings);
                }
            };
            merge(&segments, add_if_new).expect("a segment in memory is never damaged");
        }
        Ok((part_fingerprint(part, groups), writer.finish()))
    };
    jobs.into_par_iter().map(write).collect()
}
