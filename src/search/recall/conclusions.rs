//! An article's conclusions, cut to a few lines of plain text for an answer.

use borsh::{BorshDeserialize, BorshSerialize};
use serde::Serialize;

use crate::archive::conclusions::{self, Conclusion, ConclusionOrigin, last_word};
use crate::archive::{Archive, Article, hypotheses, timeline};
use crate::base::fingerprint;
use crate::content::front_matter::Verdict;
use crate::text::excerpt;

const LONGEST_STATEMENT: usize = 600;
const LONGEST_RULED_OUT: usize = 200;
const MOST_RULED_OUT: usize = 10;

#[derive(Clone, Serialize, BorshSerialize, BorshDeserialize)]
pub struct RecalledConclusions {
    pub root_cause: Option<String>,
    pub fix: Option<String>,
    /// The ideas that were refuted.
    pub ruled_out: Vec<String>,
    /// The notes of dead ends on the timeline, which tell what happened and are not themselves refuted.
    pub dead_ends: Vec<String>,
    /// The case that has the last word. The summary and the conclusions are then those of that case.
    pub superseded_by: Option<Successor>,
    /// The article's own, as `YYYY-MM-DD`.
    pub date: Option<String>,
    /// The article's own, or else its incident's.
    pub status: Option<String>,
    /// Only where no root cause is stated.
    pub summary: Option<String>,
}

#[derive(Clone, Serialize, BorshSerialize, BorshDeserialize)]
pub struct Successor {
    pub title: String,
    /// Relative to the site's root.
    pub url: String,
}

impl RecalledConclusions {
    pub fn of(archive: &Archive, article: &Article) -> Self {
        let last_word = last_word(archive, article);
        let conclusions = archive.conclusions(last_word);
        let successor = Successor { title: last_word.document.title.clone(), url: last_word.address() };
        let root_cause = statement(&conclusions.root_causes);
        let summary = excerpt::clip(last_word.document.summary(), LONGEST_STATEMENT);
        let (ruled_out, dead_ends) = given_up(archive, last_word);
        Self {
            date: article.date.map(|when| when.date.to_string()),
            status: archive.status(article).map(|status| excerpt::clip(status, LONGEST_STATEMENT)),
            summary: if root_cause.is_none() && !summary.is_empty() { Some(summary) } else { None },
            root_cause,
            fix: statement(&conclusions.fixes),
            ruled_out,
            dead_ends,
            superseded_by: if last_word.id == article.id { None } else { Some(successor) },
        }
    }
}

/// For each of the archive's articles, a fingerprint that changes whenever [`RecalledConclusions::of`]
/// might, as long as the settings stay the same.
pub fn fingerprints(archive: &Archive) -> Vec<u64> {
    let with_cases = |article| {
        let mut inputs = Vec::new();
        for contributor in timeline::contributors(archive, article) {
            // The times of the cited messages put the notes of a timeline in order.
            let timed = |(origin, cited)| (origin, cited, archive.outline(cited).map(|message| message.time));
            let references: Vec<_> = contributor.references().map(timed).collect();
            inputs.push((contributor.document.revision, contributor.standing(), references));
        }
        fingerprint::of(&inputs)
    };
    let own: Vec<_> = archive.articles.iter().map(with_cases).collect();
    let with_problem = |article: &Article| {
        let last_word = last_word(archive, article);
        let problem = last_word.incident.unwrap_or(last_word.id);
        let texts = [article.id, last_word.id, problem].map(|id| own[id.position()]);
        fingerprint::of(&(texts, article.date, archive.status(article)))
    };
    archive.articles.iter().map(with_problem).collect()
}

/// The conclusions on one topic, as one text.
fn statement(conclusions: &[Conclusion]) -> Option<String> {
    let texts: Vec<_> = conclusions
        .iter()
        .filter_map(|conclusion| Some(conclusion.text.as_ref()?.with_labels.as_str()))
        .collect();
    // Notes on a timeline seldom end in a full stop.
    let are_notes = matches!(conclusions.first()?.origin, ConclusionOrigin::Timeline { .. });
    let joined = texts.join(if are_notes { "; " } else { " " });
    if joined.is_empty() { None } else { Some(excerpt::clip(&joined, LONGEST_STATEMENT)) }
}

/// The ideas that were ruled out, and the notes of the dead ends, of an incident and its cases or of a case
/// and its incident.
fn given_up(archive: &Archive, article: &Article) -> (Vec<String>, Vec<String>) {
    let mut articles = timeline::contributors(archive, article);
    articles.extend(article.incident.map(|incident| &archive[incident]));
    let hypotheses = hypotheses::merge(&articles);

    let (mut texts, mut notes) = (Vec::new(), Vec::new());
    for merged in &hypotheses {
        if merged.verdict() == Some(Verdict::RuledOut) {
            texts.push(merged.current.written.claim.clone());
        }
    }
    for dead_end in conclusions::dead_ends(&articles, &hypotheses) {
        if !dead_end.is_retracted && dead_end.hypothesis.is_none() {
            let list = if dead_end.is_note { &mut notes } else { &mut texts };
            list.push(dead_end.text.with_labels);
        }
    }
    let cut = |texts: Vec<String>| {
        texts.iter().take(MOST_RULED_OUT).map(|text| excerpt::clip(text, LONGEST_RULED_OUT)).collect()
    };
    (cut(texts), cut(notes))
}
