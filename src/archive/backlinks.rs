//! Who cites which of a transcript's messages.

use std::cmp::Reverse;
use std::sync::OnceLock;

use super::{ArticleId, Origin};
use crate::base::fingerprint;
use crate::transcript::{Number, Range};

/// A place in an article that refers to some of a transcript's messages.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Backlink {
    pub range: Range,
    pub article: ArticleId,
    pub origin: Origin,
}

#[derive(Default)]
pub struct Backlinks {
    /// In order of article, and then of origin.
    all: Vec<Backlink>,
    /// Made when first asked for, since a save needs it for the transcripts of one page only.
    index: OnceLock<BacklinkIndex>,
}

struct BacklinkIndex {
    /// The backlink that starts last comes first, and of two that start together, the narrower.
    nearest_first: Vec<Backlink>,
    /// By how much the last number of any backlink passes its first.
    widest: Number,
    /// The numbers that are cited, in order and not touching.
    cited: Vec<Range>,
    cited_revision: u64,
}

impl Backlinks {
    pub(super) fn push(&mut self, backlink: Backlink) {
        self.all.push(backlink);
        self.index.take();
    }

    /// In order of article, and then of origin.
    pub fn all(&self) -> &[Backlink] {
        &self.all
    }

    /// How many lead to a message in `range`.
    pub fn count(&self, range: Range) -> usize {
        self.to(range).count()
    }

    /// Those that lead to a message in `range`. The citations of one message come before the wide
    /// ranges that pass over it, so a caller that takes only a few gets the most specific.
    pub fn to(&self, range: Range) -> impl Iterator<Item = &Backlink> {
        let index = self.index();
        let sorted = &index.nearest_first;
        let from = sorted.partition_point(|backlink| backlink.range.first > range.last);
        let to = sorted
            .partition_point(|backlink| backlink.range.first >= range.first.saturating_sub(index.widest));
        sorted[from..to.max(from)].iter().filter(move |backlink| backlink.range.last >= range.first)
    }

    /// The numbers that anything cites, in order and not touching.
    pub fn cited(&self) -> &[Range] {
        &self.index().cited
    }

    /// Changes whenever [`Backlinks::cited`] does.
    pub fn cited_revision(&self) -> u64 {
        self.index().cited_revision
    }

    fn index(&self) -> &BacklinkIndex {
        self.index.get_or_init(|| BacklinkIndex::new(&self.all))
    }
}

impl BacklinkIndex {
    fn new(backlinks: &[Backlink]) -> Self {
        let mut nearest_first = backlinks.to_vec();
        nearest_first.sort_unstable_by_key(|backlink| (Reverse(backlink.range.first), *backlink));
        let mut cited: Vec<_> = nearest_first.iter().map(|backlink| backlink.range).collect();
        let widest = cited.iter().map(|range| range.last - range.first).max().unwrap_or(0);
        Range::join(&mut cited);
        Self { nearest_first, widest, cited_revision: fingerprint::of(&cited), cited }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::arbitrary;

    fn range(random: &mut fastrand::Rng) -> Range {
        let first = random.u32(..40);
        Range { first, last: first + random.u32(..12) }
    }

    #[test]
    fn the_index_finds_what_a_scan_does() {
        for mut random in arbitrary::seeds(200) {
            let mut backlinks = Backlinks::default();
            for article in (0..random.usize(..40)).map(ArticleId) {
                backlinks.push(Backlink { range: range(&mut random), article, origin: Origin::Subject });
            }
            let sought = range(&mut random);
            let mut scanned: Vec<_> =
                backlinks.all().iter().filter(|link| link.range.overlaps(sought)).collect();
            scanned.sort_by_key(|link| (Reverse(link.range.first), link.range.last));
            assert_eq!(backlinks.count(sought), scanned.len());
            assert_eq!(backlinks.to(sought).collect::<Vec<_>>(), scanned);
        }
    }
}
