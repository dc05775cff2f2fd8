//! The one step that all text passes through on its way out.
//!
//! Linking, rendering, indexing, printing and importing accept only a [`Redacted`] value, and only
//! this module can make one. Redacting twice changes nothing.

mod authored;
mod encoded;
mod finder;
mod finding;
mod keywords;
mod known;
mod lines;
mod made_up;
mod ordinary;
pub mod pasted;
pub mod people;
pub mod picture;
pub mod piece;
pub mod placeholder;
mod rules;
mod shape;
pub mod suspects;
#[cfg(test)]
mod tests;
mod unescaped;
mod wrapped;

use std::collections::{BTreeSet, HashMap};
use std::ops::Deref;

use serde_json::Value;

pub use self::authored::FoundSecrets;
use self::finder::SecretFinder;
use self::finding::{Certainty, NAMED_KINDS, SecretMatch};
pub use self::known::KnownSecrets;
use self::made_up::GuessableValues;
pub use self::made_up::may_hide_kept_value;
use self::ordinary::PossibleNames;
use self::placeholder::{Counters, Placeholder};
use self::rules::files::SecretOrigin;
use self::rules::homes;
use crate::base::ansi::{self, Style, Styled};
use crate::base::diagnostic::Span;
use crate::config;
use crate::transcript::{Message, Part, ToolCall, Transcript, action};

/// A value whose text has been through the [`Redactor`], and cannot change while it is in here.
#[derive(Clone, Debug)]
pub struct Redacted<T>(T);

impl<T> Deref for Redacted<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0
    }
}

impl<T> Redacted<T> {
    pub fn into_inner(self) -> T {
        self.0
    }
}

impl Redacted<Transcript> {
    /// An outcome holds places in the redacted text, and no text of its own.
    pub fn decide_outcomes(&mut self) {
        self.0.decide_outcomes();
    }
}

/// Where a secret stands in a text, and what is to take its place.
pub struct Secret {
    pub span: Span,
    pub placeholder: String,
}

pub struct Redactor {
    finder: SecretFinder,
}

impl Redactor {
    pub fn new(settings: &config::Redact) -> Self {
        Self { finder: SecretFinder::new(settings) }
    }

    pub fn transcript(&self, transcript: Transcript) -> Redacted<Transcript> {
        self.transcript_and_secrets(transcript).0
    }

    /// Also gives the values that were found, to be looked for in related transcripts.
    pub fn transcript_and_secrets(&self, mut transcript: Transcript) -> (Redacted<Transcript>, KnownSecrets) {
        let mut file = Pass::default();
        transcript.read_text(&mut |text| file.counters.observe(text));
        if self.finder.settings.people {
            file.known.people.learn(&transcript.messages, |name| self.finder.is_allowed(name));
        }
        for message in &mut transcript.messages {
            file.label_people(message);
        }
        transcript.visit_text(&mut |text: &mut String, lead: &str| file.redact(&self.finder, text, lead));
        for part in transcript.messages.iter_mut().flat_map(|message| &mut message.parts) {
            if let Part::Tool(call) = part {
                file.redact_by_origin(&self.finder, call);
            }
        }
        file.spared = file.guessable.made_up(&transcript.messages, &file.given);
        let known = file.settle(|mut read| transcript.read_text(&mut read));
        if !known.is_empty() || !file.spared.is_empty() {
            transcript.visit_text(&mut |text: &mut String, lead: &str| {
                file.revise(&self.finder, &known, text, lead)
            });
        }
        (Redacted(transcript), known)
    }

    /// The secrets in an author's text, in order and not overlapping. The text has no terminal codes.
    /// Where `is_prose` says that the words are the author's own, only what is surely a secret counts.
    pub fn secrets(&self, text: &str, is_prose: impl Fn(&Span) -> bool) -> Vec<Secret> {
        let mut file = Pass::default();
        file.counters.observe(text);
        let mut findings = self.finder.find(text, "");
        findings.retain(|finding| finding.certainty == Certainty::Sure || !is_prose(&finding.span));
        file.learn(&self.finder, text, &mut findings);
        let known = file.settle(|read| read(text));
        findings.retain(|finding| !file.is_spared(finding));
        findings.extend(known.find(text));
        finding::joined(findings).into_iter().map(|finding| file.secret(finding)).collect()
    }

    pub fn text(&self, text: &str) -> String {
        let mut text = text.to_owned();
        let mut file = Pass::default();
        file.counters.observe(&text);
        file.redact(&self.finder, &mut text, "");
        let known = file.settle(|read| read(&text));
        file.revise(&self.finder, &known, &mut text, "");
        text
    }
}

impl KnownSecrets {
    /// Replaces the values wherever they still stand. Counting continues above the placeholders there.
    pub fn redact(&self, Redacted(transcript): &mut Redacted<Transcript>) {
        let mut file = Pass::default();
        transcript.read_text(&mut |text| file.counters.observe(text));
        transcript.visit_text(&mut |text: &mut String, _: &str| {
            file.redact_known(self, text);
        });
    }
}

/// The redaction of one file, within which one value has one placeholder.
#[derive(Default)]
struct Pass {
    counters: Counters,
    given: HashMap<String, Placeholder>,
    known: KnownSecrets,
    homes: homes::HomeNames,
    possible_names: PossibleNames,
    guessable: GuessableValues,
    /// Values that a rule found, and that the whole file shows to be ordinary names or made up.
    spared: BTreeSet<String>,
}

