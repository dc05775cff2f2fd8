//! A series: the cases in a folder that is named like their transcript, in the order of the conversation.
//!
//! A transcript has at most one, and the two go by one name.

use std::collections::BTreeSet;

use super::article::LinkFault;
use super::{Archive, Article, ArticleId, Cited, LinkedTranscript, Origin, TranscriptId, route};
use crate::base::diagnostic::Diagnostic;
use crate::text::word;
use crate::transcript::{Number, Range};

/// A series of more cases than this would fill a page of a list by itself.
const LONGEST_SHORT: usize = 20;

/// The message that a case of a series is about.
#[derive(Clone, Copy)]
pub struct CasePlace {
    pub transcript: TranscriptId,
    pub number: Number,
    /// How many cases of the series come before this one.
    pub position: usize,
}

#[derive(Clone, Copy)]
pub struct SeriesEntry {
    pub at: Number,
    pub case: ArticleId,
}

impl CasePlace {
    /// The case's `subject`, or else the first message cited in a sentence that has the word "subject", or
    /// else the first one cited. Only messages of `transcript` count.
    pub(super) fn of(case: &Article, transcript: TranscriptId) -> Option<Self> {
        let references = || case.references().filter(|(_, cited)| cited.transcript == Some(transcript));
        let is_called_subject = |origin| {
            case.citation_at(origin).is_some_and(|citation| word::is_in(&citation.sentence, "subject"))
        };
        let (_, cited) = references()
            .find(|(origin, _)| *origin == Origin::Subject)
            .or_else(|| references().find(|(origin, _)| is_called_subject(*origin)))
            .or_else(|| references().next())?;
        Some(Self { transcript, number: cited.range.first, position: 0 })
    }

    pub fn cited(self) -> Cited {
        Cited { transcript: Some(self.transcript), range: Range::single(self.number) }
    }
}

impl Article {
    /// Whether a message is its place, or the start of its `subject`.
    pub fn is_about(&self, transcript: TranscriptId, number: Number) -> bool {
        let about = self.place.map(CasePlace::cited).or_else(|| self.cited(Origin::Subject));
        about.is_some_and(|cited| (cited.transcript, cited.range.first) == (Some(transcript), number))
    }
}

impl LinkedTranscript {
    /// The cases of its series whose place is in `range`.
    pub fn series_within(&self, range: Range) -> &[SeriesEntry] {
        let start = self.series.partition_point(|entry| entry.at < range.first);
        &self.series[start..self.series.partition_point(|entry| entry.at <= range.last)]
    }

    /// Whether lists show its series as one item, and the contents are in parts.
    pub fn has_long_series(&self) -> bool {
        self.series.len() > LONGEST_SHORT
    }
}

impl Archive {
    /// Comes once the cases are listed.
    pub(super) fn gather_series(&mut self) {
        for &case in &self.cases {
            let Some(place) = self.articles[case.0].place else { continue };
            let series = &mut self.transcripts[place.transcript.0].series;
            if series.is_empty() {
                self.series.push(place.transcript);
            }
            series.push(SeriesEntry { at: place.number, case });
        }
        for transcript in &self.series {
            let series = &mut self.transcripts[transcript.0].series;
            series.sort_by_key(|entry| (entry.at, &self.articles[entry.case.0].document.slug));
            for (position, entry) in series.iter().enumerate() {
                if let Some(place) = &mut self.articles[entry.case.0].place {
                    place.position = position;
                }
            }
        }
        let is_in_long_series =
            |case: ArticleId| self[case].place.is_some_and(|place| self[place.transcript].has_long_series());
        self.listed_cases = self.cases.iter().copied().filter(|case| !is_in_long_series(*case)).collect();
    }

    /// The cases before and after a place in its series.
    pub fn neighbours(&self, place: CasePlace) -> [Option<&Article>; 2] {
        let series = &self[place.transcript].series;
        let positions = [place.position.checked_sub(1), Some(place.position + 1)];
        positions.map(|position| Some(&self[series.get(position?)?.case]))
    }

    /// Links are resolved before it is known which series there are.
    pub(super) fn cut_links_to_missing_series(&mut self, problems: &mut Vec<Diagnostic>) {
        let mut pages: BTreeSet<_> = self.series.iter().map(|id| route::series(&self[*id].name)).collect();
        if !pages.is_empty() {
            pages.insert(route::SERIES.to_owned());
        }
        let fault = |address: &str, url: &str| {
            let page = address.split(['?', '#']).next()?;
            let is_missing = page.starts_with(route::SERIES) && page.ends_with('/') && !pages.contains(page);
            let hint = "put its cases in a folder that is named like their transcript";
            is_missing.then(|| LinkFault { message: format!("there is no series at `{url}`"), hint })
        };
        for article in &mut self.articles {
            article.cut_links(fault, problems);
        }
    }
}
