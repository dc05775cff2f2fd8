//! The identifiers and files that set each chapter's articles apart from the rest of their series.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::{Archive, SeriesEntry, TranscriptId};
use crate::content::body::clues::ClueKind;

const MOST_NAMES: usize = 5;
const FEWEST_ARTICLES: usize = 3;

impl Archive {
    /// A few names for each chapter, the most telling first.
    pub fn names_by_chapter(&self, id: TranscriptId) -> Vec<Vec<&str>> {
        let transcript = &self[id];
        let in_series = self.count_names(&transcript.series);
        let mut by_chapter = Vec::new();
        for chapter in self.chapters(id) {
            let mut names = Vec::from_iter(self.count_names(transcript.series_within(chapter.range)));
            names.retain(|(_, count)| *count >= FEWEST_ARTICLES);
            // The count here, times the share of the name's uses that are here, in thousandths.
            names.sort_by_key(|(name, count)| Reverse(count * (count * 1000 / in_series[name])));
            by_chapter.push(names.into_iter().take(MOST_NAMES).map(|(name, _)| name).collect());
        }
        by_chapter
    }

    /// How many of these cases have each name.
    fn count_names(&self, entries: &[SeriesEntry]) -> BTreeMap<&str, usize> {
        let mut counts = BTreeMap::new();
        for clue in entries.iter().flat_map(|entry| &self[entry.case].document.body.clues) {
            if matches!(clue.kind, ClueKind::Identifier | ClueKind::File) {
                *counts.entry(&*clue.text).or_default() += 1;
            }
        }
        counts
    }
}
