//! Another spelling for a word that matches nothing. `static/search-ranking.js` does the same in the browser.

use std::collections::BTreeSet;

use serde::Serialize;

use super::index::SearchIndex;
use super::lookup;
use super::query::ParsedQuery;
use super::score::Scores;
use super::segment::Damaged;
use crate::base::diagnostic;
use crate::text::english;

/// Nearly any shorter word is one slip away from some other.
const SHORTEST_RESPELT: usize = 4;
const SHORTEST_WORD: usize = 3;

#[derive(Clone, Serialize)]
pub struct Respelling {
    pub typed: String,
    /// One word, or two with a space between.
    pub searched: String,
}

/// Whether a term of the write-ups may take the place of a word that matches nothing.
pub fn is_word(term: &str) -> bool {
    term.len() >= SHORTEST_WORD && english::is_plain(term)
}

/// The query's text with each such word replaced, and the replacements.
pub fn respell(
    index: &SearchIndex,
    text: &str,
    query: &ParsedQuery,
    scores: &Scores,
) -> Result<(String, Vec<Respelling>), Damaged> {
    let matched = scores.items.iter().fold(query.fillers, |all, item| all | item.mask);
    let mut write_up_words = None;
    let mut respellings = Vec::new();
    for clause in query.clauses.iter().filter(|clause| clause.is_word() && clause.mask & matched == 0) {
        let typed = &clause.term;
        if typed.len() < SHORTEST_RESPELT || !query.lone_words.iter().any(|(word, _)| word == typed) {
            continue;
        }
        let searched = if english::is_plain(typed) {
            let words = match &write_up_words {
                Some(words) => words,
                None => write_up_words.insert(lookup::terms(index, &index.catalogue().write_ups(), is_word)?),
            };
            nearest_or_two(typed, words)
        } else {
            word_and_number(index, typed)?
        };
        respellings.extend(searched.map(|searched| Respelling { typed: typed.clone(), searched }));
    }

    let mut text = text.to_owned();
    for (word, span) in query.lone_words.iter().rev() {
        if let Some(respelling) = respellings.iter().find(|respelling| respelling.typed == *word) {
            text.replace_range(span.clone(), &respelling.searched);
        }
    }
    Ok((text, respellings))
}

/// The word that `typed` is a slip for, or else the two that it runs together. `words` are in order.
fn nearest_or_two(typed: &str, words: &[String]) -> Option<String> {
    if let Some(nearest) = diagnostic::nearest(typed, words.iter().map(String::as_str)) {
        return Some(nearest.to_owned());
    }
    let is_known = |half: &str| words.binary_search_by(|word| word.as_str().cmp(half)).is_ok();
    let middle = (1..typed.len()).find(|at| is_known(&typed[..*at]) && is_known(&typed[*at..]))?;
    Some(format!("{} {}", &typed[..middle], &typed[middle..]))
}

/// `http 2` for `http2`, if some item has both.
fn word_and_number(index: &SearchIndex, typed: &str) -> Result<Option<String>, Damaged> {
    let (word, number) = typed.split_at(typed.trim_end_matches(|c: char| c.is_ascii_digit()).len());
    if !is_word(word) {
        return Ok(None);
    }
    let holders = |term| -> Result<BTreeSet<_>, Damaged> {
        let found = lookup::exact(index, &(0..index.catalogue().count), term)?;
        Ok(found.into_values().flatten().map(|(id, _)| id).collect())
    };
    let has_both = !holders(word)?.is_disjoint(&holders(number)?);
    Ok(has_both.then(|| format!("{word} {number}")))
}
