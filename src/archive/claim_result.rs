//! What checking an article's claims has shown.
//!
//! A result names a transcript only through one of the article's references, so it stays true while
//! other transcripts come and go, and can be kept in the cache.

use borsh::{BorshDeserialize, BorshSerialize};
use serde::Serialize;

use super::Article;
use crate::base::diagnostic::{Code, Span};
use crate::base::display;
use crate::content::Origin;
use crate::content::body::claims::Party;
use crate::text::excerpt::{self, Stretch};
use crate::transcript::Number;

/// The result of each claim with its position, in order. A claim that is not checkable has no result.
#[derive(Clone, Debug, Default, Hash, BorshSerialize, BorshDeserialize)]
pub struct ClaimResults(Vec<(usize, ClaimResult)>);

#[derive(Clone, Debug, Hash, BorshSerialize, BorshDeserialize)]
pub enum ClaimResult {
    Supported(Proof, MessagePlace),
    Contradicted(Box<Contradiction>),
}

/// Exactly what was verified about the text at a [`MessagePlace`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, BorshSerialize, BorshDeserialize)]
pub enum Proof {
    Words,
    Lines,
    Name,
    /// The claim is a command that was run, and not only mentioned.
    Run,
    Figure,
    /// The claim rounds a figure in the message, or puts a bound on it.
    NearFigure,
    /// This many seconds lie between the cited message and another.
    Interval {
        other: Number,
        seconds: u64,
    },
    /// The claim is the exit status of a command.
    Status,
    Sender(Party),
    Passed,
    Failed,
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

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Counts {
    pub supported: usize,
    pub contradicted: usize,
    pub not_checkable: usize,
}

impl ClaimResults {
    /// `results` has an entry for each claim.
    pub fn new(results: Vec<Option<ClaimResult>>) -> Self {
        let numbered = results.into_iter().enumerate();
        Self(numbered.filter_map(|(position, result)| Some((position, result?))).collect())
    }

    pub fn get(&self, claim: usize) -> Option<&ClaimResult> {
        let (_, result) = &self.0[self.0.binary_search_by_key(&claim, |(position, _)| *position).ok()?];
        Some(result)
    }

    /// Each with the position of its claim.
    pub fn contradictions(&self) -> impl Iterator<Item = (usize, &Contradiction)> {
        self.0.iter().filter_map(|(position, result)| match result {
            ClaimResult::Contradicted(contradiction) => Some((*position, &**contradiction)),
            ClaimResult::Supported(..) => None,
        })
    }
}

impl ClaimResult {
    pub fn place(&self) -> Option<&MessagePlace> {
        match self {
            Self::Supported(_, place) => Some(place),
            Self::Contradicted(contradiction) => contradiction.place.as_ref(),
        }
    }
}

impl Proof {
    /// What was verified, as a clause. `label` names the message.
    pub fn describe(self, label: &str) -> String {
        match self {
            Self::Words => format!("these words are in {label}"),
            Self::Lines => format!("these lines are in {label}, in this order"),
            Self::Name => format!("this text is in {label}"),
            Self::Run => format!("this command was run in {label}"),
            Self::Figure => format!("this figure is in {label}"),
            Self::NearFigure => format!("a figure in {label} agrees with this one"),
            Self::Interval { other, seconds } => {
                format!("{} lie between {label} and msg {other}", display::duration(seconds))
            }
            Self::Status => format!("the command in {label} ended with this status"),
            Self::Sender(party) => format!("{label} is from {}", party.name()),
            Self::Passed => format!("the run in {label} passed"),
            Self::Failed => format!("the run in {label} failed"),
        }
    }
}

impl MessagePlace {
    /// Adds the spans that overlap none that the place has already.
    pub fn add_spans(&mut self, spans: &[Span]) {
        for span in spans {
            if self.spans.iter().all(|own| own.end <= span.start || span.end <= own.start) {
                self.spans.push(span.clone());
            }
        }
        self.spans.sort_by_key(|span| span.start);
    }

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

impl std::fmt::Display for Counts {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        let [supported, contradicted, not_checkable] =
            [self.supported, self.contradicted, self.not_checkable].map(display::thousands);
        write!(f, "{supported} supported, {contradicted} contradicted, {not_checkable} not checkable")
    }
}

impl std::iter::Sum for Counts {
    fn sum<I: Iterator<Item = Self>>(all: I) -> Self {
        all.fold(Self::default(), |sum, next| Self {
            supported: sum.supported + next.supported,
            contradicted: sum.contradicted + next.contradicted,
            not_checkable: sum.not_checkable + next.not_checkable,
        })
    }
}
