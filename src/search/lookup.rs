//! Finds a term, or the terms that start with it, in every table of an index.

use std::collections::BTreeMap;

use rayon::prelude::*;

use super::catalogue::{Id, Ids};
use super::index::SearchIndex;
use super::postings::{Impact, Postings};
use super::segment::{Damaged, TermCursor};

/// Terms, each with the items that hold it in no particular order.
pub type TermItems = BTreeMap<String, Vec<(Id, Impact)>>;

/// The term itself, if any item has it.
pub fn exact(index: &SearchIndex, term: &str) -> Result<TermItems, Damaged> {
    first_terms(index, term, 1, |other| if other == term { ScanStep::Take } else { ScanStep::Stop })
}

/// The first `most` words that start with `word` and are longer.
pub fn completions(index: &SearchIndex, word: &str, most: usize) -> Result<TermItems, Damaged> {
    first_terms(index, word, most, |term| {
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

enum ScanStep {
    Take,
    Skip,
    Stop,
}

/// The first `most` terms from `start` on that `step_for` takes. No table is read further than its own
/// first `most`, which is enough to find the first of all.
fn first_terms(
    index: &SearchIndex,
    start: &str,
    most: usize,
    step_for: impl Fn(&str) -> ScanStep + Sync,
) -> Result<TermItems, Damaged> {
    let mut tables = Vec::new();
    for (segment, runs) in index.segments() {
        tables.extend(segment.contents.tables.iter().map(|table| (segment, table, runs)));
    }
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
    tables.into_par_iter().map(in_table).try_reduce(TermItems::new, |mut all, more| {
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
