//! The order of a timeline's entries.
//!
//! Times decide, except that the messages of one transcript stay in order of number. An entry with no clock
//! follows the one that its author listed before it. Its kind decides nothing.

use std::collections::BTreeMap;

use jiff::Timestamp;
use jiff::tz::TimeZone;

use super::{MarkOrigin, TimelineEntry, TimelineMark};
use crate::archive::ArticleId;
use crate::text::time::When;

/// An entry, and the time that it is sorted by.
type Timed<'a> = (Timestamp, TimelineEntry<'a>);

/// An article's list, and a place in it. The rows of its text are a list apart from its front matter's.
type ListPosition = ((ArticleId, bool), usize);

/// `messages` are in order of transcript and number. `moments` have their authors' times, and are
/// in the order in which they are written.
pub fn sort<'a>(
    messages: Vec<TimelineEntry<'a>>,
    moments: Vec<TimelineEntry<'a>>,
    zone: &TimeZone,
) -> Vec<TimelineEntry<'a>> {
    let start_of_day = |entry: &TimelineEntry| Some(When::on(entry.day?, zone)?.time);
    let (mut timed, mut untimed_transcripts) = (Vec::new(), Vec::new());
    for entries in by_transcript(messages) {
        match steady_times(&entries, |entry| entry.time.or_else(|| start_of_day(entry))) {
            Some(times) => timed.extend(times.into_iter().zip(entries)),
            None => untimed_transcripts.push(entries),
        }
    }
    let mut dated = Vec::new();
    for entry in moments {
        match entry.time {
            Some(time) => timed.push((time, entry)),
            None => dated.push(entry),
        }
    }
    // Rows that share a minute stay in their author's order, so that must run forwards.
    if is_newest_first(&timed) {
        timed.reverse();
    }

    let mut listed_times = BTreeMap::new();
    if !dated.is_empty() || !untimed_transcripts.is_empty() {
        for (time, entry) in &timed {
            listed_times.extend(entry.marks.iter().map(|mark| (listed(mark), *time)));
        }
    }
    for entry in dated {
        let is_same_day = |time: &Timestamp| Some(zone.to_datetime(*time).date()) == entry.day;
        let time = time_in_list(&listed_times, &entry).filter(is_same_day).or_else(|| start_of_day(&entry));
        let time = time.unwrap_or(Timestamp::MAX);
        listed_times.extend(entry.marks.iter().map(|mark| (listed(mark), time)));
        timed.push((time, entry));
    }
    let first_listed =
        |entries: &Vec<TimelineEntry>| entries.iter().flat_map(|entry| &entry.marks).map(listed).min();
    untimed_transcripts.sort_by_cached_key(first_listed);
    for entries in untimed_transcripts {
        let times = steady_times(&entries, |entry| time_in_list(&listed_times, entry));
        timed.extend(times.unwrap_or_else(|| vec![Timestamp::MAX; entries.len()]).into_iter().zip(entries));
    }
    timed.sort_by_key(|(time, _)| *time);
    timed.into_iter().map(|(_, entry)| entry).collect()
}

fn by_transcript(messages: Vec<TimelineEntry<'_>>) -> Vec<Vec<TimelineEntry<'_>>> {
    let mut groups: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for entry in messages {
        groups.entry(entry.cited.map(|cited| cited.transcript)).or_default().push(entry);
    }
    groups.into_values().collect()
}

/// For the entries of one transcript, a time to sort each by that never decreases, unless none has a time. An
/// entry's own will not do, since clocks in logs go backwards and some messages have no time.
fn steady_times(
    entries: &[TimelineEntry],
    time_of: impl Fn(&TimelineEntry) -> Option<Timestamp>,
) -> Option<Vec<Timestamp>> {
    let mut latest = entries.iter().find_map(&time_of)?;
    let mut times = Vec::with_capacity(entries.len());
    for entry in entries {
        latest = latest.max(time_of(entry).unwrap_or(latest));
        times.push(latest);
    }
    Some(times)
}

fn is_newest_first(timed: &[Timed]) -> bool {
    let [(first, _), _, .., (last, _)] = timed else { return false };
    first > last
        && timed.is_sorted_by(|a, b| a.0 >= b.0)
        && timed.iter().all(|(_, entry)| entry.cited.is_none())
}

fn listed(mark: &TimelineMark) -> ListPosition {
    match mark.origin {
        MarkOrigin::Key(position) => ((mark.article.id, false), position),
        MarkOrigin::Row(row) => ((mark.article.id, true), row.span.start),
    }
}

/// The time of what is listed before an entry, or if it opens its list, just before that of what follows.
fn time_in_list(times: &BTreeMap<ListPosition, Timestamp>, entry: &TimelineEntry) -> Option<Timestamp> {
    let time_of = |mark| {
        let (list, place) = listed(mark);
        if let Some((_, before)) = times.range((list, 0)..(list, place)).next_back() {
            return Some(*before);
        }
        let (_, after) = times.range((list, place)..(list, usize::MAX)).next()?;
        after.checked_sub(jiff::SignedDuration::from_nanos(1)).ok()
    };
    entry.marks.iter().filter_map(time_of).max()
}
