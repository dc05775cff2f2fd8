//! Numbers with their units, as people and programs write them: `50k`, `10.630s`, `two and a half minutes`.

use std::hash::{Hash, Hasher};

use borsh::{BorshDeserialize, BorshSerialize};

use crate::base::diagnostic::Span;
use crate::text::english;

#[derive(Clone, Copy, Debug, PartialEq, BorshSerialize, BorshDeserialize)]
pub struct Quantity {
    /// The number in its own unit: 1.5 for `1.5 min`.
    pub amount: f64,
    /// What its last significant digit is worth, in that unit: 0.1 for `1.5`, and 100 for `6,200`.
    pub step: f64,
    pub unit: QuantityUnit,
}

#[derive(Clone, Copy, Debug, PartialEq, BorshSerialize, BorshDeserialize)]
pub enum QuantityUnit {
    None,
    /// `k` or `M`, as a power of a thousand. It may be of things or of bytes.
    Thousands(i32),
    /// `kB` or `MiB`, as a power of a thousand or of 1,024.
    Bytes(i32),
    /// A unit of this many seconds.
    Time(f64),
    Percent,
    Pixels,
    /// `3×`.
    Times,
}

impl Hash for Quantity {
    fn hash<H: Hasher>(&self, state: &mut H) {
        borsh::to_vec(self).unwrap_or_default().hash(state);
    }
}

impl Quantity {
    /// The size of its unit in bytes or seconds, by powers of 1,000 and then of 1,024, since programs differ
    /// on a kilobyte.
    pub fn scales(self) -> [f64; 2] {
        match self.unit {
            QuantityUnit::Thousands(power) | QuantityUnit::Bytes(power) => {
                [1000_f64.powi(power), 1024_f64.powi(power)]
            }
            QuantityUnit::Time(seconds) => [seconds; 2],
            QuantityUnit::None | QuantityUnit::Percent | QuantityUnit::Pixels | QuantityUnit::Times => {
                [1.0; 2]
            }
        }
    }

    /// Whether both have a unit, and measure the same kind of thing.
    pub fn has_dimension_of(self, other: Self) -> bool {
        use QuantityUnit::{Bytes, Percent, Pixels, Thousands, Time, Times};
        matches!(
            (self.unit, other.unit),
            (Thousands(_) | Bytes(_), Thousands(_) | Bytes(_))
                | (Time(_), Time(_))
                | (Percent, Percent)
                | (Pixels, Pixels)
                | (Times, Times)
        )
    }

    /// 3 for `10.6` and for `687`, and 1 for `800`.
    pub fn significant_digits(self) -> u32 {
        ((self.amount.abs() / self.step).round() as u64).checked_ilog10().unwrap_or(0) + 1
    }
}

#[rustfmt::skip]
const SMALL: [&str; 20] = [
    "zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve",
    "thirteen", "fourteen", "fifteen", "sixteen", "seventeen", "eighteen", "nineteen",
];
const TENS: [&str; 8] = ["twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety"];

/// Whether a quantity may start in a word that is in lower case. This is much faster than a [`scan`].
pub fn may_be_in(word: &str) -> bool {
    !english::is_plain(word) || SMALL.contains(&word) || TENS.contains(&word) || word == "half"
}

/// Each quantity in `text`. Digits in a word, a hash, a version, a date or a time of day are skipped.
pub fn scan(text: &str) -> Vec<(Span, Quantity)> {
    let mut found: Vec<(Span, Quantity)> = Vec::new();
    let mut at = 0;
    while let Some(skipped) = text[at..].find(char::is_alphanumeric) {
        let start = at + skipped;
        let rest = &text[start..];
        let is_digits = rest.starts_with(|c: char| c.is_ascii_digit());
        let number = if is_digits { in_digits(&text[..start], rest) } else { in_words(rest) };
        let Some((length, mut quantity)) = number.and_then(|number| with_unit(number, rest)) else {
            at = start + token_length(rest);
            continue;
        };
        at = start + length;
        let mut span = start..at;
        if let Some(before) = text[..start].strip_suffix(['-', '−'])
            && is_digits
            && (before.is_empty() || before.ends_with([' ', '(', '=', ':', '[']))
        {
            span.start = before.len();
            quantity.amount = -quantity.amount;
        }
        match found.last_mut() {
            Some((earlier_span, earlier))
                if let Some(sum) = joined(*earlier, &text[earlier_span.end..start], quantity) =>
            {
                (earlier_span.end, *earlier) = (at, sum);
            }
            _ => found.push((span, quantity)),
        }
        // Both sides of `128x128` are numbers.
        if text[at..].starts_with('x') {
            at += 1;
        }
    }
    found
}

/// A number without its unit, and its length in the text.
type Bare = (usize, Quantity);

fn bare(length: usize, amount: f64, step: f64) -> Bare {
    (length, Quantity { amount, step, unit: QuantityUnit::None })
}

