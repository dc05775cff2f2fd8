//! BM25, in whole numbers, so that `static/search-ranking.js` gets the same scores in the browser.
//!
//! Write-ups and messages are scored apart, since a word that is common in logs may be rare in write-ups.
//! The index holds words as they are written. The forms of a word are gathered here, and count as one.

use std::collections::BTreeMap;

use super::catalogue::{Id, Ids};
use super::index::SearchIndex;
use super::lookup::{self, TermItems};
use super::postings::{Impact, MOST_IMPACT};
use super::query::{Clause, ParsedQuery, WordMask};
use super::segment::Damaged;
use super::tokens::TermKind;

const MOST_COMPLETIONS: usize = 64;
/// What one use of a word counts for, as it was typed and in another form.
const AS_TYPED: u64 = 10;
const INFLECTED: u64 = 8;
/// In write-ups, a function word weighs this many times less than its rarity says.
const FILLER_DISCOUNT: u32 = 4;

/// The terms that matched, each with the word of the query that it is a form of, and that word's
/// weight, which is greater for a rarer word.
pub type Terms = BTreeMap<String, (String, u32)>;

#[derive(Clone, Copy, Default)]
pub struct ItemScore {
    pub mask: WordMask,
    /// How many clauses the item matches with more than a completion.
    pub exact: u8,
    /// As `exact`, leaving out numbers.
    pub exact_words: u8,
    /// Whether the query is one name, and the item has that very name.
    pub has_name: bool,
    pub score: u32,
}

pub struct Scores {
    /// By ID.
    pub items: Vec<ItemScore>,
    /// By the position of its bit, each word's weight among the write-ups, and among the messages.
    pub write_up_weights: Vec<u32>,
    pub message_weights: Vec<u32>,
    pub terms: Terms,
}

/// The terms that a clause matches among some items.
#[derive(Default)]
struct Forms {
    inflected: TermItems,
    completed: TermItems,
}

impl Scores {
    pub fn new(index: &SearchIndex, query: &ParsedQuery) -> Result<Self, Damaged> {
        let catalogue = index.catalogue();
        let (write_ups, messages) = (catalogue.write_ups(), catalogue.messages());
        let items = vec![ItemScore::default(); catalogue.count as usize];
        let mut scores =
            Self { items, write_up_weights: Vec::new(), message_weights: Vec::new(), terms: Terms::new() };
        for clause in &query.clauses {
            let is_filler = clause.is_word() && clause.mask & query.fillers != 0;
            let is_number = clause.mask & !query.numbers == 0;
            let (mut in_write_ups, mut in_messages) = (Forms::default(), Forms::default());
            // In a write-up, the compounds of a hyphenated name stand for it.
            if !clause.term.contains('-') || is_number {
                in_write_ups = Forms::of(index, &write_ups, clause)?;
                if !is_filler {
                    in_write_ups.inflected.append(&mut lookup::same_stem(index, &write_ups, &clause.term)?);
                }
            }
            if clause.kind != TermKind::Compound {
                in_messages = Forms::of(index, &messages, clause)?;
            }

            // All the numbers of a pasted line together weigh as much as one word.
            let discount = match (is_filler, is_number) {
                (true, _) => FILLER_DISCOUNT,
                (_, true) => query.numbers.count_ones().max(1),
                _ => 1,
            };
            let write_up_holders = scores.add(query, clause, &in_write_ups, &write_ups, discount);
            let message_holders = scores.add(query, clause, &in_messages, &messages, 1);
            if clause.is_word() {
                scores.write_up_weights.push(weight(write_up_holders, write_ups.len()) / discount);
                scores.message_weights.push(weight(message_holders, messages.len()));
            }
            if !is_filler && clause.kind != TermKind::Link {
                let weight = weight(write_up_holders + message_holders, scores.items.len());
                for term in in_write_ups.terms().chain(in_messages.terms()) {
                    scores.terms.insert(term.clone(), (clause.term.clone(), weight));
                }
            }
        }
        Ok(scores)
    }

    /// Adds a clause's matches among `ids`, and gives the number of items that have it.
    fn add(
        &mut self,
        query: &ParsedQuery,
        clause: &Clause,
        forms: &Forms,
        ids: &Ids,
        discount: u32,
    ) -> usize {
        // For each of `ids`, how much it uses the word, and how much its completions.
        let mut uses = vec![(0, 0); ids.len()];
        for (term, holders) in &forms.inflected {
            let is_as_typed = *term == clause.term;
            for &(id, impact) in holders {
                uses[(id - ids.start) as usize].0 +=
                    frequency(impact) * if is_as_typed { AS_TYPED } else { INFLECTED };
                self.items[id as usize].has_name |= is_as_typed && clause.is_whole_query;
            }
        }
        for &(id, impact) in forms.completed.values().flatten() {
            uses[(id - ids.start) as usize].1 += frequency(impact) * AS_TYPED;
        }

        let holders = uses.iter().filter(|uses| **uses != (0, 0)).count();
        let exact_weight = weight(uses.iter().filter(|(exact, _)| *exact > 0).count(), ids.len()) / discount;
        let completed_weight = weight(holders, ids.len()) / discount / 2;
        for (item, (exact, completed)) in self.items[ids.start as usize..].iter_mut().zip(uses) {
            if exact > 0 {
                item.mask |= clause.mask;
                item.exact += 1;
                item.exact_words += u8::from(clause.mask & !query.numbers != 0);
                item.score += exact_weight * saturated(exact) / 16;
            } else if completed > 0 {
                item.mask |= clause.mask;
                item.score += completed_weight * saturated(completed) / 16;
            }
        }
        holders
    }

    /// An item's score as a share of what the query's words could give, which makes a message's comparable
    /// with a write-up's.
    pub fn share(&self, id: Id, weights: &[u32]) -> u64 {
        let all: u32 = weights.iter().sum();
        u64::from(self.items[id as usize].score) * 4096 / u64::from(all.max(1))
    }
}

impl Forms {
    /// The clause's term in the singular and the plural, and its completions if it is the last word.
    fn of(index: &SearchIndex, ids: &Ids, clause: &Clause) -> Result<Self, Damaged> {
        let mut forms =
            Self { inflected: lookup::singular_and_plural(index, ids, &clause.term)?, ..Self::default() };
        if clause.is_last && clause.term.chars().count() > 1 {
            forms.completed = lookup::completions(index, ids, &clause.term, MOST_COMPLETIONS)?;
        }
        Ok(forms)
    }

    fn terms(&self) -> impl Iterator<Item = &String> {
        self.inflected.keys().chain(self.completed.keys())
    }
}

/// BM25's inverse document frequency, in hundredths.
fn weight(holders: usize, all: usize) -> u32 {
    let (all, holders) = (all as f64, holders as f64);
    1 + (100.0 * (1.0 + (all - holders + 0.5) / (holders + 0.5)).ln()) as u32
}

/// In hundredths, how often an item uses a term for its length. An impact has this saturated, and so
/// impacts cannot be added up.
fn frequency(impact: Impact) -> u64 {
    100 * u64::from(impact) / u64::from(MOST_IMPACT + 1 - impact)
}

/// BM25's factor for a sum of frequencies, from 0 to 1,024.
fn saturated(uses: u64) -> u32 {
    (1024 * uses / (uses + 100 * AS_TYPED)) as u32
}
