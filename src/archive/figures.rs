//! What a timeline says about how long an investigation took. A figure that the data does not
//! support is absent, never zero.

use std::collections::BTreeMap;

use super::hypotheses::{self, Merged};
use super::timeline::TimelineEntry;
use super::{Archive, Article, Cited};
use crate::content::front_matter::{EventKind, Verdict};
use crate::transcript::{Number, Range};

/// How far one point of an investigation is from an earlier one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Distance {
    pub seconds: Option<u64>,
    pub messages: Option<Number>,
}

/// The distance from one entry to a later one. Messages are counted only within one transcript.
pub fn distance(from: &TimelineEntry, to: &TimelineEntry) -> Distance {
    let seconds = from.time.zip(to.time).map(|(from, to)| to.as_second() - from.as_second());
    let in_one_transcript = from.cited.zip(to.cited).filter(|(from, to)| from.transcript == to.transcript);
    let messages = in_one_transcript.map(|(from, to)| to.range.first.saturating_sub(from.range.first));
    Distance {
        seconds: seconds.filter(|seconds| *seconds > 0).map(i64::unsigned_abs),
        messages: messages.filter(|messages| *messages > 0),
    }
}

/// The distance from the first symptom to the first root cause after it, or to the fix that held. That is the
/// last fix, unless a symptom follows it.
pub fn from_symptom(entries: &[TimelineEntry], kind: EventKind) -> Distance {
    let is = |entry: &TimelineEntry, kind| entry.standing_marks().any(|mark| mark.kind == Some(kind));
    let Some(start) = entries.iter().position(|entry| is(entry, EventKind::Symptom)) else {
        return Distance::default();
    };
    let entries = &entries[start..];
    let end = if kind == EventKind::Fix {
        entries.iter().rposition(|entry| is(entry, kind) || is(entry, EventKind::Symptom))
    } else {
        entries.iter().position(|entry| is(entry, kind))
    };
    let Some(length) = end.filter(|end| is(&entries[*end], kind)) else { return Distance::default() };
    let stretch = &entries[..=length];
    // A row that was left out may be the true start or end.
    let mut authors: Vec<_> =
        stretch[0].marks.iter().chain(&stretch[length].marks).map(|mark| mark.article).collect();
    authors.dedup_by_key(|article| article.id);
    if authors.iter().any(|article| article.has_lost_row(EventKind::Symptom) || article.has_lost_row(kind)) {
        return Distance::default();
    }
    let direct = distance(&stretch[0], &stretch[length]);
    // Only times show that one transcript follows another.
    Distance {
        messages: direct.messages.or_else(|| direct.seconds.and_then(|_| messages_across(stretch))),
        ..direct
    }
}

/// Messages add up across the transcripts that have a mark. The others are background.
fn messages_across(entries: &[TimelineEntry]) -> Option<Number> {
    // No count of messages leads from or up to a moment outside the transcripts.
    let (start, end) = (entries.first()?.cited?, entries.last()?.cited?);
    if start.transcript == end.transcript {
        return None;
    }
    let mut stretches: BTreeMap<_, (Range, bool)> = BTreeMap::new();
    for entry in entries {
        let Some(Cited { transcript, range }) = entry.cited else { continue };
        let (stretch, is_marked) = stretches.entry(transcript).or_insert((range, false));
        stretch.last = range.first;
        *is_marked |= !entry.marks.is_empty();
    }
    let mut messages: Number = 0;
    for (stretch, _) in stretches.values().filter(|(_, is_marked)| *is_marked) {
        messages = messages.saturating_add(stretch.last.saturating_sub(stretch.first));
    }
    if messages > 0 { Some(messages) } else { None }
}

/// The messages during which some hypothesis was open that was later ruled out, each counted once.
pub fn spent_on_ruled_out(archive: &Archive, articles: &[&Article]) -> Option<Number> {
    let mut ruled_out = hypotheses::merge(articles);
    ruled_out.retain(|merged| merged.current.standing_verdict() == Some(Verdict::RuledOut));
    spent_on(archive, &ruled_out)
}

/// The messages during which any of these hypotheses was open. One that outlived its transcript counts
/// to the end of that one, and from the start of the next.
pub fn spent_on(archive: &Archive, hypotheses: &[Merged]) -> Option<Number> {
    let extent = |cited: Cited| archive[cited.transcript?].outline.extent();
    let mut stretches = Vec::new();
    for hypothesis in hypotheses {
        let (Some(raised), Some(settled)) = (hypothesis.raised(), hypothesis.settled()) else { continue };
        if raised.transcript == settled.transcript {
            stretches.push((raised.transcript, raised.range.first, settled.range.last));
        } else if let Some((earlier, later)) = extent(raised).zip(extent(settled)) {
            stretches.extend([
                (raised.transcript, raised.range.first, earlier.last),
                (settled.transcript, later.first, settled.range.last),
            ]);
        }
    }
    stretches.sort_unstable();

    let mut spent: Number = 0;
    for of_one_transcript in stretches.chunk_by(|a, b| a.0 == b.0) {
        let mut reached = 0;
        for &(_, raised, settled) in of_one_transcript {
            spent = spent.saturating_add(settled.saturating_sub(raised.max(reached)));
            reached = reached.max(settled);
        }
    }
    if spent > 0 { Some(spent) } else { None }
}
