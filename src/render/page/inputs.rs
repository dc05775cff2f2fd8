//! What each costly page is made from, so that a build can skip the pages that have not changed.
//!
//! Whatever a page shows must be in its fingerprint. A test that compares rebuilds with clean
//! builds, after random edits, checks that it is.

use std::collections::BTreeSet;
use std::hash::Hash;

use super::{Page, catalogue, connections, contents, overview, series};
use crate::archive::{Archive, Article, LinkedTranscript, TranscriptId, route};
use crate::base::fingerprint;
use crate::render::view::{self, CurrentPage, SeriesData};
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
                let places: Vec<_> =
                    transcript.series.iter().map(|entry| (entry.at, archive[entry.case].address())).collect();
                fingerprint::of(&(self.transcript_inputs(transcript), citing, places))
            }
            Page::Messages(id, first) => {
                let transcript = &archive[*id];
                let mut citing = Vec::new();
                for message in transcript.shown(route::page_of(*first)) {
                    let backlinks = abridged::backlinks(archive, *id, message.number);
                    for backlink in backlinks.shown {
                        let article = &archive[backlink.article];
                        let link = (
                            article.document.revision,
                            backlink.origin,
                            article.is_about(*id, message.number),
                        );
                        citing.push((message.number, link, backlinks.more));
                    }
                }
                // The overview shows which messages of the whole transcript are cited.
                let cited = if overview::loads_rows(transcript) {
                    None
                } else {
                    Some(transcript.backlinks.cited_revision())
                };
                let has_script =
                    self.host == Host::Disk && super::transcript::is_near_citation(transcript, *first);
                let has_series = !transcript.series.is_empty();
                fingerprint::of(&(self.transcript_inputs(transcript), citing, cited, has_script, has_series))
            }
            Page::Series(transcript) => contents::front_inputs(archive, *transcript),
            Page::Chapter(transcript, position, _) => {
                contents::chapter_inputs(archive, *transcript, *position)
            }
            Page::Hypotheses
            | Page::Actions
            | Page::Trends
            | Page::Facets
            | Page::ArchiveJson
            | Page::Llms(_) => *self.whole_archive.get_or_init(|| self.archive_inputs()),
            Page::List(list, portion) => list.inputs(&CurrentPage::new(self, self.address(page)), portion)?,
            Page::ListRedirect(list, portion, _) => fingerprint::of(&(list.title(archive), portion.number())),
            Page::Cards(portion) => catalogue::cards_inputs(self, portion),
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
            shown().map(|article| resolution(archive, article)).collect::<Vec<_>>(),
            series::inputs(archive, article),
            linked_to,
            siblings.more,
            shared,
            connections::inputs(archive, article),
            archive.edit_url(article),
            transcripts,
        ))
    }

    /// Every article and transcript, for the pages that draw on them all.
    fn archive_inputs(&self) -> u64 {
        let archive = self.archive;
        let articles: Vec<_> =
            archive.articles.iter().map(|article| fingerprint::of(&resolution(archive, article))).collect();
        let transcripts: Vec<_> = archive.transcripts.iter().map(|transcript| transcript.revision).collect();
        fingerprint::of(&(articles, transcripts))
    }

    /// A transcript, and the relatives that its pages link to.
    fn transcript_inputs(&self, transcript: &LinkedTranscript) -> u64 {
        let relatives = transcript.parent.iter().chain(&transcript.earlier).chain(&transcript.subagents);
        let revisions: Vec<_> = relatives.map(|other| self.archive[*other].revision).collect();
        fingerprint::of(&(transcript.revision, revisions))
    }
}

fn resolution<'a>(archive: &Archive, article: &'a Article) -> impl Hash + use<'a> {
    (card(archive, article), article.transcript, article.resolution())
}

/// All that an article's card shows.
pub(super) fn card(archive: &Archive, article: &Article) -> u64 {
    let summarised = view::summarised_by(archive, article);
    fingerprint::of(&(
        article.document.revision,
        article.date.map(|when| when.date),
        article.superseded_by.is_some(),
        article.incident.map(|incident| archive[incident].document.revision),
        article.place.map(|place| (SeriesData::new(archive, place), archive[place.transcript].revision)),
        article.cases.len(),
        summarised.document.revision,
        // Only a summary that the author wrote can be disputed.
        summarised
            .document
            .front
            .summary
            .is_some()
            .then_some((&summarised.claim_results, &summarised.verdicts)),
    ))
}
