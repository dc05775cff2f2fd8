//! What a case says that its incident, or a later case of that incident, has taken back.

use std::collections::{BTreeMap, BTreeSet};

use rayon::prelude::*;

use super::{Archive, Article, ArticleId, Cited, hypotheses, timeline};
use crate::content::front_matter::{EventKind, Verdict};

#[derive(Default, Hash)]
pub struct Overruled {
    /// The messages that the case refers to and that another article has called a dead end.
    dead_ends: BTreeSet<Cited>,
    /// By position, the hypotheses that have another verdict now.
    verdicts: BTreeMap<usize, Verdict>,
}

impl Overruled {
    pub fn has_dead_ends(&self) -> bool {
        !self.dead_ends.is_empty()
    }

    pub fn is_dead_end(&self, cited: Cited) -> bool {
        self.dead_ends.contains(&cited)
    }

    /// The verdict that has replaced that of the hypothesis at `position`.
    pub fn verdict(&self, position: usize) -> Option<Verdict> {
        self.verdicts.get(&position).copied()
    }
}

impl Archive {
    pub(super) fn gather_overruled(&mut self) {
        let found: Vec<_> =
            self.incidents.par_iter().flat_map_iter(|id| overruled_in(self, &self[*id])).collect();
        for (id, overruled) in found {
            self.articles[id.0].overruled = overruled;
        }
    }
}

fn overruled_in(archive: &Archive, incident: &Article) -> BTreeMap<ArticleId, Overruled> {
    let mut found = BTreeMap::new();
    find_dead_ends(archive, incident, &mut found);
    for merged in hypotheses::merge(&timeline::contributors(archive, incident)) {
        let verdict = merged.current.written.verdict;
        for other in merged.others.iter().filter(|other| other.written.verdict != verdict) {
            found.entry(other.article.id).or_default().verdicts.insert(other.position, verdict);
        }
    }
    found
}

/// A dead end in an incident overrules all its cases, and one in a case overrules those that are no newer.
fn find_dead_ends(archive: &Archive, incident: &Article, found: &mut BTreeMap<ArticleId, Overruled>) {
    let mut called_by = BTreeMap::new();
    note_dead_ends(incident, &mut called_by);
    for same_date in incident.cases.chunk_by(|a, b| archive[*a].date == archive[*b].date).rev() {
        for case in same_date {
            note_dead_ends(&archive[*case], &mut called_by);
        }
        if called_by.is_empty() {
            continue;
        }
        for case in same_date {
            for (_, cited) in archive[*case].references() {
                if called_by.get(&cited).is_some_and(|other| other != case) {
                    found.entry(*case).or_default().dead_ends.insert(cited);
                }
            }
        }
    }
}

fn note_dead_ends(article: &Article, called_by: &mut BTreeMap<Cited, ArticleId>) {
    for mark in article.marks() {
        if let (Some(EventKind::DeadEnd), Some(cited), None) = (mark.kind, mark.cited, article.superseded_by)
        {
            called_by.entry(cited).or_insert(article.id);
        }
    }
}
