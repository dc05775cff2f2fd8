//! Writes the name, command or line that the log has in place of a wrong one. The author may have
//! meant the difference, as in a case about a misspelt key, so this is never done without asking.

use super::{ContradictedClaim, Fix, Fixer};
use crate::archive::claim_result::Remedy;
use crate::base::edit::Edit;
use crate::check;
use crate::content::body::claims::ClaimKind;
use crate::text::excerpt;

pub fn fix(fixer: &Fixer, finding: ContradictedClaim) -> Option<Fix> {
    let ContradictedClaim { claim, contradiction, .. } = finding;
    let (Some(Remedy::Write(real)), Some(wrong)) = (&contradiction.remedy, &contradiction.wrong_text) else {
        return None;
    };
    let span = check::wrong_span(fixer.article, claim, contradiction);
    let is_name = matches!(claim.kind, ClaimKind::Name(_));
    // Offer nothing unless the file has the wrong text exactly, which it does not if that is wrapped or was
    // redacted.
    if fixer.text.get(span.clone()) != Some(wrong) || real.contains('\n') || (is_name && real.contains('`')) {
        return None;
    }
    let title = format!("Write `{}`", excerpt::clip(real, 80));
    Some(finding.fix(title, Edit { span, text: real.clone() }))
}
