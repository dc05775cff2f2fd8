//! Edits that would settle a finding about a claim, for an editor to offer and for `check --fix` to make.
//!
//! Only `files.rs` writes anything. What a fix puts into a document comes from redacted messages.

mod acceptance;
mod citation;
mod files;
mod name;
mod quotation;
mod sure;

use std::collections::{BTreeMap, BTreeSet};

pub use self::files::{AppliedFix, apply_sure};
use crate::archive::claim_result::Contradiction;
use crate::archive::{Article, Origin};
use crate::base::diagnostic::Diagnostic;
use crate::base::edit::{self, Edit};
use crate::check::Context;
use crate::content::body::claims::{CitationScope, Claim, ClaimKind};
use crate::content::front_matter;
use crate::transcript::Message;

pub struct Fix {
    /// What the fix does, as an order: `Cite msg 7 in place of msg 5`.
    pub title: String,
    pub edit: Edit,
    /// The fix is the only answer, and so may be made without asking.
    pub is_sure: bool,
    /// The position of the claim that the fix is for.
    claim: usize,
    /// The reference that the fix changes.
    origin: Option<Origin>,
}

/// A claim, with what the log has against it.
#[derive(Clone, Copy)]
pub struct ContradictedClaim<'a> {
    position: usize,
    pub claim: &'a Claim,
    pub contradiction: &'a Contradiction,
}

/// Finds the fixes for one article.
pub struct Fixer<'a> {
    context: &'a Context<'a>,
    article: &'a Article,
    /// The text that the article was parsed from.
    text: &'a str,
    /// For each reference, the positions of the statements that it stands behind.
    statements: BTreeMap<Origin, BTreeSet<usize>>,
}

impl<'a> ContradictedClaim<'a> {
    pub fn all(article: &'a Article) -> impl Iterator<Item = Self> {
        let claims = &article.document.body.claims.list;
        let contradictions = article.claim_results.contradictions();
        contradictions.map(|(position, contradiction)| Self {
            position,
            claim: &claims[position],
            contradiction,
        })
    }

    /// A fix for this claim that is offered, but never made without asking.
    fn fix(self, title: String, edit: Edit) -> Fix {
        Fix { title, edit, is_sure: false, claim: self.position, origin: None }
    }
}

impl<'a> Fixer<'a> {
    pub fn new(context: &'a Context<'a>, article: &'a Article, text: &'a str) -> Self {
        let document = &article.document;
        let mut statements = BTreeMap::<_, BTreeSet<_>>::new();
        for (position, statement) in article.statements().iter().enumerate() {
            // A summary borrows every citation of the text, and rests on none in particular.
            if statement.scope == CitationScope::Borrowed && document.front.holds(&statement.span) {
                continue;
            }
            let claims = &document.body.claims.list[document.body.claims.of_statement(position)];
            for origin in statement.sources.iter().chain(claims.iter().flat_map(|claim| &claim.sources)) {
                statements.entry(*origin).or_default().insert(position);
            }
        }
        Self { context, article, text, statements }
    }

    /// Whether a reference stands behind nothing but this claim, which is a quotation.
    fn is_only_for(&self, origin: Origin, claim: &Claim) -> bool {
        let claims = &self.article.document.body.claims;
        let others = &claims.list[claims.of_statement(claim.statement)];
        let says_no_more =
            |other: &Claim| matches!(other.kind, ClaimKind::Quotation(_) | ClaimKind::Speaker(_));
        matches!(&claim.kind, ClaimKind::Quotation(quotation) if quotation.stands_alone)
            && others.iter().all(says_no_more)
            && self.statements.get(&origin).is_some_and(|statements| statements.len() == 1)
    }

    /// The edits that would make a claim true, the likeliest first.
    pub fn repairs(&self, finding: ContradictedClaim) -> Result<Vec<Fix>, Diagnostic> {
        let mut fixes = citation::fixes(self, finding)?;
        fixes.extend(name::fix(self, finding));
        fixes.extend(quotation::fix(self, finding)?);
        fixes.retain(|fix| self.spares_front_matter(&fix.edit));
        Ok(fixes)
    }

    /// The comment that accepts the finding as it is.
    pub fn acceptance(&self, finding: ContradictedClaim) -> Option<Fix> {
        acceptance::fix(self, finding)
    }

    /// The comment that accepts a reader's disagreement with a sentence.
    pub fn acceptance_of_verdict(&self, problem: &Diagnostic) -> Option<Edit> {
        acceptance::comment_after(self, problem.span.as_ref()?.end, problem.code)
    }

    /// Whether an edit adds no fault to the front matter. Words from a log may hold a quotation mark or a
    /// comma that would end a value.
    fn spares_front_matter(&self, edit: &Edit) -> bool {
        let zone = &self.context.archive.config.timezone;
        !self.article.document.front.holds(&edit.span)
            || front_matter::faults(&self.edited(edit), zone) <= front_matter::faults(self.text, zone)
    }

    fn edited(&self, edit: &Edit) -> String {
        edit::apply(self.text, std::slice::from_ref(edit))
    }

    /// The messages that a claim cites, or the first of them if they are very many.
    fn cited_messages(&self, claim: &Claim) -> Result<Vec<Message>, Diagnostic> {
        const MOST: usize = 60;
        let mut messages = Vec::new();
        for cited in claim.sources.iter().filter_map(|origin| self.article.cited(*origin)) {
            let Some(transcript) = cited.transcript else { continue };
            messages.extend(self.context.archive[transcript].read_first(cited.range, MOST - messages.len())?);
        }
        Ok(messages)
    }
}
