//! Ranking. `static/search-engine.js` does the same in the browser, in the same whole numbers.
//!
//! Items that have every word come back, or if there are none, those that have the most telling
//! ones. They are ordered by how many terms match exactly, identifiers included; then articles go
//! before messages; then BM25 decides.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashSet};

use super::corpus::{Corpus, Id};
use super::index::Index;
use super::postings;
use super::tokens::{Kind, Tokenizer};

/// One bit each, in a mask.
const MOST_WORDS: usize = 30;
const MOST_COMPLETIONS: usize = 64;
/// In tenths, what a match is worth.
const AS_TYPED: u32 = 10;
const INFLECTED: u32 = 8;
const COMPLETED: u32 = 5;

/// A word of the query, or an identifier that stands for several.
struct Clause {
    term: String,
    /// The words that it satisfies.
    mask: u32,
    is_word: bool,
    is_last: bool,
}

pub struct Hit {
    pub id: Id,
    /// For an article that matches only through a message that it cites, that message.
    pub through: Option<Id>,
}

pub struct Results {
    pub hits: Vec<Hit>,
    /// Nothing had all the words.
    pub is_partial: bool,
    pub terms: Terms,
}

/// The terms that matched, each with the word of the query that it is a form of, and how telling
/// that is.
pub type Terms = BTreeMap<String, (String, u32)>;

#[derive(Clone, Copy, Default)]
struct Match {
    mask: u32,
    exact: u32,
    /// As `exact`, leaving out numbers.
    exact_words: u32,
    score: u32,
}

pub fn run(corpus: &Corpus, index: &Index, query: &str, limit: usize) -> Results {
    let clauses = parse(query);
    let mut matches = vec![Match::default(); corpus.items.len()];
    let mut terms = BTreeMap::new();
    let weights: Vec<_> =
        clauses.iter().map(|clause| apply(clause, index, &mut matches, &mut terms)).collect();

    let all = clauses.iter().fold(0, |all, clause| all | clause.mask);
    let is_partial = !matches.iter().any(|found| found.mask == all);
    // The time, address and process ID in a pasted line are the parts that differ.
    let telling: Vec<_> = clauses
        .iter()
        .zip(weights)
        .filter(|(clause, _)| clause.is_word && !is_number(&clause.term))
        .collect();
    let rank = |(id, found): (Id, &Match)| {
        let coverage: u32 = telling
            .iter()
            .filter(|(clause, _)| found.mask & clause.mask != 0)
            .map(|(_, weight)| weight)
            .sum();
        let is_hit = if is_partial {
            coverage > 0 || (found.mask != 0 && telling.is_empty())
        } else {
            found.mask == all && all != 0
        };
        let (coverage, exact) = if is_partial { (coverage, found.exact_words) } else { (0, found.exact) };
        is_hit.then_some((Reverse((coverage, exact, !corpus.is_message(id), found.score)), id))
    };
    let mut ranked: Vec<_> = (0..).zip(&matches).filter_map(rank).collect();
    ranked.sort_unstable();

    // An article is placed by its own words, unless they are only some of a partial match.
    let mut placed: HashSet<Id> =
        ranked.iter().map(|(_, id)| *id).filter(|id| !is_partial && !corpus.is_message(*id)).collect();
    let mut hits = Vec::new();
    for (_, id) in ranked.into_iter().take(2 * limit) {
        if !is_partial || placed.insert(id) {
            hits.push(Hit { id, through: None });
        }
        hits.extend(
            corpus
                .citing(id)
                .into_iter()
                .filter(|article| placed.insert(*article))
                .map(|article| Hit { id: article, through: Some(id) }),
        );
    }
    hits.truncate(limit);
    Results { hits, is_partial, terms }
}

