//! Reports a hypothesis that is settled before it is raised.

use super::{Context, Findings};
use crate::archive::{Archive, Cited};
use crate::base::diagnostic::Code;

pub fn check(context: &Context, findings: &mut Findings) {
    let archive = context.archive;
    for article in &archive.articles {
        for hypothesis in article.hypotheses() {
            let (Some(raised), Some(settled)) = (hypothesis.raised, hypothesis.settled) else { continue };
            let Some(written) = &hypothesis.written.settled else { continue };
            if !is_before(archive, settled, raised) {
                continue;
            }
            let [raised, settled] = [raised, settled].map(|cited| archive.label(cited, Some(article)));
            let message = format!("this hypothesis is settled at {settled}, before it is raised at {raised}");
            let span = written.span.clone();
            let problem = article.document.source.diagnostic(Code::SettledBeforeRaised, span, message);
            findings.problems.push(problem.hint("swap `raised` and `settled`"));
        }
    }
}

/// Messages are ordered by number within one transcript, and by time across two.
fn is_before(archive: &Archive, first: Cited, second: Cited) -> bool {
    if first.transcript == second.transcript {
        return first.range.last < second.range.first;
    }
    let time = |cited| archive.outline(cited)?.time;
    match (time(first), time(second)) {
        (Some(first), Some(second)) => first < second,
        _ => false,
    }
}
