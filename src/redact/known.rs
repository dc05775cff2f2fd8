//! A password that was recognised beside its name is still that password when it stands alone. A guess
//! is never sought elsewhere, since one wrong guess would take a word out of the whole conversation.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::OnceLock;

use aho_corasick::{AhoCorasick, MatchKind};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

use super::finding::{
    Certainty, EMAIL, MASK, PASSWORD, PERSON, PRIVATE_ADDRESS, PRIVATE_KEY, SecretMatch, SecretMatches, USER,
};
use super::people::{Naming, People};
use super::rules::key_blocks;
use super::rules::named::name;
use super::{encoded, lines, placeholder, shape};
use crate::base::diagnostic::Span;
use crate::base::{ansi, slug};
use crate::transcript::Transcript;

/// The secrets that have been found. It lives in memory only, and cannot be printed or stored.
#[derive(Clone, Default)]
pub struct KnownSecrets {
    /// By each way in which a secret may be written: the secret, and its kind.
    spellings: BTreeMap<String, (String, &'static str)>,
    /// Whether part of a private key was found, so that the rest may stand anywhere.
    has_cut_key: bool,
    searcher: OnceLock<AhoCorasick>,
    /// Empty unless the site redacts people.
    pub(super) people: People,
}

impl KnownSecrets {
    pub fn is_empty(&self) -> bool {
        self.spellings.is_empty() && !self.has_cut_key && self.people.is_empty()
    }

    pub fn extend(&mut self, other: &Self) {
        for (spelling, secret) in &other.spellings {
            self.spellings.entry(spelling.clone()).or_insert_with(|| secret.clone());
        }
        self.has_cut_key |= other.has_cut_key;
        self.people.extend(&other.people);
        self.searcher.take();
    }

    /// Whether [`KnownSecrets::redact`] would change the transcript.
    pub fn is_in(&self, transcript: &Transcript) -> bool {
        let is_in_text = |text: &str| {
            let layers = ansi::hidden_layers(text);
            layers.iter().chain([&ansi::plain(text)]).any(|layer| !self.find(layer).is_empty())
        };
        let mut is_in = false;
        if !self.is_empty() {
            transcript.read_text(&mut |text| is_in = is_in || is_in_text(text));
        }
        is_in
    }

    /// A name that was made from words which hold a secret, with `…` in the secret's place.
    pub fn hidden_in_name(&self, name: &str) -> Option<String> {
        const SHORTEST: usize = 6;
        let mut hidden = name.to_owned();
        for (value, _) in self.spellings.values() {
            let slug = slug::segment(value);
            if slug.len() < SHORTEST {
                continue;
            }
            hidden = hidden.replace(&slug, "…");
            // A long title is cut short, perhaps inside the secret.
            let is_start_of_secret =
                |end: &str| end.len() >= SHORTEST && shape::is_mixed(end) && slug.starts_with(end);
            if let Some((at, _)) = hidden.char_indices().find(|(at, _)| is_start_of_secret(&hidden[*at..])) {
                hidden.replace_range(at.., "…");
            }
        }
        (hidden != name).then_some(hidden)
    }

    pub(super) fn learn(&mut self, SecretMatch { value, kind, certainty, .. }: &SecretMatch) {
        const IN_URL: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.').remove(b'~');
        self.has_cut_key |= *kind == PRIVATE_KEY && key_blocks::is_cut(value);
        if *certainty == Certainty::Guess
            || self.spellings.contains_key(value)
            || !is_distinctive(value, kind)
        {
            return;
        }
        let spellings = [
            value.clone(),
            utf8_percent_encode(value, IN_URL).to_string(),
            value.replace('\\', "\\\\").replace('"', "\\\""),
            encoded::encode(value),
            // `echo` adds a line break.
            encoded::encode(&format!("{value}\n")),
        ];
        for spelling in spellings.into_iter().chain(with_start_replaced(value)) {
            self.spellings.entry(spelling).or_insert_with(|| (value.clone(), kind));
        }
        self.searcher.take();
    }

