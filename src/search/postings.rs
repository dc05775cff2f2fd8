//! The items that hold a term, as text: hosts compress scripts, and seldom anything binary.
//!
//! Each posting is the step from the previous ID, five bits to a digit with the lowest first and
//! the sixth bit set on all but the last, and then one digit for how well the item matches.

use super::corpus::Id;

const DIGITS: &[u8; 64] = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_";

/// How well one item matches one term, from 1 to 63: BM25's factor for frequency and length.
pub type Impact = u8;

#[inline]
pub fn push_step(list: &mut Vec<u8>, mut step: Id) {
    while step >= 32 {
        list.push(DIGITS[(step % 32 + 32) as usize]);
        step /= 32;
    }
    list.push(DIGITS[step as usize]);
}

pub fn step_length(step: Id) -> usize {
    step.checked_ilog(32).unwrap_or(0) as usize + 1
}

#[inline]
pub fn push_impact(list: &mut Vec<u8>, impact: Impact) {
    list.push(DIGITS[usize::from(impact)]);
}

pub fn decode(list: &[u8]) -> Vec<(Id, Impact)> {
    let mut postings = Vec::new();
    let mut digits = list.iter().filter_map(|digit| memchr::memchr(*digit, DIGITS)).map(|value| value as Id);
    let (mut id, mut shift) = (0, 0);
    while let Some(digit) = digits.next() {
        id += (digit % 32) << shift;
        shift += 5;
        if digit < 32 {
            postings.push((id, digits.next().unwrap_or_default() as Impact));
            shift = 0;
        }
    }
    postings
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn postings_survive_encoding() {
        let mut list = Vec::new();
        for (step, impact) in [(0, 1), (31, 63), (32, 9), (3_000_000, 40)] {
            push_step(&mut list, step);
            push_impact(&mut list, impact);
        }
        assert_eq!(decode(&list), [(0, 1), (31, 63), (63, 9), (3_000_063, 40)]);
    }
}
