//! The part of a result that shows why it is one.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use super::item::ItemSection;
use super::phrase::Closeness;
use super::ranking::Ranking;
use super::tokens::Tokenizer;
use crate::base::diagnostic::Span;
use crate::text::excerpt::Window;

pub const WINDOW: Window = Window { before: 70, length: 240 };

pub struct Snippet {
    /// The anchor of the section that the result leads to.
    pub anchor: String,
    /// Stretches of text, and whether each is a match.
    pub pieces: Vec<(String, bool)>,
}

/// Cuts from the first section in which the words stand closest together, or else from the first that
/// has the rarest of them. It leads to that section, unless the title matches as well.
pub fn cut(title: &str, sections: &[ItemSection], results: &Ranking) -> Snippet {
    let mut tokenizer = Tokenizer::default();
    let in_title = TextMatches::new(&mut tokenizer, title.to_owned(), results).rank;
    let mut best: Option<(&ItemSection, TextMatches)> = None;
    for section in sections {
        let matches = TextMatches::new(&mut tokenizer, section.text(), results);
        if best.as_ref().is_none_or(|(_, best)| matches.rank > best.rank || best.text.is_empty()) {
            best = Some((section, matches));
        }
    }
    let (section, matches) = best.expect("an item has a section");
    let anchor = if matches.rank > in_title { &section.anchor } else { &sections[0].anchor };
    Snippet { anchor: anchor.clone(), pieces: matches.into_pieces() }
}

/// The terms of a query in one text.
struct TextMatches {
    text: String,
    spans: Vec<Span>,
    /// How close together the terms stand, and then their summed weight.
    rank: (Closeness, u32),
    /// The offset that a snippet should show.
    centre: usize,
}

struct TermOccurrence<'a> {
    span: Span,
    /// The word of the query that it is a form of.
    word: &'a str,
    weight: u32,
    line: usize,
}

impl TextMatches {
    fn new(tokenizer: &mut Tokenizer, text: String, results: &Ranking) -> Self {
        let breaks: Vec<_> = memchr::memchr_iter(b'\n', text.as_bytes()).collect();
        let mut found = Vec::new();
        tokenizer.split_with_compounds(&text, |term, _, span| {
            if let Some((word, weight)) = results.terms.get(term.text) {
                let line = breaks.partition_point(|offset| *offset < span.start);
                found.push(TermOccurrence { span, word, weight: *weight, line });
            }
        });
        let (closeness, mut centre) = results.phrase.find(&text);
        if closeness == Closeness::Apart {
            let lines = found.chunk_by(|a, b| a.line == b.line);
            let best_line = lines.min_by_key(|line| Reverse(weight_of(line))).unwrap_or_default();
            centre = best_line
                .iter()
                .min_by_key(|found| Reverse(found.weight))
                .map_or(0, |found| found.span.start);
        }
        let rank = (closeness, weight_of(&found));
        Self { text, spans: found.into_iter().map(|found| found.span).collect(), rank, centre }
    }

    fn into_pieces(self) -> Vec<(String, bool)> {
        let Self { text, mut spans, centre, .. } = self;
        let Span { start, end } = WINDOW.span(&text, centre);
        let mut pieces = Vec::new();
        if start > 0 {
            pieces.push(("…".to_owned(), false));
        }

        let mut from = start;
        spans.sort_by_key(|span| (span.start, Reverse(span.end)));
        for span in spans {
            if (start..end).contains(&span.start) && span.end > from {
                let match_start = span.start.max(from);
                pieces.push((on_one_line(&text[from..match_start]), false));
                pieces.push((on_one_line(&text[match_start..span.end]), true));
                from = span.end;
            }
        }
        let ellipsis = if end < text.len() { "…" } else { "" };
        pieces.push((on_one_line(&text[from..end.max(from)]) + ellipsis, false));
        pieces
    }
}

/// The summed weight of some occurrences, with each word of the query counted once.
fn weight_of(found: &[TermOccurrence]) -> u32 {
    let words: BTreeSet<_> = found.iter().map(|found| (found.word, found.weight)).collect();
    words.iter().map(|(_, weight)| weight).sum()
}

/// `text` with one space for each run of white space and control characters.
fn on_one_line(text: &str) -> String {
    let mut line: Vec<_> =
        text.chars().map(|c| if c.is_whitespace() || c.is_control() { ' ' } else { c }).collect();
    line.dedup_by(|a, b| (*a, *b) == (' ', ' '));
    line.into_iter().collect()
}
