//! The fixes that may be made without asking.

use std::collections::BTreeSet;

use super::{ContradictedClaim, Fix, Fixer, citation};
use crate::archive::Article;
use crate::archive::claim_result::ClaimResult;
use crate::base::diagnostic::Diagnostic;

/// An article's sure fixes, in order. None overlap, since each moves a citation that only its own claim has.
pub fn all(fixer: &Fixer) -> Result<Vec<Fix>, Diagnostic> {
    let mut sure = Vec::new();
    for finding in ContradictedClaim::all(fixer.article) {
        if finding.claim.sources.iter().all(|origin| fixer.is_only_for(*origin, finding.claim)) {
            sure.extend(citation::fixes(fixer, finding)?.into_iter().filter(|fix| fix.is_sure));
        }
    }
    sure.retain(|fix| fixer.spares_front_matter(&fix.edit));
    sure.sort_by_key(|fix| fix.edit.span.start);
    Ok(sure)
}

/// Keeps the fixes that had their quotation found and harmed no other claim. `after` is the article with all the
/// fixes made.
pub fn keep_proven(fixes: &mut Vec<Fix>, before: &Article, after: &Article) {
    if before.document.body.claims.list.len() != after.document.body.claims.list.len() {
        fixes.clear();
        return;
    }
    // The references of the claims whose results the fixes made worse.
    let mut harmed = BTreeSet::new();
    for (old, new) in before.claims().zip(after.claims()) {
        if rank(new.result) < rank(old.result) {
            harmed.extend(old.written.sources.iter().copied());
        }
    }
    fixes.retain(|fix| {
        let is_found = matches!(after.claim_results.get(fix.claim), Some(ClaimResult::Found(_)));
        is_found && !fix.origin.is_some_and(|origin| harmed.contains(&origin))
    });
}

fn rank(result: Option<&ClaimResult>) -> i8 {
    match result {
        Some(ClaimResult::Contradicted(_)) => -1,
        None => 0,
        Some(ClaimResult::Found(_)) => 1,
    }
}
