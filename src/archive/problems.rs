//! The archive by problem, and what recurs from one problem to another.

use std::collections::{BTreeMap, BTreeSet};

use super::{Archive, Article, conclusions, timeline};
use crate::content::Purpose;
use crate::content::body::clues::ClueKind;

/// An incident with its cases, or a case in no incident with those that it supersedes.
pub struct Problem<'a> {
    /// The incident, or the case that has the last word.
    pub head: &'a Article,
    pub articles: Vec<&'a Article>,
}

/// An error that several problems quote.
pub struct Recurrence<'a> {
    pub text: &'a str,
    /// The head of each problem that quotes it.
    pub problems: Vec<&'a Article>,
}

impl Archive {
    /// Every problem: the incidents and then the other cases, each with the newest first.
    pub fn problems(&self) -> Vec<Problem<'_>> {
        let incidents = self.incidents.iter().map(|id| &self[*id]);
        let mut problems: Vec<_> =
            incidents.map(|head| Problem { head, articles: timeline::contributors(self, head) }).collect();
        let mut positions: BTreeMap<_, _> = self.incidents.iter().copied().zip(0..).collect();
        for case in self.cases.iter().map(|id| &self[*id]).filter(|case| case.incident.is_none()) {
            let head = conclusions::last_word(self, case);
            let position = *positions.entry(head.incident.unwrap_or(head.id)).or_insert(problems.len());
            if position == problems.len() {
                problems.push(Problem { head, articles: Vec::new() });
            }
            problems[position].articles.push(case);
        }
        problems
    }
}

impl<'a> Problem<'a> {
    /// A postmortem that was brought here as a case tells of an incident too. A timeline or a severity shows that.
    pub fn is_incident(&self) -> bool {
        self.head.document.purpose == Purpose::Incident
            || self.head.has_timeline()
            || self.severity().is_some()
    }

    pub fn severity(&self) -> Option<&'a str> {
        let mut articles = std::iter::once(&self.head).chain(&self.articles);
        articles.find_map(|article| article.document.front.severity.as_deref())
    }

    /// The tags of all its articles, each once.
    pub fn tags(&self) -> impl Iterator<Item = &'a str> {
        let mut seen = BTreeSet::new();
        let all = self.articles.iter().flat_map(|article| &article.document.front.tags);
        all.filter(move |tag| seen.insert(crate::base::slug::fold(tag))).map(String::as_str)
    }
}

/// The errors that several problems quote, the commonest first.
///
/// Words in backticks count where another problem knows them for an error.
pub fn recurring_errors<'a>(problems: &[Problem<'a>]) -> Vec<Recurrence<'a>> {
    let mut by_key: BTreeMap<u64, (Option<&str>, BTreeSet<usize>)> = BTreeMap::new();
    for (position, problem) in problems.iter().enumerate() {
        for clue in problem.articles.iter().flat_map(|article| &article.document.body.clues) {
            if !matches!(clue.kind, ClueKind::Error | ClueKind::Phrase) {
                continue;
            }
            let (text, holders) = by_key.entry(clue.key).or_default();
            holders.insert(position);
            // The shortest wording has the least that belongs to one occurrence alone.
            if clue.kind == ClueKind::Error && text.is_none_or(|text| clue.text.len() < text.len()) {
                *text = Some(&clue.text);
            }
        }
    }
    let mut recurrences = Vec::new();
    for (text, holders) in by_key.into_values() {
        if let (Some(text), 2..) = (text, holders.len()) {
            recurrences
                .push(Recurrence { text, problems: holders.iter().map(|at| problems[*at].head).collect() });
        }
    }
    recurrences.sort_by_key(|recurrence| (std::cmp::Reverse(recurrence.problems.len()), recurrence.text));
    // One line gives a clue as a whole and one for each of its clauses.
    let mut seen = BTreeSet::new();
    recurrences.retain(|recurrence| seen.insert(recurrence.text));
    recurrences
}
