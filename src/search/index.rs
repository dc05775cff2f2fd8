//! The inverted index. Each thread indexes a run of items alone, and the runs are joined in order,
//! so the result does not depend on how many threads there are.

use std::ops::Range;

use foldhash::HashMap;
use rayon::prelude::*;

use super::corpus::{Corpus, Id, Item, Section};
use super::postings::{self, Impact};
use super::tokens::Tokenizer;

/// Items are handed to threads, and their texts stored, in batches of this many.
const BATCH: Id = 256;

/// BM25's constants. Lengths are measured against fixed ones in place of the corpus's average, so
/// that one item's postings do not depend on the others.
const K1: f32 = 1.2;
const B: f32 = 0.6;
const USUAL_MESSAGE_TERMS: f32 = 300.0;
const USUAL_ARTICLE_TERMS: f32 = 1200.0;
/// What the text alone can reach, and what a word in the title adds to that.
const TEXT_IMPACT: f32 = 39.0;
const TITLE_IMPACT: Impact = 23;
const HEADING_WEIGHT: u32 = 3;

/// Terms in order, each with its postings in runs.
pub struct Index {
    /// A term is here once for each thread that met it.
    runs: Vec<Run>,
}

pub struct Run {
    pub term: Box<str>,
    first: Id,
    last: Id,
    /// Without the step to `first`, which depends on the run before.
    postings: Vec<u8>,
}

impl Index {
    /// `each_batch` is given each batch's first ID and its items' text, while that is at hand.
    pub fn build<T: Send>(
        corpus: &Corpus,
        each_batch: impl Fn(Id, &[Vec<Section>]) -> T + Sync,
    ) -> (Self, Vec<T>) {
        let index_share = |share: Range<Id>| {
            let mut builder = Builder::default();
            let index_batch = |start: Id| {
                let ids = start..share.end.min(start + BATCH);
                let texts: Vec<_> = ids.clone().map(|id| corpus.item(id).sections()).collect();
                ids.zip(&texts).for_each(|(id, sections)| builder.add(corpus, id, sections));
                each_batch(start, &texts)
            };
            let results: Vec<_> = share.clone().step_by(BATCH as usize).map(index_batch).collect();
            (builder.finish(), results)
        };
        let (runs, results): (Vec<_>, Vec<_>) = shares(corpus).into_par_iter().map(index_share).unzip();
        let mut runs: Vec<_> = runs.into_iter().flatten().collect();
        runs.sort_by(|a, b| a.term.cmp(&b.term));
        (Self { runs }, results.into_iter().flatten().collect())
    }

    /// The runs of each term that is not before `term`, in order.
    pub fn terms_from(&self, term: &str) -> impl Iterator<Item = &[Run]> {
        self.runs[self.runs.partition_point(|run| *run.term < *term)..].chunk_by(|a, b| a.term == b.term)
    }
}

/// Appends one term's postings.
pub fn join(runs: &[Run], list: &mut Vec<u8>) {
    let mut previous = 0;
    for run in runs {
        postings::push_step(list, run.first - previous);
        list.extend_from_slice(&run.postings);
        previous = run.last;
    }
}

/// About how many bytes one term's postings take.
pub fn size(runs: &[Run]) -> usize {
    runs.iter().map(|run| run.postings.len()).sum()
}

/// A run of whole batches for each thread. More runs would only mean more copies of each term.
fn shares(corpus: &Corpus) -> Vec<Range<Id>> {
    let count = corpus.items.len() as Id;
    let length = count.div_ceil(BATCH).div_ceil(rayon::current_num_threads().min(8) as Id).max(1) * BATCH;
    (0..count).step_by(length as usize).map(|start| start..count.min(start + length)).collect()
}

#[derive(Default)]
struct Builder {
    tokenizer: Tokenizer,
    slots: HashMap<Box<str>, u32>,
    tallies: Vec<Tally>,
    /// The slots of the terms in the current item.
    seen: Vec<u32>,
}

#[derive(Default)]
struct Tally {
    /// In the current item.
    count: u32,
    is_in_title: bool,
    first: Id,
    last: Id,
    postings: Vec<u8>,
}

impl Builder {
    fn add(&mut self, corpus: &Corpus, id: Id, sections: &[Section]) {
        let item = corpus.item(id);
        let mut length = 0;
        if !matches!(item, Item::Message(..)) {
            length += self.count(&corpus.title(item), HEADING_WEIGHT);
            self.seen.iter().for_each(|slot| self.tallies[*slot as usize].is_in_title = true);
        }
        for section in sections {
            length += self.count(&section.heading, HEADING_WEIGHT);
            length += section.pieces.iter().map(|piece| self.count(piece, 1)).sum::<usize>();
        }

        let usual = if matches!(item, Item::Article(_)) { USUAL_ARTICLE_TERMS } else { USUAL_MESSAGE_TERMS };
        let damping = K1 * (1.0 - B + B * length as f32 / usual);
        for slot in self.seen.drain(..) {
            let tally = &mut self.tallies[slot as usize];
            let count = std::mem::take(&mut tally.count) as f32;
            let title = if std::mem::take(&mut tally.is_in_title) { TITLE_IMPACT } else { 0 };
            match tally.postings.is_empty() {
                true => tally.first = id,
                false => postings::push_step(&mut tally.postings, id - tally.last),
            }
            postings::push_impact(
                &mut tally.postings,
                1 + (TEXT_IMPACT * count / (count + damping)) as Impact + title,
            );
            tally.last = id;
        }
    }

    /// Gives the number of terms.
    fn count(&mut self, text: &str, weight: u32) -> usize {
        let Self { tokenizer, slots, tallies, seen } = self;
        let mut length = 0;
        tokenizer.split(text, |term, _, _| {
            let slot = slots.get(term).copied().unwrap_or_else(|| {
                slots.insert(term.into(), tallies.len() as u32);
                tallies.push(Tally::default());
                tallies.len() as u32 - 1
            });
            let tally = &mut tallies[slot as usize];
            if tally.count == 0 {
                seen.push(slot);
            }
            tally.count += weight;
            length += 1;
        });
        length
    }

    fn finish(mut self) -> Vec<Run> {
        let run = |(term, slot): (Box<str>, u32)| {
            let Tally { first, last, postings, .. } = std::mem::take(&mut self.tallies[slot as usize]);
            Run { term, first, last, postings }
        };
        let mut runs: Vec<_> = self.slots.into_iter().map(run).collect();
        runs.sort_unstable_by(|a, b| a.term.cmp(&b.term));
        runs
    }
}
