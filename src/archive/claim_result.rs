//! What checking an article's claims has shown.
//!
//! A result names a transcript only through one of the article's references, so it stays true while
//! other transcripts come and go, and can be kept in the cache.

use borsh::{BorshDeserialize, BorshSerialize};
use serde::Serialize;

use super::Article;
use crate::base::diagnostic::{Code, Span};
use crate::content::Origin;
use crate::text::excerpt::{self, Stretch};
use crate::transcript::Number;

/// The result of each claim with its position, in order. Most claims have none.
#[derive(Clone, Debug, Default, Hash, BorshSerialize, BorshDeserialize)]
pub struct ClaimResults(Box<[(usize, ClaimResult)]>);

#[derive(Clone, Debug, Hash, BorshSerialize, BorshDeserialize)]
pub enum ClaimResult {
    /// A quotation or a block is there word for word. No other kind of claim can be proved by a rule.
    Found(MessagePlace),
    Contradicted(Box<Contradiction>),
}

/// Some text in one message.
#[derive(Clone, Debug, Hash, BorshSerialize, BorshDeserialize)]
pub struct MessagePlace {
    /// A reference to the transcript that the message is in.
    pub origin: Origin,
    pub number: Number,
    /// A position in [`Message::pieces`](crate::transcript::Message::pieces).
    pub piece: usize,
    /// Where the text is in that piece, in order. Empty if the piece as a whole is meant.
    pub spans: Vec<Span>,
}

#[derive(Clone, Debug, Hash, BorshSerialize, BorshDeserialize)]
pub struct Contradiction {
    pub code: Code,
    pub message: String,
    pub hint: String,
    /// What the log has instead.
    pub place: Option<MessagePlace>,
    /// The part of the claim's text that is wrong, where that is not all of it.
    pub wrong_text: Option<String>,
    pub remedy: Option<Remedy>,
}

/// What would make a claim true.
#[derive(Clone, Debug, Hash, BorshSerialize, BorshDeserialize)]
pub enum Remedy {
    /// Citing the message at the contradiction's place.
    Cite,
    /// This text, in place of what is wrong.
    Write(String),
}

#[derive(Serialize)]
pub struct Counts {
    /// The quotations and blocks that were found.
    pub supported: usize,
    pub contradicted: usize,
    pub not_checkable: usize,
}

impl ClaimResults {
    /// `results` has an entry for each claim.
    pub fn new(results: Vec<Option<ClaimResult>>) -> Self {
        let numbered = results.into_iter().enumerate();
        let found: Vec<_> = numbered.filter_map(|(position, result)| Some((position, result?))).collect();
        Self(found.into())
    }

    pub fn get(&self, claim: usize) -> Option<&ClaimResult> {
        let (_, result) = &self.0[self.0.binary_search_by_key(&claim, |(position, _)| *position).ok()?];
        Some(result)
    }

    /// Each with the position of its claim.
    pub fn contradictions(&self) -> impl Iterator<Item = (usize, &Contradiction)> {
        self.0.iter().filter_map(|(position, result)| match result {
            ClaimResult::Contradicted(contradiction) => Some((*position, &**contradiction)),
            ClaimResult::Found(_) => None,
        })
    }
}

impl ClaimResult {
    pub fn place(&self) -> Option<&MessagePlace> {
        match self {
            Self::Found(place) => Some(place),
            Self::Contradicted(contradiction) => contradiction.place.as_ref(),
        }
    }
}

impl From<Contradiction> for ClaimResult {
    fn from(contradiction: Contradiction) -> Self {
        Self::Contradicted(Box::new(contradiction))
    }
}

impl MessagePlace {
    /// The matches in `text`, which is its piece, with the words around them. With no match, the start.
    pub fn excerpt<'a>(&self, text: &'a str) -> Vec<Stretch<'a>> {
        excerpt::around(text, &self.spans)
    }
}

impl Article {
    pub fn claim_counts(&self) -> Counts {
        let contradicted = self.claim_results.contradictions().count();
        let supported = self.claim_results.0.len() - contradicted;
        Counts {
            supported,
            contradicted,
            not_checkable: self.document.body.claims.list.len() - supported - contradicted,
        }
    }
}
