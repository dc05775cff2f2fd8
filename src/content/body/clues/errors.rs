//! The errors that a document quotes, reduced as recall reduces them.

use super::{ClueKind, ClueTally};
use crate::text::error_line::reduced::{self, DISTINCTIVE, ReducedLine, ReducedWord, WordWeight};
use crate::text::error_line::{self, LineKind};
use crate::text::excerpt;

/// The weight of words that tells one error from another.
const ENOUGH: WordWeight = 2 * DISTINCTIVE;
/// The weight that one clause of an error needs, as does a line of a block that has no label.
const AMPLE: WordWeight = 3 * DISTINCTIVE;
/// Parsing a line is slow, and a pasted log may have thousands.
const MOST_PARSED: usize = 100;
const LONGEST_SHOWN: usize = 100;

#[derive(Default)]
pub struct ErrorClues {
    parsed: usize,
}

impl ErrorClues {
    /// A text that is given as an error, as a symptom is.
    pub fn stated(&mut self, text: &str, tally: &mut ClueTally) {
        if !LineKind::of(text).is_summary() {
            self.add(ClueKind::Error, text, ENOUGH, tally);
        }
    }

    pub fn block(&mut self, text: &str, tally: &mut ClueTally) {
        for line in text.lines() {
            let is_source_code = line.trim_end().ends_with(['{', ';'])
                || line.trim_start().starts_with("# ")
                || line.trim_start().starts_with("//");
            if !is_source_code && self.parsed < MOST_PARSED && LineKind::of(line).is_reason() {
                self.add(ClueKind::Error, line, AMPLE, tally);
            }
        }
    }

    pub fn code(&mut self, text: &str, tally: &mut ClueTally) {
        if text.contains(' ') {
            match LineKind::of(text) {
                kind if kind.is_reason() => self.add(ClueKind::Error, text, ENOUGH, tally),
                kind if kind.is_summary() => {}
                _ => self.add(ClueKind::Phrase, text, ENOUGH, tally),
            }
        }
    }

    pub fn quotation(&mut self, text: &str, tally: &mut ClueTally) {
        if LineKind::of(text).is_reason() {
            self.stated(&text.replace('\n', " "), tally);
        }
    }

    pub fn prose(&mut self, text: &str, tally: &mut ClueTally) {
        for found in error_line::in_prose(text).take(MOST_PARSED) {
            let clause = found.split([',', ';']).next().unwrap_or_default();
            let sentence = clause.split(". ").next().unwrap_or_default();
            self.stated(sentence.trim_end_matches(['.', ' ', '"', '”']), tally);
        }
    }

    /// `needed` is the weight that the text must have if it has no label.
    fn add(&mut self, kind: ClueKind, text: &str, needed: WordWeight, tally: &mut ClueTally) {
        if self.parsed == MOST_PARSED {
            return;
        }
        self.parsed += 1;
        let line = ReducedLine::parse(text);
        let message = line.message();
        let shown = excerpt::clip(text, LONGEST_SHOWN);
        if reduced::weight(message) >= if line.is_labelled { ENOUGH } else { needed } {
            tally.add(kind, &key(&[], message), &shown);
        } else if !line.kinds.is_empty() && message.iter().any(|word| word.weight == DISTINCTIVE) {
            tally.add(kind, &key(&line.kinds, message), &shown);
        }
        // One program wraps another's error in words of its own.
        for clause in message.chunk_by(|_, next| !next.starts_clause) {
            if clause.len() < message.len() && reduced::weight(clause) >= AMPLE {
                tally.add(kind, &key(&[], clause), &shown);
            }
        }
    }
}

/// The key of an error. It starts with a space, so that it cannot equal the key of a name.
fn key(kinds: &[String], words: &[ReducedWord]) -> String {
    let weighty = words.iter().filter(|word| word.weight > 0).map(|word| &word.key);
    kinds.iter().chain(weighty).flat_map(|part| [" ", part]).collect()
}
