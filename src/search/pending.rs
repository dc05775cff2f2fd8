//! The terms and postings of the items that have been indexed since a table was last written.

use super::postings::{self, Impact, Postings};
use super::vocabulary::Vocabulary;

#[derive(Default)]
pub struct PendingTable {
    pub vocabulary: Vocabulary,
    /// In order of item. Adding each to a list of its term's own would wait for memory every time.
    postings: Vec<PendingPosting>,
}

#[derive(Clone, Copy)]
struct PendingPosting {
    term: u32,
    position: u32,
    impact: Impact,
}

impl PendingTable {
    pub fn posting_count(&self) -> usize {
        self.postings.len()
    }

    /// Ends the item at `position`. `impact` is given how often it has each of its terms.
    pub fn end_item(&mut self, position: u32, impact: impl Fn(u32) -> Impact) {
        for (term, uses) in self.vocabulary.take_counts() {
            self.postings.push(PendingPosting { term, position, impact: impact(uses) });
        }
    }

    /// Hands each term to `write`, in order.
    pub fn finish(self, mut write: impl FnMut(&[u8], Postings)) {
        // A counting sort. `ends` has where each term's postings start, until they are all in place.
        let mut ends = vec![0_u32; self.vocabulary.len()];
        for posting in &self.postings {
            ends[posting.term as usize] += 1;
        }
        let mut total = 0;
        for end in &mut ends {
            total += std::mem::replace(end, total);
        }
        let mut by_term = vec![(0, 0); self.postings.len()];
        for PendingPosting { term, position, impact } in self.postings {
            by_term[ends[term as usize] as usize] = (position, impact);
            ends[term as usize] += 1;
        }

        let mut in_order =
            Vec::from_iter((0..ends.len()).map(|term| (self.vocabulary.text(term as u32), term)));
        in_order.sort_unstable();
        let mut rest = Vec::new();
        for (text, term) in in_order {
            let start = if term == 0 { 0 } else { ends[term - 1] };
            let own = &by_term[start as usize..ends[term] as usize];
            let (first, mut last) = (own[0].0, own[0].0);
            rest.clear();
            postings::push_impact(&mut rest, own[0].1);
            for &(position, impact) in &own[1..] {
                postings::push_number(&mut rest, position - last);
                postings::push_impact(&mut rest, impact);
                last = position;
            }
            write(text, Postings { first, last, rest: &rest });
        }
    }
}
