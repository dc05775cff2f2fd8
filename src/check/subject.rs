//! Reports a `subject` that neither a person nor the model wrote.

use super::{Context, Findings};
use crate::archive::LinkedSubject;
use crate::base::diagnostic::Code;
use crate::transcript::Kind;

pub fn check(context: &Context, findings: &mut Findings) {
    for article in &context.archive.articles {
        let Some(LinkedSubject { written, cited }) = article.subject() else { continue };
        let Some(kind @ (Kind::Compaction | Kind::Synthetic)) = context.kind(cited) else { continue };

        let label = context.archive.label(cited, Some(article));
        let message = format!("the subject, {label}, is {}", kind.meaning());
        let hint = "choose the message that a person or the model wrote, or add `allow: [subject-not-typed]`";
        let span = written.span.clone();
        let problem = article.document.source.diagnostic(Code::SubjectNotTyped, span, message);
        findings.problems.push(problem.hint(hint));
    }
}
