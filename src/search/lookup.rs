//! Finds terms in the tables of an index.
//!
//! Each function looks among `ids`, which are those of the write-ups, of the messages, or of both.

use std::collections::BTreeMap;

use rayon::prelude::*;

use super::catalogue::{Id, Ids};
use super::index::SearchIndex;
use super::postings::{Impact, Postings};
use super::segment::{Damaged, Segment, TermCursor, TermTable};
use crate::text::english;

/// Terms, each with the items that hold it in no particular order.
pub type TermItems = BTreeMap<String, Vec<(Id, Impact)>>;

/// The term itself, if any item has it.
pub fn exact(index: &SearchIndex, ids: &Ids, term: &str) -> Result<TermItems, Damaged> {
    first_terms(index, ids, term, 1, |other| if other == term { ScanStep::Take } else { ScanStep::Stop })
}

pub fn singular_and_plural(index: &SearchIndex, ids: &Ids, term: &str) -> Result<TermItems, Damaged> {
    let mut found = exact(index, ids, term)?;
    for inflection in english::inflections(term) {
        found.append(&mut exact(index, ids, &inflection)?);
    }
    Ok(found)
}

/// The words that have the stem of `word`. They lie together in a table, so no build has to stem anything.
pub fn same_stem(index: &SearchIndex, ids: &Ids, word: &str) -> Result<TermItems, Damaged> {
    if word.len() < 2 || !english::is_plain(word) {
        return Ok(TermItems::new());
    }
    let stem = english::stem(word);
    // A stem may end in a letter that some of its words lack, as with `hoping`, `happy` and `possibility`.
    let start = stem.strip_suffix(['e', 'i', 'l', 'y']).filter(|start| start.len() > 1).unwrap_or(&stem);
    first_terms(index, ids, start, usize::MAX, |term| {
        if !term.starts_with(start) {
            ScanStep::Stop
        } else if english::is_plain(term) && english::stem(term) == stem {
            ScanStep::Take
        } else {
            ScanStep::Skip
        }
    })
}

/// The first `most` words that start with `word` and are longer.
pub fn completions(index: &SearchIndex, ids: &Ids, word: &str, most: usize) -> Result<TermItems, Damaged> {
    first_terms(index, ids, word, most, |term| {
        if !term.starts_with(word) {
            ScanStep::Stop
        } else if term == word || term.contains(['_', '.', '-', ':']) {
            // An identifier that starts with the word has the word as a part, and matches already.
            ScanStep::Skip
        } else {
            ScanStep::Take
        }
    })
}

/// Every term that is wanted, in order and without its items.
pub fn terms(index: &SearchIndex, ids: &Ids, is_wanted: fn(&str) -> bool) -> Result<Vec<String>, Damaged> {
    let mut terms = Vec::new();
    for (segment, table, _) in tables(index, ids) {
        let Some(mut cursor) = TermCursor::seek(segment, table, b"")? else { continue };
        loop {
            let term = str::from_utf8(cursor.term()).map_err(|_| Damaged)?;
            if is_wanted(term) {
                terms.push(term.to_owned());
            }
            if !cursor.advance()? {
                break;
            }
        }
    }
    terms.sort();
    terms.dedup();
    Ok(terms)
}

enum ScanStep {
    Take,
    Skip,
    Stop,
}

/// Each table with its segment and the IDs of that segment's items. No segment has both write-ups and messages.
fn tables<'a>(index: &'a SearchIndex, ids: &Ids) -> Vec<(&'a Segment, &'a TermTable, &'a [Ids])> {
    let mut tables = Vec::new();
    for (segment, runs) in index.segments().filter(|(_, runs)| ids.contains(&runs[0].start)) {
        tables.extend(segment.contents.tables.iter().map(|table| (segment, table, runs)));
    }
    tables
}

/// The first `most` terms from `start` on that `step_for` takes. No table is read further than its own
/// first `most`, which is enough to find the first of all.
fn first_terms(
    index: &SearchIndex,
    ids: &Ids,
    start: &str,
    most: usize,
    step_for: impl Fn(&str) -> ScanStep + Sync,
) -> Result<TermItems, Damaged> {
    let in_table = |(segment, table, runs)| {
        let mut holders = TermItems::new();
        let Some(mut cursor) = TermCursor::seek(segment, table, start.as_bytes())? else {
            return Ok(holders);
        };
        loop {
            let term = str::from_utf8(cursor.term()).map_err(|_| Damaged)?;
            match step_for(term) {
                ScanStep::Take => drop(holders.insert(term.to_owned(), with_ids(cursor.postings(), runs))),
                ScanStep::Skip => {}
                ScanStep::Stop => return Ok(holders),
            }
            if holders.len() == most || !cursor.advance()? {
                return Ok(holders);
            }
        }
    };
    tables(index, ids).into_par_iter().map(in_table).try_reduce(TermItems::new, |mut all, more| {
        for (term, mut items) in more {
            all.entry(term).or_default().append(&mut items);
        }
        while all.len() > most {
            all.pop_last();
        }
        Ok(all)
    })
}

/// `runs` has the IDs of the segment's items.
fn with_ids(postings: Postings, mut runs: &[Ids]) -> Vec<(Id, Impact)> {
    let mut items = Vec::new();
    let mut run_position = 0;
    for (position, impact) in postings.decode() {
        while position >= run_position + runs[0].len() as u32 {
            run_position += runs[0].len() as u32;
            runs = &runs[1..];
        }
        items.push((runs[0].start + position - run_position, impact));
    }
    items
}
