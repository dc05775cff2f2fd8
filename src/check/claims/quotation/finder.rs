//! Finds many quotations in one pass over a text.
//!
//! The pass lists the places of every fragment. A quotation is then looked at only if the fragment
//! that it waits on is among them. If the text lacks another of its fragments, it waits on that one
//! from then on, so a thousand quotations that open with the same common words cost nothing in each
//! message that has only those words.

use aho_corasick::{AhoCorasick, AhoCorasickKind};
use foldhash::HashMap;

use super::wording::{Fragment, QuotationWording};

/// Up to this many fragments, a pass for each is faster than building an automaton for them all.
const FEW_FRAGMENTS: usize = 16;

/// A list of quotations, ready to be sought. Each is known by its position in the list.
pub struct QuotationFinder<'a> {
    /// Without repeats.
    fragments: Vec<&'a Fragment>,
    /// Each quotation, as positions in `fragments`.
    quotations: Vec<Vec<usize>>,
    automaton: Option<AhoCorasick>,
}

/// Some of a finder's quotations, being sought in one text after another.
pub struct QuotationSearch<'a> {
    finder: &'a QuotationFinder<'a>,
    /// For each fragment, the quotations that cannot be in a text without it.
    waiting: Vec<Vec<WaitingQuotation>>,
}

struct WaitingQuotation {
    quotation: usize,
    /// Which of the quotation's fragments it waits on.
    step: usize,
}

/// Each match of a fragment in one text, as the fragment's position and the offset. The list is sorted.
struct Places(Vec<(usize, usize)>);

impl<'a> QuotationFinder<'a> {
    pub fn new(wordings: impl IntoIterator<Item = &'a QuotationWording>) -> Self {
        let mut fragments = Vec::new();
        let mut positions = HashMap::default();
        let mut quotations = Vec::new();
        for wording in wordings {
            let mut quotation = Vec::new();
            for fragment in wording.fragments() {
                let position = *positions.entry(fragment).or_insert(fragments.len());
                if position == fragments.len() {
                    fragments.push(fragment);
                }
                quotation.push(position);
            }
            quotations.push(quotation);
        }

        let mut automaton = None;
        if fragments.len() > FEW_FRAGMENTS {
            // The default for a short list is a DFA, which takes longer to build than it saves here.
            let texts = fragments.iter().map(|fragment| &fragment.text);
            automaton = AhoCorasick::builder().kind(Some(AhoCorasickKind::ContiguousNFA)).build(texts).ok();
        }
        Self { fragments, quotations, automaton }
    }

    /// A search that finds nothing until [`QuotationSearch::start`] adds a quotation to it.
    pub fn search(&self) -> QuotationSearch<'_> {
        QuotationSearch { finder: self, waiting: self.fragments.iter().map(|_| Vec::new()).collect() }
    }

    pub fn search_for_all(&self) -> QuotationSearch<'_> {
        let mut search = self.search();
        for quotation in 0..self.quotations.len() {
            search.start(quotation);
        }
        search
    }

    fn places(&self, reduced: &str) -> Places {
        let mut places = Vec::new();
        if let Some(automaton) = &self.automaton {
            let matches = automaton.find_overlapping_iter(reduced);
            places.extend(matches.map(|found| (found.pattern().as_usize(), found.start())));
        } else {
            for (position, fragment) in self.fragments.iter().enumerate() {
                let needle = memchr::memmem::Finder::new(&fragment.text);
                let mut from = 0;
                while let Some(skipped) = needle.find(&reduced.as_bytes()[from..]) {
                    places.push((position, from + skipped));
                    from += skipped + 1;
                }
            }
        }
        places.retain(|&(fragment, offset)| self.fragments[fragment].fits_at(reduced, offset));
        places.sort_unstable();
        Places(places)
    }

    /// Where a quotation starts, if its fragments follow each other.
    fn start_of(&self, quotation: usize, places: &Places) -> Option<usize> {
        let (mut start, mut from) = (None, 0);
        for &fragment in &self.quotations[quotation] {
            let offset = places.next(fragment, from)?;
            start.get_or_insert(offset);
            from = offset + self.fragments[fragment].text.len();
        }
        start
    }
}

