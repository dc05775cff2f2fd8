//! The people whom the site would name: as an author, or anywhere in its text.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use serde::Serialize;

use super::{AuditPlace, suspects};
use crate::base::diagnostic::Diagnostic;
use crate::redact::Redactor;
use crate::redact::people::{NameKind, People};
use crate::transcript::Range;
use crate::workspace::Site;
use crate::{config, logs};

#[derive(Serialize)]
pub struct Person {
    pub name: String,
    /// How many of the published messages this person wrote.
    pub messages: usize,
    /// The messages that this person wrote, and every other place that names them.
    pub places: Vec<AuditPlace>,
}

/// The people whom the site names, the most often named first.
pub fn find(site: &Site) -> Result<Vec<Person>, Diagnostic> {
    let archive = &site.archive;
    let mut tally = PeopleTally::new(site)?;
    if tally.people.is_empty() {
        return Ok(Vec::new());
    }
    for text in [&archive.config.title, &archive.config.description] {
        tally.add_text(text, |_| AuditPlace::File { file: config::FILE.into(), line: None });
    }
    for document in archive.articles.iter().map(|article| &article.document) {
        for text in document.published_texts() {
            tally.add_text(&text, |name| suspects::place_in(document, name));
        }
    }
    for transcript in archive.listed_transcripts().map(|transcript| &archive[transcript]) {
        for text in [&transcript.title, &transcript.name] {
            tally.add_text(text, |_| AuditPlace::Title { transcript: transcript.citation_name.clone() });
        }
        for message in transcript.read(Range::ALL)? {
            let place =
                AuditPlace::Message { transcript: transcript.citation_name.clone(), number: message.number };
            if let Some(author) = message.author.as_ref().filter(|author| !author.is_bot) {
                tally.add_author(&author.name, &place);
            }
            for text in message.readable() {
                tally.add_text(&text, |_| place.clone());
            }
        }
    }
    Ok(tally.most_named_first())
}

/// Everyone whom a transcript records, published or not. The store has only labels for people who
/// are redacted, so their logs are read again: a case, or another log, may still name them.
fn known_people(site: &Site) -> Result<People, Diagnostic> {
    let redactor = Redactor::new(&config::Redact { people: false, ..site.archive.config.redact.clone() });
    let mut people = People::default();
    for transcript in &site.transcripts.all {
        if transcript.outline.messages.iter().all(|message| message.author.is_none()) {
            continue;
        }
        let bytes = logs::bytes(transcript.file())?;
        if let Some(reading) = logs::read(&transcript.path, bytes, &redactor, &mut Vec::new()) {
            people.learn(&redactor.transcript(reading.transcript).messages, |_| false);
        }
    }
    Ok(people)
}

pub struct PeopleTally {
    people: People,
    named: BTreeMap<String, Person>,
}

impl PeopleTally {
    pub fn new(site: &Site) -> Result<Self, Diagnostic> {
        Ok(Self { people: known_people(site)?, named: BTreeMap::new() })
    }

    pub fn most_named_first(self) -> Vec<Person> {
        let mut named: Vec<_> = self.named.into_values().collect();
        named.sort_by_key(|person| Reverse(person.places.len()));
        named
    }

    fn add_author(&mut self, name: &str, place: &AuditPlace) {
        for bearer in self.people.bearers(name).into_iter().flatten() {
            note(&mut self.named, bearer, place.clone()).messages += 1;
        }
    }

    /// Counts the names in `text`. `place` says where each is, given the name as the text spells it.
    pub fn add_text(&mut self, text: &str, place: impl Fn(&str) -> AuditPlace) {
        for naming in self.people.find(text) {
            let name = &text[naming.span];
            // Across a whole site, one word of a name in lower case is mostly just a word.
            if naming.kind == NameKind::Word && name.starts_with(char::is_lowercase) {
                continue;
            }
            for bearer in naming.bearers {
                note(&mut self.named, bearer, place(name));
            }
        }
    }
}

fn note<'a>(named: &'a mut BTreeMap<String, Person>, name: &str, place: AuditPlace) -> &'a mut Person {
    let unseen = || Person { name: name.to_owned(), messages: 0, places: Vec::new() };
    let person = named.entry(name.to_owned()).or_insert_with(unseen);
    if person.places.last() != Some(&place) {
        person.places.push(place);
    }
    person
}
