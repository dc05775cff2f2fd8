//! Tells which of the values that rules found are ordinary names of the conversation: its folders,
//! files, types, functions, variables and IDs. A name can look just like a password that a person chose,
//! and only its other uses show the difference.

use std::collections::{BTreeMap, BTreeSet};

use aho_corasick::{AhoCorasick, MatchKind};

use super::finding::{Certainty, NAMED_KINDS, SecretMatch};
use super::{lines, shape};

/// The values that were replaced and have the form of a name.
#[derive(Default)]
pub struct PossibleNames {
    /// For each, whether it was never more than a guess.
    is_guess: BTreeMap<String, bool>,
}

impl PossibleNames {
    /// `finding` was made in `text`.
    pub fn add(&mut self, text: &str, SecretMatch { span, kind, value, certainty }: &SecretMatch) {
        if NAMED_KINDS.contains(kind) && (shape::is_name_like(value) || may_be_id(value)) {
            // Only a value that stood as it is, with no encoding, can be put back.
            let is_guess = *certainty == Certainty::Guess && text[span.clone()] == *value;
            *self.is_guess.entry(value.clone()).or_insert(true) &= is_guess;
        }
    }

    pub fn is_guess(&self, value: &str) -> bool {
        self.is_guess.get(value) == Some(&true)
    }

    /// Those that are used as a name in any of the texts that `read` gives.
    pub fn used_in(&self, read: impl FnOnce(&mut dyn FnMut(&str))) -> BTreeSet<String> {
        let mut names = BTreeSet::new();
        if self.is_guess.is_empty() {
            return names;
        }
        let searcher =
            AhoCorasick::builder().match_kind(MatchKind::LeftmostLongest).build(self.is_guess.keys());
        let searcher = searcher.expect("the secrets of one conversation fit in an automaton");
        read(&mut |text| {
            for span in searcher.find_iter(text).map(|matched| matched.range()) {
                let (before, after) = (lines::behind(text, span.start, 16), lines::ahead(text, span.end, 16));
                let is_used = if may_be_id(&text[span.clone()]) {
                    is_place_of_id(before)
                } else {
                    is_place_of_name(before, after)
                };
                if is_used {
                    names.insert(text[span].to_owned());
                }
            }
        });
        names
    }
}

fn may_be_id(value: &str) -> bool {
    shape::is_uuid(value) || (value.len() >= 7 && shape::is_hex(value))
}

fn is_place_of_id(before: &str) -> bool {
    shape::words(before).last().is_some_and(|word| shape::is_among(word, "commit id sha"))
}

/// Whether the word between `before` and `after` is part of a path, or is called, declared or assigned to.
fn is_place_of_name(before: &str, after: &str) -> bool {
    const DECLARATIONS: &str = "class const def enum fn func function import interface let struct var";
    let is_in_word = |c: char| c.is_alphanumeric() || "_-".contains(c);
    if before.ends_with(is_in_word) || after.starts_with(is_in_word) {
        return false;
    }
    let is_folder = after.starts_with('/') && before.ends_with(['/', ' ']);
    let is_file = after.starts_with('.')
        && shape::is_file_name(lines::leading(after, |c| c.is_alphanumeric() || c == '.'));
    let is_code = ["(", "::", " = "].iter().any(|sign| after.starts_with(sign));
    let word_before = lines::trailing(before.strip_suffix(' ').unwrap_or_default(), char::is_alphabetic);
    is_folder || is_file || is_code || shape::is_among(word_before, DECLARATIONS)
}
