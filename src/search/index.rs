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

/// Each share of the items has its own terms and postings, packed in order of term.
pub struct Index {
    shares: Vec<Share>,
    /// All the shares' runs, by term and then by share: each a share's position, and a run's in it.
    order: Vec<(u32, u32)>,
}

#[derive(Default)]
struct Share {
    terms: String,
    postings: Vec<u8>,
    /// The first stands for the start, and each of the others for a run.
    ends: Vec<RunEnd>,
}

#[derive(Clone, Copy, Default)]
struct RunEnd {
    term: u32,
    postings: u32,
    first: Id,
    last: Id,
}

/// One term, and the items that hold it.
#[derive(Clone, Copy)]
pub struct Term<'a> {
    index: &'a Index,
    runs: &'a [(u32, u32)],
}

/// A term's postings within one share, while they are being gathered.
struct Run {
    term: Box<str>,
    first: Id,
    last: Id,
    /// Without the step to `first`, which depends on the share before.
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
        let (shares, results): (Vec<Share>, Vec<_>) =
            shares(corpus).into_par_iter().with_max_len(1).map(index_share).unzip();
        let runs = shares
            .iter()
            .zip(0..)
            .flat_map(|(share, position)| (1..share.ends.len() as u32).map(move |run| (position, run)));
        let mut order: Vec<_> = runs.collect();
        let mut index = Self { shares, order: Vec::new() };
        order.par_sort_by_key(|run| index.term_of(*run));
        index.order = order;
        (index, results.into_iter().flatten().collect())
    }

    /// The terms that are not before `term`, in order.
    pub fn terms_from(&self, term: &str) -> impl Iterator<Item = Term<'_>> + use<'_> {
        let later = &self.order[self.order.partition_point(|run| self.term_of(*run) < term)..];
        later.chunk_by(|a, b| self.term_of(*a) == self.term_of(*b)).map(|runs| Term { index: self, runs })
    }

    fn term_of(&self, (share, run): (u32, u32)) -> &str {
        let (share, run) = (&self.shares[share as usize], run as usize);
        &share.terms[share.ends[run - 1].term as usize..share.ends[run].term as usize]
    }
}

impl<'a> Term<'a> {
    pub fn text(self) -> &'a str {
        self.index.term_of(self.runs[0])
    }

    pub fn push_postings(self, list: &mut Vec<u8>) {
        for (step, rest) in self.pieces() {
            postings::push_step(list, step);
            list.extend_from_slice(rest);
        }
    }

    /// The length of its postings, which is the same however the items were shared out.
    pub fn size(self) -> usize {
        self.pieces().map(|(step, rest)| postings::step_length(step) + rest.len()).sum()
    }

    /// For each share, the step to its first item and the rest of its postings.
    fn pieces(self) -> impl Iterator<Item = (Id, &'a [u8])> {
        let mut previous = 0;
        self.runs.iter().map(move |&(share, run)| {
            let share = &self.index.shares[share as usize];
            let (start, end) = (share.ends[run as usize - 1], share.ends[run as usize]);
            (
                end.first - std::mem::replace(&mut previous, end.last),
                &share.postings[start.postings as usize..end.postings as usize],
            )
        })
    }
}

/// Runs of whole batches: enough to keep the threads busy, each small enough that its terms stay
/// in the cache, and no more, since each holds its own copy of most terms.
fn shares(corpus: &Corpus) -> Vec<Range<Id>> {
    const MOST_BATCHES: Id = 128;
    let count = corpus.items.len() as Id;
    let batches = count.div_ceil(BATCH).div_ceil(rayon::current_num_threads().clamp(4, 8) as Id);
    let length = batches.clamp(1, MOST_BATCHES) * BATCH;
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

    fn finish(mut self) -> Share {
        self.flush();
        let mut order: Vec<_> = self.runs.iter().map(|run| (prefix(&run.term), run)).collect();
        order.sort_unstable_by_key(|(prefix, run)| (*prefix, &run.term));
        let mut share = Share { ends: vec![RunEnd::default()], ..Share::default() };
        share.postings.reserve_exact(self.runs.iter().map(|run| run.postings.len()).sum());
        share.ends.reserve_exact(order.len());
        for (_, Run { term, first, last, postings }) in order {
            share.terms.push_str(term);
            share.postings.extend_from_slice(postings);
            let [term, postings] = [share.terms.len(), share.postings.len()]
                .map(|end| end.try_into().expect("a share is far below 4 GiB"));
            share.ends.push(RunEnd { term, postings, first: *first, last: *last });
        }
        share.terms.shrink_to_fit();
        share
    }
}

/// A term's first bytes, which nearly always settle its order without a look at the rest.
fn prefix(term: &str) -> u128 {
    let mut bytes = [0; 16];
    let length = term.len().min(bytes.len());
    bytes[..length].copy_from_slice(&term.as_bytes()[..length]);
    u128::from_be_bytes(bytes)
}
