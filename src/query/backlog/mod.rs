//! The stretches of debugging that no case cites, with those first that most deserve one.

mod occurrence;
mod slip;

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use jiff::Timestamp;
use jiff::tz::TimeZone;
use rayon::prelude::*;
use serde::Serialize;

use self::occurrence::{ErrorOccurrence, StretchPlace};
use crate::base::display;
use crate::logs::folder;
use crate::text::excerpt;
use crate::workspace::{Answer, Workspace};

/// An error is a slip unless one in this many of its stretches is not.
const SHARE_DEBUGGED: usize = 4;
const TITLE_BYTES: usize = 60;

/// One error. These fields are the output of `casebook backlog --json`.
#[derive(Serialize)]
pub struct BacklogEntry {
    error: String,
    /// How often a command failed with it, and in how many conversations.
    times: usize,
    conversations: usize,
    first_seen: Option<Timestamp>,
    last_seen: Option<Timestamp>,
    /// Whether it is mostly a slip, which is listed because it recurs.
    slip: bool,
    /// The stretch to write about.
    #[serde(flatten)]
    stretch: StretchPlace,
    /// The command that starts a draft from that stretch.
    new: String,
    /// The other stretches that have the error, each as `NAME:FIRST-LAST`.
    also: Vec<String>,
    #[serde(skip)]
    zone: TimeZone,
}

/// A draft's citations count, since its stretch is being written up.
pub fn backlog(workspace: &mut Workspace) -> Answer<Vec<BacklogEntry>> {
    let snapshot = workspace.quick_snapshot(&workspace.list());
    let Some(site) = snapshot.site() else {
        return Answer { obstacles: snapshot.errors().cloned().collect(), results: None };
    };
    let mut obstacles: Vec<_> =
        snapshot.errors().filter(|error| error.file.starts_with(folder::FOLDER)).cloned().collect();
    let archive = &site.archive;
    let transcripts: Vec<_> =
        archive.transcript_ids().filter(|id| !archive[*id].failures().is_empty()).collect();
    let found: Vec<_> = transcripts.par_iter().map(|id| occurrence::all(site, *id)).collect();

    let mut by_error = BTreeMap::<String, Vec<ErrorOccurrence>>::new();
    for found in found {
        for occurrence in found.map_err(|problem| obstacles.push(problem)).unwrap_or_default() {
            by_error.entry(occurrence.key.clone()).or_default().push(occurrence);
        }
    }
    let zone = &archive.config.timezone;
    let mut entries: Vec<_> = by_error.into_values().filter_map(|all| BacklogEntry::new(all, zone)).collect();
    entries.sort_by_key(|entry| Reverse((!entry.slip, entry.conversations, entry.stretch.effort())));
    Answer { obstacles, results: Some(without_overlaps(entries)) }
}

/// One piece of debugging meets several errors, and makes one case.
fn without_overlaps(entries: Vec<BacklogEntry>) -> Vec<BacklogEntry> {
    let mut taken = BTreeMap::<String, Vec<_>>::new();
    let mut kept = Vec::new();
    for entry in entries {
        let ranges = taken.entry(entry.stretch.transcript.clone()).or_default();
        let own = entry.stretch.until_pass();
        if !ranges.iter().any(|range| own.overlaps(*range)) {
            ranges.push(own);
            kept.push(entry);
        }
    }
    kept
}

impl BacklogEntry {
    /// `None` if the error is written up, or was a slip in one conversation.
    fn new(mut all: Vec<ErrorOccurrence>, zone: &TimeZone) -> Option<Self> {
        if all.iter().any(|occurrence| occurrence.is_error_cited) {
            return None;
        }
        all.sort_by_key(|own| Reverse((!own.is_stretch_cited, !own.is_slip, own.place.effort())));
        // A conversation that was resumed or forked repeats the failures of the one that it came from.
        let mut seen = BTreeSet::new();
        all.retain(|occurrence| occurrence.times[0].is_none_or(|time| seen.insert(time)));

        let conversations =
            all.iter().map(|occurrence| occurrence.conversation).collect::<BTreeSet<_>>().len();
        let (best, others) = all.split_first()?;
        if best.is_stretch_cited || (best.is_slip && conversations == 1) {
            return None;
        }
        let debugged = all.iter().filter(|occurrence| !occurrence.is_slip).count();
        let is_apart = |other: &&ErrorOccurrence| {
            other.place.transcript != best.place.transcript
                || !other.place.until_pass().overlaps(best.place.until_pass())
        };
        let times = || all.iter().flat_map(|occurrence| &occurrence.times);
        Some(Self {
            error: best.error.clone(),
            times: times().count(),
            conversations,
            first_seen: times().flatten().min().copied(),
            last_seen: times().flatten().max().copied(),
            slip: debugged * SHARE_DEBUGGED < all.len(),
            stretch: best.place.clone(),
            new: format!("casebook new '{}' --from {}", title(&best.error), best.place.range),
            also: others.iter().filter(is_apart).map(|other| other.place.range.clone()).collect(),
            zone: zone.clone(),
        })
    }
}

/// The first words of an error without its paths and numbers, and with nothing that a shell would act on.
fn title(error: &str) -> String {
    let words = error.split_whitespace().map(|word| word.trim_matches(|c: char| c.is_ascii_punctuation()));
    let is_plain = |word: &&str| {
        word.starts_with(char::is_alphabetic)
            && word.chars().all(|c| c.is_alphanumeric() || "_.-".contains(c))
    };
    match excerpt::clip(&words.filter(is_plain).collect::<Vec<_>>().join(" "), TITLE_BYTES)
        .trim_end_matches('…')
    {
        "" => "Untitled".to_owned(),
        title => title.to_owned(),
    }
}

impl fmt::Display for BacklogEntry {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        const MOST_OTHERS: usize = 3;
        let StretchPlace { range, command, passed, seconds, .. } = &self.stretch;
        writeln!(f, "{}", self.error)?;
        let (times, conversations) =
            (display::count(self.times, "time"), display::count(self.conversations, "conversation"));
        write!(f, "  Seen     {times} in {conversations}")?;
        let [first, last] =
            [self.first_seen, self.last_seen].map(|time| Some(self.zone.to_datetime(time?).date()));
        match first.zip(last) {
            Some((first, last)) if first == last => writeln!(f, ", on {first}")?,
            Some((first, last)) => writeln!(f, ", from {first} to {last}")?,
            None => writeln!(f)?,
        }
        if self.slip {
            writeln!(f, "  Note     It recurs, but seldom takes any debugging.")?;
        }
        writeln!(f, "  Command  {command}")?;
        match (passed, seconds) {
            (Some(_), Some(seconds)) => {
                writeln!(f, "  Range    {range}, passing after {}", display::duration(*seconds))?
            }
            (Some(passed), None) => writeln!(f, "  Range    {range}, passing in message {passed}")?,
            (None, _) => writeln!(f, "  Range    {range}, not seen to pass")?,
        }
        if !self.also.is_empty() {
            let (shown, rest) = self.also.split_at(self.also.len().min(MOST_OTHERS));
            let more = if rest.is_empty() { String::new() } else { format!(" and {} more", rest.len()) };
            writeln!(f, "  Also     {}{more}", shown.join(", "))?;
        }
        writeln!(f, "  Write    {}", self.new)
    }
}