impl QuotationSearch<'_> {
    /// Seeks a quotation from now on. One with no fragments is never found.
    pub fn start(&mut self, quotation: usize) {
        if let Some(&first) = self.finder.quotations[quotation].first() {
            self.waiting[first].push(WaitingQuotation { quotation, step: 0 });
        }
    }

    /// Gives each quotation that is in the text, with the offset at which it starts, and stops seeking it.
    pub fn take_found(&mut self, reduced: &str) -> Vec<(usize, usize)> {
        let places = self.finder.places(reduced);
        let mut woken = Vec::new();
        for &(fragment, _) in &places.0 {
            woken.append(&mut self.waiting[fragment]);
        }

        let mut found = Vec::new();
        for WaitingQuotation { quotation, step } in woken {
            if let Some(start) = self.finder.start_of(quotation, &places) {
                found.push((quotation, start));
                continue;
            }
            // The quotation waits next on a fragment that this text lacks, and so ends up on a rare one.
            let fragments = &self.finder.quotations[quotation];
            let mut others = (step + 1..fragments.len()).chain(0..step);
            let step = others.find(|&other| places.next(fragments[other], 0).is_none()).unwrap_or(step);
            self.waiting[fragments[step]].push(WaitingQuotation { quotation, step });
        }
        found
    }
}

impl Places {
    /// The first offset of a fragment that is no less than `from`.
    fn next(&self, fragment: usize, from: usize) -> Option<usize> {
        let &(found, offset) = self.0.get(self.0.partition_point(|place| *place < (fragment, from)))?;
        if found == fragment { Some(offset) } else { None }
    }
}

#[cfg(test)]
mod tests {
    use super::super::reduced;
    use super::*;
    use crate::base::arbitrary;

    fn find(wording: &QuotationWording, reduced: &str) -> Option<usize> {
        QuotationFinder::new([wording]).search_for_all().take_found(reduced).pop().map(|(_, start)| start)
    }

    fn is_found(quote: &str, message: &str) -> bool {
        find(&QuotationWording::new(quote), &reduced::of_text(message)).is_some()
    }

    #[test]
    fn form_does_not_matter() {
        let message =
            "I **can't** find\n  `~/kpro-uefi/` -- see [the notes](a.md), or:\n- ask \"them\" first";
        for quote in [
            "i can’t find ~/kpro-uefi/.",
            "I can't … the notes",
            "see the notes, or: ask 'them' first,",
            "…find ~/kpro-uefi/ — se…",
            "[We] can't find [...] notes",
        ] {
            assert!(is_found(quote, message), "{quote}");
        }
    }

    #[test]
    fn substance_does() {
        for quote in ["the lock == free", "it returned 10", "free and the lock", "returned … the lock"] {
            assert!(!is_found(quote, "the lock != free and it returned 100"), "{quote}");
        }
    }

    #[test]
    fn many_quotations_in_many_texts_are_found_as_each_would_be_alone() {
        let mut matches = 0;
        for mut random in arbitrary::seeds(20) {
            let mut words = |pieces: &[&str], most| -> String {
                (0..random.usize(..most)).map(|_| pieces[random.usize(..pieces.len())]).collect()
            };
            let wordings: Vec<_> = (0..60)
                .map(|_| QuotationWording::new(&words(&["a ", "b ", "é ", "ab ", "1", "… "], 7)))
                .collect();
            let finder = QuotationFinder::new(&wordings);
            assert!(finder.automaton.is_some());
            let mut search = finder.search_for_all();
            for _ in 0..20 {
                let text = reduced::of_text(&words(&["a ", "b ", "é ", "ab ", "1", "."], 20));
                let mut found = search.take_found(&text);
                found.sort_unstable();
                let alone = |(position, wording)| Some((position, find(wording, &text)?));
                assert_eq!(found, wordings.iter().enumerate().filter_map(alone).collect::<Vec<_>>());
                for (quotation, _) in found {
                    search.start(quotation);
                    matches += 1;
                }
            }
        }
        assert!(matches > 100);
    }
}
