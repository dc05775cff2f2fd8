//! A figure is in the cited messages, give or take rounding and units, or is a time between messages.
//!
//! A log is full of numbers, so an equal one means little. It counts when its unit or the words beside
//! it make it relevant to the claim. A relevant number that differs is what contradicts.

use std::sync::LazyLock;

use regex::Regex;

use super::evidence::{CitedMessage, ClaimEvidence};
use super::{ClaimCheck, Presence, contradiction};
use crate::archive::claim_result::Contradiction;
use crate::base::diagnostic::{Code, Diagnostic, Span};
use crate::content::body::claims::quantity::{self, Quantity, QuantityUnit};
use crate::content::body::claims::{Bound, CitationScope, NumberClaim};
use crate::text::{english, excerpt};
use crate::transcript::Voice;

/// A number with this many significant digits does not turn up by chance.
const DISTINCTIVE_DIGITS: u32 = 3;

/// A number in a message.
pub struct LogNumber {
    piece: usize,
    span: Span,
    quantity: Quantity,
}

/// How surely a number in a message is about the same thing as a claim, the least sure first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Relevance {
    None,
    /// The claim's noun or label is among the words near it.
    Words,
    /// It measures the same kind of thing.
    Unit,
    /// The claim's noun or label is right beside it.
    Name,
}

/// How a number in a message bears out a figure.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Agreement {
    Equal,
    /// The figure rounds it, or puts a bound on it.
    Near,
}

pub fn look_for(figure: &NumberClaim, messages: &[CitedMessage], evidence: &ClaimEvidence) -> Presence {
    let mut is_loose = false;
    if !figure.is_elapsed {
        for (source, mention) in mentions(messages) {
            let Some(agreement) = agreement(figure, mention.quantity) else { continue };
            let relevance = relevance(figure, source, mention);
            if is_line_number(source, mention) && relevance != Relevance::Name {
                continue;
            }
            let is_distinctive =
                agreement == Agreement::Equal && figure.quantity.significant_digits() >= DISTINCTIVE_DIGITS;
            let is_sure = is_distinctive
                || relevance >= Relevance::Unit
                || (relevance == Relevance::Words && agreement == Agreement::Equal);
            // A small count needs its noun or label right beside it, since it may be near any word by chance.
            let is_named = relevance == Relevance::Name || !is_small_count(figure.quantity);
            if is_sure && is_named && is_close(figure, mention.quantity) {
                return Presence::Exact(None);
            }
            // A small number is in most messages by chance, so an unrelated match does not hold back a
            // finding.
            is_loose |= is_sure || !is_small_count(Quantity { unit: QuantityUnit::None, ..figure.quantity });
        }
    }
    if figure.is_elapsed && may_tell_its_own_times(figure, messages) {
        is_loose = true;
    }
    if matches!(figure.quantity.unit, QuantityUnit::Time(_)) {
        match look_for_interval(figure, messages, evidence) {
            Presence::Absent => {}
            found => return found,
        }
    }
    if is_loose || is_a_count_of_lines(figure, messages) { Presence::Loose } else { Presence::Absent }
}

/// Whether a time between two events may be one inside the messages: a delay, or the gap between two
/// lines of a log.
fn may_tell_its_own_times(figure: &NumberClaim, messages: &[CitedMessage]) -> bool {
    static TIME_OF_DAY: LazyLock<Regex> =
        LazyLock::new(|| Regex::new("[0-2][0-9]:[0-5][0-9]:[0-5][0-9]").expect("the pattern is valid"));
    let has_clock = |source: &CitedMessage| {
        source.pieces.iter().any(|piece| TIME_OF_DAY.find_iter(&piece.text).nth(1).is_some())
    };
    let is_delay = |(source, mention): (&CitedMessage, &LogNumber)| {
        agreement(figure, mention.quantity) == Some(Agreement::Equal) && !is_line_number(source, mention)
    };
    messages.iter().any(has_clock) || mentions(messages).any(is_delay)
}

