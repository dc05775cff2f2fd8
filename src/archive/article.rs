//! A document in its place in the archive.
//!
//! The document says what the author wrote, and is shared between links. The article records only
//! what was found for it, and hands out the two together.

use std::collections::BTreeMap;
use std::hash::Hash;
use std::sync::{Arc, OnceLock};

use super::claim_result::{ClaimResult, ClaimResults, MessagePlace};
use super::code::ArticleCode;
use super::conclusions::Conclusions;
use super::overruled::Overruled;
use super::sentences::LinkedVerdict;
use super::timeline::rows::Fault;
use super::{ArticleId, CasePlace, Cited, Destination, TranscriptId, route};
use crate::base::diagnostic::{Code, Diagnostic};
use crate::content::body::claims::Claim;
use crate::content::body::{Citation, Link};
use crate::content::front_matter::{AuthoredEvent, Hypothesis};
use crate::content::{Document, Located, Origin, Purpose, Reference, Stage};
use crate::text::time::When;
use crate::transcript::Range;

/// A case, an incident or an introduction, with its references resolved.
pub struct Article {
    pub id: ArticleId,
    pub document: Arc<Document>,
    pub date: Option<When>,
    /// The transcript that its bare numbers refer to.
    pub transcript: Option<TranscriptId>,
    /// For a case.
    pub incident: Option<ArticleId>,
    /// For a case of a series.
    pub place: Option<CasePlace>,
    /// For an incident, oldest first.
    pub cases: Vec<ArticleId>,
    pub superseded_by: Option<ArticleId>,
    /// The end of the chain of articles that supersede it, or else itself.
    pub(super) last_word: ArticleId,
    /// For each row of the timeline in its text.
    pub(super) row_times: Vec<Result<When, Fault>>,
    pub overruled: Overruled,
    pub code: ArticleCode,
    /// In order of origin.
    pub(super) references: Vec<(Origin, Cited)>,
    pub(super) destinations: BTreeMap<LinkId, Destination>,
    /// Empty until the claims have been checked.
    pub claim_results: Arc<ClaimResults>,
    /// In order of statement. Empty until the verdicts have been checked.
    pub verdicts: Vec<LinkedVerdict>,
    /// The references in order of message, with those that overlap made one.
    pub(super) coverage: OnceLock<Vec<Cited>>,
    /// Made on first use, which is after transcripts have their stand-ins.
    pub(super) conclusions: OnceLock<Conclusions>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct LinkId(pub(super) usize);

pub(super) struct LinkFault {
    pub message: String,
    pub hint: &'static str,
}

#[derive(Clone, Copy)]
pub struct LinkedCitation<'a> {
    pub written: &'a Citation,
    /// `None` if it is broken, or is a mention in prose that turned out to be no citation.
    pub cited: Option<Cited>,
}

#[derive(Clone, Copy)]
pub struct LinkedSubject<'a> {
    pub written: &'a Located<Reference>,
    pub cited: Cited,
}

#[derive(Clone, Copy)]
pub struct LinkedEvent<'a> {
    pub written: &'a AuthoredEvent,
    pub cited: Option<Cited>,
}

#[derive(Clone, Copy)]
pub struct LinkedHypothesis<'a> {
    pub written: &'a Hypothesis,
    pub raised: Option<Cited>,
    pub settled: Option<Cited>,
}

/// A link or a picture.
#[derive(Clone, Copy)]
pub struct ResolvedLink<'a> {
    pub written: &'a Link,
    /// `None` if it leads nowhere, and so shows as its words.
    pub destination: Option<&'a Destination>,
}

#[derive(Clone, Copy)]
pub struct LinkedClaim<'a> {
    pub written: &'a Claim,
    /// `None` if the rules have nothing to say of it.
    pub result: Option<&'a ClaimResult>,
}

impl Article {
    pub fn address(&self) -> String {
        route::document(&self.document)
    }

    pub fn is_incident(&self) -> bool {
        self.document.purpose == Purpose::Incident
    }

    /// Every message that the article refers to, in any way, in order of origin.
    pub fn references(&self) -> impl Iterator<Item = (Origin, Cited)> {
        self.references.iter().copied()
    }

