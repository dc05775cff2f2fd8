//! Ranking. `static/search-engine.js` does the same in the browser, in the same whole numbers.
//!
//! Items that have every word come back, or if there are none, those that have the rarest
//! ones. They are ordered by how many terms match exactly, identifiers included; then articles go
//! before messages; then BM25 decides. The best are then read, and those in which the words stand
//! together move to the front.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashSet};

use rayon::prelude::*;

use super::catalogue::Id;
use super::filter::IdFilter;
use super::index::{SearchError, SearchIndex};
use super::lookup;
use super::phrase::{Closeness, Phrase};
use super::segment::Damaged;
use super::tokens::{TermKind, Tokenizer};
use crate::store::Transcripts;
use crate::text::english;

/// The most words of a query that count. Each takes one bit of a mask.
const MOST_WORDS: usize = 30;
const MOST_COMPLETIONS: usize = 64;
/// In tenths, what a match is worth.
const AS_TYPED: u32 = 10;
const INFLECTED: u32 = 8;
const COMPLETED: u32 = 5;
/// Limits on the items that are read to find a phrase. A browser fetches the text of neighbours in one
/// file, so what counts most is how many runs of neighbours the items are in.
const MOST_READ: usize = 500;
const MOST_RUNS_READ: usize = 48;
const RUN_LENGTH: Id = 16;

/// A word of the query, or an identifier that stands for several.
struct Clause {
    term: String,
    /// A bit for each of the query's words that the term stands for.
    mask: u32,
    is_word: bool,
    is_last: bool,
}

pub struct RankedItem {
    pub id: Id,
    /// For an article that matches only through a message that it cites, that message.
    pub through: Option<Id>,
}

pub struct Ranking {
    pub hits: Vec<RankedItem>,
    /// Nothing that the filter keeps had all the words.
    pub is_partial: bool,
    pub terms: Terms,
    pub phrase: Phrase,
}

/// The terms that matched, each with the word of the query that it is a form of, and that word's
/// weight, which is greater for a rarer word.
pub type Terms = BTreeMap<String, (String, u32)>;

#[derive(Clone, Copy, Default)]
struct ItemScore {
    mask: u32,
    /// How many clauses the item matches with more than a completion.
    exact: u32,
    /// As `exact`, leaving out numbers.
    exact_words: u32,
    score: u32,
}

pub fn run(
    index: &SearchIndex,
    transcripts: &Transcripts,
    query: &str,
    filter: &IdFilter,
    limit: usize,
) -> Result<Ranking, SearchError> {
    let catalogue = index.catalogue();
    let clauses = parse(query);
    let mut matches = vec![ItemScore::default(); catalogue.count as usize];
    let mut terms = BTreeMap::new();
    // The mask and weight of each word but the numbers: in a pasted line, the time, address and
    // process ID are the parts that differ.
    let mut word_weights = Vec::new();
    for clause in &clauses {
        let weight = apply(clause, index, &mut matches, &mut terms)?;
        if clause.is_word && !is_number(&clause.term) {
            word_weights.push((clause.mask, weight));
        }
    }

    let all = clauses.iter().fold(0, |all, clause| all | clause.mask);
    let gives_result =
        |id: Id| filter.shows(id) || catalogue.citing(id).into_iter().any(|article| filter.shows(article));
    let is_partial = !filter.searched.clone().any(|id| matches[id as usize].mask == all && gives_result(id));
    let mut ranked = Vec::new();
    for (id, found) in (0..).zip(&matches) {
        if found.mask == 0 || !filter.searched.contains(&id) {
            continue;
        }
        let is_article = !catalogue.is_message(id);
        if is_partial {
            let covered = word_weights.iter().filter(|(mask, _)| found.mask & mask != 0);
            let coverage: u32 = covered.map(|(_, weight)| weight).sum();
            if coverage > 0 || word_weights.is_empty() {
                ranked.push((Reverse((coverage, found.exact_words, is_article, found.score)), id));
            }
        } else if found.mask == all {
            ranked.push((Reverse((0, found.exact, is_article, found.score)), id));
        }
    }

    // An article is placed by its own words, unless they are only some of a partial match.
    let mut placed = HashSet::new();
    if !is_partial {
        placed.extend(ranked.iter().map(|(_, id)| *id).filter(|id| !catalogue.is_message(*id)));
    }
    ranked.sort_unstable();
    let mut ranked: Vec<_> = ranked.into_iter().map(|(_, id)| id).collect();

    let phrase = Phrase::new(query);
    if !phrase.is_empty() {
        let has_every_word =
            |id: &Id| word_weights.iter().all(|(mask, _)| matches[*id as usize].mask & mask != 0);
        let candidates = ranked.iter().copied().take_while(has_every_word).filter(|id| gives_result(*id));
        let closeness = read_candidates(index, transcripts, &phrase, candidates)?;
        ranked.sort_by_key(|id| Reverse(closeness.get(id).copied().unwrap_or_default()));
    }

    let mut hits = Vec::new();
    for id in ranked {
        if hits.len() >= limit {
            break;
        }
        if (!is_partial || placed.insert(id)) && filter.shows(id) {
            hits.push(RankedItem { id, through: None });
        }
        for article in catalogue.citing(id) {
            if placed.insert(article) && filter.shows(article) {
                hits.push(RankedItem { id: article, through: Some(id) });
            }
        }
    }
    hits.truncate(limit);
    Ok(Ranking { hits, is_partial, terms, phrase })
}

