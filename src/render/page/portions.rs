//! Cuts a long list into portions, so that one more item changes few of them.
//!
//! Cutting after every 20th item would move every later item when one is added. So a portion starts at each item
//! whose key is higher than those of all its near neighbours, and takes its number from that key. Keys are
//! hashes, so the portions are of about one size, and a change anywhere leaves the distant ones as they were.

use std::collections::HashSet;
use std::ops::Range;
use std::sync::Arc;

use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::archive::{Archive, Article};

/// A number that is made from a key has ten digits, and so is never one that was counted.
const FIRST_FROM_KEY: usize = 1_000_000_000;
/// The number of the last portion, unless that was counted. Every page links to the last, so this must not change.
pub const LAST: usize = 0;

/// One portion of a list, from which the others can be reached.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Portion {
    cuts: Arc<[Cut]>,
    pub position: usize,
}

#[derive(Debug, PartialEq, Eq)]
struct Cut {
    items: Range<usize>,
    number: usize,
}

impl Portion {
    /// The positions of its items in the list.
    pub fn items(&self) -> Range<usize> {
        self.cuts[self.position].items.clone()
    }

    /// Its items, if it is a portion [of all the articles](of_articles).
    pub fn articles<'a>(&self, archive: &'a Archive) -> impl Iterator<Item = &'a Article> + use<'a> {
        self.items().map(|position| match position.checked_sub(archive.incidents.len()) {
            Some(case) => &archive[archive.cases[case]],
            None => &archive[archive.incidents[position]],
        })
    }

    /// What its address has in it.
    pub fn number(&self) -> usize {
        self.cuts[self.position].number
    }

    /// Whether its number is its place among the portions, counted from 1.
    pub fn is_counted(&self) -> bool {
        self.number() == self.position + 1
    }

    /// How many portions the list has.
    pub fn count(&self) -> usize {
        self.cuts.len()
    }

    /// Another portion of the same list.
    pub fn at(&self, position: usize) -> Self {
        Self { cuts: Arc::clone(&self.cuts), position }
    }
}

/// The portions of a list whose items have these keys. An empty list has one.
///
/// The first `counted` portions are numbered from 1, and all but the last of those have exactly `size` items.
/// Those after have about `size`, and at least half that.
pub fn cut(keys: &[u64], size: usize, counted: usize) -> Vec<Portion> {
    let mut starts = vec![(0, 1)];
    for number in 2..=counted.min(keys.len().div_ceil(size)) {
        starts.push(((number - 1) * size, number));
    }

    let reach = size / 2;
    let mut taken = HashSet::new();
    for start in (counted - 1) * size + reach..keys.len().saturating_sub(reach) {
        let key = keys[start];
        let mut near = (1..=reach).flat_map(|distance| [start - distance, start + distance]);
        let number = FIRST_FROM_KEY + (key % FIRST_FROM_KEY as u64) as usize;
        if near.all(|other| keys[other] < key) && taken.insert(number) {
            starts.push((start, number));
        }
    }
    if let Some((_, number @ FIRST_FROM_KEY..)) = starts.last_mut() {
        *number = LAST;
    }

    let ends = starts.iter().skip(1).map(|(start, _)| *start).chain([keys.len()]);
    let cuts: Arc<[Cut]> =
        starts.iter().zip(ends).map(|(&(start, number), end)| Cut { items: start..end, number }).collect();
    (0..cuts.len()).map(|position| Portion { cuts: Arc::clone(&cuts), position }).collect()
}

/// The portions of [`Archive::listed_articles`].
pub fn of_articles(archive: &Archive, size: usize) -> Vec<Portion> {
    cut(&archive.listed_articles().map(article_key).collect::<Vec<_>>(), size, 1)
}

/// A list of `length` items in one portion.
pub fn whole(length: usize) -> Vec<Portion> {
    vec![Portion { cuts: Arc::new([Cut { items: 0..length, number: 1 }]), position: 0 }]
}

/// The key of an item with this name. Addresses are made from it, so it is the same on every machine.
pub fn key(name: &str) -> u64 {
    xxh3_64_with_seed(name.as_bytes(), 0)
}

/// An incident and a case may have the same slug.
pub fn article_key(article: &Article) -> u64 {
    xxh3_64_with_seed(article.document.slug.as_bytes(), article.is_incident().into())
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each portion's number and keys.
    fn contents(keys: &[u64]) -> Vec<(usize, Vec<u64>)> {
        cut(keys, 20, 4).iter().map(|portion| (portion.number(), keys[portion.items()].to_vec())).collect()
    }

    #[test]
    fn every_item_is_in_one_portion_and_every_portion_has_its_own_number() {
        let mut random = fastrand::Rng::with_seed(1);
        for length in 0..300 {
            // Few distinct keys, so that some are equal.
            let keys: Vec<_> = (0..length).map(|_| random.u64(..200)).collect();
            let (numbers, portions): (HashSet<_>, Vec<_>) = contents(&keys).into_iter().unzip();
            assert_eq!(portions.concat(), keys);
            assert_eq!(numbers.len(), portions.len());
            assert_eq!(portions[0].len(), keys.len().min(20));
            assert!(portions.iter().skip(4).all(|portion| portion.len() > 10));
        }
    }

    #[test]
    fn an_item_added_anywhere_changes_only_the_counted_portions_and_those_near_it() {
        let mut random = fastrand::Rng::with_seed(2);
        let keys: Vec<_> = (0..2000).map(|_| random.u64(..)).collect();
        let before = contents(&keys);
        assert!((80..120).contains(&before.len()), "{}", before.len());
        for position in (0..=keys.len()).step_by(20) {
            let mut keys = keys.clone();
            keys.insert(position, random.u64(..));
            let changed = contents(&keys).into_iter().filter(|portion| !before.contains(portion)).count();
            assert!(changed <= 7, "{changed} portions for an item at {position}");
        }
    }
}
