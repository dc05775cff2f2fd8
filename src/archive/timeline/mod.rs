//! An article's timeline: what it and its cases cite, merged with what their authors marked.

mod carry;
mod marks;
mod order;
pub mod rows;

use std::collections::{BTreeMap, HashMap};

use jiff::Timestamp;
use jiff::civil::Date;

pub use self::marks::{MarkOrigin, TimelineMark};
use super::{Archive, Article, Cited, Origin};
use crate::content::front_matter::EventKind;
use crate::text::time::When;

/// One message, one range, one row of the text, or one moment outside any transcript.
#[derive(Default)]
pub struct TimelineEntry<'a> {
    pub cited: Option<Cited>,
    pub time: Option<Timestamp>,
    /// The day of an entry that has no `time`.
    pub day: Option<Date>,
    /// What authors wrote about it: the incident's before its cases', and what is retracted last.
    pub marks: Vec<TimelineMark<'a>>,
    /// The first place in each article that cites it.
    pub mentions: Vec<Mention<'a>>,
}

pub struct Mention<'a> {
    pub article: &'a Article,
    pub origin: Origin,
}

impl<'a> TimelineEntry<'a> {
    fn bare(archive: &Archive, cited: Cited) -> Self {
        let time = archive.outline(cited).and_then(|message| message.time);
        Self { cited: Some(cited), time, ..Self::default() }
    }

    /// An author's time replaces the message's. A bare date does so only if it is of another day.
    fn add(&mut self, mark: TimelineMark<'a>, archive: &Archive) {
        match mark.when {
            Some(When { time, has_clock: true, .. }) => (self.time, self.day) = (Some(time), None),
            Some(When { date, .. }) if self.date(archive) != Some(date) => {
                (self.time, self.day) = (None, Some(date))
            }
            _ => {}
        }
        self.marks.push(mark);
    }

    /// In the site's time zone.
    pub fn date(&self, archive: &Archive) -> Option<Date> {
        self.day.or_else(|| Some(archive.config.timezone.to_datetime(self.time?).date()))
    }

    pub fn standing_marks(&self) -> impl Iterator<Item = &TimelineMark<'a>> {
        self.marks.iter().filter(|mark| !mark.is_retracted())
    }

    /// The kinds that still stand, each once. One message may be both the root cause and the fix.
    pub fn kinds(&self) -> Vec<EventKind> {
        let mut kinds = Vec::new();
        for kind in self.standing_marks().filter_map(|mark| mark.kind) {
            if !kinds.contains(&kind) {
                kinds.push(kind);
            }
        }
        kinds
    }

    /// The first of its kinds, which is a retracted one if none stands.
    pub fn kind(&self) -> Option<EventKind> {
        self.marks.iter().find_map(|mark| mark.kind)
    }

    /// Whether its [kind](Self::kind) is retracted.
    pub fn is_retracted(&self) -> bool {
        self.marks.iter().find(|mark| mark.kind.is_some()).is_some_and(TimelineMark::is_retracted)
    }

    /// The mark whose note the entry shows. Only a retracted entry shows a retracted note.
    pub fn noted_by(&self) -> Option<&TimelineMark<'a>> {
        let is_retracted = self.is_retracted();
        self.marks.iter().find(|mark| mark.note.is_some() && (is_retracted || !mark.is_retracted()))
    }

    /// The authored note, or else the sentence that cites the message.
    pub fn note(&self) -> Option<&'a str> {
        Some(self.note_and_author()?.0)
    }

    pub fn note_and_author(&self) -> Option<(&'a str, &'a Article)> {
        match self.noted_by() {
            Some(mark) => Some((mark.note?, mark.article)),
            None => self.mentions.iter().find_map(|mention| Some((mention.sentence()?, mention.article))),
        }
    }

    /// Whether the entry is on the timeline for no other reason than that a hypothesis starts or ends there.
    pub fn is_only_of_hypothesis(&self) -> bool {
        self.marks.is_empty() && self.mentions.is_empty()
    }
}