    pub(super) fn forget(&mut self, values: &BTreeSet<String>) {
        self.spellings.retain(|_, (value, _)| !values.contains(value));
        self.searcher.take();
    }

    pub(super) fn find(&self, text: &str) -> Vec<SecretMatch> {
        if self.is_empty() {
            return Vec::new();
        }
        let text = placeholder::masked(text);
        let mut found = SecretMatches::new(&text);
        if self.has_cut_key {
            key_blocks::find_loose_lines(&text, &mut found);
        }
        let searcher = self.searcher.get_or_init(|| {
            let built =
                AhoCorasick::builder().match_kind(MatchKind::LeftmostLongest).build(self.spellings.keys());
            built.expect("the secrets of one conversation fit in an automaton")
        });
        for mut span in searcher.find_iter(text.as_ref()).map(|matched| matched.range()) {
            let (value, kind) = &self.spellings[&text[span.clone()]];
            if text[span.clone()].starts_with(MASK) {
                // The placeholder stays, and so does the separator after it.
                span.start += 2;
            }
            if !is_part_of_other(lines::behind(&text, span.start, 4), &text[span.clone()], &text[span.end..])
            {
                found.list.push(SecretMatch { span, kind, value: value.clone(), certainty: Certainty::Sure });
            }
        }
        for Naming { span, bearers, .. } in self.people.find(&text) {
            found.list.push(person(span, bearers));
        }
        found.list
    }
}

/// How a secret with separators in it stands once a rule has taken its start for the whole, as happens
/// to `--password heron lake otter` in a list of processes.
fn with_start_replaced(value: &str) -> Vec<String> {
    const MOST_SEPARATORS: usize = 4;
    const SHORTEST_REST: usize = 5;
    let mut spellings = Vec::new();
    for (at, _) in value.match_indices([' ', ';', ',', '&', '"', '\'']).take(MOST_SEPARATORS) {
        if value.len() - at > SHORTEST_REST {
            spellings.push(format!("{MASK}{}", &value[at..]));
        }
    }
    spellings
}

/// A name that several people share gets a label of its own, which says nothing false.
pub(super) fn person(span: Span, bearers: &BTreeSet<String>) -> SecretMatch {
    let value = bearers.iter().map(|name| format!("{PERSON} {name}\n")).collect();
    SecretMatch { span, kind: PERSON, value, certainty: Certainty::Sure }
}

/// Whether the value could hardly stand in a text for any other reason.
fn is_distinctive(value: &str, kind: &str) -> bool {
    /// What people leave as a password while they develop, and also write for other reasons.
    const DEFAULTS: &str = "administrator authentication development elasticsearch integration placeholder";
    if [USER, PRIVATE_ADDRESS, EMAIL].contains(&kind) || !(7..1024).contains(&value.len()) {
        return false;
    }
    // Words with a number among them, such as `Step 6.3`, are no key.
    if (shape::is_mixed(value) && !value.contains(' ')) || shape::is_random(value) {
        return true;
    }
    let is_name = shape::words(value).any(|word| name::is_telling_word(word) || shape::is_common_word(word));
    let is_long = value.len() >= if shape::words(value).count() > 1 { 10 } else { 11 };
    let is_unusual =
        shape::is_password_like(value) || (is_long && !is_name && !shape::is_among(value, DEFAULTS));
    kind == PASSWORD && is_unusual
}

/// Whether a match is only part of a longer hash, or of a longer word.
fn is_part_of_other(before: &str, matched: &str, after: &str) -> bool {
    // An escape such as `\n` or `%3D` ends in a letter, and is no part of what follows it.
    let follows_escape = before.contains(['\\', '%']);
    let touches = |is_alike: fn(char) -> bool| {
        after.starts_with(is_alike) || (before.ends_with(is_alike) && !follows_escape)
    };
    if shape::is_hex(matched) {
        return touches(|c| c.is_ascii_hexdigit());
    }
    shape::is_name_like(matched)
        && !before.ends_with("-p")
        && touches(|c| c.is_ascii_alphabetic() || "_-".contains(c))
}