fn is_small_count(quantity: Quantity) -> bool {
    quantity.unit == QuantityUnit::None && quantity.step >= 1.0 && quantity.amount.abs() <= 12.0
}

fn mentions(messages: &[CitedMessage]) -> impl Iterator<Item = (&CitedMessage, &LogNumber)> {
    messages.iter().flat_map(|source| {
        let scan = || {
            let mut mentions = Vec::new();
            for (piece, text) in source.pieces.iter().enumerate() {
                mentions.extend(quantity::scan(&text.text).into_iter().map(|(span, quantity)| LogNumber {
                    piece,
                    span,
                    quantity,
                }));
            }
            mentions
        };
        source.numbers.get_or_init(scan).iter().map(move |mention| (source, mention))
    })
}

/// The values that `found` may have in the claim's own unit. With no unit, it may be in that one, or in
/// bytes, seconds or milliseconds.
fn readings(claimed: Quantity, found: Quantity) -> Vec<f64> {
    let [decimal, binary] = claimed.scales();
    match (claimed.unit, found.unit) {
        (QuantityUnit::None, QuantityUnit::Thousands(_)) => vec![found.amount * found.scales()[0]],
        (QuantityUnit::None, _) => vec![found.amount],
        (QuantityUnit::Time(_), QuantityUnit::None) => {
            vec![found.amount, found.amount / decimal, found.amount / decimal / 1000.0]
        }
        (QuantityUnit::Percent, QuantityUnit::None) => vec![found.amount, found.amount * 100.0],
        (_, QuantityUnit::None) => vec![found.amount, found.amount / decimal, found.amount / binary],
        _ if claimed.has_dimension_of(found) => {
            let [own_decimal, own_binary] = found.scales().map(|scale| found.amount * scale);
            vec![own_decimal / decimal, own_binary / binary, own_binary / decimal]
        }
        _ => Vec::new(),
    }
}

fn agreement(figure: &NumberClaim, found: Quantity) -> Option<Agreement> {
    let amount = figure.quantity.amount;
    let readings = readings(figure.quantity, found);
    if figure.bound != Bound::Under
        && figure.bound != Bound::Over
        && readings.iter().any(|value| (value - amount).abs() <= amount.abs() * 1e-9)
    {
        return Some(Agreement::Equal);
    }
    // "Under" and "over" fit almost anything, so the number must have the same kind of unit, or be close.
    let is_comparable = figure.quantity.has_dimension_of(found) || is_close(figure, found);
    if is_comparable && readings.iter().any(|value| fits(figure, *value)) {
        Some(Agreement::Near)
    } else {
        None
    }
}

/// Whether someone who saw `value` might write the figure.
fn fits(figure: &NumberClaim, value: f64) -> bool {
    let Quantity { amount, step, unit } = figure.quantity;
    // A small count is exact. "800" may be rounded, but not from 750.
    let is_count = unit == QuantityUnit::None && step >= 1.0 && amount < 100.0;
    let step = if is_count {
        0.0
    } else if step > 1.0 {
        step.min(amount.abs() / 10.0).max(1.0)
    } else {
        step
    };
    let is_rounded = (amount - step / 2.0..=amount + step * 0.999).contains(&value);
    match figure.bound {
        Bound::Exactly => is_rounded,
        Bound::About => {
            is_rounded
                || (value - amount).abs()
                    <= (amount.abs() * 0.15).min(figure.quantity.step * 2.0).max(amount.abs() * 0.02)
        }
        Bound::Under => value <= amount,
        Bound::Over => value >= amount,
    }
}

/// "Under 5 KB" is true of 4.6 KB and of 12 bytes, but is only about the first.
fn is_close(figure: &NumberClaim, found: Quantity) -> bool {
    let amount = figure.quantity.amount.abs();
    readings(figure.quantity, found).iter().any(|value| (amount / 2.0..=amount * 1.5).contains(&value.abs()))
}

