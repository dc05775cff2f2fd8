//! The site linked together: every reference resolved, and every message told who cites it.
//!
//! This stage makes no HTML, and gets text only from the store. Any one page can be rendered from an [`Archive`].

mod article;
mod backlinks;
mod chapter_names;
mod chapters;
pub mod claim_result;
mod co_citing;
pub mod code;
pub mod conclusions;
mod dating;
mod destination;
mod edit_link;
pub mod figures;
mod gather;
pub mod hypotheses;
mod implied;
mod incident_spans;
mod linked_from;
mod linker;
mod orphans;
mod overruled;
mod pattern_addresses;
mod picture_size;
pub mod problems;
mod published;
mod references;
mod related;
mod resolve;
pub mod route;
mod sections;
pub mod sentences;
mod series;
mod sources;
mod spending;
mod stand_in;
mod status;
mod subagents;
mod threads;
pub mod timeline;
mod transcript;
mod wiki_names;
mod withhold;

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Index;
use std::sync::{Arc, OnceLock};

pub use article::{
    Article, LinkedCitation, LinkedClaim, LinkedEvent, LinkedHypothesis, LinkedSubject, ResolvedLink,
};
pub use backlinks::Backlink;
pub use chapters::Chapter;
pub use destination::Destination;
pub use linker::{Audience, link};
pub use picture_size::PictureSize;
pub use related::RelatedCase;
pub use resolve::{DefaultTranscript, Failure, Names};
pub use series::{CasePlace, SeriesEntry};
pub use sources::Sources;
pub use spending::Spending;
pub use transcript::LinkedTranscript;

use crate::base::diagnostic::Diagnostic;
use crate::base::file::SourceFile;
use crate::config::{Config, Publish};
use crate::content::DocumentKey;
pub use crate::content::Origin;
use crate::store::MessageOutline;
use crate::transcript::{Message, Range};

pub struct Archive {
    pub config: Arc<Config>,
    pub articles: Vec<Article>,
    ids: linker::ArticleIds,
    /// Newest first, as are `incidents`.
    pub cases: Vec<ArticleId>,
    pub incidents: Vec<ArticleId>,
    /// The cases that `cases/` lists one by one: all but those of a long series.
    pub listed_cases: Vec<ArticleId>,
    /// The transcripts that have a series, with that of the newest case first.
    pub series: Vec<TranscriptId>,
    introductions: Vec<ArticleId>,
    /// The transcripts that have a page.
    listed: Vec<TranscriptId>,
    /// In order of the names that citations use.
    pub transcripts: Vec<LinkedTranscript>,
    /// In order of slug.
    pub tags: Vec<Tag>,
    /// The pictures that articles show, by their path in the output.
    pub pictures: BTreeMap<String, SourceFile>,
    /// By the path of its file.
    pub picture_sizes: Arc<BTreeMap<String, PictureSize>>,
    /// This and the next two are made on first use, since only pages need them.
    clue_index: OnceLock<related::ClueIndex>,
    /// For each article, those that link to it.
    linking: OnceLock<Vec<Vec<ArticleId>>>,
    sections: OnceLock<Vec<&'static str>>,
    /// The site has drafts that are not among `articles`.
    pub omits_drafts: bool,
    /// Changes whenever the settings do, or what the site is made for.
    pub revision: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ArticleId(usize);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct TranscriptId(usize);

/// Messages that exist, or with no `transcript`, bare numbers in a document that has no transcript.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Cited {
    pub transcript: Option<TranscriptId>,
    pub range: Range,
}

pub struct Tag {
    /// As it is first written.
    pub name: String,
    pub slug: String,
    /// Incidents, then cases.
    pub articles: Vec<ArticleId>,
}

impl Cited {
    pub fn overlaps(self, other: Self) -> bool {
        self.transcript == other.transcript && self.range.overlaps(other.range)
    }

    /// The same messages in order, with ranges that overlap made one.
    fn joined(all: impl Iterator<Item = Self>) -> Vec<Self> {
        let mut joined: Vec<Self> = Vec::new();
        for cited in all.collect::<BTreeSet<_>>() {
            match joined.last_mut() {
                Some(last) if last.overlaps(cited) => last.range.last = last.range.last.max(cited.range.last),
                _ => joined.push(cited),
            }
        }
        joined
    }
}

impl ArticleId {
    /// Its place in [`Archive::articles`].
    pub fn position(self) -> usize {
        self.0
    }
}

impl TranscriptId {
    /// Its place in [`Archive::transcripts`].
    pub fn position(self) -> usize {
        self.0
    }
}

impl Archive {
    /// The transcripts that have a page.
    pub fn listed_transcripts(&self) -> impl ExactSizeIterator<Item = TranscriptId> {
        self.listed.iter().copied()
    }

    /// The incidents and then the cases, each newest first.
    pub fn listed_articles(&self) -> impl Iterator<Item = &Article> {
        self.incidents.iter().chain(&self.cases).map(|id| &self[*id])
    }

    /// Every transcript, in order.
    pub fn transcript_ids(&self) -> impl Iterator<Item = TranscriptId> + use<> {
        (0..self.transcripts.len()).map(TranscriptId)
    }

    /// The outline of the first of the cited messages.
    pub fn outline(&self, cited: Cited) -> Option<&MessageOutline> {
        self[cited.transcript?].outline.message(cited.range.first)
    }

    /// The first of the cited messages, if the archive shows it.
    pub fn read_first(&self, cited: Cited) -> Result<Option<Message>, Diagnostic> {
        match cited.transcript {
            Some(transcript) => self[transcript].read_one(cited.range.first),
            None => Ok(None),
        }
    }

    pub fn address(&self, cited: Cited) -> Option<String> {
        Some(route::messages(&self[cited.transcript?].name, cited.range))
    }

    /// `msg 12`, with the transcript's name unless it is the one that `article` is about.
    pub fn label(&self, cited: Cited, article: Option<&Article>) -> String {
        let own = article.and_then(|article| article.transcript);
        match cited.transcript {
            Some(transcript) if Some(transcript) != own => {
                format!("msg {}:{}", self[transcript].name, cited.range)
            }
            _ => format!("msg {}", cited.range),
        }
    }

    /// A citation's label as the author wrote it. For a transcript that goes out in part, it has the public
    /// name, since the author may have written another.
    pub fn written_label(&self, citation: LinkedCitation) -> String {
        let reference = &citation.written.reference;
        match citation.cited.and_then(|cited| Some(&self[cited.transcript?])) {
            Some(transcript)
                if transcript.exposure.publish == Publish::All
                    && transcript.name == transcript.citation_name =>
            {
                reference.label()
            }
            Some(transcript) if reference.transcript.is_some() => reference.target.label_in(&transcript.name),
            _ => reference.target.label(),
        }
    }

    /// The case or the incident whose page is at `address`.
    pub fn article_at(&self, address: &str) -> Option<ArticleId> {
        let (purpose, slug) = route::split_article(address)?;
        self.ids.get(&DocumentKey::new(purpose, slug)).copied()
    }

    /// The text that introduces the page at `address`.
    pub fn introduction(&self, address: &str) -> Option<&Article> {
        self.introductions.iter().map(|id| &self[*id]).find(|article| article.address() == address)
    }
}

impl Index<ArticleId> for Archive {
    type Output = Article;

    fn index(&self, id: ArticleId) -> &Article {
        &self.articles[id.0]
    }
}

impl Index<TranscriptId> for Archive {
    type Output = LinkedTranscript;

    fn index(&self, id: TranscriptId) -> &LinkedTranscript {
        &self.transcripts[id.0]
    }
}
