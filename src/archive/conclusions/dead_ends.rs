//! What was tried in vain. Unlike the other conclusions, dead ends add up, so every place counts.

use std::collections::{HashMap, HashSet};

use super::AuthorText;
use super::section::Idea;
use super::topic::RULED_OUT;
use crate::archive::hypotheses::Merged;
use crate::archive::timeline::TimelineMark;
use crate::archive::{Article, Cited};
use crate::base::slug;
use crate::content::front_matter::Verdict;

/// Something that was tried in vain, and that no `hypotheses` key lists.
pub struct DeadEnd<'a> {
    pub article: &'a Article,
    pub text: AuthorText,
    pub reason: Option<String>,
    /// Whether `text` is a note on the timeline. That tells what happened, and so may well be true. Any other
    /// is an idea that was given up.
    pub is_note: bool,
    pub cited: Option<Cited>,
    pub is_retracted: bool,
    /// The position of the hypothesis that was ruled out at the same message. The two tell of one thing.
    pub hypothesis: Option<usize>,
}

/// The dead ends of some articles of one problem, each once. `hypotheses` are those of the same articles.
pub fn dead_ends<'a>(articles: &[&'a Article], hypotheses: &[Merged]) -> Vec<DeadEnd<'a>> {
    let mut known = HashSet::new();
    let mut ruled_out_at = HashMap::new();
    for (position, merged) in hypotheses.iter().enumerate() {
        known.insert(slug::segment(&merged.current.written.claim));
        if let (Some(Verdict::RuledOut), Some(cited)) = (merged.current.standing_verdict(), merged.settled())
        {
            ruled_out_at.entry(cited).or_insert(position);
        }
    }

    let mut dead_ends = Vec::new();
    for &article in articles {
        for (Idea { text, reason }, mark) in written_in(article) {
            let cited = mark.and_then(|mark| mark.cited);
            if !known.insert(slug::segment(&text.plain)) {
                continue;
            }
            let is_called_one_elsewhere = cited.is_some_and(|cited| article.overruled.is_dead_end(cited));
            let is_retracted = article.superseded_by.is_some() && !is_called_one_elsewhere;
            let hypothesis =
                cited.filter(|_| !is_retracted).and_then(|cited| ruled_out_at.get(&cited)).copied();
            let is_note = mark.is_some();
            dead_ends.push(DeadEnd { article, text, reason, is_note, cited, is_retracted, hypothesis });
        }
    }
    dead_ends
}

/// Each dead end in one article, with its mark if it is on the timeline.
fn written_in(article: &Article) -> Vec<(Idea, Option<TimelineMark<'_>>)> {
    let idea = |text: &str| Idea { text: text.into(), reason: None };
    let mut all = Vec::new();
    for mark in article.marks() {
        // A fix that was later called a dead end is known by the words of the fix.
        if let Some(words) = mark.own_words()
            && (mark.kind == Some(RULED_OUT.kind) || mark.is_overruled())
        {
            all.push((idea(words), Some(mark)));
        }
    }
    all.extend(RULED_OUT.in_front_matter(article).iter().map(|text| (idea(text), None)));
    if let Some(section) = RULED_OUT.in_section(article) {
        all.extend(section.ideas().into_iter().map(|idea| (idea, None)));
    }
    all
}
