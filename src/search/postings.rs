//! The items that hold a term, as text: hosts compress scripts, and seldom anything binary.
//!
//! Each posting is the step from the previous item, five bits to a digit with the lowest first and
//! the sixth bit set on all but the last, and then one digit for how well the item matches.

const DIGITS: &[u8; 64] = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_";

const VALUES: [u8; 256] = {
    let mut values = [0; 256];
    let mut value = 0;
    while value < DIGITS.len() {
        values[DIGITS[value] as usize] = value as u8;
        value += 1;
    }
    values
};

/// How well one item matches one term, from 1 to [`MOST_IMPACT`]: BM25's factor for frequency and length.
pub type Impact = u8;
pub const MOST_IMPACT: Impact = 40;

/// The items of one segment that hold a term, by their positions in the segment.
#[derive(Clone, Copy)]
pub struct Postings<'a> {
    pub first: u32,
    pub last: u32,
    /// The encoded postings without the step to `first`, which depends on what comes before in a shard.
    pub rest: &'a [u8],
}

impl Postings<'_> {
    pub fn decode(self) -> impl Iterator<Item = (u32, Impact)> {
        let (mut position, mut rest) = (self.first, self.rest);
        std::iter::from_fn(move || {
            let posting = (position, VALUES[usize::from(*rest.split_off_first()?)]);
            position += take_number(&mut rest);
            Some(posting)
        })
    }
}

#[inline]
pub fn push_number(list: &mut Vec<u8>, mut number: u32) {
    while number >= 32 {
        list.push(DIGITS[(number % 32 + 32) as usize]);
        number /= 32;
    }
    list.push(DIGITS[number as usize]);
}

/// Takes a number from the front of `list`, or gives 0 at its end.
#[inline]
pub fn take_number(list: &mut &[u8]) -> u32 {
    let (mut number, mut shift) = (0, 0);
    while let Some(digit) = list.split_off_first() {
        let value = u32::from(VALUES[usize::from(*digit)]);
        number |= (value % 32) << shift;
        if value < 32 {
            break;
        }
        shift += 5;
    }
    number
}

#[inline]
pub fn push_impact(list: &mut Vec<u8>, impact: Impact) {
    list.push(DIGITS[usize::from(impact)]);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn postings_survive_encoding() {
        let mut rest = Vec::new();
        push_impact(&mut rest, 1);
        for (step, impact) in [(31, 63), (32, 9), (3_000_000, 40)] {
            push_number(&mut rest, step);
            push_impact(&mut rest, impact);
        }
        let postings = Postings { first: 0, last: 3_000_063, rest: &rest };
        assert!(postings.decode().eq([(0, 1), (31, 63), (63, 9), (3_000_063, 40)]));
    }
}
