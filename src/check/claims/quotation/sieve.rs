//! Rules out most of the messages that hold none of some quotations, for much less than it costs to
//! reduce them. It never rules out one that does hold a quotation.
//!
//! It compares letters alone. A message that holds a quotation has the letters of its longest fragment
//! side by side, and the first of those letters are the quotation's key.

use aho_corasick::{AhoCorasick, AhoCorasickKind};

use super::reduced;
use super::wording::QuotationWording;
use crate::transcript::Message;

/// How many bytes of letters make a key. This is a few words, which few other messages have in the same
/// order.
const KEY_BYTES: usize = 15;

pub struct Sieve {
    /// `None` if the keys are too many for an automaton, and then every message passes.
    keys: Option<AhoCorasick>,
}

impl Sieve {
    pub fn new(wordings: &[QuotationWording]) -> Self {
        let mut keys = Vec::new();
        for wording in wordings {
            let fragments = wording.fragments().iter().map(|fragment| {
                let mut letters = Vec::new();
                push_letters(&fragment.text, &mut letters);
                letters
            });
            if let Some(mut longest) = fragments.max_by_key(Vec::len) {
                longest.truncate(KEY_BYTES);
                keys.push(longest);
            }
        }
        // Every log goes through the sieve, so a DFA is worth the time that it takes to build.
        Self { keys: AhoCorasick::builder().kind(Some(AhoCorasickKind::DFA)).build(keys).ok() }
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
        self.keys.as_ref().is_none_or(|keys| keys.is_match(&letters))
    }
}

/// Adds the letters of `text`, in lower case and in UTF-8.
fn push_letters(mut text: &str, letters: &mut Vec<u8>) {
    while !text.is_empty() {
        let (ascii, rest) = text.split_at(encoding_rs::Encoding::ascii_valid_up_to(text.as_bytes()));
        push_ascii_letters(ascii.as_bytes(), letters);
        let (other, rest) =
            rest.split_at(rest.bytes().position(|byte| byte.is_ascii()).unwrap_or(rest.len()));
        for c in other.chars().flat_map(char::to_lowercase) {
            if c.is_alphabetic() {
                letters.extend(c.encode_utf8(&mut [0; 4]).as_bytes());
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
