//! The archive as batches of items, each with a fingerprint that costs no reading.
//!
//! Messages come only from [`LinkedTranscript::read`], so the index holds only what is shown.

use super::catalogue::{CataloguedArticle, CataloguedCitation, CataloguedTranscript, Id, Ids, ItemCatalogue};
use super::item::SearchItem;
use crate::archive::{Archive, Article, ArticleId, LinkedTranscript, TranscriptId, route};
use crate::base::diagnostic::Diagnostic;
use crate::base::{fingerprint, slug};
use crate::transcript::{Kind, Range};

pub struct Corpus<'a> {
    pub archive: &'a Archive,
    pub catalogue: ItemCatalogue,
    /// In order of ID. None is empty.
    pub batches: Vec<Batch>,
}

/// Items that are read together.
pub struct Batch {
    pub source: BatchSource,
    pub ids: Ids,
    /// A hash of its address, which is the same on every machine and survives any edit.
    pub key: u64,
    /// Changes whenever its items do, as long as the settings stay the same.
    pub fingerprint: u64,
}

#[derive(Clone, Copy)]
pub enum BatchSource {
    Article(ArticleId),
    Hypotheses(ArticleId),
    /// The messages on one page of a transcript.
    Page(TranscriptId, Range),
}

impl<'a> Corpus<'a> {
    pub fn new(archive: &'a Archive) -> Self {
        let mut corpus = Self { archive, catalogue: ItemCatalogue::default(), batches: Vec::new() };
        let articles = || archive.listed_articles();
        let mut article_ids = vec![None; archive.articles.len()];
        for article in articles() {
            article_ids[article.id.position()] = Some(corpus.catalogue.count);
            corpus.add_article(BatchSource::Article(article.id), article, 1);
        }
        let first_hypothesis = corpus.catalogue.count;
        for article in articles() {
            let count = article.document.front.hypotheses.len();
            if count > 0 {
                corpus.add_article(BatchSource::Hypotheses(article.id), article, count);
            }
        }
        corpus.catalogue.starts = [archive.incidents.len() as Id, first_hypothesis, corpus.catalogue.count];
        for transcript in archive.listed_transcripts() {
            corpus.add_transcript(transcript, &article_ids);
        }
        corpus
    }

    fn add_article(&mut self, source: BatchSource, article: &Article, count: usize) {
        let is_hypotheses = matches!(source, BatchSource::Hypotheses(_));
        let first_id = self.catalogue.count;
        let named = article.citations().filter(|citation| citation.written.is_named_label());
        let labels: Vec<_> = named.map(|citation| self.archive.written_label(citation)).collect();
        let content =
            fingerprint::of(&(article.document.revision, article.standing(), &article.code, labels));
        self.add(source, &article.address(), count, (content, is_hypotheses));
        self.catalogue.articles.push(CataloguedArticle {
            ids: first_id..self.catalogue.count,
            file: article.document.source.path.clone(),
            tags: self.archive.tags_with_cases(article).map(|name| slug::tag(name)).collect(),
        });
    }

    /// `article_ids` has each article's ID, by its position in the archive.
    fn add_transcript(&mut self, id: TranscriptId, article_ids: &[Option<Id>]) {
        let transcript = &self.archive[id];
        let mut numbers = Vec::new();
        for message in transcript.shown(Range::ALL) {
            if is_own(transcript, message.kind) {
                numbers.push(message.number);
            }
        }
        let first_id = self.catalogue.count;
        for on_page in numbers.chunk_by(|a, b| route::page_of(*a) == route::page_of(*b)) {
            let page = route::page_of(on_page[0]);
            let address = route::transcript_page(&transcript.name, page.first);
            let content = (transcript.fingerprint(page), transcript.parent.is_some());
            self.add(BatchSource::Page(id, page), &address, on_page.len(), content);
        }

        let mut catalogued = CataloguedTranscript {
            position: id.position(),
            name: transcript.name.clone(),
            citation_name: transcript.citation_name.clone(),
            title: transcript.title.clone(),
            ids: first_id..self.catalogue.count,
            numbers,
            citations: Vec::new(),
        };
        for backlink in transcript.backlinks.all() {
            let messages = catalogued.ids_within(backlink.range);
            if let Some(article) = article_ids[backlink.article.position()]
                && !messages.is_empty()
            {
                catalogued.citations.push(CataloguedCitation { article, messages });
            }
        }
        self.catalogue.transcripts.push(catalogued);
    }

    fn add(&mut self, source: BatchSource, address: &str, count: usize, content: (u64, bool)) {
        let ids = self.catalogue.count..self.catalogue.count + count as Id;
        self.catalogue.count = ids.end;
        let key = xxhash_rust::xxh3::xxh3_64(address.as_bytes());
        self.batches.push(Batch { source, ids, key, fingerprint: fingerprint::of(&(key, content)) });
    }

    /// Lends a batch's items to `take`.
    pub fn read(&self, batch: &Batch, take: impl FnOnce(&[SearchItem])) -> Result<(), Diagnostic> {
        match batch.source {
            BatchSource::Article(article) => {
                take(&[SearchItem::article(self.archive, &self.archive[article])])
            }
            BatchSource::Hypotheses(article) => take(&SearchItem::hypotheses(&self.archive[article])),
            BatchSource::Page(transcript, page) => {
                let transcript = &self.archive[transcript];
                let messages = transcript.read(page)?;
                let own = messages.iter().filter(|message| is_own(transcript, message.kind));
                take(&own.map(SearchItem::message).collect::<Vec<_>>());
            }
        }
        Ok(())
    }
}

/// Whether a message is indexed with this transcript. One that a subagent inherited is indexed with the parent.
fn is_own(transcript: &LinkedTranscript, kind: Option<Kind>) -> bool {
    transcript.parent.is_none() || kind != Some(Kind::Inherited)
}
