//! Adds the comment that accepts one finding.

use super::{ContradictedClaim, Fix, Fixer};
use crate::base::diagnostic::{Code, Source};
use crate::base::edit::Edit;
use crate::content::body::Syntax;
use crate::content::body::claims::{ClaimKind, acceptance};

/// How many lines after a claim are tried for the comment. A block ends within this many of its last words.
const MOST_LINES: usize = 4;

/// The fix that puts `<!-- allow CODE -->` after a claim.
pub fn fix(fixer: &Fixer, finding: ContradictedClaim) -> Option<Fix> {
    let ContradictedClaim { claim, contradiction, .. } = finding;
    let mut end = claim.span.end;
    if matches!(claim.kind, ClaimKind::Quotation(_)) {
        let rest = fixer.text.get(end..)?.trim_start_matches(['*', '_']);
        end = fixer.text.len() - rest.strip_prefix(['"', '”']).unwrap_or(rest).len();
    }
    let edit = comment_after(fixer, end, contradiction.code)?;
    Some(finding.fix(format!("Accept this {} as it is", claim.kind.name()), edit))
}

/// The edit that puts `<!-- allow CODE -->` at `end`, or on a line of its own soon after. A comment inside code
/// has no effect, so each place is tried until the parser finds the comment.
pub fn comment_after(fixer: &Fixer, end: usize, code: Code) -> Option<Edit> {
    let comment = acceptance::comment(code);
    let insertion = |at: usize, text: String| Edit { span: at..at, text };
    let text = fixer.text;

    let mut places = vec![insertion(end, format!(" {comment}"))];
    let mut start = text.get(..end)?.rfind('\n').map_or(0, |at| at + 1);
    for line in text[start..].split('\n').take(MOST_LINES) {
        let indentation = &line[..line.len() - line.trim_start().len()];
        places.push(insertion(start + line.len(), format!("\n{indentation}{comment}")));
        start += line.len() + 1;
    }

    let path = &fixer.article.document.source.path;
    let syntax = Syntax::of(path)?;
    let known = fixer.article.document.body.claims.acceptances.len();
    let counts = |edit: &Edit| {
        acceptance::find(&Source::new(path, fixer.edited(edit)), syntax, &mut Vec::new()).0.len() > known
    };
    places.into_iter().find(counts)
}
