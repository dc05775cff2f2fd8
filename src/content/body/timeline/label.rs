//! The label that opens a row or one of its sentences, such as "Root cause:" or "Alert fired for…".

use crate::base::slug;
use crate::content::front_matter::EventKind;
use crate::text::state::{self, is_among};

/// Some labels of one kind, as slugs and without words such as "the" and "is".
struct Labels {
    kind: EventKind,
    /// These count only where a colon or a dash sets them apart, since "Fix for the pool proposed" is no fix.
    names: &'static str,
    /// These may run on into a sentence.
    statements: &'static str,
    /// Whether the words after them tell of the outcome, and not of what was done.
    is_outcome: bool,
}

/// "Mitigated" is left out, since a mitigation is no fix.
const LABELS: [Labels; 8] = [
    Labels {
        kind: EventKind::Symptom,
        names: "symptom symptoms detected detection alert alerted incident-start impact-start outage-start",
        statements: "alert-fired alert-fires alert-triggered alerts-fired alerts-fire first-alert first-report \
            first-detected detected-by issue-detected incident-detected start-of-incident incident-starts \
            incident-started incident-begins incident-began impact-starts impact-begins outage-starts \
            outage-started outage-begins outage-began",
        is_outcome: false,
    },
    Labels { kind: EventKind::Evidence, names: "evidence", statements: "", is_outcome: false },
    Labels { kind: EventKind::Experiment, names: "experiment", statements: "", is_outcome: false },
    Labels {
        kind: EventKind::DeadEnd,
        names: "dead-end red-herring",
        statements: "ruled-out",
        is_outcome: false,
    },
    Labels {
        kind: EventKind::RootCause,
        names: "root-cause cause diagnosis",
        statements: "root-cause-identified root-cause-found root-cause-confirmed cause-identified cause-found",
        is_outcome: false,
    },
    Labels {
        kind: EventKind::Fix,
        names: "fix fixed resolution",
        statements: "fix-applied fix-deployed fixed-by resolved-by",
        is_outcome: false,
    },
    Labels {
        kind: EventKind::Fix,
        names: "resolved recovered",
        statements: "incident-resolved issue-resolved service-restored outage-ends outage-ended incident-ends",
        is_outcome: true,
    },
    Labels { kind: EventKind::Note, names: "note", statements: "", is_outcome: false },
];

pub struct Labelled<'a> {
    pub kind: Option<EventKind>,
    /// The row's text, without the label if a colon or a dash sets that apart.
    pub note: &'a str,
    pub says_only_when: bool,
}

pub fn read(text: &str) -> Labelled<'_> {
    let unlabelled = Labelled { kind: None, note: text, says_only_when: false };
    let mut starts = std::iter::once(0).chain(text.match_indices(". ").map(|(at, _)| at + 2));
    let Some((start, (labels, after))) = starts.find_map(|start| Some((start, opening(&text[start..])?)))
    else {
        return unlabelled;
    };
    let rest = after.trim_start_matches(|c: char| c.is_whitespace() || ":：-–—·]).,;".contains(c));
    let has_words = rest.contains(char::is_alphanumeric);
    let is_conclusion = matches!(labels.kind, EventKind::RootCause | EventKind::Fix);
    if (has_words && state::is_placeholder(rest.trim_start_matches('(')))
        || after.starts_with('?')
        || (is_conclusion && state::is_hedge(qualifier(after)))
        || (labels.kind == EventKind::Fix && state::tells_of_failure(rest))
    {
        return unlabelled;
    }
    // "Alert fired for queue depth" says what was seen. "Alert fired in Slack" and "Fix deployed to all" do not.
    let says_what = match labels.kind {
        _ if labels.is_outcome || !has_words || after.starts_with(". ") => false,
        EventKind::Symptom if !is_set_apart(after) => after.starts_with(" for "),
        EventKind::Fix if !is_set_apart(after) => text[..text.len() - after.len()].ends_with(" by"),
        _ => !after.starts_with(" and "),
    };
    let runs_on = !is_set_apart(after) || after.trim_start().starts_with([',', ';', '.', '(', '[']);
    let note = if start > 0 || runs_on || !has_words { text } else { rest };
    Labelled { kind: Some(labels.kind), note, says_only_when: !says_what }
}

/// The longest label that a sentence opens with, and the text after it.
fn opening(sentence: &str) -> Option<(&'static Labels, &str)> {
    const MOST_WORDS: usize = 6;
    const FILLER: &str = "the a an is was has been";
    let mut rest = sentence.trim_start_matches(|c: char| !c.is_alphanumeric());
    let (mut name, mut found) = (String::new(), None);
    for _ in 0..MOST_WORDS {
        let (word, after) = rest.split_at(rest.find(|c: char| !c.is_alphanumeric()).unwrap_or(rest.len()));
        let word = slug::fold(word);
        if !is_among(&word, FILLER) {
            name = if name.is_empty() { word } else { format!("{name}-{word}") };
            let fits = |labels: &&Labels| {
                is_among(&name, labels.statements) || (is_among(&name, labels.names) && is_set_apart(after))
            };
            found = LABELS.iter().find(fits).map(|labels| (labels, after)).or(found);
        }
        match after.strip_prefix([' ', '-', '_']) {
            Some(next) if next.starts_with(char::is_alphanumeric) => rest = next,
            _ => break,
        }
    }
    found
}

fn is_set_apart(after: &str) -> bool {
    const MARKS: [&str; 14] =
        [": ", "：", " : ", " - ", "–", "—", " –", " —", " · ", "]", ")", ". ", ", ", "; "];
    !after.contains(char::is_alphanumeric)
        || after.starts_with(" (")
        || after.starts_with(" [")
        || MARKS.iter().any(|mark| after.starts_with(mark))
}

/// The words that qualify a label: those in brackets after it, or the first three that it runs on into.
fn qualifier(after: &str) -> &str {
    if let Some(inside) = after.trim_start().strip_prefix(['(', '[']) {
        return inside.split([')', ']']).next().unwrap_or_default();
    }
    if is_set_apart(after) {
        return "";
    }
    let words = &after[..after.match_indices(' ').nth(3).map_or(after.len(), |(at, _)| at)];
    // In "identified as failed disks", the words are the matter itself.
    if words.starts_with(" as ") || words.starts_with(" for ") { "" } else { words }
}
