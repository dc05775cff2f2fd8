//! What an article concluded, as a few lines of text: the root cause, the fix, and what was ruled out.

use std::hash::Hash;
use std::sync::LazyLock;

use regex::Regex;
use serde::Serialize;

use crate::archive::conclusions::{FIX, ROOT_CAUSE, RULED_OUT, Topic, last_word};
use crate::archive::hypotheses::{self, Merged, Stated};
use crate::archive::{Archive, Article, timeline};
use crate::base::{fingerprint, words};
use crate::content::body::Passage;
use crate::content::front_matter::Verdict;

const LONGEST_STATEMENT: usize = 600;
const LONGEST_RULED_OUT: usize = 200;
const MOST_RULED_OUT: usize = 10;

#[derive(Serialize)]
pub struct Conclusions {
    pub root_cause: Option<String>,
    pub fix: Option<String>,
    pub ruled_out: Vec<String>,
    /// The case that has the last word. The conclusions are then its own, since these were wrong.
    pub superseded_by: Option<Successor>,
}

#[derive(Serialize)]
pub struct Successor {
    pub title: String,
    /// Relative to the site's root.
    pub url: String,
}

impl Conclusions {
    pub fn of(archive: &Archive, article: &Article) -> Self {
        let last_word = last_word(archive, article);
        let speakers = speakers(archive, last_word);
        let statement = |topic: &Topic| {
            let mut stated = speakers.iter().map(|speaker| statements(topic, speaker));
            let statements = stated.find(|statements| !statements.is_empty())?;
            Some(words::clip(&statements.join(" "), LONGEST_STATEMENT))
        };
        let successor = Successor { title: last_word.document.title.clone(), url: last_word.address() };
        Self {
            root_cause: statement(&ROOT_CAUSE).or_else(|| only_confirmed(&speakers)),
            fix: statement(&FIX),
            ruled_out: ruled_out(&speakers),
            superseded_by: if last_word.id == article.id { None } else { Some(successor) },
        }
    }

    /// Changes whenever [`Conclusions::of`] might, as long as the settings stay the same.
    pub fn inputs(archive: &Archive, article: &Article) -> impl Hash + use<> {
        let speakers = speakers(archive, last_word(archive, article));
        let revisions: Vec<_> = speakers
            .iter()
            .map(|speaker| (speaker.document.revision, fingerprint::of(&speaker.standing())))
            .collect();
        (article.document.revision, revisions)
    }
}

/// A case and then its incident, or an incident and then its cases that still stand.
fn speakers<'a>(archive: &'a Archive, article: &'a Article) -> Vec<&'a Article> {
    let mut speakers = timeline::contributors(archive, article);
    speakers.retain(|speaker| speaker.id == article.id || speaker.superseded_by.is_none());
    speakers.extend(article.incident.map(|incident| &archive[incident]));
    speakers
}

/// Of several confirmed hypotheses, nothing says which is the root cause.
fn only_confirmed(speakers: &[&Article]) -> Option<String> {
    let merged = hypotheses::merge(speakers);
    let mut confirmed = merged.iter().filter(|merged| has_verdict(merged, Verdict::Confirmed));
    match (confirmed.next(), confirmed.next()) {
        (Some(only), None) => Some(words::clip(&only.current.written.claim, LONGEST_STATEMENT)),
        _ => None,
    }
}

fn has_verdict(merged: &Merged, verdict: Verdict) -> bool {
    let Stated { article, position, written, .. } = merged.current;
    article.overruled.verdict(position).unwrap_or(written.verdict) == verdict
}

fn ruled_out(speakers: &[&Article]) -> Vec<String> {
    let mut all = Vec::new();
    for speaker in speakers {
        let mut settled = Vec::new();
        for merged in hypotheses::merge(&[speaker]) {
            if has_verdict(&merged, Verdict::RuledOut) {
                all.push(merged.current.written.claim.clone());
                settled.extend(merged.settled());
            }
        }
        all.extend(RULED_OUT.in_front_matter(speaker));
        // A dead end at the message that settled a hypothesis tells of the same thing.
        for mark in RULED_OUT.in_timeline(speaker) {
            if !mark.cited.is_some_and(|cited| settled.contains(&cited)) {
                all.extend(mark.own_words().map(str::to_owned));
            }
        }
        all.extend(
            RULED_OUT.in_section(speaker).iter().flat_map(|section| section.blocks(with_bracketed_labels)),
        );
    }

    let mut distinct = Vec::new();
    for text in all.iter().map(|text| words::clip(text, LONGEST_RULED_OUT)) {
        if distinct.len() < MOST_RULED_OUT && !distinct.contains(&text) {
            distinct.push(text);
        }
    }
    distinct
}

/// What the first place that speaks of the topic says. The shorter forms are tried first.
fn statements(topic: &Topic, article: &Article) -> Vec<String> {
    if topic.is_overruled_in(article) {
        return Vec::new();
    }
    let in_front_matter = topic.in_front_matter(article);
    if !in_front_matter.is_empty() {
        return in_front_matter;
    }
    let notes: Vec<_> = topic.in_timeline(article).filter_map(|mark| mark.own_words()).collect();
    if !notes.is_empty() {
        return vec![notes.join("; ")];
    }
    topic.in_section(article).map(|section| section.opening(with_bracketed_labels)).unwrap_or_default()
}

/// A page draws a box around `msg 12`. Plain text needs the brackets that the author wrote.
fn with_bracketed_labels(passage: &Passage) -> String {
    static LABEL: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"\bmsg (?:\S+:)?[0-9]+(?:[-–][0-9]+)?\b").expect("the pattern is valid")
    });
    LABEL.replace_all(&passage.text, "[$0]").into_owned()
}
