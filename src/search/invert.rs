//! Turns items into a segment. A table is written whenever enough is pending, which bounds memory.

use std::io::{self, Write};
use std::ops::Range;

use foldhash::HashMap;
use xxhash_rust::xxh3::xxh3_64;

use super::item::{ItemHead, SYMPTOM_PREFIX, SYMPTOMS_LABEL, SearchItem};
use super::postings::{self, Impact, MOST_IMPACT, Postings};
use super::segment::{SegmentContents, SegmentWriter};
use super::tokens::{TermKind, Tokenizer};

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

/// The terms of the items that have been added since a table was last written.
#[derive(Default)]
struct PendingTable {
    /// Each term's place in `terms`, by the hash of its text, which saves reading that text at each use.
    /// One full table in two billion has two terms with one hash, and they would find each other's items.
    places: HashMap<u64, u32>,
    terms: Vec<PendingTerm>,
    /// The text of the terms, end to end.
    texts: Vec<u8>,
    /// The places of the current item's terms, in order of first use.
    in_item: Vec<u32>,
    posting_count: usize,
}

/// A term's [`Postings`] so far.
#[derive(Default)]
struct PendingTerm {
    /// Where its text is in [`PendingTable::texts`].
    text: Range<usize>,
    first: u32,
    last: u32,
    rest: Vec<u8>,
    /// How often the current item has the term, with headings counting for more.
    uses: u32,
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
        let title = match &item.head {
            ItemHead::Article { title, .. } => Some((title, TITLE_WEIGHT)),
            ItemHead::Hypothesis { title, .. } => Some((title, CLAIM_WEIGHT)),
            ItemHead::Message { .. } => None,
        };
        let mut length = 0;
        if let Some((title, weight)) = title {
            self.writer.add_item(item);
            length += self.count_terms(item, title, weight);
        }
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
        self.table.posting_count += self.table.in_item.len();
        for place in self.table.in_item.drain(..) {
            let term = &mut self.table.terms[place as usize];
            let uses = std::mem::take(&mut term.uses) as f32;
            term.add_posting(
                self.count,
                1 + (f32::from(MOST_IMPACT - 1) * uses / (uses + damping)) as Impact,
            );
        }
        self.count += 1;
        if self.table.posting_count >= MOST_POSTINGS || self.table.terms.len() >= MOST_TERMS {
            self.write_table();
        }
    }

    pub fn finish(mut self) -> io::Result<SegmentContents> {
        if !self.table.terms.is_empty() {
            self.write_table();
        }
        self.writer.finish(self.count)
    }

    /// Counts the terms of `text`, which is part of the current item, and gives their number.
    fn count_terms(&mut self, item: &SearchItem, text: &str, weight: u32) -> usize {
        let mut length = 0;
        let count = |term: &str, _, _| {
            self.table.count(term, weight);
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
                prefixed.extend([SYMPTOM_PREFIX, term, " "]);
            }
        });
        self.tokenizer.split(&prefixed, |term, kind, _| {
            if kind == TermKind::Whole {
                self.table.count(term, 1);
            }
        });
    }

    fn write_table(&mut self) {
        let table = std::mem::take(&mut self.table);
        let mut in_order =
            Vec::from_iter(table.terms.iter().map(|term| (&table.texts[term.text.clone()], term)));
        in_order.sort_unstable_by_key(|(text, _)| *text);
        for (text, term) in in_order {
            self.writer.add_term(text, Postings { first: term.first, last: term.last, rest: &term.rest });
        }
        self.writer.end_table();
    }
}

impl PendingTable {
    fn count(&mut self, text: &str, weight: u32) {
        let place = *self.places.entry(xxh3_64(text.as_bytes())).or_insert_with(|| {
            let start = self.texts.len();
            self.texts.extend_from_slice(text.as_bytes());
            self.terms.push(PendingTerm { text: start..self.texts.len(), ..PendingTerm::default() });
            self.terms.len() as u32 - 1
        });
        let term = &mut self.terms[place as usize];
        if term.uses == 0 {
            self.in_item.push(place);
        }
        term.uses = term.uses.saturating_add(weight);
    }
}

impl PendingTerm {
    fn add_posting(&mut self, position: u32, impact: Impact) {
        if self.rest.is_empty() {
            self.first = position;
        } else {
            postings::push_number(&mut self.rest, position - self.last);
        }
        postings::push_impact(&mut self.rest, impact);
        self.last = position;
    }
}
