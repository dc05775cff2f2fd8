//! Text split into search terms. `static/words.js` does the same in the browser, and
//! `tests/search-cases.json` keeps the two in step.
//!
//! An identifier gives its parts and then itself, so `IO_PAGE_FAULT` is found by `page fault` and
//! ranks first for its own name.

use unicode_normalization::char::{decompose_compatible, is_combining_mark};

use crate::base::diagnostic::Span;
use crate::text::{english, word};

/// The length of a term at most, in characters. A longer part is cut to this, and a longer whole is left out.
const LONGEST: usize = 64;
/// Stands between the two parts of a [`TermKind::Link`].
pub const LINK: &str = ":";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TermKind {
    /// A word, a part of an identifier, or one character of Chinese or Japanese.
    Part,
    /// An identifier or a dotted name, after its parts.
    Whole,
    /// Two neighbouring characters of Chinese or Japanese.
    Pair,
    /// Two parts that people also write as one word: `timezones` for `time-zones`, and `http2` for `HTTP/2`.
    Compound,
    /// Two neighbours among the three or more parts of an identifier: `tool:names` in `getActiveToolNames`.
    /// They lead to the few items that hold part of an identifier, among the many that have its words.
    Link,
}

/// A term in lower case, in the buffer that it lies in.
#[derive(Clone, Copy)]
pub struct Term<'a> {
    pub text: &'a str,
    /// The term and whatever follows it, so that a fixed number of bytes can be read at once.
    onwards: &'a [u8],
}

impl<'a> Term<'a> {
    fn new(text: &'a str) -> Self {
        Self { text, onwards: text.as_bytes() }
    }

    /// The term with zeros after it, if it is short. This takes no branch on its length, which a processor
    /// cannot predict.
    #[inline]
    pub fn padded(self) -> Option<[u8; 16]> {
        let spare_bits = 8 * 16_usize.checked_sub(self.text.len())? as u32;
        let bytes = self.onwards.first_chunk().copied().unwrap_or_else(|| {
            let mut bytes = [0; 16];
            bytes[..self.text.len()].copy_from_slice(self.text.as_bytes());
            bytes
        });
        Some((u128::from_le_bytes(bytes) & u128::MAX.unbounded_shr(spare_bits)).to_le_bytes())
    }
}

// The classes of a byte. They are bits, so that those of a word can be joined.
const OTHER: u8 = 0;
/// A small letter or a digit.
const PLAIN: u8 = 1;
const UPPER: u8 = 2;
const UNDERSCORE: u8 = 4;
/// Part of a character that is not ASCII.
const WIDE: u8 = 8;

const CLASSES: [u8; 256] = {
    let mut classes = [WIDE; 256];
    let mut byte = 0_u8;
    while byte < 128 {
        classes[byte as usize] = match byte {
            b'a'..=b'z' | b'0'..=b'9' => PLAIN,
            b'A'..=b'Z' => UPPER,
            b'_' => UNDERSCORE,
            _ => OTHER,
        };
        byte += 1;
    }
    classes
};

/// How many of the bytes, from the lowest up, are small ASCII letters or digits. It tests all 16 at once:
/// a processor cannot predict where a word ends, which makes a loop over its bytes slow.
#[inline]
fn plain_length(bytes: u128) -> usize {
    const ONES: u128 = u128::MAX / 255;
    const HIGH_BITS: u128 = ONES * 128;
    let ascii = bytes & !HIGH_BITS;
    // The sum carries into a byte's high bit if the byte is at least `least`.
    let at_least = |least: u8| ascii + ONES * u128::from(128 - least);
    let letters = at_least(b'a') & !at_least(b'z' + 1);
    let digits = at_least(b'0') & !at_least(b'9' + 1);
    let others = (!(letters | digits) | bytes) & HIGH_BITS;
    others.trailing_zeros() as usize / 8
}

/// Keeps its buffers from one text to the next.
#[derive(Default)]
pub struct Tokenizer {
    lower: String,
    folded: String,
}

impl Tokenizer {
    pub fn split(&mut self, text: &str, emit: impl FnMut(Term, TermKind, Span)) {
        text.clone_into(&mut self.lower);
        self.lower.make_ascii_lowercase();
        Splitter { text, lower: &self.lower, folded: &mut self.folded, emit }.run();
    }

    /// As [`Self::split`], with each compound after its second part. Messages are indexed without them.
    pub fn split_with_compounds(&mut self, text: &str, mut emit: impl FnMut(Term, TermKind, Span)) {
        let (mut previous, mut previous_span) = (String::new(), 0..0);
        self.split(text, |term, kind, span| {
            emit(term, kind, span.clone());
            if kind != TermKind::Part {
                return;
            }
            let term = term.text;
            let is_number = || term.bytes().all(|byte| byte.is_ascii_digit());
            let is_joined = match &text[previous_span.end..span.start] {
                "-" => english::is_plain(term) || is_number(),
                "/" => is_number(),
                _ => false,
            };
            if is_joined && previous.len() > 1 && english::is_plain(&previous) {
                previous.push_str(term);
                emit(Term::new(&previous), TermKind::Compound, previous_span.start..span.end);
            }
            term.clone_into(&mut previous);
            previous_span = span;
        });
    }
}

