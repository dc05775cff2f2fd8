//! The index as the terminal searches it: a catalogue and segments. Once it is made it needs no archive.

use borsh::{BorshDeserialize, BorshSerialize};
use rayon::prelude::*;

use super::catalogue::{Id, Ids, ItemCatalogue};
use super::corpus::Corpus;
use super::filter::{IdFilter, SearchFilter};
use super::index_cache::IndexCache;
use super::item::{ItemHead, SearchItem};
use super::ranking::{self, RankedItem, Ranking};
use super::result::SearchResult;
use super::segment::{Damaged, Segment};
use super::{layout, snippet};
use crate::archive::Archive;
use crate::base::diagnostic::Diagnostic;
use crate::store::Transcripts;
use crate::transcript::Range;

pub struct SearchIndex {
    saved: SavedIndex,
    /// In the order of `saved.segments`.
    segments: Vec<Segment>,
}

/// All that is needed to open an index again, while its segments are in the cache.
#[derive(BorshSerialize, BorshDeserialize)]
pub struct SavedIndex {
    catalogue: ItemCatalogue,
    /// Each segment's fingerprint, and the IDs of its items.
    segments: Vec<(u64, Vec<Ids>)>,
}

#[derive(Clone, Copy)]
pub struct Query<'a> {
    pub text: &'a str,
    pub filter: SearchFilter<'a>,
    /// The most results to give.
    pub limit: usize,
}

#[derive(Debug)]
pub enum SearchError {
    /// The cache has lost a segment, and an index that is made again will do.
    Damaged,
    Unreadable(Diagnostic),
    /// A filter names something that is not there. This says what, and what is.
    BadFilter(String),
}

impl From<Damaged> for SearchError {
    fn from(_: Damaged) -> Self {
        Self::Damaged
    }
}

impl From<Diagnostic> for SearchError {
    fn from(problem: Diagnostic) -> Self {
        Self::Unreadable(problem)
    }
}

impl SavedIndex {
    /// The index of an archive whose segments a build has just made.
    pub fn new(archive: &Archive) -> Self {
        Self::of(Corpus::new(archive))
    }

    fn of(corpus: Corpus) -> Self {
        let groups = layout::parts(&corpus).into_iter().flat_map(|(_, groups)| groups);
        let segments = groups.map(|group| (group.fingerprint, group.ids().collect())).collect();
        Self { catalogue: corpus.catalogue, segments }
    }
}

impl SearchIndex {
    /// Makes only the segments that the cache lacks.
    pub fn new(
        archive: &Archive,
        transcripts: &Transcripts,
        index_cache: &IndexCache,
    ) -> Result<Self, Diagnostic> {
        let corpus = Corpus::new(archive);
        let parts = layout::parts(&corpus);
        let groups: Vec<_> = parts.iter().flat_map(|(_, groups)| groups).collect();
        let segments = index_cache.segments(&corpus, &groups, &|_, _| ())?;
        index_cache.retain(&groups, transcripts);
        Ok(Self { saved: SavedIndex::of(corpus), segments })
    }

    /// Fails if a segment is no longer in the cache.
    pub fn open(saved: SavedIndex, index_cache: &IndexCache) -> Option<Self> {
        let segments = saved.segments.par_iter().map(|(fingerprint, _)| index_cache.segment(*fingerprint));
        Some(Self { segments: segments.collect::<Option<_>>()?, saved })
    }

    pub fn saved(&self) -> &SavedIndex {
        &self.saved
    }

    /// `transcripts` must be those that the archive was linked from. Only the messages that it showed
    /// have an ID, so no other is read.
    pub fn find(&self, transcripts: &Transcripts, query: Query) -> Result<Vec<SearchResult>, SearchError> {
        let filter = IdFilter::new(query.filter, self.catalogue(), transcripts)?;
        let ranking = ranking::rank(self, transcripts, query.text, &filter)?;
        ranking
            .hits
            .par_iter()
            .take(query.limit)
            .map(|hit| self.describe(transcripts, hit, &ranking))
            .collect()
    }

    pub(super) fn catalogue(&self) -> &ItemCatalogue {
        &self.saved.catalogue
    }

    /// Each segment, with the IDs of its items.
    pub(super) fn segments(&self) -> impl Iterator<Item = (&Segment, &[Ids])> {
        self.segments.iter().zip(self.saved.segments.iter().map(|(_, ids)| ids.as_slice()))
    }

    /// Lends an item to `look`. Only a message that the archive shows has an ID.
    pub(super) fn read<T>(
        &self,
        transcripts: &Transcripts,
        id: Id,
        look: impl FnOnce(&SearchItem) -> T,
    ) -> Result<T, SearchError> {
        let Some((transcript, number)) = self.catalogue().message(id) else {
            return Ok(look(&self.stored_item(id)?));
        };
        let message = transcripts.all[transcript.position].read(Range::single(number))?.pop();
        let mut message = message.ok_or(Damaged)?;
        // A call that waits on a command has a copy of it, from a message that may not be published.
        message.calls_mut().for_each(|call| call.continues = None);
        Ok(look(&SearchItem::message(&message)))
    }

    fn describe(
        &self,
        transcripts: &Transcripts,
        hit: &RankedItem,
        results: &Ranking,
    ) -> Result<SearchResult, SearchError> {
        let catalogue = self.catalogue();
        let found = |address: String, file: &str, title: String, item: &SearchItem| {
            let snippet = snippet::cut(&title, &item.sections, results);
            SearchResult {
                url: if snippet.anchor.is_empty() {
                    address
                } else {
                    format!("{address}#{}", snippet.anchor)
                },
                file: file.to_owned(),
                title,
                transcript: None,
                number: None,
                r#type: catalogue.type_name(hit.id),
                partial: hit.is_partial || !results.respellings.is_empty(),
                respelt: results.respellings.clone(),
                through: hit.through.and_then(|message| catalogue.message_link(message)),
                snippet: snippet.pieces,
            }
        };
        let Some((transcript, number)) = catalogue.message(hit.id) else {
            let item = self.stored_item(hit.id)?;
            let (ItemHead::Article { address, title } | ItemHead::Hypothesis { address, title }) = &item.head
            else {
                return Err(SearchError::Damaged);
            };
            let article = catalogue.article(hit.id).ok_or(Damaged)?;
            return Ok(found(address.clone(), &article.file, title.clone(), &item));
        };
        self.read(transcripts, hit.id, |item| {
            let by = if item.head.text().is_empty() { "" } else { ", by " };
            let title = format!("{}, message {number}{by}{}", transcript.title, item.head.text());
            SearchResult {
                transcript: Some(transcript.citation_name.clone()),
                number: Some(number),
                ..found(transcript.address(number), &transcripts.all[transcript.position].path, title, item)
            }
        })
    }

    /// An article or a hypothesis.
    fn stored_item(&self, id: Id) -> Result<SearchItem<'static>, Damaged> {
        for (segment, runs) in self.segments() {
            let mut position = 0;
            for run in runs {
                if run.contains(&id) {
                    return segment.item(position + (id - run.start) as usize);
                }
                position += run.len();
            }
        }
        Err(Damaged)
    }
}
