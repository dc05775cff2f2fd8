//! The fixes that may be made without asking.

use std::collections::{BTreeMap, BTreeSet};

use super::{ContradictedClaim, Fix, Fixer, citation, name};
use crate::archive::Article;
use crate::archive::claim_result::ClaimResult;
use crate::base::diagnostic::Diagnostic;

/// An article's sure fixes, in order and not overlapping. If two fixes want different text in one
/// place, neither is sure.
pub fn all(fixer: &Fixer) -> Result<Vec<Fix>, Diagnostic> {
    let mut by_start: BTreeMap<usize, Vec<Fix>> = BTreeMap::new();
    for finding in ContradictedClaim::all(fixer.article) {
        for fix in citation::fixes(fixer, finding)?.into_iter().chain(name::fix(fixer, finding)?) {
            by_start.entry(fix.edit.span.start).or_default().push(fix);
        }
    }
    let mut sure: Vec<Fix> = Vec::new();
    for rivals in by_start.into_values() {
        let do_agree = rivals.iter().all(|fix| fix.edit.text == rivals[0].edit.text);
        if do_agree
            && let Some(fix) = rivals.into_iter().find(|fix| fix.is_sure)
            && sure.last().is_none_or(|last| last.edit.span.end <= fix.edit.span.start)
            && fixer.spares_front_matter(&fix.edit)
        {
            sure.push(fix);
        }
    }
    Ok(sure)
}

/// Keeps the fixes that made their claim supported and harmed no other. `after` is the article with all the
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
        let is_supported = matches!(after.claim_results.get(fix.claim), Some(ClaimResult::Supported(..)));
        is_supported && !fix.origin.is_some_and(|origin| harmed.contains(&origin))
    });
}

fn rank(result: Option<&ClaimResult>) -> i8 {
    match result {
        Some(ClaimResult::Contradicted(_)) => -1,
        None => 0,
        Some(ClaimResult::Supported(..)) => 1,
    }
}
