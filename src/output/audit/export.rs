//! The audit of one exported file, which looks at exactly the texts that are in it.

use std::collections::BTreeSet;
use std::io::{self, Write};

use super::people::PeopleTally;
use super::report::{self, Detail};
use super::{Audit, AuditPlace, Totals, redactions, suspects};
use crate::archive::Article;
use crate::base::diagnostic::Diagnostic;
use crate::base::display::count;
use crate::base::terminal::STRONG;
use crate::content::Purpose;
use crate::transcript::Number;
use crate::workspace::Site;

/// All that an export holds.
#[derive(Default)]
pub struct Sent<'a> {
    pub of_articles: Vec<(&'a Article, String)>,
    /// Each with its transcript's public name, and its message's number.
    pub of_messages: Vec<(String, Number, String)>,
    /// The file or the message that each picture is from.
    pub pictures: Vec<String>,
}

impl Audit {
    pub fn of_export(site: &Site, articles: &[&Article], sent: &Sent) -> Result<Self, Diagnostic> {
        let mut people = PeopleTally::new(site)?;
        let mut occurrences = Vec::new();
        let mut redacted = redactions::Kinds::new();
        let mut look_at = |text: &str, place: &dyn Fn(&str) -> AuditPlace| {
            occurrences.extend(suspects::in_text(text, place));
            people.add_text(text, place);
            for (kind, number) in redactions::kinds_in(text) {
                *redacted.entry(kind).or_default() += number;
            }
        };
        for (article, text) in &sent.of_articles {
            look_at(text, &|value| suspects::place_in(&article.document, value));
        }
        let mut messages = BTreeSet::new();
        for (name, number, text) in &sent.of_messages {
            let own = site.archive.transcripts.iter().find(|transcript| transcript.name == *name);
            let transcript = own.map_or(name, |transcript| &transcript.citation_name);
            look_at(text, &|_| AuditPlace::Message { transcript: transcript.clone(), number: *number });
            messages.insert((name, number));
        }

        let incidents =
            articles.iter().filter(|article| article.document.purpose == Purpose::Incident).count();
        Ok(Self {
            published: Totals {
                cases: articles.len() - incidents,
                incidents,
                transcripts: BTreeSet::from_iter(messages.iter().map(|(name, _)| name)).len(),
                messages: messages.len(),
                withheld_messages: 0,
            },
            redacted,
            suspects: suspects::grouped(occurrences),
            people: people.most_named_first(),
            transcripts: Vec::new(),
            documents: Vec::new(),
            unread_files: sent.pictures.clone(),
        })
    }

    pub fn suspect_count(&self) -> usize {
        self.suspects.iter().map(|group| group.values.len()).sum()
    }

    pub fn write_for_export(&self, out: &mut dyn Write) -> io::Result<()> {
        let Totals { cases, incidents, messages, .. } = self.published;
        let mut parts = Vec::new();
        parts.extend((incidents > 0).then(|| count(incidents, "incident")));
        parts.extend((cases > 0).then(|| count(cases, "case")));
        parts.extend((messages > 0).then(|| format!("lines of {}", count(messages, "message"))));
        writeln!(out, "{STRONG}To send:{STRONG:#} {}.", parts.join(", "))?;
        self.write_findings(out)?;
        report::write_suspects(out, &self.suspects, |_| true, Detail::Everything)?;
        self.write_people(out, Detail::Brief)
    }
}
