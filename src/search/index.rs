//! The inverted index. Each thread indexes a run of items alone, and the runs are joined in order,
//! so the result does not depend on how many threads there are.

use std::ops::Range;

use rayon::prelude::*;

use super::corpus::{Corpus, Id, Item, Section};
use super::postings::{self, Impact};
use super::tokens::Tokenizer;
use super::vocabulary::Vocabulary;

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
    /// A term is here once for each share of the items that has it.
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
        let (runs, results): (Vec<_>, Vec<_>) =
            shares(corpus).into_par_iter().with_max_len(1).map(index_share).unzip();
        let mut runs: Vec<_> = runs.into_iter().flatten().collect();
        runs.par_sort_by(|a, b| a.term.cmp(&b.term));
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

/// Runs of whole batches: enough to keep the threads busy, and few, since each holds its own copy
/// of most terms.
fn shares(corpus: &Corpus) -> Vec<Range<Id>> {
    let count = corpus.items.len() as Id;
    let length =
        count.div_ceil(BATCH).div_ceil(rayon::current_num_threads().clamp(4, 16) as Id).max(1) * BATCH;
    (0..count).step_by(length as usize).map(|start| start..count.min(start + length)).collect()
}

#[derive(Default)]
struct Builder {
    tokenizer: Tokenizer,
    vocabulary: Vocabulary,
    /// By the term's number in the vocabulary.
    runs: Vec<Run>,
    /// Postings not yet added to their runs, in order of item: a term's number and its impact.
    pending: Vec<u32>,
    /// Each of those items, and where its postings end.
    pending_items: Vec<(Id, usize)>,
}

const IMPACT_BITS: u32 = 6;

impl Builder {
    fn add(&mut self, corpus: &Corpus, id: Id, sections: &[Section]) {
        /// Adding postings one at a time would miss the cache on each.
        const MOST_PENDING: usize = 1 << 20;
        let item = corpus.item(id);
        let mut length = 0;
        if !matches!(item, Item::Message(..)) {
            length += self.count(&corpus.title(item), HEADING_WEIGHT);
        }
        let title_terms = self.vocabulary.distinct();
        for section in sections {
            length += self.count(&section.heading, HEADING_WEIGHT);
            length += section.pieces.iter().map(|piece| self.count(piece, 1)).sum::<usize>();
        }

        let usual = if matches!(item, Item::Article(_)) { USUAL_ARTICLE_TERMS } else { USUAL_MESSAGE_TERMS };
        let damping = K1 * (1.0 - B + B * length as f32 / usual);
        self.pending.extend(self.vocabulary.take_counts().enumerate().map(|(position, (term, count))| {
            let title = if position < title_terms { TITLE_IMPACT } else { 0 };
            let impact = 1 + (TEXT_IMPACT * count as f32 / (count as f32 + damping)) as Impact + title;
            term << IMPACT_BITS | u32::from(impact)
        }));
        self.pending_items.push((id, self.pending.len()));
        if self.pending.len() >= MOST_PENDING {
            self.flush();
        }
    }

    /// Gives the number of terms.
    fn count(&mut self, text: &str, weight: u32) -> usize {
        let mut length = 0;
        self.tokenizer.split(text, |term, _, _| {
            self.vocabulary.count(term, weight);
            length += 1;
        });
        length
    }

    /// Sorts the pending postings by term, by counting, and extends each term's run once.
    fn flush(&mut self) {
        self.runs.extend(self.vocabulary.take_new_terms().map(|term| Run {
            term,
            first: 0,
            last: 0,
            postings: Vec::new(),
        }));
        let mut ends = vec![0_u32; self.runs.len()];
        self.pending.iter().for_each(|posting| ends[(posting >> IMPACT_BITS) as usize] += 1);
        let mut total = 0;
        for end in &mut ends {
            total += std::mem::replace(end, total);
        }
        let mut sorted: Vec<(Id, Impact)> = vec![(0, 0); self.pending.len()];
        let mut from = 0;
        for (id, end) in self.pending_items.drain(..) {
            for posting in &self.pending[std::mem::replace(&mut from, end)..end] {
                let place = &mut ends[(posting >> IMPACT_BITS) as usize];
                sorted[*place as usize] = (id, (posting % (1 << IMPACT_BITS)) as Impact);
                *place += 1;
            }
        }
        self.pending.clear();

        let mut from = 0;
        let mut encoded = Vec::new();
        for (run, end) in self.runs.iter_mut().zip(ends) {
            for &(id, impact) in &sorted[std::mem::replace(&mut from, end) as usize..end as usize] {
                match run.postings.is_empty() && encoded.is_empty() {
                    true => run.first = id,
                    false => postings::push_step(&mut encoded, id - run.last),
                }
                postings::push_impact(&mut encoded, impact);
                run.last = id;
            }
            run.postings.reserve_exact(encoded.len());
            run.postings.append(&mut encoded);
        }
    }

    fn finish(mut self) -> Vec<Run> {
        self.flush();
        self.runs.sort_by_cached_key(|run| prefix(&run.term));
        self.runs
            .chunk_by_mut(|a, b| prefix(&a.term) == prefix(&b.term))
            .for_each(|alike| alike.sort_unstable_by(|a, b| a.term.cmp(&b.term)));
        self.runs
    }
}

/// A term's first bytes, which nearly always settle its order without a look at the rest.
fn prefix(term: &str) -> u128 {
    let mut bytes = [0; 16];
    let length = term.len().min(bytes.len());
    bytes[..length].copy_from_slice(&term.as_bytes()[..length]);
    u128::from_be_bytes(bytes)
}