fn relevance(figure: &NumberClaim, source: &CitedMessage, mention: &LogNumber) -> Relevance {
    const REACH: usize = 40;
    let text = &source.pieces[mention.piece].text;
    let before = &text[text.ceil_char_boundary(mention.span.start.saturating_sub(REACH))..mention.span.start];
    let after = &text[mention.span.end..text.floor_char_boundary(mention.span.end + REACH)];
    let (before, after) =
        (before.rsplit('\n').next().unwrap_or_default(), after.split('\n').next().unwrap_or_default());
    let has_unit = figure.quantity.has_dimension_of(mention.quantity);
    if figure.nouns.is_empty() && figure.label.is_none() {
        return if has_unit { Relevance::Unit } else { Relevance::None };
    }

    // Another number ends what belongs to this one.
    let previous = english::stems(
        before.rsplit(|c: char| c.is_ascii_digit() || ",;(".contains(c)).next().unwrap_or_default(),
    );
    let next = english::stems(
        after.split(|c: char| c.is_ascii_digit() || ",;.".contains(c)).next().unwrap_or_default(),
    );
    let is_counted =
        after.starts_with([' ', '-']) && next.first().is_some_and(|word| figure.nouns.contains(word));
    let is_key = before.trim_end().ends_with([':', '='])
        && previous.last().is_some_and(|word| figure.nouns.last() == Some(word));
    let is_labelled = figure.label.is_some() && previous.last() == figure.label.as_ref();
    let is_line = figure.label == Some(english::stem("line"))
        && (is_line_number(source, mention) || before.ends_with(':'));
    let is_comparable = has_unit || !readings(figure.quantity, mention.quantity).is_empty();
    if is_comparable && (is_counted || is_key || is_labelled || is_line) {
        Relevance::Name
    } else if has_unit {
        Relevance::Unit
    } else if english::stems(before)
        .iter()
        .chain(&english::stems(after))
        .any(|word| figure.nouns.contains(word) || figure.label.as_ref() == Some(word))
    {
        Relevance::Words
    } else {
        Relevance::None
    }
}

/// Whether the number is in the margin of a listing: `  687: "overrides": [`.
fn is_line_number(source: &CitedMessage, mention: &LogNumber) -> bool {
    let piece = &source.pieces[mention.piece];
    let before = piece.text[..mention.span.start].trim_end_matches(' ');
    piece.voice == Voice::Output
        && (before.is_empty() || before.ends_with('\n'))
        && piece.text[mention.span.end..].starts_with([':', '→', '|', '\t'])
}

/// Whether the author may have counted the lines of an output, or those that start alike, or the calls.
fn is_a_count_of_lines(figure: &NumberClaim, messages: &[CitedMessage]) -> bool {
    if figure.quantity.unit != QuantityUnit::None {
        return false;
    }
    let is_count = |count: usize| fits(figure, count as f64);
    for piece in messages.iter().flat_map(|source| &source.pieces).filter(|piece| piece.voice != Voice::Said)
    {
        let mut first_words: Vec<_> =
            piece.text.lines().filter_map(|line| line.split_whitespace().next()).collect();
        first_words.sort_unstable();
        if is_count(first_words.len())
            || first_words.chunk_by(|a, b| a == b).any(|alike| is_count(alike.len()))
        {
            return true;
        }
    }
    is_count(messages.len()) || is_count(messages.iter().map(|source| source.message.calls().count()).sum())
}

