//! The label that a row may start with, such as "Root cause:".

use crate::base::slug;
use crate::content::front_matter::EventKind;

/// The labels of each kind, as slugs. "Mitigated" is left out, since a mitigation is no fix.
const LABELS: [(EventKind, &str); 7] = [
    (
        EventKind::Symptom,
        "symptom symptoms detected detection alert alerted alert-fired alert-fires alert-triggered first-alert \
        first-report incident-start incident-starts incident-started incident-begins incident-began \
        incident-detected impact-start impact-starts impact-begins outage-start outage-starts outage-begins \
        outage-began",
    ),
    (EventKind::Evidence, "evidence"),
    (EventKind::Experiment, "experiment"),
    (EventKind::DeadEnd, "dead-end ruled-out red-herring"),
    (
        EventKind::RootCause,
        "root-cause cause root-cause-identified root-cause-found root-cause-confirmed cause-identified \
        cause-found diagnosis",
    ),
    (
        EventKind::Fix,
        "fix fixed fix-applied fix-deployed resolved resolution incident-resolved issue-resolved recovered \
        service-restored outage-ends incident-ends",
    ),
    (EventKind::Note, "note"),
];

/// A label followed by one of these gives its row no kind, as in "Root cause: unknown".
const DENIALS: [&str; 8] =
    ["unknown", "unclear", "not-yet", "not-known", "still-unknown", "tbd", "none", "pending"];

pub struct Labelled<'a> {
    pub kind: Option<EventKind>,
    /// The row's text, without the label if a colon or a dash sets that apart.
    pub note: &'a str,
    pub is_only_label: bool,
}

pub fn read(text: &str) -> Labelled<'_> {
    let unlabelled = Labelled { kind: None, note: text, is_only_label: false };
    let words = text.trim_start_matches(|c: char| !c.is_alphanumeric());
    let ends = [": ", "：", " - ", "–", "—", " · ", "]", ")", ". ", ", ", "; ", " ("];
    let end = ends.iter().filter_map(|end| Some((words.find(end)?, *end))).min();
    let (label, separator, rest) = match end {
        Some((at, separator)) => {
            (&words[..at], separator, words[at + separator.len()..].trim_start_matches([' ', ':']))
        }
        None => (words, "", ""),
    };
    let name = slug::segment(label);
    let Some((kind, _)) =
        LABELS.iter().find(|(_, names)| names.split_whitespace().any(|known| known == name))
    else {
        return unlabelled;
    };
    let first_clause = slug::segment(rest.split([',', '.', ';', '(']).next().unwrap_or_default());
    let is_denied = DENIALS.contains(&first_clause.as_str()) || first_clause.starts_with("not-yet-");
    if is_denied || label.contains('?') {
        return unlabelled;
    }
    let is_only_label = !rest.contains(char::is_alphanumeric);
    let runs_on = [", ", "; ", " ("].contains(&separator);
    Labelled { kind: Some(*kind), note: if is_only_label || runs_on { text } else { rest }, is_only_label }
}
