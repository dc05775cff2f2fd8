//! What a document has that few others would: its errors, identifiers and files.
//!
//! A document keeps a bounded number of each, so that comparing documents costs their number.

mod errors;
mod names;

use std::cmp::Reverse;
use std::collections::HashMap;

use borsh::{BorshDeserialize, BorshSerialize};
use xxhash_rust::xxh3::xxh3_64;

use super::Passage;
use crate::base::diagnostic::Span;
use crate::content::front_matter::FrontMatter;

#[derive(Debug, BorshSerialize, BorshDeserialize)]
pub struct Clue {
    /// Two documents share a clue if both have its key. A document has each key once.
    pub key: u64,
    pub kind: ClueKind,
    /// As this document writes it.
    pub text: Box<str>,
}

/// In order from the strongest sign that two documents are related to the weakest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, BorshSerialize, BorshDeserialize)]
pub enum ClueKind {
    Error,
    /// Words in backticks, which count only if another document has them as an error.
    Phrase,
    Identifier,
    File,
}

impl ClueKind {
    /// How many of this kind a document keeps.
    fn most(self) -> usize {
        match self {
            Self::Error | Self::Phrase | Self::File => 16,
            Self::Identifier => 32,
        }
    }
}

/// A document's clues, in order of kind, and then the most used first.
pub fn find(title: &str, front: &FrontMatter, passages: &[Passage]) -> Vec<Clue> {
    let mut tally = ClueTally::default();
    let mut errors = errors::ErrorClues::default();
    for symptom in front.extra_texts(FrontMatter::SYMPTOM_KEYS) {
        errors.stated(&symptom, &mut tally);
        names::in_code(&symptom, &mut tally);
    }
    // A name in the title is what the document is about, and so counts twice.
    for text in [title, title, front.summary.as_deref().unwrap_or_default()] {
        names::in_prose(text, &mut tally);
    }
    for passage in passages {
        if passage.is_code {
            errors.block(&passage.text, &mut tally);
            names::in_block(&passage.text, &mut tally);
            continue;
        }
        // Skip headings, since cases that were started from one template share them.
        if passage.heading.is_none() {
            let prose = own_words(passage);
            errors.prose(&prose, &mut tally);
            names::in_prose(&prose, &mut tally);
        }
        for span in passage.quoted() {
            errors.quotation(&passage.text[span], &mut tally);
        }
        for span in &passage.code_spans {
            errors.code(&passage.text[span.clone()], &mut tally);
            names::in_code(&passage.text[span.clone()], &mut tally);
        }
    }
    tally.most_used()
}

/// A passage's text, with a line break in place of each code span and citation.
fn own_words(passage: &Passage) -> String {
    let citations = passage.citations.iter().map(|(_, words)| words);
    let mut skipped: Vec<&Span> = passage.code_spans.iter().chain(citations).collect();
    skipped.sort_by_key(|span| span.start);
    let mut text = String::new();
    let mut from = 0;
    for span in skipped {
        text += &passage.text[from..span.start.max(from)].replace('\n', " ");
        text.push('\n');
        from = from.max(span.end);
    }
    text + &passage.text[from..].replace('\n', " ")
}

/// The clues so far in order of first use, each with its number of uses.
#[derive(Default)]
struct ClueTally {
    clues: Vec<(Clue, usize)>,
    positions: HashMap<u64, usize>,
}

impl ClueTally {
    fn add(&mut self, kind: ClueKind, key: &str, text: &str) {
        let key = xxh3_64(key.as_bytes());
        let position = *self.positions.entry(key).or_insert(self.clues.len());
        match self.clues.get_mut(position) {
            None => self.clues.push((Clue { key, kind, text: text.into() }, 1)),
            Some((clue, uses)) => {
                *uses += 1;
                if kind < clue.kind {
                    (clue.kind, clue.text) = (kind, text.into());
                }
            }
        }
    }

    fn most_used(mut self) -> Vec<Clue> {
        self.clues.sort_by_key(|(clue, uses)| (clue.kind, Reverse(*uses)));
        let mut kept: Vec<Clue> = Vec::new();
        let mut of_kind = 0;
        for (clue, _) in self.clues {
            if kept.last().is_some_and(|last| last.kind != clue.kind) {
                of_kind = 0;
            }
            if of_kind < clue.kind.most() {
                of_kind += 1;
                kept.push(clue);
            }
        }
        kept.shrink_to_fit();
        kept
    }
}