/// Looks for a length of time between messages. That from the first cited message to the last is exact, and
/// that between any other likely pair is loose.
fn look_for_interval(figure: &NumberClaim, messages: &[CitedMessage], evidence: &ClaimEvidence) -> Presence {
    let [unit_seconds, _] = figure.quantity.scales();
    let agrees = |seconds: u64| {
        let found = Quantity { amount: seconds as f64, step: 1.0, unit: QuantityUnit::Time(1.0) };
        seconds > 0 && fits(figure, seconds as f64 / unit_seconds) && is_close(figure, found)
    };
    let between = |a: jiff::Timestamp, b: jiff::Timestamp| {
        a.duration_since(b).unsigned_abs().as_secs_f64().round() as u64
    };
    let Some(first) = messages.first() else { return Presence::Absent };
    let timed: Vec<_> = messages
        .iter()
        .filter(|source| source.transcript == first.transcript)
        .filter_map(|source| source.message.time)
        .collect();
    let (Some(started), Some(ended)) = (timed.first(), timed.last()) else {
        // With no times in the log, nothing speaks against it.
        return if figure.is_elapsed { Presence::Loose } else { Presence::Absent };
    };
    if agrees(between(*started, *ended)) {
        return Presence::Exact(None);
    }

    let moments = evidence.moments(first.transcript);
    let is_session = moments.first().zip(moments.last()).is_some_and(|(a, b)| agrees(between(a.1, b.1)));
    let is_from_cited =
        timed.iter().any(|time| moments.iter().any(|(_, other)| agrees(between(*time, *other))));
    let is_any_interval = || moments.iter().any(|a| moments.iter().any(|b| agrees(between(a.1, b.1))));
    if is_session || is_from_cited || (figure.is_elapsed && is_any_interval()) {
        Presence::Loose
    } else {
        Presence::Absent
    }
}

pub fn contradict(figure: &NumberClaim, check: &ClaimCheck) -> Result<Option<Contradiction>, Diagnostic> {
    if figure.is_elapsed {
        if check.scope == CitationScope::Borrowed {
            return Ok(None);
        }
        let message =
            format!("{} is not the time between any two messages that this case cites", figure.text);
        return Ok(Some(contradiction(
            Code::NumberNotFound,
            message,
            "`casebook show` prints each message's time",
            None,
        )));
    }

    let distance = |mention: &LogNumber| {
        let readings = readings(figure.quantity, mention.quantity).into_iter();
        readings
            .map(|value| ((value.abs() + 0.01) / (figure.quantity.amount.abs() + 0.01)).ln().abs())
            .fold(f64::MAX, f64::min)
    };
    let mut rival: Option<(Relevance, &CitedMessage, &LogNumber)> = None;
    for (source, mention) in mentions(check.cited) {
        let least =
            if looks_alike(figure.quantity, mention.quantity) { Relevance::Words } else { Relevance::None };
        let relevance = relevance(figure, source, mention).max(least);
        let is_better = |(best_relevance, _, best): &(Relevance, &CitedMessage, &LogNumber)| {
            relevance > *best_relevance
                || (relevance == *best_relevance && distance(mention) < distance(best))
        };
        // A count is not at odds with a time or a size.
        let is_same_kind = figure.quantity.unit != QuantityUnit::None
            || matches!(mention.quantity.unit, QuantityUnit::None | QuantityUnit::Thousands(_));
        if relevance >= Relevance::Words
            && is_same_kind
            && !is_line_number(source, mention)
            && rival.as_ref().is_none_or(is_better)
        {
            rival = Some((relevance, source, mention));
        }
    }

    let is_small = is_small_count(figure.quantity);
    let is_distinctive = figure.quantity.significant_digits() >= DISTINCTIVE_DIGITS;
    let relevance = rival.map_or(Relevance::None, |(relevance, ..)| relevance);
    let is_wrong = match check.scope {
        CitationScope::Borrowed => relevance == Relevance::Name && !is_small,
        CitationScope::Own | CitationScope::Closing => {
            relevance == Relevance::Name || (!is_small && (relevance >= Relevance::Words || is_distinctive))
        }
    };
    let is_known = |source: &CitedMessage| {
        matches!(look_for(figure, std::slice::from_ref(source), check.evidence), Presence::Exact(..))
    };
    // A figure that another message has is no fault, unless the cited one gives a different figure for the
    // same thing.
    let outranks_context = relevance == Relevance::Name && check.scope == CitationScope::Own && !is_small;
    if !is_wrong || is_derived(figure, check) {
        return Ok(None);
    }
    if !outranks_context {
        const REACH: u32 = 3;
        for source in check.evidence.nearby(check.cited, REACH) {
            if is_known(&source?) {
                return Ok(None);
            }
        }
        if is_distinctive && check.evidence.is_known_around(check.cited, is_known)? {
            return Ok(None);
        }
    }

    let message = format!("{} is not in {}", figure.text, check.label());
    let Some((_, source, mention)) = rival else {
        return Ok(Some(contradiction(
            Code::NumberNotFound,
            message,
            "copy the figure from the log, or cite the message that has it",
            None,
        )));
    };
    let text = &source.pieces[mention.piece].text;
    let line_start = text[..mention.span.start]
        .rfind('\n')
        .map_or(0, |at| at + 1)
        .max(text.ceil_char_boundary(mention.span.start.saturating_sub(40)));
    let line = text[line_start..].lines().next().unwrap_or_default();
    let hint =
        format!("the nearest there is {}, in “{}”", &text[mention.span.clone()], excerpt::clip(line, 90));
    Ok(Some(contradiction(
        Code::NumberNotFound,
        message,
        hint,
        Some(source.place(mention.piece, [mention.span.clone()])),
    )))
}

