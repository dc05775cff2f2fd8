//! What follows from all the articles together: lists, backlinks and tags.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use foldhash::HashMap;
use rayon::prelude::*;

use super::timeline::rows;
use super::{Archive, Article, ArticleId, Backlink, Destination, LinkedTranscript, Tag, route};
use crate::base::diagnostic::Diagnostic;
use crate::base::slug;
use crate::content::Purpose;

impl Archive {
    pub(super) fn gather(&mut self, problems: &mut Vec<Diagnostic>) {
        self.gather_incidents();
        self.gather_last_words();
        self.gather_series();
        self.cut_links_to_missing_series(problems);
        self.check_chapters(problems);
        self.gather_overruled();
        for article in &self.articles {
            rows::report(article, problems);
        }
        self.introductions = self.with_purpose(Purpose::Introduction).map(|article| article.id).collect();
        self.gather_pictures();
        let listed = self.incidents.iter().chain(&self.cases).map(|id| &self.articles[id.0]);
        (self.tags, ()) =
            rayon::join(|| tags(listed), || add_backlinks(&self.articles, &mut self.transcripts));
    }

    fn with_purpose(&self, purpose: Purpose) -> impl Iterator<Item = &Article> {
        self.articles.iter().filter(move |article| article.document.purpose == purpose)
    }

    fn newest_first(&self, purpose: Purpose) -> Vec<ArticleId> {
        let mut articles: Vec<_> = self.with_purpose(purpose).collect();
        let place = |article: &Article| article.place.map(|place| (place.transcript, Reverse(place.number)));
        articles.par_sort_by_cached_key(|article| {
            (Reverse(article.date), place(article), &article.document.slug)
        });
        articles.into_iter().map(|article| article.id).collect()
    }

    /// Lists the cases and the incidents. An incident with no date takes that of its oldest case.
    fn gather_incidents(&mut self) {
        self.cases = self.newest_first(Purpose::Case);
        let mut oldest_first = self.cases.clone();
        oldest_first.par_sort_by_cached_key(|case| {
            let Article { date, place, .. } = self[*case];
            (date.is_none(), date, place.map(|place| (place.transcript, place.number)))
        });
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

    /// Follows each link of `superseded_by` once. A chain that loops ends before it repeats.
    fn gather_last_words(&mut self) {
        let mut is_seen = vec![false; self.articles.len()];
        for start in 0..self.articles.len() {
            let mut chain = Vec::new();
            let mut next = Some(ArticleId(start));
            while let Some(id) = next.filter(|id| !is_seen[id.0]) {
                is_seen[id.0] = true;
                chain.push(id);
                next = self[id].superseded_by;
            }
            let Some(&end) = chain.last() else { continue };
            // `next` is now nothing, an article of this chain, or one whose last word is known.
            let loop_start = chain.iter().position(|id| Some(*id) == next);
            let last_word = next.filter(|_| loop_start.is_none()).map_or(end, |known| self[known].last_word);
            for (position, id) in chain.iter().enumerate() {
                let is_in_loop = loop_start.is_some_and(|loop_start| position > loop_start);
                self.articles[id.0].last_word = if is_in_loop { chain[position - 1] } else { last_word };
            }
        }
    }

    fn gather_pictures(&mut self) {
        for destination in self.articles.iter().flat_map(|article| article.destinations.values()) {
            if let Destination::Picture(file) = destination {
                self.pictures.insert(route::picture(&file.path), file.clone());
            }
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
}

fn add_backlinks(articles: &[Article], transcripts: &mut [LinkedTranscript]) {
    for article in articles {
        for (origin, cited) in article.references() {
            if let Some(transcript) = cited.transcript {
                let backlink = Backlink { range: cited.range, article: article.id, origin };
                transcripts[transcript.0].backlinks.push(backlink);
            }
        }
    }
}

/// In order of slug.
fn tags<'a>(articles: impl Iterator<Item = &'a Article>) -> Vec<Tag> {
    let mut tags = Vec::new();
    let mut positions = HashMap::default();
    for article in articles {
        for (key, name) in article.document.keys.tags.iter().zip(&article.document.front.tags) {
            let position = *positions.entry(*key).or_insert(tags.len());
            if position == tags.len() {
                tags.push(Tag { name: name.clone(), slug: slug::tag(name), articles: Vec::new() });
            }
            tags[position].articles.push(article.id);
        }
    }
    tags.sort_by(|a, b| (&a.slug, &a.name).cmp(&(&b.slug, &b.name)));
    tags
}