struct Splitter<'a, F> {
    text: &'a str,
    /// `text` with its ASCII in lower case, and so with the same offsets.
    lower: &'a str,
    folded: &'a mut String,
    emit: F,
}

impl<F: FnMut(Term, TermKind, Span)> Splitter<'_, F> {
    fn run(&mut self) {
        let mut at = 0;
        while let Some(&byte) = self.text.as_bytes().get(at) {
            at = match CLASSES[usize::from(byte)] {
                OTHER => at + 1,
                WIDE if !self.char_at(at).is_some_and(is_letter) => self.unspaced(at),
                PLAIN | UPPER if let Some(end) = self.simple_word_end(at) => {
                    let term = Term { text: &self.lower[at..end], onwards: &self.lower.as_bytes()[at..] };
                    (self.emit)(term, TermKind::Part, at..end);
                    end + 1
                }
                _ => self.name(at),
            };
        }
    }

    /// Most words are short, have no capital but their first letter, and stand before a space, so no
    /// other rule applies to them. Gives the end of such a word.
    #[inline]
    fn simple_word_end(&self, start: usize) -> Option<usize> {
        let bytes = self.text.as_bytes();
        let end = start + 1 + plain_length(u128::from_le_bytes(*bytes[start + 1..].first_chunk()?));
        let may_be_hex = bytes[start] == b'0';
        (bytes.get(end) == Some(&b' ') && !may_be_hex).then_some(end)
    }

    fn char_at(&self, at: usize) -> Option<char> {
        self.text[at..].chars().next()
    }

    /// Words joined by `.`, `-` or `::`. Gives the offset after them.
    fn name(&mut self, start: usize) -> usize {
        let (mut from, mut classes) = (start, 0);
        loop {
            let (end, own) = self.word_end(from);
            let end = self.word(from..end, own);
            classes |= own;
            let next = match self.text.as_bytes()[end..] {
                [b'.' | b'-', ..] => end + 1,
                [b':', b':', ..] => end + 2,
                _ => end,
            };
            if next == end || !self.char_at(next).is_some_and(|c| c == '_' || is_letter(c)) {
                if from > start {
                    self.term(start..end, TermKind::Whole, classes);
                }
                return end;
            }
            from = next;
        }
    }

    /// Where a run of letters, digits and underscores ends, and the classes of all but a capital
    /// that starts it.
    #[inline]
    fn word_end(&self, start: usize) -> (usize, u8) {
        let bytes = self.text.as_bytes();
        let mut at = start + usize::from(bytes[start].is_ascii_uppercase());
        let mut classes = 0;
        loop {
            if let Some(chunk) = bytes[at..].first_chunk() {
                at += plain_length(u128::from_le_bytes(*chunk));
            }
            let class = bytes.get(at).map_or(OTHER, |byte| CLASSES[usize::from(*byte)]);
            at += match class {
                OTHER => break,
                WIDE => match self.char_at(at) {
                    Some(letter) if is_letter(letter) => letter.len_utf8(),
                    _ => break,
                },
                _ => 1,
            };
            classes |= class;
        }
        (at, classes)
    }

    /// Gives the offset after the word, which is later than its end for `C++` and `C#`.
    #[inline]
    fn word(&mut self, span: Span, classes: u8) -> usize {
        let bytes = self.text.as_bytes();
        let suffix = match bytes[span.start..] {
            [b'a'..=b'z' | b'A'..=b'Z', b'+', b'+', ..] => 2,
            [b'a'..=b'z' | b'A'..=b'Z', b'#', ..] => 1,
            _ => 0,
        };
        if span.len() >= 8
            && self.lower[span.start..].starts_with("0x")
            && bytes[span.start + 2..span.end].iter().all(u8::is_ascii_hexdigit)
        {
            self.term(span.start + 2..span.end, TermKind::Part, classes);
            self.term(span.clone(), TermKind::Whole, classes);
        } else if classes & (UPPER | UNDERSCORE) == 0 {
            self.term(span.start..span.end + suffix, TermKind::Part, classes);
        } else {
            self.identifier(span.clone(), classes);
        }
        span.end + suffix
    }

    fn identifier(&mut self, span: Span, classes: u8) {
        let bytes = &self.text.as_bytes()[..span.end];
        let (mut whole, mut parts) = (span.end..span.start, 0);
        let mut from = span.start;
        let (mut second_last, mut last) = (0..0, 0..0);
        let has_links = classes & WIDE == 0 && span.len() <= LONGEST;
        for at in span.start..=span.end {
            let is_hump = || {
                let before_lower = bytes.get(at + 1).is_some_and(u8::is_ascii_lowercase);
                at > from
                    && !bytes[from].is_ascii_digit()
                    && (bytes[at - 1].is_ascii_lowercase()
                        || (before_lower && bytes[at - 1].is_ascii() && bytes[at + 1..] != *b"s"))
            };
            let next = match bytes.get(at) {
                None | Some(b'_') => at + 1,
                Some(b'A'..=b'Z') if is_hump() => at,
                Some(_) => continue,
            };
            if at > from {
                self.term(from..at, TermKind::Part, classes);
                (whole, parts) = (whole.start.min(from)..at, parts + 1);
                if has_links && parts == 3 {
                    self.link(second_last, last.clone());
                }
                if has_links && parts >= 3 {
                    self.link(last.clone(), from..at);
                }
                (second_last, last) = (last, from..at);
            }
            from = next;
        }
        if parts > 1 {
            self.term(whole, TermKind::Whole, classes);
        }
    }

    fn link(&mut self, first: Span, second: Span) {
        let parts = [&self.lower[first.clone()], &self.lower[second.clone()]];
        // Random IDs have humps too, but seldom two words in a row.
        if parts.iter().all(|part| part.len() > 1 && english::is_plain(part)) {
            self.folded.clear();
            self.folded.extend([parts[0], LINK, parts[1]]);
            (self.emit)(Term::new(self.folded), TermKind::Link, first.start..second.end);
        }
    }

    /// Chinese and Japanese, or else one character that is no letter. Gives the offset after it.
    fn unspaced(&mut self, start: usize) -> usize {
        let mut previous = None;
        let mut end = self.text.ceil_char_boundary(start + 1);
        for (offset, c) in self.text[start..].char_indices().take_while(|(_, c)| word::is_han_or_kana(*c)) {
            let at = start + offset;
            end = at + c.len_utf8();
            self.term(at..end, TermKind::Part, PLAIN);
            if let Some(previous) = previous.replace(at) {
                self.term(previous..end, TermKind::Pair, PLAIN);
            }
        }
        end
    }

    #[inline]
    fn term(&mut self, span: Span, kind: TermKind, classes: u8) {
        let mut term =
            Term { text: &self.lower[span.clone()], onwards: &self.lower.as_bytes()[span.start..] };
        if classes & WIDE != 0 {
            fold(term.text, self.folded);
            term = Term::new(self.folded);
        }
        if term.text.len() > LONGEST
            && let Some((cut, _)) = term.text.char_indices().nth(LONGEST)
        {
            term.text = if kind == TermKind::Part { &term.text[..cut] } else { "" };
        }
        if !term.text.is_empty() {
            (self.emit)(term, kind, span);
        }
    }
}