    /// Whether any of its references overlaps `sought`.
    pub(super) fn refers_to_any_of(&self, sought: Cited) -> bool {
        let coverage = self.coverage.get_or_init(|| Cited::joined(self.references().map(|(_, cited)| cited)));
        let ends_before =
            |own: &Cited| (own.transcript, own.range.last) < (sought.transcript, sought.range.first);
        coverage.get(coverage.partition_point(ends_before)).is_some_and(|own| own.overlaps(sought))
    }

    pub fn citations(&self) -> impl Iterator<Item = LinkedCitation<'_>> {
        (0..self.document.body.citations.len()).map(|position| self.citation(position))
    }

    /// The citation that a node of the body names.
    pub fn citation(&self, position: usize) -> LinkedCitation<'_> {
        LinkedCitation {
            written: &self.document.body.citations[position],
            cited: self.cited(Origin::Citation(position)),
        }
    }

    /// The citation in the text, unless `origin` is in the front matter.
    pub fn citation_at(&self, origin: Origin) -> Option<&Citation> {
        match origin {
            Origin::Citation(position) => Some(&self.document.body.citations[position]),
            Origin::Subject | Origin::Event(_) | Origin::Hypothesis(..) => None,
        }
    }

    pub fn subject(&self) -> Option<LinkedSubject<'_>> {
        let written = self.document.front.subject.as_ref()?;
        Some(LinkedSubject { written, cited: self.cited(Origin::Subject)? })
    }

    /// The entries of its own `timeline` key.
    pub fn events(&self) -> impl Iterator<Item = LinkedEvent<'_>> {
        let events = self.document.front.timeline.iter().enumerate();
        events.map(|(position, written)| LinkedEvent { written, cited: self.cited(Origin::Event(position)) })
    }

    pub fn hypotheses(&self) -> impl Iterator<Item = LinkedHypothesis<'_>> {
        self.document.front.hypotheses.iter().enumerate().map(|(position, written)| LinkedHypothesis {
            written,
            raised: self.cited(Origin::Hypothesis(position, Stage::Raised)),
            settled: self.cited(Origin::Hypothesis(position, Stage::Settled)),
        })
    }

    pub fn links(&self) -> impl Iterator<Item = ResolvedLink<'_>> {
        (0..self.document.body.links.len()).map(|position| self.link(position))
    }

    /// The link or picture that a node of the body names.
    pub fn link(&self, position: usize) -> ResolvedLink<'_> {
        ResolvedLink {
            written: &self.document.body.links[position],
            destination: self.destinations.get(&LinkId(position)),
        }
    }

    /// Cuts each link within the site that `fault` objects to, given its address and its URL as written.
    pub(super) fn cut_links(
        &mut self,
        fault: impl Fn(&str, &str) -> Option<LinkFault>,
        problems: &mut Vec<Diagnostic>,
    ) {
        self.destinations.retain(|id, destination| {
            let Destination::Internal(address) = destination else { return true };
            let link = &self.document.body.links[id.0];
            let Some(LinkFault { message, hint }) = fault(address, &link.url) else { return true };
            let problem = self.document.source.diagnostic(Code::DeadLink, link.span.clone(), message);
            problems.push(problem.with_severity(link.severity()).hint(hint));
            false
        });
    }

    pub fn claims(&self) -> impl Iterator<Item = LinkedClaim<'_>> {
        (0..self.document.body.claims.list.len()).map(|position| self.claim(position))
    }

    /// The claim that a node of the body names.
    pub fn claim(&self, position: usize) -> LinkedClaim<'_> {
        LinkedClaim {
            written: &self.document.body.claims.list[position],
            result: self.claim_results.get(position),
        }
    }

    /// The message that the result of a claim points to.
    pub fn message_at(&self, place: &MessagePlace) -> Option<Cited> {
        Some(Cited { transcript: self.cited(place.origin)?.transcript, range: Range::single(place.number) })
    }

    /// All that was found for the document's references, links and claims.
    pub fn resolution(&self) -> impl Hash {
        (
            &self.references,
            &self.destinations,
            &self.claim_results,
            &self.verdicts,
            &self.code,
            self.standing(),
        )
    }

    /// All that decides, beyond its own text, which of its marks and verdicts count.
    pub fn standing(&self) -> impl Hash {
        (&self.row_times, &self.overruled, self.superseded_by.is_some())
    }

    /// The messages that one part of the document refers to.
    pub fn cited(&self, origin: Origin) -> Option<Cited> {
        let position = self.references.binary_search_by_key(&origin, |(origin, _)| *origin).ok()?;
        Some(self.references[position].1)
    }
}
