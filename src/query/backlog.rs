//! The stretches of debugging that no case cites, with those first that most deserve one.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use jiff::Timestamp;
use jiff::tz::TimeZone;
use rayon::prelude::*;
use serde::Serialize;

use crate::archive::{Archive, TranscriptId};
use crate::base::diagnostic::Diagnostic;
use crate::base::display;
use crate::logs::folder;
use crate::redact::placeholder;
use crate::skim::line;
use crate::skim::stretch::{self, CommandFailure, FailingStretch};
use crate::text::error_line::LineKind;
use crate::text::error_line::reduced::ReducedLine;
use crate::text::excerpt;
use crate::transcript::{Number, Range};
use crate::workspace::{Answer, Workspace};

const ERROR_BYTES: usize = 300;
const COMMAND_BYTES: usize = 120;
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

#[derive(Clone, Serialize)]
struct StretchPlace {
    /// `NAME:FIRST-LAST`.
    range: String,
    transcript: String,
    first: Number,
    last: Number,
    /// The command that failed.
    command: String,
    /// The message in which it passed.
    passed: Option<Number>,
    /// The working time from the failure to the pass.
    seconds: Option<u64>,
}

/// An error in one stretch.
struct ErrorOccurrence {
    /// What stays the same between two occurrences of the error.
    key: String,
    error: String,
    /// When each failure with the error happened.
    times: Vec<Option<Timestamp>>,
    conversation: TranscriptId,
    place: StretchPlace,
    /// Whether a case cites a failure with this error.
    is_error_cited: bool,
    is_stretch_cited: bool,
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
    let found: Vec<_> = transcripts.par_iter().map(|id| occurrences(archive, *id)).collect();

    let mut by_error = BTreeMap::<String, Vec<ErrorOccurrence>>::new();
    for found in found {
        for occurrence in found.map_err(|problem| obstacles.push(problem)).unwrap_or_default() {
            by_error.entry(occurrence.key.clone()).or_default().push(occurrence);
        }
    }
    let zone = &archive.config.timezone;
    let mut entries: Vec<_> = by_error.into_values().filter_map(|all| BacklogEntry::new(all, zone)).collect();
    entries.sort_by_key(|entry| Reverse((entry.conversations, entry.stretch.effort())));
    Answer { obstacles, results: Some(without_overlaps(entries)) }
}

/// One piece of debugging meets several errors, and makes one case.
fn without_overlaps(entries: Vec<BacklogEntry>) -> Vec<BacklogEntry> {
    let mut taken = BTreeMap::<String, Vec<Range>>::new();
    let mut kept = Vec::new();
    for entry in entries {
        let ranges = taken.entry(entry.stretch.transcript.clone()).or_default();
        let own =
            Range { first: entry.stretch.first, last: entry.stretch.passed.unwrap_or(entry.stretch.last) };
        if !ranges.iter().any(|range| range.overlaps(own)) {
            ranges.push(own);
            kept.push(entry);
        }
    }
    kept
}

fn occurrences(archive: &Archive, id: TranscriptId) -> Result<Vec<ErrorOccurrence>, Diagnostic> {
    let transcript = &archive[id];
    let selection = super::selection_of(archive, id, transcript.read(Range::ALL)?);
    let conversation = std::iter::successors(Some(id), |id| archive[*id].parent).last().unwrap_or(id);
    let is_cited = |range| transcript.backlinks.count(range) > 0;

    let mut occurrences = Vec::new();
    for FailingStretch { failures, passed, last } in stretch::all(&selection) {
        let mut by_key = BTreeMap::<String, Vec<&CommandFailure>>::new();
        for failure in &failures {
            if let Some(key) = key_of(failure) {
                by_key.entry(key).or_default().push(failure);
            }
        }
        for (key, failures) in by_key {
            let CommandFailure { call, error, number: first, .. } = failures[0];
            let until_pass = passed.map(|passed| selection.within(Range { first: *first, last: passed }));
            let place = StretchPlace {
                range: format!("{}:{first}-{last}", selection.name),
                transcript: selection.name.clone(),
                first: *first,
                last,
                command: line::command(&call.subject(), COMMAND_BYTES),
                passed,
                seconds: until_pass.and_then(stretch::working_seconds),
            };
            occurrences.push(ErrorOccurrence {
                key,
                error: line::joined(&error.statement, ERROR_BYTES),
                times: failures.iter().map(|failure| failure.time).collect(),
                conversation,
                place,
                is_error_cited: failures.iter().any(|failure| is_cited(Range::single(failure.number))),
                is_stretch_cited: is_cited(Range { first: *first, last: passed.unwrap_or(last) }),
            });
        }
    }
    Ok(occurrences)
}

/// `None` if the failure's line does not tell one error from another.
fn key_of(failure: &CommandFailure) -> Option<String> {
    let kind = LineKind::of(&failure.error.line);
    let reduced = ReducedLine::parse(&failure.error.line);
    if !(kind.is_reason() || kind == LineKind::FailedTest) || !reduced.could_name_an_error() {
        return None;
    }
    let words = reduced.message().iter().map(|word| word.key.as_str());
    Some(reduced.kinds.iter().map(String::as_str).chain(words).collect::<Vec<_>>().join(" "))
}

impl StretchPlace {
    /// How long it took to get the command to pass: in time, or where the log has none, in messages.
    fn effort(&self) -> Option<(Option<u64>, Number)> {
        Some((self.seconds, self.passed? - self.first))
    }
}

impl BacklogEntry {
    /// `None` if the error is written up, or if it happened in one conversation and was never put right.
    fn new(mut all: Vec<ErrorOccurrence>, zone: &TimeZone) -> Option<Self> {
        if all.iter().any(|occurrence| occurrence.is_error_cited) {
            return None;
        }
        all.sort_by_key(|occurrence| Reverse((!occurrence.is_stretch_cited, occurrence.place.effort())));
        // A conversation that was resumed or forked repeats the failures of the one that it came from.
        let mut seen = BTreeSet::new();
        all.retain(|occurrence| occurrence.times[0].is_none_or(|time| seen.insert(time)));

        let conversations =
            all.iter().map(|occurrence| occurrence.conversation).collect::<BTreeSet<_>>().len();
        let (best, others) = all.split_first()?;
        if best.is_stretch_cited || (conversations == 1 && best.place.passed.is_none()) {
            return None;
        }
        let times = || all.iter().flat_map(|occurrence| &occurrence.times);
        Some(Self {
            error: best.error.clone(),
            times: times().count(),
            conversations,
            first_seen: times().flatten().min().copied(),
            last_seen: times().flatten().max().copied(),
            stretch: best.place.clone(),
            new: format!("casebook new '{}' --from {}", title(&best.error), best.place.range),
            also: others.iter().map(|other| other.place.range.clone()).collect(),
            zone: zone.clone(),
        })
    }
}

/// The first words of an error's message, with nothing in them that a shell would act on.
fn title(error: &str) -> String {
    let mut error = error.to_owned();
    for (span, _) in placeholder::find(&error.clone()).collect::<Vec<_>>().into_iter().rev() {
        error.replace_range(span, "");
    }
    let reduced = ReducedLine::parse(&error);
    let words: Vec<_> = reduced.message().iter().map(|word| word.written.as_str()).collect();
    let plain = words.join(" ").replace(|c: char| !c.is_alphanumeric() && !"_.".contains(c), " ");
    excerpt::clip(&plain, TITLE_BYTES).trim_end_matches('…').to_owned()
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
