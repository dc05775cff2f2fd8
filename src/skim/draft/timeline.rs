//! The timeline that a draft proposes. It never names a root cause, which takes understanding.

use std::collections::BTreeMap;
use std::fmt::Write;

use super::key_moments::KeyMoments;
use super::markup::yaml_scalar;
use super::sections;
use crate::skim::moment::{Moment, MomentEvent};

/// The most failures besides the symptom.
const MOST_FAILURES: usize = 5;

/// The items of `timeline`, as lines of YAML.
pub fn events(key_moments: &KeyMoments) -> String {
    let moment = |position: Option<usize>| position.map(|position| &key_moments.moments[position]);
    // By message, its kind and its note. A message keeps the first that it is given.
    let mut events = BTreeMap::new();
    if let Some(symptom) = moment(key_moments.symptom.or(key_moments.request)) {
        events.insert(symptom.first(), ("symptom", note(symptom)));
    }
    if let Some((edit, pass)) = key_moments.fix {
        let (edit, pass) = (&key_moments.moments[edit], &key_moments.moments[pass]);
        events.entry(edit.first()).or_insert(("fix", None));
        events.entry(pass.first()).or_insert(("evidence", note(pass)));
    }
    let failures =
        key_moments.moments.iter().filter(|moment| matches!(moment.event, MomentEvent::Failure(_)));
    for failure in failures.take(MOST_FAILURES) {
        events.entry(failure.first()).or_insert(("experiment", note(failure)));
    }
    for account in [key_moments.explanation, key_moments.closing].into_iter().filter_map(moment) {
        events.entry(account.first()).or_insert(("note", None));
    }

    let mut yaml = String::new();
    for (number, (kind, note)) in events {
        let note = note.map(|note| format!(", note: {}", yaml_scalar(&note))).unwrap_or_default();
        let _ = writeln!(yaml, "  - {{ msg: {number}, kind: {kind}{note} }}");
    }
    yaml
}

/// Without a note, the page shows the start of the message, which serves for all but commands.
fn note(moment: &Moment) -> Option<String> {
    match &moment.event {
        MomentEvent::Failure(failure) => Some(sections::failed(failure)),
        MomentEvent::Pass(call) => Some(format!("{} passed", sections::command(call))),
        _ => None,
    }
}
