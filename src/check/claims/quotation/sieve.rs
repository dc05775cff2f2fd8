//! Rules out most of the messages that hold none of some quotations, for much less than it costs to
//! reduce them. It never rules out one that does hold a quotation.
//!
//! It compares letters alone. A message that holds a quotation has the letters of its longest fragment
//! side by side, and the first of those letters are the quotation's key.

use std::collections::BTreeMap;

use foldhash::HashSet;

use super::reduced;
use super::wording::QuotationWording;
use crate::transcript::Message;

/// How many letters make a key. This is a few words, which few other messages have in the same order.
const KEY_LETTERS: usize = 16;

/// A hash of the last [`KEY_LETTERS`] letters that were read. Each shifts the others up, so the low bits depend
/// on the newest alone. A collision only lets one more message pass.
type LastLetters = u64;
const LETTER_BITS: usize = LastLetters::BITS as usize / KEY_LETTERS;

#[derive(Default)]
pub struct Sieve {
    /// The keys of each length, since a short quotation has fewer letters.
    by_length: BTreeMap<usize, Keys>,
}

struct Keys {
    /// The bits that these keys have.
    mask: LastLetters,
    all: HashSet<LastLetters>,
    /// Whether any key is in each [`slot`]. It dismisses nearly every place, for less than a lookup in `all`.
    is_taken: Box<[bool; 1 << 16]>,
}

impl Sieve {
    pub fn new(wordings: &[QuotationWording]) -> Self {
        let mut sieve = Self::default();
        for wording in wordings {
            let fragments = wording.fragments().iter().map(|fragment| letters(&fragment.text));
            let Some(longest) = fragments.max_by_key(Vec::len) else { continue };
            // Each length costs a pass over every message, so there are only a few.
            let length = [KEY_LETTERS, 10, 6].into_iter().find(|length| *length <= longest.len());
            let start = &longest[..length.unwrap_or(longest.len())];
            sieve.by_length.entry(start.len()).or_insert_with(|| Keys::new(start.len())).add(start);
        }
        sieve
    }

    /// Whether the message may hold one of the quotations.
    pub fn passes(&self, message: &Message) -> bool {
        self.passes_text(&message.readable())
    }

    fn passes_text(&self, pieces: &[impl AsRef<str>]) -> bool {
        let mut letters = Vec::with_capacity(pieces.iter().map(|piece| piece.as_ref().len()).sum());
        for piece in pieces {
            push_letters(&reduced::without_lettered_markup(piece.as_ref()), &mut letters);
        }
        self.by_length.values().any(|keys| keys.are_in(&letters))
    }
}

impl Keys {
    fn new(length: usize) -> Self {
        let mask = !LastLetters::MAX.unbounded_shl((length * LETTER_BITS) as u32);
        Self { mask, all: HashSet::default(), is_taken: Box::new([false; _]) }
    }

    fn add(&mut self, letters: &[u8]) {
        let key = letters.iter().copied().fold(0, followed_by) & self.mask;
        self.all.insert(key);
        self.is_taken[slot(key)] = true;
    }

    fn are_in(&self, letters: &[u8]) -> bool {
        let mut last = 0;
        for letter in letters {
            last = followed_by(last, *letter);
            if self.is_taken[slot(last & self.mask)] && self.all.contains(&(last & self.mask)) {
                return true;
            }
        }
        // A quotation with no letters may be anywhere.
        self.mask == 0
    }
}

fn followed_by(last: LastLetters, letter: u8) -> LastLetters {
    (last << LETTER_BITS) ^ LastLetters::from(letter)
}

/// Fibonacci hashing.
fn slot(key: LastLetters) -> usize {
    (key.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 48) as usize
}

fn letters(text: &str) -> Vec<u8> {
    let mut letters = Vec::new();
    push_letters(text, &mut letters);
    letters
}

/// Adds the letters of `text` in lower case, each as its lowest byte.
fn push_letters(mut text: &str, letters: &mut Vec<u8>) {
    while !text.is_empty() {
        let (ascii, rest) = text.split_at(encoding_rs::Encoding::ascii_valid_up_to(text.as_bytes()));
        push_ascii_letters(ascii.as_bytes(), letters);
        let (other, rest) =
            rest.split_at(rest.bytes().position(|byte| byte.is_ascii()).unwrap_or(rest.len()));
        for c in other.chars().flat_map(char::to_lowercase) {
            if c.is_alphabetic() {
                letters.push(c as u8);
            }
        }
        text = rest;
    }
}

/// Nearly every byte of every log comes through here. Each is written and then kept or not, since a
/// branch on whether it is a letter would be mispredicted at every word.
fn push_ascii_letters(ascii: &[u8], letters: &mut Vec<u8>) {
    const LOWER_CASE_BIT: u8 = 0x20;
    for stretch in ascii.chunks(usize::from(u8::MAX)) {
        // A `u8` is always a valid index into 256 bytes, so the loop has no bounds check.
        let mut kept = [0; 256];
        let mut count = 0_u8;
        for byte in stretch {
            let lower = byte | LOWER_CASE_BIT;
            kept[usize::from(count)] = lower;
            count += u8::from(lower.is_ascii_lowercase());
        }
        letters.extend_from_slice(&kept[..usize::from(count)]);
    }
}

#[cfg(test)]
mod tests {
    use super::super::finder::QuotationFinder;
    use super::*;
    use crate::base::arbitrary;

    #[test]
    fn a_text_that_holds_a_quotation_always_passes() {
        #[rustfmt::skip]
        const PIECES: &[&str] = &[
            "Lease ", "EXPIRED ", "pool_size", "**", "```rust\n", "\n```", "[notes](a.md)", "](", ")", "\n12. ", "\n> ",
            "‹redacted:password:12›", "İ", "\u{212a}", "ПУЛ ", "Σ", "—", "’", "10.5", "@", "{",
        ];
        let mut held = 0;
        for mut random in arbitrary::seeds(2000) {
            let pieces = [arbitrary::text(&mut random, PIECES), arbitrary::text(&mut random, PIECES)];
            let text = reduced::of_text(&pieces[0]) + " " + &reduced::of_text(&pieces[1]);
            let start = text.floor_char_boundary(random.usize(..text.len()));
            let quote = &text[start..text.ceil_char_boundary(start + random.usize(..60))];
            let wordings = [QuotationWording::new(quote)];
            if !QuotationFinder::new(&wordings).search_for_all().take_found(&text).is_empty() {
                held += 1;
                assert!(Sieve::new(&wordings).passes_text(&pieces), "{quote:?} in {pieces:?}");
            }
        }
        assert!(held > 200, "{held}");
    }

    #[test]
    fn a_text_with_the_same_words_in_another_order_does_not_pass() {
        let sieve = Sieve::new(&["the lease expired too early", "it is a bug"].map(QuotationWording::new));
        assert!(!sieve.passes_text(&["Too early, the lease had expired. Is it a bug?"]));
        assert!(sieve.passes_text(&["So the *lease*", "expired too early."]));
        assert!(sieve.passes_text(&["It is a bug."]));
    }
}
