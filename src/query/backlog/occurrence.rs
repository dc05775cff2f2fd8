//! Each error in each stretch of one transcript.

use std::collections::BTreeMap;

use jiff::Timestamp;
use serde::Serialize;

use super::slip;
use crate::archive::TranscriptId;
use crate::base::diagnostic::Diagnostic;
use crate::query::selection_of;
use crate::skim::line;
use crate::skim::stretch::{self, CommandFailure};
use crate::text::error_line::LineKind;
use crate::text::error_line::reduced::ReducedLine;
use crate::transcript::{Number, Range};
use crate::workspace::Site;

const ERROR_BYTES: usize = 200;
const COMMAND_BYTES: usize = 120;

pub struct ErrorOccurrence {
    /// What stays the same between two occurrences of the error.
    pub key: String,
    pub error: String,
    /// When each failure with the error happened.
    pub times: Vec<Option<Timestamp>>,
    /// The topmost transcript of those that it belongs to.
    pub conversation: TranscriptId,
    pub place: StretchPlace,
    pub is_slip: bool,
    /// Whether a case cites a failure with this error.
    pub is_error_cited: bool,
    pub is_stretch_cited: bool,
}

#[derive(Clone, Serialize)]
pub struct StretchPlace {
    /// `NAME:FIRST-LAST`.
    pub range: String,
    pub transcript: String,
    pub first: Number,
    pub last: Number,
    /// The command that failed.
    pub command: String,
    /// The message in which it passed.
    pub passed: Option<Number>,
    /// The working time from the failure to the pass.
    pub seconds: Option<u64>,
}

impl StretchPlace {
    /// How long it took to get the command to pass: in time, or where the log has none, in messages.
    pub fn effort(&self) -> Option<(Option<u64>, Number)> {
        Some((self.seconds, self.passed? - self.first))
    }

    /// Its messages without the account that follows the pass, which may be of other work too.
    pub fn until_pass(&self) -> Range {
        Range { first: self.first, last: self.passed.unwrap_or(self.last) }
    }
}

pub fn all(
    Site { archive, transcripts, .. }: &Site,
    id: TranscriptId,
) -> Result<Vec<ErrorOccurrence>, Diagnostic> {
    let transcript = &archive[id];
    let selection = selection_of(archive, id, transcripts.all[id.position()].read(Range::ALL)?);
    let conversation = std::iter::successors(Some(id), |id| archive[*id].parent).last().unwrap_or(id);
    let is_cited = |range| transcript.backlinks.count(range) > 0;

    let mut occurrences = Vec::new();
    for stretch in stretch::all(&selection) {
        let mut by_key = BTreeMap::<String, Vec<&CommandFailure>>::new();
        for failure in &stretch.failures {
            if let Some(key) = key_of(failure) {
                by_key.entry(key).or_default().push(failure);
            }
        }
        let (passed, last) = (stretch.pass.map(|(number, _)| number), stretch.last);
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
                is_slip: slip::is_slip(&failures, &stretch, &transcript.outline.work),
                is_error_cited: failures.iter().any(|failure| is_cited(Range::single(failure.number))),
                is_stretch_cited: is_cited(place.until_pass()),
                place,
            });
        }
    }
    Ok(occurrences)
}

/// `None` if the failure's line does not tell one error from another.
fn key_of(CommandFailure { call, error, .. }: &CommandFailure) -> Option<String> {
    let (kind, reduced) = (LineKind::of(&error.line), ReducedLine::parse(&error.line));
    if (kind.is_summary() && kind != LineKind::FailedTest) || !reduced.could_name_an_error() {
        return None;
    }
    let mut key = words(&reduced);
    // Assertions read alike, so the test's name tells them apart.
    if ["assert", "expect("].iter().any(|word| error.line.to_lowercase().contains(word)) {
        key.extend(slip::failed_test(call).map(|line| words(&ReducedLine::parse(&line))));
    }
    Some(key)
}

fn words(line: &ReducedLine) -> String {
    let words = line.message().iter().map(|word| word.key.as_str());
    line.kinds.iter().map(String::as_str).chain(words).collect::<Vec<_>>().join(" ")
}
