//! Writes the index for the browser, and makes only the files whose batches have changed.

use std::collections::BTreeMap;
use std::sync::{Mutex, OnceLock};

use borsh::{BorshDeserialize, BorshSerialize};
use rayon::prelude::*;

use super::corpus::{Batch, Corpus};
use super::files::{IndexDestination, PartFiles, ShardWriter, TextFile, TextWriter};
use super::index_cache::{IndexCache, Observer, Scope};
use super::item::SearchItem;
use super::layout::{self, BatchGroup, IndexPart};
use super::manifest::{self, ListedPart};
use super::merge::merge;
use super::recall;
use super::segment::Segment;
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
    texts: BTreeMap<u64, Vec<TextFile>>,
    parts: BTreeMap<u64, PartFiles>,
    conclusions: recall::files::FileHashes,
}

/// The files of texts of one group, once they are kept or written.
struct GroupTexts<'a> {
    group: BatchGroup<'a>,
    files: OnceLock<Vec<TextFile>>,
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
        let texts = keep_texts(&corpus, &earlier, destination);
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
        // Messages that are read for their terms are not read again for their texts.
        let observer =
            |batch: &Batch, items: &[SearchItem]| write_texts_of_batch(&texts, batch, items, destination);
        made.parts.extend(write_parts(&corpus, &index_cache, &changed_parts, &observer, destination)?);
        let written = texts.into_par_iter().map(|texts| finish_texts(&corpus, texts, destination));
        let texts: Vec<_> = written.collect::<Result<_, _>>()?;

        let list = |(part, groups): &(IndexPart, Vec<BatchGroup>)| {
            ListedPart::new(groups, &made.parts[&part_fingerprint(*part, groups)])
        };
        let listed: Vec<_> = parts.iter().map(list).collect();
        let text_files: Vec<_> = texts.iter().flat_map(|(_, files)| files).collect();
        let (recall, conclusions) = recall::files::write(&corpus, &earlier.conclusions, destination);
        let hash = manifest::write(&corpus, &listed, &text_files, recall, destination);

        made.conclusions = conclusions;
        made.texts.extend(texts);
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

/// Every group of texts, with its files if the destination has kept them.
fn keep_texts<'a>(
    corpus: &'a Corpus,
    earlier: &WrittenFiles,
    destination: &IndexDestination,
) -> Vec<GroupTexts<'a>> {
    let keep = |group: BatchGroup<'a>| match earlier.texts.get(&group.fingerprint) {
        Some(files) if destination.keeps("texts", files.iter().map(|file| &file.hash)) => {
            GroupTexts { group, files: files.clone().into() }
        }
        _ => GroupTexts { group, files: OnceLock::new() },
    };
    layout::texts(corpus).into_par_iter().map(keep).collect()
}

/// Writes the texts of a batch that is a group by itself, unless that is done already.
fn write_texts_of_batch(
    texts: &[GroupTexts],
    batch: &Batch,
    items: &[SearchItem],
    destination: &IndexDestination,
) {
    if let Ok(position) =
        texts.binary_search_by_key(&batch.ids.start, |texts| texts.group.batches[0].ids.start)
        && texts[position].group.batches.len() == 1
    {
        texts[position].files.get_or_init(|| {
            let mut writer = TextWriter::new(destination, batch.key);
            writer.add(items);
            writer.finish()
        });
    }
}

/// Writes a group's texts unless that is done already, and gives its fingerprint and its files.
fn finish_texts(
    corpus: &Corpus,
    GroupTexts { group, files }: GroupTexts,
    destination: &IndexDestination,
) -> Result<(u64, Vec<TextFile>), Diagnostic> {
    if let Some(files) = files.into_inner() {
        return Ok((group.fingerprint, files));
    }
    let mut writer = TextWriter::new(destination, group.batches[0].key);
    for batch in &group.batches {
        corpus.read(batch, |items| writer.add(items))?;
    }
    Ok((group.fingerprint, writer.finish()))
}
