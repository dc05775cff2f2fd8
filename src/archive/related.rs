//! Related cases: those that have the same errors, identifiers and files.
//!
//! No weight depends on how many cases there are, so a new case changes only the pages of those that it
//! shares a clue with. A clue brings in a bounded number of cases, so the cost is linear.

use std::cmp::Reverse;
use std::ops::Range;

use super::{Archive, Article, ArticleId};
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
    /// In order of key, and then as the cases are listed.
    holders: Vec<Holder>,
    /// For each article, its clues that are rare and shared, with the holders to compare each with.
    comparisons: Vec<Vec<(usize, Range<usize>)>>,
    /// For each article, the weight of all its clues but the errors.
    totals: Vec<usize>,
}

struct Holder {
    key: u64,
    kind: ClueKind,
    case: ArticleId,
    /// The clue's position among those of the case.
    position: usize,
}

impl ClueIndex {
    fn new(archive: &Archive) -> Self {
        let mut holders = Vec::new();
        let mut totals = vec![0; archive.articles.len()];
        for &case in &archive.cases {
            for (position, Clue { key, kind, .. }) in archive[case].document.body.clues.iter().enumerate() {
                holders.push(Holder { key: *key, kind: *kind, case, position });
                if *kind != ClueKind::Error {
                    totals[case.0] += weight(*kind);
                }
            }
        }
        holders.sort_by_key(|holder| holder.key);

        let mut comparisons = vec![Vec::new(); archive.articles.len()];
        let mut end = 0;
        for group in holders.chunk_by(|a, b| a.key == b.key) {
            let start = end;
            end += group.len();
            let strongest = group.iter().map(|holder| holder.kind).min();
            let reach = match strongest {
                _ if group.len() == 1 => continue,
                Some(ClueKind::Error) if group.len() > MOST_WITH_NAME => NEIGHBOURS,
                _ if group.len() > MOST_WITH_NAME => continue,
                _ => group.len(),
            };
            for (at, holder) in (start..).zip(group) {
                let others = at.saturating_sub(reach).max(start)..(at + reach + 1).min(end);
                comparisons[holder.case.0].push((holder.position, others));
            }
        }
        Self { holders, comparisons, totals }
    }
}

impl Archive {
    /// The few cases that are most like `case`, the most alike first. A weak likeness is left out.
    pub fn related_cases<'a>(&'a self, case: &'a Article) -> Vec<RelatedCase<'a>> {
        let index = self.clue_index.get_or_init(|| ClueIndex::new(self));
        let clues = &case.document.body.clues;
        let mut matches = Vec::new();
        for (position, others) in &index.comparisons[case.id.0] {
            for other in &index.holders[others.clone()] {
                if other.case != case.id
                    && let Some(kind) = shared_kind(clues[*position].kind, other.kind)
                {
                    matches.push((other.case, kind, *position));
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
            let usual_total = (index.totals[case.id.0] * index.totals[other.0]).isqrt();
            if strongest == ClueKind::Error || weight >= LEAST_WEIGHT.max(usual_total / LEAST_SHARE) {
                related.push(RelatedCase { case: &self[other], shared, weight });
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
