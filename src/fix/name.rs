//! Writes the name, command or line that the log has in place of a wrong one.

use std::collections::BTreeSet;

use super::{ContradictedClaim, Fix, Fixer};
use crate::archive::claim_result::Remedy;
use crate::base::diagnostic::Diagnostic;
use crate::base::edit::Edit;
use crate::check;
use crate::content::body::claims::{Claim, ClaimKind};
use crate::redact::placeholder;
use crate::text::excerpt;

pub fn fix(fixer: &Fixer, finding: ContradictedClaim) -> Result<Option<Fix>, Diagnostic> {
    let ContradictedClaim { claim, contradiction, .. } = finding;
    let (Some(Remedy::Write(real)), Some(wrong)) = (&contradiction.remedy, &contradiction.wrong_text) else {
        return Ok(None);
    };
    let span = check::wrong_span(fixer.article, claim, contradiction);
    let is_name = matches!(claim.kind, ClaimKind::Name(_));
    // Offer nothing unless the file has the wrong text exactly, which it does not if that is wrapped or was
    // redacted.
    if fixer.text.get(span.clone()) != Some(wrong) || real.contains('\n') || (is_name && real.contains('`')) {
        return Ok(None);
    }
    let edit = Edit { span, text: real.clone() };
    if is_name && is_slip(wrong, real) && !is_quoted(fixer, claim) && is_only_slip(fixer, claim, wrong)? {
        let title = format!("Write `{real}` in place of `{wrong}`");
        return Ok(Some(Fix { is_sure: true, ..finding.fix(title, edit) }));
    }
    Ok(Some(finding.fix(format!("Write `{}`", excerpt::clip(real, 80)), edit)))
}

/// Whether two names differ only in letter case and separators, or by one letter of a long word.
/// `sda1` and `sdb1`, or `port_8080` and `port_8081`, are different things.
fn is_slip(wrong: &str, real: &str) -> bool {
    const SHORTEST_WORD: usize = 5;
    if wrong.contains(' ') || real.contains(' ') || placeholder::find(real).next().is_some() {
        return false;
    }
    let folded = |name: &str| name.replace(['_', '-'], "").to_lowercase();
    let digits = |name: &str| {
        name.split(|c: char| !c.is_ascii_digit()).filter(|run| !run.is_empty()).collect::<Vec<_>>().join(" ")
    };
    // Different digits make different names, and so does any change to a short flag: `-v` is not `-V`.
    if digits(wrong) != digits(real) || (wrong.starts_with('-') && !wrong.starts_with("--")) {
        return false;
    }
    if folded(wrong) == folded(real) {
        return true;
    }
    let letters = |name: &str| -> BTreeSet<String> {
        name.split(|c: char| !c.is_alphabetic()).map(str::to_owned).collect()
    };
    let (wrong_words, real_words) = (letters(wrong), letters(real));
    let mut changed = real_words.difference(&wrong_words);
    strsim::osa_distance(wrong, real) == 1
        && changed.next().is_some_and(|word| word.chars().count() >= SHORTEST_WORD)
}

/// Whether the name is among the words of a quotation, which only their author may change.
fn is_quoted(fixer: &Fixer, name: &Claim) -> bool {
    let before = &fixer.text[..name.span.start];
    let paragraph = before.rsplit("\n\n").next().unwrap_or(before);
    // Count the quotation marks too, since not all quoted words are a claim.
    let marks = |mark: char| paragraph.matches(mark).count();
    let is_in_marks =
        marks('"') % 2 == 1 || marks('“') > marks('”') || paragraph.contains('‘') || paragraph.contains(" '");
    let is_in_block_quote = paragraph.lines().any(|line| line.trim_start().starts_with('>'));
    let holds_name = |other: &Claim| {
        matches!(other.kind, ClaimKind::Quotation(_)) && other.span.contains(&name.span.start)
    };
    is_in_marks || is_in_block_quote || fixer.article.document.body.claims.list.iter().any(holds_name)
}

/// Whether the cited messages have just one name that `wrong` could be a slip for.
fn is_only_slip(fixer: &Fixer, claim: &Claim, wrong: &str) -> Result<bool, Diagnostic> {
    let is_in_name = |c: char| c.is_alphanumeric() || "_-".contains(c) || wrong.contains(c);
    let mut names = BTreeSet::new();
    for message in fixer.cited_messages(claim)? {
        for text in message.readable() {
            let words = text.split(|c| !is_in_name(c)).map(|word| word.trim_end_matches(['.', ':']));
            let near = words.filter(|word| word.len().abs_diff(wrong.len()) <= 4 && is_slip(wrong, word));
            names.extend(near.map(str::to_owned));
        }
    }
    Ok(names.len() == 1)
}