/// The length of a word, with any digits that are joined to it as in `v1.2`, `utf-8` or `12:30:05`.
fn token_length(text: &str) -> usize {
    let bytes = text.as_bytes();
    for (at, c) in text.char_indices() {
        let joins_digit = bytes.get(at + 1).is_some_and(u8::is_ascii_digit)
            && (c == '.' || c == '-' || (c == ':' && bytes[0].is_ascii_digit()));
        if !c.is_alphanumeric() && c != '_' && !joins_digit {
            return at;
        }
    }
    text.len()
}

fn in_digits(before: &str, text: &str) -> Option<Bare> {
    const MOST_DIGITS: usize = 15;
    let digits_at = |at: usize| text.bytes().skip(at).take_while(u8::is_ascii_digit).count();
    let mark_at = |at: usize| text.as_bytes().get(at).copied();

    let mut end = digits_at(0);
    let is_date = end == 4 && mark_at(4) == Some(b'-') && digits_at(5) == 2;
    let is_time_of_day =
        end <= 2 && mark_at(end) == Some(b':') && digits_at(end + 1) == 2 && !before.ends_with(':');
    let is_redirection = end == 1 && mark_at(1) == Some(b'>');
    if is_date || is_time_of_day || is_redirection || before.ends_with(">&") || before.ends_with('_') {
        return None;
    }
    if end <= 3 {
        while matches!(mark_at(end), Some(b',' | b'_')) && digits_at(end + 1) == 3 {
            end += 4;
        }
    }
    let trailing_zeros =
        text[..end].bytes().rev().take_while(|byte| b"0,_".contains(byte)).filter(|byte| *byte == b'0');
    let mut last_place = if mark_at(0) == Some(b'0') { 0 } else { trailing_zeros.count() as i32 };
    if mark_at(end) == Some(b'.') && digits_at(end + 1) > 0 {
        last_place = -(digits_at(end + 1) as i32);
        end += 1 + digits_at(end + 1);
    }
    let is_version = mark_at(end) == Some(b'.') && digits_at(end + 1) > 0;
    if is_version || end > MOST_DIGITS {
        return None;
    }
    Some(bare(end, text[..end].replace([',', '_'], "").parse().ok()?, 10_f64.powi(last_place)))
}

/// The number in words that `text` starts with. "One" is left out, since it is a pronoun more often than a
/// count.
fn in_words(text: &str) -> Option<Bare> {
    let position = |list: &[&str], word: &str| list.iter().position(|known| word.eq_ignore_ascii_case(known));

    let first = leading_word(text);
    let (mut length, mut amount, mut step) = (first.len(), 0.0, 1.0);
    if let Some(tens) = position(&TENS, first) {
        amount += 20.0 + 10.0 * tens as f64;
        let second = leading_word(text[length..].strip_prefix('-').unwrap_or_default());
        match position(&SMALL[..10], second) {
            Some(units) => (length, amount) = (length + 1 + second.len(), amount + units as f64),
            None => step = 10.0,
        }
    } else if first.eq_ignore_ascii_case("half")
        && let Some(article) = [" a ", " an "].iter().find(|article| text[length..].starts_with(**article))
    {
        // "Half a" is a number only before a unit, as in "half a second".
        let number = bare(length + article.len() - 1, 0.5, 0.25);
        return with_unit(number, text).is_some_and(|(end, _)| end > number.0).then_some(number);
    } else {
        amount += position(&SMALL, first).filter(|value| *value != 1)? as f64;
    }
    if text[length..].starts_with(" and a half") {
        (length, amount, step) = (length + " and a half".len(), amount + 0.5, 0.5);
    }
    Some(bare(length, amount, step))
}

fn leading_word(text: &str) -> &str {
    &text[..text.find(|c: char| !c.is_alphabetic()).unwrap_or(text.len())]
}

/// Adds the unit that follows a number in `text`. It is no number if other letters are joined to it.
fn with_unit((mut length, mut quantity): Bare, text: &str) -> Option<Bare> {
    for (word, factor) in [(" hundred", 1e2), (" thousand", 1e3), (" million", 1e6), (" billion", 1e9)] {
        if text[length..].starts_with(word) {
            length += word.len();
            (quantity.amount, quantity.step) = (quantity.amount * factor, quantity.step * factor);
        }
    }
    let rest = &text[length..];
    let after_space = rest.strip_prefix([' ', '-', '\n', '\u{a0}', '\u{202f}']).unwrap_or(rest);
    let is_joined = after_space.len() == rest.len();
    let name = match after_space.chars().next() {
        Some(sign @ ('%' | '×')) => &after_space[..sign.len_utf8()],
        _ => leading_word(after_space),
    };
    let after_name = &after_space[name.len()..];
    let digit_follows = after_name.trim_start_matches(' ').starts_with(|c: char| c.is_ascii_digit());
    match unit(name, is_joined) {
        // The `x` of `16x16` is no unit.
        Some(QuantityUnit::Times) if digit_follows => Some((length, quantity)),
        Some(unit)
            if matches!(unit, QuantityUnit::Time(_)) || !after_name.starts_with(char::is_alphanumeric) =>
        {
            Some((text.len() - after_name.len(), Quantity { unit, ..quantity }))
        }
        _ if rest.starts_with(|c: char| c.is_alphanumeric() || c == '_') => None,
        _ => Some((length, quantity)),
    }
}

