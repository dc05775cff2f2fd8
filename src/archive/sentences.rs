//! How each sentence of an article stands, by its reader's verdict and the rules' findings together.

use std::fmt;
use std::sync::Arc;

use serde::Serialize;

use super::claim_result::{ClaimResult, Contradiction, MessagePlace};
use super::{Article, Cited, Origin, TranscriptId};
use crate::base::display;
use crate::content::Form;
use crate::content::body::claims::{CitationScope, Statement};
use crate::content::verdicts::{Judgement, ReaderVerdict};
use crate::transcript::Range;

/// A verdict that holds for a statement as it is now.
#[derive(Clone, Hash)]
pub struct LinkedVerdict {
    /// The statement's position in its document.
    pub statement: usize,
    pub given: Arc<ReaderVerdict>,
    /// Where the deciding words are.
    pub place: Option<MessagePlace>,
    /// The reader disagrees, and the author has accepted that with `allow`.
    pub is_accepted: bool,
}

#[derive(Clone, Copy)]
pub enum SentenceStanding<'a> {
    /// A reader found it supported, and no rule has anything against it.
    Verified(&'a LinkedVerdict),
    ReaderDisputes(&'a LinkedVerdict),
    RuleDisputes(&'a Contradiction),
    Unverified,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Serialize)]
pub struct SentenceCounts {
    pub cited: usize,
    pub verified: usize,
    pub disputed: usize,
}

impl Article {
    pub fn statements(&self) -> &[Statement] {
        &self.document.body.claims.statements
    }

    /// The messages that some references lead to, in order and without repeats, or none if one is broken.
    pub fn ranges(&self, origins: &[Origin]) -> Vec<(Origin, TranscriptId, Range)> {
        let mut all = Vec::with_capacity(origins.len());
        for &origin in origins {
            match self.cited(origin) {
                Some(Cited { transcript: Some(transcript), range }) => all.push((origin, transcript, range)),
                // A mention in prose that leads nowhere was no citation.
                None if self.citation_at(origin).is_some_and(|citation| citation.form == Form::Prose) => {}
                _ => return Vec::new(),
            }
        }
        all.sort_by_key(|&(_, transcript, range)| (transcript, range));
        all.dedup_by_key(|&mut (_, transcript, range)| (transcript, range));
        all
    }

    /// Whether a statement is a cited sentence: one with citations of its own, for a reader to judge it by.
    pub fn is_cited(&self, statement: &Statement) -> bool {
        statement.scope != CitationScope::Borrowed && !self.ranges(&statement.sources).is_empty()
    }

    pub fn verdict(&self, statement: usize) -> Option<&LinkedVerdict> {
        let found = self.verdicts.binary_search_by_key(&statement, |verdict| verdict.statement);
        Some(&self.verdicts[found.ok()?])
    }

    pub fn sentence_standing(&self, statement: usize) -> SentenceStanding<'_> {
        let verdict = self.verdict(statement).filter(|verdict| !verdict.is_accepted);
        if let Some(verdict) = verdict
            && verdict.given.judgement != Judgement::Supported
        {
            return SentenceStanding::ReaderDisputes(verdict);
        }
        for claim in self.document.body.claims.of_statement(statement) {
            if let Some(ClaimResult::Contradicted(contradiction)) = self.claim_results.get(claim) {
                return SentenceStanding::RuleDisputes(contradiction);
            }
        }
        verdict.map_or(SentenceStanding::Unverified, SentenceStanding::Verified)
    }
}

impl SentenceStanding<'_> {
    pub fn is_disputed(self) -> bool {
        matches!(self, Self::ReaderDisputes(_) | Self::RuleDisputes(_))
    }
}

impl SentenceCounts {
    pub fn of<'a>(articles: impl IntoIterator<Item = &'a Article>) -> Self {
        let mut counts = Self::default();
        for article in articles {
            for (position, statement) in article.statements().iter().enumerate() {
                counts.cited += usize::from(article.is_cited(statement));
                let standing = article.sentence_standing(position);
                counts.verified += usize::from(matches!(standing, SentenceStanding::Verified(_)));
                counts.disputed += usize::from(standing.is_disputed());
            }
        }
        counts
    }
}

impl fmt::Display for SentenceCounts {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let [cited, verified, disputed] = [self.cited, self.verified, self.disputed].map(display::thousands);
        write!(f, "{cited} cited, {verified} verified, {disputed} disputed")
    }
}
