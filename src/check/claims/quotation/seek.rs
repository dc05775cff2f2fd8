//! Looks for quotations in the messages that they cite.

use std::collections::BTreeMap;

use rayon::prelude::*;

use super::finder::QuotationFinder;
use super::flaws::{QuotationMatch, ReducedMessages};
use super::wording::QuotationWording;
use super::{SoughtQuotation, batches};
use crate::archive::{Origin, TranscriptId};
use crate::base::diagnostic::Diagnostic;
use crate::check::Context;
use crate::store::NamedTranscript;
use crate::transcript::{Message, Number, Range};

/// One of the ranges that a quotation cites.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct CitedRange {
    transcript: TranscriptId,
    range: Range,
    /// The quotation's position among those sought.
    quotation: usize,
    origin: Origin,
}

/// The best match of each quotation in its cited messages: the first with no flaw, or else the first with
/// one, or else one that runs across several messages.
pub fn all(context: &Context, sought: &[SoughtQuotation]) -> Result<Vec<Option<QuotationMatch>>, Diagnostic> {
    let wordings: Vec<_> =
        sought.par_iter().map(|sought| QuotationWording::new(&sought.quotation.text)).collect();
    let mut cited_ranges = Vec::new();
    for (quotation, SoughtQuotation { cited, .. }) in sought.iter().enumerate() {
        cited_ranges.extend(cited.iter().map(|&(origin, transcript, range)| CitedRange {
            transcript,
            range,
            quotation,
            origin,
        }));
    }
    cited_ranges.sort_unstable();
    let sweep_group = |(range, group)| sweep(context, range, group, sought, &wordings);
    let groups: Vec<_> = overlapping(&cited_ranges).into_par_iter().map(sweep_group).collect();

    let mut matches: Vec<Option<QuotationMatch>> = sought.iter().map(|_| None).collect();
    for group in groups {
        for (quotation, found) in group? {
            if matches[quotation]
                .as_ref()
                .is_none_or(|earlier| earlier.flaw.is_some() && found.flaw.is_none())
            {
                matches[quotation] = Some(found);
            }
        }
    }
    across_messages(context, sought, &wordings, &mut matches)?;
    Ok(matches)
}

/// Cuts a sorted list into groups that have no message in common, each with the range that it covers.
fn overlapping(mut rest: &[CitedRange]) -> Vec<(Range, &[CitedRange])> {
    let mut groups = Vec::new();
    while let Some(first) = rest.first() {
        let (mut covered, mut length) = (first.range, 1);
        while let Some(next) = rest.get(length)
            && next.transcript == first.transcript
            && next.range.overlaps(covered)
        {
            covered.last = covered.last.max(next.range.last);
            length += 1;
        }
        groups.push((covered, &rest[..length]));
        rest = &rest[length..];
    }
    groups
}

/// Goes once through the messages that a group covers, and gives the matches in order.
fn sweep(
    context: &Context,
    covered: Range,
    group: &[CitedRange],
    sought: &[SoughtQuotation],
    wordings: &[QuotationWording],
) -> Result<Vec<(usize, QuotationMatch)>, Diagnostic> {
    /// After a match with a flaw, the search goes on for a better one, but only this many times.
    const MOST_FLAWED: usize = 20;
    let transcript = context.transcript(group[0].transcript);
    let finder = QuotationFinder::new(group.iter().map(|cited_range| &wordings[cited_range.quotation]));
    let mut search = finder.search();
    let (mut started, mut settled) = (0, 0);
    let mut flawed = vec![0; group.len()];
    let mut matches = Vec::new();
    for batch in batches(transcript, covered) {
        for (number, message) in read(transcript, batch)? {
            while group.get(started).is_some_and(|cited_range| cited_range.range.first <= number) {
                search.start(started);
                started += 1;
            }
            let mut reading = ReducedMessages::default();
            reading.push(&message, transcript.is_prompted_by_model());
            for (position, start) in search.take_found(&reading.reduced) {
                let CitedRange { range, quotation, origin, .. } = group[position];
                let speaker = sought[quotation].speaker;
                let found = if range.contains(number) {
                    reading.best_match(&wordings[quotation], speaker, start, origin)
                } else {
                    None
                };
                if found.as_ref().is_some_and(|found| found.flaw.is_some()) && flawed[position] < MOST_FLAWED
                {
                    flawed[position] += 1;
                    search.start(position);
                } else {
                    settled += 1;
                }
                matches.extend(found.map(|found| (quotation, found)));
            }
            if settled == group.len() {
                return Ok(matches);
            }
        }
    }
    Ok(matches)
}

/// Seeks the quotations that have no match yet in their cited messages laid end to end.
fn across_messages(
    context: &Context,
    sought: &[SoughtQuotation],
    wordings: &[QuotationWording],
    matches: &mut [Option<QuotationMatch>],
) -> Result<(), Diagnostic> {
    let mut by_cited: BTreeMap<Vec<(TranscriptId, Range)>, Vec<usize>> = BTreeMap::new();
    for (quotation, SoughtQuotation { cited, .. }) in sought.iter().enumerate() {
        let cites_several = cited.len() > 1 || cited[0].2.end().is_some();
        if matches[quotation].is_none() && cites_several && wordings[quotation].is_distinctive() {
            let ranges = cited.iter().map(|&(_, transcript, range)| (transcript, range)).collect();
            by_cited.entry(ranges).or_default().push(quotation);
        }
    }

    for (cited, group) in by_cited {
        let mut messages = Vec::new();
        for &(transcript, range) in &cited {
            messages.push(read(context.transcript(transcript), range)?);
        }
        let mut reading = ReducedMessages::default();
        let mut range_starts = Vec::new();
        for ((transcript, _), messages) in cited.iter().zip(&messages) {
            range_starts.push(reading.reduced.len());
            for (_, message) in messages {
                reading.push(message, context.transcript(*transcript).is_prompted_by_model());
            }
        }
        let finder = QuotationFinder::new(group.iter().map(|&quotation| &wordings[quotation]));
        for (position, start) in finder.search_for_all().take_found(&reading.reduced) {
            let quotation = group[position];
            let SoughtQuotation { speaker, cited, .. } = &sought[quotation];
            let (origin, ..) = cited[range_starts.partition_point(|range_start| *range_start <= start) - 1];
            matches[quotation] = reading.first_match(&wordings[quotation], *speaker, start, origin);
        }
    }
    Ok(())
}

/// The messages in `range`, by number. A repeat has no text of its own, so it gives its original.
fn read(transcript: &NamedTranscript, range: Range) -> Result<Vec<(Number, Message)>, Diagnostic> {
    let mut messages = Vec::new();
    for message in transcript.read(range)? {
        let original = match message.repeats {
            Some(repeated) => transcript.read(Range::single(repeated))?.pop(),
            None => None,
        };
        messages.push((message.number, original.unwrap_or(message)));
    }
    Ok(messages)
}
