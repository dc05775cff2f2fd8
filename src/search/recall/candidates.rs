//! The few items that are worth reading for a question, chosen from the search index.
//!
//! The index knows which words an item has, but not their order. Only reading can tell a match.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::likeness::{AMPLE, ENOUGH, is_most};
use super::question::{RecallQuestion, SoughtLine};
use crate::search::catalogue::Id;
use crate::search::index::SearchIndex;
use crate::search::item::SYMPTOM_PREFIX;
use crate::search::lookup;
use crate::search::segment::Damaged;
use crate::search::tokens::{TermKind, Tokenizer};
use crate::text::error_line::reduced::{self, DISTINCTIVE, ReducedWord, WordWeight};

/// Of each line, this many words are looked up: one bit each, in a mask. An item is taken to have the later words.
const MOST_WORDS: usize = 16;

/// How likely an item is to match a line. Each field breaks the ties of the one before.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
struct CandidateRank {
    is_main: bool,
    /// The item has all of the line's words.
    is_all: bool,
    /// The words are those of the item's symptoms.
    is_symptom: bool,
    held: WordWeight,
    score: u32,
}

/// The items that have enough of a line's words to match it, the likeliest first.
pub fn find(index: &SearchIndex, question: &RecallQuestion) -> Result<Vec<Id>, Damaged> {
    let mut ranks = BTreeMap::<Id, CandidateRank>::new();
    let mut note = |id, rank: CandidateRank| {
        let best = ranks.entry(id).or_default();
        *best = rank.max(*best);
    };
    for SoughtLine { line, is_main } in &question.sought {
        let words = line.message();
        let bits = bits(words);
        let breaks = |position| line.breaks_at(line.start + position);
        let kind_weight = if line.kinds.is_empty() { 0 } else { DISTINCTIVE };
        for (id, (mask, score)) in holders(index, "", words, &bits)? {
            let held = heaviest_stretch(words, &bits, mask, breaks, breaks);
            let is_all = held == reduced::weight(words);
            let rank = CandidateRank { is_main: *is_main, is_symptom: false, is_all, held, score };
            if is_all || (held >= ENOUGH && is_most(held, line)) {
                note(id, rank);
            } else if !index.catalogue().is_message(id) {
                // An article may quote only the start of the line.
                let held = heaviest_stretch(words, &bits, mask, breaks, |_| true);
                if held + kind_weight >= AMPLE {
                    note(id, CandidateRank { held, ..rank });
                }
            }
        }
        // A symptom may be any part of a line.
        for (id, (mask, score)) in holders(index, SYMPTOM_PREFIX, words, &bits)? {
            let held = heaviest_stretch(words, &bits, mask, |_| true, |_| true);
            let is_all = held == reduced::weight(words);
            if is_all || held >= ENOUGH {
                note(id, CandidateRank { is_main: *is_main, is_symptom: true, is_all, held, score });
            }
        }
    }
    let mut ids: Vec<Id> = ranks.keys().copied().collect();
    ids.sort_by_key(|id| Reverse(ranks[id]));
    Ok(ids)
}

/// Each word's bit, or 0 for one that is not looked up.
fn bits(words: &[ReducedWord]) -> Vec<u32> {
    let mut bits = Vec::new();
    let mut count = 0;
    for word in words {
        if word.weight > 0 && count < MOST_WORDS {
            bits.push(1 << count);
            count += 1;
        } else {
            bits.push(0);
        }
    }
    bits
}

/// Each item that has any of the words, with a mask of those and the sum of their impacts.
fn holders(
    index: &SearchIndex,
    prefix: &str,
    words: &[ReducedWord],
    bits: &[u32],
) -> Result<BTreeMap<Id, (u32, u32)>, Damaged> {
    let mut holders = BTreeMap::<Id, (u32, u32)>::new();
    for (word, bit) in words.iter().zip(bits).filter(|(_, bit)| **bit != 0) {
        let term = format!("{prefix}{}", longest_term(&word.written));
        let found = lookup::singular_and_plural(index, &(0..index.catalogue().count), &term)?;
        for (id, impact) in found.into_values().flatten() {
            let (mask, score) = holders.entry(id).or_default();
            *mask |= bit;
            *score += u32::from(impact);
        }
    }
    Ok(holders)
}

/// The index splits a name into several terms, and the longest is likely the rarest.
fn longest_term(name: &str) -> String {
    let mut longest = String::new();
    Tokenizer::default().split(name, |term, kind, _| {
        if kind == TermKind::Part && term.text.chars().count() > longest.chars().count() {
            term.text.clone_into(&mut longest);
        }
    });
    longest
}

/// The most that neighbouring words weigh, of those in `mask`. The functions say at which positions a
/// stretch may start and end.
fn heaviest_stretch(
    words: &[ReducedWord],
    bits: &[u32],
    mask: u32,
    may_start: impl Fn(usize) -> bool,
    may_end: impl Fn(usize) -> bool,
) -> WordWeight {
    let mut heaviest = 0;
    let mut stretch = None;
    for (position, word) in words.iter().enumerate() {
        if bits[position] & !mask != 0 {
            stretch = None;
        } else if stretch.is_some() || may_start(position) {
            stretch = Some(stretch.unwrap_or(0) + word.weight);
        }
        if may_end(position + 1) {
            heaviest = heaviest.max(stretch.unwrap_or(0));
        }
    }
    heaviest
}