fn is_letter(c: char) -> bool {
    match c {
        '\0'..='\x7f' => c.is_ascii_alphanumeric(),
        // Programs print arrows and boxes on every line, and Unicode's tables are slow to say what they are.
        '\u{2190}'..='\u{245f}' | '\u{2500}'..='\u{2775}' => false,
        '\u{fe00}'..='\u{fe0f}' => false,
        _ => !word::is_han_or_kana(c) && (c.is_alphanumeric() || is_combining_mark(c)),
    }
}

/// Lower case, without accents.
fn fold(word: &str, folded: &mut String) {
    folded.clear();
    for c in word.chars() {
        decompose_compatible(c, |c| {
            for c in c.to_lowercase() {
                match c {
                    '\u{300}'..='\u{36f}' => {}
                    'ß' => folded.push_str("ss"),
                    'ø' => folded.push('o'),
                    'ł' => folded.push('l'),
                    'đ' => folded.push('d'),
                    'ı' => folded.push('i'),
                    'ς' => folded.push('σ'),
                    _ => folded.push(c),
                }
            }
        });
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_plain_run_ends_at_any_other_byte() {
        for position in 0..16 {
            for byte in 0..=255_u8 {
                let mut bytes = *b"az09az09az09az09";
                bytes[position] = byte;
                let expected = if CLASSES[usize::from(byte)] == PLAIN { 16 } else { position };
                assert_eq!(plain_length(u128::from_le_bytes(bytes)), expected);
            }
        }
    }

    #[test]
    fn the_shared_cases_split_as_listed() {
        let cases: serde_json::Value =
            serde_json::from_str(&std::fs::read_to_string("tests/search-cases.json").unwrap()).unwrap();
        for (text, expected) in cases["tokens"].as_object().unwrap() {
            let mut terms = Vec::new();
            Tokenizer::default().split_with_compounds(text, |term, kind, _| {
                // The browser only looks links up.
                if kind != TermKind::Link {
                    terms.push(term.text.to_owned());
                }
            });
            assert_eq!(terms.join(" "), *expected, "{text}");
        }
    }
}