impl<'a> Mention<'a> {
    pub fn sentence(&self) -> Option<&'a str> {
        let sentence = &self.article.citation_at(self.origin)?.sentence;
        if sentence.is_empty() { None } else { Some(sentence) }
    }
}

/// The article, then its cases. A superseded case has been shown wrong, so it comes last.
pub fn contributors<'a>(archive: &'a Archive, article: &'a Article) -> Vec<&'a Article> {
    let mut cases: Vec<_> = article.cases.iter().map(|case| &archive[*case]).collect();
    cases.sort_by_key(|case| case.superseded_by.is_some());
    std::iter::once(article).chain(cases).collect()
}

/// The entries, in the [order](order) in which they happened.
pub fn entries<'a>(archive: &'a Archive, article: &'a Article) -> Vec<TimelineEntry<'a>> {
    entries_of(archive, &contributors(archive, article))
}

/// The entries that some of a timeline's [`contributors`] give it. The first is the timeline's owner.
pub(super) fn entries_of<'a>(archive: &'a Archive, contributors: &[&'a Article]) -> Vec<TimelineEntry<'a>> {
    let mut entries = merge(archive, contributors);
    entries.retain(|entry| !entry.is_only_of_hypothesis());
    entries
}

/// The [`entries`], and a bare entry wherever a hypothesis was raised or settled.
pub fn entries_with_hypotheses<'a>(archive: &'a Archive, article: &'a Article) -> Vec<TimelineEntry<'a>> {
    merge(archive, &contributors(archive, article))
}

fn merge<'a>(archive: &'a Archive, contributors: &[&'a Article]) -> Vec<TimelineEntry<'a>> {
    let mut messages = BTreeMap::new();
    let mut timed_by_author = Vec::new();
    for &article in contributors {
        for mark in article.marks() {
            match (mark.origin, mark.cited) {
                (MarkOrigin::Key(_), Some(cited)) => {
                    entry_of(&mut messages, archive, cited).add(mark, archive)
                }
                _ => timed_by_author.push(mark),
            }
        }
        for (origin, cited) in article.references() {
            let mentions = &mut entry_of(&mut messages, archive, cited).mentions;
            if !matches!(origin, Origin::Citation(_) | Origin::Subject) {
                continue;
            }
            match mentions.last_mut().filter(|last| last.article.id == article.id) {
                None => mentions.push(Mention { article, origin }),
                // An embed has no sentence, so a later citation that has one says more.
                Some(last) if last.sentence().is_none() && origin != Origin::Subject => last.origin = origin,
                Some(_) => {}
            }
        }
    }

    // The first row to cite a message takes over its entry. What two files both list is one entry.
    let mut moments: Vec<TimelineEntry> = Vec::new();
    let mut positions = HashMap::new();
    for mark in timed_by_author {
        let key = (mark.when.map(|when| (when.time, when.has_clock)), mark.cited, mark.note);
        let position = *positions.entry(key).or_insert(moments.len());
        if position == moments.len() {
            let of_message =
                |cited| messages.remove(&cited).unwrap_or_else(|| TimelineEntry::bare(archive, cited));
            moments.push(mark.cited.map(of_message).unwrap_or_default());
        }
        moments[position].add(mark, archive);
    }

    let mut messages: Vec<_> = messages.into_values().collect();
    for entry in messages.iter_mut().chain(&mut moments) {
        entry.marks.sort_by_key(|mark| (mark.is_retracted(), mark.article.id != contributors[0].id));
    }
    order::sort(messages, moments, &archive.config.timezone)
}

fn entry_of<'map, 'a>(
    messages: &'map mut BTreeMap<Cited, TimelineEntry<'a>>,
    archive: &Archive,
    cited: Cited,
) -> &'map mut TimelineEntry<'a> {
    messages.entry(cited).or_insert_with(|| TimelineEntry::bare(archive, cited))
}
