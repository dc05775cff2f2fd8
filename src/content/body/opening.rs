//! The words that stand for a text with no `summary`: its first paragraph that can be read alone.

use jiff::tz::TimeZone;

use super::{Body, Passage, timeline};
use crate::base::slug;
use crate::text::excerpt;
use crate::text::state::is_among;
use crate::text::time::When;

const OPENING_BYTES: usize = 220;

/// As slugs, the headings over an author's own summary.
const SUMMARY_HEADINGS: &str = "summary executive-summary incident-summary issue-summary tl-dr tldr overview";
/// As slugs, the labels of metadata lines such as `Author: …`, which are never a summary, however long they
/// are.
const FIELDS: &str = "date incident-date time when duration author authors by owner owners status severity priority \
    incident incident-id id ticket issue pr commit link url source tags created updated last-updated reviewers participants";
/// A paragraph that starts with one of these words depends on what came before it, and cannot be read alone.
const LEANING: &str = "also and but however instead it or so that then these they this those which yet";

pub(super) fn names_summary(heading: &str) -> bool {
    is_among(slug::name(heading).trim_start_matches(|c: char| !c.is_alphabetic()), SUMMARY_HEADINGS)
}

pub fn find(body: &Body, passages: &[Passage]) -> String {
    let is_summary_heading = |passage: &Passage| passage.heading.is_some() && names_summary(&passage.text);
    let mut opening = None;
    if let Some(heading) = passages.iter().position(is_summary_heading) {
        let below = &passages[heading + 1..];
        let length = below.iter().position(|passage| passage.heading.is_some()).unwrap_or(below.len());
        let prompts = below[..length].iter().take_while(|passage| passage.is_prompt()).count();
        opening = first_in(body, &below[prompts..length]);
    }
    let opening = opening.or_else(|| first_in(body, super::pointer::after_pointer(body, passages)));
    excerpt::clip(&opening.or_else(|| first_in(body, passages)).unwrap_or_default(), OPENING_BYTES)
}

fn first_in(body: &Body, passages: &[Passage]) -> Option<String> {
    /// A paragraph that ends in a colon is a summary by itself if it has this many words.
    const TELLING_LEAD_IN: usize = 8;
    // The last paragraph that ended in a colon, and the list, code or quotation that it introduced.
    let mut lead_in: Option<(String, Option<&Passage>)> = None;
    // The opening to use if nothing better follows.
    let mut last_resort = None;
    let mut is_in_timeline = false;
    // The depth of a list item that is only a label, over entries that make no summary either.
    let mut label_depth = None;
    for (position, passage) in passages.iter().enumerate() {
        label_depth = label_depth.filter(|depth| *depth < passage.list_depth);
        if label_depth.is_some() {
            continue;
        }
        if let Some((_, led_into @ None)) = &mut lead_in
            && (passage.is_code || passage.opens_item || passage.block_quote.is_some())
        {
            *led_into = Some(passage);
        }
        if passage.heading.is_some() {
            is_in_timeline = timeline::names_timeline(&passage.text);
            if let Some((start, led_into @ Some(_))) = lead_in.take() {
                last_resort = last_resort.or_else(|| Some(joined(body, &start, led_into)));
            }
            continue;
        }
        let is_aside = passage.is_code || passage.is_row || passage.is_alert_title || passage.is_only_links;
        let is_event = is_in_timeline
            && (passage.list_depth > 0 || passage.text.starts_with(|c: char| c.is_ascii_digit()));
        if is_aside || is_event || names_subject(passage) {
            continue;
        }
        if is_label(passage, passages.get(position + 1)) {
            label_depth = Some(passage.list_depth).filter(|depth| *depth > 0);
            continue;
        }
        let text = passage.plain(body);
        let words = without_filing(&text);
        if !words.contains(char::is_alphabetic) {
            // "Error: connection refused" is shaped like a field, and may be all that there is.
            if !text.contains('\n') && passage.list_depth == 0 && is_field(&text) && !is_known_field(&text) {
                last_resort = last_resort.or(Some(text));
            }
            continue;
        }
        if let Some((start, led_into)) = &lead_in {
            if passage.list_depth > 0 || passage.block_quote.is_some() {
                continue;
            }
            if leans_back(passage) {
                return Some(joined(body, start, *led_into));
            }
        }
        let Some(before_colon) = words.strip_suffix(':') else { return Some(words) };
        if before_colon.split(' ').count() >= TELLING_LEAD_IN {
            return Some(format!("{before_colon}…"));
        }
        lead_in = Some((words, None));
    }
    match lead_in {
        Some((start, led_into @ Some(_))) => Some(joined(body, &start, led_into)),
        _ => last_resort,
    }
}

