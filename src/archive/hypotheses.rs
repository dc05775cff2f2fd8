//! The hypotheses of several articles, with each claim once.

use std::collections::HashMap;

use super::{Article, Cited, LinkedHypothesis};
use crate::base::slug;
use crate::content::Purpose;
use crate::content::front_matter::{Hypothesis, Verdict};
use crate::text::excerpt;

/// A hypothesis as one article states it.
#[derive(Clone, Copy)]
pub struct Stated<'a> {
    pub article: &'a Article,
    /// In the article's `hypotheses`.
    pub position: usize,
    pub written: &'a Hypothesis,
    raised: Option<Cited>,
    settled: Option<Cited>,
}

/// All that is said of one claim.
pub struct Merged<'a> {
    /// The statement whose verdict counts.
    pub current: Stated<'a>,
    pub others: Vec<Stated<'a>>,
}

/// Each claim of the articles once, in order of first appearance.
pub fn merge<'a>(articles: &[&'a Article]) -> Vec<Merged<'a>> {
    let mut merged: Vec<Merged> = Vec::new();
    let mut rows = HashMap::new();
    for &article in articles {
        for (position, LinkedHypothesis { written, raised, settled }) in article.hypotheses().enumerate() {
            let mut stated = Stated { article, position, written, raised, settled };
            let row = *rows.entry(wording(&written.claim)).or_insert(merged.len());
            let Some(known) = merged.get_mut(row) else {
                merged.push(Merged { current: stated, others: Vec::new() });
                continue;
            };
            if stated.authority() >= known.current.authority() {
                std::mem::swap(&mut stated, &mut known.current);
            }
            known.others.push(stated);
        }
    }
    merged
}

/// Two claims are one if they differ only in letter case, spacing, backticks or the closing mark.
fn wording(claim: &str) -> String {
    let folded = slug::fold(claim).replace('`', "");
    excerpt::one_line(folded.trim_end_matches(['.', '?', '!', ' ']))
}

impl Stated<'_> {
    /// Of the statements of one claim, the one with the greatest authority counts. Each part breaks the
    /// ties of the one before, and any verdict beats `open`.
    fn authority(&self) -> impl Ord + use<> {
        let article = self.article;
        let is_incident = article.document.purpose == Purpose::Incident;
        (article.superseded_by.is_none(), self.written.verdict != Verdict::Open, is_incident, article.date)
    }

    /// Whether it gives a verdict, and its case is superseded.
    pub fn is_retracted(&self) -> bool {
        self.article.superseded_by.is_some() && self.written.verdict != Verdict::Open
    }

    /// Its verdict, unless that has been retracted or overruled.
    pub fn standing_verdict(&self) -> Option<Verdict> {
        let stands = !self.is_retracted() && self.article.overruled.verdict(self.position).is_none();
        stands.then_some(self.written.verdict)
    }
}

impl<'a> Merged<'a> {
    pub fn all(&self) -> impl Iterator<Item = &Stated<'a>> {
        std::iter::once(&self.current).chain(&self.others)
    }

    /// The verdict that the claim has now, which another article may have given. `None` if it is retracted.
    pub fn verdict(&self) -> Option<Verdict> {
        let current = &self.current;
        current.article.overruled.verdict(current.position).or_else(|| current.standing_verdict())
    }

    /// The current statement, and those that may fill in what it leaves out.
    fn agreeing(&self) -> impl Iterator<Item = &Stated<'a>> {
        let Stated { written, .. } = self.current;
        let is_retracted = self.current.is_retracted();
        self.all().filter(move |stated| {
            stated.written.verdict == written.verdict && stated.is_retracted() == is_retracted
        })
    }

    pub fn raised(&self) -> Option<Cited> {
        self.all().find_map(|stated| stated.raised)
    }

    pub fn settled(&self) -> Option<Cited> {
        self.agreeing().find_map(|stated| stated.settled)
    }

    /// The reason for the verdict, and the statement that gives it.
    pub fn why(&self) -> Option<(&'a str, &Stated<'a>)> {
        self.agreeing().find_map(|stated| Some((stated.written.why.as_deref()?, stated)))
    }
}
