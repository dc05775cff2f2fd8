//! What each costly page is made from, so that a build can skip the pages that have not changed.
//!
//! Whatever a page shows must be in its fingerprint. A test that compares rebuilds with clean
//! builds, after random edits, checks that it is.

use std::collections::BTreeSet;
use std::hash::Hash;

use tera::Context;

use super::{Page, connections};
use crate::archive::{Article, Cited, LinkedTranscript, TranscriptId, route};
use crate::base::fingerprint;
use crate::render::view::CurrentPage;
use crate::render::{Host, Renderer, abridged};

impl Renderer<'_> {
    /// Equal fingerprints mean equal files. A page that has none is cheap enough to render anyway.
    pub fn fingerprint(&self, page: &Page) -> Option<u64> {
        let archive = self.archive;
        let own = match page {
            Page::Article(id) => self.article_inputs(&archive[*id]),
            Page::Transcript(transcript) => {
                let transcript = &archive[*transcript];
                // The outline costs a reading of every message, so an edit to a case's prose must not count.
                let mut citing = Vec::new();
                for backlink in transcript.backlinks.all() {
                    let article = &archive[backlink.article];
                    citing.push((article.address(), &article.document.title, backlink.range));
                }
                fingerprint::of(&(self.transcript_inputs(transcript), citing))
            }
            Page::Messages(transcript, first) => {
                let transcript = &archive[*transcript];
                let mut citing = Vec::new();
                for message in transcript.shown(route::page_of(*first)) {
                    let backlinks = abridged::backlinks(transcript, message.number);
                    for backlink in backlinks.shown {
                        let article = archive[backlink.article].document.revision;
                        citing.push((message.number, article, backlink.origin, backlinks.more));
                    }
                }
                // The overview shows which messages of the whole transcript are cited.
                let cited = if super::overview::loads_citations_strip(transcript) {
                    None
                } else {
                    Some(transcript.backlinks.cited_revision())
                };
                let has_script =
                    self.host == Host::Disk && super::transcript::is_near_citation(transcript, *first);
                fingerprint::of(&(self.transcript_inputs(transcript), citing, cited, has_script))
            }
            Page::Hypotheses => self.hypotheses_inputs()?,
            Page::Copy(file, _) if file.is_settled => file.stamp,
            _ => return None,
        };
        Some(fingerprint::of(&(self.revision(), own)))
    }

    fn article_inputs(&self, article: &Article) -> u64 {
        let archive = self.archive;
        let siblings = abridged::siblings(archive, article);
        let co_citing = archive.co_citing_cases(article);
        let linked_to = siblings
            .shown
            .iter()
            .chain(&article.incident)
            .chain(&article.superseded_by)
            .chain(co_citing.iter().map(|other| &other.case));
        let linked_to: Vec<_> = linked_to.map(|other| archive[*other].document.revision).collect();
        let shared: Vec<_> = co_citing.iter().map(|other| other.shared).collect();

        let shown = || std::iter::once(article).chain(article.cases.iter().map(|case| &archive[*case]));
        let transcripts: BTreeSet<TranscriptId> =
            shown().flat_map(Article::references).filter_map(|(_, cited)| cited.transcript).collect();
        let transcripts: Vec<_> =
            transcripts.into_iter().map(|transcript| self.transcript_inputs(&archive[transcript])).collect();
        fingerprint::of(&(
            shown().map(resolution).collect::<Vec<_>>(),
            linked_to,
            siblings.more,
            shared,
            connections::inputs(archive, article),
            archive.edit_url(article),
            transcripts,
        ))
    }

    /// The page without its previews, which cost a reading of each cited message, and what they are made from.
    fn hypotheses_inputs(&self) -> Option<u64> {
        let view = CurrentPage::new(self, route::HYPOTHESES.into());
        let mut context = Context::new();
        context.insert("previews", &[(); 0]);
        let page = self.hypotheses_page(&view, context).ok()?;
        let source = |cited: Cited| Some((self.archive[cited.transcript?].revision, cited.range));
        Some(fingerprint::of(&(page, view.previewed().into_iter().map(source).collect::<Vec<_>>())))
    }

    /// A transcript, and the relatives that its pages link to.
    fn transcript_inputs(&self, transcript: &LinkedTranscript) -> u64 {
        let relatives = transcript.parent.iter().chain(&transcript.earlier).chain(&transcript.subagents);
        let revisions: Vec<_> = relatives.map(|other| self.archive[*other].revision).collect();
        fingerprint::of(&(transcript.revision, revisions))
    }
}

fn resolution(article: &Article) -> impl Hash {
    let date = article.date.map(|when| when.date);
    (
        article.document.revision,
        date,
        article.transcript,
        article.resolution(),
        article.superseded_by.is_some(),
    )
}
