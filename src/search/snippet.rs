//! The part of a result that shows why it is one.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use super::item::Section;
use super::phrase::Closeness;
use super::query::Results;
use super::tokens::Tokenizer;
use crate::base::diagnostic::Span;
use crate::text::excerpt::Window;

pub const WINDOW: Window = Window { before: 70, length: 240 };

pub struct Snippet {
    /// That of its section.
    pub anchor: String,
    /// Stretches of text, and whether each is a match.
    pub pieces: Vec<(String, bool)>,
}

/// Cuts from the first section in which the words stand closest together, or else from the first that
/// has the most telling of them. It leads to that section, unless the title matches as well.
pub fn cut(title: &str, sections: &[Section], results: &Results) -> Snippet {
    let mut tokenizer = Tokenizer::default();
    let in_title = Matches::new(&mut tokenizer, title.to_owned(), results).merit;
    let mut best: Option<(&Section, Matches)> = None;
    for section in sections {
        let matches = Matches::new(&mut tokenizer, section.text(), results);
        if best.as_ref().is_none_or(|(_, best)| matches.merit > best.merit || best.text.is_empty()) {
            best = Some((section, matches));
        }
    }
    let (section, matches) = best.expect("an item has a section");
    let anchor = if matches.merit > in_title { &section.anchor } else { &sections[0].anchor };
    Snippet { anchor: anchor.clone(), pieces: matches.into_pieces() }
}

/// The terms of a query in one text.
struct Matches {
    text: String,
    spans: Vec<Span>,
    /// How close together they stand, and then how telling they are.
    merit: (Closeness, u32),
    /// The offset that a snippet should show.
    centre: usize,
}

struct Occurrence<'a> {
    span: Span,
    /// The word of the query that it is a form of.
    word: &'a str,
    weight: u32,
    line: usize,
}

impl Matches {
    fn new(tokenizer: &mut Tokenizer, text: String, results: &Results) -> Self {
        let breaks: Vec<_> = memchr::memchr_iter(b'\n', text.as_bytes()).collect();
        let mut found = Vec::new();
        tokenizer.split(&text, |term, _, span| {
            if let Some((word, weight)) = results.terms.get(term) {
                let line = breaks.partition_point(|offset| *offset < span.start);
                found.push(Occurrence { span, word, weight: *weight, line });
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
        let merit = (closeness, weight_of(&found));
        Self { text, spans: found.into_iter().map(|found| found.span).collect(), merit, centre }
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

/// How telling some occurrences are together, with each word of the query counted once.
fn weight_of(found: &[Occurrence]) -> u32 {
    let words: BTreeSet<_> = found.iter().map(|found| (found.word, found.weight)).collect();
    words.iter().map(|(_, weight)| weight).sum()
}

/// With one space for each run of white space and control characters.
fn on_one_line(text: &str) -> String {
    let mut line: Vec<_> =
        text.chars().map(|c| if c.is_whitespace() || c.is_control() { ' ' } else { c }).collect();
    line.dedup_by(|a, b| (*a, *b) == (' ', ' '));
    line.into_iter().collect()
}
