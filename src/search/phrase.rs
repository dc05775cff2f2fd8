//! Whether a query's words stand together in a text. The index has no positions, so this is told from
//! the text of the best candidates. `static/search-text.js` does the same in the browser.

use std::borrow::Cow;

use super::query::{MOST_WORDS, is_number};
use super::tokens::{TermKind, Tokenizer};
use crate::base::diagnostic::Span;
use crate::text::english;

/// How nearly one line has the query, from worst to best.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Closeness {
    #[default]
    Apart,
    /// The line has the words in order, with other numbers among them.
    ButForNumbers,
    /// The line has the words in order with none between, as `StatusServerError` has `server error`.
    Together,
    /// The words are together, and are joined as in the query: by a space, or by the same marks.
    AsTyped,
}

/// The words of a query, in order. It has none if their order cannot matter.
pub struct Phrase {
    words: Vec<PhraseWord>,
    /// Whether the query has a name or punctuation in it, and so was likelier copied than remembered.
    pub is_literal: bool,
}

struct PhraseWord {
    word: LineWord,
    inflections: Vec<String>,
    /// The last word may be half typed.
    is_prefix: bool,
}

struct LineWord {
    term: String,
    span: Span,
    /// What lies between it and the word before, or one space if that has any.
    joint: Cow<'static, str>,
}

impl Phrase {
    pub fn new(query: &str) -> Self {
        let words = words_of(&mut Tokenizer::default(), query);
        let count = words.len();
        let has_name = words.iter().skip(1).any(|word| word.joint != " ");
        let is_literal = has_name || query.contains(|c: char| c.is_ascii_punctuation());
        let sought = |(position, word): (usize, LineWord)| PhraseWord {
            // The plural of a name is another name.
            inflections: if position == 0 || word.joint == " " {
                english::inflections(&word.term)
            } else {
                Vec::new()
            },
            is_prefix: position + 1 == count && word.term.chars().count() > 1,
            word,
        };
        let most = if count > 1 { MOST_WORDS } else { 0 };
        Self { words: words.into_iter().enumerate().take(most).map(sought).collect(), is_literal }
    }

    pub fn is_empty(&self) -> bool {
        self.words.is_empty()
    }

    /// How nearly the best line of `text` has the phrase, and the offset at which it first does.
    pub fn find(&self, text: &str) -> (Closeness, usize) {
        let mut best = (Closeness::Apart, 0);
        if self.is_empty() {
            return best;
        }
        let mut tokenizer = Tokenizer::default();
        let starts: Vec<_> = self.words.iter().map(PhraseWord::start).collect();
        let mut line_start = 0;
        for (line, lower) in text.split('\n').zip(text.to_ascii_lowercase().split('\n')) {
            // Splitting is slow, and a line of ASCII must have each word but for its ending.
            let may_match = starts.iter().all(|start| lower.contains(start)) || !line.is_ascii();
            let words = if may_match { words_of(&mut tokenizer, line) } else { Vec::new() };
            let (closeness, offset) = self.find_in_line(&words);
            if closeness > best.0 {
                best = (closeness, line_start + offset);
            }
            if closeness == Closeness::AsTyped {
                break;
            }
            line_start += line.len() + 1;
        }
        best
    }

    fn find_in_line(&self, words: &[LineWord]) -> (Closeness, usize) {
        let mut together = None;
        for run in words.windows(self.words.len()) {
            let pairs = || self.words.iter().zip(run);
            if !pairs().all(|(sought, word)| sought.matches(word)) {
                continue;
            }
            if pairs().skip(1).all(|(sought, word)| sought.word.joint == word.joint) {
                return (Closeness::AsTyped, run[0].span.start);
            }
            together.get_or_insert(run[0].span.start);
        }
        if let Some(offset) = together {
            return (Closeness::Together, offset);
        }

        let sought: Vec<_> = self.words.iter().filter(|sought| !is_number(&sought.word.term)).collect();
        let words: Vec<_> = words.iter().filter(|word| !is_number(&word.term)).collect();
        if sought.len() > 1 {
            for run in words.windows(sought.len()) {
                if sought.iter().zip(run).all(|(sought, word)| sought.matches(word)) {
                    return (Closeness::ButForNumbers, run[0].span.start);
                }
            }
        }
        (Closeness::Apart, 0)
    }
}

impl PhraseWord {
    /// What every word that it matches starts with. A number may be missing altogether.
    fn start(&self) -> &str {
        let mut start = if is_number(&self.word.term) { "" } else { &self.word.term };
        while !self.inflections.iter().all(|inflection| inflection.starts_with(start)) {
            start = &start[..start.len() - 1];
        }
        start
    }

    fn matches(&self, word: &LineWord) -> bool {
        word.term == self.word.term
            || self.inflections.contains(&word.term)
            || (self.is_prefix && word.term.starts_with(&self.word.term))
    }
}

fn words_of(tokenizer: &mut Tokenizer, line: &str) -> Vec<LineWord> {
    let mut words = Vec::new();
    let mut end = 0;
    tokenizer.split(line, |term, kind, span| {
        if kind == TermKind::Part {
            let gap = &line[end..span.start];
            let joint = if gap.contains([' ', '\t', '\n']) { " ".into() } else { gap.to_owned().into() };
            end = span.end;
            words.push(LineWord { term: term.text.to_owned(), span, joint });
        }
    });
    words
}
