//! The order of a timeline's entries.
//!
//! Times decide, except that the messages of one transcript stay in order of number. Where a time
//! is missing, two things decide instead: the order in which an author listed the entries, and that
//! a symptom comes before its root cause, and that before the fix.

use std::collections::{BTreeMap, BTreeSet};

use jiff::Timestamp;
use jiff::tz::TimeZone;

use super::{MarkOrigin, TimelineEntry, TimelineMark};
use crate::archive::ArticleId;
use crate::content::front_matter::EventKind;
use crate::text::time::When;

const STAGES: [EventKind; 3] = [EventKind::Symptom, EventKind::RootCause, EventKind::Fix];

/// An entry, and the time that it is sorted by.
type Timed<'a> = (Timestamp, TimelineEntry<'a>);

/// `messages` are in order of transcript and number. `moments` have their authors' times, and are
/// in the order in which they are written.
pub fn sort<'a>(
    messages: Vec<TimelineEntry<'a>>,
    moments: Vec<TimelineEntry<'a>>,
    zone: &TimeZone,
) -> Vec<TimelineEntry<'a>> {
    let times = steady_times(&messages, zone);
    let (mut timed, mut dated, mut untimed) = (Vec::new(), Vec::new(), Vec::new());
    for (time, entry) in times.into_iter().zip(messages) {
        match time {
            Some(time) => timed.push((time, entry)),
            None => untimed.push(entry),
        }
    }
    for entry in moments {
        match (entry.time, earliest(&entry, zone)) {
            (Some(time), _) => timed.push((time, entry)),
            (None, Some(start_of_day)) => dated.push((start_of_day, entry)),
            (None, None) => untimed.push(entry),
        }
    }
    // Rows that share a minute stay in their author's order, so that must run forwards.
    if is_newest_first(&timed) {
        timed.reverse();
    }
    let within_days = place_within_days(dated, &timed, zone);
    timed.extend(within_days);
    timed.sort_by_key(|(time, _)| *time);
    interleave(timed.into_iter().map(|(_, entry)| entry).collect(), untimed)
}

fn is_newest_first(timed: &[Timed]) -> bool {
    let [(first, _), _, .., (last, _)] = timed else { return false };
    first > last
        && timed.is_sorted_by(|a, b| a.0 >= b.0)
        && timed.iter().all(|(_, entry)| entry.cited.is_none())
}

fn earliest(entry: &TimelineEntry, zone: &TimeZone) -> Option<Timestamp> {
    entry.time.or_else(|| Some(When::on(entry.day?, zone)?.time))
}

fn stage(entry: &TimelineEntry) -> Option<usize> {
    let stage_of = |mark: &TimelineMark| STAGES.iter().position(|kind| mark.kind == Some(*kind));
    entry.marks.iter().filter_map(stage_of).min()
}

/// An article's list, and a place in it. The rows of its text are a list apart from its front matter's.
type ListPosition = ((ArticleId, bool), usize);

fn listed(mark: &TimelineMark) -> ListPosition {
    match mark.origin {
        MarkOrigin::Key(position) => ((mark.article.id, false), position),
        MarkOrigin::Row(row) => ((mark.article.id, true), row.span.start),
    }
}

/// What was recorded for the nearest place before `mark` in its list.
fn listed_before<T: Copy>(recorded: &BTreeMap<ListPosition, T>, mark: &TimelineMark) -> Option<T> {
    let (list, place) = listed(mark);
    recorded.range((list, 0)..(list, place)).next_back().map(|(_, value)| *value)
}

/// A time to sort each entry by, which never decreases within a transcript. An entry's own will not do,
/// since clocks in logs go backwards and some messages have no time.
fn steady_times(entries: &[TimelineEntry], zone: &TimeZone) -> Vec<Option<Timestamp>> {
    let transcript = |entry: &TimelineEntry| entry.cited.map(|cited| cited.transcript);
    let mut times = Vec::with_capacity(entries.len());
    for of_one_transcript in entries.chunk_by(|a, b| transcript(a) == transcript(b)) {
        let mut latest = of_one_transcript.iter().find_map(|entry| earliest(entry, zone));
        for entry in of_one_transcript {
            latest = latest.max(earliest(entry, zone));
            times.push(latest);
        }
    }
    times
}