/// Whether one fraction could be a slip for the other, as 8.5 for 8.2. Whole numbers are too common.
fn looks_alike(claimed: Quantity, found: Quantity) -> bool {
    let is_near = (found.amount - claimed.amount).abs() < 1.0;
    claimed.step < 1.0 && (claimed.step, claimed.unit) == (found.step, found.unit) && is_near
}

/// Whether the figure is the sum of the cited figures of its kind, or the sum or the difference of two.
fn is_derived(figure: &NumberClaim, check: &ClaimCheck) -> bool {
    /// Among more numbers than this, some pair adds up to anything.
    const MOST: usize = 8;
    let mut values = Vec::new();
    for (source, mention) in mentions(check.cited) {
        if relevance(figure, source, mention) >= Relevance::Unit {
            values.extend(readings(figure.quantity, mention.quantity).first());
        }
    }
    if is_total_of_a_tally(figure, check.cited) {
        return true;
    }
    if values.len() < 2 {
        return false;
    }
    let is_of_pair = |(position, a): (usize, &f64)| {
        values[..position].iter().any(|b| fits(figure, a + b) || fits(figure, (a - b).abs()))
    };
    fits(figure, values.iter().sum()) || (values.len() <= MOST && values.iter().enumerate().any(is_of_pair))
}

/// Whether the figure is the sum of a few counts that stand together, as 52 is of `51 passing, 1 failing`.
fn is_total_of_a_tally(figure: &NumberClaim, messages: &[CitedMessage]) -> bool {
    const MOST_COUNTS: usize = 4;
    const MOST_BYTES_BETWEEN: usize = 30;
    let counts: Vec<_> = mentions(messages)
        .map(|(_, mention)| mention)
        .filter(|mention| mention.quantity.unit == QuantityUnit::None)
        .collect();
    let is_next_to = |a: &&LogNumber, b: &&LogNumber| {
        a.piece == b.piece && b.span.start.abs_diff(a.span.end) <= MOST_BYTES_BETWEEN
    };
    let is_total = |tally: &[&LogNumber]| {
        tally.iter().map(|count| count.quantity.amount).sum::<f64>() == figure.quantity.amount
    };
    let has_total = |tally: &[&LogNumber]| {
        tally.len() <= MOST_COUNTS && (2..=tally.len()).any(|length| is_total(&tally[..length]))
    };
    figure.quantity.unit == QuantityUnit::None && counts.chunk_by(is_next_to).any(has_total)
}