fn unit(name: &str, is_joined: bool) -> Option<QuantityUnit> {
    Some(match name {
        "k" | "K" if is_joined => QuantityUnit::Thousands(1),
        "M" if is_joined => QuantityUnit::Thousands(2),
        "G" if is_joined => QuantityUnit::Thousands(3),
        "B" | "byte" | "bytes" => QuantityUnit::Bytes(0),
        "kB" | "KB" | "kb" | "KiB" | "kilobytes" => QuantityUnit::Bytes(1),
        "MB" | "mb" | "MiB" | "Mi" | "megabytes" => QuantityUnit::Bytes(2),
        "GB" | "gb" | "GiB" | "Gi" | "gigabytes" => QuantityUnit::Bytes(3),
        "TB" | "TiB" | "terabytes" => QuantityUnit::Bytes(4),
        "ns" | "nanoseconds" => QuantityUnit::Time(1e-9),
        "µs" | "μs" | "microseconds" => QuantityUnit::Time(1e-6),
        "us" if is_joined => QuantityUnit::Time(1e-6),
        "ms" | "millisecond" | "milliseconds" => QuantityUnit::Time(1e-3),
        "s" | "sec" | "secs" | "second" | "seconds" => QuantityUnit::Time(1.0),
        "m" if is_joined => QuantityUnit::Time(60.0),
        "min" | "mins" | "minute" | "minutes" => QuantityUnit::Time(60.0),
        "h" | "hr" | "hrs" | "hour" | "hours" => QuantityUnit::Time(3600.0),
        "day" | "days" => QuantityUnit::Time(86_400.0),
        "%" | "percent" => QuantityUnit::Percent,
        "px" | "pixel" | "pixels" => QuantityUnit::Pixels,
        "×" => QuantityUnit::Times,
        "x" if is_joined => QuantityUnit::Times,
        _ => return None,
    })
}

/// `1m30s` or `2 minutes and 5 seconds` as one length of time, in the smaller unit.
fn joined(first: Quantity, between: &str, second: Quantity) -> Option<Quantity> {
    let (QuantityUnit::Time(large), QuantityUnit::Time(small)) = (first.unit, second.unit) else {
        return None;
    };
    if large < 60.0 || small >= large || !["", " ", " and "].contains(&between) {
        return None;
    }
    Some(Quantity {
        amount: first.amount * large / small + second.amount,
        step: second.step.min(1.0),
        ..second
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::arbitrary;

    fn read(text: &str) -> Vec<(&str, f64)> {
        let in_smallest_unit =
            |quantity: Quantity| (quantity.amount * quantity.scales()[0] * 1e3).round() / 1e3;
        scan(text).into_iter().map(|(span, quantity)| (&text[span], in_smallest_unit(quantity))).collect()
    }

    #[test]
    fn spellings_and_units() {
        assert_eq!(
            read("50k refs, 55,006 or 100_000"),
            [("50k", 5e4), ("55,006", 55_006.0), ("100_000", 1e5)]
        );
        assert_eq!(read("ok 10.630s, 53 ms, 1m30s"), [("10.630s", 10.63), ("53 ms", 0.053), ("1m30s", 90.0)]);
        assert_eq!(
            read("Twenty-one seconds, half a million"),
            [("Twenty-one seconds", 21.0), ("half a million", 5e5)]
        );
        assert_eq!(read("two and a half minutes at -5"), [("two and a half minutes", 150.0), ("-5", -5.0)]);
        assert_eq!(
            read("128x128, 3-5, a.go:33:1"),
            [("128", 128.0), ("128", 128.0), ("3", 3.0), ("5", 5.0), ("33", 33.0), ("1", 1.0)]
        );
    }

    #[test]
    fn digits_that_count_nothing() {
        assert_eq!(
            read("98a36eb v2 0.0.2 utf-8 2026-04-29T08:17:08.58Z 12:30 2>&1 3rd one often half a chance"),
            []
        );
    }

    #[test]
    fn any_text_gives_spans_in_order() {
        const PIECES: &[&str] =
            &["1", "000", ",", "-", "x", "×", "s", "m", "half a ", "two", " million", ":", "µs", "_"];
        for mut random in arbitrary::seeds(2000) {
            let text = arbitrary::text(&mut random, PIECES);
            let mut end = 0;
            for (span, _) in scan(&text) {
                assert!(span.start >= end && text.get(span.clone()).is_some(), "{text:?}");
                end = span.end;
            }
        }
    }
}
