//! Finds what a fix needs to know of a contradiction: its diagnostic, and the message that the author likely
//! meant to cite.

use super::{quotation, wrong_span};
use crate::archive::claim_result::{Contradiction, Remedy};
use crate::archive::{Article, Cited};
use crate::base::diagnostic::Diagnostic;
use crate::check::Context;
use crate::content::body::claims::{Claim, ClaimKind};

/// A message that has what a claim says, and is not cited for it.
pub struct Meant {
    pub message: Cited,
    /// Whether the claim is a quotation that is too long to match by chance, and no other message of the
    /// transcript has it.
    pub is_only: bool,
}

pub fn meant_message(
    context: &Context,
    article: &Article,
    claim: &Claim,
    contradiction: &Contradiction,
) -> Result<Option<Meant>, Diagnostic> {
    /// Fewer words may be in another message by chance.
    const FEWEST_WORDS: usize = 4;
    if let (Some(Remedy::Cite), Some(place)) = (&contradiction.remedy, &contradiction.place) {
        return Ok(article.message_at(place).map(|message| Meant { message, is_only: false }));
    }
    let ClaimKind::Quotation(quoted) = &claim.kind else { return Ok(None) };
    let holder = quotation::holders(context, &[(article, claim, contradiction)])?.pop().flatten();
    let is_long = quoted.is_plain || quoted.text.split_whitespace().count() >= FEWEST_WORDS;
    Ok(holder.map(|message| {
        let holders = message
            .transcript
            .map(|id| context.memo.holders.get().count(&quoted.text, context.transcript(id)));
        Meant { message, is_only: is_long && holders == Some(1) }
    }))
}

/// The one of an article's `problems` that reports a contradiction.
pub fn problem_of<'a>(
    problems: &'a [Diagnostic],
    article: &Article,
    claim: &Claim,
    contradiction: &Contradiction,
) -> Option<&'a Diagnostic> {
    let span = Some(wrong_span(article, claim, contradiction));
    problems.iter().find(|problem| problem.code == contradiction.code && problem.span == span)
}
