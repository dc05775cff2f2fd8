//! The suspects in what is published, grouped by the setting that would remove them.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::sync::LazyLock;

use rayon::prelude::*;
use regex::Regex;
use serde::{Serialize, Serializer};

use super::{AuditPlace, mask};
use crate::archive::sentences::LinkedVerdict;
use crate::archive::{Archive, LinkedTranscript};
use crate::base::diagnostic::Diagnostic;
use crate::config;
use crate::content::Document;
use crate::redact::suspects::{self, SuspectKind};
use crate::transcript::{Message, Range};

/// Suspects that one setting would remove.
#[derive(Serialize)]
pub struct Group {
    #[serde(serialize_with = "kind_name")]
    pub kind: SuspectKind,
    /// A line for `[redact]`.
    pub setting: String,
    /// The most worrying first.
    pub values: Vec<Suspect>,
}

/// One value, wherever it stands.
#[derive(Serialize)]
pub struct Suspect {
    /// Only for comparing with what is published already.
    #[serde(skip)]
    pub value: String,
    pub masked: String,
    /// What stands just before it at its first place, which often says what it is.
    pub after: String,
    pub weight: u8,
    pub places: Vec<AuditPlace>,
}

/// A suspect at one place.
pub struct Occurrence {
    kind: SuspectKind,
    weight: u8,
    value: String,
    after: String,
    place: AuditPlace,
}

pub fn find(archive: &Archive) -> Result<Vec<Group>, Diagnostic> {
    Ok(grouped(occurrences(archive)?))
}

/// The groups, the most worrying first. Of two that weigh the same, the smaller comes first: a
/// secret is usually alone, while IDs come in hundreds.
pub fn grouped(occurrences: Vec<Occurrence>) -> Vec<Group> {
    let mut by_value = BTreeMap::<(SuspectKind, String), Suspect>::new();
    for Occurrence { kind, weight, value, after, place } in occurrences {
        let suspect = by_value.entry((kind, value.clone())).or_insert_with(|| Suspect {
            masked: mask::masked(kind, &value),
            value,
            after,
            weight,
            places: Vec::new(),
        });
        suspect.weight = suspect.weight.max(weight);
        if suspect.places.last() != Some(&place) {
            suspect.places.push(place);
        }
    }
    let mut by_setting = BTreeMap::<_, Vec<Suspect>>::new();
    for ((kind, value), suspect) in by_value {
        by_setting.entry((kind, mask::setting(kind, &value))).or_default().push(suspect);
    }
    let mut groups = Vec::new();
    for ((kind, setting), mut values) in by_setting {
        values.sort_by_key(|suspect| Reverse(suspect.weight));
        groups.push(Group { kind, setting, values });
    }
    groups.sort_by_key(|group| (Reverse(group.values[0].weight), group.values.len()));
    groups
}

fn occurrences(archive: &Archive) -> Result<Vec<Occurrence>, Diagnostic> {
    let mut occurrences = Vec::new();
    for text in [&archive.config.title, &archive.config.description] {
        occurrences.extend(in_text(text, |_| AuditPlace::File { file: config::FILE.into(), line: None }));
    }
    occurrences
        .par_extend(archive.articles.par_iter().flat_map_iter(|article| in_document(&article.document)));
    for LinkedVerdict { given, .. } in archive.articles.iter().flat_map(|article| &article.verdicts) {
        for text in [&given.by, &given.why] {
            occurrences
                .extend(in_text(text, |_| AuditPlace::File { file: given.file.to_string(), line: None }));
        }
    }
    for transcript in archive.listed_transcripts().map(|transcript| &archive[transcript]) {
        occurrences.extend(in_text(&transcript.title, |_| AuditPlace::Title {
            transcript: transcript.citation_name.clone(),
        }));
        let messages = transcript.read(Range::ALL)?;
        occurrences.par_extend(messages.par_iter().flat_map_iter(|message| in_message(transcript, message)));
    }
    Ok(occurrences)
}

fn in_message(transcript: &LinkedTranscript, message: &Message) -> Vec<Occurrence> {
    let place = |_: &str| AuditPlace::Message {
        transcript: transcript.citation_name.clone(),
        number: message.number,
    };
    message.readable().iter().flat_map(|text| in_text(text, place)).collect()
}

fn in_document(document: &Document) -> Vec<Occurrence> {
    document
        .published_texts()
        .iter()
        .flat_map(|text| in_text(text, |value| place_in(document, value)))
        .collect()
}

pub fn place_in(document: &Document, value: &str) -> AuditPlace {
    let source = &document.source;
    // An incident that has no file is known by its address.
    let file =
        if source.path.is_empty() { crate::archive::route::document(document) } else { source.path.clone() };
    AuditPlace::File { file, line: source.line_with(value) }
}

/// `place` is given each value.
pub fn in_text(text: &str, place: impl Fn(&str) -> AuditPlace) -> Vec<Occurrence> {
    let mut occurrences = Vec::new();
    let mut previous_end = 0;
    for suspects::SuspectSpan { span, kind, weight } in suspects::find(text) {
        let value = &text[span.clone()];
        // The words before it stop short of the suspect before it, which must not be shown either.
        let after = last_words(&text[previous_end..span.start]);
        occurrences.push(Occurrence { kind, weight, value: value.to_owned(), after, place: place(value) });
        previous_end = span.end;
    }
    occurrences
}

/// The end of the last line of `text`, fit for a terminal.
fn last_words(text: &str) -> String {
    const LONGEST: usize = 24;
    // An unbroken run may be the rest of the same secret.
    static RUN: LazyLock<Regex> =
        LazyLock::new(|| Regex::new("[A-Za-z0-9+/]{12,}").expect("the pattern is valid"));
    let end = &text[text.floor_char_boundary(text.len().saturating_sub(LONGEST))..];
    let line = end.rsplit('\n').next().unwrap_or(end);
    RUN.replace_all(line, "…").replace(char::is_control, " ").trim_start().to_owned()
}

fn kind_name<S: Serializer>(kind: &SuspectKind, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(match kind {
        SuspectKind::RandomString => "random-string",
        SuspectKind::Email => "email",
        SuspectKind::InternalHost => "internal-host",
    })
}
