//! A secret that a rule has found, and the kinds that more than one rule gives.

use super::lines;
use crate::base::diagnostic::Span;

pub const PRIVATE_KEY: &str = "private-key";
pub const AUTHORIZATION: &str = "authorization";
pub const COOKIE: &str = "cookie";
pub const PASSWORD: &str = "password";
pub const SECRET: &str = "secret";
pub const USER: &str = "user";
pub const PRIVATE_ADDRESS: &str = "private-address";
pub const EMAIL: &str = "email";
pub const PERSON: &str = "person";
pub const CUSTOM: &str = "custom";

/// The kinds that are known by a name or a place, and not by a form of their own, so that a rule may be wrong.
pub const NAMED_KINDS: [&str; 3] = [AUTHORIZATION, PASSWORD, SECRET];

/// Stands for each byte of a placeholder while the rules run, so that none of them matches its words.
pub const MASK: char = '\x01';

pub struct SecretMatch {
    pub span: Span,
    pub kind: &'static str,
    /// With any encoding undone, so that one secret gets one placeholder however it is written.
    pub value: String,
    pub certainty: Certainty,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Certainty {
    /// It could as well be a name. It is replaced only where it was found, and not at all if the
    /// conversation uses it as a name.
    Guess,
    /// Its place in a file or a command makes it a secret. The same words in an author's sentence would not.
    Placed,
    /// It is a secret even in the middle of a sentence.
    Sure,
}

impl Certainty {
    pub fn or_sure_if(self, is_sure: bool) -> Self {
        if is_sure { Self::Sure } else { self }
    }
}

/// What has been found in one text. Rules report slices of that text.
pub struct SecretMatches<'a> {
    text: &'a str,
    pub list: Vec<SecretMatch>,
}

impl<'a> SecretMatches<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { text, list: Vec::new() }
    }

    pub fn sure(&mut self, secret: &'a str, kind: &'static str) {
        self.add(secret, kind, Certainty::Sure);
    }

    pub fn add(&mut self, secret: &'a str, kind: &'static str, certainty: Certainty) {
        // A key block goes whole, even if the prefixes of its lines have been redacted before.
        if secret.is_empty() || (secret.contains(MASK) && kind != PRIVATE_KEY) {
            return;
        }
        let span = lines::span_in(self.text, secret);
        self.list.push(SecretMatch { span, kind, value: secret.to_owned(), certainty });
    }
}

/// Puts findings in order, and makes one of any that overlap.
pub fn joined(mut findings: Vec<SecretMatch>) -> Vec<SecretMatch> {
    findings.sort_by_key(|finding| (finding.span.start, vagueness(finding.kind)));
    let mut joined: Vec<SecretMatch> = Vec::with_capacity(findings.len());
    for next in findings {
        let Some(kept) = joined.last_mut().filter(|kept| next.span.start < kept.span.end) else {
            joined.push(next);
            continue;
        };
        if vagueness(next.kind) < vagueness(kept.kind) {
            kept.kind = next.kind;
        }
        // A longer secret is another secret, even where a known token is part of it.
        let is_longer = next.span.len() > kept.span.len();
        let is_decoded = next.span == kept.span && next.value.len() < kept.value.len();
        if is_longer || is_decoded {
            kept.value = next.value;
        }
        kept.certainty = kept.certainty.max(next.certainty);
        kept.span.end = kept.span.end.max(next.span.end);
    }
    joined
}

/// Of two findings that overlap, the less vague names the kind.
fn vagueness(kind: &str) -> usize {
    // Other providers' tokens may start as OpenAI's do, or hold a JWT.
    const VAGUE: [&str; 11] = [
        "openai-key",
        "jwt",
        AUTHORIZATION,
        COOKIE,
        PASSWORD,
        SECRET,
        USER,
        PRIVATE_ADDRESS,
        EMAIL,
        CUSTOM,
        PERSON,
    ];
    if kind == PRIVATE_KEY {
        return 0;
    }
    VAGUE.iter().position(|vague| *vague == kind).map_or(1, |position| position + 2)
}