/// A lead-in, and the first line of what it leads into.
fn joined(body: &Body, lead_in: &str, led_into: Option<&Passage>) -> String {
    match led_into.map(|passage| passage.plain(body)) {
        Some(text) => format!("{lead_in} {}", text.trim().lines().next().unwrap_or_default()),
        None => format!("{}…", lead_in.trim_end_matches(':')),
    }
}

/// Whether a passage is a few words that head what comes next, as "Key events" does in bold.
fn is_label(passage: &Passage, next: Option<&Passage>) -> bool {
    const MOST_WORDS: usize = 3;
    let heads_next = next.is_some_and(|next| {
        next.heading.is_none() && (passage.list_depth == 0 || next.list_depth > passage.list_depth)
    });
    heads_next
        && passage.text.split_whitespace().count() <= MOST_WORDS
        && passage.text.trim_end().ends_with(|c: char| c.is_ascii_alphabetic())
        && passage.code_spans.is_empty()
}

pub fn names_subject(passage: &Passage) -> bool {
    passage.text.split([' ', ':']).next() == Some("Subject") && !passage.citations.is_empty()
}

pub fn leans_back(passage: &Passage) -> bool {
    let starts_with_code = passage.code_spans.first().is_some_and(|code| code.start == 0);
    let first_word = passage.text.split([' ', ',']).next().unwrap_or_default();
    !starts_with_code
        && (first_word.starts_with(char::is_lowercase) || is_among(&slug::fold(first_word), LEANING))
}

/// A paragraph on one line, without its metadata fields or any dates and addresses that it starts with.
fn without_filing(text: &str) -> String {
    let mut kept = Vec::new();
    let mut follows_field = false;
    for line in text.lines().map(str::trim) {
        let is_another_field = follows_field && line.contains(": ") && !line.ends_with('.');
        if is_known_field(line) || (kept.is_empty() && (is_another_field || is_filing(line))) {
            follows_field = is_another_field || is_field(line);
        } else {
            kept.push(line);
        }
    }
    kept.join(" ")
}

/// Whether a line is a field, a date, an address or a row of a timeline.
pub(super) fn is_filing(line: &str) -> bool {
    const LONGEST_DATE: usize = 40;
    let is_address = line.contains("://") && !line.contains(' ');
    let clock = line.trim_start_matches('~').split_once(':');
    let starts_with_clock = clock.is_some_and(|(hour, rest)| {
        hour.parse::<u8>().is_ok() && rest.starts_with(|c: char| c.is_ascii_digit()) && !line.ends_with('.')
    });
    let is_date = || {
        line.len() <= LONGEST_DATE
            && line.ends_with(|c: char| c.is_ascii_digit())
            && When::parse(line, &TimeZone::UTC).is_ok()
    };
    is_address || starts_with_clock || is_field(line) || is_date()
}

/// `Region: eu-west-1` is a field, and `Problem: the pool runs dry under load.` is not.
fn is_field(line: &str) -> bool {
    const MOST_IN_LABEL: usize = 3;
    const MOST_IN_VALUE: usize = 5;
    let Some((label, value)) = line.split_once(": ") else { return false };
    let is_short = label.split(' ').count() <= MOST_IN_LABEL && value.split(' ').count() <= MOST_IN_VALUE;
    is_known_field(line) || (is_short && !line.ends_with(['.', '?', '!', ':']))
}

fn is_known_field(line: &str) -> bool {
    let Some((label, value)) = line.split_once([':', '：']) else { return false };
    // A long value after "Issue:" or "Incident:" describes the problem, and is not an ID.
    let name = slug::name(label);
    let is_sentence = ["issue", "incident"].contains(&name.as_str()) && value.split_whitespace().count() > 3;
    (is_among(&name, FIELDS) || name.starts_with("time-to-")) && !is_sentence
}
