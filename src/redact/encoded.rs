//! Finds and decodes base64, which no keyword gives away.

use base64::Engine;
use base64::engine::general_purpose::{GeneralPurpose, GeneralPurposeConfig};

use super::lines;
use crate::base::diagnostic::Span;

/// Anything shorter cannot hold both a name and its value.
const SHORTEST: usize = 23;

pub const fn is_digit(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '+' || c == '/'
}

/// The fewest digits that [`next_long_run`] finds.
pub const LONG_RUN: usize = 12;
// A run that lay within eight bytes would be missed, and `runs` starts from a long one.
const _: () = assert!(8 <= LONG_RUN && LONG_RUN <= SHORTEST);

/// Where the next [`LONG_RUN`] of base64's digits starts, which takes in all letters and numerals. Every byte of
/// every log comes through here, so it tests eight at once.
pub fn next_long_run(text: &str, from: usize) -> Option<usize> {
    let (words, rest) = text.as_bytes()[from..].as_chunks::<8>();
    let mut last_word = [0; 8];
    last_word[..rest.len()].copy_from_slice(rest);
    // How many digits come just before the word.
    let mut before = 0;
    for (position, word) in words.iter().chain([&last_word]).enumerate() {
        let others = other_bytes(u64::from_le_bytes(*word));
        if before + others.trailing_zeros() as usize / 8 >= LONG_RUN {
            return Some(from + 8 * position - before);
        }
        before = others.leading_zeros() as usize / 8 + before * usize::from(others == 0);
    }
    None
}

/// Sets the high bit of each byte that is no digit.
fn other_bytes(bytes: u64) -> u64 {
    const ONES: u64 = u64::MAX / 255;
    const HIGH_BITS: u64 = ONES * 128;
    // The sum carries into a byte's high bit if the byte is at least `least`.
    let at_least = |ascii: u64, least: u8| ascii + ONES * u64::from(128 - least);
    let within = |ascii, first, last: u8| at_least(ascii, first) & !at_least(ascii, last + 1);
    let ascii = bytes & !HIGH_BITS;
    let lower_case = ascii | (ONES * 32);
    let digits = within(lower_case, b'a', b'z') | within(ascii, b'/', b'9') | within(ascii, b'+', b'+');
    (!digits | bytes) & HIGH_BITS
}

/// Each run of base64's digits that could hold a secret, with its padding.
pub fn runs(text: &str) -> impl Iterator<Item = Span> {
    let mut from = 0;
    std::iter::from_fn(move || {
        loop {
            let start = next_long_run(text, from)?;
            let end = start + lines::leading(&text[start..], is_digit).len();
            from = end + lines::leading(lines::ahead(text, end, 2), |c| c == '=').len();
            if end - start >= SHORTEST {
                return Some(start..from);
            }
        }
    })
}

/// A run together with the lines that it was wrapped onto: its span, and its digits.
pub fn unwrapped(text: &str, run: Span) -> (Span, String) {
    let mut digits = text[run.clone()].to_owned();
    let mut end = run.end;
    if run.len() >= 60 && run.len().is_multiple_of(4) {
        for line in lines::below_line(text, lines::before(text, run.start), run.end) {
            let line = line.text.trim();
            if digits.ends_with('=') || line.is_empty() || !line.trim_end_matches('=').chars().all(is_digit) {
                break;
            }
            digits.push_str(line);
            end = lines::span_in(text, line).end;
            if line.len() != run.len() {
                break;
            }
        }
    }
    (run.start..end, digits)
}

/// Decodes as much as there is, since output is often cut short.
pub fn decode(digits: &str) -> Option<Vec<u8>> {
    const LENIENT: GeneralPurpose = GeneralPurpose::new(
        &base64::alphabet::STANDARD,
        GeneralPurposeConfig::new()
            .with_decode_allow_trailing_bits(true)
            .with_decode_padding_mode(base64::engine::DecodePaddingMode::RequireNone),
    );
    let digits = digits.trim_end_matches('=').as_bytes();
    let whole = digits.len() - usize::from(digits.len() % 4 == 1);
    LENIENT.decode(&digits[..whole]).ok()
}

/// The decoded text, unless the digits stand for binary data or for nothing.
pub fn decode_text(digits: &str) -> Option<String> {
    let bytes = decode(digits)?;
    let text = bytes.utf8_chunks().next()?.valid();
    // The last line may have been cut, or may be a word that only looked like more of the run.
    let is_text = text.len() == bytes.len() || text.len() >= 32;
    let is_printable = !text.chars().take(32).any(|c| c.is_control() && !c.is_whitespace());
    (is_text && is_printable).then(|| text.to_owned())
}

pub fn encode(text: &str) -> String {
    base64::engine::general_purpose::STANDARD.encode(text)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::arbitrary;

    #[test]
    fn a_long_run_is_found_where_it_starts() {
        const PIECES: &[&str] =
            &["a", "Zz", "09+/", "AQID", "abcdefgh", " ", "é", "@", "[", "`", "{", ":", ",", "\x01"];
        for mut random in arbitrary::seeds(2000) {
            let text = arbitrary::text(&mut random, PIECES);
            let is_run = |bytes: &[u8]| bytes.iter().all(|byte| is_digit(char::from(*byte)));
            let from = random.usize(..=text.len());
            let skipped = text.as_bytes()[from..].windows(LONG_RUN).position(is_run);
            assert_eq!(next_long_run(&text, from), skipped.map(|skipped| from + skipped), "{text}");
        }
    }
}
