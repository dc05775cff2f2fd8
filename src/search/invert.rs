//! Turns items into a segment. A table is written whenever enough is pending, which bounds memory.

use std::io::{self, Write};

use super::item::{ItemHead, SYMPTOM_PREFIX, SYMPTOMS_LABEL, SearchItem};
use super::pending::PendingTable;
use super::postings::{Impact, MOST_IMPACT};
use super::segment::{SegmentContents, SegmentWriter};
use super::tokens::{Term, TermKind, Tokenizer};

/// BM25's constants. Lengths are measured against fixed ones in place of the corpus's average, so
/// that one item's postings do not depend on the others.
const K1: f32 = 1.2;
const B: f32 = 0.75;
const USUAL_MESSAGE_TERMS: f32 = 300.0;
const USUAL_ARTICLE_TERMS: f32 = 1200.0;
/// How many uses a word counts for in an article's title, in a heading, and in a hypothesis's claim.
/// `static/search-engine.js` has the figures for hypotheses too, to index a table of them.
const TITLE_WEIGHT: u32 = 5;
const HEADING_WEIGHT: u32 = 3;
const CLAIM_WEIGHT: u32 = 2;

/// A table ends when it reaches either of these.
const MOST_POSTINGS: usize = 1_000_000;
const MOST_TERMS: usize = 120_000;

pub struct Inverter<W> {
    writer: SegmentWriter<W>,
    tokenizer: Tokenizer,
    table: PendingTable,
    /// How many items have been added.
    count: u32,
}

impl<W: Write> Inverter<W> {
    pub fn new(out: W) -> Self {
        Self {
            writer: SegmentWriter::new(out),
            tokenizer: Tokenizer::default(),
            table: PendingTable::default(),
            count: 0,
        }
    }

    pub fn add(&mut self, item: &SearchItem) {
        let weight = match item.head {
            ItemHead::Article { .. } => TITLE_WEIGHT,
            ItemHead::Hypothesis { .. } => CLAIM_WEIGHT,
            ItemHead::Message { .. } => 1,
        };
        if !matches!(item.head, ItemHead::Message { .. }) {
            self.writer.add_item(item);
        }
        let mut length = self.count_terms(item, item.head.text(), weight);
        for section in &item.sections {
            length += self.count_terms(item, &section.heading, HEADING_WEIGHT);
            for piece in &section.pieces {
                length += self.count_terms(item, piece, 1);
                if section.label == SYMPTOMS_LABEL {
                    self.count_symptom_terms(piece);
                }
            }
        }

        let relative_length = match item.head {
            ItemHead::Article { .. } => length as f32 / USUAL_ARTICLE_TERMS,
            // A claim is no less about its words for having a long reason.
            ItemHead::Hypothesis { .. } => 1.0,
            ItemHead::Message { .. } => length as f32 / USUAL_MESSAGE_TERMS,
        };
        let damping = K1 * (1.0 - B + B * relative_length);
        self.table.end_item(self.count, |uses| {
            1 + (f32::from(MOST_IMPACT - 1) * uses as f32 / (uses as f32 + damping)) as Impact
        });
        self.count += 1;
        if self.table.posting_count() >= MOST_POSTINGS || self.table.vocabulary.len() >= MOST_TERMS {
            self.write_table();
        }
    }

    pub fn finish(mut self) -> io::Result<SegmentContents> {
        if self.table.posting_count() > 0 {
            self.write_table();
        }
        self.writer.finish(self.count)
    }

    /// Counts the terms of `text`, which is part of the current item, and gives their number.
    fn count_terms(&mut self, item: &SearchItem, text: &str, weight: u32) -> usize {
        let mut length = 0;
        let count = |term: Term, _, _| {
            self.table.vocabulary.count(term, weight);
            length += 1;
        };
        match item.head {
            ItemHead::Message { .. } => self.tokenizer.split(text, count),
            ItemHead::Article { .. } | ItemHead::Hypothesis { .. } => {
                self.tokenizer.split_with_compounds(text, count)
            }
        }
        length
    }

    fn count_symptom_terms(&mut self, symptom: &str) {
        let mut prefixed = String::new();
        self.tokenizer.split(symptom, |term, kind, _| {
            if kind == TermKind::Part {
                prefixed.extend([SYMPTOM_PREFIX, term.text, " "]);
            }
        });
        self.tokenizer.split(&prefixed, |term, kind, _| {
            if kind == TermKind::Whole {
                self.table.vocabulary.count(term, 1);
            }
        });
    }

    fn write_table(&mut self) {
        std::mem::take(&mut self.table).finish(|text, postings| self.writer.add_term(text, postings));
        self.writer.end_table();
    }
}