/// How nearly each of the first candidates has the phrase.
fn read_candidates(
    index: &SearchIndex,
    transcripts: &Transcripts,
    phrase: &Phrase,
    candidates: impl Iterator<Item = Id>,
) -> Result<BTreeMap<Id, Closeness>, SearchError> {
    let mut runs = HashSet::new();
    let mut chosen = Vec::new();
    for id in candidates.take(MOST_READ) {
        runs.insert(id / RUN_LENGTH);
        if runs.len() > MOST_RUNS_READ {
            break;
        }
        chosen.push(id);
    }
    let read = |id: Id| {
        let texts = index.texts(transcripts, id)?;
        Ok((id, texts.iter().map(|text| phrase.find(text).0).max().unwrap_or_default()))
    };
    chosen.into_par_iter().map(read).collect()
}

fn parse(query: &str) -> Vec<Clause> {
    let mut tokens = Vec::new();
    Tokenizer::default().split(query, |term, kind, span| tokens.push((term.to_owned(), kind, span)));
    let within = |inner: &std::ops::Range<usize>, outer: &std::ops::Range<usize>| {
        outer.start <= inner.start && inner.end <= outer.end
    };
    let is_in_pair =
        |span| tokens.iter().any(|(_, kind, pair)| *kind == TermKind::Pair && within(span, pair));
    let words: Vec<_> = tokens
        .iter()
        .filter(|(_, kind, span)| *kind == TermKind::Pair || (*kind == TermKind::Part && !is_in_pair(span)))
        .collect();

    let mut clauses: Vec<Clause> = Vec::new();
    for (term, ..) in &words {
        if clauses.len() < MOST_WORDS && clauses.iter().all(|clause| clause.term != *term) {
            let is_last = words.last().is_some_and(|(last, ..)| last == term);
            clauses.push(Clause { term: term.clone(), mask: 1 << clauses.len(), is_word: true, is_last });
        }
    }
    for (term, _, span) in tokens.iter().filter(|(_, kind, _)| *kind == TermKind::Whole).take(MOST_WORDS) {
        let mut mask = 0;
        for clause in clauses.iter().filter(|clause| clause.is_word) {
            if words.iter().any(|(word, _, part)| *word == clause.term && within(part, span)) {
                mask |= clause.mask;
            }
        }
        clauses.push(Clause { term: term.clone(), mask, is_word: false, is_last: false });
    }
    clauses
}

/// Adds a clause's matches, and gives its weight: BM25's inverse document frequency, in hundredths.
fn apply(
    clause: &Clause,
    index: &SearchIndex,
    matches: &mut [ItemScore],
    terms: &mut Terms,
) -> Result<u32, Damaged> {
    let mut variants = vec![(lookup::exact(index, &clause.term)?, AS_TYPED)];
    for inflection in english::inflections(&clause.term) {
        variants.push((lookup::exact(index, &inflection)?, INFLECTED));
    }
    if clause.is_last && clause.term.chars().count() > 1 {
        variants.push((lookup::completions(index, &clause.term, MOST_COMPLETIONS)?, COMPLETED));
    }

    // By ID, the most that one of the variants is worth, and whether any is more than a completion.
    let mut best = vec![(0, false); matches.len()];
    let mut holders = Vec::new();
    for (found, worth) in &variants {
        for &(id, impact) in found.values().flatten() {
            let (value, is_exact) = &mut best[id as usize];
            if *value == 0 {
                holders.push(id as usize);
            }
            *value = (u32::from(impact) * worth).max(*value);
            *is_exact |= *worth != COMPLETED;
        }
    }

    let (all, holding) = (matches.len() as f64, holders.len() as f64);
    let weight = 1 + (100.0 * (1.0 + (all - holding + 0.5) / (holding + 0.5)).ln()) as u32;
    let is_wordy = !is_number(&clause.term);
    for id in holders {
        let (found, (value, is_exact)) = (&mut matches[id], best[id]);
        found.mask |= clause.mask;
        found.exact += u32::from(is_exact);
        found.exact_words += u32::from(is_exact && is_wordy);
        found.score += weight * value / 16;
    }
    for term in variants.into_iter().flat_map(|(found, _)| found.into_keys()) {
        terms.insert(term, (clause.term.clone(), weight));
    }
    Ok(weight)
}

pub fn is_number(term: &str) -> bool {
    term.starts_with(|c: char| c.is_ascii_digit())
        || (term.contains(|c: char| c.is_ascii_digit()) && term.chars().all(|c| c.is_ascii_hexdigit()))
}
