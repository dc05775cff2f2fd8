//! The terms and postings of the items that have been indexed since a table was last written.

use super::postings::{self, Impact, Postings};
use super::segment::TermOrder;
use super::vocabulary::Vocabulary;

#[derive(Default)]
pub struct PendingTable {
    pub vocabulary: Vocabulary,
    /// Each posting with its term's number, in order of item. Adding each to a list of its term's own would
    /// wait for memory every time.
    postings: Vec<PendingPosting>,
    /// Each item's position, and how many of `postings` are its own.
    items: Vec<(u32, usize)>,
}

/// An impact, and the number of a term or of an item. There are millions, so the two share four bytes. A table
/// ends long before its numbers need more.
#[derive(Clone, Copy, Default)]
struct PendingPosting(u32);

impl PendingPosting {
    const IMPACT_BITS: u32 = 6;

    fn new(number: u32, impact: Impact) -> Self {
        Self(number << Self::IMPACT_BITS | u32::from(impact))
    }

    fn number(self) -> u32 {
        self.0 >> Self::IMPACT_BITS
    }

    fn impact(self) -> Impact {
        (self.0 % (1 << Self::IMPACT_BITS)) as Impact
    }
}

impl PendingTable {
    pub fn posting_count(&self) -> usize {
        self.postings.len()
    }

    /// Ends the item at `position`. `impact` is given how often it has each of its terms.
    pub fn end_item(&mut self, position: u32, impact: impl Fn(u32) -> Impact) {
        let before = self.postings.len();
        let counts = self.vocabulary.take_counts();
        self.postings.extend(counts.map(|(term, uses)| PendingPosting::new(term, impact(uses))));
        self.items.push((position, self.postings.len() - before));
    }

    /// Hands each term to `write`, in order.
    pub fn finish(self, mut write: impl FnMut(&[u8], Postings)) {
        let text = |term: u32| self.vocabulary.text(term);
        let terms = 0..self.vocabulary.len() as u32;
        let mut in_order = Vec::from_iter(terms.map(|term| (TermOrder::of(text(term)), term)));
        in_order.sort_unstable_by_key(|(order, _)| *order);
        for alike in in_order.chunk_by_mut(|a, b| a.0 == b.0) {
            alike.sort_unstable_by_key(|(_, term)| text(*term));
        }

        // A counting sort. `ends` has where each term's postings start, until they are all in place.
        let mut ends = vec![0_u32; in_order.len()];
        for posting in &self.postings {
            ends[posting.number() as usize] += 1;
        }
        let mut total = 0;
        for (_, term) in &in_order {
            total += std::mem::replace(&mut ends[*term as usize], total);
        }
        let mut by_term = vec![PendingPosting::default(); self.postings.len()];
        let mut by_item = self.postings.into_iter();
        for (position, count) in self.items {
            for posting in by_item.by_ref().take(count) {
                let end = &mut ends[posting.number() as usize];
                by_term[*end as usize] = PendingPosting::new(position, posting.impact());
                *end += 1;
            }
        }

        let (mut start, mut rest) = (0, Vec::new());
        for (_, term) in in_order {
            let own = &by_term[start..ends[term as usize] as usize];
            start += own.len();
            let (first, mut next) = (own[0].number(), own[0].number());
            rest.clear();
            for posting in own {
                postings::push_skip(&mut rest, posting.number() - next);
                postings::push_impact(&mut rest, posting.impact());
                next = posting.number() + 1;
            }
            write(text(term), Postings { first, last: next - 1, rest: &rest });
        }
    }
}