/// Moves each entry that has only a date from the start of its day to just after what must precede it.
fn place_within_days<'a>(mut dated: Vec<Timed<'a>>, timed: &[Timed], zone: &TimeZone) -> Vec<Timed<'a>> {
    if dated.is_empty() {
        return dated;
    }
    let mut by_stage: [BTreeSet<Timestamp>; STAGES.len()] = Default::default();
    let mut by_place = BTreeMap::new();
    for (time, entry) in timed {
        by_place.extend(entry.marks.iter().map(|mark| (listed(mark), (*time, stage(entry)))));
        if let Some(stage) = stage(entry) {
            by_stage[stage].insert(*time);
        }
    }

    // An entry with no stage keeps close behind the one that is written before it.
    let mut ranked = Vec::new();
    let mut rank = 0;
    for (start, entry) in dated.drain(..) {
        rank = stage(&entry).unwrap_or(rank);
        ranked.push((start, rank, entry));
    }
    ranked.sort_by_key(|(start, rank, _)| (*start, *rank));

    for (start, _, entry) in ranked {
        let next_day = entry.day.and_then(|day| When::on(day.tomorrow().ok()?, zone));
        let day = start..next_day.map_or(start, |when| when.time);
        let own_stage = stage(&entry);
        let mut time = start;
        for (before, its_stage) in entry.marks.iter().filter_map(|mark| listed_before(&by_place, mark)) {
            if day.contains(&before) && (own_stage.is_none() || its_stage <= own_stage) {
                time = time.max(before);
            }
        }
        for earlier in &by_stage[..own_stage.unwrap_or(0)] {
            time = time.max(earlier.range(day.clone()).next_back().copied().unwrap_or(start));
        }
        by_place.extend(entry.marks.iter().map(|mark| (listed(mark), (time, own_stage))));
        if let Some(stage) = own_stage {
            by_stage[stage].insert(time);
        }
        dated.push((time, entry));
    }
    dated
}

/// Puts the messages of transcripts that have no times among the rest, as late as they may be.
fn interleave<'a>(
    timed: Vec<TimelineEntry<'a>>,
    mut untimed: Vec<TimelineEntry<'a>>,
) -> Vec<TimelineEntry<'a>> {
    if untimed.is_empty() {
        return timed;
    }
    let transcript = |entry: &TimelineEntry| entry.cited.map(|cited| cited.transcript);
    let mut first_stages = BTreeMap::new();
    for entry in &untimed {
        let first = first_stages.entry(transcript(entry)).or_insert(STAGES.len());
        *first = stage(entry).unwrap_or(STAGES.len()).min(*first);
    }
    untimed.sort_by_key(|entry| first_stages[&transcript(entry)]);

    // How many of the untimed entries it takes to get past each stage, and past each listed place.
    let mut past_stage = [0; STAGES.len()];
    let mut past_place = BTreeMap::new();
    for (position, entry) in untimed.iter().enumerate() {
        past_place.extend(entry.marks.iter().map(|mark| (listed(mark), position + 1)));
        if let Some(stage) = stage(entry) {
            past_stage[stage] = position + 1;
        }
    }

    let mut entries = Vec::with_capacity(timed.len() + untimed.len());
    let mut untimed = untimed.into_iter();
    let mut taken = 0;
    for entry in timed {
        let listed_earlier = entry.marks.iter().filter_map(|mark| listed_before(&past_place, mark));
        let of_earlier_stages = past_stage[..stage(&entry).unwrap_or(0)].iter().copied();
        let needed = match stage(&entry) {
            // A cause or a fix never comes before the symptom, in whatever order they are listed.
            Some(0) => listed_earlier.max().unwrap_or(0).min(past_stage[0]),
            _ => listed_earlier.chain(of_earlier_stages).max().unwrap_or(0),
        };
        entries.extend(untimed.by_ref().take(needed.saturating_sub(taken)));
        taken = taken.max(needed);
        entries.push(entry);
    }
    entries.extend(untimed);
    entries
}