impl Pass {
    fn redact(&mut self, finder: &SecretFinder, text: &mut String, lead: &str) {
        /// A replacement can uncover a secret that was run together with it.
        const MOST_ROUNDS: usize = 4;
        for _ in 0..MOST_ROUNDS {
            let is_changed = self.replace(text, |file, text| {
                let mut findings = finder.find(text, lead);
                file.learn(finder, text, &mut findings);
                findings
            });
            if !is_changed {
                return;
            }
        }
    }

    /// Replaces a message's author and mentions. Labels are given in the order in which people
    /// appear, so none changes as a log grows.
    fn label_people(&mut self, message: &mut Message) {
        if let Some(author) = message.author.as_mut().filter(|author| !author.is_bot)
            && let Some(label) = self.label(&author.name)
        {
            author.name = label;
            author.aliases.clear();
        }
        for name in &mut message.mentions {
            if let Some(label) = self.label(name) {
                *name = label;
            }
        }
    }

    fn label(&mut self, name: &str) -> Option<String> {
        let finding = known::person(0..name.len(), self.known.people.bearers(name)?);
        Some(self.secret(finding).placeholder)
    }

    /// Redacts what a call read from a credentials file or wrote to one, and the keys that it generated.
    fn redact_by_origin(&mut self, finder: &SecretFinder, call: &mut ToolCall) {
        let Some(origin) = SecretOrigin::of_call(&call.input) else { return };
        let key = action::CONTENT.into_iter().find(|key| call.input[key].is_string());
        let text = match key.and_then(|key| call.input.get_mut(key)) {
            Some(Value::String(written)) => written,
            _ => &mut call.output,
        };
        self.replace(text, |file, text| {
            let mut findings = finder.find_from(origin, text);
            file.learn(finder, text, &mut findings);
            findings
        });
    }

    fn is_spared(&self, finding: &SecretMatch) -> bool {
        NAMED_KINDS.contains(&finding.kind) && self.spared.contains(&finding.value)
    }

    fn learn(&mut self, finder: &SecretFinder, text: &str, findings: &mut Vec<SecretMatch>) {
        findings.retain(|finding| !self.is_spared(finding));
        self.homes.correct(text, findings);
        findings.retain(|finding| finding.kind != finding::USER || !finder.is_allowed(&finding.value));
        for finding in findings.iter() {
            self.known.learn(finding);
            self.possible_names.add(text, finding);
        }
    }

    /// Holds what was found against all the text that `read` gives, and returns the secrets to seek throughout.
    fn settle(&mut self, read: impl FnOnce(&mut dyn FnMut(&str))) -> KnownSecrets {
        let mut names = self.possible_names.used_in(read);
        self.known.forget(&names);
        names.retain(|name| self.possible_names.is_guess(name));
        self.spared.extend(names);
        self.known.forget(&self.spared);
        std::mem::take(&mut self.known)
    }

    /// Puts back the spared values, and replaces the known secrets.
    fn revise(&mut self, finder: &SecretFinder, known: &KnownSecrets, text: &mut String, lead: &str) {
        let mut is_changed = false;
        for value in &self.spared {
            let Some(placeholder) = self.given.get(value).map(Placeholder::to_string) else { continue };
            if text.contains(&placeholder) {
                *text = text.replace(&placeholder, value);
                is_changed = true;
            }
        }
        if self.redact_known(known, text) || is_changed {
            self.redact(finder, text, lead);
        }
    }

    fn redact_known(&mut self, known: &KnownSecrets, text: &mut String) -> bool {
        self.replace(text, |_, text| known.find(text))
    }

    /// Replaces what `find` finds in the text as a terminal shows it, and says whether the text changed.
    /// What a terminal would not show is dropped if it holds a secret.
    fn replace(&mut self, text: &mut String, find: impl Fn(&mut Self, &str) -> Vec<SecretMatch>) -> bool {
        let screen = ansi::resolve(text);
        let findings = finding::joined(find(self, &screen.text));
        let mut is_hiding = false;
        for layer in ansi::hidden_layers(text) {
            is_hiding |= !find(self, &layer).is_empty();
        }
        if findings.is_empty() && !is_hiding {
            return false;
        }
        for finding in &findings {
            self.guessable.add(&screen.text, finding);
        }
        let secrets: Vec<_> = findings.into_iter().map(|finding| self.secret(finding)).collect();
        *text = replaced(&screen, &secrets);
        true
    }

    fn secret(&mut self, SecretMatch { span, kind, value, .. }: SecretMatch) -> Secret {
        let placeholder = self.given.entry(value).or_insert_with(|| self.counters.next(kind));
        Secret { span, placeholder: placeholder.to_string() }
    }
}

/// What a terminal would show, with the secrets replaced and its colours written out again.
fn replaced(screen: &Styled, secrets: &[Secret]) -> String {
    let mut text = String::with_capacity(screen.text.len());
    let mut styles = screen.styles.iter().peekable();
    let mut from = 0;
    let end = Secret { span: screen.text.len()..screen.text.len(), placeholder: String::new() };
    for Secret { span, placeholder } in secrets.iter().chain([&end]) {
        while let Some((at, style)) = styles.next_if(|(at, _)| *at <= span.start) {
            text.extend([&screen.text[from..from.max(*at)], &style.code()]);
            from = from.max(*at);
        }
        text.extend([&screen.text[from..span.start], placeholder]);
        from = span.end;
    }
    if screen.styles.last().is_some_and(|(_, style)| *style != Style::default()) {
        text.push_str(&Style::default().code());
    }
    text
}
