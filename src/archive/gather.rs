//! What follows from all the articles together: lists, backlinks, tags, and what is published.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use super::timeline::rows;
use super::{Archive, Article, ArticleId, Audience, Backlink, Destination, Tag, route};
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::{display, slug};
use crate::config::Publish;
use crate::content::{Form, Purpose};

impl Archive {
    pub(super) fn gather(&mut self, audience: Audience, problems: &mut Vec<Diagnostic>) {
        self.gather_incidents();
        self.gather_overruled();
        for article in &self.articles {
            rows::report(article, problems);
        }
        self.introductions = self.with_purpose(Purpose::Introduction).map(|article| article.id).collect();
        self.gather_references();
        self.gather_tags();
        self.limit_to_published(audience);
        self.listed = self.transcript_ids().filter(|id| self[*id].is_listed()).collect();
        self.note_prose_that_publishes(problems);
        self.cut_links_to_withheld(problems);
    }

    fn with_purpose(&self, purpose: Purpose) -> impl Iterator<Item = &Article> {
        self.articles.iter().filter(move |article| article.document.purpose == purpose)
    }

    fn newest_first(&self, purpose: Purpose) -> Vec<ArticleId> {
        let mut articles: Vec<_> = self.with_purpose(purpose).collect();
        articles.sort_by_key(|article| (Reverse(article.date), &article.document.slug));
        articles.into_iter().map(|article| article.id).collect()
    }

    /// Lists the cases and the incidents. An incident with no date takes that of its oldest case.
    fn gather_incidents(&mut self) {
        self.cases = self.newest_first(Purpose::Case);
        let mut oldest_first = self.cases.clone();
        oldest_first.sort_by_key(|case| (self[*case].date.is_none(), self[*case].date));
        for case in oldest_first {
            let Article { incident: Some(incident), date, .. } = self[case] else { continue };
            let incident = &mut self.articles[incident.0];
            incident.cases.push(case);
            if let (None, Some(when)) = (incident.date, date) {
                incident.date = date;
                let timeline = &incident.document.body.timeline;
                incident.row_times = rows::place(timeline, Some(when.date), &self.config.timezone);
            }
        }
        self.incidents = self.newest_first(Purpose::Incident);
    }

    fn gather_references(&mut self) {
        for article in &self.articles {
            for (origin, cited) in article.references() {
                if let Some(transcript) = cited.transcript {
                    self.transcripts[transcript.0].backlinks.push(Backlink {
                        range: cited.range,
                        article: article.id,
                        origin,
                    });
                }
            }
            for link in article.links() {
                if let Some(Destination::Picture(file)) = link.destination {
                    self.pictures.insert(route::picture(&file.path), file.clone());
                }
            }
        }
    }

    fn limit_to_published(&mut self, audience: Audience) {
        let publishes = |backlink: &Backlink| {
            audience != Audience::Author || !self.articles[backlink.article.0].document.front.draft
        };
        for transcript in &mut self.transcripts {
            transcript.limit_to_published(audience, publishes);
        }
    }

    /// "Messages 1 to 150" may be about a queue, and was perhaps never meant to publish anything.
    fn note_prose_that_publishes(&self, problems: &mut Vec<Diagnostic>) {
        let is_draft = |backlink: &Backlink| self[backlink.article].document.front.draft;
        let mention = |backlink: &Backlink| {
            let citation = self[backlink.article].citation_at(backlink.origin)?;
            if citation.form == Form::Prose { Some(citation) } else { None }
        };
        for transcript in &self.transcripts {
            if transcript.exposure.publish != Publish::Cited {
                continue;
            }
            let meant =
                transcript.published_by(|backlink| !is_draft(backlink) && mention(backlink).is_none());
            for backlink in transcript.backlinks.all() {
                let Some(citation) = mention(backlink) else { continue };
                let added = transcript.added_by(backlink.range, &meant);
                if added == 0 || is_draft(backlink) {
                    continue;
                }
                let messages = display::count(added, "message");
                let message = format!(
                    "this mention publishes {messages} of `{}` that no citation does",
                    transcript.name
                );
                let source = &self[backlink.article].document.source;
                let problem = source.diagnostic(Code::PublishedByProse, citation.span.clone(), message);
                problems.push(problem.hint(format!(
                    "if you mean to cite, write `[msg {}]`; if not, put a backslash before the words",
                    backlink.range
                )));
            }
        }
    }

    /// A link is not a citation and publishes nothing, so it may lead to a page that is left out.
    fn cut_links_to_withheld(&mut self, problems: &mut Vec<Diagnostic>) {
        let limited: BTreeMap<_, _> = self
            .transcripts
            .iter()
            .filter(|transcript| transcript.len() < transcript.outline.messages.len())
            .map(|transcript| (transcript.name.as_str(), transcript))
            .collect();
        if limited.is_empty() {
            return;
        }
        for article in &mut self.articles {
            let mut cut = BTreeSet::new();
            for link in article.links() {
                if let Some(Destination::Internal(address)) = link.destination
                    && let Some((name, rest)) = route::split_transcript(address)
                    && let Some(transcript) = limited.get(name)
                    && !transcript.has_page(rest)
                {
                    cut.insert(link.id);
                    let message = format!("`{}` is not published", link.written.url);
                    let problem = article.document.source.diagnostic(
                        Code::DeadLink,
                        link.written.span.clone(),
                        message,
                    );
                    let hint = "only cited messages go out, so cite the one that you mean";
                    problems.push(problem.with_severity(link.written.severity()).hint(hint));
                }
            }
            article.destinations.retain(|link| !cut.contains(&link));
        }
    }

    /// What filters know an article by: its own tags, and for an incident those of its cases too.
    pub fn tags_with_cases<'a>(&'a self, article: &'a Article) -> impl Iterator<Item = &'a String> {
        let articles = std::iter::once(article).chain(article.cases.iter().map(|case| &self[*case]));
        let mut seen = BTreeSet::new();
        articles
            .flat_map(|article| &article.document.front.tags)
            .filter(move |tag| seen.insert(slug::fold(tag)))
    }

    fn gather_tags(&mut self) {
        let mut tags = BTreeMap::new();
        for &id in self.incidents.iter().chain(&self.cases) {
            for name in &self[id].document.front.tags {
                let new = || Tag { name: name.clone(), slug: slug::tag(name), articles: Vec::new() };
                tags.entry(slug::fold(name)).or_insert_with(new).articles.push(id);
            }
        }
        self.tags = tags.into_values().collect();
        self.tags.sort_by(|a, b| a.slug.cmp(&b.slug));
    }
}
