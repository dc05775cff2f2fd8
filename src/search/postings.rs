//! The items that hold a term, as text: hosts compress scripts, and seldom anything binary.
//!
//! A posting is the number of items that it skips, and then one digit for how well its item matches. The two
//! have different digits, so neither needs a mark for its end. The number has its lowest digit first and no
//! digit for zero, so a run of neighbours costs one byte for each.

/// How well one item matches one term, from 1 to [`MOST_IMPACT`]: BM25's factor for frequency and length.
pub type Impact = u8;
pub const MOST_IMPACT: Impact = 40;

/// The characters that need no escape in a script: those of the impacts, and then those of the numbers.
const DIGITS: &[u8; 92] =
    b"ABCDEFGHIJKLMNOPQRSTUVWXYZ!#$%&'()*+,-./abcdefghijklmnopqrstuvwxyz0123456789:;=>?@[]^_`{|}~ ";
const BASE: u32 = DIGITS.len() as u32 - MOST_IMPACT as u32;

/// Each digit's place among [`DIGITS`], counting from 1.
const VALUES: [u8; 256] = {
    let mut values = [0; 256];
    let mut position = 0;
    while position < DIGITS.len() {
        values[DIGITS[position] as usize] = position as u8 + 1;
        position += 1;
    }
    values
};

/// The items of one segment that hold a term, by their positions in the segment.
#[derive(Clone, Copy)]
pub struct Postings<'a> {
    pub first: u32,
    pub last: u32,
    /// The encoded postings without the skip to `first`, which depends on what comes before in a shard.
    pub rest: &'a [u8],
}

impl Postings<'_> {
    pub fn decode(self) -> impl Iterator<Item = (u32, Impact)> {
        let (mut position, mut scale) = (self.first, 1);
        self.rest.iter().filter_map(move |digit| {
            let value = VALUES[usize::from(*digit)];
            if value > MOST_IMPACT {
                position += u32::from(value - MOST_IMPACT) * scale;
                scale *= BASE;
                return None;
            }
            (position, scale) = (position + 1, 1);
            Some((position - 1, value))
        })
    }
}

#[inline]
pub fn push_skip(list: &mut Vec<u8>, mut skipped: u32) {
    while skipped > 0 {
        list.push(DIGITS[(u32::from(MOST_IMPACT) + (skipped - 1) % BASE) as usize]);
        skipped = (skipped - 1) / BASE;
    }
}

#[inline]
pub fn push_impact(list: &mut Vec<u8>, impact: Impact) {
    list.push(DIGITS[usize::from(impact - 1)]);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn postings_survive_encoding() {
        let mut rest = Vec::new();
        push_impact(&mut rest, 1);
        for (skipped, impact) in [(0, 40), (1, 2), (52, 9), (53, 39), (3_000_000, 40)] {
            push_skip(&mut rest, skipped);
            push_impact(&mut rest, impact);
        }
        let postings = Postings { first: 7, last: 3_000_118, rest: &rest };
        assert!(postings.decode().eq([(7, 1), (8, 40), (10, 2), (63, 9), (117, 39), (3_000_118, 40)]));
    }
}
