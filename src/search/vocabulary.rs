//! Numbers the terms that the indexer meets, and counts them within one item.
//!
//! A general hash map spends most of its time here waiting for memory: a lookup follows two
//! pointers, and each waits for the one before. Here a term is known by its 64-bit hash alone, so
//! a lookup reads one slot, and lookups are made in batches whose reads overlap. Two terms of one
//! table share a hash in one table out of two billion, and would then find each other's items.

use xxhash_rust::xxh3::xxh3_64;

use super::tokens::Term;

const BATCH: usize = 128;

#[derive(Clone, Copy, Default)]
struct Slot {
    /// 0 for an empty slot.
    hash: u64,
    term: u32,
    /// In the current item.
    count: u32,
}

/// A use of a term that has not been looked up yet.
struct WaitingUse {
    hash: u64,
    weight: u32,
    length: usize,
    /// Where its text starts in `waiting_text`.
    start: usize,
}

pub struct Vocabulary {
    /// Open addressing, a power of two long, and at most half full.
    slots: Vec<Slot>,
    /// The terms in order of number, end to end.
    text: Vec<u8>,
    /// Where each term starts in `text`, and then where the last ends.
    starts: Vec<u32>,
    /// The slots that the current item has counted in, in the order in which it first did.
    counted: Vec<u32>,
    waiting: Vec<WaitingUse>,
    waiting_text: Vec<u8>,
}

impl Default for Vocabulary {
    fn default() -> Self {
        Self {
            slots: vec![Slot::default(); 4 * BATCH],
            text: Vec::new(),
            starts: vec![0],
            counted: Vec::new(),
            waiting: Vec::new(),
            waiting_text: Vec::new(),
        }
    }
}

impl Vocabulary {
    #[inline]
    pub fn count(&mut self, term: Term, weight: u32) {
        let start = self.waiting_text.len();
        let hash = match term.padded() {
            Some(bytes) => {
                self.waiting_text.extend_from_slice(&bytes);
                xxh3_64(&bytes)
            }
            None => {
                self.waiting_text.extend_from_slice(term.text.as_bytes());
                xxh3_64(term.text.as_bytes())
            }
        };
        self.waiting.push(WaitingUse { hash: hash.max(1), weight, length: term.text.len(), start });
        if self.waiting.len() == BATCH {
            self.look_up();
        }
    }

    /// Ends the current item, and gives each of its terms' number and count, in order of first use.
    pub fn take_counts(&mut self) -> impl Iterator<Item = (u32, u32)> {
        self.look_up();
        self.counted.drain(..).map(|position| {
            let slot = &mut self.slots[position as usize];
            (slot.term, std::mem::take(&mut slot.count))
        })
    }

    /// How many terms have been numbered.
    pub fn len(&self) -> usize {
        self.starts.len() - 1
    }

    pub fn text(&self, term: u32) -> &[u8] {
        &self.text[self.starts[term as usize] as usize..self.starts[term as usize + 1] as usize]
    }

    fn look_up(&mut self) {
        if 2 * (self.len() + self.waiting.len()) > self.slots.len() {
            self.grow();
        }
        // These reads do not depend on each other, so the processor waits for them all at once.
        let mask = self.slots.len() - 1;
        std::hint::black_box(
            self.waiting.iter().fold(0, |sum, waiting| sum ^ self.slots[waiting.hash as usize & mask].hash),
        );

        let mut counted = self.counted.len();
        self.counted.resize(counted + self.waiting.len(), 0);
        for WaitingUse { hash, weight, length, start } in self.waiting.drain(..) {
            let position = position_of(&self.slots, hash);
            let slot = &mut self.slots[position];
            if slot.hash == 0 {
                *slot = Slot { hash, term: self.starts.len() as u32 - 1, count: 0 };
                self.text.extend_from_slice(&self.waiting_text[start..start + length]);
                self.starts.push(self.text.len() as u32);
            }
            // A term is new to an item about half the time, so a branch here would often be mispredicted.
            self.counted[counted] = position as u32;
            counted += usize::from(slot.count == 0);
            slot.count = slot.count.saturating_add(weight);
        }
        self.counted.truncate(counted);
        self.waiting_text.clear();
    }

    fn grow(&mut self) {
        let mut slots = vec![Slot::default(); 2 * self.slots.len()];
        for slot in self.slots.iter().filter(|slot| slot.hash != 0) {
            let position = position_of(&slots, slot.hash);
            slots[position] = *slot;
        }
        for position in &mut self.counted {
            *position = position_of(&slots, self.slots[*position as usize].hash) as u32;
        }
        self.slots = slots;
    }
}

/// The slot that has this hash, or else the empty one where it belongs.
#[inline]
fn position_of(slots: &[Slot], hash: u64) -> usize {
    let mask = slots.len() - 1;
    let mut position = hash as usize & mask;
    while slots[position].hash != hash && slots[position].hash != 0 {
        position = (position + 1) & mask;
    }
    position
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::search::tokens::Tokenizer;

    #[test]
    fn counts_and_numbers_survive_growing_in_the_middle_of_an_item() {
        let mut vocabulary = Vocabulary::default();
        let count = |vocabulary: &mut Vocabulary, text: &str, weight| {
            Tokenizer::default().split(text, |term, _, _| vocabulary.count(term, weight));
        };
        let text: String = (0..3000).map(|number| format!("t{number} ")).collect();
        count(&mut vocabulary, &text.repeat(2), 2);
        assert!(vocabulary.take_counts().eq((0..3000).map(|term| (term, 4))));
        count(&mut vocabulary, "t7 new t7 incomprehensibilities", 1);
        assert!(vocabulary.take_counts().eq([(7, 2), (3000, 1), (3001, 1)]));
        assert_eq!(vocabulary.text(3000), b"new");
        assert_eq!(vocabulary.text(3001), b"incomprehensibilities");
    }

    #[test]
    #[ignore = "needs a folder of logs in CASEBOOK_LOGS"]
    fn benchmark() {
        use crate::base::benchmark;

        let ours = |text: &str| {
            let mut vocabulary = Vocabulary::default();
            Tokenizer::default().split(text, |term, _, _| vocabulary.count(term, 1));
            vocabulary.take_counts().count()
        };
        let theirs = |text: &str| {
            let mut counts = foldhash::HashMap::<Box<str>, u32>::default();
            Tokenizer::default().split(text, |term, _, _| match counts.get_mut(term.text) {
                Some(count) => *count += 1,
                None => drop(counts.insert(term.text.into(), 1)),
            });
            counts.len()
        };
        benchmark::compare("Terms", &benchmark::logs(), ours, theirs);
    }
}
