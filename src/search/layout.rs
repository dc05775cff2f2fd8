//! How batches are grouped, so that a small change to the site changes few groups.
//!
//! A change to a batch changes most shards of its part, but a reader fetches a shard of every part
//! for each word. So parts are few, and what changes often is kept apart from what seldom does.

use std::collections::BTreeMap;

use super::catalogue::Ids;
use super::corpus::{Batch, BatchSource, Corpus};
use crate::base::fingerprint;
use crate::config::Publish;
use crate::transcript::{Number, Range};

const CITED_PARTS: u64 = 4;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum IndexPart {
    /// An article's key chooses which of these parts it is in.
    Articles(u64),
    Hypotheses,
    /// A transcript grows at its end, so a page moves through these three in turn.
    LastPages,
    LastThousands,
    EarlierPages,
    /// Under `publish = "cited"` any page may change, so a page's key chooses its part.
    CitedPages(u64),
}

/// Batches, in order of ID, that share a segment, or their files of texts or of conclusions.
pub struct BatchGroup<'a> {
    pub batches: Vec<&'a Batch>,
    pub fingerprint: u64,
}

impl IndexPart {
    fn of(corpus: &Corpus, batch: &Batch) -> Self {
        // The low bits of a key say where groups end.
        let choice = batch.key >> 32;
        let (transcript, page) = match batch.source {
            BatchSource::Article(_) => return Self::Articles(choice % article_parts(corpus)),
            BatchSource::Hypotheses(_) => return Self::Hypotheses,
            BatchSource::Page(transcript, page) => (&corpus.archive[transcript], page),
        };
        if transcript.exposure.publish == Publish::Cited {
            return Self::CitedPages(choice % CITED_PARTS);
        }
        let last: Number = transcript.shown(Range::ALL).next_back().map_or(0, |message| message.number);
        if last <= page.last {
            Self::LastPages
        } else if last / 1000 == page.first / 1000 {
            Self::LastThousands
        } else {
            Self::EarlierPages
        }
    }

    /// A number that differs for each part, and goes into the names of its files.
    pub fn seed(self) -> u64 {
        match self {
            Self::Hypotheses => 0,
            Self::LastPages => 1,
            Self::LastThousands => 2,
            Self::EarlierPages => 3,
            Self::CitedPages(choice) => 4 + choice,
            Self::Articles(choice) => 4 + CITED_PARTS + choice,
        }
    }

    pub fn has_write_ups(self) -> bool {
        matches!(self, Self::Articles(_) | Self::Hypotheses)
    }

    /// The size at which a shard ends. Small shards cost a reader less, which counts most where parts are many,
    /// but the part that holds most of a large site would have too many.
    pub fn shard_bytes(self) -> usize {
        match self {
            Self::Articles(_) => 6 * 1024,
            Self::EarlierPages => 32 * 1024,
            _ => 12 * 1024,
        }
    }
}

/// An edit rewrites one part and a query fetches from all of them, so both costs grow as the square root of the
/// site: 4 parts for up to 800 articles, and 8 for up to 2,600. Past 16, a query would make too many requests.
fn article_parts(corpus: &Corpus) -> u64 {
    u64::from(corpus.catalogue.starts[1] / 32).isqrt().next_power_of_two().min(16)
}

impl<'a> BatchGroup<'a> {
    fn new(batches: Vec<&'a Batch>) -> Self {
        let fingerprints: Vec<_> = batches.iter().map(|batch| batch.fingerprint).collect();
        Self { fingerprint: fingerprint::of(&fingerprints), batches }
    }

    pub fn ids(&self) -> impl Iterator<Item = Ids> {
        self.batches.iter().map(|batch| batch.ids.clone())
    }
}

/// Each part that has any items, with a group for each of its segments.
pub fn parts<'a>(corpus: &'a Corpus) -> Vec<(IndexPart, Vec<BatchGroup<'a>>)> {
    let mut parts = BTreeMap::<IndexPart, Vec<&Batch>>::new();
    for batch in &corpus.batches {
        parts.entry(IndexPart::of(corpus, batch)).or_default().push(batch);
    }
    parts.into_iter().map(|(part, batches)| (part, cut(batches, 24, 32))).collect()
}

/// The groups that share files of texts, in order of ID. A page of messages is a group by itself.
pub fn texts<'a>(corpus: &'a Corpus) -> Vec<BatchGroup<'a>> {
    let (mut articles, mut hypotheses, mut pages) = (Vec::new(), Vec::new(), Vec::new());
    for batch in &corpus.batches {
        match batch.source {
            BatchSource::Article(_) => articles.push(batch),
            BatchSource::Hypotheses(_) => hypotheses.push(batch),
            BatchSource::Page(..) => pages.push(BatchGroup::new(vec![batch])),
        }
    }
    [cut(articles, 1, 16), cut(hypotheses, 1, 64), pages].into_iter().flatten().collect()
}

/// The groups of articles that share a file of conclusions, in order of ID.
pub fn conclusions<'a>(corpus: &'a Corpus) -> Vec<BatchGroup<'a>> {
    let articles = corpus.batches.iter().filter(|batch| matches!(batch.source, BatchSource::Article(_)));
    cut(articles.collect(), 1, 64)
}

/// Once a group has `fewest` batches, it ends at one key in `odds`. Keys and not counts decide, so
/// a batch that comes or goes leaves the groups further on as they were.
fn cut(batches: Vec<&Batch>, fewest: usize, odds: u64) -> Vec<BatchGroup<'_>> {
    let mut groups = Vec::new();
    let mut group = Vec::new();
    for batch in batches {
        group.push(batch);
        if group.len() >= fewest && batch.key.is_multiple_of(odds) {
            groups.push(BatchGroup::new(std::mem::take(&mut group)));
        }
    }
    if !group.is_empty() {
        groups.push(BatchGroup::new(group));
    }
    groups
}
