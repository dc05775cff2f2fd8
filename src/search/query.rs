//! A query as the terms to look up. `static/search-ranking.js` does the same in the browser.

use super::tokens::{LINK, TermKind, Tokenizer};
use crate::base::diagnostic::Span;
use crate::text::english;

/// The most words of a query that count. Each takes one bit of a mask.
pub const MOST_WORDS: usize = 30;
/// Tokens are compared in pairs, so the rest of a very long text is not looked at.
const MOST_TOKENS: usize = 400;

/// A bit for each of some words of the query.
pub type WordMask = u32;

pub struct ParsedQuery {
    /// The words, and then the names that stand for several of them.
    pub clauses: Vec<Clause>,
    pub words: WordMask,
    pub numbers: WordMask,
    /// The function words outside any name, unless the query has no other kind of word.
    pub fillers: WordMask,
    /// Each word that is not part of a name, and where it is.
    pub lone_words: Vec<(String, Span)>,
}

pub struct Clause {
    pub term: String,
    pub kind: TermKind,
    /// The words that the term stands for.
    pub mask: WordMask,
    /// The last word may be half typed.
    pub is_last: bool,
    /// Whether this is a name, and the query has nothing else.
    pub is_whole_query: bool,
}

struct QueryToken {
    term: String,
    kind: TermKind,
    span: Span,
}

impl QueryToken {
    fn contains(&self, inner: &Self) -> bool {
        self.span.start <= inner.span.start && inner.span.end <= self.span.end
    }
}

impl ParsedQuery {
    pub fn new(text: &str) -> Self {
        let mut tokens = Vec::new();
        Tokenizer::default().split_with_compounds(text, |term, kind, span| {
            // Links are made below, since two parts may be all that the query has of a longer identifier.
            if tokens.len() < MOST_TOKENS && kind != TermKind::Link {
                tokens.push(QueryToken { term: term.text.to_owned(), kind, span });
            }
        });
        let is_inside = |kind, inner| tokens.iter().any(|outer| outer.kind == kind && outer.contains(inner));
        let (mut words, mut names) = (Vec::new(), Vec::new());
        for token in &tokens {
            match token.kind {
                TermKind::Part if is_inside(TermKind::Pair, token) => {}
                TermKind::Part | TermKind::Pair => words.push(token),
                TermKind::Whole | TermKind::Compound | TermKind::Link => names.push(token),
            }
        }
        let links = links(text, &words);
        names.extend(&links);

        let mut query =
            Self { clauses: Vec::new(), words: 0, numbers: 0, fillers: 0, lone_words: Vec::new() };
        let mut masks = Vec::new();
        let mut in_names = 0;
        for word in &words {
            let mask = query.add_word(word, words.last().is_some_and(|last| last.term == word.term));
            masks.push(mask);
            if is_inside(TermKind::Whole, word) {
                in_names |= mask;
            } else if mask != 0 {
                query.lone_words.push((word.term.clone(), word.span.clone()));
            }
        }
        query.fillers = if query.fillers == query.words { 0 } else { query.fillers & !in_names };

        for name in names.into_iter().take(MOST_WORDS) {
            let parts = words.iter().zip(&masks).filter(|(word, _)| name.contains(word));
            query.clauses.push(Clause {
                term: name.term.clone(),
                kind: name.kind,
                mask: parts.fold(0, |all, (_, mask)| all | mask),
                is_last: false,
                is_whole_query: name.kind != TermKind::Link && words.iter().all(|word| name.contains(word)),
            });
        }
        query
    }

    /// Gives the word's bit, or 0 if the query has too many words.
    fn add_word(&mut self, QueryToken { term, kind, .. }: &QueryToken, is_last: bool) -> WordMask {
        if let Some(known) = self.clauses.iter().find(|clause| clause.term == *term) {
            return known.mask;
        }
        if self.clauses.len() == MOST_WORDS {
            return 0;
        }
        let mask = 1 << self.clauses.len();
        self.words |= mask;
        if is_number(term) {
            self.numbers |= mask;
        } else if english::is_function_word(term) {
            self.fillers |= mask;
        }
        self.clauses.push(Clause { term: term.clone(), kind: *kind, mask, is_last, is_whole_query: false });
        mask
    }

    /// The words of which a result must have one. In a pasted line, the numbers are what differs each time.
    pub fn key_words(&self) -> WordMask {
        let telling = self.words & !self.fillers;
        if telling == self.numbers { telling } else { telling & !self.numbers }
    }
}

/// A link for each two neighbouring parts of an identifier.
fn links(text: &str, words: &[&QueryToken]) -> Vec<QueryToken> {
    let mut links = Vec::new();
    for [first, second] in words.array_windows() {
        let are_words = english::is_plain(&first.term) && english::is_plain(&second.term);
        if are_words && matches!(&text[first.span.end..second.span.start], "" | "_") {
            let term = [&first.term, LINK, &second.term].concat();
            links.push(QueryToken { term, kind: TermKind::Link, span: first.span.start..second.span.end });
        }
    }
    links
}

impl Clause {
    pub fn is_word(&self) -> bool {
        matches!(self.kind, TermKind::Part | TermKind::Pair)
    }
}

pub fn is_number(term: &str) -> bool {
    term.starts_with(|c: char| c.is_ascii_digit())
        || (term.contains(|c: char| c.is_ascii_digit()) && term.chars().all(|c| c.is_ascii_hexdigit()))
}
