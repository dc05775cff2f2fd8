//! Where a document's page shows placeholders, for the audit and for the author.

use std::collections::BTreeMap;

use borsh::{BorshDeserialize, BorshSerialize};

use super::RedactedSource;
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::edit::Edit;
use crate::redact::placeholder;

/// A place in a document whose page shows a placeholder.
#[derive(Debug, BorshSerialize, BorshDeserialize)]
pub struct Redaction {
    /// Counted from 1.
    pub line: usize,
    pub kind: String,
}

/// A redaction for each placeholder, in order of line. Spans are into the author's text.
pub fn list<'a>(placeholders: impl Iterator<Item = &'a Edit>, source: &RedactedSource) -> Vec<Redaction> {
    let mut redactions = Vec::new();
    for edit in placeholders {
        redactions.push(Redaction {
            line: source.line_at(edit.span.start),
            kind: placeholder::kind_of(&edit.text).to_owned(),
        });
    }
    redactions.sort_by_key(|redaction| redaction.line);
    redactions
}

/// A note for each secret that was replaced, at its first place.
pub fn notes(replaced: &[Edit], source: &RedactedSource) -> Vec<Diagnostic> {
    /// Pasted output holds secrets of these kinds by the dozen, so each kind gets only one note.
    const COMMON_KINDS: [&str; 3] = ["user", "private-address", "email"];
    const MOST_LINES: usize = 10;
    let mut groups: BTreeMap<&str, Vec<&Edit>> = BTreeMap::new();
    for edit in replaced {
        let kind = placeholder::kind_of(&edit.text);
        groups.entry(if COMMON_KINDS.contains(&kind) { kind } else { &edit.text }).or_default().push(edit);
    }

    let mut notes = Vec::new();
    for group in groups.values() {
        let mut lines: Vec<_> = group.iter().map(|edit| source.line_at(edit.span.start)).collect();
        lines.dedup();
        let others: Vec<_> = lines[1..].iter().take(MOST_LINES).map(usize::to_string).collect();
        let mut message = format!("this is published as `{}`", group[0].text);
        if !others.is_empty() {
            let noun = if others.len() == 1 { "line" } else { "lines" };
            message += &format!(", and the like on {noun} {}", others.join(", "));
        }
        if lines.len() > 1 + MOST_LINES {
            message += &format!(" and {} more", lines.len() - 1 - MOST_LINES);
        }
        let note = source.diagnostic(Code::RedactedText, group[0].span.clone(), "");
        let hint = "the file still holds it, so take it out; if it is no secret, list it under `allow` in `[redact]`";
        // Set the message only now, since `diagnostic` would redact any short secret that is part of the
        // placeholder.
        notes.push(Diagnostic { message, ..note.hint(hint) });
    }
    notes
}

/// The placeholders that stand in a text as it was written.
pub fn already_in(text: &str) -> Vec<Edit> {
    placeholder::find(text).map(|(span, _)| Edit { text: text[span.clone()].to_owned(), span }).collect()
}
