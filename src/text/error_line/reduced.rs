//! One line of text, reduced to what stays the same between two occurrences of an error.

use std::collections::HashSet;
use std::sync::LazyLock;

use regex::Regex;

use super::grammar::GRAMMAR;

/// How many characters of a line are read.
const LONGEST: usize = 2000;

/// How much a word does to tell one error from another.
pub type WordWeight = u32;
/// A word that any error may have.
const FILLER: WordWeight = 0;
/// A word of the system's own errors, which unrelated failures end in.
const STOCK: WordWeight = 1;
pub const DISTINCTIVE: WordWeight = 2;

#[derive(Default)]
pub struct ReducedLine {
    pub words: Vec<ReducedWord>,
    /// The position of the message's first word. Any before it are a log's prefix, or a wrapper.
    pub start: usize,
    /// The message's exception types and error codes.
    pub kinds: Vec<String>,
    /// Whether something such as `error:` or `KeyError:` marks it as an error.
    pub is_labelled: bool,
}

pub struct ReducedWord {
    pub written: String,
    /// What is compared: in lower case, and singular unless it is a quoted name.
    pub key: String,
    pub weight: WordWeight,
    pub starts_clause: bool,
}

struct CompiledGrammar {
    rewrites: Vec<(Regex, &'static str)>,
    token: Regex,
    detail: Regex,
    lasting: Regex,
    filler: HashSet<&'static str>,
    stock: HashSet<&'static str>,
}

static COMPILED: LazyLock<CompiledGrammar> = LazyLock::new(|| CompiledGrammar {
    rewrites: GRAMMAR.rewrites.iter().map(|(pattern, with)| (pattern.compile(), *with)).collect(),
    token: GRAMMAR.token.compile(),
    detail: GRAMMAR.detail.compile(),
    lasting: GRAMMAR.lasting.compile(),
    filler: GRAMMAR.filler.split(' ').collect(),
    stock: GRAMMAR.stock.split(' ').collect(),
});

impl ReducedLine {
    pub fn parse(text: &str) -> Self {
        let mut text: String = text.trim_end().chars().take(LONGEST).collect();
        for (pattern, replacement) in &COMPILED.rewrites {
            // A replacement with `$1` makes room for captures before it looks, and few patterns match any one line.
            if pattern.is_match(&text) {
                text = pattern.replace_all(&text, *replacement).into_owned();
            }
        }

        let mut line = Self::default();
        let mut starts_clause = true;
        // How many words and kinds came before the latest label.
        let mut label = None;
        let mut first_kind = 0;
        for token in COMPILED.token.find_iter(&text).map(|token| token.as_str()) {
            if token == "¶" {
                // In `TypeError: Error: …` both labels belong to one message.
                if label.is_none_or(|(words, _)| words < line.words.len()) {
                    label = Some((line.words.len(), line.kinds.len()));
                }
                starts_clause = true;
            } else if let Some(kind) = token.strip_prefix('⟦') {
                line.kinds.push(kind.trim_end_matches('⟧').to_owned());
            } else if !token.contains(char::is_alphanumeric) {
                starts_clause = true;
            } else if !COMPILED.detail.is_match(token) || COMPILED.lasting.is_match(token) {
                let word = ReducedWord::new(token, starts_clause);
                // The message starts at the last label that has something to say.
                if word.weight > FILLER
                    && let Some(before) = label
                {
                    (line.start, first_kind) = before;
                }
                line.words.push(word);
                starts_clause = false;
            }
        }
        line.is_labelled = label.is_some();
        line.kinds.drain(..first_kind);
        line
    }

    pub fn message(&self) -> &[ReducedWord] {
        &self.words[self.start..]
    }

    /// Filler alone names no error, and nor does one bare word such as `Killed`.
    pub fn could_name_an_error(&self) -> bool {
        weight(self.message()) > 0 && self.message().len() + self.kinds.len() > 1
    }

    /// Whether a clause starts or ends just before the word at `position`.
    pub fn breaks_at(&self, position: usize) -> bool {
        self.words.get(position).is_none_or(|word| word.starts_clause)
    }
}

impl ReducedWord {
    fn new(token: &str, starts_clause: bool) -> Self {
        let written = token.trim_matches(['\'', '"', '`', '‘', '’']);
        let is_quoted = !token.ends_with(written) && !token.starts_with(written);
        let lower = written.to_lowercase().replace('’', "'");
        let singular = match lower.strip_suffix('s') {
            Some(stem) if stem.chars().count() > 2 && !stem.ends_with('s') => stem,
            _ => &lower,
        };
        let is_among = |words: &HashSet<&str>| words.contains(lower.as_str()) || words.contains(singular);
        // A quoted word is a name, however common: `KeyError: 'status'`.
        let (key, weight) = if is_quoted {
            (lower.as_str(), DISTINCTIVE)
        } else if is_among(&COMPILED.filler) {
            (singular, FILLER)
        } else if is_among(&COMPILED.stock) {
            (singular, STOCK)
        } else {
            (singular, DISTINCTIVE)
        };
        Self { written: written.to_owned(), key: key.to_owned(), weight, starts_clause }
    }
}

pub fn weight(words: &[ReducedWord]) -> WordWeight {
    words.iter().map(|word| word.weight).sum()
}
