//! The date of an article that states none.

use std::collections::BTreeMap;

use jiff::Timestamp;
use jiff::tz::TimeZone;

use super::timeline::rows;
use super::{Article, Cited, Names};
use crate::content::front_matter::EventKind;
use crate::text::time::When;

impl Article {
    /// Sets the times of its rows and its date, each of which may come from the other.
    pub(super) fn settle_date(&mut self, names: &Names, zone: &TimeZone) {
        let time_of =
            |cited: Cited| names.transcript(cited.transcript?).outline.message(cited.range.first)?.time;
        let when_of = |cited: Cited| Some(When::at(time_of(cited)?, zone));
        let of_symptom = |article: &Self| {
            let symptoms = article.marks().filter(|mark| mark.kind == Some(EventKind::Symptom));
            symptoms.filter_map(|mark| mark.when.or_else(|| when_of(mark.cited?))).min()
        };

        let timeline = &self.document.body.timeline;
        let stated =
            self.document.date.or_else(|| When::on(timeline.stated_days.outright?.date().ok()?, zone));
        let guide = stated
            .or_else(|| of_symptom(self))
            .or_else(|| Some(When::at(self.first_time_in_foreground(time_of)?, zone)));
        self.row_times = rows::place(timeline, guide.map(|when| when.date), zone);
        let of_rows = || self.row_times.iter().flatten().min().copied();
        let of_place = || when_of(self.place?.cited());
        self.date =
            self.document.date.or_else(of_place).or_else(|| of_symptom(self)).or_else(of_rows).or(guide);
    }

    /// The time of the first message that it cites in the transcript that it is about. That is its
    /// own if it cites that at all, and else the one that it cites most. Any other is background.
    fn first_time_in_foreground(&self, time_of: impl Fn(Cited) -> Option<Timestamp>) -> Option<Timestamp> {
        let mut by_transcript: BTreeMap<_, (usize, Option<Timestamp>)> = BTreeMap::new();
        for (origin, cited) in self.references() {
            if !self.citation_at(origin).is_some_and(|citation| citation.is_in_front_matter) {
                let (count, first_time) = by_transcript.entry(cited.transcript).or_default();
                *count += 1;
                *first_time = first_time.or_else(|| time_of(cited));
            }
        }
        // Of two that are cited as often, the earlier is the background.
        let own = self.transcript.and_then(|transcript| by_transcript.get(&Some(transcript)));
        own.or_else(|| by_transcript.values().max())?.1
    }
}
