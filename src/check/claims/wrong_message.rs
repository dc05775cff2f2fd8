//! Finds a citation with the wrong number: a statement's names, numbers and blocks are not in the cited
//! message, but are all in one nearby.

use std::cell::LazyCell;

use super::evidence::{CitedMessage, ClaimEvidence};
use super::{Presence, contradiction, look_for};
use crate::archive::claim_result::{ClaimResult, Contradiction, Remedy};
use crate::base::diagnostic::{Code, Diagnostic};
use crate::content::body::claims::{CitationScope, Claim, ClaimKind};
use crate::text::{english, excerpt};

/// How many messages away from the cited one the right one is looked for.
const REACH: u32 = 12;
/// The reach when only one name or number is missing, which is weak evidence.
const SHORT_REACH: u32 = 3;
/// When the evidence is weak, the other message must have this many more of the sentence's words than the
/// cited one.
const MARGIN: usize = 2;

/// The names, numbers and blocks of one statement.
#[derive(Default)]
pub struct Specifics<'a> {
    pub found: Vec<&'a Claim>,
    /// Each with its position among the statement's claims.
    pub missing: Vec<(usize, &'a Claim)>,
    /// Whether the cited message has one of the statement's quotations, which shows that the citation is
    /// right.
    has_true_quotation: bool,
}

impl Specifics<'_> {
    pub fn count_quotation(&mut self, result: Option<&ClaimResult>) {
        self.has_true_quotation |= matches!(result, Some(ClaimResult::Found(_)));
    }
}

/// If a nearby message has all of a statement's missing claims, replaces their findings with one that names
/// that message.
pub fn judge(
    specifics: &Specifics,
    scope: CitationScope,
    evidence: &ClaimEvidence,
    results: &mut [Option<ClaimResult>],
) -> Result<(), Diagnostic> {
    let Specifics { found, missing, has_true_quotation } = specifics;
    let missing: Vec<_> = missing.iter().filter(|(_, claim)| weight(claim) > 0).collect();
    let Some(&&(first_position, first)) = missing.first() else { return Ok(()) };
    let missing_weight: usize = missing.iter().map(|(_, claim)| weight(claim)).sum();
    let found_weight: usize = found.iter().map(|claim| weight(claim)).sum();
    let least = if scope == CitationScope::Own { 2 } else { 3 };
    if scope == CitationScope::Borrowed || *has_true_quotation || missing_weight < found_weight {
        return Ok(());
    }

    // Little is missing, which is weak evidence, so the sentence's other words must point to the other
    // message too.
    let needs_words = missing_weight < least;
    if needs_words && scope != CitationScope::Own {
        return Ok(());
    }
    let cited = evidence.cited(&first.sources)?;
    // Stemming is slow, and most statements have no candidate.
    let words = LazyCell::new(|| {
        let mut stems = evidence.stems_of_sentence(&first.sources);
        for (_, claim) in &missing {
            if let ClaimKind::Name(name) = &claim.kind {
                let own = english::stems(&name.text);
                stems.retain(|stem| !own.contains(stem));
            }
        }
        let shared = cited.iter().map(|source| source.shares(&stems)).max().unwrap_or(0);
        (stems, shared)
    });
    let has_more_words = |other: &CitedMessage| {
        let (stems, shared) = &*words;
        other.shares(stems) >= shared + MARGIN
    };
    for source in evidence.nearby(&cited, if needs_words { SHORT_REACH } else { REACH }) {
        let source = [source?];
        let holds = |claim: &Claim| !matches!(look_for(claim, &source, evidence), Presence::Absent);
        let Presence::Exact(place) = look_for(first, &source, evidence) else { continue };
        if needs_words && !has_more_words(&source[0]) {
            continue;
        }
        // If the cited message has as much as it lacks, the other message must have the found claims too.
        let has_the_rest = missing_weight > found_weight || found.iter().all(|claim| holds(claim));
        if !missing.iter().all(|(_, claim)| holds(claim)) || !has_the_rest {
            continue;
        }
        let label = evidence.label(&source[0]);
        let mut things: Vec<_> = missing.iter().take(3).map(|(_, claim)| describe(claim)).collect();
        things.dedup();
        let verb = if things.len() == 1 { "is" } else { "are" };
        let message = format!(
            "{} {verb} not in {}, but in {label}",
            things.join(" and "),
            evidence.label_all(&first.sources)
        );
        let place = place.unwrap_or_else(|| source[0].place(0, []));
        let finding = contradiction(Code::WrongMessage, message, format!("cite `[{label}]`"), Some(place));
        for (position, _) in &missing {
            results[*position] = None;
        }
        results[first_position] = Some(Contradiction { remedy: Some(Remedy::Cite), ..finding }.into());
        break;
    }
    Ok(())
}

/// How surely a claim points to one message. A plain name may be context, and a small number is anywhere.
fn weight(claim: &Claim) -> usize {
    match &claim.kind {
        ClaimKind::Block(_) => 3,
        ClaimKind::Name(name) if name.is_run => 3,
        ClaimKind::Name(name) if name.is_command => 2,
        ClaimKind::Name(_) => 1,
        ClaimKind::Number(figure) if figure.is_elapsed => 0,
        ClaimKind::Number(figure) => (figure.quantity.significant_digits() as usize - 1).min(2),
        ClaimKind::Outcome(outcome) => usize::from(outcome.is_of_a_run),
        ClaimKind::Quotation(_) | ClaimKind::Speaker(_) => 0,
    }
}

fn describe(claim: &Claim) -> String {
    match &claim.kind {
        ClaimKind::Name(name) => format!("`{}`", excerpt::clip(&name.text, 60)),
        ClaimKind::Number(figure) => figure.text.clone(),
        ClaimKind::Outcome(outcome) => {
            format!("a run that {}", if outcome.is_pass { "passed" } else { "failed" })
        }
        _ => format!("this {}", claim.kind.name()),
    }
}