fn parse(query: &str) -> Vec<Clause> {
    let mut tokens = Vec::new();
    Tokenizer::default().split(query, |term, kind, span| tokens.push((term.to_owned(), kind, span)));
    let within = |inner: &std::ops::Range<usize>, outer: &std::ops::Range<usize>| {
        outer.start <= inner.start && inner.end <= outer.end
    };
    let is_in_pair = |span| tokens.iter().any(|(_, kind, pair)| *kind == Kind::Pair && within(span, pair));
    let words: Vec<_> = tokens
        .iter()
        .filter(|(_, kind, span)| *kind == Kind::Pair || (*kind == Kind::Part && !is_in_pair(span)))
        .collect();

    let mut clauses: Vec<Clause> = Vec::new();
    for (term, ..) in &words {
        if clauses.len() < MOST_WORDS && clauses.iter().all(|clause| clause.term != *term) {
            let is_last = words.last().is_some_and(|(last, ..)| last == term);
            clauses.push(Clause { term: term.clone(), mask: 1 << clauses.len(), is_word: true, is_last });
        }
    }
    for (term, _, span) in tokens.iter().filter(|(_, kind, _)| *kind == Kind::Whole).take(MOST_WORDS) {
        let is_part = |clause: &&Clause| {
            clause.is_word && words.iter().any(|(word, _, part)| *word == clause.term && within(part, span))
        };
        let mask = clauses.iter().filter(is_part).fold(0, |mask, clause| mask | clause.mask);
        clauses.push(Clause { term: term.clone(), mask, is_word: false, is_last: false });
    }
    clauses
}

/// Adds a clause's matches, and gives its weight: BM25's inverse document frequency, in hundredths.
fn apply(clause: &Clause, index: &Index, matches: &mut [Match], terms: &mut Terms) -> u32 {
    let exactly = |term: &str, worth| {
        index.terms_from(term).next().filter(|indexed| indexed.text() == term).map(|indexed| (indexed, worth))
    };
    let mut variants = Vec::from_iter(exactly(&clause.term, AS_TYPED));
    variants.extend(inflections(&clause.term).iter().filter_map(|term| exactly(term, INFLECTED)));
    if clause.is_last && clause.term.chars().count() > 1 {
        // An identifier that starts with the word has the word as a part, and matches already.
        let longer =
            index.terms_from(&clause.term).take_while(|indexed| indexed.text().starts_with(&clause.term));
        let completions = longer.filter(|indexed| {
            indexed.text() != clause.term && !indexed.text().contains(['_', '.', '-', ':'])
        });
        variants.extend(completions.take(MOST_COMPLETIONS).map(|indexed| (indexed, COMPLETED)));
    }

    let mut best: BTreeMap<Id, (bool, u32)> = BTreeMap::new();
    for (indexed, worth) in &variants {
        let mut list = Vec::new();
        indexed.push_postings(&mut list);
        for (id, impact) in postings::decode(&list) {
            let (is_exact, value) = best.entry(id).or_default();
            (*is_exact, *value) = (*is_exact || *worth != COMPLETED, (*value).max(u32::from(impact) * worth));
        }
    }
    let holders = best.len() as f64;
    let weight = 1 + (100.0 * (1.0 + (matches.len() as f64 - holders + 0.5) / (holders + 0.5)).ln()) as u32;
    for (id, (is_exact, value)) in best {
        let found = &mut matches[id as usize];
        found.mask |= clause.mask;
        found.exact += u32::from(is_exact);
        found.exact_words += u32::from(is_exact && !is_number(&clause.term));
        found.score += weight * value / 16;
    }
    terms.extend(
        variants.iter().map(|(indexed, _)| (indexed.text().to_string(), (clause.term.clone(), weight))),
    );
    weight
}

fn is_number(term: &str) -> bool {
    term.starts_with(|c: char| c.is_ascii_digit())
        || (term.contains(|c: char| c.is_ascii_digit()) && term.chars().all(|c| c.is_ascii_hexdigit()))
}

/// The singulars that a word may be the plural of, or else its plural.
fn inflections(word: &str) -> Vec<String> {
    if word.len() < 3 || !word.bytes().all(|byte| byte.is_ascii_lowercase() || byte == b'_') {
        return Vec::new();
    }
    let hisses = |stem: &str| ["s", "x", "z", "ch", "sh"].iter().any(|ending| stem.ends_with(ending));
    let plural = match word.strip_suffix('y') {
        Some(stem) if !stem.ends_with(['a', 'e', 'o', 'u']) => format!("{stem}ies"),
        _ => format!("{word}{}", if hisses(word) { "es" } else { "s" }),
    };
    let singulars = [
        word.strip_suffix("ies").map(|stem| format!("{stem}y")),
        word.strip_suffix("es").filter(|stem| hisses(stem)).map(str::to_owned),
        word.strip_suffix('s').filter(|stem| !stem.ends_with('s')).map(str::to_owned),
    ];
    singulars.into_iter().flatten().filter(|singular| singular.len() >= 2).chain([plural]).collect()
}
