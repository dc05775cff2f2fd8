//! Where redactions were made. No secret's value is known here: this reads the placeholders.

use std::collections::BTreeMap;

use serde::Serialize;

use super::AuditPlace;
use crate::archive::LinkedTranscript;
use crate::content::Document;
use crate::redact::placeholder;
use crate::transcript::Message;
use crate::transcript::formats::casebook;

/// How many redactions there are of each kind.
pub type Kinds = BTreeMap<String, usize>;

/// The redactions at one place.
#[derive(Serialize)]
pub struct Redactions {
    pub place: AuditPlace,
    pub kinds: Kinds,
    pub published: bool,
}

pub fn in_transcript(transcript: &LinkedTranscript, messages: &[Message]) -> Vec<Redactions> {
    let mut found = Vec::new();
    let kinds = kinds_in(&casebook::header_line(&transcript.outline.header));
    if !kinds.is_empty() {
        let place = AuditPlace::Title { transcript: transcript.citation_name.clone() };
        let is_shown =
            transcript.is_listed() && transcript.outline.header.title.as_ref() == Some(&transcript.title);
        found.push(Redactions { place, kinds, published: is_shown });
    }
    for message in messages {
        let kinds = kinds_in(&casebook::message_line(message));
        if !kinds.is_empty() {
            let place =
                AuditPlace::Message { transcript: transcript.citation_name.clone(), number: message.number };
            found.push(Redactions { place, kinds, published: transcript.is_published(message.number) });
        }
    }
    found
}

pub fn in_document(document: &Document) -> Vec<Redactions> {
    let mut found = Vec::new();
    for on_line in document.redactions.chunk_by(|a, b| a.line == b.line) {
        let mut kinds = Kinds::new();
        for redaction in on_line {
            *kinds.entry(redaction.kind.clone()).or_default() += 1;
        }
        let place = AuditPlace::File { file: document.source.path.clone(), line: Some(on_line[0].line) };
        found.push(Redactions { place, kinds, published: true });
    }
    found
}

pub fn total_published<'a>(places: impl Iterator<Item = &'a Redactions>) -> Kinds {
    let mut total = Kinds::new();
    for place in places.filter(|place| place.published) {
        for (kind, number) in &place.kinds {
            *total.entry(kind.clone()).or_default() += number;
        }
    }
    total
}

pub fn kinds_in(text: &str) -> Kinds {
    let mut kinds = Kinds::new();
    for (_, placeholder) in placeholder::find(text) {
        *kinds.entry(placeholder.kind).or_default() += 1;
    }
    kinds
}
