//! The `timeline` and `hypotheses` keys: the author's account of an investigation.

use borsh::{BorshDeserialize, BorshSerialize};
use jiff::tz::TimeZone;
use serde::Serialize;

use super::field::Field;
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::{display, slug};
use crate::content::{Located, Reference};
use crate::text::time::When;

/// An entry of `timeline`. It has a message, a time or both.
#[derive(Clone, Debug, Default, BorshSerialize, BorshDeserialize)]
pub struct AuthoredEvent {
    pub message: Option<Located<Reference>>,
    pub at: Option<When>,
    pub kind: Option<EventKind>,
    pub note: Option<String>,
    /// Where the key `note` ends.
    pub(super) note_at: usize,
}

#[derive(Clone, Debug, Default, BorshSerialize, BorshDeserialize)]
pub struct Hypothesis {
    pub claim: String,
    pub raised: Option<Located<Reference>>,
    pub settled: Option<Located<Reference>>,
    pub verdict: Verdict,
    pub why: Option<String>,
    /// Where the key `why` ends.
    pub(super) why_at: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, BorshSerialize, BorshDeserialize)]
#[serde(rename_all = "kebab-case")]
pub enum EventKind {
    Symptom,
    Evidence,
    Experiment,
    DeadEnd,
    RootCause,
    Fix,
    Note,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, BorshSerialize, BorshDeserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Verdict {
    #[default]
    Open,
    RuledOut,
    Confirmed,
}

impl EventKind {
    pub fn label(self) -> &'static str {
        match self {
            Self::Symptom => "Symptom",
            Self::Evidence => "Evidence",
            Self::Experiment => "Experiment",
            Self::DeadEnd => "Dead end",
            Self::RootCause => "Root cause",
            Self::Fix => "Fix",
            Self::Note => "Note",
        }
    }
}

impl Verdict {
    pub fn label(self) -> &'static str {
        match self {
            Self::Open => "Open",
            Self::RuledOut => "Ruled out",
            Self::Confirmed => "Confirmed",
        }
    }
}

pub(super) const EVENT_KEYS: &[&str] = &["msg", "at", "kind", "note"];
pub(super) const HYPOTHESIS_KEYS: &[&str] = &["claim", "raised", "settled", "verdict", "why"];

pub(super) const KINDS: [(&str, EventKind); 7] = [
    ("symptom", EventKind::Symptom),
    ("evidence", EventKind::Evidence),
    ("experiment", EventKind::Experiment),
    ("dead-end", EventKind::DeadEnd),
    ("root-cause", EventKind::RootCause),
    ("fix", EventKind::Fix),
    ("note", EventKind::Note),
];

pub(super) const VERDICTS: [(&str, Verdict); 3] =
    [("open", Verdict::Open), ("ruled-out", Verdict::RuledOut), ("confirmed", Verdict::Confirmed)];

pub fn event(fields: &[Field], zone: &TimeZone, problems: &mut Vec<Diagnostic>) -> Option<AuthoredEvent> {
    let mut event = AuthoredEvent::default();
    let before = problems.len();
    for field in fields {
        match field.name().as_str() {
            "msg" => event.message = reference(field, Code::InvalidValue, problems),
            "at" => event.at = field.when(zone, problems),
            "kind" => event.kind = choice(field, &KINDS, Code::UnknownKind, problems),
            "note" => (event.note, event.note_at) = (field.string(problems), field.key_span.end),
            _ => problems.push(unknown_key(field, EVENT_KEYS)),
        }
    }
    if event.message.is_some() || event.at.is_some() {
        return Some(event);
    }
    if !problems[before..].iter().any(Diagnostic::is_error) {
        let problem = fields
            .first()?
            .problem(Code::IgnoredValue, "this timeline entry has no place in time, and was left out");
        problems.push(problem.hint("give it `msg: 6191` or `at: 2026-03-09T14:00:00Z`"));
    }
    None
}

pub fn hypothesis(fields: &[Field], problems: &mut Vec<Diagnostic>) -> Option<Hypothesis> {
    let mut hypothesis = Hypothesis::default();
    for field in fields {
        match field.name().as_str() {
            "claim" => hypothesis.claim = field.string(problems).unwrap_or_default(),
            "raised" => hypothesis.raised = reference(field, Code::InvalidValue, problems),
            "settled" => hypothesis.settled = reference(field, Code::InvalidValue, problems),
            "verdict" => {
                hypothesis.verdict =
                    choice(field, &VERDICTS, Code::UnknownVerdict, problems).unwrap_or_default()
            }
            "why" => (hypothesis.why, hypothesis.why_at) = (field.string(problems), field.key_span.end),
            _ => problems.push(unknown_key(field, HYPOTHESIS_KEYS)),
        }
    }
    if hypothesis.claim.is_empty() {
        let problem =
            fields.first()?.problem(Code::IgnoredValue, "this hypothesis has no `claim`, and was left out");
        problems.push(problem.hint("add `claim:` with what was suspected"));
        return None;
    }
    Some(hypothesis)
}

/// Reads a field that names a message. A value that names none is a problem with the given `code`.
pub fn reference(field: &Field, code: Code, problems: &mut Vec<Diagnostic>) -> Option<Located<Reference>> {
    let Located { value: text, span } = field.text(problems)?;
    let Some(value) = Reference::parse(&text) else {
        let problem = field.problem(code, format!("`{text}` does not name a message"));
        problems.push(problem.hint("write a number such as `6191`, `gpu-hang:6191`, or the message's ID"));
        return None;
    };
    Some(Located { value, span })
}

fn choice<T: Copy>(
    field: &Field,
    choices: &[(&str, T)],
    code: Code,
    problems: &mut Vec<Diagnostic>,
) -> Option<T> {
    let text = field.string(problems)?;
    let name = slug::segment(&text);
    if let Some((_, choice)) = choices.iter().find(|(known, _)| *known == name) {
        return Some(*choice);
    }
    let names = || choices.iter().map(|(name, _)| *name);
    let problem = field.problem(code, format!("unknown {} `{text}`", field.name()));
    problems.push(problem.suggest(&name, names(), format!("use one of {}", display::list(names()))));
    None
}

fn unknown_key(field: &Field, keys: &[&str]) -> Diagnostic {
    let problem = field.source.diagnostic(
        Code::UnknownKey,
        field.key_span.clone(),
        format!("unknown key `{}`", field.key),
    );
    if *field.value == super::Tree::Null {
        return problem.hint("inside `{ … }` a comma ends a value, so quote text that holds one");
    }
    problem.suggest(
        field.key,
        keys.iter().copied(),
        format!("the keys here are {}", display::list(keys.iter().copied())),
    )
}
