//! The ways in which a secret gives itself away. Each rule but [`hinted`] starts from a keyword and
//! looks around it.

mod addresses;
mod calls;
mod commands;
mod dialogues;
pub mod emails;
pub mod files;
mod headers;
pub mod hinted;
pub mod homes;
pub mod key_blocks;
mod kubernetes;
mod logins;
pub mod named;
mod pgpass;
mod pins;
mod programs;
mod providers;
mod tokens;
mod urls;

use std::collections::VecDeque;
use std::mem::discriminant;

use self::programs::{PROGRAMS, Program};
use self::providers::{PROVIDERS, Provider};
use super::finding::SecretMatches;
use super::lines;
use crate::base::diagnostic::Span;

#[derive(Clone, Copy)]
pub enum Rule {
    KeyBlock,
    Token(&'static Provider, &'static str),
    Header,
    Url,
    Command(&'static Program),
    Named,
    Login,
    Call,
    Dialogue,
    Pin,
    ShownFile,
    MailRelay,
    Kubernetes,
    PgpassLine,
    PgpassFile,
    Home,
    Address,
    /// Finds nothing itself. An escape may hide another keyword, so its line is read again without it.
    Escape,
}

/// A keyword in a text.
#[derive(Clone, Copy)]
pub struct KeywordHit<'a> {
    text: &'a str,
    start: usize,
    end: usize,
}

impl<'a> KeywordHit<'a> {
    fn keyword(self) -> &'a str {
        &self.text[self.start..self.end]
    }

    fn before(self) -> &'a str {
        lines::before(self.text, self.start)
    }

    fn after(self) -> &'a str {
        lines::after(self.text, self.end)
    }

    /// Whether the two have the same text around them, for further than a rule looks.
    fn has_surroundings_of(self, other: KeywordHit) -> bool {
        const AROUND: usize = 2 * lines::REACH;
        self.keyword() == other.keyword()
            && lines::ahead(self.text, self.start, AROUND) == lines::ahead(other.text, other.start, AROUND)
            && lines::behind(self.text, self.start, AROUND / 4)
                == lines::behind(other.text, other.start, AROUND / 4)
    }

    fn starts_word(self) -> bool {
        !self.text[..self.start].ends_with(|c: char| c.is_ascii_alphanumeric())
    }
}

pub fn keywords() -> Vec<(&'static str, Rule)> {
    const ESCAPES: &[&str] =
        &["\\u00", "\\x1b", "\\033", "\\e[", "\\/", "\\_", "\\-", "\\.", "%2f", "%3a", "%5f", "%2d", "%25"];
    let lists = [
        (key_blocks::KEYWORDS, Rule::KeyBlock),
        (headers::KEYWORDS, Rule::Header),
        (urls::KEYWORDS, Rule::Url),
        (named::KEYWORDS, Rule::Named),
        (logins::KEYWORDS, Rule::Login),
        (calls::KEYWORDS, Rule::Call),
        (dialogues::KEYWORDS, Rule::Dialogue),
        (pins::KEYWORDS, Rule::Pin),
        (files::KEYWORDS, Rule::ShownFile),
        (files::RELAY_PORTS, Rule::MailRelay),
        (kubernetes::KEYWORDS, Rule::Kubernetes),
        (pgpass::PORTS, Rule::PgpassLine),
        (&["pgpass"], Rule::PgpassFile),
        (homes::KEYWORDS, Rule::Home),
        (addresses::KEYWORDS, Rule::Address),
        (ESCAPES, Rule::Escape),
    ];
    let mut keywords = Vec::new();
    for (list, rule) in lists {
        keywords.extend(list.iter().map(|keyword| (*keyword, rule)));
    }
    for provider in PROVIDERS {
        keywords.extend(provider.marks.split(' ').map(|mark| (mark, Rule::Token(provider, mark))));
    }
    for program in PROGRAMS {
        keywords.extend(program.names.split(',').map(|name| (name, Rule::Command(program))));
    }
    keywords
}

/// Whether a keyword is worth running its rule for. The keywords of calls are everyday words, and count
/// only before a bracket.
pub fn is_promising(text: &str, keyword: &Span, rule: Rule) -> bool {
    !matches!(rule, Rule::Call) || calls::is_call(KeywordHit { text, start: keyword.start, end: keyword.end })
}

pub fn apply<'a>(text: &'a str, hits: &[(Span, Rule)], found: &mut SecretMatches<'a>) {
    // No rule reads again what it has dealt with, which keeps the work linear in the text.
    let mut dealt_with = Vec::new();
    let mut misses = RecentMisses::default();
    for (keyword, rule) in hits {
        let kind = discriminant(rule);
        if dealt_with.iter().any(|(other, span): &(_, Span)| *other == kind && span.contains(&keyword.start))
        {
            continue;
        }
        let hit = KeywordHit { text, start: keyword.start, end: keyword.end };
        if misses.is_repeated_by(hit, *rule) {
            continue;
        }
        let count = found.list.len();
        match rule {
            Rule::KeyBlock => key_blocks::find(hit, found),
            Rule::Token(provider, mark) => tokens::find(hit, provider, mark, found),
            Rule::Header => headers::find(hit, found),
            Rule::Url => urls::find(hit, found),
            Rule::Command(program) => commands::find(hit, program, found),
            Rule::Named => named::find(hit, found),
            Rule::Login => logins::find(hit, found),
            Rule::Call => calls::find(hit, found),
            Rule::Dialogue => dialogues::find(hit, found),
            Rule::Pin => pins::find(hit, found),
            Rule::ShownFile => files::find_below(hit, found),
            Rule::MailRelay => files::find_after_relay(hit, found),
            Rule::Kubernetes => kubernetes::find_all(text, found),
            Rule::PgpassLine => pgpass::find(hit, found),
            Rule::PgpassFile => pgpass::find_all(text, found),
            Rule::Home => homes::find(hit, found),
            Rule::Address => addresses::find(hit, found),
            Rule::Escape => {}
        }
        if found.list.len() == count {
            misses.add(hit, *rule);
        }
        let span = match (rule, found.list[count..].last()) {
            (Rule::Kubernetes | Rule::PgpassFile, _) => 0..text.len(),
            // A short finding may be part of a longer one, which another keyword starts.
            (_, Some(finding)) if finding.span.len() > 200 => finding.span.clone(),
            _ => continue,
        };
        dealt_with.retain(|(other, _)| *other != kind);
        dealt_with.push((kind, span));
    }
}

/// The last few names that were given no secret. A program in a loop prints the same words thousands
/// of times, and a name with the same surroundings needs no second reading.
#[derive(Default)]
struct RecentMisses<'a>(VecDeque<KeywordHit<'a>>);

impl<'a> RecentMisses<'a> {
    fn add(&mut self, hit: KeywordHit<'a>, rule: Rule) {
        const KEPT: usize = 8;
        if matches!(rule, Rule::Named) {
            self.0.truncate(KEPT - 1);
            self.0.push_front(hit);
        }
    }

    fn is_repeated_by(&self, hit: KeywordHit, rule: Rule) -> bool {
        matches!(rule, Rule::Named) && self.0.iter().any(|earlier| earlier.has_surroundings_of(hit))
    }
}
