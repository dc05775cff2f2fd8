//! Related cases: those that have the same errors, identifiers and files.
//!
//! No weight depends on how many cases there are, so a new case changes only the pages of those that it
//! shares a clue with. A clue brings in a bounded number of cases, so the cost is linear.

use std::cmp::Reverse;

use foldhash::HashSet;

use super::{Archive, Article};
use crate::content::body::clues::{Clue, ClueKind};

const MOST_SHOWN: usize = 5;
/// An identifier or a file that more cases have is not rare in this archive. An error that more cases have
/// still counts, but relates each case only to its neighbours.
const MOST_WITH_NAME: usize = 12;
/// How many cases on each side in the list of cases, which is by date, are a case's neighbours.
const NEIGHBOURS: usize = 3;

/// What two cases must share: an error, or two names.
const LEAST_WEIGHT: usize = 8;
/// Long cases share a few names by chance, so without an error, they must share one part in this many.
const LEAST_SHARE: usize = 12;

fn weight(kind: ClueKind) -> usize {
    match kind {
        ClueKind::Error => 16,
        ClueKind::Identifier => 6,
        ClueKind::File => 4,
        ClueKind::Phrase => 0,
    }
}

pub struct RelatedCase<'a> {
    pub case: &'a Article,
    /// What both have, as the first of the two writes it, and the strongest clue first.
    pub shared: Vec<(ClueKind, &'a str)>,
    weight: usize,
}

/// Which cases have each clue.
pub(super) struct ClueIndex {
    /// In order of key, and then of rank.
    holders: Vec<Holder>,
    /// The keys that any case has as an error.
    errors: HashSet<u64>,
    /// For each article that is a case, its position in the list of cases.
    ranks: Vec<Option<u32>>,
    /// By rank, the weight of all a case's clues but the errors.
    totals: Vec<usize>,
}

struct Holder {
    key: u64,
    kind: ClueKind,
    rank: u32,
}

impl ClueIndex {
    fn new(archive: &Archive) -> Self {
        let (mut holders, mut errors, mut totals) = (Vec::new(), HashSet::default(), Vec::new());
        let mut ranks = vec![None; archive.articles.len()];
        for (rank, &case) in (0..).zip(&archive.cases) {
            ranks[case.0] = Some(rank);
            let mut total = 0;
            for &Clue { key, kind, .. } in &archive[case].document.body.clues {
                holders.push(Holder { key, kind, rank });
                if kind == ClueKind::Error {
                    errors.insert(key);
                } else {
                    total += weight(kind);
                }
            }
            totals.push(total);
        }
        holders.sort_by_key(|holder| holder.key);
        Self { holders, errors, ranks, totals }
    }

    /// The holders of a clue that the case at `rank` is compared with, itself among them.
    fn compared(&self, key: u64, rank: u32) -> &[Holder] {
        let rest = &self.holders[self.holders.partition_point(|holder| holder.key < key)..];
        let all = &rest[..rest.partition_point(|holder| holder.key == key)];
        if all.len() <= MOST_WITH_NAME {
            return all;
        }
        if !self.errors.contains(&key) {
            return &[];
        }
        let own = all.partition_point(|holder| holder.rank < rank);
        &all[own.saturating_sub(NEIGHBOURS)..all.len().min(own + NEIGHBOURS + 1)]
    }
}

impl Archive {
    /// The few cases that are most like `case`, the most alike first. A weak likeness is left out.
    pub fn related_cases<'a>(&'a self, case: &'a Article) -> Vec<RelatedCase<'a>> {
        let index = self.clue_index.get_or_init(|| ClueIndex::new(self));
        let clues = &case.document.body.clues;
        let mut matches = Vec::new();
        let Some(rank) = index.ranks[case.id.0] else { return Vec::new() };
        for (position, clue) in clues.iter().enumerate() {
            for other in index.compared(clue.key, rank) {
                if other.rank != rank
                    && let Some(kind) = shared_kind(clue.kind, other.kind)
                {
                    matches.push((other.rank as usize, kind, position));
                }
            }
        }
        matches.sort_unstable();

        let mut related = Vec::new();
        for with_one in matches.chunk_by(|a, b| a.0 == b.0) {
            let (other, strongest, _) = with_one[0];
            let mut shared: Vec<_> =
                with_one.iter().map(|(_, kind, position)| (*kind, &*clues[*position].text)).collect();
            // One line may give several clues.
            shared.dedup();
            let weight: usize = shared.iter().map(|(kind, _)| weight(*kind)).sum();
            let usual_total = (index.totals[rank as usize] * index.totals[other]).isqrt();
            if strongest == ClueKind::Error || weight >= LEAST_WEIGHT.max(usual_total / LEAST_SHARE) {
                related.push(RelatedCase { case: &self[self.cases[other]], shared, weight });
            }
        }
        // The page lists the cases of the same incident already, so the others come first.
        related.sort_by_key(|RelatedCase { case: other, weight, .. }| {
            let is_sibling = case.incident.is_some() && other.incident == case.incident;
            (is_sibling, other.superseded_by.is_some(), Reverse(*weight), &other.document.slug)
        });
        related.truncate(MOST_SHOWN);
        related
    }
}

/// What a clue counts as when two cases have it as these kinds.
fn shared_kind(own: ClueKind, other: ClueKind) -> Option<ClueKind> {
    match own.min(other) {
        ClueKind::Error => Some(ClueKind::Error),
        ClueKind::Phrase => None,
        name => Some(name),
    }
}
