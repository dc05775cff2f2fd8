//! Runs the rules over one piece of text, and again over what its escapes, line breaks and base64 hide.

use regex::Regex;

use super::finding::{
    CUSTOM, Certainty, MASK, PRIVATE_ADDRESS, PRIVATE_KEY, SecretMatch, SecretMatches, USER,
};
use super::rules::files::SecretOrigin;
use super::rules::{self, emails, hinted, key_blocks};
use super::unescaped::UnescapedLine;
use super::{encoded, keywords, lines, placeholder, shape, wrapped};
use crate::config;

/// How many encodings may lie on top of each other.
const DEEPEST: usize = 3;

pub struct SecretFinder {
    pub settings: config::Redact,
    /// The entries of `allow` that are also valid patterns, made to match a whole value.
    allowed: Vec<Regex>,
}

impl SecretFinder {
    pub fn new(settings: &config::Redact) -> Self {
        let allowed =
            settings.allow.iter().filter_map(|entry| Regex::new(&format!("^(?:{entry})$")).ok()).collect();
        Self { settings: settings.clone(), allowed }
    }

    /// The findings may overlap. `lead` is what stood before the text: see `transcript::visit`.
    pub fn find(&self, text: &str, lead: &str) -> Vec<SecretMatch> {
        if text.is_empty() {
            return Vec::new();
        }
        let text = placeholder::masked(text);
        let mut findings = self.scan(&text, 0);
        let may_need_hint = !lead.is_empty() && shape::is_key_like(&text);
        if may_need_hint || !keywords::find(lead).is_empty() {
            let is_one_line = !text.contains('\n');
            // A string of JSON is one value, whatever spaces and quotes it holds.
            if is_one_line && lead.ends_with(' ') {
                let quoted = format!("{lead}\"{}\"", text.replace(['"', '\\'], "?"));
                findings.extend(self.scan_led(&quoted, lead.len() + 1, &text));
            }
            if !is_one_line || !lead.ends_with(": ") {
                findings.extend(self.scan_led(&[lead, &text].concat(), lead.len(), &text));
            }
        }
        findings.retain(|finding| self.is_wanted(finding));
        findings
    }

    /// What is secret in `output` only because it came from `origin`.
    pub fn find_from(&self, origin: SecretOrigin, output: &str) -> Vec<SecretMatch> {
        let output = placeholder::masked(output);
        let mut found = SecretMatches::new(&output);
        origin.find(&output, &mut found);
        found.list.retain(|finding| self.is_wanted(finding));
        found.list
    }

    /// What is found in `text` when it is read as part of `led`, where it starts at `offset`.
    fn scan_led(&self, led: &str, offset: usize, text: &str) -> Vec<SecretMatch> {
        let mut findings = self.scan(led, 0);
        findings.retain_mut(|SecretMatch { span, value, .. }| {
            let is_as_written = led[span.clone()] == *value;
            *span = span.start.saturating_sub(offset)..span.end.saturating_sub(offset).min(text.len());
            if span.start < span.end && is_as_written {
                text[span.clone()].clone_into(value);
            }
            span.start < span.end
        });
        findings
    }

    fn scan(&self, text: &str, depth: usize) -> Vec<SecretMatch> {
        let mut hits = keywords::find(text);
        hits.retain(|(keyword, rule)| rules::is_promising(text, keyword, *rule));
        let mut found = SecretMatches::new(text);
        rules::apply(text, &hits, &mut found);
        let mut places: Vec<_> = hits.iter().map(|(keyword, _)| keyword.start).collect();
        let long_run = encoded::next_long_run(text, 0);
        // Both of these start from a generated word, and most texts have none.
        if long_run.is_some_and(|start| hinted::next_core(text, start).is_some()) {
            hinted::find_all(text, &mut found);
            places.extend(wrapped::first_lines(text));
        }
        if self.settings.emails || !self.settings.patterns.is_empty() {
            self.scan_for_settings(text, &mut found);
            // A site's own patterns have no keywords, so any escape may hide one.
            places.extend(memchr::memchr2_iter(b'\\', b'%', text.as_bytes()));
        }
        places.sort_unstable();
        let mut findings = found.list;
        if depth < DEEPEST {
            self.scan_unescaped(text, &places, depth, &mut findings);
            if long_run.is_some() {
                self.scan_base64(text, depth, &mut findings);
            }
        }
        findings
    }

    fn scan_for_settings<'a>(&self, text: &'a str, found: &mut SecretMatches<'a>) {
        if self.settings.emails {
            emails::find(text, found);
        }
        for pattern in &self.settings.patterns {
            // A match that runs over a placeholder counts on each side of it.
            for piece in pattern.regex().find_iter(text).flat_map(|matched| matched.as_str().split(MASK)) {
                found.sure(piece, CUSTOM);
            }
        }
    }

    /// Reads again the line at each of `places`, if it is escaped, continued or wrapped.
    fn scan_unescaped(&self, text: &str, places: &[usize], depth: usize, findings: &mut Vec<SecretMatch>) {
        let mut read = 0;
        for &place in places {
            if place < read {
                continue;
            }
            let line_break = memchr::memrchr2(b'\n', b'\r', &text.as_bytes()[read..place]);
            let line = UnescapedLine::of_line(text, line_break.map_or(read, |at| read + at + 1));
            read = line.source.end;
            if line.differs() {
                for finding in self.scan(&line.text, depth + 1) {
                    findings.push(SecretMatch { span: line.original(&finding.span), ..finding });
                }
            }
        }
    }

    /// A run of base64 that holds a secret goes whole.
    fn scan_base64(&self, text: &str, depth: usize, findings: &mut Vec<SecretMatch>) {
        let mut read = 0;
        for run in encoded::runs(text) {
            if run.start < read {
                continue;
            }
            let opening = lines::ahead(text, run.start, 24);
            let is_key = key_blocks::is_encoded_key(opening);
            if !is_key && encoded::decode_text(lines::ahead(opening, 0, 12)).is_none() {
                continue;
            }
            let (span, digits) = encoded::unwrapped(text, run);
            read = span.end;
            if is_key {
                findings.push(SecretMatch {
                    span,
                    kind: PRIVATE_KEY,
                    value: digits,
                    certainty: Certainty::Sure,
                });
            } else if let Some(decoded) = encoded::decode_text(&digits) {
                for finding in self.scan(&placeholder::masked(&decoded), depth + 1) {
                    findings.push(SecretMatch { span: span.clone(), ..finding });
                }
            }
        }
    }

    /// An allowed user's name is still wanted here, since it shows where that name ends in a flattened path.
    fn is_wanted(&self, SecretMatch { kind, value, .. }: &SecretMatch) -> bool {
        (*kind == USER || !self.is_allowed(value))
            && (self.settings.private_addresses || *kind != PRIVATE_ADDRESS)
    }

    pub fn is_allowed(&self, value: &str) -> bool {
        self.settings.allow.iter().any(|entry| entry == value)
            || self.allowed.iter().any(|pattern| pattern.is_match(value))
    }
}
